//! Reads `tests/rewrites`. A file starts with text that all its versions share. Each version follows
//! a line `//= reference`, or `//= ANSWER [fast|contract]: TITLE | PHRASE | …` for a rewrite of the
//! last reference, whose answer must hold the phrases.

use scoplab_equivalence::{Answer, Arithmetic, Options, Symptom};

pub const FILES: [&str; 5] = ["algebra", "integers", "matmul", "stencils", "vectors"];

pub struct Rewrite {
    pub title: String,
    /// The shared text.
    pub head: String,
    pub reference: String,
    pub text: String,
    pub options: Options,
}

pub fn read(name: &str) -> Vec<Rewrite> {
    let path = format!("{}/../../tests/rewrites/{name}.c", env!("CARGO_MANIFEST_DIR"));
    let file = std::fs::read_to_string(path).unwrap();
    let mut parts = file.split("//= ");
    let (head, mut reference, mut all) = (parts.next().unwrap(), "", Vec::new());
    for (title, text) in parts.map(|part| part.split_once('\n').unwrap()) {
        let arithmetic = match title.split([' ', ':']).nth(1) {
            Some("fast") => Arithmetic::Reordered,
            Some("contract") => Arithmetic::Contracted,
            _ => Arithmetic::Strict,
        };
        if title == "reference" {
            reference = text;
            continue;
        }
        let [title, head, reference, text] = [title, head, reference, text].map(String::from);
        all.push(Rewrite {
            title,
            head,
            reference,
            text,
            options: Options { arithmetic, ..Options::default() },
        });
    }
    all
}

/// The word for the answer, and all that comes with it.
pub fn describe(answer: &Answer) -> String {
    match answer {
        Answer::Equivalent(claim) => {
            let provisos: Vec<String> = claim.provisos.iter().map(ToString::to_string).collect();
            let order = if claim.is_reordered { "reordered" } else { "in order" };
            format!("equivalent {}, {}; {order}; {provisos:?}", claim.sizes, claim.aliasing)
        }
        Answer::Unknown { obstacle, tested } => format!("unknown {}; {tested}", obstacle.message),
        Answer::Different(found) => {
            let arguments: Vec<_> =
                found.arguments.iter().map(|(name, value)| format!("{name} = {value}")).collect();
            let symptom = match &found.symptom {
                Symptom::Fault { message, .. } => message.clone(),
                Symptom::Values { what, values, writers, .. } => {
                    format!(
                        "{what} {values:?} {:?}",
                        writers.map(|it| it.map_or("as it was", |_| "written"))
                    )
                }
            };
            let agreement = found.agreement.as_ref().map(ToString::to_string);
            format!("different {}; {symptom}; {agreement:?}", arguments.join(", "))
        }
    }
}
