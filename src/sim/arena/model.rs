//! An arena as its file describes it, checked for everything that does not depend on the robot.

use serde::{Deserialize, Serialize};

use super::generator::Generator;
use super::text_map::TextMap;
use crate::sim::geometry::{Bounds, Disc, Point, Segment, is_inside};
use crate::validation::{Context, Error, Fraction, Result, bail, bounded, ensure, truncate_text};

pub const MAX_WALLS: usize = 50_000;
/// Bounds the time it takes to lay out the floor.
const MAX_TOTAL_WALL_LENGTH: f64 = 1e7;
const MAX_OBJECTS: usize = 5_000;
const MAX_RANDOM_OBJECTS: usize = 100;
const MAX_GROUND_REGIONS: usize = 100;

bounded!(
    /// The width or height of an arena, in mm.
    Side: f64 = 20.0 => 100_000.0
);
bounded!(
    /// The distance that a light or a laser reaches, in mm.
    Range: f64 = 1.0 => 150_000.0
);
bounded!(
    /// The radius of a cylinder, zone or goal, in mm.
    Radius: f64 = 1.0 => 2_000.0
);
bounded!(
    /// A position along one axis, in mm. The arena checks that it is inside.
    Coordinate: f64 = -1e6 => 1e6
);
bounded!(
    /// A direction in degrees.
    Heading: f64 = -3600.0 => 3600.0
);
bounded!(
    /// The side of one character of a map, in mm.
    Cell: f64 = 1.0 => 5_000.0
);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Cylinder {
    /// Without it the cylinder is placed anew in each trial.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at: Option<Point>,
    #[serde(default = "Cylinder::get_default_radius")]
    pub radius: Radius,
}

impl Cylinder {
    pub const fn get_default_radius() -> Radius {
        Radius::new(12.5)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Light {
    /// Without it the light is placed anew in each trial.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at: Option<Point>,
    #[serde(default = "Light::get_default_range")]
    pub range: Range,
}

impl Light {
    pub const fn get_default_range() -> Range {
        Range::new(250.0)
    }

    pub const fn new(at: Point) -> Self {
        Self { at: Some(at), range: Self::get_default_range() }
    }
}

/// A disc of floor that the ground sensor can tell apart.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct GroundRegion {
    pub at: Point,
    pub radius: Radius,
    pub reflectance: Fraction,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Goal {
    pub at: Point,
    #[serde(default = "Goal::get_default_radius")]
    pub radius: Radius,
}

impl Goal {
    pub const fn get_default_radius() -> Radius {
        Radius::new(50.0)
    }

    pub fn to_disc(self) -> Disc {
        Disc { at: self.at, radius: self.radius.get() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Zone {
    /// Without it the zone is placed anew in each trial.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at: Option<Point>,
    pub radius: Radius,
}

impl Default for Zone {
    fn default() -> Self {
        Self { at: None, radius: Radius::new(75.0) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Start {
    pub at: Point,
    /// Without it the heading is drawn anew in each trial.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub heading: Option<Heading>,
}

/// The keys of an arena file, before they are checked against each other.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct ArenaFile {
    /// What screens and tables call the arena.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    pub size: Option<[Side; 2]>,
    #[serde(skip_serializing)]
    pub cell: Option<Cell>,
    #[serde(skip_serializing)]
    pub map: Option<String>,
    #[serde(skip_serializing)]
    pub generator: Option<Generator>,
    pub walls: Vec<Vec<Point>>,
    /// Indices of closed walls. A point inside an odd number of them is solid.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub solid_outlines: Vec<usize>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ground_regions: Vec<GroundRegion>,
    pub cylinders: Vec<Cylinder>,
    pub lights: Vec<Light>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub goal: Option<Goal>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub zone: Option<Zone>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub starts: Vec<Start>,
}

impl ArenaFile {
    pub(super) fn add_solids(&mut self, outlines: Vec<Vec<Point>>) {
        self.solid_outlines.extend(self.walls.len()..self.walls.len() + outlines.len());
        self.walls.extend(outlines);
    }

    pub(super) fn set_size(&mut self, size: Point) -> Result<()> {
        let convert = |length: f64| Side::try_from(length).context("the arena's size in mm");
        self.size = Some([convert(size.x)?, convert(size.y)?]);
        Ok(())
    }

    fn add_map(&mut self, map: TextMap) -> Result<()> {
        ensure!(self.size.is_none(), "give either `size` or `map`; a map sets the size");
        self.set_size(map.size)?;
        self.add_solids(map.outlines);
        let radius = Cylinder::get_default_radius();
        self.cylinders.extend(map.cylinders.into_iter().map(|at| Cylinder { at: Some(at), radius }));
        self.lights.extend(map.lights.into_iter().map(Light::new));
        self.starts.extend(map.starts.into_iter().map(|at| Start { at, heading: None }));
        let widen = |default: Radius, disc: Disc| Radius::try_from(default.get().max(disc.radius));
        if let Some(disc) = map.goal {
            ensure!(self.goal.is_none(), "it has a `G`, and the arena also has `goal`; keep one");
            self.goal = Some(Goal { at: disc.at, radius: widen(Goal::get_default_radius(), disc)? });
        }
        if let Some(disc) = map.zone {
            ensure!(
                self.zone.is_none_or(|zone| zone.at.is_none()),
                "it has a `Z`, and the arena also has `zone.at`; keep one"
            );
            let radius =
                self.zone.map_or_else(|| widen(Zone::default().radius, disc), |zone| Ok(zone.radius))?;
            self.zone = Some(Zone { at: Some(disc.at), radius });
        }
        Ok(())
    }

    fn add_generated(&mut self, generator: &Generator) -> Result<()> {
        let layout = generator.generate(self.size.map(|[x, y]| Point::new(x.get(), y.get())))?;
        self.set_size(layout.size)?;
        self.walls.extend(layout.walls);
        self.add_solids(layout.solids);
        if self.zone.is_none() {
            self.goal.get_or_insert(Goal { at: layout.goal, radius: Goal::get_default_radius() });
        }
        self.name.get_or_insert_with(|| generator.get_label());
        Ok(())
    }
}

/// A rectangular room with everything in it inside its walls.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "ArenaFile", into = "ArenaFile")]
pub struct Arena {
    size: Point,
    file: std::sync::Arc<ArenaFile>,
}

impl TryFrom<ArenaFile> for Arena {
    type Error = Error;

    fn try_from(mut file: ArenaFile) -> Result<Self> {
        match (file.map.take(), file.cell.take()) {
            (Some(map), cell) => {
                ensure!(file.generator.is_none(), "give either `generator` or `map`");
                let map = TextMap::parse(&map, cell.map_or(100.0, Cell::get), MAX_WALLS);
                map.and_then(|map| file.add_map(map)).context("map")?;
            }
            (None, Some(_)) => {
                bail!("there is a `cell` but no map; write `map: |` and the rows below it, indented")
            }
            (None, None) => {}
        }
        if let Some(generator) = file.generator.take() {
            file.add_generated(&generator).context("generator")?;
        }
        let Some([width, height]) = file.size else {
            bail!(
                "an arena needs `size: [WIDTH, HEIGHT]`, `map: |` with indented rows below it, `image` or `generator`"
            )
        };
        let arena = Self { size: Point::new(width.get(), height.get()), file: file.into() };
        arena.check_positions()?;
        arena.check_amounts()?;
        Ok(arena)
    }
}

impl From<Arena> for ArenaFile {
    fn from(arena: Arena) -> Self {
        Self::clone(&arena.file)
    }
}

impl std::ops::Deref for Arena {
    type Target = ArenaFile;

    fn deref(&self) -> &ArenaFile {
        &self.file
    }
}

impl Arena {
    pub fn get_size(&self) -> Point {
        self.size
    }

    pub fn get_label(&self) -> String {
        truncate_text(self.name.as_deref().unwrap_or("custom"))
    }

    /// A changed copy, checked again.
    pub fn with_edit(&self, edit: impl FnOnce(&mut ArenaFile)) -> Result<Self> {
        let mut file = ArenaFile::clone(&self.file);
        edit(&mut file);
        file.try_into()
    }

    /// The arena with its goal, of the same radius, somewhere else.
    pub fn with_goal_at(&self, at: Point) -> Result<Self> {
        let radius = self.goal.map_or(Goal::get_default_radius(), |goal| goal.radius);
        self.with_edit(|file| file.goal = Some(Goal { at, radius }))
    }

    pub fn get_bounds(&self) -> Bounds {
        Bounds { low: Point::default(), high: self.size }
    }

    pub fn list_solid_outlines(&self) -> impl Iterator<Item = &Vec<Point>> {
        self.solid_outlines.iter().map(|&index| &self.walls[index])
    }

    pub fn is_solid_at(&self, point: Point) -> bool {
        is_inside(self.list_solid_outlines(), point)
    }

    pub fn get_fixed_zone(&self) -> Option<Disc> {
        self.zone.and_then(|zone| Some(Disc { at: zone.at?, radius: zone.radius.get() }))
    }

    pub fn count_random_lights(&self) -> usize {
        self.lights.iter().filter(|light| light.at.is_none()).count()
    }

    pub fn list_segments(&self) -> impl Iterator<Item = Segment> {
        self.walls.iter().flat_map(|wall| wall.windows(2)).map(|ends| Segment { from: ends[0], to: ends[1] })
    }

    pub fn count_walls(&self) -> usize {
        self.list_segments().count()
    }

    pub fn list_fixed_cylinders(&self) -> impl Iterator<Item = Disc> {
        self.cylinders
            .iter()
            .filter_map(|cylinder| Some(Disc { at: cylinder.at?, radius: cylinder.radius.get() }))
    }

    /// The radii of the cylinders that each trial places anew.
    pub fn list_random_cylinder_radii(&self) -> impl Iterator<Item = f64> {
        self.cylinders.iter().filter(|cylinder| cylinder.at.is_none()).map(|cylinder| cylinder.radius.get())
    }

    fn check_positions(&self) -> Result<()> {
        let inside = |key: std::fmt::Arguments, point: Point| {
            ensure!(point.x.is_finite() && point.y.is_finite(), "{key}: {point} is not a pair of numbers");
            ensure!(
                (0.0..=self.size.x).contains(&point.x) && (0.0..=self.size.y).contains(&point.y),
                "{key}: {point} is outside the arena, which runs from [0, 0] to {}",
                self.size
            );
            Ok(())
        };
        for (i, wall) in self.walls.iter().enumerate() {
            ensure!(wall.len() >= 2, "walls[{i}]: a wall is a list of two or more [x, y] points");
            wall.iter().try_for_each(|point| inside(format_args!("walls[{i}]"), *point))?;
        }
        for (i, cylinder) in self.cylinders.iter().enumerate() {
            cylinder.at.map_or(Ok(()), |at| inside(format_args!("cylinders[{i}]"), at))?;
        }
        for (i, light) in self.lights.iter().enumerate() {
            light.at.map_or(Ok(()), |at| inside(format_args!("lights[{i}]"), at))?;
        }
        for (i, region) in self.ground_regions.iter().enumerate() {
            inside(format_args!("ground_regions[{i}]"), region.at)?;
        }
        let mut is_listed = vec![false; self.walls.len()];
        for &index in &self.solid_outlines {
            let is_closed = self.walls.get(index).is_some_and(|wall| wall.first() == wall.last());
            ensure!(
                is_closed,
                "solid_outlines: walls[{index}] does not exist, or does not end at its first point"
            );
            ensure!(
                !std::mem::replace(&mut is_listed[index], true),
                "solid_outlines: {index} is listed twice"
            );
        }
        for (i, start) in self.starts.iter().enumerate() {
            inside(format_args!("starts[{i}]"), start.at)?;
        }
        self.goal.map_or(Ok(()), |goal| inside(format_args!("goal"), goal.at))?;
        self.zone.and_then(|zone| zone.at).map_or(Ok(()), |at| inside(format_args!("zone"), at))
    }

    fn check_amounts(&self) -> Result<()> {
        for (what, count, most) in [
            ("walls", self.count_walls(), MAX_WALLS),
            ("cylinders", self.cylinders.len(), MAX_OBJECTS),
            ("cylinders without `at`", self.list_random_cylinder_radii().count(), MAX_RANDOM_OBJECTS),
            ("lights without `at`", self.count_random_lights(), MAX_RANDOM_OBJECTS),
            ("ground regions", self.ground_regions.len(), MAX_GROUND_REGIONS),
            ("lights", self.lights.len(), MAX_OBJECTS),
            ("starts", self.starts.len(), MAX_OBJECTS),
        ] {
            ensure!(count <= most, "{count} {what} are too many; the limit is {most}");
        }
        let length: f64 = self.list_segments().map(Segment::length).sum();
        ensure!(
            length <= MAX_TOTAL_WALL_LENGTH,
            "the walls total {length:.0} mm; the limit is {MAX_TOTAL_WALL_LENGTH}"
        );
        Ok(())
    }
}
