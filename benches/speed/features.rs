//! Each feature of an experiment at a usual size and at ten times it, through three interfaces.

use std::path::Path;

use kheplab::Experiment;
use kheplab::api::{SavedRun, Simulator};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use crate::lab::time_first_frame;
use crate::measure::{compute_median, measure_command, measure_seconds, print_heading};
use crate::sandbox::Sandbox;

const GENOME_COUNT: usize = 1000;
const DRIVING_TASK: &str = "task: {name: drive, fitness: 'trial_mean(left_speed + right_speed)', \
    descriptor: ['trial_last(x)', 'trial_last(y)']}";

/// What is scaled, its usual size, and a function that writes the experiment at a size.
type Feature = (&'static str, usize, fn(&Sandbox, usize) -> String);

const FEATURES: [Feature; 7] = [
    ("Terms in a formula", 10, |_, count| {
        let terms: Vec<String> = (1..=count).map(|index| format!("abs(x - {index} * y)")).collect();
        format!("task: {{name: terms, fitness: 'trial_sum({})'}}", terms.join(" + "))
    }),
    ("GA, individuals", 100, |_, size| describe_search("ga", size)),
    ("CMA-ES, individuals", 100, |_, size| describe_search("cma-es", size)),
    ("MAP-Elites, individuals", 100, |_, size| describe_search("map-elites", size)),
    ("Novelty search, individuals", 100, |_, size| describe_search("novelty-search", size)),
    ("Cells in an archive", 2500, |_, count| {
        let search = format!("optimizer: map-elites, map-elites: {{bins: [50, {}]}}", count / 50);
        format!("{DRIVING_TASK}\nevolution: {{{search}}}")
    }),
    ("Boxes in an image", 50, |sandbox, count| {
        sandbox.write_file(&format!("boxes-{count}.pgm"), generate_image(count));
        format!("task: maze\narena: {{image: boxes-{count}.pgm, mm_per_pixel: 5}}")
    }),
];

fn describe_search(optimizer: &str, size: usize) -> String {
    format!("{DRIVING_TASK}\nevolution: {{optimizer: {optimizer}, population: {size}}}")
}

/// Squares of 12 pixels at random positions, one to every 10,000 pixels.
fn generate_image(box_count: usize) -> Vec<u8> {
    let (side, mut rng) = ((box_count * 10_000).isqrt(), Xoshiro256PlusPlus::seed_from_u64(1));
    let mut pixels = vec![u8::MAX; side * side];
    for _ in 0..box_count {
        let [left, top] = [(); 2].map(|()| rng.random_range(0..side - 12));
        (top..top + 12).for_each(|row| pixels[row * side + left..][..12].fill(0));
    }
    [format!("P5 {side} {side} 255\n").into_bytes(), pixels].concat()
}

/// Opens the experiment and its run, and evaluates random genomes. Returns milliseconds.
fn time_library(experiment: &Path, run: &Path) -> f64 {
    let use_library = || {
        SavedRun::open(run).unwrap();
        let simulator =
            Simulator::new(&Experiment::open(experiment.to_str().unwrap(), &[]).unwrap()).unwrap();
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
        let genomes: Vec<f32> =
            (0..GENOME_COUNT * simulator.count_genes()).map(|_| rng.random_range(-1.0..1.0)).collect();
        simulator.evaluate_genomes(&genomes, None, None, || false).unwrap();
    };
    1e3 * compute_median((0..3).map(|_| measure_seconds(use_library)))
}

pub fn run() {
    let sandbox = Sandbox::new();
    print_heading(&["Feature", "Size", "`run`", "`view`", "Rust library"]);
    for (index, (feature, usual, describe)) in FEATURES.into_iter().enumerate() {
        for size in [usual, 10 * usual] {
            let (name, file) = (format!("feature-{index}-{size}"), format!("feature-{index}-{size}.yaml"));
            sandbox.write_file(&file, describe(&sandbox, size));
            let (time, memory) = measure_command(&sandbox, &format!("run {file} --name {name}"));
            let first_frame = time_first_frame(&sandbox, &format!("view {name}"), "q quit");
            let library = time_library(&sandbox.get_path(file), &sandbox.get_path(format!("runs/{name}")));
            println!(
                "| {feature} | {size} | {:.0} ms, {memory:.0} MB | {first_frame:.0} ms | {library:.0} ms |",
                1e3 * time
            );
        }
    }
}
