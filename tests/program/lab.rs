//! The lab on a pseudo-terminal.

use std::time::{Duration, Instant};

use portable_pty::PtySize;
use rustix::process::Signal;

use crate::pty::Terminal;
use crate::sandbox::{PROGRAM, Sandbox, TIMEOUT, send_signal, wait_until};

const LONG_RUN: &str = "lab maze --threads 1 --set evolution.generations=1000000";
const FULL_SPEED: &str = "+++++";
/// Every screen shows it.
pub const FOOTER: &str = "q quit";

fn assert_restored(terminal: &mut Terminal) {
    let is_plain =
        |screen: &vt100::Screen| !screen.alternate_screen() && !screen.hide_cursor() && !screen.inverse();
    assert!(terminal.read_until(Instant::now() + TIMEOUT, is_plain));
    let read_modes = || format!("{:?}", terminal.pty.master.get_termios().unwrap().local_flags);
    wait_until("line editing is restored", || {
        read_modes().contains("ICANON") && read_modes().contains("ECHO ")
    });
}

pub fn quit_lab(terminal: &mut Terminal) -> portable_pty::ExitStatus {
    assert_restored(terminal.send_keys("q"));
    terminal.process.0.wait().unwrap()
}

fn count_saved_generations(sandbox: &Sandbox) -> u64 {
    sandbox.run_json("list")[0]["generations"].as_u64().unwrap_or(0)
}

/// Keeps reading the terminal, so that the lab goes on drawing.
pub fn poll_until(terminal: &mut Terminal, description: &str, mut condition: impl FnMut() -> bool) {
    wait_until(description, || {
        terminal.read_until(Instant::now() + Duration::from_millis(50), |_| false);
        condition()
    });
}

#[test]
fn every_exit_saves_and_restores_the_terminal() {
    for keys in [Some("q"), Some("\x03"), None] {
        let sandbox = Sandbox::new();
        let mut terminal = Terminal::open(&sandbox, LONG_RUN, &[]);
        terminal.wait_for_text(FOOTER).send_keys(FULL_SPEED);
        poll_until(&mut terminal, "the run is saved", || count_saved_generations(&sandbox) > 0);
        match keys {
            Some(keys) => _ = terminal.send_keys(keys),
            None => send_signal(terminal.process.get_id(), Signal::TERM),
        }
        assert_restored(&mut terminal);
        let status = terminal.process.0.wait().unwrap();
        assert!(if keys.is_some() { status.success() } else { status.signal().is_some() }, "{status}");
        assert_eq!(sandbox.run_json("list")[0]["status"], "stopped");
    }
}

#[test]
fn ctrl_z_suspends_only_under_a_shell_with_job_control() {
    let sandbox = Sandbox::new();
    let script = "-m -c '\"$KHEPLAB\" view; echo suspended; read line; fg'";
    let mut terminal = Terminal::spawn_program(&sandbox, "/bin/sh", script, &[("KHEPLAB", PROGRAM)]);
    assert_restored(terminal.wait_for_text(FOOTER).send_keys("\x1a").wait_for_text("suspended"));
    assert!(quit_lab(terminal.send_keys("\n").wait_for_text(FOOTER)).success());

    let mut terminal = Terminal::open(&sandbox, "view", &[]);
    assert!(quit_lab(terminal.wait_for_text(FOOTER).send_keys("\x1a").wait_for_text("no shell")).success());
}

#[test]
fn training_continues_on_a_stalled_terminal_and_is_saved_on_a_hangup() {
    let sandbox = Sandbox::new();
    let mut terminal = Terminal::open(&sandbox, LONG_RUN, &[]);
    // Each repaint is a whole screen, so the terminal's buffer soon fills.
    terminal.wait_for_text(FOOTER).send_keys(FULL_SPEED);
    wait_until("a thousand generations are saved", || {
        terminal.send_keys("\x0c");
        count_saved_generations(&sandbox) > 1000
    });
    let (before, mut process) = (count_saved_generations(&sandbox), { terminal }.process);
    wait_until("the lab has exited", || process.0.try_wait().unwrap().is_some());
    assert!(count_saved_generations(&sandbox) > before && sandbox.run_json("list")[0]["status"] == "stopped");
}

#[test]
fn the_c_locale_gets_only_ascii_and_no_color_keeps_the_selection() {
    let sandbox = Sandbox::new();
    sandbox.run_program("run maze --name été --set evolution.generations=2");
    let mut terminal = Terminal::open(&sandbox, "", &[("LC_ALL", "C"), ("NO_COLOR", "1")]);
    terminal
        .wait_for_text(FOOTER)
        .send_keys("3")
        .wait_for_text("Reach the goal")
        .send_keys("4")
        .wait_for_text("?t?");
    let screen = terminal.emulator.screen();
    let list_cells = || (0..24).flat_map(|row| (0..80).filter_map(move |column| screen.cell(row, column)));
    assert!(list_cells().any(|cell| cell.inverse() && cell.contents() == "?"));
    assert!(list_cells().all(|cell| cell.fgcolor() == vt100::Color::Default));
    assert!(terminal.bytes.is_ascii());
}

#[test]
fn a_tiny_window_gets_a_notice_until_it_is_enlarged() {
    let sandbox = Sandbox::new();
    let mut terminal = Terminal::open(&sandbox, "", &[]);
    terminal.wait_for_text(FOOTER);
    for (cols, rows, expected) in [(20, 3, "Too small"), (80, 24, FOOTER)] {
        terminal.pty.master.resize(PtySize { cols, rows, ..PtySize::default() }).unwrap();
        terminal.wait_for_text(expected);
    }
}

#[test]
fn changed_files_are_reloaded_and_an_error_does_not_end_the_lab() {
    let sandbox = Sandbox::new();
    sandbox.write_file("room.yaml", "{name: alpha, size: [500, 500]}");
    sandbox.write_file("mine.yaml", "{task: maze, arena: room.yaml}");
    let mut terminal = Terminal::open(&sandbox, "lab mine.yaml", &[]);
    // The arena's name appears when the run ends.
    terminal.wait_for_text(FOOTER).send_keys(FULL_SPEED).wait_for_text("alpha");
    sandbox.write_file("room.yaml", "{size: [500, 500], wals: []}");
    terminal.wait_for_text("`wals`");
    sandbox.write_file("room.yaml", "{name: bravo, size: [500, 400]}");
    terminal.wait_for_text("bravo");
    sandbox.write_file("mine.yaml", "{task: maze, arena: room.yaml, network: {hidden: 3}}");
    terminal.wait_for_text("Restart with it?").send_keys("y").wait_for_text("mlp-3");
}

#[test]
fn a_failed_save_is_retried_and_reported_on_exit() {
    for is_repaired in [true, false] {
        let sandbox = Sandbox::new();
        sandbox.write_file("runs", "a file in place of the directory");
        let mut terminal = Terminal::open(&sandbox, "", &[]);
        terminal
            .wait_for_text(FOOTER)
            .send_keys(FULL_SPEED)
            .wait_for_text("200/200")
            .wait_for_text("Not saving");
        if is_repaired {
            std::fs::remove_file(sandbox.get_path("runs")).unwrap();
            poll_until(&mut terminal, "the run is saved", || count_saved_generations(&sandbox) == 200);
        }
        assert_eq!(quit_lab(&mut terminal).success(), is_repaired);
        terminal.wait_for_text(if is_repaired { "Saved runs/lab/" } else { "is not saved" });
    }
}

#[test]
fn a_run_that_another_process_writes_updates_live() {
    let sandbox = Sandbox::new();
    let mut terminal = Terminal::open(&sandbox, "view", &[]);
    terminal.wait_for_text(FOOTER);
    let trainer = sandbox.spawn_program("run maze --threads 1 --set evolution.generations=1000000");
    terminal.wait_for_text("running");
    drop(trainer);
    terminal.wait_for_text("stopped");
}
