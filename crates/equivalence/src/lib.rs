//! Decides whether two versions of a function do the same, for all sizes at once.
//!
//! Both are [extracted](extract) into one [model](model), whose loads are traced to their stores by
//! [dataflow](dataflow). The [prover](prove) then shows that each output is the same expression of
//! the inputs. Where it cannot, the sets on which it fails suggest inputs, and only the interpreter
//! may call the versions [different](witness).

mod answer;
mod bounds;
mod dataflow;
mod decide;
mod extract;
mod identical;
mod interface;
mod model;
mod polynomial;
mod prove;
mod sets;
mod shape;
mod symbols;
mod witness;

pub use answer::*;
use interface::Interface;
use scoplab_interpreter::inputs::reachable;
use scoplab_ir::{FunctionId, Linkage, Program};
use scoplab_lean::LeanSort;
use scoplab_presburger::Result;

/// What floating-point code may do differently, beyond commuting operands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Arithmetic {
    #[default]
    Strict,
    /// `fma(a, b, c)` is `a * b + c`.
    Contracted,
    /// Sums, products, minima and maxima may also be regrouped.
    Reordered,
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub arithmetic: Arithmetic,
    /// Only this function of the first version, with this one of the second.
    pub functions: Option<[String; 2]>,
    /// Parameters correspond by name, as those of snippets do, and not by position.
    pub by_name: bool,
    /// Parameters and globals that are a version's own scratch space.
    pub temporaries: Vec<String>,
    /// The steps of the integer sets that a proof may take, if not the usual number.
    pub steps: Option<u64>,
}

fn defined(program: &Program) -> impl Iterator<Item = FunctionId> {
    program.functions.iter().filter(|(_, function)| function.body.is_some()).map(|(id, _)| id)
}

fn named(program: &Program, name: &str) -> Option<FunctionId> {
    defined(program).find(|&id| program.functions[id].name == name)
}

/// Whether another function calls it.
fn is_helper(program: &Program, function: FunctionId) -> bool {
    defined(program).any(|other| other != function && reachable(program, other).contains(&function))
}

/// The functions that no other calls, or if there are several, those of them that are not static.
fn entries(program: &Program) -> Vec<FunctionId> {
    let mut all: Vec<FunctionId> = defined(program).filter(|&id| !is_helper(program, id)).collect();
    if all.len() > 1 {
        all.retain(|&id| program.functions[id].linkage == Linkage::External);
    }
    all
}

fn pairs(
    programs: [&Program; 2],
    options: &Options,
) -> Result<Vec<[FunctionId; 2]>, (Side, String)> {
    if let Some(names) = &options.functions {
        let find = |side: Side| {
            let name = &names[side.index()];
            named(programs[side.index()], name)
                .ok_or((side, format!("this version does not define `{name}`")))
        };
        return Ok(vec![[find(Side::First)?, find(Side::Second)?]]);
    }
    let partner = |id: FunctionId| Some([id, named(programs[1], &programs[0].functions[id].name)?]);
    let mut pairs: Vec<[FunctionId; 2]> = defined(programs[0]).filter_map(partner).collect();
    // A rewrite often gets a name of its own.
    if let [[first], [second]] = programs.map(entries).each_ref().map(Vec::as_slice)
        && !pairs.iter().any(|pair| pair[0] == *first || pair[1] == *second)
    {
        pairs.push([*first, *second]);
    }
    if pairs.is_empty() {
        return Err((Side::Second, "the two versions define no function of the same name".into()));
    }
    Ok(pairs)
}

/// Compares each function that both define, in the order of the first. Fails if there is none.
pub fn compare(
    programs: [&Program; 2],
    options: &Options,
) -> Result<Vec<Comparison>, (Side, String)> {
    let mut pairs = pairs(programs, options)?;
    // Callees first, since a caller that is unchanged inherits their answers.
    pairs.lean_sort_by_cached_key(|pair| reachable(programs[0], pair[0]).len());
    let mut done: Vec<Comparison> = Vec::new();
    for &functions in &pairs {
        let answer = match Interface::new(programs, functions, options) {
            Ok(interface) => decide::decide(&interface, options, &done),
            // Helpers that only share a name are compared as parts of their callers.
            Err(_)
                if pairs.len() > 1 && (0..2).all(|it| is_helper(programs[it], functions[it])) =>
            {
                continue;
            }
            Err(obstacle) => Answer::Unknown { obstacle, tested: Tested::default() },
        };
        done.push(Comparison { functions, answer });
    }
    done.lean_sort_by_key(|it| programs[0].functions[it.functions[0]].span);
    Ok(done)
}
