//! Runs of every released format open, export and resume. No fixture of a release is ever changed or removed.
//!
//! `tests/data/format-2/engine-N` also pins every bit of engine N. After a deliberate change to the arithmetic, raise
//! `ENGINE` if the last one was released, and record the fixtures of the present format and engine:
//!
//!     KHEPLAB_RECORD_FIXTURES=1 cargo test --test program the_present_engine

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use walkdir::WalkDir;

use crate::sandbox::{Sandbox, get_number, parse_json_lines};

const FORMULA_TASK: &str = "task={name: search, fitness: 'trial_mean(sqrt(abs(left_speed)) * (1 - max(proximity)))', descriptor: [trial_last(x), trial_last(y)]}";

/// A name, a preset, and its settings.
const RECORDED_RUNS: [(&str, &str, &[&str]); 7] = [
    ("maze-mlp", "maze", &[]),
    ("cylinder-rbf", "cylinder", &["network.kind=rbf"]),
    ("racing-elman", "maze", &["network.kind=elman", "evolution.refine={after: 4, rounds: 2}"]),
    ("cma-es-ctrnn", "maze", &["network.kind=ctrnn", "evolution.optimizer=cma-es"]),
    ("map-elites", "maze", &[FORMULA_TASK, "evolution={optimizer: map-elites, map-elites: {bins: [4, 4]}}"]),
    (
        "novelty-search",
        "maze",
        &[FORMULA_TASK, "evolution={optimizer: novelty-search, novelty-search: {parents: 4}}"],
    ),
    ("goal", "goal", &["changes=[{epoch: 6, swap_wheels: true}]"]),
];

fn get_project_path(name: impl AsRef<Path>) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(name)
}

fn list_fixtures(directory: &str) -> Vec<PathBuf> {
    let files = WalkDir::new(get_project_path(directory)).into_iter().map(Result::unwrap);
    files.filter(|file| file.file_name() == "run.json").map(|file| file.path().with_file_name("")).collect()
}

fn copy_fixture(fixture: impl AsRef<Path>) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.copy_tree(get_project_path(fixture), "old");
    sandbox
}

fn count_iterations(run: &Value) -> u64 {
    run["generations"].as_u64().or(run["epochs"].as_u64()).unwrap()
}

/// Later releases may add fields.
fn assert_contains_fields(actual: &Value, expected: &Value, context: &str) {
    match expected {
        Value::Object(fields) => fields.iter().for_each(|(key, value)| {
            assert_contains_fields(&actual[key], value, &format!("{context}.{key}"))
        }),
        _ => assert_eq!(actual, expected, "{context}"),
    }
}

#[test]
fn format_1_runs_give_the_results_of_the_release_that_wrote_them() {
    let answers = parse_json_lines(include_str!("../data/format-1-answers.jsonl"));
    assert_eq!(answers.len(), list_fixtures("tests/data/format-1").len());
    for answer in answers {
        let name = answer["run"].as_str().unwrap();
        let sandbox = copy_fixture(format!("tests/data/format-1/{name}"));
        assert_contains_fields(&sandbox.run_json("show old"), &answer["show"], name);
        sandbox.expect_error("trace old --ticks 1", 0, "trained by engine 1");
        if answer["show"]["status"] == "finished" {
            assert_contains_fields(
                &sandbox.run_json("export old --what champion --out -"),
                &answer["champion"],
                name,
            );
        }
        // The rules of an epoch between snapshots are trained again, which another engine may be unable to do.
        let output =
            sandbox.create_command("export old --what champion --generation 2 --out -").output().unwrap();
        match serde_json::from_slice(&output.stdout) {
            Ok(second) => assert_contains_fields(&second, &answer["second"], name),
            Err(_) => assert!(
                name.starts_with("goal")
                    && String::from_utf8_lossy(&output.stderr).contains("does not store epoch 2"),
                "{name}: {output:?}"
            ),
        }
    }
}

#[test]
fn every_fixture_is_read_without_a_write_and_resumes() {
    let fixtures = [
        list_fixtures("tests/data"),
        ["maze", "goal"].map(|task| format!("runs/example-{task}").into()).into(),
    ];
    for fixture in fixtures.concat() {
        let sandbox = copy_fixture(&fixture);
        let (files, run) = (sandbox.read_tree("old"), sandbox.run_json("show old"));
        let (done, is_goal) = (count_iterations(&run), run["task"] == "goal");
        let export_policy = |iteration| {
            sandbox.run_program(&format!("export old --what champion --generation {iteration} --out -"))
        };
        let export_curves = || sandbox.run_program("export old --what curves --out /dev/stdout");
        let stored_iteration = if is_goal { done / 100 * 100 } else { done };
        let policy = export_policy(stored_iteration);
        roxmltree::Document::parse(&export_curves()).unwrap();
        for kind in ["trajectory", "network", if is_goal { "rules" } else { "c" }] {
            assert!(sandbox.run_program(&format!("export old --what {kind} --out -")).len() > 500);
        }
        assert_eq!(sandbox.run_json("eval old --trials 3")["trials"], 3);
        assert!(sandbox.run_program("show old").contains(&format!("{done} of {}", run["planned"])));
        assert_eq!(sandbox.run_json("list old"), json!([run]));
        assert!(sandbox.read_tree("old") == files, "reading changed {fixture:?}");

        let old_history = sandbox.read_file("old/history.csv");
        let resumed = sandbox.run_json(&format!("resume old --generations {}", done + 2));
        assert_eq!(
            (count_iterations(&resumed), &resumed["status"]),
            (done + 2, &json!("finished")),
            "{fixture:?}"
        );
        assert!(get_number(&resumed["training_steps"]) > get_number(&run["training_steps"]));
        assert_eq!(export_policy(stored_iteration), policy, "{fixture:?}");
        let history = sandbox.read_file("old/history.csv");
        assert_eq!(history.lines().count() as u64, done + 3);
        // Format 1 filled unmeasured cells with the last measurement.
        for (old_row, row) in old_history.lines().zip(history.lines()) {
            let is_kept = |(old_cell, cell): (&str, &str)| {
                cell.is_empty()
                    || cell == old_cell
                    || cell.parse::<f64>().is_ok_and(|number| Ok(number) == old_cell.parse())
            };
            assert!(
                old_row.split(',').zip(row.split(',')).all(is_kept),
                "{fixture:?}: {old_row} became {row}"
            );
        }
    }
}

#[test]
fn a_history_saved_by_git_or_a_spreadsheet_changes_nothing() {
    let conversions: [fn(&str) -> String; 3] = [
        |text| text.replace('\n', "\r\n"),
        |text| format!("\u{feff}{}", text.replace(',', ";").replace('.', ",").replace('\n', "\r\n")),
        |text| {
            text.lines()
                .map(|row| format!("\"{}\"", row.replace(',', "\",\"")))
                .collect::<Vec<_>>()
                .join("\n")
        },
    ];
    for fixture in ["format-1/sweep/kind=mlp,seed=1", "format-1/goal-changes", "format-2/engine-2/maze-mlp"] {
        let sandbox = copy_fixture(format!("tests/data/{fixture}"));
        let length = count_iterations(&sandbox.run_json("show old")) + 3;
        sandbox.copy_tree("old", "reference");
        sandbox.run_program(&format!("resume reference --generations {length}"));
        for (index, convert) in conversions.into_iter().enumerate() {
            let name = format!("converted-{index}");
            sandbox.copy_tree("old", &name);
            sandbox
                .write_file(&format!("{name}/history.csv"), convert(&sandbox.read_file("old/history.csv")));
            for file in ["experiment.yaml", "run.json"] {
                sandbox.write_file(
                    &format!("{name}/{file}"),
                    conversions[0](&sandbox.read_file(&format!("old/{file}"))),
                );
            }
            let [expected, actual] =
                ["old", &name].map(|run| sandbox.run_program(&format!("export {run} --what curves --out -")));
            assert!(expected == actual, "{fixture}: {name}");
            sandbox.run_program(&format!("resume {name} --generations {length}"));
            for run in ["reference", &name] {
                _ = fs::remove_file(sandbox.get_path(run).join("history.backup.csv"));
            }
            sandbox.assert_same_run("reference", &name);
        }
    }
}

#[test]
fn an_edited_history_and_commented_settings_are_kept_as_backups() {
    let sandbox = copy_fixture("tests/data/format-2/engine-2/maze-mlp");
    let edited = sandbox.read_file("old/history.csv") + "the user's remark\n";
    sandbox.write_file("old/history.csv", &edited);
    let commented = sandbox.read_file("old/experiment.yaml") + "# the user's remark\n";
    sandbox.write_file("old/experiment.yaml", &commented);
    sandbox.run_program("resume old --generations 20");
    assert_eq!(sandbox.read_file("old/experiment.backup.yaml"), commented);
    assert_eq!(sandbox.read_file("old/history.backup.csv"), edited);
    assert_eq!(sandbox.read_file("old/history.csv").lines().count(), 21);
}

#[test]
fn a_newer_format_is_refused_by_number() {
    let sandbox = copy_fixture("tests/data/format-2/engine-2/maze-mlp");
    sandbox.write_file(
        "old/run.json",
        sandbox.read_file("old/run.json").replace("\"format\": ", "\"format\": 9"),
    );
    let files = sandbox.read_tree("old");
    for command in ["show old", "resume old --generations 20"] {
        sandbox.expect_error(command, 1, "format 92");
    }
    assert!(sandbox.read_tree("old") == files);
}

#[test]
fn the_present_engine_repeats_its_fixtures_bit_for_bit() {
    let sandbox = Sandbox::new();
    let manifest = {
        sandbox.run_program("run maze --out probe --set evolution.generations=1");
        serde_json::from_str::<Value>(&sandbox.read_file("probe/run.json")).unwrap()
    };
    let directory =
        get_project_path(format!("tests/data/format-{}/engine-{}", manifest["format"], manifest["engine"]));
    for (name, preset, settings) in RECORDED_RUNS {
        let fixture = directory.join(name);
        if std::env::var_os("KHEPLAB_RECORD_FIXTURES").is_some() {
            let sizes: &[&str] = match preset {
                "goal" => &["classifiers={epochs: 12, rules: 10, steps: 200, check_every: 4}"],
                _ => {
                    &["network.hidden=2", "evolution={population: 8, elites: 5, generations: 12, steps: 100}"]
                }
            };
            let overrides = sizes.iter().chain(settings).flat_map(|setting| ["--set", setting]);
            sandbox.run_program(&format!(
                "run {preset} --out recorded/{name} {}",
                shlex::try_join(overrides).unwrap()
            ));
            sandbox.copy_tree(format!("recorded/{name}"), &fixture);
        }
        assert!(fixture.is_dir(), "{fixture:?} is missing; record it with KHEPLAB_RECORD_FIXTURES=1");
        sandbox.copy_tree(&fixture, format!("expected/{name}"));
        sandbox.run_program(&format!("run expected/{name}/experiment.yaml --out actual/{name}"));
        let [expected, actual] = ["expected", "actual"].map(|side| {
            let files = sandbox.read_tree(format!("{side}/{name}"));
            let manifest: Value = serde_json::from_slice(&files[Path::new("run.json")]).unwrap();
            (
                manifest["summary"].clone(),
                ["history.bin", "snapshots.bin"].map(|file| files[Path::new(file)].clone()),
            )
        });
        assert_contains_fields(&actual.0, &expected.0, name);
        assert!(actual.1 == expected.1, "{name}: the history or the snapshots differ");
    }
}
