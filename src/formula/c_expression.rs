//! Translates a formula of the network's outputs into C.

use super::compiler::find_constant;
use super::syntax::{Expression, ExpressionKind, Formula};
use crate::validation::{Result, bail};

impl Formula {
    /// The formula must have compiled.
    pub fn to_c_expression(&self) -> Result<String> {
        translate_expression(&self.root)
    }
}

fn translate_expression(expression: &Expression) -> Result<String> {
    match &expression.kind {
        ExpressionKind::Number(value) => Ok(format!("{value:e}f")),
        ExpressionKind::Name(name) => match find_constant(name) {
            Some(value) => Ok(format!("{value:e}f")),
            None => bail!(
                "`{name}` is not available in exported C, which knows only `outputs[0]` and `outputs[1]`"
            ),
        },
        ExpressionKind::Index(array, index) if matches!(&array.kind, ExpressionKind::Name(name) if name == "outputs") => {
            Ok(format!("outputs[{index}]"))
        }
        ExpressionKind::Index(array, _) => translate_expression(array),
        ExpressionKind::Call(name, arguments) => {
            translate_call(name, &arguments.iter().map(translate_expression).collect::<Result<Vec<_>>>()?)
        }
        ExpressionKind::Chain(first, rest) => {
            rest.iter().try_fold(translate_expression(first)?, |left, (operator, right)| {
                translate_call(operator, &[left, translate_expression(right)?])
            })
        }
    }
}

fn translate_call(name: &str, operands: &[String]) -> Result<String> {
    Ok(match (name, operands) {
        ("+" | "-", [a]) => format!("({name}{a})"),
        ("not", [a]) => format!("(float)({a} == 0)"),
        ("+" | "-" | "*" | "/", [a, b]) => format!("({a} {name} {b})"),
        ("<" | "<=" | ">" | ">=" | "==" | "!=", [a, b]) => format!("(float)({a} {name} {b})"),
        ("and" | "or", [a, b]) => {
            format!("(float)({a} != 0 {} {b} != 0)", if name == "and" { "&&" } else { "||" })
        }
        ("^", [a, b]) => format!("powf({a}, {b})"),
        ("abs", [a]) => format!("fabsf({a})"),
        ("sqrt" | "exp" | "log" | "sin" | "cos" | "tanh" | "floor" | "atan2" | "hypot", _) => {
            format!("{name}f({})", operands.join(", "))
        }
        ("min" | "max", [first, rest @ ..]) => {
            rest.iter().fold(first.clone(), |a, b| format!("f{name}f({a}, {b})"))
        }
        ("sum", _) => format!("({})", operands.join(" + ")),
        ("mean", _) => format!("(({}) / {})", operands.join(" + "), operands.len()),
        ("mod", [a, b]) => format!("({a} - floorf({a} / {b}) * {b})"),
        ("radians", [a]) => format!("({a} * {:e}f)", 1_f32.to_radians()),
        ("degrees", [a]) => format!("({a} * {:e}f)", 1_f32.to_degrees()),
        ("clamp", [value, low, high]) => format!("fminf(fmaxf({value}, {low}), {high})"),
        ("if", [condition, a, b]) => format!("({condition} != 0 ? {a} : {b})"),
        _ => bail!("`{name}` is not available in exported C"),
    })
}
