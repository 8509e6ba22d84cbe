//! An arena with its targets, paths and robot, and its drawing in text.

use super::canvas::{Canvas, Dot, Layer};
use super::glyphs::Glyphs;
use super::heat_map::HeatMap;
use crate::action_selection::{Agent, GoalTaskConfig};
use crate::experiment::Trajectory;
use crate::sim::{Arena, Disc, Point, SENSOR_ANGLES, ScalarPose, Trial, World};

const MAX_ZOOM: f64 = 64.0;
/// A proximity sensor's ray is drawn from this reading up, which is above its noise.
const MIN_RAY_READING: f32 = 0.1;
/// The length of the ray of a sensor that reads nothing, in mm.
const RAY_LENGTH: f64 = 40.0;

/// Which part of an arena is shown.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    zoom: f64,
    /// As fractions of the arena's sides. Without it the view follows the robot.
    centre: Option<Point>,
}

impl Default for View {
    fn default() -> Self {
        Self { zoom: 1.0, centre: None }
    }
}

impl View {
    pub fn zoom_by(&mut self, factor: f64) {
        self.zoom = (self.zoom * factor).clamp(1.0, MAX_ZOOM);
        self.centre = self.centre.filter(|_| self.zoom > 1.0);
    }

    /// Moves by a fifth of the view. `robot` is where the view has been following, as fractions of the arena's sides.
    pub fn pan(&mut self, direction: Point, robot: Point) {
        let edge = 0.5 / self.zoom;
        let clamp_to_arena =
            |at: Point| Point::new(at.x.clamp(edge, 1.0 - edge), at.y.clamp(edge, 1.0 - edge));
        let moved = clamp_to_arena(self.centre.unwrap_or(robot)) + direction * (0.2 / self.zoom);
        self.centre = (self.zoom > 1.0).then(|| clamp_to_arena(moved));
    }

    pub fn get_zoom(&self) -> f64 {
        self.zoom
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TargetKind {
    Goal,
    Zone,
}

impl TargetKind {
    fn get_symbol(self) -> char {
        if self == Self::Goal { 'G' } else { 'Z' }
    }

    pub fn get_name(self) -> &'static str {
        if self == Self::Goal { "goal" } else { "zone" }
    }
}

pub struct Scene<'a> {
    pub arena: &'a Arena,
    pub targets: Vec<(TargetKind, Disc)>,
    pub cylinders: Vec<Disc>,
    pub lights: Vec<Point>,
    pub starts: Vec<Point>,
    /// Shades the floor on which this world's trials take place.
    pub start_region: Option<&'a World>,
    /// Positions from an optimizer's archive.
    pub markers: Vec<Point>,
    /// The robot's proximity readings.
    pub proximity: [f32; 8],
    pub paths: Vec<(Layer, Vec<Point>)>,
    /// With its radius.
    pub robot: Option<(ScalarPose, f64)>,
    pub heat: Option<&'a HeatMap>,
}

impl<'a> Scene<'a> {
    pub fn from_arena(arena: &'a Arena) -> Self {
        let zone = arena.get_fixed_zone().map(|disc| (TargetKind::Zone, disc));
        Self {
            arena,
            targets: arena
                .goal
                .map(|goal| (TargetKind::Goal, goal.to_disc()))
                .into_iter()
                .chain(zone)
                .collect(),
            cylinders: arena.list_fixed_cylinders().collect(),
            starts: arena.starts.iter().map(|start| start.at).collect(),
            lights: arena.lights.iter().filter_map(|light| light.at).collect(),
            start_region: None,
            markers: Vec::new(),
            proximity: [0.0; 8],
            paths: Vec::new(),
            robot: None,
            heat: None,
        }
    }

    pub fn from_trial(arena: &'a Arena, trial: &Trial) -> Self {
        let classify = |disc: Disc| {
            (
                if arena.goal.is_some_and(|goal| goal.at == disc.at) {
                    TargetKind::Goal
                } else {
                    TargetKind::Zone
                },
                disc,
            )
        };
        Self {
            targets: trial.target.map(classify).into_iter().collect(),
            cylinders: arena.list_fixed_cylinders().chain(trial.cylinders.iter().copied()).collect(),
            lights: arena
                .lights
                .iter()
                .filter_map(|light| light.at)
                .chain(trial.lights.iter().map(|light| light.at))
                .collect(),
            starts: vec![trial.start.at],
            ..Self::from_arena(arena)
        }
    }

    /// A whole trial, with the shortest path if the trial is measured against it.
    pub fn from_trajectory(trajectory: &'a Trajectory) -> Self {
        Self { proximity: [0.0; 8], ..Self::from_trajectory_at(trajectory, trajectory.steps.len()) }
    }

    /// A trial up to `step`, with that step's proximity readings.
    pub fn from_trajectory_at(trajectory: &'a Trajectory, step: usize) -> Self {
        let mut scene = Self::from_trial(&trajectory.world.arena, &trajectory.trial);
        let steps = &trajectory.steps[..trajectory.steps.len().min(step.saturating_add(1))];
        scene.paths.push((Layer::Trail, steps.iter().map(|step_record| step_record.pose.at).collect()));
        if trajectory.result.fewest_steps.is_some() {
            scene.paths.push((Layer::Shortest, trajectory.world.find_shortest_path(&trajectory.trial).0));
        }
        if let Some(last) = steps.last() {
            scene.robot = Some((last.pose, trajectory.world.robot.get_radius()));
            scene.proximity = last.readings.proximity;
        }
        scene
    }

    /// The goal robot in the middle of an episode.
    pub fn from_agent(config: &'a GoalTaskConfig, agent: &Agent, trail: Vec<Point>) -> Self {
        let (world, episode) = (agent.get_world(config), &agent.episode);
        Self {
            paths: vec![(Layer::Trail, trail), (Layer::Shortest, world.find_shortest_path(&episode.trial).0)],
            proximity: episode.readings.proximity,
            robot: Some((episode.robot.get_pose(), world.robot.get_radius())),
            ..Self::from_trial(&world.arena, &episode.trial)
        }
    }

    pub fn list_outer_corners(&self) -> [Point; 5] {
        let size = self.arena.get_size();
        [Point::default(), Point::new(size.x, 0.0), size, Point::new(0.0, size.y), Point::default()]
    }

    /// Each symbol in the drawing, and what it stands for.
    pub fn build_legend(&self, glyphs: Glyphs) -> Vec<(char, Layer, &'static str)> {
        let describe_path =
            |(layer, _): &(Layer, _)| (layer.get_legend_symbol(glyphs), *layer, get_path_name(*layer));
        let describe_target =
            |(kind, _): &(TargetKind, _)| (kind.get_symbol(), Layer::Target, kind.get_name());
        let objects = [
            (self.robot.is_some(), '@', Layer::Robot, "robot"),
            (!self.starts.is_empty(), 'S', Layer::Object, "start"),
            (!self.cylinders.is_empty(), 'O', Layer::Object, "cylinder"),
            (!self.lights.is_empty(), 'L', Layer::Object, "light"),
            (
                !self.arena.ground_regions.is_empty(),
                Layer::Ground.get_legend_symbol(glyphs),
                Layer::Ground,
                "dark ground",
            ),
            (
                self.start_region.is_some(),
                Layer::Band.get_legend_symbol(glyphs),
                Layer::Band,
                "where trials start",
            ),
            (!self.markers.is_empty(), 'x', Layer::Heat, "archive"),
            (self.proximity != [0.0; 8], '~', Layer::Ray, "sensed"),
        ];
        let objects = objects
            .into_iter()
            .filter(|(shown, ..)| *shown)
            .map(|(_, symbol, layer, name)| (symbol, layer, name));
        let heat = self.heat.map(|_| (get_heat_ramp(glyphs)[3], Layer::Heat, "most visited"));
        heat.into_iter()
            .chain(self.paths.iter().map(describe_path))
            .chain(self.targets.iter().map(describe_target))
            .chain(objects)
            .collect()
    }

    /// In its true proportions, on a canvas no larger than it needs.
    pub fn draw(&self, width: usize, height: usize, view: View, glyphs: Glyphs) -> Canvas {
        let (size, available) =
            (self.arena.get_size(), Point::new(2.0 * width as f64 - 1.0, 4.0 * height as f64 - 1.0));
        let scale = (available.x / size.x).min(available.y / size.y).max(1e-9) * view.zoom;
        let shown = Point::new(size.x.min(available.x / scale), size.y.min(available.y / scale));
        // Snapping the view to a grid keeps most frames alike, which saves terminal bandwidth.
        let snap = |at: f64, span: f64| (at / (span / 3.0)).round() * span / 3.0;
        let followed = self.robot.map_or(size * 0.5, |(robot, _)| {
            Point::new(snap(robot.at.x, shown.x), snap(robot.at.y, shown.y))
        });
        let centre =
            view.centre.map_or(followed, |fraction| Point::new(fraction.x * size.x, fraction.y * size.y));
        let left = (centre.x - shown.x / 2.0).min(size.x - shown.x).max(0.0);
        let top = (centre.y + shown.y / 2.0).max(shown.y).min(size.y);
        let to_dot = |at: Point| ((at.x - left) * scale + 0.01, (top - at.y) * scale + 0.01);

        let (right, bottom) = to_dot(Point::new(left + shown.x, top - shown.y));
        let mut canvas =
            Canvas::new(width.min(right as usize / 2 + 1), height.min(bottom as usize / 4 + 1), glyphs);
        self.draw_floor(&mut canvas, |(x, y)| Point::new(left + x / scale, top - y / scale));
        self.markers.iter().for_each(|marker| canvas.draw_char(to_dot(*marker), 'x', Layer::Heat));
        let outer = self.list_outer_corners();
        let walls =
            self.arena.walls.iter().map(|wall| &wall[..]).chain([&outer[..]]).map(|wall| (Layer::Wall, wall));
        for (layer, points) in walls.chain(self.paths.iter().map(|(layer, path)| (*layer, &path[..]))) {
            points.windows(2).for_each(|ends| canvas.draw_line(to_dot(ends[0]), to_dot(ends[1]), layer));
        }
        for (kind, disc) in &self.targets {
            draw_ring(&mut canvas, to_dot(disc.at), disc.radius * scale, kind.get_symbol(), Layer::Target);
        }
        for disc in &self.cylinders {
            draw_ring(&mut canvas, to_dot(disc.at), disc.radius * scale, 'O', Layer::Object);
        }
        self.lights.iter().for_each(|light| canvas.draw_char(to_dot(*light), 'L', Layer::Object));
        self.starts.iter().for_each(|start| canvas.draw_char(to_dot(*start), 'S', Layer::Object));
        if let Some((ScalarPose { at, heading }, radius)) = self.robot {
            for (angle, reading) in SENSOR_ANGLES
                .into_iter()
                .zip(self.proximity)
                .filter(|(_, reading)| *reading > MIN_RAY_READING)
            {
                let direction = Point::from_degrees(heading + angle);
                canvas.draw_line(
                    to_dot(at + direction * radius),
                    to_dot(at + direction * (radius + RAY_LENGTH * f64::from(1.0 - reading))),
                    Layer::Ray,
                );
            }
            let (centre, direction, radius) = (to_dot(at), Point::from_degrees(heading), radius * scale);
            let arrows = if glyphs == Glyphs::Braille { "→↗↑↖←↙↓↘" } else { ">/^\\</v\\" };
            let arrow =
                arrows.chars().nth((heading.rem_euclid(360.0) / 45.0).round() as usize % 8).unwrap_or('>');
            canvas.draw_char(
                (centre.0 + direction.x * radius.max(2.5), centre.1 - direction.y * radius.max(4.0)),
                arrow,
                Layer::Label,
            );
            draw_ring(&mut canvas, centre, radius, '@', Layer::Robot);
            canvas.draw_char(centre, '@', Layer::Label);
        }
        canvas
    }

    fn draw_floor(&self, canvas: &mut Canvas, to_point: impl Fn(Dot) -> Point) {
        let (ramp, width) = (get_heat_ramp(canvas.glyphs), canvas.width);
        for (x, y) in (0..canvas.height)
            .flat_map(|row| (0..width).map(move |column| (2.0 * column as f64, 4.0 * row as f64)))
        {
            let centre = to_point((x + 1.0, y + 2.0));
            if self
                .arena
                .ground_regions
                .iter()
                .any(|region| region.at.distance(centre) <= region.radius.get())
            {
                canvas.draw_dot((x, y), Layer::Ground);
            }
            if self.start_region.is_some_and(|world| world.is_reachable(centre)) {
                canvas.draw_dot((x, y), Layer::Band);
            }
            if let Some(level) = self
                .heat
                .map(|heat| heat.get_level(to_point((x, y + 4.0)), to_point((x + 2.0, y))))
                .filter(|level| *level > 0.0)
            {
                canvas.draw_char((x, y), ramp[((level * 5.0) as usize).min(3)], Layer::Heat);
            }
        }
    }
}

pub fn get_path_name(layer: Layer) -> &'static str {
    match layer {
        Layer::Untrained => "untrained",
        Layer::Shortest => "shortest",
        _ => "path",
    }
}

fn draw_ring(canvas: &mut Canvas, centre: Dot, radius: f64, letter: char, layer: Layer) {
    let dots = if radius < 5.0 { 0 } else { (radius * 8.0).min(4000.0) as u32 };
    for along in (0..dots).map(|i| Point::from_degrees(360.0 * f64::from(i) / f64::from(dots)) * radius) {
        canvas.draw_dot((centre.0 + along.x, centre.1 + along.y), layer);
    }
    canvas.draw_char(centre, letter, Layer::Object);
}

fn get_heat_ramp(glyphs: Glyphs) -> [char; 4] {
    glyphs.select(['.', '-', '=', '%'], ['·', '░', '▒', '▓'])
}
