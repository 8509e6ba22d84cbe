//! The sensors in `f64`, by testing every ray against every obstacle. It shares no geometry code with the simulator.

use crate::sim::{Arena, Disc, SENSOR_ANGLES, Trial};

pub type Vector = [f64; 2];

#[derive(Clone)]
pub struct RayCaster {
    /// A hit this close to the end of a ray, in mm, is on the surface that the ray aims at.
    surface_tolerance: f64,
    walls: Vec<[Vector; 2]>,
    /// Centres and radii.
    cylinders: Vec<(Vector, f64)>,
    /// Positions and ranges.
    lights: Vec<(Vector, f64)>,
    diagonal: f64,
}

pub fn measure_distance(a: Vector, b: Vector) -> f64 {
    (a[0] - b[0]).hypot(a[1] - b[1])
}

pub fn interpolate(a: Vector, b: Vector, fraction: f64) -> Vector {
    [0, 1].map(|axis| a[axis] + (b[axis] - a[axis]) * fraction)
}

fn measure_direction(from: Vector, to: Vector) -> f64 {
    (to[1] - from[1]).atan2(to[0] - from[0])
}

fn find_nearest_point([a, b]: [Vector; 2], point: Vector) -> Vector {
    let projection = (point[0] - a[0]) * (b[0] - a[0]) + (point[1] - a[1]) * (b[1] - a[1]);
    interpolate(a, b, (projection / measure_distance(a, b).powi(2).max(1e-30)).clamp(0.0, 1.0))
}

/// Solves origin + t (cos, sin) = a + u (b - a) by Cramer's rule.
fn hit_wall([a, b]: [Vector; 2], origin: Vector, (sin, cos): (f64, f64)) -> Option<f64> {
    let (edge, offset) = ([b[0] - a[0], b[1] - a[1]], [a[0] - origin[0], a[1] - origin[1]]);
    let determinant = cos * edge[1] - sin * edge[0];
    let t = (offset[0] * edge[1] - offset[1] * edge[0]) / determinant;
    let u = (offset[0] * sin - offset[1] * cos) / determinant;
    (determinant.abs() > 1e-9 && t >= 0.0 && (0.0..=1.0).contains(&u)).then_some(t)
}

/// The smaller root of |origin + t (cos, sin) - centre| = radius.
fn hit_cylinder((centre, radius): (Vector, f64), origin: Vector, (sin, cos): (f64, f64)) -> Option<f64> {
    let projection = (centre[0] - origin[0]) * cos + (centre[1] - origin[1]) * sin;
    let discriminant = projection.powi(2) - measure_distance(centre, origin).powi(2) + radius.powi(2);
    Some(projection - discriminant.sqrt()).filter(|t| *t >= 0.0)
}

impl RayCaster {
    pub fn new(arena: &Arena, trial: &Trial) -> Self {
        let [width, height]: Vector = arena.get_size().into();
        let border = [[0.0, 0.0], [width, 0.0], [width, height], [0.0, height], [0.0, 0.0]];
        // A wall that is drawn along a side of the arena is part of that side.
        let is_on_side = |[a, b]: &[Vector; 2]| {
            (0..2).any(|axis| a[axis] == b[axis] && [0.0, border[2][axis]].contains(&a[axis]))
        };
        let drawn =
            arena.walls.iter().flat_map(|wall| wall.array_windows()).map(|ends| ends.map(Vector::from));
        let unpack = |disc: &Disc| (disc.at.into(), disc.radius);
        let cylinders = arena.cylinders.iter().filter_map(|it| Some((it.at?.into(), it.radius.get())));
        let lights = arena.lights.iter().filter_map(|it| Some((it.at?.into(), it.range.get())));
        Self {
            surface_tolerance: 1e-4,
            walls: (border.array_windows().copied()).chain(drawn.filter(|wall| !is_on_side(wall))).collect(),
            cylinders: cylinders.chain(trial.cylinders.iter().map(unpack)).collect(),
            lights: lights.chain(trial.lights.iter().map(unpack)).collect(),
            diagonal: width.hypot(height),
        }
    }

    pub fn with_surface_tolerance(&self, surface_tolerance: f64) -> Self {
        Self { surface_tolerance, ..self.clone() }
    }

    /// The distance to the first wall, or to the first cylinder that `is_opaque` accepts. `angle` is in radians.
    fn cast_ray(&self, origin: Vector, angle: f64, is_opaque: impl Fn(&(Vector, f64)) -> bool) -> f64 {
        let direction = angle.sin_cos();
        let cylinders = self.cylinders.iter().copied().filter(is_opaque);
        (self.walls.iter().filter_map(|&wall| hit_wall(wall, origin, direction)))
            .chain(cylinders.filter_map(|cylinder| hit_cylinder(cylinder, origin, direction)))
            .fold(f64::INFINITY, f64::min)
    }

    fn can_see(&self, from: Vector, to: Vector, is_opaque: impl Fn(&(Vector, f64)) -> bool) -> bool {
        self.cast_ray(from, measure_direction(from, to), is_opaque)
            > measure_distance(from, to) - self.surface_tolerance
    }

    pub fn can_see_past_walls(&self, from: Vector, to: Vector) -> bool {
        self.can_see(from, to, |_| false)
    }

    /// The nearest point of each wall, and of each cylinder.
    fn list_nearest_points(&self, at: Vector) -> [Vec<Vector>; 2] {
        let find_on_cylinder = |&(centre, radius): &(Vector, f64)| {
            interpolate(centre, at, radius / measure_distance(centre, at))
        };
        [
            self.walls.iter().map(|&wall| find_nearest_point(wall, at)).collect(),
            self.cylinders.iter().map(find_on_cylinder).collect(),
        ]
    }

    /// From a point to the nearest obstacle.
    pub fn measure_obstacle_distance(&self, at: Vector) -> f64 {
        let points = self.list_nearest_points(at).concat();
        points.into_iter().map(|point| measure_distance(at, point)).fold(f64::INFINITY, f64::min)
    }

    /// A light inside a cylinder is mounted on it.
    fn list_visible_lights(&self, at: Vector) -> impl Iterator<Item = &(Vector, f64)> {
        self.lights.iter().filter(move |(light, _)| {
            self.can_see(at, *light, |(centre, radius)| measure_distance(*centre, *light) >= *radius)
        })
    }

    /// The expected values of a sensor. `heading` is in degrees.
    pub fn read(&self, name: &str, at: Vector, heading: f64, robot: &crate::sim::RobotSettings) -> Vec<f64> {
        let get_gap = |point: Vector| measure_distance(at, point) - robot.diameter.get() / 2.0;
        let get_cosine = |point: Vector, sensor_angle: f64| {
            (measure_direction(at, point) - (heading + sensor_angle).to_radians()).cos()
        };
        match name {
            "proximity" => {
                let mut readings = vec![0.0_f64; 8];
                let responses = [[39.0, 48.0, 20.5], [31.0, 91.0, 16.0]];
                for (points, [range, falloff, slope]) in
                    self.list_nearest_points(at).into_iter().zip(responses)
                {
                    let is_sensed =
                        |point: &Vector| get_gap(*point) < range && self.can_see(at, *point, |_| true);
                    for point in points.into_iter().filter(is_sensed) {
                        for (reading, angle) in readings.iter_mut().zip(SENSOR_ANGLES) {
                            let response =
                                (range - get_gap(point) - falloff * (1.0 - get_cosine(point, angle))) / slope;
                            *reading = reading.max(response.clamp(0.0, 1.0).powi(2));
                        }
                    }
                }
                readings
            }
            "light_intensity" => {
                let mut intensities = vec![0.0_f64; 8];
                for &(light, range) in self.list_visible_lights(at) {
                    let strength = (1.0 - measure_distance(at, light) / range).max(0.0);
                    for (intensity, sensor_angle) in intensities.iter_mut().zip(SENSOR_ANGLES) {
                        let angle = get_cosine(light, sensor_angle).acos().min(60_f64.to_radians());
                        *intensity = (*intensity + strength * (1.5 * angle).cos()).min(1.0);
                    }
                }
                intensities
            }
            "light_distance" => {
                let distances = self.list_visible_lights(at).map(|(light, _)| measure_distance(at, *light));
                vec![distances.fold(self.diagonal, f64::min)]
            }
            "laser_ranges" => {
                let lasers = robot.lasers.as_ref().unwrap();
                let cast = |degrees: f64| self.cast_ray(at, (heading + degrees).to_radians(), |_| true);
                lasers.angles.iter().map(|angle| cast(angle.get()).min(lasers.range_max.get())).collect()
            }
            "wall_clearance" | "cylinder_clearance" => {
                let [walls, cylinders] = self.list_nearest_points(at);
                let mut points = if name == "wall_clearance" { walls } else { cylinders };
                points.sort_by_cached_key(|point| measure_distance(at, *point).to_bits());
                vec![
                    points
                        .into_iter()
                        .find(|point| self.can_see(at, *point, |_| true))
                        .map_or(self.diagonal, get_gap),
                ]
            }
            _ => panic!("no reference for the sensor `{name}`"),
        }
    }
}
