//! `lab`, `view` and `step`: the commands that need a terminal.

use std::io::{IsTerminal, stdin, stdout};
use std::path::PathBuf;

use clap::Args;

use super::arguments::{OverrideArgs, collect_runs};
use super::console::{Console, is_terminal_dumb, print_notice};
use super::policy::{Owner, ReplayArgs, SelectedPolicy, Subject};
use super::run::Run;
use crate::action_selection::Agent;
use crate::experiment::{Experiment, Kind, Source};
use crate::store::{find_run, is_run};
use crate::tui::{self, ExperimentSpec, InitialScreen};
use crate::validation::{Result, ensure};

fn has_terminal() -> bool {
    stdin().is_terminal() && stdout().is_terminal() && !is_terminal_dumb()
}

/// `alternative` is the command that does the same job in plain text.
fn open_screen(initial_screen: InitialScreen, alternative: &str, console: &Console) -> Result<()> {
    ensure!(
        has_terminal() && !console.json,
        "this command draws on a terminal; over SSH connect with `ssh -t`, or for plain text or JSON use {alternative}"
    );
    for directory in tui::open(initial_screen, console.runs.clone(), console.glyphs)? {
        print_notice(format_args!("Saved {}", directory.display()));
    }
    Ok(())
}

pub fn open_default_lab(console: &mut Console) -> Result<()> {
    if has_terminal() && !console.json {
        return Lab::default().execute(console);
    }
    print_notice(
        "There is no terminal, so the maze experiment trains in plain lines. For the lab, run kheplab in a terminal; over SSH use `ssh -t`.",
    );
    Run { experiment: "maze".into(), ..Run::default() }.execute(console)
}

#[derive(Args, Default)]
pub struct Lab {
    /// A built-in name or a file [default: maze]
    experiment: Option<PathBuf>,
    /// The seed of every random choice
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    #[command(flatten)]
    override_args: OverrideArgs,
}

impl Lab {
    pub fn execute(self, console: &mut Console) -> Result<()> {
        let source = Source::find(Kind::Experiment, self.experiment.unwrap_or("maze".into()))?;
        let overrides = self.override_args.collect_overrides(self.seed)?;
        // An error in the file is reported even where there is no terminal.
        self.override_args.check_goal_flag(&Experiment::load(&source, &overrides)?)?;
        open_screen(InitialScreen::Lab(ExperimentSpec::new(source, overrides)), "`kheplab run`", console)
    }
}

#[derive(Args)]
pub struct View {
    /// One run to replay, several to compare, or a directory to browse [default: the runs directory]
    #[arg(value_name = "RUN")]
    names: Vec<PathBuf>,
}

impl View {
    pub fn execute(self, console: &mut Console) -> Result<()> {
        let initial_screen = match &self.names[..] {
            [name]
                if let Some(directory) =
                    console.find_directory(name).filter(|directory| !is_run(directory)) =>
            {
                InitialScreen::Runs(directory, Vec::new())
            }
            [name] => InitialScreen::Runs(console.runs.clone(), vec![find_run(name, &console.runs)?]),
            names => InitialScreen::Runs(console.runs.clone(), collect_runs(names, console)?),
        };
        open_screen(initial_screen, "`kheplab list` and `kheplab show`", console)
    }
}

#[derive(Args)]
pub struct Step {
    /// An action network, by name or file, or a run. A goal run opens on a fresh trial, or with only --epoch on its training
    /// from there
    #[arg(value_name = "ACTIONS|RUN")]
    subject: PathBuf,
    /// Start at this tick, or at this step of a controller's trial
    #[arg(long, value_name = "N")]
    tick: Option<u64>,
    #[command(flatten)]
    replay_args: ReplayArgs,
}

impl Step {
    pub fn execute(self, console: &mut Console) -> Result<()> {
        open_screen(
            self.select_initial_screen(console)?,
            "`kheplab trace --explain` or `kheplab show`",
            console,
        )
    }

    fn select_initial_screen(self, console: &Console) -> Result<InitialScreen> {
        let Self { tick, replay_args, .. } = &self;
        let create_robot_screen =
            |config, agent: Agent| Ok(InitialScreen::Robot { config, agent: agent.into(), tick: *tick });
        let policy = match replay_args.select_subject(&self.subject, console)? {
            Subject::Policy(policy) => *policy,
            Subject::Network(name, target) => {
                return Ok(InitialScreen::Stepper { name, target, tick: *tick });
            }
        };
        let trial = replay_args.select_trial(&policy)?;
        let SelectedPolicy { experiment, evaluator, owner } = policy;
        let run = match owner {
            Owner::Run(run) if replay_args.controller.is_none() => Some(run),
            _ => None,
        };
        if let (Some(run), Some(epoch), ["generation"]) =
            (&run, replay_args.generation, &replay_args.list_given_flags()[..])
            && let Some((config, agent)) = run.load_policy(epoch)?.agent
        {
            return create_robot_screen(config, agent);
        }
        match evaluator.create_agent(trial) {
            Some((config, agent)) => create_robot_screen(config, agent),
            None => Ok(InitialScreen::Replay {
                run: run.map(|run| (run, replay_args.get_selector())),
                experiment: experiment.into(),
                evaluator: evaluator.into(),
                trial,
                step: tick.unwrap_or(0),
            }),
        }
    }
}
