//! What a random formula means, worked out without the library.

use super::random::{Disjunct, Formula, RADIUS, Sum, Term};

impl Sum {
    fn value(&self, point: &[i64]) -> i64 {
        let value = |term: &Term| match term {
            Term::Variable(index) => point[*index],
            Term::Floor(inner, divisor) => inner.value(point).div_euclid(*divisor),
            Term::Modulo(inner, divisor) => inner.value(point).rem_euclid(*divisor),
        };
        self.constant + self.terms.iter().map(|(factor, term)| factor * value(term)).sum::<i64>()
    }
}

impl Formula {
    /// For a point within the radius.
    pub fn holds(&self, point: &[i64]) -> bool {
        self.disjuncts.iter().any(|Disjunct { quantified, constraints }| {
            window(*quantified).any(|witness| {
                let all = [point, &witness].concat();
                constraints.iter().all(|(sum, is_equality)| match sum.value(&all) {
                    0 => true,
                    value => value > 0 && !is_equality,
                })
            })
        })
    }
}

/// All points within the radius, in lexicographic order.
pub fn window(length: usize) -> impl Iterator<Item = Vec<i64>> {
    let side = 2 * RADIUS + 1;
    (0..side.pow(length as u32)).map(move |index| {
        (0..length as u32).rev().map(|place| index / side.pow(place) % side - RADIUS).collect()
    })
}
