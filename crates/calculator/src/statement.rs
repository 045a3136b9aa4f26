//! Reads one statement and evaluates it on the way.
//!
//! ```text
//! statement  = [ name ":=" | "print" | "assert" ] expression ";"
//! expression = chain [ comparison chain ]
//! chain      = operand { operator operand }
//! operand    = "codegen" chain | function operand | "-" operand | primary { postfix }
//! postfix    = "^" ( integer | "+" ) | "(" expression ")" | "[" ( "0" | "1" ) "]"
//! primary    = literal | integer | name | "(" expression ")"
//! ```
//!
//! As in `iscc`, the operators of a chain have one rank and apply from left to right.

use std::collections::BTreeMap;

use scoplab_presburger::{Amounts, Error, Literal};

use crate::operators::{self, COMPARISONS, COUNTING, FUNCTIONS, OPERATORS};
use crate::scanner::{Fault, Scanner};
use crate::{Predefined, Value};

type Result<T> = std::result::Result<T, Fault>;

/// The reader recurses, and wasm's stack is small.
const MOST_NESTING: usize = 64;
/// What `iscc` has and this calculator has not.
const MISSING: [&str; 3] = ["parse_file", "schedule", "vertices"];

/// Returns what the statement prints.
pub fn run(
    scanner: Scanner,
    variables: &mut BTreeMap<String, Value>,
    predefined: &Predefined,
) -> Result<Option<Value>> {
    let first = scanner;
    let is_assignment = first.is_name() && first.next().token == ":=";
    let scanner = match first.token {
        "" | ";" => return Ok(None),
        _ if is_assignment && is_reserved(first.token) => {
            return Err(first.fault(format!("`{}` is a reserved word", first.token)));
        }
        _ if is_assignment => first.next().next(),
        "print" | "assert" => first.next(),
        _ => first,
    };
    let mut reader = Reader { scanner, variables, predefined, depth: 0 };
    let value = reader.expression().and_then(|value| match reader.scanner.token {
        "" | ";" => Ok(value),
        _ => Err(reader.scanner.unexpected("an operator or `;`")),
    });
    if is_assignment {
        // What follows a failed assignment must not go on with the old value.
        variables.remove(first.token);
        variables.insert(first.token.to_owned(), value?);
        return Ok(None);
    }
    match (first.token, value?) {
        ("assert", Value::Truth(true)) => Ok(None),
        ("assert", _) => Err(first.fault("the assertion does not hold")),
        (_, value) => value.tidied().map(Some).map_err(|error| first.fault(error)),
    }
}

fn is_reserved(name: &str) -> bool {
    FUNCTIONS
        .iter()
        .chain(&OPERATORS)
        .chain(&["print", "assert", "True", "False"])
        .any(|word| *word == name)
}

/// Sets or maps, or else a count. Of two faults, the later one tells what was meant.
fn literal(text: &str) -> scoplab_presburger::Result<(Value, usize)> {
    let first = match Literal::parse_prefix(text) {
        Ok((literal, length)) => return Ok((literal.into(), length)),
        Err(first) => first,
    };
    let Error::Syntax { offset: reached, message } = &first else { return Err(first) };
    let is_arithmetic = message.starts_with("expected `[`")
        && text[*reached..].starts_with(['^', '*', '+', '/', '(']);
    match Amounts::parse_prefix(text) {
        Ok((amounts, length)) => Ok((amounts.into(), length)),
        Err(Error::Syntax { offset, .. }) if offset <= *reached && !is_arithmetic => Err(first),
        Err(second) => Err(second),
    }
}

struct Reader<'a> {
    scanner: Scanner<'a>,
    variables: &'a BTreeMap<String, Value>,
    predefined: &'a Predefined<'a>,
    depth: usize,
}

impl<'a> Reader<'a> {
    fn advance(&mut self) -> Scanner<'a> {
        let current = self.scanner;
        self.scanner = current.next();
        current
    }

    fn expression(&mut self) -> Result<Value> {
        let left = self.chain()?;
        if !COMPARISONS.contains(&self.scanner.token) {
            return Ok(left);
        }
        let at = self.advance();
        operators::binary(at.token, &left, &self.chain()?).map_err(|why| at.fault(why))
    }

    fn chain(&mut self) -> Result<Value> {
        let mut left = self.operand()?;
        while OPERATORS.contains(&self.scanner.token) {
            let at = self.advance();
            left = operators::binary(at.token, &left, &self.operand()?)
                .map_err(|why| at.fault(why))?;
        }
        Ok(left)
    }

    fn operand(&mut self) -> Result<Value> {
        if self.depth == MOST_NESTING {
            return Err(self.scanner.fault("this is nested too deeply"));
        }
        self.depth += 1;
        let token = self.scanner.token;
        let counts = COUNTING.contains(&token) && !self.variables.contains_key(token);
        let value = if counts || token == "-" || FUNCTIONS.contains(&token) {
            let at = self.advance();
            let argument = if at.token == "codegen" { self.chain()? } else { self.operand()? };
            operators::unary(at.token, &argument).map_err(|why| at.fault(why))?
        } else {
            let primary = self.primary()?;
            self.postfixes(primary)?
        };
        self.depth -= 1;
        Ok(value)
    }

    fn postfixes(&mut self, mut value: Value) -> Result<Value> {
        loop {
            let at = self.scanner;
            let result = match at.token {
                "(" => operators::binary("()", &value, &self.primary()?),
                "^" => operators::power(&value, self.exponent()?),
                "[" if matches!(value, Value::Qualified { .. }) => Ok(self.part(value)?),
                _ => return Ok(value),
            };
            value = result.map_err(|why| at.fault(why))?;
        }
    }

    /// `[0]` or `[1]`.
    fn part(&mut self, whole: Value) -> Result<Value> {
        self.advance();
        let at = self.advance();
        let part = match (at.token, whole) {
            ("0", Value::Qualified { value, .. }) => *value,
            ("1", Value::Qualified { is_exact, .. }) => Value::Truth(is_exact),
            _ => return Err(at.unexpected("0 for the value or 1 for whether it is exact")),
        };
        if self.eat("]") { Ok(part) } else { Err(self.scanner.unexpected("`]`")) }
    }

    /// `^-1`, `^2` or `^(-1)`; `None` for `^+`.
    fn exponent(&mut self) -> Result<Option<i32>> {
        self.advance();
        let is_enclosed = self.eat("(");
        let mut exponent = None;
        if !self.eat("+") {
            let sign = if self.eat("-") { -1 } else { 1 };
            let at = self.advance();
            let size = at.token.parse::<u16>().ok().filter(|&size| size > 0);
            let size = size.ok_or_else(|| at.unexpected("an exponent such as -1, 2 or +"))?;
            exponent = Some(sign * i32::from(size));
        }
        if is_enclosed {
            self.close()?;
        }
        Ok(exponent)
    }

    fn eat(&mut self, token: &str) -> bool {
        self.scanner.token == token && !self.advance().token.is_empty()
    }

    fn close(&mut self) -> Result<()> {
        if self.eat(")") { Ok(()) } else { Err(self.scanner.unexpected("an operator or `)`")) }
    }

    fn primary(&mut self) -> Result<Value> {
        let at = self.advance();
        match at.token {
            "(" => {
                let inner = self.expression()?;
                self.close().map(|()| inner)
            }
            "[" | "{" => {
                if let Some(brace) = at.find("{").filter(|brace| brace.find("}").is_none()) {
                    return Err(brace.fault("this `{` has no `}`"));
                }
                let (literal, length) = literal(at.rest()).map_err(|error| match error {
                    Error::Syntax { offset, message } => at.skipping(offset).fault(message),
                    other => at.fault(other),
                })?;
                self.scanner = at.skipping(length);
                Ok(literal)
            }
            "True" | "False" => Ok(Value::Truth(at.token == "True")),
            name if at.is_name() => match self.variables.get(name) {
                Some(value) => Ok(value.clone()),
                None => match (self.predefined)(name) {
                    Some(value) => value.map_err(|error| at.fault(error)),
                    None if MISSING.contains(&name) => {
                        Err(at.fault(format!("this calculator has no `{name}`")))
                    }
                    None => Err(at.fault(format!("`{name}` is not defined"))),
                },
            },
            digits if digits.starts_with(|first: char| first.is_ascii_digit()) => {
                digits.parse().map(Value::Number).map_err(|_| at.unexpected("a number"))
            }
            _ => Err(at.unexpected("a set, a map or a variable")),
        }
    }
}
