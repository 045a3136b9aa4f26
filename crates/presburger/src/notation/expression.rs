//! The inner grammar: formulas and expressions.
//!
//! A parenthesis may open either, so one set of rules reads both. From the loosest to the tightest:
//! `? :`, `implies`, `or`, `and`, `not` and `exists`, chains of comparisons between lists, `+ -`,
//! signs, a number before a factor (`2i`, `2*i`), and `* / // mod` after a factor.
//!
//! The last three are isl's ranks, and not C's: `-2i mod 3` is `-2(i mod 3)`.

use super::formula::Formula;
use super::lexer::Token;
use super::operand::Operand;
use super::parser::Parser;
use crate::{Aff, Comparison, Error, Int, Result};

const LARGEST_EXPONENT: i64 = 4096;
/// Of floors inside floors, each of which doubles the size of a `mod`.
const MOST_FLOOR_NESTING: usize = 12;

/// A formula or an expression, and where it starts.
struct Node(usize, Content);

enum Content {
    Formula(Formula),
    Operand(Operand),
}

impl Node {
    fn into_formula(self) -> Result<Formula> {
        match self.1 {
            Content::Formula(formula) => Ok(formula),
            Content::Operand(_) => Err(Error::syntax(self.0, "expected a comparison")),
        }
    }

    fn into_operand(self) -> Result<Operand> {
        match self.1 {
            Content::Operand(operand) => Ok(operand),
            Content::Formula(_) => {
                Err(Error::syntax(self.0, "expected a number, found a condition"))
            }
        }
    }

    fn into_divisor(self) -> Result<Int> {
        let offset = self.0;
        let divisor = self.into_operand()?.as_integer().filter(Int::is_positive);
        divisor.ok_or_else(|| Error::syntax(offset, "the divisor must be a positive integer"))
    }

    /// An operand that is about to be rounded.
    fn into_dividend(self) -> Result<Operand> {
        let offset = self.0;
        let operand = self.into_operand()?;
        if operand.floor_depth() >= MOST_FLOOR_NESTING {
            return Err(Error::syntax(offset, "the divisions are nested too deeply"));
        }
        Ok(operand)
    }
}

/// Whether a comma continues a list, as in `0 <= i, j < n`, or ends an argument.
#[derive(Clone, Copy, PartialEq)]
enum Commas {
    Join,
    End,
}

impl Parser<'_> {
    pub fn formula(&mut self) -> Result<Formula> {
        self.conditional(Commas::Join)?.into_formula()
    }

    pub fn operand(&mut self) -> Result<Operand> {
        self.conditional(Commas::End)?.into_operand()
    }

    /// A name, a call or a floor in brackets.
    pub fn simple_operand(&mut self) -> Result<Operand> {
        self.factor()?.into_operand()
    }

    fn conditional(&mut self, commas: Commas) -> Result<Node> {
        self.nested(|parser| {
            let first = parser.disjunction(commas)?;
            let offset = first.0;
            if parser.lexer.eat("implies")? {
                let cases =
                    [first.into_formula()?.negated(), parser.conditional(commas)?.into_formula()?];
                return Ok(Node(offset, Content::Formula(Formula::Any(cases.into()))));
            } else if !parser.lexer.eat("?")? {
                return Ok(first);
            }
            parser.has_pieces = true;
            let (condition, then) = (first.into_formula()?, parser.operand()?);
            parser.lexer.expect(":")?;
            Ok(Node(offset, Content::Operand(Operand::select(condition, then, parser.operand()?)?)))
        })
    }

    fn disjunction(&mut self, commas: Commas) -> Result<Node> {
        let first = self.conjunction(commas)?;
        if !self.lexer.is("or") {
            return Ok(first);
        }
        let (offset, mut cases) = (first.0, vec![first.into_formula()?]);
        while self.lexer.eat("or")? {
            cases.push(self.conjunction(commas)?.into_formula()?);
        }
        Ok(Node(offset, Content::Formula(Formula::Any(cases))))
    }

    fn conjunction(&mut self, commas: Commas) -> Result<Node> {
        let mut all = self.negation(commas)?;
        while self.lexer.eat("and")? {
            let (offset, known) = (all.0, all.into_formula()?);
            all = Node(offset, Content::Formula(known.and(self.negation(commas)?.into_formula()?)));
        }
        Ok(all)
    }

    fn negation(&mut self, commas: Commas) -> Result<Node> {
        let offset = self.lexer.offset;
        let formula = if self.lexer.eat("not")? {
            self.nested(|parser| parser.negation(commas))?.into_formula()?.negated()
        } else if self.lexer.eat("exists")? {
            self.quantified()?
        } else {
            return self.comparisons(commas);
        };
        Ok(Node(offset, Content::Formula(formula)))
    }

    /// `exists a, b = value : formula`, with or without parentheses around all after `exists`.
    fn quantified(&mut self) -> Result<Formula> {
        let is_enclosed = self.lexer.eat("(")?;
        let (scope, first) = (self.scope.len(), self.variables);
        let mut body = Formula::TRUE;
        loop {
            let (name, variable) = (self.lexer.expect_name()?, self.new_variable()?);
            if self.lexer.eat("=")? {
                let value = self.sum()?.into_operand()?;
                body =
                    body.and(value.compare(Comparison::Equal, &Aff::of(variable.clone()).into())?);
            }
            self.scope.push((name, variable));
            if !self.lexer.eat(",")? {
                break;
            }
        }
        let variables = first..self.variables;
        self.lexer.expect(":")?;
        body = body.and(if is_enclosed { self.formula()? } else { self.open_body()? });
        if is_enclosed {
            self.lexer.expect(")")?;
        }
        self.scope.truncate(scope);
        self.variables = first;
        Ok(Formula::Exists(variables, Box::new(body)))
    }

    /// As in isl, a second `implies` lies outside an `exists` that has no parentheses.
    fn open_body(&mut self) -> Result<Formula> {
        self.nested(|parser| {
            let first = parser.disjunction(Commas::Join)?.into_formula()?;
            if !parser.lexer.eat("implies")? {
                return Ok(first);
            }
            Ok(Formula::Any(vec![
                first.negated(),
                parser.disjunction(Commas::Join)?.into_formula()?,
            ]))
        })
    }

    /// The comparison at hand, and whether it is lexicographic.
    fn comparison(&self) -> Option<(Comparison, bool)> {
        let Token::Symbol(symbol) = self.lexer.token else { return None };
        let comparison = match symbol {
            "<" | "<<" => Comparison::Less,
            "<=" | "<<=" => Comparison::LessEqual,
            "=" => Comparison::Equal,
            "!=" => Comparison::NotEqual,
            ">=" | ">>=" => Comparison::GreaterEqual,
            ">" | ">>" => Comparison::Greater,
            _ => return None,
        };
        Some((comparison, symbol.starts_with("<<") || symbol.starts_with(">>")))
    }

    fn list(&mut self, first: Node, commas: Commas) -> Result<Vec<Operand>> {
        let mut operands = vec![first.into_operand()?];
        while commas == Commas::Join && self.lexer.eat(",")? {
            operands.push(self.sum()?.into_operand()?);
        }
        Ok(operands)
    }

    fn comparisons(&mut self, commas: Commas) -> Result<Node> {
        let first = self.sum()?;
        if self.comparison().is_none() && !(commas == Commas::Join && self.lexer.is(",")) {
            return Ok(first);
        }
        let (offset, mut all) = (first.0, Formula::TRUE);
        let mut left = self.list(first, commas)?;
        if self.comparison().is_none() {
            return Err(self.lexer.unexpected("a comparison"));
        }
        while let Some((comparison, is_lexicographic)) = self.comparison() {
            let operator = self.lexer.offset;
            self.lexer.advance()?;
            let next = self.sum()?;
            let right = self.list(next, commas)?;
            if is_lexicographic {
                all = all.and(lexicographic(&left, comparison, &right).ok_or_else(|| {
                    Error::syntax(operator, "expected as many integer expressions on each side")
                })?);
            } else {
                for (a, b) in left.iter().flat_map(|a| right.iter().map(move |b| (a, b))) {
                    all = all.and(a.compare(comparison, b)?);
                }
            }
            left = right;
        }
        Ok(Node(offset, Content::Formula(all)))
    }

    fn sum(&mut self) -> Result<Node> {
        let mut sum = self.product()?;
        while let Token::Symbol(sign @ ("+" | "-")) = self.lexer.token {
            self.lexer.advance()?;
            let (offset, left) = (sum.0, sum.into_operand()?);
            let term = self.product()?.into_operand()?;
            let term = if sign == "-" { term.negated() } else { term };
            sum = Node(offset, Content::Operand(left.plus(term)?));
        }
        Ok(sum)
    }

    /// A sign belongs to a number that follows it, and otherwise to the whole product.
    fn product(&mut self) -> Result<Node> {
        let (offset, has_sign) = (self.lexer.offset, self.lexer.is("-") || self.lexer.is("+"));
        let sign = self.signs()?;
        let (inner, outer) = match self.lexer.token {
            Token::Number(_) => (sign, Int::ONE),
            _ => (Int::ONE, sign),
        };
        let mut product = self.multiple(&inner)?;
        while matches!(self.lexer.token, Token::Symbol("*" | "/" | "//" | "mod")) {
            product = self.operation(product)?;
        }
        if !has_sign {
            return Ok(product);
        }
        Ok(Node(offset, Content::Operand(product.into_operand()?.scaled(&outer, &Int::ONE))))
    }

    /// 1 or -1.
    pub fn signs(&mut self) -> Result<Int> {
        let mut sign = Int::ONE;
        while let Token::Symbol(symbol @ ("+" | "-")) = self.lexer.token {
            self.lexer.advance()?;
            sign = if symbol == "-" { -sign } else { sign };
        }
        Ok(sign)
    }

    /// A factor, or a number times a factor. That one takes the operators that isl gives it: one
    /// `mod`, or else products, a `/` and a `//`, in this order. `sign` is the number's.
    fn multiple(&mut self, sign: &Int) -> Result<Node> {
        let offset = self.lexer.offset;
        if !matches!(self.lexer.token, Token::Number(_)) {
            return self.factor();
        }
        let mut number = self.power()? * sign;
        if self.lexer.eat("*")? {
            number = number * self.signs()?;
        } else if !matches!(self.lexer.token, Token::Name(_) | Token::Symbol("(" | "[")) {
            return Ok(Node(offset, Content::Operand(Aff::constant(number).into())));
        }
        let mut factor = self.nested(|parser| parser.multiple(&Int::ONE))?;
        if self.lexer.is("mod") {
            factor = self.operation(factor)?;
        } else {
            while self.lexer.is("*") {
                factor = self.operation(factor)?;
            }
            for division in ["/", "//"] {
                if self.lexer.is(division) {
                    factor = self.operation(factor)?;
                }
            }
        }
        Ok(Node(offset, Content::Operand(factor.into_operand()?.scaled(&number, &Int::ONE))))
    }

    /// Applies the `*`, `/`, `//` or `mod` at hand.
    fn operation(&mut self, left: Node) -> Result<Node> {
        let (offset, operator, position) = (left.0, self.lexer.token, self.lexer.offset);
        self.lexer.advance()?;
        let (start, sign) = (self.lexer.offset, self.signs()?);
        let right = self.factor()?.into_operand()?.scaled(&sign, &Int::ONE);
        let divisor = |right| Node(start, Content::Operand(right)).into_divisor();
        let result = match operator {
            Token::Symbol("*") => multiply(left.into_operand()?, right, position)?,
            Token::Symbol("/") => left.into_operand()?.scaled(&Int::ONE, &divisor(right)?),
            Token::Symbol("//") => {
                left.into_dividend()?.scaled(&Int::ONE, &divisor(right)?).floor()
            }
            _ => left.into_dividend()?.modulo(&divisor(right)?),
        };
        Ok(Node(offset, Content::Operand(result)))
    }

    fn factor(&mut self) -> Result<Node> {
        let offset = self.lexer.offset;
        let operand = match self.lexer.token {
            Token::Number(_) => {
                let number = self.power()?;
                match self.lexer.token {
                    Token::Name(_) | Token::Symbol("(" | "[") => {
                        self.factor()?.into_operand()?.scaled(&number, &Int::ONE)
                    }
                    _ => Aff::constant(number).into(),
                }
            }
            Token::Name(name) => {
                self.lexer.advance()?;
                match self.lookup(name) {
                    Some(term) if !self.lexer.is("(") => Aff::of(term.clone()).into(),
                    _ if self.lexer.is("(") => self.call(name, offset)?,
                    _ => {
                        let advice = format!("write `[{name}] -> {{ ... }}` if it is a parameter");
                        return Err(Error::syntax(
                            offset,
                            format!("`{name}` is not declared; {advice}"),
                        ));
                    }
                }
            }
            Token::Symbol("(") => {
                self.lexer.advance()?;
                let Node(_, inner) = self.conditional(Commas::Join)?;
                self.lexer.expect(")")?;
                return Ok(Node(offset, inner));
            }
            Token::Symbol("[") => {
                self.lexer.advance()?;
                let inner = self.conditional(Commas::End)?.into_dividend()?;
                self.lexer.expect("]")?;
                inner.floor()
            }
            Token::Symbol(truth @ ("true" | "false")) => {
                self.lexer.advance()?;
                let formula =
                    if truth == "true" { Formula::TRUE } else { Formula::Any(Vec::new()) };
                return Ok(Node(offset, Content::Formula(formula)));
            }
            _ => return Err(self.lexer.unexpected("an expression")),
        };
        Ok(Node(offset, Content::Operand(operand)))
    }

    pub fn number(&mut self) -> Result<Int> {
        let Token::Number(digits) = self.lexer.token else {
            return Err(self.lexer.unexpected("a number"));
        };
        self.lexer.advance()?;
        digits.parse()
    }

    /// `2` or `2^31`. Several powers apply from left to right.
    fn power(&mut self) -> Result<Int> {
        let (base, mut exponent) = (self.number()?, Int::ONE);
        while self.lexer.eat("^")? {
            let offset = self.lexer.offset;
            exponent = exponent * self.number()?;
            if exponent > LARGEST_EXPONENT {
                return Err(Error::syntax(offset, "the exponent is too large"));
            }
        }
        match exponent.to_i64().unwrap_or_default() {
            1 => Ok(base),
            times => (0..times)
                .try_fold(Int::ONE, |power, _| crate::budget::spend(1).map(|()| power * &base)),
        }
    }

    fn call(&mut self, name: &str, offset: usize) -> Result<Operand> {
        self.lexer.expect("(")?;
        let first = self.conditional(Commas::End)?;
        let result = match name.to_ascii_lowercase().as_str() {
            "floor" => first.into_dividend()?.floor(),
            "ceil" => first.into_dividend()?.ceil(),
            function @ ("floord" | "ceild") => {
                self.lexer.expect(",")?;
                let divisor = self.conditional(Commas::End)?.into_divisor()?;
                let quotient = first.into_dividend()?.scaled(&Int::ONE, &divisor);
                if function == "floord" { quotient.floor() } else { quotient.ceil() }
            }
            function @ ("min" | "max") => {
                self.has_pieces = true;
                let mut operands = vec![first.into_operand()?];
                while self.lexer.eat(",")? {
                    operands.push(self.operand()?);
                }
                if function == "min" {
                    Operand::least(operands)
                } else {
                    Operand::greatest(operands)
                }?
            }
            _ => return Err(Error::syntax(offset, format!("there is no function `{name}`"))),
        };
        self.lexer.expect(")")?;
        Ok(result)
    }
}

fn multiply(left: Operand, right: Operand, offset: usize) -> Result<Operand> {
    match (left.as_constant(), right.as_constant()) {
        (Some((numerator, denominator)), _) => Ok(right.scaled(&numerator, &denominator)),
        (_, Some((numerator, denominator))) => Ok(left.scaled(&numerator, &denominator)),
        _ => {
            Err(Error::syntax(offset, "this product is not affine: one factor must be a constant"))
        }
    }
}

fn lexicographic(left: &[Operand], comparison: Comparison, right: &[Operand]) -> Option<Formula> {
    let plain = |list: &[Operand]| list.iter().map(|each| each.as_aff().cloned()).collect();
    let (left, right): (Option<Vec<Aff>>, Option<Vec<Aff>>) = (plain(left), plain(right));
    let (left, right) = (left?, right?);
    (left.len() == right.len()).then(|| Formula::of_cases(comparison.cases(&left, &right)))
}
