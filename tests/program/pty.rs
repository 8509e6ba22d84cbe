//! The program on a pseudo-terminal of 80x24. The benchmarks use it too.

use std::io::{Read, Write};
use std::time::Instant;

use crossbeam_channel::{Receiver, bounded};
use portable_pty::{Child, CommandBuilder, PtyPair, PtySize, native_pty_system};

use crate::sandbox::{PROGRAM, Sandbox, TIMEOUT};

pub struct Terminal {
    pub process: Process,
    pub pty: PtyPair,
    pub emulator: vt100::Parser,
    /// Everything that the program has written.
    pub bytes: Vec<u8>,
    input: Box<dyn Write + Send>,
    /// Has no buffer, so the terminal is only read during `read_until`.
    output: Receiver<Vec<u8>>,
}

/// Killed when it is dropped, so that a failed test leaves no process running.
pub struct Process(pub Box<dyn Child + Send + Sync>);

impl Process {
    pub fn get_id(&self) -> u32 {
        self.0.process_id().unwrap()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if let Ok(None) = self.0.try_wait() {
            _ = self.0.kill();
        }
    }
}

impl Terminal {
    pub fn open(sandbox: &Sandbox, arguments: &str, variables: &[(&str, &str)]) -> Self {
        Self::spawn_program(sandbox, PROGRAM, arguments, variables)
    }

    pub fn spawn_program(
        sandbox: &Sandbox,
        program: &str,
        arguments: &str,
        variables: &[(&str, &str)],
    ) -> Self {
        let pty = native_pty_system().openpty(PtySize { cols: 80, rows: 24, ..PtySize::default() }).unwrap();
        let mut command = CommandBuilder::new(program);
        command.args(shlex::split(arguments).unwrap());
        command.cwd(sandbox.get_path(""));
        command.env_clear();
        [("TERM", "xterm-256color"), ("LANG", "C.UTF-8")]
            .iter()
            .chain(variables)
            .for_each(|(name, value)| command.env(name, value));
        let (mut reader, (sender, output)) = (pty.master.try_clone_reader().unwrap(), bounded(0));
        std::thread::spawn(move || {
            let mut buffer = [0; 8192];
            while reader
                .read(&mut buffer)
                .is_ok_and(|count| count > 0 && sender.send(buffer[..count].to_vec()).is_ok())
            {}
        });
        let (process, input) =
            (Process(pty.slave.spawn_command(command).unwrap()), pty.master.take_writer().unwrap());
        let emulator = vt100::Parser::new(24.try_into().unwrap(), 80.try_into().unwrap(), 0);
        Self { process, pty, emulator, bytes: Vec::new(), input, output }
    }

    pub fn send_keys(&mut self, keys: &str) -> &mut Self {
        self.input.write_all(keys.as_bytes()).unwrap();
        self
    }

    /// Reads until the screen meets a condition or the deadline expires, and returns whether it was met.
    pub fn read_until(&mut self, deadline: Instant, condition: impl Fn(&vt100::Screen) -> bool) -> bool {
        while !condition(self.emulator.screen()) {
            let Ok(bytes) = self.output.recv_deadline(deadline) else { return false };
            self.emulator.process(&bytes);
            self.bytes.extend(bytes);
        }
        true
    }

    pub fn wait_for_text(&mut self, text: &str) -> &mut Self {
        let appeared = self.read_until(Instant::now() + TIMEOUT, |screen| screen.contents().contains(text));
        assert!(appeared, "`{text}` never appeared:\n{}", self.emulator.screen().contents());
        self
    }
}
