//! A run's history: sparklines in a small pane, and charts in a large one.

use crate::experiment::format::{format_number, format_percent};
use crate::experiment::{Experiment, Quantity, Series};
use crate::report::{Chart, Layer};
use crate::store::Curves;
use crate::tui::pane_writer::{PaneWriter, measure_max_width};
use crate::tui::theme::TextStyle;

/// The rows that one chart needs, with its axis and legend.
const CHART_ROWS: usize = 7;

pub fn draw(writer: &mut PaneWriter, experiment: &Experiment, curves: &Curves) {
    let schema = experiment.get_schema();
    let measured = schema.charts.iter().map(|spec| curves.select_measured(spec.series));
    let charted: Vec<Vec<Series>> =
        measured.filter(|series| !series.is_empty()).take(writer.get_height() / CHART_ROWS).collect();
    if charted.len() < schema.min_chart_count {
        return draw_sparklines(writer, experiment, curves);
    }
    writer.title = schema.format_title(&charted.concat());
    let row_count = writer.get_height() / charted.len();
    for (index, series) in charted.iter().enumerate() {
        let chart = Chart::from_run(experiment, curves, series, writer.get_width());
        draw_chart(&mut writer.slice_rows(index * row_count, row_count), &chart);
    }
}

pub fn draw_chart(writer: &mut PaneWriter, chart: &Chart) {
    let row_count = writer.get_height().saturating_sub(1);
    let canvas = chart.draw(writer.get_width(), row_count, writer.get_glyphs());
    writer.slice_rows(0, row_count).draw_canvas(&canvas);
    writer.draw_legend(&chart.build_legend(writer.get_glyphs()));
}

/// Curves that share a chart share a scale, and a taller mark is always better.
fn draw_sparklines(writer: &mut PaneWriter, experiment: &Experiment, curves: &Curves) {
    let schema = experiment.get_schema();
    let shown = curves.select_measured(schema.sparklines);
    let get_label =
        |series: &Series| if series.quantity == Quantity::PathRatio { "path/shortest" } else { series.label };
    let left = measure_max_width(shown.iter().map(get_label)) + 8;
    let available_width = writer.get_width().saturating_sub(left);
    let list_values = |series: Series| -> Vec<f64> {
        curves
            .compute_sparkline(series, available_width)
            .into_iter()
            .map(|value| if series.is_lower_better { value.recip() } else { value })
            .collect()
    };
    let find_range = |series: Series| {
        let siblings = schema.find_chart(series).into_iter().flat_map(|chart| chart.series);
        let limit = match series.quantity {
            Quantity::Fraction | Quantity::PathRatio => Some(1.0),
            Quantity::Fitness => experiment.get_max_fitness(),
            Quantity::Score | Quantity::StepCount => None,
        };
        siblings
            .flat_map(|sibling| list_values(*sibling))
            .chain(limit)
            .fold([0.0; 2], |[low, high], value| [value.min(low), value.max(high)])
    };
    for (row, &series) in shown.iter().enumerate() {
        let format_value = |value: f64| match series.quantity {
            Quantity::Fraction => format_percent(value),
            Quantity::PathRatio => format!("{value:.1}x"),
            Quantity::StepCount => format!("{value:.0}"),
            Quantity::Fitness | Quantity::Score => format_number(value),
        };
        writer.write_at(0, row, get_label(&series), TextStyle::Dim);
        writer.write_at(
            left - 8,
            row,
            format!("{:>7}", curves.get_latest(series).map_or("-".into(), format_value)),
            TextStyle::Plain,
        );
        // A curve that is measured at intervals is stretched to the length of the others.
        let (values, length) = (list_values(series), available_width.min(curves.count_rows() as usize));
        let stretched: Vec<f64> = (0..length).map(|index| values[index * values.len() / length]).collect();
        writer.write_at(
            left,
            row,
            writer.get_glyphs().draw_sparkline(&stretched, find_range(series)),
            TextStyle::Layer(Layer::Trail),
        );
        // The mark stands just before the change, so that it does not hide what follows.
        for epoch in experiment
            .list_changes()
            .iter()
            .map(|change| change.epoch.get())
            .filter(|&epoch| epoch < curves.count_rows())
        {
            writer.write_char(
                left + epoch as usize * length / curves.count_rows() as usize - 1,
                row,
                '!',
                TextStyle::Bad,
            );
        }
    }
    let title = schema.format_title(&shown);
    // One scale describes the pane only if all its rows belong to the fitness chart.
    let note = if shown.first() == Some(&Series::BEST) {
        let [low, high] = find_range(Series::BEST).map(format_number);
        format!(", scale {low} to {high}")
    } else {
        "; taller is better".into()
    };
    writer.set_title([format!("{title}{note}"), title]);
    if shown.contains(&Series::FRESH) {
        writer.write_at(0, shown.len(), "fresh: the best one, on trials it never trained on", TextStyle::Dim);
    }
}
