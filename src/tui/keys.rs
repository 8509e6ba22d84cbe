//! The one table of keys. It also makes the help, the line of hints and the manual's tables.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use self::Action as A;
use self::Scope::{Comparing, Evolving, Learning, Replaying, Runs, Stepping};
use crate::action_selection::Direction::{self, Back, Forward};
use crate::validation::choice;

choice!(
    /// One of the lab's tabs, in the order of their keys.
    Tab as "tab" { Maze = "Maze", Cylinder = "Cylinder", Goal = "Goal", Runs = "Runs", Stepper = "Stepper" }
);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MoveDirection {
    Left,
    Down,
    Up,
    Right,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Show(Tab),
    Quit,
    Suspend,
    Repaint,
    Help,
    Glyphs,
    PickNetwork,
    Focus(Direction),
    Zoom,
    Close,
    Move(MoveDirection),
    PageUp,
    PageDown,
    First,
    Last,
    Magnify(Direction),
    Pause,
    Step(Direction),
    Speed(Direction),
    Unit,
    GoTo,
    Open,
    Settings,
    Filter,
    Sort,
    Restart,
    Keep,
    Extend,
    Experiment,
    NetworkKind,
    Hidden,
    Arena,
    Seed,
    Set,
    LargeMaze,
    Mark,
    Compare,
    Note,
    Delete,
    Resume,
    Generation(Direction),
    ChooseGeneration,
    Trial(Direction),
    Worst,
    Heat,
    Training,
    Breakpoints,
    Continue(Direction),
    WhatIf,
    OtherBranch,
}

/// A kind of screen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Evolving,
    Learning,
    Runs,
    Replaying,
    Comparing,
    Stepping,
}

pub const ALL: &[Scope] = &[Evolving, Learning, Runs, Replaying, Comparing, Stepping];
const LAB: &[Scope] = &[Evolving, Learning];
const TIME: &[Scope] = &[Replaying, Stepping];
const ARENA: &[Scope] = &[Evolving, Learning, Replaying, Stepping];

pub struct Binding {
    pub scopes: &'static [Scope],
    /// Separated by spaces. They take the actions in turn, and start again if there are more keys than actions.
    pub keys: &'static str,
    actions: &'static [Action],
    /// The word for the line of hints, if it belongs there.
    hint: &'static str,
    pub help: &'static str,
}

const fn bind(
    scopes: &'static [Scope],
    keys: &'static str,
    actions: &'static [Action],
    hint: &'static str,
    help: &'static str,
) -> Binding {
    Binding { scopes, keys, actions, hint, help }
}

#[rustfmt::skip]
pub const BINDINGS: &[Binding] = &[
    bind(LAB, "Space", &[A::Pause], "pause", "pause or go on"),
    bind(LAB, ". ,", &[A::Step(Forward), A::Step(Back)], "step", "one generation or decision on, or the screen before"),
    bind(LAB, "+ - =", &[A::Speed(Forward), A::Speed(Back)], "speed", "train faster, up to full speed, or slower"),
    bind(LAB, "o", &[A::Experiment], "open", "open another experiment, from a list"),
    bind(LAB, ":", &[A::Set], "settings", "search the settings, and restart with one changed"),
    bind(LAB, "w", &[A::Keep], "keep", "keep this run outside the lab's directory; again renames it"),
    bind(&[Evolving], "n", &[A::NetworkKind], "network", "restart with the next kind of network"),
    bind(&[Evolving], "N", &[A::Hidden], "", "restart with another number of hidden units"),
    bind(&[Learning], "Enter", &[A::Open], "stepper", "open the stepper on this robot"),
    bind(LAB, "r", &[A::Restart], "restart", "restart, reading the experiment's files again"),
    bind(LAB, "a", &[A::Arena], "arena", "restart in another arena"),
    bind(&[Evolving], "Enter", &[A::Open], "replay", "step through the champion's trial"),
    bind(LAB, "S", &[A::Seed], "seed", "restart with another seed"),
    bind(LAB, "e", &[A::Extend], "", "extend the run"),

    bind(&[Runs], "Enter", &[A::Open], "open", "open a run, or fold or unfold a sweep"),
    bind(&[Runs], "Space m", &[A::Mark], "mark", "mark a run or a sweep"),
    bind(&[Runs], "c", &[A::Compare], "compare", "compare the marked runs"),
    bind(&[Runs, Learning, Stepping], "/", &[A::Filter], "", "filter the runs or the rules"),
    bind(&[Runs, Learning, Stepping], "s", &[A::Sort], "", "sort them by the next column"),
    bind(&[Runs], "n", &[A::Note], "note", "write a note"),
    bind(&[Runs], "r", &[A::Resume], "resume", "resume a run in the lab, or extend a finished one"),
    bind(&[Runs], "d", &[A::Delete], "delete", "delete a run, after asking"),

    bind(TIME, ". ,", &[A::Step(Forward), A::Step(Back)], "step", "one step forward or back"),
    bind(TIME, "u", &[A::Unit], "unit", "change the size of a step"),
    bind(TIME, "Space", &[A::Pause], "play", "play or pause"),
    bind(TIME, "+ - =", &[A::Speed(Forward), A::Speed(Back)], "", "play faster or slower"),
    bind(&[Replaying], "> <", &[A::Generation(Forward), A::Generation(Back)], "generation", "a later or earlier generation or epoch"),
    bind(&[Replaying], "e", &[A::ChooseGeneration], "", "any generation or epoch"),
    bind(&[Replaying], "W", &[A::Worst], "worst", "the worst trial, then the next worst"),
    bind(&[Replaying], "H", &[A::Heat], "heat", "a heat map of where the robot goes"),
    bind(&[Replaying], "a", &[A::Arena], "arena", "replay in another arena"),
    bind(&[Replaying], "n N", &[A::Trial(Forward), A::Trial(Back)], "trial", "the next or the previous trial"),
    bind(&[Replaying], "Enter", &[A::Open], "", "open the stepper on this decision of a goal run"),
    bind(&[Replaying], "T", &[A::Training], "", "open the stepper on the training after this epoch"),
    bind(&[Stepping], "b", &[A::Breakpoints], "break", "set or clear a breakpoint"),
    bind(&[Stepping], "c C", &[A::Continue(Forward), A::Continue(Back)], "continue", "continue to a breakpoint, forward or back"),
    bind(&[Stepping], "f", &[A::WhatIf], "what-if", "fork: change something, and see what differs"),
    bind(&[Stepping], "v", &[A::OtherBranch], "", "switch to the other branch"),
    bind(TIME, "t", &[A::GoTo], "go to", "go to any tick or step"),
    bind(&[Evolving, Replaying], "m", &[A::LargeMaze], "large maze", "put the champion in the 100x100 cm maze, or back"),
    bind(&[Comparing], "s", &[A::Sort], "next curve", "show the next curve"),
    bind(&[Evolving, Learning, Runs, Replaying], "i", &[A::Settings], "", "show every setting"),
    bind(ARENA, "] [", &[A::Magnify(Forward), A::Magnify(Back)], "", "magnify the arena, or shrink it; arrows then pan"),

    bind(ALL, "1 2 3 4 5", &[A::Show(Tab::Maze), A::Show(Tab::Cylinder), A::Show(Tab::Goal), A::Show(Tab::Runs), A::Show(Tab::Stepper)], "", "maze, cylinder, goal, runs, stepper"),
    bind(ALL, "p", &[A::PickNetwork], "", "pick an action network to step through"),
    bind(ALL, "Tab Shift-Tab", &[A::Focus(Forward), A::Focus(Back)], "pane", "the next or the previous pane, hidden ones included"),
    bind(ALL, "z", &[A::Zoom], "zoom", "let the pane fill the screen"),
    bind(ALL, "h j k l Left Down Up Right", &[A::Move(MoveDirection::Left), A::Move(MoveDirection::Down), A::Move(MoveDirection::Up), A::Move(MoveDirection::Right)], "", "move in the pane"),
    bind(ALL, "PgUp PgDn", &[A::PageUp, A::PageDown], "", "move by ten"),
    bind(ALL, "g G Home End", &[A::First, A::Last], "", "the first or last entry, or moment"),
    bind(ALL, "Esc", &[A::Close], "back", "go back"),
    bind(ALL, "A", &[A::Glyphs], "", "draw in ASCII, blocks or braille"),
    bind(ALL, "?", &[A::Help], "", "help"),
    bind(ALL, "Ctrl-L", &[A::Repaint], "", "repaint"),
    bind(ALL, "Ctrl-Z", &[A::Suspend], "", "suspend"),
    bind(ALL, "q Ctrl-C", &[A::Quit], "", "save and quit"),
];

/// Whether the key has a modifier that no binding uses, such as Alt.
pub fn has_unbound_modifier(key: KeyEvent) -> bool {
    let allowed = if matches!(key.code, KeyCode::Char(_)) {
        KeyModifiers::CONTROL | KeyModifiers::SHIFT
    } else {
        KeyModifiers::SHIFT
    };
    !allowed.contains(key.modifiers)
}

/// In the notation of `BINDINGS`.
fn format_key(key: KeyEvent) -> String {
    match key.code {
        _ if has_unbound_modifier(key) => String::new(),
        KeyCode::Char(character) if key.modifiers.contains(KeyModifiers::CONTROL) => {
            format!("Ctrl-{}", character.to_ascii_uppercase())
        }
        KeyCode::Char(' ') => "Space".into(),
        KeyCode::Char(character) => character.into(),
        KeyCode::BackTab => "Shift-Tab".into(),
        KeyCode::PageUp => "PgUp".into(),
        KeyCode::PageDown => "PgDn".into(),
        other => format!("{other:?}"),
    }
}

impl Scope {
    pub fn list_bindings(self) -> impl Iterator<Item = &'static Binding> {
        BINDINGS.iter().filter(move |binding| binding.scopes.contains(&self))
    }

    pub fn find_action(self, key: KeyEvent) -> Option<Action> {
        let name = format_key(key);
        let mut pairs = self
            .list_bindings()
            .flat_map(|binding| binding.keys.split(' ').zip(binding.actions.iter().cycle()));
        pairs.find(|(key, _)| *key == name).map(|(_, action)| *action)
    }

    /// The keys and words of the line of hints, the most useful first.
    pub fn list_hints(self) -> impl Iterator<Item = (String, &'static str)> {
        let format_hint = |binding: &Binding| {
            let keys =
                binding.keys.split(' ').take(binding.actions.len()).filter(|key| !key.starts_with("Shift"));
            (keys.collect::<Vec<_>>().join(" "), binding.hint)
        };
        let lists =
            (self == Runs).then(|| [("/".into(), "filter"), ("s".into(), "sort")]).into_iter().flatten();
        lists.chain(self.list_bindings().filter(|binding| !binding.hint.is_empty()).map(format_hint))
    }
}
