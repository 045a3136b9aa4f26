//! The loops of a run-time check, which find the ranges of addresses that must lie apart.

use scoplab_ir::{
    BinaryOp, Block, CompareOp, Expr, ExprKind, IntType, LogicalOp, Loop, LoopForm, Span,
    Statement, StatementKind, Type, VarId,
};
use scoplab_polyhedral::ast::{Instance, Node};

use super::check::only_if;
use super::emitter::Emitter;
use crate::code::Operand;
use crate::inspection::{Extent, LEAST_INSTANCES, Rows, row_parameter};
use crate::lower::{Lowering, Root, Scope, join};
use crate::symbolic::{Number, Object};

/// Runs for each instance of a scan.
type Visit<'v, 'a> = &'v mut dyn FnMut(&mut Emitter<'a>, &Instance) -> Block;

impl<'a> Emitter<'a> {
    /// The statements that run once the other tests hold, and the variable that they set.
    pub(super) fn inspection(&mut self, before: &mut Block) -> Option<(Block, Expr)> {
        let (inspection, span) = (&self.scop.surroundings.inspection, self.scop.span);
        if inspection.is_empty() {
            return None;
        }
        // They are declared inside the optimized block.
        self.objects.retain(|object, _| !matches!(object, Object::Buffers(_)));
        let passed =
            self.declare(before, "apart", Type::INT, Some(Expr::int(0, IntType::I32, span)));
        let mut block = Vec::new();
        let inspected = self.inspect(&mut block);
        let is_apart = |[first, second]: [[Expr; 2]; 2]| {
            let precedes = |a: &[Expr; 2], b: &[Expr; 2]| {
                Expr::compare(CompareOp::LessEqual, a[1].clone(), b[0].clone())
            };
            Expr::logical(LogicalOp::Or, precedes(&first, &second), precedes(&second, &first))
        };
        let pairs = inspection
            .pairs
            .iter()
            .map(|(parts, _)| is_apart([0, 1].map(|it| self.edges(parts[it].extent, &inspected))));
        let pairs = join(LogicalOp::And, pairs, span);
        match inspection.sorted.is_empty() {
            true => block.push(self.set(passed, pairs)),
            false => block.extend(only_if(pairs, self.test_rows(passed, &inspected))),
        }
        Some((block, self.body.read(passed, span)))
    }

    /// Runs the inspectors. Returns the variables with the start and the end of each extent.
    fn inspect(&mut self, block: &mut Block) -> Vec<[VarId; 2]> {
        let inspection = &self.scop.surroundings.inspection;
        let mut all = Vec::new();
        for (bounded, _) in &inspection.inspected {
            let nothing = [i64::MAX, 0].map(|edge| self.long(edge));
            let [start, end] = bounded.map_or(nothing, |it| self.edges(Extent::Footprint(it), &[]));
            all.push(
                [("lowest", start), ("highest", end)]
                    .map(|(name, edge)| self.declare(block, name, Type::LONG, Some(edge))),
            );
        }
        for inspector in &inspection.inspectors {
            let mut code = inspector.code.clone();
            for (extent, operands) in &inspector.results {
                for (operand, variable) in operands.iter().zip(all[*extent]) {
                    code.operands[*operand] = Operand::Outer(variable);
                }
            }
            block.extend(self.scan(&inspector.scan, &mut |this, instance| {
                this.instance_of(&code, instance, this.scop.span)
            }));
        }
        all
    }

    /// The start and the end of an extent in one piece, as integers.
    fn edges(&self, extent: Extent, inspected: &[[VarId; 2]]) -> [Expr; 2] {
        let span = self.scop.span;
        match extent {
            Extent::Footprint(position) => {
                let footprint = &self.scop.surroundings.footprints[position];
                self.lower(span, |lowering| {
                    [false, true].map(|is_end| footprint.edge(lowering, is_end).cast(Type::LONG))
                })
            }
            Extent::Inspected(position) => {
                inspected[position].map(|edge| self.body.read(edge, span))
            }
            Extent::Rows(_) => unreachable!("rows are sorted"),
        }
    }

    fn test_rows(&mut self, passed: VarId, inspected: &[[VarId; 2]]) -> Block {
        let (inspection, span) = (&self.scop.surroundings.inspection, self.scop.span);
        let rows_of = |extent| {
            if let Extent::Rows(position) = extent {
                Some(&inspection.rows[position])
            } else {
                None
            }
        };
        let mut block = Vec::new();
        let count = self.declare(&mut block, "rows", Type::LONG, Some(self.long(0)));
        for rows in inspection.sorted.iter().filter_map(|(part, _)| rows_of(part.extent)) {
            block.extend(self.scan(&rows.scan, &mut |this, _| vec![this.increase(count, 1)]));
        }
        let count = self.body.read(count, span);
        let capacity =
            Expr::binary(BinaryOp::Add, count.clone(), self.long(inspection.sorted.len() as i64));
        let sweep = self.sweep(capacity, passed, &mut |this, ranges| {
            let mut block = Vec::new();
            for (part, _) in &inspection.sorted {
                block.extend(match rows_of(part.extent) {
                    Some(rows) => this.scan(&rows.scan, &mut |this, row| {
                        this.add_range(ranges, this.row_edges(rows, row), part.is_written)
                    }),
                    None => {
                        this.add_range(ranges, this.edges(part.extent, inspected), part.is_written)
                    }
                });
            }
            block
        });
        block.extend(only_if(self.is_worth_sorting(count), sweep));
        block
    }

    fn is_worth_sorting(&self, rows: Expr) -> Expr {
        let span = self.scop.span;
        let Some(threshold) = &self.scop.threshold else { return Expr::int(1, IntType::I32, span) };
        let real = |value: i64| Expr::new(ExprKind::Float(value as f64), Type::DOUBLE, span);
        self.lower(span, |lowering| {
            let length = |[first, end]: &[_; 2]| {
                Expr::binary(BinaryOp::Subtract, lowering.bound(end), lowering.bound(first))
                    .cast(Type::DOUBLE)
            };
            let volumes = threshold.boxes.iter().filter_map(|sides| {
                sides.iter().map(length).reduce(|a, b| Expr::binary(BinaryOp::Multiply, a, b))
            });
            let instances =
                volumes.reduce(|a, b| Expr::binary(BinaryOp::Add, a, b)).unwrap_or_else(|| real(1));
            let per_row =
                Expr::binary(BinaryOp::Multiply, real(threshold.per_row), rows.cast(Type::DOUBLE));
            Expr::compare(
                CompareOp::GreaterEqual,
                instances,
                Expr::binary(BinaryOp::Add, per_row, real(LEAST_INSTANCES)),
            )
        })
    }

    fn row_edges(&self, rows: &Rows, row: &Instance) -> [Expr; 2] {
        self.lower(self.scop.span, |lowering| {
            let entry = rows.entry.with_numbers(row.iterators.iter().cloned().map(Number::affine));
            let scope = InRow {
                outer: lowering.scope,
                subscripts: row.iterators.iter().map(|it| lowering.aff(it)).collect(),
                pointer: Expr::load(lowering.place(&entry, &rows.pointer)),
            };
            let lowering = Lowering { scope: &scope, ..*lowering };
            [false, true].map(|is_end| rows.footprint.edge(&lowering, is_end).cast(Type::LONG))
        })
    }

    /// Plain loops, since those of a schedule are reported on and watched.
    fn scan(&mut self, nodes: &[Node], visit: Visit<'_, 'a>) -> Block {
        let (mut block, span) = (Vec::new(), self.scop.span);
        for node in nodes {
            match node {
                Node::For(counted) => {
                    let (start, end, magnitude) = self.bounds_of(counted, span);
                    block.push(self.repeat(
                        "i",
                        [start, end],
                        counted.step,
                        &mut |this, iterator| {
                            let outer = this.enter_loop(counted, (iterator, magnitude));
                            let body = this.scan(&counted.body, visit);
                            this.inductions = outer;
                            body
                        },
                    ));
                }
                Node::If(condition, then, otherwise) => {
                    let condition =
                        self.lower(span, |lowering| lowering.any(&condition.alternatives));
                    let kind = StatementKind::If(
                        condition,
                        self.scan(then, visit),
                        self.scan(otherwise, visit),
                    );
                    block.push(Statement::new(kind, span));
                }
                Node::Instance(instance) => block.extend(visit(self, instance)),
                Node::Copy { .. } | Node::Local(..) => unreachable!("a scan has no arrays"),
            }
        }
        block
    }

    /// `for (long name = start; name < end; name += step)`.
    pub(super) fn repeat(
        &mut self,
        name: &str,
        [start, end]: [Expr; 2],
        step: i64,
        body: &mut dyn FnMut(&mut Self, Expr) -> Block,
    ) -> Statement {
        let (mut block, span) = (Vec::new(), self.scop.span);
        let variable = self.declare(&mut block, name, Type::LONG, Some(start));
        let iterator = self.body.read(variable, span);
        let (body, step) = (body(self, iterator.clone()), vec![self.increase(variable, step)]);
        block.push(self.plain_loop(Expr::compare(CompareOp::Less, iterator, end), body, step));
        Statement::new(StatementKind::Block(None, block), span)
    }

    pub(super) fn plain_loop(&mut self, condition: Expr, body: Block, step: Block) -> Statement {
        let (label, header) = (self.body.new_label(), self.scop.span);
        let (form, prelude, pragmas) = (LoopForm::Check, Vec::new(), Vec::new());
        Statement::new(
            StatementKind::Loop(Box::new(Loop {
                label,
                form,
                prelude,
                condition,
                body,
                step,
                header,
                pragmas,
            })),
            header,
        )
    }

    pub(super) fn long(&self, value: i64) -> Expr {
        Expr::int(value.into(), IntType::I64, self.scop.span)
    }

    pub(super) fn set(&self, variable: VarId, value: Expr) -> Statement {
        Statement::assign(self.body.place(variable, self.scop.span), value)
    }

    pub(super) fn increase(&self, variable: VarId, amount: i64) -> Statement {
        self.set(
            variable,
            Expr::binary(
                BinaryOp::Add,
                self.body.read(variable, self.scop.span),
                self.long(amount),
            ),
        )
    }
}

/// Where the footprint of one row finds that row.
struct InRow<'s> {
    outer: &'s dyn Scope,
    subscripts: Vec<Expr>,
    pointer: Expr,
}

impl Scope for InRow<'_> {
    fn parameter(&self, name: &str, span: Span) -> Expr {
        match (0..self.subscripts.len()).find(|&position| row_parameter(position) == name) {
            Some(position) => self.subscripts[position].clone(),
            None => self.outer.parameter(name, span),
        }
    }

    fn root(&self, _: &Object, _: Span) -> Root {
        Root::Pointer(self.pointer.clone())
    }
}
