//! What fired in the ticks around the cursor, under the phases of the tick.

use crate::action_selection::{DebugTarget, Firing, Phase};
use crate::tui::pane_writer::{PaneWriter, fit_text, measure_max_width};
use crate::tui::theme::TextStyle;

/// `other` is what fired on the other branch, if there is one.
pub fn draw(writer: &mut PaneWriter, target: &DebugTarget, firings: &[Firing], other: Option<&[Firing]>) {
    let phases =
        if target.get_robot().is_some() { Phase::Sense..=Phase::Pay } else { Phase::Input..=Phase::Act };
    let format_entry = |phase: &Phase| {
        if *phase == target.get_phase() {
            format!("<{}>", phase.as_str().to_uppercase())
        } else {
            phase.to_string()
        }
    };
    let labels: Vec<String> =
        Phase::ALL.iter().filter(|phase| phases.contains(phase)).map(format_entry).collect();
    writer.title = format!("Timeline: {}", labels.join(" "));
    if writer.get_height() > target.get_network().actions.len().max(2) {
        return draw_row_per_action(writer, target, firings, other.unwrap_or(firings));
    }
    draw_in_one_line(&mut writer.slice_rows(0, 1), target, firings);
    if let Some(other) = other {
        draw_in_one_line(&mut writer.slice_rows(1, 1), target, other);
        writer.write_at(0, 1, "other: ", TextStyle::Strong);
    }
}

/// One line, with the present tick in the middle.
fn draw_in_one_line(writer: &mut PaneWriter, target: &DebugTarget, firings: &[Firing]) {
    let format_entry = |firing: &Firing| match firing.action {
        Some(action) => format!("{}:{}", firing.tick, target.get_network().actions[action].name),
        None => firing.tick.to_string(),
    };
    let (past, future) = firings.split_at(firings.partition_point(|firing| firing.tick < target.get_tick()));
    let (present, future) = match future.split_first() {
        Some((first, rest)) if first.tick == target.get_tick() => (format_entry(first), rest),
        _ => (target.get_tick().to_string(), future),
    };
    let mut start = writer.get_width().saturating_sub(measure_max_width([&*present]) + 2) / 2;
    let mut end = writer.write_at(start, 0, format!("[{present}]"), TextStyle::Selected);
    for text in future.iter().map(format_entry) {
        end = if end + 1 + text.len() <= writer.get_width() {
            writer.write_at(end + 1, 0, text, TextStyle::Dim)
        } else {
            writer.get_width()
        };
    }
    for text in past.iter().rev().map(format_entry) {
        let Some(left) = start.checked_sub(measure_max_width([&*text]) + 1) else { break };
        writer.write_at(left, 0, text, TextStyle::Plain);
        start = left;
    }
}

/// A row for each action and a column for each tick. `o` is what the other branch fires in its place.
fn draw_row_per_action(writer: &mut PaneWriter, target: &DebugTarget, firings: &[Firing], other: &[Firing]) {
    let network = target.get_network();
    let name_width = measure_max_width(network.list_action_names()).min(writer.get_width() / 3);
    let columns = writer.get_width().saturating_sub(name_width + 1) as u64;
    let first = target.get_tick().saturating_sub(columns / 2).max(1);
    let to_column =
        |tick: u64| tick.checked_sub(first).map_or(usize::MAX, |offset| name_width + 1 + offset as usize);
    for (row, name) in network.list_action_names().enumerate() {
        writer.write_at(0, row + 1, fit_text(name, name_width), TextStyle::Plain);
        writer.write_char(to_column(target.get_tick()), row + 1, '│', TextStyle::Accent);
    }
    for Firing { tick, .. } in firings.iter().filter(|firing| firing.tick >= first && firing.tick % 10 == 0) {
        writer.write_at(to_column(*tick), 0, format!("'{tick}"), TextStyle::Dim);
    }
    for (branch, symbol) in [(other, 'o'), (firings, '#')] {
        for (tick, action) in branch.iter().filter_map(|firing| Some((firing.tick, firing.action?))) {
            let text_style = [TextStyle::Good, TextStyle::Selected, TextStyle::Dim]
                [(tick.cmp(&target.get_tick()) as i8 + 1) as usize];
            writer.write_char(to_column(tick), action + 1, symbol, text_style);
        }
    }
}
