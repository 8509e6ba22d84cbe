//! The lab without a terminal: keys go in, and frames come out as text.

mod keys;
mod manual;
mod panics;
mod sizes;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crossbeam_channel::Select;
use crossterm::event::KeyCode;
use ratatui::layout::Rect;
use tempfile::TempDir;

use super::app::App;
use super::theme::Theme;
use super::{ExperimentSpec, InitialScreen};
use crate::experiment::{Experiment, Kind, Source, load_debug_target};
use crate::report::Glyphs;
use crate::runner::Session;
use crate::store::Destination;

struct Lab {
    app: App,
    /// Fixed unless a test advances it, so that a frame depends on the keys alone.
    clock: Instant,
    runs: TempDir,
}

fn find_source(kind: Kind, name: impl AsRef<Path>) -> Source {
    Source::find(kind, name).unwrap()
}

fn save_run(runs: &Path, name: &str, preset: &str, settings: &[&str]) -> PathBuf {
    let mut session = Session::new(Experiment::open(preset, settings).unwrap(), None).unwrap();
    session.save_in(&Destination::Exact(runs.join(name))).unwrap();
    session.advance_for(Duration::from_secs(600), u64::MAX).and_then(|_| session.save()).unwrap();
    runs.join(name)
}

/// With `KHEPLAB_REDRAW` set, it writes the file instead.
fn assert_file_equals(name: &str, text: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(name);
    match std::env::var_os("KHEPLAB_REDRAW") {
        Some(_) => std::fs::write(path, text).unwrap(),
        None => assert!(
            std::fs::read_to_string(path).unwrap() == text,
            "{name} is out of date; it should be\n{text}"
        ),
    }
}

impl Lab {
    fn open(glyphs: Glyphs, initial_screen: impl FnOnce(&Path) -> InitialScreen) -> Self {
        let (runs, theme) = (tempfile::tempdir().unwrap(), Theme { glyphs, has_colour: true });
        let app = App::new(initial_screen(runs.path()), runs.path().into(), theme).unwrap();
        Self { app, clock: Instant::now(), runs }
    }

    fn open_training(glyphs: Glyphs, preset: &str) -> Self {
        Self::open_experiment(glyphs, preset, &[])
    }

    fn open_experiment(glyphs: Glyphs, preset: &str, settings: &[&str]) -> Self {
        let overrides = settings.iter().map(|setting| setting.parse().unwrap()).collect();
        Self::open(glyphs, |_| {
            InitialScreen::Lab(ExperimentSpec::new(find_source(Kind::Experiment, preset), overrides))
        })
    }

    fn open_stepper(glyphs: Glyphs, network: impl AsRef<Path>) -> Self {
        let source = find_source(Kind::Actions, network);
        let target = load_debug_target(&source, &[]).unwrap().into();
        let mut lab =
            Self::open(glyphs, |_| InitialScreen::Stepper { name: source.get_stem(), target, tick: None });
        lab.wait_for_text("tick 1  by");
        lab
    }

    /// Runs `a` and `b` of the maze, and `c` of the goal task.
    fn open_browser(glyphs: Glyphs) -> Self {
        let mut lab = Self::open(glyphs, |runs| {
            save_run(runs, "c", "goal", &["classifiers.epochs=100", "classifiers.steps=300"]);
            save_run(runs, "b", "maze", &["evolution.generations=12", "network.kind=rbf"]);
            save_run(runs, "a", "maze", &["evolution.generations=12"]);
            InitialScreen::Runs(runs.into(), Vec::new())
        });
        lab.wait_for_text("3 in all").press_keys("s");
        lab
    }

    fn press_keys(&mut self, keys: &str) -> &mut Self {
        for key in keys.chars() {
            let code = match key {
                '\n' => KeyCode::Enter,
                '\t' => KeyCode::Tab,
                '\x1b' => KeyCode::Esc,
                letter => KeyCode::Char(letter),
            };
            self.app.handle_key(code.into(), super::events::Arrival::Alone);
        }
        self
    }

    fn draw_frame(&mut self, width: u16, height: u16) -> String {
        let buffer = self.app.draw(Rect::new(0, 0, width, height));
        let format_row =
            |y| (0..width).map(|x| buffer[(x, y)].symbol()).collect::<String>().trim_end().to_owned() + "\n";
        (0..height).map(format_row).collect()
    }

    /// Waits, as the event loop does, until the 80x24 screen shows this text.
    fn wait_for_text(&mut self, text: &str) -> &mut Self {
        let deadline = Instant::now() + Duration::from_secs(60);
        loop {
            self.app.update(self.clock);
            let frame = self.draw_frame(80, 24);
            if frame.contains(text) {
                return self;
            }
            assert!(Instant::now() < deadline, "`{text}` never appeared:\n{frame}");
            let mut select = Select::new();
            self.app.register_receivers(&mut select);
            _ = select.ready_timeout(Duration::from_millis(5));
        }
    }
}
