//! One `KEY=VALUE` from the command line or the lab.

use std::str::FromStr;

use serde_json::{Map, Value};

use super::files::yaml::parse;
use crate::validation::{Error, Result, bail, ensure, truncate_text};

const MAX_KEY_LENGTH: usize = 200;

#[derive(Clone, Debug, PartialEq)]
pub struct Override {
    pub key: String,
    pub value: Value,
}

impl Override {
    pub fn new(key: &str, value: impl Into<Value>) -> Self {
        Self { key: key.into(), value: value.into() }
    }

    /// List entries are reached by index, as in `changes.0.epoch` or `changes[0].epoch`.
    pub fn list_segments(&self) -> impl Iterator<Item = &str> {
        self.key.split(['.', '[', ']']).filter(|segment| !segment.is_empty())
    }

    pub fn get_section(&self) -> &str {
        self.list_segments().next().unwrap_or_default()
    }

    /// Refuses a key whose section was left out, such as `population` for `evolution.population`.
    pub fn check_section(&self, tree: &Value) -> Result<()> {
        let (key, mut sections) = (&self.key, tree.as_object().into_iter().flatten());
        match sections.find(|(_, section)| find_value(section, key).is_some()) {
            Some((name, _)) if tree.get(self.get_section()).is_none() => {
                bail!("unknown key `{key}`; did you mean `{name}.{key}`?")
            }
            _ => Ok(()),
        }
    }

    /// Whether it sets `key`, or a mapping that gives `key`.
    pub fn sets_key(&self, key: &str) -> bool {
        let inner = key.strip_prefix(&self.key).and_then(|rest| rest.strip_prefix('.'));
        self.key == key
            || self.key.starts_with(&format!("{key}."))
            || inner.is_some_and(|inner| find_value(&self.value, inner).is_some())
    }

    /// A mapping is merged into the one that is there, and `null` restores the default.
    pub fn apply(&self, tree: &mut Value) -> Result<()> {
        let key = &self.key;
        ensure!(!key.split('.').any(str::is_empty), "the key `{key}` has a dot with no name on one side");
        let mut target = tree;
        for segment in self.list_segments() {
            if target.is_null() {
                *target = Map::new().into();
            }
            if let Value::String(name) = target {
                bail!("{key}: `{}` is only a name, so it has no `{segment}` to set", truncate_text(name));
            }
            let entry = match target {
                Value::Object(entries) => Some(entries.entry(segment).or_insert(Value::Null)),
                Value::Array(items) => segment.parse().ok().and_then(|index: usize| items.get_mut(index)),
                _ => None,
            };
            target =
                entry.ok_or_else(|| Error::Input(format!("{key}: there is no `{segment}` to set there")))?;
        }
        if self.value.is_null() || matches!(self.key.as_str(), "arena" | "actions") {
            target.clone_from(&self.value);
        } else {
            merge(target, self.value.clone());
        }
        Ok(())
    }
}

impl FromStr for Override {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let Some((key, value)) = text
            .split_once('=')
            .map(|(key, value)| (key.trim(), value.trim()))
            .filter(|(key, value)| !key.is_empty() && !value.is_empty())
        else {
            bail!("write KEY=VALUE, such as network.hidden=10")
        };
        ensure!(
            key.len() <= MAX_KEY_LENGTH,
            "the key is {} bytes long; the maximum is {MAX_KEY_LENGTH}",
            key.len()
        );
        // A path may hold anything, including what YAML would read as a comment or a number.
        let is_path = matches!(key, "arena" | "actions") && !value.starts_with(['{', '[']);
        Ok(Self::new(key, if is_path { value.into() } else { parse(value)? }))
    }
}

/// A key of `overlay` with no value keeps the value in `base`.
pub fn merge(base: &mut Value, overlay: Value) {
    match (base, overlay) {
        (Value::Object(base), Value::Object(overlay)) => {
            for (key, value) in overlay {
                merge(base.entry(key).or_insert(Value::Null), value);
            }
        }
        (_, Value::Null) => {}
        (base, overlay) => *base = overlay,
    }
}

/// The value at a dotted key, unless it is missing or empty.
pub fn find_value<'a>(tree: &'a Value, key: &str) -> Option<&'a Value> {
    key.split('.').try_fold(tree, |value, segment| value.get(segment)).filter(|value| !value.is_null())
}
