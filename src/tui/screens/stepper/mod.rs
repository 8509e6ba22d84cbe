//! Action selection, a phase at a time in either direction. One cursor drives every pane.

mod drawing;
mod seek;
mod what_if;

use std::sync::Arc;
use std::time::{Duration, Instant};

use ratatui::layout::Rect;

use self::seek::{MAX_PREFETCH_TIME, SeekRequest};
use super::parse_whole_number;
use super::player::Player;
use crate::action_selection::{
    Agent, Breakpoint, DebugTarget, Direction, Firing, Flow, GoalTaskConfig, Halt, Timeline, Unit,
};
use crate::report::{Scene, View};
use crate::sim::Point;
use crate::tui::cursor::Cursor;
use crate::tui::dialog::Dialog;
use crate::tui::keys::{Action, MoveDirection, Scope};
use crate::tui::pane_writer::PaneWriter;
use crate::tui::panes::rules::RuleList;
use crate::tui::panes::{Pane, arena};
use crate::tui::screen::{Response, Screen};
use crate::tui::theme::TextStyle;
use crate::validation::{Result, bail, ensure};

/// The timeline pane has this many ticks on either side of the cursor.
const TICK_WINDOW: u64 = 100;

/// What the panes need besides the target, computed when the cursor moves.
#[derive(Default)]
struct PaneData {
    flows: Vec<Flow>,
    firings: Vec<Firing>,
    other_firings: Option<Vec<Firing>>,
    trail: Vec<Point>,
}

pub struct Stepper {
    /// Shown unless the robot is in a trial, which is shown by its index.
    name: String,
    timeline: Timeline,
    /// The branch that is not displayed.
    other: Option<Timeline>,
    fork_message: String,
    pane_data: PaneData,
    seek_request: Option<SeekRequest>,
    /// The time left for storing snapshots while the stepper is idle.
    prefetch_time_left: Duration,
    unit: Unit,
    player: Player,
    breakpoints: Vec<Breakpoint>,
    /// Until the user picks an action, the selection follows the one that fires or is nearest to it.
    action_cursor: Option<Cursor>,
    ledger_scroll: Cursor,
    rules: RuleList,
    view: View,
}

impl Stepper {
    /// A robot from a run, in a trial or in the middle of its training.
    pub fn from_robot(config: Arc<GoalTaskConfig>, agent: Agent, tick: Option<u64>) -> Self {
        let name = format!("training after epoch {}", agent.count_epochs());
        Self::new(name, DebugTarget::from_robot(config, agent), tick)
    }

    /// Without a `tick` it starts at the first selection, since tick 0 has no activation.
    pub fn new(name: String, target: DebugTarget, tick: Option<u64>) -> Self {
        let mut stepper = Self {
            name,
            timeline: Timeline::new(target),
            other: None,
            fork_message: String::new(),
            pane_data: PaneData::default(),
            seek_request: Some(SeekRequest::Tick(tick.unwrap_or(1))),
            prefetch_time_left: MAX_PREFETCH_TIME,
            unit: Unit::Tick,
            player: Player::new(2),
            breakpoints: Vec::new(),
            action_cursor: None,
            ledger_scroll: Cursor(0),
            rules: RuleList::new(),
            view: View::default(),
        };
        stepper.run_seek();
        stepper
    }

    fn get_selected_action(&self) -> usize {
        let activation = self.timeline.get_current().get_activation();
        self.action_cursor
            .map(|cursor| cursor.0)
            .or(activation.fired)
            .or_else(|| activation.find_leader())
            .unwrap_or(0)
    }

    fn refresh_pane_data(&mut self) {
        let tick = self.timeline.get_current().get_tick();
        let window = if self.seek_request.is_some() { 0 } else { TICK_WINDOW };
        let ticks = tick.saturating_sub(window)..=tick + window;
        // The other branch may need a long seek, which must not block key handling.
        let budget = 10 * self.timeline.get_current().estimate_phase_budget();
        let other = self.other.as_mut().filter(|_| window > 0);
        let other_firings =
            other.and_then(|other| other.seek_tick(tick, budget).then(|| other.list_firings(ticks.clone())));
        self.pane_data = PaneData {
            flows: self.timeline.get_current().list_flows(),
            firings: self.timeline.list_firings(ticks),
            other_firings,
            trail: self.timeline.collect_trail(),
        };
    }

    fn build_scene(&self) -> Option<Scene<'_>> {
        self.timeline
            .get_current()
            .get_robot()
            .map(|(config, agent)| Scene::from_agent(config, agent, self.pane_data.trail.clone()))
    }

    fn start_seek(&mut self, seek_request: SeekRequest) -> Result<Response> {
        let is_endless =
            self.timeline.get_current().get_symbolic_world().is_some_and(|world| world.is_endless());
        ensure!(
            !is_endless || !matches!(seek_request, SeekRequest::Steps(Direction::Forward, Unit::Episode, _)),
            "This world never halts; t goes to any tick."
        );
        self.player.set_playing(false);
        self.seek_request = Some(seek_request);
        Ok(self.run_seek().map_or(Response::None, Response::ShowMessage))
    }

    /// The keys that move within a pane.
    fn scroll_pane(&mut self, action: Action, focus: Pane) -> Result<Response> {
        let target = self.timeline.get_current();
        match (focus, target.get_robot()) {
            (Pane::Rules, Some((config, agent))) => {
                let rules = Some((&agent.classifiers, &*config.action_set));
                return self.rules.handle_action(action, rules, |screen: &mut Self| &mut screen.rules);
            }
            (Pane::ActivationBreakdown, _) => self.ledger_scroll.apply_action(
                action,
                target.compute_breakdown(self.get_selected_action(), &self.pane_data.flows).lines.len(),
            ),
            _ => {
                let mut cursor = Cursor(self.get_selected_action());
                cursor.apply_action(action, target.get_network().actions.len());
                (self.action_cursor, self.ledger_scroll) = (Some(cursor), Cursor(0));
            }
        }
        Ok(Response::None)
    }
}

impl Screen for Stepper {
    fn get_scope(&self) -> Scope {
        Scope::Stepping
    }

    fn list_status_fields(&self) -> Vec<String> {
        let target = self.timeline.get_current();
        let is_seeking = self.seek_request.is_some() && !self.player.is_playing();
        let motion = if is_seeking {
            "seeking; Esc stops".into()
        } else {
            format!("by {}, {}", self.unit, self.player.describe())
        };
        [target.get_trial().map_or_else(|| self.name.clone(), |trial| format!("trial {trial}"))]
            .into_iter()
            .chain([format!("tick {}", target.get_tick()), motion])
            .collect()
    }

    fn get_status_message(&self) -> Option<(String, TextStyle)> {
        let target = self.timeline.get_current();
        let halt_message = target.get_symbolic_world().and_then(|world| {
            let is_success = world.get_halt_reason() == Some(Halt::GoalsReached);
            Some((world.describe_halt()?, if is_success { TextStyle::Good } else { TextStyle::Bad }))
        });
        let events = target.list_applied_events();
        let event_message = (!events.is_empty()).then(|| format!("Event: {}.", events.join(", ")));
        let fork_message = self.other.as_ref().map(|_| self.fork_message.clone());
        let messages: Vec<String> = event_message.into_iter().chain(fork_message).collect();
        (target.get_error().map(|message| (message.into(), TextStyle::Bad)))
            .or(halt_message)
            .or_else(|| (!messages.is_empty()).then(|| (messages.join(" "), TextStyle::Accent)))
    }

    fn lay_out_panes(&self, area: Rect) -> Vec<(Pane, Rect)> {
        self.compute_layout(area)
    }

    fn draw(&self, pane: Pane, writer: &mut PaneWriter) {
        self.draw_pane(pane, writer);
    }

    fn describe_purpose(&self) -> String {
        match (&self.other, self.timeline.list_edits().count()) {
            (None, _) => "Facts and goals feed the actions. The top ready one fires at the threshold.".into(),
            (Some(_), 0) => "This is the original branch; v switches to the what-if.".into(),
            (Some(_), count) => format!("This is what-if {count}; v switches to the other branch."),
        }
    }

    fn handle_action(&mut self, action: Action, focus: Pane) -> Result<Response> {
        match action {
            Action::Magnify(_) | Action::Move(_)
                if focus == Pane::Arena || matches!(action, Action::Magnify(_)) =>
            {
                let mut view = self.view;
                self.build_scene()
                    .into_iter()
                    .for_each(|scene| arena::adjust_view(&mut view, action, &scene));
                self.view = view;
            }
            Action::Step(direction) => return self.start_seek(SeekRequest::Steps(direction, self.unit, 1)),
            Action::Move(MoveDirection::Left) => {
                return self.start_seek(SeekRequest::Steps(Direction::Back, self.unit, 1));
            }
            Action::Move(MoveDirection::Right) => {
                return self.start_seek(SeekRequest::Steps(Direction::Forward, self.unit, 1));
            }
            Action::First => return self.start_seek(SeekRequest::Tick(0)),
            Action::Last => return self.start_seek(SeekRequest::Steps(Direction::Forward, Unit::Episode, 1)),
            Action::Continue(direction) => {
                ensure!(!self.breakpoints.is_empty(), "No breakpoint is set; b sets one.");
                return self.start_seek(SeekRequest::Breakpoint(direction));
            }
            Action::GoTo => {
                return Ok(Response::ShowDialog(Dialog::ask_for_text(
                    "Go to tick",
                    |screen: &mut Self, text| screen.start_seek(SeekRequest::Tick(parse_whole_number(text)?)),
                )));
            }
            Action::Breakpoints => return Ok(Response::ShowDialog(self.create_breakpoint_menu())),
            Action::WhatIf => return Ok(Response::ShowDialog(self.create_what_if_menu())),
            Action::OtherBranch => {
                let (tick, Some(other)) = (self.timeline.get_current().get_tick(), &mut self.other) else {
                    bail!("There is one branch; f forks it.")
                };
                std::mem::swap(&mut self.timeline, other);
                return self.start_seek(SeekRequest::Tick(tick));
            }
            Action::Unit => self.unit = self.unit.next(),
            Action::Speed(direction) => self.player.change_speed(direction),
            Action::Pause | Action::Close => {
                self.player.set_playing(action == Action::Pause && !self.is_busy());
                self.seek_request = None;
                self.refresh_pane_data();
            }
            Action::Sort | Action::Filter => return self.scroll_pane(action, Pane::Rules),
            _ => return self.scroll_pane(action, focus),
        }
        Ok(Response::None)
    }

    fn is_busy(&self) -> bool {
        self.seek_request.is_some() || self.player.is_playing()
    }

    fn update(&mut self, now: Instant) -> Result<Response> {
        let due = self.player.take_due_steps(now);
        self.seek_request =
            self.seek_request.or((due > 0).then_some(SeekRequest::Steps(Direction::Forward, self.unit, due)));
        if self.seek_request.is_some() {
            return Ok(self.run_seek().map_or(Response::None, Response::ShowMessage));
        }
        if !self.prefetch_time_left.is_zero() {
            self.prefetch_snapshots();
        }
        Ok(Response::None)
    }

    fn get_deadline(&self) -> Option<Instant> {
        (self.seek_request.is_some() || !self.prefetch_time_left.is_zero())
            .then(Instant::now)
            .or(self.player.get_deadline())
    }
}
