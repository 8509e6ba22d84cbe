//! The figures of `export` that summarise training: curves and box plots.

use std::path::PathBuf;

use clap::Args;

use super::arguments::{TestArgs, check_given_flags, select_given_flags};
use super::compare::compare_runs;
use super::console::print_notice;
use crate::experiment::{Experiment, Metric, Series};
use crate::report::figures::{self, BoxPlot, MAX_POINTS, Plot};
use crate::report::{Comparison, Line};
use crate::store::Run;
use crate::validation::{Error, Result, bail, choice, ensure};

choice!(
    /// What a curve's horizontal axis counts.
    XAxis as "axis" { Generations = "generations", Evaluations = "evaluations" }
);

#[derive(Args)]
#[command(next_help_heading = "Figures")]
pub struct FigureArgs {
    /// The figure's title
    #[arg(long, value_name = "TEXT")]
    pub title: Option<String>,
    /// The names of the groups, or of one run's curves, in order
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    labels: Vec<String>,
    /// What the horizontal axis of curves counts [default: generations, or epochs]
    #[arg(long, value_name = "UNIT", ignore_case = true)]
    x_axis: Option<XAxis>,
    /// What a box plot, or the curves of several runs, show [default: fitness, or stretch for the goal task]
    #[arg(long, ignore_case = true)]
    metric: Option<Metric>,
}

impl FigureArgs {
    pub fn reject_other_flags(&self, allowed: &[&str], subject: &str) -> Result<()> {
        let flags = select_given_flags([
            ("title", self.title.is_some()),
            ("labels", !self.labels.is_empty()),
            ("x-axis", self.x_axis.is_some()),
            ("metric", self.metric.is_some()),
        ]);
        check_given_flags(&flags, allowed, subject)
    }

    fn apply_labels<'a>(&self, names: impl Iterator<Item = &'a mut String>) -> Result<()> {
        let names: Vec<&mut String> = names.collect();
        let current = names.iter().map(|name| name.as_str()).collect::<Vec<_>>().join("; ");
        ensure!(
            self.labels.is_empty() || self.labels.len() == names.len(),
            "--labels: {} are given, and the figure has {}: {current}",
            self.labels.len(),
            names.len()
        );
        for (name, label) in names.into_iter().zip(&self.labels) {
            print_notice(format_args!("`{name}` is labelled `{label}`"));
            name.clone_from(label);
        }
        Ok(())
    }

    fn compare_with_labels(&self, directories: &[PathBuf]) -> Result<Comparison> {
        let mut comparison = compare_runs(directories, &TestArgs::default(), None, self.metric)?;
        comparison.warnings.iter().for_each(print_notice);
        self.apply_labels(comparison.groups.iter_mut().map(|group| &mut group.label)).map(|()| comparison)
    }

    /// How many units of the horizontal axis one generation or epoch is.
    fn get_x_scale(&self, experiment: &Experiment) -> Result<f64> {
        match (self.x_axis, experiment.get_population()) {
            (Some(XAxis::Evaluations), Some(population)) => Ok(population as f64),
            (Some(XAxis::Evaluations), None) => {
                bail!("--x-axis: a goal run counts epochs, and has no evaluations")
            }
            _ => Ok(1.0),
        }
    }

    /// One plot for each task.
    pub fn render_box_plots(&self, directories: &[PathBuf]) -> Result<String> {
        let mut plots: Vec<(String, BoxPlot)> = Vec::new();
        for group in self.compare_with_labels(directories)?.groups {
            let title = self.title.clone().unwrap_or_else(|| group.task.clone());
            match plots.iter_mut().find(|(task, _)| *task == group.task) {
                Some((_, plot)) => plot.groups.push((group.label, group.values)),
                None => plots.push((
                    group.task,
                    BoxPlot {
                        title,
                        value_label: group.metric.describe().into(),
                        groups: vec![(group.label, group.values)],
                    },
                )),
            }
        }
        figures::draw_box_plots(&plots.into_iter().map(|(_, plot)| plot).collect::<Vec<_>>())
    }

    pub fn build_curve_plots(&self, directories: &[PathBuf]) -> Result<Vec<Plot>> {
        let mut plots = match directories {
            [directory] if self.metric.is_none() => self.plot_run(&Run::open(directory)?)?,
            _ => self.plot_groups(directories)?,
        };
        for plot in plots.iter_mut().filter(|_| self.x_axis == Some(XAxis::Evaluations)) {
            plot.x_label = "evaluations".into();
        }
        if let (Some(plot), Some(title)) = (plots.first_mut(), &self.title) {
            plot.title.clone_from(title);
        }
        Ok(plots)
    }

    fn plot_run(&self, run: &Run) -> Result<Vec<Plot>> {
        let (curves, experiment, scale) =
            (run.read_curves()?, &run.experiment, self.get_x_scale(&run.experiment)?);
        let champion = run
            .result
            .as_ref()
            .and_then(|result| Some((f64::from(result.champion_iteration?) * scale, "champion".to_owned())));
        let mut plots = Vec::new();
        for spec in experiment.get_schema().charts {
            let create_line = |series: Series| Line {
                name: series.description.into(),
                ..Line::from_run(&curves, series, MAX_POINTS).scale_x(scale)
            };
            let mut plot = Plot::new(
                experiment,
                spec.axis_label,
                curves.select_measured(spec.series).into_iter().map(create_line).collect(),
            );
            plot.marks.extend(champion.clone());
            plots.extend((plots.is_empty() || !plot.lines.is_empty()).then_some(plot));
        }
        self.apply_labels(plots.iter_mut().flat_map(|plot| &mut plot.lines).map(|line| &mut line.name))
            .map(|()| plots)
    }

    /// One plot for each task, with a line for each group of runs.
    fn plot_groups(&self, directories: &[PathBuf]) -> Result<Vec<Plot>> {
        let mut plots: Vec<(String, Plot)> = Vec::new();
        for group in self.compare_with_labels(directories)?.groups {
            let series = group.metric.get_series().ok_or_else(|| {
                Error::Input(format!("--metric: {} has no curve; try --what box-plot", group.metric))
            })?;
            let experiment = Run::read_experiment(&group.runs[0])?;
            let curves = group
                .runs
                .iter()
                .map(|directory| Run::open(directory)?.read_curves())
                .collect::<Result<Vec<_>>>()?;
            let line = Line::from_group(&group.label, &curves.iter().collect::<Vec<_>>(), series, MAX_POINTS)
                .scale_x(self.get_x_scale(&experiment)?);
            match plots.iter_mut().find(|(task, _)| *task == group.task) {
                Some((_, plot)) => plot.lines.push(line),
                None => plots.push((
                    group.task.clone(),
                    Plot {
                        title: format!("{}: mean ± sd", group.task),
                        ..Plot::new(&experiment, series.description, vec![line])
                    },
                )),
            }
        }
        Ok(plots.into_iter().map(|(_, plot)| plot).collect())
    }
}
