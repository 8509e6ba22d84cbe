//! A network with or without a robot, as the stepper sees it: one phase at a time, with breakpoints and what-ifs.

use std::sync::Arc;

use crate::action_selection::agent::config::GoalTaskConfig;
use crate::action_selection::agent::state::{Agent, Mode};
use crate::action_selection::network::activation::{Activation, Phase};
use crate::action_selection::network::graph::Network;
use crate::action_selection::network::symbolic_world::SymbolicWorld;
use crate::validation::choice;

choice!(
    /// How far one step of the stepper goes.
    Unit as "unit" {
        Phase = "phase",
        Tick = "tick",
        Decision = "decision",
        Episode = "episode",
    }
);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Breakpoint {
    Fires(usize),
    Changes(usize),
    WinnerChanges,
    Breeding,
    Contact,
    GoalReached,
    GoalLost,
    /// The event with this index.
    Event(usize),
}

#[derive(Clone)]
pub(super) enum Subject {
    Network(Box<SymbolicWorld>),
    Robot(Arc<GoalTaskConfig>, Box<Agent>),
}

#[derive(Clone)]
pub struct DebugTarget {
    pub(super) subject: Subject,
    /// Phases performed so far.
    pub position: u64,
    /// What the last phase changed, for the breakpoints.
    was_true: Vec<bool>,
    last_winners: [Option<u32>; 2],
}

impl DebugTarget {
    pub fn from_network(world: SymbolicWorld) -> Self {
        Self::from_subject(Subject::Network(world.into()))
    }

    /// Ticks are counted from here.
    pub fn from_robot(config: Arc<GoalTaskConfig>, mut agent: Agent) -> Self {
        agent.ticks = 0;
        Self::from_subject(Subject::Robot(config, Box::new(agent)))
    }

    fn from_subject(subject: Subject) -> Self {
        let mut target = Self { subject, position: 0, was_true: Vec::new(), last_winners: [None; 2] };
        target.was_true = vec![false; target.get_network().propositions.len()];
        target.record_truth_values();
        target
    }

    pub fn get_network(&self) -> &Network {
        match &self.subject {
            Subject::Network(world) => &world.network,
            Subject::Robot(config, _) => &config.action_set.network,
        }
    }

    pub fn get_activation(&self) -> &Activation {
        match &self.subject {
            Subject::Network(world) => &world.activation,
            Subject::Robot(_, agent) => &agent.activation,
        }
    }

    pub fn get_symbolic_world(&self) -> Option<&SymbolicWorld> {
        if let Subject::Network(world) = &self.subject { Some(world) } else { None }
    }

    pub fn get_robot(&self) -> Option<(&GoalTaskConfig, &Agent)> {
        if let Subject::Robot(config, agent) = &self.subject { Some((config, agent)) } else { None }
    }

    /// The index of the trial, for a robot that is being tested and not trained.
    pub fn get_trial(&self) -> Option<u64> {
        self.get_robot()
            .filter(|(_, agent)| agent.mode != Mode::Learning)
            .map(|(_, agent)| agent.episode.index)
    }

    pub fn get_phase(&self) -> Phase {
        match &self.subject {
            Subject::Network(world) => world.phase,
            Subject::Robot(_, agent) => agent.phase,
        }
    }

    pub fn get_tick(&self) -> u64 {
        match &self.subject {
            Subject::Network(world) => world.tick,
            Subject::Robot(_, agent) => agent.ticks,
        }
    }

    /// Each goal's proposition and state.
    pub fn list_goal_states(&self) -> Vec<(usize, GoalState)> {
        let reached =
            self.get_symbolic_world().map_or(&self.get_activation().reached, |world| &world.reached);
        let get_state = |(&goal, &was_reached): (&usize, &bool)| match (self.is_true(goal), was_reached) {
            (true, _) => (goal, GoalState::Reached),
            (false, true) => (goal, GoalState::Undone),
            (false, false) => (goal, GoalState::Open),
        };
        self.get_network().goals.iter().zip(reached).map(get_state).collect()
    }

    /// Each variable's name and value.
    pub fn list_variables(&self) -> impl Iterator<Item = (&str, f32)> {
        let values = match &self.subject {
            Subject::Network(world) => &world.variables,
            Subject::Robot(_, agent) => &agent.episode.variables,
        };
        self.get_network().formulas.variable_names.iter().map(String::as_str).zip(values.iter().copied())
    }

    /// The labels of this tick's events.
    pub fn list_applied_events(&self) -> Vec<&str> {
        let indices = self.get_symbolic_world().into_iter().flat_map(|world| &world.applied_events);
        indices.map(|&index| &*self.get_network().events[index].label).collect()
    }

    /// The failure of a formula, after which the target does not advance.
    pub fn get_error(&self) -> Option<&str> {
        match &self.subject {
            Subject::Network(world) => world.error.as_deref(),
            Subject::Robot(_, agent) => agent.episode.error.as_deref(),
        }
    }

    /// Whether a proposition is true now. That differs from the tick's facts once an action has changed the world.
    pub fn is_true(&self, proposition: usize) -> bool {
        match &self.subject {
            Subject::Network(world) => world.counts[proposition] > 0,
            Subject::Robot(_, agent) => agent.activation.facts[proposition],
        }
    }

    fn record_truth_values(&mut self) {
        for j in 0..self.was_true.len() {
            self.was_true[j] = self.is_true(j);
        }
    }

    fn has_goal_become(&self, value: bool) -> bool {
        self.get_network()
            .goals
            .iter()
            .any(|&goal| self.is_true(goal) == value && self.was_true[goal] != value)
    }

    /// Performs one phase, unless there is none left.
    pub fn advance(&mut self) -> bool {
        if self.get_error().is_some() || (self.get_robot().is_none() && self.is_end_of(Unit::Episode)) {
            return false;
        }
        self.record_truth_values();
        match &mut self.subject {
            Subject::Network(world) => _ = world.advance(),
            Subject::Robot(config, agent) => {
                agent.advance(config);
                if agent.phase == Phase::Auction {
                    self.last_winners =
                        [self.last_winners[1], agent.classifiers.get_winning_rule().map(|rule| rule.id)];
                }
            }
        }
        self.position += 1;
        true
    }

    /// Whether a step by this unit stops here.
    pub fn is_end_of(&self, unit: Unit) -> bool {
        match (unit, &self.subject) {
            (Unit::Phase, _) => true,
            (Unit::Tick, _) => self.get_phase() == Phase::Select,
            (Unit::Decision, Subject::Network(world)) => world.phase == Phase::Act,
            (Unit::Decision, Subject::Robot(_, agent)) => agent.phase == Phase::Pay,
            (Unit::Episode, Subject::Network(world)) => world.get_halt_reason().is_some(),
            (Unit::Episode, Subject::Robot(config, agent)) => {
                agent.phase == Phase::Pay && agent.is_episode_over(config)
            }
        }
    }

    /// Whether the last phase did what a breakpoint waits for.
    pub fn is_at_breakpoint(&self, breakpoint: Breakpoint) -> bool {
        let (phase, decision) = (self.get_phase(), self.get_robot().map(|(_, agent)| &agent.decision));
        match breakpoint {
            Breakpoint::Fires(action) => {
                phase == Phase::Select && self.get_activation().fired == Some(action)
            }
            Breakpoint::Changes(j) => self.is_true(j) != self.was_true[j],
            Breakpoint::WinnerChanges => {
                phase == Phase::Auction && self.last_winners[0] != self.last_winners[1]
            }
            Breakpoint::Breeding => phase == Phase::Pay && decision.is_some_and(|decision| decision.bred),
            Breakpoint::Contact => phase == Phase::Act && decision.is_some_and(|decision| decision.touched),
            Breakpoint::GoalReached => match self.get_robot() {
                Some((_, agent)) => phase == Phase::Act && agent.episode.reached,
                None => self.has_goal_become(true),
            },
            Breakpoint::GoalLost => self.has_goal_become(false),
            Breakpoint::Event(index) => {
                phase == Phase::Input
                    && self.get_symbolic_world().is_some_and(|world| world.applied_events.contains(&index))
            }
        }
    }

    /// Whether the next phase begins a tick or, for a robot, a decision. Edits are made only there,
    /// so that each tick runs under one set of facts and its ledger holds.
    pub fn is_at_decision_boundary(&self) -> bool {
        match &self.subject {
            Subject::Network(world) => world.is_between_ticks(),
            Subject::Robot(_, agent) => agent.get_next_phase() == Phase::Sense,
        }
    }

    /// How many phases to run between two checks for a key press.
    pub fn estimate_phase_budget(&self) -> u64 {
        let links: usize = self.get_network().links.iter().map(Vec::len).sum();
        (200_000_000 / (self.estimate_size() + 50 * (links + self.get_network().events.len())) as u64)
            .clamp(16, 20_000)
    }

    /// The approximate size of a snapshot, in bytes.
    pub fn estimate_size(&self) -> usize {
        let (actions, propositions) = (self.get_network().actions.len(), self.was_true.len());
        let rules = self.get_robot().map_or(0, |(_, agent)| agent.classifiers.rules.len());
        1500 + 20 * self.get_network().goals.len()
            + self.get_network().events.len()
            + 4 * self.list_variables().count()
            + 20 * actions
            + 6 * propositions
            + rules * (130 + 16 * actions)
    }
}

choice!(
    /// A goal that is undone was reached, and is false again.
    GoalState as "goal state" { Open = "open", Reached = "reached", Undone = "undone" }
);
