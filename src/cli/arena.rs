//! `arena`: check, draw or convert an arena, and read the sensors in it.

use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;
use serde_json::json;

use super::console::{Console, print_notice};
use super::show::WIDTH;
use crate::experiment::yaml::to_tree;
use crate::experiment::{Experiment, Kind, Loader, Override, Source, TaskName, load_arena, to_yaml};
use crate::report::{Format, Scene, Table, View, records};
use crate::sim::{
    Arena, Point, RobotSettings, RobotState, SENSOR_ANGLES, ScalarPose, SensorSuite, Start, Strictness,
    Target, TaskRequirements, Trial, World, to_light_reading,
};
use crate::validation::{Context, Fraction, Result, bail, ensure};

#[derive(Args)]
pub struct Show {
    /// A built-in name, an arena file, a ROS map, a .world file, or an experiment file for its first arena
    arena: PathBuf,
    /// Read the sensors here, without noise
    #[arg(long, value_name = "X,Y,HEADING", allow_hyphen_values = true)]
    at: Option<Start>,
    /// Print it as an arena file with a size and walls
    #[arg(long, conflicts_with_all = ["at", "json"])]
    yaml: bool,
    /// Put the goal here
    #[arg(long, value_name = "X,Y", allow_hyphen_values = true)]
    goal: Option<Point>,
    /// Change the robot's size, as in robot.diameter=55
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<Override>,
}

impl Show {
    pub fn execute(self, console: &mut Console) -> Result<()> {
        if let Some(change) = self.set.iter().find(|change| !change.sets_key("robot.diameter")) {
            bail!("--set: {} has no effect here; only robot.diameter does", change.key);
        }
        let source = Source::find(Kind::Arena, &self.arena)?;
        let arena = match load_arena(&source) {
            Err(_) if source.is_experiment_file() => {
                Arena::clone(&Loader::open(&source)?.load(&[])?.arenas[0])
            }
            arena => arena?,
        };
        let arena = self.goal.map_or(Ok(arena.clone()), |at| arena.with_goal_at(at))?;
        let load_robot = |preset| {
            Experiment::from_preset(preset)?.with_overrides(&self.set).map(|experiment| experiment.robot)
        };
        // An arena with a goal is checked for the goal task's smaller robot.
        let world = match arena.goal {
            Some(_) => check_arena(&arena, &load_robot(TaskName::Goal)?, Target::Goal),
            None => check_arena(
                &arena,
                &load_robot(TaskName::Maze)?,
                if arena.zone.is_some() { Target::Zone } else { Target::None },
            ),
        };
        let world = world.context(&source)?;
        let pose = self
            .at
            .map(|start| ScalarPose { at: start.at, heading: start.heading.map_or(0.0, |it| it.get()) });
        let robot = RobotSettings { sensor_noise: Fraction::new(0.0), ..load_robot(TaskName::Maze)? };
        let readings = pose.map(|pose| read_sensors(&arena, &robot, pose)).transpose()?;
        if console.json {
            let mut record = to_tree(&arena);
            readings.into_iter().for_each(|[distance, light]| {
                records::add_fields(&mut record, json!({"distance": distance, "light": light}))
            });
            return console.print_json(&record);
        }
        if self.yaml {
            return console.print_line(to_yaml(&arena.with_edit(|arena| arena.name = None)?));
        }
        let (size, counts) =
            (arena.get_size(), [arena.count_walls(), arena.cylinders.len(), arena.lights.len()]);
        console.print_line(format_args!(
            "{}: {} x {} mm; walls {}, cylinders {}, lights {}",
            arena.get_label(),
            size.x,
            size.y,
            counts[0],
            counts[1],
            counts[2]
        ))?;
        let scene = Scene {
            robot: pose.map(|pose| (pose, robot.get_radius())),
            start_region: arena.starts.is_empty().then_some(&world),
            ..Scene::from_arena(&arena)
        };
        console.print_canvas(
            &scene.draw(WIDTH, 30, View::default(), console.glyphs),
            &scene.build_legend(console.glyphs),
        )?;
        let Some(readings) = readings else { return Ok(()) };
        let mut table =
            Table::new(std::iter::once("degrees".into()).chain(SENSOR_ANGLES.map(|angle| angle.to_string())));
        for (name, values) in ["distance", "light"].into_iter().zip(readings) {
            table.push(std::iter::once(name.into()).chain(values.map(|value| value.to_string())));
        }
        console.print_line(table.render(Format::Text))
    }
}

/// What an experiment could resolve, with a smaller robot or with `starts`, is a notice and not an error.
fn check_arena(arena: &Arena, robot: &RobotSettings, target: Target) -> Result<World> {
    let build_world = |robot: &RobotSettings, target| {
        World::new(arena, robot, TaskRequirements::new(target), Strictness::SavedRun)
    };
    let world = build_world(robot, target)?;
    let Err(error) = world.validate() else { return Ok(world) };
    if world.has_ambiguous_room() {
        print_notice(error);
    } else if build_world(robot, Target::None)?.validate().is_ok()
        && build_world(&robot.with_min_diameter(), target)?.validate().is_ok()
    {
        print_notice(format_args!("{error}; a smaller one would get through"));
    } else {
        return Err(error);
    }
    Ok(world)
}

/// The distance and the light readings.
fn read_sensors(arena: &Arena, robot: &RobotSettings, pose: ScalarPose) -> Result<[[u16; 8]; 2]> {
    let bare = arena.with_edit(|arena| {
        arena.starts.clear();
        arena.cylinders.retain(|cylinder| cylinder.at.is_some());
        arena.lights.retain(|light| light.at.is_some());
    })?;
    let world =
        Arc::new(World::new(&bare, robot, TaskRequirements::new(Target::None), Strictness::SavedRun)?);
    ensure!(
        world.is_free_at(pose.at)
            && (0.0..=arena.get_size().x).contains(&pose.at.x)
            && (0.0..=arena.get_size().y).contains(&pose.at.y),
        "--at: at {} a robot {} mm across is inside a wall or cylinder, or outside the arena",
        pose.at,
        robot.diameter
    );
    let trial = Trial::from_pose(pose);
    let readings = SensorSuite::new(&world).read_at(&trial, RobotState::at_start(&trial));
    Ok([
        records::quantize_readings(readings.proximity),
        readings.light.map(|intensity| to_light_reading(intensity).round() as u16),
    ])
}
