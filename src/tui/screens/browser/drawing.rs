//! The table of runs, and the preview of the selected one.

use std::path::{Path, PathBuf};

use super::Browser;
use super::listing::{Row, RowKind};
use crate::experiment::format::format_trial;
use crate::experiment::{Experiment, Trajectory};
use crate::report::listing::{HEADINGS, ListingRow, RowFormatter, find_group_path, group_indices};
use crate::report::{Scene, Table, View, facts};
use crate::store::{Curves, PolicySelector, Run, Status};
use crate::tui::pane_writer::PaneWriter;
use crate::tui::panes::{Pane, arena, curves};
use crate::tui::screens::layouts::draw_facts;
use crate::tui::theme::TextStyle;

/// The columns that are dropped on a narrow screen, in order: the settings, the number done and the curve.
const OPTIONAL_COLUMNS: [usize; 3] = [2, 3, 6];

/// What the selected run's preview shows besides its summary.
pub struct Preview {
    pub directory: PathBuf,
    experiment: Experiment,
    curves: Curves,
    trajectory: Trajectory,
}

impl Preview {
    pub fn read(directory: &Path) -> Option<Self> {
        let run = Run::open(directory).ok()?;
        let policy = if run.result.is_some() {
            run.load_champion(PolicySelector::Chosen).ok()?
        } else {
            run.learner.get_latest_policy()
        };
        let (curves, trajectory) =
            (run.read_curves().ok()?, run.learner.create_evaluator(policy).ok()?.record_trajectory(0));
        Some(Self { directory: directory.into(), experiment: run.experiment, curves, trajectory })
    }
}

impl Browser {
    fn format_row(&self, row: &Row, formatter: &RowFormatter) -> ListingRow {
        let entries: Vec<_> = self.listing.list_runs(row).collect();
        let name = match row.depth {
            0 => {
                row.directory.strip_prefix(&self.listing.root).unwrap_or(&row.directory).display().to_string()
            }
            _ => row.directory.file_name().unwrap_or_default().display().to_string(),
        };
        let indent = "  ".repeat(row.depth);
        match row.kind {
            RowKind::Run => formatter.format_run(entries[0], indent + &name),
            kind => formatter.format_group(
                &entries,
                format!("{indent}{} {name}/", if kind == RowKind::Folded { '+' } else { '-' }),
            ),
        }
    }

    pub(super) fn draw_table(&self, writer: &mut PaneWriter) {
        let listing = &self.listing;
        let filter = if listing.filter.text.is_empty() {
            String::new()
        } else {
            format!(" with `{}`", listing.filter.text)
        };
        let title = format!("Runs{filter} by {}", listing.order);
        writer.set_title([format!("{title}, in {}", listing.root.display()), title]);
        if listing.rows.is_empty() {
            let message = match (self.has_listed, listing.entries.is_empty()) {
                (false, _) => "Reading...",
                (true, true) => "There is no run here yet. Key 1 trains one, and so does `kheplab run maze`.",
                (true, false) => "No run passes the filter; / changes it.",
            };
            writer.write_paragraph(0, message, TextStyle::Plain);
            return;
        }
        let window = self.cursor.get_window(listing.rows.len(), writer.get_height().saturating_sub(1));
        let (formatter, mut table) = (
            RowFormatter::new(&listing.entries, (writer.get_width() / 10).min(20), writer.get_glyphs()),
            Table::new(&HEADINGS[..7]),
        );
        let rows: Vec<_> =
            listing.rows[window.clone()].iter().map(|row| self.format_row(row, &formatter)).collect();
        rows.iter().for_each(|row| table.push(&row.list_cells()[..7]));
        table.fit_to_width(writer.get_width().saturating_sub(1), &OPTIONAL_COLUMNS);
        let lines = table.format_lines();
        let width = lines.iter().map(|line| line.chars().count()).max().unwrap_or(0);
        writer.write_at(1, 0, &lines[0], TextStyle::Dim);
        for (position, index) in window.enumerate() {
            let row = &listing.rows[index];
            let mark = if listing.list_runs(row).all(|entry| self.marked.contains(&entry.directory)) {
                '*'
            } else {
                ' '
            };
            let text_style = match listing.entries[row.members[0]].status {
                _ if index == self.cursor.clamp_to(listing.rows.len()) => TextStyle::Selected,
                _ if row.is_group() => TextStyle::Strong,
                Status::Damaged => TextStyle::Bad,
                Status::Running => TextStyle::Good,
                Status::Stopped | Status::Finished => TextStyle::Plain,
            };
            writer.write_line(
                position + 1,
                &format!("{mark}{:<width$} {}", lines[position + 1], rows[position].note),
                text_style,
            );
        }
    }

    pub(super) fn draw_preview(&self, pane: Pane, writer: &mut PaneWriter) {
        writer.title = "Preview".into();
        let Some(row) = self.get_selected_row() else { return };
        let (entries, entry) = (&self.listing.entries, &self.listing.entries[row.members[0]]);
        match (pane, self.preview.as_ref().filter(|preview| preview.directory == entry.directory)) {
            (Pane::Facts, _) if row.is_group() => {
                writer.title = "Groups, and their means".into();
                let (formatter, mut table) =
                    (RowFormatter::new(entries, 10, writer.get_glyphs()), Table::new(&HEADINGS[..7]));
                for (path, members) in group_indices(&row.members, |index| find_group_path(&entries[index]))
                    .into_iter()
                    .take(writer.get_height())
                {
                    let name = path
                        .as_ref()
                        .unwrap_or(&entries[members[0]].directory)
                        .file_name()
                        .unwrap_or_default()
                        .display()
                        .to_string();
                    table.push(
                        &formatter
                            .format_group(
                                &members.iter().map(|&index| &entries[index]).collect::<Vec<_>>(),
                                name,
                            )
                            .list_cells()[..7],
                    );
                }
                table.fit_to_width(writer.get_width(), &[2, 1, 6, 3]);
                table.format_lines().iter().enumerate().for_each(|(row, line)| {
                    writer.write_line(row, line, if row == 0 { TextStyle::Dim } else { TextStyle::Plain })
                });
            }
            (Pane::Facts, _) => {
                let mut facts = entry
                    .summary
                    .as_ref()
                    .map_or_else(|error| vec![("damaged", error.clone())], facts::list_facts);
                facts.extend((!entry.note.is_empty()).then(|| ("note", entry.note.clone())));
                facts.sort_by_key(|(label, _)| !["note", "task", "trained", "fresh"].contains(label));
                draw_facts(writer, 0, &facts);
            }
            (Pane::Curves, Some(preview)) => curves::draw(writer, &preview.experiment, &preview.curves),
            (_, Some(Preview { trajectory, .. })) => {
                arena::draw(writer, "", &Scene::from_trajectory(trajectory), View::default());
                let subject = if row.is_group() { "First run, trial 0" } else { "Trial 0" };
                writer
                    .set_title([format!("{subject}: {}", format_trial(&trajectory.result)), subject.into()]);
            }
            (_, None) => {}
        }
    }
}
