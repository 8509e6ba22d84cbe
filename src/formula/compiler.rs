//! Checks a formula's names and shapes, and emits its instructions.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use super::functions::{self, Emitter};
use super::program::{Instruction, Operation, Program, Register};
use super::syntax::{Expression, ExpressionKind, Formula, Identifier, MAX_DEPTH};
use crate::validation::{Error, Result, bail, ensure, unknown_name_error};

const MAX_REGISTERS: usize = 20_000;
const CONSTANTS: [(&str, f32); 3] = [("pi", std::f32::consts::PI), ("true", 1.0), ("false", 0.0)];

/// One register for a number, or several for an array.
pub type Value = Vec<Register>;

/// A call of a function that the symbol table provides. Its arguments are not yet compiled.
pub struct Call<'a> {
    pub name: &'a str,
    formula: &'a Formula,
    expression: &'a Expression,
    arguments: &'a [Expression],
}

impl Call<'_> {
    pub fn count_arguments(&self) -> usize {
        self.arguments.len()
    }

    pub fn get_text(&self) -> &str {
        self.formula.as_str()[self.expression.span.clone()].trim()
    }
}

/// What the names in a formula refer to.
pub trait Symbols: Sized {
    /// `None` for an unknown name, and an error for one that cannot be used here.
    fn resolve_name(compiler: &mut Compiler<Self>, name: &str) -> Option<Result<Value>>;
    /// `None` for an unknown function.
    fn resolve_call(compiler: &mut Compiler<Self>, call: &Call) -> Option<Result<Value>>;
    fn list_names(&self) -> Vec<&str>;
    fn list_functions(&self) -> Vec<&str>;
    /// Returns an unused register whose lanes start at `initial`.
    fn allocate_register(&mut self, initial: f32) -> Register;
}

/// A program under construction, and the values that it has already computed.
#[derive(Default)]
struct Section {
    program: Program,
    results: HashMap<(Operation, [Register; 3]), Register>,
    definitions: HashMap<String, Value>,
}

pub struct Compiler<S> {
    pub symbols: S,
    definitions: Rc<BTreeMap<Identifier, Formula>>,
    /// The definitions being expanded, outermost first.
    expansions: Vec<String>,
    depth: usize,
    /// Whether the error from a symbol table's function arose in an argument, and so has its position.
    has_argument_error: bool,
    constants: HashMap<u32, Register>,
    constant_values: HashMap<Register, f32>,
    sections: BTreeMap<usize, Section>,
    section: usize,
}

/// Errors from a nested formula already have their position.
enum Failure {
    Located(Error),
    Unlocated(Error),
}

impl<S: Symbols> Compiler<S> {
    pub fn new(symbols: S, definitions: BTreeMap<Identifier, Formula>) -> Self {
        Self {
            symbols,
            definitions: definitions.into(),
            expansions: Vec::new(),
            depth: 0,
            has_argument_error: false,
            constants: HashMap::new(),
            constant_values: HashMap::new(),
            sections: BTreeMap::new(),
            section: 0,
        }
    }

    /// Directs the following instructions to one of several programs that share the registers.
    pub fn select_section(&mut self, section: usize) {
        self.section = section;
    }

    pub fn take_program(&mut self, section: usize) -> Program {
        self.sections.remove(&section).unwrap_or_default().program
    }

    fn get_section(&mut self) -> &mut Section {
        self.sections.entry(self.section).or_default()
    }

    pub fn compile(&mut self, formula: &Formula) -> Result<Value> {
        self.compile_expression(formula, &formula.root)
    }

    pub fn compile_number(&mut self, formula: &Formula) -> Result<Register> {
        require_number(&self.compile(formula)?).map_err(|error| formula.create_error(0, error))
    }

    pub fn compile_argument(&mut self, call: &Call, index: usize) -> Result<Register> {
        let value = self.compile_expression(call.formula, &call.arguments[index]);
        self.has_argument_error = value.is_err();
        require_number(&value?)
    }

    /// Overwrites `result`. Values that this section computed from its old contents must not be used afterwards.
    pub fn emit_into(&mut self, result: Register, operation: Operation, operands: &[Register]) {
        self.get_section().program.instructions.push(Instruction {
            operation,
            operands: pad_operands(operands),
            result,
        });
    }

    /// Makes the program report `key` when the register is NaN or infinite.
    pub fn emit_check(&mut self, register: Register, key: &str) {
        let section = self.get_section();
        // Sensors, constants and checked variables are always finite.
        if section.results.values().any(|&result| result == register) {
            section.program.labels.push(key.into());
            let label = section.program.labels.len() - 1;
            self.emit_into(label, Operation::Check, &[register]);
        }
    }

    fn compile_expression(&mut self, formula: &Formula, expression: &Expression) -> Result<Value> {
        self.depth += 1;
        let value = self.compile_kind(formula, expression);
        self.depth -= 1;
        value.map_err(|failure| match failure {
            Failure::Located(error) => error,
            Failure::Unlocated(error) => formula.create_error(expression.span.start, error),
        })
    }

    fn compile_kind(&mut self, formula: &Formula, expression: &Expression) -> Result<Value, Failure> {
        use Failure::{Located, Unlocated};
        self.check_limits().map_err(Unlocated)?;
        match &expression.kind {
            ExpressionKind::Number(number) => Ok(vec![self.get_constant(*number)]),
            ExpressionKind::Name(name) => self.compile_name(name),
            ExpressionKind::Index(array, index) => {
                let array = self.compile_expression(formula, array).map_err(Located)?;
                let format_message =
                    || format!("index {index} is out of range; the last index is {}", array.len() - 1);
                Ok(vec![*array.get(*index).ok_or_else(|| Unlocated(Error::Input(format_message())))?])
            }
            ExpressionKind::Chain(first, rest) => {
                let mut value = self.compile_expression(formula, first).map_err(Located)?;
                for (operator, operand) in rest {
                    let operands = [value, self.compile_expression(formula, operand).map_err(Located)?];
                    value = functions::emit_call(self, operator, &operands).map_err(Unlocated)?;
                }
                Ok(value)
            }
            ExpressionKind::Call(name, arguments) => {
                self.has_argument_error = false;
                if let Some(value) = S::resolve_call(self, &Call { name, formula, expression, arguments }) {
                    return value.map_err(if self.has_argument_error { Located } else { Unlocated });
                }
                if !functions::FUNCTION_NAMES.contains(&&**name) && !["-", "not"].contains(&&**name) {
                    if self.list_names().any(|known| known == name) {
                        let message = format!(
                            "`{name}` is not a function; write `{name} * (` for a product, or `{name}[0]` for an element"
                        );
                        return Err(Unlocated(Error::Input(message)));
                    }
                    return Err(Unlocated(unknown_name_error("function", name, self.list_functions())));
                }
                let values = arguments.iter().map(|argument| self.compile_expression(formula, argument));
                let values = values.collect::<Result<Vec<_>>>().map_err(Located)?;
                functions::emit_call(self, name, &values).map_err(Unlocated)
            }
        }
    }

    fn check_limits(&mut self) -> Result<()> {
        ensure!(
            self.depth <= 4 * MAX_DEPTH,
            "the formula and its definitions nest more than {} operations",
            4 * MAX_DEPTH
        );
        let operation_count: usize = self.sections.values().map(|section| section.results.len()).sum();
        ensure!(
            operation_count + self.constants.len() <= MAX_REGISTERS,
            "the formulas need more than {MAX_REGISTERS} operations"
        );
        Ok(())
    }

    fn compile_name(&mut self, name: &str) -> Result<Value, Failure> {
        let definitions = self.definitions.clone();
        if let Some((_, formula)) = definitions.iter().find(|(key, _)| &***key == name) {
            return self.expand_definition(name, formula);
        }
        if let Some(value) = find_constant(name) {
            return Ok(vec![self.get_constant(value)]);
        }
        let resolved = S::resolve_name(self, name).unwrap_or_else(|| {
            ensure!(
                !self.list_functions().any(|known| known == name),
                "`{name}` is a function; call it with parentheses"
            );
            Err(unknown_name_error("name", name, self.list_names()))
        });
        resolved.map_err(Failure::Unlocated)
    }

    fn list_names(&self) -> impl Iterator<Item = &str> {
        self.symbols.list_names().into_iter().chain(self.definitions.keys().map(|key| &**key))
    }

    fn list_functions(&self) -> impl Iterator<Item = &str> {
        self.symbols.list_functions().into_iter().chain(functions::FUNCTION_NAMES)
    }

    fn expand_definition(&mut self, name: &str, formula: &Formula) -> Result<Value, Failure> {
        if let Some(value) = self.get_section().definitions.get(name) {
            return Ok(value.clone());
        }
        if self.expansions.iter().any(|outer| outer == name) {
            let message = format!(
                "`{name}` is defined in terms of itself; use a variable to keep a value between steps"
            );
            return Err(Failure::Unlocated(Error::Input(message)));
        }
        self.expansions.push(name.into());
        let value = self.compile(formula);
        self.expansions.pop();
        let value = value
            .map_err(|error| Failure::Located(error.with_context(format_args!("definitions.{name}"))))?;
        self.get_section().definitions.insert(name.into(), value.clone());
        Ok(value)
    }

    /// Whether a formula could not refer to a definition or variable of this name.
    pub fn is_keyword(name: &str) -> bool {
        find_constant(name).is_some() || ["and", "or", "not"].contains(&name)
    }

    pub fn get_constant(&mut self, value: f32) -> Register {
        let register =
            *self.constants.entry(value.to_bits()).or_insert_with(|| self.symbols.allocate_register(value));
        self.constant_values.insert(register, value);
        register
    }

    /// An operation that this section has already computed is not computed again.
    pub fn emit(&mut self, operation: Operation, operands: &[Register]) -> Register {
        let key = (operation, pad_operands(operands));
        if let Some(&result) = self.get_section().results.get(&key) {
            return result;
        }
        let result = self.symbols.allocate_register(0.0);
        self.get_section().results.insert(key, result);
        self.emit_into(result, operation, operands);
        result
    }
}

impl<S: Symbols> Emitter for Compiler<S> {
    fn emit(&mut self, operation: Operation, operands: &[Register]) -> Register {
        Self::emit(self, operation, operands)
    }

    fn get_constant(&mut self, value: f32) -> Register {
        Self::get_constant(self, value)
    }

    fn find_constant_value(&self, register: Register) -> Option<f32> {
        self.constant_values.get(&register).copied()
    }

    fn is_computed(&self, register: Register) -> bool {
        self.sections.values().any(|section| section.results.values().any(|&result| result == register))
    }
}

pub(super) fn find_constant(name: &str) -> Option<f32> {
    CONSTANTS.iter().find(|(key, _)| *key == name).map(|(_, value)| *value)
}

fn pad_operands(operands: &[Register]) -> [Register; 3] {
    std::array::from_fn(|index| operands.get(index).copied().unwrap_or_default())
}

fn require_number(value: &[Register]) -> Result<Register> {
    let &[register] = value else {
        bail!(
            "expected one number, found an array of {}; select one with [0], or use max, min or mean",
            value.len()
        )
    };
    Ok(register)
}
