//! Results as data for other programs.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::table::Table;
use crate::action_selection::{ActionSet, Classifiers, DebugTarget, Network, Rule, Sign};
use crate::evolution::{Archive, ArchiveEntry, Controller, ControllerFile};
use crate::experiment::{PolicyEvaluator, PolicyState, Trajectory, yaml::to_tree};
use crate::sim::FULL_SCALE;
use crate::store::{Entry, Status, Summary};

pub fn serialize_paths<S: serde::Serializer>(paths: &[PathBuf], out: S) -> Result<S::Ok, S::Error> {
    out.collect_seq(paths.iter().map(|path| path.to_string_lossy()))
}

pub fn describe_run(entry: &Entry) -> Value {
    let mut record =
        json!({"run": entry.directory.to_string_lossy(), "status": entry.status, "note": entry.note});
    let summary = match &entry.summary {
        Ok(summary) => summary,
        Err(error) => {
            add_fields(
                &mut record,
                json!({"status": Status::Damaged, "problem": error, "training_steps": null, "test": null}),
            );
            return record;
        }
    };
    let (Summary { task, learner, arena, seed, planned, training_steps, test, .. }, schema) =
        (summary, summary.get_schema());
    add_fields(
        &mut record,
        json!({"task": task, "learner": learner, "arena": arena, "seed": seed, "planned": planned, "training_steps": training_steps, "test": test}),
    );
    record[format!("{}s", schema.unit)] = summary.done.into();
    record[format!("champion_{}", schema.unit)] = summary.champion_iteration.into();
    add_fields(&mut record, json!(summary.details));
    record.as_object_mut().map(|fields| fields.shift_remove("kind"));
    if schema.has_baselines {
        add_fields(&mut record, json!({"before": summary.before, "last_test": summary.last_test}));
    }
    record
}

/// Each entry's descriptor, fitness and controller. `evaluator` gives the network's shape.
pub fn describe_archive(archive: &Archive, evaluator: &PolicyEvaluator) -> Value {
    let Some((task_evaluator, controller)) = evaluator.get_controller() else { return Value::Null };
    let describe_entry = |entry: &ArchiveEntry| {
        let file = ControllerFile::from(&Controller::new(controller.topology.clone(), entry.genome.clone()));
        json!({"descriptor": to_tree(&&entry.descriptor[..task_evaluator.task.count_descriptor_values()]), "fitness": entry.fitness, "controller": to_tree(&file)})
    };
    archive.entries.iter().map(describe_entry).collect()
}

/// Adds the fields of one object to another.
pub fn add_fields(record: &mut Value, fields: Value) {
    if let (Value::Object(record), Value::Object(fields)) = (record, fields) {
        record.extend(fields);
    }
}

/// As the robot's converter gives them.
pub fn quantize_readings(readings: [f32; 8]) -> [u16; 8] {
    readings.map(|reading| (reading * FULL_SCALE).round() as u16)
}

/// One record for each step. `network` names the actions of a goal robot.
pub fn describe_steps<'a>(
    trajectory: &'a Trajectory,
    network: Option<&'a Network>,
) -> impl Iterator<Item = Value> + 'a {
    trajectory.steps.iter().enumerate().map(move |(step, step_record)| {
        let (at, heading) = (step_record.pose.at, step_record.pose.heading);
        let (distance, wheels) = (quantize_readings(step_record.readings.proximity), to_tree(&step_record.wheels));
        let mut record = json!({"step": step, "x": at.x, "y": at.y, "heading": heading, "distance": distance, "wheels": wheels});
        if let (PolicyState::Choice { action, rule, reward }, Some(network)) = (&step_record.policy_state, network) {
            add_fields(&mut record, json!({"action": action.map(|x| &network.actions[x].name), "rule": rule, "reward": reward}));
        }
        if let PolicyState::Network { inputs, variables, .. } = &step_record.policy_state {
            let variables: Value = trajectory.names.variables.iter().zip(variables).map(|(name, value)| (name, to_tree(value))).collect();
            add_fields(&mut record, json!({"inputs": to_tree(inputs), "variables": variables}));
        }
        record
    })
}

/// The same records, with a column for each number.
pub fn build_step_table(trajectory: &Trajectory, network: Option<&Network>) -> Table {
    let sensors = (0..8).map(|i| format!("distance{i}"));
    let tail =
        ["left", "right", "action", "rule", "reward"].into_iter().take(if network.is_some() { 5 } else { 2 });
    let mut table = Table::new(
        ["step", "x", "y", "heading"]
            .map(String::from)
            .into_iter()
            .chain(sensors)
            .chain(tail.map(String::from))
            .chain(trajectory.names.variables.iter().cloned()),
    );
    for record in describe_steps(trajectory, network) {
        let fields = record
            .as_object()
            .into_iter()
            .flatten()
            .filter(|(key, _)| *key != "inputs")
            .map(|(_, value)| value);
        let fields = fields.flat_map(|field| {
            field.as_object().map_or(vec![field], |variables| variables.values().collect())
        });
        table.push(
            fields.flat_map(|field| field.as_array().map_or(std::slice::from_ref(field), |items| items)).map(
                |field| match field {
                    Value::String(text) => text.clone(),
                    Value::Null => String::new(),
                    number => number.to_string(),
                },
            ),
        );
    }
    table
}

pub fn describe_tick(target: &DebugTarget) -> Value {
    let (network, activation) = (target.get_network(), target.get_activation());
    let levels: Value = network.list_action_names().zip(activation.levels.iter().copied()).collect();
    let fired = activation.fired.map(|x| &network.actions[x].name);
    json!({"tick": target.get_tick(), "threshold": activation.threshold, "activation": levels, "fired": fired})
}

/// The rules, with all that is needed to run them elsewhere beside the network file.
pub fn describe_rules(rules: &Classifiers, action_set: &ActionSet) -> Value {
    let get_name = |x: usize| &action_set.network.actions[x].name;
    let describe_rule = |rule: &Rule| {
        let list_links = |expected| {
            rule.links
                .iter()
                .filter(|link| link.2 == expected)
                .map(|(from, to, _)| [get_name(from), get_name(to)])
                .collect::<Vec<_>>()
        };
        let condition = rule.condition.format_symbols(action_set.layout);
        json!({"id": rule.id, "condition": condition, "bid": rules.compute_bid(rule), "excite": list_links(Sign::Excite), "inhibit": list_links(Sign::Inhibit)})
    };
    let symbols: Vec<_> = action_set.list_condition_bits().map(|(_, name)| name).collect();
    json!({"kind": "classifiers", "symbols": symbols, "rules": rules.rules.iter().map(describe_rule).collect::<Value>()})
}

pub fn build_rule_table(rules: &Classifiers, action_set: &ActionSet) -> Table {
    let mut table = Table::new(
        "id condition links when then strength specificity bid wins paid earned origin symbols actions"
            .split(' '),
    );
    let orders = action_set.list_symbol_orders().map(|names| names.join(", "));
    // Spaces keep a spreadsheet from reading the symbols as a number.
    let insert_spaces = |symbols: String| symbols.chars().map(String::from).collect::<Vec<_>>().join(" ");
    for rule in &rules.rules {
        let texts = [
            rule.id.to_string(),
            insert_spaces(rule.condition.format_symbols(action_set.layout)),
            insert_spaces(rule.links.format_bits()),
            action_set.describe_condition(rule),
            action_set.describe_links(&rule.links),
        ];
        let numbers = [
            rule.strength,
            rule.condition.get_specificity().into(),
            rules.compute_bid(rule),
            rule.wins as f64,
            rule.paid,
            rule.earned,
        ];
        table.push(
            texts
                .into_iter()
                .chain(numbers.map(|number| number.to_string()))
                .chain([rule.origin.to_string()])
                .chain(orders.clone()),
        );
    }
    table
}
