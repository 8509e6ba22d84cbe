//! Every colour in the lab. Text keeps the terminal's own colours, and an accent is never the only cue.

use ratatui::buffer::Buffer;
use ratatui::style::{Color, Modifier, Style};

use crate::report::{Glyphs, Layer};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TextStyle {
    Plain,
    Dim,
    Strong,
    Accent,
    Good,
    Bad,
    Selected,
    Layer(Layer),
}

#[derive(Clone, Copy, Debug)]
pub struct Theme {
    pub glyphs: Glyphs,
    pub has_colour: bool,
}

impl Theme {
    pub fn detect(glyphs: Glyphs) -> Self {
        Self { glyphs, has_colour: std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty()) }
    }

    pub fn get_style(self, text_style: TextStyle) -> Style {
        const CURVES: [Color; 5] = [Color::Cyan, Color::Magenta, Color::Green, Color::Red, Color::Blue];
        let (colour, modifier) = match text_style {
            TextStyle::Plain | TextStyle::Layer(Layer::Blank | Layer::Wall) => {
                (Color::Reset, Modifier::empty())
            }
            TextStyle::Dim | TextStyle::Layer(Layer::Axis | Layer::Band | Layer::Ground) => {
                (Color::Reset, Modifier::DIM)
            }
            TextStyle::Strong | TextStyle::Layer(Layer::Label | Layer::Object) => {
                (Color::Reset, Modifier::BOLD)
            }
            TextStyle::Accent => (Color::Cyan, Modifier::BOLD),
            TextStyle::Bad => (Color::Red, Modifier::BOLD),
            TextStyle::Selected => (Color::Reset, Modifier::REVERSED),
            TextStyle::Good | TextStyle::Layer(Layer::Target | Layer::Shortest) => {
                (Color::Green, Modifier::empty())
            }
            TextStyle::Layer(Layer::Trail) => (Color::Cyan, Modifier::empty()),
            TextStyle::Layer(Layer::Untrained | Layer::Heat) => (Color::Magenta, Modifier::empty()),
            // Yellow is unreadable on a light background.
            TextStyle::Layer(Layer::Robot) => (Color::Reset, Modifier::BOLD),
            TextStyle::Layer(Layer::Ray) => (Color::Red, Modifier::empty()),
            TextStyle::Layer(Layer::Curve(index)) => {
                (CURVES[usize::from(index.0) % CURVES.len()], Modifier::empty())
            }
        };
        // With NO_COLOR, crossterm writes an empty code for a colour, which would cancel bold and reverse.
        Style::reset().fg(if self.has_colour { colour } else { Color::Reset }).add_modifier(modifier)
    }

    /// Lines are drawn in Unicode, and here become ASCII if they must, as does whatever users' names hold.
    pub fn replace_non_ascii(self, frame: &mut Buffer) {
        for cell in
            frame.content.iter_mut().filter(|cell| self.glyphs == Glyphs::Ascii && !cell.symbol().is_ascii())
        {
            cell.set_char(match cell.symbol().chars().next() {
                Some('─') => '-',
                Some('│') => '|',
                Some('·') => '.',
                Some('\u{2500}'..='\u{257f}') => '+',
                _ => '?',
            });
        }
    }
}
