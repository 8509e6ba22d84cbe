//! The flags that several commands share: what to train, and the conditions of a test.

use std::path::{Path, PathBuf};

use clap::Args;

use super::console::{Console, print_notice};
use crate::experiment::{Experiment, Override, PolicyEvaluator, create_learner};
use crate::sim::{Point, Target};
use crate::store::{Run, find_run, find_run_directories};
use crate::validation::{Result, Steps, bail, ensure};

/// Changes to an experiment's settings.
#[derive(Args, Clone, Default)]
pub struct OverrideArgs {
    /// Change a setting, such as network.hidden=10; repeat it for more
    #[arg(long, value_name = "KEY=VALUE")]
    pub set: Vec<Override>,
    /// Use this arena: a built-in name, or a YAML, ROS map or .world file
    #[arg(long)]
    pub arena: Option<String>,
    /// Put the goal here
    #[arg(long, value_name = "X,Y", allow_hyphen_values = true)]
    pub goal: Option<Point>,
}

impl OverrideArgs {
    pub fn collect_overrides(&self, seed: Option<u64>) -> Result<Vec<Override>> {
        let flags = [
            ("arena", self.arena.as_deref().map(|name| Override::new("arena", name))),
            ("goal", self.goal.map(|at| Override::new("arena.goal.at", vec![at.x, at.y]))),
            ("seed", seed.map(|seed| Override::new("seed", seed))),
        ];
        flags.into_iter().try_fold(self.set.clone(), |overrides, (flag, change)| {
            add_flag_override(overrides, flag, change)
        })
    }

    pub fn changes_arena(&self) -> bool {
        self.arena.is_some() || self.set.iter().any(|change| change.get_section() == "arena")
    }

    pub fn check_goal_flag(&self, experiment: &Experiment) -> Result<()> {
        if self.goal.is_some() {
            let learner = create_learner(experiment, None)?;
            self.check_target(
                learner.create_evaluator(learner.get_latest_policy())?.get_first_world().target,
            )?;
        }
        Ok(())
    }

    pub fn check_target(&self, target: Target) -> Result<()> {
        ensure!(
            self.goal.is_none() || target == Target::Goal,
            "--goal applies to the goal task only, and to formulas that use the target"
        );
        Ok(())
    }
}

pub fn add_flag_override(
    mut overrides: Vec<Override>,
    flag: &str,
    change: Option<Override>,
) -> Result<Vec<Override>> {
    if let Some(change) = change {
        ensure!(
            overrides.iter().all(|other| other.key != change.key || *other == change),
            "--{flag} and --set both give {}; give it once",
            change.key
        );
        overrides.push(change);
    }
    Ok(overrides)
}

/// The conditions of a test.
#[derive(Args, Clone, Default)]
pub struct TestArgs {
    #[command(flatten)]
    pub override_args: OverrideArgs,
    /// The longest that a trial lasts, in steps of 100 ms
    #[arg(long, value_name = "N")]
    pub steps: Option<Steps>,
    /// Draw the trials from this seed [default: the run's]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
}

impl TestArgs {
    pub fn list_given_flags(&self) -> Vec<&'static str> {
        let OverrideArgs { set, arena, goal } = &self.override_args;
        select_given_flags([
            ("set", !set.is_empty()),
            ("arena", arena.is_some()),
            ("goal", goal.is_some()),
            ("steps", self.steps.is_some()),
            ("seed", self.seed.is_some()),
        ])
    }

    pub fn collect_overrides(&self, experiment: &Experiment) -> Result<Vec<Override>> {
        let steps = self.steps.map(|steps| Override::new(experiment.get_schema().steps_key, steps.get()));
        add_flag_override(self.override_args.collect_overrides(self.seed)?, "steps", steps)
    }
}

/// Each flag is paired with whether the user gave it.
pub fn select_given_flags<const N: usize>(flags: [(&'static str, bool); N]) -> Vec<&'static str> {
    flags.into_iter().filter_map(|(flag, is_given)| is_given.then_some(flag)).collect()
}

/// Refuses the first of the `given` flags that is not `allowed`.
pub fn check_given_flags(given: &[&str], allowed: &[&str], subject: &str) -> Result<()> {
    let Some(flag) = given.iter().find(|flag| !allowed.contains(flag)) else { return Ok(()) };
    bail!("--{flag} has no effect on {subject}")
}

/// An arena is shared between experiments, so its lights are no error where nothing reads them.
pub fn warn_of_unread_lights(evaluator: &PolicyEvaluator) {
    if !evaluator.reads_light() && evaluator.list_worlds().iter().any(|world| !world.arena.lights.is_empty())
    {
        print_notice(
            "arena.lights has no effect: no input, formula or proposition of this experiment reads light",
        );
    }
}

pub fn open_run(name: &Path, console: &Console) -> Result<Run> {
    let run = Run::open(&find_run(name, &console.runs)?)?;
    run.describe_other_engine().into_iter().for_each(print_notice);
    Ok(run)
}

/// The runs that `names` refer to: each is a run, or a directory of them.
pub fn collect_runs(names: &[PathBuf], console: &Console) -> Result<Vec<PathBuf>> {
    let mut directories = Vec::new();
    for name in names {
        let mut below =
            [name.clone(), console.runs.join(name)].into_iter().map(|root| find_run_directories(&root));
        match below.find(|found| !found.is_empty()) {
            Some(found) => directories.extend(found),
            None if name.is_dir() => bail!("there is no run in {}", name.display()),
            None => directories.push(find_run(name, &console.runs)?),
        }
    }
    Ok(directories)
}
