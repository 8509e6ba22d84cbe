//! The table of saved runs, kept up to date while other processes write them.

mod drawing;
mod listing;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Instant;

use crossbeam_channel::Select;
use ratatui::layout::Rect;

use self::drawing::Preview;
use self::listing::{Listing, Row};
use super::{Overlay, Replay, parse_whole_number, show_settings};
use crate::runner::Session;
use crate::store::{Entry, Run, Status, delete_run, list_runs, write_note};
use crate::tui::cursor::Cursor;
use crate::tui::dialog::Dialog;
use crate::tui::job::Job;
use crate::tui::keys::{Action, Scope};
use crate::tui::pane_writer::PaneWriter;
use crate::tui::panes::{HIDDEN, Pane, is_large, split_columns, split_top};
use crate::tui::screen::{Response, Screen};
use crate::validation::{Result, bail, ensure};

pub struct Browser {
    listing: Listing,
    listing_job: Job<Vec<Entry>>,
    has_listed: bool,
    preview: Option<Preview>,
    /// The entry whose preview is loaded or loading.
    previewed: Option<Entry>,
    preview_job: Option<Job<Option<Preview>>>,
    cursor: Cursor,
    marked: BTreeSet<PathBuf>,
}

impl Browser {
    pub fn new(root: PathBuf) -> Self {
        Self {
            listing: Listing::new(root),
            listing_job: Job::create_due(),
            has_listed: false,
            preview: None,
            previewed: None,
            preview_job: None,
            cursor: Cursor(0),
            marked: BTreeSet::new(),
        }
    }

    fn get_selected_row(&self) -> Option<&Row> {
        self.listing.rows.get(self.cursor.clamp_to(self.listing.rows.len()))
    }

    fn get_selected_run(&self) -> Result<Entry> {
        match self.get_selected_row().filter(|row| !row.is_group()) {
            Some(row) => Ok(self.listing.entries[row.members[0]].clone()),
            None => bail!("Select a run first; Enter unfolds a group."),
        }
    }

    /// The cursor stays on its run, so that a reordering never changes which run a key acts on.
    fn update_listing(&mut self, change: impl FnOnce(&mut Listing)) {
        let selected = self.get_selected_row().map(|row| row.directory.clone());
        change(&mut self.listing);
        self.listing.rebuild_rows();
        let index = self.listing.rows.iter().position(|row| Some(&row.directory) == selected.as_ref());
        self.cursor = index.map_or(self.cursor, Cursor);
    }

    /// Shows a change that was made here at once, and drops any listing that began before it.
    fn update_entries(&mut self, change: impl FnOnce(&mut Vec<Entry>)) -> Result<Response> {
        self.update_listing(|listing| change(&mut listing.entries));
        self.listing_job = Job::create_delayed();
        Ok(Response::None)
    }

    fn open_selected_row(&mut self) -> Result<Response> {
        let Some(directory) =
            self.get_selected_row().filter(|row| row.is_group()).map(|row| row.directory.clone())
        else {
            return Ok(Response::Open(Box::new(Replay::open(&self.get_selected_run()?.directory)?)));
        };
        self.update_listing(|listing| {
            _ = listing.toggled.remove(&directory) || listing.toggled.insert(directory)
        });
        Ok(Response::None)
    }

    fn toggle_mark(&mut self) {
        let runs = self.get_selected_row().into_iter().flat_map(|row| self.listing.list_runs(row));
        let directories: BTreeSet<PathBuf> = runs.map(|entry| entry.directory.clone()).collect();
        self.marked = if directories.is_subset(&self.marked) {
            &self.marked - &directories
        } else {
            &self.marked | &directories
        };
        self.cursor = Cursor(self.cursor.clamp_to(self.listing.rows.len()) + 1);
    }

    fn compare_marked_runs(&self) -> Result<Response> {
        let group = self
            .get_selected_row()
            .filter(|_| self.marked.is_empty())
            .into_iter()
            .flat_map(|row| self.listing.list_runs(row));
        let marked = self.listing.entries.iter().filter(|entry| self.marked.contains(&entry.directory));
        let intact = marked.chain(group).filter(|entry| entry.status != Status::Damaged);
        let directories: Vec<PathBuf> = intact.map(|entry| entry.directory.clone()).collect();
        ensure!(directories.len() >= 2, "Mark two or more runs with Space, or select a sweep.");
        Ok(Response::Open(Box::new(Overlay::open(&directories)?)))
    }

    fn edit_note(&self) -> Result<Response> {
        let Entry { directory, note, .. } = self.get_selected_run()?;
        let dialog = Dialog::ask_for_text("Note", move |screen: &mut Self, text| {
            write_note(&directory, text)?;
            screen.update_entries(|entries| {
                entries
                    .iter_mut()
                    .filter(|entry| entry.directory == directory)
                    .for_each(|entry| entry.note = text.into())
            })
        });
        Ok(Response::ShowDialog(dialog.with_text(&note)))
    }

    fn delete_selected_run(&self) -> Result<Response> {
        let entry = self.get_selected_run()?;
        let question = format!("Delete {} for good?", entry.format_relative_name(&self.listing.root));
        Ok(Response::ShowDialog(Dialog::ask_for_confirmation(
            "Delete",
            question,
            move |screen: &mut Self| {
                ensure!(
                    Entry::read(&entry.directory).summary == entry.summary,
                    "The run has changed since you chose it, so it is not deleted."
                );
                let foreign_files = delete_run(&entry.directory, &screen.listing.root)?;
                screen.marked.remove(&entry.directory);
                screen
                    .update_entries(|entries| entries.retain(|other| other.directory != entry.directory))?;
                Ok(if foreign_files.is_empty() {
                    Response::None
                } else {
                    Response::ShowMessage(format!(
                        "Deleted the run. Its directory keeps your own files: {}",
                        foreign_files.join(", ")
                    ))
                })
            },
        )))
    }

    fn resume_selected_run(&self) -> Result<Response> {
        let Entry { directory, summary, .. } = self.get_selected_run()?;
        let Some(finished) = summary.ok().filter(|summary| summary.is_finished()) else {
            return Ok(Response::Resume(Session::resume(&directory)?.0.into()));
        };
        let title = format!("It is finished. How many more {}s", finished.get_schema().unit);
        let dialog = Dialog::ask_for_text(&title, move |_: &mut Self, text| {
            let (more, (mut session, _)) = (parse_whole_number(text)?, Session::resume(&directory)?);
            session.set_length(session.count_iterations().saturating_add(more))?;
            Ok(Response::Resume(session.into()))
        });
        Ok(Response::ShowDialog(dialog.with_suggestion(finished.planned)))
    }
}

impl Screen for Browser {
    fn get_scope(&self) -> Scope {
        Scope::Runs
    }

    fn describe_purpose(&self) -> String {
        "Saved runs. Higher fitness and lower stretch are better, as is a taller curve.".into()
    }

    fn list_status_fields(&self) -> Vec<String> {
        let running = self.listing.entries.iter().filter(|entry| entry.status == Status::Running).count();
        let counts =
            [(self.marked.len(), "marked"), (running, "running")].into_iter().filter(|(count, _)| *count > 0);
        counts
            .chain([(self.listing.entries.len(), "in all")])
            .map(|(count, what)| format!("{count} {what}"))
            .collect()
    }

    fn lay_out_panes(&self, area: Rect) -> Vec<(Pane, Rect)> {
        let height = usize::from(area.height);
        let [table, preview] =
            split_top(area, (self.listing.rows.len() + 2).clamp(height / 4, height * 3 / 5));
        let [details, arena] = split_columns(preview, [52, 27]);
        let [facts, curves] = match usize::from(details.height) {
            height if height >= 12 => {
                split_top(details, if is_large(area) { 8.min(height - 6) } else { height - 6 })
            }
            _ => [details, HIDDEN],
        };
        vec![(Pane::Runs, table), (Pane::Facts, facts), (Pane::Curves, curves), (Pane::Arena, arena)]
    }

    fn draw(&self, pane: Pane, writer: &mut PaneWriter) {
        if pane == Pane::Runs { self.draw_table(writer) } else { self.draw_preview(pane, writer) }
    }

    fn handle_action(&mut self, action: Action, _: Pane) -> Result<Response> {
        match action {
            Action::Open => return self.open_selected_row(),
            Action::Compare => return self.compare_marked_runs(),
            Action::Note => return self.edit_note(),
            Action::Delete => return self.delete_selected_run(),
            Action::Resume => return self.resume_selected_run(),
            Action::Settings => {
                return Ok(show_settings(&Run::read_experiment(&self.get_selected_run()?.directory)?));
            }
            Action::Mark => self.toggle_mark(),
            Action::Sort => {
                self.update_listing(|listing| listing.order = listing.order.next());
                self.cursor = Cursor(0);
            }
            Action::Close => {
                self.marked.clear();
                self.update_listing(|listing| listing.filter = Default::default());
            }
            Action::Filter => {
                let dialog = Dialog::ask_for_text(
                    "Show the runs that meet all these terms, such as: elman fresh>4",
                    |screen: &mut Self, text| {
                        let filter = text.parse()?;
                        screen.update_listing(|listing| {
                            (listing.filter, listing.toggled) = (filter, Default::default())
                        });
                        screen.cursor =
                            Cursor(screen.listing.rows.iter().position(|row| !row.is_group()).unwrap_or(0));
                        Ok(Response::None)
                    },
                );
                return Ok(Response::ShowDialog(dialog.with_text(&self.listing.filter.text)));
            }
            _ => self.cursor.apply_action(action, self.listing.rows.len()),
        }
        Ok(Response::None)
    }

    fn update(&mut self, now: Instant) -> Result<Response> {
        let relist = || {
            let root = self.listing.root.clone();
            move || list_runs(&root)
        };
        if let Some(entries) = self.listing_job.poll(now, relist) {
            self.has_listed = true;
            if entries != self.listing.entries {
                self.update_listing(|listing| listing.entries = entries);
            }
        }
        let selected = self.get_selected_row().map(|row| self.listing.entries[row.members[0]].clone());
        let directory = self.previewed.as_ref().map(|entry| entry.directory.clone()).unwrap_or_default();
        if let Some(preview) =
            self.preview_job.as_mut().and_then(|job| job.poll(now, || move || Preview::read(&directory)))
        {
            (self.preview, self.preview_job) = (preview, None);
        }
        // One preview loads at a time, so that scrolling does not spawn a thread for each row.
        if self.preview_job.is_none() && selected != self.previewed {
            (self.previewed, self.preview_job) = (selected, Some(Job::Due(now)));
        }
        Ok(Response::None)
    }

    fn get_deadline(&self) -> Option<Instant> {
        self.listing_job
            .get_deadline()
            .into_iter()
            .chain(self.preview_job.as_ref().and_then(Job::get_deadline))
            .min()
    }

    fn register_receivers<'a>(&'a self, select: &mut Select<'a>) {
        self.listing_job.register_receivers(select);
        self.preview_job.iter().for_each(|job| job.register_receivers(select));
    }
}
