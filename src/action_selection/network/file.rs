//! The keys of an action network file.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::formula::{Formula, Identifier, Variable};
use crate::sim::{FULL_SCALE, to_light_reading};
use crate::validation::{Fraction, Name, Steps, bounded, choice};

bounded!(
    /// An amount of activation.
    Strength: f64 = 0.0 => 1e6
);
bounded!(
    /// A wheel's speed as a share of the top speed.
    WheelSpeed: f64 = -1.0 => 1.0
);
bounded!(
    /// One of the eight sensors.
    SensorNumber: usize = 0 => 7
);
bounded!(
    /// A limit on a reading, in the reading's unit.
    Limit: f64 = -1e6 => 1e6
);

bounded!(
    /// A tick, or a number of ticks.
    Ticks: u64 = 1 => 1_000_000_000
);

choice!(
    /// One of Maes' five global parameters.
    Parameter as "parameter" {
        /// The mean level of activation.
        Pi = "pi",
        /// The threshold for firing.
        Theta = "theta",
        /// What a true proposition gives.
        Phi = "phi",
        /// What a goal gives.
        Gamma = "gamma",
        /// What a protected goal takes.
        Delta = "delta",
    }
);
choice!(
    /// What a robot's proposition is about.
    Reading as "reading" {
        /// The largest distance reading, 0 to 1023.
        Distance = "distance",
        /// The distance reading of the sensor that points most nearly at the goal.
        Goalward = "goalward",
        /// The brightest light reading, from 500 in the dark down to 50.
        Light = "light",
        /// Degrees to the goal, positive on the left.
        Bearing = "bearing",
        /// The bearing without its sign.
        BearingError = "bearing-error",
        /// Millimetres to the goal's centre.
        GoalDistance = "goal-distance",
        /// Millimetres nearer the goal than the robot had ever been when the action began.
        Progress = "progress",
        /// How many growing motions have been made since the robot last beat its best distance.
        Attempts = "attempts",
        /// 1 if that number is odd, and otherwise 0.
        OddAttempt = "odd-attempt",
    }
);
choice!(
    /// A motion that is written in Rust.
    Builtin as "built-in motion" {
        /// Spin away from the obstacle, then run for a random while.
        Avoid = "avoid",
    }
);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Parameters {
    pub pi: Strength,
    pub theta: Strength,
    pub phi: Strength,
    pub gamma: Strength,
    pub delta: Strength,
}

impl Parameters {
    pub fn get_mut(&mut self, parameter: Parameter) -> &mut Strength {
        match parameter {
            Parameter::Pi => &mut self.pi,
            Parameter::Theta => &mut self.theta,
            Parameter::Phi => &mut self.phi,
            Parameter::Gamma => &mut self.gamma,
            Parameter::Delta => &mut self.delta,
        }
    }
}

impl Default for Parameters {
    /// Maes' own.
    fn default() -> Self {
        let [pi, theta, phi, gamma, delta] = [20.0, 45.0, 20.0, 70.0, 50.0].map(Strength::new);
        Self { pi, theta, phi, gamma, delta }
    }
}

/// `S` says where a skill comes from, which is not this module's concern.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, bound(deserialize = "S: Deserialize<'de>"))]
pub struct ActionsFile<S> {
    /// What screens and tables call the network.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    #[serde(default)]
    pub parameters: Parameters,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub state: Vec<Name>,
    #[serde(default)]
    pub goals: Vec<GoalFile>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub events: Vec<EventFile>,
    /// For random events and `uniform()` in a network without a robot.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seed: Option<u64>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub definitions: BTreeMap<Identifier, Formula>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub variables: BTreeMap<Identifier, Variable>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub propositions: Vec<PropositionFile>,
    #[serde(default)]
    pub actions: Vec<ActionFile>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub first_links: Option<LinksFile>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub skills: BTreeMap<Name, S>,
}

impl<S> ActionsFile<S> {
    pub fn has_robot(&self) -> bool {
        self.propositions.iter().any(|proposition| proposition.reads.is_some())
            || self.actions.iter().any(|action| !action.does.is_empty())
    }

    pub fn get_label(&self) -> String {
        crate::validation::sanitize_text(self.name.as_deref().unwrap_or("custom"))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ActionFile {
    pub name: Name,
    #[serde(default)]
    pub needs: Vec<Name>,
    #[serde(default)]
    pub adds: Vec<Name>,
    #[serde(default)]
    pub deletes: Vec<Name>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub does: Vec<MotionFile>,
    /// The teacher rewards the action when all of these hold.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub correct_when: Vec<Name>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MotionFile {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wheels: Option<[WheelSpeed; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub builtin: Option<Builtin>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub skill: Option<Name>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub steps: Option<Steps>,
    /// The steps double with each attempt that has brought no progress.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub growing: bool,
    /// The motion ends early when any of these holds.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub until: Vec<Name>,
    /// It also ends when all of these hold.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub until_all: Vec<Name>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PropositionFile {
    pub name: Name,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reads: Option<Reading>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub condition: Option<Formula>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sensors: Vec<SensorNumber>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub above: Option<Limit>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at_most: Option<Limit>,
    /// Keeps it out of the classifiers' conditions.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub hidden: bool,
}

impl PropositionFile {
    /// The reason, if its limits leave out every value that its reading can have.
    pub fn explain_if_never_true(&self) -> Option<String> {
        let reading = self.reads?;
        let (min, max) = match reading {
            Reading::Distance | Reading::Goalward => (0.0, FULL_SCALE.into()),
            Reading::Light => (to_light_reading(1.0), to_light_reading(0.0)),
            Reading::Bearing => (-180.0, 180.0),
            Reading::BearingError => (0.0, 180.0),
            Reading::OddAttempt => (0.0, 1.0),
            Reading::GoalDistance | Reading::Progress | Reading::Attempts => return None,
        };
        (self.above.is_some_and(|limit| limit.get() >= max)
            || self.at_most.is_some_and(|limit| limit.get() < min))
        .then(|| format!("`{}` never holds, as `{reading}` runs from {min} to {max}", self.name))
    }

    pub fn has_reading_keys(&self) -> bool {
        self.reads.is_some() || !self.sensors.is_empty() || self.above.is_some() || self.at_most.is_some()
    }
}

/// Written as its name alone, or as a mapping. `remote` derives the mapping's form as inherent functions.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(remote = "Self", deny_unknown_fields)]
pub struct GoalFile {
    pub name: Name,
    /// Scales gamma for this goal.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub weight: Option<Formula>,
    /// The goal reopens whenever it is false.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub permanent: bool,
}

impl Serialize for GoalFile {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self { name, weight: None, permanent: false } => name.serialize(serializer),
            _ => Self::serialize(self, serializer),
        }
    }
}

impl<'de> Deserialize<'de> for GoalFile {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = serde_json::Value::deserialize(deserializer)?;
        let mapping = if value.is_object() { value } else { serde_json::json!({"name": value}) };
        Self::deserialize(mapping).map_err(serde::de::Error::custom)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct EventFile {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<Name>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tick: Option<Ticks>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub period: Option<Ticks>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub probability: Option<Fraction>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub adds: Vec<Name>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub deletes: Vec<Name>,
}

/// Pairs of actions, from and to.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct LinksFile {
    pub excite: Vec<[Name; 2]>,
    pub inhibit: Vec<[Name; 2]>,
}
