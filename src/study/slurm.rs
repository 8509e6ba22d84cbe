//! A sweep's members as a Slurm job array on a shared filesystem.
//!
//! The script carries the whole plan, so editing the experiment's files while the job waits changes nothing.

use std::collections::HashMap;
use std::io::{ErrorKind, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::member::Member;
use super::sweep::Seeds;
use crate::experiment::Experiment;
use crate::experiment::yaml::to_tree;
use crate::validation::{Error, IoContext, Result};

/// Slurm's own default for `MaxArraySize`.
const DEFAULT_ARRAY_LIMIT: usize = 1001;
/// A task should be worth scheduling: about half a minute of one core, in steps of the maze's MLP-5.
const STEPS_PER_TASK: f64 = 4e9;
const LOG_DIRECTORY: &str = "slurm-logs";

/// Each distinct setting is stored once, so that the script stays far below Slurm's size limit.
#[derive(Serialize, Deserialize)]
pub struct Plan {
    out: PathBuf,
    /// A section, a key within it if it is a mapping, and the value.
    settings: Vec<(String, Option<String>, Value)>,
    /// For each combination: the start of its members' names, its seeds, and its indices into `settings`.
    groups: Vec<(String, String, Vec<usize>)>,
}

impl Plan {
    fn new(members: &[Member], out: PathBuf) -> Self {
        let (mut plan, mut positions) =
            (Self { out, settings: Vec::new(), groups: Vec::new() }, HashMap::new());
        for group in members.chunk_by(|a, b| Arc::ptr_eq(&a.base, &b.base)) {
            let mut indices = Vec::new();
            for (section, value) in to_tree(&*group[0].base).as_object().into_iter().flatten() {
                let entries = value.as_object().map_or(vec![(None, value)], |keys| {
                    keys.iter().map(|(key, value)| (Some(key.clone()), value)).collect()
                });
                indices.extend(entries.into_iter().map(|(key, value)| {
                    *positions.entry((section.clone(), key.clone(), value.to_string())).or_insert_with(|| {
                        plan.settings.push((section.clone(), key, value.clone()));
                        plan.settings.len() - 1
                    })
                }));
            }
            plan.groups.push((
                group[0].get_name_prefix(),
                Seeds(group.iter().map(|member| member.seed).collect()).to_string(),
                indices,
            ));
        }
        plan
    }

    /// The members of one task of the array.
    pub fn list_members(&self, task_index: usize, task_count: NonZeroUsize) -> Result<Vec<Member>> {
        let (mut members, mut positions) = (Vec::new(), 0..);
        for (name_prefix, seeds, indices) in &self.groups {
            let seeds: Vec<u64> = seeds
                .parse::<Seeds>()?
                .0
                .into_iter()
                .filter(|_| positions.next().is_some_and(|position| position % task_count == task_index))
                .collect();
            if seeds.is_empty() {
                continue;
            }
            let mut tree = Value::Null;
            for (section, key, value) in indices.iter().filter_map(|&index| self.settings.get(index)) {
                match key {
                    Some(key) if tree[section].is_null() || tree[section].is_object() => {
                        tree[section][key] = value.clone()
                    }
                    _ => tree[section] = value.clone(),
                }
            }
            let base = Arc::new(Experiment::from_saved(tree)?);
            members.extend(seeds.into_iter().map(|seed| Member::new(&self.out, name_prefix, &base, seed)));
        }
        Ok(members)
    }
}

pub struct JobArray {
    plan: Plan,
    /// `#SBATCH` options, whose values need no quoting.
    options: Vec<(&'static str, String)>,
    pub task_count: usize,
}

impl JobArray {
    pub fn new(
        members: &[Member],
        out: &Path,
        options: Vec<(&'static str, String)>,
        per_task: Option<NonZeroUsize>,
    ) -> Result<Self> {
        let groups = members.chunk_by(|a, b| Arc::ptr_eq(&a.base, &b.base));
        let count_tasks_by_cost = || {
            (groups.map(|group| group.len() as f64 * group[0].base.estimate_cost()).sum::<f64>()
                / STEPS_PER_TASK)
                .ceil() as usize
        };
        let task_count = per_task
            .map_or_else(count_tasks_by_cost, |count| members.len().div_ceil(count.get()))
            .min(members.len())
            .min(read_array_limit())
            .max(1);
        Ok(Self {
            plan: Plan::new(members, std::path::absolute(out).io_context("find", out)?),
            options,
            task_count,
        })
    }

    pub fn write_script(&self) -> Result<String> {
        let plan =
            serde_json::to_string(&self.plan).map_err(|error| Error::Input(format!("--out: {error}")))?;
        let quote =
            |path: &Path| shlex::try_quote(&path.to_string_lossy()).map(String::from).unwrap_or_default();
        let (program, logs) = (quote(&std::env::current_exe()?), quote(&self.plan.out.join(LOG_DIRECTORY)));
        let options: String =
            self.options.iter().map(|(name, value)| format!("#SBATCH --{name}={value}\n")).collect();
        let (task_count, last_task) = (self.task_count, self.task_count - 1);
        Ok(format!(
            r#"#!/bin/sh
#SBATCH --job-name=kheplab
#SBATCH --array=0-{last_task}
#SBATCH --requeue
#SBATCH --open-mode=append
{options}
mkdir -p {logs}
exec >>{logs}/"$SLURM_ARRAY_JOB_ID-$SLURM_ARRAY_TASK_ID.log" 2>&1
# With exec, Slurm's SIGTERM reaches kheplab, which saves before it exits.
exec {program} sweep-task "$SLURM_ARRAY_TASK_ID" {task_count} --threads "${{SLURM_CPUS_ON_NODE:-${{SLURM_CPUS_PER_TASK:-1}}}}" <<'PLAN'
{plan}
PLAN
"#
        ))
    }

    /// Returns the job's id. If the cluster limits the number of queued jobs, it tries again with fewer tasks.
    pub fn submit(&mut self) -> Result<String> {
        let logs = self.plan.out.join(LOG_DIRECTORY);
        loop {
            match run_sbatch(&self.write_script()?, &logs) {
                Err(Error::Failed(message)) if self.task_count > 1 && message.contains("MaxSubmitJob") => {
                    self.task_count /= 2
                }
                submitted => return submitted,
            }
        }
    }
}

fn read_array_limit() -> usize {
    let config = Command::new("scontrol").args(["show", "config"]).stdin(Stdio::null()).output();
    let config =
        config.map(|output| String::from_utf8_lossy(&output.stdout).into_owned()).unwrap_or_default();
    let find_number = |key: &str| {
        config
            .split_once(key)?
            .1
            .trim_start_matches([' ', '='])
            .split(|c: char| !c.is_ascii_digit())
            .next()?
            .parse::<usize>()
            .ok()
    };
    find_number("MaxArraySize")
        .unwrap_or(DEFAULT_ARRAY_LIMIT)
        .min(find_number("max_array_tasks").unwrap_or(usize::MAX))
}

/// Slurm's own messages, such as that a task ran out of time, go to the task's log in `logs`.
fn run_sbatch(script: &str, logs: &Path) -> Result<String> {
    let mut command = Command::new("sbatch");
    command.args(["--parsable", "--output=%A-%a.log", "--chdir"]).arg(logs);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().map_err(|error| match error.kind() {
        ErrorKind::NotFound => Error::Failed("sbatch was not found: run this on a Slurm login node, add --dry-run to print the script, or leave out --slurm".into()),
        _ => Error::Failed(format!("cannot run sbatch: {error}")),
    })?;
    std::fs::create_dir_all(logs).io_context("create", logs)?;
    // If sbatch stops reading, its own message says why.
    _ = child.stdin.take().map(|mut input| input.write_all(script.as_bytes()));
    let output = child.wait_with_output()?;
    if !output.status.success() {
        return Err(Error::Failed(format!(
            "sbatch refused the job: {}",
            String::from_utf8_lossy(&output.stderr).trim()
        )));
    }
    Ok(String::from_utf8_lossy(&output.stdout).trim().split(';').next().unwrap_or_default().into())
}
