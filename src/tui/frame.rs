//! What surrounds the panes: the tabs and status above, the borders, a message and the hints below, and any dialog.

use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Rect};
use ratatui::symbols::merge::MergeStrategy;
use ratatui::widgets::{Block, Clear, Widget};
use unicode_width::UnicodeWidthStr;

use super::dialog::Dialog;
use super::keys::Tab;
use super::pane_writer::{PaneWriter, fit_text, wrap_text};
use super::panes::Pane;
use super::screen::Screen;
use super::theme::{TextStyle, Theme};
use crate::action_selection::Direction;

/// Every pane is shown from this size up, and below it only the one in focus.
const FULL_LAYOUT_SIZE: Rect = Rect::new(0, 0, 80, 24);
const MIN_SIZE: Rect = Rect::new(0, 0, 24, 7);

/// A screen, and which of its panes has the focus.
pub struct Page {
    pub screen: Box<dyn Screen>,
    focus: usize,
    pub is_zoomed: bool,
}

impl Page {
    pub fn new(screen: Box<dyn Screen>) -> Self {
        Self { screen, focus: 0, is_zoomed: false }
    }

    pub fn get_focus(&self) -> Pane {
        let panes = self.screen.lay_out_panes(FULL_LAYOUT_SIZE);
        panes[self.focus % panes.len()].0
    }

    pub fn move_focus(&mut self, direction: Direction) {
        let count = self.screen.lay_out_panes(FULL_LAYOUT_SIZE).len();
        self.focus = (self.focus + if direction == Direction::Forward { 1 } else { count - 1 }) % count;
    }
}

pub struct Frame {
    buffer: Buffer,
    theme: Theme,
}

impl Frame {
    pub fn new(area: Rect, theme: Theme) -> Self {
        Self { buffer: Buffer::empty(area), theme }
    }

    fn create_writer(&mut self, area: Rect) -> PaneWriter<'_> {
        PaneWriter::new(&mut self.buffer, area, self.theme)
    }

    pub fn draw(
        mut self,
        tabs: &[(Tab, String)],
        tab: Tab,
        page: &Page,
        message: Option<(String, TextStyle)>,
        dialog: Option<&mut Dialog>,
    ) -> Buffer {
        let area = self.buffer.area;
        if area.width < MIN_SIZE.width || area.height < MIN_SIZE.height {
            self.create_writer(area).write_paragraph(0, "Too small. q quits.", TextStyle::Plain);
            return self.buffer;
        }
        let mut body = area.inner(Margin::new(0, 1));
        if area.height >= FULL_LAYOUT_SIZE.height {
            self.create_writer(body).write_line(0, &page.screen.describe_purpose(), TextStyle::Plain);
            (body.y, body.height) = (body.y + 1, body.height - 1);
        }
        self.draw_top_line(tabs, tab, page.screen.list_status_fields());
        self.draw_panes(page, body);
        message
            .or_else(|| page.screen.get_status_message())
            .into_iter()
            .for_each(|(text, text_style)| self.draw_message(body, &text, text_style));
        match dialog {
            Some(dialog) => {
                self.draw_dialog(dialog, body);
                self.draw_hints(
                    dialog.list_hints().iter().map(|(keys, label)| ((*keys).into(), *label)),
                    &[],
                );
            }
            None => self.draw_hints(page.screen.get_scope().list_hints(), &[("?", "help"), ("q", "quit")]),
        }
        self.theme.replace_non_ascii(&mut self.buffer);
        self.buffer
    }

    fn draw_top_line(&mut self, tabs: &[(Tab, String)], current: Tab, mut status: Vec<String>) {
        let mut writer = self.create_writer(Rect { height: 1, ..self.buffer.area });
        let measure_status = |status: &[String]| status.join("  ").width() + 2;
        let named_width: usize = tabs.iter().map(|(_, name)| name.width() + 3).sum();
        let shows_names =
            named_width + measure_status(&status[status.len().saturating_sub(1)..]) <= writer.get_width();
        let mut column = 0;
        for (number, (tab, name)) in (1..).zip(tabs) {
            let label =
                if shows_names || *tab == current { format!("{number} {name}") } else { number.to_string() };
            column = writer.write_at(
                column + usize::from(column > 0),
                0,
                label,
                if *tab == current { TextStyle::Selected } else { TextStyle::Dim },
            );
        }
        while status.len() > 1 && column + measure_status(&status) > writer.get_width() {
            status.remove(0);
        }
        writer.write_at(
            (writer.get_width() + 2).saturating_sub(measure_status(&status)).max(column + 1),
            0,
            status.join("  "),
            TextStyle::Strong,
        );
    }

    /// Neighbours share a border.
    fn draw_panes(&mut self, page: &Page, body: Rect) {
        let (inside, focus) =
            (Rect { width: body.width - 1, height: body.height - 1, ..body }, page.get_focus());
        let is_complete = self.buffer.area.width >= FULL_LAYOUT_SIZE.width
            && self.buffer.area.height >= FULL_LAYOUT_SIZE.height;
        let mut panes = page.screen.lay_out_panes(inside);
        panes.retain(|(_, area)| !area.is_empty());
        if !is_complete || page.is_zoomed || panes.iter().all(|(pane, _)| *pane != focus) {
            panes = vec![(focus, inside)];
        }
        let add_border = |area: Rect| Rect { width: area.width + 1, height: area.height + 1, ..area };
        panes.iter().for_each(|(_, area)| self.draw_border(add_border(*area), TextStyle::Dim));
        for (pane, area) in panes {
            self.draw_titled_pane(add_border(area), pane == focus, |writer| page.screen.draw(pane, writer));
        }
    }

    fn draw_border(&mut self, area: Rect, text_style: TextStyle) {
        let block = Block::bordered()
            .merge_borders(MergeStrategy::Exact)
            .border_style(self.theme.get_style(text_style));
        block.render(area, &mut self.buffer);
    }

    fn draw_titled_pane(&mut self, area: Rect, has_focus: bool, draw: impl FnOnce(&mut PaneWriter)) {
        let inner = area.inner(Margin::new(1, 1));
        let mut writer = self.create_writer(inner);
        draw(&mut writer);
        let (title, available_width) = (writer.title, usize::from(inner.width).saturating_sub(2));
        let title = fit_text(&title, title.width().min(available_width));
        let (text, text_style) = if has_focus {
            (format!("[{title}]"), TextStyle::Accent)
        } else {
            (format!(" {title} "), TextStyle::Plain)
        };
        self.create_writer(Rect { y: area.y, height: 1, ..inner }).write_at(0, 0, text, text_style);
    }

    /// On the bottom border, and above it if it needs more lines.
    fn draw_message(&mut self, body: Rect, text: &str, text_style: TextStyle) {
        let (width, mut writer) = (usize::from(body.width) - 4, self.create_writer(body));
        let lines = wrap_text(text, width);
        let top = writer.get_height().saturating_sub(lines.len());
        for (i, line) in lines.iter().enumerate() {
            writer.write_at(
                1,
                top + i,
                format!(" {} ", fit_text(line, if lines.len() > 1 { width } else { line.width() })),
                text_style,
            );
        }
    }

    fn draw_dialog(&mut self, dialog: &mut Dialog, body: Rect) {
        let (columns, rows) = dialog.compute_size(usize::from(body.width) - 2);
        let (width, height) = (columns as u16 + 2, (rows + 2).min(body.height.into()) as u16);
        let area = Rect::new((body.width - width) / 2, body.y + (body.height - height) / 3, width, height);
        Clear.render(area, &mut self.buffer);
        self.draw_border(area, TextStyle::Accent);
        self.draw_titled_pane(area, true, |writer| dialog.draw(writer));
    }

    /// As many as fit, and then `fixed_hints`.
    fn draw_hints(
        &mut self,
        hints: impl Iterator<Item = (String, &'static str)>,
        fixed_hints: &[(&str, &'static str)],
    ) {
        let area = self.buffer.area;
        let mut writer = self.create_writer(Rect { y: area.height - 1, height: 1, ..area });
        let measure_hint = |keys: &str, label: &str| keys.len() + label.len() + 3;
        let mut available_width = (writer.get_width() + 2)
            .saturating_sub(fixed_hints.iter().map(|(keys, label)| measure_hint(keys, label)).sum());
        let fitting = hints.filter(|(keys, label)| {
            available_width
                .checked_sub(measure_hint(keys, label))
                .map(|left| available_width = left)
                .is_some()
        });
        let mut column = 0;
        for (keys, label) in fitting.chain(fixed_hints.iter().map(|(keys, label)| ((*keys).into(), *label))) {
            column = writer.write_at(column, 0, keys, TextStyle::Accent);
            column = writer.write_at(column + 1, 0, label, TextStyle::Plain) + 2;
        }
    }
}
