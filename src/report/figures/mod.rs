//! SVG figures, with labelled axes and the colours of Okabe and Ito, which stay distinct under colour blindness and in greyscale.

mod archive;
mod box_plot;
mod curves;
mod network;
mod trajectory;

use plotters::coord::Shift;
use plotters::prelude::*;

pub use archive::draw_archive;
pub use box_plot::{BoxPlot, draw_box_plots};
pub use curves::{MAX_POINTS, Plot, build_point_table, draw_curves};
pub use network::{draw_action_networks, draw_neural_network};
pub use trajectory::draw_trajectories;

use crate::validation::{Error, Result, sanitize_text};

const BLUE: RGBColor = RGBColor(0, 114, 178);
const VERMILION: RGBColor = RGBColor(213, 94, 0);
const GREEN: RGBColor = RGBColor(0, 158, 115);
const ORANGE: RGBColor = RGBColor(230, 159, 0);
const GREY: RGBColor = RGBColor(110, 110, 110);
const PALETTE: [RGBColor; 7] =
    [BLUE, VERMILION, GREEN, ORANGE, RGBColor(204, 121, 167), RGBColor(86, 180, 233), BLACK];
const FONT: (&str, u32) = ("sans-serif", 16);
const TITLE_FONT: (&str, u32) = ("sans-serif", 18);

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type DrawResult = std::result::Result<(), DrawingAreaErrorKind<std::io::Error>>;

/// Panels of one size in rows of `max_columns`, as an SVG document.
fn render_panels<T>(
    panels: &[T],
    max_columns: usize,
    size: (u32, u32),
    draw: impl Fn(&Area, &T) -> DrawResult,
) -> Result<String> {
    let (columns, rows) = (max_columns.min(panels.len()).max(1), panels.len().div_ceil(max_columns).max(1));
    let mut svg = String::new();
    let root = SVGBackend::with_string(&mut svg, (size.0 * columns as u32, size.1 * rows as u32))
        .into_drawing_area();
    let drawn = root.fill(&WHITE).and_then(|()| {
        root.split_evenly((rows, columns))
            .iter()
            .zip(panels)
            .try_for_each(|(area, panel)| draw(area, panel))?;
        root.present()
    });
    drop(root);
    drawn.map_err(|error| Error::Failed(format!("cannot draw the figure: {error}")))?;
    Ok(svg)
}

fn draw_title(area: &Area, title: &str) -> DrawResult {
    if title.is_empty() { Ok(()) } else { area.draw(&Text::new(sanitize_text(title), (20, 10), TITLE_FONT)) }
}

fn format_tick(value: &f64) -> String {
    ((value * 1e6).round() / 1e6 + 0.0).to_string()
}

/// Where each entry of a legend begins, in pixels.
fn lay_out_legend<'a>(names: impl Iterator<Item = &'a str>, width: u32) -> impl Iterator<Item = (i32, i32)> {
    names.scan((LEGEND_LEFT, 12), move |next, name| {
        let entry_width = 50 + 7 * name.chars().count() as i32;
        let start = if next.0 > LEGEND_LEFT && next.0 + entry_width > width as i32 {
            (LEGEND_LEFT, next.1 + LEGEND_ROW)
        } else {
            *next
        };
        *next = (start.0 + entry_width, start.1);
        Some(start)
    })
}

fn count_legend_rows<'a>(names: impl Iterator<Item = &'a str>, width: u32) -> u32 {
    lay_out_legend(names, width).filter(|(x, _)| *x == LEGEND_LEFT).count() as u32
}

/// Under a plot, where it hides nothing.
fn draw_legend(area: &Area, entries: impl IntoIterator<Item = (String, RGBColor, Dash)>) -> DrawResult {
    let entries: Vec<_> = entries.into_iter().collect();
    for ((name, colour, dash), (x, y)) in
        entries.iter().zip(lay_out_legend(entries.iter().map(|(name, ..)| &**name), area.dim_in_pixel().0))
    {
        area.draw(&dash.create_path(vec![(x, y), (x + 28, y)], *colour))?;
        area.draw(&Text::new(sanitize_text(name), (x + 33, y - 6), FONT))?;
    }
    Ok(())
}

const LEGEND_LEFT: i32 = 60;
const LEGEND_ROW: i32 = 20;

/// The lengths of a line's strokes and gaps, in pixels.
#[derive(Clone, Copy)]
struct Dash(i32, i32);

impl Dash {
    const SOLID: Self = Self(1_000_000, 0);
    const STYLES: [Self; 4] = [Self::SOLID, Self(9, 4), Self(2, 3), Self(16, 4)];

    fn create_path<C>(
        self,
        points: Vec<C>,
        colour: RGBColor,
    ) -> plotters::element::DashedPathElement<std::vec::IntoIter<C>, i32>
    where
        C: Clone,
    {
        plotters::element::DashedPathElement::new(points, self.0, self.1, colour.stroke_width(2))
    }
}
