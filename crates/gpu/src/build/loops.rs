//! Generated loops as statements, on the host or in a kernel.

use scoplab_ir::{Block, Expr, LoopMarks, Statement, Type, VarId};
use scoplab_polyhedral::ast::{self, Condition, Instance, Loops, Node, Storage};
use scoplab_presburger::Set;
use scoplab_scop::Home;

use super::sets::Name;
use super::{Builder, Built};
use crate::ir::{self, array_of};

/// Gives the code of an instance.
pub type Leaf<'l, 's, 'a> = &'l mut dyn FnMut(&mut Builder<'s, 'a>, &Instance) -> Built<Block>;

/// Gives the statements inside a construct.
pub type Inside<'l, 's, 'a> = &'l mut dyn FnMut(&mut Builder<'s, 'a>) -> Built<Block>;

impl<'s, 'a> Builder<'s, 'a> {
    /// Of the SCoP's own statements.
    pub(super) fn statements(&mut self, loops: &Loops) -> Built<Block> {
        self.nodes(loops, &loops.body, &mut |this, instance| Ok(this.site.instance(instance)))
    }

    pub(super) fn nodes(
        &mut self,
        loops: &Loops,
        nodes: &[Node],
        leaf: Leaf<'_, 's, 'a>,
    ) -> Built<Block> {
        let mut block = Vec::new();
        for node in nodes {
            match node {
                Node::For(inner) => {
                    let bounds = [&inner.start, &inner.end].map(|bound| self.bound(bound));
                    let induction = self.induction(&inner.name, &bounds, inner.step)?;
                    self.site.set_induction(inner.dimension, self.read(induction));
                    let body = self.nodes(loops, &inner.body, leaf)?;
                    block.push(self.counted(induction, bounds, inner.step, false, body));
                }
                Node::If(condition, then, otherwise) => {
                    let condition = self.site.condition(condition, self.span);
                    let then = self.nodes(loops, then, leaf)?;
                    block.extend(ir::otherwise(
                        condition,
                        then,
                        self.nodes(loops, otherwise, leaf)?,
                    ));
                }
                Node::Instance(instance) => block.extend(leaf(self, instance)?),
                Node::Copy { from, to } => {
                    let value = Expr::load(self.site.place(from, self.span));
                    block.push(self.site.store(to, value, true, self.span));
                }
                Node::Local(buffers, body) => {
                    let mut inside = Vec::new();
                    for &id in buffers {
                        let buffer = &loops.buffers[id.0];
                        let lengths: Vec<i64> =
                            buffer.extents.iter().flat_map(ast::Expr::as_constant).collect();
                        let ty = array_of(self.element_type(buffer.array), &lengths);
                        let variable = self.declare(&mut inside, &buffer.name, ty);
                        self.site.set_home(Storage::Buffer(id), Some(Home::Variable(variable)));
                    }
                    inside.extend(self.nodes(loops, body, leaf)?);
                    block.push(ir::scope(inside, self.span));
                }
            }
        }
        Ok(block)
    }

    /// The induction variable of a loop between these bounds, which are `long`.
    pub(super) fn induction(&mut self, name: &str, bounds: &[Expr; 2], step: i64) -> Built<VarId> {
        let induction = self.variable(name, if self.is_in_kernel { Type::INT } else { Type::LONG });
        if self.is_in_kernel {
            self.magnitudes.note(induction, bounds, step)?;
        }
        Ok(induction)
    }

    pub(super) fn counted(
        &self,
        induction: VarId,
        bounds: [Expr; 2],
        step: i64,
        unrolls: bool,
        body: Block,
    ) -> Statement {
        let bounds =
            bounds.map(|bound| Expr { span: self.span, ..bound }.cast(self.read(induction).ty));
        let count = bounds[1].as_int().filter(|_| unrolls).map(|end| end as u32);
        ir::counted(
            induction,
            bounds,
            step,
            LoopMarks { unroll: count, ..LoopMarks::default() },
            body,
        )
    }

    /// A loop of a kernel whose induction variable is a parameter of the sets inside.
    pub(super) fn named_loop(
        &mut self,
        (name, text): (Name, &str),
        bounds: [Expr; 2],
        step: i64,
        inside: Inside<'_, 's, 'a>,
    ) -> Built<Statement> {
        let induction = self.induction(text, &bounds, step)?;
        self.site.set_parameter(&name.text(), Some(self.read(induction)));
        let body = inside(self)?;
        Ok(self.counted(induction, bounds, step, false, body))
    }

    /// The statements for each number below `count`, which they are given as a `long`.
    pub(super) fn repeated(
        &mut self,
        name: &str,
        count: i64,
        unrolls: bool,
        inside: &mut dyn FnMut(&mut Self, Expr) -> Built<Block>,
    ) -> Built<Block> {
        if count == 1 {
            return Ok(vec![ir::scope(inside(self, self.long(0))?, self.span)]);
        }
        let bounds = [self.long(0), self.long(count)];
        let induction = self.induction(name, &bounds, 1)?;
        let body = inside(self, self.read(induction).cast(Type::LONG))?;
        Ok(vec![self.counted(induction, bounds, 1, unrolls, body)])
    }

    /// Declares an `int` of a kernel with the value of a `long`, and gives it as a `long`.
    pub(super) fn index(&mut self, block: &mut Block, name: &str, value: Expr) -> Built<Expr> {
        let variable = self.define(block, name, value.clone().cast(Type::INT));
        self.magnitudes.note(variable, &[value], 0)?;
        Ok(self.read(variable).cast(Type::LONG))
    }

    /// The same for a parameter of the sets that follow.
    pub(super) fn name(
        &mut self,
        block: &mut Block,
        (name, text): (Name, &str),
        value: Expr,
    ) -> Built<()> {
        let value = self.index(block, text, value)?;
        self.site.set_parameter(&name.text(), Some(value));
        Ok(())
    }

    /// The test of a set of parameters.
    pub(super) fn holds(&self, set: &Set) -> Built<Expr> {
        Ok(self.site.condition(&Condition::of(set, &self.model.context)?, self.span))
    }
}
