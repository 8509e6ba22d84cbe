//! Chooses the room that the user drew, when walls divide the floor and the arena lists no starts.

use super::model::Arena;
use crate::sim::geometry::{Bounds, Point, is_inside};

/// A region with this many times the area of every other is the room, and the others are leftovers.
const DOMINANT_RATIO: usize = 2;
/// A closed wall that spans this fraction of both sides of the arena is the room's own outline.
const OUTLINE_SPAN: f64 = 0.8;
/// A region whose bounding box is below this fraction of the largest region's area is ignored. A narrow corridor
/// leaves little room for the robot's centre, so its own area would be misleading.
const MIN_AREA_FRACTION: f64 = 0.02;

/// A connected part of the free floor.
#[derive(Clone, Copy, Debug)]
pub struct Candidate {
    pub region: u32,
    pub cell_count: usize,
    /// The cells in its bounding box.
    pub bounding_cell_count: usize,
    /// A point in the region.
    pub point: Point,
    /// Whether the arena's goal or fixed zone can be reached in it.
    pub has_target: bool,
}

pub enum Room {
    Unique(Candidate),
    /// The likeliest first.
    Ambiguous([Candidate; 2]),
}

pub fn choose_room(arena: &Arena, mut candidates: Vec<Candidate>) -> Option<Room> {
    candidates.sort_by_key(|candidate| std::cmp::Reverse(candidate.cell_count));
    let min_cell_count = candidates.first()?.cell_count as f64 * MIN_AREA_FRACTION;
    candidates.retain(|candidate| candidate.bounding_cell_count as f64 >= min_cell_count);
    let rings: Vec<&Vec<Point>> =
        arena.walls.iter().filter(|wall| wall.len() > 3 && wall.first() == wall.last()).collect();
    let spans_arena = |ring: &&Vec<Point>| {
        let size = Bounds::enclosing(ring.iter().copied())
            .map_or(Point::default(), |bounds| bounds.high - bounds.low);
        size.x >= OUTLINE_SPAN * arena.get_size().x && size.y >= OUTLINE_SPAN * arena.get_size().y
    };
    let (outlines, boxes): (Vec<_>, Vec<_>) = rings.into_iter().partition(spans_arena);
    let is_within = |rings: &[&Vec<Point>], point: Point| rings.iter().any(|&ring| is_inside([ring], point));
    if candidates.iter().any(|candidate| is_within(&outlines, candidate.point)) {
        candidates.retain(|candidate| is_within(&outlines, candidate.point));
    }

    let (largest, others) = (candidates[0], &candidates[1..]);
    let (enclosed, open): (Vec<Candidate>, Vec<Candidate>) =
        others.iter().partition(|other| is_within(&boxes, other.point));
    let is_largest_enclosed = is_within(&boxes, largest.point);
    // A single hollow solid on an open floor is either a room without a frame or an obstacle. Its contents tell which.
    if let ([hollow], false, false) =
        (&enclosed[..], is_largest_enclosed, is_within(&outlines, largest.point))
        && let Some(shell) = arena.list_solid_outlines().find(|&ring| is_inside([ring], hollow.point))
    {
        let objects = list_fixed_objects(arena);
        return Some(match objects.iter().filter(|&&object| is_inside([shell], object)).count() {
            0 if !objects.is_empty() => Room::Unique(largest),
            count if count > 0 && count == objects.len() => Room::Unique(*hollow),
            _ => Room::Ambiguous([largest, *hollow]),
        });
    }
    // Closed boxes are obstacles, unless one is larger than the floor around it.
    let is_rival = |other: &&Candidate| DOMINANT_RATIO * other.cell_count > largest.cell_count;
    let rivals: Vec<&Candidate> =
        if is_largest_enclosed { others } else { &open }.iter().filter(is_rival).collect();
    let with_target: Vec<&Candidate> =
        rivals.iter().copied().chain([&largest]).filter(|candidate| candidate.has_target).collect();
    Some(match (&rivals[..], &with_target[..]) {
        ([], _) => Room::Unique(largest),
        (_, [only]) => Room::Unique(**only),
        ([rival, ..], _) if is_largest_enclosed => Room::Ambiguous([**rival, largest]),
        ([rival, ..], _) => Room::Ambiguous([largest, **rival]),
    })
}

fn list_fixed_objects(arena: &Arena) -> Vec<Point> {
    let targets =
        arena.goal.map(|goal| goal.at).into_iter().chain(arena.get_fixed_zone().map(|zone| zone.at));
    let lights = arena.lights.iter().filter_map(|light| light.at);
    targets.chain(lights).chain(arena.list_fixed_cylinders().map(|disc| disc.at)).collect()
}
