//! Why the selected action has its level, line by line, and why it fired or did not.

use crate::action_selection::{DebugTarget, Flow, Line};
use crate::tui::cursor::Cursor;
use crate::tui::pane_writer::{PaneWriter, fit_text, join_within_width};
use crate::tui::theme::TextStyle;

const AMOUNT_WIDTH: usize = 6;
const MIN_LABEL_WIDTH: usize = 18;
/// From this width up, the last row lists what the action passes on.
const MIN_OUTFLOW_WIDTH: usize = 70;

pub fn draw(writer: &mut PaneWriter, target: &DebugTarget, flows: &[Flow], action: usize, scroll: Cursor) {
    let ledger = target.compute_breakdown(action, flows);
    writer.title = format!("Ledger of {}", target.get_network().actions[action].name);
    let top = writer.write_paragraph(0, &ledger.why, TextStyle::Strong);
    let outflows = super::flows::list_outflows(target, flows, action);
    let shows_outflows = writer.get_width() >= MIN_OUTFLOW_WIDTH && !outflows.is_empty();
    if shows_outflows {
        let items: Vec<String> =
            outflows.iter().map(|(name, amount)| format!("{amount:+.2} to {name}")).collect();
        let start =
            writer.write_at(0, writer.get_height().saturating_sub(1), "It passes on ", TextStyle::Dim);
        writer.write_at(
            start,
            writer.get_height().saturating_sub(1),
            join_within_width(&items, writer.get_width() - start),
            TextStyle::Plain,
        );
    }
    // A second column is used only if it is needed, since it leaves room for little but the source.
    let rows = writer.get_height().saturating_sub(top + usize::from(shows_outflows)).max(1);
    let describe_briefly =
        |line: &Line| line.source.as_ref().map_or_else(|| line.describe(), |source| format!("from {source}"));
    let min_width =
        ledger.lines.iter().map(|line| describe_briefly(line).len()).fold(MIN_LABEL_WIDTH, usize::max)
            + AMOUNT_WIDTH
            + 2;
    let columns = (ledger.lines.len() + 1).div_ceil(rows).min(writer.get_width() / min_width).max(1);
    let (max_line_count, width) = ((rows * columns).max(3) - 1, writer.get_width() / columns);
    let is_truncated = ledger.lines.iter().any(|line| line.describe().len() + AMOUNT_WIDTH + 2 > width);
    let format_label = |line: &Line| if is_truncated { describe_briefly(line) } else { line.describe() };
    let mut lines: Vec<(f64, String)> =
        ledger.lines.iter().map(|line| (line.amount, format_label(line))).collect();
    if lines.len() > max_line_count {
        // The lines that are scrolled out of view are summed, so that what is shown still adds up.
        let first = scroll.0.min(lines.len() - (max_line_count - 1));
        let shown: Vec<_> = lines.drain(first..first + max_line_count - 1).collect();
        let rest = (lines.iter().map(|(amount, _)| amount).sum(), format!("{} more lines", lines.len()));
        lines = shown.into_iter().chain([rest]).collect();
    }
    let count = lines.len();
    let rows = (count + 1).div_ceil(columns);
    if is_truncated {
        writer.set_title([format!("{}; Tab and z say more", writer.title), writer.title.clone()]);
    }
    for (i, (amount, label)) in lines.into_iter().chain([(ledger.level, "= level".into())]).enumerate() {
        let (number, text_style) = match amount {
            _ if i == count => (format!("{amount:>AMOUNT_WIDTH$.2} "), TextStyle::Accent),
            _ => (format!("{amount:>+AMOUNT_WIDTH$.2} "), super::flows::get_amount_style(amount)),
        };
        let (left, row) = (i / rows * width, top + i % rows);
        let start = writer.write_at(left, row, number, text_style);
        writer.write_at(
            start,
            row,
            fit_text(&label, (left + width).saturating_sub(start)),
            if i == count { text_style } else { TextStyle::Plain },
        );
    }
}
