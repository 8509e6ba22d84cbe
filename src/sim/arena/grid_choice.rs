//! Chooses the size of a spatial index's cells, which affects only the speed. Small cells hold fewer obstacles, and
//! robots leave them more often.

use std::f64::consts::GOLDEN_RATIO;

use super::free_space::FreeSpace;
use super::obstacles::Obstacles;
use crate::sim::geometry::{Bounds, Grid};

/// The smallest side of a cell, in mm.
const MIN_CELL_SIDE: f64 = 16.0;
/// Few enough for a cell's index to be exact in `f32`, and for their table to be small.
const MAX_CELL_COUNT: usize = 1 << 20;
/// Bounds the time that one sample takes.
const MAX_COUNTED_OBSTACLES: usize = 2000;
const SAMPLE_COUNT: usize = 64;
const VECTOR_LANES: usize = 8;
/// Processor cycles for one step of one vector, as estimated from profiles.
const OBSTACLE_COST: f64 = 30.0;
const PAIR_COST: f64 = 4.0;
const LOOKUP_COST: f64 = 20.0;
const RELOAD_COST: f64 = 100.0;
const RELOAD_COST_PER_OBSTACLE: f64 = 12.0;
/// The analysis of one obstacle in one cell, spread over the steps of a usual run.
const ANALYSIS_COST: f64 = 0.001;

/// What the robot does with the obstacles of a cell.
#[derive(Clone, Copy, Debug)]
pub enum Usage {
    /// Measures their nearest points, up to a gap of `horizon`. Its centre is at least `min_clearance` from each.
    /// With `has_random_targets`, a wall may hide a cylinder that the index does not know.
    NearestPoints { horizon: f64, min_clearance: f64, has_random_targets: bool },
    /// Casts rays at them.
    Rays,
}

/// `reach` and `step_length` are those of the index, in mm.
pub fn choose_grid(
    obstacles: &Obstacles,
    free_space: &FreeSpace,
    reach: f64,
    step_length: f64,
    usage: Usage,
) -> Grid {
    let size = obstacles.bounds.high;
    let estimate_cost = |grid: &Grid| {
        let count_near = |sample: usize| {
            // Multiples of the golden ratio spread evenly, whatever the length of a row of cells.
            let index = (sample as f64 * GOLDEN_RATIO).fract() * free_space.used_cells.len() as f64;
            let point = free_space.grid.get_centre(free_space.used_cells[index as usize] as usize);
            let square = get_square(grid, grid.find_index(point));
            let near = obstacles.find_in(square.expand(reach)).take(MAX_COUNTED_OBSTACLES);
            near.filter(|obstacle| obstacle.measure_gap(square) < reach).count() as f64
        };
        let mut counts: Vec<f64> = (0..SAMPLE_COUNT).map(count_near).collect();
        counts.sort_by(f64::total_cmp);
        // A vector pays for its busiest lane.
        let busiest = counts[counts.len() * VECTOR_LANES / (VECTOR_LANES + 1)];
        let mean = counts.iter().sum::<f64>() / counts.len() as f64;
        let pair_count = if matches!(usage, Usage::Rays) { 0.0 } else { busiest * busiest };
        let reload_count = VECTOR_LANES as f64 * (step_length / grid.cell).min(1.0);
        let grid_cost = LOOKUP_COST
            + reload_count * (RELOAD_COST + RELOAD_COST_PER_OBSTACLE * mean)
            + ANALYSIS_COST * grid.count_cells() as f64 * (1.0 + mean);
        OBSTACLE_COST * busiest
            + PAIR_COST * pair_count
            + if grid.count_cells() > 1 { grid_cost } else { 0.0 }
    };
    let whole = Grid::covering(size, size.x.max(size.y));
    let sides = std::iter::successors(Some(MIN_CELL_SIDE.max(reach / 8.0)), |side| Some(side * 1.4));
    let grids = sides.take_while(|&side| side < whole.cell).map(|side| Grid::covering(size, side));
    let mut best = (f64::INFINITY, whole);
    for grid in grids.filter(|grid| grid.count_cells() <= MAX_CELL_COUNT).chain([whole]) {
        match estimate_cost(&grid) {
            cost if cost < best.0 => best = (cost, grid),
            // Larger cells would take long to sample, and are no better.
            cost if cost > 2.0 * best.0 => break,
            _ => {}
        }
    }
    best.1
}

/// One millimetre more than a cell covers the rounding of positions to `f32`.
pub fn get_square(grid: &Grid, index: usize) -> Bounds {
    let centre = grid.get_centre(index);
    Bounds { low: centre, high: centre }.expand(grid.cell / 2.0 + 1.0)
}
