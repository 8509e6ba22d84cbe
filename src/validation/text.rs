//! Sanitizes user text for a terminal, and suggests corrections for unknown names.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::error::{Error, Result, ensure};

const MAX_NAME_LENGTH: usize = 100;
const MAX_CHOICES_LISTED: usize = 16;

/// The name of an action or proposition: short, on one line, with no escape codes.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Name(Arc<str>);

impl TryFrom<String> for Name {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        let name = text.trim();
        ensure!(
            (1..=MAX_NAME_LENGTH).contains(&name.chars().count()),
            "a name has 1 to {MAX_NAME_LENGTH} characters"
        );
        ensure!(sanitize_text(name) == name, "the name `{}` holds a control character", sanitize_text(name));
        Ok(Self(name.into()))
    }
}

impl std::ops::Deref for Name {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Name {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(self)
    }
}

/// Replaces control characters, bidirectional overrides and noncharacters.
pub fn sanitize_text(text: &str) -> String {
    let is_unsafe = |c: char| {
        c.is_control()
            || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
    };
    text.replace(['\t', '\n'], " ").replace(is_unsafe, "?")
}

/// Sanitized, and truncated to the length of a name for use in a message or label.
pub fn truncate_text(text: &str) -> String {
    match text.char_indices().nth(MAX_NAME_LENGTH) {
        Some((end, _)) => sanitize_text(&text[..end]) + "...",
        None => sanitize_text(text),
    }
}

/// The entry of `known` that `word` is most likely a typo of.
pub fn find_similar_name<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word: String = word.chars().take(MAX_NAME_LENGTH).flat_map(char::to_lowercase).collect();
    let compute_similarity = |other: &str| {
        let other = other.to_lowercase();
        let similarity = strsim::normalized_damerau_levenshtein(&word, &other);
        let is_prefix = word.len() >= 3 && (other.starts_with(&word) || word.starts_with(&other));
        let is_last_word = other.rsplit_once(['_', '-']).is_some_and(|(_, last)| last == word);
        similarity.max(if is_last_word {
            0.75
        } else if is_prefix {
            0.6
        } else {
            0.0
        })
    };
    let scored = known.into_iter().map(|other| (compute_similarity(other), other));
    scored.filter(|(score, _)| *score >= 0.5).min_by(|a, b| b.0.total_cmp(&a.0)).map(|(_, other)| other)
}

/// The error for a word that is not among the known ones, with a suggestion and the choices.
pub fn unknown_name_error<'a>(what: &str, word: &str, known: impl IntoIterator<Item = &'a str>) -> Error {
    let known: Vec<&str> = known.into_iter().collect();
    let mut message = format!("unknown {what} `{}`", truncate_text(word));
    match find_similar_name(word, known.iter().copied()) {
        Some(suggestion) => message += &format!("; did you mean `{suggestion}`?"),
        None => message += ".",
    }
    if (1..=MAX_CHOICES_LISTED).contains(&known.len()) {
        message += &format!(" Choose from: {}", known.join(", "));
    }
    Error::Input(message)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn suggests_names_only_for_typos_and_prefixes() {
        let keys = ["population", "generations", "trials"];
        assert_eq!(find_similar_name("populaton", keys), Some("population"));
        assert_eq!(find_similar_name("POP", keys), Some("population"));
        assert_eq!(find_similar_name("trails", keys), Some("trials"));
        assert_eq!(find_similar_name("colour", keys), None);
    }

    #[test]
    fn escape_codes_are_replaced_in_text_and_refused_in_names() {
        assert_eq!(sanitize_text("a\x1b[31m\u{9b}é\n"), "a?[31m?é ");
        assert!(Name::try_from("red\x1b[31m".to_owned()).is_err());
    }
}
