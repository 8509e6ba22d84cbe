//! The tabs, each a stack of screens, and the keys that mean the same on all of them.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use crossbeam_channel::Select;
use crossterm::event::{KeyEvent, KeyModifiers};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::dialog::Dialog;
use super::events::Arrival;
use super::frame::{Frame, Page};
use super::keys::{Action, Binding, Tab};
use super::screen::{Response, Screen};
use super::screens::{Browser, ExperimentSpec, Overlay, Replay, Stepper, Training};
use super::theme::{TextStyle, Theme};
use crate::action_selection::{Agent, DebugTarget, GoalTaskConfig};
use crate::experiment::{Experiment, Kind, PolicyEvaluator, Source, load_debug_target};
use crate::runner::{Command, LabStore};
use crate::store::{PolicySelector, Run};
use crate::validation::Result;

/// What the lab shows first.
pub enum InitialScreen {
    Lab(ExperimentSpec),
    /// The runs below a directory, with some of them opened: one to replay, or several to compare.
    Runs(PathBuf, Vec<PathBuf>),
    Stepper {
        name: String,
        target: Box<DebugTarget>,
        tick: Option<u64>,
    },
    Robot {
        config: Arc<GoalTaskConfig>,
        agent: Box<Agent>,
        tick: Option<u64>,
    },
    Replay {
        /// A controller from a file has none.
        run: Option<(Box<Run>, PolicySelector)>,
        experiment: Arc<Experiment>,
        evaluator: Box<PolicyEvaluator>,
        trial: u64,
        step: u64,
    },
}

/// A terminal operation that a key requests.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Request {
    Quit,
    Suspend,
    Repaint,
}

pub struct App {
    /// A tab's first screen is made when it is first shown.
    stacks: [Vec<Page>; Tab::ALL.len()],
    /// Screens whose workers are making their last save.
    replaced: Vec<Page>,
    tab: Tab,
    dialog: Option<Dialog>,
    /// Stays until the next key.
    message: Option<(String, TextStyle)>,
    lab_store: LabStore,
    theme: Theme,
}

impl App {
    pub fn new(initial_screen: InitialScreen, runs: PathBuf, theme: Theme) -> Result<Self> {
        let lab_store = LabStore { runs };
        let (tab, screens): (Tab, Vec<Box<dyn Screen>>) = match initial_screen {
            InitialScreen::Lab(spec) => {
                let training = Training::start_run(spec, lab_store.clone())?;
                (training.get_tab(), vec![Box::new(training)])
            }
            InitialScreen::Runs(root, opened) => (
                Tab::Runs,
                match &opened[..] {
                    [] => vec![Box::new(Browser::new(root))],
                    [one] => vec![Box::new(Browser::new(root)), Box::new(Replay::open(one)?)],
                    _ => vec![Box::new(Browser::new(root)), Box::new(Overlay::open(&opened)?)],
                },
            ),
            InitialScreen::Stepper { name, target, tick } => {
                (Tab::Stepper, vec![Box::new(Stepper::new(name, *target, tick))])
            }
            InitialScreen::Robot { config, agent, tick } => {
                (Tab::Stepper, vec![Box::new(Stepper::from_robot(config, *agent, tick))])
            }
            InitialScreen::Replay { run, experiment, evaluator, trial, step } => {
                let replay = match run {
                    Some((run, selector)) => Replay::from_run(*run, selector, *evaluator, trial)?,
                    None => Replay::new(experiment, *evaluator, trial),
                };
                (Tab::Stepper, vec![Box::new(replay.pause_at_step(step))])
            }
        };
        let mut app = Self {
            stacks: Default::default(),
            replaced: Vec::new(),
            tab,
            dialog: None,
            message: None,
            lab_store,
            theme,
        };
        app.stacks[tab as usize] = screens.into_iter().map(Page::new).collect();
        Ok(app)
    }

    fn get_page(&self) -> &Page {
        self.stacks[self.tab as usize].last().expect("the current tab has a screen")
    }

    fn get_page_mut(&mut self) -> &mut Page {
        self.stacks[self.tab as usize].last_mut().expect("the current tab has a screen")
    }

    pub fn handle_paste(&mut self, text: &str) {
        match &mut self.dialog {
            Some(dialog) => dialog.handle_paste(text),
            None => self.show_error("Pasted text is ignored here."),
        }
    }

    pub fn show_error(&mut self, message: &str) {
        self.message = Some((message.into(), TextStyle::Bad));
    }

    pub fn handle_key(&mut self, key: KeyEvent, arrival: Arrival) -> Option<Request> {
        self.message = None;
        let action = self.get_page().screen.get_scope().find_action(key);
        let is_control = key.modifiers.contains(KeyModifiers::CONTROL);
        match action.filter(|_| self.dialog.is_none() || is_control) {
            Some(Action::Quit) => return Some(Request::Quit),
            Some(Action::Suspend) => return Some(Request::Suspend),
            Some(Action::Repaint) => return Some(Request::Repaint),
            Some(action) => {
                let response = self.handle_action(action);
                self.handle_response(response);
            }
            None => {
                let mut dialog = self.dialog.take()?;
                let response = dialog.handle_key(key, arrival, &mut *self.get_page_mut().screen);
                self.handle_response(Ok(response.unwrap_or(Response::ShowDialog(dialog))));
            }
        }
        None
    }

    fn handle_action(&mut self, action: Action) -> Result<Response> {
        match action {
            Action::Show(tab) => return self.show_tab(tab),
            Action::PickNetwork => return Ok(pick_network()),
            Action::Help => {
                let format_line = |binding: &Binding| match binding.keys.strip_suffix(" Left Down Up Right") {
                    Some(letters) => format!("{:<15}{}", format!("{letters} arrows"), binding.help),
                    None => format!("{:<15}{}", binding.keys, binding.help),
                };
                return Ok(Response::ShowDialog(Dialog::show_page(
                    "Keys",
                    self.get_page().screen.get_scope().list_bindings().map(format_line).collect(),
                )));
            }
            Action::Glyphs => {
                self.theme.glyphs = self.theme.glyphs.next();
                return Ok(Response::ShowMessage(format!("Drawing in {}.", self.theme.glyphs)));
            }
            Action::Focus(direction) => self.get_page_mut().move_focus(direction),
            Action::Zoom => self.get_page_mut().is_zoomed ^= true,
            Action::Close if self.get_page().is_zoomed => self.get_page_mut().is_zoomed = false,
            Action::Close
                if self.stacks[self.tab as usize].len() > 1 && !self.get_page().screen.is_busy() =>
            {
                _ = self.stacks[self.tab as usize].pop()
            }
            _ => {
                let focus = self.get_page().get_focus();
                return self.get_page_mut().screen.handle_action(action, focus);
            }
        }
        Ok(Response::None)
    }

    fn show_tab(&mut self, tab: Tab) -> Result<Response> {
        if self.stacks[tab as usize].is_empty() {
            let screen: Box<dyn Screen> = match tab {
                Tab::Stepper => return Ok(pick_network()),
                Tab::Runs => Box::new(Browser::new(self.lab_store.runs.clone())),
                _ => Box::new(Training::start_run(
                    ExperimentSpec::from_preset(tab.as_str())?,
                    self.lab_store.clone(),
                )?),
            };
            self.stacks[tab as usize].push(Page::new(screen));
        }
        self.tab = tab;
        Ok(Response::None)
    }

    fn handle_response(&mut self, response: Result<Response>) {
        match response {
            Ok(Response::None) => {}
            Ok(Response::ShowMessage(message)) => self.message = Some((message, TextStyle::Strong)),
            Ok(Response::ShowDialog(dialog)) => self.dialog = Some(dialog),
            Ok(Response::Open(screen)) => self.stacks[self.tab as usize].push(Page::new(screen)),
            Ok(Response::OpenStepper(screen)) => self.replace_screen(Tab::Stepper, screen),
            Ok(Response::Resume(session)) => {
                self.open_training(Training::resume(*session, self.lab_store.clone()))
            }
            Ok(Response::Start(spec)) => {
                self.open_training(Training::start_run(*spec, self.lab_store.clone()))
            }
            Err(error) => self.show_error(&error.to_string()),
        }
    }

    fn open_training(&mut self, training: Result<Training>) {
        match training {
            Ok(training) => self.replace_screen(training.get_tab(), Box::new(training)),
            Err(error) => self.show_error(&error.to_string()),
        }
    }

    fn replace_screen(&mut self, tab: Tab, screen: Box<dyn Screen>) {
        let pages = std::mem::replace(&mut self.stacks[tab as usize], vec![Page::new(screen)]);
        self.replaced.extend(
            pages.into_iter().filter(|page| {
                page.screen.get_worker().inspect(|worker| worker.send(Command::Stop)).is_some()
            }),
        );
        self.tab = tab;
    }

    pub fn update(&mut self, now: Instant) {
        if self.dialog.is_none() {
            let response = self.get_page_mut().screen.update(now);
            self.handle_response(response);
        }
    }

    pub fn get_deadline(&self) -> Option<Instant> {
        self.get_page().screen.get_deadline().filter(|_| self.dialog.is_none())
    }

    pub fn register_receivers<'a>(&'a self, select: &mut Select<'a>) {
        if self.dialog.is_none() {
            self.get_page().screen.register_receivers(select);
        }
    }

    pub fn draw(&mut self, area: Rect) -> Buffer {
        let has_stepper = !self.stacks[Tab::Stepper as usize].is_empty();
        let get_name = |tab: &Tab| {
            (
                *tab,
                self.stacks[*tab as usize]
                    .first()
                    .and_then(|page| page.screen.get_tab_name())
                    .unwrap_or_else(|| tab.to_string()),
            )
        };
        let tabs: &Vec<_> =
            &Tab::ALL[..Tab::ALL.len() - usize::from(!has_stepper)].iter().map(get_name).collect();
        let mut dialog = self.dialog.take();
        let frame = Frame::new(area, self.theme).draw(
            tabs,
            self.tab,
            self.get_page(),
            self.message.clone(),
            dialog.as_mut(),
        );
        self.dialog = dialog;
        frame
    }

    /// Saves every run, and returns their directories.
    pub fn close(self, deadline: Instant) -> Result<Vec<PathBuf>> {
        let workers: Vec<_> = self
            .stacks
            .iter()
            .flatten()
            .chain(&self.replaced)
            .filter_map(|page| page.screen.get_worker())
            .collect();
        workers.iter().for_each(|worker| worker.send(Command::Stop));
        let outcomes: Vec<_> = workers.iter().map(|worker| worker.join(deadline)).collect();
        outcomes.into_iter().filter_map(Result::transpose).collect()
    }
}

fn pick_network() -> Response {
    Response::ShowDialog(Dialog::pick_file(Kind::Actions, |_, name| {
        let source = Source::find(Kind::Actions, name)?;
        Ok(Response::OpenStepper(Box::new(Stepper::new(
            source.get_stem(),
            load_debug_target(&source, &[])?,
            None,
        ))))
    }))
}
