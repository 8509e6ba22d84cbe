//! An environment whose robots read the Khepera's own sensors: proximity, and light if the arena has any.

use std::ops::Range;
use std::sync::Arc;

use super::environment::{ChannelLayout, Environment, Timing};
use super::robot::batch::RobotState;
use super::sensors::Sensor;
use super::trial::Trial;
use super::world::{Target, TaskRequirements, World};
use crate::simd::{SimdLevel, zip_inline};

/// Each value runs from 0 for nothing to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Readings {
    pub proximity: [f32; 8],
    pub light: [f32; 8],
}

#[derive(Clone)]
pub struct SensorSuite {
    pub environment: Environment,
    proximity: Range<usize>,
    /// Empty if light is not sensed.
    light: Range<usize>,
}

impl SensorSuite {
    pub fn new(world: &Arc<World>) -> Self {
        Self::from_sensors(world, !world.arena.lights.is_empty())
    }

    /// Among many walls, light takes several times as long to sense as proximity.
    pub fn without_light(world: &Arc<World>) -> Self {
        Self::from_sensors(world, false)
    }

    fn from_sensors(world: &Arc<World>, has_light: bool) -> Self {
        let mut layout = ChannelLayout::new(TaskRequirements::new(Target::None));
        let mut request = |sensor| layout.request(sensor, &world.robot, Timing::BeforeMove);
        let proximity = request(Sensor::PROXIMITY);
        let light = if has_light { request(Sensor::LIGHT_INTENSITY) } else { 0..0 };
        Self {
            environment: Environment::new(world.clone(), layout.into(), SimdLevel::get_active()),
            proximity,
            light,
        }
    }

    /// Copies the readings of the last `Environment::observe`. If light is not sensed, its readings stay as they are.
    #[inline(always)]
    pub fn copy_readings(&self, lane: usize, Readings { proximity, light }: &mut Readings) {
        for (values, channels) in [(proximity, &self.proximity), (light, &self.light)] {
            if let Some(blocks) = self.environment.channels[channels.clone()].first_chunk::<8>() {
                for (value, block) in zip_inline(values.iter_mut(), blocks) {
                    *value = block[lane];
                }
            }
        }
    }

    /// What a robot in this state reads next. It replaces the trial in lane 0.
    pub fn read_at(&mut self, trial: &Trial, state: RobotState) -> Readings {
        self.environment.restore(0, trial, state);
        self.environment.observe();
        let mut readings = Readings::default();
        self.copy_readings(0, &mut readings);
        readings
    }
}
