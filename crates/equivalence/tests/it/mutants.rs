//! Small faults in right rewrites, judged by running both versions on a grid of sizes.

use scoplab_equivalence::{Answer, Arithmetic, Claim, compare};
use scoplab_interpreter::inputs::{Signs, Uses};
use scoplab_interpreter::replay::{Finding, Pairing, Replay, Sample, Verdict};
use scoplab_ir::{FunctionId, Program};
use scoplab_presburger::Point;

use crate::rewrites::{Rewrite, describe};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fault {
    /// A comparison or a constant, off by one.
    Bound,
    /// A loop, such as a remainder, or another statement.
    Dropped,
    /// Swapped, another variable, or another sign.
    Subscript,
    /// Two loops or two statements exchanged.
    Order,
}

fn tokens(text: &str) -> Vec<&str> {
    let kind = |c: char| {
        if c.is_alphanumeric() || "_.".contains(c) {
            1
        } else {
            2 * u8::from("<>=+-!&|*/".contains(c))
        }
    };
    let (mut all, mut rest) = (Vec::new(), text);
    while let Some(first) = rest.chars().next() {
        let end = rest
            .find(|c| kind(c) != kind(first) || kind(c) == 0)
            .unwrap_or(rest.len())
            .max(first.len_utf8());
        all.push(&rest[..end]);
        rest = &rest[end..];
    }
    all
}

/// The end of the bracket that opens at a token.
fn closing(tokens: &[&str], start: usize) -> usize {
    let mut depth = 0;
    let closes = |token: &&str| {
        depth += i32::from("([{".contains(*token)) - i32::from(")]}".contains(*token));
        depth == 0
    };
    tokens[start..].iter().position(closes).map_or(tokens.len(), |at| start + at + 1)
}

fn skip_space(tokens: &[&str], from: usize) -> usize {
    (from..tokens.len()).find(|&at| !tokens[at].trim().is_empty()).unwrap_or(tokens.len())
}

fn statement_end(tokens: &[&str], start: usize) -> usize {
    match tokens.get(start).copied() {
        Some("{") => closing(tokens, start),
        Some("for" | "while" | "if") => statement_end(
            tokens,
            skip_space(tokens, closing(tokens, skip_space(tokens, start + 1))),
        ),
        _ => (start..tokens.len()).find(|&at| tokens[at] == ";").map_or(tokens.len(), |at| at + 1),
    }
}

/// Every text that one fault makes of this one. Some do not compile.
pub fn mutants(text: &str) -> Vec<(Fault, String)> {
    let (tokens, mut all) = (tokens(text), Vec::new());
    let part = |range: std::ops::Range<usize>| tokens[range].concat();
    let mut put = |fault, range: std::ops::Range<usize>, new: &str| {
        all.push((fault, [&part(0..range.start), new, &part(range.end..tokens.len())].concat()));
    };
    let mut indices: Vec<&str> = Vec::new();
    let (mut brackets, mut braces, mut parentheses) = (0, 0, 0);
    for (at, &token) in tokens.iter().enumerate() {
        let own = at..at + 1;
        let count = |open, close| i32::from(token == open) - i32::from(token == close);
        (brackets, braces, parentheses) =
            (brackets + count("[", "]"), braces + count("{", "}"), parentheses + count("(", ")"));
        if braces == 0 {
            continue;
        }
        match (token, token.parse::<u32>()) {
            ("<" | ">", _) => put(Fault::Bound, own, &format!("{token}=")),
            ("<=" | ">=", _) => put(Fault::Bound, own, &token[..1]),
            (_, Ok(number)) => [1, -1].iter().for_each(|by| {
                put(Fault::Bound, own.clone(), &format!("({})", i64::from(number) + by))
            }),
            ("+" | "-", _) if brackets > 0 => {
                put(Fault::Subscript, own, if token == "+" { "-" } else { "+" })
            }
            ("[", _) => {
                let middle = closing(&tokens, at);
                ["+ 1]", "- 1]"]
                    .iter()
                    .for_each(|by| put(Fault::Subscript, middle - 1..middle, by));
                if tokens.get(middle) == Some(&"[") {
                    let end = closing(&tokens, middle);
                    put(Fault::Subscript, at..end, &(part(middle..end) + &part(at..middle)));
                }
            }
            _ if (brackets > 0 || parentheses > 0)
                && token.len() <= 2
                && token.starts_with(char::is_alphabetic) =>
            {
                indices
                    .iter()
                    .rev()
                    .filter(|&&it| it != token)
                    .take(2)
                    .for_each(|other| put(Fault::Subscript, own.clone(), other));
                indices.retain(|&it| it != token);
                indices.push(token);
            }
            _ => {}
        }
        let start = skip_space(&tokens, at + 1);
        if ["{", "}", ";"].contains(&token)
            && parentheses == 0
            && tokens.get(start).is_some_and(|&it| it != "}")
        {
            let end = statement_end(&tokens, start);
            put(Fault::Dropped, start..end, "");
            let next = skip_space(&tokens, end);
            if tokens.get(next).is_some_and(|&it| it != "}") {
                let last = statement_end(&tokens, next);
                put(Fault::Order, start..last, &(part(next..last) + &part(start..end)));
            }
        } else if token == "for" {
            let inner = skip_space(&tokens, closing(&tokens, start));
            if tokens.get(inner) == Some(&"for") {
                let end = closing(&tokens, skip_space(&tokens, inner + 1));
                put(Fault::Order, at..end, &(part(inner..end) + &part(at..inner)));
            }
        }
    }
    all
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Judgement {
    /// Called equivalent, and the grid finds no difference either.
    Equivalent,
    Confirmed,
    /// Unknown, and the grid finds no difference.
    Unknown,
    /// Unknown, but the grid finds one.
    Missed,
    /// Called equivalent, but the grid finds a difference.
    Unsound,
}

/// `None` if the text does not compile.
pub fn judge(rewrite: &Rewrite, reference: &Program, text: &str) -> Option<(Judgement, String)> {
    let compilation = scoplab_frontend::compile_text(&format!("{}{text}", rewrite.head));
    if compilation.has_errors() {
        return None;
    }
    let programs = [reference, &compilation.program];
    let last = compare(programs, &rewrite.options).ok()?.pop()?;
    let is_rounded = rewrite.options.arithmetic != Arithmetic::Strict;
    let differs = |claim| differs_on_grid(programs, last.functions, claim, is_rounded);
    let judgement = match &last.answer {
        Answer::Different(_) => Judgement::Confirmed,
        Answer::Equivalent(claim) if differs(Some(claim)) => Judgement::Unsound,
        Answer::Equivalent(_) => Judgement::Equivalent,
        Answer::Unknown { .. } if differs(None) => Judgement::Missed,
        Answer::Unknown { .. } => Judgement::Unknown,
    };
    Some((judgement, describe(&last.answer)))
}

/// Knows nothing of the prover's sets, but keeps to the sizes that it claims.
fn differs_on_grid(
    programs: [&Program; 2],
    functions: [FunctionId; 2],
    claim: Option<&Claim>,
    is_rounded: bool,
) -> bool {
    let shared = Uses::of(programs[0], functions[0]).globals.into_iter().filter_map(|id| {
        let own = &programs[0].globals[id];
        let other =
            programs[1].globals.iter().find(|(_, it)| it.name == own.name && !own.read_only)?;
        Some([id, other.0])
    });
    let parameters = (0..programs[0].functions[functions[0]].signature.parameters.len()).collect();
    let pairing = Pairing {
        programs,
        functions,
        parameters,
        globals: shared.collect(),
        temporaries: Vec::new(),
    };
    let Ok(mut replay) = Replay::new(&pairing, is_rounded) else { return false };
    let names: Vec<String> =
        replay.settings().into_iter().filter(|it| it.is_size()).map(|it| it.name).collect();
    let mut random = fastrand::Rng::with_seed(1);
    (0..120).any(|round| {
        let (most, long) = ([3, 6, 10, 20][round % 4], random.usize(..2 * names.len() + 1));
        let size = |at| if at == long { random.i32(0..=70) } else { random.i32(0..=most) };
        let sizes: Vec<(String, i32)> = names.iter().cloned().zip((0..).map(size)).collect();
        let point = sizes.iter().fold(Point::default(), |point, (name, size)| point.with_parameter(name, *size));
        if replay.steps > 40_000_000 || claim.is_some_and(|it| it.sizes.condition.contains(&point) == Ok(false)) {
            return false;
        }
        let values = sizes.into_iter().map(|(name, size)| (name, size.into())).collect();
        let signs = if is_rounded { Signs::Positive } else { [Signs::Positive, Signs::Wide, Signs::Ties][round % 3] };
        match replay.compare(&Sample { values, signs, seed: round as u32 }, 20_000_000, true) {
            Verdict::Different(found) => !matches!(&found.finding, Finding::Fault(it) if it.diagnostic.message.contains("overflow")),
            _ => false,
        }
    })
}
