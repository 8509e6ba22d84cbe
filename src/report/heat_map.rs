//! Where a champion spends its time.

use std::sync::Arc;

use crate::experiment::PolicyEvaluator;
use crate::sim::{Grid, Point, World};
use crate::validation::Result;

const TRIAL_COUNT: u64 = 100;
const CELLS_PER_SIDE: f64 = 80.0;

#[derive(Clone, Debug)]
pub struct HeatMap {
    grid: Grid,
    visits: Vec<u32>,
    max_visits: u32,
}

impl HeatMap {
    /// Counts the trials that take place in `world`.
    pub fn from_policy(evaluator: &PolicyEvaluator, world: &Arc<World>) -> Result<Self> {
        let size = world.arena.get_size();
        let grid = Grid::covering(size, size.x.max(size.y) / CELLS_PER_SIDE);
        let mut visits = vec![0_u32; grid.count_cells()];
        evaluator.evaluate_serially(0..TRIAL_COUNT, |arena_index, position| {
            if Arc::ptr_eq(&evaluator.list_worlds()[arena_index], world) {
                visits[grid.find_index(position)] += 1;
            }
        })?;
        Ok(Self { grid, max_visits: visits.iter().copied().max().unwrap_or(0), visits })
    }

    /// From 0 to 1 on a square-root scale, for the most visited cell in a box.
    pub fn get_level(&self, low: Point, high: Point) -> f64 {
        let ((left, bottom), (right, top)) = (self.grid.find_cell(low), self.grid.find_cell(high));
        let rows = (bottom..=top).flat_map(|row| &self.visits[row * self.grid.columns..][left..=right]);
        (f64::from(rows.copied().max().unwrap_or(0)) / f64::from(self.max_visits.max(1))).sqrt()
    }
}
