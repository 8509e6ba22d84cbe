//! Conservative proofs, made in advance, that one obstacle never hides another from a region, or always does.
//!
//! An obstacle is hidden when another stands between the robot's centre and the obstacle's nearest point.

use super::obstacles::Obstacle;
use crate::sim::geometry::{Bounds, CONTACT_TOLERANCE, Point, Segment};

const EPSILON: f64 = 1e-6;
/// A point this far behind a wall, in mm, is hidden whatever the rounding.
const HIDING_MARGIN: f64 = 10.0 * CONTACT_TOLERANCE;

/// Whether `occluder` could hide `target` from a robot whose centre is in `region`, at a gap below `horizon`.
pub fn can_hide(occluder: Obstacle, target: Obstacle, region: Bounds, horizon: f64) -> bool {
    let ((blocker, blocker_radius), (axis, radius)) = (occluder.to_capsule(), target.to_capsule());
    let is_in_the_way =
        !occluder.is_wall() || !target.is_wall() || can_cross_a_ray(blocker, axis, region.list_corners());
    // The blocking point lies outside the robot's body, so it is within the horizon of the target.
    occluder != target && is_in_the_way && blocker.measure_gap(axis) - blocker_radius - radius < horizon
}

/// A ray to a wall's nearest point is either perpendicular to the wall, or reaches an end from beyond it. Each kind
/// is blocked from a shadow that half-planes bound, and each of those must hold a corner of the region.
fn can_cross_a_ray(blocker: Segment, wall: Segment, corners: [Point; 4]) -> bool {
    let length = wall.length();
    if length < EPSILON {
        return true;
    }
    let direction = (wall.to - wall.from) * (1.0 / length);
    let to_wall_frame = |point: Point| (point - wall.from).to_frame(direction);
    let (a, b, corners) =
        (to_wall_frame(blocker.from), to_wall_frame(blocker.to), corners.map(to_wall_frame));
    let Some(extent) = Bounds::enclosing(corners) else { return true };
    let (first, last) =
        (a.x.min(b.x).max(extent.low.x).max(0.0), a.x.max(b.x).min(extent.high.x).min(length));
    let get_offset = |point: Point| (b - a).cross(point - a);
    let min_offset = a.distance(b) * CONTACT_TOLERANCE / 2.0;
    let separates_from_region = |point: Point| {
        get_offset(point).abs() > min_offset
            && corners.iter().any(|&corner| get_offset(corner) * get_offset(point) < 0.0)
    };
    let hides_side = last - first > EPSILON
        && [first, last].into_iter().any(|x| separates_from_region(Point::new(x, 0.0)));
    let hides_end = |end: Point| {
        let sign = get_offset(end).signum();
        separates_from_region(end)
            && corners.iter().any(|&corner| sign * (a - end).cross(corner - end) >= 0.0)
            && corners.iter().any(|&corner| sign * (corner - end).cross(b - end) >= 0.0)
    };
    hides_side
        || (extent.low.x < 0.0 && a.x.min(b.x) < -EPSILON && hides_end(Point::default()))
        || (extent.high.x > length && a.x.max(b.x) > length + EPSILON && hides_end(Point::new(length, 0.0)))
}

/// Whether `obstacles` hide `target` from every point of `region`.
pub fn is_always_hidden(target: Obstacle, obstacles: &[Obstacle], region: Bounds) -> bool {
    let Obstacle::Wall(wall) = target else { return false };
    let (nearest, corners) = (find_nearest_points(wall, region), region.list_corners());
    let walls = obstacles.iter().filter(|obstacle| obstacle.is_wall()).map(|wall| wall.to_capsule().0);
    walls.clone().filter(|blocker| blocker.blocks(Segment { from: corners[0], to: nearest[0] })).any(
        |blocker| {
            // By convexity, the extreme rays decide for one wall.
            let is_hidden = |to: Point| {
                blocker.measure_offset(to).abs() > HIDING_MARGIN
                    && corners.into_iter().all(|from| blocker.blocks(Segment { from, to }))
            };
            nearest.into_iter().all(is_hidden)
                || is_separated_by_chain(blocker, walls.clone(), corners, nearest)
        },
    )
}

/// Whether walls that are joined end to end cross every ray from `corners` to `targets`. It looks for a chain that
/// runs through the strip between the two, along `guide`, from one side of the rays to the other.
fn is_separated_by_chain(
    guide: Segment,
    walls: impl Iterator<Item = Segment>,
    corners: [Point; 4],
    targets: [Point; 2],
) -> bool {
    let direction = (guide.to - guide.from) * (guide.measure_offset(corners[0]).signum() / guide.length());
    let to_frame = |point: Point| (point - guide.from).to_frame(direction);
    let (Some(robots), Some(targets)) =
        (Bounds::enclosing(corners.map(to_frame)), Bounds::enclosing(targets.map(to_frame)))
    else {
        return false;
    };
    let strip = targets.high.y + HIDING_MARGIN..robots.low.y;
    let (first, last) = (robots.low.x.min(targets.low.x), robots.high.x.max(targets.high.x));
    let mut links: Vec<[Point; 2]> = walls
        .map(|wall| [to_frame(wall.from), to_frame(wall.to)])
        .filter(|ends| ends.iter().all(|end| strip.contains(&end.y)))
        .collect();
    let mut joints: Vec<Point> = links.iter().flatten().copied().filter(|end| end.x < first).collect();
    while let Some(joint) = joints.pop() {
        if joint.x > last {
            return true;
        }
        joints.extend(links.extract_if(.., |ends| ends.contains(&joint)).flatten());
    }
    false
}

/// The ends of the part of a wall that is nearest to some point of the region.
fn find_nearest_points(wall: Segment, region: Bounds) -> [Point; 2] {
    let mut points = region.list_corners().map(|corner| wall.find_nearest_point(corner));
    points.sort_by(|a, b| a.distance(wall.from).total_cmp(&b.distance(wall.from)));
    [points[0], points[3]]
}
