//! The stepper's menus: breakpoints, and changes that fork the timeline.

use super::Stepper;
use super::seek::{MAX_PREFETCH_TIME, SeekRequest};
use crate::action_selection::{Direction, Edit, EventOverride, Parameter, Rule, RuleEdit, Sign, Unit};
use crate::tui::dialog::Dialog;
use crate::tui::screen::Response;
use crate::validation::{Error, Result};

#[derive(Clone, Copy)]
enum Change {
    Flip,
    Set,
    Link,
    Force,
    MoveGoal,
    Weight,
    Variable,
    Event,
    RuleCondition,
    RuleLink,
    RuleStrength,
}

const LINK_SIGNS: [Option<Sign>; 3] = [Some(Sign::Excite), Some(Sign::Inhibit), None];

impl Stepper {
    pub(super) fn create_breakpoint_menu(&self) -> Dialog {
        let target = self.timeline.get_current();
        let create_entry = |breakpoint| {
            let mark = if self.breakpoints.contains(&breakpoint) { 'x' } else { ' ' };
            (format!("[{mark}] {}", target.describe_breakpoint(breakpoint)), breakpoint)
        };
        Dialog::ask_for_choice(
            "Stop when",
            target.list_breakpoints(self.get_selected_action()).into_iter().map(create_entry),
            |screen: &mut Self, breakpoint| {
                match screen.breakpoints.iter().position(|set| *set == breakpoint) {
                    Some(index) => _ = screen.breakpoints.remove(index),
                    None => screen.breakpoints.push(breakpoint),
                }
                let labels: Vec<String> = screen
                    .breakpoints
                    .iter()
                    .map(|set| screen.timeline.get_current().describe_breakpoint(*set))
                    .collect();
                Ok(Response::ShowMessage(match labels.is_empty() {
                    true => "No breakpoint is set.".into(),
                    false => format!("c goes on, and C back, until {}.", labels.join(", or ")),
                }))
            },
        )
    }

    pub(super) fn create_what_if_menu(&self) -> Dialog {
        let (network, has_robot) =
            (self.timeline.get_current().get_network(), self.timeline.get_current().get_robot().is_some());
        let changes = [
            ("flip a proposition", Change::Flip, true),
            ("change a parameter", Change::Set, true),
            ("change a link from the selected action", Change::Link, true),
            ("force an action", Change::Force, true),
            ("move the goal", Change::MoveGoal, has_robot),
            ("change a goal's weight", Change::Weight, true),
            ("set a variable", Change::Variable, !network.formulas.variable_names.is_empty()),
            ("cause or prevent an event", Change::Event, !network.events.is_empty()),
            ("change the selected rule's condition", Change::RuleCondition, has_robot),
            ("change the selected rule's links", Change::RuleLink, has_robot),
            ("change the selected rule's strength", Change::RuleStrength, has_robot),
        ];
        let entries = changes
            .into_iter()
            .filter(|(.., applies)| *applies)
            .map(|(label, change, _)| (label.into(), change));
        Dialog::ask_for_choice("What if", entries, |screen: &mut Self, change| {
            screen.create_edit_dialog(change).map(Response::ShowDialog)
        })
    }

    fn get_selected_rule(&self) -> Result<&Rule> {
        let selection = self.timeline.get_current().get_robot().and_then(|(config, agent)| {
            self.rules.find_selected_rule(&agent.classifiers, &config.action_set)
        });
        selection.ok_or_else(|| Error::Input("No rule is selected; / changes the filter.".into()))
    }

    /// Each entry has a name, its current value and a key, from which `create_edit` makes an edit with the new value.
    fn create_value_dialog<K: Copy + 'static>(
        title: &str,
        entries: impl Iterator<Item = (String, String, K)>,
        create_edit: fn(K, &str) -> Result<Edit>,
    ) -> Dialog {
        let entries = entries.map(|(name, value, key)| (format!("{name:<6} {value}"), (name, key)));
        Dialog::ask_for_choice(title, entries, move |_: &mut Self, (name, key): (String, K)| {
            let fork = move |screen: &mut Self, text: &str| screen.fork_timeline(create_edit(key, text)?);
            Ok(Response::ShowDialog(Dialog::ask_for_text(&format!("A new value for {name}"), fork)))
        })
    }

    fn create_edit_dialog(&self, change: Change) -> Result<Dialog> {
        let (target, from) = (self.timeline.get_current(), self.get_selected_action());
        let (network, actions) = (target.get_network(), 0..target.get_network().actions.len());
        let edits: Vec<Edit> = match change {
            Change::Flip => (0..if target.get_robot().is_some() {
                network.sensed_count
            } else {
                network.propositions.len()
            })
                .map(Edit::Flip)
                .collect(),
            Change::Force => {
                std::iter::once(from).chain(actions.filter(|&x| x != from)).map(Edit::Force).collect()
            }
            Change::Link => {
                let list_edits = |to| LINK_SIGNS.map(|sign| Edit::Link { from, to, sign });
                actions.filter(|&to| to != from).flat_map(list_edits).collect()
            }
            Change::Event => (0..network.events.len())
                .flat_map(|index| {
                    [EventOverride::Force, EventOverride::Disable].map(|it| Edit::Event(index, it))
                })
                .collect(),
            Change::RuleCondition => {
                let rule = self.get_selected_rule()?;
                let bits = target
                    .get_robot()
                    .into_iter()
                    .flat_map(|(config, _)| config.action_set.list_condition_bits());
                bits.flat_map(|(proposition, _)| {
                    [Some(true), Some(false), None].map(|expected| (proposition, expected))
                })
                .filter(|&(proposition, expected)| rule.condition.get_symbol(proposition) != expected)
                .map(|(proposition, expected)| {
                    Edit::Rule(rule.id, RuleEdit::Symbol { proposition, expected })
                })
                .collect()
            }
            Change::RuleLink => {
                let rule = self.get_selected_rule()?;
                let pairs = rule.links.list_slots().filter(|(.., sign)| *sign == Sign::Excite);
                let has_effect = |edit: &RuleEdit| {
                    let mut edited = rule.clone();
                    edit.apply(&mut edited);
                    edited != *rule
                };
                pairs
                    .flat_map(|(from, to, _)| LINK_SIGNS.map(|sign| RuleEdit::Link { from, to, sign }))
                    .filter(has_effect)
                    .map(|edit| Edit::Rule(rule.id, edit))
                    .collect()
            }
            Change::RuleStrength => {
                let &Rule { id, strength, .. } = self.get_selected_rule()?;
                let fork = move |screen: &mut Self, text: &str| {
                    screen.fork_timeline(Edit::Rule(id, RuleEdit::Strength(text.parse()?)))
                };
                return Ok(Dialog::ask_for_text(
                    &format!("A new strength for rule {id}, now {strength:.2}"),
                    fork,
                ));
            }
            Change::MoveGoal => {
                let fork =
                    |screen: &mut Self, text: &str| screen.fork_timeline(Edit::MoveGoal(text.parse()?));
                return Ok(Dialog::ask_for_text("Move the goal to X,Y", fork));
            }
            Change::Weight => {
                let weights = network.list_goal_names().zip(&target.get_activation().weights).enumerate();
                let entries =
                    weights.map(|(index, (name, weight))| (name.into(), format!("{weight:.2}"), index));
                return Ok(Self::create_value_dialog("Which goal", entries, |goal, text| {
                    Ok(Edit::Weight(goal, text.parse()?))
                }));
            }
            Change::Variable => {
                let entries = target
                    .list_variables()
                    .enumerate()
                    .map(|(index, (name, value))| (name.into(), format!("{value:.2}"), index));
                return Ok(Self::create_value_dialog("Which variable", entries, |index, text| {
                    Ok(Edit::Variable(index, text.parse()?))
                }));
            }
            Change::Set => {
                let mut parameters = target.get_activation().parameters;
                let entries = Parameter::ALL.iter().map(|&it| {
                    (it.to_string(), format!("{:>5}  {}", parameters.get_mut(it).get(), it.describe()), it)
                });
                return Ok(Self::create_value_dialog("Which parameter", entries, |parameter, text| {
                    Ok(Edit::Set(parameter, text.parse()?))
                }));
            }
        };
        Ok(Dialog::ask_for_choice(
            "What if",
            edits.into_iter().map(|edit| (target.describe_edit(edit), edit)),
            Self::fork_timeline,
        ))
    }

    /// The present tick or decision is made again on a new branch, and the old one becomes the other.
    fn fork_timeline(&mut self, edit: Edit) -> Result<Response> {
        let (target, mut branch) = (self.timeline.get_current().clone(), self.timeline.fork(edit)?);
        let ticks = target.estimate_phase_budget().clamp(50, 5000) as usize;
        let get_name =
            |fired: Option<usize>| fired.map_or("nothing", |x| &target.get_network().actions[x].name);
        let outcome = match branch.find_first_difference(&mut self.timeline, ticks) {
            Some((tick, [branch_action, original_action])) => {
                format!(
                    "First difference: at tick {tick} {} fires, not {}.",
                    get_name(branch_action),
                    get_name(original_action)
                )
            }
            None => format!("No firing differs, looking up to {ticks} ticks ahead."),
        };
        self.fork_message = outcome;
        self.other = Some(std::mem::replace(&mut self.timeline, branch));
        (self.seek_request, self.prefetch_time_left) =
            (Some(SeekRequest::Steps(Direction::Forward, Unit::Tick, 1)), MAX_PREFETCH_TIME);
        Ok(Response::None)
    }
}
