//! A lab tab: a worker that trains, and a playback of its champion.

mod changes;
mod drawing;
mod playback;
mod spec;

use std::collections::VecDeque;
use std::time::Instant;

use crossbeam_channel::Select;
use ratatui::layout::Rect;

use self::playback::Playback;
pub use self::spec::ExperimentSpec;
use self::spec::FileWatcher;
use super::layouts::{lay_out_controller, lay_out_goal_robot};
use super::{Replay, Stepper, show_settings};
use crate::action_selection::Direction;
use crate::experiment::{Conditions, Detail, Experiment, PolicyEvaluator, TaskName};
use crate::report::View;
use crate::runner::{Command, LabStore, RateLimit, Session, Snapshot, Worker};
use crate::tui::keys::{Action, Scope, Tab};
use crate::tui::pane_writer::PaneWriter;
use crate::tui::panes::rules::RuleList;
use crate::tui::panes::{Pane, arena};
use crate::tui::screen::{Clock, Response, Screen};
use crate::tui::theme::TextStyle;
use crate::validation::{Result, ensure};

/// How many earlier snapshots `,` can go back through.
const MAX_SNAPSHOTS: usize = 64;

/// The tab in which an experiment first opens.
fn find_tab(experiment: &Experiment) -> Tab {
    let tabs = [(TaskName::Goal, Tab::Goal), (TaskName::Cylinder, Tab::Cylinder)];
    tabs.into_iter().find(|(task, _)| experiment.is_task(*task)).map_or(Tab::Maze, |(_, tab)| tab)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum PlayState {
    Running,
    Paused,
    /// Paused, and showing the snapshot this many before the latest.
    Stepped(usize),
}

pub struct Training {
    tab: Tab,
    worker: Worker,
    lab_store: LabStore,
    /// The current run comes from `spec`. The worker may still refuse `pending_spec`.
    spec: ExperimentSpec,
    pending_spec: Option<ExperimentSpec>,
    commands_sent: u64,
    watcher: FileWatcher,
    /// The latest first, and never empty.
    snapshots: VecDeque<Snapshot>,
    /// Why the worker has ended, or why a saved file cannot be used.
    failure: Option<String>,
    file_error: Option<String>,
    rate_limit: RateLimit,
    play_state: PlayState,
    clock: Clock,
    playback: Playback,
    /// Other conditions to show the champion in.
    other_conditions: Option<PolicyEvaluator>,
    view: View,
    rules: RuleList,
}

impl Training {
    pub fn start_run(spec: ExperimentSpec, lab_store: LabStore) -> Result<Self> {
        let (experiment, name) = spec.load()?;
        let watcher = spec.create_watcher(&experiment);
        let session = lab_store
            .resume_identical(&experiment, &name)
            .map_or_else(|| Session::new(experiment, None), Ok)?;
        Self::new(session, spec, watcher, lab_store, name)
    }

    pub fn resume(session: Session, lab_store: LabStore) -> Result<Self> {
        let spec = ExperimentSpec::from_run(session.experiment.clone());
        let watcher = spec.create_watcher(&session.experiment);
        let name = session
            .get_directory()
            .and_then(|directory| directory.file_name())
            .unwrap_or_default()
            .display()
            .to_string();
        Self::new(session, spec, watcher, lab_store, name)
    }

    fn new(
        session: Session,
        spec: ExperimentSpec,
        watcher: FileWatcher,
        lab_store: LabStore,
        name: String,
    ) -> Result<Self> {
        let first = Snapshot { name: name.clone(), ..Snapshot::from_session(&session)? };
        let mut training = Self {
            tab: find_tab(&session.experiment),
            worker: Worker::spawn(session, name, lab_store.clone()),
            lab_store,
            spec,
            pending_spec: None,
            commands_sent: 0,
            watcher,
            playback: Playback::new(&first.champion, 0),
            snapshots: VecDeque::from([first]),
            failure: None,
            file_error: None,
            rate_limit: RateLimit::DEFAULT,
            play_state: PlayState::Running,
            clock: Clock::start(),
            other_conditions: None,
            view: View::default(),
            rules: RuleList::new(),
        };

        training.set_play_state(PlayState::Running);
        Ok(training)
    }

    pub fn get_tab(&self) -> Tab {
        self.tab
    }

    fn get_latest_snapshot(&self) -> &Snapshot {
        &self.snapshots[0]
    }

    fn get_displayed_snapshot(&self) -> &Snapshot {
        let PlayState::Stepped(offset) = self.play_state else { return self.get_latest_snapshot() };
        &self.snapshots[offset.min(self.snapshots.len() - 1)]
    }

    fn get_champion(&self) -> PolicyEvaluator {
        let own = &self.get_displayed_snapshot().champion;
        self.other_conditions
            .as_ref()
            .map_or_else(|| own.clone(), |other_conditions| own.with_conditions_of(other_conditions))
    }

    /// Single decisions are shown on the robot that makes them, and not on one that only uses the rules.
    fn is_showing_learner(&self) -> bool {
        let is_slow = matches!(self.play_state, PlayState::Stepped(_)) || self.rate_limit.is_slow();
        is_slow && !self.get_displayed_snapshot().summary.is_finished()
    }

    fn send_command(&mut self, command: Command) {
        self.worker.send(command);
        self.commands_sent += 1;
    }

    fn set_play_state(&mut self, play_state: PlayState) {
        self.play_state = play_state;
        self.send_command(Command::RateLimit((play_state == PlayState::Running).then_some(self.rate_limit)));
    }

    /// While paused, the whole trial is drawn.
    fn restart_playback(&mut self, trial: u64) {
        let begin =
            if self.play_state == PlayState::Running { Playback::new } else { Playback::create_finished };
        self.playback = begin(&self.get_champion(), trial);
    }

    fn step_training(&mut self, direction: Direction) -> Result<()> {
        let offset = if let PlayState::Stepped(offset) = self.play_state { offset } else { 0 };
        self.set_play_state(PlayState::Stepped(offset));
        match direction {
            Direction::Forward if offset == 0 => {
                ensure!(
                    !self.get_latest_snapshot().summary.is_finished(),
                    "The run is finished; e extends it."
                );
                self.send_command(Command::Step);
            }
            Direction::Forward => self.play_state = PlayState::Stepped(offset - 1),
            Direction::Back => {
                ensure!(
                    offset + 1 < self.snapshots.len(),
                    "The lab keeps no earlier snapshot; tab 4 replays any generation or epoch."
                );
                self.play_state = PlayState::Stepped(offset + 1);
            }
        }
        self.restart_playback(self.playback.trial);
        Ok(())
    }

    fn receive_snapshot(&mut self, snapshot: Snapshot) {
        let is_new_run = snapshot.restart_count != self.get_latest_snapshot().restart_count;
        let has_advanced = is_new_run || snapshot.get_progress() != self.get_latest_snapshot().get_progress();
        if snapshot.command_count == self.commands_sent
            && let Some(spec) = self.pending_spec.take()
            && snapshot.restart_count > 0
        {
            self.spec = spec;
        }
        match (is_new_run, has_advanced) {
            (true, _) => self.snapshots.clear(),
            (false, true) => self.snapshots.truncate(MAX_SNAPSHOTS),
            (false, false) => _ = self.snapshots.pop_front(),
        }
        self.snapshots.push_front(snapshot);
        if is_new_run {
            self.other_conditions = None;
            self.restart_playback(0);
        } else if has_advanced && self.play_state == PlayState::Stepped(0) {
            self.restart_playback(self.playback.trial);
        }
    }

    fn open_replay_or_stepper(&self) -> Response {
        let (snapshot, champion, trial) =
            (self.get_displayed_snapshot(), self.get_champion(), self.playback.trial);
        let (config, agent) = match (&snapshot.detail, champion.create_agent(trial)) {
            (Detail::Robot(config, agent), _) if !snapshot.summary.is_finished() => {
                (config.clone(), (**agent).clone())
            }
            (_, Some(robot)) => robot,
            (_, None) => {
                return Response::Open(Box::new(
                    Replay::from_snapshot(snapshot, champion, trial).pause_at_step(0),
                ));
            }
        };
        Response::Open(Box::new(Stepper::from_robot(config, agent, None)))
    }
}

impl Screen for Training {
    fn get_scope(&self) -> Scope {
        if self.get_tab() == Tab::Goal { Scope::Learning } else { Scope::Evolving }
    }

    fn describe_purpose(&self) -> String {
        self.get_latest_snapshot().experiment.task.describe()
    }

    fn get_tab_name(&self) -> Option<String> {
        const MAX_LENGTH: usize = 14;
        let task = self.get_latest_snapshot().experiment.task.get_name();
        (!task.eq_ignore_ascii_case(self.tab.as_str())).then(|| task.chars().take(MAX_LENGTH).collect())
    }

    fn list_status_fields(&self) -> Vec<String> {
        self.describe_progress()
    }

    fn get_status_message(&self) -> Option<(String, TextStyle)> {
        self.describe_warning()
            .map(|warning| (warning, TextStyle::Bad))
            .or_else(|| Some((self.describe_result()?, TextStyle::Good)))
    }

    fn lay_out_panes(&self, area: Rect) -> Vec<(Pane, Rect)> {
        let Snapshot { champion, detail, .. } = self.get_latest_snapshot();
        match detail {
            Detail::Robot(..) => lay_out_goal_robot(area, champion),
            Detail::Population { archive, .. } => lay_out_controller(
                area,
                champion,
                Some(if archive.as_ref().is_some_and(|archive| archive.grid.is_some()) {
                    Pane::Archive
                } else {
                    Pane::Population
                }),
            ),
        }
    }

    fn draw(&self, pane: Pane, writer: &mut PaneWriter) {
        self.draw_pane(pane, writer);
    }

    fn handle_action(&mut self, action: Action, focus: Pane) -> Result<Response> {
        match action {
            Action::Pause if self.play_state == PlayState::Running => self.set_play_state(PlayState::Paused),
            Action::Pause => self.set_play_state(PlayState::Running),
            Action::Speed(direction) => {
                self.rate_limit = if direction == Direction::Forward {
                    self.rate_limit.increase()
                } else {
                    self.rate_limit.decrease()
                };
                self.set_play_state(self.play_state);
            }
            Action::Step(direction) => self.step_training(direction)?,
            Action::Open => return Ok(self.open_replay_or_stepper()),
            Action::Settings => return Ok(show_settings(&self.get_latest_snapshot().experiment)),
            Action::LargeMaze => {
                let load_large_maze =
                    || self.get_latest_snapshot().champion.with_conditions(&Conditions::for_large_maze()?);
                self.other_conditions =
                    if self.other_conditions.is_some() { None } else { Some(load_large_maze()?) };
                self.restart_playback(self.playback.trial);
            }
            Action::Magnify(_) | Action::Move(_)
                if focus == Pane::Arena || matches!(action, Action::Magnify(_)) =>
            {
                arena::adjust_view(&mut self.view, action, &self.playback.build_scene());
            }
            Action::Sort
            | Action::Filter
            | Action::Move(_)
            | Action::PageUp
            | Action::PageDown
            | Action::First
            | Action::Last => {
                let rules = self.snapshots[0]
                    .champion
                    .get_rules()
                    .map(|(config, rules)| (rules, &*config.action_set));
                return self.rules.handle_action(action, rules, |screen: &mut Self| &mut screen.rules);
            }
            _ => return self.handle_run_action(action),
        }
        Ok(Response::None)
    }

    fn update(&mut self, now: Instant) -> Result<Response> {
        if let Ok(ending) = self.worker.ended.try_recv() {
            self.failure = ending.err().map(|error| error.to_string());
        }
        // An input error is sent before the next snapshot, so its channel is read second.
        let snapshot = self.worker.snapshots.try_recv();
        let input_error = self.worker.input_errors.try_iter().last();
        self.pending_spec.take_if(|_| input_error.is_some());
        let directory = self.get_latest_snapshot().directory.clone();
        snapshot.into_iter().for_each(|snapshot| self.receive_snapshot(snapshot));
        let kept_directory = self
            .get_latest_snapshot()
            .directory
            .clone()
            .filter(|now| Some(now) != directory.as_ref() && !self.lab_store.contains(now));
        let seconds = self.clock.take_elapsed_seconds(now);
        if self.play_state == PlayState::Running
            && self.playback.advance(seconds, &self.snapshots[0].champion)
        {
            self.restart_playback(self.playback.trial + 1);
        }
        match (input_error, kept_directory) {
            (Some(input_error), _) => Err(input_error),
            (None, Some(kept_directory)) => Ok(Response::ShowMessage(format!(
                "Kept as {}.",
                kept_directory.file_name().unwrap_or_default().display()
            ))),
            (None, None) => self
                .watcher
                .poll_saved_file(now)
                .map_or(Ok(Response::None), |(kind, path)| self.reload_file(kind, &path)),
        }
    }

    fn get_deadline(&self) -> Option<Instant> {
        (self.play_state == PlayState::Running)
            .then(|| self.clock.get_next_frame_time())
            .into_iter()
            .chain(self.watcher.get_deadline())
            .min()
    }

    fn register_receivers<'a>(&'a self, select: &mut Select<'a>) {
        // While the robot drives, each frame takes the latest snapshot anyway.
        if self.failure.is_none()
            && (self.play_state != PlayState::Running
                || self.get_latest_snapshot().command_count < self.commands_sent)
        {
            select.recv(&self.worker.snapshots);
        }
    }

    fn get_worker(&self) -> Option<&Worker> {
        Some(&self.worker)
    }
}
