//! What is true: a network's goals and propositions, or what a robot senses.

use crate::action_selection::{Agent, DebugTarget, GoalState, GoalTaskConfig};
use crate::experiment::format::format_number;
use crate::tui::pane_writer::{PaneWriter, join_within_width};
use crate::tui::theme::TextStyle;

/// Goals come first. A world too large for a row each lists only what is true, with the selected action's needs first.
pub fn draw(writer: &mut PaneWriter, target: &DebugTarget, selected: usize) {
    writer.title = "Goals and facts".into();
    let (network, goals) = (target.get_network(), target.list_goal_states());
    let describe_goal = |&(goal, state): &(usize, GoalState)| match state {
        GoalState::Open => (goal, state.as_str(), TextStyle::Accent),
        GoalState::Reached => (goal, state.as_str(), TextStyle::Good),
        GoalState::Undone => (goal, state.as_str(), TextStyle::Bad),
    };
    let mut facts: Vec<usize> =
        (0..network.propositions.len()).filter(|index| !network.goals.contains(index)).collect();
    let variables: Vec<_> = target
        .list_variables()
        .map(|(name, value)| (format!("{:<8}{name}", format_number(value.into())), TextStyle::Plain))
        .collect();
    if goals.len() + variables.len() + facts.len() > writer.get_height() {
        facts
            .sort_by_key(|index| (!target.is_true(*index), !network.actions[selected].needs.contains(index)));
    }
    let describe_fact = |index: usize| {
        if target.is_true(index) {
            (index, "true", TextStyle::Plain)
        } else {
            (index, "false", TextStyle::Dim)
        }
    };
    let format_line = |(index, state, text_style): (usize, &str, TextStyle)| {
        (format!("{state:<8}{}", network.propositions[index]), text_style)
    };
    let mut lines: Vec<_> = goals.iter().map(describe_goal).map(format_line).collect();
    for ((text, _), weight) in
        lines.iter_mut().zip(&target.get_activation().weights).filter(|(_, weight)| **weight != 1.0)
    {
        *text += &format!(" x{weight:.1}");
    }
    lines.extend(variables.into_iter().chain(facts.into_iter().map(describe_fact).map(format_line)));
    let shown_count =
        if lines.len() > writer.get_height() { writer.get_height().saturating_sub(1) } else { lines.len() };
    for (row, (text, text_style)) in lines.iter().take(shown_count).enumerate() {
        writer.write_line(row, text, *text_style);
    }
    if shown_count < lines.len() {
        writer.write_at(0, shown_count, format!("and {} more", lines.len() - shown_count), TextStyle::Dim);
    }
}

/// The propositions that the rules' conditions can test, and that now hold.
pub fn draw_senses(writer: &mut PaneWriter, config: &GoalTaskConfig, agent: &Agent) {
    writer.title = "1. The robot senses".into();
    let true_bits =
        config.action_set.list_condition_bits().filter(|(index, _)| agent.decision.message >> index & 1 == 1);
    let names: Vec<String> = true_bits.map(|(_, name)| name.to_string()).collect();
    writer.write_paragraph(
        0,
        &join_within_width(&names, writer.get_width() * writer.get_height()),
        TextStyle::Strong,
    );
}
