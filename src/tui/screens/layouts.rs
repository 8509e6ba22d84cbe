//! What the lab and the replay share: where their panes go, and the panes that they draw alike.

use ratatui::layout::Rect;

use crate::action_selection::{Agent, GoalTaskConfig};
use crate::experiment::PolicyEvaluator;
use crate::tui::pane_writer::{PaneWriter, wrap_text};
use crate::tui::panes::rules::RuleList;
use crate::tui::panes::{
    HIDDEN, Pane, activation, is_large, links, sensors, split_bottom, split_columns, split_right, split_rows,
    split_top, world,
};
use crate::tui::theme::TextStyle;

/// `overview` is the pane about the whole population, if there is one.
pub fn lay_out_controller(
    area: Rect,
    evaluator: &PolicyEvaluator,
    overview: Option<Pane>,
) -> Vec<(Pane, Rect)> {
    let has_terms = evaluator
        .get_controller()
        .is_some_and(|(task_evaluator, _)| !task_evaluator.task.reductions.is_empty());
    let [arena, curves, sensors, terms, units, inputs, population, facts];
    if is_large(area) {
        let [left, right] = split_right(area, (usize::from(area.width) / 2).min(80));
        [arena, curves] = split_bottom(left, usize::from(area.height) * 7 / 20);
        let [upper, lower] = split_bottom(right, usize::from(area.height) * 7 / 20);
        let [sensing, computing] = split_columns(upper, [1, 1]);
        [sensors, units] = split_top(sensing, sensors::count_rows(evaluator.reads_light()));
        [inputs, terms] = if has_terms { split_rows(computing, [1, 1]) } else { [computing, HIDDEN] };
        [population, facts] = if overview.is_some() { split_columns(lower, [1, 1]) } else { [HIDDEN, lower] };
    } else {
        let [left, right] = split_right(area, usize::from(area.width) * 7 / 20);
        [arena, curves] = split_bottom(left, 6);
        let [upper, rest] = split_top(right, sensors::count_rows(false));
        let [middle, lower] = if overview == Some(Pane::Archive) {
            [HIDDEN, rest]
        } else {
            split_rows(rest, if has_terms { [9, 4] } else { [6, 7] })
        };
        [sensors, inputs] = if evaluator.reads_proximity() { [upper, HIDDEN] } else { [HIDDEN, upper] };
        [terms, units] = if has_terms { [middle, HIDDEN] } else { [HIDDEN, middle] };
        [population, facts] = if overview.is_some() { [lower, HIDDEN] } else { [HIDDEN, lower] };
    }
    let optional = [overview.map(|pane| (pane, population)), has_terms.then_some((Pane::Terms, terms))];
    let first =
        [(Pane::Arena, arena), (Pane::Curves, curves), (Pane::Sensors, sensors), (Pane::Units, units)];
    first
        .into_iter()
        .chain(optional.into_iter().flatten())
        .chain([(Pane::Facts, facts), (Pane::Inputs, inputs)])
        .collect()
}

/// The panes of a goal robot's decision. Returns false for any other pane.
pub fn draw_decision_pane(
    writer: &mut PaneWriter,
    pane: Pane,
    config: &GoalTaskConfig,
    agent: &Agent,
    rules: &RuleList,
) -> bool {
    match pane {
        Pane::World => world::draw_senses(writer, config, agent),
        Pane::Rules => rules.draw(writer, "2. ", config, agent, |_| None),
        Pane::Rewiring => links::draw(writer, config, agent),
        Pane::Activation => {
            activation::draw(writer, &config.action_set.network, &agent.activation, &[], None)
        }
        _ => return false,
    }
    true
}

/// Wrapped, each after its label.
pub fn draw_facts(writer: &mut PaneWriter, first_row: usize, facts: &[(&str, String)]) -> usize {
    let indent = if writer.get_width() >= 50 { 10 } else { 0 };
    let mut row = first_row;
    for (label, value) in facts {
        let lines = wrap_text(
            &if indent == 0 { format!("{label}: {value}") } else { value.clone() },
            writer.get_width() - indent,
        );
        if row + lines.len() <= writer.get_height() {
            writer.write_at(0, row, label, TextStyle::Dim);
            row = writer.write_lines(indent, row, &lines, TextStyle::Plain);
        }
    }
    row
}

/// On the right, the chain of one decision from top to bottom.
pub fn lay_out_goal_robot(area: Rect, evaluator: &PolicyEvaluator) -> Vec<(Pane, Rect)> {
    let action_count =
        evaluator.get_rules().map_or(0, |(config, _)| config.action_set.network.actions.len()).min(8);
    let [left, right] = split_columns(area, if is_large(area) { [2, 3] } else { [28, 51] });
    let [senses, rest] = split_top(right, 2);
    let [arena, sensors, chain, curves, facts];
    if is_large(area) {
        let [upper, lower] = split_bottom(left, 8);
        [arena, sensors] = split_bottom(upper, sensors::count_rows(evaluator.reads_light()));
        [chain, curves] = split_bottom(rest, if area.height >= 44 { 15 } else { 5 });
        facts = lower;
    } else {
        [arena, sensors] = split_bottom(left, sensors::count_rows(false));
        [chain, curves] = split_bottom(rest, 3);
        facts = HIDDEN;
    }
    let [upper, activation] = split_bottom(chain, action_count + 1);
    let [rules, rewiring] = split_bottom(upper, if is_large(area) { 6 } else { 3 });
    vec![
        (Pane::Rules, rules),
        (Pane::Arena, arena),
        (Pane::Curves, curves),
        (Pane::Activation, activation),
        (Pane::Rewiring, rewiring),
        (Pane::Sensors, sensors),
        (Pane::World, senses),
        (Pane::Facts, facts),
    ]
}
