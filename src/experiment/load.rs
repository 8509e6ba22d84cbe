//! Assembles an experiment: the task's defaults, then the user's file, then each override.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Map, Value};

use super::checks::{check_goal_settings, find_unreachable_keys, find_unused_keys};
use super::files::arena::{build_arena, read_arena};
use super::files::builtin::{BuiltIn, Kind};
use super::files::controller::read_controller;
use super::files::source::Source;
use super::files::yaml::{from_tree, parse, to_tree};
use super::learners::skills::create_action_set;
use super::overrides::{Override, merge};
use super::settings::{Actions, Experiment, Method, Origin, Parent, SkillSource, TaskChoice, TaskName};
use crate::action_selection::{Change, ClassifierSettings, SymbolicWorld};
use crate::evolution::{EvolutionSettings, NetworkSettings, Refinement};
use crate::sim::{Arena, RobotSettings};
use crate::validation::{Context, Error, Result, bail, ensure, find_similar_name};

const MAX_ARENAS: usize = 100;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct EvolutionFile {
    #[serde(rename = "task")]
    _task: IgnoredAny,
    #[serde(rename = "arena")]
    _arena: Option<IgnoredAny>,
    seed: u64,
    from: Option<Parent>,
    robot: RobotSettings,
    network: NetworkSettings,
    evolution: Box<EvolutionSettings>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct GoalFile {
    #[serde(rename = "task")]
    _task: IgnoredAny,
    #[serde(rename = "arena")]
    _arena: Option<IgnoredAny>,
    seed: u64,
    from: Option<Parent>,
    robot: RobotSettings,
    actions: Box<Actions>,
    classifiers: ClassifierSettings,
    changes: Vec<Change>,
}

fn read_task(tree: &Value) -> Result<TaskChoice> {
    #[derive(Deserialize)]
    struct Wrapper<T> {
        task: T,
    }

    match &tree["task"] {
        Value::Null => {
            let keys = tree
                .as_object()
                .into_iter()
                .flat_map(Map::keys)
                .map(String::as_str)
                .filter(|key| *key != "task");
            let hint =
                find_similar_name("task", keys).map_or(String::new(), |typo| format!(" (found `{typo}`)"));
            bail!("missing key `task`{hint}; give maze, cylinder, goal, or a mapping with `fitness`");
        }
        Value::Object(_) => from_tree(tree).map(|Wrapper { task }| TaskChoice::Formulas(task)),
        _ => from_tree(tree).map(|Wrapper { task }| TaskChoice::BuiltIn(task)),
    }
}

/// The task's own preset, over the maze's if it is an evolution task. The key `task` is left out.
fn read_defaults(task: &TaskChoice) -> Result<Value> {
    let read_preset = |name: TaskName| parse(BuiltIn::find(name.as_str()).map_or("", |file| file.text));
    let mut tree = read_preset(if task.get_objective().is_some() { TaskName::Maze } else { TaskName::Goal })?;
    if let TaskChoice::BuiltIn(name) = task {
        merge(&mut tree, read_preset(*name)?);
    }
    tree["task"] = Value::Null;
    Ok(tree)
}

/// Converts complete settings, whose arenas are passed separately.
fn convert_settings(tree: &Value, arenas: Vec<Arena>) -> Result<Experiment> {
    let (task, origin) = (read_task(tree)?, Origin::default());
    if task.get_objective().is_some() {
        let EvolutionFile { seed, from, robot, network, evolution, .. } = from_tree(tree)?;
        return Ok(Experiment {
            task,
            seed,
            from,
            robot,
            method: Method::Evolution { network, evolution },
            arenas,
            origin,
        });
    }
    let GoalFile { seed, from, robot, actions, classifiers, changes, .. } = from_tree(tree)?;
    Ok(Experiment {
        task,
        seed,
        from,
        robot,
        method: Method::Goal { classifiers, changes, actions },
        arenas,
        origin,
    })
}

/// An experiment file that has been parsed once, and can be loaded under many sets of overrides.
pub struct Loader {
    tree: Value,
    arena: Value,
    directory: Option<PathBuf>,
    /// What an error in the file is prefixed with.
    label: Option<String>,
    /// What an error in an override is prefixed with.
    pub override_label: &'static str,
    /// Arenas with the files they came from, by the default arena and the overrides that shaped them.
    arena_cache: HashMap<String, (Vec<Arena>, Vec<PathBuf>)>,
}

impl Loader {
    pub fn open(source: &Source) -> Result<Self> {
        Ok(Self {
            label: Some(source.to_string()),
            ..Self::new(source.read_tree(Kind::Experiment).context(source)?, source.get_directory())
        })
    }

    fn new(mut tree: Value, directory: Option<&Path>) -> Self {
        let arena = tree.get_mut("arena").map(Value::take).unwrap_or_default();
        Self {
            tree,
            arena,
            directory: directory.map(Path::to_owned),
            label: None,
            override_label: "on the command line",
            arena_cache: HashMap::new(),
        }
    }

    pub fn load(&mut self, overrides: &[Override]) -> Result<Experiment> {
        self.assemble_experiment(overrides).map_err(|error| match self.label.clone() {
            Some(_) if !overrides.is_empty() && self.assemble_experiment(&[]).is_ok() => {
                error.with_context(self.override_label)
            }
            Some(label) => error.with_context(label),
            None => error,
        })
    }

    /// As [`Self::load`], but a key that would have no effect is an error.
    pub fn load_strictly(&mut self, overrides: &[Override]) -> Result<Experiment> {
        let experiment = self.load(overrides)?;
        experiment.check_unused_keys().context(self.label.as_deref().unwrap_or("experiment"))?;
        Ok(experiment)
    }

    fn assemble_experiment(&mut self, overrides: &[Override]) -> Result<Experiment> {
        ensure!(self.tree.is_object(), "an experiment is a list of `key: value` lines");
        let list_in_section =
            |section: &'static str| overrides.iter().filter(move |change| change.get_section() == section);
        let mut file = self.tree.clone();
        list_in_section("task").try_for_each(|change| change.apply(&mut file))?;
        let task = read_task(&file)?;
        let mut defaults = read_defaults(&task)?;
        let (arenas, arena_paths) =
            self.load_arenas(&defaults["arena"], &list_in_section("arena").collect::<Vec<_>>())?;
        let mut files: Vec<(Kind, PathBuf)> =
            arena_paths.into_iter().map(|path| (Kind::Arena, path)).collect();
        let mut tree = defaults.clone();
        merge(&mut tree, file);

        if task.get_objective().is_none() {
            let replacement = overrides.iter().rfind(|change| change.key == "actions");
            let directory = match replacement {
                Some(_) => Some(Path::new("")),
                None => self.directory.as_deref().filter(|_| !self.tree["actions"].is_null()),
            };
            replacement.into_iter().try_for_each(|change| change.apply(&mut tree))?;
            if let Some(name) = tree["actions"].as_str() {
                let source = Source::find_in(Kind::Actions, name, directory).context("actions")?;
                files.extend(source.get_path().map(|path| (Kind::Actions, path.to_owned())));
                tree["actions"] = to_tree(&load_actions(&source).context("actions")?);
            }
        }
        overrides.iter().try_for_each(|change| change.check_section(&tree))?;
        let is_applied = |change: &&Override| {
            matches!(change.get_section(), "task" | "arena")
                || (change.key == "actions" && task.get_objective().is_none())
        };
        overrides
            .iter()
            .filter(|change| !is_applied(change))
            .try_for_each(|change| change.apply(&mut tree))?;
        // A seed may be in quotes, as any other number may be.
        if let Some(seed) = tree["seed"].as_str().and_then(|text| text.trim().parse::<u64>().ok()) {
            tree["seed"] = seed.into();
        }
        let tree = {
            let mut filled = defaults.clone();
            merge(&mut filled, tree);
            filled
        };

        // Converting and writing the settings again gives every value its canonical form.
        let mut settings = to_tree(&convert_settings(&tree, Vec::new())?);
        if let Some(refine) = defaults.pointer_mut("/evolution/refine") {
            *refine = to_tree(&Refinement::default());
        }
        let (resets, unused_keys) = find_unused_keys(&settings, &defaults, overrides);
        resets.iter().try_for_each(|reset| reset.apply(&mut settings))?;
        let mut experiment = convert_settings(&settings, arenas)?;
        experiment.origin =
            Origin { files, unused_keys, unreachable_keys: find_unreachable_keys(&experiment, &defaults) };
        match &mut experiment.method {
            Method::Evolution { evolution, .. } => evolution.select_optimizer_section(),
            Method::Goal { actions, .. } => {
                let checked =
                    load_skills(actions, self.directory.as_deref()).and_then(|()| create_action_set(actions));
                checked.context(format_args!("actions {}", actions.get_label()))?;
                check_goal_settings(&experiment)?;
            }
        }
        Ok(experiment)
    }

    fn load_arenas(
        &mut self,
        default: &Value,
        overrides: &[&Override],
    ) -> Result<(Vec<Arena>, Vec<PathBuf>)> {
        let cache_key = format!("{default} {overrides:?}");
        if let Some(cached) = self.arena_cache.get(&cache_key) {
            return Ok(cached.clone());
        }
        let (value, directory) = match overrides.iter().rfind(|change| change.key == "arena") {
            Some(replacement) => (&replacement.value, Some(Path::new(""))),
            None if self.arena.is_null() => (default, None),
            None => (&self.arena, self.directory.as_deref()),
        };
        let edits: Vec<Override> = overrides
            .iter()
            .filter_map(|change| Some(Override::new(change.key.split_once('.')?.1, change.value.clone())))
            .collect();
        ensure!(
            overrides.iter().all(|change| !change.key.starts_with("arena[")),
            "arena: a key such as `arena.goal.radius` changes every arena of a list; give no index"
        );
        let edit = (!edits.is_empty())
            .then_some(|tree: &mut Value| edits.iter().try_for_each(|edit| edit.apply(tree)));
        let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        ensure!(
            (1..=MAX_ARENAS).contains(&items.len()),
            "arena: it lists {} arenas; give 1 to {MAX_ARENAS}",
            items.len()
        );
        let mut paths = Vec::new();
        let load_item = |(index, item): (usize, &Value)| {
            let arena = match item.as_str() {
                Some(name) => Source::find_in(Kind::Arena, name, directory)
                    .and_then(|source| read_arena(&source, edit, &mut paths)),
                None if item.is_object() => build_arena(item.clone(), directory, edit, &mut paths),
                None => Err(Error::Input("expected a name, a path, or the arena's keys".into())),
            };
            arena.context(if value.is_array() { format!("arena[{index}]") } else { "arena".into() })
        };
        let arenas = items.iter().enumerate().map(load_item).collect::<Result<Vec<_>>>()?;
        Ok(self.arena_cache.entry(cache_key).or_insert((arenas, paths)).clone())
    }
}

impl Experiment {
    /// Reads a built-in experiment or a file, then applies settings such as `"network.hidden=10"`.
    pub fn open(name: &str, settings: &[&str]) -> Result<Self> {
        let overrides: Vec<Override> = settings.iter().map(|text| text.parse()).collect::<Result<_>>()?;
        Self::load(&Source::find(Kind::Experiment, name)?, &overrides)
    }

    pub(crate) fn load(source: &Source, overrides: &[Override]) -> Result<Self> {
        Loader::open(source)?.load_strictly(overrides)
    }

    /// A built-in experiment, whatever files the working directory holds.
    pub(crate) fn from_preset(name: TaskName) -> Result<Self> {
        Self::load(&Source::find_in(Kind::Experiment, name.as_str(), None)?, &[])
    }

    pub(crate) fn with_overrides(&self, overrides: &[Override]) -> Result<Self> {
        let mut changed = Loader::new(to_tree(self), Some(Path::new(""))).load(overrides)?;
        changed.origin.files.extend_from_slice(&self.origin.files);
        for keys in [&mut changed.origin.unused_keys, &mut changed.origin.unreachable_keys] {
            keys.retain(|(key, _)| overrides.iter().any(|change| change.sets_key(key)));
        }
        changed.check_unused_keys()?;
        Ok(changed)
    }

    /// The same experiment with another number of generations or epochs.
    pub(crate) fn with_length(&self, length: u32) -> Result<Self> {
        let mut changed = self.clone();
        match &mut changed.method {
            Method::Evolution { evolution, .. } => {
                evolution.generations = length.try_into().context(self.get_length_key())?
            }
            Method::Goal { classifiers, .. } => {
                classifiers.epochs = length.try_into().context(self.get_length_key())?
            }
        }
        Ok(changed)
    }

    /// Reads complete settings. No preset or default of this release takes part.
    pub(crate) fn from_saved(mut settings: Value) -> Result<Self> {
        let arenas = match settings.get_mut("arena").map(Value::take).unwrap_or_default() {
            list @ Value::Array(_) => from_tree(&list),
            single => from_tree(&single).map(|arena| vec![arena]),
        };
        convert_settings(&settings, arenas.context("arena")?)
    }
}

pub fn load_actions(source: &Source) -> Result<Actions> {
    let read = || {
        let mut actions: Actions = from_tree(&source.read_named_tree(Kind::Actions)?)?;
        load_skills(&mut actions, source.get_directory())?;
        if actions.has_robot() {
            create_action_set(&actions).map(drop)
        } else {
            SymbolicWorld::new(&actions).map(drop)
        }?;
        Ok(actions)
    };
    read().context(source)
}

/// Reads every file that the skills refer to, so that the network no longer depends on any.
fn load_skills(actions: &mut Actions, directory: Option<&Path>) -> Result<()> {
    let mut unloaded = actions.skills.iter_mut().filter(|(_, skill)| skill.controller.is_none());
    unloaded.try_for_each(|(name, skill)| load_skill(skill, directory).context(format_args!("skills.{name}")))
}

fn load_skill(skill: &mut SkillSource, directory: Option<&Path>) -> Result<()> {
    match (&skill.evolve, &skill.run) {
        (Some(evolve), None) => {
            let mut loader = match evolve.as_str() {
                Some(name) => Loader::open(&Source::find_in(Kind::Experiment, name, directory)?)?,
                None => Loader::new(evolve.clone(), directory),
            };
            ensure!(
                read_task(&loader.tree)?.get_objective().is_some(),
                "a skill comes from an evolution task, not from `goal`"
            );
            let experiment = loader.load(&[])?;
            experiment.check_unused_keys()?;
            let has_custom_mapping = experiment.robot.wheel_speeds.is_some()
                || experiment.get_network().is_some_and(|network| network.inputs.is_some());
            ensure!(
                !has_custom_mapping,
                "a skill reads the proximity sensors and drives the wheels, so its experiment has no `network.inputs` or `robot.wheel_speeds`"
            );
            skill.evolve = Some(to_tree(&experiment));
        }
        (None, Some(run)) => {
            let run = directory.unwrap_or(Path::new("")).join(run);
            ensure!(
                run.join("champion.json").is_file(),
                "run: there is no finished evolution run in {}",
                run.display()
            );
            skill.controller = Some((&read_controller(&Source::File(run.join("champion.json")))?).into());
        }
        _ => bail!("a skill has either `evolve: EXPERIMENT` or `run: DIRECTORY`"),
    }
    Ok(())
}
