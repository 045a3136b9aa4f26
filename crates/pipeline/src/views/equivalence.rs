//! Compares a program with a second version of it.

use scoplab_equivalence::{self as prover, Answer, Arithmetic, Place, Side, Symptom};
use scoplab_frontend::{Purpose, Role};
use scoplab_ir::{FileId, Span};

use crate::report::{
    Argument, Counterexample, Equivalence, EquivalenceOutcome, EquivalenceRequest,
    FunctionEquivalence, InputArray, VersionPlace, has_errors,
};
use crate::{FloatingPoint, Session};

const QUOTED_CHARACTERS: usize = 100;

impl Session {
    /// This version is the reference, and its options count.
    pub fn equivalence(&self, second: &Session, request: &EquivalenceRequest) -> Equivalence {
        // A function that is left out might be where the versions differ.
        let [diagnostics, second_diagnostics] =
            [self, second].map(|it| it.diagnostics_for(Purpose::Build(None)));
        let mut report =
            Equivalence { outcome: None, functions: Vec::new(), diagnostics, second_diagnostics };
        if has_errors(&report.diagnostics) || has_errors(&report.second_diagnostics) {
            return report;
        }
        let mut options = prover::Options {
            arithmetic: match self.options().fp {
                FloatingPoint::Strict => Arithmetic::Strict,
                FloatingPoint::Contract => Arithmetic::Contracted,
                FloatingPoint::Fast => Arithmetic::Reordered,
            },
            functions: request
                .function
                .clone()
                .map(|it| [it.clone(), request.second_function.clone().unwrap_or(it)]),
            steps: request.proof_steps.map(u64::from),
            ..Default::default()
        };
        let mut sessions = [self, second];
        options.by_name = sessions.iter().any(|it| !it.compilation.inferences.is_empty());
        let widened = self.with_names_of(second).zip(second.with_names_of(self));
        if options.by_name {
            let is_new =
                |name: &String| self.compilation.inferences.iter().all(|it| it.name != *name);
            let written = second
                .compilation
                .inferences
                .iter()
                .filter(|it| matches!(it.role, Role::Array | Role::Result));
            options.temporaries = written
                .map(|it| it.name.clone())
                .filter(|it| widened.is_some() && is_new(it))
                .collect();
            sessions = widened.as_ref().map_or(sessions, |(first, second)| [first, second]);
        }
        match prover::compare(sessions.map(Session::program), &options) {
            Ok(all) => {
                report.functions = all.iter().map(|it| describe(sessions, it, &options)).collect()
            }
            Err((side, message)) => {
                let error = scoplab_ir::Diagnostic::error(
                    Span { file: FileId(0), start: 0, end: 0 },
                    message,
                );
                let own = if side == Side::First {
                    &mut report.diagnostics
                } else {
                    &mut report.second_diagnostics
                };
                own.push(sessions[side.index()].diagnostic(&error));
            }
        }
        report.outcome = report.functions.iter().map(|it| it.outcome).max();
        report
    }

    /// A snippet's arrays are as long as its subscripts need. With the other snippet as dead code at
    /// its end, both get the same declarations.
    fn with_names_of(&self, other: &Session) -> Option<Session> {
        let are_snippets = [self, other].iter().all(|it| !it.compilation.inferences.is_empty());
        let ([_], [theirs], true) =
            (&self.input().files[..], &other.input().files[..], are_snippets)
        else {
            return None;
        };
        let mut input = self.input().clone();
        input.files[0].text += &format!("\n;if (0) {{\n{}\n}}\n", theirs.text);
        Some(Session::new(input, self.host.clone())).filter(|it| !it.compilation.has_errors())
    }
}

fn place(sessions: [&Session; 2], Place { side, span }: Place) -> VersionPlace {
    let session = sessions[side.index()];
    let source =
        session.sources().files[span.file].text().get(span.start as usize..span.end as usize);
    let words: Vec<&str> = source.unwrap_or_default().split_whitespace().collect();
    let text = words.join(" ").chars().take(QUOTED_CHARACTERS).collect();
    VersionPlace { second: side == Side::Second, range: session.range(span), text }
}

fn describe(
    sessions: [&Session; 2],
    comparison: &prover::Comparison,
    options: &prover::Options,
) -> FunctionEquivalence {
    let [function, second_function] = [0, 1]
        .map(|side| sessions[side].program().functions[comparison.functions[side]].name.clone());
    let mut report = FunctionEquivalence {
        function,
        second_function,
        outcome: EquivalenceOutcome::Equivalent,
        message: String::new(),
        assumptions: Vec::new(),
        reordered: false,
        places: Vec::new(),
        counterexample: None,
        tested: None,
    };
    match &comparison.answer {
        Answer::Equivalent(claim) => {
            report.message = format!("{}, {}", claim.sizes, claim.aliasing);
            let own = options
                .temporaries
                .iter()
                .map(|name| format!("`{name}` is the second version's own"));
            report.assumptions =
                claim.provisos.iter().map(ToString::to_string).chain(own).collect();
            report.reordered = claim.is_reordered;
        }
        Answer::Unknown { obstacle, tested } => {
            (report.outcome, report.message) =
                (EquivalenceOutcome::Unknown, obstacle.message.clone());
            report.places = obstacle.places.iter().map(|&it| place(sessions, it)).collect();
            report.tested = Some(tested.to_string());
        }
        Answer::Different(found) => {
            let (element, values, spans) = match &found.symptom {
                Symptom::Values { what, is_element, values: values @ [first, second], writers } => {
                    let name = if *is_element { format!("`{what}`") } else { what.clone() };
                    report.message = format!(
                        "{name} is {first} in the first version, and {second} in the second"
                    );
                    for side in Side::BOTH
                        .into_iter()
                        .filter(|side| *is_element && writers[side.index()].is_none())
                    {
                        report.message += &format!("; the {} never writes it", side.name());
                    }
                    (Some(what.clone()), values.to_vec(), *writers)
                }
                Symptom::Fault { message, span } => {
                    report.message = format!("only the second version stops: {message}");
                    (None, Vec::new(), [None, Some(*span)])
                }
            };
            let located =
                |side: Side| Some(place(sessions, Place { side, span: spans[side.index()]? }));
            let argument = |(name, value): &(String, String)| Argument {
                name: name.clone(),
                value: value.clone(),
            };
            let array = |it: &prover::InputArray| InputArray {
                name: it.name.clone(),
                length: it.length as u32,
                values: it.values.clone(),
            };
            report.outcome = EquivalenceOutcome::Different;
            report.places = Side::BOTH.into_iter().filter_map(located).collect();
            report.counterexample = Some(Counterexample {
                parameters: found.arguments.iter().map(argument).collect(),
                arrays: found.arrays.iter().map(array).collect(),
                element,
                values,
                agreement: found.agreement.as_ref().map(ToString::to_string),
            });
        }
    }
    report
}
