//! Leaves to the loops as written the sizes at which the new ones would lose.

use scoplab_presburger::{Aff, Constraint, Point, Tuple};

use crate::assumption::{Assumed, Test};
use crate::{Assumption, AssumptionKind, Scop};

impl Scop {
    /// The check then fails where one of these upper bounds holds. The model's context stays, since
    /// the new loops are right at any size.
    pub fn exclude_sizes(&mut self, too_small: &[Constraint]) {
        let (kind, span) = (AssumptionKind::LargeEnough, self.span);
        for bound in too_small {
            let implies = |other: &Constraint| {
                (&other.expression - &bound.expression).as_constant().is_some_and(|it| *it >= 0)
            };
            if self.size_bounds().any(implies) {
                continue;
            }
            let greatest = bound.expression.constant_term();
            let size = Aff::constant(greatest) - &bound.expression;
            let condition = format!("{} > {greatest}", size.to_text(&Tuple::anonymous(0)));
            let claim = self.in_source_terms(&format!("`{condition}`"));
            self.assumptions.push(Assumption { kind, condition, claim, span });
            let test = Test::Never(vec![vec![bound.clone()]]);
            self.added_tests.push(Assumed { kind, test, span });
        }
    }

    /// Whether these sizes are left to the loops as written.
    pub fn excludes(&self, sizes: &Point) -> bool {
        let holds = |bound: &Constraint| bound.expression.evaluate(sizes).is_ok_and(|it| it >= 0);
        self.size_bounds().any(holds)
    }

    /// The largest that the sizes of a bound can all be.
    pub(crate) fn largest_excluded(&self) -> u8 {
        let each = |bound: &Constraint| {
            let sizes = bound.expression.parameters().len().max(1) as i64;
            (bound.expression.constant_term().to_i64().unwrap_or(0) / sizes).clamp(0, 255) as u8
        };
        self.size_bounds().map(each).max().unwrap_or(0)
    }

    fn size_bounds(&self) -> impl Iterator<Item = &Constraint> {
        self.added_tests.iter().filter_map(|it| match (it.kind, &it.test) {
            (AssumptionKind::LargeEnough, Test::Never(cases)) => cases.first()?.first(),
            _ => None,
        })
    }

    pub fn excludes_sizes(&self) -> bool {
        self.assumptions.iter().any(|it| it.kind == AssumptionKind::LargeEnough)
    }
}
