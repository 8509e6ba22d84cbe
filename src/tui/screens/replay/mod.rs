//! One run, opened: its curves, and any of its champions in any trial, a step at a time.

mod actions;
mod drawing;

use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use crossbeam_channel::Select;
use ratatui::layout::Rect;

use super::Stepper;
use super::layouts::{lay_out_controller, lay_out_goal_robot};
use super::player::Player;
use crate::action_selection::{Agent, Direction};
use crate::evolution::Archive;
use crate::experiment::{Conditions, Experiment, PolicyEvaluator, Trajectory, TrialResult, format};
use crate::report::{HeatMap, View};
use crate::runner::Snapshot;
use crate::store::{Curves, Entry, PolicySelector, Run, Summary};
use crate::tui::job::Job;
use crate::tui::keys::{Action, MoveDirection, Scope};
use crate::tui::pane_writer::PaneWriter;
use crate::tui::panes::rules::RuleList;
use crate::tui::panes::{Pane, archive};
use crate::tui::screen::{Response, Screen};
use crate::tui::theme::TextStyle;
use crate::validation::{Result, bail, choice};

/// The worst trials are searched for among this many.
const SEARCHED_TRIAL_COUNT: u64 = 200;

choice!(
    /// The unit of one step of a replay.
    Stride as "unit" { Step = "step", Second = "second", Trial = "trial" }
);

/// A run as it was when it was last read.
struct LoadedRun {
    run: Run,
    summary: Summary,
    curves: Curves,
}

impl LoadedRun {
    fn from_run(run: Run) -> Result<Self> {
        let curves = run.read_curves()?;
        let summary = Summary::new(&run.experiment, &*run.learner, &curves, run.result.as_ref());
        Ok(Self { run, summary, curves })
    }

    /// The chosen champion, or while there is none the latest.
    fn select_newest(run: &Run) -> PolicySelector {
        if run.result.is_some() {
            PolicySelector::Chosen
        } else {
            PolicySelector::After(run.count_iterations())
        }
    }
}

pub struct Replay {
    /// A champion from a lab tab has no saved run.
    run: Option<Run>,
    reload_job: Job<Option<LoadedRun>>,
    experiment: Arc<Experiment>,
    /// A controller from a file has no summary.
    summary: Option<Summary>,
    curves: Curves,
    archive: Option<Arc<Archive>>,
    /// The archive's entry on screen.
    elite: Option<usize>,
    selector: PolicySelector,
    evaluator: PolicyEvaluator,
    /// The conditions to go back to from the large maze, and whether those in use are not the run's own.
    original_conditions: Option<PolicyEvaluator>,
    has_other_conditions: bool,
    trial: u64,
    trajectory: Trajectory,
    step: usize,
    stride: Stride,
    player: Player,
    heat: Option<HeatMap>,
    /// The trials that `W` has yet to show, the worst last.
    worst: Vec<usize>,
    view: View,
    rules: RuleList,
}

impl Replay {
    pub fn open(directory: &Path) -> Result<Self> {
        let run = Run::open(directory)?;
        let selector = LoadedRun::select_newest(&run);
        let evaluator = run.create_evaluator(selector)?;
        Ok(Self { has_other_conditions: false, ..Self::from_run(run, selector, evaluator, 0)? })
    }

    pub fn from_run(
        run: Run,
        selector: PolicySelector,
        evaluator: PolicyEvaluator,
        trial: u64,
    ) -> Result<Self> {
        let LoadedRun { run, summary, curves } = LoadedRun::from_run(run)?;
        let (replay, archive) = (
            Self::new(run.experiment.clone().into(), evaluator, trial),
            run.learner.inspect().get_archive().cloned(),
        );
        Ok(Self { run: Some(run), selector, summary: Some(summary), curves, archive, ..replay })
    }

    pub fn from_snapshot(
        Snapshot { experiment, summary, curves, detail, .. }: &Snapshot,
        evaluator: PolicyEvaluator,
        trial: u64,
    ) -> Self {
        let selector =
            if summary.is_finished() { PolicySelector::Chosen } else { PolicySelector::After(summary.done) };
        Self {
            selector,
            summary: Some(summary.clone()),
            curves: curves.clone(),
            archive: detail.get_archive().cloned(),
            ..Self::new(experiment.clone(), evaluator, trial)
        }
    }

    pub fn new(experiment: Arc<Experiment>, evaluator: PolicyEvaluator, trial: u64) -> Self {
        let mut player = Player::new(50);
        player.set_playing(true);
        Self {
            run: None,
            reload_job: Job::create_delayed(),
            experiment,
            selector: PolicySelector::Chosen,
            summary: None,
            curves: Curves::default(),
            archive: None,
            elite: None,
            trajectory: evaluator.record_trajectory(trial),
            evaluator,
            original_conditions: None,
            has_other_conditions: true,
            trial,
            step: 0,
            stride: Stride::Step,
            player,
            heat: None,
            worst: Vec::new(),
            view: View::default(),
            rules: RuleList::new(),
        }
    }

    pub fn pause_at_step(mut self, step: u64) -> Self {
        self.go_to_step(step);
        self
    }

    fn go_to_step(&mut self, step: u64) {
        self.player.set_playing(false);
        self.step = step.min(self.trajectory.steps.len() as u64 - 1) as usize;
    }

    /// While paused, the whole of the new trial is drawn.
    fn show_trial(&mut self, trial: u64) {
        let previous = std::mem::replace(&mut self.trajectory, self.evaluator.record_trajectory(trial));
        self.heat.take_if(|_| !Arc::ptr_eq(&previous.world, &self.trajectory.world));
        self.trial = trial;
        self.step = if self.player.is_playing() { 0 } else { self.trajectory.steps.len() - 1 };
    }

    fn show_evaluator(&mut self, evaluator: PolicyEvaluator) -> Result<Response> {
        (self.evaluator, self.worst) = (evaluator, Vec::new());
        let had_heat = self.heat.take().is_some();
        self.show_trial(self.trial);
        self.heat =
            had_heat.then(|| HeatMap::from_policy(&self.evaluator, &self.trajectory.world)).transpose()?;
        Ok(Response::None)
    }

    fn show_elite(&mut self, direction: MoveDirection) -> Result<Response> {
        if let Some(entries) = self.archive.clone() {
            self.elite = archive::move_cursor(&entries, self.elite, direction);
            self.player.set_playing(true);
            self.elite
                .map(|index| self.show_evaluator(self.evaluator.with_genome(&entries.entries[index].genome)))
                .transpose()?;
        }
        Ok(Response::None)
    }

    fn get_saved_run(&self) -> Result<&Run> {
        let Some(run) = &self.run else {
            bail!("This champion comes from the lab; tab 4 opens its whole run.")
        };
        Ok(run)
    }

    fn show_policy(&mut self, selector: PolicySelector) -> Result<Response> {
        let own = self.get_saved_run()?.create_evaluator(selector)?;
        (self.selector, self.elite) = (selector, None);
        self.show_evaluator(if self.has_other_conditions {
            own.with_conditions_of(&self.evaluator)
        } else {
            own
        })
    }

    /// The generations or epochs that trained the champion on screen. The chosen one comes after the last.
    fn get_iteration(&self) -> u32 {
        match self.selector {
            PolicySelector::Untrained => 0,
            PolicySelector::After(iteration) => iteration,
            PolicySelector::Chosen => self.curves.count_rows() + 1,
        }
    }

    fn apply_conditions(&mut self, conditions: &Conditions) -> Result<Response> {
        let moved = self.evaluator.with_conditions(conditions)?;
        self.has_other_conditions = true;
        self.show_evaluator(moved)
    }

    fn move_by_stride(&mut self, direction: Direction) {
        let distance = if self.stride == Stride::Second { 10 } else { 1 };
        match (self.stride, direction) {
            (Stride::Trial, _) => {
                self.player.set_playing(false);
                self.show_trial(direction.apply(self.trial, 1));
            }
            _ => self.go_to_step(direction.apply(self.step as u64, distance)),
        }
    }

    fn show_next_worst(&mut self) -> Result<Response> {
        if self.worst.is_empty() {
            self.worst = TrialResult::rank_worst_first(
                &self.evaluator.evaluate_serially(0..SEARCHED_TRIAL_COUNT, |_, _| {})?,
            );
            self.worst.reverse();
        }
        let trial = self.worst.pop().unwrap_or(0);
        self.show_trial(trial as u64);
        let rank = SEARCHED_TRIAL_COUNT as usize - self.worst.len();
        Ok(Response::ShowMessage(format!(
            "Worst trial no. {rank} of {SEARCHED_TRIAL_COUNT}: trial {trial}, {}",
            format::format_trial(&self.trajectory.result)
        )))
    }

    fn open_stepper(&self, action: Action) -> Result<Response> {
        let (config, agent) = match (action, self.evaluator.create_agent(self.trial)) {
            (_, None) => {
                bail!("An evolved controller has no action network; . and , step through its trial.")
            }
            (Action::Open, Some(robot)) => robot,
            _ => {
                let (run, epoch) =
                    (self.get_saved_run()?, self.get_iteration().min(self.curves.count_rows()));
                let Some(training) = run.load_policy(epoch)?.agent else { return Ok(Response::None) };
                training
            }
        };
        let tick = self.compute_current_agent().filter(|_| action == Action::Open).map(|agent| agent.ticks);
        Ok(Response::Open(Box::new(Stepper::from_robot(config, agent, tick))))
    }

    /// The goal robot at the end of the decision that the step on screen belongs to.
    fn compute_current_agent(&self) -> Option<Agent> {
        let (config, mut agent) = self.evaluator.create_agent(self.trial)?;
        while agent.episode.steps as usize <= self.step {
            agent.run_decision(&config, |_| {});
        }
        Some(agent)
    }
}

impl Screen for Replay {
    fn describe_purpose(&self) -> String {
        self.experiment.task.describe()
    }

    fn get_scope(&self) -> Scope {
        Scope::Replaying
    }

    fn list_status_fields(&self) -> Vec<String> {
        let unit = self.experiment.get_schema().short_unit;
        let selector = match self.selector {
            _ if self.elite.is_some() => "archive entry".into(),
            _ if self.summary.is_none() => "controller".into(),
            PolicySelector::Chosen => "champion".into(),
            PolicySelector::Untrained => "untrained".into(),
            PolicySelector::After(iteration) => format!("{unit} {iteration}/{}", self.curves.count_rows()),
        };
        let step = format!("step {}/{}", self.step, self.trajectory.steps.len() - 1);
        vec![
            self.experiment.get_learner_label(),
            self.trajectory.world.arena.get_label(),
            format!("by {}", self.stride),
            selector,
            step,
            self.player.describe(),
        ]
    }

    fn get_status_message(&self) -> Option<(String, TextStyle)> {
        Some((
            self.trajectory.error.clone().or_else(|| self.run.as_ref()?.describe_other_engine())?,
            TextStyle::Bad,
        ))
    }

    fn lay_out_panes(&self, area: Rect) -> Vec<(Pane, Rect)> {
        if self.evaluator.get_rules().is_none() {
            return lay_out_controller(area, &self.evaluator, self.archive.as_ref().map(|_| Pane::Archive));
        }
        let mut panes = lay_out_goal_robot(area, &self.evaluator);
        panes.sort_by_key(|(pane, _)| *pane != Pane::Arena);
        panes
    }

    fn draw(&self, pane: Pane, writer: &mut PaneWriter) {
        self.draw_pane(pane, writer);
    }

    fn handle_action(&mut self, action: Action, focus: Pane) -> Result<Response> {
        self.dispatch_action(action, focus)
    }

    fn update(&mut self, now: Instant) -> Result<Response> {
        self.step += self.player.take_due_steps(now) as usize;
        if self.step + 1 >= self.trajectory.steps.len() {
            self.go_to_step(u64::MAX);
        }
        let Some(run) = &self.run else { return Ok(Response::None) };
        let reread = || {
            let (directory, known) = (run.directory.clone(), self.summary.clone());
            let get_identity =
                |summary: &Summary| (summary.done, summary.training_steps, summary.seed, summary.test);
            let has_changed =
                move |now: Summary| Some(get_identity(&now)) != known.as_ref().map(get_identity);
            move || {
                Entry::read(&directory)
                    .summary
                    .is_ok_and(has_changed)
                    .then(|| Run::open(&directory).and_then(LoadedRun::from_run).ok())?
            }
        };
        let Some(Some(loaded)) = self.reload_job.poll(now, reread) else { return Ok(Response::None) };
        let (shows_newest, newest) =
            (self.selector == LoadedRun::select_newest(run), LoadedRun::select_newest(&loaded.run));
        if loaded.run.experiment.find_difference(&run.experiment).is_some()
            || loaded.summary.done < run.count_iterations()
        {
            *self = Self::open(&loaded.run.directory)?;
            return Ok(Response::ShowMessage("Another run has replaced this one.".into()));
        }
        self.experiment = loaded.run.experiment.clone().into();
        self.archive = loaded.run.learner.inspect().get_archive().cloned();
        (self.run, self.summary, self.curves) = (Some(loaded.run), Some(loaded.summary), loaded.curves);
        // A trial that is being played or stepped through stays on screen.
        if shows_newest && self.elite.is_none() && self.step + 1 == self.trajectory.steps.len() {
            self.show_policy(newest)
        } else {
            Ok(Response::None)
        }
    }

    fn get_deadline(&self) -> Option<Instant> {
        self.player
            .get_deadline()
            .into_iter()
            .chain(self.run.as_ref().and(self.reload_job.get_deadline()))
            .min()
    }

    fn register_receivers<'a>(&'a self, select: &mut Select<'a>) {
        self.reload_job.register_receivers(select);
    }
}
