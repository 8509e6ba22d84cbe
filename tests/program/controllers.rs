//! Controller files and rule tables, as exported and as edited.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, get_number, parse_json_lines};

const SHORT_GOAL: &str = "goal --set classifiers.steps=300";

#[test]
fn a_written_controller_drives_the_wheels_by_the_documented_equation() {
    let sandbox = Sandbox::new();
    let unit = json!({"bias": -1, "from_inputs": [0, 0, 4, 0, 0, 0, 0, 0], "to_wheels": [0, -3]});
    sandbox.write_file(
        "own.json",
        json!({"kind": "mlp", "inputs": 8.0, "hidden": [unit], "wheel_bias": [2, 2]}).to_string(),
    );
    let compute_logistic = |sum: f64| 1.0 / (1.0 + (-sum).exp());
    let steps = parse_json_lines(&sandbox.run_program("trace maze --controller own.json"));
    assert!(steps.len() > 5);
    for step in steps {
        let hidden = compute_logistic(4.0 * get_number(&step["inputs"][2]) - 1.0);
        let expected = 2.0 * compute_logistic(2.0 - 3.0 * hidden) - 1.0;
        assert!((get_number(&step["wheels"][1]) - expected).abs() < 1e-3, "{step}");
    }
    sandbox.expect_error(
        "eval cylinder --controller own.json",
        2,
        "has 8 inputs, and the experiment gives it 6",
    );
    sandbox.expect_error("eval goal --controller own.json", 2, "own.json: it is not a set of rules");
    sandbox.write_file("own.json", sandbox.read_file("own.json").replace("\"bias", "\"bais"));
    sandbox.expect_error("eval maze --controller own.json", 2, "did you mean `bias`?");
}

#[test]
fn an_experiment_has_the_untrained_policy_of_its_runs() {
    let sandbox = Sandbox::new();
    for (name, settings, length) in [
        ("maze", "--set network.hidden=3", "evolution.generations=2"),
        ("goal", "--set classifiers.steps=300", "classifiers.epochs=2"),
    ] {
        sandbox.run_program(&format!("run {name} {settings} --set {length} --out trained-{name}"));
        let evaluate = |subject: String| sandbox.run_json(&format!("eval {subject} --untrained --trials 20"));
        assert_eq!(evaluate(format!("{name} {settings}")), evaluate(format!("trained-{name}")));
        sandbox.write_file("own.yaml", sandbox.run_program(&format!("config {name}")));
        let trace = |subject: String| sandbox.run_program(&format!("trace {subject} --untrained --ticks 5"));
        for experiment in [name, "own.yaml"] {
            assert_eq!(trace(format!("{experiment} {settings}")), trace(format!("trained-{name}")));
        }
    }
    sandbox.expect_error("eval maze --controller trained-maze", 2, "its network is in its champion.json");
}

#[test]
fn an_exported_champion_repeats_its_test_and_starts_a_run() {
    let sandbox = Sandbox::new();
    let run = sandbox.run_json("run maze --out a --set evolution.generations=60");
    assert_eq!(sandbox.run_json("eval maze --controller a/champion.json")["fitness"], run["test"]["fitness"]);
    let child = sandbox.run_json("run maze --from a/champion.json --set evolution.generations=1");
    assert!(get_number(&child["test"]["fitness"]) > get_number(&run["test"]["fitness"]) - 0.2);
}

#[test]
fn an_edited_champion_is_never_ignored_or_overwritten() {
    let sandbox = Sandbox::new();
    let run = sandbox.run_json("run maze --out a --set evolution.generations=3");
    let mut champion: Value = serde_json::from_str(&sandbox.read_file("a/champion.json")).unwrap();
    champion["wheel_bias"] = json!([50, -50]);
    sandbox.write_file("a/champion.json", champion.to_string());
    for command in ["eval a", "trace a", "compare a --trials 5", "run maze --from a"] {
        sandbox.expect_error(command, 2, "--controller a/champion.json");
    }
    assert_ne!(sandbox.run_json("eval a --controller a/champion.json")["fitness"], run["test"]["fitness"]);
    sandbox.run_program("resume a --generations 4");
    // It is renamed to champion.backup.json, unless the run has kept its champion.
    assert!(sandbox.read_tree("a").values().any(|bytes| *bytes == champion.to_string().as_bytes()));
}

#[test]
fn exported_rules_repeat_their_test_after_a_spreadsheet_has_saved_them() {
    let sandbox = Sandbox::new();
    let run = sandbox.run_json(&format!("run {SHORT_GOAL} --set classifiers.epochs=20 --out a"));
    sandbox.run_program("export a --what champion --out rules.json");
    sandbox.run_program("export a --what rules --out rules.csv");
    let table = sandbox.read_file("rules.csv");
    let records = csv::ReaderBuilder::new().has_headers(false).from_reader(table.as_bytes()).into_records();
    let rows =
        records.map(|record| record.unwrap().iter().collect::<Vec<_>>().join(";").replace('.', ",") + "\r\n");
    sandbox.write_file("saved.csv", format!("\u{feff}My rules\r\n\r\n{}", rows.collect::<String>()));
    for file in ["rules.json", "rules.csv", "saved.csv"] {
        assert_eq!(
            sandbox.run_json(&format!("eval {SHORT_GOAL} --controller {file}"))["stretch"],
            run["test"]["stretch"],
            "{file}"
        );
    }
    let child = sandbox.run_json(&format!("run {SHORT_GOAL} --set classifiers.epochs=1 --from saved.csv"));
    assert!(get_number(&child["test"]["stretch"]) < get_number(&run["test"]["stretch"]) + 0.1);
    for (list, column) in [("propositions", "symbols"), ("actions", "actions")] {
        let mut network = sandbox.run_json("config goal-robot");
        network[list].as_array_mut().unwrap().swap(1, 2);
        sandbox.write_file("swapped.yaml", network.to_string());
        let cause = format!("line 2: {column}: the rule was written for another order");
        sandbox.expect_error("eval goal --set actions=swapped.yaml --controller rules.csv", 2, &cause);
    }
    sandbox.write_file("numbers.csv", "condition,links,strength\n10,1E+23,1\n");
    sandbox.expect_error(
        "eval goal --controller numbers.csv",
        2,
        "numbers.csv: line 2: condition: `10` has 2 symbols",
    );
    sandbox.expect_error("eval maze --controller rules.csv", 2, "needs a neural network");
}
