//! An arena prepared for one robot and one task.

use std::sync::{Arc, OnceLock};

use super::arena::free_space::{FreeSpace, Region};
use super::arena::grid_choice::Usage;
use super::arena::model::Arena;
use super::arena::obstacles::Obstacles;
use super::arena::shortest_paths::{ShortestPaths, detour_around};
use super::arena::spatial_index::{SpatialIndex, pack_disc};
use super::geometry::{Disc, Grid, Point};
use super::random::{StreamKind, create_stream};
use super::robot::kinematics::Kinematics;
use super::robot::settings::{CollisionResponse, RobotSettings};
use super::trial::{RANDOM_CYLINDER_MARGIN, Trial, TrialSampler};
use crate::validation::{Context, Result, bail, ensure};

/// The side of the squares that coverage counts, in mm.
const COVERAGE_SQUARE_SIDE: f64 = 100.0;
/// Up to this many obstacles, an unlimited clearance is found by scanning them all.
const MAX_FULLY_SCANNED_OBSTACLES: usize = 16;

/// What a task asks the robot to find.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    /// Nothing in particular.
    None,
    /// The arena's zone, or one placed anew in each trial.
    Zone,
    /// A cylinder, which the arena must have.
    Cylinder,
    /// The arena's goal, which it must have.
    Goal,
}

/// What a task needs of the simulator.
#[derive(Clone, Copy, Debug)]
pub struct TaskRequirements {
    pub target: Target,
    /// The largest gap to an obstacle that the task must know, in mm.
    pub horizon: f32,
    /// The target is the arena's goal, or else its zone.
    pub uses_any_target: bool,
    pub needs_occlusion: bool,
    pub needs_unlimited_clearance: bool,
    pub needs_lights: bool,
    /// Lights must be seen beyond their range.
    pub needs_unlimited_sight: bool,
}

impl TaskRequirements {
    pub const fn new(target: Target) -> Self {
        Self {
            target,
            horizon: 0.0,
            uses_any_target: false,
            needs_occlusion: false,
            needs_unlimited_clearance: false,
            needs_lights: false,
            needs_unlimited_sight: false,
        }
    }
}

/// Which checks a world must pass. A saved run stays readable, though a later release would refuse to start it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strictness {
    NewRun,
    SavedRun,
}

#[derive(Debug)]
pub struct World {
    pub arena: Arena,
    pub robot: RobotSettings,
    pub target: Target,
    requirements: TaskRequirements,
    strictness: Strictness,
    pub(super) kinematics: Kinematics,
    pub(super) size: [f32; 2],
    /// Gaps larger than this, in mm, are scanned as this.
    pub(super) horizon: f32,
    pub(super) obstacles: Arc<Obstacles>,
    pub(super) nearby_index: SpatialIndex,
    distant_index: OnceLock<SpatialIndex>,
    pub(super) can_random_cylinders_occlude: bool,
    /// The cosine and sine of each laser's angle.
    pub(super) laser_directions: Vec<[f32; 2]>,
    /// x, y and range.
    pub(super) fixed_lights: Vec<[f32; 3]>,
    free_space: FreeSpace,
    /// The goal, or the zone if it never moves.
    fixed_target: Option<Disc>,
    shortest_paths: OnceLock<ShortestPaths>,
    reachable_squares: OnceLock<Vec<bool>>,
}

impl World {
    /// The largest gap at which a proximity sensor responds, in mm.
    pub(super) const PROXIMITY_RANGE: f32 = 39.0;

    pub fn new(
        arena: &Arena,
        robot: &RobotSettings,
        requirements: TaskRequirements,
        strictness: Strictness,
    ) -> Result<Self> {
        let world = Self::build(arena, robot, requirements, strictness);
        let checked = world.and_then(|world| {
            if strictness == Strictness::NewRun { world.validate().map(|()| world) } else { Ok(world) }
        });
        checked.context(format_args!("arena {}", arena.get_label()))
    }

    /// A world for the same task.
    pub fn with_conditions(&self, arena: &Arena, robot: &RobotSettings) -> Result<Self> {
        Self::new(arena, robot, self.requirements, Strictness::NewRun)
    }

    /// The same robot and task in a changed arena of the same run.
    pub fn with_same_strictness(&self, arena: &Arena) -> Result<Self> {
        Self::new(arena, &self.robot, self.requirements, self.strictness)
    }

    pub fn get_requirements(&self) -> TaskRequirements {
        self.requirements
    }

    fn build(
        arena: &Arena,
        robot: &RobotSettings,
        requirements: TaskRequirements,
        strictness: Strictness,
    ) -> Result<Self> {
        let (obstacles, kinematics, size) =
            (Arc::new(Obstacles::new(arena)), Kinematics::from(robot), arena.get_size());
        for (index, start) in arena.starts.iter().enumerate() {
            ensure!(
                obstacles.measure_distance(start.at) >= robot.get_radius() && !arena.is_solid_at(start.at),
                "starts[{index}]: at {} a robot {} mm across is inside a wall or cylinder",
                start.at,
                robot.diameter
            );
        }
        let target = match (requirements.uses_any_target, arena.goal) {
            (false, _) => requirements.target,
            (true, Some(_)) => Target::Goal,
            (true, None) => Target::Zone,
        };
        let near_horizon =
            requirements.horizon.max(Self::PROXIMITY_RANGE + 1.0).max(kinematics.max_substep_length as f32);
        let scans_everything =
            requirements.needs_unlimited_clearance && obstacles.len() <= MAX_FULLY_SCANNED_OBSTACLES;
        let horizon = if scans_everything { size.x.hypot(size.y) as f32 } else { near_horizon };
        // A scan takes only the nearer of two opposite sides, which is not enough in a narrow arena, or where a
        // cylinder can hide that side.
        let side_horizon = if arena.cylinders.is_empty() { near_horizon } else { horizon };
        let is_narrow = size.x.min(size.y) < 2.0 * (robot.get_radius() + f64::from(side_horizon));
        let sides = arena.get_bounds().list_sides();
        let random_radii: Vec<f64> = arena.list_random_cylinder_radii().collect();
        let can_wall_hide_random_cylinder =
            random_radii.iter().any(|radius| RANDOM_CYLINDER_MARGIN - radius < horizon.into());
        let usage = Usage::NearestPoints {
            has_random_targets: can_wall_hide_random_cylinder,
            horizon: horizon.into(),
            min_clearance: robot.get_radius() - kinematics.max_substep_length,
        };
        let free_space = FreeSpace::new(arena, &obstacles, robot.get_radius())?;
        let laser_angles = robot.lasers.iter().flat_map(|lasers| &lasers.angles);
        Ok(Self {
            nearby_index: SpatialIndex::new(
                obstacles.clone(),
                if is_narrow { &sides } else { &[] },
                &free_space,
                robot.get_radius() + f64::from(horizon),
                kinematics.max_substep_length,
                usage,
            ),
            distant_index: OnceLock::new(),
            can_random_cylinders_occlude: random_radii.len() > 1 || can_wall_hide_random_cylinder,
            laser_directions: laser_angles
                .map(|angle| <[f64; 2]>::from(Point::from_degrees(angle.get())).map(|value| value as f32))
                .collect(),
            fixed_lights: arena
                .lights
                .iter()
                .filter_map(|light| Some(pack_disc(Disc { at: light.at?, radius: light.range.get() })))
                .collect(),
            free_space,
            fixed_target: find_fixed_target(arena, target)?,
            arena: arena.clone(),
            robot: robot.clone(),
            size: [size.x as f32, size.y as f32],
            shortest_paths: OnceLock::new(),
            reachable_squares: OnceLock::new(),
            target,
            requirements,
            strictness,
            kinematics,
            horizon,
            obstacles,
        })
    }

    /// Whether walls divide the floor into rooms, none of which is clearly the one meant.
    pub fn has_ambiguous_room(&self) -> bool {
        self.free_space.ambiguity.is_some()
    }

    /// Checks that trials take place where the user meant, and can succeed.
    pub fn validate(&self) -> Result<()> {
        if let Some([first, second]) = self.free_space.ambiguity {
            bail!(
                "its walls divide the floor into separate rooms, so it is not clear where trials start; add `starts: [{{at: {first}}}]` for one room, or `starts: [{{at: {second}}}]` for the other"
            );
        }
        self.check_target_is_reachable()?;
        self.check_cylinder_is_reachable()?;
        ensure!(
            !self.requirements.needs_lights || !self.arena.lights.is_empty(),
            "it has no light for the light sensors to read; add `lights: [{{at: [X, Y]}}]`"
        );
        self.create_sampler().validate()
    }

    fn check_target_is_reachable(&self) -> Result<()> {
        let Some(target) = self.fixed_target else { return Ok(()) };
        let regions: Vec<Region> = self.free_space.find_regions_reaching(target, &self.obstacles);
        let noun = if self.target == Target::Goal { "goal" } else { "zone" };
        let (at, diameter) = (target.at, self.robot.diameter);
        for (index, start) in self.arena.starts.iter().enumerate() {
            ensure!(
                target.signed_distance(start.at) > 0.0 || !self.obstacles.has_line_of_sight(start.at, at),
                "starts[{index}]: {} is already inside the {noun}",
                start.at
            );
            ensure!(
                self.free_space.find_region_near(start.at).is_some_and(|region| regions.contains(&region)),
                "starts[{index}]: the {noun} at {at} is unreachable from {} for a robot {diameter} mm across",
                start.at
            );
        }
        ensure!(
            regions.iter().any(|&region| self.free_space.is_used(region)),
            "the {noun} at {at} is unreachable from the open floor for a robot {diameter} mm across"
        );
        Ok(())
    }

    /// Each room with a start needs a cylinder that the robot can approach and see.
    fn check_cylinder_is_reachable(&self) -> Result<()> {
        if self.target != Target::Cylinder || self.arena.list_random_cylinder_radii().next().is_some() {
            return Ok(());
        }
        let mut remaining = self.free_space.used_regions.clone();
        for disc in self.arena.list_fixed_cylinders() {
            let gap = self.requirements.horizon.max(Self::PROXIMITY_RANGE);
            let vicinity = Disc { radius: disc.radius + self.robot.get_radius() + f64::from(gap), ..disc };
            let reaching = self.free_space.find_regions_reaching(vicinity, &self.obstacles);
            remaining.retain(|region| !reaching.contains(region));
            if remaining.is_empty() {
                return Ok(());
            }
        }
        bail!(
            "no cylinder can be reached from a room in which trials start, for a robot {} mm across",
            self.robot.diameter
        )
    }

    fn create_sampler(&self) -> TrialSampler<'_> {
        TrialSampler {
            arena: &self.arena,
            obstacles: &self.obstacles,
            free_space: &self.free_space,
            robot_radius: self.robot.get_radius(),
            min_clearance: if self.robot.collision_response == CollisionResponse::Freeze {
                0.0
            } else {
                self.robot.get_radius()
            },
            fixed_target: self.fixed_target,
            has_random_zone: self.target == Target::Zone && self.fixed_target.is_none(),
        }
    }

    /// `index` names the trial's random stream. `round` chooses among the arena's own starts, which are taken in turn.
    pub fn draw_trial(&self, seed: u64, stream_kind: StreamKind, index: u64, round: u64) -> Trial {
        self.create_sampler().draw(&mut create_stream(seed, stream_kind, index), round)
    }

    /// Whether every trial has the same layout.
    pub fn has_fixed_layout(&self) -> bool {
        matches!(self.arena.starts[..], [start] if start.heading.is_some())
            && self.arena.list_random_cylinder_radii().next().is_none()
            && self.arena.count_random_lights() == 0
            && !self.create_sampler().has_random_zone
    }

    #[inline]
    pub(super) fn has_target_disc(&self) -> bool {
        matches!(self.target, Target::Zone | Target::Goal)
    }

    pub(super) fn get_diagonal(&self) -> f32 {
        self.arena.get_size().x.hypot(self.arena.get_size().y) as f32
    }

    pub(super) fn get_distant_index(&self) -> &SpatialIndex {
        self.distant_index.get_or_init(|| {
            let ranges = self
                .arena
                .lights
                .iter()
                .map(|light| light.range)
                .chain(self.robot.lasers.iter().map(|lasers| lasers.range_max));
            let min_reach =
                if self.requirements.needs_unlimited_sight { self.get_diagonal().into() } else { 0.0 };
            SpatialIndex::new(
                self.obstacles.clone(),
                &[],
                &self.free_space,
                ranges.map(|range| range.get()).fold(min_reach, f64::max),
                self.robot.get_step_length(),
                Usage::Rays,
            )
        })
    }

    /// Whether the robot fits at a point.
    pub fn is_free_at(&self, point: Point) -> bool {
        self.obstacles.measure_distance(point) >= self.robot.get_radius() - 0.01
            && !self.arena.is_solid_at(point)
    }

    /// Whether the robot's centre can be at a point during a trial.
    pub fn is_reachable(&self, point: Point) -> bool {
        self.free_space.is_used_at(point)
    }

    /// The squares that coverage counts, and for each whether the robot can reach it.
    pub fn get_coverage_grid(&self) -> (Grid, &[bool]) {
        let squares = Grid::covering(self.arena.get_size(), COVERAGE_SQUARE_SIDE);
        let reachable = self.reachable_squares.get_or_init(|| {
            let mut reachable = vec![false; squares.count_cells()];
            for &cell in &self.free_space.used_cells {
                reachable[squares.find_index(self.free_space.grid.get_centre(cell as usize))] = true;
            }
            reachable
        });
        (squares, reachable)
    }

    /// The corners of the shortest collision-free path from a trial's start into the goal, and the steps that it takes
    /// at top speed.
    pub fn find_shortest_path(&self, trial: &Trial) -> (Vec<Point>, f64) {
        let Some(target) = self.fixed_target else { return (Vec::new(), 0.0) };
        let paths =
            self.shortest_paths.get_or_init(|| ShortestPaths::new(&self.free_space, &self.obstacles, target));
        let direct = paths.find_path(&self.free_space, trial.start.at);
        let inflated: Vec<Disc> = trial
            .cylinders
            .iter()
            .map(|disc| Disc { radius: disc.radius + self.robot.get_radius(), ..*disc })
            .collect();
        let path = detour_around(&direct, &inflated);
        let measure = |path: &[Point]| path.windows(2).map(|leg| leg[0].distance(leg[1])).sum::<f64>();
        let length =
            paths.measure_length(&self.free_space, trial.start.at) + (measure(&path) - measure(&direct));
        (path, length / self.robot.get_step_length())
    }
}

fn find_fixed_target(arena: &Arena, target: Target) -> Result<Option<Disc>> {
    Ok(match (target, arena.goal) {
        (Target::Zone, _) => arena.get_fixed_zone(),
        (Target::Goal, Some(goal)) => Some(goal.to_disc()),
        (Target::Goal, None) => bail!("it has no goal; pass --goal X,Y or add `goal: {{at: [X, Y]}}`"),
        (Target::Cylinder, _) if arena.cylinders.is_empty() => {
            bail!("it has no cylinder to find; add `cylinders: [{{radius: 12.5}}]`")
        }
        (Target::Cylinder | Target::None, _) => None,
    })
}
