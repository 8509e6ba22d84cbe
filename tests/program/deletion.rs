//! Only a confirmed request deletes a run, and it deletes nothing but the run's own files.

use std::os::unix::fs::symlink;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use crate::lab::{FOOTER, poll_until, quit_lab};
use crate::pty::Terminal;
use crate::sandbox::{Sandbox, TIMEOUT};

const CONFIRMATION_PROMPT: &str = "for good?";

fn create_sandbox_with_run(directory: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.run_program(&format!("run maze --out {directory} --set evolution.generations=2"));
    sandbox
}

fn answer_deletion<'a>(terminal: &'a mut Terminal, keys: &str) -> &'a mut Terminal {
    terminal.send_keys("d").wait_for_text(CONFIRMATION_PROMPT).send_keys(keys);
    assert!(
        terminal
            .read_until(Instant::now() + TIMEOUT, |screen| !screen.contents().contains(CONFIRMATION_PROMPT))
    );
    terminal
}

#[test]
fn the_lab_replaces_no_existing_run() {
    let sandbox = create_sandbox_with_run("runs/lab/maze-mlp5-s1");
    sandbox.run_program(
        "run goal --out runs/lab/goal-s1 --arena goal-boxes --set 'classifiers={epochs: 2, steps: 100}'",
    );
    for copy in ["runs/lab/keep/maze-mlp5-s1", "archive/maze-mlp5-s1"] {
        sandbox.copy_tree("runs/lab/maze-mlp5-s1", copy);
    }
    symlink(sandbox.get_path("archive"), sandbox.get_path("runs/lab/old")).unwrap();
    let before = sandbox.read_tree("");
    let mut terminal = Terminal::open(&sandbox, "", &[]);
    terminal
        .wait_for_text(FOOTER)
        .send_keys("+++++")
        .wait_for_text("200/200")
        .send_keys("3")
        .wait_for_text("Reach the goal");
    assert!(quit_lab(&mut terminal).success());
    let after = sandbox.read_tree("");
    assert!(before.iter().all(|(path, bytes)| after.get(path) == Some(bytes)));
    assert_eq!(sandbox.run_json("show lab/maze-mlp5-s1-2")["generations"], 200);

    let mut terminal = Terminal::open(&sandbox, "", &[]);
    assert!(quit_lab(terminal.wait_for_text(FOOTER).send_keys("+++++").wait_for_text("200/200")).success());
    assert!(sandbox.read_tree("") == after, "an identical run was saved again");
}

#[test]
fn saving_an_arena_file_keeps_the_finished_run() {
    let sandbox = Sandbox::new();
    sandbox.write_file("room.yaml", "{name: alpha, size: [500, 500]}");
    let mut terminal =
        Terminal::open(&sandbox, "lab maze --arena room.yaml --set evolution.generations=3", &[]);
    poll_until(&mut terminal, "the run is finished", || sandbox.run_json("list")[0]["status"] == "finished");
    let run = sandbox.run_json("list")[0].clone();
    sandbox.write_file("room.yaml", sandbox.read_file("room.yaml"));
    terminal.read_until(Instant::now() + Duration::from_secs(1), |_| false);
    sandbox.write_file("room.yaml", "{name: bravo, size: [500, 400]}");
    assert!(quit_lab(terminal.wait_for_text("bravo")).success());
    assert_eq!(sandbox.run_json("list")[0], run);
}

#[test]
fn pasted_text_and_modified_keys_delete_nothing() {
    let sandbox = create_sandbox_with_run("runs/candidate");
    let before = sandbox.read_tree("");
    let mut terminal = Terminal::open(&sandbox, "view", &[]);
    terminal.wait_for_text("candidate");
    // Ctrl-Y, Alt-y, and a bracketed paste that is followed by `n`.
    for keys in ["\x19", "\x1by", "\x1b[200~y\x1b[201~n"] {
        answer_deletion(&mut terminal, keys);
    }
    // The second paste is from a terminal without bracketed paste.
    assert!(quit_lab(terminal.send_keys("\x1b[200~door.yaml dy\x1b[201~").send_keys("dy")).success());
    assert!(sandbox.read_tree("") == before);
}

#[test]
fn deletion_keeps_foreign_files_and_the_targets_of_links() {
    let sandbox = create_sandbox_with_run("project/candidate");
    for name in ["project/candidate/model.py", "outside.txt"] {
        sandbox.write_file(name, "the user's text");
    }
    symlink(sandbox.get_path("outside.txt"), sandbox.get_path("project/candidate/note.txt")).unwrap();
    std::fs::create_dir(sandbox.get_path("project/train")).unwrap();
    for name in ["checkpoint.bin", "run.json"] {
        sandbox.write_file(&format!("project/train/{name}"), "{}");
    }
    assert_eq!(sandbox.run_json("list project").as_array().unwrap().len(), 1);
    let mut terminal = Terminal::open(&sandbox, "view project", &[]);
    assert!(quit_lab(answer_deletion(terminal.wait_for_text("candidate"), "y")).success());
    let expected = [
        "outside.txt",
        "project/candidate/model.py",
        "project/train/checkpoint.bin",
        "project/train/run.json",
    ];
    assert_eq!(sandbox.read_tree("").into_keys().collect::<Vec<_>>(), expected.map(PathBuf::from));
}

#[test]
fn deletion_follows_no_link_to_a_run() {
    let sandbox = create_sandbox_with_run("archive/original");
    std::fs::create_dir(sandbox.get_path("runs")).unwrap();
    symlink(sandbox.get_path("archive/original"), sandbox.get_path("runs/candidate")).unwrap();
    let before = sandbox.read_tree("archive");
    let mut terminal = Terminal::open(&sandbox, "view", &[]);
    terminal
        .wait_for_text("candidate")
        .send_keys("d")
        .wait_for_text(CONFIRMATION_PROMPT)
        .send_keys("y")
        .wait_for_text("is a link");
    assert!(sandbox.read_tree("archive") == before);
}
