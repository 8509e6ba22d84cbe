//! The screens. Each owns its state, and says which panes show it.

mod browser;
mod layouts;
mod overlay;
mod player;
mod replay;
mod stepper;
mod training;

pub use browser::Browser;
pub use overlay::Overlay;
pub use replay::Replay;
pub use stepper::Stepper;
pub use training::{ExperimentSpec, Training};

use super::dialog::Dialog;
use super::screen::Response;
use crate::experiment::{BuiltIn, Experiment, Setting};
use crate::validation::{Error, Result};

/// Each setting, and a line with its key, value and meaning.
fn describe_settings(experiment: &Experiment) -> (Vec<Setting>, Vec<String>) {
    let settings = experiment.list_settings();
    let describe = |Setting { key, text, .. }: &Setting| {
        format!("{key:<30} {text:<10} {}", BuiltIn::describe_key(key, experiment.task.get_name()))
            .trim_end()
            .to_owned()
    };
    let lines = settings.iter().map(describe).collect();
    (settings, lines)
}

fn show_settings(experiment: &Experiment) -> Response {
    Response::ShowDialog(Dialog::show_page("Settings", describe_settings(experiment).1))
}

fn parse_whole_number<T: std::str::FromStr>(text: &str) -> Result<T> {
    text.replace([',', '_', ' '], "")
        .parse()
        .map_err(|_| Error::Input(format!("`{text}` is not a whole number from 0")))
}
