//! Reads the text of a `#pragma omp`.

use scoplab_polyhedral::model::ReductionOperator;

use crate::tokens::{LARGEST_NUMBER, Tokens};

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Directive {
    /// A size that is no constant is `None`.
    Tile(Vec<Option<i64>>),
    Stripe(Vec<Option<i64>>),
    /// For each new loop, the position of the old one, from zero.
    Interchange(Vec<usize>),
    Reverse,
    Unroll(Unrolling),
    /// The position of the first loop, from zero, and the number of loops.
    Fuse(Option<(usize, usize)>),
    Concurrent(Concurrency),
    /// A directive that says nothing about the order of iterations, or that we do not know.
    Other(String),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Unrolling {
    Any,
    Full,
    Partial(Option<i64>),
}

/// `parallel for`, `simd`, or both.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Concurrency {
    pub threads: bool,
    pub lanes: bool,
    pub collapse: usize,
    pub safe_length: Option<i64>,
    pub simd_length: Option<i64>,
    pub private: Vec<String>,
    /// The operator is `None` where it is none that we recognize in loops.
    pub reductions: Vec<(Option<ReductionOperator>, String)>,
    pub is_ordered: bool,
}

/// A word of the directive or a clause, with what its parentheses hold.
pub type Clause<'a> = (&'a str, Option<&'a str>);

/// Clauses of `parallel for` and `simd` that do not bear on what is computed.
const TUNING_CLAUSES: &[&str] = &[
    "aligned",
    "allocate",
    "copyin",
    "default",
    "if",
    "nontemporal",
    "nowait",
    "num_threads",
    "order",
    "proc_bind",
    "schedule",
    "shared",
];

/// The text starts with `omp`.
pub(super) fn parse(text: &str) -> Result<Directive, String> {
    let words = clauses(text)?;
    let [_omp, (name, arguments), clauses @ ..] = words.as_slice() else {
        return Err("expected the name of a directive after `omp`".into());
    };
    if arguments.is_some() {
        return Ok(Directive::Other((*name).to_owned()));
    }
    Ok(match (*name, clauses) {
        ("tile", [("sizes", Some(sizes))]) => Directive::Tile(sizes_of(sizes)?),
        ("stripe", [("sizes", Some(sizes))]) => Directive::Stripe(sizes_of(sizes)?),
        ("interchange", []) => Directive::Interchange(vec![1, 0]),
        ("interchange", [("permutation", Some(order))]) => {
            Directive::Interchange(permutation(order)?)
        }
        ("reverse", []) => Directive::Reverse,
        ("unroll", []) => Directive::Unroll(Unrolling::Any),
        ("unroll", [("full", None)]) => Directive::Unroll(Unrolling::Full),
        ("unroll", [("partial", factor)]) => {
            let factor = factor.map(|factor| positive("partial", factor)).transpose()?;
            Directive::Unroll(Unrolling::Partial(factor.flatten()))
        }
        ("fuse", []) => Directive::Fuse(None),
        ("fuse", [("looprange", Some(range))]) => match constants("looprange", range)?[..] {
            [first, count] => Directive::Fuse(Some((first - 1, count))),
            _ => return Err("`looprange` takes the first loop and the number of loops".into()),
        },
        ("tile" | "stripe", _) => return Err(format!("`{name}` takes one clause, `sizes(…)`")),
        ("interchange", _) => return Err("`interchange` takes only `permutation(…)`".into()),
        ("reverse", _) => return Err("`reverse` takes no clause".into()),
        ("unroll", _) => return Err("`unroll` takes only one of `full` and `partial(…)`".into()),
        ("fuse", _) => return Err("`fuse` takes only `looprange(…)`".into()),
        ("parallel", [("for" | "loop", None), rest @ ..]) | ("for", rest) => match rest {
            [("simd", None), rest @ ..] => concurrent(true, true, rest)?,
            _ => concurrent(true, false, rest)?,
        },
        ("simd", rest) => concurrent(false, true, rest)?,
        _ => Directive::Other((*name).to_owned()),
    })
}

/// The words of a pragma, `omp` and the name of the directive among them.
pub fn clauses(text: &str) -> Result<Vec<Clause<'_>>, String> {
    let mut tokens = Tokens::new(text);
    let mut clauses = Vec::new();
    while !tokens.is_at_end() {
        if !tokens.is_at_word() {
            return Err(format!("expected a clause, found `{}`", tokens.peek()));
        }
        let name = tokens.take();
        let mut arguments = None;
        if tokens.peek() == "(" {
            let (start, mut depth) = (tokens.next_range().end, 0);
            while arguments.is_none() {
                let end = tokens.next_range().start;
                match tokens.take() {
                    "" => return Err(format!("the parenthesis after `{name}` is not closed")),
                    "(" => depth += 1,
                    ")" if depth == 1 => arguments = Some(&text[start..end.max(start)]),
                    ")" => depth -= 1,
                    _ => {}
                }
            }
        }
        clauses.push((name, arguments));
    }
    Ok(clauses)
}

/// Cuts at the commas outside brackets.
fn items(list: &str) -> Vec<&str> {
    let mut depth = 0;
    let is_separator = |character| {
        depth +=
            i32::from(matches!(character, '(' | '[')) - i32::from(matches!(character, ')' | ']'));
        character == ',' && depth == 0
    };
    list.split(is_separator).map(str::trim).collect()
}

/// The value of an argument that must be positive, if it is a constant that we can work out.
fn positive(clause: &str, text: &str) -> Result<Option<i64>, String> {
    let text = text.trim();
    let digits = text.trim_end_matches(['u', 'U', 'l', 'L']);
    let mut tokens = Tokens::new(text);
    let expression = tokens.expression(&|_| Err(String::new())).ok().filter(|_| tokens.is_at_end());
    let value = digits.parse().ok().or_else(|| expression?.as_constant()?.to_i64());
    match value {
        None if !text.is_empty() => Ok(None),
        Some(1..=LARGEST_NUMBER) => Ok(value),
        _ => Err(format!("an argument of `{clause}` must be from 1 to {LARGEST_NUMBER}")),
    }
}

fn sizes_of(list: &str) -> Result<Vec<Option<i64>>, String> {
    items(list).into_iter().map(|size| positive("sizes", size)).collect()
}

fn constants(clause: &str, list: &str) -> Result<Vec<usize>, String> {
    let constant = |text| match positive(clause, text)? {
        Some(value) => Ok(value as usize),
        None => Err(format!("an argument of `{clause}` must be a number, not `{text}`")),
    };
    items(list).into_iter().map(constant).collect()
}

fn permutation(list: &str) -> Result<Vec<usize>, String> {
    let order = constants("permutation", list)?;
    if order.len() < 2 || !(1..=order.len()).all(|position| order.contains(&position)) {
        let count = order.len().max(2);
        return Err(format!("`permutation` must list each of 1 to {count} once"));
    }
    Ok(order.into_iter().map(|position| position - 1).collect())
}

/// The number of nested loops that a directive with these clauses applies to.
pub fn collapsed_loops(clauses: &[Clause]) -> usize {
    let count = clauses.iter().find(|clause| clause.0 == "collapse").and_then(|clause| clause.1);
    count.and_then(|count| constants("collapse", count).ok()).map_or(1, |counts| counts[0])
}

fn concurrent(threads: bool, lanes: bool, clauses: &[Clause]) -> Result<Directive, String> {
    let mut found = Concurrency { threads, lanes, collapse: 1, ..Concurrency::default() };
    for &(name, arguments) in clauses {
        match (name, arguments) {
            ("collapse", Some(count)) => found.collapse = constants(name, count)?[0],
            ("safelen", Some(length)) => found.safe_length = positive(name, length)?,
            ("simdlen", Some(length)) => found.simd_length = positive(name, length)?,
            ("private" | "firstprivate" | "lastprivate" | "linear", Some(list)) => {
                found.private.extend(variables(list.trim().trim_start_matches("conditional:")));
            }
            ("reduction", Some(text)) => {
                let Some((operator, list)) = text.split_once(':') else {
                    return Err("write `reduction(OPERATOR: VARIABLE, …)`".into());
                };
                let operator = reduction_operator(operator.rsplit(',').next().unwrap_or_default());
                found.reductions.extend(variables(list).map(|variable| (operator, variable)));
            }
            ("ordered", _) => found.is_ordered = true,
            _ if TUNING_CLAUSES.contains(&name) => {}
            _ => {
                return Err(format!("`{name}` is no clause of this directive, or lacks its `(…)`"));
            }
        }
    }
    Ok(Directive::Concurrent(found))
}

/// The names, without array sections or steps.
pub fn variables(list: &str) -> impl Iterator<Item = String> {
    items(list).into_iter().map(|item| Tokens::new(item).peek().to_owned())
}

fn reduction_operator(text: &str) -> Option<ReductionOperator> {
    Some(match text.trim() {
        "+" | "-" => ReductionOperator::Add,
        "*" => ReductionOperator::Multiply,
        "&" => ReductionOperator::BitAnd,
        "|" => ReductionOperator::BitOr,
        "^" => ReductionOperator::BitXor,
        "min" => ReductionOperator::Min,
        "max" => ReductionOperator::Max,
        _ => return None,
    })
}
