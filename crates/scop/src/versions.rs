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
        self.added_tests.iter().any(|it| match (it.kind, &it.test) {
            (AssumptionKind::LargeEnough, Test::Never(cases)) => {
                cases.iter().any(|case| case.iter().all(holds))
            }
            _ => false,
        })
    }

    pub fn excludes_sizes(&self) -> bool {
        self.assumptions.iter().any(|it| it.kind == AssumptionKind::LargeEnough)
    }
}
