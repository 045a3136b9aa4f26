//! The overall form of a kernel: free nests, or one of those that the optimizer has special
//! treatment for, with random departures.

use super::Generator;
use super::access::{element, matrix_element};
use super::loops::InductionVariable;
use super::values::converted;
use crate::kernel::{Array, Scalar};
use crate::tree::Node;

fn exactly(inductions: &[InductionVariable]) -> Vec<Node> {
    inductions.iter().map(|induction| Node::text(&induction.name)).collect()
}

impl Generator {
    pub(super) fn family(&mut self) -> Vec<Node> {
        match self.random.u8(..20) {
            0..3 => self.contraction(),
            3..6 => self.stencil(),
            6..8 => self.pipeline(),
            8 => self.dynamic_program(),
            9 => self.factorization(),
            10 | 11 => self.filter(),
            13 if self.random.bool() => self.spreading_filter(),
            12 => self.pair_sums(),
            15 if self.random.bool() => self.resampling(),
            14 => self.tables(),
            16 if self.chance(0.6) => self.small_vectors(),
            17 if self.chance(0.3) => self.blocks(),
            18 if self.chance(0.4) => self.tiled_by_hand(),
            _ => self.free_nests(),
        }
    }

    fn free_nests(&mut self) -> Vec<Node> {
        let depth = self.pick(&[1, 2, 2, 2, 2, 3, 3, 4]);
        for _ in 0..self.random.u8(2..6) {
            let rank = self.pick(&[1, 1, 2, 2, 2, 2, 2, 2, 2, 3]).min(depth);
            self.new_array(rank);
        }
        if self.chance(0.3) {
            self.new_scalar();
        }
        let mut nests = Vec::new();
        while nests.is_empty() || self.statements_left > 2 && self.chance(0.4) {
            nests.push(self.nest(1, |generator| generator.block(depth as usize - 1)));
        }
        nests
    }

    /// `depth` loops directly inside one another, with now and then a stray statement.
    pub(super) fn nest(&mut self, depth: usize, body: impl FnOnce(&mut Self) -> Vec<Node>) -> Node {
        let mut body = Some(body);
        self.nest_around(depth, &mut |generator| {
            body.take().map_or(Vec::new(), |body| body(generator))
        })
    }

    fn nest_around(&mut self, depth: usize, body: &mut dyn FnMut(&mut Self) -> Vec<Node>) -> Node {
        let size = self.size();
        self.loop_over(size, |generator| {
            let mut inner = if depth > 1 {
                vec![generator.nest_around(depth - 1, body)]
            } else {
                body(generator)
            };
            if generator.wild(0.15) {
                inner.push(generator.simple_statement());
            }
            inner
        })
    }

    /// A read of a new array at some of the induction variables.
    fn factor(
        &mut self,
        among: &[InductionVariable],
        always: &InductionVariable,
        ty: Scalar,
    ) -> Node {
        let mut inductions: Vec<_> =
            among.iter().filter(|it| it.name != always.name).cloned().collect();
        self.random.shuffle(&mut inductions);
        inductions.truncate(
            self.pick(&[0, 1, 1, 1, 1, 1]) + usize::from(among.len() > 3 && self.random.bool()),
        );
        inductions.push(always.clone());
        self.random.shuffle(&mut inductions);
        let same =
            self.arrays.iter().rev().find(|it| it.rank as usize == inductions.len()).cloned();
        let array = same
            .filter(|_| self.chance(0.12))
            .unwrap_or_else(|| self.new_array(inductions.len() as u32));
        let mut subscripts = exactly(&inductions);
        if self.chance(0.2) {
            subscripts[0] =
                Node::text(format!("{} + {}", inductions[0].name, self.pick(among).name));
        }
        converted(element(&array, subscripts), array.element, ty)
    }

    fn product(&mut self, ty: Scalar) -> Node {
        let inductions = self.inductions.clone();
        let inner = &inductions[inductions.len() - 1];
        let other = if self.chance(0.8) { inner.clone() } else { self.pick(&inductions) };
        let factors = [self.factor(&inductions, inner, ty), self.factor(&inductions, &other, ty)];
        let plain = if matches!(ty, Scalar::U16 | Scalar::U32 | Scalar::U64) {
            "1u * $ * $"
        } else {
            "$ * $"
        };
        Node::expression(self.pick(&[plain, plain, plain, plain, "($ - $)", "($ + $)"]), factors)
    }

    /// Sums of products, into an array or through a scalar.
    fn contraction(&mut self) -> Vec<Node> {
        let (free, summed) = self.pick(&[(1, 1), (2, 1), (2, 1), (2, 1), (2, 1), (2, 2), (3, 1)]);
        let result = self.new_array(free as u32);
        let ty = result.element;
        let nest = self.nest(free, |generator| {
            let element = element(&result, exactly(&generator.inductions));
            let sum = match generator.random.u8(..6) {
                0 => Some(generator.new_scalar())
                    .filter(|it| it.ty == ty)
                    .map(|it| (String::new(), it.name)),
                1 | 2 => Some((format!("{} ", ty.c_name()), "sum".into())),
                _ => None,
            };
            let target = sum.as_ref().map_or(element.to_string(), |(_, name)| name.clone());
            let mut statements = Vec::new();
            if sum.is_some() || generator.random.bool() {
                let first = if generator.random.bool() {
                    Node::text("0")
                } else {
                    Node::text(format!("{element} / 2"))
                };
                let declared = sum.as_ref().map_or("", |(declared, _)| declared);
                statements.push(Node::statement(format!("{declared}{target} = $;"), [first]));
            }
            statements.push(generator.nest(summed, |generator| {
                let product = generator.product(ty);
                vec![generator.store(Node::text(&target), ty, product, true)]
            }));
            if sum.is_some() {
                let updates = generator.chance(0.3);
                statements.push(generator.store(element, ty, Node::text(target), updates));
            }
            statements
        });
        let mut nests = vec![nest];
        if self.chance(0.2) {
            nests.push(self.nest(free, |generator| vec![generator.array_assignment()]));
        }
        nests
    }

    /// Stores in `to` a mean of neighbours in `from`. `outer` are subscripts before the induction
    /// variables'.
    fn sweep(&mut self, [to, from]: [&Array; 2], dimensions: usize, outer: &[[String; 2]]) -> Node {
        self.nest(dimensions, |generator| {
            let inductions =
                generator.inductions[generator.inductions.len() - dimensions..].to_vec();
            let leading = |side: usize| outer.iter().map(move |both| Node::text(&both[side]));
            let neighbours: Vec<_> = (0..generator.random.u8(2..5))
                .map(|_| {
                    let subscripts =
                        leading(1).chain(inductions.iter().map(|it| generator.near(it))).collect();
                    converted(element(from, subscripts), from.element, to.element)
                })
                .collect();
            let template =
                format!("({}) / {}", vec!["$"; neighbours.len()].join(" + "), neighbours.len());
            let shift = generator.pick(&["", " + 1"]);
            let written = leading(0)
                .chain(inductions.iter().map(|it| Node::text(format!("{}{shift}", it.name))));
            let mean = Node::expression(template, neighbours);
            vec![Node::statement(format!("{} = $;", element(to, written.collect())), [mean])]
        })
    }

    /// Sweeps in a time loop: in place, between two arrays, or between the rows of one.
    fn stencil(&mut self) -> Vec<Node> {
        let (dimensions, form) = (self.pick(&[1, 1, 2, 2, 2]), self.random.u8(..6));
        let first = self.new_array(dimensions as u32 + u32::from(form < 2));
        vec![self.nest(1, |generator| {
            let time = &generator.inductions[0].name;
            let rows = [
                [format!("({time} + 1) % 2"), format!("{time} % 2")],
                [format!("{time} + 1"), time.clone()],
            ];
            match form {
                0 | 1 => {
                    vec![generator.sweep([&first, &first], dimensions, &rows[form as usize..][..1])]
                }
                2 => vec![generator.sweep([&first, &first], dimensions, &[])],
                _ => {
                    let second = generator.new_array(dimensions as u32);
                    [[&second, &first], [&first, &second]]
                        .map(|pair| generator.sweep(pair, dimensions, &[]))
                        .into()
                }
            }
        })]
    }

    /// Stages that each read the one before, which invites fusion.
    fn pipeline(&mut self) -> Vec<Node> {
        let dimensions = self.random.usize(1..3);
        let mut from = self.new_array(dimensions as u32);
        let stages = (0..self.random.u8(2..4)).map(|_| {
            let to = if self.chance(0.2) {
                self.arrays[0].clone()
            } else {
                self.new_array(dimensions as u32)
            };
            let stage = match self.chance(0.7) {
                true => self.sweep([&to, &from], dimensions, &[]),
                false => self.nest(dimensions, |generator| generator.block(0)),
            };
            from = to;
            stage
        });
        stages.collect()
    }

    /// A table whose elements are the best of some earlier ones.
    fn dynamic_program(&mut self) -> Vec<Node> {
        let table = self.new_array(2);
        let element = |row: &str, column: &str| matrix_element(&table, [row, column]);
        let best = self.pick(&["MIN", "MAX"]);
        let target = element("i", "j");
        let update =
            |value: Node| Node::statement(format!("{target} = {best}({target}, $);"), [value]);
        let sum = |a, b| Node::expression("($ + $) / 2", [a, b]);
        self.deepest = 3;
        let (template, statements) = match self.random.u8(..3) {
            0 => (
                "for (int k = 0; k < n; k++)\nfor (int i = 0; i < n; i++)\nfor (int j = 0; j < m; j++) {$}",
                vec![update(sum(element("i", "k"), element("k", "j")))],
            ),
            1 => (
                "for (int i = 1; i < n; i++)\nfor (int j = 1; j < m; j++) {$}",
                vec![
                    update(sum(element("i - 1", "j"), element("i", "j - 1"))),
                    update(element("i - 1", "j - 1")),
                ],
            ),
            _ => {
                let [last, right] =
                    self.pick(&[["<", "k + 1"], ["<", "k + 1"], ["<=", "k + 1"], ["<", "k"]]);
                let split =
                    Node::sequence(vec![update(sum(element("i", "k"), element(right, "j")))]);
                let mut statements = vec![
                    update(element("i", "j - 1")),
                    update(Node::expression("$ + 1", [element("i + 1", "j - 1")])),
                    Node::statement(format!("for (int k = i + 1; k {last} j; k++) {{$}}"), [split]),
                ];
                self.random.shuffle(&mut statements);
                (
                    "for (int i = (int)n - 1; i >= 0; i--)\nfor (int j = i + 1; j < n; j++) {$}",
                    statements,
                )
            }
        };
        vec![Node::statement(template, [Node::sequence(statements)])]
    }

    /// Triangular nests that update an array from its own rows and columns.
    fn factorization(&mut self) -> Vec<Node> {
        let matrix = self.new_array(2);
        let ty = matrix.element;
        let element = |at: [&str; 2]| matrix_element(&matrix, at);
        let product = match ty {
            Scalar::F32 | Scalar::F64 => "$ * $ / 8",
            _ => "(char)$ * (char)$ / 8",
        };
        let mut parts = Vec::new();
        for columns in ["0; j < i", "i; j < n", "0; j < m"] {
            if !parts.is_empty() && self.chance(0.6) {
                continue;
            }
            let (end, right) =
                (self.pick(&["i", "j", "MIN(i, j)"]), self.pick(&[["k", "j"], ["j", "k"]]));
            let through_scalar = self.chance(0.3);
            let target =
                if through_scalar { "sum".into() } else { element(["i", "j"]).to_string() };
            let term = Node::expression(product, [element(["i", "k"]), element(right)]);
            let mut body = vec![Node::statement(
                format!("for (int k = 0; k < {end}; k++) {target} -= $;"),
                [term],
            )];
            if through_scalar {
                body.insert(
                    0,
                    Node::statement(format!("{} sum = $;", ty.c_name()), [element(["i", "j"])]),
                );
            }
            if through_scalar || self.random.bool() {
                let scaled = Node::expression(format!("({target} + $) / 2"), [element(["j", "j"])]);
                body.push(Node::statement(format!("{} = $;", element(["i", "j"])), [scaled]));
            }
            parts.push(Node::statement(
                format!("for (int j = {columns}; j++) {{$}}"),
                [Node::sequence(body)],
            ));
        }
        self.deepest = 3;
        vec![Node::statement("for (int i = 0; i < n; i++) {$}", [Node::sequence(parts)])]
    }
}
