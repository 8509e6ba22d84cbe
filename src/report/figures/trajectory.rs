//! Paths through an arena, to scale.

use plotters::prelude::*;

use super::{
    Area, BLUE, Dash, DrawResult, FONT, GREEN, GREY, ORANGE, TITLE_FONT, VERMILION, draw_legend,
    render_panels,
};
use crate::report::scene::get_path_name;
use crate::report::{Layer, Scene};
use crate::sim::{Disc, Point};
use crate::validation::{Result, sanitize_text};

/// The longer side of the arena, and the margins for labels around it, in pixels.
const SIDE: f64 = 520.0;
const MARGINS: Margins = Margins { left: 70, right: 25, top: 40, bottom: 50, legend: 30 };

struct Margins {
    left: u32,
    right: u32,
    top: u32,
    bottom: u32,
    legend: u32,
}

/// Scenes of one arena, side by side, each under its title.
pub fn draw_trajectories(scenes: &[(String, Scene)]) -> Result<String> {
    let size = scenes.first().map_or(Point::new(1.0, 1.0), |(_, scene)| scene.arena.get_size());
    let pixels = size * (SIDE / size.x.max(size.y));
    let (width, height) = ((pixels.x as u32).max(2), (pixels.y as u32).max(2));
    let Margins { left, right, top, bottom, legend } = MARGINS;
    render_panels(
        scenes,
        2,
        (SIDE as u32 + left + right, height + top + bottom + legend),
        |area, (title, scene)| {
            area.draw(&Text::new(sanitize_text(title), (left as i32, 12), TITLE_FONT))?;
            draw_scene(area, scene, (width, height))
        },
    )
}

fn draw_scene(area: &Area, scene: &Scene, (width, height): (u32, u32)) -> DrawResult {
    let Margins { left, right, top, bottom, .. } = MARGINS;
    let ((area, below), size) = (area.split_vertically(height + top + bottom), scene.arena.get_size());
    let mut builder = ChartBuilder::on(&area);
    builder
        .margin_top(top)
        .margin_right(right + SIDE as u32 - width)
        .x_label_area_size(bottom)
        .y_label_area_size(left);
    let mut chart = builder.build_cartesian_2d(0.0..size.x, 0.0..size.y)?;
    let format_whole = |value: &f64| format!("{value:.0}");
    let mut mesh = chart.configure_mesh();
    mesh.disable_mesh().x_desc("x (mm)").y_desc("y (mm)").label_style(FONT).x_labels(7).y_labels(7);
    mesh.x_label_formatter(&format_whole).y_label_formatter(&format_whole).draw()?;

    let to_coordinates = |path: &[Point]| path.iter().map(|at| (at.x, at.y)).collect::<Vec<_>>();
    let list_circle_points = |disc: Disc| {
        to_coordinates(
            &(0..=72)
                .map(|i| disc.at + Point::from_degrees(5.0 * f64::from(i)) * disc.radius)
                .collect::<Vec<_>>(),
        )
    };
    let create_label =
        |text: &'static str, at: Point| EmptyElement::at((at.x, at.y)) + Text::new(text, (7, -16), FONT);
    let regions = scene.arena.ground_regions.iter();
    let clip = |(x, y): (f64, f64)| (x.clamp(0.0, size.x), y.clamp(0.0, size.y));
    chart.draw_series(regions.map(|region| {
        Polygon::new(
            list_circle_points(Disc { at: region.at, radius: region.radius.get() })
                .into_iter()
                .map(clip)
                .collect::<Vec<_>>(),
            BLACK.mix(0.2),
        )
    }))?;
    for (kind, disc) in &scene.targets {
        chart.draw_series([Polygon::new(list_circle_points(*disc), GREEN.mix(0.25))])?;
        chart.draw_series([create_label(kind.get_name(), disc.at)])?;
    }
    chart.draw_series(scene.cylinders.iter().map(|disc| Polygon::new(list_circle_points(*disc), BLACK)))?;
    chart.draw_series(
        scene
            .lights
            .iter()
            .map(|light| create_label("light", *light) + Cross::new((0, 0), 5, ORANGE.stroke_width(2))),
    )?;
    let get_style = |layer: Layer| match layer {
        Layer::Untrained => (VERMILION, Dash::SOLID),
        Layer::Shortest => (GREY, Dash::STYLES[1]),
        _ => (BLUE, Dash::SOLID),
    };
    chart.draw_series(
        scene
            .paths
            .iter()
            .map(|(layer, path)| get_style(*layer).1.create_path(to_coordinates(path), get_style(*layer).0)),
    )?;
    let walls = scene
        .arena
        .walls
        .iter()
        .map(|wall| to_coordinates(wall))
        .chain([to_coordinates(&scene.list_outer_corners())]);
    chart.draw_series(walls.map(|wall| PathElement::new(wall, BLACK.stroke_width(3))))?;
    chart.draw_series(
        scene.starts.iter().map(|at| create_label("start", *at) + Circle::new((0, 0), 4, BLACK.filled())),
    )?;
    if let Some((robot, radius)) = scene.robot {
        let outline = [
            list_circle_points(Disc { at: robot.at, radius }),
            to_coordinates(&[robot.at, robot.at + Point::from_degrees(robot.heading) * radius]),
        ];
        chart.draw_series(outline.map(|part| PathElement::new(part, BLACK)))?;
    }
    draw_legend(
        &below,
        scene
            .paths
            .iter()
            .map(|(layer, _)| (get_path_name(*layer).to_owned(), get_style(*layer).0, get_style(*layer).1)),
    )
}
