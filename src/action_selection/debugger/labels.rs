//! Breakpoints, what-ifs and parameters as text.

use super::edit::{Edit, RuleEdit};
use super::target::{Breakpoint, DebugTarget};
use crate::action_selection::network::file::Parameter;
use crate::action_selection::network::links::Sign;
use crate::action_selection::network::symbolic_world::EventOverride;

impl DebugTarget {
    /// Every breakpoint that can be hit, starting with the firing of one action.
    pub fn list_breakpoints(&self, first: usize) -> Vec<Breakpoint> {
        let network = self.get_network();
        let robot_breakpoints = [Breakpoint::WinnerChanges, Breakpoint::Breeding, Breakpoint::Contact];
        let others = (0..network.actions.len()).filter(|&action| action != first).map(Breakpoint::Fires);
        let propositions =
            if self.get_robot().is_some() { network.sensed_count } else { network.propositions.len() };
        [Breakpoint::Fires(first), Breakpoint::GoalReached]
            .into_iter()
            .chain(robot_breakpoints.into_iter().filter(|_| self.get_robot().is_some()))
            .chain(self.get_robot().is_none().then_some(Breakpoint::GoalLost))
            .chain((0..network.events.len()).map(Breakpoint::Event))
            .chain(others)
            .chain((0..propositions).map(Breakpoint::Changes))
            .collect()
    }

    pub fn describe_breakpoint(&self, breakpoint: Breakpoint) -> String {
        match breakpoint {
            Breakpoint::Fires(action) => format!("{} fires", self.get_network().actions[action].name),
            Breakpoint::Changes(j) => format!("{} changes", self.get_network().propositions[j]),
            Breakpoint::WinnerChanges => "the winning rule changes".into(),
            Breakpoint::Breeding => "the GA runs".into(),
            Breakpoint::Contact => "the robot makes contact".into(),
            Breakpoint::GoalReached => "a goal is reached".into(),
            Breakpoint::GoalLost => "a goal becomes false".into(),
            Breakpoint::Event(index) => {
                format!("the event `{}` occurs", self.get_network().events[index].label)
            }
        }
    }

    /// To follow "what if".
    pub fn describe_edit(&self, edit: Edit) -> String {
        let network = self.get_network();
        let describe_link = |from: usize, to: usize, sign| {
            let verb = match sign {
                Some(Sign::Excite) => "excited",
                Some(Sign::Inhibit) => "inhibited",
                None => "had no link to",
            };
            format!("{} {verb} {}", network.actions[from].name, network.actions[to].name)
        };
        match edit {
            Edit::Flip(j) => format!("{} were {}", network.propositions[j], !self.get_activation().facts[j]),
            Edit::Set(parameter, value) => format!("{parameter} were {value}"),
            Edit::Force(action) => format!("{} were forced", network.actions[action].name),
            Edit::MoveGoal(at) => format!("the goal were at {at}"),
            Edit::Link { from, to, sign } => describe_link(from, to, sign),
            Edit::Weight(goal, weight) => {
                format!("{} had weight {weight}", network.propositions[network.goals[goal]])
            }
            Edit::Variable(index, value) => {
                format!("{} were {value}", network.formulas.variable_names[index])
            }
            Edit::Event(index, EventOverride::Force) => {
                format!("the event `{}` occurred now", network.events[index].label)
            }
            Edit::Event(index, EventOverride::Disable) => {
                format!("the event `{}` no longer occurred", network.events[index].label)
            }
            Edit::Rule(id, RuleEdit::Symbol { proposition, expected }) => {
                let name = &network.propositions[proposition];
                expected.map_or(format!("rule {id} ignored {name}"), |value| {
                    format!("rule {id} required {name} {value}")
                })
            }
            Edit::Rule(id, RuleEdit::Link { from, to, sign }) => {
                format!("in rule {id}, {}", describe_link(from, to, sign))
            }
            Edit::Rule(id, RuleEdit::Strength(strength)) => format!("rule {id} had strength {strength}"),
        }
    }
}

impl Parameter {
    pub fn describe(self) -> &'static str {
        match self {
            Self::Pi => "the mean level of activation",
            Self::Theta => "the threshold for firing",
            Self::Phi => "what a true proposition gives",
            Self::Gamma => "what a goal gives",
            Self::Delta => "what a protected goal takes",
        }
    }
}
