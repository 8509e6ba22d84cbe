//! The terminal itself. Bytes go out on a thread of their own, so a stalled link blocks nothing else.

use std::fs::File;
use std::io::{self, Write};
use std::os::fd::AsFd;
use std::time::Duration;

use crossbeam_channel::{Receiver, Sender, unbounded};
use crossterm::cursor::{Hide, Show};
use crossterm::event::{DisableBracketedPaste, EnableBracketedPaste};
use crossterm::queue;
use crossterm::style::{Attribute, SetAttribute};
use crossterm::terminal::{self, Clear, ClearType, EnterAlternateScreen, LeaveAlternateScreen};
use ratatui::backend::{Backend, CrosstermBackend};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

/// How long leaving waits for a terminal that is not reading.
const FLUSH_TIMEOUT: Duration = Duration::from_millis(300);
/// A size past this is an error, and would only fill memory.
const MAX_SIZE: (u16, u16) = (1000, 500);

/// In raw mode on the alternate screen for as long as it lives.
pub struct Terminal {
    byte_sender: Sender<Vec<u8>>,
    /// One message for each batch of bytes that has been written.
    pub written: Receiver<io::Result<()>>,
    in_flight: usize,
    is_released: bool,
    last_frame: Buffer,
}

impl Terminal {
    pub fn open() -> io::Result<Self> {
        // A copy of the descriptor, because a write that blocks would hold the lock on standard output for ever.
        let mut out = File::from(io::stdout().as_fd().try_clone_to_owned()?);
        let ((byte_sender, batches), (result_sender, written)) = (unbounded::<Vec<u8>>(), unbounded());
        std::thread::spawn(move || {
            batches.iter().try_for_each(|bytes| result_sender.send(out.write_all(&bytes)))
        });
        let mut terminal =
            Self { byte_sender, written, in_flight: 0, is_released: true, last_frame: Buffer::default() };
        terminal.enter_raw_mode()?;
        Ok(terminal)
    }

    pub fn get_area(&self) -> Rect {
        self.last_frame.area
    }

    fn send_bytes(&mut self, bytes: Vec<u8>) {
        self.in_flight += usize::from(self.byte_sender.send(bytes).is_ok());
    }

    /// Whether a frame can be sent: the terminal is in raw mode, and everything before has been written. It fails once the terminal is gone.
    pub fn is_idle(&mut self) -> io::Result<bool> {
        for outcome in self.written.try_iter() {
            self.in_flight -= 1;
            outcome?;
        }
        Ok(self.in_flight == 0 && !self.is_released)
    }

    /// Enters raw mode and the alternate screen, also after a suspension, and clears the screen.
    pub fn enter_raw_mode(&mut self) -> io::Result<()> {
        // Another process may have changed the mode during a suspension.
        terminal::disable_raw_mode()?;
        terminal::enable_raw_mode()?;
        self.is_released = false;
        let mut bytes = Vec::new();
        queue!(bytes, EnterAlternateScreen, Hide, EnableBracketedPaste)?;
        self.send_bytes(bytes);
        self.clear_screen()
    }

    pub fn clear_screen(&mut self) -> io::Result<()> {
        // A serial line or a bare pseudo-terminal reports no size at all.
        let (columns, rows) = terminal::size().ok().filter(|size| *size != (0, 0)).unwrap_or((80, 24));
        self.last_frame = Buffer::empty(Rect::new(0, 0, columns.min(MAX_SIZE.0), rows.min(MAX_SIZE.1)));
        let mut bytes = Vec::new();
        queue!(bytes, SetAttribute(Attribute::Reset), Clear(ClearType::All))?;
        self.send_bytes(bytes);
        Ok(())
    }

    /// Sends what differs from the last frame, and returns how many bytes that took.
    pub fn draw_frame(&mut self, frame: Buffer) -> io::Result<usize> {
        let (changes, mut bytes) = (self.last_frame.diff(&frame), Vec::new());
        if changes.is_empty() {
            return Ok(0);
        }
        CrosstermBackend::new(&mut bytes).draw(changes.into_iter())?;
        let length = bytes.len();
        self.last_frame = frame;
        self.send_bytes(bytes);
        Ok(length)
    }

    /// Restores the terminal. Errors are ignored, as they mean that it is gone.
    pub fn leave_raw_mode(&mut self) {
        if std::mem::replace(&mut self.is_released, true) {
            return;
        }
        let mut bytes = Vec::new();
        _ = queue!(bytes, SetAttribute(Attribute::Reset), DisableBracketedPaste, LeaveAlternateScreen, Show);
        self.send_bytes(bytes);
        while self.in_flight > 0 && self.written.recv_timeout(FLUSH_TIMEOUT).is_ok() {
            self.in_flight -= 1;
        }
        _ = terminal::disable_raw_mode();
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        self.leave_raw_mode();
    }
}
