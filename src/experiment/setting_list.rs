//! An experiment as a flat list of dotted keys, for tables and for comparing two experiments.

use serde_json::Value;

use super::files::emit::format_flow;
use super::files::yaml::to_tree;
use super::settings::{Experiment, Method, Parent};
use crate::validation::truncate_text;

/// One setting, for tables.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Setting {
    pub key: String,
    pub text: String,
    /// Equal exactly when the settings are. The text of an arena, a network or a task is only its name.
    pub identity: String,
    /// For those, each inner key with a short form of its value.
    pub parts: Vec<(String, String)>,
}

impl Setting {
    /// `key=value`, or if one of the `others` has the same name, the inner keys that tell them apart.
    pub fn describe_among<'a>(&self, others: impl Iterator<Item = &'a Self>) -> String {
        let same_named: Vec<&Self> = others
            .filter(|other| {
                other.key == self.key && other.text == self.text && other.identity != self.identity
            })
            .collect();
        let differing =
            self.parts.iter().filter(|part| same_named.iter().any(|other| !other.parts.contains(part)));
        let parts: Vec<String> = differing.map(|(key, text)| format!("{}.{key}={text}", self.key)).collect();
        if parts.is_empty() {
            format!("{}={}", self.key.rsplit('.').next().unwrap_or_default(), self.text)
        } else {
            parts.join(" ")
        }
    }
}

impl Experiment {
    /// This experiment as the parent of another, after `iteration_count` generations or epochs.
    pub(crate) fn as_parent(&self, name: String, iteration_count: u32) -> Parent {
        let settings = self.list_settings_except_length().filter(|setting| setting.key != "seed");
        let training =
            settings.fold(iteration_count.to_string(), |all, setting| all + " " + &setting.identity);
        Parent { name, training: crc32fast::hash(training.as_bytes()) }
    }

    /// What stays the same when a run is extended.
    pub(crate) fn list_settings_except_length(&self) -> impl Iterator<Item = Setting> {
        self.list_settings().into_iter().filter(|setting| setting.key != self.get_length_key())
    }

    /// The first setting other than the length that differs, as this experiment and the other have it.
    pub(crate) fn find_difference(&self, other: &Self) -> Option<(String, [String; 2])> {
        let lists =
            [self, other].map(|experiment| experiment.list_settings_except_length().collect::<Vec<_>>());
        let find = |key: &str| lists.each_ref().map(|list| list.iter().find(|setting| setting.key == key));
        let key = lists.iter().flatten().map(|setting| &setting.key).find(|key| {
            let [own, others] = find(key).map(|setting| setting.map(|setting| &setting.identity));
            own != others
        })?;
        let pair = find(key);
        Some((
            key.clone(),
            pair.map(|setting| {
                setting
                    .map_or("no value".into(), |setting| setting.describe_among(pair.into_iter().flatten()))
            }),
        ))
    }

    /// Every setting by its dotted key. Skills that the run itself evolves are results, and are left out.
    pub(crate) fn list_settings(&self) -> Vec<Setting> {
        let mut plain = self.clone();
        if let Method::Goal { actions, .. } = &mut plain.method {
            for skill in actions.skills.values_mut().filter(|skill| skill.evolve.is_some()) {
                skill.controller = None;
            }
        }
        let mut settings = Vec::new();
        for (key, value) in to_tree(&plain).as_object().into_iter().flatten() {
            match (key.as_str(), value) {
                ("arena", _) => settings.push(summarize_section(key, self.get_arena_label(), value)),
                ("task" | "actions" | "from", Value::Object(_)) => {
                    settings.push(summarize_section(
                        key,
                        truncate_text(value["name"].as_str().unwrap_or("custom")),
                        value,
                    ));
                    settings.extend(
                        value
                            .get("parameters")
                            .into_iter()
                            .flat_map(|inner| flatten_keys("actions.parameters", inner))
                            .map(to_setting),
                    );
                }
                _ => settings.extend(flatten_keys(key, value).into_iter().map(to_setting)),
            }
        }
        settings
    }
}

fn to_setting((key, text): (String, String)) -> Setting {
    Setting { key, identity: text.clone(), text, parts: Vec::new() }
}

/// A name or description changes no result, and a network's parameters are settings of their own.
fn summarize_section(key: &str, text: String, value: &Value) -> Setting {
    const MAX_PART_LENGTH: usize = 40;
    let compute_checksum = |text: &str| format!("{:08x}", crc32fast::hash(text.as_bytes()));
    let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    let entries = items
        .iter()
        .filter_map(Value::as_object)
        .flatten()
        .filter(|(key, _)| !["name", "description", "parameters"].contains(&key.as_str()));
    let shorten = |(key, text): (String, String)| {
        (key, if text.len() > MAX_PART_LENGTH { format!("#{}", compute_checksum(&text)) } else { text })
    };
    let parts: Vec<(String, String)> =
        entries.flat_map(|(key, value)| flatten_keys(key, value)).map(shorten).collect();
    Setting { key: key.into(), text, identity: compute_checksum(&format!("{parts:?}")), parts }
}

fn flatten_keys(key: &str, value: &Value) -> Vec<(String, String)> {
    match value {
        Value::Object(entries) => {
            entries.iter().flat_map(|(inner, value)| flatten_keys(&format!("{key}.{inner}"), value)).collect()
        }
        other => vec![(key.into(), format_flow(other))],
    }
}
