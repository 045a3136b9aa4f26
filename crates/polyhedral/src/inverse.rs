//! Recovers a statement's iterators from the induction variables of the loops around it, by
//! Gauss-Jordan elimination over the integers.

use scoplab_presburger::{Aff, Int};

pub struct Inverse {
    /// Each iterator in terms of the induction variables. Where the schedule is not unimodular, it
    /// is right for those induction variable values that some instance has.
    pub iterators: Vec<Aff>,
    /// The iterators that the schedule leaves open. They count as further induction variables, in
    /// this order.
    pub open: Vec<usize>,
}

/// `sum factors[k] * iterator k = value`
struct Equation {
    factors: Vec<Int>,
    value: Aff,
}

impl Equation {
    /// Removes iterator `column`, in which `pivot` is positive.
    fn reduce(&mut self, pivot: &Equation, column: usize) {
        let (own, other) = (self.factors[column].clone(), &pivot.factors[column]);
        if own.is_zero() {
            return;
        }
        for (factor, pivot_factor) in self.factors.iter_mut().zip(&pivot.factors) {
            *factor = &*factor * other - pivot_factor * &own;
        }
        self.value = &self.value * other - &pivot.value * &own;
    }
}

/// Inverts `induction k = schedule[k](iterators)`, using the outermost induction variables that
/// suffice.
pub fn invert(schedule: &[Aff], iterator_count: usize) -> Inverse {
    let mut solved: Vec<Option<Equation>> = (0..iterator_count).map(|_| None).collect();
    for (induction, function) in schedule.iter().enumerate() {
        if !function.has_floors() {
            solve(&mut solved, function, induction);
        }
    }
    let open: Vec<usize> = (0..iterator_count).filter(|&k| solved[k].is_none()).collect();
    for (position, &iterator) in open.iter().enumerate() {
        solve(&mut solved, &Aff::dimension(iterator), schedule.len() + position);
    }
    let solved = solved.into_iter().flatten().enumerate();
    let iterators = solved.map(|(k, equation)| equation.value.floor_div(&equation.factors[k]));
    Inverse { iterators: iterators.collect(), open }
}

fn solve(solved: &mut [Option<Equation>], function: &Aff, induction: usize) {
    let offset = function.pullback(&vec![Aff::constant(0); solved.len()]);
    let mut equation = Equation {
        factors: (0..solved.len()).map(|k| function.dimension_coefficient(k)).collect(),
        value: Aff::dimension(induction) - offset,
    };
    for (column, pivot) in solved.iter().enumerate() {
        if let Some(pivot) = pivot {
            equation.reduce(pivot, column);
        }
    }
    let Some(column) = equation.factors.iter().rposition(|factor| !factor.is_zero()) else {
        return;
    };
    if equation.factors[column].is_negative() {
        equation.factors.iter_mut().for_each(|factor| *factor = -&*factor);
        equation.value = -equation.value;
    }
    solved.iter_mut().flatten().for_each(|other| other.reduce(&equation, column));
    solved[column] = Some(equation);
}
