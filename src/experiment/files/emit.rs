//! Writes compact YAML, with each wall on one line. `serde_yaml` puts every number on a line of its own.

use serde::Serialize;
use serde_json::Value;

use super::yaml::to_tree;

pub fn to_yaml(value: &impl Serialize) -> String {
    format_block(&to_tree(value)).into_iter().map(|line| line + "\n").collect()
}

fn format_block(value: &Value) -> Vec<String> {
    let indent = |lines: Vec<String>| lines.into_iter().map(|line| format!("  {line}"));
    let mut lines = Vec::new();
    match value {
        Value::Object(entries) => {
            for (key, value) in entries {
                let is_list_of_lists = value.as_array().is_some_and(|items| items.iter().any(is_collection));
                if is_list_of_lists || value.as_object().is_some_and(|inner| !inner.is_empty()) {
                    lines.push(format!("{}:", format_string(key)));
                    lines.extend(indent(format_block(value)));
                } else {
                    lines.push(format!("{}: {}", format_string(key), format_flow(value)));
                }
            }
        }
        Value::Array(items) => lines.extend(items.iter().map(|item| format!("- {}", format_flow(item)))),
        scalar => lines.push(format_flow(scalar)),
    }
    lines
}

fn is_collection(value: &Value) -> bool {
    value.is_array() || value.is_object()
}

/// A value on one line.
pub fn format_flow(value: &Value) -> String {
    match value {
        Value::Array(items) => format!("[{}]", items.iter().map(format_flow).collect::<Vec<_>>().join(", ")),
        Value::Object(entries) => {
            let entries: Vec<String> = entries
                .iter()
                .map(|(key, value)| format!("{}: {}", format_string(key), format_flow(value)))
                .collect();
            format!("{{{}}}", entries.join(", "))
        }
        Value::String(text) => format_string(text),
        // Without an exponent, since YAML 1.1 readers take `1e-7` for text.
        Value::Number(number) if number.is_f64() => number.as_f64().unwrap_or_default().to_string(),
        other => other.to_string(),
    }
}

/// Quoted, unless YAML can only parse it as a string.
fn format_string(text: &str) -> String {
    const RESERVED: [&str; 9] = ["true", "false", "null", "yes", "no", "on", "off", "y", "n"];
    let is_plain = text.starts_with(char::is_alphabetic)
        && text.chars().all(|c| c.is_alphanumeric() || "-_./".contains(c))
        && !RESERVED.contains(&text.to_lowercase().as_str());
    let escape = |c: char| match c {
        ' '..='~' if !"\"\\".contains(c) => c.to_string(),
        '\n' => "\\n".into(),
        _ if c.is_alphanumeric() => c.to_string(),
        _ => format!("\\U{:08x}", u32::from(c)),
    };
    if is_plain { text.to_owned() } else { format!("\"{}\"", text.chars().map(escape).collect::<String>()) }
}
