//! Where the robot's centre can be, and which of those positions are connected.

use super::model::Arena;
use super::obstacles::Obstacles;
use super::room::{Candidate, Room, choose_room};
use crate::sim::geometry::{Disc, Grid, Point};
use crate::validation::{Result, bail, ensure};

/// Cells are this fine, in mm, unless the arena would have many more than `PREFERRED_CELL_COUNT` of them.
const MIN_CELL_SIDE: f64 = 4.0;
const PREFERRED_CELL_COUNT: f64 = 250_000.0;
const MAX_CELL_COUNT: usize = 16_000_000;

/// A connected part of the free space.
pub type Region = u32;
const BLOCKED: Region = 0;
const UNLABELLED: Region = Region::MAX;

#[derive(Debug)]
pub struct FreeSpace {
    pub grid: Grid,
    pub robot_radius: f64,
    regions: Vec<Region>,
    /// The regions that trials use, and their cells.
    pub used_regions: Vec<Region>,
    pub used_cells: Vec<u32>,
    /// A position in each of two rooms, if the arena does not say which is meant. The first is used.
    pub ambiguity: Option<[Point; 2]>,
}

impl FreeSpace {
    /// Trials use the regions of the arena's starts, or without starts the room that was drawn.
    pub fn new(arena: &Arena, obstacles: &Obstacles, radius: f64) -> Result<Self> {
        let size = arena.get_size();
        // A cell no wider than the radius cannot straddle a wall.
        let grid = Grid::covering(
            size,
            (size.x * size.y / PREFERRED_CELL_COUNT).sqrt().clamp(MIN_CELL_SIDE, radius),
        );
        ensure!(
            grid.count_cells() <= MAX_CELL_COUNT,
            "size {size} is too large for robot.diameter {}; the limit is {MAX_CELL_COUNT} squares of the robot's radius",
            2.0 * radius
        );
        let regions = mark_blocked_cells(arena, grid, radius);
        let mut space = Self {
            grid,
            robot_radius: radius,
            regions,
            used_regions: Vec::new(),
            used_cells: Vec::new(),
            ambiguity: None,
        };
        let mut candidates = space.label_regions();
        for (index, start) in arena.starts.iter().enumerate() {
            let Some(region) = space.find_region_near(start.at) else {
                bail!("starts[{index}]: the robot has no room to move at {}", start.at);
            };
            space.used_regions.push(region);
        }
        if arena.starts.is_empty() {
            let target = arena.goal.map(|goal| goal.to_disc()).or(arena.get_fixed_zone());
            for region in target.map(|disc| space.find_regions_reaching(disc, obstacles)).unwrap_or_default()
            {
                candidates[region as usize - 1].has_target = true;
            }
            let room = match choose_room(arena, candidates) {
                Some(Room::Unique(room)) => room,
                Some(Room::Ambiguous(rooms)) => {
                    space.ambiguity = Some(rooms.map(|room| space.find_open_point(room.region, obstacles)));
                    rooms[0]
                }
                None => bail!("there is no room for a robot {} mm across", 2.0 * radius),
            };
            space.used_regions.push(room.region);
        }
        space.used_regions.sort_unstable();
        space.used_regions.dedup();
        space.used_cells = (0..grid.count_cells() as u32)
            .filter(|&cell| space.is_used(space.regions[cell as usize]))
            .collect();
        Ok(space)
    }

    /// Flood-fills each region.
    fn label_regions(&mut self) -> Vec<Candidate> {
        let mut candidates = Vec::new();
        let mut frontier = Vec::new();
        for first in 0..self.regions.len() {
            if self.regions[first] != UNLABELLED {
                continue;
            }
            let region = candidates.len() as Region + 1;
            let (mut cell_count, mut last, mut min_column, mut max_column) = (0, first, usize::MAX, 0);
            self.regions[first] = region;
            frontier.push(first);
            while let Some(cell) = frontier.pop() {
                cell_count += 1;
                last = last.max(cell);
                min_column = min_column.min(cell % self.grid.columns);
                max_column = max_column.max(cell % self.grid.columns);
                for next in self.grid.list_neighbours(cell) {
                    if self.regions[next] == UNLABELLED {
                        self.regions[next] = region;
                        frontier.push(next);
                    }
                }
            }
            let row_count = last / self.grid.columns - first / self.grid.columns + 1;
            candidates.push(Candidate {
                region,
                cell_count,
                bounding_cell_count: row_count * (max_column - min_column + 1),
                point: self.grid.get_centre(first),
                has_target: false,
            });
        }
        candidates
    }

    /// A position in a region that is far from obstacles, in whole millimetres.
    fn find_open_point(&self, region: Region, obstacles: &Obstacles) -> Point {
        let cells: Vec<usize> =
            (0..self.regions.len()).filter(|&cell| self.regions[cell] == region).collect();
        let samples = cells.iter().step_by(cells.len().div_ceil(499)).map(|&cell| self.grid.get_centre(cell));
        let best = samples
            .max_by(|a, b| obstacles.measure_distance(*a).total_cmp(&obstacles.measure_distance(*b)))
            .unwrap_or_default();
        Point::new(best.x.round(), best.y.round())
    }

    pub fn is_free(&self, cell: usize) -> bool {
        self.regions[cell] != BLOCKED
    }

    pub fn is_used(&self, region: Region) -> bool {
        self.used_regions.binary_search(&region).is_ok()
    }

    pub fn is_used_at(&self, point: Point) -> bool {
        self.is_used(self.regions[self.grid.find_index(point)])
    }

    /// The free cell at a point, or beside it if the point is so near a wall that its own cell is blocked.
    pub fn find_cell_near(&self, point: Point) -> Option<usize> {
        let own = self.grid.find_index(point);
        let list_ring = |cell| std::iter::once(cell).chain(self.grid.list_neighbours(cell));
        list_ring(own).chain(list_ring(own).flat_map(list_ring)).find(|&cell| self.is_free(cell))
    }

    pub fn find_region_near(&self, point: Point) -> Option<Region> {
        self.find_cell_near(point).map(|cell| self.regions[cell])
    }

    /// The free cells within `margin` of a target from which its centre is in sight.
    pub fn find_arrival_cells(&self, target: Disc, margin: f64, obstacles: &Obstacles) -> Vec<usize> {
        let mut cells = Vec::new();
        self.grid.visit_near_disc(target, margin, |cell| cells.push(cell));
        cells.retain(|&cell| {
            self.is_free(cell) && obstacles.has_line_of_sight(self.grid.get_centre(cell), target.at)
        });
        cells
    }

    pub fn find_regions_reaching(&self, target: Disc, obstacles: &Obstacles) -> Vec<Region> {
        // A target smaller than a cell may contain no cell's centre.
        let margin = (self.grid.cell - target.radius).max(0.0);
        let mut regions: Vec<Region> = self
            .find_arrival_cells(target, margin, obstacles)
            .into_iter()
            .map(|cell| self.regions[cell])
            .collect();
        regions.sort_unstable();
        regions.dedup();
        regions
    }
}

fn mark_blocked_cells(arena: &Arena, grid: Grid, radius: f64) -> Vec<Region> {
    // Each crossing of a solid's outline toggles the rest of its row between floor and solid.
    let mut toggles = vec![false; grid.count_cells()];
    for edge in arena.list_solid_outlines().flat_map(|outline| outline.windows(2)) {
        let (a, b) = (edge[0], edge[1]);
        for row in grid.find_cell(a).1.min(grid.find_cell(b).1)..=grid.find_cell(a).1.max(grid.find_cell(b).1)
        {
            let y = grid.get_cell_centre(0, row).y;
            let column = ((a.x + (y - a.y) / (b.y - a.y) * (b.x - a.x)) / grid.cell).round() as usize;
            if (a.y > y) != (b.y > y) && column < grid.columns {
                toggles[row * grid.columns + column] ^= true;
            }
        }
    }
    let size = arena.get_size();
    let mut regions = Vec::with_capacity(grid.count_cells());
    for (row, toggles) in toggles.chunks(grid.columns).enumerate() {
        let mut is_solid = false;
        for (column, toggle) in toggles.iter().enumerate() {
            is_solid ^= toggle;
            let at = grid.get_cell_centre(column, row);
            let is_inside = at.x.min(size.x - at.x).min(at.y).min(size.y - at.y) >= radius;
            regions.push(if is_inside && !is_solid { UNLABELLED } else { BLOCKED });
        }
    }
    for wall in arena.list_segments() {
        grid.visit_near_segment(wall, radius, |cell| regions[cell] = BLOCKED);
    }
    for disc in arena.list_fixed_cylinders() {
        grid.visit_near_disc(disc, radius, |cell| regions[cell] = BLOCKED);
    }
    regions
}
