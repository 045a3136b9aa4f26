//! Conditions and expressions from sets and piecewise functions.

use scoplab_presburger::{Aff, Comparison, Error, PwAff, Result, Set};

use super::{Condition, Expr};

impl Condition {
    /// A condition that agrees with `set` wherever `context`, a set of parameters, holds.
    pub fn of(set: &Set, context: &Set) -> Result<Condition> {
        let simple = set.coalesce()?.gist_params(context)?.coalesce()?;
        let alternatives = simple.disjuncts()?.iter().map(|part| part.constraints()).collect();
        Ok(Condition { alternatives })
    }
}

impl Expr {
    /// An expression that agrees with `function` wherever that is defined and `context` holds.
    /// Elsewhere its value is arbitrary.
    pub fn of(function: &PwAff, context: &Set) -> Result<Expr> {
        let function = function.intersect_params(context)?.coalesce()?;
        let mut pieces = Vec::new();
        for piece in function.pieces() {
            if !piece.0.is_empty()? {
                pieces.push(piece);
            }
        }
        let Some((last, others)) = pieces.split_last() else {
            return Ok(Expr::Affine(Aff::constant(0)));
        };
        let values = || pieces.iter().map(|(_, value)| Expr::Affine(value.clone())).collect();
        if each_wins(&pieces, Comparison::LessEqual)? {
            return Expr::min(values()).ok_or(Error::Unbounded);
        }
        if each_wins(&pieces, Comparison::GreaterEqual)? {
            return Expr::max(values()).ok_or(Error::Unbounded);
        }
        let mut result = Expr::Affine(last.1.clone());
        let mut remaining = last.0.clone();
        for (set, value) in others.iter().rev() {
            remaining = remaining.union(set)?.coalesce()?;
            let condition = Condition::of(&set.gist(&remaining)?, context)?;
            let value = Expr::Affine(value.clone());
            result = Expr::Select(condition, Box::new(value), Box::new(result));
        }
        Ok(result)
    }

    /// The least of some expressions, or `None` if there are none.
    pub fn min(operands: Vec<Expr>) -> Option<Expr> {
        extremum(operands, Expr::Min)
    }

    pub fn max(operands: Vec<Expr>) -> Option<Expr> {
        extremum(operands, Expr::Max)
    }
}

fn extremum(operands: Vec<Expr>, combine: fn(Vec<Expr>) -> Expr) -> Option<Expr> {
    let mut distinct = Vec::new();
    for operand in operands {
        if !distinct.contains(&operand) {
            distinct.push(operand);
        }
    }
    if distinct.len() > 1 { Some(combine(distinct)) } else { distinct.pop() }
}

/// Whether each piece's value compares like this to all the others throughout the piece.
fn each_wins(pieces: &[&(Set, Aff)], comparison: Comparison) -> Result<bool> {
    for (set, value) in pieces {
        let own = PwAff::on(set.clone(), value.clone());
        for (_, other) in pieces.iter().filter(|(_, other)| other != value) {
            let wins = own.compare(comparison, &PwAff::on(set.clone(), other.clone()))?;
            if !set.is_subset(&wins)? {
                return Ok(false);
            }
        }
    }
    Ok(true)
}
