//! `sweep`: seeds crossed with settings.

use std::path::PathBuf;
use std::sync::Mutex;

use clap::Args;
use serde_json::{Value, json};

use super::arguments::{OverrideArgs, TestArgs};
use super::compare::{Tables, compare_runs, print_comparison};
use super::console::{Console, Progress, print_notice};
use super::slurm::SlurmArgs;
use crate::experiment::{Kind, Source};
use crate::report::{Format, Table, records};
use crate::runner::signals::{cancel_on_signal, has_received_signal};
use crate::store::{Entry, is_run, sort_naturally};
use crate::study::{
    Axis, Member, MemberState, Seeds, format_sweep_name, plan_members, read_states, train_members,
};
use crate::validation::{Error, Result};

#[derive(Args)]
pub struct Sweep {
    /// A built-in name or a file
    experiment: PathBuf,
    /// Such as 1-10 or 1,2,5
    #[arg(long, default_value = "1-10")]
    seeds: Seeds,
    /// A setting and its values; repeat it to cross several
    #[arg(long, value_name = "KEY=A,B")]
    vary: Vec<Axis>,
    /// The sweep's directory [default: EXPERIMENT-sweep under the runs directory]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// List the members, or with --slurm print the job script, and write nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    override_args: OverrideArgs,
    #[command(flatten)]
    slurm_args: SlurmArgs,
}

impl Sweep {
    pub fn execute(self, console: &mut Console) -> Result<()> {
        let (source, overrides) =
            (Source::find(Kind::Experiment, &self.experiment)?, self.override_args.collect_overrides(None)?);
        let out =
            self.out.unwrap_or_else(|| console.runs.join(format_sweep_name(&source, &overrides, &self.vary)));
        let members = plan_members(&source, &overrides, &self.vary, &self.seeds, &out)?;
        self.override_args.check_goal_flag(&members[0].base)?;
        let states = read_states(&members)?;
        if self.slurm_args.slurm {
            let unfinished: Vec<Member> = members
                .into_iter()
                .zip(states)
                .filter(|(_, state)| *state != MemberState::Finished)
                .map(|(member, _)| member)
                .collect();
            return self.slurm_args.submit(&unfinished, &out, self.dry_run, console);
        }
        if self.dry_run {
            return print_members(&members, &states, console);
        }
        let outcome = train_with_progress(&members);
        let mut directories: Vec<PathBuf> = members.into_iter().map(|member| member.directory).collect();
        if console.json {
            let describe = |directory: &PathBuf| match is_run(directory) {
                true => records::describe_run(&Entry::read(directory)),
                false => json!({"run": directory.to_string_lossy(), "status": MemberState::Missing}),
            };
            console.print_json(&directories.iter().map(describe).collect::<Value>())?;
            return outcome;
        }
        // The groups come in the order of `compare`, which `export --labels` follows.
        directories.retain(|directory| is_run(directory));
        sort_naturally(&mut directories);
        if !has_received_signal()
            && let Ok(mut comparison) = compare_runs(&directories, &TestArgs::default(), None, None)
        {
            comparison.tests.clear();
            comparison
                .warnings
                .push(format!("Saved in {}; `kheplab compare` tests the differences.", out.display()));
            print_comparison(&comparison, Format::Text, Tables::All, console)?;
        }
        outcome
    }
}

fn print_members(members: &[Member], states: &[MemberState], console: &mut Console) -> Result<()> {
    let describe = |(member, state): (&Member, _)| json!({"run": member.directory.to_string_lossy(), "seed": member.seed, "status": state});
    let records: Vec<Value> = members.iter().zip(states).map(describe).collect();
    let mut table = Table::new(["run", "status"]);
    records
        .iter()
        .for_each(|record| table.push(["run", "status"].map(|key| record[key].as_str().unwrap_or_default())));
    console.print_result(&records, table.render(Format::Text))
}

/// Runs whatever is missing under one progress bar. Fails, at the end, unless every member is finished.
pub fn train_with_progress(members: &[Member]) -> Result<()> {
    let (cancellation, total) = (cancel_on_signal()?, members.len());
    // The offset keeps rounding errors in the sum from hiding a finished run.
    let progress = Mutex::new((Progress::new(), 1e-6));
    let outcomes = train_members(members, &cancellation, |fraction| {
        if let Ok((bar, done)) = progress.lock().as_deref_mut() {
            *done += fraction;
            bar.show(*done / total as f64, format!("{}/{total} runs", *done as usize));
        }
    });
    drop(progress);
    let failures =
        members.iter().zip(&outcomes).filter_map(|(member, outcome)| Some((member, outcome.as_ref().err()?)));
    let failure_count = failures
        .inspect(|(member, error)| {
            print_notice(format_args!("failed: {}: {error}", member.directory.display()))
        })
        .count();
    match outcomes.iter().filter(|outcome| matches!(outcome, Ok(MemberState::Finished))).count() {
        finished if finished == total => Ok(()),
        finished => {
            let hint =
                if finished + failure_count < total { "; the same command resumes the rest" } else { "" };
            Err(Error::Failed(format!(
                "{finished} of {total} runs finished and {failure_count} failed{hint}"
            )))
        }
    }
}
