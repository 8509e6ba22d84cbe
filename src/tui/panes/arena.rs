//! The arena, in its true proportions.

use std::sync::Arc;

use crate::action_selection::Direction;
use crate::evolution::Archive;
use crate::experiment::PolicyEvaluator;
use crate::report::{Scene, View};
use crate::sim::Point;
use crate::tui::keys::{Action, MoveDirection};
use crate::tui::pane_writer::PaneWriter;

pub fn draw(writer: &mut PaneWriter, title: &str, scene: &Scene, view: View) {
    let zoom = view.get_zoom();
    writer.title = if zoom > 1.0 { format!("x{zoom} {title}") } else { title.into() };
    let rows = writer.get_height().saturating_sub(1);
    let canvas = scene.draw(writer.get_width(), rows, view, writer.get_glyphs());
    writer.slice_rows(0, rows).draw_canvas(&canvas);
    writer.draw_legend(&scene.build_legend(writer.get_glyphs()));
}

/// The entries of an archive that has no grid, if their descriptors are positions in the arena.
pub fn list_archive_markers(archive: Option<&Arc<Archive>>, evaluator: &PolicyEvaluator) -> Vec<Point> {
    let has_positions = evaluator
        .get_controller()
        .is_some_and(|(task_evaluator, _)| task_evaluator.task.is_descriptor_a_position());
    let entries = archive
        .filter(|archive| has_positions && archive.grid.is_none())
        .into_iter()
        .flat_map(|archive| &archive.entries);
    entries.map(|entry| Point::new(entry.descriptor[0].into(), entry.descriptor[1].into())).collect()
}

/// Magnifies or pans, and ignores other actions.
pub fn adjust_view(view: &mut View, action: Action, scene: &Scene) {
    let (size, middle) = (scene.arena.get_size(), Point::new(0.5, 0.5));
    let robot = scene.robot.map_or(middle, |(robot, _)| Point::new(robot.at.x / size.x, robot.at.y / size.y));
    match action {
        Action::Magnify(Direction::Forward) => view.zoom_by(2.0),
        Action::Magnify(Direction::Back) => view.zoom_by(0.5),
        Action::Move(MoveDirection::Left) => view.pan(Point::new(-1.0, 0.0), robot),
        Action::Move(MoveDirection::Right) => view.pan(Point::new(1.0, 0.0), robot),
        Action::Move(MoveDirection::Up) => view.pan(Point::new(0.0, 1.0), robot),
        Action::Move(MoveDirection::Down) => view.pan(Point::new(0.0, -1.0), robot),
        _ => {}
    }
}
