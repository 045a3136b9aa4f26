//! Takes a kernel's statements out of the host's function. The variables that they use but do not
//! declare become its parameters.

use std::collections::{BTreeMap, BTreeSet};

use scoplab_ir::visit::{Visitor, VisitorMut, walk_place_mut, walk_statement_mut};
use scoplab_ir::{
    Block, Body, Expr, ExprKind, FloatType, IntType, Place, PlaceKind, Span, Statement,
    StatementKind, Type, VarId,
};
use scoplab_lean::{LeanCollect, LeanSort};

use super::kernel::{Device, Draft, Launchable};
use super::{Argument, Builder, Built};
use crate::ir::{Exprs, Statements, element, scope};
use crate::{Kernel, Refusal, runtime};

impl Builder<'_, '_> {
    pub(super) fn outline(
        &mut self,
        name: &str,
        mut statements: Block,
        draft: Draft,
        device: &Device,
    ) -> Built<Launchable> {
        self.admit(&statements)?;
        Marking { marks: &device.marks, body: self.site.body() }.block(&mut statements);
        self.magnitudes.block(&mut statements);
        let Draft { launch, mut axes, grid, mut shared, .. } = draft;
        let host = self.site.body();
        let body = Body { label_count: host.label_count, ..Body::default() };
        let mut moving = Moving { host, body, moved: BTreeMap::new(), free: Vec::new() };
        let ids = axes.iter_mut().flat_map(|axis| [&mut axis.thread, &mut axis.workgroup]);
        ids.chain(&mut shared).for_each(|variable| moving.declare(variable));
        moving.block(&mut statements);
        let Moving { mut body, moved, mut free, .. } = moving;
        free.lean_sort_by_key(|it| (!body.variables[moved[it]].ty.is_pointer(), *it));
        body.parameters = free.iter().map(|it| moved[it]).collect();
        body.statements = statements;
        let argument = |&it: &VarId| {
            self.arguments.get(&it).cloned().unwrap_or(Argument::Value(self.read(it)))
        };
        let arguments = free.iter().map(argument).collect();

        let types = body.parameters.iter().map(|&it| body.variables[it].ty.clone());
        let types = axes.iter().map(|_| Type::LONG).chain(types).collect();
        let (name, span, buffers) = (name.to_string(), self.span, buffers(&body));
        let launcher = runtime::declare(
            self.site.program(),
            &format!("{name}_launch"),
            types,
            Type::Void,
            span,
        );
        let host_loops = launch.nest.loops.host.iter().map(|member| member.name.clone()).collect();
        let (accesses, points) = Default::default();
        let kernel = Kernel {
            name,
            span,
            launcher,
            body,
            axes,
            shared,
            buffers,
            host_loops,
            accesses,
            points,
        };
        if kernel.shared_bytes() > self.options.gpu.shared_bytes as u64 {
            return Err(Refusal::at(
                span,
                "their reductions need more shared memory than a workgroup has",
            ));
        }
        Ok(Launchable { kernel, arguments, grid })
    }

    /// Fails at the first thing that a kernel cannot do.
    fn admit(&self, statements: &Block) -> Built<()> {
        let mut found: Vec<(Span, Refusal)> = Vec::new();
        let mut refuse = |span, reason: &str| found.push((span, Refusal::at(span, reason)));
        Statements(|statement: &Statement| match &statement.kind {
            StatementKind::Call(_) => refuse(statement.span, "a kernel cannot call this function"),
            StatementKind::Assign(place, _)
                if !is_number(&place.ty) || !self.is_on_device(place) =>
            {
                refuse(place.span, "a kernel can assign only numbers")
            }
            StatementKind::Zero(_) | StatementKind::Return(_) | StatementKind::Versioned(_) => {
                refuse(statement.span, "a kernel cannot run this statement")
            }
            _ => {}
        })
        .block(statements);
        Exprs(|expr: &Expr| {
            let is_buffer = expr.as_variable().is_some_and(|it| self.arguments.contains_key(&it));
            let refusal = match &expr.kind {
                _ if !is_number(&expr.ty) && !is_buffer => Refusal::at(
                    expr.span,
                    "the host's pointers and structs mean nothing in a kernel",
                ),
                ExprKind::Load(place) if !self.is_on_device(place) => {
                    Refusal::at(expr.span, "a kernel cannot reach this object")
                }
                ExprKind::Math(function, _)
                    if !function.is_exact() && !self.options.inexact_math =>
                {
                    let name = function.c_name(expr.ty.as_float().unwrap_or(FloatType::F64));
                    let reason =
                        format!("the GPU's `{name}` differs from the C library's in the last bits");
                    Refusal::at(expr.span, reason).with_help("`--fp fast` allows that")
                }
                _ => return,
            };
            found.push((expr.span, refusal));
        })
        .block(statements);
        found.into_iter().min_by_key(|(span, _)| *span).map_or(Ok(()), |(_, refusal)| Err(refusal))
    }

    fn is_on_device(&self, place: &Place) -> bool {
        match &place.kind {
            PlaceKind::Variable(_) => true,
            PlaceKind::Element(..) => place.root().as_variable().is_some(),
            PlaceKind::Pointee(pointer, _) => {
                pointer.as_variable().is_some_and(|it| self.arguments.contains_key(&it))
            }
            PlaceKind::Global(_) | PlaceKind::Field(..) => false,
        }
    }
}

fn is_number(ty: &Type) -> bool {
    matches!(ty, Type::Int(_) | Type::Float(_))
}

fn buffer_of(place: &Place) -> Option<(VarId, &Expr)> {
    let PlaceKind::Pointee(pointer, index) = &place.kind else { return None };
    Some((pointer.as_variable()?, index))
}

fn buffers(body: &Body) -> BTreeMap<VarId, bool> {
    let mut written = BTreeSet::new();
    Statements(|statement: &Statement| {
        if let StatementKind::Assign(place, _) = &statement.kind {
            written.extend(buffer_of(place).map(|it| it.0));
        }
    })
    .block(&body.statements);
    let pointers = body.parameters.iter().filter(|&&it| body.variables[it].ty.is_pointer());
    pointers.map(|it| (*it, written.contains(it))).lean_collect()
}

/// Makes each store to a marked buffer set the element's mark.
struct Marking<'a> {
    marks: &'a BTreeMap<VarId, VarId>,
    body: &'a Body,
}

impl VisitorMut for Marking<'_> {
    fn statement(&mut self, statement: &mut Statement) {
        let span = statement.span;
        if let StatementKind::Assign(place, _) = &statement.kind
            && let Some((buffer, index)) = buffer_of(place)
            && let Some(&marks) = self.marks.get(&buffer)
        {
            // First, since the store may change its own subscript.
            let mark = element(self.body.place(marks, span), index.clone());
            let marking = Statement::assign(mark, Expr::int(1, IntType::U32, span));
            *statement = scope(vec![marking, statement.clone()], span);
        } else {
            walk_statement_mut(self, statement);
        }
    }
}

struct Moving<'a> {
    host: &'a Body,
    body: Body,
    moved: BTreeMap<VarId, VarId>,
    free: Vec<VarId>,
}

impl Moving<'_> {
    fn declare(&mut self, variable: &mut VarId) {
        let own = self.body.variables.push(self.host.variables[*variable].clone());
        self.moved.insert(std::mem::replace(variable, own), own);
    }
}

impl VisitorMut for Moving<'_> {
    fn statement(&mut self, statement: &mut Statement) {
        match &mut statement.kind {
            StatementKind::Declare(variable) => self.declare(variable),
            StatementKind::Counted(counted) => self.declare(&mut counted.induction),
            _ => {}
        }
        walk_statement_mut(self, statement);
    }

    fn place(&mut self, place: &mut Place) {
        match &mut place.kind {
            PlaceKind::Variable(variable) if let Some(own) = self.moved.get(variable) => {
                *variable = *own
            }
            PlaceKind::Variable(variable) => {
                self.free.push(*variable);
                self.declare(variable);
            }
            _ => walk_place_mut(self, place),
        }
    }
}
