//! What the two printers share: lines, scoped names, and the parentheses of expressions.

use std::collections::BTreeMap;

use scoplab_ir::print::Listing;
use scoplab_ir::{BinaryOp, CompareOp, Span, VarId};

/// A name of C as one that CUDA and WGSL both take, and neither keeps for itself.
pub fn identifier(name: &str) -> String {
    let plain = name.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    if plain.starts_with(|c: char| c.is_ascii_alphabetic()) { plain } else { format!("v{plain}") }
}

pub struct Writer {
    pub listing: Listing,
    depth: usize,
    is_reserved: fn(&str) -> bool,
    /// The names in scope, oldest first.
    visible: Vec<String>,
    pub names: BTreeMap<VarId, String>,
}

impl Writer {
    pub fn new(is_reserved: fn(&str) -> bool) -> Writer {
        let (listing, visible, names) = Default::default();
        Writer { listing, depth: 0, is_reserved, visible, names }
    }

    pub fn line(&mut self, span: impl Into<Option<Span>>, text: impl AsRef<str>) {
        let span = span.into();
        for line in text.as_ref().split('\n') {
            let indentation = if line.is_empty() { 0 } else { self.depth };
            self.listing.text += &format!("{}{line}\n", "  ".repeat(indentation));
            self.listing.spans.push(span);
        }
    }

    /// Prints a line that ends in a brace. Gives what [`Writer::close`] needs.
    pub fn open(&mut self, span: Span, text: impl AsRef<str>) -> usize {
        self.line(span, text);
        self.depth += 1;
        self.visible.len()
    }

    pub fn close(&mut self, span: Span, scope: usize, text: &str) {
        self.depth -= 1;
        self.forget(scope);
        self.line(span, text);
    }

    /// Ends the first arm of an `if`.
    pub fn otherwise(&mut self, span: Span, scope: usize) {
        self.close(span, scope, "} else {");
        self.depth += 1;
    }

    pub fn scope(&self) -> usize {
        self.visible.len()
    }

    pub fn forget(&mut self, scope: usize) {
        self.visible.truncate(scope);
    }

    /// A name that hides no other.
    pub fn fresh(&mut self, wanted: &str) -> String {
        let base = identifier(wanted);
        let mut names = [base.clone()].into_iter().chain((2..).map(|it| format!("{base}_{it}")));
        let is_free = |name: &String| !self.visible.contains(name) && !(self.is_reserved)(name);
        let name = names.find(is_free).unwrap_or_default();
        self.visible.push(name.clone());
        name
    }

    pub fn bind(&mut self, variable: VarId, wanted: &str) -> String {
        let name = self.fresh(wanted);
        self.names.insert(variable, name.clone());
        name
    }
}

/// Loosest first. Operators on bits get parentheses in any company, as WGSL demands.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precedence {
    Loose,
    Or,
    And,
    Comparison,
    Sum,
    Product,
    Prefix,
    Atom,
}

#[derive(Clone)]
pub struct Code {
    pub text: String,
    precedence: Precedence,
}

impl Code {
    pub fn atom(text: impl Into<String>) -> Code {
        let text = text.into();
        let precedence = if text.starts_with('-') { Precedence::Prefix } else { Precedence::Atom };
        Code { text, precedence }
    }

    pub fn loose(text: String) -> Code {
        Code { text, precedence: Precedence::Loose }
    }

    pub fn call(function: &str, arguments: impl IntoIterator<Item = Code>) -> Code {
        let arguments: Vec<String> = arguments.into_iter().map(|it| it.text).collect();
        Code::atom(format!("{function}({})", arguments.join(", ")))
    }

    pub fn prefix(operator: &str, operand: Code) -> Code {
        let text = format!("{operator}{}", operand.at(Precedence::Atom));
        Code { text, precedence: Precedence::Prefix }
    }

    pub fn infix(left: Code, operator: &str, right: Code) -> Code {
        use Precedence::*;
        let (precedence, operands) = match operator {
            "||" => (Or, Comparison),
            "&&" => (And, Comparison),
            "==" | "!=" | "<" | "<=" | ">" | ">=" => (Comparison, Sum),
            "+" | "-" => (Sum, Product),
            "*" | "/" | "%" => (Product, Prefix),
            _ => (Loose, Prefix),
        };
        let chains = left.precedence == precedence && !matches!(precedence, Comparison | Loose);
        let left = if chains { left.text } else { left.at(operands) };
        Code { text: format!("{left} {operator} {}", right.at(operands)), precedence }
    }

    pub fn at(self, needed: Precedence) -> String {
        if self.precedence < needed { format!("({})", self.text) } else { self.text }
    }
}

/// `None` for those that are functions.
pub fn operator(op: BinaryOp) -> Option<&'static str> {
    use BinaryOp::*;
    let all =
        [Add, Subtract, Multiply, Divide, Remainder, BitAnd, BitOr, BitXor, ShiftLeft, ShiftRight];
    Some(
        ["+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>"]
            [all.iter().position(|it| *it == op)?],
    )
}

pub fn comparison(op: CompareOp) -> &'static str {
    use CompareOp::*;
    let all = [Equal, NotEqual, Less, LessEqual, Greater, GreaterEqual];
    ["==", "!=", "<", "<=", ">", ">="][all.iter().position(|it| *it == op).unwrap_or(0)]
}

/// For an operator that neither language has, on signed integers and with a positive divisor.
pub fn floored(
    op: BinaryOp,
    left: Code,
    right: Code,
    divisor: Option<i128>,
    unsigned: &str,
) -> Code {
    match (op, divisor.filter(|&it| it > 0 && it & (it - 1) == 0)) {
        (BinaryOp::FloorDivide, Some(power)) => {
            Code::infix(left, ">>", Code::atom(format!("{}{unsigned}", power.ilog2())))
        }
        (_, Some(power)) => Code::infix(left, "&", Code::atom((power - 1).to_string())),
        (BinaryOp::FloorDivide, None) => Code::call("scoplab_floor_div", [left, right]),
        (_, None) => Code::call("scoplab_floor_mod", [left, right]),
    }
}
