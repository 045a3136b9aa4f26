//! Tables that are filled from the neighbors of each element, as in sequence alignment.

use super::Generator;
use super::access::element;
use super::values::converted;
use crate::kernel::{Array, Scalar};
use crate::tree::Node;

/// Rows and columns from an element, in the direction of the loops.
const NEIGHBORS: &[[i32; 2]] = &[
    [-1, 0],
    [-1, 0],
    [0, -1],
    [0, -1],
    [-1, -1],
    [-1, -1],
    [0, 0],
    [0, 1],
    [1, 0],
    [-1, 1],
    [-2, 0],
    [0, -2],
    [-2, -1],
    [1, 1],
];

struct Sweep {
    tables: Vec<Array>,
    /// 1 or -1, for rows and for columns.
    directions: [i32; 2],
    /// The loops start at 0, so conditions keep the subscripts from being negative.
    has_edges: bool,
}

impl Sweep {
    fn element(&self, table: &Array, [rows, columns]: [i32; 2]) -> Node {
        let steps = [("i", rows * self.directions[0]), ("j", columns * self.directions[1])];
        element(table, steps.map(|(name, step)| Node::text(format!("{name} + {step}"))).into())
    }
}

impl Generator {
    pub(super) fn tables(&mut self) -> Vec<Node> {
        if self.theme < Scalar::I32 && self.chance(0.8) {
            self.theme = Scalar::I32;
        }
        let tables = (0..self.pick(&[1, 1, 1, 2, 3])).map(|_| self.new_array(2)).collect();
        let directions = [(); 2].map(|()| self.pick(&[1, 1, 1, -1]));
        let sweep = Sweep { tables, directions, has_edges: self.chance(0.15) };
        let fills = sweep.tables.iter().flat_map(|table| self.fill(&sweep, table)).collect();
        let first = if sweep.has_edges { 0 } else { 2 };
        let [rows, columns] = [("i", "n", directions[0]), ("j", "m", directions[1])].map(
            |(name, size, direction)| match direction {
                1 => format!("for (int {name} = {first}; {name} < (int){size}; {name}++)"),
                _ => format!("for (int {name} = (int){size} - 1; {name} >= {first}; {name}--)"),
            },
        );
        (self.deepest, self.needs_long_rows) = (2, true);
        vec![Node::statement(format!("{rows}\n{columns} {{$}}"), [Node::sequence(fills)])]
    }

    fn fill(&mut self, sweep: &Sweep, table: &Array) -> Vec<Node> {
        let (target, ty) = (sweep.element(table, [0, 0]), table.element);
        let assignment = |value| Node::statement(format!("{target} = $;"), [value]);
        let [first, second, third] = [(); 3].map(|()| self.candidate(sweep, ty));
        if sweep.has_edges {
            let guard = self.pick(&[
                "i > 1 && j > 1 && $ < $",
                "!(i < 2 || j < 2 || $ >= $)",
                "j >= 2 && (i > 1 && $ > $)",
            ]);
            let improve =
                Node::statement(format!("if ({guard}) {target} = $;"), [first, second, third]);
            let start = assignment(self.input(ty));
            return self.random.bool().then_some(start).into_iter().chain([improve]).collect();
        }
        let [test, other] = [(); 2].map(|()| self.table_test(sweep, ty));
        let mean = || Node::expression("($ + $) / 2", [first.clone(), second.clone()]);
        match self.random.u8(..7) {
            0 => vec![assignment(mean())],
            1 => vec![assignment(Node::expression("MIN($, $)", [mean(), third]))],
            2 => vec![assignment(Node::expression(
                "($ ? $ : MAX($, $))",
                [test, first, second, third],
            ))],
            3 => vec![Node::statement(
                format!("if ($) {target} = $; else if ($) {target} = $; else {target} = $;"),
                [test, first, other, second, third],
            )],
            4 => vec![
                assignment(mean()),
                Node::statement(format!("if ($) {target} = $;"), [test, third]),
            ],
            5 => vec![
                assignment(first),
                assignment(Node::expression(format!("MAX({target}, $)"), [second])),
            ],
            _ => vec![Node::statement(format!("if ($) {target} = $;"), [test, mean()])],
        }
    }

    fn candidate(&mut self, sweep: &Sweep, ty: Scalar) -> Node {
        let (table, place) = (self.pick(&sweep.tables), self.pick(NEIGHBORS));
        let neighbor = converted(sweep.element(&table, place), table.element, ty);
        match self.random.u8(..3) {
            0 => neighbor,
            1 => Node::expression("($ + 1)", [neighbor]),
            _ => Node::expression("($ - $)", [neighbor, self.input(ty)]),
        }
    }

    /// An element of a sequence, or of a matrix of costs.
    fn input(&mut self, ty: Scalar) -> Node {
        let subscripts: &[&str] =
            self.pick(&[&["i"][..], &["j"], &["j"], &["i", "j"], &["2 * j"], &["2 * j + 1"]]);
        let last =
            self.arrays.last().filter(|last| last.rank == 1 && subscripts.len() == 1).cloned();
        let array = last.unwrap_or_else(|| self.new_array(subscripts.len() as u32));
        converted(
            element(&array, subscripts.iter().map(|&it| Node::text(it)).collect()),
            array.element,
            ty,
        )
    }

    fn table_test(&mut self, sweep: &Sweep, ty: Scalar) -> Node {
        let sides = match self.random.bool() {
            true => [(); 2].map(|()| self.input(ty)),
            false => [(); 2].map(|()| self.candidate(sweep, ty)),
        };
        Node::expression("$ < $", sides)
    }
}
