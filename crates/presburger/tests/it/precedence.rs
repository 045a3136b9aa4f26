//! Random texts with few parentheses: whatever isl reads, we read alike, and isl reads what we print.

use fastrand::Rng;

use crate::support::{Case, ask_isl};

/// Stands for a text that we refuse, so that isl disagrees if it reads that text.
const REFUSED: &str = "[n] -> { [12345, 12345, 12345] }";

struct Writer {
    rng: Rng,
    names: Vec<String>,
}

impl Writer {
    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.rng.usize(..choices.len())]
    }

    fn number(&mut self) -> &'static str {
        self.pick(&["1", "2", "2", "3", "3", "4", "5", "7", "2^2"])
    }

    fn name(&mut self) -> String {
        self.names[self.rng.usize(..self.names.len())].clone()
    }

    fn factor(&mut self, depth: u32) -> String {
        let mut text = match self.rng.u32(..if depth == 0 { 7 } else { 12 }) {
            0..3 => self.name(),
            3 => self.number().to_owned(),
            4 => format!("{}{}{}", self.number(), self.pick(&["", " "]), self.name()),
            5 | 6 => {
                format!("{}{}{}", self.number(), self.pick(&["*", "*", " * -"]), self.factor(depth))
            }
            7 | 8 => format!("({})", self.sum(depth - 1)),
            9 => {
                let (open, close) =
                    [("floor(", ")"), ("ceil(", ")"), ("[", "]")][self.rng.usize(..3)];
                format!("{open}{}/{}{close}", self.sum(depth - 1), self.number())
            }
            10 => {
                let function = self.pick(&["floord", "ceild"]);
                format!("{function}({}, {})", self.sum(depth - 1), self.number())
            }
            _ => format!("{}({}, {})", self.pick(&["min", "max"]), self.integer(), self.integer()),
        };
        while self.rng.u32(..10) < 3 {
            text += self.pick(&[" mod ", " % ", "*", " * -", "/", " // "]);
            text += self.number();
        }
        text
    }

    fn sum(&mut self, depth: u32) -> String {
        let mut text =
            format!("{}{}", self.pick(&["", "", "", "-", "-", "- -"]), self.factor(depth));
        if self.rng.u32(..5) < 2 {
            text += self.pick(&[" + ", " - ", " -"]);
            text += &self.sum(0);
        }
        text
    }

    /// isl takes `a < b` for `a <= b - 1` even between fractions, also inside `min`, and we do not.
    fn integer(&mut self) -> String {
        let has_fraction = |text: &String| text.replace("//", "").contains('/');
        std::iter::repeat_with(|| self.sum(0)).find(|text| !has_fraction(text)).unwrap()
    }

    fn list(&mut self, length: usize) -> String {
        let simple = |_| if self.rng.bool() { self.name() } else { self.number().to_owned() };
        (0..length).map(simple).collect::<Vec<_>>().join(", ")
    }

    fn comparison(&mut self) -> String {
        let is_lexicographic = self.rng.u32(..6) == 0;
        let mut text = String::new();
        for position in 0..[2, 2, 3][self.rng.usize(..3)] {
            if position > 0 && is_lexicographic {
                text += self.pick(&[" << ", " <<= ", " >> ", " >>= "]);
            } else if position > 0 {
                text += self.pick(&[" < ", " <= ", " > ", " >= ", " = ", " != "]);
            }
            let length = if is_lexicographic || self.rng.u32(..5) == 0 { 2 } else { 1 };
            text += &self.list(length);
        }
        text
    }

    fn condition(&mut self, depth: u32) -> String {
        let negation = self.pick(&["", "", "", "not ", "!"]);
        let mut text = match self.rng.u32(..if depth == 0 { 1 } else { 5 }) {
            0..3 => self.comparison(),
            3 => format!("({})", self.condition(depth - 1)),
            _ => {
                let (name, value) = (format!("e{}", self.names.len()), self.name());
                let head = match self.rng.bool() {
                    true => format!("{name} : {value} = 2{name} and"),
                    false => format!("{name} = {value} mod 3 :"),
                };
                self.names.push(name);
                let body = self.condition(depth - 1);
                self.names.pop();
                match self.rng.bool() {
                    true => format!("exists ({head} {body})"),
                    false => format!("exists {head} {body}"),
                }
            }
        };
        if depth > 0 && self.rng.u32(..3) > 0 {
            text += self.pick(&[" and ", " or ", " && ", " || ", " implies "]);
            text += &self.condition(depth - 1);
        }
        format!("{negation}{text}")
    }

    fn set(&mut self) -> String {
        let element = match self.rng.u32(..8) {
            0..3 => format!("[i, j, k] : k = {}", self.sum(1)),
            3 => format!("[i, j, {}]", self.sum(1)),
            4 => format!("[i, j, k = {}:{}]", self.sum(0), self.sum(0)),
            5 => format!(
                "[i, j, {} < {} ? {} : {}]",
                self.name(),
                self.integer(),
                self.sum(0),
                self.sum(0)
            ),
            _ => format!("[i, j, k] : {}", self.condition(2)),
        };
        format!("[n] -> {{ {element} }}")
    }
}

#[test]
fn random_texts_mean_what_they_mean_to_isl() {
    let case = |seed| {
        let mut writer =
            Writer { rng: Rng::with_seed(seed), names: ["n", "i", "j"].map(Into::into).into() };
        Case { kind: "set".into(), operation: "copy".into(), operands: vec![writer.set()] }
    };
    let cases: Vec<Case> = (0..1500 * crate::rounds()).map(case).collect();
    let ours: Vec<String> =
        cases.iter().map(|case| case.perform().unwrap_or(REFUSED.into())).collect();
    let replies = ask_isl("check", ours.iter().cloned().zip(&cases));
    let mut differences = Vec::new();
    for ((case, ours), reply) in cases.iter().zip(&ours).zip(&replies) {
        if reply.starts_with("different") || reply.starts_with("unreadable") {
            differences.push(format!("{}\n  ours: {ours}\n  {reply}", case.operands[0]));
        }
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
    let agreed = replies.iter().filter(|reply| reply.starts_with("same")).count();
    assert!(agreed * 2 > cases.len(), "isl read only {agreed} of {} texts", cases.len());
}
