//! A network without a robot, in a world that its actions, events and formulas change.
//!
//! A tick applies its events, spreads activation and selects, applies the winner's lists, and updates the variables.
//! Conditions are evaluated after the events and after the update.

use std::sync::Arc;

use super::activation::{Activation, Phase, Scaling};
use super::events::Event;
use super::file::ActionsFile;
use super::graph::Network;
use super::validation::validate_symbolic_network;
use crate::action_selection::formulas::input::Input;
use crate::sim::{StreamKind, create_stream};
use crate::validation::Result;

const DEFAULT_SEED: u64 = 1;

/// Why a network has stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Halt {
    GoalsReached,
    /// No goal is open, but one that is not permanent has become false again.
    GoalsUndone,
    Stuck,
    FormulaFailed,
}

/// A what-if that replaces an event's trigger.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EventOverride {
    /// The event occurs at the next tick.
    Force,
    /// The event no longer occurs.
    Disable,
}

#[derive(Clone, Debug)]
pub struct SymbolicWorld {
    pub network: Arc<Network>,
    pub activation: Activation,
    /// How many copies of each proposition are true. The state is a multiset: two free hands are two copies.
    pub counts: Vec<u32>,
    /// For each goal, whether it has ever been true, or for a permanent goal whether it is true now.
    pub reached: Vec<bool>,
    pub variables: Vec<f32>,
    /// The phase last completed.
    pub phase: Phase,
    pub tick: u64,
    /// The indices of the events of this tick.
    pub applied_events: Vec<usize>,
    pub event_overrides: Vec<Option<EventOverride>>,
    /// A what-if: these conditions are inverted for the next tick's input.
    pub inverted_conditions: Vec<usize>,
    /// Set by a what-if, which may have freed a stuck network.
    pub is_edited: bool,
    pub error: Option<String>,
    /// Whether an event or an initial variable draws from `seed`.
    pub uses_seed: bool,
    seed: u64,
}

impl SymbolicWorld {
    pub fn new<S>(file: &ActionsFile<S>) -> Result<Self> {
        let network = Arc::new(Network::new(file)?);
        validate_symbolic_network(&network)?;
        let mut world = Self {
            activation: Activation::new(&network, Scaling::Down),
            counts: network.initial_counts.clone(),
            reached: vec![false; network.goals.len()],
            variables: Vec::new(),
            phase: Phase::Start,
            tick: 0,
            applied_events: Vec::new(),
            event_overrides: vec![None; network.events.len()],
            inverted_conditions: Vec::new(),
            is_edited: false,
            error: None,
            uses_seed: network.events.iter().any(|event| event.is_random()),
            seed: file.seed.unwrap_or(DEFAULT_SEED),
            network,
        };
        let mut rng = create_stream(world.seed, StreamKind::Formula, u64::MAX);
        let initial_rng = rng.clone();
        world.variables =
            world.network.formulas.compute_initial_variables(|input| world.read_input(input), &mut rng)?;
        world.uses_seed |= rng != initial_rng;
        world.load_tick_inputs()?;
        Ok(world)
    }

    fn read_input(&self, input: Input) -> f32 {
        match input {
            Input::Variable(index) => self.variables[index],
            Input::Proposition(index) => (self.counts[index] > 0).into(),
            Input::Fired(action) => (self.activation.fired == Some(action)).into(),
            Input::Tick => self.tick as f32,
            _ => 0.0,
        }
    }

    pub fn update_reached_goals(&mut self) {
        let Network { goals, is_permanent, .. } = &*self.network;
        for ((reached, &goal), is_permanent) in self.reached.iter_mut().zip(goals).zip(is_permanent) {
            *reached = self.counts[goal] > 0 || (*reached && !is_permanent);
        }
    }

    fn evaluate_conditions(&mut self) -> Result<()> {
        let conditions = &self.network.formulas.conditions;
        if !conditions.is_empty() {
            let mut counts = self.counts.clone();
            conditions
                .evaluate(|input| self.read_input(input), |j, value| counts[j] = (value != 0.0).into())?;
            self.inverted_conditions.drain(..).for_each(|j| counts[j] ^= 1);
            self.counts = counts;
        }
        self.update_reached_goals();
        Ok(())
    }

    /// Gives the activation the facts, goals and weights that hold for one tick.
    fn load_tick_inputs(&mut self) -> Result<()> {
        self.evaluate_conditions()?;
        self.activation.update_facts(&self.network, |j| self.counts[j] > 0);
        self.activation.reached.clone_from(&self.reached);
        if !self.network.formulas.weights.is_empty() {
            self.activation.weights =
                self.network.formulas.compute_weights(|input| self.read_input(input))?;
        }
        Ok(())
    }

    /// An event sets truth, whatever the number of copies, so that a recurring event accumulates none.
    fn apply_events(&mut self) {
        self.applied_events.clear();
        for (index, event) in self.network.events.iter().enumerate() {
            let event_override = &mut self.event_overrides[index];
            let is_forced = event_override.take_if(|it| *it == EventOverride::Force).is_some();
            if is_forced || (event_override.is_none() && event.is_due(self.seed, index, self.tick)) {
                event.deletes.iter().for_each(|&j| self.counts[j] = 0);
                event.adds.iter().for_each(|&j| self.counts[j] = self.counts[j].max(1));
                self.applied_events.push(index);
            }
        }
    }

    fn finish_tick(&mut self) -> Result<()> {
        let formulas = &self.network.formulas;
        if !formulas.updates.is_empty() {
            self.variables =
                formulas.compute_next_variables(&self.variables, |input| self.read_input(input))?;
        }
        self.evaluate_conditions()
    }

    fn list_enabled_events(&self) -> impl Iterator<Item = &Event> {
        let events = self.network.events.iter().zip(&self.event_overrides);
        events.filter(|(_, it)| **it != Some(EventOverride::Disable)).map(|(event, _)| event)
    }

    /// Whether the world can change at any later tick without a firing.
    fn has_recurring_changes(&self) -> bool {
        let formulas = &self.network.formulas;
        let is_time_dependent =
            || !formulas.updates.is_empty() || formulas.list_inputs().any(|input| input == Input::Tick);
        self.list_enabled_events().any(Event::is_recurring)
            || (!(formulas.conditions.is_empty() && formulas.weights.is_empty()) && is_time_dependent())
    }

    /// Whether a permanent goal can always reopen, so that the network never halts.
    pub fn is_endless(&self) -> bool {
        self.network.is_permanent.contains(&true) && self.has_recurring_changes()
    }

    pub fn is_between_ticks(&self) -> bool {
        matches!((self.phase, self.activation.fired), (Phase::Start | Phase::Act, _) | (Phase::Select, None))
    }

    pub fn get_halt_reason(&self) -> Option<Halt> {
        if self.error.is_some() {
            return Some(Halt::FormulaFailed);
        }
        let has_open_goal = self.reached.contains(&false);
        if !self.is_between_ticks() || (self.is_edited && has_open_goal) {
            return None;
        }
        let has_pending_event = || {
            self.event_overrides.contains(&Some(EventOverride::Force))
                || self.list_enabled_events().any(|event| event.is_scheduled_after(self.tick))
        };
        if has_open_goal {
            let is_stuck =
                self.activation.is_stuck() && !has_pending_event() && !self.has_recurring_changes();
            return is_stuck.then_some(Halt::Stuck);
        }
        let is_undone = self.network.goals.iter().any(|&goal| self.counts[goal] == 0);
        let reason = if is_undone { Halt::GoalsUndone } else { Halt::GoalsReached };
        (!has_pending_event() && !self.is_endless()).then_some(reason)
    }

    /// Performs the next phase, unless the network has halted.
    pub fn advance(&mut self) -> bool {
        if self.get_halt_reason().is_some() {
            return false;
        }
        self.phase = if self.is_between_ticks() { Phase::Input } else { self.phase.next() };
        self.error = self.perform_phase().err().map(|error| format!("tick {}: {error}", self.tick));
        true
    }

    fn perform_phase(&mut self) -> Result<()> {
        let ignore_flow = &mut |_| {};
        match (self.phase, self.activation.fired) {
            (Phase::Spread, _) => self.activation.spread(&self.network, ignore_flow),
            (Phase::Normalise, _) => self.activation.normalise(ignore_flow),
            (Phase::Select, _) => {
                self.activation.select();
                if self.activation.fired.is_none() {
                    self.finish_tick()?;
                }
            }
            (Phase::Act, Some(winner)) => {
                // For a proposition with a condition, an action's lists are only a prediction.
                let (action, is_stored) =
                    (&self.network.actions[winner], |j: &&usize| **j >= self.network.sensed_count);
                for &j in action.deletes.iter().filter(is_stored) {
                    self.counts[j] = self.counts[j].saturating_sub(1);
                }
                for &j in action.adds.iter().filter(is_stored) {
                    self.counts[j] = self.counts[j].saturating_add(1);
                }
                self.finish_tick()?;
            }
            _ => {
                (self.tick, self.is_edited) = (self.tick + 1, false);
                self.apply_events();
                let outcome = self.load_tick_inputs();
                self.activation.begin_tick();
                self.activation.apply_inputs(&self.network, ignore_flow);
                outcome?;
            }
        }
        Ok(())
    }
}
