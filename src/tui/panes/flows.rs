//! The activation that passes between actions in one tick: from the selected action by name, and all of it as a matrix.

use crate::action_selection::{DebugTarget, Flow, Source};
use crate::tui::cursor::Cursor;
use crate::tui::pane_writer::{PaneWriter, fit_text, measure_max_width};
use crate::tui::theme::TextStyle;

const CELL_WIDTH: usize = 6;

/// What each action receives from `source`.
fn sum_outflows(flows: &[Flow], source: usize, action_count: usize) -> Vec<f64> {
    let mut totals = vec![0.0; action_count];
    for flow in flows.iter().filter(|flow| matches!(flow.source, Source::Link { from, .. } | Source::Wired { from, .. } if from == source)) {
        totals[flow.to] += flow.amount;
    }
    totals
}

/// The name of each action that `source` affects, and the amount, the largest first.
pub fn list_outflows<'a>(target: &'a DebugTarget, flows: &[Flow], source: usize) -> Vec<(&'a str, f64)> {
    let amounts = sum_outflows(flows, source, target.get_network().actions.len());
    let mut outflows: Vec<_> =
        target.get_network().list_action_names().zip(amounts).filter(|(_, amount)| *amount != 0.0).collect();
    outflows.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
    outflows
}

pub fn get_amount_style(amount: f64) -> TextStyle {
    if amount < 0.0 { TextStyle::Bad } else { TextStyle::Good }
}

pub fn draw_outflows(writer: &mut PaneWriter, target: &DebugTarget, flows: &[Flow], selected: usize) {
    let actions = &target.get_network().actions;
    writer.set_title([format!("What {} passes on", actions[selected].name), "What it passes on".into()]);
    let outflows = list_outflows(target, flows, selected);
    for (row, (name, amount)) in outflows.iter().enumerate() {
        let start = writer.write_at(0, row, format!("{amount:>+6.2} "), get_amount_style(*amount));
        writer.write_at(
            start,
            row,
            fit_text(name, writer.get_width().saturating_sub(start)),
            TextStyle::Plain,
        );
    }
    if outflows.is_empty() {
        writer.write_at(0, 0, "Nothing in this tick.", TextStyle::Dim);
    }
}

pub fn draw_matrix(writer: &mut PaneWriter, target: &DebugTarget, flows: &[Flow], selected: usize) {
    writer.title = "Flows, from each row to each column".into();
    let (network, count) = (target.get_network(), target.get_network().actions.len());
    let left = (measure_max_width(network.list_action_names()) + 4).min(writer.get_width() / 2);
    let columns = Cursor(selected).get_window(count, writer.get_width().saturating_sub(left) / CELL_WIDTH);
    for (position, target) in columns.clone().enumerate() {
        writer.write_at(
            left + position * CELL_WIDTH,
            0,
            format!("{:>CELL_WIDTH$}", target + 1),
            TextStyle::Dim,
        );
    }
    for (row, source) in (1..).zip(Cursor(selected).get_window(count, writer.get_height().saturating_sub(1)))
    {
        let label = fit_text(&format!("{:>3} {}", source + 1, network.actions[source].name), left);
        writer.write_at(0, row, label, if source == selected { TextStyle::Accent } else { TextStyle::Plain });
        for (position, &amount) in sum_outflows(flows, source, count)[columns.clone()].iter().enumerate() {
            let (text, text_style) = if amount == 0.0 {
                ("·".into(), TextStyle::Dim)
            } else {
                (format!("{amount:+.1}"), get_amount_style(amount))
            };
            writer.write_at(left + position * CELL_WIDTH, row, format!("{text:>CELL_WIDTH$}"), text_style);
        }
    }
}
