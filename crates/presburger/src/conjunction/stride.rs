//! The step between the values of one variable, as far as the equalities tell.

use super::Conjunction;
use crate::Int;
use crate::row::Row;
use crate::solver::lattice::isolate;

/// A variable is `offset / denominator` plus a multiple of `stride`; the quotient is exact.
pub(crate) struct Progression {
    /// Zero if the earlier variables leave one value only.
    pub stride: Int,
    pub offset: Row,
    pub denominator: Int,
}

impl Conjunction {
    /// The offset is in terms of the earlier columns and their divisions.
    pub fn progression(&self, column: usize) -> Progression {
        let is_given = self.functions_of(column);
        // Solve the equalities for the other variables, keeping track of the wanted one.
        let (mut value, mut denominator) = (Row::unit(column), Int::ONE);
        let mut equalities = self.system.equalities.clone();
        while let Some(mut equality) = equalities.pop() {
            let shear = |column, offset: &Row| {
                equalities.iter_mut().chain([&mut value]).for_each(|row| row.shear(column, offset));
            };
            let Some(solved) = isolate(&mut equality, |k| !is_given[k], shear) else { continue };
            equalities.iter_mut().for_each(|row| row.eliminate(solved, &equality));
            let size = equality.get(solved).abs();
            value.combine(
                &size,
                &(value.get(solved) * -i64::from(equality.sign(solved))),
                &equality,
            );
            denominator = denominator * size;
        }
        let mut stride = Int::ZERO;
        for free in (0..self.width()).filter(|&other| !is_given[other]) {
            stride = stride.gcd(&value.get(free).floor_div(&denominator));
            value.set(free, Int::ZERO);
        }
        if !stride.is_zero() {
            let period = &stride * &denominator;
            let reduce = |(k, entry): (usize, Int)| match k {
                0 => entry.modulo(&period),
                _ => &entry - entry.round_div(&period) * &period,
            };
            value = value.entries().enumerate().map(reduce).collect();
        }
        Progression { stride, offset: value, denominator }
    }
}
