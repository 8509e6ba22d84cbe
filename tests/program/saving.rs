//! A run survives kills, failed saves and damaged files.

use std::fs::{self, File};
use std::time::{Duration, Instant, SystemTime};

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use serde_json::json;

use crate::sandbox::{Sandbox, get_number, wait_until};

#[test]
fn a_resumed_or_repeated_run_equals_an_uninterrupted_one() {
    for (preset, key) in [("cylinder", "evolution.generations"), ("goal", "classifiers.epochs")] {
        let sandbox = Sandbox::new();
        sandbox.run_program(&format!("run {preset} --out whole --set {key}=120 --threads 2"));
        sandbox.run_program(&format!("run {preset} --out parts --set {key}=37 --threads 1"));
        fs::rename(sandbox.get_path("parts"), sandbox.get_path("moved")).unwrap();
        sandbox.run_program(&format!("resume moved --set {key}=120"));
        sandbox.run_program("run whole/experiment.yaml --out again");
        sandbox.expect_error("run maze --out whole", 2, "already holds a run");
        sandbox.assert_same_run("whole", "again");
        // The checkpoint of an extended run may also hold its earlier champion.
        for file in ["history.csv", "history.bin", "snapshots.bin", "experiment.yaml"] {
            let [whole, moved] =
                ["whole", "moved"].map(|run| fs::read(sandbox.get_path(run).join(file)).unwrap());
            assert!(whole == moved, "{preset}: {file}");
        }
        assert_eq!(sandbox.read_file("moved/history.csv").lines().count(), 121);
    }
}

#[test]
fn a_run_can_start_from_another_runs_population() {
    let sandbox = Sandbox::new();
    sandbox.run_program("run maze --name parent");
    let measure_fitness = |flags: &str| {
        let run = sandbox.run_json(&format!("run maze --seed 2 --set evolution.generations=1 {flags}"));
        get_number(&run["test"]["fitness"])
    };
    assert!(measure_fitness("--from parent") > measure_fitness("") + 1.0);
    assert_eq!(
        sandbox.run_json("compare maze-mlp5-s2 maze-mlp5-s2-2")["groups"][0]["label"],
        "from=runs/parent"
    );
    sandbox.expect_error("run runs/maze-mlp5-s2/experiment.yaml", 2, "pass that to --from");
    sandbox.expect_error("run maze --from parent --set network.hidden=6", 2, "mlp-5");
}

/// Each round kills a new run and then its extension. `KHEPLAB_KILLS` sets the total number of kills.
#[test]
fn a_killed_run_opens_and_resumes_to_identical_files() {
    let kill_count: usize = std::env::var("KHEPLAB_KILLS").map_or(12, |count| count.parse().unwrap());
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    for (experiment, length) in [
        ("maze --set evolution.generations=20", 300),
        ("goal --set 'classifiers={epochs: 20, steps: 300}'", 800),
    ] {
        let sandbox = Sandbox::new();
        let list_stages = |name: &str| {
            [
                format!("run {experiment} --threads 1 --out {name}"),
                format!("resume {name} --threads 1 --generations {length}"),
            ]
        };
        let durations = list_stages("reference").map(|command| {
            let start_time = Instant::now();
            sandbox.run_program(&command);
            start_time.elapsed()
        });
        for name in (0..kill_count.div_ceil(4)).map(|round| format!("killed-{round}")) {
            for (command, duration) in list_stages(&name).into_iter().zip(durations) {
                let child = sandbox.spawn_program(&command);
                std::thread::sleep(duration.mul_f64(rng.random()));
                drop(child);
                let exists = sandbox.get_path(&name).exists();
                if exists {
                    let status = &sandbox.run_json(&format!("show {name}"))["status"];
                    assert!(status == "stopped" || status == "finished", "{status}");
                }
                sandbox.run_program(&if exists && command.starts_with("run") {
                    format!("resume {name}")
                } else {
                    command
                });
            }
            sandbox.assert_same_run("reference", &name);
        }
        assert!(
            sandbox.read_tree("").keys().all(|path| !path.to_string_lossy().starts_with('.')),
            "a draft remains"
        );
    }
}

/// The limit is in blocks of 512 bytes.
fn run_with_file_size_limit(sandbox: &Sandbox, block_count: u32, arguments: &str) -> String {
    let script = format!("trap '' XFSZ; ulimit -f {block_count}; exec \"$KHEPLAB\" {arguments}");
    let output = sandbox.create_shell_command(&script).output().unwrap();
    assert_eq!(output.status.code(), Some(1), "{output:?}");
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn a_full_disk_leaves_the_last_valid_state() {
    let sandbox = Sandbox::new();
    fs::create_dir(sandbox.get_path("a")).unwrap();
    let command = "run maze --out a --set evolution.generations=50";
    assert!(run_with_file_size_limit(&sandbox, 1, command).contains("cannot write a/"));
    assert!(sandbox.read_tree("").is_empty());
    sandbox.run_program(command);
    sandbox.copy_tree("a", "reference");
    assert!(
        run_with_file_size_limit(&sandbox, 100, "resume a --generations 400").contains("cannot write a/")
    );
    for run in ["a", "reference"] {
        sandbox.run_program(&format!("resume {run} --generations 400"));
    }
    sandbox.assert_same_run("a", "reference");
}

#[test]
fn a_lease_from_another_host_excludes_a_second_writer_until_it_expires() {
    let sandbox = Sandbox::new();
    let mut child = sandbox.spawn_program("run maze --out a --threads 1 --set evolution.generations=1000000");
    wait_until("the run exists", || sandbox.get_path("a").exists());
    let lease = json!({"host": "another-node", "pid": 1, "since": SystemTime::now()}).to_string();
    wait_until("the writer has noticed the takeover", || {
        sandbox.write_file("a/lock", &lease);
        child.0.try_wait().unwrap().is_some()
    });
    assert!(std::io::read_to_string(child.0.stderr.take().unwrap()).unwrap().contains("has taken over a"));
    let run = sandbox.run_json("show a");
    assert_eq!(run["status"], "running");
    let command = format!("resume a --generations {}", get_number(&run["generations"]) + 1.0);
    sandbox.expect_error(&command, 1, "a is locked");
    let lock = File::options().write(true).open(sandbox.get_path("a/lock")).unwrap();
    lock.set_modified(SystemTime::now() - Duration::from_secs(60)).unwrap();
    assert_eq!(sandbox.run_json(&command)["status"], "finished");
}

#[test]
fn damage_is_reported_with_the_file_and_hides_no_other_run() {
    let (sandbox, mut rng) = (Sandbox::new(), Xoshiro256PlusPlus::seed_from_u64(1));
    sandbox.run_program("run maze --name a --set evolution.generations=3");
    sandbox.run_program("run goal --name b --set classifiers.epochs=2 --set classifiers.steps=100");
    for file in ["run.json", "checkpoint.bin", "experiment.yaml", "history.bin", "snapshots.bin"] {
        for (index, run) in ["a", "b"].into_iter().enumerate() {
            let path = format!("runs/{run}/{file}");
            let original = fs::read(sandbox.get_path(&path)).unwrap();
            sandbox.write_file(&path, &original[..rng.random_range(0..original.len() / 2)]);
            sandbox.expect_error(&format!("show {run} --generation 1"), 1, &format!("{file} is damaged"));
            let runs = sandbox.run_json("list");
            assert_eq!(
                (&runs[index]["status"], &runs[1 - index]["status"]),
                (&json!("damaged"), &json!("finished"))
            );
            for _ in 0..4 {
                let mut bytes = original.clone();
                bytes[rng.random_range(0..original.len())] ^= 1 << rng.random_range(0..8);
                sandbox.write_file(&path, bytes);
                let output = sandbox.create_command(&format!("show {run} --generation 1")).output().unwrap();
                let has_checksum = ["checkpoint.bin", "history.bin"].contains(&file);
                assert!(
                    output.status.code() == Some(1) || (output.status.success() && !has_checksum),
                    "{file}: {output:?}"
                );
            }
            sandbox.write_file(&path, original);
        }
    }
}

#[test]
fn resume_restores_the_files_that_follow_from_the_checkpoint() {
    let sandbox = Sandbox::new();
    sandbox.run_program("run maze --out a --set evolution.generations=3");
    sandbox.copy_tree("a", "reference");
    for file in ["run.json", "experiment.yaml", "history.csv", "champion.json"] {
        fs::remove_file(sandbox.get_path("a").join(file)).unwrap();
        sandbox.run_program("resume a");
        sandbox.assert_same_run("a", "reference");
    }
    sandbox.write_file(
        "a/experiment.yaml",
        sandbox.read_file("a/experiment.yaml").replace("hidden: 5", "hidden: 6"),
    );
    let save_time = sandbox.get_path("a/run.json").metadata().unwrap().modified().unwrap();
    fs::File::open(sandbox.get_path("a/experiment.yaml")).unwrap().set_modified(save_time).unwrap();
    sandbox.expect_error("resume a", 1, "network.hidden");
    assert_eq!(sandbox.run_json("list a")[0]["status"], "damaged");
}

#[test]
fn a_name_that_would_hide_runs_is_refused() {
    let sandbox = Sandbox::new();
    for (flags, cause) in [
        ("--name lab/", "`lab/` is a reserved name"),
        ("--name latest/", "`latest/` is a reserved name"),
        ("--name .hidden", "leading dot"),
        ("--name ../outside", "plain name"),
        ("--out runs", "runs is reserved"),
        ("--out ./runs/lab/", "is reserved"),
    ] {
        sandbox.expect_error(&format!("run maze {flags}"), 2, cause);
    }
    let run = sandbox.run_json("run maze --name a --set evolution.generations=1");
    for command in [
        "run maze --out runs/a/b",
        "run maze --name a/b",
        "sweep maze --out runs/a/b",
        "sweep maze --out runs/a",
    ] {
        sandbox.expect_error(command, 2, "inside another run");
    }
    for text in [run.to_string(), sandbox.read_file("runs/a/run.json")] {
        sandbox.write_file("runs/run.json", text);
        assert!(sandbox.run_json("list").as_array().unwrap().contains(&run));
    }
}
