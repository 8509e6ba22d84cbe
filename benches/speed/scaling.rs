//! Commands and screens at a usual size and at ten times it.

use crate::lab::time_first_frame;
use crate::measure::{measure_command, print_heading};
use crate::sandbox::Sandbox;
use crate::simulator::generate_scattered_walls;

/// Each action makes the next one's need true.
fn generate_action_chain(count: usize) -> String {
    let action = |i: usize| format!("{{name: a{i}, needs: [p{i}], adds: [p{}], deletes: [p{i}]}}", i + 1);
    format!(
        "{{state: [p0], goals: [p{count}], actions: [{}]}}",
        (0..count).map(action).collect::<Vec<_>>().join(", ")
    )
}

/// One action, and events that undo its work at intervals.
fn generate_events(count: usize) -> String {
    let events: Vec<String> =
        (0..count).map(|index| format!("{{period: {}, deletes: [fed]}}", 2 + index)).collect();
    format!(
        "{{state: [], goals: [{{name: fed, permanent: true}}], actions: [{{name: eat, adds: [fed]}}], events: [{}]}}",
        events.join(", ")
    )
}

/// One row for a command in which `{}` stands for the size.
fn print_scaling_row(sandbox: &Sandbox, usual: usize, command: &str) {
    let cells = [usual, 10 * usual].map(|size| {
        let arguments = command.replace("{}", &size.to_string());
        if command.starts_with("view") || command.starts_with("step") {
            let filled = if command.contains("runs-") { "finished" } else { "q quit" };
            return format!("{:.0} ms", time_first_frame(sandbox, &arguments, filled));
        }
        let (time, memory) = measure_command(sandbox, &arguments);
        format!("{:.0} ms, {memory:.0} MB", 1e3 * time)
    });
    println!("| `{}` | {usual} | {} |", command.replace("{}", "N"), cells.join(" | "));
}

pub fn run() {
    let sandbox = Sandbox::new();
    print_heading(&["Command, or first frame", "N", "At N", "At 10 N"]);
    for (preset, key, usual) in [
        ("maze", "evolution.population", 100),
        ("maze", "network.hidden", 5),
        ("maze", "evolution.generations", 200),
        ("goal", "classifiers.rules", 60),
    ] {
        let name = key.split_once('.').unwrap().1;
        print_scaling_row(&sandbox, usual, &format!("run {preset} --set {key}={{}} --name {name}-{{}}"));
        for command in ["show", "eval", "view"] {
            print_scaling_row(&sandbox, usual, &format!("{command} {name}-{{}}"));
        }
    }
    for size in [200, 2000] {
        sandbox.write_file(&format!("walls-{size}.yaml"), generate_scattered_walls(size));
        sandbox.write_file(&format!("actions-{size}.yaml"), generate_action_chain(size));
        sandbox.write_file(&format!("events-{}.yaml", size / 10), generate_events(size / 10));
        sandbox.run_program(&format!(
            "sweep maze --seeds 1-{size} --set evolution.generations=1 --out runs-{size}"
        ));
    }
    for command in [
        "arena walls-{}.yaml",
        "run maze --arena walls-{}.yaml --name walls-{}",
        "view walls-{}",
        "trace actions-{}.yaml --ticks 100",
        "step actions-{}.yaml",
        "list runs-{}",
        "compare runs-{}",
        "view runs-{}",
    ] {
        print_scaling_row(&sandbox, 200, command);
    }
    for command in ["trace events-{}.yaml --ticks 10000", "step events-{}.yaml"] {
        print_scaling_row(&sandbox, 20, command);
    }
}
