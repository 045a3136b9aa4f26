//! Operations as text, which both this library and isl can perform.

mod nests;
mod random;

use std::fmt::Display;
use std::io::Write;
use std::process::{Command, Stdio};
use std::str::FromStr;

use fastrand::Rng;
use scoplab_presburger::{Error, Kind, Map, MapKind, Relation, Result, Set, SetKind};

use random::Formula;

/// As one line: `set` or `map`, the operation under isl's name, and its operands, between tabs.
pub struct Case {
    pub kind: String,
    pub operation: String,
    pub operands: Vec<String>,
}

impl Case {
    fn line(&self) -> String {
        format!("{}\t{}\t{}", self.kind, self.operation, self.operands.join("\t"))
    }

    /// Reads the operands, performs the operation and prints the result.
    pub fn perform(&self) -> Result<String> {
        Ok(self.prepare()?()?.to_string())
    }

    /// Reads the operands.
    pub fn prepare(&self) -> Result<Operation> {
        let [first, second] = [0, 1].map(|k| self.operands.get(k).map_or("", String::as_str));
        match self.operation.as_str() {
            "apply" => binary(first, second, Set::apply),
            "project" => unary(first, |set: &Set| {
                set.project_out(1..set.dimension_count() - 1).make_floors_explicit()
            }),
            "params" => unary(first, |set: &Set| Ok(set.params())),
            "apply_range" => binary(first, second, Map::apply_range),
            "intersect_domain" => binary(first, second, Map::intersect_domain),
            "intersect_range" => binary(first, second, Map::intersect_range),
            "domain" => unary(first, |map: &Map| Ok(map.domain())),
            "range" => unary(first, |map: &Map| Ok(map.range())),
            "reverse" => unary(first, |map: &Map| Ok(map.inverse())),
            "deltas" => unary(first, Map::deltas),
            "is_single_valued" => unary(first, Map::is_single_valued),
            _ if self.kind == "set" => self.prepare_on::<SetKind>(first, second),
            _ => self.prepare_on::<MapKind>(first, second),
        }
    }

    fn prepare_on<K: Kind>(&self, first: &str, second: &str) -> Result<Operation> {
        match self.operation.as_str() {
            "copy" => unary(first, |it: &Relation<K>| Ok(it.clone())),
            "intersect" => binary(first, second, Relation::<K>::intersect),
            "union" => binary(first, second, Relation::<K>::union),
            "subtract" => binary(first, second, Relation::<K>::subtract),
            "gist" => binary(first, second, Relation::<K>::gist),
            "is_subset" => binary(first, second, Relation::<K>::is_subset),
            "is_equal" => binary(first, second, Relation::<K>::is_equal),
            "is_empty" => unary(first, Relation::<K>::is_empty),
            "coalesce" => unary(first, Relation::<K>::coalesce),
            "lexmin" => unary(first, Relation::<K>::lexmin),
            "lexmax" => unary(first, Relation::<K>::lexmax),
            "affine_hull" => unary(first, Relation::<K>::affine_hull),
            other => panic!("there is no operation `{other}`"),
        }
    }
}

/// An operation with its operands.
pub type Operation = Box<dyn Fn() -> Result<Box<dyn Display>>>;

trait Operand: FromStr<Err = Error> + 'static {}

impl<K: Kind> Operand for Relation<K> {}

fn unary<A: Operand, R: Display + 'static>(
    text: &str,
    of: fn(&A) -> Result<R>,
) -> Result<Operation> {
    let operand = text.parse()?;
    Ok(Box::new(move || Ok(Box::new(of(&operand)?))))
}

fn binary<A: Operand, B: Operand, R: Display + 'static>(
    first: &str,
    second: &str,
    of: fn(&A, &B) -> Result<R>,
) -> Result<Operation> {
    let (first, second) = (first.parse()?, second.parse()?);
    Ok(Box::new(move || Ok(Box::new(of(&first, &second)?))))
}

/// Each operation with its operands: sets or maps, in capitals if they are bounded.
const OPERATIONS: [(&str, &str); 19] = [
    ("intersect", "ss"),
    ("union", "ss"),
    ("subtract", "ss"),
    ("gist", "ss"),
    ("is_subset", "ss"),
    ("is_equal", "SS"),
    ("is_empty", "s"),
    ("coalesce", "s"),
    ("affine_hull", "S"),
    ("params", "s"),
    ("apply", "sm"),
    ("apply_range", "mm"),
    ("intersect_domain", "ms"),
    ("range", "m"),
    ("reverse", "m"),
    ("deltas", "m"),
    ("is_single_valued", "M"),
    ("lexmin", "S"),
    ("lexmax", "M"),
];

/// So many of each operation.
pub fn random_cases(count: u64) -> Vec<Case> {
    let case = |seed: u64| {
        let (operation, shapes) = OPERATIONS[seed as usize % OPERATIONS.len()];
        let rng = &mut Rng::with_seed(seed);
        let width = rng.usize(1..3);
        let operand = |shape: char| match shape.to_ascii_lowercase() {
            's' if shapes.contains('m') => Formula::random(rng, width, false).set_text(),
            's' => Formula::random(rng, width + 1, shape == 'S').set_text(),
            _ => Formula::random(rng, 2 * width, shape == 'M').map_text(width),
        };
        let kind = if shapes.starts_with(['s', 'S']) { "set" } else { "map" }.to_owned();
        Case {
            kind,
            operation: operation.to_owned(),
            operands: shapes.chars().map(operand).collect(),
        }
    };
    (0..count * OPERATIONS.len() as u64).map(case).collect()
}

/// So many of each operation, on sets with three or four dimensions, two parameters, unions and
/// strides. `project` keeps the first and the last dimension, and makes the result's floors explicit.
pub fn larger_cases(count: u64) -> Vec<Case> {
    const OPERATIONS: [(&str, usize); 8] = [
        ("intersect", 2),
        ("subtract", 2),
        ("gist", 2),
        ("is_subset", 2),
        ("is_empty", 1),
        ("coalesce", 1),
        ("project", 1),
        ("lexmin", 1),
    ];
    let case = |seed: u64| {
        let (operation, arity) = OPERATIONS[seed as usize % OPERATIONS.len()];
        let rng = &mut Rng::with_seed(seed);
        let dimensions = rng.usize(3..5);
        let operands = (0..arity).map(|_| nests::union_text(rng, dimensions)).collect();
        Case { kind: "set".to_owned(), operation: operation.to_owned(), operands }
    };
    (0..count * OPERATIONS.len() as u64).map(case).collect()
}

/// A sample of what scoplab asks of the library when it compiles its benchmark kernels:
/// evenly spaced lines of what `scoplab emit` prints on standard error for all of them, when it is
/// built with `--features scoplab-presburger/trace`.
pub fn recorded_cases() -> Vec<Case> {
    let case = |line: &str| {
        let mut fields = line.split('\t').map(str::to_owned);
        let (kind, operation) = (fields.next().unwrap(), fields.next().unwrap());
        Case { kind, operation, operands: fields.collect() }
    };
    include_str!("recorded.tsv").lines().map(case).collect()
}

/// Gives `oracle.py` each case after its prefix, and returns its line for each.
pub fn ask_isl<'a>(mode: &str, cases: impl Iterator<Item = (String, &'a Case)>) -> Vec<String> {
    let input: String =
        cases.map(|(prefix, case)| format!("{prefix}\t{}\n", case.line())).collect();
    let python = std::env::var("SCOPLAB_PYTHON").unwrap_or("python3".into());
    let mut oracle = Command::new(python)
        .args([concat!(env!("CARGO_MANIFEST_DIR"), "/tests/support/oracle.py"), mode])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .expect("Python starts");
    let written = oracle.stdin.take().unwrap().write_all(input.as_bytes());
    let output = oracle.wait_with_output().unwrap();
    assert!(written.is_ok() && output.status.success(), "the oracle needs a Python with islpy");
    let lines: Vec<String> =
        String::from_utf8(output.stdout).unwrap().lines().map(Into::into).collect();
    assert_eq!(lines.len(), input.lines().count());
    lines
}
