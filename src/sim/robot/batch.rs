//! The state of a batch of robots, one in each lane.

use super::neighbourhood::{FAR, HIDDEN, Neighbourhood};
use crate::sim::arena::occlusion::SIDE_COUNT;
use crate::sim::arena::spatial_index::pack_disc;
use crate::sim::geometry::{Disc, Point, ScalarPose};
use crate::sim::trial::Trial;
use crate::sim::world::World;
use crate::simd::{Block, LaneMask, Selection, Slot};

/// All that changes in one robot during a trial.
/// Checkpoints store it, so its serialised names belong to the run format.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct RobotState {
    /// x, y, and the cosine and sine of the heading.
    pub pose: [f32; 4],
    /// The state of the noise generator. It belongs to the trial, so the lane makes no difference.
    pub noise: u32,
}

impl RobotState {
    pub fn at_start(trial: &Trial) -> Self {
        let (at, direction) = (trial.start.at, Point::from_degrees(trial.start.heading));
        Self { pose: [at.x, at.y, direction.x, direction.y].map(|value| value as f32), noise: trial.noise }
    }

    #[inline]
    pub fn get_position(&self) -> Point {
        Point::new(self.pose[0].into(), self.pose[1].into())
    }

    #[inline]
    pub fn get_direction(&self) -> Point {
        Point::new(self.pose[2].into(), self.pose[3].into())
    }

    pub fn get_pose(&self) -> ScalarPose {
        ScalarPose { at: self.get_position(), heading: self.get_direction().angle().rem_euclid(360.0) }
    }
}

#[derive(Clone, Debug)]
pub struct RobotBatch {
    /// x, y, and the cosine and sine of the heading.
    pub pose: [Block; 4],
    /// x and y before the last substep.
    pub previous_position: [Block; 2],
    pub noise: Block,
    /// x, y and radius of the zone or goal.
    pub target: [Block; 3],
    /// Within this squared distance the target is certainly entered and in sight.
    pub certain_arrival_square: Block,
    /// 1 where the last move touched the target.
    pub in_target: Block,
    /// Robots so near the target's rim that their next chord may cut it.
    pub near_target: LaneMask,
    /// Robots whose last move touched an obstacle, or that are frozen.
    pub collided: LaneMask,
    /// x, y and radius.
    pub random_cylinders: Vec<Slot<3>>,
    /// x, y and range.
    pub random_lights: Vec<Slot<3>>,
    /// The obstacles within reach of the body and the proximity sensors.
    pub nearby: Neighbourhood,
    /// The obstacles within reach of lasers and lights, once a sensor has needed them.
    pub distant: Option<Box<Neighbourhood>>,
    pub scan: Scan,
}

/// x and y from the robot's centre to a wall's nearest point or to a cylinder's centre, the distance to it, and the gap
/// between the surfaces. Its lanes include those in which the gap is within the world's horizon.
pub type NearestPoint = Slot<4>;
/// The index of the gap among the fields of a `NearestPoint`.
pub const GAP: usize = 3;

pub static NO_OBSTACLE: NearestPoint =
    Slot { fields: [Block::ZERO, Block::ZERO, Block::splat(1.0), Block::splat(HIDDEN)], lanes: 0 };

/// The nearest point of each nearby obstacle. The gap of an occluded point is `HIDDEN`.
#[derive(Clone, Debug)]
pub struct Scan {
    pub walls: Vec<NearestPoint>,
    /// Random cylinders come first.
    pub cylinders: Vec<NearestPoint>,
    /// The nearer of the arena's left and right side, and the nearer of its bottom and top. The scan sets only the gap.
    pub sides: [NearestPoint; SIDE_COUNT],
    /// The gap to the nearest wall and cylinder, up to the world's horizon.
    pub clearances: [Block; 2],
}

impl RobotBatch {
    pub fn new(world: &World) -> Self {
        let mut batch = Self {
            pose: [0.0, 0.0, 1.0, 0.0].map(Block::splat),
            previous_position: [Block::ZERO; 2],
            noise: Block::ZERO,
            target: [Block::ZERO; 3],
            certain_arrival_square: Block::ZERO,
            in_target: Block::ZERO,
            near_target: 0,
            collided: 0,
            random_cylinders: vec![
                Slot::new([FAR; 3], LaneMask::MAX);
                world.arena.list_random_cylinder_radii().count()
            ],
            random_lights: vec![Slot::new([FAR; 3], LaneMask::MAX); world.arena.count_random_lights()],
            nearby: Neighbourhood::new(&world.nearby_index),
            distant: None,
            scan: Scan {
                walls: Vec::new(),
                cylinders: Vec::new(),
                sides: std::array::from_fn(|_| Slot::new([0.0; 4], LaneMask::MAX)),
                clearances: [Block::splat(world.horizon); 2],
            },
        };
        batch.resize_scan();
        batch
    }

    #[inline(never)]
    pub fn update_neighbourhood(&mut self, world: &World, selection: Selection) {
        self.nearby.update(&world.nearby_index, &self.pose, selection);
        self.resize_scan();
    }

    /// Gives the scan a slot for each obstacle.
    #[inline]
    fn resize_scan(&mut self) {
        let cylinder_count = self.random_cylinders.len() + self.nearby.cylinders.len();
        for (slots, count) in
            [(&mut self.scan.walls, self.nearby.walls.len()), (&mut self.scan.cylinders, cylinder_count)]
        {
            if slots.len() < count {
                slots.resize(count, NO_OBSTACLE.clone());
            }
        }
    }

    pub fn load_lane(&mut self, lane: usize, trial: &Trial, state: RobotState) {
        for (block, value) in self.pose.iter_mut().zip(state.pose) {
            block[lane] = value;
        }
        self.noise[lane] = f32::from_bits(state.noise);
        let slots = self
            .random_cylinders
            .iter_mut()
            .zip(&trial.cylinders)
            .chain(self.random_lights.iter_mut().zip(&trial.lights))
            .map(|(slot, disc)| (&mut slot.fields, disc));
        for (slot, disc) in slots.chain([&mut self.target].into_iter().zip(&trial.target)) {
            for (block, value) in slot.iter_mut().zip(pack_disc(*disc)) {
                block[lane] = value;
            }
        }
        self.certain_arrival_square[lane] = (trial.certain_arrival_radius as f32).powi(2);
        self.in_target[lane] = 0.0;
        self.near_target |= 1 << lane;
        self.collided &= !(1 << lane);
    }

    /// The scan of lane `to` is stale afterwards.
    pub fn copy_lane(&mut self, from: usize, to: usize) {
        let discs = self
            .random_cylinders
            .iter_mut()
            .chain(&mut self.random_lights)
            .map(|slot| &mut slot.fields)
            .chain([&mut self.target])
            .flatten();
        for block in discs.chain(&mut self.pose).chain([
            &mut self.noise,
            &mut self.certain_arrival_square,
            &mut self.in_target,
        ]) {
            block[to] = block[from];
        }
        for mask in [&mut self.near_target, &mut self.collided] {
            *mask = *mask & !(1 << to) | (*mask >> from & 1) << to;
        }
    }

    #[inline]
    pub fn get_state(&self, lane: usize) -> RobotState {
        let [x, y, cos, sin] = &self.pose;
        RobotState { pose: [x[lane], y[lane], cos[lane], sin[lane]], noise: self.noise[lane].to_bits() }
    }

    pub fn unpack_disc([x, y, radius]: &[Block; 3], lane: usize) -> Disc {
        Disc { at: Point::new(x[lane].into(), y[lane].into()), radius: radius[lane].into() }
    }
}
