//! From a command's arguments to the policy that it tests or replays.

use std::ops::Range;
use std::path::{Path, PathBuf};

use clap::Args;

use super::arguments::{TestArgs, check_given_flags, open_run, select_given_flags, warn_of_unread_lights};
use super::console::Console;
use crate::action_selection::DebugTarget;
use crate::experiment::{
    Conditions, Experiment, Kind, Learner, Loader, Override, PolicyEvaluator, Source,
    create_prepared_learner, load_debug_target,
};
use crate::sim::{Start, StreamKind};
use crate::store::{PolicySelector, Run, find_run, is_run};
use crate::validation::{Context, Result, bail, ensure, find_similar_name};

/// Keys that still matter when a file has replaced training.
const CONTROLLER_KEYS: [&str; 6] = [
    "network.inputs",
    "evolution.steps",
    "classifiers.steps",
    "classifiers.frame",
    "classifiers.scaling",
    "classifiers.reward",
];
/// The other keys that decide the untrained policy.
const UNTRAINED_KEYS: [&str; 5] = [
    "network.",
    "evolution.initialization",
    "evolution.first_weights",
    "classifiers.rules",
    "classifiers.first_strength",
];

/// Which policy, in which trial.
#[derive(Args, Clone, Default)]
pub struct ReplayArgs {
    #[command(flatten)]
    pub test_args: TestArgs,
    /// The champion of this generation, or the rules after this epoch [default: the chosen ones]
    #[arg(long, visible_alias = "epoch", value_name = "N")]
    pub generation: Option<u32>,
    /// A random network, or the first rules
    #[arg(long, conflicts_with = "generation")]
    pub untrained: bool,
    /// This network or rule table, in an experiment or in a run's conditions
    #[arg(long, value_name = "FILE", conflicts_with_all = ["generation", "untrained"])]
    pub controller: Option<PathBuf>,
    /// This trial, counted from 0
    #[arg(long, value_name = "N")]
    pub trial: Option<u32>,
    /// Start here
    #[arg(long, value_name = "X,Y,HEADING", allow_hyphen_values = true)]
    pub start: Option<Start>,
    /// The trials that the generation was trained on, in place of fresh ones
    #[arg(long, requires = "generation")]
    pub training: bool,
}

/// A policy under the conditions that the flags ask for.
pub struct SelectedPolicy {
    pub experiment: Experiment,
    pub evaluator: PolicyEvaluator,
    pub owner: Owner,
}

pub enum Owner {
    Run(Box<Run>),
    /// An untrained learner of the experiment in which the policy is tested.
    Experiment(Box<dyn Learner>),
}

impl SelectedPolicy {
    pub fn get_learner(&self) -> &dyn Learner {
        match &self.owner {
            Owner::Run(run) => &*run.learner,
            Owner::Experiment(learner) => &**learner,
        }
    }

    pub fn create_untrained_evaluator(&self) -> Result<PolicyEvaluator> {
        let learner = self.get_learner();
        Ok(learner.create_evaluator(learner.get_untrained_policy())?.with_conditions_of(&self.evaluator))
    }
}

impl ReplayArgs {
    pub fn get_selector(&self) -> PolicySelector {
        self.generation.map_or(
            if self.untrained { PolicySelector::Untrained } else { PolicySelector::Chosen },
            PolicySelector::After,
        )
    }

    pub fn list_given_flags(&self) -> Vec<&'static str> {
        let flags = select_given_flags([
            ("generation", self.generation.is_some()),
            ("untrained", self.untrained),
            ("controller", self.controller.is_some()),
            ("trial", self.trial.is_some()),
            ("start", self.start.is_some()),
            ("training", self.training),
        ]);
        [flags, self.test_args.list_given_flags()].concat()
    }

    pub fn reject_other_flags(&self, allowed: &[&str], subject: &str) -> Result<()> {
        check_given_flags(&self.list_given_flags(), allowed, subject)
    }

    /// `name` is a run, or with `--controller` or `--untrained` also an experiment.
    pub fn select_policy(&self, name: &Path, console: &Console) -> Result<SelectedPolicy> {
        let controller = self
            .controller
            .as_ref()
            .map(|file| Source::find(Kind::Controller, file))
            .transpose()
            .context("--controller")?;
        let (experiment, evaluator, owner) = match (controller, Source::find(Kind::Experiment, name)) {
            (Some(controller), Ok(source)) if !is_run(&console.runs.join(name)) => {
                self.import_into_experiment(&source, &controller)?
            }
            (None, Ok(source)) if find_run(name, &console.runs).is_err() => {
                ensure!(
                    self.untrained,
                    "{source} is an experiment, not a run; add --controller FILE or --untrained to test a policy in it"
                );
                let overrides = self.collect_overrides(&source)?;
                reject_training_keys(&overrides, &UNTRAINED_KEYS, "--untrained")?;
                let (experiment, learner) = prepare_learner(&source, &overrides)?;
                (
                    experiment,
                    learner.create_evaluator(learner.get_untrained_policy())?,
                    Owner::Experiment(learner),
                )
            }
            (controller, _) => {
                let run = open_run(name, console)?;
                let own = match controller {
                    Some(controller) => run.learner.import_policy(&controller)?,
                    None if self.get_selector() == PolicySelector::Chosen => run
                        .check_champion_file()
                        .and_then(|()| run.create_evaluator(PolicySelector::Chosen))?,
                    None => run.create_evaluator(self.get_selector())?,
                };
                let (experiment, evaluator) = run
                    .experiment
                    .apply_test_overrides(&own, &self.test_args.collect_overrides(&run.experiment)?)?;
                (experiment, evaluator, Owner::Run(run.into()))
            }
        };
        self.test_args.override_args.check_target(evaluator.get_first_world().target)?;
        if self.test_args.override_args.changes_arena() {
            warn_of_unread_lights(&evaluator);
        }
        let mut evaluator = evaluator
            .with_conditions(&Conditions { start: self.start, ..Conditions::default() })
            .context("with --start")?;
        evaluator.stream_kind = if self.training { StreamKind::Training } else { StreamKind::Test };
        Ok(SelectedPolicy { experiment, evaluator, owner })
    }

    fn import_into_experiment(
        &self,
        source: &Source,
        controller: &Source,
    ) -> Result<(Experiment, PolicyEvaluator, Owner)> {
        let overrides = self.collect_overrides(source)?;
        reject_training_keys(&overrides, &[], "--controller")?;
        let (experiment, learner) = prepare_learner(source, &overrides)?;
        Ok((experiment, learner.import_policy(controller)?, Owner::Experiment(learner)))
    }

    fn collect_overrides(&self, source: &Source) -> Result<Vec<Override>> {
        let plain = Loader::open(source)?.load(&self.test_args.override_args.collect_overrides(None)?)?;
        self.test_args.collect_overrides(&plain)
    }

    /// The indices of the trials meant, where `count` is the default number of fresh ones.
    pub fn select_trials(&self, policy: &SelectedPolicy, count: u64) -> Result<Range<u64>> {
        let all = if self.training {
            policy.get_learner().get_training_trials(self.generation.unwrap_or(0))?
        } else {
            0..count
        };
        let Some(trial) = self.trial.map(u64::from) else { return Ok(all) };
        ensure!(
            !self.training || trial < all.end - all.start,
            "--trial: a generation has {} trials",
            all.end - all.start
        );
        Ok(all.start + trial..all.start + trial + 1)
    }

    pub fn select_trial(&self, policy: &SelectedPolicy) -> Result<u64> {
        Ok(self.select_trials(policy, 1)?.start)
    }

    /// `name` is an action network, unless it is a run or `--controller` or `--untrained` is given.
    pub fn select_subject(&self, name: &Path, console: &Console) -> Result<Subject> {
        let (network, is_yaml) = (
            Source::find(Kind::Actions, name),
            name.extension().is_some_and(|extension| extension == "yaml" || extension == "yml"),
        );
        let selects_policy =
            (self.controller.is_some() || self.untrained) && !matches!(network, Ok(Source::BuiltIn(_)));
        let is_policy = selects_policy || is_run(name) || is_run(&console.runs.join(name));
        if !is_policy && (network.is_ok() || is_yaml) {
            let source = network?;
            self.reject_other_flags(&["set", "arena", "goal", "seed"], "an action network")?;
            let target = load_debug_target(
                &source,
                &self.test_args.override_args.collect_overrides(self.test_args.seed)?,
            )?;
            if self.test_args.seed.is_some()
                && target.get_symbolic_world().is_some_and(|world| !world.uses_seed)
            {
                bail!("--seed has no effect: this network has no random event or variable");
            }
            return Ok(Subject::Network(source.get_stem(), target.into()));
        }
        match find_similar_name(&name.to_string_lossy(), Kind::Actions.list_names()) {
            Some(similar) if !is_policy && find_run(name, &console.runs).is_err() => {
                bail!("there is no run or action network `{}`; did you mean `{similar}`?", name.display())
            }
            _ => Ok(Subject::Policy(self.select_policy(name, console)?.into())),
        }
    }
}

/// A key that starts with one of `allowed` has an effect, as do the `CONTROLLER_KEYS`.
fn reject_training_keys(overrides: &[Override], allowed: &[&str], flag: &str) -> Result<()> {
    for Override { key, .. } in overrides {
        let starts_with_any = |prefixes: &[&str]| prefixes.iter().any(|prefix| key.starts_with(prefix));
        ensure!(
            !starts_with_any(&["network.", "evolution.", "classifiers."])
                || starts_with_any(allowed)
                || CONTROLLER_KEYS.contains(&key.as_str()),
            "--set: {key} belongs to training, and has no effect with {flag}"
        );
    }
    Ok(())
}

fn prepare_learner(source: &Source, overrides: &[Override]) -> Result<(Experiment, Box<dyn Learner>)> {
    let experiment = Experiment::load(source, overrides)?;
    let learner = create_prepared_learner(&experiment).context(source)?;
    Ok((experiment, learner))
}

/// What `step` and `trace` work on.
pub enum Subject {
    Network(String, Box<DebugTarget>),
    Policy(Box<SelectedPolicy>),
}
