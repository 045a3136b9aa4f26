//! Reads piecewise quasi-polynomials and bounds.
//!
//! ```text
//! element = [ tuple "->" ] ( value | ( "max" | "min" ) "(" value { "," value } ")" ) [ ":" formula ]
//! value   = "infty" | product { ( "+" | "-" ) product }
//! product = { "+" | "-" } factor { [ "*" ] factor | "/" number }
//! factor  = ( number | name | "(" value ")" | floor ) [ "^" number ] [ "mod" number ]
//! ```

use std::str::FromStr;

use super::lexer::{Lexer, Token};
use super::parser::{self, Parser};
use crate::count::Pieces;
use crate::{Error, Int, Polynomial, PwBound, PwPolynomial, Quantity, Rational, Result, Side};

const LARGEST_EXPONENT: i64 = 256;

/// A text in braces whose elements have numbers as their values.
#[derive(Clone, Debug)]
pub enum Amounts {
    Polynomial(PwPolynomial),
    Bound(PwBound),
}

impl Amounts {
    /// Reads up to the closing brace, and tells how many bytes that took. As in isl, the values of
    /// elements that overlap add up.
    pub fn parse_prefix(text: &str) -> Result<(Amounts, usize)> {
        let mut values = Vec::new();
        let mut read = |parser: &mut Parser| parser.amounts().map(|it| values.push(it));
        let parsed = parser::parse_with(text, Some(&mut read))?;
        let mut all = match values.first() {
            Some(&(Some(side), _)) => {
                Amounts::Bound(PwBound { side, pieces: Pieces::new(parsed.parameters) })
            }
            _ => Amounts::Polynomial(PwPolynomial(Pieces::new(parsed.parameters))),
        };
        for (element, (side, mut values)) in parsed.elements.into_iter().zip(values) {
            let offset = element.offset;
            let set = element.into_relation()?;
            match &mut all {
                Amounts::Bound(bound) if side == Some(bound.side) => {
                    bound.add_values(set, &values)?
                }
                Amounts::Polynomial(sum) if side.is_none() => {
                    sum.add_pieces(vec![(set, values.remove(0))])?;
                }
                _ => {
                    return Err(Error::syntax(
                        offset,
                        "either all elements have `max`, or all `min`, or none",
                    ));
                }
            }
        }
        if let Amounts::Polynomial(sum) = &mut all {
            *sum = sum.coalesce()?;
        }
        Ok((all, parsed.length))
    }
}

impl FromStr for PwPolynomial {
    type Err = Error;
    fn from_str(text: &str) -> Result<Self> {
        let (Amounts::Polynomial(polynomial), length) = Amounts::parse_prefix(text)? else {
            return Err(Error::syntax(0, "expected a polynomial, found a bound"));
        };
        Lexer::at(text, length)?.expect_end()?;
        Ok(polynomial)
    }
}

impl Parser<'_> {
    fn amounts(&mut self) -> Result<(Option<Side>, Vec<Quantity>)> {
        let side = match (self.lexer.token, self.lexer.peek()?) {
            (Token::Name("max"), Token::Symbol("(")) => Side::Upper,
            (Token::Name("min"), Token::Symbol("(")) => Side::Lower,
            _ => return Ok((None, vec![self.quantity(Side::Upper)?])),
        };
        self.lexer.advance()?;
        let mut values = Vec::new();
        while self.lexer.eat(if values.is_empty() { "(" } else { "," })? {
            values.push(self.quantity(side)?);
        }
        self.lexer.expect(")")?;
        Ok((Some(side), values))
    }

    /// It may be infinite on one side.
    fn quantity(&mut self, side: Side) -> Result<Quantity> {
        let mut after = self.lexer.clone();
        if (side == Side::Upper || after.eat("-")?) && after.token == Token::Name("infty") {
            self.lexer = after;
            return self.lexer.advance().map(|()| Quantity::Infinite);
        }
        self.polynomial().map(Quantity::Finite)
    }

    fn polynomial(&mut self) -> Result<Polynomial> {
        let mut sum = self.monomial()?;
        while self.lexer.is("+") || self.lexer.is("-") {
            sum.add_multiple(&Rational::ONE, &self.monomial()?);
        }
        Ok(sum)
    }

    fn monomial(&mut self) -> Result<Polynomial> {
        let mut product = Polynomial::one();
        loop {
            let sign = self.signs()?;
            let mut is_number = matches!(self.lexer.token, Token::Number(_));
            product = product.times(&self.polynomial_factor()?)?.scaled(&sign.into());
            while self.lexer.eat("/")? {
                product = product.scaled(&Rational::new(1, self.positive("the divisor")?));
                is_number = true;
            }
            let is_factor = matches!(self.lexer.token, Token::Name(_) | Token::Symbol("(" | "["));
            if !(is_number && is_factor || self.lexer.eat("*")?) {
                return Ok(product);
            }
        }
    }

    fn positive(&mut self, role: &str) -> Result<Int> {
        let offset = self.lexer.offset;
        let number = Some(self.number()?).filter(Int::is_positive);
        number.ok_or_else(|| Error::syntax(offset, format!("{role} must be a positive integer")))
    }

    fn polynomial_factor(&mut self) -> Result<Polynomial> {
        let start = self.lexer.offset;
        let mut value = if matches!(self.lexer.token, Token::Number(_)) {
            Polynomial::constant(self.number()?)
        } else if self.lexer.eat("(")? {
            let inner = self.nested(Parser::polynomial)?;
            self.lexer.expect(")")?;
            inner
        } else {
            let operand = self.simple_operand()?;
            let refusal = || {
                Error::syntax(start, "a polynomial has one formula; write an element for each case")
            };
            Polynomial::from(operand.as_aff().ok_or_else(refusal)?)
        };
        if self.lexer.eat("^")? {
            let offset = self.lexer.offset;
            let exponent = self.number()?.to_i64().filter(|it| *it <= LARGEST_EXPONENT);
            let exponent =
                exponent.ok_or_else(|| Error::syntax(offset, "the exponent is too large"))?;
            value = value.power(exponent as u32)?;
        }
        if self.lexer.eat("mod")? {
            let Some((dividend, _)) = value.as_affine().filter(|it| it.1.is_one()) else {
                return Err(Error::syntax(start, "`mod` takes an affine expression of integers"));
            };
            value = Polynomial::from(&dividend.modulo(self.positive("the divisor")?));
        }
        Ok(value)
    }
}
