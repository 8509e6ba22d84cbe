//! Lists of runs, as `list` and the run browser both filter, sort, group and print them.

use std::cmp::Ordering;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use super::glyphs::Glyphs;
use super::statistics::compute_mean;
use crate::experiment::Assessment;
use crate::experiment::format::{format_headline, format_percent};
use crate::store::{Entry, Status, Summary};
use crate::validation::{Error, Result, choice, sanitize_text, truncate_text};

pub const HEADINGS: [&str; 8] =
    ["run", "status", "settings", "done", "on fresh trials", "success", "curve", "note"];

choice!(
    /// What runs are sorted by.
    SortKey as "sort key" { Newest = "newest", Name = "name", Result = "result", Status = "status" }
);
choice!(
    /// A number that a filter can compare. `fresh` is the fitness or the stretch, whichever the run has.
    Field as "field" { Fresh = "fresh", Fitness = "fitness", Stretch = "stretch", Success = "success", Done = "done", Seed = "seed" }
);

impl Field {
    fn get_value(self, summary: &Summary) -> Option<f64> {
        match self {
            Self::Fresh => summary.test.map(|test| test.get_headline()),
            Self::Fitness => summary.test?.fitness,
            Self::Stretch => summary.test?.stretch,
            Self::Success => summary.test.map(|test| test.success),
            Self::Done => Some(summary.done.into()),
            Self::Seed => Some(summary.seed as f64),
        }
    }
}

#[derive(Clone, Debug)]
enum Term {
    Word(String),
    /// The orderings of the field against the number that pass.
    Comparison(Field, &'static [Ordering], f64),
}

/// Words and comparisons such as `fresh<2.2`. A run passes if it meets them all.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    pub text: String,
    terms: Vec<Term>,
}

impl FromStr for Filter {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        use Ordering::{Equal, Greater, Less};
        const OPERATORS: [(&str, &[Ordering]); 5] = [
            ("<=", &[Less, Equal]),
            (">=", &[Greater, Equal]),
            ("<", &[Less]),
            (">", &[Greater]),
            ("=", &[Equal]),
        ];
        let parse_term = |word: &str| {
            let split = OPERATORS
                .iter()
                .find_map(|(operator, orderings)| Some((word.split_once(operator)?, *orderings)));
            // `kind=elman` is part of a sweep member's name.
            let Some(((name, number), orderings)) = split.filter(|((name, _), orderings)| {
                *orderings != [Equal] || Field::try_from(name.to_string()).is_ok()
            }) else {
                return Ok(Term::Word(word.into()));
            };
            let (digits, scale) = number.strip_suffix('%').map_or((number, 1.0), |digits| (digits, 100.0));
            let value: f64 = digits.parse().map_err(|_| {
                Error::Input(format!("`{}`: expected a number, as in fresh<2.2", truncate_text(word)))
            })?;
            Ok(Term::Comparison(name.to_owned().try_into()?, orderings, value / scale))
        };
        let joined = ["<", ">", "="].iter().fold(text.to_lowercase(), |text, sign| {
            text.replace(&format!(" {sign}"), sign).replace(&format!("{sign} "), sign)
        });
        Ok(Self {
            text: text.into(),
            terms: joined.split_whitespace().map(parse_term).collect::<Result<_>>()?,
        })
    }
}

impl Filter {
    fn accepts(&self, entry: &Entry, root: &Path) -> bool {
        let summary = entry.summary.as_ref().ok();
        let describe = || {
            let settings = summary.map_or(String::new(), |summary| {
                format!("{} {} {}", summary.task, summary.learner, summary.arena)
            });
            format!("{} {} {settings} {}", entry.format_relative_name(root), entry.status, entry.note)
                .to_lowercase()
        };
        self.terms.iter().all(|term| match term {
            Term::Word(word) => describe().contains(word),
            Term::Comparison(field, orderings, number) => summary
                .and_then(|summary| field.get_value(summary)?.partial_cmp(number))
                .is_some_and(|ordering| orderings.contains(&ordering)),
        })
    }
}

/// The indices of the entries that pass, in order. `entries` are in the order of their names.
pub fn select_entries(entries: &[Entry], root: &Path, filter: &Filter, sort_key: SortKey) -> Vec<usize> {
    // Each task has its own scale, and stretch is better when it is lower.
    let get_rank = |index: usize| {
        let summary = entries[index].summary.as_ref().ok()?;
        summary
            .test
            .map(|test| (std::cmp::Reverse(&summary.task), test.fitness.unwrap_or(-test.get_headline())))
    };
    let mut indices: Vec<usize> =
        (0..entries.len()).filter(|&index| filter.accepts(&entries[index], root)).collect();
    indices.sort_by(|&a, &b| match sort_key {
        SortKey::Newest => entries[b].saved.cmp(&entries[a].saved),
        SortKey::Name => Ordering::Equal,
        SortKey::Result => get_rank(b).partial_cmp(&get_rank(a)).unwrap_or(Ordering::Equal),
        SortKey::Status => entries[a].status.cmp(&entries[b].status),
    });
    indices
}

/// For a sweep's member, its path without the seed. It is the same for all the members of one group.
pub fn find_group_path(entry: &Entry) -> Option<PathBuf> {
    let (settings, seed) = entry.directory.file_name()?.to_str()?.rsplit_once("seed=")?;
    seed.parse::<u64>()
        .ok()
        .map(|_| entry.directory.with_file_name(settings.trim_end_matches(',')).components().collect())
}

/// Gathers the indices that share a key, at the position of the first of them. An index with no key stays alone.
pub fn group_indices(
    indices: &[usize],
    get_key: impl Fn(usize) -> Option<PathBuf>,
) -> Vec<(Option<PathBuf>, Vec<usize>)> {
    let (mut groups, mut positions) = (Vec::<(Option<PathBuf>, Vec<usize>)>::new(), HashMap::new());
    for &index in indices {
        let key = get_key(index);
        let position = key.clone().map_or(groups.len(), |key| *positions.entry(key).or_insert(groups.len()));
        groups.resize(groups.len().max(position + 1), (key, Vec::new()));
        groups[position].1.push(index);
    }
    groups
}

/// One row of a listing.
#[derive(Default)]
pub struct ListingRow {
    name: String,
    status: String,
    settings: String,
    progress: String,
    result: String,
    success: String,
    curve: String,
    pub note: String,
}

impl ListingRow {
    /// In the order of [`HEADINGS`].
    pub fn list_cells(&self) -> [&str; 8] {
        let Self { name, status, settings, progress, result, success, curve, note } = self;
        [name, status, settings, progress, result, success, curve, note]
    }
}

/// Formats rows whose curves share one scale for each task.
pub struct RowFormatter {
    ranges: HashMap<String, [f64; 2]>,
    pub curve_width: usize,
    pub glyphs: Glyphs,
}

impl RowFormatter {
    pub fn new(entries: &[Entry], curve_width: usize, glyphs: Glyphs) -> Self {
        let mut ranges = HashMap::new();
        for summary in entries.iter().filter_map(|entry| entry.summary.as_ref().ok()) {
            let [low, high]: &mut [f64; 2] = ranges.entry(summary.task.clone()).or_insert([0.0; 2]);
            for value in summary.sparkline.iter().map(|&value| value.into()).chain(summary.max_fitness) {
                (*low, *high) = (low.min(value), high.max(value));
            }
        }
        Self { ranges, curve_width, glyphs }
    }

    /// The mean curve of some runs of one task. A taller mark is always better, so stretch is drawn as its reciprocal.
    fn draw_curve(&self, summaries: &[&Summary]) -> String {
        let is_inverted = summaries[0].get_schema().headline.is_lower_better;
        let count =
            summaries.iter().map(|summary| summary.sparkline.len()).fold(self.curve_width, usize::min);
        let compute_point = |index: usize| {
            let get_values = |summary: &&Summary| {
                let points = &summary.sparkline;
                points[index * points.len() / count..(index + 1) * points.len() / count].to_vec()
            };
            compute_mean(
                &summaries
                    .iter()
                    .flat_map(get_values)
                    .map(|value| f64::from(if is_inverted { value.recip() } else { value }))
                    .collect::<Vec<_>>(),
            )
        };
        let range = self.ranges.get(&summaries[0].task).copied().filter(|_| !is_inverted);
        self.glyphs
            .draw_sparkline(&(0..count).map(compute_point).collect::<Vec<_>>(), range.unwrap_or([0.0, 1.0]))
    }

    pub fn format_run(&self, entry: &Entry, name: String) -> ListingRow {
        let row = self.format_group(&[entry], name);
        match &entry.summary {
            Ok(summary) => ListingRow { progress: summary.done.to_string(), note: entry.note.clone(), ..row },
            Err(error) => {
                ListingRow { settings: "-".into(), progress: "-".into(), note: error.clone(), ..row }
            }
        }
    }

    /// Means are given only for runs that differ in nothing but their seed.
    pub fn format_group(&self, entries: &[&Entry], name: String) -> ListingRow {
        let status = entries
            .iter()
            .map(|entry| entry.status)
            .filter(|status| *status != Status::Finished)
            .min()
            .unwrap_or(Status::Finished);
        let summaries: Vec<&Summary> =
            entries.iter().filter_map(|entry| entry.summary.as_ref().ok()).collect();
        let tests: Vec<Assessment> = summaries.iter().filter_map(|summary| summary.test).collect();
        let mut row = ListingRow {
            name: sanitize_text(&name),
            status: status.to_string(),
            settings: "several settings".into(),
            progress: format!("{}/{}", tests.len(), entries.len()),
            result: "-".into(),
            success: "-".into(),
            ..ListingRow::default()
        };
        let is_one_group = entries.len() == 1
            || entries.iter().all(|entry| {
                find_group_path(entry).is_some_and(|path| Some(path) == find_group_path(entries[0]))
            });
        let Some(first) = summaries.first().filter(|_| is_one_group) else { return row };
        row.settings = format!("{} {}", first.learner, first.arena);
        row.curve = self.draw_curve(&summaries);
        if let Some(&test) = tests.first() {
            let compute_average = |get: fn(&Assessment) -> Option<f64>| {
                tests.iter().map(get).sum::<Option<f64>>().map(|total| total / tests.len() as f64)
            };
            let success = compute_average(|test| Some(test.success)).unwrap_or_default();
            row.result = format_headline(&Assessment {
                fitness: compute_average(|test| test.fitness),
                stretch: compute_average(|test| test.stretch),
                success,
                ..test
            });
            row.success = format_percent(success);
        }
        row
    }
}
