//! The keys that change a tab's run: restarting it with other settings, extending it and keeping it.

use std::path::Path;

use super::{ExperimentSpec, PlayState, Training, find_tab};
use crate::experiment::{Kind, Override};
use crate::runner::Command;
use crate::store::Destination;
use crate::tui::dialog::Dialog;
use crate::tui::keys::{Action, Tab};
use crate::tui::screen::Response;
use crate::tui::screens::{describe_settings, parse_whole_number};
use crate::validation::{Result, bail, find_similar_name};

impl Training {
    pub(super) fn handle_run_action(&mut self, action: Action) -> Result<Response> {
        let experiment = self.get_latest_snapshot().experiment.clone();
        let create_dialog = |title: &str, key: &'static str| {
            Dialog::ask_for_text(title, move |screen: &mut Self, text| {
                screen.restart_with_override(format!("{key}={text}").parse()?)
            })
        };
        Ok(Response::ShowDialog(match (action, experiment.get_network()) {
            (Action::Restart, _) => return self.restart_run(self.get_pending_spec().clone()),
            (Action::Keep, _) => return self.keep_run(),
            (Action::NetworkKind, _) => {
                let (pending, _) = self.get_pending_spec().load()?;
                let Some(network) = pending.get_network() else {
                    return Ok(Response::None);
                };
                return self
                    .restart_with_override(Override::new("network.kind", network.kind.next().as_str()));
            }
            (Action::Hidden, Some(network)) => {
                create_dialog("Hidden units", "network.hidden").with_suggestion(&network.hidden)
            }
            (Action::Seed, _) => {
                create_dialog("Seed", "seed").with_suggestion(experiment.seed.wrapping_add(1))
            }
            (Action::Set, _) => self.create_settings_dialog(),
            (Action::Arena, _) => Dialog::pick_file_for(Kind::Arena, |screen: &mut Self, name| {
                screen.restart_with_override(Override::new("arena", name))
            }),
            (Action::Experiment, _) => Dialog::pick_file_for(Kind::Experiment, |screen: &mut Self, name| {
                screen.restart_run(ExperimentSpec::from_name(name)?)
            }),
            (Action::Extend, _) => {
                let dialog = Dialog::ask_for_text(
                    &format!("How many more {}s", experiment.get_schema().unit),
                    |screen: &mut Self, text| {
                        screen.send_command(Command::Extend(parse_whole_number(text)?));
                        screen.set_play_state(PlayState::Running);
                        Ok(Response::None)
                    },
                );
                dialog.with_suggestion(experiment.count_planned_iterations())
            }
            _ => return Ok(Response::None),
        }))
    }

    fn get_pending_spec(&self) -> &ExperimentSpec {
        self.pending_spec.as_ref().unwrap_or(&self.spec)
    }

    fn restart_with_override(&mut self, change: Override) -> Result<Response> {
        self.restart_run(self.get_pending_spec().with_override(change))
    }

    /// A setting is picked and then edited, or typed in full as KEY=VALUE.
    fn create_settings_dialog(&self) -> Dialog {
        let (settings, lines) = describe_settings(&self.get_latest_snapshot().experiment);
        Dialog::ask_for_search(
            "Pick a setting to change, or type KEY=VALUE",
            lines,
            move |screen: &mut Self, input, selected_index| {
                let keys = settings.iter().map(|setting| &*setting.key);
                if let Some((key, _)) = input.split_once('=') {
                    if let Some(full_key) = keys
                        .clone()
                        .find(|full_key| full_key.ends_with(&format!(".{}", key.trim())))
                        .filter(|_| !keys.clone().any(|known| known == key.trim()))
                    {
                        bail!("unknown key `{}`; did you mean `{full_key}`?", key.trim());
                    }
                    return screen.restart_with_override(input.parse()?);
                }
                let Some(setting) = selected_index.map(|index| settings[index].clone()) else {
                    bail!(
                        "no setting matches `{input}`{}",
                        find_similar_name(input, keys)
                            .map_or(String::new(), |key| format!("; did you mean `{key}`?"))
                    )
                };
                let title = format!("A new value for {}", setting.key);
                Ok(Response::ShowDialog(
                    Dialog::ask_for_text(&title, move |screen: &mut Self, text| {
                        screen.restart_with_override(format!("{}={text}", setting.key).parse()?)
                    })
                    .with_suggestion(setting.text),
                ))
            },
        )
    }

    /// An experiment of the other learner opens in that learner's tab.
    fn restart_run(&mut self, spec: ExperimentSpec) -> Result<Response> {
        let (experiment, name) = spec.load()?;
        if (find_tab(&experiment) == Tab::Goal) != (self.tab == Tab::Goal) {
            return Ok(Response::Start(spec.into()));
        }
        (self.watcher, self.pending_spec, self.file_error) =
            (spec.create_watcher(&experiment), Some(spec), None);
        self.send_command(Command::Restart(experiment.into(), name));
        self.set_play_state(if self.play_state == PlayState::Running {
            PlayState::Running
        } else {
            PlayState::Paused
        });
        Ok(Response::None)
    }

    fn keep_run(&mut self) -> Result<Response> {
        let Some(directory) = self
            .get_latest_snapshot()
            .directory
            .clone()
            .filter(|directory| !self.lab_store.contains(directory))
        else {
            let name = self.spec.format_descriptive_name(&self.get_latest_snapshot().name);
            self.send_command(Command::Keep(Destination::Numbered(self.lab_store.runs.join(name))));
            return Ok(Response::None);
        };
        let name = directory.file_name().unwrap_or_default().display().to_string();
        let dialog =
            Dialog::ask_for_text("This run is already kept. Its name", move |screen: &mut Self, text| {
                crate::store::check_run_name(text)?;
                screen.send_command(Command::Keep(Destination::Exact(directory.with_file_name(text))));
                Ok(Response::None)
            });
        Ok(Response::ShowDialog(dialog.with_text(&name)))
    }

    /// A changed arena is taken at once, and for any other file a restart is offered.
    pub(super) fn reload_file(&mut self, kind: Kind, path: &Path) -> Result<Response> {
        let loaded = self.get_pending_spec().load();
        self.file_error = loaded.as_ref().err().map(ToString::to_string);
        match (kind, &self.file_error) {
            _ if loaded.is_ok_and(|(experiment, _)| experiment.list_settings() == self.watcher.settings) => {
                Ok(Response::None)
            }
            (_, Some(_)) => Ok(Response::None),
            (Kind::Arena, None) => self.handle_run_action(Action::Restart),
            (_, None) => {
                let question = format!("{} has changed. Restart with it?", path.display());
                Ok(Response::ShowDialog(Dialog::ask_for_confirmation(
                    "File saved",
                    question,
                    |screen: &mut Self| screen.handle_run_action(Action::Restart),
                )))
            }
        }
    }
}
