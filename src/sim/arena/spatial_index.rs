//! For each cell of a grid, the few obstacles that matter to a robot in it. A cell is analysed on first use.
//!
//! An obstacle that is left out would have added exactly nothing, so the index changes no bit of a result.

use std::sync::{Arc, OnceLock};

use super::free_space::FreeSpace;
use super::grid_choice::{Usage, choose_grid, get_square};
use super::obstacles::{Obstacle, Obstacles};
use super::occlusion::{Occlusion, SIDE_COUNT};
use super::visibility::{can_hide, is_always_hidden};
use crate::sim::geometry::{Bounds, Disc, Grid, Point, Segment};

/// Samples along each side of a cell, for finding where in it a robot can be.
const SAMPLES_PER_SIDE: usize = 8;
/// Beyond this many obstacles in a cell, analysing their pairs would cost more than it saves.
const MAX_ANALYSED: usize = 200;

/// x and y of one end, x and y of the unit direction, and the length.
pub type PackedWall = [f32; 5];
/// x and y of the centre, and the radius.
pub type PackedCylinder = [f32; 3];

pub fn pack_disc(disc: Disc) -> PackedCylinder {
    [disc.at.x, disc.at.y, disc.radius].map(|value| value as f32)
}

fn pack_wall(segment: Segment) -> PackedWall {
    let length = segment.length();
    let direction = (segment.to - segment.from) * (1.0 / length.max(1e-9));
    [segment.from.x, segment.from.y, direction.x, direction.y, length].map(|value| value as f32)
}

#[derive(Debug, Default)]
pub struct Cell {
    pub walls: Box<[PackedWall]>,
    pub cylinders: Box<[PackedCylinder]>,
    pub occlusion: Occlusion,
}

#[derive(Debug)]
pub struct SpatialIndex {
    pub grid: Grid,
    obstacles: Arc<Obstacles>,
    /// Sides of the arena that are listed as walls.
    extra_walls: Vec<Obstacle>,
    reach: f64,
    usage: Usage,
    cells: Vec<OnceLock<Box<Cell>>>,
}

impl SpatialIndex {
    /// `reach` is the distance from the robot's centre within which an obstacle matters. `step_length` is how far
    /// the robot moves between two lookups, and `free_space` is where it does so.
    pub fn new(
        obstacles: Arc<Obstacles>,
        extra_walls: &[Segment],
        free_space: &FreeSpace,
        reach: f64,
        step_length: f64,
        usage: Usage,
    ) -> Self {
        let grid = choose_grid(&obstacles, free_space, reach, step_length, usage);
        let cells = std::iter::repeat_with(OnceLock::new).take(grid.count_cells()).collect();
        let extra_walls = extra_walls.iter().copied().map(Obstacle::Wall).collect();
        // One millimetre more covers the rounding of positions to f32.
        Self { grid, obstacles, extra_walls, reach: reach + 1.0, usage, cells }
    }

    #[inline]
    pub fn get_cell(&self, index: usize) -> &Cell {
        self.cells[index].get_or_init(|| self.analyse_cell(index).into())
    }

    fn analyse_cell(&self, index: usize) -> Cell {
        let square = get_square(&self.grid, index);
        let mut nearby: Vec<Obstacle> = self
            .obstacles
            .find_in(square.expand(self.reach))
            .chain(self.extra_walls.iter().copied())
            .collect();
        let keep_within_reach = |nearby: &mut Vec<Obstacle>, region: Bounds| {
            nearby.retain(|obstacle| obstacle.measure_gap(region) < self.reach);
        };
        keep_within_reach(&mut nearby, square);
        let (horizon, min_clearance, has_random_targets) = match self.usage {
            Usage::NearestPoints { horizon, min_clearance, has_random_targets }
                if nearby.len() <= MAX_ANALYSED =>
            {
                (horizon, min_clearance, has_random_targets)
            }
            _ => return create_cell(&nearby, Occlusion::UNRESTRICTED),
        };
        let region = find_occupiable_region(square, &nearby, min_clearance).unwrap_or(square);
        keep_within_reach(&mut nearby, region);
        let mut hidden_sides = [false; SIDE_COUNT];
        let mut sides = Vec::new();
        let [bottom, right, top, left] = self.obstacles.bounds.list_sides();
        for (index, pair) in [[left, right], [bottom, top]].into_iter().enumerate() {
            let in_reach =
                pair.into_iter().filter(|&side| region.measure_gap(side) < self.reach).map(Obstacle::Wall);
            if in_reach.clone().all(|side| is_always_hidden(side, &nearby, region)) {
                hidden_sides[index] = in_reach.count() > 0;
            } else {
                sides.extend(in_reach.map(|side| (index, side)));
            }
        }
        let (mut hidden, mut nearby): (Vec<Obstacle>, Vec<Obstacle>) = nearby
            .iter()
            .partition(|&&target| !has_random_targets && is_always_hidden(target, &nearby, region));
        // A hidden wall is still needed if it could hide a side, or an obstacle that is kept.
        let mut targets: Vec<Obstacle> = sides.iter().map(|&(_, side)| side).chain(nearby.clone()).collect();
        while let Some(target) = targets.pop() {
            for wall in hidden.extract_if(.., |&mut wall| can_hide(wall, target, region, horizon)) {
                nearby.push(wall);
                targets.push(wall);
            }
        }
        let occlusion = Occlusion::analyse(&mut nearby, &sides, |occluder, target| {
            can_hide(occluder, target, region, horizon)
        });
        create_cell(&nearby, Occlusion { hidden_sides, ..occlusion })
    }
}

fn create_cell(obstacles: &[Obstacle], occlusion: Occlusion) -> Cell {
    let (mut walls, mut cylinders) = (Vec::new(), Vec::new());
    for obstacle in obstacles {
        match *obstacle {
            Obstacle::Wall(segment) => walls.push(pack_wall(segment)),
            Obstacle::Cylinder(disc) => cylinders.push(pack_disc(disc)),
        }
    }
    Cell { walls: walls.into(), cylinders: cylinders.into(), occlusion }
}

/// Encloses every point of the square that is at least `min_clearance` from the obstacles.
fn find_occupiable_region(square: Bounds, obstacles: &[Obstacle], min_clearance: f64) -> Option<Bounds> {
    if obstacles.iter().all(|obstacle| obstacle.measure_gap(square) >= min_clearance) {
        return Some(square);
    }
    let pitch = (square.high.x - square.low.x) / SAMPLES_PER_SIDE as f64;
    let samples = (0..SAMPLES_PER_SIDE * SAMPLES_PER_SIDE).map(|index| {
        square.low
            + Point::new((index % SAMPLES_PER_SIDE) as f64 + 0.5, (index / SAMPLES_PER_SIDE) as f64 + 0.5)
                * pitch
    });
    let threshold = min_clearance - pitch * std::f64::consts::FRAC_1_SQRT_2;
    let occupiable = samples
        .filter(|&sample| obstacles.iter().all(|obstacle| obstacle.measure_distance(sample) >= threshold));
    Bounds::enclosing(occupiable).map(|bounds| bounds.expand(pitch / 2.0))
}
