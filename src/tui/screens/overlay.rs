//! Several runs by group: a mean curve with a band for each, their results, and the tests between them.

use std::path::{Path, PathBuf};
use std::time::Instant;

use crossbeam_channel::Select;
use ratatui::layout::Rect;

use crate::experiment::format::format_number;
use crate::experiment::{Experiment, Series, Setting};
use crate::report::{
    Chart, Comparison, Format, Layer, Line, Sample, Table, compute_mean, find_differing_keys,
};
use crate::store::{Curves, Entry, Run};
use crate::tui::cursor::Cursor;
use crate::tui::job::Job;
use crate::tui::keys::{Action, MoveDirection, Scope};
use crate::tui::pane_writer::PaneWriter;
use crate::tui::panes::{HIDDEN, Pane, split_bottom};
use crate::tui::screen::{Response, Screen};
use crate::tui::theme::TextStyle;
use crate::validation::{Result, ensure};

const MAX_RUNS: usize = 1000;
const SCROLL_STEP: usize = 8;

struct Member {
    entry: Entry,
    experiment: Experiment,
    settings: Vec<Setting>,
    curves: Curves,
    sample: Option<Sample>,
}

impl Member {
    fn read(directory: &Path) -> Result<Self> {
        let (entry, run) = (Entry::read(directory), Run::open(directory)?);
        Ok(Self {
            entry,
            curves: run.read_curves()?,
            settings: run.experiment.list_settings(),
            experiment: run.experiment,
            sample: Sample::read(directory).ok(),
        })
    }
}

pub struct Overlay {
    members: Vec<Member>,
    /// Each group's label and its members' indices. Runs that differ only in their seed form a group.
    groups: Vec<(String, Vec<usize>)>,
    test_lines: Vec<String>,
    /// The members that have been saved since, with their indices.
    reload_job: Job<Vec<(usize, Member)>>,
    /// The index of the displayed curve, counted from the headline curve.
    series_offset: usize,
    cursor: Cursor,
    scrolled_columns: usize,
}

impl Overlay {
    pub fn open(directories: &[PathBuf]) -> Result<Self> {
        ensure!(
            directories.len() <= MAX_RUNS,
            "up to {MAX_RUNS} runs can be overlaid; `kheplab compare` takes any number"
        );
        let members = directories.iter().map(|directory| Member::read(directory)).collect::<Result<_>>()?;
        let mut overlay = Self {
            members,
            groups: Vec::new(),
            test_lines: Vec::new(),
            reload_job: Job::create_delayed(),
            series_offset: 0,
            cursor: Cursor(0),
            scrolled_columns: 0,
        };
        overlay.rebuild_groups();
        Ok(overlay)
    }

    /// A single group is shown run by run.
    fn rebuild_groups(&mut self) {
        let keys = find_differing_keys(self.members.iter().map(|member| &member.settings[..]));
        let is_shown =
            |setting: &&Setting| keys.contains(&&*setting.key) || (keys.is_empty() && setting.key == "seed");
        let shown: Vec<Vec<&Setting>> =
            self.members.iter().map(|member| member.settings.iter().filter(is_shown).collect()).collect();
        self.groups.clear();
        for (index, settings) in shown.iter().enumerate() {
            match self.groups.iter_mut().find(|(_, members)| shown[members[0]] == *settings) {
                Some((_, members)) => members.push(index),
                None => self.groups.push((
                    settings
                        .iter()
                        .map(|own| own.describe_among(shown.iter().flatten().copied()))
                        .collect::<Vec<_>>()
                        .join(" "),
                    vec![index],
                )),
            }
        }
        let samples: Vec<Sample> = self.members.iter().filter_map(|member| member.sample.clone()).collect();
        let comparison = Comparison::new(&samples, None, Vec::new())
            .ok()
            .filter(|comparison| !comparison.tests.is_empty());
        self.test_lines = comparison
            .map(|comparison| {
                [comparison.build_test_table(Format::Text).format_lines(), comparison.warnings].concat()
            })
            .unwrap_or_default();
    }

    fn get_selected_member(&self) -> &Member {
        &self.members[self.groups[self.cursor.clamp_to(self.groups.len())].1[0]]
    }

    /// Only the groups of the selected group's task share a scale with it.
    fn list_drawn_groups(&self) -> Vec<usize> {
        let task = self.get_selected_member().experiment.task.get_name();
        (0..self.groups.len())
            .filter(|&index| self.members[self.groups[index].1[0]].experiment.task.get_name() == task)
            .collect()
    }

    fn draw_curves(&self, writer: &mut PaneWriter) {
        let (Member { experiment, curves, .. }, drawn) =
            (self.get_selected_member(), self.list_drawn_groups());
        let schema = experiment.get_schema();
        let mut all: Vec<Series> = schema
            .list_series()
            .filter(|&series| series == schema.headline || curves.get_latest(series).is_some())
            .collect();
        all.sort_by_key(|series| *series != schema.headline);
        let series = all[self.series_offset % all.len()];
        writer.title = format!("{}: {}", experiment.task.get_name(), series.description);
        let list_curves = |group: usize| {
            self.groups[group].1.iter().map(|&index| &self.members[index].curves).collect::<Vec<_>>()
        };
        let chart = Chart {
            lines: drawn
                .iter()
                .map(|&group| Line::from_group("", &list_curves(group), series, 2 * writer.get_width()))
                .collect(),
            banded_line: drawn.iter().position(|&group| group == self.cursor.0).or(Some(0)),
            range: [
                1,
                drawn.iter().flat_map(|&group| list_curves(group)).map(Curves::count_rows).max().unwrap_or(1),
            ],
            ..Chart::from_run(experiment, curves, &[], 0)
        };
        writer.draw_canvas(&chart.draw(writer.get_width(), writer.get_height(), writer.get_glyphs()));
    }

    fn draw_table(&self, writer: &mut PaneWriter) {
        writer.title = "Groups, and their champions on fresh trials".into();
        let mut table = Table::new(["runs", "metric", "mean", "min", "max", "settings that differ"]);
        for (label, members) in &self.groups {
            let results: Vec<f64> = members
                .iter()
                .filter_map(|&index| {
                    Some(self.members[index].entry.summary.as_ref().ok()?.test?.get_headline())
                })
                .collect();
            let mean = (!results.is_empty()).then(|| compute_mean(&results));
            let [mean, min, max] =
                [mean, results.iter().copied().reduce(f64::min), results.iter().copied().reduce(f64::max)]
                    .map(|value| value.map_or("-".into(), format_number));
            table.push([
                members.len().to_string(),
                self.members[members[0]].experiment.get_schema().metric.to_string(),
                mean,
                min,
                max,
                label.clone(),
            ]);
        }
        let (lines, drawn) = (table.format_lines(), self.list_drawn_groups());
        writer.write_at(2, 0, self.skip_scrolled_columns(&lines[0]), TextStyle::Dim);
        for (row, index) in
            (1..).zip(self.cursor.get_window(self.groups.len(), writer.get_height().saturating_sub(1)))
        {
            if let Some(layer) = drawn.iter().position(|&group| group == index).map(Layer::for_curve) {
                writer.write_char(
                    0,
                    row,
                    layer.get_legend_symbol(writer.get_glyphs()),
                    TextStyle::Layer(layer),
                );
            }
            writer.write_at(
                2,
                row,
                self.skip_scrolled_columns(&lines[index + 1]),
                if index == self.cursor.0 { TextStyle::Selected } else { TextStyle::Plain },
            );
        }
    }

    fn skip_scrolled_columns(&self, line: &str) -> String {
        line.chars().skip(self.scrolled_columns).collect()
    }
}

impl Screen for Overlay {
    fn get_scope(&self) -> Scope {
        Scope::Comparing
    }

    fn describe_purpose(&self) -> String {
        "Each curve is a group's mean. The selected group has a band of one sd.".into()
    }

    fn list_status_fields(&self) -> Vec<String> {
        vec![format!("comparing {} runs", self.members.len())]
    }

    fn lay_out_panes(&self, area: Rect) -> Vec<(Pane, Rect)> {
        let max_height = usize::from(area.height) / 4;
        let [upper, tests] = if self.test_lines.is_empty() {
            [area, HIDDEN]
        } else {
            split_bottom(area, (self.test_lines.len() + 1).min(max_height))
        };
        let [curves, table] = split_bottom(upper, (self.groups.len() + 2).min(max_height + 2));
        [(Pane::Curves, curves), (Pane::Runs, table)]
            .into_iter()
            .chain((!self.test_lines.is_empty()).then_some((Pane::Facts, tests)))
            .collect()
    }

    fn draw(&self, pane: Pane, writer: &mut PaneWriter) {
        match pane {
            Pane::Curves => self.draw_curves(writer),
            Pane::Runs => self.draw_table(writer),
            _ => {
                writer.title = "Mann-Whitney tests: p_holm under 0.05 is significant".into();
                self.test_lines.iter().fold(0, |row, line| {
                    writer.write_paragraph(
                        row,
                        &self.skip_scrolled_columns(line),
                        if row == 0 { TextStyle::Dim } else { TextStyle::Plain },
                    )
                });
            }
        }
    }

    fn handle_action(&mut self, action: Action, _: Pane) -> Result<Response> {
        match action {
            Action::Sort => self.series_offset += 1,
            Action::Move(MoveDirection::Left) => {
                self.scrolled_columns = self.scrolled_columns.saturating_sub(SCROLL_STEP)
            }
            Action::Move(MoveDirection::Right) => {
                self.scrolled_columns = (self.scrolled_columns + SCROLL_STEP)
                    .min(self.groups.iter().map(|(label, _)| label.len()).max().unwrap_or(0))
            }
            _ => self.cursor.apply_action(action, self.groups.len()),
        }
        Ok(Response::None)
    }

    fn update(&mut self, now: Instant) -> Result<Response> {
        let prepare = || {
            let known: Vec<Entry> = self.members.iter().map(|member| member.entry.clone()).collect();
            move || {
                let changed =
                    known.iter().enumerate().filter(|(_, entry)| Entry::read(&entry.directory) != **entry);
                changed
                    .filter_map(|(index, entry)| Some((index, Member::read(&entry.directory).ok()?)))
                    .collect()
            }
        };
        if let Some(changed) = self.reload_job.poll(now, prepare).filter(|changed| !changed.is_empty()) {
            changed.into_iter().for_each(|(index, member)| self.members[index] = member);
            self.rebuild_groups();
        }
        Ok(Response::None)
    }

    fn get_deadline(&self) -> Option<Instant> {
        self.reload_job.get_deadline()
    }

    fn register_receivers<'a>(&'a self, select: &mut Select<'a>) {
        self.reload_job.register_receivers(select);
    }
}
