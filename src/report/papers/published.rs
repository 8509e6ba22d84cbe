//! The figures that the two papers report.

use serde::Serialize;

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Published {
    pub mean: f64,
    pub sd: f64,
    pub min: f64,
    pub max: f64,
}

pub const NETWORKS: [(&str, u32); 6] =
    [("mlp", 5), ("mlp", 10), ("elman", 5), ("elman", 10), ("rbf", 5), ("rbf", 10)];

const fn create_published_row(mean: f64, sd: f64, min: f64, max: f64) -> Published {
    Published { mean, sd, min, max }
}

/// The first paper's Table 1: the maze and then the cylinder, each in the order of [`NETWORKS`].
pub const TABLE_1: [Published; 12] = [
    create_published_row(4.29, 0.08, 4.20, 4.44),
    create_published_row(4.32, 0.07, 4.24, 4.46),
    create_published_row(4.24, 0.06, 4.14, 4.33),
    create_published_row(3.97, 0.70, 2.24, 4.34),
    create_published_row(3.98, 0.90, 1.42, 4.36),
    create_published_row(4.00, 0.97, 1.23, 4.38),
    create_published_row(2326.1, 57.8, 2185.5, 2390.0),
    create_published_row(2331.4, 86.6, 2089.0, 2391.5),
    create_published_row(2250.8, 147.7, 1954.5, 2382.5),
    create_published_row(2027.8, 204.3, 1609.5, 2301.5),
    create_published_row(1986.6, 230.2, 1604.0, 2343.0),
    create_published_row(2079.4, 94.5, 2077.5, 2359.5),
];
/// The second paper's two examples: steps to the goal before and after learning.
pub const EXAMPLES: [[f64; 2]; 2] = [[5533.0, 1457.0], [5435.0, 448.0]];
