//! Compares each rewritten function with its source for all sizes, where the engines try a few.

use anyhow::{Result, bail};
use scoplab_interpreter::inputs::runs_generated_loops;
use scoplab_pipeline::report::{EquivalenceOutcome, EquivalenceRequest};
use scoplab_pipeline::{Host, Input, Options, Session, TextFile};

/// A kernel that needs more counts as unknown.
const PROOF_STEPS: u32 = 3_000_000;

/// Gives the number of functions that are proved equivalent.
pub fn prove(session: &Session) -> Result<usize> {
    let (optimized, input) = (session.optimized_program(), session.input());
    let options = Options { fp: input.options.fp, ..Options::default() };
    let open = |files| Session::new(Input { files, options: options.clone() }, Host::default());
    let emitted = TextFile::new("emitted.c", scoplab_ir::print::program(optimized).text);
    let (first, second, mut proved) = (open(input.files.clone()), open(vec![emitted]), 0);
    for (id, function) in optimized.functions.iter() {
        let is_callee_rewritten = || {
            let others = scoplab_interpreter::inputs::reachable(optimized, id).into_iter();
            others.filter(|&other| other != id).any(|other| runs_generated_loops(optimized, other))
        };
        if !runs_generated_loops(optimized, id) || is_callee_rewritten() {
            continue;
        }
        let request = EquivalenceRequest {
            function: Some(function.name.clone()),
            second_function: None,
            proof_steps: Some(PROOF_STEPS),
        };
        for answer in first.equivalence(&second, &request).functions {
            if let Some(found) = answer.counterexample {
                let arguments =
                    found.parameters.iter().map(|it| format!("{} = {}", it.name, it.value));
                let arguments = arguments.collect::<Vec<_>>().join(", ");
                bail!(
                    "the prover finds a difference in {}({arguments}): {}",
                    function.name,
                    answer.message
                );
            }
            proved += usize::from(answer.outcome == EquivalenceOutcome::Equivalent);
        }
    }
    Ok(proved)
}
