//! Finds the comparisons that a back end can replace with one jump through a table.
//!
//! They end a region, test one integer against constants, and do nothing but leave. Their outcome
//! can change only at the constants, so running them there gives it for every value.

use rustc_hash::FxHashSet;
use scoplab_lean::LeanSort;

use super::*;
use crate::build::evaluate;

/// Fewer comparisons are as fast as an indirect jump.
const FEWEST_TESTS: usize = 5;
const MOST_ENTRIES_FOR_A_TEST: usize = 10;
/// In one region. A back end asks at each, so this bounds the work.
const MOST_TESTS_IN_A_ROW: usize = 32;

pub(crate) struct Dispatch<'a> {
    pub subject: Value,
    /// The value that takes the first entry.
    pub first: i64,
    /// Positions in `exits`, as is `default`, which the values outside the table take.
    pub entries: Vec<usize>,
    pub default: usize,
    /// All different. The region's own comes first, and only that may be a `Yield`.
    pub exits: Vec<&'a Exit>,
}

/// `subject + offset` against a constant.
struct Test {
    opcode: Opcode,
    subject: Value,
    offset: i64,
    constant: i64,
}

impl Test {
    fn of(body: &Body, condition: Value) -> Option<Test> {
        let op = body.op(condition)?;
        let (Opcode::Compare(_) | Opcode::CompareUnsigned(_), &[left, right]) =
            (op.opcode, &op.operands[..])
        else {
            return None;
        };
        let constant = body.bits(right).filter(|_| !body.ty(left).is_float())?;
        let sum = body.operands_of(left, Opcode::Add);
        let (subject, offset) =
            sum.and_then(|[base, offset]| Some((base, body.bits(offset)?))).unwrap_or((left, 0));
        Some(Test { opcode: op.opcode, subject, offset, constant })
    }
}

struct Survey<'a> {
    body: &'a Body,
    subject: Value,
    /// The values at which an outcome may differ from that of the value before.
    steps: Vec<i64>,
    tests: usize,
    defined: FxHashSet<Value>,
}

impl<'a> Survey<'a> {
    fn wrapped(&self, bits: i64) -> i64 {
        if self.body.ty(self.subject) == Type::I32 { (bits as i32).into() } else { bits }
    }

    fn lowest(&self) -> i64 {
        -1 << (self.body.ty(self.subject).scalar.bits() - 1)
    }

    fn region(&mut self, nodes: &[Node], exit: &Exit) -> Option<()> {
        let mut in_a_row = 0;
        for node in nodes {
            match &node.kind {
                NodeKind::Let(value) => _ = self.defined.insert(*value),
                NodeKind::If(branch) if in_a_row < MOST_TESTS_IN_A_ROW => {
                    let test = Test::of(self.body, branch.condition)?;
                    let goes_on =
                        branch.otherwise.nodes.is_empty() && branch.otherwise.exit.is_yield();
                    (test.subject == self.subject && goes_on && !branch.then.exit.is_yield())
                        .then_some(())?;
                    for step in [test.constant, test.constant.wrapping_add(1), 0, self.lowest()] {
                        self.steps.push(self.wrapped(step.wrapping_sub(test.offset)));
                    }
                    (in_a_row, self.tests) = (in_a_row + 1, self.tests + 1);
                    self.region(&branch.then.nodes, &branch.then.exit)?;
                }
                _ => return None,
            }
        }
        exit.values().iter().all(|value| !self.defined.contains(value)).then_some(())
    }

    fn outcome(&self, nodes: &'a [Node], exit: &'a Exit, bits: i64) -> &'a Exit {
        let scalar = self.body.ty(self.subject).scalar;
        for node in nodes {
            if let NodeKind::If(branch) = &node.kind
                && let Some(test) = Test::of(self.body, branch.condition)
                && let operands = [self.wrapped(bits.wrapping_add(test.offset)), test.constant]
                && evaluate(test.opcode, scalar, Scalar::I32, &operands) == Some(1)
            {
                return self.outcome(&branch.then.nodes, &branch.then.exit, bits);
            }
        }
        exit
    }
}

impl<'a> Dispatch<'a> {
    /// For the last nodes of a region, and its exit. That must not be a loop's `Yield`, after which
    /// the loop's test is still read.
    pub fn of(body: &'a Body, nodes: &'a [Node], exit: &'a Exit) -> Option<Dispatch<'a>> {
        let NodeKind::If(branch) = &nodes.first()?.kind else { return None };
        let subject = Test::of(body, branch.condition)?.subject;
        let defined = FxHashSet::default();
        let mut survey = Survey { body, subject, steps: Vec::new(), tests: 0, defined };
        survey.region(nodes, exit).filter(|_| survey.tests >= FEWEST_TESTS)?;
        survey.steps.push(survey.lowest());
        survey.steps.lean_sort();
        let outcome = |&bits: &i64| (bits, survey.outcome(nodes, exit, bits));
        let mut runs: Vec<(i64, &Exit)> = survey.steps.iter().map(outcome).collect();
        runs.dedup_by_key(|run| run.1);
        let (first, (end, above)) = (runs.get(1)?.0, *runs.last()?);
        let longest = (survey.tests * MOST_ENTRIES_FOR_A_TEST) as u64;
        if above != runs[0].1 || end.abs_diff(first) > longest {
            return None;
        }
        let (mut exits, mut entries) = (vec![exit], Vec::new());
        let mut position = |exit| {
            exits.iter().position(|&known| known == exit).unwrap_or_else(|| {
                exits.push(exit);
                exits.len() - 1
            })
        };
        for pair in runs[1..].windows(2) {
            entries.resize((pair[1].0 - first) as usize, position(pair[0].1));
        }
        Some(Dispatch { subject, first, entries, default: position(above), exits })
    }
}
