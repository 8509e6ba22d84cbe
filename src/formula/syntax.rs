//! The grammar of formulas.

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use winnow::ascii::{digit0, digit1, multispace0};
use winnow::combinator::{alt, cut_err, delimited, eof, fail, opt, preceded, separated, terminated};
use winnow::error::{ContextError, ErrMode, StrContext};
use winnow::stream::Location;
use winnow::token::{one_of, take_while};
use winnow::{LocatingSlice, ModalResult, Parser};

use crate::validation::{Error, Result, ensure, truncate_text};

const MAX_LENGTH: usize = 4000;
/// Limits the recursion of the parser and the compiler.
pub(super) const MAX_DEPTH: usize = 32;

#[derive(Debug)]
pub struct Expression {
    pub kind: ExpressionKind,
    /// Byte offsets in the formula's text.
    pub span: Range<usize>,
}

#[derive(Debug)]
pub enum ExpressionKind {
    Number(f32),
    Name(String),
    Index(Box<Expression>, usize),
    /// A function, or a prefix operator.
    Call(String, Vec<Expression>),
    /// Left-associative operators of one precedence. A list, so that a long sum is not a deep tree.
    Chain(Box<Expression>, Vec<(&'static str, Expression)>),
}

/// A formula with valid syntax. Its names are checked when it is compiled.
#[derive(Clone, Debug)]
pub struct Formula {
    text: Arc<str>,
    pub(super) root: Arc<Expression>,
}

impl Formula {
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// An input error that gives the column of a byte offset.
    pub(super) fn create_error(&self, offset: usize, message: impl std::fmt::Display) -> Error {
        create_error(&self.text, offset, message)
    }
}

fn create_error(text: &str, offset: usize, message: impl std::fmt::Display) -> Error {
    let column = text.char_indices().take_while(|(index, _)| *index < offset).count() + 1;
    Error::Input(format!("column {column} of `{}`: {message}", truncate_text(text)))
}

impl PartialEq for Formula {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl std::str::FromStr for Formula {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = text.trim();
        ensure!(
            text.len() <= MAX_LENGTH,
            "the formula is {} bytes long; the limit is {MAX_LENGTH}",
            text.len()
        );
        let end = (multispace0, cut_err(eof).context(StrContext::Label("an operator")));
        let root =
            terminated(|input: &mut Input| parse_level(input, 0, 0), end).parse(LocatingSlice::new(text));
        let root = root.map_err(|error| {
            let expected = error.inner().context().next().map_or("a value".into(), |context| match context {
                StrContext::Label(label) => (*label).to_owned(),
                other => other.to_string(),
            });
            let rest = &text[error.offset()..];
            create_error(text, error.offset(), format_args!("expected {expected}{}", suggest_fix(text, rest)))
        })?;
        Ok(Self { text: text.into(), root: root.into() })
    }
}

fn suggest_fix(text: &str, rest: &str) -> &'static str {
    match rest.chars().next() {
        None if text.matches('(').count() > text.matches(')').count() => {
            "; inside [] or {} YAML cuts a formula at a comma, so put it in quotes"
        }
        Some('&') => "; write `and`",
        Some('|') => "; write `or`",
        Some('!') => "; write `not`",
        Some('=') => "; a comparison is written `==`",
        Some('*') => "; a power is written `^`",
        Some('<' | '>') => "; join two comparisons with `and`",
        Some('%') => "; write `mod(a, b)`",
        Some('?') => "; write `if(condition, a, b)`",
        Some('\u{2212}' | '\u{2013}') => "; this is a typographic dash, so write `-`",
        Some('×' | '·') => "; write `*`",
        Some('\u{a0}') => "; this is a no-break space",
        Some(',') => "; the decimal separator is a point",
        _ => "",
    }
}

impl Serialize for Formula {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.text)
    }
}

impl<'de> Deserialize<'de> for Formula {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let parsed = match serde_json::Value::deserialize(deserializer)? {
            serde_json::Value::String(text) => text.parse(),
            value @ (serde_json::Value::Number(_) | serde_json::Value::Bool(_)) => value.to_string().parse(),
            _ => Err(Error::Input("expected a formula, such as `max(proximity)`".into())),
        };
        parsed.map_err(serde::de::Error::custom)
    }
}

/// The name of a definition or variable.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Identifier(String);

impl TryFrom<String> for Identifier {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        ensure!(
            text.len() <= 100 && parse_word.parse(LocatingSlice::new(&text)).is_ok(),
            "`{}` is not a valid name; use up to 100 letters, digits and underscores, and start with a letter",
            truncate_text(&text)
        );
        Ok(Self(text))
    }
}

impl std::ops::Deref for Identifier {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

type Input<'a> = LocatingSlice<&'a str>;

/// Binary operators by increasing precedence. `not` binds just looser than comparisons.
const LEVELS: [&[&str]; 5] =
    [&["or"], &["and"], &["<=", ">=", "==", "!=", "<", ">"], &["+", "-"], &["*", "/"]];
const COMPARISON_LEVEL: usize = 2;

fn parse_word<'a>(input: &mut Input<'a>) -> ModalResult<&'a str> {
    let first = one_of(|c: char| c.is_ascii_alphabetic() || c == '_');
    (first, take_while(0.., |c: char| c.is_ascii_alphanumeric() || c == '_')).take().parse_next(input)
}

/// Consumes the first of `tokens` that comes next.
fn parse_token(input: &mut Input, tokens: &[&'static str]) -> ModalResult<Option<&'static str>> {
    multispace0.parse_next(input)?;
    for &token in tokens {
        let found = match token.starts_with(char::is_alphabetic) {
            true => opt(parse_word.verify(|word: &str| word == token)).parse_next(input)?,
            false => opt(token).parse_next(input)?,
        };
        if found.is_some() {
            return Ok(Some(token));
        }
    }
    Ok(None)
}

fn expect_token<'a>(
    token: &'static str,
    label: &'static str,
) -> impl Parser<Input<'a>, &'a str, ErrMode<ContextError>> {
    preceded(multispace0, cut_err(token).context(StrContext::Label(label)))
}

fn create_expression(input: &Input, start: usize, kind: ExpressionKind) -> ModalResult<Expression> {
    Ok(Expression { kind, span: start..input.current_token_start() })
}

fn parse_level(input: &mut Input, level: usize, depth: usize) -> ModalResult<Expression> {
    multispace0.parse_next(input)?;
    if depth > MAX_DEPTH {
        return cut_err(fail).context(StrContext::Label("at most 32 levels of nesting")).parse_next(input);
    }
    let start = input.current_token_start();
    let Some(operators) = LEVELS.get(level) else { return parse_unary(input, depth) };
    if level == COMPARISON_LEVEL && parse_token(input, &["not"])?.is_some() {
        let operand = parse_level(input, level, depth + 1)?;
        return create_expression(input, start, ExpressionKind::Call("not".into(), vec![operand]));
    }
    let first = parse_level(input, level + 1, depth)?;
    let mut rest = Vec::new();
    while (level != COMPARISON_LEVEL || rest.is_empty())
        && let Some(operator) = parse_token(input, operators)?
    {
        rest.push((operator, parse_level(input, level + 1, depth)?));
    }
    if rest.is_empty() {
        Ok(first)
    } else {
        create_expression(input, start, ExpressionKind::Chain(first.into(), rest))
    }
}

/// A sign binds looser than `^`, so `-x^2` is `-(x^2)`, and `^` associates to the right.
fn parse_unary(input: &mut Input, depth: usize) -> ModalResult<Expression> {
    let start = input.current_token_start();
    if let Some(sign) = parse_token(input, &["-", "+"])? {
        let operand = parse_level(input, LEVELS.len(), depth + 1)?;
        return if sign == "+" {
            Ok(operand)
        } else {
            create_expression(input, start, ExpressionKind::Call("-".into(), vec![operand]))
        };
    }
    let mut base = parse_atom(input, depth)?;
    if parse_token(input, &["["])?.is_some() {
        let index = cut_err(digit1.parse_to()).context(StrContext::Label("an index from 0"));
        let index = delimited(multispace0, index, expect_token("]", "`]`")).parse_next(input)?;
        base = create_expression(input, start, ExpressionKind::Index(base.into(), index))?;
    }
    if parse_token(input, &["^"])?.is_none() {
        return Ok(base);
    }
    let exponent = parse_level(input, LEVELS.len(), depth + 1)?;
    create_expression(input, start, ExpressionKind::Chain(base.into(), vec![("^", exponent)]))
}

fn parse_atom(input: &mut Input, depth: usize) -> ModalResult<Expression> {
    let start = input.current_token_start();
    let parse_inner = |input: &mut Input| parse_level(input, 0, depth + 1);
    if parse_token(input, &["("])?.is_some() {
        return terminated(parse_inner, expect_token(")", "`)`")).parse_next(input);
    }
    let Some(name) = opt(parse_word).parse_next(input)? else {
        let mantissa = alt(((digit1, opt(('.', digit0))).void(), ('.', digit1).void()));
        let number = (mantissa, opt((one_of(['e', 'E']), opt(one_of(['+', '-'])), digit1))).take().parse_to();
        let number = cut_err(number.verify(|number: &f32| number.is_finite()));
        let number = number.context(StrContext::Label("a finite number, a name or `(`")).parse_next(input)?;
        return create_expression(input, start, ExpressionKind::Number(number));
    };
    if parse_token(input, &["("])?.is_none() {
        return create_expression(input, start, ExpressionKind::Name(name.into()));
    }
    let arguments = match parse_token(input, &[")"])? {
        Some(_) => Vec::new(),
        None => terminated(separated(1.., parse_inner, (multispace0, ',')), expect_token(")", "`,` or `)`"))
            .parse_next(input)?,
    };
    create_expression(input, start, ExpressionKind::Call(name.into(), arguments))
}
