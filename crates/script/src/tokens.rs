//! The words, numbers and affine expressions of one step or pragma.

use std::ops::Range;

use scoplab_presburger::{Aff, Int};

use super::fault::{Attempt, Fault};

/// The largest size, factor or shift, so that loop bounds stay far from overflow.
pub(crate) const LARGEST_NUMBER: i64 = 1 << 20;
const DEEPEST_EXPRESSION: usize = 16;

/// A position in a text. Commas count as white space.
#[derive(Clone)]
pub(crate) struct Tokens<'a> {
    text: &'a str,
    position: usize,
    /// The token that was taken last.
    previous: Range<usize>,
}

/// Gives the value of a name in an expression, or says why it has none.
pub(crate) type Scope<'s> = dyn Fn(&str) -> Result<Aff, String> + 's;

fn is_word_part(character: char) -> bool {
    character.is_alphanumeric() || "_$'@".contains(character)
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Tokens<'a> {
        Tokens { text, position: 0, previous: 0..0 }
    }

    /// Empty at the end.
    pub fn next_range(&self) -> Range<usize> {
        let is_blank = |character: char| character.is_whitespace() || character == ',';
        let rest = self.text[self.position..].trim_start_matches(is_blank);
        let length = match rest.chars().next() {
            None => return self.position..self.position,
            Some(first) if first.is_ascii_digit() => rest.find(|c: char| !c.is_ascii_digit()),
            Some(first) if is_word_part(first) => rest.find(|c| !is_word_part(c)),
            Some(symbol) => Some(symbol.len_utf8()),
        };
        let start = self.text.len() - rest.len();
        start..start + length.unwrap_or(rest.len())
    }

    /// Empty at the end.
    pub fn peek(&self) -> &'a str {
        &self.text[self.next_range()]
    }

    pub fn take(&mut self) -> &'a str {
        self.previous = self.next_range();
        self.position = self.previous.end;
        &self.text[self.previous.clone()]
    }

    pub fn accept(&mut self, token: &str) -> bool {
        let is_next = self.peek() == token;
        if is_next {
            self.take();
        }
        is_next
    }

    pub fn expect(&mut self, token: &str) -> Attempt<()> {
        if self.accept(token) { Ok(()) } else { self.expected(&format!("`{token}`")) }
    }

    pub fn is_at_end(&self) -> bool {
        self.peek().is_empty()
    }

    pub fn is_at_word(&self) -> bool {
        self.peek().starts_with(|first: char| is_word_part(first) && !first.is_ascii_digit())
    }

    pub fn is_at_number(&self) -> bool {
        self.peek().starts_with(|first: char| first.is_ascii_digit())
    }

    pub fn expected<T>(&self, what: &str) -> Attempt<T> {
        let message = match self.peek() {
            "" => format!("expected {what}"),
            found => format!("expected {what}, found `{found}`"),
        };
        let range = if self.is_at_end() { self.previous.clone() } else { self.next_range() };
        Err(Fault::Invalid(message, Some(range)))
    }

    /// A fault in the token that was taken last.
    pub fn reject<T>(&self, message: impl Into<String>) -> Attempt<T> {
        Err(Fault::Invalid(message.into(), Some(self.previous.clone())))
    }

    pub fn word(&mut self, what: &str) -> Attempt<&'a str> {
        if self.is_at_word() { Ok(self.take()) } else { self.expected(what) }
    }

    /// Words that are joined by hyphens.
    pub fn hyphenated(&mut self, what: &str) -> Attempt<&'a str> {
        let start = self.next_range().start;
        self.word(what)?;
        let rest = &self.text[self.position..];
        self.position += rest.find(|c| !is_word_part(c) && c != '-').unwrap_or(rest.len());
        self.previous = start..self.position;
        Ok(&self.text[start..self.position])
    }

    /// All that is left, and where it starts.
    pub fn rest(&mut self) -> (usize, &'a str) {
        let start = self.next_range().start;
        self.position = self.text.len();
        self.previous = start..self.position;
        (start, &self.text[start..])
    }

    /// A number from 1 to `most`.
    pub fn count(&mut self, what: &str, most: i64) -> Attempt<i64> {
        if !self.is_at_number() {
            return self.expected(what);
        }
        match self.take().parse() {
            Ok(count) if (1..=most).contains(&count) => Ok(count),
            _ => self.reject(format!("{what} must be from 1 to {most}")),
        }
    }

    /// Sums, products with a constant, and `/` and `%` by a positive one, which round down.
    pub fn expression(&mut self, scope: &Scope) -> Attempt<Aff> {
        self.sum(scope, 0)
    }

    fn is_after_comma(&self) -> bool {
        self.text[self.position..self.next_range().start].contains(',')
    }

    fn sum(&mut self, scope: &Scope, depth: usize) -> Attempt<Aff> {
        let mut sum = self.product(scope, depth)?;
        while matches!(self.peek(), "+" | "-") && !self.is_after_comma() {
            let sign = if self.take() == "+" { 1 } else { -1 };
            sum = sum + self.product(scope, depth)? * sign;
        }
        Ok(sum)
    }

    fn product(&mut self, scope: &Scope, mut depth: usize) -> Attempt<Aff> {
        let mut product = self.factor(scope, depth)?;
        while matches!(self.peek(), "*" | "/" | "%") {
            depth += 1;
            let operator = self.take();
            let right = self.factor(scope, depth)?;
            product = match (operator, product.as_constant(), right.as_constant()) {
                ("*", Some(factor), _) => &right * factor,
                ("*", _, Some(factor)) => &product * factor,
                ("*", ..) => return self.reject("one side of `*` must be a constant"),
                ("/", _, Some(divisor)) if divisor.is_positive() => product.floor_div(divisor),
                ("%", _, Some(divisor)) if divisor.is_positive() => product.modulo(divisor),
                _ => return self.reject("a divisor must be a positive constant"),
            };
        }
        Ok(product)
    }

    fn factor(&mut self, scope: &Scope, depth: usize) -> Attempt<Aff> {
        if depth > DEEPEST_EXPRESSION {
            return self.reject("the expression is nested too deeply");
        }
        if self.accept("-") {
            return Ok(-self.factor(scope, depth + 1)?);
        }
        // isl writes `floor(i/2)`, and division rounds down here anyway.
        let mut ahead = self.clone();
        if ahead.accept("floor") && ahead.peek() == "(" {
            self.take();
        }
        if self.accept("(") {
            let inner = self.sum(scope, depth + 1)?;
            self.expect(")")?;
            return Ok(inner);
        }
        if !self.is_at_number() {
            let name = self.word("a number or a name")?;
            return scope(name).or_else(|message| self.reject(message));
        }
        let value = match self.take().parse::<i64>() {
            Ok(value) if value <= LARGEST_NUMBER => Int::from(value),
            _ => return self.reject(format!("a number must be at most {LARGEST_NUMBER}")),
        };
        // `2i` is a product, as in isl's notation.
        if self.is_at_word() && self.next_range().start == self.position {
            return Ok(self.factor(scope, depth + 1)? * value);
        }
        Ok(Aff::constant(value))
    }
}
