//! `trace`: every step of a trial, or every tick of a network, optionally with its ledgers.

use std::path::PathBuf;

use clap::Args;
use serde_json::Value;

use super::console::{Console, print_notice};
use super::policy::{ReplayArgs, Subject};
use crate::action_selection::{DebugTarget, Halt, Unit};
use crate::experiment::yaml::to_tree;
use crate::report::records;
use crate::validation::{Result, bail};

/// Without `--ticks`, a network that has not reached its goals by now is reported as a timeout.
const MAX_TICKS: u64 = 10_000;
/// Without `--ticks`, the length of the trace of a world that never halts.
const ENDLESS_TICKS: u64 = 200;

#[derive(Args)]
pub struct Trace {
    /// An action network, by name or file, a run, or with --controller an experiment
    #[arg(value_name = "ACTIONS|RUN")]
    subject: PathBuf,
    /// Stop after this many ticks, or steps of a run
    #[arg(long, value_name = "N")]
    ticks: Option<u64>,
    /// Give each action's ledger at each tick, as text or with --json
    #[arg(long)]
    explain: bool,
    #[command(flatten)]
    replay_args: ReplayArgs,
}

impl Trace {
    pub fn execute(self, console: &mut Console) -> Result<()> {
        let policy = match self.replay_args.select_subject(&self.subject, console)? {
            Subject::Policy(policy) => policy,
            Subject::Network(_, target) => return self.print_ticks(*target, console),
        };
        let (evaluator, trial) = (&policy.evaluator, self.replay_args.select_trial(&policy)?);
        match (self.explain, evaluator.create_agent(trial)) {
            (true, Some((config, agent))) => {
                self.print_ticks(DebugTarget::from_robot(config, agent), console)
            }
            (true, None) => bail!("--explain is for action networks, and this run evolved a controller"),
            (false, _) => {
                let (trajectory, network) = (
                    evaluator.try_record_trajectory(trial)?,
                    evaluator.get_rules().map(|(config, _)| &*config.action_set.network),
                );
                print_records(
                    records::describe_steps(&trajectory, network)
                        .take(self.ticks.unwrap_or(u64::MAX) as usize),
                    console,
                )
            }
        }
    }

    fn print_ticks(&self, mut target: DebugTarget, console: &mut Console) -> Result<()> {
        let is_endless = target.get_symbolic_world().map(|world| world.is_endless());
        let max_ticks = self.ticks.unwrap_or(match is_endless {
            None => u64::MAX,
            Some(true) => ENDLESS_TICKS,
            Some(false) => MAX_TICKS,
        });
        let advance_tick = |target: &mut DebugTarget| {
            let has_more = target.get_tick() < max_ticks;
            while has_more && !target.is_end_of(Unit::Episode) && target.advance() {
                if target.is_end_of(Unit::Tick) {
                    return true;
                }
            }
            false
        };
        if self.explain && !console.json {
            while advance_tick(&mut target) {
                console.print_line(format_ledgers(&target))?;
            }
        } else {
            let describe_target = |target: &DebugTarget| {
                if self.explain { describe_ledgers(target) } else { describe_tick(target) }
            };
            print_records(
                std::iter::from_fn(|| advance_tick(&mut target).then(|| describe_target(&target))),
                console,
            )?;
        }
        let target = complete_tick(&target);
        if let Some(message) = target.get_error() {
            bail!("{message}");
        }
        let Some(world) = target.get_symbolic_world() else { return Ok(()) };
        match (world.get_halt_reason(), world.describe_halt()) {
            (Some(Halt::Stuck), Some(message)) => bail!("{message}"),
            (Some(Halt::GoalsUndone), Some(message)) => print_notice(message),
            (None, _) if self.ticks.is_none() && world.is_endless() => {
                print_notice(format_args!(
                    "This world never halts; --ticks N goes past tick {ENDLESS_TICKS}."
                ));
            }
            (None, _) if self.ticks.is_none() => bail!(
                "the network has not halted after {MAX_TICKS} ticks, so it may be in a loop; --ticks N goes further, and `kheplab tune` finds a loop"
            ),
            _ => {}
        }
        Ok(())
    }
}

/// A symbolic network after the action that it has selected, if any.
fn complete_tick(target: &DebugTarget) -> DebugTarget {
    let mut completed = target.clone();
    if target.get_robot().is_none() && !target.is_at_decision_boundary() {
        completed.advance();
    }
    completed
}

/// Goals and variables are given as they are after the tick.
fn describe_tick(target: &DebugTarget) -> Value {
    let (network, completed, mut record) =
        (target.get_network(), complete_tick(target), records::describe_tick(target));
    if target.get_robot().is_none() {
        let states = completed.list_goal_states().into_iter().map(|(_, state)| state.as_str());
        record["goals"] = network.list_goal_names().zip(states).collect();
    }
    if network.has_goal_weights() {
        record["weights"] =
            network.list_goal_names().zip(target.get_activation().weights.iter().copied()).collect();
    }
    if !network.events.is_empty() {
        record["events"] = target.list_applied_events().into();
    }
    if !network.formulas.variable_names.is_empty() {
        record["variables"] =
            completed.list_variables().map(|(name, value)| (name, to_tree(&value))).collect();
    }
    record
}

/// A line each, or with `--json` one array.
fn print_records(records: impl Iterator<Item = Value>, console: &mut Console) -> Result<()> {
    let [open, comma, close]: [&[u8]; 3] = if console.json { [b"[", b",", b"]\n"] } else { [b""; 3] };
    console.write_bytes(open)?;
    for (i, record) in records.enumerate() {
        console.write_bytes(if i == 0 { b"" } else { comma })?;
        console.print_json(&record)?;
    }
    console.write_bytes(close)
}

fn describe_ledgers(target: &DebugTarget) -> Value {
    let mut record = describe_tick(target);
    let ledgers = target.compute_breakdowns().into_iter().map(|ledger| serde_json::json!(ledger));
    record["ledger"] = target.get_network().list_action_names().zip(ledgers).collect();
    record["auction"] = target.explain_auction().into();
    record
}

fn format_ledgers(target: &DebugTarget) -> String {
    let (network, activation) = (target.get_network(), target.get_activation());
    let fired = activation.fired.map_or("nothing", |x| &network.actions[x].name);
    let mut text =
        format!("tick {}: threshold {:.4}, {fired} fires\n", target.get_tick(), activation.threshold);
    text.extend(target.list_applied_events().iter().map(|label| format!("  Event: {label}\n")));
    text.extend(target.explain_auction().map(|why| format!("  {why}\n")));
    for ledger in target.compute_breakdowns() {
        text += &format!("  {}\n", ledger.why);
        text.extend(
            ledger.lines.iter().map(|line| format!("    {:>+10.4}  {}\n", line.amount, line.describe())),
        );
        text += &format!("    {:>10.4}  = level\n", ledger.level);
    }
    text + "\n"
}
