//! Points, segments and discs.

use std::fmt;
use std::ops::{Add, Mul, Sub};

use serde::{Deserialize, Serialize};

/// A position in millimetres.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "[f64; 2]", into = "[f64; 2]")]
pub struct Point {
    /// Rightwards from the left wall.
    pub x: f64,
    /// Upwards from the bottom wall.
    pub y: f64,
}

impl Point {
    pub(crate) const fn new(x: f64, y: f64) -> Self {
        Self { x, y }
    }

    /// The unit vector at an angle in degrees.
    pub(crate) fn from_degrees(degrees: f64) -> Self {
        let (sin, cos) = libm::sincos(degrees.to_radians());
        Self::new(cos, sin)
    }

    pub(crate) fn dot(self, other: Self) -> f64 {
        self.x * other.x + self.y * other.y
    }

    /// Positive if `other` points to the left of this vector.
    pub(crate) fn cross(self, other: Self) -> f64 {
        self.x * other.y - self.y * other.x
    }

    pub(crate) fn distance(self, other: Self) -> f64 {
        (self - other).dot(self - other).sqrt()
    }

    /// The vector's direction in degrees, from -180 to 180.
    pub(crate) fn angle(self) -> f64 {
        libm::atan2(self.y, self.x).to_degrees()
    }

    /// The vector as seen by someone who faces along the unit vector `facing`: x ahead, y to the left.
    pub(crate) fn to_frame(self, facing: Self) -> Self {
        Self::new(self.dot(facing), self.y * facing.x - self.x * facing.y)
    }
}

impl Add for Point {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y)
    }
}

impl Sub for Point {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y)
    }
}

impl Mul<f64> for Point {
    type Output = Self;

    fn mul(self, factor: f64) -> Self {
        Self::new(self.x * factor, self.y * factor)
    }
}

impl From<[f64; 2]> for Point {
    fn from([x, y]: [f64; 2]) -> Self {
        Self { x, y }
    }
}

impl From<Point> for [f64; 2] {
    fn from(point: Point) -> Self {
        [point.x, point.y]
    }
}

impl fmt::Display for Point {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "[{}, {}]", self.x, self.y)
    }
}

/// Where a robot stands and which way it faces, in degrees.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ScalarPose {
    pub at: Point,
    pub heading: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Disc {
    pub at: Point,
    pub radius: f64,
}

impl Disc {
    /// Negative inside.
    pub fn signed_distance(self, point: Point) -> f64 {
        self.at.distance(point) - self.radius
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Segment {
    pub from: Point,
    pub to: Point,
}

impl Segment {
    pub fn length(self) -> f64 {
        self.from.distance(self.to)
    }

    /// The point a share of the way along.
    pub fn interpolate(self, share: f64) -> Point {
        self.from + (self.to - self.from) * share
    }

    pub fn find_nearest_point(self, point: Point) -> Point {
        let along = self.to - self.from;
        let fraction = (point - self.from).dot(along) / along.dot(along).max(f64::MIN_POSITIVE);
        self.interpolate(fraction.clamp(0.0, 1.0))
    }

    pub fn distance(self, point: Point) -> f64 {
        self.find_nearest_point(point).distance(point)
    }

    /// The signed distance from the segment's line, positive on its left.
    pub fn measure_offset(self, point: Point) -> f64 {
        (self.to - self.from).cross(point - self.from) / self.length().max(f64::MIN_POSITIVE)
    }

    /// Whether this wall stands between the ends of `ray`. A wall that only touches an end does not.
    pub fn blocks(self, ray: Self) -> bool {
        let (start, end) = (self.measure_offset(ray.from), self.measure_offset(ray.to));
        let direction = ray.to - ray.from;
        start * end < 0.0
            && start.abs().min(end.abs()) > CONTACT_TOLERANCE
            && direction.cross(self.from - ray.from) * direction.cross(self.to - ray.from) <= 0.0
    }

    pub fn measure_gap(self, other: Self) -> f64 {
        if self.blocks(other) {
            return 0.0;
        }
        let gaps = [
            self.distance(other.from),
            self.distance(other.to),
            other.distance(self.from),
            other.distance(self.to),
        ];
        gaps.into_iter().fold(f64::INFINITY, f64::min)
    }
}

/// A point within this distance of a wall, in mm, is on it and not behind it.
pub const CONTACT_TOLERANCE: f64 = 0.02;

/// An axis-aligned rectangle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub low: Point,
    pub high: Point,
}

impl Bounds {
    pub fn from_segment(Segment { from, to }: Segment) -> Self {
        Self { low: from, high: from }.include(to)
    }

    /// `None` if there are no points.
    pub fn enclosing(points: impl IntoIterator<Item = Point>) -> Option<Self> {
        let mut points = points.into_iter();
        points.next().map(|first| points.fold(Self { low: first, high: first }, Self::include))
    }

    pub fn include(self, point: Point) -> Self {
        Self {
            low: Point::new(self.low.x.min(point.x), self.low.y.min(point.y)),
            high: Point::new(self.high.x.max(point.x), self.high.y.max(point.y)),
        }
    }

    pub fn expand(self, margin: f64) -> Self {
        let margin = Point::new(margin, margin);
        Self { low: self.low - margin, high: self.high + margin }
    }

    pub fn list_corners(self) -> [Point; 4] {
        [self.low, Point::new(self.high.x, self.low.y), self.high, Point::new(self.low.x, self.high.y)]
    }

    pub fn list_sides(self) -> [Segment; 4] {
        let corners = self.list_corners();
        std::array::from_fn(|index| Segment { from: corners[index], to: corners[(index + 1) % 4] })
    }

    pub fn measure_gap(self, segment: Segment) -> f64 {
        let (own, corners) = (Self::from_segment(segment), self.list_corners());
        let sides = corners.map(|corner| (segment.to - segment.from).cross(corner - segment.from));
        let overlaps = own.low.x <= self.high.x
            && self.low.x <= own.high.x
            && own.low.y <= self.high.y
            && self.low.y <= own.high.y;
        if overlaps && sides.iter().any(|&side| side <= 0.0) && sides.iter().any(|&side| side >= 0.0) {
            return 0.0;
        }
        let clamp = |end: Point| {
            Point::new(end.x.clamp(self.low.x, self.high.x), end.y.clamp(self.low.y, self.high.y))
        };
        let from_ends = [segment.from, segment.to].map(|end| end - clamp(end));
        let from_corners = corners.map(|corner| corner - segment.find_nearest_point(corner));
        from_ends.into_iter().chain(from_corners).map(|gap| gap.dot(gap)).fold(f64::INFINITY, f64::min).sqrt()
    }
}

/// Whether a point lies inside an odd number of closed polylines.
pub fn is_inside<'a>(rings: impl IntoIterator<Item = &'a Vec<Point>>, point: Point) -> bool {
    let crosses = |edge: &&[Point]| {
        let (a, b) = (edge[0], edge[1]);
        (a.y > point.y) != (b.y > point.y) && point.x < a.x + (point.y - a.y) / (b.y - a.y) * (b.x - a.x)
    };
    rings.into_iter().flat_map(|ring| ring.windows(2)).filter(crosses).count() % 2 == 1
}

/// Square cells laid over the arena, numbered row by row from the origin.
#[derive(Clone, Copy, Debug)]
pub struct Grid {
    pub cell: f64,
    pub columns: usize,
    pub rows: usize,
}

impl Grid {
    pub fn covering(size: Point, cell: f64) -> Self {
        Self { cell, columns: (size.x / cell).ceil() as usize, rows: (size.y / cell).ceil() as usize }
    }

    pub fn count_cells(&self) -> usize {
        self.columns * self.rows
    }

    /// The column and row that hold a point, or the nearest ones.
    #[inline(always)]
    pub fn find_cell(&self, point: Point) -> (usize, usize) {
        let along = |length: f64, count: usize| ((length / self.cell) as u32 as usize).min(count - 1);
        (along(point.x, self.columns), along(point.y, self.rows))
    }

    #[inline(always)]
    pub fn find_index(&self, point: Point) -> usize {
        let (column, row) = self.find_cell(point);
        row * self.columns + column
    }

    pub fn get_centre(&self, index: usize) -> Point {
        self.get_cell_centre(index % self.columns, index / self.columns)
    }

    #[inline(always)]
    pub fn get_cell_centre(&self, column: usize, row: usize) -> Point {
        Point::new(column as f64 + 0.5, row as f64 + 0.5) * self.cell
    }

    /// The cells that share a side with this one.
    pub fn list_neighbours(&self, index: usize) -> impl Iterator<Item = usize> + use<> {
        let (column, row) = (index % self.columns, index / self.columns);
        [
            (column > 0).then(|| index - 1),
            (column + 1 < self.columns).then(|| index + 1),
            (row > 0).then(|| index - self.columns),
            (row + 1 < self.rows).then(|| index + self.columns),
        ]
        .into_iter()
        .flatten()
    }

    /// Visits once each cell whose centre is closer than `reach` to a segment.
    pub fn visit_near_segment(&self, segment: Segment, reach: f64, mut visit: impl FnMut(usize)) {
        let Segment { from, to } = segment;
        let row_of = |y| self.find_cell(Point::new(0.0, y)).1;
        let column_of = |x| self.find_cell(Point::new(x, 0.0)).0;
        for row in row_of(from.y.min(to.y) - reach)..=row_of(from.y.max(to.y) + reach) {
            // Only the stretch of the segment within reach of this row matters, which keeps long diagonals cheap.
            let y = self.get_cell_centre(0, row).y;
            let x_at = |y: f64| segment.interpolate(((y - from.y) / (to.y - from.y)).clamp(0.0, 1.0)).x;
            let (a, b) = if from.y == to.y { (from.x, to.x) } else { (x_at(y - reach), x_at(y + reach)) };
            for column in column_of(a.min(b) - reach)..=column_of(a.max(b) + reach) {
                if segment.distance(self.get_cell_centre(column, row)) < reach {
                    visit(row * self.columns + column);
                }
            }
        }
    }

    /// Visits each cell whose centre is closer than `reach` to a disc.
    pub fn visit_near_disc(&self, disc: Disc, reach: f64, visit: impl FnMut(usize)) {
        self.visit_near_segment(Segment { from: disc.at, to: disc.at }, disc.radius + reach, visit);
    }
}
