//! What the commands cost at their default settings.

use std::fs;

use crate::measure::{compute_median, measure_command, measure_seconds, print_heading};
use crate::sandbox::Sandbox;

/// Copies of a run, as links to its files.
fn copy_run(sandbox: &Sandbox, run: &str, directory: &str, count: usize) {
    for copy in (0..count).map(|i| sandbox.get_path(format!("{directory}/run-{i}"))) {
        fs::create_dir_all(&copy).unwrap();
        for file in fs::read_dir(sandbox.get_path(run)).unwrap().flatten() {
            fs::hard_link(file.path(), copy.join(file.file_name())).unwrap();
        }
    }
}

/// The goal robot with actions of one step, which is the least motion that a decision can have.
fn measure_decision_rate(sandbox: &Sandbox) -> f64 {
    let mut network = sandbox.run_json("config goal-robot");
    for action in network["actions"].as_array_mut().unwrap() {
        action["does"] = serde_json::json!([{"wheels": action["does"][0].get("wheels").unwrap_or(&[1, -1].into()), "steps": 1}]);
    }
    sandbox.write_file("brief.yaml", network.to_string());
    // Short episodes keep the final tests, which are timed too, to a small part of the run.
    let settings = "classifiers={epochs: 50000, steps: 300, check_every: 50000}";
    5e6 / measure_command(
        sandbox,
        &format!("run goal --threads 1 --set actions=brief.yaml --set '{settings}'"),
    )
    .0
}

pub fn run() {
    let sandbox = Sandbox::new();
    sandbox.run_program("run maze --out maze");
    copy_run(&sandbox, "maze", "1000-runs", 1000);
    copy_run(&sandbox, "maze", "10000-runs", 10_000);
    print_heading(&["Command, on all cores", "Seconds", "Peak MB"]);
    let runs = ["maze", "cylinder", "goal", "maze-robust", "goal-changing", "goal-skills"]
        .map(|name| format!("run {name}"));
    let others = [
        "config maze",
        "show maze",
        "eval maze",
        "list 1000-runs",
        "list 10000-runs",
        "reproduce --out $(mktemp -dp .)",
    ];
    for command in runs.iter().map(String::as_str).chain(others) {
        let (time, memory) = measure_command(&sandbox, command);
        println!("| `{}` | {time:.3} | {memory:.0} |", command.split(" --out").next().unwrap());
    }

    println!();
    print_heading(&["Measure", "Result"]);
    let bytes: u64 = fs::read_dir(sandbox.get_path("maze"))
        .unwrap()
        .flatten()
        .map(|file| file.metadata().unwrap().len())
        .sum();
    println!("| A default maze run on disk | {} kB |", bytes / 1000);
    println!(
        "| Decisions with 60 rules on one core, each with a motor step | {:.2} million/s |",
        measure_decision_rate(&sandbox) / 1e6
    );
    // Resuming a run for one generation opens it, tests it and saves it three times, so it bounds the cost of a save.
    let extend =
        |to: u32| measure_seconds(|| _ = sandbox.run_program(&format!("resume maze --generations {to}")));
    println!(
        "| Opening, testing and saving a run; a save comes once a second | {:.0} ms |",
        1e3 * compute_median((201..210).map(extend))
    );
}
