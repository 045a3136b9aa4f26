//! A calculator for integer sets and maps, in the notation of isl's `iscc`.
//!
//! ```
//! use scoplab_calculator::Calculator;
//!
//! let replies = Calculator::default().run("A := { [i] : 0 <= i < 8 }; lexmax A;", &|_| None);
//! let answer = replies[0].result.as_ref().unwrap();
//! assert_eq!(answer.to_string(), "{ [7] }");
//! ```

mod counts;
mod operators;
mod scanner;
mod statement;
mod value;

use std::collections::BTreeMap;
use std::ops::Range;

use scoplab_presburger::budget;

pub use value::Value;

/// For one statement: a few seconds' work.
const STEPS: u64 = 200_000_000;

/// Gives the value of a variable that the user has not defined, if there is one.
pub type Predefined<'a> = dyn Fn(&str) -> Option<scoplab_presburger::Result<Value>> + 'a;

/// What a statement prints, or why it failed.
#[derive(Clone, Debug)]
pub struct Reply {
    /// The bytes of the statement, or those of its fault.
    pub range: Range<usize>,
    pub result: Result<Value, String>,
}

/// Holds the variables from one text to the next.
#[derive(Default)]
pub struct Calculator {
    variables: BTreeMap<String, Value>,
    /// How much of the text has been run.
    done: usize,
}

impl Calculator {
    /// Runs the statements of a text. One that fails does not stop the others, and the last need
    /// not end in a semicolon. The text must begin with that of the previous call.
    pub fn run(&mut self, text: &str, predefined: &Predefined) -> Vec<Reply> {
        let mut replies = self.run_complete(text, predefined);
        replies.extend(self.run_up_to(text, predefined));
        replies
    }

    /// Like [`Calculator::run`], but leaves an unfinished statement for when the text has grown.
    pub fn run_complete(&mut self, text: &str, predefined: &Predefined) -> Vec<Reply> {
        let mut replies = Vec::new();
        while let Some(end) = scanner::end_of_statement(text, self.done) {
            replies.extend(self.run_up_to(&text[..end], predefined));
        }
        replies
    }

    fn run_up_to(&mut self, text: &str, predefined: &Predefined) -> Option<Reply> {
        let scanner = scanner::Scanner::at(text, self.done);
        let range = scanner.offset..text.trim_end().len();
        self.done = text.len();
        match budget::limit(STEPS, || statement::run(scanner, &mut self.variables, predefined)) {
            Ok(value) => value.map(|value| Reply { range, result: Ok(value) }),
            Err(fault) => Some(Reply { range: fault.range, result: Err(fault.message) }),
        }
    }
}
