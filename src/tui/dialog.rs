//! A question or a page of text over a screen. An answer that is refused stays, so that it can be corrected.

use std::any::Any;

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::cursor::Cursor;
use super::events::Arrival;
use super::keys::{Scope, has_unbound_modifier};
use super::pane_writer::{PaneWriter, measure_max_width, wrap_text};
use super::screen::{Response, Screen};
use super::theme::TextStyle;
use crate::experiment::{BuiltIn, Kind, Source};
use crate::validation::{Result, bail, sanitize_text};

const MAX_INPUT_LENGTH: usize = 1000;
/// Under a list that is too wide, the selected entry is shown in full.
const DETAIL_ROWS: usize = 3;

/// Takes the input, and the index of the selected entry, if any.
type Callback = Box<dyn Fn(&mut dyn Screen, &str, Option<usize>) -> Result<Response>>;

enum Form {
    Text,
    /// Typing narrows the list.
    Pick(Vec<String>),
    Confirm(String),
    Page(Vec<String>),
}

pub struct Dialog {
    title: String,
    form: Form,
    input: String,
    /// Whether `input` is a suggestion, which the first letter replaces.
    is_suggestion: bool,
    cursor: Cursor,
    input_error: Option<String>,
    callback: Callback,
}

impl Dialog {
    fn create_for_screen<S: Screen>(
        title: &str,
        form: Form,
        callback: impl Fn(&mut S, &str, Option<usize>) -> Result<Response> + 'static,
    ) -> Self {
        Self::create_with_callback(title, form, move |screen, input, selected_index| {
            call_with_screen(screen, |screen| callback(screen, input, selected_index))
        })
    }

    fn create_with_callback(
        title: &str,
        form: Form,
        callback: impl Fn(&mut dyn Screen, &str, Option<usize>) -> Result<Response> + 'static,
    ) -> Self {
        let (title, input, callback) = (title.into(), String::new(), Box::new(callback));
        Self { title, form, input, is_suggestion: false, cursor: Cursor(0), input_error: None, callback }
    }

    pub fn ask_for_text<S: Screen>(
        title: &str,
        callback: impl Fn(&mut S, &str) -> Result<Response> + 'static,
    ) -> Self {
        Self::create_for_screen(title, Form::Text, move |screen, input, _| callback(screen, input))
    }

    pub fn with_suggestion(self, text: impl ToString) -> Self {
        Self { input: text.to_string(), is_suggestion: true, ..self }
    }

    pub fn with_text(self, text: &str) -> Self {
        Self { input: text.into(), ..self }
    }

    pub fn ask_for_choice<S: Screen, T: Clone + 'static>(
        title: &str,
        entries: impl IntoIterator<Item = (String, T)>,
        callback: impl Fn(&mut S, T) -> Result<Response> + 'static,
    ) -> Self {
        let (labels, values): (Vec<String>, Vec<T>) = entries.into_iter().unzip();
        Self::create_for_screen(title, Form::Pick(labels), move |screen, input, selected_index| {
            match selected_index {
                Some(index) => callback(screen, values[index].clone()),
                None => bail!("nothing here matches `{input}`"),
            }
        })
    }

    /// A built-in file, one in the working directory, or whatever path is typed.
    pub fn pick_file(
        kind: Kind,
        callback: impl Fn(&mut dyn Screen, &str) -> Result<Response> + 'static,
    ) -> Self {
        let built_ins = BuiltIn::list()
            .iter()
            .filter(|file| file.kind == kind)
            .map(|file| (file.name.to_owned(), file.get_description().to_owned()));
        let files: Vec<(String, String)> =
            Source::list_local_files(kind).into_iter().chain(built_ins).collect();
        let width = measure_max_width(files.iter().map(|(name, _)| &**name));
        let form = Form::Pick(
            files.iter().map(|(name, description)| format!("{name:<width$}  {description}")).collect(),
        );
        Self::create_with_callback(
            &format!("Pick {}, or type a file's path", kind.describe()),
            form,
            move |screen, input, selected_index| {
                callback(
                    screen,
                    selected_index
                        .filter(|_| !std::path::Path::new(input).is_file())
                        .map_or(input, |index| &files[index].0),
                )
            },
        )
    }

    /// As [`Self::pick_file`], for one kind of screen.
    pub fn pick_file_for<S: Screen>(
        kind: Kind,
        callback: impl Fn(&mut S, &str) -> Result<Response> + 'static,
    ) -> Self {
        Self::pick_file(kind, move |screen, name| call_with_screen(screen, |screen| callback(screen, name)))
    }

    /// `callback` gets the input, and the index of the selected entry if any entry matches that.
    pub fn ask_for_search<S: Screen>(
        title: &str,
        entries: Vec<String>,
        callback: impl Fn(&mut S, &str, Option<usize>) -> Result<Response> + 'static,
    ) -> Self {
        Self::create_for_screen(title, Form::Pick(entries), callback)
    }

    pub fn ask_for_confirmation<S: Screen>(
        title: &str,
        question: String,
        callback: impl Fn(&mut S) -> Result<Response> + 'static,
    ) -> Self {
        Self::create_for_screen(title, Form::Confirm(question), move |screen, _, _| callback(screen))
    }

    pub fn show_page(title: &str, lines: Vec<String>) -> Self {
        Self::create_with_callback(title, Form::Page(lines), |_, _, _| Ok(Response::None))
    }

    /// Whether letters are taken as text, and not as commands.
    pub fn accepts_text(&self) -> bool {
        matches!(self.form, Form::Text | Form::Pick(_))
    }

    /// The entries or lines on screen, with their indices.
    fn list_entries(&self) -> Vec<(usize, &str)> {
        let (Form::Pick(all) | Form::Page(all)) = &self.form else { return Vec::new() };
        let query = self.input.to_lowercase();
        let matches = |entry: &str| query.split_whitespace().all(|word| entry.to_lowercase().contains(word));
        let mut entries: Vec<_> =
            all.iter().map(String::as_str).enumerate().filter(|(_, entry)| matches(entry)).collect();
        // An entry's first word is its name, and a match there ranks higher.
        entries.sort_by_key(|(_, entry)| {
            entry
                .split_whitespace()
                .next()
                .filter(|_| !query.is_empty())
                .map(|name| (name != query, !matches(name)))
        });
        entries
    }

    /// Pasted text goes into a text field, and nowhere else.
    pub fn handle_paste(&mut self, text: &str) {
        if self.accepts_text() {
            sanitize_text(text.trim())
                .chars()
                .take(MAX_INPUT_LENGTH)
                .for_each(|character| self.type_char(character));
            (self.cursor, self.input_error) = (Cursor(0), None);
        }
    }

    fn type_char(&mut self, character: char) {
        if std::mem::take(&mut self.is_suggestion) {
            self.input.clear();
        }
        self.input.extend((self.input.len() < MAX_INPUT_LENGTH).then_some(character));
    }

    /// Returns a response once the dialog is closed. Only a deliberate `y` confirms, and any other key declines.
    pub fn handle_key(
        &mut self,
        key: KeyEvent,
        arrival: Arrival,
        screen: &mut dyn Screen,
    ) -> Option<Response> {
        let is_control = key.modifiers.contains(KeyModifiers::CONTROL);
        match (key.code, &self.form) {
            (KeyCode::Char('y' | 'Y'), Form::Confirm(_))
                if !is_control && !has_unbound_modifier(key) && arrival == Arrival::Alone =>
            {
                return self.submit_answer(screen);
            }
            (KeyCode::Esc, _)
            | (_, Form::Confirm(_))
            | (KeyCode::Char('q' | '?' | 'i') | KeyCode::Enter, Form::Page(_)) => {
                return Some(Response::None);
            }
            _ if has_unbound_modifier(key) => return None,
            (KeyCode::Enter, _) => return self.submit_answer(screen),
            (KeyCode::Char('u'), _) if is_control => self.input.clear(),
            (KeyCode::Backspace, _) => _ = self.input.pop(),
            (KeyCode::Char('h'), _) if is_control => _ = self.input.pop(),
            (KeyCode::Char(character), Form::Text | Form::Pick(_)) if !is_control => {
                self.type_char(character)
            }
            _ => {
                let length = self.list_entries().len();
                Scope::Comparing
                    .find_action(key)
                    .into_iter()
                    .for_each(|action| self.cursor.apply_action(action, length));
                return None;
            }
        }
        (self.is_suggestion, self.cursor, self.input_error) = (false, Cursor(0), None);
        None
    }

    fn submit_answer(&mut self, screen: &mut dyn Screen) -> Option<Response> {
        let entries = self.list_entries();
        let selected_index = entries.get(self.cursor.clamp_to(entries.len())).map(|(index, _)| *index);
        (self.callback)(screen, self.input.trim(), selected_index)
            .inspect_err(|error| self.input_error = Some(error.to_string()))
            .ok()
    }

    /// The preferred columns and rows, within `max_columns`.
    pub fn compute_size(&self, max_columns: usize) -> (usize, usize) {
        let list: &[String] = if let Form::Pick(all) | Form::Page(all) = &self.form { all } else { &[] };
        let columns = (measure_max_width(list.iter().map(String::as_str)) + 1)
            .max(self.title.len() + 4)
            .max(60)
            .min(max_columns);
        let question =
            if let Form::Confirm(question) = &self.form { wrap_text(question, columns).len() } else { 0 };
        let input_error =
            self.input_error.as_ref().map_or(0, |input_error| wrap_text(input_error, columns).len());
        let detail = if matches!(self.form, Form::Pick(_))
            && measure_max_width(list.iter().map(String::as_str)) > columns
        {
            DETAIL_ROWS
        } else {
            0
        };
        (columns, usize::from(self.accepts_text()) + question + input_error + list.len() + detail)
    }

    pub fn list_hints(&self) -> &'static [(&'static str, &'static str)] {
        match self.form {
            Form::Text => &[("Enter", "accept"), ("Ctrl-U", "clear"), ("Esc", "cancel")],
            Form::Pick(_) => {
                &[("Up Down", "choose"), ("type", "to narrow"), ("Enter", "accept"), ("Esc", "cancel")]
            }
            Form::Confirm(_) => &[("y", "yes"), ("n", "no")],
            Form::Page(_) => &[("j k", "scroll"), ("Esc", "close")],
        }
    }

    pub fn draw(&mut self, writer: &mut PaneWriter) {
        writer.title.clone_from(&self.title);
        let mut row = if let Form::Confirm(question) = &self.form {
            writer.write_paragraph(0, question, TextStyle::Plain)
        } else {
            0
        };
        if self.accepts_text() {
            let hidden = self.input.chars().count().saturating_sub(writer.get_width().saturating_sub(3));
            let text_style = if self.is_suggestion { TextStyle::Selected } else { TextStyle::Strong };
            let start = writer.write_at(0, 0, "> ", TextStyle::Accent);
            let end =
                writer.write_at(start, 0, self.input.chars().skip(hidden).collect::<String>(), text_style);
            writer.write_char(end, 0, '_', TextStyle::Accent);
            row = 1;
        }
        row = self
            .input_error
            .as_ref()
            .map_or(row, |input_error| writer.write_paragraph(row, input_error, TextStyle::Bad));
        let entries = self.list_entries();
        let has_detail = self.accepts_text()
            && measure_max_width(entries.iter().map(|(_, entry)| *entry)) > writer.get_width();
        let (length, rows) = (
            entries.len(),
            writer.get_height().saturating_sub(row + if has_detail { DETAIL_ROWS } else { 0 }),
        );
        if has_detail {
            let words: Vec<&str> = entries[self.cursor.clamp_to(length)].1.split_whitespace().collect();
            writer.write_paragraph(row + rows + 1, &words.join(" "), TextStyle::Strong);
        }
        let window = if self.accepts_text() {
            self.cursor.get_window(length, rows)
        } else {
            // A page has no selected line: its cursor is the first line on screen.
            self.cursor.0 = self.cursor.0.min(length.saturating_sub(rows));
            self.cursor.0..length.min(self.cursor.0 + rows)
        };
        if window.len() < length {
            writer.title += &format!(" ({}-{} of {length})", window.start + 1, window.end);
        }
        for (i, (_, entry)) in self.list_entries().into_iter().enumerate().take(window.end).skip(window.start)
        {
            let is_selected = self.accepts_text() && i == self.cursor.clamp_to(length);
            writer.write_line(
                row + i - window.start,
                entry,
                if is_selected { TextStyle::Selected } else { TextStyle::Plain },
            );
        }
    }
}

/// Does nothing if `screen` is not an `S`.
fn call_with_screen<S: Screen>(
    screen: &mut dyn Screen,
    callback: impl FnOnce(&mut S) -> Result<Response>,
) -> Result<Response> {
    (screen as &mut dyn Any).downcast_mut().map_or(Ok(Response::None), callback)
}
