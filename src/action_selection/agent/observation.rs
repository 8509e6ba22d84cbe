//! From a robot's sensors and its sense of the goal to true and false propositions.

use serde::{Deserialize, Serialize};

use super::episode::Episode;
use crate::action_selection::classifiers::rule::Message;
use crate::action_selection::classifiers::settings::Frame;
use crate::action_selection::network::file::{PropositionFile, Reading};
use crate::sim::{FULL_SCALE, Point, SENSOR_ANGLES, Sensors, to_light_reading};
use crate::validation::{Result, ensure};

/// Beating the best distance to the goal by this much, in mm, counts as progress.
const MIN_PROGRESS: f64 = 20.0;

/// The robot's record of its progress. It has no map.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ProgressMemory {
    /// The least distance to the goal when an action ended, in mm.
    pub best: f64,
    /// That distance when the attempts were last reset.
    milestone: f64,
    pub attempts: u32,
}

impl ProgressMemory {
    pub fn from_distance(distance: f64) -> Self {
        Self { best: distance, milestone: distance, attempts: 0 }
    }

    pub fn record_distance(&mut self, distance: f64) {
        self.best = self.best.min(distance);
        if distance < self.milestone - MIN_PROGRESS {
            *self = Self::from_distance(self.best);
        }
    }
}

impl Episode {
    #[inline(always)]
    pub fn get_goal(&self) -> Point {
        self.trial.target.map_or(Point::default(), |goal| goal.at)
    }

    #[inline]
    pub fn get_goal_distance(&self) -> f64 {
        self.robot.get_position().distance(self.get_goal())
    }

    pub fn get_bearing(&self, frame: Frame) -> f64 {
        self.locate_goal(frame).angle()
    }

    /// The vector to the goal: ahead, and to the left.
    #[inline(always)]
    fn locate_goal(&self, frame: Frame) -> Point {
        let facing = if frame == Frame::Robot { self.robot.get_direction() } else { Point::new(0.0, 1.0) };
        (self.get_goal() - self.robot.get_position()).to_frame(facing)
    }

    /// The reading of the sensor that points most nearly at the goal, from 0 to 1023.
    pub fn get_goalward_reading(&self) -> f64 {
        let bearing = self.get_bearing(Frame::Robot);
        let degrees_off =
            |&sensor: &usize| ((SENSOR_ANGLES[sensor] - bearing + 180.0).rem_euclid(360.0) - 180.0).abs();
        let nearest = (0..SENSOR_ANGLES.len()).min_by(|a, b| degrees_off(a).total_cmp(&degrees_off(b)));
        (self.readings.proximity[nearest.unwrap_or(0)] * FULL_SCALE).into()
    }

    /// The largest of some distance readings, from 0 to 1023.
    #[inline(always)]
    pub fn get_max_reading(&self, SensorSet(factors): &SensorSet) -> f64 {
        let max = |a: f32, b: f32| if b > a { b } else { a };
        let get = |sensor: usize| self.readings.proximity[sensor] * factors[sensor];
        let [a, b, c, d] =
            [max(get(0), get(4)), max(get(1), get(5)), max(get(2), get(6)), max(get(3), get(7))];
        (max(max(a, c), max(b, d)) * FULL_SCALE).into()
    }

    /// Those of the `expected` propositions that hold.
    #[inline(always)]
    pub fn compute_message(&self, predicates: &[Predicate], expected: Message, frame: Frame) -> Message {
        let mut bearing = None;
        let mut get_bearing =
            || *bearing.get_or_insert_with(|| compute_pseudo_angle(self.locate_goal(frame)));
        let mut message = 0;
        for j in crate::simd::iterate_bits(expected) {
            let test = &predicates[j];
            // With more cases this would be a jump table, which some processors predict badly.
            let value = match test.reading {
                Some(Reading::Distance) => self.get_max_reading(&test.sensors),
                Some(Reading::Bearing) => get_bearing(),
                Some(Reading::BearingError) => get_bearing().abs(),
                _ => self.get_rare_reading(test, j),
            };
            message |= Message::from((value > test.above) & (value <= test.at_most)) << j;
        }
        message
    }

    /// A proposition with a `condition` reads 1 if that holds, and otherwise 0.
    #[inline(never)]
    fn get_rare_reading(&self, test: &Predicate, index: usize) -> f64 {
        match test.reading {
            Some(Reading::Distance | Reading::Bearing | Reading::BearingError) => {
                unreachable!("compute_message takes the common readings itself")
            }
            Some(Reading::Goalward) => self.get_goalward_reading(),
            Some(Reading::Light) => {
                let selected =
                    self.readings.light.iter().zip(test.sensors.0).filter(|(_, factor)| *factor > 0.0);
                selected.map(|(&light, _)| to_light_reading(light)).fold(f64::INFINITY, f64::min)
            }
            Some(Reading::GoalDistance) => self.get_goal_distance(),
            Some(Reading::Progress) => self.memory.best - self.get_goal_distance(),
            Some(Reading::Attempts) => self.memory.attempts.into(),
            Some(Reading::OddAttempt) => (self.memory.attempts % 2).into(),
            None => (self.true_conditions >> index & 1) as f64,
        }
    }
}

/// Rises with a vector's angle, from -2 at -180° to 2 at 180°, and costs one division.
#[inline(always)]
fn compute_pseudo_angle(Point { x, y }: Point) -> f64 {
    let ratio = y / (x.abs() + y.abs() + f64::MIN_POSITIVE);
    std::hint::select_unpredictable(x < 0.0, 2.0_f64.copysign(y) - ratio, ratio)
}

/// The pseudo-angle of a limit in degrees. Rounding to a multiple of 2^-44 makes that of 45° or 90° exact.
fn convert_angle_limit(degrees: f64) -> f64 {
    const SCALE: f64 = (1_u64 << 44) as f64;
    match degrees.abs() <= 180.0 {
        true => (compute_pseudo_angle(Point::from_degrees(degrees)) * SCALE).round() / SCALE,
        false => f64::INFINITY.copysign(degrees),
    }
}

/// 1 for each sensor in the set, and 0 for the others.
#[derive(Debug)]
pub struct SensorSet([f32; 8]);

impl SensorSet {
    pub const FRONT: Self = {
        let mut factors = [0.0; 8];
        factors.split_at_mut(Sensors::Front.count()).0.copy_from_slice(&[1.0; Sensors::Front.count()]);
        Self(factors)
    };

    fn from_fn(contains: impl Fn(usize) -> bool) -> Self {
        Self(std::array::from_fn(|sensor| contains(sensor).into()))
    }
}

/// A proposition holds when its reading is above one limit and at most another. A bearing and its limits are
/// pseudo-angles.
#[derive(Debug)]
pub struct Predicate {
    /// `None` for a proposition with a `condition`.
    reading: Option<Reading>,
    sensors: SensorSet,
    above: f64,
    at_most: f64,
}

impl Predicate {
    pub fn reads_light(&self) -> bool {
        self.reading == Some(Reading::Light)
    }

    pub fn new(file: &PropositionFile) -> Result<Self> {
        let Some(reading) = file.reads.filter(|_| file.condition.is_none()) else {
            ensure!(
                file.condition.is_some() && !file.has_reading_keys(),
                "give either a `condition`, or `reads` with its limits"
            );
            return Ok(Self { reading: None, sensors: SensorSet::FRONT, above: 0.0, at_most: 1.0 });
        };
        ensure!(
            file.above.is_some() || file.at_most.is_some(),
            "say when it holds, with `above`, `at_most` or both"
        );
        let above = file.above.map_or(f64::NEG_INFINITY, |limit| limit.get());
        let at_most = file.at_most.map_or(f64::INFINITY, |limit| limit.get());
        ensure!(above < at_most, "nothing is above {above} and at most {at_most}");
        let has_sensors = matches!(reading, Reading::Distance | Reading::Light);
        ensure!(
            has_sensors || file.sensors.is_empty(),
            "`sensors` goes with distance or light, not {reading}"
        );
        let sensors = match file.sensors.is_empty() {
            true => SensorSet::FRONT,
            false => SensorSet::from_fn(|sensor| file.sensors.iter().any(|number| number.get() == sensor)),
        };
        let [above, at_most] = match reading {
            Reading::Bearing | Reading::BearingError => [above, at_most].map(convert_angle_limit),
            _ => [above, at_most],
        };
        Ok(Self { reading: file.reads, sensors, above, at_most })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pseudo_angles_compare_with_limits_as_angles_do() {
        let vectors = (-6..=6).flat_map(|x| (-6..=6).map(move |y| Point::new(x.into(), y.into())));
        for vector in vectors {
            for limit in (-40..=40).map(|index| 5.0 * f64::from(index)) {
                assert_eq!(
                    compute_pseudo_angle(vector) > convert_angle_limit(limit),
                    vector.y.atan2(vector.x).to_degrees() > limit,
                    "{vector:?} against {limit} degrees"
                );
            }
        }
    }
}
