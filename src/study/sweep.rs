//! Plans a sweep: seeds crossed with settings.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::str::FromStr;
use std::sync::Arc;

use super::member::Member;
use crate::experiment::yaml::to_tree;
use crate::experiment::{Experiment, Loader, Override, Source, check_any_learner, find_value};
use crate::store::Destination;
use crate::validation::{Context, Error, Result, bail, ensure};

const MAX_MEMBERS: usize = 100_000;
const MAX_COMBINATIONS: usize = 10_000;

#[derive(Clone, Debug)]
pub struct Seeds(pub BTreeSet<u64>);

impl FromStr for Seeds {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut seeds = BTreeSet::new();
        for part in text.split(',') {
            let (first, last) = part.split_once('-').unwrap_or((part, part));
            let (Ok(first), Ok(last)) = (first.trim().parse::<u64>(), last.trim().parse::<u64>()) else {
                bail!("write seeds as 1-10 or 1,2,5");
            };
            ensure!(first <= last, "{part}: the first seed is greater than the last");
            ensure!(last - first < (MAX_MEMBERS - seeds.len()) as u64, "the limit is {MAX_MEMBERS} seeds");
            seeds.extend(first..=last);
        }
        Ok(Self(seeds))
    }
}

impl std::fmt::Display for Seeds {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let seeds = Vec::from_iter(self.0.iter().copied());
        let ranges = seeds
            .chunk_by(|a, b| a + 1 == *b)
            .map(|range| format!("{}-{}", range[0], range[range.len() - 1]));
        out.write_str(&ranges.collect::<Vec<_>>().join(","))
    }
}

/// One setting and its values, each with the text that represents it in a directory's name.
#[derive(Clone, Debug)]
pub struct Axis(Vec<(String, Override)>);

impl FromStr for Axis {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let Some((key, list)) = text.split_once('=') else {
            bail!("write KEY=A,B, such as network.kind=mlp,elman")
        };
        ensure!(key.trim() != "seed", "seeds are varied by --seeds");
        let mut depth = 0;
        let values = list.split(|c| {
            depth += i32::from("[{(".contains(c)) - i32::from("]})".contains(c));
            c == ',' && depth == 0
        });
        let mut axis: Vec<(String, Override)> = Vec::new();
        for value in values.map(str::trim) {
            let name = format!(
                "{}={}",
                to_file_name(key.trim().rsplit('.').next().unwrap_or(key)),
                to_file_name(value)
            );
            ensure!(
                axis.iter().all(|(other, _)| !other.eq_ignore_ascii_case(&name)),
                "`{value}` is listed twice"
            );
            axis.push((name, format!("{key}={value}").parse()?));
        }
        Ok(Self(axis))
    }
}

/// Text that is not valid in a file name keeps its last valid characters, and a checksum to stay distinct.
fn to_file_name(text: &str) -> String {
    const MAX_LENGTH: usize = 24;
    let valid: Vec<char> = text.chars().filter(|c| c.is_ascii_alphanumeric() || "-_.".contains(*c)).collect();
    if valid.len() == text.len() && valid.len() <= MAX_LENGTH {
        return text.into();
    }
    let end: String = valid[valid.len().saturating_sub(MAX_LENGTH)..].iter().collect();
    format!("{end}-{:08x}", crc32fast::hash(text.as_bytes()))
}

/// The same command must find the same directory, and other fixed settings another.
pub fn format_sweep_name(source: &Source, fixed: &[Override], axes: &[Axis]) -> String {
    let varied: String =
        axes.iter().filter_map(|axis| Some(format!("-{}", axis.0.first()?.0.split('=').next()?))).collect();
    let fixed: String = fixed.iter().map(|change| format!("{}={} ", change.key, change.value)).collect();
    let checksum =
        if fixed.is_empty() { fixed } else { format!("-{:08x}", crc32fast::hash(fixed.as_bytes())) };
    format!("{}-sweep{varied}{checksum}", source.get_stem())
}

/// Every combination's runs, in order. A value that no experiment could have is refused before anything runs.
pub fn plan_members(
    source: &Source,
    fixed: &[Override],
    axes: &[Axis],
    seeds: &Seeds,
    out: &Path,
) -> Result<Vec<Member>> {
    let combination_count = axes.iter().fold(1_usize, |count, axis| count.saturating_mul(axis.0.len()));
    ensure!(combination_count <= MAX_COMBINATIONS, "--vary: the limit is {MAX_COMBINATIONS} combinations");
    ensure!(combination_count * seeds.0.len() <= MAX_MEMBERS, "a sweep has at most {MAX_MEMBERS} members");
    ensure!(!out.is_file(), "--out: {} is a file, and a sweep needs a directory", out.display());
    ensure!(fixed.iter().all(|change| change.key != "seed"), "--set seed: the seeds are given by --seeds");
    Destination::Numbered(out.join("seed=N")).check().context("--out")?;
    let mut combinations = vec![(String::new(), fixed.to_vec())];
    for (index, Axis(values)) in axes.iter().enumerate() {
        let key = &values[0].1.key;
        ensure!(
            axes[..index].iter().all(|earlier| earlier.0[0].1.key != *key),
            "--vary: {key} is varied twice"
        );
        ensure!(
            fixed.iter().all(|change| change.key != *key),
            "--vary: {key} is also fixed by --set, --arena or --goal; give it once"
        );
        let extend_combination = |(name, overrides): (String, Vec<Override>)| {
            values.iter().map(move |(part, change)| {
                (format!("{name}{part},"), [&overrides[..], std::slice::from_ref(change)].concat())
            })
        };
        combinations = combinations.into_iter().flat_map(extend_combination).collect();
    }
    let mut loader = Loader::open(source)?;
    let experiments = combinations
        .iter()
        .map(|(_, overrides)| loader.load(overrides).map(Arc::new))
        .collect::<Result<Vec<_>>>()?;
    check_ineffective_keys(&experiments, axes)?;
    check_any_learner(&experiments).context(source)?;
    let members = combinations
        .iter()
        .zip(&experiments)
        .flat_map(|((name, _), base)| seeds.0.iter().map(move |&seed| Member::new(out, name, base, seed)));
    Ok(members.collect())
}

/// A key may apply to only some of the combinations, but it must apply to one.
fn check_ineffective_keys(experiments: &[Arc<Experiment>], axes: &[Axis]) -> Result<()> {
    let unused_keys: BTreeMap<&String, &String> = experiments
        .iter()
        .flat_map(|experiment| &experiment.origin.unused_keys)
        .map(|(key, reason)| (key, reason))
        .collect();
    for (key, reason) in unused_keys {
        // Where a key does not apply it is reset to its default, so one that never applies has a single value.
        let get_value = |experiment: &Experiment| find_value(&to_tree(&experiment.method), key).cloned();
        let first_value = get_value(&experiments[0]);
        ensure!(experiments.iter().any(|experiment| get_value(experiment) != first_value), "{key}: {reason}");
    }
    let is_varied = |key: &String| axes.iter().any(|axis| axis.0[0].1.key == *key);
    let is_never_reached = |key: &String| {
        experiments
            .iter()
            .all(|experiment| experiment.origin.unreachable_keys.iter().any(|(own, _)| own == key))
    };
    for (key, reason) in experiments.iter().flat_map(|experiment| &experiment.origin.unreachable_keys) {
        ensure!(!is_varied(key) && !is_never_reached(key), "{key}: {reason}");
    }
    Ok(())
}
