//! `run` and `resume`: train without a screen.

use std::path::{Path, PathBuf};

use clap::Args;

use super::arguments::{OverrideArgs, add_flag_override, open_run, warn_of_unread_lights};
use super::console::{Console, Progress, print_notice};
use super::show::print_facts;
use crate::evolution::Generations;
use crate::experiment::{Experiment, Kind, Override, Source};
use crate::report::facts::format_latest_values;
use crate::runner::signals::cancel_on_signal;
use crate::runner::{Ancestor, Session};
use crate::store::{Destination, Entry, check_run_directory, check_run_name, find_run, is_run};
use crate::validation::{Context, Error, Result};

#[derive(Args, Default)]
pub struct Run {
    /// A built-in name or a file
    pub experiment: PathBuf,
    /// The seed of every random choice
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// The run's name under the runs directory
    #[arg(long, conflicts_with = "out")]
    pub name: Option<String>,
    /// The run's own directory, which must be new or empty
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Start from this run's population or rules, or from a controller file or rule table
    #[arg(long, value_name = "RUN|FILE")]
    pub from: Option<PathBuf>,
    #[command(flatten)]
    pub override_args: OverrideArgs,
}

impl Run {
    pub fn execute(self, console: &mut Console) -> Result<()> {
        let source = Source::find(Kind::Experiment, &self.experiment)?;
        let experiment = Experiment::load(&source, &self.override_args.collect_overrides(self.seed)?)?;
        self.override_args.check_goal_flag(&experiment)?;
        let name = self.name.unwrap_or_else(|| experiment.format_run_name(&source.get_stem()));
        check_run_name(&name).context("--name")?;
        let destination =
            self.out.map_or_else(|| Destination::Numbered(console.runs.join(name)), Destination::Exact);
        check_run_directory(destination.get_path(), &console.runs).context("--out")?;
        destination.check()?;
        let find_ancestor = |name: PathBuf| match Source::find(Kind::Controller, &name) {
            Ok(file) if !is_run(&console.runs.join(&name)) => Ok(Ancestor::File(file)),
            _ => open_run(&name, console).map(|run| Ancestor::Run(run.into())),
        };
        let ancestor = self.from.map(find_ancestor).transpose()?;
        let mut session = Session::new(experiment, ancestor.as_ref()).context(&source)?;
        warn_of_unread_lights(&session.learner.create_evaluator(session.learner.get_latest_policy())?);
        train_and_report(console, |_| session.save_in(&destination).map(|()| session))
    }
}

#[derive(Args)]
pub struct Resume {
    /// A path, a name or unique prefix under the runs directory, or `latest`
    run: PathBuf,
    /// Run to this many generations or epochs in all
    #[arg(long, visible_alias = "epochs", value_name = "N")]
    generations: Option<Generations>,
    /// Only evolution.generations or classifiers.epochs can change
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<Override>,
}

impl Resume {
    pub fn execute(self, console: &mut Console) -> Result<()> {
        train_and_report(console, |console| {
            let (mut session, engine_warning) = Session::resume(&find_run(&self.run, &console.runs)?)?;
            engine_warning.into_iter().for_each(print_notice);
            let key = session.experiment.get_length_key();
            let length = self.generations.map(|length| Override::new(key, length.get()));
            session.apply_overrides(&add_flag_override(self.set, "generations", length)?)?;
            if session.is_finished() {
                print_notice(format_args!(
                    "The run is finished; --{}s N extends it.",
                    session.experiment.get_schema().unit
                ));
            }
            Ok(session)
        })
    }
}

/// Signals are caught before `open` touches the disk.
fn train_and_report(console: &mut Console, open: impl FnOnce(&Console) -> Result<Session>) -> Result<()> {
    let cancellation = cancel_on_signal()?;
    let mut session = open(console)?;
    session.set_cancellation(cancellation);
    let directory = session.get_directory().map(Path::to_owned).unwrap_or_default();
    let (mut progress, schema, planned) =
        (Progress::new(), session.experiment.get_schema(), session.experiment.count_planned_iterations());
    let outcome = session.train_to_end(|session| {
        let done = session.count_iterations();
        let describe =
            || format!("{} {done}/{planned}  {}", schema.unit, format_latest_values(schema, &session.curves));
        progress.show(
            f64::from(done) / f64::from(planned),
            session.learner.describe_preparation().unwrap_or_else(describe),
        );
    });
    drop((progress, session));
    let resume =
        format!("kheplab resume {}", shlex::try_quote(&directory.to_string_lossy()).unwrap_or_default());
    outcome.map_err(|error| match error {
        Error::Input(message) => {
            Error::Input(format!("{message}. The run so far is saved in {}", directory.display()))
        }
        error => Error::Failed(format!("{error}. The last checkpoint is intact: {resume}")),
    })?;
    let entry = Entry::read(&directory);
    print_facts(&entry, console)?;
    match entry.summary.is_ok_and(|summary| summary.is_finished()) {
        true => Ok(()),
        false => Err(Error::Failed(format!("stopped and saved; to continue: {resume}"))),
    }
}
