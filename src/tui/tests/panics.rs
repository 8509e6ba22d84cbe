//! The terminal is restored after a panic.

use std::io::Read;
use std::time::Duration;

use portable_pty::{CommandBuilder, PtySize, native_pty_system};

use crate::report::Glyphs;
use crate::tui::{InitialScreen, event_loop};

/// Set in the copy of the test process that runs the lab.
const CHILD_VARIABLE: &str = "KHEPLAB_TEST_PANIC";

fn run_lab_until_a_thread_panics() {
    std::thread::spawn(|| {
        while !crossterm::terminal::is_raw_mode_enabled().unwrap() {
            std::thread::sleep(Duration::from_millis(5));
        }
        panic!("injected panic");
    });
    let runs = tempfile::tempdir().unwrap();
    let initial_screen = InitialScreen::Runs(runs.path().into(), Vec::new());
    println!("{}", event_loop::open(initial_screen, runs.path().into(), Glyphs::Ascii).unwrap_err());
}

#[test]
fn the_terminal_is_restored_after_a_panic() {
    if std::env::var_os(CHILD_VARIABLE).is_some() {
        return run_lab_until_a_thread_panics();
    }
    let pty = native_pty_system().openpty(PtySize::default()).unwrap();
    let initial_mode = pty.master.get_termios().unwrap();
    let mut command = CommandBuilder::new(std::env::current_exe().unwrap());
    command.args(["the_terminal_is_restored_after_a_panic", "--nocapture"]);
    command.env(CHILD_VARIABLE, "1");
    command.env("TERM", "xterm-256color");
    let mut child = pty.slave.spawn_command(command).unwrap();
    drop(pty.slave);
    let mut output = String::new();
    pty.master.try_clone_reader().unwrap().read_to_string(&mut output).unwrap();
    assert!(child.wait().unwrap().success(), "{output}");

    let mut emulator = vt100::Parser::new(24.try_into().unwrap(), 80.try_into().unwrap(), 0);
    emulator.process(output.as_bytes());
    let screen = emulator.screen();
    assert!(output.contains("\x1b[?1049h"), "the lab never used the alternate screen: {output}");
    assert!(!screen.alternate_screen() && !screen.hide_cursor() && !screen.bracketed_paste());
    assert!(screen.contents().contains("injected panic"), "{output}");
    assert_eq!(pty.master.get_termios().unwrap(), initial_mode);
}
