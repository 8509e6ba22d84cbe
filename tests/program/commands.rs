//! The commands and JSON fields that scripts rely on.

use serde_json::json;

use crate::sandbox::{Sandbox, get_number, parse_json_lines};

#[test]
fn without_a_terminal_the_maze_trains_in_plain_lines() {
    let sandbox = Sandbox::new();
    assert!(sandbox.expect_status("", 0).contains("ssh -t"));
    let run = sandbox.run_json("show latest");
    assert_eq!(
        (&run["run"], &run["status"], &run["generations"]),
        (&json!("runs/maze-mlp5-s1"), &json!("finished"), &json!(200))
    );
    assert!(
        get_number(&run["best_fitness"]) > 4.29
            && get_number(&run["test"]["fitness"]) > 3.5
            && get_number(&run["test"]["coverage"]) > 0.5
    );
    assert_eq!(sandbox.run_json("list"), json!([run]));
    assert!(
        get_number(
            &sandbox.run_json("eval latest --arena maze-100x100 --steps 2500 --trials 100")["success"]
        ) > 0.8
    );
    assert!(sandbox.expect_status("view", 2).contains("kheplab list"));
}

#[test]
fn a_trace_is_the_trial_that_eval_scored() {
    let sandbox = Sandbox::new();
    for run in
        ["maze --set evolution.generations=5", "goal --set classifiers.epochs=5 --set classifiers.steps=500"]
    {
        sandbox.run_program(&format!("run {run}"));
        let trial = &sandbox.run_json("eval latest --seed 9 --trials 8")["each"][6];
        let steps = parse_json_lines(&sandbox.run_program("trace latest --seed 9 --trial 6"));
        assert_eq!(json!(steps.len()), trial["steps"]);
        for (i, key) in ["x", "y", "heading"].into_iter().enumerate() {
            assert!((get_number(&steps[0][key]) - get_number(&trial["start"][i])).abs() < 1e-3);
        }
        assert_eq!(steps[0]["action"].is_string(), run.starts_with("goal"));
    }
}

#[test]
fn a_network_is_traced_and_explained_tick_by_tick() {
    let sandbox = Sandbox::new();
    let ticks = parse_json_lines(&sandbox.run_program("trace sand-and-paint"));
    let firings: Vec<f64> =
        ticks.iter().filter(|tick| !tick["fired"].is_null()).map(|tick| get_number(&tick["tick"])).collect();
    assert_eq!(firings, [3.0, 5.0, 7.0, 17.0, 18.0, 19.0]);
    let ledger = &sandbox.run_json("trace sand-and-paint --explain --ticks 3")[2]["ledger"]["pick-up-sander"];
    let sum: f64 = ledger["lines"].as_array().unwrap().iter().map(|line| get_number(&line["amount"])).sum();
    assert!((sum - get_number(&ticks[2]["activation"]["pick-up-sander"])).abs() < 1e-9);
    assert!(
        sandbox.run_program("trace make-tea --explain").contains("brew-tea cannot fire: it needs water-hot")
    );
}

#[test]
fn tune_gives_the_run_of_the_same_override_and_checks_its_values() {
    let sandbox = Sandbox::new();
    let summaries = sandbox.run_json("tune sand-and-paint theta 45,90");
    assert_eq!([&summaries[0]["ticks"], &summaries[1]["ticks"]], [19, 39]);
    assert_eq!(sandbox.run_program("trace sand-and-paint --set parameters.theta=90").lines().count(), 39);
    sandbox.expect_error("tune sand-and-paint gamma 70,0", 2, "parameters.gamma: it must be above 0");
}

#[test]
fn an_arena_converts_to_a_file_with_the_same_readings() {
    let sandbox = Sandbox::new();
    sandbox.write_file("drawn.yaml", "map: |\n  #######\n  #  #* #\n  #  o  #\n  #######\n");
    sandbox.write_file("plain.yaml", sandbox.run_program("arena drawn.yaml --yaml"));
    let [drawn, plain] =
        ["drawn", "plain"].map(|name| sandbox.run_json(&format!("arena {name}.yaml --at 560,250,0")));
    assert_eq!(drawn["distance"].as_array().unwrap()[1..5], [1023; 4]);
    assert!(
        ["size", "walls", "cylinders", "lights", "distance", "light"]
            .iter()
            .all(|key| !drawn[key].is_null() && drawn[key] == plain[key])
    );
}

#[test]
fn escape_codes_are_sanitized_and_closed_pipes_are_ignored() {
    let sandbox = Sandbox::new();
    let mut child =
        sandbox.spawn_program("run maze --out runs/a --set 'arena={name: \"\\e[2J<&\", size: [500, 500]}'");
    drop((child.0.stdout.take(), child.0.stderr.take()));
    assert!(child.0.wait().unwrap().success());
    sandbox.write_file("runs/a/note.txt", "\x1b]0;title\x07");
    for command in ["list", "show a", "eval a", "compare a", "list --json"] {
        let text = sandbox.run_program(command);
        assert!(
            !text.contains(['\x1b', '\x07']) && (text.contains("[2J<&") || command == "compare a"),
            "{text}"
        );
    }
}

#[test]
fn a_skill_from_a_saved_run_is_stored_in_the_run_that_uses_it() {
    let sandbox = Sandbox::new();
    sandbox.run_program("run follow-left --out skill --set evolution.generations=3");
    let network =
        sandbox.run_program("config goal-robot").replace("{builtin: avoid}", "{skill: mine, steps: 20}");
    sandbox.write_file("net.yaml", network + "skills: {mine: {run: skill}}");
    let trained = sandbox
        .run_json("run goal --set actions=net.yaml --set classifiers.epochs=2 --set classifiers.steps=300");
    std::fs::remove_dir_all(sandbox.get_path("skill")).unwrap();
    assert_eq!(sandbox.run_json("eval latest")["stretch"], trained["test"]["stretch"]);
}

#[test]
fn completions_and_the_man_page_list_the_commands() {
    let sandbox = Sandbox::new();
    assert!(
        ["completions bash", "completions zsh", "man"]
            .iter()
            .all(|command| sandbox.run_program(command).contains("reproduce"))
    );
}

#[test]
fn list_filters_sorts_and_groups_runs() {
    let sandbox = Sandbox::new();
    sandbox.run_program("sweep maze --seeds 1-3 --vary evolution.generations=1,30 --out runs/study");
    let list_fitnesses = |flags: &str| -> Vec<f64> {
        let runs = sandbox.run_json(&format!("list {flags}"));
        runs.as_array().unwrap().iter().map(|run| get_number(&run["test"]["fitness"])).collect()
    };
    let by_name = list_fitnesses("");
    let mut descending = by_name.clone();
    descending.sort_by(|a, b| b.total_cmp(a));
    assert_eq!(list_fitnesses("--sort result"), descending);
    assert_eq!(list_fitnesses("--filter 'generations=30 seed>1'"), by_name[4..]);
    assert_eq!(list_fitnesses(&format!("--sort result --filter 'fresh>{}'", descending[2])), descending[..2]);
    let (groups, mean) = (sandbox.run_program("list --group"), by_name[3..].iter().sum::<f64>() / 3.0);
    assert_eq!(groups.lines().count(), 3);
    assert!(groups.lines().last().unwrap().contains(&format!("fitness {mean:.2}")), "{groups}");
    sandbox.expect_error("list --filter 'fitnes>1'", 2, "did you mean `fitness`?");
}

#[test]
fn a_goal_run_names_the_epoch_of_its_rules_and_leaves_unmeasured_cells_empty() {
    let sandbox = Sandbox::new();
    let run =
        sandbox.run_json("run goal --out a --set 'classifiers={epochs: 25, check_every: 10, steps: 300}'");
    let test_epoch = |epoch| sandbox.run_json(&format!("eval a --epoch {epoch}"))["stretch"].clone();
    assert_eq!(test_epoch(&run["champion_epoch"]), run["test"]["stretch"]);
    assert_eq!(test_epoch(&run["epochs"]), run["last_test"]["stretch"]);
    assert!(get_number(&run["correct_rate_all"]) <= get_number(&run["correct_rate"]));
    let history = sandbox.read_file("a/history.csv");
    let rows = history.lines().map(|row| row.split(',').collect::<Vec<_>>());
    let measured: Vec<&str> = rows.filter(|cells| !cells[5].is_empty()).map(|cells| cells[0]).collect();
    assert_eq!(measured, ["epoch", "1", "10", "20"]);
}

#[test]
fn arena_draws_the_arena_inside_an_experiment_file() {
    let sandbox = Sandbox::new();
    sandbox.write_file("mine.yaml", "task: maze\narena: {size: [700, 500], walls: [[[300, 0], [300, 200]]]}");
    assert!(sandbox.run_program("arena mine.yaml").contains("700 x 500 mm; walls 1"));
}
