mod mutants;
mod rewrites;

use mutants::{Judgement, judge, mutants};
use scoplab_equivalence::compare;
use scoplab_frontend::program_of;

fn assert_answers(file: &str) {
    let mut wrong = Vec::new();
    for rewrite in rewrites::read(file) {
        let programs = [&rewrite.reference, &rewrite.text]
            .map(|text| program_of(&(rewrite.head.clone() + text)));
        let all = compare(programs.each_ref(), &rewrite.options).unwrap();
        let answer = rewrites::describe(&all.last().unwrap().answer);
        let is_expected = match rewrite.title.split([' ', ':']).next().unwrap() {
            "not" => !answer.starts_with("equivalent"),
            word => answer.starts_with(word),
        };
        if !is_expected || !rewrite.title.split(" | ").skip(1).all(|phrase| answer.contains(phrase))
        {
            wrong.push(format!("{}\n    {answer}", rewrite.title));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

macro_rules! files {
    ($($name:ident),*) => { $(#[test] fn $name() { assert_answers(stringify!($name)); })* };
}

files!(algebra, integers, matmul, stencils, vectors);

/// `cargo bench -p scoplab-equivalence` judges thousands.
#[test]
fn no_mutant_that_differs_is_called_equivalent() {
    let mut confirmed = 0;
    for file in rewrites::FILES {
        let rewrite = &rewrites::read(file)[0];
        let reference = program_of(&(rewrite.head.clone() + &rewrite.reference));
        for (_, text) in mutants(&rewrite.text).iter().step_by(13) {
            let Some((judgement, answer)) = judge(rewrite, &reference, text) else { continue };
            assert!(judgement < Judgement::Missed, "{text}\n{answer}");
            confirmed += usize::from(judgement == Judgement::Confirmed);
        }
    }
    assert!(confirmed >= 10, "only {confirmed}");
}
