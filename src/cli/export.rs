//! `export`: figures, tables and controllers.

use std::path::{Path, PathBuf};

use clap::Args;

use super::arguments::{collect_runs, open_run};
use super::console::Console;
use super::figure::FigureArgs;
use super::policy::ReplayArgs;
use crate::experiment::format::format_trial;
use crate::experiment::{format_controller, list_input_names};
use crate::report::{Format, Scene, c_source, figures, papers, records};
use crate::store::{PolicySelector, is_run_file, write_atomically};
use crate::validation::{IoContext, Result, bail, choice, ensure};

choice!(
    /// What to export.
    ExportKind as "kind of export" {
        Trajectory = "trajectory",
        Fitness = "fitness",
        Curves = "curves",
        BoxPlot = "box-plot",
        BeforeAfter = "before-after",
        Network = "network",
        Rules = "rules",
        Champion = "champion",
        Archive = "archive",
        C = "c",
    }
);

choice!(
    /// A file's format, named by its extension.
    FileFormat as "extension" { Svg = "svg", Csv = "csv", Json = "json", C = "c" }
);

impl ExportKind {
    /// The default comes first.
    fn list_formats(self) -> &'static [FileFormat] {
        match self {
            Self::Trajectory | Self::Fitness | Self::Curves => &[FileFormat::Svg, FileFormat::Csv],
            Self::BoxPlot | Self::BeforeAfter | Self::Network => &[FileFormat::Svg],
            Self::Archive => &[FileFormat::Svg, FileFormat::Json],
            Self::Rules => &[FileFormat::Csv],
            Self::Champion => &[FileFormat::Json],
            Self::C => &[FileFormat::C],
        }
    }
}

/// `-`, or a path such as `/dev/stdout`, which must not be opened again: that would truncate a redirected file.
fn is_standard_output(path: &Path) -> bool {
    let get_identity = |file: rustix::fs::Stat| (file.st_dev, file.st_ino);
    path == Path::new("-")
        || rustix::fs::stat(path).is_ok_and(|file| {
            rustix::fs::fstat(std::io::stdout()).map(get_identity) == Ok(get_identity(file))
        })
}

#[derive(Args)]
pub struct Export {
    /// Runs or directories of runs, or with --controller an experiment. Several runs give mean curves with bands
    #[arg(value_name = "RUN", required = true)]
    names: Vec<PathBuf>,
    /// trajectory and curves are SVG or CSV, archive SVG or JSON, rules CSV, champion JSON, c C99, and the rest SVG; fitness is curves
    #[arg(long, value_name = "KIND", ignore_case = true)]
    what: ExportKind,
    /// The file to write, or - for standard output
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    #[command(flatten)]
    figure_args: FigureArgs,
    #[command(flatten)]
    replay_args: ReplayArgs,
}

impl Export {
    pub fn execute(self, console: &mut Console) -> Result<()> {
        let (formats, out) = (self.what.list_formats(), self.out.display());
        let matches_extension = |format: &&FileFormat| {
            self.out.extension().is_none_or(|extension| extension.eq_ignore_ascii_case(format.as_str()))
        };
        let Some(&format) = formats.iter().find(matches_extension) else {
            let extensions: Vec<&str> = formats.iter().map(|format| format.as_str()).collect();
            bail!("--out: {} is written as .{}", self.what, extensions.join(" or ."))
        };
        ensure!(!is_run_file(&self.out), "--out: {out} is part of a run; choose another name");
        ensure!(!self.out.is_dir(), "--out: {out} is a directory; give a file name");
        let text = self.render(format, console)?;
        if is_standard_output(&self.out) {
            return console.write_bytes(text.as_bytes());
        }
        let directory = self.out.parent().unwrap_or(Path::new(""));
        std::fs::create_dir_all(directory).io_context("create", directory)?;
        if self.out.is_symlink() || (self.out.exists() && !self.out.is_file()) {
            std::fs::write(&self.out, text).io_context("write", &self.out)?;
        } else {
            write_atomically(&self.out, text.as_bytes())?;
        }
        console.print_result(
            &serde_json::json!({"what": self.what, "out": self.out.to_string_lossy()}),
            format_args!("Wrote {out}"),
        )
    }

    fn render(&self, format: FileFormat, console: &Console) -> Result<String> {
        let (subject, figure_args) = (format!("`--what {}` as .{format}", self.what), &self.figure_args);
        let has_title =
            format == FileFormat::Svg && !matches!(self.what, ExportKind::Network | ExportKind::BeforeAfter);
        let figure_flags: &[&str] = match self.what {
            ExportKind::Fitness | ExportKind::Curves => &["labels", "x-axis", "metric"],
            ExportKind::BoxPlot => &["labels", "metric"],
            _ => &[],
        };
        figure_args.reject_other_flags(
            &[figure_flags, if has_title { &["title"] } else { &[] }].concat(),
            &subject,
        )?;
        if !figure_flags.is_empty() {
            self.replay_args.reject_other_flags(&[], &subject)?;
            let directories = collect_runs(&self.names, console)?;
            return if self.what == ExportKind::BoxPlot {
                figure_args.render_box_plots(&directories)
            } else {
                self.render_curves(&directories, format)
            };
        }
        let names = if self.replay_args.controller.is_some() {
            self.names.clone()
        } else {
            collect_runs(&self.names, console)?
        };
        let [name] = &names[..] else {
            bail!("{} is made from one run, and {} were given", self.what, names.len())
        };
        match self.what {
            ExportKind::Archive => self
                .replay_args
                .reject_other_flags(&[], &subject)
                .and_then(|()| self.render_archive(name, format, console)),
            ExportKind::Trajectory | ExportKind::BeforeAfter => self.render_trial(name, format, console),
            _ => {
                // The settings of an experiment name a controller's inputs.
                let settings = self.replay_args.controller.as_ref().map_or("", |_| "set");
                self.replay_args
                    .reject_other_flags(&["generation", "untrained", "controller", settings], &subject)?;
                self.render_policy(name, console)
            }
        }
    }

    fn render_curves(&self, directories: &[PathBuf], format: FileFormat) -> Result<String> {
        let plots = self.figure_args.build_curve_plots(directories)?;
        match format {
            FileFormat::Csv => Ok(figures::build_point_table(&plots).render(Format::Csv)),
            _ => figures::draw_curves(&plots),
        }
    }

    fn render_archive(&self, name: &Path, format: FileFormat, console: &Console) -> Result<String> {
        let run = open_run(name, console)?;
        let detail = run.learner.inspect();
        let Some(archive) = detail.get_archive() else {
            bail!("{} has no archive; map-elites and novelty-search keep one", name.display())
        };
        match format {
            FileFormat::Json => Ok(format!(
                "{}\n",
                records::describe_archive(archive, &run.create_evaluator(PolicySelector::Untrained)?)
            )),
            _ => figures::draw_archive(
                archive,
                self.figure_args.title.as_deref().unwrap_or(&format!(
                    "{}: {} entries",
                    run.experiment.task.get_name(),
                    archive.entries.len()
                )),
            ),
        }
    }

    fn render_trial(&self, name: &Path, format: FileFormat, console: &Console) -> Result<String> {
        let policy = self.replay_args.select_policy(name, console)?;
        let (evaluator, trial) = (&policy.evaluator, self.replay_args.select_trial(&policy)?);
        let trajectory = evaluator.try_record_trajectory(trial)?;
        if self.what == ExportKind::BeforeAfter {
            return papers::draw_before_and_after(&policy.create_untrained_evaluator()?, evaluator, trial);
        }
        if format == FileFormat::Csv {
            return Ok(records::build_step_table(
                &trajectory,
                evaluator.get_rules().map(|(config, _)| &*config.action_set.network),
            )
            .render(Format::Csv));
        }
        let label = evaluator.get_controller().map_or_else(
            || policy.experiment.get_learner_label(),
            |(_, controller)| controller.topology.get_label(),
        );
        let title = self
            .figure_args
            .title
            .clone()
            .unwrap_or_else(|| format!("{label}: {}", format_trial(&trajectory.result)));
        figures::draw_trajectories(&[(title, Scene::from_trajectory(&trajectory))])
    }

    fn render_policy(&self, name: &Path, console: &Console) -> Result<String> {
        let evaluator = self.replay_args.select_policy(name, console)?.evaluator;
        match (self.what, evaluator.get_controller(), evaluator.get_rules()) {
            (ExportKind::Network, Some((task_evaluator, controller)), _) => {
                figures::draw_neural_network(controller, &list_input_names(task_evaluator))
            }
            (ExportKind::Champion, Some((_, controller)), _) => Ok(format_controller(controller)),
            (ExportKind::C, Some((task_evaluator, controller)), _) => {
                c_source::write_controller(controller, task_evaluator)
            }
            (ExportKind::Network, _, Some((config, rules))) => {
                figures::draw_action_networks(&config.action_set, rules)
            }
            (ExportKind::Rules, _, Some((config, rules))) => {
                Ok(records::build_rule_table(rules, &config.action_set).render(Format::Csv))
            }
            (ExportKind::Champion, _, Some((config, rules))) => {
                Ok(format!("{:#}\n", records::describe_rules(rules, &config.action_set)))
            }
            (_, Some(_), _) => bail!("this run evolved a controller and has no rules; try --what champion"),
            _ => {
                bail!("this run learned rules, and only a neural network is exported as C; try --what rules")
            }
        }
    }
}
