//! The proximity sensors as bars, in left and right pairs, and the wheels.

use crate::experiment::StepRecord;
use crate::report::Layer;
use crate::sim::FULL_SCALE;
use crate::tui::pane_writer::PaneWriter;
use crate::tui::theme::TextStyle;

/// A direction, and the indices of its left and right sensors.
const PAIRS: [(&str, [usize; 2]); 4] =
    [("front", [2, 3]), ("slant", [1, 4]), ("side", [0, 5]), ("back", [7, 6])];
const LABEL_WIDTH: usize = 6;
const MAX_COLUMN_WIDTH: usize = 22;
/// Below this a reading is noise, and its bar stays empty so that the screen is not redrawn for it.
const NOISE_FLOOR: f32 = 0.06;

/// The rows that the pane needs, with its border.
pub fn count_rows(reads_light: bool) -> usize {
    if reads_light { 12 } else { 7 }
}

pub fn draw(writer: &mut PaneWriter, step: &StepRecord, reads_light: bool) {
    writer.set_title(["Proximity: 1023 is touching".into(), "Proximity, 0 to 1023".into()]);
    let width = (writer.get_width().saturating_sub(LABEL_WIDTH) / 2).min(MAX_COLUMN_WIDTH);
    let draw_pairs = |writer: &mut PaneWriter,
                      first_row: usize,
                      readings: [f32; 8],
                      format: fn(f32) -> String,
                      layer: Layer| {
        for (row, (label, sensors)) in (first_row..).zip(PAIRS) {
            writer.write_at(0, row, label, TextStyle::Dim);
            for (side, reading) in sensors.map(|sensor| readings[sensor]).into_iter().enumerate() {
                let start = writer.write_at(
                    LABEL_WIDTH + side * width,
                    row,
                    format!("{:>4} ", format(reading)),
                    TextStyle::Plain,
                );
                writer.draw_bar(
                    start,
                    row,
                    width.saturating_sub(6),
                    if reading < NOISE_FLOOR { 0.0 } else { reading.into() },
                    TextStyle::Layer(layer),
                );
            }
        }
    };
    draw_pairs(
        writer,
        1,
        step.readings.proximity,
        |reading| format!("{:.0}", reading * FULL_SCALE),
        Layer::Ray,
    );
    writer.write_at(0, 5, "wheel", TextStyle::Dim);
    for (side, (name, speed)) in ["left", "right"].into_iter().zip(step.wheels).enumerate() {
        writer.write_at(LABEL_WIDTH + side * width, 0, name, TextStyle::Dim);
        let arrows = (if speed < 0.0 { "<" } else { ">" })
            .repeat((speed.abs() * width.saturating_sub(7) as f32).round() as usize);
        writer.write_at(LABEL_WIDTH + side * width, 5, format!("{speed:+.2} {arrows}"), TextStyle::Plain);
    }
    if reads_light && writer.get_height() >= count_rows(true) - 1 {
        writer.write_at(0, 6, "Light, 0 to 1", TextStyle::Plain);
        draw_pairs(writer, 7, step.readings.light, |reading| format!("{reading:.2}"), Layer::Trail);
    }
}
