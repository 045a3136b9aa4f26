//! What a nest must keep to after every step, so that the code for it can be generated and its loop
//! bounds cannot overflow.

use scoplab_polyhedral::tree::{Execution, Member, RegisterAxis};
use scoplab_presburger::{Aff, Int};

use super::Stage;
use super::fault::{Attempt, invalid};
use super::nest::{Path, runs};

const DEEPEST_NEST: usize = 24;
const MOST_EXTRA_COPIES: usize = 256;
/// Of a body, by all the unrolled loops around it.
const MOST_REPEATS: i64 = 1024;
const LARGEST_COEFFICIENT: i64 = 1 << 20;
const LARGEST_CONSTANT: i64 = 1 << 31;
const DEEPEST_FLOORS: usize = 4;

impl Stage {
    pub(crate) fn check_limits(&self) -> Attempt<()> {
        if runs(&self.nest.body).len() > self.model.statements.len() + MOST_EXTRA_COPIES {
            return invalid(format!("this makes over {MOST_EXTRA_COPIES} copies of statements"));
        }
        self.nest.loops().iter().try_for_each(|path| self.check_loop(path))
    }

    fn check_loop(&self, path: &Path) -> Attempt<()> {
        let member = self.nest.member(path);
        let around = self.nest.loops_around(path);
        let around: Vec<&Member> = around.iter().map(|outer| self.nest.member(outer)).collect();
        let source_depth = member.schedule.keys().map(|&id| self.model[id].depth()).max();
        if around.len() >= DEEPEST_NEST.max(source_depth.unwrap_or(0)) {
            return invalid(format!("this nests more than {DEEPEST_NEST} loops"));
        }
        if !member.schedule.values().all(|row| is_small(row, DEEPEST_FLOORS)) {
            return invalid(format!("the formula of loop {} grows too large", member.name));
        }
        if around.iter().chain([&member]).map(|m| repeats(m)).fold(1, i64::saturating_mul)
            > MOST_REPEATS
        {
            return invalid(format!("this unrolls a body more than {MOST_REPEATS} times"));
        }
        let is_vector = |member: &Member| matches!(member.execution, Execution::Vector { .. });
        let has_threads = |member: &Member| member.execution == Execution::Threads;
        let excludes = |outer: &&&Member| {
            is_vector(outer) && (is_vector(member) || has_threads(member))
                || has_threads(outer)
                    && has_threads(member)
                    && outer.grid_axis.and(member.grid_axis).is_none()
        };
        if let Some(outer) = around.iter().find(excludes) {
            let how = |member| if is_vector(member) { "vector" } else { "parallel" };
            return invalid(format!(
                "the {} loop {} cannot lie inside the {} loop {}",
                how(member),
                member.name,
                how(outer),
                outer.name
            ));
        }
        match member.schedule.keys().find(|&&id| self.model[id].work.scalar_only) {
            Some(&id) if is_vector(member) => {
                invalid(format!("{} cannot run in vector lanes", self.model[id].name()))
            }
            _ => Ok(()),
        }
    }
}

fn repeats(member: &Member) -> i64 {
    match (member.execution, member.register_axis) {
        (Execution::Unrolled { times }, _) => times.into(),
        (_, Some(RegisterAxis::Unrolled)) => member.tile_size.unwrap_or(1),
        _ => 1,
    }
}

fn is_small(row: &Aff, floors: usize) -> bool {
    let fits = |factor: &Int| factor.abs() <= LARGEST_COEFFICIENT;
    row.constant_term().abs() <= LARGEST_CONSTANT
        && row.dimension_terms().all(|(_, factor)| fits(factor))
        && row.parameter_terms().all(|(_, factor)| fits(factor))
        && row.floor_terms().all(|(floor, factor)| {
            fits(factor)
                && floor.denominator <= LARGEST_CONSTANT
                && floors > 0
                && is_small(&floor.numerator, floors - 1)
        })
}
