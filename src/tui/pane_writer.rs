//! Writing inside one pane. Text that does not fit is clipped, so any pane can be drawn at any size.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::theme::{TextStyle, Theme};
use crate::report::{Canvas, Glyphs, Layer};
use crate::validation::sanitize_text;

pub struct PaneWriter<'a> {
    buffer: &'a mut Buffer,
    area: Rect,
    theme: Theme,
    /// Goes on the border above.
    pub title: String,
}

impl<'a> PaneWriter<'a> {
    pub fn new(buffer: &'a mut Buffer, area: Rect, theme: Theme) -> Self {
        Self { area: area.intersection(buffer.area), buffer, theme, title: String::new() }
    }

    pub fn get_width(&self) -> usize {
        self.area.width.into()
    }

    pub fn get_height(&self) -> usize {
        self.area.height.into()
    }

    pub fn get_glyphs(&self) -> Glyphs {
        self.theme.glyphs
    }

    /// Chooses the first of some titles that fits, or else the last.
    pub fn set_title<const N: usize>(&mut self, titles: [String; N]) {
        let index = titles.iter().position(|title| title.width() + 2 <= self.get_width()).unwrap_or(N - 1);
        self.title.clone_from(&titles[index]);
    }

    /// A writer for some of the rows.
    pub fn slice_rows(&mut self, first: usize, count: usize) -> PaneWriter<'_> {
        let first = first.min(self.get_height());
        let height = count.min(self.get_height() - first) as u16;
        PaneWriter::new(self.buffer, Rect { y: self.area.y + first as u16, height, ..self.area }, self.theme)
    }

    /// Returns the column after the text.
    pub fn write_at(
        &mut self,
        column: usize,
        row: usize,
        text: impl AsRef<str>,
        text_style: TextStyle,
    ) -> usize {
        let text = sanitize_text(text.as_ref());
        if column < self.get_width() && row < self.get_height() {
            let (x, y, available_width) =
                (self.area.x + column as u16, self.area.y + row as u16, self.get_width() - column);
            self.buffer.set_stringn(x, y, &text, available_width, self.theme.get_style(text_style));
        }
        column + text.width()
    }

    pub fn write_char(&mut self, column: usize, row: usize, symbol: char, text_style: TextStyle) {
        if column < self.get_width() && row < self.get_height() {
            let cell = &mut self.buffer[(self.area.x + column as u16, self.area.y + row as u16)];
            cell.set_char(symbol).set_style(self.theme.get_style(text_style));
        }
    }

    /// A bar that fills `fraction` of `width` columns. Returns the column after it.
    pub fn draw_bar(
        &mut self,
        column: usize,
        row: usize,
        width: usize,
        fraction: f64,
        text_style: TextStyle,
    ) -> usize {
        self.write_at(column, row, String::from_iter(self.get_glyphs().draw_bar(fraction, width)), text_style)
    }

    /// A whole row in one style.
    pub fn write_line(&mut self, row: usize, text: &str, text_style: TextStyle) {
        self.write_at(0, row, fit_text(text, self.get_width()), text_style);
    }

    /// Consecutive rows from `first_row`. Returns the row after them.
    pub fn write_lines(
        &mut self,
        column: usize,
        first_row: usize,
        lines: &[String],
        text_style: TextStyle,
    ) -> usize {
        for (row, line) in (first_row..).zip(lines) {
            self.write_at(column, row, line, text_style);
        }
        first_row + lines.len()
    }

    /// Wraps the text, and returns the row after it.
    pub fn write_paragraph(&mut self, row: usize, text: &str, text_style: TextStyle) -> usize {
        self.write_lines(0, row, &wrap_text(text, self.get_width()), text_style)
    }

    /// In the middle of the writer's area.
    pub fn draw_canvas(&mut self, canvas: &Canvas) {
        let (left, top) = (
            self.get_width().saturating_sub(canvas.width) / 2,
            self.get_height().saturating_sub(canvas.height) / 2,
        );
        for (row, column) in
            (0..canvas.height).flat_map(|row| (0..canvas.width).map(move |column| (row, column)))
        {
            let (symbol, layer) = canvas.get_cell(column, row);
            self.write_char(left + column, top + row, symbol, TextStyle::Layer(layer));
        }
    }

    /// On the last row, as many entries as fit.
    pub fn draw_legend(&mut self, entries: &[(char, Layer, &str)]) {
        let (row, mut column) = (self.get_height().saturating_sub(1), 0);
        for (symbol, layer, name) in entries {
            if column + 2 + name.width() <= self.get_width() {
                self.write_char(column, row, *symbol, TextStyle::Layer(*layer));
                column = self.write_at(column + 2, row, name, TextStyle::Dim)
                    + if self.get_width() < 40 { 1 } else { 2 };
            }
        }
    }
}

pub fn wrap_text(text: &str, width: usize) -> Vec<String> {
    textwrap::wrap(text, width.max(1)).into_iter().map(Into::into).collect()
}

/// Padded or truncated to `width`. Truncation is marked with `~`.
pub fn fit_text(text: &str, width: usize) -> String {
    let Some(padding) = width.checked_sub(text.width()) else {
        let mut used = 0;
        let fits = |character: &char| {
            used += character.width().unwrap_or(1);
            used < width
        };
        return text.chars().take_while(fits).chain((width > 0).then_some('~')).collect();
    };
    format!("{text}{}", " ".repeat(padding))
}

pub fn measure_max_width<'a>(texts: impl IntoIterator<Item = &'a str>) -> usize {
    texts.into_iter().map(UnicodeWidthStr::width).max().unwrap_or(0)
}

/// As many whole items as fit in `width`, and then the number of the rest.
pub fn join_within_width(items: &[String], width: usize) -> String {
    let format_first = |count: usize| {
        items[..count].join(", ")
            + &if count < items.len() { format!(" +{}", items.len() - count) } else { String::new() }
    };
    (1..=items.len().min(width))
        .rev()
        .map(format_first)
        .find(|text| text.width() <= width)
        .unwrap_or_else(|| items.first().cloned().unwrap_or_default())
}
