//! Writes quasi-polynomials as isl does: as a polynomial in the last factor, whose coefficients are
//! polynomials in the others. Parameters come first, then dimensions, then floors.

use std::fmt::{self, Debug, Display, Formatter};

use scoplab_lean::LeanSort;

use super::names::Names;
use super::print::{Group, braces, condition, head};
use crate::aff::Term;
use crate::count::Pieces;
use crate::{Aff, Int, Name, Polynomial, PwBound, PwPolynomial, Quantity, Rational, Side, Tuple};

struct Writer<'a> {
    parameters: &'a [Name],
    names: &'a Names,
}

impl Writer<'_> {
    fn rank(&self, term: &Term) -> (u8, usize) {
        match term {
            Term::Parameter(name) => {
                (0, self.parameters.iter().take_while(|it| *it != name).count())
            }
            Term::Dimension(position) => (1, *position),
            Term::Floor(floor) => (2, floor.denominator.to_i64().map_or(0, |it| it as usize)),
        }
    }

    fn polynomial(&self, value: &Polynomial) -> String {
        let Some(last) = value.factors().max_by_key(|term| (self.rank(term), *term)) else {
            return value.as_constant().unwrap_or(Rational::ZERO).to_string();
        };
        let mut terms = value.collected(std::slice::from_ref(last));
        terms.lean_sort_by_key(|(exponents, _)| exponents[0]);
        let mut out = String::new();
        for (exponents, coefficient) in &terms {
            let constant = coefficient.as_constant();
            let is_negative = constant.as_ref().is_some_and(|it| *it < Rational::ZERO);
            let size = if is_negative { &-coefficient } else { coefficient };
            push_sign(&mut out, is_negative);
            if exponents[0] == 0 || *size != Polynomial::one() {
                out += &self.polynomial(size);
                out += if exponents[0] > 0 { " * " } else { "" };
            }
            match exponents[0] {
                0 => {}
                1 => out += &self.term(last),
                exponent => out += &format!("{}^{exponent}", self.term(last)),
            }
        }
        if terms.len() > 1 { format!("({out})") } else { out }
    }

    fn term(&self, term: &Term) -> String {
        let mut out = String::new();
        match term {
            Term::Floor(floor) => {
                out =
                    format!("floor(({})/{})", self.numerator(&floor.numerator), floor.denominator);
            }
            plain => self.names.write(&mut out, &Aff::of(plain.clone())),
        }
        out
    }

    fn numerator(&self, aff: &Aff) -> String {
        let constant = Some(aff.constant_term()).filter(|it| !it.is_zero());
        let mut out = constant.map(Int::to_string).unwrap_or_default();
        let mut terms = aff.terms().to_vec();
        terms.lean_sort_by_key(|(term, _)| self.rank(term));
        for (term, factor) in terms {
            push_sign(&mut out, factor.is_negative());
            if !factor.is_unit() {
                out += &factor.abs().to_string();
                out += if matches!(term, Term::Floor(_)) { "*" } else { "" };
            }
            out += &self.term(&term);
        }
        out
    }
}

fn push_sign(out: &mut String, is_negative: bool) {
    out.push_str(match (out.is_empty(), is_negative) {
        (true, false) => "",
        (true, true) => "-",
        (false, false) => " + ",
        (false, true) => " - ",
    });
}

fn text<V>(pieces: &Pieces<V>, write: impl Fn(&Writer, &V) -> String) -> String {
    let parameters = &pieces.parameters;
    let group = |(set, value): &(crate::Set, V)| {
        let names = Names::new(parameters, &Tuple::none(), set.tuple());
        let arrow = if set.tuple().is_none() { "" } else { " -> " };
        let head = head(&set.space, &names, &[]) + arrow;
        let condition = |part| condition(&set.space, part, &names, &[], parameters);
        Group {
            head: head + &write(&Writer { parameters, names: &names }, value),
            conditions: set.parts().iter().map(condition).collect(),
        }
    };
    let text = braces(parameters, &Vec::from_iter(pieces.list.iter().map(group)));
    if pieces.list.is_empty() { text.replace("{ }", "{  }") } else { text }
}

impl Display for PwPolynomial {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        f.pad(&text(&self.0, |writer, value| match value {
            Quantity::Finite(value) => writer.polynomial(value),
            Quantity::Infinite => "infty".to_owned(),
        }))
    }
}

impl Display for PwBound {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let (name, infinity) =
            if self.side == Side::Upper { ("max", "infty") } else { ("min", "-infty") };
        f.pad(&text(&self.pieces, |writer, candidates| {
            let values = candidates.as_ref().map(|all| {
                let values =
                    all.iter().map(|it| writer.polynomial(&it.value.scaled(&self.side.sign())));
                values.collect::<Vec<_>>().join(", ")
            });
            format!("{name}({})", values.as_deref().unwrap_or(infinity))
        }))
    }
}

/// The bare expression, in dimensions `i0`, `i1` and so on.
impl Display for Polynomial {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        f.pad(&Writer { parameters: &[], names: &Names::default() }.polynomial(self))
    }
}

super::display::debug_as_display!(Polynomial, PwPolynomial, PwBound);
