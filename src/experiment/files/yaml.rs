//! Reading YAML, the only user of `serde_yaml`. Text becomes a plain tree first, so that defaults and `--set`
//! can be merged in, and the tree then becomes checked types, with errors that name the key.

use std::cell::Cell;
use std::fmt;

use saphyr_parser::{Event, Parser};
use serde::Serialize;
use serde::de::{self, DeserializeOwned, DeserializeSeed, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};
use serde_path_to_error::Segment;

use super::text_map::align_map_rows;
use crate::sim::MAX_WALLS;
use crate::validation::{Error, Result, ensure, truncate_text, unknown_name_error};

/// Aliases can make a small file expand to a huge tree. Each value counts 1, and text 1 more per 16 bytes.
const MAX_VALUES: usize = 2_000_000;
/// The parser's time grows with the square of the depth.
const MAX_DEPTH: usize = 100;
/// A text with fewer opening brackets is parsed quickly however they nest.
const MAX_UNCHECKED_BRACKETS: usize = 2000;

fn create_depth_error() -> Error {
    Error::Input(format!("brackets are nested more than {MAX_DEPTH} deep"))
}

/// Refuses deep nesting and too many walls in one streaming pass, in time linear in the text.
fn check_structure(text: &str) -> Result<()> {
    let (mut depth, mut walls_depth, mut wall_count, mut follows_walls_key) = (0, None, 0_isize, false);
    for event in Parser::new_from_str(text) {
        // The scanner reads ahead, and may reach its own depth limit first.
        let (event, _) = event.map_err(|error| match error.info().contains("recursion limit") {
            true => create_depth_error(),
            false => add_syntax_hint(&error, error.marker().line(), text),
        })?;
        match &event {
            Event::SequenceStart(..) | Event::MappingStart(..) => {
                depth += 1;
                if depth > MAX_DEPTH {
                    return Err(create_depth_error());
                }
                if follows_walls_key {
                    walls_depth = Some(depth);
                    wall_count = 0;
                }
                // A polyline has one wall fewer than it has points.
                wall_count += walls_depth
                    .map_or(0, |outer| isize::from(depth == outer + 2) - isize::from(depth == outer + 1));
                ensure!(
                    wall_count <= MAX_WALLS as isize,
                    "walls: there are too many; the limit is {MAX_WALLS}"
                );
            }
            Event::SequenceEnd | Event::MappingEnd => {
                walls_depth.take_if(|outer| *outer == depth);
                depth -= 1;
            }
            _ => {}
        }
        follows_walls_key = matches!(event, Event::Scalar(key, ..) if key == "walls");
    }
    Ok(())
}

/// Whole numbers become integers however they were written.
pub fn parse(text: &str) -> Result<Value> {
    let text = &*align_map_rows(text)?;
    if text.bytes().filter(|byte| matches!(byte, b'[' | b'{')).count() > MAX_UNCHECKED_BRACKETS {
        check_structure(text)?;
    }
    let (budget, mut result) = (Cell::new(MAX_VALUES), Value::Null);
    for document in serde_yaml::Deserializer::from_str(text) {
        let value = TreeVisitor(&budget).deserialize(document).map_err(|error| {
            add_syntax_hint(&error, error.location().map_or(0, |location| location.line()), text)
        })?;
        ensure!(result.is_null() || value.is_null(), "it holds several documents, split by `---`; keep one");
        result = if value.is_null() { result } else { value };
    }
    Ok(result)
}

fn add_syntax_hint(error: &dyn fmt::Display, line_number: usize, text: &str) -> Error {
    // The parser often fails a line or two after the cause.
    let has_index =
        |line: &str| line.as_bytes().windows(2).any(|pair| pair[0].is_ascii_alphabetic() && pair[1] == b'[');
    let find_cause = |(number, line): (usize, &str)| match line {
        _ if line.trim_start_matches(' ').starts_with('\t') => {
            Some(format!("; line {number} is indented with a tab"))
        }
        _ if line.contains('\u{a0}') => Some(format!("; line {number} holds a no-break space")),
        _ if line.starts_with("```") => Some(format!("; line {number} is a Markdown fence")),
        _ if number == line_number && line.contains(": !") => {
            Some("; `!` starts a YAML tag, and a formula negates with `not`".into())
        }
        _ if number == line_number && (line.contains(": - ") || line.contains(" : ")) => Some(
            "; a formula needs quotes if it starts with `- `, and chooses with `if(CONDITION, A, B)`".into(),
        ),
        _ if number == line_number && has_index(line) => {
            Some("; inside [] or {}, a formula with brackets needs quotes".into())
        }
        _ => None,
    };
    let hint = (1..).zip(text.lines()).take(line_number).filter_map(find_cause).last().unwrap_or_default();
    // The parser leaves out the location of an error at the first character.
    let message = error.to_string();
    let location = if line_number == 1 && !message.contains(" at ") { " at line 1" } else { "" };
    Error::Input(format!("{message}{location}{hint}"))
}

/// Through text, which gives an `f32` its short form.
pub fn to_tree(value: &impl Serialize) -> Value {
    let tree = serde_json::to_string(value).and_then(|text| serde_json::from_str(&text));
    tree.expect("settings hold only maps with text keys")
}

/// A key with no value is checked like any other, and then takes its default.
pub fn from_tree<T: DeserializeOwned>(tree: &Value) -> Result<T> {
    let error = match serde_path_to_error::deserialize(tree) {
        Ok(value) => return Ok(value),
        Err(error) => error,
    };
    let message = error.inner().to_string();
    let value = error.path().iter().try_fold(tree, |value, segment| match segment {
        Segment::Seq { index } => value.get(index),
        Segment::Map { key } => value.get(key),
        _ => None,
    });
    let reworded = match (describe_unknown_key(&message), value, error.path().iter().next_back()) {
        (Some(error), ..) => error,
        (None, Some(Value::Null), Some(Segment::Map { key })) => {
            let mut tree = tree.clone();
            remove_empty_keys(&mut tree, key);
            return from_tree(&tree);
        }
        // serde fills a struct from a list by position, so a bare point is taken for its `at`.
        (None, Some(Value::Number(_)), Some(Segment::Seq { index: 0 }))
            if message.contains("an array of length 2") && !error.path().to_string().contains("walls") =>
        {
            return Err(Error::Input("expected `{at: [X, Y]}`".into())
                .with_context(error.path().to_string().trim_end_matches("[0]")));
        }
        _ => reword_serde_error(&message),
    };
    Err(if error.path().iter().next().is_some() {
        reworded.with_context(truncate_text(&error.path().to_string()))
    } else {
        reworded
    })
}

fn remove_empty_keys(tree: &mut Value, key: &str) {
    if let Value::Object(entries) = tree {
        entries.retain(|own, value| own != key || !value.is_null());
        entries.values_mut().for_each(|value| remove_empty_keys(value, key));
    } else if let Value::Array(items) = tree {
        items.iter_mut().for_each(|item| remove_empty_keys(item, key));
    }
}

/// serde reports an unknown key only as text.
fn describe_unknown_key(message: &str) -> Option<Error> {
    let (key, known) = message.strip_prefix("unknown field `")?.rsplit_once("`, expected")?;
    let hint = match key {
        _ if key.contains(':') => "write a space after each colon",
        _ if key.starts_with(|c: char| c.is_ascii_digit()) => {
            "inside {} a comma ends a value, so write numbers as 2500 and 0.25, and put formulas in quotes"
        }
        _ if key.contains('.') => "a file nests its keys, as in `network: {hidden: 3}`",
        _ => return Some(unknown_name_error("key", key, known.split('`').skip(1).step_by(2))),
    };
    Some(Error::Input(format!("unknown key `{}`; {hint}", truncate_text(key))))
}

/// Rewords serde's messages for users.
fn reword_serde_error(message: &str) -> Error {
    let message = match message.split_once("expected struct ") {
        Some((prefix, _)) => format!("{}expected `key: value` pairs", truncate_text(prefix)),
        None => message.to_owned(),
    };
    let replacements = [
        ("invalid type: ", "found "),
        ("invalid value: ", "found "),
        ("missing field", "missing key"),
        ("expected f64", "expected a number"),
        ("expected f32", "expected a number"),
        ("expected u64", "expected a whole number from 0"),
        ("expected usize", "expected a whole number from 0"),
        ("a boolean", "true or false"),
        ("a sequence", "a list"),
        ("found sequence", "found a list"),
        ("an array of length 2", "a pair such as [100, 200]"),
        ("fewer elements in array", "a pair such as [100, 200]"),
    ];
    Error::Input(
        replacements
            .iter()
            .fold(message, |message, (original, replacement)| message.replace(original, replacement)),
    )
}

#[derive(Clone, Copy)]
struct TreeVisitor<'a>(&'a Cell<usize>);

impl TreeVisitor<'_> {
    fn consume_budget<E: de::Error>(self, cost: usize) -> Result<(), E> {
        let remaining = self.0.get().checked_sub(cost);
        self.0.set(remaining.ok_or_else(|| E::custom(format_args!("more than {MAX_VALUES} values")))?);
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for TreeVisitor<'_> {
    type Value = Value;

    fn deserialize<D: de::Deserializer<'de>>(self, source: D) -> Result<Value, D::Error> {
        self.consume_budget(1)?;
        source.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for TreeVisitor<'_> {
    type Value = Value;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a plain value, list or map")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_none<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_i64<E>(self, value: i64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_u64<E>(self, value: u64) -> Result<Value, E> {
        Ok(value.into())
    }

    /// The tree has no NaN or infinity. As text, they are refused by name wherever a number belongs.
    fn visit_f64<E>(self, value: f64) -> Result<Value, E> {
        Ok(match value {
            _ if !value.is_finite() => value.to_string().into(),
            _ if value.fract() == 0.0 && value.abs() < 1e15 => (value as i64).into(),
            _ => value.into(),
        })
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Value, E> {
        self.consume_budget(text.len() / 16)?;
        Ok(text.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        std::iter::from_fn(|| items.next_element_seed(self).transpose()).collect()
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Value, A::Error> {
        let (mut own, mut merged) = (Map::new(), Map::new());
        while let Some(key) = entries.next_key::<String>()? {
            match (key.as_str(), entries.next_value_seed(self)?) {
                ("<<", Value::Object(shared)) => merged.extend(shared),
                // Of several merged maps, the earlier take precedence.
                ("<<", Value::Array(list)) if list.iter().all(Value::is_object) => {
                    merged.extend(list.iter().rev().filter_map(Value::as_object).flat_map(Map::clone));
                }
                _ if own.contains_key(&key) => {
                    return Err(de::Error::custom(format_args!("duplicate key `{key}`")));
                }
                (_, value) => drop(own.insert(key, value)),
            }
        }
        Ok(merged.into_iter().chain(own).collect())
    }
}
