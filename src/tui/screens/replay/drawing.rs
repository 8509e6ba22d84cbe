//! What a replay shows.

use super::Replay;
use crate::experiment::format::format_trial;
use crate::report::{Scene, facts};
use crate::tui::pane_writer::PaneWriter;
use crate::tui::panes::{Pane, archive, arena, curves, sensors, values};
use crate::tui::screens::layouts::{draw_decision_pane, draw_facts};
use crate::tui::theme::TextStyle;

impl Replay {
    pub(super) fn build_scene(&self) -> Scene<'_> {
        let markers = arena::list_archive_markers(self.archive.as_ref(), &self.evaluator);
        Scene { heat: self.heat.as_ref(), markers, ..Scene::from_trajectory_at(&self.trajectory, self.step) }
    }

    pub(super) fn draw_pane(&self, pane: Pane, writer: &mut PaneWriter) {
        let step = &self.trajectory.steps[self.step];
        match pane {
            Pane::Arena => {
                let (result, trial) = (format_trial(&self.trajectory.result), self.trial);
                arena::draw(writer, "", &self.build_scene(), self.view);
                let prefix = std::mem::take(&mut writer.title);
                let ending = result.split(',').next().unwrap_or_default();
                writer.set_title([
                    format!("{prefix}Trial {trial}: {result}"),
                    format!("{prefix}Trial {trial}: {ending}"),
                ]);
            }
            Pane::Sensors => sensors::draw(writer, step, self.evaluator.reads_light()),
            Pane::Curves => curves::draw(writer, &self.experiment, &self.curves),
            Pane::Archive => {
                self.archive.iter().for_each(|entries| archive::draw(writer, entries, self.elite))
            }
            Pane::Facts => {
                let name = self.run.as_ref().map_or("Run".into(), |run| {
                    run.directory.file_name().unwrap_or_default().display().to_string()
                });
                writer.set_title([name, "Run".into()]);
                let row = writer.write_paragraph(
                    0,
                    &format!(
                        "x {:.0}  y {:.0}  heading {:.0}",
                        step.pose.at.x, step.pose.at.y, step.pose.heading
                    ),
                    TextStyle::Strong,
                );
                let mut facts = self.summary.as_ref().map(facts::list_facts).unwrap_or_default();
                facts.sort_by_key(|(label, _)| *label != "fresh");
                draw_facts(writer, row, &facts);
            }
            _ => match self.evaluator.get_rules().zip(self.compute_current_agent()) {
                Some(((config, _), agent)) => {
                    _ = draw_decision_pane(writer, pane, config, &agent, &self.rules)
                }
                None => values::draw(writer, pane, &self.trajectory, step),
            },
        }
    }
}
