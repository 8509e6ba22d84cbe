//! Diagrams of an evolved controller and of the links between actions.

use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::{Area, BLUE, Dash, DrawResult, FONT, TITLE_FONT, VERMILION, draw_legend, render_panels};
use crate::action_selection::{ActionSet, Classifiers, Links, Sign};
use crate::evolution::{Controller, ControllerFile};
use crate::report::weights::{build_output_matrix, list_hidden_matrices};
use crate::sim::Point;
use crate::validation::{Result, sanitize_text};

const NODE_RADIUS: f64 = 13.0;
/// The rules shown beside the first network.
const MAX_DRAWN_RULES: usize = 5;

fn to_pixel(at: Point) -> (i32, i32) {
    (at.x.round() as i32, at.y.round() as i32)
}

fn draw_node(area: &Area, at: Point, name: &str, label_at: Point, side: HPos) -> DrawResult {
    area.draw(&Circle::new(to_pixel(at), NODE_RADIUS as i32, WHITE.filled()))?;
    area.draw(&Circle::new(to_pixel(at), NODE_RADIUS as i32, BLACK.stroke_width(2)))?;
    area.draw(&Text::new(
        sanitize_text(name),
        to_pixel(label_at),
        TextStyle::from(FONT).pos(Pos::new(side, VPos::Center)),
    ))
}

fn get_link_style(sign: Sign) -> (RGBColor, Dash) {
    if sign == Sign::Excite { (BLUE, Dash::SOLID) } else { (VERMILION, Dash::STYLES[1]) }
}

fn draw_sign_legend(area: &Area, names: [&str; 2]) -> DrawResult {
    let below = area.split_vertically(area.dim_in_pixel().1 - 28).1;
    draw_legend(
        &below,
        names
            .into_iter()
            .zip([Sign::Excite, Sign::Inhibit])
            .map(|(name, sign)| (name.into(), get_link_style(sign).0, get_link_style(sign).1)),
    )
}

/// A line's width shows the size of its weight. For a radial unit, the lines from the sensors show its centre.
pub fn draw_neural_network(controller: &Controller, input_names: &[String]) -> Result<String> {
    let file = ControllerFile::from(controller);
    let mut layers = list_hidden_matrices(&file);
    layers.push(build_output_matrix(&file));
    let left =
        50.0 + 8.0 * input_names.iter().map(|name| name.chars().count()).max().unwrap_or(0).min(60) as f64;
    let (width, height) = (
        left + 120.0 + 230.0 * layers.len().max(2) as f64,
        90.0 + 38.0 * layers.iter().map(Vec::len).fold(input_names.len().max(6), usize::max) as f64,
    );
    let locate = |depth: usize, index: usize, count: usize| {
        Point::new(
            left + (width - left - 120.0) * depth as f64 / layers.len() as f64,
            45.0 + (height - 90.0) * (index as f64 + 0.5) / count as f64,
        )
    };
    render_panels(&[()], 1, (width as u32, height as u32), |area, ()| {
        for (depth, units) in layers.iter().enumerate() {
            let scale = units.iter().flatten().fold(1e-6, |largest: f32, weight| largest.max(weight.abs()));
            for (index, weights) in units.iter().enumerate() {
                for (source, weight) in weights.iter().map(|weight| weight / scale).enumerate() {
                    let (colour, Dash(stroke, gap)) =
                        get_link_style(if weight >= 0.0 { Sign::Excite } else { Sign::Inhibit });
                    let style = colour
                        .mix(0.25 + 0.75 * f64::from(weight.abs()))
                        .stroke_width(1 + (4.0 * weight.abs()) as u32);
                    let ends = [locate(depth, source, weights.len()), locate(depth + 1, index, units.len())]
                        .map(to_pixel);
                    area.draw(&plotters::element::DashedPathElement::new(ends, stroke, gap, style))?;
                }
            }
        }
        let label_offset = Point::new(NODE_RADIUS + 8.0, 0.0);
        for (index, name) in input_names.iter().enumerate() {
            let at = locate(0, index, input_names.len());
            draw_node(area, at, name, at - label_offset, HPos::Right)?;
        }
        for (depth, units) in (1..layers.len()).zip(&layers) {
            (0..units.len()).map(|index| (index, locate(depth, index, units.len()))).try_for_each(
                |(index, at)| draw_node(area, at, &(index + 1).to_string(), at, HPos::Center),
            )?;
        }
        for (index, name) in ["left wheel", "right wheel"].into_iter().enumerate() {
            draw_node(
                area,
                locate(layers.len(), index, 2),
                name,
                locate(layers.len(), index, 2) + label_offset,
                HPos::Left,
            )?;
        }
        let omitted =
            if controller.topology.is_recurrent() { "; recurrent weights are not drawn" } else { "" };
        area.draw(&Text::new(format!("{}{omitted}", controller.topology.get_label()), (20, 14), TITLE_FONT))?;
        draw_sign_legend(area, ["positive weight", "negative weight"])
    })
}

/// The first network, then the links of the rules that have won most often.
pub fn draw_action_networks(action_set: &ActionSet, rules: &Classifiers) -> Result<String> {
    let mut winners: Vec<_> = rules.rules.iter().filter(|rule| rule.wins > 0).collect();
    winners.sort_by_key(|rule| std::cmp::Reverse(rule.wins));
    let mut panels = vec![("first network".to_owned(), String::new(), &action_set.first_links)];
    for rule in winners.into_iter().take(MAX_DRAWN_RULES) {
        panels.push((
            format!("rule {}, {} wins", rule.id, rule.wins),
            action_set.describe_condition(rule),
            &rule.links,
        ));
    }
    let side = 400 + 12 * action_set.network.actions.len() as u32;
    render_panels(&panels, 3, (side, side), |area, (title, condition, links)| {
        area.draw(&Text::new(title.clone(), (20, 12), TITLE_FONT))?;
        for (i, words) in condition.split(", ").collect::<Vec<_>>().chunks(3).enumerate() {
            area.draw(&Text::new(words.join(", "), (20, 36 + 17 * i as i32), FONT))?;
        }
        draw_action_ring(area, action_set, links, side.into())?;
        draw_sign_legend(area, ["excites", "inhibits"])
    })
}

fn draw_action_ring(area: &Area, action_set: &ActionSet, links: &Links, side: f64) -> DrawResult {
    let get_direction =
        |x: usize| Point::from_degrees(360.0 * x as f64 / links.count_actions() as f64 - 135.0);
    let locate =
        |x: usize| Point::new(side / 2.0, side / 2.0 + 20.0) + get_direction(x) * (side / 2.0 - 90.0);
    for (from, to, sign) in links.iter() {
        let along = (locate(to) - locate(from)) * (1.0 / locate(to).distance(locate(from)));
        let across = Point::new(-along.y, along.x);
        // Each direction and sign has its own offset, so that arrows do not overlap.
        let offset = across * if sign == Sign::Excite { 4.0 } else { 12.0 };
        let (start, end) = (
            locate(from) + along * (NODE_RADIUS + 4.0) + offset,
            locate(to) - along * (NODE_RADIUS + 12.0) + offset,
        );
        let (colour, dash) = get_link_style(sign);
        area.draw(&dash.create_path(vec![to_pixel(start), to_pixel(end)], colour))?;
        let tip = if sign == Sign::Excite { along * 9.0 } else { along * 3.0 + across * 5.0 };
        let other_tip = if sign == Sign::Excite { tip } else { along * 3.0 - across * 5.0 };
        let head = [end + across * 5.0, end + tip, end + other_tip, end - across * 5.0];
        area.draw(&Polygon::new(head.map(to_pixel), colour))?;
    }
    for (x, name) in action_set.network.list_action_names().enumerate() {
        draw_node(area, locate(x), name, locate(x) + get_direction(x) * (NODE_RADIUS + 22.0), HPos::Center)?;
    }
    Ok(())
}
