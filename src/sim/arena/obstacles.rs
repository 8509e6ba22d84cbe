//! Exact queries on an arena's inner walls and fixed cylinders, one point at a time.

use rstar::{AABB, PointDistance, RTree, RTreeObject};

use super::model::Arena;
use crate::sim::geometry::{Bounds, CONTACT_TOLERANCE, Disc, Point, Segment};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Obstacle {
    Wall(Segment),
    Cylinder(Disc),
}

impl Obstacle {
    /// The obstacle as a segment, and the distance from that segment to its surface.
    pub fn to_capsule(self) -> (Segment, f64) {
        match self {
            Self::Wall(segment) => (segment, 0.0),
            Self::Cylinder(disc) => (Segment { from: disc.at, to: disc.at }, disc.radius),
        }
    }

    pub fn measure_distance(self, point: Point) -> f64 {
        let (axis, radius) = self.to_capsule();
        axis.distance(point) - radius
    }

    pub fn measure_gap(self, bounds: Bounds) -> f64 {
        let (axis, radius) = self.to_capsule();
        bounds.measure_gap(axis) - radius
    }

    pub fn find_nearest_point(self, point: Point) -> Point {
        match self {
            Self::Wall(segment) => segment.find_nearest_point(point),
            Self::Cylinder(disc) => {
                disc.at + (point - disc.at) * (disc.radius / disc.at.distance(point).max(1e-9))
            }
        }
    }

    pub fn blocks(self, ray: Segment) -> bool {
        match self {
            Self::Wall(segment) => segment.blocks(ray),
            Self::Cylinder(disc) => ray.distance(disc.at) < disc.radius - CONTACT_TOLERANCE,
        }
    }

    pub fn is_wall(self) -> bool {
        matches!(self, Self::Wall(_))
    }
}

fn to_envelope(bounds: Bounds) -> AABB<[f64; 2]> {
    AABB::from_corners(bounds.low.into(), bounds.high.into())
}

impl RTreeObject for Obstacle {
    type Envelope = AABB<[f64; 2]>;

    fn envelope(&self) -> Self::Envelope {
        let (axis, radius) = self.to_capsule();
        to_envelope(Bounds::from_segment(axis).expand(radius))
    }
}

impl PointDistance for Obstacle {
    fn distance_2(&self, point: &[f64; 2]) -> f64 {
        self.measure_distance((*point).into()).max(0.0).powi(2)
    }
}

#[derive(Debug)]
pub struct Obstacles {
    pub bounds: Bounds,
    tree: RTree<Obstacle>,
}

impl Obstacles {
    /// Walls that lie on the arena's border are left out, as the border is implied.
    pub fn new(arena: &Arena) -> Self {
        let size = arena.get_size();
        let is_on_border = |Segment { from, to }: &Segment| {
            (from.x == to.x && [0.0, size.x].contains(&from.x))
                || (from.y == to.y && [0.0, size.y].contains(&from.y))
        };
        let walls = arena.list_segments().filter(|segment| !is_on_border(segment)).map(Obstacle::Wall);
        let all = walls.chain(arena.list_fixed_cylinders().map(Obstacle::Cylinder)).collect();
        Self { bounds: arena.get_bounds(), tree: RTree::bulk_load(all) }
    }

    pub fn len(&self) -> usize {
        self.tree.size()
    }

    /// Those whose bounding boxes intersect `bounds`.
    pub fn find_in(&self, bounds: Bounds) -> impl Iterator<Item = Obstacle> {
        self.tree.locate_in_envelope_intersecting(to_envelope(bounds)).copied()
    }

    pub fn iterate_by_distance(&self, point: Point) -> impl Iterator<Item = Obstacle> {
        self.tree.nearest_neighbor_iter(point.into()).copied()
    }

    /// To the nearest inner wall or fixed cylinder.
    pub fn measure_inner_distance(&self, point: Point) -> f64 {
        self.tree
            .nearest_neighbor(point.into())
            .map_or(f64::INFINITY, |nearest| nearest.measure_distance(point))
    }

    /// To the nearest wall, fixed cylinder or side of the arena.
    pub fn measure_distance(&self, point: Point) -> f64 {
        let far = self.bounds.high - point;
        self.measure_inner_distance(point).min(point.x).min(point.y).min(far.x).min(far.y)
    }

    pub fn find_blockers(&self, from: Point, to: Point) -> impl Iterator<Item = Obstacle> {
        let ray = Segment { from, to };
        self.find_in(Bounds::from_segment(ray)).filter(move |obstacle| obstacle.blocks(ray))
    }

    /// Whether no wall stands between two points. Cylinders are ignored, since one may mark a goal.
    pub fn has_line_of_sight(&self, from: Point, to: Point) -> bool {
        !self.find_blockers(from, to).any(Obstacle::is_wall)
    }
}
