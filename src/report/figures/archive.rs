//! An optimizer's archive over its first two descriptors, coloured by fitness.

use plotters::prelude::*;

use super::{FONT, draw_title, format_tick, render_panels};
use crate::evolution::Archive;
use crate::experiment::format::format_number;
use crate::report::archive::compute_axis_ranges;
use crate::validation::Result;

const COLOUR_BAR_STEPS: i32 = 40;

/// From dark blue through green to yellow, with a lightness that only rises.
fn interpolate_colour(fraction: f64) -> RGBColor {
    const STOPS: [[f64; 3]; 3] = [[40.0, 30.0, 110.0], [30.0, 150.0, 135.0], [250.0, 230.0, 40.0]];
    let position = fraction.clamp(0.0, 0.9999) * 2.0;
    let [red, green, blue] = [0, 1, 2].map(|channel| {
        STOPS[position as usize][channel] * (1.0 - position.fract())
            + STOPS[position as usize + 1][channel] * position.fract()
    });
    RGBColor(red as u8, green as u8, blue as u8)
}

/// An archive with a grid is drawn as cells, and any other as points.
pub fn draw_archive(archive: &Archive, title: &str) -> Result<String> {
    let mut entries: Vec<_> = archive.entries.iter().collect();
    entries.sort_by(|a, b| a.fitness.total_cmp(&b.fitness));
    let [worst, best] =
        [entries.first(), entries.last()].map(|entry| entry.map_or(0.0, |entry| entry.fitness));
    let [x_range, y_range] = compute_axis_ranges(archive);
    render_panels(&[()], 1, (700, 620), |area, ()| {
        draw_title(area, title)?;
        let mut builder = ChartBuilder::on(area);
        builder.margin(15).margin_top(40).margin_right(115).x_label_area_size(45).y_label_area_size(65);
        let mut chart = builder.build_cartesian_2d(x_range[0]..x_range[1], y_range[0]..y_range[1])?;
        let mut mesh = chart.configure_mesh();
        mesh.disable_mesh()
            .x_desc("descriptor 0")
            .y_desc("descriptor 1")
            .label_style(FONT)
            .x_labels(7)
            .y_labels(7);
        mesh.x_label_formatter(&format_tick).y_label_formatter(&format_tick).draw()?;
        for entry in &entries {
            let style =
                interpolate_colour((entry.fitness - worst) / (best - worst).max(f64::MIN_POSITIVE)).filled();
            let Some(grid) = &archive.grid else {
                chart.draw_series([Circle::new(
                    (entry.descriptor[0].into(), entry.descriptor[1].into()),
                    3,
                    style,
                )])?;
                continue;
            };
            let find_edge = |axis: usize, [low, high]: [f64; 2], side: usize| match grid.bins.get(axis) {
                Some(&bins) => {
                    low + (high - low) * (grid.find_bin(&entry.descriptor, axis) + side) as f64 / bins as f64
                }
                None => [low, high][side],
            };
            chart.draw_series([Rectangle::new(
                [0, 1].map(|side| (find_edge(0, x_range, side), find_edge(1, y_range, side))),
                style,
            )])?;
        }
        for step in 0..COLOUR_BAR_STEPS {
            let colour = interpolate_colour(1.0 - f64::from(step) / f64::from(COLOUR_BAR_STEPS - 1));
            area.draw(&Rectangle::new([(605, 80 + 11 * step), (625, 92 + 11 * step)], colour.filled()))?;
        }
        [("fitness".into(), (605, 55)), (format_number(best), (631, 80)), (format_number(worst), (631, 508))]
            .into_iter()
            .try_for_each(|(text, at)| area.draw(&Text::new(text, at, FONT)))
    })
}
