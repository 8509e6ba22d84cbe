//! Maes' spreading of activation, one phase at a time. Each phase can report every flow, and the ledger is
//! made by running a phase again with a callback, so inspection never changes a run.

use super::file::Parameters;
use super::graph::{InputWeight, Link, LinkKind, Network};
use super::links::{Links, Sign};
use crate::simd::iterate_bits;
use crate::validation::choice;

/// What is left of the threshold after a tick in which nothing fires.
const THRESHOLD_DECAY: f64 = 0.9;
/// A threshold this far below theta has shown that no executable action gets any activation.
const MIN_THRESHOLD_RATIO: f64 = 1e-9;

choice!(
    /// The parts of a decision, in order. A network without a robot has only Input to Act.
    Phase as "phase" {
        Start = "start",
        Sense = "sense",
        Auction = "auction",
        Rewire = "rewire",
        Input = "input",
        Spread = "spread",
        Normalise = "normalise",
        Select = "select",
        Act = "act",
        Pay = "pay",
    }
);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Source {
    State {
        proposition: usize,
    },
    Goal {
        proposition: usize,
        weight: f64,
    },
    Protected {
        proposition: usize,
    },
    Link {
        from: usize,
        kind: LinkKind,
        proposition: usize,
    },
    /// A link that a classifier or the user put in.
    Wired {
        from: usize,
        sign: Sign,
    },
    /// What is given back when inhibition takes a level below zero.
    Floor,
    Normalisation,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Flow {
    pub to: usize,
    pub source: Source,
    pub amount: f64,
}

/// A what-if: this stands in place of all links from one action to another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rewiring {
    pub from: usize,
    pub to: usize,
    pub sign: Option<Sign>,
}

choice!(
    /// When levels are scaled to a mean of pi.
    Scaling as "scaling" {
        /// Only when the mean is above pi, as in Maes' implementation.
        Down = "down",
        /// In both directions, as the second paper's words have it.
        Always = "always",
    }
);

#[derive(Clone, Debug, PartialEq)]
pub struct Activation {
    pub parameters: Parameters,
    pub scaling: Scaling,
    pub levels: Vec<f64>,
    /// The levels at the start of this tick.
    pub previous: Vec<f64>,
    pub threshold: f64,
    /// What is true during this tick, and so which actions are executable.
    pub facts: Vec<bool>,
    pub executable: Vec<bool>,
    /// For each goal, whether it has been reached and is now protected.
    pub reached: Vec<bool>,
    /// For each goal, the factor on gamma during this tick.
    pub weights: Vec<f64>,
    /// A what-if: goal indices with fixed weights, the latest last.
    pub weight_overrides: Vec<(usize, f64)>,
    /// The winner keeps its level until the next tick begins, so that it can be seen.
    pub fired: Option<usize>,
    /// Whether a selection has been made since the tick began.
    selected: bool,
    /// A classifier's links, which replace those that follow from the lists.
    pub wired: Option<Links>,
    pub rewirings: Vec<Rewiring>,
    /// A what-if: this action fires at the next selection, whatever its level.
    pub forced: Option<usize>,
    pub was_forced: bool,
}

impl Activation {
    pub fn new(network: &Network, scaling: Scaling) -> Self {
        let actions = network.actions.len();
        Self {
            parameters: network.parameters,
            scaling,
            levels: vec![0.0; actions],
            previous: vec![0.0; actions],
            threshold: network.parameters.theta.get(),
            facts: vec![false; network.propositions.len()],
            executable: vec![false; actions],
            reached: vec![false; network.goals.len()],
            weights: network.formulas.constant_weights.clone(),
            weight_overrides: Vec::new(),
            fired: None,
            selected: false,
            wired: None,
            rewirings: Vec::new(),
            forced: None,
            was_forced: false,
        }
    }

    pub fn update_facts(&mut self, network: &Network, is_true: impl Fn(usize) -> bool) {
        self.facts.iter_mut().enumerate().for_each(|(j, fact)| *fact = is_true(j));
        for (executable, action) in self.executable.iter_mut().zip(&network.actions) {
            *executable = action.needs.iter().all(|&j| self.facts[j]);
        }
    }

    /// Resets all activation, for a new decision.
    pub fn restart(&mut self) {
        self.levels.fill(0.0);
        self.previous.fill(0.0);
        (self.threshold, self.fired, self.selected) = (self.parameters.theta.get(), None, false);
    }

    /// Completes the last tick: the winner's level becomes 0 and the threshold theta, or else the threshold falls.
    #[inline(always)]
    pub fn begin_tick(&mut self) {
        match (self.fired.take(), std::mem::take(&mut self.selected)) {
            // A rule's links can starve every executable action. The threshold then reaches its limit, or a robot would
            // stand for ever in a situation that only its own motion can change.
            (None, true) if self.wired.is_some() && self.is_threshold_exhausted() => self.threshold = 0.0,
            (None, true) => self.threshold *= THRESHOLD_DECAY,
            (winner, _) => {
                winner.into_iter().for_each(|winner| self.levels[winner] = 0.0);
                self.threshold = self.parameters.theta.get();
            }
        }
        self.previous.copy_from_slice(&self.levels);
        self.weight_overrides.iter().for_each(|&(goal, weight)| self.weights[goal] = weight);
    }

    #[inline(always)]
    pub fn apply_inputs(&mut self, network: &Network, on_flow: &mut impl FnMut(Flow)) {
        let Parameters { phi, gamma, delta, .. } = self.parameters;
        let mut levels = Levels { levels: &mut self.levels, on_flow };
        for &InputWeight { to, from, share } in
            network.state_inputs.iter().filter(|input_weight| self.facts[input_weight.from])
        {
            levels.add_flow(to, Source::State { proposition: from }, phi.get() * share);
        }
        for &InputWeight { to, from, share } in
            network.goal_inputs.iter().filter(|input_weight| !self.reached[input_weight.from])
        {
            let weight = self.weights[from];
            levels.add_flow(
                to,
                Source::Goal { proposition: network.goals[from], weight },
                gamma.get() * weight * share,
            );
        }
        for &InputWeight { to, from, share } in
            network.protected_inputs.iter().filter(|input_weight| self.reached[input_weight.from])
        {
            levels.take(to, Source::Protected { proposition: network.goals[from] }, delta.get() * share);
        }
    }

    #[inline(always)]
    pub fn spread(&mut self, network: &Network, on_flow: &mut impl FnMut(Flow)) {
        let Parameters { phi, gamma, delta, .. } = self.parameters;
        let scale = |level: f64, parameter: f64| level * (parameter / gamma.get());
        let Self { previous, facts, executable, rewirings, wired, .. } = self;
        let mut levels = Levels { levels: &mut self.levels, on_flow };
        for (from, &level) in previous.iter().enumerate().filter(|(_, level)| **level > 0.0) {
            let is_unedited = |to: usize| !rewirings.iter().any(|edit| (edit.from, edit.to) == (from, to));
            // Of two actions that would undo each other, only the stronger inhibits.
            let yields_to = |to: usize| {
                let undoes = |j: &usize| facts[*j] && network.actions[to].needs.contains(j);
                level <= previous[to] && network.actions[from].deletes.iter().any(undoes)
            };
            let own_links = if wired.is_none() { &network.links[from][..] } else { &[] };
            for &Link { to, kind, proposition, share } in own_links.iter().filter(|link| is_unedited(link.to))
            {
                let source = Source::Link { from, kind, proposition };
                match (kind, facts[proposition]) {
                    (LinkKind::Predecessor, false) => levels.add_flow(to, source, level * share),
                    (LinkKind::Successor, false) if executable[from] => {
                        levels.add_flow(to, source, scale(level, phi.get()) * share)
                    }
                    (LinkKind::Conflicter, true) if !yields_to(to) => {
                        levels.take(to, source, scale(level, delta.get()) * share)
                    }
                    _ => {}
                }
            }
            let mut pass = |to: usize, sign: Sign| match sign {
                Sign::Excite => levels.add_flow(to, Source::Wired { from, sign }, level),
                Sign::Inhibit => levels.take(to, Source::Wired { from, sign }, scale(level, delta.get())),
            };
            if let Some(links) = wired {
                for sign in [Sign::Excite, Sign::Inhibit] {
                    iterate_bits(links.get_targets(from, sign))
                        .filter(|&to| is_unedited(to))
                        .for_each(|to| pass(to, sign));
                }
            }
            for edit in rewirings.iter().filter(|edit| edit.from == from) {
                edit.sign.into_iter().for_each(|sign| pass(edit.to, sign));
            }
        }
    }

    #[inline]
    pub fn normalise(&mut self, on_flow: &mut impl FnMut(Flow)) {
        let (total, allowed) =
            (self.levels.iter().sum::<f64>(), self.parameters.pi.get() * self.levels.len() as f64);
        if total > allowed || (self.scaling == Scaling::Always && total > 1e-12) {
            let scale = allowed / total;
            for (to, level) in self.levels.iter_mut().enumerate() {
                on_flow(Flow { to, source: Source::Normalisation, amount: *level * scale - *level });
                *level *= scale;
            }
        }
    }

    /// The strongest executable action. Ties go to the first in the file.
    #[inline]
    pub fn find_leader(&self) -> Option<usize> {
        let candidates = (0..self.levels.len()).filter(|&x| self.executable[x]);
        candidates.reduce(|best, x| if self.levels[x] > self.levels[best] { x } else { best })
    }

    #[inline(always)]
    pub fn select(&mut self) {
        self.was_forced = self.forced.is_some();
        self.fired = self.forced.take().or(self.find_leader().filter(|&x| self.levels[x] >= self.threshold));
        self.selected = true;
    }

    /// Whether further ticks cannot make anything fire.
    #[inline]
    pub fn is_stuck(&self) -> bool {
        self.selected
            && self.fired.is_none()
            && (!self.executable.contains(&true) || (self.wired.is_none() && self.is_threshold_exhausted()))
    }

    #[inline]
    fn is_threshold_exhausted(&self) -> bool {
        self.threshold < MIN_THRESHOLD_RATIO * self.parameters.theta.get()
    }

    /// Every flow of this tick, up to the end of a phase.
    pub fn list_flows(&self, network: &Network, through: Phase) -> Vec<Flow> {
        let mut flows = Vec::new();
        let mut on_flow = |flow| flows.push(flow);
        let mut replay = Self { levels: self.previous.clone(), ..self.clone() };
        if through >= Phase::Input {
            replay.apply_inputs(network, &mut on_flow);
        }
        if through >= Phase::Spread {
            replay.spread(network, &mut on_flow);
        }
        if through >= Phase::Normalise {
            replay.normalise(&mut on_flow);
        }
        flows
    }
}

struct Levels<'a, F> {
    levels: &'a mut [f64],
    on_flow: &'a mut F,
}

impl<F: FnMut(Flow)> Levels<'_, F> {
    #[inline(always)]
    fn add_flow(&mut self, to: usize, source: Source, amount: f64) {
        self.levels[to] += amount;
        (self.on_flow)(Flow { to, source, amount });
    }

    #[inline(always)]
    fn take(&mut self, to: usize, source: Source, amount: f64) {
        self.add_flow(to, source, -amount);
        if self.levels[to] < 0.0 {
            self.add_flow(to, Source::Floor, -self.levels[to]);
        }
    }
}
