//! The reproduction as tables, figures and Markdown.

use super::published::{EXAMPLES, NETWORKS, Published};
use super::{MeasuredRun, Reproduction};
use crate::experiment::format::{self, format_percent};
use crate::experiment::{LARGE_MAZE, LARGE_MAZE_STEPS, PolicyEvaluator, Series, TaskName};
use crate::report::figures::{self, MAX_POINTS, Plot};
use crate::report::{Format, Layer, Line, Scene, Table};
use crate::validation::Result;

impl Reproduction {
    /// Each section's title, its explanation and its table.
    pub fn build_sections(&self) -> Vec<(&'static str, String, Table)> {
        let mut table_1 = Table::new([
            "task",
            "network",
            "paper",
            "sd",
            "ours",
            "sd",
            "min",
            "max",
            "fresh",
            "sd",
            "p",
            "succeeded",
        ]);
        let mut mazes =
            Table::new(["network", "small: coverage", "zone", "large: coverage", "zone", "crashed"]);
        for cell in &self.table_1 {
            let digits = if cell.task == TaskName::Maze.as_str() { 2 } else { 0 };
            let format_number =
                |value: Option<f64>| value.map_or("-".into(), |value| format!("{value:.digits$}"));
            let (Published { mean, sd, .. }, ours, fresh) =
                (cell.paper, cell.best_fitness, cell.fresh_fitness);
            let numbers = [
                Some(mean),
                Some(sd),
                Some(ours.mean),
                ours.sd,
                Some(ours.min),
                Some(ours.max),
                Some(fresh.mean),
                fresh.sd,
            ];
            let tail = [
                cell.p_against_mlp5.map_or("-".into(), |p| format!("{p:.3}")),
                format!("{}/{}", cell.succeeded, ours.n),
            ];
            table_1.push(
                [cell.task.to_string(), cell.network.clone()]
                    .into_iter()
                    .chain(numbers.map(format_number))
                    .chain(tail),
            );
            if cell.coverage.is_some() {
                let fractions = [
                    cell.coverage,
                    Some(cell.fresh_success),
                    cell.large_maze_coverage,
                    cell.large_maze_success,
                    cell.large_maze_crashed,
                ];
                mazes.push(
                    [cell.network.clone()]
                        .into_iter()
                        .chain(fractions.into_iter().flatten().map(format_percent)),
                );
            }
        }
        let goal = &self.goal;
        let mut steps = Table::new(["source", "steps before", "steps after", "ratio"]);
        let ours = (format!("ours, mean of {} seeds", goal.runs), [goal.steps_before, goal.steps_after]);
        for (source, [before, after]) in
            (1..).map(|i| format!("paper, example {i}")).zip(EXAMPLES).chain([ours])
        {
            steps.push([
                source,
                format!("{before:.0}"),
                format!("{after:.0}"),
                format!("{:.1}", before / after),
            ]);
        }
        let curve: Vec<String> = goal.correct_rate_curve.iter().map(|rate| format!("{rate:.2}")).collect();
        let goal_explanation = format!(
            "Stretch falls from {:.2} to {:.2}, and {} of fresh trials reach the goal.\nCorrect rate of judged decisions, by tenth of training: {}\nIn the last epoch it is {:.2}, and {:.2} of all decisions, as the paper counts it.",
            goal.stretch_before,
            goal.stretch_after,
            format_percent(goal.success),
            curve.join(" "),
            goal.correct_rate,
            goal.correct_rate_all
        );
        let table_explanation = "`paper` and `ours` are the best fitness in training, which rewards luck.\n\
            `fresh` is the champion on 1,000 new trials, and `p` tests that against mlp-5.\n\
            A run succeeded if its champion succeeds in most fresh trials.\n\
            Our arenas and GA settings are not the paper's: the method is the same, the\nexperiment is not.";
        let maze_explanation = format!(
            "Champions of the small maze, and the same in {LARGE_MAZE} for {LARGE_MAZE_STEPS} steps."
        );
        let changes: String =
            self.changes.iter().map(|change| format!("\nChanged from the defaults: `{change}`.")).collect();
        vec![
            ("First paper: Table 1", format!("{table_explanation}{changes}"), table_1),
            ("First paper: exploring the mazes", maze_explanation, mazes),
            ("Second paper: steps to the goal", goal_explanation + &changes, steps),
        ]
    }

    /// Each figure's file name, caption and SVG.
    pub fn draw_figures(&self) -> Result<Vec<(&'static str, &'static str, String)>> {
        let draw_plot = |groups: &[Vec<MeasuredRun>], series: Series| {
            let create_line = |runs: &Vec<MeasuredRun>| {
                Line::from_group(
                    &runs[0].experiment.get_learner_label(),
                    &runs.iter().map(|run| &run.curves).collect::<Vec<_>>(),
                    series,
                    MAX_POINTS,
                )
            };
            figures::draw_curves(&[Plot::new(
                &groups[0][0].experiment,
                format!("{}, mean ± sd", series.description),
                groups.iter().map(create_line).collect(),
            )])
        };
        let (mazes, rest) = self.groups.split_at(NETWORKS.len());
        let (cylinders, goal) = rest.split_at(NETWORKS.len());
        let trajectories: Vec<_> = mazes
            .iter()
            .map(|runs| (runs[0].experiment.get_learner_label(), runs[0].champion.record_trajectory(0)))
            .collect();
        let scenes: Vec<_> = trajectories
            .iter()
            .map(|(name, trajectory)| {
                (
                    format!("{name}: {}", format::format_trial(&trajectory.result)),
                    Scene::from_trajectory(trajectory),
                )
            })
            .collect();
        let before_after = draw_before_and_after(&goal[0][0].untrained, &goal[0][0].champion, 0)?;
        Ok(vec![
            ("maze.svg", "Maze: fresh-trial fitness", draw_plot(mazes, Series::FRESH)?),
            ("cylinder.svg", "Cylinder: fresh-trial fitness", draw_plot(cylinders, Series::FRESH)?),
            (
                "large-maze.svg",
                "The first seed's champions in the large maze",
                figures::draw_trajectories(&scenes)?,
            ),
            (
                "correct-rate.svg",
                "Goal reaching: correct-response rate",
                draw_plot(goal, Series::CORRECT_RATE)?,
            ),
            ("before-after.svg", "Goal reaching: the first seed before and after learning", before_after),
        ])
    }

    /// `figures` has each figure's file name and caption.
    pub fn render_markdown(&self, figures: &[(String, &str)]) -> String {
        let mut report = String::from("# Both papers, reproduced by kheplab\n");
        for (title, explanation, table) in self.build_sections() {
            report += &format!("\n## {title}\n\n{explanation}\n\n{}", table.render(Format::Markdown));
        }
        report += "\n## Figures\n";
        figures
            .iter()
            .fold(report, |report, (file, caption)| format!("{report}\n{caption}.\n\n![{caption}]({file})\n"))
    }
}

/// One trial, run by the untrained and by the trained robot.
pub fn draw_before_and_after(
    untrained: &PolicyEvaluator,
    trained: &PolicyEvaluator,
    trial: u64,
) -> Result<String> {
    let trajectories =
        [untrained.with_conditions_of(trained).record_trajectory(trial), trained.record_trajectory(trial)];
    let create_panel = |name: &str, i: usize| {
        (
            format!("{name}: {}", format::format_trial(&trajectories[i].result)),
            Scene::from_trajectory(&trajectories[i]),
        )
    };
    let mut scenes = [create_panel("Before", 0), create_panel("After", 1)];
    scenes[0].1.paths[0].0 = Layer::Untrained;
    figures::draw_trajectories(&scenes)
}
