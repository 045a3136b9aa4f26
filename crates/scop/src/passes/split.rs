//! Splits the border off a statement that treats the edges of an array apart, by clamping a
//! subscript or by a condition around an access. The interior is then a plain nest, which can be tiled
//! and vectorized like any other.

use scoplab_ir::visit::{VisitorMut, walk_expr_mut};
use scoplab_ir::{Expr, ExprKind, VarId};
use scoplab_polyhedral::model::StatementId;
use scoplab_presburger::{Aff, Map, Result, Set};

use super::Counts;
use crate::Scop;
use crate::code::{Code, Elements};
use crate::symbolic::sets::simplified;

/// A border in more parts than this would take long to schedule.
const MAX_BORDER_PARTS: usize = 6;

struct Split {
    interior: Set,
    border: Set,
    /// Several of its instances update one element.
    has_window: bool,
    /// The accesses that have one formula in the interior.
    subscripts: Vec<(VarId, Vec<Aff>)>,
    /// The accesses under an affine condition that holds throughout the interior.
    reached: Vec<VarId>,
}

pub fn run(scop: &mut Scop) -> Result<Counts> {
    let mut count = 0;
    let mut splits = Vec::new();
    for id in scop.model.statement_ids() {
        splits.extend(split(scop, id)?.map(|it| (id, it)));
    }
    let is_one_body = |a: &(StatementId, Split), b: &(StatementId, Split)| {
        scop.model[a.0].loops == scop.model[b.0].loops && !a.1.has_window && !b.1.has_window
    };
    splits.chunk_by_mut(is_one_body).try_for_each(|body| share_interior(scop, body))?;
    for (id, Split { interior, border, subscripts, reached, .. }) in splits.into_iter().rev() {
        if !border.is_plainly_empty() {
            scop.add_twin(id, &border)?;
            scop.model[StatementId(id.0 + 1)].is_border = true;
        }
        scop.model[id].domain = interior;
        let code = scop.code_mut(id);
        let mut statements = std::mem::take(&mut code.statements);
        TakenArms { code, reached: &reached }.block(&mut statements);
        code.statements = statements;
        for (operand, element) in subscripts {
            code.reference_mut(operand)
                .into_iter()
                .for_each(|reference| reference.elements = Elements::Exact(element.clone()));
        }
        for operand in reached {
            code.reference_mut(operand).into_iter().for_each(|reference| reference.guard = None);
        }
        scop.describe(id)?;
        count += 1;
    }
    scop.describe_order();
    Ok(vec![("statements split", count)])
}

/// Gives the statements of one body the same interior, so that they can stay in one plain loop.
fn share_interior(scop: &Scop, body: &mut [(StatementId, Split)]) -> Result<()> {
    let [(first, own), others @ ..] = &*body else { return Ok(()) };
    let (domain, mut interior) = (&scop.model[*first].domain, own.interior.clone());
    for (id, other) in others {
        if !scop.model[*id].domain.with_tuple(domain.tuple().clone()).is_equal(domain)? {
            return Ok(());
        }
        interior = interior.intersect(&other.interior.with_tuple(domain.tuple().clone()))?;
    }
    if others.is_empty() || interior.is_empty()? || equalities(&interior)? > equalities(domain)? {
        return Ok(());
    }
    let (interior, border) = (simplified(&interior)?, simplified(&domain.subtract(&interior)?)?);
    for (id, split) in body.iter_mut().filter(|_| border.disjunct_count() <= MAX_BORDER_PARTS) {
        [split.interior, split.border] =
            [&interior, &border].map(|it| it.with_tuple(scop.model[*id].tuple().clone()));
    }
    Ok(())
}

fn split(scop: &Scop, id: StatementId) -> Result<Option<Split>> {
    let statement = &scop.model[id];
    let (domain, depth) = (&statement.domain, statement.depth());
    let writes = || statement.accesses.iter().filter(|access| access.is_write());
    let selects = |dimension: &usize| {
        writes()
            .flat_map(|write| write.subscripts.iter().flatten())
            .any(|aff| aff.involves_dimension(*dimension))
    };
    let (outer, window): (Vec<usize>, Vec<usize>) = (0..depth).partition(selects);
    if outer.is_empty() {
        return Ok(None);
    }

    let (mut interior, mut subscripts, mut reached) = (domain.clone(), Vec::new(), Vec::new());
    for ((used, reference), access) in
        scop.code(id).references().into_iter().zip(&statement.accesses)
    {
        if let Some(guard) = &reference.guard {
            let inside = interior.intersect(&guard.with_tuple(domain.tuple().clone()))?;
            if inside.is_empty()? || equalities(&inside)? > equalities(&interior)? {
                continue;
            }
            interior = inside;
            reached.push(used.operand);
        }
        if matches!(reference.elements, Elements::Piecewise(_)) {
            let Some((part, element)) = main_case(&access.relation, &interior)? else {
                return Ok(None);
            };
            interior = interior.intersect(&part)?;
            subscripts.push((used.operand, element));
        }
    }
    if subscripts.is_empty() && reached.is_empty() {
        return Ok(None);
    }
    // All the updates of one element stay on one side.
    let missing = domain.subtract(&interior)?;
    let touched =
        window.iter().fold(missing, |set, &dimension| set.eliminate(dimension..dimension + 1));
    let interior = simplified(&domain.subtract(&touched.coalesce()?)?)?;
    let border = simplified(&domain.subtract(&interior)?)?;
    let is_simple = interior.disjunct_count() == 1 && border.disjunct_count() <= MAX_BORDER_PARTS;
    Ok(is_simple.then_some(Split {
        interior,
        border,
        has_window: !window.is_empty(),
        subscripts,
        reached,
    }))
}

fn equalities(set: &Set) -> Result<usize> {
    Ok(set.affine_hull()?.constraints().len())
}

/// The case of an access that applies on most of a domain. A clamped subscript follows its
/// iterators there, and stands still outside.
fn main_case(relation: &Map, domain: &Set) -> Result<Option<(Set, Vec<Aff>)>> {
    let mut cases = Vec::new();
    for (part, element) in relation.to_function()?.coalesce()?.pieces() {
        let (inside, element) = (domain.intersect(part)?, element.outputs().to_vec());
        if !element.iter().any(Aff::has_floors) && !inside.is_empty()? {
            let mobility: usize = element.iter().map(|aff| aff.dimension_terms().count()).sum();
            cases.push(((equalities(&inside)?, usize::MAX - mobility), (part.clone(), element)));
        }
    }
    Ok(cases.into_iter().min_by_key(|(rank, _)| *rank).map(|(_, case)| case))
}

/// Replaces each `?:`, `&&` and `||` with an arm that every instance reaches.
struct TakenArms<'a> {
    code: &'a Code,
    reached: &'a [VarId],
}

impl VisitorMut for TakenArms<'_> {
    fn expr(&mut self, expr: &mut Expr) {
        walk_expr_mut(self, expr);
        let is_truth =
            |arm: &Expr| matches!(arm.kind, ExprKind::Compare(..) | ExprKind::Logical(..));
        let arms = match &expr.kind {
            ExprKind::Select(_, then, otherwise) => vec![then, otherwise],
            ExprKind::Logical(_, _, right) if is_truth(right) => vec![right],
            _ => return,
        };
        let is_sure = |operand: VarId| {
            self.reached.contains(&operand)
                && self.code.reference(operand).is_some_and(|read| !read.conditional)
        };
        let is_taken =
            |arm: &Expr| self.code.reads_in(arm).iter().any(|used| is_sure(used.operand));
        let taken = arms.into_iter().find(|arm| is_taken(arm)).cloned();
        if let Some(arm) = taken {
            *expr = *arm;
        }
    }
}
