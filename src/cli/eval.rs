//! `eval`: test a run's champion.

use std::path::PathBuf;

use clap::Args;

use super::console::Console;
use super::policy::ReplayArgs;
use crate::evolution::Trials;
use crate::experiment::{Assessment, TrialResult, format};
use crate::runner::TEST_TRIALS;
use crate::validation::Result;

const WORST_TRIAL_COUNT: usize = 5;

#[derive(Args)]
pub struct Eval {
    /// A run, or with --controller or --untrained an experiment
    #[arg(value_name = "RUN|EXPERIMENT")]
    run: PathBuf,
    /// How many trials
    #[arg(long, value_name = "N", default_value_t = Trials::new(TEST_TRIALS as u32), conflicts_with_all = ["trial", "training"])]
    trials: Trials,
    #[command(flatten)]
    replay_args: ReplayArgs,
}

#[derive(serde::Serialize)]
struct Record<'a> {
    #[serde(flatten)]
    test: Assessment,
    each: &'a [TrialResult],
}

impl Eval {
    pub fn execute(self, console: &mut Console) -> Result<()> {
        let policy = self.replay_args.select_policy(&self.run, console)?;
        let each =
            policy.evaluator.evaluate(self.replay_args.select_trials(&policy, self.trials.get().into())?)?;
        let test = Assessment::from_trials(&each);
        if console.json {
            return console.print_json(&Record { test, each: &each });
        }
        let (kind, arena) = (
            if self.replay_args.training { "training" } else { "fresh" },
            policy.experiment.get_arena_label(),
        );
        let plural = if each.len() == 1 { "" } else { "s" };
        console.print_line(format_args!(
            "{} {kind} trial{plural} in {arena}: {}",
            each.len(),
            format::format_assessment(&test)
        ))?;
        if each.len() > WORST_TRIAL_COUNT {
            let worst: Vec<String> = TrialResult::rank_worst_first(&each)[..WORST_TRIAL_COUNT]
                .iter()
                .map(usize::to_string)
                .collect();
            console.print_line(format_args!(
                "Worst trials: {}. `show --trial N` draws one.",
                worst.join(", ")
            ))?;
        }
        Ok(())
    }
}
