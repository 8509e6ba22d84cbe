//! Results go to standard output, and progress to standard error. Neither may panic on a closed pipe.

use std::fmt::Display;
use std::io::{self, BufWriter, IsTerminal, Stdout, Write};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;

use crate::report::{Canvas, Glyphs, Layer};
use crate::validation::{Result, sanitize_text};

pub struct Console {
    out: BufWriter<Stdout>,
    pub json: bool,
    pub glyphs: Glyphs,
    pub runs: PathBuf,
}

impl Console {
    pub fn new(json: bool, glyphs: Glyphs, runs: PathBuf) -> Self {
        Self { out: BufWriter::new(io::stdout()), json, glyphs, runs }
    }

    pub fn write_bytes(&mut self, bytes: &[u8]) -> Result<()> {
        Ok(self.out.write_all(bytes)?)
    }

    /// Replaces control characters, which may come from user text.
    pub fn print_line(&mut self, text: impl Display) -> Result<()> {
        let text = text.to_string();
        Ok(text
            .strip_suffix('\n')
            .unwrap_or(&text)
            .split('\n')
            .try_for_each(|line| writeln!(self.out, "{}", sanitize_text(line)))?)
    }

    /// On one line. JSON itself escapes only the lower control characters.
    pub fn print_json(&mut self, value: &impl Serialize) -> Result<()> {
        let text = serde_json::to_string(value).map_err(io::Error::from)?;
        let escape = |c: char| if c.is_control() { format!("\\u{:04x}", u32::from(c)) } else { c.into() };
        let text = if text.contains(char::is_control) { text.chars().map(escape).collect() } else { text };
        Ok(writeln!(self.out, "{text}")?)
    }

    /// The record with `--json`, and otherwise the text.
    pub fn print_result(&mut self, record: &impl Serialize, text: impl Display) -> Result<()> {
        if self.json { self.print_json(record) } else { self.print_line(text) }
    }

    /// A directory as given, or else under the runs directory.
    pub fn find_directory(&self, name: &std::path::Path) -> Option<PathBuf> {
        [name.to_owned(), self.runs.join(name)].into_iter().find(|path| path.is_dir())
    }

    pub fn print_canvas(&mut self, canvas: &Canvas, legend: &[(char, Layer, &str)]) -> Result<()> {
        self.print_line(canvas)?;
        self.print_line(
            legend.iter().map(|(symbol, _, name)| format!("{symbol} {name}")).collect::<Vec<_>>().join("   "),
        )
    }

    pub fn flush(&mut self) -> Result<()> {
        Ok(self.out.flush()?)
    }
}

pub fn print_notice(text: impl Display) {
    _ = writeln!(io::stderr(), "{}", sanitize_text(&text.to_string()));
}

pub fn is_terminal_dumb() -> bool {
    std::env::var("TERM").is_ok_and(|term| term == "dumb")
}

/// A bar on a terminal, and elsewhere a plain line at each tenth, or after `MAX_LINE_INTERVAL`.
pub struct Progress {
    bar: Option<ProgressBar>,
    last_tenth: Option<u64>,
    last_line: Instant,
}

impl Progress {
    const RESOLUTION: u64 = 1000;
    const MAX_LINE_INTERVAL: Duration = Duration::from_secs(60);

    pub fn new() -> Self {
        let style = ProgressStyle::with_template("[{bar:18}] {eta:>3} {wide_msg}").ok();
        let style = style.filter(|_| io::stderr().is_terminal() && !is_terminal_dumb());
        let bar =
            style.map(|style| ProgressBar::new(Self::RESOLUTION).with_style(style.progress_chars("=> ")));
        Self { bar, last_tenth: None, last_line: Instant::now() }
    }

    pub fn show(&mut self, fraction: f64, message: String) {
        let tenth = Some((fraction * 10.0) as u64);
        if let Some(bar) = &self.bar {
            bar.set_position((fraction * Self::RESOLUTION as f64) as u64);
            bar.set_message(message);
        } else if tenth != self.last_tenth || self.last_line.elapsed() > Self::MAX_LINE_INTERVAL {
            (self.last_tenth, self.last_line) = (tenth, Instant::now());
            print_notice(message);
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.iter().for_each(ProgressBar::finish_and_clear);
    }
}
