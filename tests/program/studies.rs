//! Sweeps, comparisons and the reproduction of the papers.

use serde_json::json;

use crate::sandbox::{Sandbox, get_number, wait_until};

const SWEEP: &str = "sweep maze --seeds 1-4 --vary evolution.generations=1,40 --out study";

#[test]
fn a_sweep_makes_ordinary_runs_and_only_those_that_are_missing() {
    let sandbox = Sandbox::new();
    assert!(
        sandbox.run_json(&format!("{SWEEP} --dry-run")).as_array().unwrap().len() == 8
            && !sandbox.get_path("study").exists()
    );
    sandbox.run_program(SWEEP);
    sandbox.run_program("run maze --seed 3 --set evolution.generations=40 --out alone");
    let get_member_path = |seed: u32| sandbox.get_path(format!("study/generations=40,seed={seed}"));
    let read_save_time = || get_member_path(1).join("run.json").metadata().unwrap().modified().unwrap();
    let before = read_save_time();
    std::fs::write(get_member_path(2).join("checkpoint.bin"), "damaged").unwrap();
    std::fs::remove_dir_all(get_member_path(3)).unwrap();
    let message = sandbox.expect_status(SWEEP, 1);
    assert!(
        message.contains("failed: study/generations=40,seed=2") && message.contains("7 of 8"),
        "{message}"
    );
    sandbox.assert_same_run("study/generations=40,seed=3", "alone");
    assert_eq!(read_save_time(), before);
    assert!(
        sandbox
            .expect_status(&format!("{SWEEP} --set network.hidden=3"), 2)
            .contains("another network.hidden")
    );
}

#[test]
fn a_sweep_lists_groups_as_compare_does_and_leaves_out_members_that_never_started() {
    let sandbox = Sandbox::new();
    let sweep = "sweep maze --seeds 1 --set evolution.generations=1 --vary evolution.optimizer=ga,cma-es";
    for command in [&format!("{sweep} --out study"), "compare study"] {
        let table = sandbox.run_program(command);
        assert!(table.find("optimizer=cma-es").unwrap() < table.find("optimizer=ga").unwrap(), "{table}");
    }
    sandbox.write_file("drive.yaml", "task: {name: drive, fitness: trial_sum(left_speed)}");
    let command = format!("{},map-elites --out other", sweep.replace("maze", "drive.yaml"));
    let output = sandbox.create_command(&command).output().unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert!(text.contains("needs `task.descriptor`") && text.contains("2 of 3 runs finished"), "{text}");
    assert!(!text.contains("damaged") && !text.contains("resumes"), "{text}");
}

#[test]
fn compare_groups_by_what_differs_and_tests_fresh_trials() {
    let sandbox = Sandbox::new();
    let runs = sandbox.run_json(SWEEP);
    let comparison = sandbox.run_json("compare study");
    assert_eq!(comparison["groups"][1]["label"], "generations=40");
    assert_eq!(comparison["groups"][1]["values"][0], runs[4]["test"]["fitness"]);
    // Two of the 70 ways to split eight values in half separate them completely.
    assert_eq!(
        (&comparison["tests"][0]["effect"], &comparison["tests"][0]["p"]),
        (&json!(-1.0), &json!(2.0 / 70.0))
    );
    assert!(sandbox.run_program("compare study --format latex").contains("\\begin{tabular}"));
    assert!(sandbox.run_program("export study --what fitness --out -").contains("generations=40 (n = 4)"));

    sandbox.run_program("run maze --out other --set evolution.generations=1 --arena maze-100x100");
    assert!(sandbox.run_program("compare study other").contains("different conditions (arena)"));
    assert!(
        !sandbox
            .run_program("compare study other --arena maze-100x100 --trials 10")
            .contains("different conditions")
    );
}

#[test]
fn reproduce_writes_a_report_with_its_figures() {
    let sandbox = Sandbox::new();
    let overrides = "--set evolution.generations=2 --set classifiers.epochs=2 --set classifiers.steps=200";
    let command = format!("reproduce --seeds 1-2 --out papers {overrides}");
    let report = sandbox.run_json(&command);
    assert_eq!(
        (&report["table_1"][11]["network"], &report["table_1"][11]["paper"]["mean"]),
        (&json!("rbf-10"), &json!(2079.4))
    );
    assert_eq!(sandbox.run_json("list papers").as_array().unwrap().len(), 26);
    let text = sandbox.read_file("papers/report.md");
    let figures: Vec<&str> = text.split("](").skip(1).filter_map(|rest| rest.split(')').next()).collect();
    assert_eq!(figures.len(), 5);
    figures.iter().for_each(|file| {
        _ = roxmltree::Document::parse(&sandbox.read_file(&format!("papers/{file}"))).unwrap()
    });

    sandbox.write_file("papers/report.md", "the user's text");
    assert!(sandbox.run_program(&command).contains("papers/report-2.md"));
    assert_eq!(sandbox.read_file("papers/report.md"), "the user's text");
    assert_eq!(sandbox.read_file("papers/report-2.md"), text);
}

#[test]
fn concurrent_and_killed_sweeps_complete_one_directory() {
    let (sandbox, sweep) =
        (Sandbox::new(), "sweep maze --seeds 1-24 --set evolution.generations=3 --threads 2");
    sandbox.run_program(&format!("{sweep} --out reference"));
    let killed = sandbox.spawn_program(&format!("{sweep} --out shared"));
    wait_until("a member exists", || sandbox.get_path("shared/seed=2").exists());
    drop(killed);
    let concurrent = [(); 3].map(|()| sandbox.spawn_program(&format!("{sweep} --out shared")));
    for mut child in concurrent {
        let message = std::io::read_to_string(child.0.stderr.take().unwrap()).unwrap();
        assert!(child.0.wait().unwrap().success(), "{message}");
    }
    assert_eq!(std::fs::read_dir(sandbox.get_path("shared")).unwrap().count(), 24, "a draft remains");
    for seed in 1..=24 {
        sandbox.assert_same_run(&format!("reference/seed={seed}"), &format!("shared/seed={seed}"));
    }
}

#[test]
fn groups_are_labelled_by_the_arena_keys_that_differ() {
    let (sandbox, sweep) = (Sandbox::new(), "sweep maze --seeds 1-4 --set evolution.generations=1");
    sandbox.run_program(&format!("{sweep} --vary 'arena.size=[600,300],[700,300],[800,300]' --out sizes"));
    let comparison = sandbox.run_json("compare sizes");
    assert_eq!(comparison["groups"][1]["label"], "arena.size=[700, 300]");
    // Three pairs, each with a least p of 2 in 70.
    assert!(comparison["warnings"].to_string().contains("cannot fall below 0.086"));
    sandbox.run_program(&format!("{sweep} --out plain"));
    let cause = "(arena.size=[600, 300], not arena.size=[700, 300])";
    sandbox.expect_error(&format!("{sweep} --set arena.size=[700,300] --out plain"), 2, cause);
}

#[test]
fn a_low_step_limit_does_not_improve_a_ranking() {
    let sandbox = Sandbox::new();
    sandbox.run_program(
        "sweep goal --seeds 1-2 --set classifiers.epochs=100 --vary classifiers.steps=50,1000 --out limits",
    );
    let groups = &sandbox.run_json("compare limits")["groups"];
    assert!(get_number(&groups[0]["success"]) < get_number(&groups[1]["success"]));
    assert!(get_number(&groups[0]["min"]) > get_number(&groups[1]["max"]));
}

#[test]
fn a_small_mean_keeps_three_significant_digits() {
    let sandbox = Sandbox::new();
    sandbox.write_file("small.yaml", "task: {name: small, fitness: 0 * trial_last(x) - 0.0001234}");
    let table = sandbox.run_program("sweep small.yaml --seeds 1-2 --set evolution.generations=1");
    assert!(table.contains(" -0.000123 "), "{table}");
}

#[test]
fn archive_metrics_are_compared_and_unsolved_runs_are_counted() {
    let sandbox = Sandbox::new();
    sandbox.write_file(
        "search.yaml",
        "task: {name: search, fitness: trial_last(x), success: step_count < 0, descriptor: [trial_last(x), trial_last(y)]}
evolution: {optimizer: map-elites, generations: 3, steps: 30}",
    );
    let runs = sandbox.run_json("sweep search.yaml --seeds 1-2 --out study");
    for (metric, field) in [("qd-score", "qd_score"), ("archive-coverage", "coverage")] {
        let values = &sandbox.run_json(&format!("compare study --metric {metric}"))["groups"][0]["values"];
        assert_eq!(values, &json!([runs[0]["archive"][field], runs[1]["archive"][field]]));
    }
    assert_eq!(
        (&runs[0]["evaluation_count"], &runs[0]["evaluations_to_success"]),
        (&json!(300), &json!(null))
    );
    assert!(
        sandbox
            .run_program("compare study --metric evaluations-to-success")
            .contains("2 of 2 runs never solved")
    );
    sandbox.expect_error("compare study --metric stretch", 2, "has no stretch");
}
