//! Each action's level against the threshold: now as a bar, and over the ticks as a sparkline or a chart.

use super::curves::draw_chart;
use crate::action_selection::{Activation, Firing, Network};
use crate::report::{Chart, Layer, Line};
use crate::store::Span;
use crate::tui::cursor::Cursor;
use crate::tui::pane_writer::{PaneWriter, fit_text, measure_max_width};
use crate::tui::theme::TextStyle;

const STATE_WIDTH: usize = 8;
const MAX_BAR_WIDTH: usize = 30;
const MAX_CHARTED_ACTIONS: usize = 4;

/// `history` has the ticks up to the present one. Each is drawn as a fraction of its threshold, or as `*` for a firing.
pub fn draw(
    writer: &mut PaneWriter,
    network: &Network,
    activation: &Activation,
    history: &[Firing],
    selected: Option<usize>,
) {
    let count = network.actions.len();
    let name_width = measure_max_width(network.list_action_names()).min(writer.get_width() * 2 / 5) + 1;
    let available_width = writer.get_width().saturating_sub(name_width + STATE_WIDTH);
    let bar_width = if history.is_empty() { available_width } else { (available_width / 2).max(15) }
        .min(MAX_BAR_WIDTH)
        .min(available_width);
    let shown_history =
        &history[history.len().saturating_sub((available_width - bar_width).saturating_sub(1))..];
    let window = Cursor(selected.or(activation.fired).unwrap_or(0)).get_window(count, writer.get_height());
    let subject = if window.len() < count {
        format!("Actions {}-{} of {count}", window.start + 1, window.end)
    } else {
        "Actions".into()
    };
    let threshold = activation.threshold;
    match selected {
        Some(_) => writer.set_title([
            format!("{subject}: level, threshold | {threshold:.2}, earlier ticks (* fired)"),
            format!("{subject}: threshold | {threshold:.2}, * fired"),
        ]),
        None => writer.title = format!("4. The first action past | {threshold:.0} fires"),
    }
    // The scale is fixed unless a level passes twice theta.
    let full_scale =
        activation.levels.iter().copied().fold(2.0 * activation.parameters.theta.get(), f64::max);
    for (row, action) in window.enumerate() {
        let (state, text_style) = match (activation.fired == Some(action), activation.executable[action]) {
            (true, _) => ("FIRES", TextStyle::Accent),
            (false, true) => ("ready", TextStyle::Plain),
            (false, false) => ("blocked", TextStyle::Dim),
        };
        writer.write_at(
            0,
            row,
            fit_text(&network.actions[action].name, name_width - 1),
            if selected == Some(action) { TextStyle::Selected } else { text_style },
        );
        writer.write_at(name_width, row, state, text_style);
        let (level, cell_count) = (activation.levels[action], bar_width.saturating_sub(6));
        let start = writer.write_at(
            name_width + STATE_WIDTH,
            row,
            format!("{level:>5.*} ", usize::from(level < 999.9)),
            TextStyle::Plain,
        );
        let end = writer.draw_bar(
            start,
            row,
            cell_count,
            level / full_scale,
            if activation.executable[action] { TextStyle::Good } else { TextStyle::Dim },
        );
        writer.write_char(
            start + (threshold / full_scale * cell_count as f64) as usize,
            row,
            '|',
            TextStyle::Strong,
        );
        for (column, firing) in (end + 1..).zip(shown_history) {
            match firing.action == Some(action) {
                true => writer.write_char(column, row, '*', TextStyle::Accent),
                false => writer.write_char(
                    column,
                    row,
                    writer.get_glyphs().get_column_char(firing.levels[action] / firing.threshold),
                    TextStyle::Layer(Layer::Band),
                ),
            }
        }
    }
}

/// The selected action and the strongest other actions. `!` marks the selected action's firings.
pub fn draw_level_chart(writer: &mut PaneWriter, network: &Network, history: &[Firing], selected: usize) {
    let history = &history[history.len().saturating_sub(writer.get_width() / 2)..];
    writer.title = format!("Activation over the ticks; ! where {} fired", network.actions[selected].name);
    let (Some(first), Some(last)) = (history.first(), history.last()) else { return };
    let create_line = |name: &str, get_value: &dyn Fn(&Firing) -> f64| {
        let points = history
            .iter()
            .map(|firing| (firing.tick as f64, get_value(firing)))
            .map(|(iteration, mean)| Span { iteration, low: mean, mean, high: mean });
        Line { name: name.into(), points: points.collect() }
    };
    let mut actions: Vec<usize> = (0..network.actions.len()).collect();
    actions.sort_by(|&a, &b| {
        (b == selected).cmp(&(a == selected)).then(last.levels[b].total_cmp(&last.levels[a]))
    });
    let mut lines: Vec<Line> = actions
        .iter()
        .take(MAX_CHARTED_ACTIONS)
        .map(|&action| create_line(&network.actions[action].name, &|firing| firing.levels[action]))
        .collect();
    lines.insert(1, create_line("threshold", &|firing| firing.threshold));
    let marks = history
        .iter()
        .filter(|firing| firing.action == Some(selected))
        .map(|firing| firing.tick as u32)
        .collect();
    draw_chart(
        writer,
        &Chart {
            lines,
            banded_line: None,
            unit: "tick",
            range: [first.tick as u32, last.tick as u32],
            marks,
            mark_label: "fired",
        },
    );
}
