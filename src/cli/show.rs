//! `show`: a run's summary, curves and one trajectory, as text.

use std::path::PathBuf;

use clap::Args;

use super::console::Console;
use super::policy::{Owner, ReplayArgs};
use crate::experiment::format::format_trial;
use crate::report::{Chart, Layer, Scene, View, facts, records};
use crate::store::{Entry, Run, Status, find_run};
use crate::validation::Result;

pub const WIDTH: usize = 78;

#[derive(Args)]
pub struct Show {
    /// A run, or with --controller or --untrained an experiment
    #[arg(value_name = "RUN|EXPERIMENT")]
    run: PathBuf,
    #[command(flatten)]
    replay_args: ReplayArgs,
}

impl Show {
    pub fn execute(self, console: &mut Console) -> Result<()> {
        if console.json && self.replay_args.controller.is_none() {
            self.replay_args.reject_other_flags(
                &[],
                "`show --json`, which gives the saved result; for another test, use `kheplab eval`",
            )?;
            let mut entry = Entry::read(&find_run(&self.run, &console.runs)?);
            let checked = Run::open(&entry.directory).and_then(|run| run.read_history()).map(drop);
            if let Err(error) = &checked {
                (entry.status, entry.summary) = (Status::Damaged, Err(error.to_string()));
            }
            return print_facts(&entry, console).and(checked);
        }
        let policy = self.replay_args.select_policy(&self.run, console)?;
        let trial = self.replay_args.select_trial(&policy)?;
        let trajectory = policy.evaluator.try_record_trajectory(trial)?;
        if console.json {
            return console.print_json(&trajectory.result);
        }
        if let (Owner::Run(run), None) = (&policy.owner, &self.replay_args.controller) {
            print_run(run, console)?;
        }
        let mut scene = Scene::from_trajectory(&trajectory);
        if policy.experiment.get_schema().has_baselines && !self.replay_args.untrained {
            scene.paths.push((
                Layer::Untrained,
                policy.create_untrained_evaluator()?.record_trajectory(trial).list_positions(),
            ));
        }
        console.print_line(format_args!(
            "Trial {trial} in {}: {}",
            trajectory.world.arena.get_label(),
            format_trial(&trajectory.result)
        ))?;
        console.print_canvas(
            &scene.draw(WIDTH, 22, View::default(), console.glyphs),
            &scene.build_legend(console.glyphs),
        )
    }
}

fn print_run(run: &Run, console: &mut Console) -> Result<()> {
    let curves = run.read_curves()?;
    print_facts(&Entry::read(&run.directory), console)?;
    let charts = run
        .experiment
        .get_schema()
        .charts
        .iter()
        .map(|spec| (spec, Chart::from_run(&run.experiment, &curves, spec.series, WIDTH)));
    let charts: Vec<_> = charts.filter(|(_, chart)| !chart.lines.is_empty()).collect();
    for (spec, chart) in &charts {
        console.print_line(format_args!("\n{}", spec.axis_label))?;
        console.print_canvas(
            &chart.draw(WIDTH, (12 / charts.len()).max(5) + 1, console.glyphs),
            &chart.build_legend(console.glyphs),
        )?;
    }
    console.print_line("")
}

pub fn print_facts(entry: &Entry, console: &mut Console) -> Result<()> {
    if console.json {
        return console.print_json(&records::describe_run(entry));
    }
    let mut facts = vec![("run", format!("{} ({})", entry.directory.display(), entry.status))];
    facts.extend(entry.summary.iter().flat_map(facts::list_facts));
    facts.extend((!entry.note.is_empty()).then(|| ("note", entry.note.clone())));
    facts.into_iter().try_for_each(|(label, value)| console.print_line(format_args!("{label:<10}{value}")))
}
