//! gcc's options, as `#pragma GCC optimize` and the attribute `optimize` name them.

use crate::report::{Report, quoted};
use crate::text::{Token, TokenKind};

/// These ask that floating-point operations be rounded as written.
const STRICT: &[&str] = &[
    "fp-contract=off",
    "no-associative-math",
    "no-fast-math",
    "no-finite-math-only",
    "no-unsafe-math-optimizations",
];

/// These only allow the compiler more.
const LIBERTIES: &[&str] = &[
    "associative-math",
    "fast-math",
    "finite-math-only",
    "fp-contract=fast",
    "no-math-errno",
    "no-signed-zeros",
    "no-trapping-math",
    "reciprocal-math",
    "strict-aliasing",
    "strict-overflow",
    "unsafe-math-optimizations",
];

/// How the names of passes start. On or off, a pass leaves a correct program's results alone.
const PASSES: &str = "align- branch- caller-saves crossjumping cse- devirtualize expensive- gcse \
    graphite hoist- if-conversion indirect-inlining inline ipa- loop- omit-frame-pointer optimize- \
    partial-inlining peel- peephole predictive- prefetch- rename- reorder- rerun- sched split- \
    stack-protector thread-jumps tracer tree- unroll unswitch- vect- whole-program";

fn has_no_meaning(option: &str) -> bool {
    let level = option.strip_prefix('O').unwrap_or(option);
    let pass = option.strip_prefix("no-").unwrap_or(option);
    ["", "0", "1", "2", "3", "s", "g", "z", "fast"].contains(&level)
        || LIBERTIES.contains(&option)
        || PASSES.split(' ').any(|start| pass.starts_with(start))
}

/// Whether the options ask for strict rounding. Those with any other meaning are refused.
pub fn is_strict(arguments: &[Token], report: &mut Report) -> bool {
    let mut is_strict = false;
    for argument in arguments.iter().filter(|token| token.kind != TokenKind::Punctuator) {
        for option in argument.text.trim_matches('"').split(',').map(str::trim) {
            let option = option.strip_prefix("-f").or(option.strip_prefix('-')).unwrap_or(option);
            if STRICT.contains(&option) {
                is_strict = true;
            } else if !has_no_meaning(option) {
                let construct = format!("the option {} of GCC's `optimize`", quoted(option));
                report.unsupported(argument.span, &construct);
            }
        }
    }
    is_strict
}
