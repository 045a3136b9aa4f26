//! Names for the variables of a printed text, and expressions written with them.

use std::fmt::Write;

use super::lexer::is_keyword;
use crate::aff::Term;
use crate::{Aff, Floor, Int, Name, Tuple};

/// A distinct name for each dimension.
#[derive(Clone, Default)]
pub(super) struct Names {
    dimensions: Vec<String>,
}

impl Names {
    /// Unnamed inputs and set dimensions are `i0`, `i1`; unnamed outputs are `o0`, `o1`.
    pub fn new(parameters: &[Name], domain: &Tuple, range: &Tuple) -> Names {
        let mut names = Names::default();
        for (tuple, prefix) in [(domain, 'i'), (range, if domain.is_none() { 'i' } else { 'o' })] {
            for (position, name) in tuple.dimensions().iter().enumerate() {
                let name =
                    name.as_deref().map_or_else(|| format!("{prefix}{position}"), String::from);
                names.push(name, parameters);
            }
        }
        names
    }

    pub fn push(&mut self, mut name: String, parameters: &[Name]) {
        while is_keyword(&name)
            || self.dimensions.contains(&name)
            || parameters.iter().any(|parameter| **parameter == name)
        {
            name.push('\'');
        }
        self.dimensions.push(name);
    }

    pub fn write_dimension(&self, out: &mut String, position: usize) {
        match self.dimensions.get(position) {
            Some(name) => out.push_str(name),
            None => write_number(out, "i", &position.into()),
        }
    }

    /// `entry` writes each dimension, counted from `first`.
    pub fn write_tuple(
        out: &mut String,
        tuple: &Tuple,
        first: usize,
        entry: &dyn Fn(&mut String, usize),
    ) {
        if tuple.is_none() {
            return;
        }
        out.push_str(tuple.name().unwrap_or_default());
        out.push('[');
        if let Some((left, right)) = tuple.as_pair() {
            Names::write_tuple(out, left, first, entry);
            out.push_str(" -> ");
            Names::write_tuple(out, right, first + left.len(), entry);
        } else {
            for position in 0..tuple.len() {
                out.push_str(if position > 0 { ", " } else { "" });
                entry(out, first + position);
            }
        }
        out.push(']');
    }

    /// Positive terms come first and the constant last: `n - i - 1`. Where `x - d floor(x/d)` is
    /// part of it, that is written `x mod d`.
    pub fn write(&self, out: &mut String, aff: &Aff) {
        let start = out.len();
        let (rest, remainders) = split_remainders(aff);
        let rest = rest.as_ref().unwrap_or(aff);
        let constant = rest.constant_term();
        let leads = constant.is_positive()
            && rest.terms().iter().all(|(_, factor)| factor.is_negative())
            && remainders.iter().all(|(_, factor)| factor.is_negative());
        if leads {
            write_number(out, "", constant);
        }
        let is_alone = remainders.len() == 1 && rest.as_constant().is_some_and(Int::is_zero);
        for sign in [1, -1] {
            for (term, factor) in rest.terms().iter().filter(|(_, f)| f.signum() == sign) {
                write_factor(out, start, factor, matches!(term, Term::Floor(_)));
                self.write_term(out, term);
            }
            for (floor, factor) in remainders.iter().filter(|(_, f)| f.signum() == sign) {
                let is_bare = is_alone && factor.is_one();
                write_factor(out, start, factor, true);
                out.push_str(if is_bare { "" } else { "(" });
                self.write_dividend(out, &floor.numerator);
                write_number(out, " mod ", &floor.denominator);
                out.push_str(if is_bare { "" } else { ")" });
            }
        }
        if out.len() == start {
            write_number(out, "", constant);
        } else if !leads && !constant.is_zero() {
            write_number(out, if constant.is_negative() { " - " } else { " + " }, &constant.abs());
        }
    }

    fn write_term(&self, out: &mut String, term: &Term) {
        match term {
            Term::Dimension(position) => self.write_dimension(out, *position),
            Term::Parameter(name) => out.push_str(name),
            Term::Floor(floor) => {
                out.push_str("floor(");
                self.write_dividend(out, &floor.numerator);
                write_number(out, "/", &floor.denominator);
                out.push(')');
            }
        }
    }

    fn write_dividend(&self, out: &mut String, aff: &Aff) {
        match aff.terms() {
            [(term, factor)] if factor.is_one() && aff.constant_term().is_zero() => {
                self.write_term(out, term);
            }
            _ => {
                out.push('(');
                self.write(out, aff);
                out.push(')');
            }
        }
    }
}

/// The multiples of remainders that make an expression shorter, and what is left if there are any.
pub(super) fn split_remainders(aff: &Aff) -> (Option<Aff>, Vec<(Floor, Int)>) {
    let (mut rest, mut remainders) = (None::<Aff>, Vec::new());
    for (term, _) in aff.terms().iter().rev() {
        let current = rest.as_ref().unwrap_or(aff);
        let Term::Floor(floor) = term else { break };
        let Some((_, factor)) = current.terms().iter().find(|(own, _)| own == term) else {
            continue;
        };
        if factor.is_multiple_of(&floor.denominator) {
            let multiple = -factor.floor_div(&floor.denominator);
            let remainder = &floor.numerator - Aff::of(term.clone()) * &floor.denominator;
            let shorter = current.plus_multiple(&-&multiple, &remainder);
            if shorter.terms().len() + remainder.terms().len() <= current.terms().len() {
                remainders.push(((**floor).clone(), multiple));
                rest = Some(shorter);
            }
        }
    }
    (rest, remainders)
}

/// The sign and the size of a term of the sum that began at `start`.
fn write_factor(out: &mut String, start: usize, factor: &Int, needs_star: bool) {
    out.push_str(match (out.len() == start, factor.is_negative()) {
        (true, false) => "",
        (true, true) => "-",
        (false, false) => " + ",
        (false, true) => " - ",
    });
    if !factor.is_unit() {
        write_number(out, "", &factor.abs());
        out.push_str(if needs_star { "*" } else { "" });
    }
}

fn write_number(out: &mut String, prefix: &str, number: &Int) {
    out.push_str(prefix);
    write!(out, "{number}").expect("writing to a string succeeds");
}
