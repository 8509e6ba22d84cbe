//! The operators and built-in functions, in terms of the interpreter's operations.

use super::program::{Operation, Register};
use crate::validation::{Result, bail, ensure};

pub const FUNCTION_NAMES: [&str; 19] = [
    "abs", "sqrt", "exp", "log", "sin", "cos", "tanh", "atan2", "hypot", "floor", "mod", "radians",
    "degrees", "min", "max", "sum", "mean", "clamp", "if",
];
/// Integer powers up to this are repeated multiplications.
const MAX_EXPANDED_POWER: f32 = 16.0;

pub trait Emitter {
    fn emit(&mut self, operation: Operation, operands: &[Register]) -> Register;
    fn get_constant(&mut self, value: f32) -> Register;
    fn find_constant_value(&self, register: Register) -> Option<f32>;
    /// Whether an instruction writes the register, which may then hold NaN.
    fn is_computed(&self, register: Register) -> bool;
}

/// `min`, `max`, `sum` and `mean` reduce all their arguments to one number. The rest apply to each element.
pub fn emit_call(
    emitter: &mut dyn Emitter,
    name: &str,
    arguments: &[Vec<Register>],
) -> Result<Vec<Register>> {
    if ["min", "max", "sum", "mean"].contains(&name) {
        return Ok(vec![emit_reduction(emitter, name, &arguments.concat())?]);
    }
    let length = arguments.iter().map(Vec::len).max().unwrap_or(1);
    if let Some(other) = arguments.iter().find(|argument| ![1, length].contains(&argument.len())) {
        bail!("`{name}` is given arrays of {} and {length} values; their lengths must be equal", other.len());
    }
    let apply_at = |index: usize| {
        let operands: Vec<Register> =
            arguments.iter().map(|argument| argument[index % argument.len()]).collect();
        emit_scalar_call(emitter, name, &operands)
    };
    (0..length).map(apply_at).collect()
}

fn emit_reduction(emitter: &mut dyn Emitter, name: &str, values: &[Register]) -> Result<Register> {
    ensure!(!values.is_empty(), "`{name}` takes one or more arguments, and is given 0");
    let (first, last) = (values[0], values[values.len() - 1]);
    if name == "max"
        && values.iter().copied().eq(first..=last)
        && !values.iter().any(|&value| emitter.is_computed(value))
    {
        return Ok(emitter.emit(Operation::MaxOfRange, &[first, last]));
    }
    let operation = match name {
        "min" => Operation::Min,
        "max" => Operation::Max,
        _ => Operation::Add,
    };
    let total = values[1..].iter().fold(first, |total, &value| emitter.emit(operation, &[total, value]));
    Ok(if name == "mean" { divide_by(emitter, total, values.len() as f32) } else { total })
}

fn multiply_by(emitter: &mut dyn Emitter, value: Register, factor: f32) -> Register {
    let factor = emitter.get_constant(factor);
    emitter.emit(Operation::Multiply, &[value, factor])
}

/// Multiplying by the reciprocal of a power of two is faster, and exact.
fn divide_by(emitter: &mut dyn Emitter, value: Register, divisor: f32) -> Register {
    if divisor.to_bits() << 9 == 0 && divisor.recip().is_normal() {
        return multiply_by(emitter, value, divisor.recip());
    }
    let divisor = emitter.get_constant(divisor);
    emitter.emit(Operation::Divide, &[value, divisor])
}

fn emit_scalar_call(emitter: &mut dyn Emitter, name: &str, operands: &[Register]) -> Result<Register> {
    use Operation as O;
    let constant = operands.last().and_then(|&last| emitter.find_constant_value(last));
    let operation = match (name, operands, constant) {
        ("-", [_], Some(value)) => return Ok(emitter.get_constant(-value)),
        ("/", &[a, _], Some(divisor)) => return Ok(divide_by(emitter, a, divisor)),
        ("^", &[a, _], Some(0.5)) => return Ok(emitter.emit(O::Sqrt, &[a])),
        ("^", &[a, _], Some(power @ 1.0..=MAX_EXPANDED_POWER)) if power.fract() == 0.0 => {
            return Ok((1..power as u32).fold(a, |product, _| emitter.emit(O::Multiply, &[product, a])));
        }
        (">", &[a, b], _) => return Ok(emitter.emit(O::Less, &[b, a])),
        (">=", &[a, b], _) => return Ok(emitter.emit(O::LessOrEqual, &[b, a])),
        ("!=", [_, _], _) => {
            let is_equal = emitter.emit(O::Equal, operands);
            return Ok(emitter.emit(O::IsFalse, &[is_equal]));
        }
        // The second operand is ignored where the first decides, so `x > 0 and 1 / x > 2` is safe.
        ("and" | "or", &[a, b], _) => {
            let (second, decided) =
                (emitter.emit(O::IsTrue, &[b]), emitter.get_constant(f32::from(name == "or")));
            return Ok(emitter
                .emit(O::Select, &if name == "or" { [a, decided, second] } else { [a, second, decided] }));
        }
        ("hypot", &[a, b], _) => {
            let squares = [a, b].map(|side| emitter.emit(O::Multiply, &[side, side]));
            let sum = emitter.emit(O::Add, &squares);
            return Ok(emitter.emit(O::Sqrt, &[sum]));
        }
        ("mod", &[a, b], _) => {
            let quotient = emitter.emit(O::Divide, operands);
            let whole = emitter.emit(O::Floor, &[quotient]);
            let multiple = emitter.emit(O::Multiply, &[whole, b]);
            return Ok(emitter.emit(O::Subtract, &[a, multiple]));
        }
        ("clamp", &[value, low, high], _) => {
            let raised = emitter.emit(O::Max, &[value, low]);
            return Ok(emitter.emit(O::Min, &[raised, high]));
        }
        ("radians", &[a], _) => return Ok(multiply_by(emitter, a, 1_f32.to_radians())),
        ("degrees", &[a], _) => return Ok(multiply_by(emitter, a, 1_f32.to_degrees())),
        ("+", [_, _], _) => O::Add,
        ("-", [_, _], _) => O::Subtract,
        ("*", [_, _], _) => O::Multiply,
        ("/", [_, _], _) => O::Divide,
        ("^", [_, _], _) => O::Power,
        ("<", [_, _], _) => O::Less,
        ("<=", [_, _], _) => O::LessOrEqual,
        ("==", [_, _], _) => O::Equal,
        ("atan2", [_, _], _) => O::Atan2,
        ("if", [_, _, _], _) => O::Select,
        ("-", [_], _) => O::Negate,
        ("not", [_], _) => O::IsFalse,
        ("abs", [_], _) => O::Abs,
        ("sqrt", [_], _) => O::Sqrt,
        ("exp", [_], _) => O::Exp,
        ("log", [_], _) => O::Log,
        ("sin", [_], _) => O::Sin,
        ("cos", [_], _) => O::Cos,
        ("tanh", [_], _) => O::Tanh,
        ("floor", [_], _) => O::Floor,
        _ => {
            let expected = match name {
                "if" | "clamp" => "3 arguments",
                "hypot" | "mod" | "atan2" => "2 arguments",
                _ => "1 argument",
            };
            bail!("`{name}` takes {expected}, and is given {}", operands.len());
        }
    };
    Ok(emitter.emit(operation, operands))
}
