//! Curves drawn in text, with axes that need no Unicode.

use super::canvas::{Canvas, Layer};
use super::glyphs::Glyphs;
use super::line::Line;
use crate::experiment::format::format_number;
use crate::experiment::{Experiment, Series};
use crate::store::Curves;

/// The columns left of the plot, for the scale.
const MARGIN: usize = 7;

pub struct Chart {
    pub lines: Vec<Line>,
    /// The line whose band is drawn. Drawing them all would hide each line under the others.
    pub banded_line: Option<usize>,
    /// What the horizontal axis counts, and where it begins and ends.
    pub unit: &'static str,
    pub range: [u32; 2],
    /// Positions of events on that axis, and what they are.
    pub marks: Vec<u32>,
    pub mark_label: &'static str,
}

impl Chart {
    pub fn from_run(experiment: &Experiment, curves: &Curves, series: &[Series], width: usize) -> Self {
        let changes = experiment.list_changes().iter().map(|change| change.epoch.get());
        Self {
            lines: curves
                .select_measured(series)
                .into_iter()
                .map(|series| Line::from_run(curves, series, 2 * width))
                .collect(),
            banded_line: Some(0),
            unit: experiment.get_schema().unit,
            range: [1, curves.count_rows()],
            mark_label: "change",
            marks: changes.filter(|&epoch| epoch < curves.count_rows()).collect(),
        }
    }

    pub fn build_legend(&self, glyphs: Glyphs) -> Vec<(char, Layer, &str)> {
        let lines = self.lines.iter().enumerate().map(|(index, line)| {
            (Layer::for_curve(index).get_legend_symbol(glyphs), Layer::for_curve(index), &*line.name)
        });
        lines.chain((!self.marks.is_empty()).then_some(('!', Layer::Axis, self.mark_label))).collect()
    }

    pub fn draw(&self, width: usize, height: usize, glyphs: Glyphs) -> Canvas {
        let mut canvas = Canvas::new(width, height, glyphs);
        let list_points = || self.lines.iter().flat_map(|line| &line.points);
        if width < MARGIN + 4 || height < 3 || list_points().next().is_none() {
            return canvas;
        }
        let (columns, rows) = (width - MARGIN - 1, height - 1);
        let low = list_points().map(|point| point.low).fold(f64::INFINITY, f64::min);
        let high = list_points().map(|point| point.high).fold(low + 1e-6, f64::max);
        let to_x = |iteration: f64| {
            2.0 * (MARGIN + 1) as f64
                + (iteration - f64::from(self.range[0]))
                    / f64::from(self.range[1].saturating_sub(self.range[0]).max(1))
                    * (2 * columns - 1) as f64
        };
        let to_y = |value: f64| (high - value) / (high - low) * (4 * rows - 1) as f64;

        for row in 0..rows {
            canvas.draw_text(MARGIN, row, glyphs.select("|", "│"), Layer::Axis);
            self.marks.iter().for_each(|&epoch| {
                canvas.draw_char((to_x(epoch.into()), 4.0 * row as f64), '!', Layer::Axis)
            });
        }
        let middle_row = (rows - 1) / 2;
        let middle = high - (high - low) * (middle_row as f64 + 0.5) / rows as f64;
        for (row, value) in [(middle_row, middle), (rows - 1, low), (0, high)] {
            canvas.draw_text(0, row, &format!("{:>MARGIN$}", format_number(value)), Layer::Axis);
        }
        let [start, end] = self.range.map(|value| value.to_string());
        canvas.draw_text(MARGIN + 1, rows, &start, Layer::Axis);
        canvas.draw_text(MARGIN + columns.saturating_sub(self.unit.len()) / 2, rows, self.unit, Layer::Axis);
        canvas.draw_text(width.saturating_sub(end.len()), rows, &end, Layer::Axis);
        for (index, line) in self.lines.iter().enumerate() {
            for (point, next) in line.points.iter().zip(line.points.iter().skip(1).chain(line.points.last()))
            {
                let (x, layer) = (to_x(point.iteration), Layer::for_curve(index));
                canvas.draw_line((x, to_y(point.mean)), (to_x(next.iteration), to_y(next.mean)), layer);
                if Some(index) == self.banded_line {
                    canvas.draw_line(
                        (x, to_y(point.low)),
                        (x, to_y(point.high)),
                        if index == 0 && self.lines.len() == 1 { layer } else { Layer::Band },
                    );
                }
            }
        }
        canvas
    }
}
