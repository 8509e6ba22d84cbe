//! Final results: a box for each group of runs, with each run as a point.

use plotters::prelude::*;

use super::{Area, DrawResult, FONT, PALETTE, draw_title, format_tick, render_panels};
use crate::report::statistics::{compute_quantile, sort_values};
use crate::validation::{Result, sanitize_text};

const ROW_HEIGHT: u32 = 64;

pub struct BoxPlot {
    pub title: String,
    pub value_label: String,
    /// Each group's label and values.
    pub groups: Vec<(String, Vec<f64>)>,
}

pub fn draw_box_plots(plots: &[BoxPlot]) -> Result<String> {
    let row_count = plots.iter().map(|plot| plot.groups.len()).max().unwrap_or(0) as u32;
    render_panels(plots, 1, (720, 110 + ROW_HEIGHT * row_count), draw_plot)
}

/// A box spans the quartiles, and its whiskers the whole range. Infinite values are counted in the label.
fn draw_plot(area: &Area, plot: &BoxPlot) -> DrawResult {
    draw_title(area, &plot.title)?;
    let finite = sort_values(
        plot.groups.iter().flat_map(|(_, values)| values).copied().filter(|value| value.is_finite()),
    );
    let (low, high) = (finite.first().copied().unwrap_or(0.0), finite.last().copied().unwrap_or(1.0));
    let padding = ((high - low) * 0.05).max(high.abs() * 1e-3).max(1e-6);
    let mut builder = ChartBuilder::on(area);
    builder.margin(35).margin_bottom(15).x_label_area_size(45);
    let mut chart =
        builder.build_cartesian_2d(low - padding..high + padding, 0.0..plot.groups.len() as f64)?;
    let mut mesh = chart.configure_mesh();
    mesh.disable_y_mesh()
        .x_desc(&plot.value_label)
        .label_style(FONT)
        .x_labels(8)
        .x_label_formatter(&format_tick);
    mesh.max_light_lines(0).bold_line_style(BLACK.mix(0.07)).draw()?;
    for (index, ((label, values), colour)) in plot.groups.iter().zip(PALETTE.into_iter().cycle()).enumerate()
    {
        let (top, sorted) = ((plot.groups.len() - index) as f64, sort_values(values.iter().copied()));
        let [min, first, median, third, max] = [0.0, 0.25, 0.5, 0.75, 1.0]
            .map(|fraction| compute_quantile(&sorted, fraction).min(high + padding));
        let unsolved = match values.iter().filter(|value| value.is_infinite()).count() {
            0 => String::new(),
            count => format!(", {count} unsolved"),
        };
        let y = top - 0.6;
        chart.draw_series([Text::new(
            sanitize_text(&format!("{label} (n = {}{unsolved})", values.len())),
            (low - padding, top - 0.05),
            FONT,
        )])?;
        chart.draw_series(
            [colour.mix(0.2).filled(), colour.stroke_width(1)]
                .map(|style| Rectangle::new([(first, y + 0.22), (third, y - 0.22)], style)),
        )?;
        let strokes =
            [[(min, y), (first, y)], [(third, y), (max, y)], [(median, y - 0.22), (median, y + 0.22)]];
        chart.draw_series(strokes.map(|ends| PathElement::new(ends, colour.stroke_width(2))))?;
        let compute_jitter = |run: usize| 0.3 * ((run as f64 * 0.618).fract() - 0.5);
        chart.draw_series(values.iter().enumerate().filter(|(_, value)| value.is_finite()).map(
            |(run, value)| Circle::new((*value, y + compute_jitter(run)), 3, BLACK.mix(0.7).filled()),
        ))?;
    }
    Ok(())
}
