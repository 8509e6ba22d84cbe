//! Shortest collision-free paths to the goal, by Lazy Theta*: Dijkstra's search, with paths at any angle.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::free_space::FreeSpace;
use super::obstacles::Obstacles;
use crate::sim::geometry::{Bounds, Disc, Point, Segment};

#[derive(Debug)]
pub struct ShortestPaths {
    goal: Disc,
    /// For each cell, the next corner of its path. A cell in the goal may be its own.
    corner: Vec<u32>,
    /// For each cell, the length of its path to the goal's rim, in mm. Negative inside.
    length: Vec<f64>,
}

impl ShortestPaths {
    pub fn new(free_space: &FreeSpace, obstacles: &Obstacles, goal: Disc) -> Self {
        let grid = free_space.grid;
        let between = |a: usize, b: usize| grid.get_centre(a).distance(grid.get_centre(b));
        // Positive numbers sort as their bits do.
        let rank = |length: f64, cell: usize| Reverse(((length + goal.radius).to_bits(), cell as u32));
        let mut corner: Vec<u32> = (0..grid.count_cells() as u32).collect();
        let mut length = vec![f64::INFINITY; grid.count_cells()];
        let mut settled = vec![false; grid.count_cells()];
        let mut queue = BinaryHeap::new();
        for cell in free_space.find_arrival_cells(goal, grid.cell, obstacles) {
            length[cell] = goal.signed_distance(grid.get_centre(cell));
            queue.push(rank(length[cell], cell));
        }
        while let Some(Reverse((_, cell))) = queue.pop() {
            let cell = cell as usize;
            if std::mem::replace(&mut settled[cell], true) {
                continue;
            }
            let mut via = corner[cell] as usize;
            if !is_path_free(free_space, obstacles, cell, via) {
                let steps = grid.list_neighbours(cell).filter(|&next| settled[next]);
                via = steps.min_by(|&a, &b| length[a].total_cmp(&length[b])).unwrap_or(via);
                (corner[cell], length[cell]) = (via as u32, length[via] + between(cell, via));
            }
            for next in grid.list_neighbours(cell).filter(|&next| free_space.is_free(next) && !settled[next])
            {
                let through = length[via] + between(next, via);
                if through < length[next] {
                    (corner[next], length[next]) = (via as u32, through);
                    queue.push(rank(through, next));
                }
            }
        }
        Self { goal, corner, length }
    }

    /// The length of the shortest way to the goal's rim, in mm.
    pub fn measure_length(&self, free_space: &FreeSpace, from: Point) -> f64 {
        let straight = self.goal.signed_distance(from).max(0.0);
        let routed = free_space
            .find_cell_near(from)
            .map(|cell| self.corner[cell] as usize)
            .map(|corner| self.length[corner] + from.distance(free_space.grid.get_centre(corner)));
        routed.filter(|length| length.is_finite()).map_or(straight, |length| length.max(straight))
    }

    /// The corners of that way, from the start into the goal.
    pub fn find_path(&self, free_space: &FreeSpace, from: Point) -> Vec<Point> {
        let next = |&cell: &usize| Some(self.corner[cell] as usize).filter(|&corner| corner != cell);
        let corners = std::iter::successors(free_space.find_cell_near(from), next).skip(1);
        std::iter::once(from).chain(corners.map(|cell| free_space.grid.get_centre(cell))).collect()
    }
}

/// Reroutes the legs of a path that cross discs along two tangents and an arc. The discs overlap no wall or corner.
pub fn detour_around(path: &[Point], discs: &[Disc]) -> Vec<Point> {
    const DEGREES_PER_PIECE: f64 = 5.0;
    let mut route = vec![path[0]];
    for &to in &path[1..] {
        let mut remaining = discs.to_vec();
        let mut from = route[route.len() - 1];
        remaining.sort_by(|a, b| b.at.distance(from).total_cmp(&a.at.distance(from)));
        while let Some(disc) = remaining.pop() {
            let leg = Segment { from, to };
            if leg.distance(disc.at) >= disc.radius {
                continue;
            }
            // +1 passes the disc counter-clockwise.
            let turn = if leg.measure_offset(disc.at) > 0.0 { 1.0 } else { -1.0 };
            let get_half_angle =
                |end: Point| libm::acos((disc.radius / end.distance(disc.at)).min(1.0)).to_degrees();
            let first = (from - disc.at).angle() + turn * get_half_angle(from);
            let last = (to - disc.at).angle() - turn * get_half_angle(to);
            let sweep = ((turn * (last - first) + 90.0).rem_euclid(360.0) - 90.0).max(0.0);
            let piece_count = (sweep / DEGREES_PER_PIECE).ceil().max(1.0);
            let angles =
                (0..=piece_count as u32).map(|piece| first + turn * sweep * f64::from(piece) / piece_count);
            route.extend(angles.map(|angle| disc.at + Point::from_degrees(angle) * disc.radius));
            from = route[route.len() - 1];
        }
        route.push(to);
    }
    route
}

fn is_path_free(free_space: &FreeSpace, obstacles: &Obstacles, a: usize, b: usize) -> bool {
    let line = Segment { from: free_space.grid.get_centre(a), to: free_space.grid.get_centre(b) };
    if obstacles
        .find_in(Bounds::from_segment(line).expand(free_space.robot_radius + free_space.grid.cell))
        .next()
        .is_none()
    {
        return true;
    }
    // Every other cell is enough: what blocks the floor is at least a robot wide.
    let samples = (line.length() / (2.0 * free_space.grid.cell)).ceil();
    (1..samples as u32)
        .all(|i| free_space.is_free(free_space.grid.find_index(line.interpolate(f64::from(i) / samples))))
}
