//! An experiment with every setting filled in and checked, and with its arenas and network inside it.

use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::files::builtin::Kind;
use super::schema::Schema;
use crate::action_selection::{ActionsFile, Change, ClassifierSettings};
use crate::evolution::{
    ControllerFile, Cylinder, EvolutionSettings, FollowWall, Maze, NetworkSettings, Objective, OptimizerKind,
    Side, TaskFile,
};
use crate::sim::{Arena, RobotSettings};
use crate::validation::{Steps, choice};

pub type Actions = ActionsFile<SkillSource>;

/// Where a skill comes from. Once `controller` is filled in, the other keys only record its origin.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SkillSource {
    /// An experiment, by name or in full, to run with the goal experiment's seed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub evolve: Option<Value>,
    /// A finished run, whose champion is taken.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run: Option<PathBuf>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub controller: Option<ControllerFile>,
}

choice!(
    /// A task that is written in Rust.
    TaskName as "task" {
        Maze = "maze",
        Cylinder = "cylinder",
        Goal = "goal",
        FollowLeft = "follow-left",
        FollowRight = "follow-right",
    }
);

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum TaskChoice {
    BuiltIn(TaskName),
    Formulas(Arc<TaskFile>),
}

impl TaskChoice {
    pub fn get_name(&self) -> &str {
        match self {
            Self::BuiltIn(name) => name.as_str(),
            Self::Formulas(file) => &file.name,
        }
    }

    /// `None` for the goal task, which has a reward in place of a fitness.
    pub(super) fn get_objective(&self) -> Option<Objective> {
        Some(match self {
            Self::Formulas(file) => Objective::Formulas(file.clone()),
            Self::BuiltIn(TaskName::Maze) => Maze.into(),
            Self::BuiltIn(TaskName::Cylinder) => Cylinder.into(),
            Self::BuiltIn(TaskName::FollowLeft) => FollowWall(Side::Left).into(),
            Self::BuiltIn(TaskName::FollowRight) => FollowWall(Side::Right).into(),
            Self::BuiltIn(TaskName::Goal) => return None,
        })
    }

    /// One line that says what the robot is trying to do.
    pub fn describe(&self) -> String {
        match self {
            Self::Formulas(file) => {
                file.description.clone().unwrap_or_else(|| format!("Maximise {}", file.fitness.as_str()))
            }
            Self::BuiltIn(TaskName::Maze) => {
                "Drive fast, avoid the walls and find the zone Z. Fitness runs from 0 to 5.".into()
            }
            Self::BuiltIn(TaskName::Cylinder) => {
                "Find the cylinder O and stay beside it. A wall earns half as much.".into()
            }
            Self::BuiltIn(TaskName::FollowLeft) => {
                "Drive along a wall, keeping it on the left. Fitness runs from 0 to 1.".into()
            }
            Self::BuiltIn(TaskName::FollowRight) => {
                "Drive along a wall, keeping it on the right. Fitness runs from 0 to 1.".into()
            }
            Self::BuiltIn(TaskName::Goal) => {
                "Reach the goal G. Stretch is the path taken over the shortest; 1 is best.".into()
            }
        }
    }
}

/// All the settings of one run. A run is a pure function of them.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Experiment {
    pub(crate) task: TaskChoice,
    pub(crate) seed: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) from: Option<Parent>,
    pub(crate) robot: RobotSettings,
    #[serde(flatten)]
    pub(crate) method: Method,
    /// At least one. Trials use them in turn.
    #[serde(rename = "arena", serialize_with = "serialize_arenas", skip_serializing_if = "Vec::is_empty")]
    pub(crate) arenas: Vec<Arena>,
    #[serde(skip)]
    pub(crate) origin: Origin,
}

fn serialize_arenas<S: serde::Serializer>(arenas: &[Arena], serializer: S) -> Result<S::Ok, S::Error> {
    if let [only] = arenas { only.serialize(serializer) } else { arenas.serialize(serializer) }
}

/// Metadata from loading, which equality ignores.
#[derive(Clone, Debug, Default)]
pub struct Origin {
    /// The arena and network files that were read, for the lab to watch.
    pub files: Vec<(Kind, PathBuf)>,
    /// Keys that were given and do not apply, and keys whose value another setting caps, each with the reason.
    pub unused_keys: Vec<(String, String)>,
    pub unreachable_keys: Vec<(String, String)>,
}

impl Origin {
    pub fn list_ineffective_keys(&self) -> impl Iterator<Item = &(String, String)> {
        self.unused_keys.iter().chain(&self.unreachable_keys)
    }
}

impl PartialEq for Origin {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Method {
    Evolution { network: NetworkSettings, evolution: Box<EvolutionSettings> },
    Goal { classifiers: ClassifierSettings, changes: Vec<Change>, actions: Box<Actions> },
}

/// The run or controller file that a run began with.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Parent {
    pub name: String,
    /// A checksum that is equal for parents that differ only in their seed.
    pub training: u32,
}

impl Experiment {
    pub(crate) fn get_schema(&self) -> &'static Schema {
        match self.method {
            Method::Evolution { .. } => &Schema::EVOLUTION,
            Method::Goal { .. } => &Schema::GOAL,
        }
    }

    /// The generations or epochs to run.
    pub(crate) fn count_planned_iterations(&self) -> u32 {
        match &self.method {
            Method::Evolution { evolution, .. } => evolution.generations.get(),
            Method::Goal { classifiers, .. } => classifiers.epochs.get(),
        }
    }

    pub(crate) fn get_length_key(&self) -> &'static str {
        self.get_schema().length_key
    }

    pub(crate) fn get_max_steps(&self) -> Steps {
        match &self.method {
            Method::Evolution { evolution, .. } => evolution.steps,
            Method::Goal { classifiers, .. } => classifiers.steps,
        }
    }

    /// The neural network's settings, if the experiment evolves one.
    pub(crate) fn get_network(&self) -> Option<&NetworkSettings> {
        if let Method::Evolution { network, .. } = &self.method { Some(network) } else { None }
    }

    /// The individuals that one generation evaluates.
    pub(crate) fn get_population(&self) -> Option<usize> {
        if let Method::Evolution { evolution, .. } = &self.method {
            Some(evolution.population.get())
        } else {
            None
        }
    }

    /// The highest fitness that a built-in task can give.
    pub(crate) fn get_max_fitness(&self) -> Option<f64> {
        match self.task {
            TaskChoice::BuiltIn(TaskName::Maze) => Some(5.0),
            TaskChoice::BuiltIn(TaskName::Cylinder) => Some(5.0 * f64::from(self.get_max_steps().get())),
            TaskChoice::BuiltIn(TaskName::FollowLeft | TaskName::FollowRight) => Some(1.0),
            TaskChoice::BuiltIn(TaskName::Goal) | TaskChoice::Formulas(_) => None,
        }
    }

    pub(crate) fn is_task(&self, name: TaskName) -> bool {
        self.task == TaskChoice::BuiltIn(name)
    }

    /// Such as `mlp-5`, `mlp-5 cma-es`, or the action network's name.
    pub(crate) fn get_learner_label(&self) -> String {
        match &self.method {
            Method::Evolution { network, evolution } if evolution.optimizer == OptimizerKind::Genetic => {
                format!("{}-{}", network.kind, network.hidden)
            }
            Method::Evolution { network, evolution } => {
                format!("{}-{} {}", network.kind, network.hidden, evolution.optimizer)
            }
            Method::Goal { actions, .. } => actions.get_label(),
        }
    }

    pub(crate) fn get_arena_label(&self) -> String {
        let first = self.arenas.first().map(Arena::get_label).unwrap_or_default();
        if self.arenas.len() > 1 { format!("{first} and {} more", self.arenas.len() - 1) } else { first }
    }

    /// Such as `maze-mlp5-s1`, for an experiment file called `stem`.
    pub(crate) fn format_run_name(&self, stem: &str) -> String {
        let stem = if stem == "experiment" { self.task.get_name() } else { stem };
        let stem: String = stem
            .trim_start_matches('.')
            .chars()
            .map(|c| if c.is_control() || c == '/' { '_' } else { c })
            .collect();
        match &self.method {
            Method::Evolution { network, .. } => {
                format!("{stem}-{}{}-s{}", network.kind, network.hidden, self.seed)
            }
            Method::Goal { .. } => format!("{stem}-s{}", self.seed),
        }
    }

    pub(crate) fn list_changes(&self) -> &[Change] {
        if let Method::Goal { changes, .. } = &self.method { changes } else { &[] }
    }
}
