//! From format 1, which kept its settings only in `experiment.yaml` and its history only in `history.csv`.

use std::fs::File;
use std::io;
use std::path::Path;

use serde_json::{Value, json};

use super::decode_document;
use crate::experiment::{
    Experiment, LearnerSnapshot, Method, PolicyParameters, Source, UNLIMITED_SIZE, decode_table, yaml,
};
use crate::store::checkpoint::strip_checksum;
use crate::store::files::{EXPERIMENT, create_damage_error};
use crate::store::history::History;
use crate::store::manifest::read_document;
use crate::store::snapshots::read_range;
use crate::validation::Result;

const EVOLUTION_COLUMNS: [&str; 6] = ["generation", "best", "mean", "worst", "fresh", "steps"];
const GOAL_COLUMNS: [&str; 8] =
    ["epoch", "correct_rate", "reward", "episodes", "steps_to_goal", "stretch", "steps", "correct_rate_all"];
const EPOCHS_PER_SNAPSHOT: u32 = 100;
const GENERATIONS_PER_HOLDOUT: u32 = 10;

/// Adds the keys that format 1 lacks, with the values that describe what it did.
pub fn migrate_settings(settings: &mut Value) {
    let response = if settings["task"] == "goal" { "block" } else { "terminate" };
    for (section, key, value) in [
        ("robot", "collision_response", json!(response)),
        ("network", "activation", json!("logistic")),
        ("network", "output_activation", json!("logistic")),
        ("evolution", "optimizer", json!("ga")),
        ("evolution", "stop_on_success", json!(false)),
        ("evolution", "initialization", json!("uniform")),
    ] {
        settings.get_mut(section).and_then(Value::as_object_mut).map(|keys| keys.entry(key).or_insert(value));
    }
    let skills = settings
        .pointer_mut("/actions/skills")
        .and_then(Value::as_object_mut)
        .into_iter()
        .flat_map(|skills| skills.values_mut());
    skills.filter_map(|skill| skill.get_mut("evolve")).for_each(migrate_settings);
}

pub fn migrate_manifest(mut manifest: Value) -> Value {
    let old = manifest["summary"].clone();
    let details = match old["task"] == "goal" {
        true => json!({"kind": "goal", "correct_rate": old["correct_rate"], "recoveries": old["recoveries"]}),
        false => json!({"kind": "evolution", "best_fitness": old["best_fitness"]}),
    };
    if let Some(summary) = manifest.get_mut("summary").and_then(Value::as_object_mut) {
        summary.insert("details".into(), details);
        summary.insert("max_fitness".into(), (old["task"] == "maze").then_some(5.0).into());
    }
    manifest
}

fn remove_nulls(value: &mut Value) {
    match value {
        Value::Object(entries) => {
            entries.retain(|_, value| !value.is_null());
            entries.values_mut().for_each(remove_nulls);
        }
        Value::Array(items) => items.iter_mut().for_each(remove_nulls),
        _ => {}
    }
}

/// The manifest has a checksum of the settings without the run's length.
pub fn read_settings(directory: &Path, manifest: &Value) -> Result<Value> {
    let text = Source::File(directory.join(EXPERIMENT)).read_text(UNLIMITED_SIZE);
    let mut settings =
        text.and_then(|text| yaml::parse(&text)).map_err(|error| create_damage_error(EXPERIMENT, error))?;
    remove_nulls(&mut settings);
    let mut summed = settings.clone();
    for (section, length) in [("evolution", "generations"), ("classifiers", "epochs")] {
        summed.get_mut(section).and_then(Value::as_object_mut).and_then(|keys| keys.shift_remove(length));
    }
    if manifest["settings_checksum"] != crc32fast::hash(summed.to_string().as_bytes()) {
        return Err(create_damage_error(EXPERIMENT, "its settings are not those that the run was made with"));
    }
    migrate_settings(&mut settings);
    Ok(settings)
}

/// `format` stays 1, which tells the reader how the history and the snapshots are laid out.
pub fn migrate_checkpoint(directory: &Path, old: Value) -> Result<Value> {
    let manifest = read_document(directory)?;
    let (state, columns) = match old["state"].get("Goal") {
        Some(goal) => (
            json!({"goal": convert_goal_state(goal, !manifest["summary"]["correct_rate"].is_null())}),
            &GOAL_COLUMNS[..],
        ),
        None => (
            json!({"evolution": convert_evolution_state(&old["state"]["Evolution"], &old["conclusion"]["champion"]["Genome"])}),
            &EVOLUTION_COLUMNS[..],
        ),
    };
    let result = old.get("conclusion").filter(|conclusion| !conclusion.is_null()).map(|conclusion| {
        let champion = match conclusion["champion"].get("Rules") {
            Some(pair) => json!({"rules": [convert_rules(&pair[0]), pair[1]]}),
            None => json!({"genome": conclusion["champion"]["Genome"]}),
        };
        json!({"champion": champion, "test": conclusion["test"], "untrained_test": conclusion["before"]})
    });
    Ok(json!({
        "format": 1, "engines": [[0, manifest["engine"]]], "settings": read_settings(directory, &manifest)?.to_string(),
        "columns": columns, "state": state, "result": result, "lengths": old["lengths"], "history_checksum": 0,
    }))
}

fn list_items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn convert_evolution_state(old: &Value, champion: &Value) -> Value {
    let [inputs, hidden] = ["inputs", "hidden"].map(|key| old["network"][key].as_u64().unwrap_or(0) as usize);
    let gene_count = match old["network"]["kind"].as_str() {
        Some("rbf") => 2 * hidden,
        Some("elman") => hidden * (inputs + hidden + 3) + 2,
        _ => hidden * (inputs + 3) + 2,
    };
    let list_genomes = |genes| list_items(genes).chunks(gene_count.max(1)).map(Value::from);
    let best_genome =
        list_genomes(&old["leaders"]).chain(list_genomes(&old["optimiser"]["population"])).next();
    let candidates: Vec<Value> = list_items(&old["shortlist"])
        .iter()
        .cloned()
        .chain(list_genomes(&old["leaders"]))
        .chain(list_genomes(champion))
        .collect();
    // Format 1 pads each centre to eight values.
    let mut radial_units = old["network"]["basis"].clone();
    let centres = radial_units
        .as_array_mut()
        .into_iter()
        .flatten()
        .filter_map(|unit| unit.get_mut("centre")?.as_array_mut());
    centres.for_each(|centre| centre.truncate(inputs));
    json!({
        "radial_units": radial_units,
        "optimizer": {"ga": {"population": old["optimiser"]["population"], "reserve": old["optimiser"]["reserve"], "has_ancestors": false}},
        "last": old["last"], "best_fitness": old["best_fitness"], "fitnesses": old["fitness"], "best_genome": best_genome, "candidates": candidates,
    })
}

fn convert_rules(old: &Value) -> Value {
    json!({"rules": old["rules"], "layout": old["layout"], "bid_constant": old["bid_constant"], "next_id": old["next_id"], "previous_winner": old["creditor"]})
}

fn convert_agent(old: &Value) -> Value {
    let (episode, trial, pose) =
        (&old["episode"], &old["episode"]["trial"], &old["episode"]["robot"]["pose"]);
    json!({
        "period": old["era"], "classifiers": convert_rules(&old["classifiers"]), "rng": old["random"],
        "ticks": old["ticks"], "decisions": old["decisions"], "steps": old["steps"],
        "episode": {
            "index": episode["number"], "steps": episode["steps"], "reached": episode["reached"], "contacts": episode["contacts"], "memory": episode["memory"],
            "trial": {
                "start": trial["start"], "target": trial["target"], "cylinders": trial["cylinders"], "noise": trial["noise"],
                "certain_arrival_radius": 0, "lights": [],
            },
            "robot": {"pose": [pose["x"], pose["y"], pose["cos"], pose["sin"]], "noise": episode["robot"]["noise"]},
            "readings": {"proximity": episode["readings"], "light": vec![0; 8]},
        },
    })
}

fn convert_goal_state(old: &Value, has_teacher: bool) -> Value {
    let (last, sums) = (&old["last"], &old["sums"]);
    json!({
        "agent": convert_agent(&old["agent"]),
        "progress": {
            "last": {
                "epoch": last["epoch"], "correct_rate": has_teacher.then_some(&last["correct_rate"]), "reward": last["reward"],
                "episodes": last["episodes"], "steps": last["steps"],
            },
            "best": {"rules": convert_rules(&old["best"])}, "records": old["records"],
            "totals": {"judged": sums[0], "approved": sums[1], "reward": sums[2], "episodes": 0},
        },
    })
}

pub fn get_snapshot_interval(policy: &PolicyParameters) -> usize {
    if matches!(policy, PolicyParameters::Rules(..)) { EPOCHS_PER_SNAPSHOT as usize } else { 1 }
}

/// Genomes are bare little-endian `f32`s. An agent has its length before it, and its CRC-32 after it.
pub fn read_snapshot(file: &File, latest: &PolicyParameters, iteration: u32) -> io::Result<LearnerSnapshot> {
    if let PolicyParameters::Genome(genome) = latest {
        let length = size_of_val(&genome[..]) as u64;
        let bytes = read_range(file, length * u64::from(iteration), length)?;
        return Ok(LearnerSnapshot::Genome(
            bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect(),
        ));
    }
    let (mut offset, mut length) = (0, 0);
    for _ in 0..=iteration / EPOCHS_PER_SNAPSHOT {
        offset += length + 4;
        length = u32::from_le_bytes(read_range(file, offset - 4, 4)?.as_chunks().0[0]).into();
    }
    let bytes = read_range(file, offset, length)?;
    let agent = decode_document(
        strip_checksum(&bytes).ok_or_else(|| io::Error::other("a snapshot's checksum is wrong"))?,
    )?;
    Ok(LearnerSnapshot::Agent(serde_json::from_value(convert_agent(&agent))?))
}

/// Reads the CSV file as a spreadsheet or git may have left it. A cell that is missing or was never measured is NaN.
pub fn read_history(bytes: &[u8], experiment: &Experiment, columns: &[String], row_count: u32) -> History {
    let (header, records) =
        decode_table(&encoding_rs::UTF_8.decode(bytes).0, &columns[0]).unwrap_or_default();
    let sources: Vec<Option<usize>> =
        columns.iter().map(|column| header.iter().position(|name| name == column)).collect();
    let mut cells = vec![f64::NAN; columns.len() * row_count as usize];
    for (_, record) in records {
        let row: Vec<f64> = sources
            .iter()
            .map(|source| source.and_then(|index| parse_number(record.get(index)?)).unwrap_or(f64::NAN))
            .collect();
        if row[0] >= 1.0 && row[0] <= f64::from(row_count) {
            cells[(row[0] as usize - 1) * row.len()..][..row.len()].copy_from_slice(&row);
        }
    }
    let mut previous_episodes = 0.0;
    for (iteration, row) in (1_u32..).zip(cells.chunks_mut(columns.len())) {
        row[0] = iteration.into();
        let unmeasured = match &experiment.method {
            Method::Evolution { .. } => {
                vec![("fresh", iteration > 1 && !iteration.is_multiple_of(GENERATIONS_PER_HOLDOUT))]
            }
            Method::Goal { classifiers, changes, actions } => {
                let begins_period =
                    iteration == 1 || changes.iter().any(|change| change.epoch.get() + 1 == iteration);
                vec![
                    ("stretch", !begins_period && !iteration.is_multiple_of(classifiers.check_every.get())),
                    ("steps_to_goal", std::mem::replace(&mut previous_episodes, row[3]) == row[3]),
                    ("correct_rate", actions.actions.iter().all(|action| action.correct_when.is_empty())),
                ]
            }
        };
        columns
            .iter()
            .zip(row)
            .filter(|(column, _)| unmeasured.contains(&(column.as_str(), true)))
            .for_each(|(_, cell)| *cell = f64::NAN);
    }
    History { columns: columns.into(), cells }
}

/// A single comma is a decimal comma. Several, or one beside a point, separate thousands.
fn parse_number(text: &str) -> Option<f64> {
    let is_decimal_comma = text.matches(',').count() == 1 && !text.contains('.');
    text.replace(',', if is_decimal_comma { "." } else { "" })
        .parse()
        .ok()
        .filter(|number: &f64| number.is_finite())
}
