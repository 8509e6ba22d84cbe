//! Why an action has the level that it has, and why it or a rule did not win, as flows and as text.

use serde::Serialize;

use super::target::DebugTarget;
use crate::action_selection::agent::action_set::ActionSet;
use crate::action_selection::classifiers::rule::Rule;
use crate::action_selection::network::activation::{Flow, Phase, Source};
use crate::action_selection::network::graph::{LinkKind, Network};
use crate::action_selection::network::links::{Links, Sign};
use crate::action_selection::network::symbolic_world::{Halt, SymbolicWorld};
use crate::validation::Name;

/// An action's level, as a sum.
#[derive(Clone, Debug, Serialize)]
pub struct ActivationBreakdown {
    pub lines: Vec<Line>,
    pub level: f64,
    pub why: String,
}

#[derive(Clone, Debug, Serialize)]
pub struct Line {
    pub kind: &'static str,
    /// The action that the flow comes from.
    pub source: Option<Name>,
    pub proposition: Option<Name>,
    /// For a goal whose weight is not 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub weight: Option<f64>,
    pub amount: f64,
}

impl Line {
    fn new(network: &Network, flow: Flow) -> Self {
        let (kind, from, proposition) = match flow.source {
            Source::State { proposition } => ("state", None, Some(proposition)),
            Source::Goal { proposition, .. } => ("goal", None, Some(proposition)),
            Source::Protected { proposition } => ("protected goal", None, Some(proposition)),
            Source::Link { from, kind: LinkKind::Predecessor, proposition } => {
                ("backward", Some(from), Some(proposition))
            }
            Source::Link { from, kind: LinkKind::Successor, proposition } => {
                ("forward", Some(from), Some(proposition))
            }
            Source::Link { from, kind: LinkKind::Conflicter, proposition } => {
                ("conflict", Some(from), Some(proposition))
            }
            Source::Wired { from, sign: Sign::Excite } => ("excited", Some(from), None),
            Source::Wired { from, sign: Sign::Inhibit } => ("inhibited", Some(from), None),
            Source::Floor => ("floor at 0", None, None),
            Source::Normalisation => ("normalisation", None, None),
        };
        Self {
            kind,
            source: from.map(|x| network.actions[x].name.clone()),
            proposition: proposition.map(|j| network.propositions[j].clone()),
            weight: match flow.source {
                Source::Goal { weight, .. } if weight != 1.0 => Some(weight),
                _ => None,
            },
            amount: flow.amount,
        }
    }

    pub fn describe(&self) -> String {
        match (&self.source, &self.proposition) {
            (Some(source), Some(proposition)) => format!("{} from {source} ({proposition})", self.kind),
            (Some(source), None) => format!("{} by {source}", self.kind),
            (None, Some(proposition)) => {
                let weight = self.weight.map_or(String::new(), |weight| format!(" x{weight:.2}"));
                format!("{} {proposition}{weight}", self.kind)
            }
            (None, None) => self.kind.into(),
        }
    }
}

impl DebugTarget {
    /// The flows of this tick so far.
    pub fn list_flows(&self) -> Vec<Flow> {
        self.get_activation().list_flows(self.get_network(), self.get_phase())
    }

    /// `flows` are those of [`Self::list_flows`], or at least all of them that go to the action.
    pub fn compute_breakdown(&self, action: usize, flows: &[Flow]) -> ActivationBreakdown {
        let activation = self.get_activation();
        let last = Line {
            kind: "last level",
            source: None,
            proposition: None,
            weight: None,
            amount: activation.previous[action],
        };
        let own =
            flows.iter().filter(|flow| flow.to == action).map(|flow| Line::new(self.get_network(), *flow));
        ActivationBreakdown {
            lines: std::iter::once(last).chain(own).collect(),
            level: activation.levels[action],
            why: self.explain_action(action),
        }
    }

    /// One for each action.
    pub fn compute_breakdowns(&self) -> Vec<ActivationBreakdown> {
        let mut by_action = vec![Vec::new(); self.get_network().actions.len()];
        self.list_flows().into_iter().for_each(|flow| by_action[flow.to].push(flow));
        by_action.iter().enumerate().map(|(action, flows)| self.compute_breakdown(action, flows)).collect()
    }

    /// For a robot, which rule set the links and why.
    pub fn explain_auction(&self) -> Option<String> {
        let winner = self.get_robot()?.1.classifiers.winner;
        Some(winner.map_or("No rule matches, so the first links stand.".into(), |offer| {
            self.explain_rule(offer.rule)
        }))
    }

    /// Why an action fired, or why not.
    pub fn explain_action(&self, action: usize) -> String {
        let (network, activation) = (self.get_network(), self.get_activation());
        let get_name = |x: usize| &network.actions[x].name;
        let (own, level, threshold) = (get_name(action), activation.levels[action], activation.threshold);
        let missing: Vec<&str> = network.actions[action]
            .needs
            .iter()
            .filter(|&&j| !activation.facts[j])
            .map(|&j| &*network.propositions[j])
            .collect();
        let other_leader = activation.find_leader().filter(|&leader| leader != action);
        match (activation.fired, other_leader) {
            (Some(fired), _) if activation.was_forced && fired == action => {
                format!("{own} fires because it is forced to.")
            }
            (Some(fired), _) if activation.was_forced => {
                format!("{own} does not fire: {} is forced to.", get_name(fired))
            }
            (Some(fired), _) if fired == action => format!(
                "{own} fires: it is the strongest executable action, and {level:.2} reaches the threshold {threshold:.2}."
            ),
            _ if !missing.is_empty() => {
                let verb = if missing.len() == 1 { "is" } else { "are" };
                format!("{own} cannot fire: it needs {}, which {verb} false.", missing.join(" and "))
            }
            _ if self.get_phase() < Phase::Select => {
                format!("{own} is executable, and this tick's selection is still to come.")
            }
            (Some(fired), _) if activation.levels[fired] == level => {
                format!(
                    "{own} ties with {} at {level:.2}, and ties go to the first in the file.",
                    get_name(fired)
                )
            }
            (Some(fired), _) => {
                let winner_level = activation.levels[fired];
                format!(
                    "{own} loses to {} by {:.2}: {level:.2} against {winner_level:.2}.",
                    get_name(fired),
                    winner_level - level
                )
            }
            (None, other_leader) => {
                let stronger = other_leader.filter(|&x| activation.levels[x] > level);
                let stronger = stronger.map_or(String::new(), |x| format!(" {} is nearer.", get_name(x)));
                format!(
                    "{own} is executable, but {level:.2} is {:.2} short of the threshold {threshold:.2}.{stronger}",
                    threshold - level
                )
            }
        }
    }

    /// Why the rule at this index in the list won the auction, or why not.
    pub fn explain_rule(&self, index: usize) -> String {
        let Some((config, agent)) = self.get_robot() else { return String::new() };
        let (classifiers, message) = (&agent.classifiers, agent.decision.message);
        let Rule { id, condition, .. } = &classifiers.rules[index];
        let mismatch = config
            .action_set
            .list_condition_bits()
            .enumerate()
            .find(|(_, (j, _))| condition.find_mismatches(message) >> j & 1 == 1);
        let offer = classifiers.offers.iter().find(|offer| offer.rule == index);
        let format_bid = |bid: f64, noise: f64| match noise == 0.0 {
            true => format!("{bid:.3}"),
            false => format!("{:.3} ({bid:.3} {noise:+.3} noise)", bid + noise),
        };
        match (mismatch, offer, classifiers.winner) {
            _ if agent.phase == Phase::Start => format!("Rule {id} waits for the first auction."),
            (Some((bit, (j, name))), ..) => {
                let actual = message >> j & 1 == 1;
                format!(
                    "Rule {id} does not match: symbol {} requires {name} {}, and it is {actual}.",
                    bit + 1,
                    !actual
                )
            }
            (_, Some(own), Some(winner)) if winner.rule == index => {
                let competition = match classifiers.offers.len() {
                    1 => "the only bid".into(),
                    bids => format!("the highest of {bids} bids"),
                };
                format!("Rule {id} wins with {}, {competition}.", format_bid(own.bid, own.noise))
            }
            (_, Some(own), Some(winner)) => format!(
                "Rule {id} bid {}, and rule {} beat it with {}.",
                format_bid(own.bid, own.noise),
                classifiers.rules[winner.rule].id,
                format_bid(winner.bid, winner.noise)
            ),
            _ => format!("Rule {id} matches, and has yet to bid."),
        }
    }
}

impl SymbolicWorld {
    /// Why the network has stopped, if it has.
    pub fn describe_halt(&self) -> Option<String> {
        let (Self { network, activation, tick, .. }, halt) = (self, self.get_halt_reason()?);
        let open = network.goals.iter().zip(&self.reached).filter(|(_, reached)| !**reached);
        let open = open.map(|(&j, _)| &*network.propositions[j]).collect::<Vec<_>>().join(", ");
        let reason = match activation.find_leader() {
            Some(x) => format!("`{}` is executable but gets no activation", network.actions[x].name),
            None => {
                let list_unmet_needs =
                    |x: usize| network.actions[x].needs.iter().filter(|&&j| !activation.facts[j]);
                let closest = (0..network.actions.len()).min_by_key(|&x| list_unmet_needs(x).count())?;
                let need = list_unmet_needs(closest).next().map_or("", |&j| &network.propositions[j]);
                format!("no action is executable; `{}` needs `{need}`", network.actions[closest].name)
            }
        };
        Some(match halt {
            Halt::FormulaFailed => self.error.clone()?,
            Halt::GoalsUndone => {
                let undone = network.goals.iter().filter(|&&j| self.counts[j] == 0);
                let undone = undone.map(|&j| &*network.propositions[j]).collect::<Vec<_>>().join(", ");
                format!("Stopped at tick {tick}. Undone, and not `permanent`: {undone}.")
            }
            Halt::GoalsReached => format!("Every goal is reached at tick {tick}."),
            Halt::Stuck => format!("Nothing can fire after tick {tick}: {reason}. Not reached: {open}."),
        })
    }
}

impl ActionSet {
    pub fn describe_condition(&self, rule: &Rule) -> String {
        let list_names = |expected| {
            self.list_condition_bits().filter(move |(j, _)| rule.condition.get_symbol(*j) == Some(expected))
        };
        let negated = list_names(false).map(|(_, name)| format!("not {name}"));
        list_names(true).map(|(_, name)| name.to_string()).chain(negated).collect::<Vec<_>>().join(", ")
    }

    /// `a -> b` excites and `a -| b` inhibits.
    pub fn describe_links(&self, links: &Links) -> String {
        let get_name = |x: usize| &self.network.actions[x].name;
        let format_link = |(from, to, sign)| {
            format!("{} {} {}", get_name(from), if sign == Sign::Excite { "->" } else { "-|" }, get_name(to))
        };
        let labels: Vec<String> = links.iter().map(format_link).collect();
        if labels.is_empty() { "no links".into() } else { labels.join(", ") }
    }
}
