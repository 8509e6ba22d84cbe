//! Whole runs in steps per second, in turn with Enki. A shared machine drifts, so ratios are taken within a round.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use crate::measure::{compute_median, measure_seconds, print_heading};
use crate::sandbox::Sandbox;

const ROUNDS: usize = 5;
const FORMULA_MAZE: &str = "task: {name: formulas, fitness: '4 * trial_any(in_target) + trial_sum((abs(left_speed) + abs(right_speed)) / 2 \
    * (1 - sqrt(abs(left_speed - right_speed) / 2)) * (1 - max(proximity))) / max_steps'}";

const CASES: [(&str, &str); 14] = [
    ("Maze, MLP-5", "maze"),
    ("Maze as formulas", "formulas.yaml"),
    ("Maze, MLP-5, two threads", "maze --threads 2"),
    ("Maze, MLP-5, AVX2", "maze --simd avx2"),
    ("Cylinder, MLP-5", "cylinder"),
    ("Maze, MLP-10", "maze --set network.hidden=10"),
    ("Maze, Elman-5", "maze --set network.kind=elman"),
    ("Maze, Elman-10", "maze --set network.kind=elman --set network.hidden=10"),
    ("Maze, RBF-10", "maze --set network.kind=rbf --set network.hidden=10"),
    ("Kheperax, as 250 steps for each evaluation", "kheperax"),
    ("Kheperax, two threads", "kheperax --threads 2"),
    ("2,000 walls in 8 x 8 m", "maze --arena walls.yaml"),
    ("A world of 154 bricks", "maze --arena bricks.world"),
    (
        "25 rough discs of 72 walls, for 50 generations",
        "maze --arena discs.yaml --set evolution.generations=50",
    ),
];

/// Walls of 100 mm at any angle, 32 to the square metre.
pub fn generate_scattered_walls(count: usize) -> String {
    let (side, mut random) = ((count as f64 * 32_000.0).sqrt(), Xoshiro256PlusPlus::seed_from_u64(1));
    let mut wall = |_| {
        let ([x, y], angle) =
            ([(); 2].map(|()| random.random_range(100.0..side - 100.0)), random.random::<f64>() * 6.3);
        [[x, y], [x + 100.0 * angle.cos(), y + 100.0 * angle.sin()]].map(|end| end.map(f64::round))
    };
    format!("{{size: [{side}, {side}], walls: {:?}}}", (0..count).map(&mut wall).collect::<Vec<_>>())
}

/// A frame and a maze with corridors of 200 mm, laid unevenly as with a mouse.
fn generate_brick_world() -> String {
    // Where each row of bricks begins, its angle, and how many it has.
    let frame = [(20, 12, 0, 21), (20, 988, 0, 21), (12, 20, 90, 21), (988, 20, 90, 21)];
    let inner = [(20, 200, 0, 17), (210, 400, 0, 17), (20, 600, 0, 17), (210, 800, 0, 17), (500, 20, 90, 2)];
    let (mut random, mut objects) = (Xoshiro256PlusPlus::seed_from_u64(1), String::new());
    for (x, y, angle, count) in frame.into_iter().chain(inner) {
        for along in (0..count).map(|i| 48 * i) {
            let off = random.random_range(-2..=2);
            let (x, y) = if angle == 0 { (x + along, y + off) } else { (x + off, y + along) };
            objects += &format!("0,{x},{y},{angle},0\n");
        }
    }
    format!("1,0\n{}{}\n{objects}", "0,0,0,0\n".repeat(6), "0,".repeat(8000))
}

/// Discs of 80 mm with the uneven outlines that a noisy image gives, in a room of 1.2 x 1.2 m.
fn generate_rough_discs() -> String {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let trace_disc = |index: i32| {
        let [x, y] = [index % 5, index / 5].map(|cell| 160.0 + 220.0 * f64::from(cell));
        let mut corners: Vec<[f64; 2]> = (0..72)
            .map(|corner| (f64::from(5 * corner).to_radians(), random.random_range(38.5..41.5)))
            .map(|(angle, radius)| [x + radius * angle.cos(), y + radius * angle.sin()])
            .collect();
        corners.push(corners[0]);
        corners
    };
    format!("{{size: [1200, 1200], walls: {:?}}}", (0..25).map(trace_disc).collect::<Vec<_>>())
}

/// Nothing if this processor lacks the vector level.
fn measure_step_rate(sandbox: &Sandbox, case: &str) -> Option<f64> {
    let mut command = sandbox.create_command(&format!("run --set evolution.generations=1000 --json {case}"));
    let mut output = Vec::new();
    let time = measure_seconds(|| output = command.env("KHEPLAB_THREADS", "1").output().unwrap().stdout);
    Some(serde_json::from_slice::<serde_json::Value>(&output).ok()?["training_steps"].as_f64()? / time)
}

/// The mean CPU time of a default goal run over seeds 1 to 5, in seconds.
fn measure_goal_run(sandbox: &Sandbox) -> f64 {
    let runs = "for seed in 1 2 3 4 5; do \"$KHEPLAB\" run goal --threads 1 --seed $seed || exit; done";
    let mut command =
        sandbox.create_shell_command(&format!("/usr/bin/time -f '%U %S' -o seconds sh -c '{runs}'"));
    assert!(command.output().unwrap().status.success());
    sandbox.read_file("seconds").split_whitespace().map(|part| part.parse::<f64>().unwrap()).sum::<f64>()
        / 5.0
}

pub fn run() {
    let sandbox = Sandbox::new();
    sandbox.write_file("walls.yaml", generate_scattered_walls(2000));
    sandbox.write_file("formulas.yaml", FORMULA_MAZE);
    sandbox.write_file("bricks.world", generate_brick_world());
    sandbox.write_file("discs.yaml", generate_rough_discs());
    sandbox.write_file("enki.cpp", include_str!("enki.cpp"));
    if !sandbox
        .create_shell_command("g++ -O3 -march=native enki.cpp -lenki -o enki")
        .status()
        .unwrap()
        .success()
    {
        println!("Enki is left out: it needs g++ and libenki-dev.\n");
    }
    let enki = || {
        String::from_utf8(sandbox.create_shell_command("./enki").output().ok()?.stdout)
            .ok()?
            .trim()
            .parse::<f64>()
            .ok()
    };
    let mut goal_costs = Vec::new();
    let round = |_| {
        let (goal_seconds, enki_rate) = (measure_goal_run(&sandbox), enki());
        goal_costs.push([goal_seconds, goal_seconds * enki_rate.unwrap_or(f64::NAN)]);
        let ours = CASES.iter().map(|(_, case)| measure_step_rate(&sandbox, case));
        [enki_rate].into_iter().chain(ours).map(|rate| rate.unwrap_or(f64::NAN)).collect::<Vec<f64>>()
    };
    let rounds: Vec<Vec<f64>> = (0..ROUNDS).map(round).collect();
    let ratio = |a: usize, b: usize| compute_median(rounds.iter().map(|rates| rates[a] / rates[b]));
    print_heading(&["One core unless it says two", "Million steps/s", "Times Enki", "Cost of a step"]);
    for (i, name) in ["Enki, maze"].into_iter().chain(CASES.map(|case| case.0)).enumerate() {
        let millions = compute_median(rounds.iter().map(|rates| rates[i] / 1e6));
        println!("| {name} | {millions:.2} | {:.0} | {:.2} |", ratio(i, 0), ratio(1, i));
    }
    let [seconds, enki_steps] = [0, 1].map(|index| compute_median(goal_costs.iter().map(|cost| cost[index])));
    println!(
        "\nA default goal run takes {seconds:.3} s of CPU time, as do {enki_steps:.0} of Enki's steps.\n"
    );
    print_heading(&["Experiment", "Speed-up on two threads", "Serial share"]);
    let find_column = |case: &str| 1 + CASES.iter().position(|(_, other)| *other == case).unwrap();
    for name in ["maze", "kheperax"] {
        let speed_up = ratio(find_column(&format!("{name} --threads 2")), find_column(name));
        // Amdahl's law: 1 / speed_up = share + (1 - share) / 2.
        println!("| `{name}` | {speed_up:.2} | {:.0}% |", 100.0 * (2.0 / speed_up - 1.0));
    }
}
