//! Learning curves: one run's, or the mean of several with a band.

use plotters::prelude::*;

use super::{
    Area, Dash, DrawResult, FONT, GREY, LEGEND_ROW, PALETTE, draw_legend, draw_title, format_tick,
    render_panels,
};
use crate::experiment::Experiment;
use crate::report::line::Line;
use crate::report::table::Table;
use crate::validation::Result;

pub const MAX_POINTS: usize = 300;
/// A line with no more points than this has a marker on each.
const MAX_MARKED_POINTS: usize = 60;
const PLOT_HEIGHT: u32 = 380;

pub struct Plot {
    pub title: String,
    pub x_label: String,
    pub y_label: String,
    pub lines: Vec<Line>,
    /// Labelled vertical lines.
    pub marks: Vec<(f64, String)>,
}

impl Plot {
    /// Each change of the world is marked.
    pub fn new(experiment: &Experiment, y_label: impl Into<String>, lines: Vec<Line>) -> Self {
        let marks = experiment
            .list_changes()
            .iter()
            .map(|change| (change.epoch.get().into(), change.describe()))
            .collect();
        Self {
            title: String::new(),
            x_label: experiment.get_schema().unit.into(),
            y_label: y_label.into(),
            lines,
            marks,
        }
    }
}

/// The points that [`draw_curves`] draws.
pub fn build_point_table(plots: &[Plot]) -> Table {
    let mut table = Table::new([
        "plot",
        "curve",
        plots.first().map_or("x", |plot| &plot.x_label),
        "value",
        "band_low",
        "band_high",
    ]);
    for (plot, line) in plots.iter().flat_map(|plot| plot.lines.iter().map(move |line| (plot, line))) {
        for point in &line.points {
            table.push(
                [plot.y_label.clone(), line.name.clone()].into_iter().chain(
                    [point.iteration, point.mean, point.low, point.high].map(|value| value.to_string()),
                ),
            );
        }
    }
    table
}

pub fn draw_curves(plots: &[Plot]) -> Result<String> {
    let row_count = plots
        .iter()
        .map(|plot| super::count_legend_rows(plot.lines.iter().map(|line| &*line.name), 720))
        .max()
        .unwrap_or(0);
    render_panels(plots, 1, (720, PLOT_HEIGHT + LEGEND_ROW as u32 * (1 + row_count)), draw_plot)
}

fn draw_plot(area: &Area, plot: &Plot) -> DrawResult {
    draw_title(area, &plot.title)?;
    let (area, below) = area.split_vertically(PLOT_HEIGHT);
    let list_points = || plot.lines.iter().flat_map(|line| &line.points);
    let end = list_points()
        .map(|point| point.iteration)
        .chain(plot.marks.iter().map(|(x, _)| *x))
        .fold(2.0, f64::max);
    let lowest = list_points().map(|point| point.mean).fold(0.0, f64::min);
    let highest = list_points().map(|point| point.high).fold(lowest + 1e-3, f64::max);
    let top = highest + 0.08 * (highest - lowest);
    let mut builder = ChartBuilder::on(&area);
    builder.margin(15).margin_top(35).margin_right(35).x_label_area_size(45).y_label_area_size(65);
    let mut chart = builder.build_cartesian_2d(0.0..end, lowest..top)?;
    let mut mesh = chart.configure_mesh();
    mesh.x_desc(&plot.x_label)
        .y_desc(&plot.y_label)
        .label_style(FONT)
        .x_labels(8)
        .x_label_formatter(&format_tick)
        .y_label_formatter(&format_tick);
    mesh.max_light_lines(0).bold_line_style(BLACK.mix(0.07)).draw()?;

    for (row, (x, label)) in (0..).zip(&plot.marks) {
        let offset = if *x > 0.7 * end { -8 * label.chars().count() as i32 } else { 5 };
        chart.draw_series([Dash::STYLES[2].create_path(vec![(*x, lowest), (*x, top)], GREY)])?;
        chart.draw_series([
            EmptyElement::at((*x, top)) + Text::new(label.clone(), (offset, 2 + 16 * (row % 3)), FONT)
        ])?;
    }
    let list_styles = || PALETTE.into_iter().cycle().zip(Dash::STYLES.into_iter().cycle());
    for (line, (colour, dash)) in plot.lines.iter().zip(list_styles()) {
        let lower_edge = line.points.iter().map(|point| (point.iteration, point.low.max(lowest)));
        let outline: Vec<_> =
            lower_edge.chain(line.points.iter().rev().map(|point| (point.iteration, point.high))).collect();
        let means: Vec<_> = line.points.iter().map(|point| (point.iteration, point.mean)).collect();
        chart.draw_series([Polygon::new(outline, colour.mix(0.18))])?;
        chart.draw_series(
            means
                .iter()
                .filter(|_| means.len() <= MAX_MARKED_POINTS)
                .map(|point| Circle::new(*point, 3, colour.filled())),
        )?;
        chart.draw_series([dash.create_path(means, colour)])?;
    }
    draw_legend(
        &below,
        plot.lines.iter().zip(list_styles()).map(|(line, (colour, dash))| (line.name.clone(), colour, dash)),
    )
}
