//! Runs grouped by the settings that differ, and tests between the groups.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::{Map, Value};

use super::statistics::{
    Description, MannWhitney, apply_holm_correction, compute_min_p, describe_sample, run_mann_whitney,
};
use super::table::{Format, Table};
use crate::evolution::OptimizerKind;
use crate::experiment::format::MIN_RELIABLE_SUCCESS;
use crate::experiment::{Assessment, Experiment, LearnerSummary, Metric, Setting};
use crate::store::{Entry, Run, Summary};
use crate::validation::{Context, Error, Result, ensure};

const SIGNIFICANCE_LEVEL: f64 = 0.05;
const MAX_GROUPS_TESTED: usize = 100;
/// Settings that change the test itself, and not only the training.
const TEST_CONDITIONS: [&str; 6] =
    ["task", "arena", "robot.", "evolution.steps", "classifiers.steps", "changes"];

/// One finished run.
#[derive(Clone, Debug)]
pub struct Sample {
    directory: PathBuf,
    task: String,
    seed: u64,
    settings: Vec<Setting>,
    details: LearnerSummary,
    /// The settings, the step limit and the result of its test.
    test_settings: Vec<Setting>,
    max_steps: u32,
    test: Assessment,
}

impl Sample {
    /// Fails with [`Error::Failed`] for a run that is unfinished or damaged.
    pub fn read(directory: &Path) -> Result<Self> {
        let entry = Entry::read(directory);
        let Ok(Summary { test: Some(test), task, seed, details, .. }) = entry.summary else {
            return Err(Error::Failed(format!("{} is {}", directory.display(), entry.status)));
        };
        let experiment = Run::read_experiment(directory).context(directory.display())?;
        let (settings, max_steps) = (experiment.list_settings(), experiment.get_max_steps().get());
        Ok(Self {
            directory: directory.into(),
            task,
            seed,
            test_settings: settings.clone(),
            settings,
            details,
            max_steps,
            test,
        })
    }

    /// With the result of another test in place of the saved one.
    pub fn with_test(self, tested: &Experiment, test: Assessment) -> Self {
        Self { test_settings: tested.list_settings(), max_steps: tested.get_max_steps().get(), test, ..self }
    }

    /// A trial that missed the goal counts as `max_steps` long, so that a low step limit gains nothing.
    fn get_value(&self, metric: Metric, max_steps: u32) -> Option<f64> {
        match metric {
            Metric::Fitness => self.test.fitness,
            Metric::Stretch => self.test.extend_stretch(max_steps.saturating_sub(self.max_steps).into()),
            Metric::Success => Some(self.test.success),
            Metric::Crashed => Some(self.test.crashed),
            Metric::Coverage => self.test.coverage,
            _ => self.details.get_metric(metric),
        }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Group {
    pub label: String,
    /// Only those that differ between groups.
    pub settings: Map<String, Value>,
    #[serde(skip)]
    pub task: String,
    pub metric: Metric,
    #[serde(flatten)]
    pub description: Description,
    /// Means over the runs.
    pub success: f64,
    pub crashed: f64,
    pub values: Vec<f64>,
    #[serde(serialize_with = "super::records::serialize_paths")]
    pub runs: Vec<PathBuf>,
}

#[derive(Clone, Debug, Serialize)]
pub struct PairTest {
    pub a: String,
    pub b: String,
    #[serde(flatten)]
    pub test: MannWhitney,
    pub p_holm: f64,
}

#[derive(Clone, Debug, Serialize)]
pub struct Comparison {
    pub groups: Vec<Group>,
    pub tests: Vec<PairTest>,
    pub warnings: Vec<String>,
}

/// The keys that have more than one value, or that only some runs of a task have. The seed is left out.
pub fn find_differing_keys<'a>(runs: impl IntoIterator<Item = &'a [Setting]> + Clone) -> Vec<&'a str> {
    // Every run's first setting is its task, so that key counts the task's runs.
    let (mut first, mut counts, mut keys) = (HashMap::new(), HashMap::new(), Vec::new());
    let list_settings =
        || runs.clone().into_iter().flat_map(|run| run.iter().map(move |setting| (&run[0], setting)));
    list_settings().for_each(|(task, own)| *counts.entry((&task.text, &own.key)).or_insert(0) += 1);
    for (task, Setting { key, identity, .. }) in list_settings() {
        // That only some runs have an optimizer's own keys follows from `evolution.optimizer`.
        let is_optimizer_key = key
            .split('.')
            .nth(1)
            .is_some_and(|section| OptimizerKind::ALL.iter().any(|kind| kind.as_str() == section));
        let differs = *first.entry(key).or_insert(identity) != identity
            || (counts[&(&task.text, key)] != counts[&(&task.text, &task.key)] && !is_optimizer_key);
        if differs && key != "seed" && !keys.contains(&&**key) {
            keys.push(&**key);
        }
    }
    keys
}

impl Comparison {
    /// Without a metric, evolved controllers are judged by fitness and goal robots by stretch.
    pub fn new(samples: &[Sample], metric: Option<Metric>, mut warnings: Vec<String>) -> Result<Self> {
        ensure!(!samples.is_empty(), "there is no finished run to compare. {}", warnings.join(" "));
        let keys = find_differing_keys(samples.iter().map(|sample| &sample.settings[..]));
        let members = group_samples(samples, &keys, &mut warnings);
        let max_steps = samples
            .iter()
            .filter(|sample| sample.test.stretch.is_some())
            .map(|sample| sample.max_steps)
            .max()
            .unwrap_or(0);
        let mut varied: Vec<&Setting> = members
            .iter()
            .flat_map(|runs| &runs[0].settings)
            .filter(|own| !own.parts.is_empty() && keys.contains(&&*own.key))
            .collect();
        varied.sort_by_key(|own| &own.identity);
        varied.dedup();
        let mut groups = members
            .iter()
            .map(|runs| Group::new(runs, &keys, &varied, metric, max_steps))
            .collect::<Result<Vec<_>>>()?;
        let mut seen = HashMap::new();
        for group in &mut groups {
            // Two keys can end in the same word.
            let count = *seen.entry(group.label.clone()).and_modify(|count| *count += 1).or_insert(1);
            group.label += &if count > 1 { format!(" ({count})") } else { String::new() };
        }
        warnings.extend(list_warnings(samples, &groups, max_steps));
        if groups.len() > MAX_GROUPS_TESTED {
            warnings.push(format!("With more than {MAX_GROUPS_TESTED} groups, no tests are made."));
            return Ok(Self { groups, tests: Vec::new(), warnings });
        }
        let tests = test_pairs(&groups);
        let min_p = list_pairs(&groups)
            .map(|(a, b)| compute_min_p(a.values.len(), b.values.len()))
            .fold(1.0, f64::min);
        let min_corrected_p = (min_p * tests.len() as f64).min(1.0);
        if min_corrected_p >= SIGNIFICANCE_LEVEL
            && !tests.is_empty()
            && tests.iter().all(|pair| pair.p_holm >= SIGNIFICANCE_LEVEL)
        {
            warnings.push(format!("With so few runs, p_holm cannot fall below {min_corrected_p:.3}, so no difference can be significant; add seeds."));
        }
        Ok(Self { tests, groups, warnings })
    }

    pub fn build_group_table(&self, format: Format) -> Table {
        let mut table = Table::new(match format {
            Format::Latex => {
                "Group,Metric,Runs,Mean,SD,Min,Max,Median,95% CI low,95% CI high,Success,Crashed".split(',')
            }
            _ => "group,metric,n,mean,sd,min,max,median,ci_low,ci_high,success,crashed".split(','),
        });
        for group in &self.groups {
            let Description { n, mean, sd, min, max, median, interval } = group.description;
            let digits = match mean.abs() {
                100.0.. => 1,
                // Three significant digits.
                1e-9..0.01 => (2.0 - mean.abs().log10().floor()) as usize,
                _ => 3,
            };
            let format_number = |value: Option<f64>| format_cell(value, format, digits);
            let [low, high] = [0, 1].map(|end| interval.map(|ends| ends[end]));
            let numbers = [Some(mean), sd, Some(min), Some(max), Some(median), low, high].map(format_number);
            let fractions =
                [group.success, group.crashed].map(|fraction| format_cell(Some(fraction), format, 3));
            table.push(
                [group.label.clone(), group.metric.to_string(), n.to_string()]
                    .into_iter()
                    .chain(numbers)
                    .chain(fractions),
            );
        }
        table
    }

    pub fn build_test_table(&self, format: Format) -> Table {
        let mut table = Table::new(match format {
            Format::Latex => ["Group A", "Group B", "U", "p", "p (Holm)", "Cliff's delta"],
            _ => ["a", "b", "U", "p", "p_holm", "effect"],
        });
        for PairTest { a, b, test, p_holm } in &self.tests {
            let numbers = [(test.u, 1), (test.p, 5), (*p_holm, 5), (test.effect, 2)];
            table.push(
                [a.clone(), b.clone()]
                    .into_iter()
                    .chain(numbers.map(|(value, digits)| format_cell(Some(value), format, digits))),
            );
        }
        table
    }
}

/// Groups the samples by their values of `keys`. A duplicate is left out, with a warning.
fn group_samples<'a>(
    samples: &'a [Sample],
    keys: &[&str],
    warnings: &mut Vec<String>,
) -> Vec<Vec<&'a Sample>> {
    let (mut group_indices, mut members) = (HashMap::new(), Vec::<Vec<&Sample>>::new());
    for sample in samples {
        let identity: Vec<_> =
            sample.settings.iter().filter(|own| keys.contains(&&*own.key)).map(|own| &own.identity).collect();
        let index = *group_indices.entry(identity).or_insert(members.len());
        members.resize(members.len().max(index + 1), Vec::new());
        match members[index].iter().find(|other| other.seed == sample.seed && other.test == sample.test) {
            Some(duplicate) => warnings.push(format!(
                "{} repeats {} and is counted once.",
                sample.directory.display(),
                duplicate.directory.display()
            )),
            None => members[index].push(sample),
        }
    }
    members
}

/// The reasons why the groups' values may not be comparable.
fn list_warnings(samples: &[Sample], groups: &[Group], max_steps: u32) -> Vec<String> {
    let mut warnings = Vec::new();
    let conditions = find_differing_keys(samples.iter().map(|sample| &sample.test_settings[..]));
    let conditions: BTreeSet<_> =
        conditions.into_iter().filter(|key| TEST_CONDITIONS.iter().any(|c| key.starts_with(c))).collect();
    if !conditions.is_empty() {
        warnings.push(format!(
                "The groups were tested under different conditions ({}); --arena, --steps and --set test them alike.",
                Vec::from_iter(conditions).join(", ")
            ));
    }
    if groups.iter().any(|group| group.metric == Metric::Stretch && group.success < MIN_RELIABLE_SUCCESS) {
        warnings.push(format!("A trial that missed the goal counts as {max_steps} steps, the largest limit here; see also --metric success."));
    }
    for group in groups.iter().filter(|group| group.description.max.is_infinite()) {
        let count = group.values.iter().filter(|value| value.is_infinite()).count();
        warnings.push(format!(
            "{}: {count} of {} runs never solved the task. They count as infinite, so use the median.",
            group.label,
            group.values.len()
        ));
    }
    warnings
}

/// CSV keeps every digit.
fn format_cell(value: Option<f64>, format: Format, digits: usize) -> String {
    match (value, format) {
        (Some(value), Format::Csv) => value.to_string(),
        (Some(value), _) => format!("{value:.digits$}"),
        (None, Format::Csv) => String::new(),
        (None, _) => "-".into(),
    }
}

impl Group {
    /// `varied` has the arenas, networks and tasks of all the groups, some of which may share a name.
    fn new(
        runs: &[&Sample],
        keys: &[&str],
        varied: &[&Setting],
        metric: Option<Metric>,
        max_steps: u32,
    ) -> Result<Self> {
        let task = runs[0].task.clone();
        let metric = metric.unwrap_or(runs[0].details.get_schema().metric);
        let values: Vec<f64> = runs.iter().filter_map(|run| run.get_value(metric, max_steps)).collect();
        ensure!(!values.is_empty(), "--metric: {} has no {metric}", runs[0].directory.display());
        let own: Vec<&Setting> = runs[0].settings.iter().filter(|own| keys.contains(&&*own.key)).collect();
        let format_setting = |own: &&Setting| own.describe_among(varied.iter().copied());
        let compute_mean = |metric| {
            runs.iter().filter_map(|run| run.get_value(metric, max_steps)).sum::<f64>() / runs.len() as f64
        };
        Ok(Self {
            label: if own.is_empty() {
                task.clone()
            } else {
                own.iter().map(format_setting).collect::<Vec<_>>().join(" ")
            },
            settings: own.iter().map(|own| (own.key.clone(), own.text.as_str().into())).collect(),
            task,
            metric,
            description: describe_sample(&values),
            success: compute_mean(Metric::Success),
            crashed: compute_mean(Metric::Crashed),
            values,
            runs: runs.iter().map(|run| run.directory.clone()).collect(),
        })
    }
}

/// Every pair of groups that share a task.
fn list_pairs(groups: &[Group]) -> impl Iterator<Item = (&Group, &Group)> {
    groups
        .iter()
        .enumerate()
        .flat_map(|(index, a)| groups[index + 1..].iter().map(move |b| (a, b)))
        .filter(|(a, b)| a.task == b.task)
}

fn test_pairs(groups: &[Group]) -> Vec<PairTest> {
    let test_pair = |(a, b): (&Group, &Group)| PairTest {
        a: a.label.clone(),
        b: b.label.clone(),
        test: run_mann_whitney(&a.values, &b.values),
        p_holm: 1.0,
    };
    let mut tests: Vec<PairTest> = list_pairs(groups).map(test_pair).collect();
    let corrected = apply_holm_correction(&tests.iter().map(|pair| pair.test.p).collect::<Vec<_>>());
    tests.iter_mut().zip(corrected).for_each(|(pair, p)| pair.p_holm = p);
    tests
}
