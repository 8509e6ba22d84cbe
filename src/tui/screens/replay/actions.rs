//! Key handling in a replay.

use super::{LoadedRun, Replay};
use crate::action_selection::Direction;
use crate::experiment::{Conditions, Kind, load_arena_by_name};
use crate::report::HeatMap;
use crate::store::PolicySelector;
use crate::tui::dialog::Dialog;
use crate::tui::keys::{Action, MoveDirection};
use crate::tui::panes::{Pane, arena};
use crate::tui::screen::Response;
use crate::tui::screens::{parse_whole_number, show_settings};
use crate::validation::Result;

impl Replay {
    pub(super) fn dispatch_action(&mut self, action: Action, focus: Pane) -> Result<Response> {
        match (action, focus) {
            (Action::Move(direction), Pane::Archive) => return self.show_elite(direction),
            (Action::Magnify(_), _) | (Action::Move(_), Pane::Arena)
                if self.view.get_zoom() > 1.0 || matches!(action, Action::Magnify(_)) =>
            {
                let mut view = self.view;
                arena::adjust_view(&mut view, action, &self.build_scene());
                self.view = view;
            }
            (Action::Step(direction), _) => self.move_by_stride(direction),
            (Action::Move(MoveDirection::Left), _) => self.move_by_stride(Direction::Back),
            (Action::Move(MoveDirection::Right), _) => self.move_by_stride(Direction::Forward),
            (Action::First, _) => self.go_to_step(0),
            (Action::Last, _) => self.go_to_step(u64::MAX),
            (Action::Unit, _) => self.stride = self.stride.next(),
            (Action::Speed(direction), _) => self.player.change_speed(direction),
            (Action::Pause, _) => {
                self.player.set_playing(!self.player.is_playing());
                self.step = if self.step + 1 == self.trajectory.steps.len() { 0 } else { self.step };
            }
            (Action::Trial(direction), _) => self.show_trial(direction.apply(self.trial, 1)),
            (Action::Worst, _) => return self.show_next_worst(),
            (Action::Heat, _) => {
                self.heat = self
                    .heat
                    .is_none()
                    .then(|| HeatMap::from_policy(&self.evaluator, &self.trajectory.world))
                    .transpose()?
            }
            (Action::Settings, _) => return Ok(show_settings(&self.experiment)),
            (Action::Open | Action::Training, _) => return self.open_stepper(action),
            (Action::Generation(direction), _) => {
                let (iteration, newest) = (
                    direction.apply(self.get_iteration().into(), 1) as u32,
                    LoadedRun::select_newest(self.get_saved_run()?),
                );
                return self.show_policy(if iteration > self.curves.count_rows() {
                    newest
                } else {
                    PolicySelector::After(iteration)
                });
            }
            (Action::LargeMaze, _) => match self.original_conditions.take() {
                Some(original_conditions) => {
                    return self.show_evaluator(self.evaluator.with_conditions_of(&original_conditions));
                }
                None => {
                    let original_conditions = self.evaluator.clone();
                    return self
                        .apply_conditions(&Conditions::for_large_maze()?)
                        .inspect(|_| self.original_conditions = Some(original_conditions));
                }
            },
            (Action::GoTo, _) => {
                return Ok(Response::ShowDialog(Dialog::ask_for_text(
                    "Go to step",
                    |screen: &mut Self, text| {
                        screen.go_to_step(parse_whole_number(text)?);
                        Ok(Response::None)
                    },
                )));
            }
            (Action::ChooseGeneration, _) => {
                let title = format!(
                    "Which {}, from 0 to {}",
                    self.experiment.get_schema().unit,
                    self.get_saved_run()?.count_iterations()
                );
                return Ok(Response::ShowDialog(Dialog::ask_for_text(&title, |screen: &mut Self, text| {
                    screen.show_policy(PolicySelector::After(parse_whole_number(text)?))
                })));
            }
            (Action::Arena, _) => {
                return Ok(Response::ShowDialog(Dialog::pick_file_for(
                    Kind::Arena,
                    |screen: &mut Self, name| {
                        screen.apply_conditions(&Conditions {
                            arenas: Some(vec![load_arena_by_name(name)?]),
                            ..Conditions::default()
                        })
                    },
                )));
            }
            _ => {
                let rules = self.evaluator.get_rules().map(|(config, rules)| (rules, &*config.action_set));
                return self.rules.handle_action(action, rules, |screen: &mut Self| &mut screen.rules);
            }
        }
        Ok(Response::None)
    }
}
