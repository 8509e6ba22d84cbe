//! What a neural controller and its task compute in one step: inputs, hidden units, variables and fitness terms.

use super::Pane;
use super::population::draw_column;
use crate::experiment::format::format_number;
use crate::experiment::{PolicyState, StepRecord, Trajectory};
use crate::tui::pane_writer::{PaneWriter, fit_text, measure_max_width, wrap_text};
use crate::tui::theme::TextStyle;

const NUMBER_WIDTH: usize = 6;

pub fn draw(writer: &mut PaneWriter, pane: Pane, trajectory: &Trajectory, step: &StepRecord) {
    let PolicyState::Network { inputs, units, variables, terms, fitness } = &step.policy_state else {
        return;
    };
    let names = &trajectory.names;
    match pane {
        Pane::Units => draw_units(writer, units),
        Pane::Inputs => {
            writer.title = "Network inputs".into();
            let width = (measure_max_width(names.inputs.iter().map(String::as_str)) + NUMBER_WIDTH + 3)
                .min(writer.get_width());
            let row_count = writer.get_height().max(1);
            for (index, (name, value)) in names
                .inputs
                .iter()
                .zip(inputs)
                .enumerate()
                .take(row_count * (writer.get_width() / width.max(1)))
            {
                let start =
                    write_number(writer, index / row_count * width, index % row_count, (*value).into());
                writer.write_at(
                    start,
                    index % row_count,
                    abbreviate_formula(name, width.saturating_sub(NUMBER_WIDTH + 1)),
                    TextStyle::Dim,
                );
            }
        }
        _ => {
            writer.title = format!("Fitness so far {}", format_number(*fitness));
            let mut row = 0;
            for (name, value) in names.variables.iter().zip(variables).chain(names.terms.iter().zip(terms)) {
                let start = write_number(writer, 0, row, (*value).into());
                for line in wrap_text(
                    &name.split_whitespace().collect::<Vec<_>>().join(" ").replace('(', "( "),
                    writer.get_width().saturating_sub(start),
                ) {
                    writer.write_at(start, row, line.replace("( ", "("), TextStyle::Dim);
                    row += 1;
                }
            }
            if row == 0 {
                writer.write_paragraph(
                    0,
                    "This task is built in, so it has no formula terms.",
                    TextStyle::Dim,
                );
            }
        }
    }
}

/// A formula that is too wide is given by the longest name in it, and its index.
fn abbreviate_formula(formula: &str, width: usize) -> String {
    let longest_name = formula
        .split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
        .rev()
        .max_by_key(|name| name.len())
        .unwrap_or_default();
    let index = formula.rfind('[').filter(|_| formula.ends_with(']')).map_or("", |start| &formula[start..]);
    fit_text(
        &if formula.len() <= width { formula.into() } else { format!("f({longest_name}){index}") },
        width,
    )
}

fn write_number(writer: &mut PaneWriter, column: usize, row: usize, value: f64) -> usize {
    writer.write_at(column, row, format!("{:>NUMBER_WIDTH$} ", format_number(value)), TextStyle::Plain)
}

/// A bar shows a unit's magnitude, up to 1.
fn draw_units(writer: &mut PaneWriter, units: &[f32]) {
    writer.title = format!("{} hidden units", units.len());
    let (width, height) = (writer.get_width().max(1), writer.get_height());
    let get_style = |unit: f32| if unit < 0.0 { TextStyle::Bad } else { TextStyle::Good };
    if units.len() <= height {
        for (row, &unit) in units.iter().enumerate() {
            let start = writer.write_at(0, row, format!("{:>2} ", row + 1), TextStyle::Dim);
            let start = writer.write_at(start, row, format!("{unit:>5.2} "), TextStyle::Plain);
            writer.draw_bar(
                start,
                row,
                width.saturating_sub(start).min(24),
                unit.abs().into(),
                get_style(unit),
            );
        }
        return;
    }
    let (pitch, row_count) = ((width / units.len()).max(1), (height / units.len().div_ceil(width)).max(1));
    for (index, &unit) in units.iter().enumerate() {
        let left = index % width * pitch;
        draw_column(
            &mut writer.slice_rows(index / width * row_count, row_count),
            left..left + pitch - usize::from(pitch > 1),
            row_count,
            unit.abs().into(),
            get_style(unit),
        );
    }
}
