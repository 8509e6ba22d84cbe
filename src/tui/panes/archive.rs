//! An optimizer's archive over its first two descriptors, shaded by fitness.

use crate::evolution::{Archive, ArchiveEntry};
use crate::experiment::format::format_number;
use crate::report::Layer;
use crate::report::archive::compute_axis_ranges;
use crate::tui::keys::MoveDirection;
use crate::tui::pane_writer::PaneWriter;
use crate::tui::theme::TextStyle;

/// Each entry's position, from 0 to 1 on both axes.
fn list_positions(archive: &Archive) -> Vec<[f64; 2]> {
    let bounds = compute_axis_ranges(archive);
    let locate = |entry: &ArchiveEntry, axis: usize| match archive
        .grid
        .as_ref()
        .filter(|grid| axis < grid.bins.len())
    {
        Some(grid) => (grid.find_bin(&entry.descriptor, axis) as f64 + 0.5) / grid.bins[axis] as f64,
        None => (f64::from(entry.descriptor[axis]) - bounds[axis][0]) / (bounds[axis][1] - bounds[axis][0]),
    };
    archive.entries.iter().map(|entry| [0, 1].map(|axis| locate(entry, axis))).collect()
}

/// The nearest entry in a direction from `current`, or without one the fittest entry.
pub fn move_cursor(archive: &Archive, current: Option<usize>, direction: MoveDirection) -> Option<usize> {
    let (positions, indices) = (list_positions(archive), 0..archive.entries.len());
    let Some(from) = current.and_then(|index| positions.get(index)) else {
        return indices.max_by(|&a, &b| archive.entries[a].fitness.total_cmp(&archive.entries[b].fitness));
    };
    let (axis, sign) = match direction {
        MoveDirection::Left => (0, -1.0),
        MoveDirection::Right => (0, 1.0),
        MoveDirection::Down => (1, -1.0),
        MoveDirection::Up => (1, 1.0),
    };
    let measure_advance = |index: usize| sign * (positions[index][axis] - from[axis]);
    let measure_cost =
        |index: usize| measure_advance(index) + 3.0 * (positions[index][1 - axis] - from[1 - axis]).abs();
    indices
        .filter(|&index| measure_advance(index) > 1e-3)
        .min_by(|&a, &b| measure_cost(a).total_cmp(&measure_cost(b)))
        .or(current)
}

pub fn draw(writer: &mut PaneWriter, archive: &Archive, cursor: Option<usize>) {
    let count = archive.entries.len();
    writer.title = archive.compute_score().map_or(format!("Archive of {count}"), |score| {
        format!("Archive, {:.1}% full", 100.0 * score.coverage)
    });
    let mut fitnesses: Vec<f64> = archive.entries.iter().map(|entry| entry.fitness).collect();
    fitnesses.sort_by(f64::total_cmp);
    let (Some(&worst), Some(&best)) = (fitnesses.first(), fitnesses.last()) else { return };
    let height = writer.get_height().saturating_sub(1).min(writer.get_width() / 2).max(1);
    let (width, ramp) = (
        writer.get_width().min(2 * height).max(1),
        writer.get_glyphs().select(['.', '-', '+', '#'], ['░', '▒', '▓', '█']),
    );
    let (left, positions) = (writer.get_width().saturating_sub(width) / 2, list_positions(archive));
    let bins = [0, 1].map(|axis| {
        archive
            .grid
            .as_ref()
            .map_or(f64::INFINITY, |grid| grid.bins.get(axis).map_or(1.0, |&bins| bins as f64))
    });
    let mut order: Vec<usize> = (0..count).collect();
    order.sort_by(|&a, &b| archive.entries[a].fitness.total_cmp(&archive.entries[b].fitness));
    for index in order.into_iter().chain(cursor.filter(|&index| index < count)) {
        let [columns, rows] = [(0, width), (1, height)].map(|(axis, size)| {
            let [first, end] = [-0.5, 0.5].map(|side| {
                (((positions[index][axis] + side / bins[axis]) * size as f64).round() as usize).min(size)
            });
            first.min(size - 1)..end.max(first.min(size - 1) + 1)
        });
        // Shading by rank keeps a few poor entries from making all the others look alike.
        let shade =
            ramp[4 * fitnesses.partition_point(|&fitness| fitness < archive.entries[index].fitness) / count];
        let (symbol, text_style) = if cursor == Some(index) {
            ('@', TextStyle::Selected)
        } else {
            (shade, TextStyle::Layer(Layer::Trail))
        };
        rows.for_each(|row| {
            columns
                .clone()
                .for_each(|column| writer.write_char(left + column, height - 1 - row, symbol, text_style))
        });
    }
    let scale =
        format!("fitness {} {} {}", format_number(worst), String::from_iter(ramp), format_number(best));
    writer.write_at(
        writer.get_width().saturating_sub(scale.chars().count()) / 2,
        height,
        scale,
        TextStyle::Dim,
    );
}
