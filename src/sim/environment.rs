//! The batched environment: up to 64 robots in one world, advanced stage by stage. It knows nothing of policies.

use std::ops::Range;
use std::sync::Arc;

use fearless_simd::{Level, Simd};

use super::robot::batch::{RobotBatch, RobotState};
use super::robot::collision::scan_obstacles;
use super::robot::motion::{move_robots, stop_robots};
use super::robot::settings::{CollisionResponse, RobotSettings};
use super::sensors::Sensor;
use super::sensors::occlusion::apply_occlusion;
use super::sensors::target::detect_arrivals;
use super::trial::Trial;
use super::world::{TaskRequirements, World};
use crate::simd::{Block, Cursor, LaneMask, Lanes, Selection, VectorCursor, dispatch, widen_to_groups};

/// The left and right wheel, from -1 to 1, which a policy writes before each step.
pub const WHEEL_CHANNELS: [usize; 2] = [0, 1];

/// When in a step a value is needed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Timing {
    BeforeMove,
    AfterMove,
}

/// Assigns a channel, which is one block of lanes, to each value that sensors, policies and tasks exchange.
#[derive(Clone, Debug)]
pub struct ChannelLayout {
    initial_values: Vec<f32>,
    /// The sensors to read at each `Timing`, with their channels.
    readings: [Vec<(&'static Sensor, Range<usize>)>; 2],
    pub requirements: TaskRequirements,
}

impl ChannelLayout {
    pub fn new(requirements: TaskRequirements) -> Self {
        Self { initial_values: vec![0.0; WHEEL_CHANNELS.len()], readings: Default::default(), requirements }
    }

    pub fn allocate(&mut self, initial: f32) -> usize {
        self.initial_values.push(initial);
        self.initial_values.len() - 1
    }

    /// The sensor's channels, which are allocated on the first request.
    pub fn request(
        &mut self,
        sensor: &'static Sensor,
        robot: &RobotSettings,
        timing: Timing,
    ) -> Range<usize> {
        let count = (sensor.count_values)(robot);
        let find = |readings: &[(&Sensor, Range<usize>)]| {
            readings
                .iter()
                .find(|(other, channels)| other.name == sensor.name && channels.len() == count)
                .map(|(_, channels)| channels.clone())
        };
        let channels = self.readings.iter().find_map(|readings| find(readings)).unwrap_or_else(|| {
            let first = self.initial_values.len();
            self.initial_values.resize(first + count, 0.0);
            first..first + count
        });
        let readings =
            &mut self.readings[if sensor.is_device { Timing::BeforeMove } else { timing } as usize];
        if find(readings).is_none() {
            readings.push((sensor, channels.clone()));
        }
        (sensor.require)(&mut self.requirements);
        channels
    }

    pub fn reads(&self, name: &str) -> bool {
        self.readings.iter().flatten().any(|(sensor, _)| sensor.name == name)
    }

    /// The sensor that fills a channel.
    pub fn find_sensor(&self, channel: usize) -> Option<&'static Sensor> {
        self.readings
            .iter()
            .flatten()
            .find(|(_, channels)| channels.contains(&channel))
            .map(|(sensor, _)| *sensor)
    }
}

#[derive(Clone)]
pub struct Environment {
    pub world: Arc<World>,
    layout: Arc<ChannelLayout>,
    pub channels: Vec<Block>,
    robots: RobotBatch,
    level: Level,
    /// The lanes that hold a trial in progress.
    active: LaneMask,
    /// The lanes whose scan does not match their pose.
    stale: LaneMask,
    /// The lanes that a collision has stopped for the rest of the step, or for good.
    stopped: Block,
}

impl Environment {
    pub fn new(world: Arc<World>, layout: Arc<ChannelLayout>, level: Level) -> Self {
        let channels = layout.initial_values.iter().copied().map(Block::splat).collect();
        Self {
            robots: RobotBatch::new(&world),
            world,
            layout,
            channels,
            level,
            active: 0,
            stale: 0,
            stopped: Block::ZERO,
        }
    }

    #[inline]
    pub fn get_selection(&self) -> Selection {
        Selection { level: self.level, lanes: self.active }
    }

    /// Starts or continues a trial in one lane.
    pub fn restore(&mut self, lane: usize, trial: &Trial, state: RobotState) {
        self.robots.load_lane(lane, trial, state);
        self.stopped[lane] = 0.0;
        self.active |= 1 << lane;
        self.stale |= 1 << lane;
    }

    /// Reverses [`Self::deactivate`], provided that no step has been taken since.
    pub fn reactivate(&mut self, lanes: LaneMask) {
        self.active |= lanes;
        self.stale |= lanes;
    }

    pub fn deactivate(&mut self, lanes: LaneMask) {
        self.active &= !lanes;
    }

    /// Moves a trial to an inactive lane.
    pub fn move_lane(&mut self, from: usize, to: usize) {
        self.robots.copy_lane(from, to);
        for block in self.channels.iter_mut().chain([&mut self.stopped]) {
            block[to] = block[from];
        }
        self.active ^= 1 << from | 1 << to;
        self.stale |= 1 << to;
    }

    /// Draws this step's noise and reads the sensors. Call it once before each [`Self::step`].
    pub fn observe(&mut self) {
        dispatch!(self.level, simd => self.observe_with(simd))
    }

    /// As [`Self::observe`], for a caller that has dispatched already. A dispatch costs as much as a short stage.
    #[inline(always)]
    pub fn observe_with<S: Simd>(&mut self, simd: S) {
        for cursor in VectorCursor::iterate(simd, self.active) {
            let noise = cursor.load(&self.robots.noise).xorshift();
            cursor.store(&mut self.robots.noise, noise);
        }
        self.read_sensors(Timing::BeforeMove);
    }

    /// Fills the channels of the sensors that were requested for this timing.
    #[inline(always)]
    fn read_sensors(&mut self, timing: Timing) {
        if self.layout.readings[timing as usize].is_empty() {
            return;
        }
        if self.stale != 0 {
            let stale = self.scan_stale_lanes();
            if self.layout.requirements.needs_occlusion {
                apply_occlusion(&self.world, &mut self.robots, stale);
            }
        }
        let selection = Selection { level: self.level, lanes: self.active };
        for (sensor, channels) in &self.layout.readings[timing as usize] {
            (sensor.read)(&self.world, &mut self.robots, selection, &mut self.channels[channels.clone()]);
        }
    }

    /// Returns the lanes that were scanned.
    #[inline(never)]
    fn scan_stale_lanes(&mut self) -> Selection {
        // A scan overwrites whole vectors, so it must cover the stale lanes' neighbours too.
        let lanes = widen_to_groups(std::mem::take(&mut self.stale) & self.active) & self.active;
        dispatch!(self.level, simd => scan_obstacles(simd, &self.world, &mut self.robots, lanes));
        Selection { level: self.level, lanes }
    }

    /// Drives for one step at the speeds in `WHEEL_CHANNELS`, and returns the lanes that a collision terminates.
    /// They stay active until they are reset or deactivated.
    pub fn step(&mut self) -> LaneMask {
        dispatch!(self.level, simd => self.step_with(simd))
    }

    /// As [`Self::step`], for a caller that has dispatched already.
    #[inline(always)]
    pub fn step_with<S: Simd>(&mut self, simd: S) -> LaneMask {
        let (selection, response) = (self.get_selection(), self.world.robot.collision_response);
        if response != CollisionResponse::Freeze && std::mem::take(&mut self.robots.collided) != 0 {
            self.stopped = Block::ZERO;
        }
        self.drive(simd);
        if response == CollisionResponse::Block && self.stale != 0 {
            self.scan_stale_lanes();
        }
        if self.layout.requirements.needs_occlusion {
            apply_occlusion(&self.world, &mut self.robots, selection);
        }
        self.read_sensors(Timing::AfterMove);
        if self.terminates_on_collision() { self.robots.collided & self.active } else { 0 }
    }

    pub fn terminates_on_collision(&self) -> bool {
        self.world.robot.collision_response == CollisionResponse::Terminate
    }

    #[inline(always)]
    fn drive<S: Simd>(&mut self, simd: S) {
        let Self { world, channels, robots, stopped, stale, active, .. } = self;
        let (world, lanes) = (&**world, *active);
        let wheels = WHEEL_CHANNELS.map(|channel| &channels[channel]);
        for substep in 0..world.kinematics.substep_count {
            move_robots(VectorCursor::iterate(simd, lanes), world, robots, wheels, stopped);
            let blocked = scan_obstacles(simd, world, robots, lanes) & !robots.collided;
            *stale = if blocked == 0 { 0 } else { stop_robots(world, robots, blocked, stopped) };
            if world.has_target_disc() {
                detect_arrivals(simd, world, robots, lanes, substep > 0);
            }
        }
    }

    #[inline]
    pub fn get_state(&self, lane: usize) -> RobotState {
        self.robots.get_state(lane)
    }

    /// The lanes whose last step touched an obstacle, or that are frozen.
    #[inline]
    pub fn get_collisions(&self) -> LaneMask {
        self.robots.collided
    }

    #[inline]
    pub fn has_collided(&self, lane: usize) -> bool {
        self.robots.collided >> lane & 1 == 1
    }

    #[inline]
    pub fn is_in_target(&self, lane: usize) -> bool {
        self.robots.in_target[lane] > 0.0
    }

    /// What a task scores after a step, and the channels that it keeps its score in.
    #[inline]
    pub fn split_for_scoring(&mut self) -> (ScoringView<'_>, &mut [Block]) {
        let RobotBatch { pose, target, in_target, scan, .. } = &self.robots;
        (ScoringView { pose, target, in_target, clearances: &scan.clearances }, &mut self.channels)
    }
}

pub struct ScoringView<'a> {
    pub pose: &'a [Block; 4],
    pub target: &'a [Block; 3],
    pub in_target: &'a Block,
    /// To the nearest wall and cylinder in sight, up to the world's horizon.
    pub clearances: &'a [Block; 2],
}
