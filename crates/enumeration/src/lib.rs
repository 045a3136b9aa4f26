//! Nests to test on, and oracles that work by enumeration.

pub mod kernels;
pub mod machine;
mod outline;
mod random;
mod trace;

pub use outline::outline;
pub use random::{for_each_seed, random_nest};
pub use trace::{Event, Trace};

use scoplab_polyhedral::dependences::{Dependences, Options};
use scoplab_polyhedral::generate::generate;
use scoplab_polyhedral::model::Model;
use scoplab_polyhedral::notation::StatementText;
use scoplab_polyhedral::tree::ScheduleTree;

/// A statement is `POSITION | DOMAIN | WRITE = READ READ ...`, with the parameter `n`:
/// `0 0 0 | [i, j] : 0 <= i, j < n | A[i,j] = A[i-1,j] B[j]`.
pub fn nest<S: AsRef<str>>(statements: &[S]) -> Model {
    let parse = |(index, text): (usize, &S)| {
        let parts: Vec<&str> = text.as_ref().split('|').collect();
        let position: Vec<usize> =
            parts[0].split_whitespace().map(|n| n.parse().unwrap()).collect();
        let (writes, reads) = parts[2].split_once('=').unwrap();
        let words = |text: &str| text.split_whitespace().map(str::to_owned).collect::<Vec<_>>();
        (position, format!("[n] -> {{ S{index}{} }}", parts[1].trim()), words(reads), words(writes))
    };
    let parsed: Vec<_> = statements.iter().enumerate().map(parse).collect();
    fn borrowed(words: &[String]) -> Vec<&str> {
        words.iter().map(String::as_str).collect()
    }
    let accesses: Vec<_> = parsed.iter().map(|(_, _, r, w)| (borrowed(r), borrowed(w))).collect();
    let texts = parsed.iter().zip(&accesses).map(|((position, domain, ..), (reads, writes))| {
        StatementText { domain, position, reads, writes }
    });
    let mut model = Model::from_text(&texts.collect::<Vec<_>>()).unwrap();
    // By convention, a name in lower case is a local variable.
    for array in &mut model.arrays {
        array.live_out = array.name.starts_with(char::is_uppercase);
    }
    model
}

pub fn dependences_of(model: &Model) -> Dependences {
    Dependences::compute(model, &Options::default()).unwrap()
}

/// Generates loops for a tree and runs them beside the source for some values of `n`. The tree's
/// model may have more arrays than the source's.
pub fn assert_same_results(source: &Model, model: &Model, tree: &ScheduleTree, sizes: &[i64]) {
    let loops = generate(model, tree).unwrap();
    for &n in sizes {
        let context = format!("with n = {n}:\n{}", loops.to_text(model));
        let expected = machine::Run::of_source(source, &[("n", n)]);
        machine::Run::of_loops(model, &loops, &[("n", n)])
            .assert_agrees_with(expected, model, &context);
    }
}
