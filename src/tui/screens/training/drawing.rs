//! What a lab tab shows.

use super::playback::PlaybackSource;
use super::{PlayState, Training};
use crate::action_selection::{Agent, GoalTaskConfig};
use crate::experiment::{Detail, StepRecord, format};
use crate::report::diagnosis::diagnose_training;
use crate::report::{Scene, facts};
use crate::tui::pane_writer::PaneWriter;
use crate::tui::panes::{Pane, archive, arena, curves, population, sensors, values};
use crate::tui::screens::layouts::{draw_decision_pane, draw_facts};

impl Training {
    pub(super) fn describe_progress(&self) -> Vec<String> {
        let summary = &self.get_displayed_snapshot().summary;
        let state = match self.play_state {
            _ if self.pending_spec.is_some() => "starting".into(),
            PlayState::Stepped(offset @ 1..) => format!("paused, {offset} back"),
            PlayState::Paused | PlayState::Stepped(_) => "paused".into(),
            PlayState::Running if summary.is_finished() => "finished".into(),
            PlayState::Running => self.rate_limit.describe(summary.get_schema()),
        };
        let progress = format!("{} {}/{}", summary.get_schema().short_unit, summary.done, summary.planned);
        vec![
            summary.arena.clone(),
            format!("seed {}", summary.seed),
            summary.learner.clone(),
            self.get_displayed_snapshot().preparation.clone().unwrap_or(progress),
            state,
        ]
    }

    pub(super) fn describe_warning(&self) -> Option<String> {
        let snapshot = self.get_displayed_snapshot();
        let diagnosis = match (&snapshot.detail, &self.playback.robot) {
            (Detail::Population { diversity, .. }, PlaybackSource::Controller(trajectory))
                if snapshot.detail.get_archive().is_none() && !snapshot.summary.is_finished() =>
            {
                diagnose_training(&snapshot.curves, *diversity, &snapshot.champion, trajectory)
            }
            _ => None,
        };
        let save_warning = self
            .get_latest_snapshot()
            .save_error
            .as_ref()
            .map(|reason| format!("Not saving, and trying again: {reason}"));
        self.failure
            .clone()
            .or(self.get_latest_snapshot().training_error.clone())
            .or(self.file_error.clone())
            .or(save_warning)
            .or(diagnosis.map(Into::into))
    }

    pub(super) fn describe_result(&self) -> Option<String> {
        let snapshot = self.get_displayed_snapshot();

        let recovery = snapshot
            .summary
            .details
            .list_recoveries()
            .last()
            .map(|recovery| format!("At {}", format::format_recovery(recovery)));
        recovery.or_else(|| Some(format!("Fresh: {}", format::format_assessment(&snapshot.summary.test?))))
    }

    /// The goal robot on screen.
    fn get_robot(&self) -> Option<(&GoalTaskConfig, &Agent)> {
        match (&self.get_displayed_snapshot().detail, &self.playback.robot) {
            (Detail::Robot(config, agent), _) if self.is_showing_learner() => Some((config, agent)),
            (_, PlaybackSource::Rules(playback)) => Some((&playback.config, &playback.agent)),
            (_, PlaybackSource::Controller(_)) => None,
        }
    }

    fn build_scene(&self) -> (String, Scene<'_>) {
        let Some((config, agent)) = self.get_robot().filter(|_| self.is_showing_learner()) else {
            let scene = Scene {
                markers: arena::list_archive_markers(
                    self.get_displayed_snapshot().detail.get_archive(),
                    &self.get_displayed_snapshot().champion,
                ),
                ..self.playback.build_scene()
            };
            let subject = if self.get_robot().is_some() { "Rules" } else { "Champion" };
            let other_arena = self
                .other_conditions
                .as_ref()
                .map_or(String::new(), |_| format!(" in {}", scene.arena.get_label()));
            return (format!("{subject}{other_arena}, fresh trial {}", self.playback.trial), scene);
        };
        let earlier = self.snapshots.iter().rev().filter_map(|snapshot| match &snapshot.detail {
            Detail::Robot(_, earlier_agent)
                if earlier_agent.episode.index == agent.episode.index
                    && earlier_agent.steps <= agent.steps =>
            {
                Some(earlier_agent.episode.robot.get_position())
            }
            _ => None,
        });
        (
            format!("Learner, decision {}", agent.decisions),
            Scene::from_agent(config, agent, earlier.collect()),
        )
    }

    pub(super) fn draw_pane(&self, pane: Pane, writer: &mut PaneWriter) {
        let (snapshot, robot) = (self.get_displayed_snapshot(), self.get_robot());
        let get_step_record = || {
            robot.map_or_else(|| self.playback.get_step_record(), |(_, agent)| StepRecord::from_agent(agent))
        };
        if robot.is_some_and(|(config, agent)| draw_decision_pane(writer, pane, config, agent, &self.rules)) {
            return;
        }
        match (pane, &self.playback.robot, &snapshot.detail) {
            (Pane::Arena, ..) => {
                let (title, scene) = self.build_scene();
                arena::draw(writer, &title, &scene, self.view);
            }
            (Pane::Sensors, ..) => sensors::draw(writer, &get_step_record(), snapshot.champion.reads_light()),
            (Pane::Curves, ..) => curves::draw(writer, &snapshot.experiment, &snapshot.curves),
            (Pane::Facts, ..) => {
                writer.title = "This run".into();
                draw_facts(writer, 0, &facts::list_facts(&snapshot.summary));
            }
            (Pane::Archive, _, Detail::Population { archive: Some(entries), .. }) => {
                archive::draw(writer, entries, None)
            }
            (Pane::Population, _, Detail::Population { fitnesses, diversity, .. }) => {
                population::draw(writer, fitnesses, *diversity)
            }
            (_, PlaybackSource::Controller(trajectory), _) => {
                values::draw(writer, pane, trajectory, &get_step_record())
            }
            _ => {}
        }
    }
}
