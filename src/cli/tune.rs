//! `tune`: runs an action network once for each value of one of Maes' parameters.

use std::path::PathBuf;

use clap::Args;
use rayon::prelude::*;
use serde_json::{Value, json};

use super::console::Console;
use crate::action_selection::{Outcome, Parameter, RunSummary, Strength, SymbolicWorld};
use crate::experiment::format::format_percent;
use crate::experiment::{Kind, Override, Source, create_symbolic_world, load_symbolic_actions};
use crate::report::{Format, Table};
use crate::validation::{Context, Name, Result, ensure};

/// The table lists this many firings. `--json` gives all of them.
const MAX_LISTED_FIRINGS: usize = 12;

#[derive(Args)]
pub struct Tune {
    /// An action network without a robot, by name or file
    actions: PathBuf,
    /// The parameter to vary
    #[arg(ignore_case = true)]
    parameter: Parameter,
    /// Its values, such as 20,45,90
    #[arg(required = true, value_delimiter = ',', allow_negative_numbers = true)]
    values: Vec<Strength>,
    /// Stop each run after this many ticks
    #[arg(long, value_name = "N", default_value_t = 10_000, value_parser = clap::value_parser!(u64).range(1..=10_000_000))]
    ticks: u64,
    /// Change another key, such as parameters.phi=10 or seed=2; repeat it for more
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<Override>,
    /// The table's format
    #[arg(long, default_value = "text", ignore_case = true)]
    format: Format,
}

impl Tune {
    pub fn execute(self, console: &mut Console) -> Result<()> {
        let (source, parameter) = (Source::find(Kind::Actions, &self.actions)?, self.parameter);
        let key = format!("parameters.{parameter}");
        ensure!(
            !self.set.iter().any(|change| change.sets_key(&key)),
            "--set: {key} is the parameter that varies"
        );
        let actions = load_symbolic_actions(&source)?;
        let world = create_symbolic_world(&actions, &self.set)?;
        let run_with_value = |value: &Strength| {
            let overrides = [&self.set[..], &[Override::new(&key, value.get())]].concat();
            let world = create_symbolic_world(&actions, &overrides)?;
            world.summarize_run(self.ticks).context(format_args!("{parameter} = {value}"))
        };
        let summaries: Vec<_> = self.values.par_iter().map(run_with_value).collect();
        let summaries = summaries.into_iter().collect::<Result<Vec<_>>>()?;
        if !console.json && self.format != Format::Json {
            return console.print_line(self.build_table(&world, &summaries).render(self.format));
        }
        let describe = |(value, summary): (&Strength, &RunSummary)| {
            let mut record = json!(summary);
            record[parameter.as_str()] = json!(value);
            record["goal_fractions"] =
                world.network.list_goal_names().zip(summary.goal_fractions.clone()).collect();
            record
        };
        console.print_json(&self.values.iter().zip(&summaries).map(describe).collect::<Value>())
    }

    /// An endless world has a column for each goal, with the fraction of ticks at which it was true.
    fn build_table(&self, world: &SymbolicWorld, summaries: &[RunSummary]) -> Table {
        let goal_count = if world.is_endless() { world.network.goals.len() } else { 0 };
        let headings = [self.parameter.as_str(), "outcome", "ticks to goals"].into_iter();
        let mut table =
            Table::new(headings.chain(world.network.list_goal_names().take(goal_count)).chain(["firings"]));
        for (value, summary) in self.values.iter().zip(summaries) {
            let ticks = summary.ticks_to_goals.map_or("-".into(), |ticks| ticks.to_string());
            let mut firings = format_firings(&summary.firings);
            if summary.outcome == Outcome::Loop {
                firings =
                    format!("{firings} repeats [{}]", format_firings(&summary.loop_firings)).trim().into();
            }
            let fractions = summary.goal_fractions[..goal_count].iter().copied().map(format_percent);
            let cells = [value.to_string(), summary.outcome.to_string(), ticks];
            table.push(cells.into_iter().chain(fractions).chain([firings]));
        }
        table
    }
}

fn format_firings(firings: &[Name]) -> String {
    let omitted_count = firings.len().saturating_sub(MAX_LISTED_FIRINGS);
    let names = firings.iter().take(MAX_LISTED_FIRINGS).map(Name::to_string);
    names
        .chain((omitted_count > 0).then(|| format!("and {omitted_count} more")))
        .collect::<Vec<_>>()
        .join(", ")
}
