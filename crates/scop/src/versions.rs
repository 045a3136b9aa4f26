//! Leaves to the loops as written the sizes at which the new ones would lose.

use scoplab_presburger::{Aff, Constraint, Tuple};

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

    pub fn excludes_sizes(&self) -> bool {
        self.assumptions.iter().any(|it| it.kind == AssumptionKind::LargeEnough)
    }
}
