//! Every individual's fitness, from the best down.

use crate::experiment::format::format_number;
use crate::report::Layer;
use crate::tui::pane_writer::PaneWriter;
use crate::tui::theme::TextStyle;

pub fn draw(writer: &mut PaneWriter, fitnesses: &[f64], diversity: f64) {
    writer.set_title([format!("Population, gene spread {diversity:.2}"), "Population by fitness".into()]);
    let (Some(&best), Some(&worst)) = (fitnesses.first(), fitnesses.last()) else { return };
    let (width, row_count, baseline) =
        (writer.get_width(), writer.get_height().saturating_sub(1), worst.min(0.0));
    for x in 0..width {
        let fitness = fitnesses[x * (fitnesses.len() - 1) / (width - 1).max(1)];
        draw_column(
            writer,
            x..x + 1,
            row_count,
            (fitness - baseline) / (best - baseline).max(f64::MIN_POSITIVE),
            TextStyle::Layer(Layer::Trail),
        );
    }
    let worst = format!("worst {}", format_number(worst));
    writer.write_at(0, row_count, format!("best {}", format_number(best)), TextStyle::Plain);
    writer.write_at(width.saturating_sub(worst.len()), row_count, worst, TextStyle::Plain);
}

/// A vertical bar over the top `row_count` rows.
pub fn draw_column(
    writer: &mut PaneWriter,
    columns: std::ops::Range<usize>,
    row_count: usize,
    fraction: f64,
    text_style: TextStyle,
) {
    let height = fraction * row_count as f64;
    for level in (0..row_count).take_while(|&level| level == 0 || height > level as f64) {
        let symbol = writer.get_glyphs().get_column_char(height - level as f64);
        columns.clone().for_each(|x| writer.write_char(x, row_count - 1 - level, symbol, text_style));
    }
}
