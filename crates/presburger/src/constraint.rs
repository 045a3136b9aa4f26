//! Single conditions on expressions.

use crate::Aff;

/// `expression = 0` or `expression >= 0`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Constraint {
    pub expression: Aff,
    pub is_equality: bool,
}

impl Constraint {
    pub fn non_negative(expression: Aff) -> Constraint {
        Constraint { expression, is_equality: false }
    }

    pub fn zero(expression: Aff) -> Constraint {
        Constraint { expression, is_equality: true }
    }

    pub fn equal(left: &Aff, right: &Aff) -> Constraint {
        Constraint::zero(left - right)
    }

    pub fn less_equal(left: &Aff, right: &Aff) -> Constraint {
        Constraint::non_negative(right - left)
    }

    pub fn less(left: &Aff, right: &Aff) -> Constraint {
        Constraint::non_negative(right - left - 1)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Less,
    LessEqual,
    Equal,
    NotEqual,
    GreaterEqual,
    Greater,
}

impl Comparison {
    /// The disjoint cases in which two lists compare this way in lexicographic order.
    pub(crate) fn cases(self, left: &[Aff], right: &[Aff]) -> Vec<Vec<Constraint>> {
        use Comparison::*;
        let mut cases = Vec::new();
        let mut equal: Vec<Constraint> = Vec::new();
        for (index, (a, b)) in left.iter().zip(right).enumerate() {
            let may_tie = index + 1 == left.len() && matches!(self, LessEqual | GreaterEqual);
            let order = if may_tie { Constraint::less_equal } else { Constraint::less };
            let after_ties = |last| equal.iter().cloned().chain([last]).collect();
            if matches!(self, Less | LessEqual | NotEqual) {
                cases.push(after_ties(order(a, b)));
            }
            if matches!(self, Greater | GreaterEqual | NotEqual) {
                cases.push(after_ties(order(b, a)));
            }
            equal.push(Constraint::equal(a, b));
        }
        if self == Equal || left.is_empty() && matches!(self, LessEqual | GreaterEqual) {
            cases.push(equal);
        }
        cases
    }
}
