//! The body that is modelled in place of the source's: calls inlined, small aggregates taken apart
//! and simple data-dependent branches turned into `?:`. Inside loops, `memcpy` and its kin are loops.
//!
//! Each statement is replaced by exactly one, so a position means the same in both bodies. The
//! program itself keeps its calls.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use scoplab_ir::visit::{Visitor, VisitorMut, walk_expr_mut, walk_place_mut, walk_statement_mut};
use scoplab_ir::{
    Body, Call, Callee, Expr, ExprKind, Extent, FunctionId, Label, MathFunction, Place, PlaceKind,
    Program, Span, Statement, StatementKind, Type, VarId, Variable,
};
use scoplab_lean::LeanSort;

use super::facts::{Facts, VariableFacts};
use super::memory_calls::MemoryCall;
use super::syntax::{
    Expressions, as_loop, child_blocks, child_blocks_mut, for_each_statement, form_of, has_loop,
    is_error_path, library_callee, map_extent_variables, reads_array,
};
use crate::screen::obstructions;
use crate::{Options, RejectionKind};

/// The statements that a function may have, with its own callees, and still be inlined.
const MAX_INLINED_STATEMENTS: usize = 600;
const MAX_CALL_DEPTH: usize = 12;
/// The scalars of an aggregate that is copied or cleared one scalar at a time.
const MAX_AGGREGATE_SCALARS: usize = 16;

/// Whether the function is marked `#pragma scoplab skip`.
pub fn is_skipped(body: &Body) -> bool {
    body.statements.iter().any(|statement| match &statement.kind {
        StatementKind::Pragma(text) => text.split_whitespace().eq(["scoplab", "skip"]),
        _ => false,
    })
}

fn size_of(body: &Body) -> usize {
    let mut size = 0;
    body.statements.iter().for_each(|top| for_each_statement(top, &mut |_| size += 1));
    size
}

pub struct Inliner<'a> {
    program: &'a Program,
    options: &'a Options,
    /// The prepared bodies of callees; `None` for one that cannot be inlined or is being prepared.
    callees: BTreeMap<FunctionId, Option<Rc<Body>>>,
    depth: usize,
    /// The statement that is being rewritten lies in a loop.
    is_in_loop: bool,
    /// The structs of the function that is being rewritten which no callee can reach.
    private_records: Vec<VarId>,
}

impl<'a> Inliner<'a> {
    pub fn new(program: &'a Program, options: &'a Options) -> Self {
        let (callees, private_records) = Default::default();
        Inliner { program, options, callees, depth: 0, is_in_loop: false, private_records }
    }

    pub fn prepare(&mut self, function: FunctionId, source: &Body) -> Body {
        // Outside loops, inlining a nest only helps to fuse it with others.
        if self.options.inline && self.program.functions[function].name != "main" {
            let whole = self.prepared(source, true);
            // A root or a logarithm of the nests' results may set `errno`, and only ends their SCoP.
            let is_math = |top: &Statement| {
                matches!(&top.kind, StatementKind::Call(call)
                    if library_callee(self.program, call).and_then(MathFunction::from_c_name).is_some())
            };
            let is_clean =
                |top| is_math(top) || obstructions(self.program, self.options, top).is_empty();
            if whole.statements.iter().filter(|statement| has_loop(statement)).count() > 1
                && size_of(&whole) <= MAX_INLINED_STATEMENTS
                && whole.statements.iter().all(is_clean)
            {
                return whole;
            }
        }
        self.prepared(source, false)
    }

    fn prepared(&mut self, source: &Body, inline_nests: bool) -> Body {
        let mut body = source.clone();
        let mut statements = std::mem::take(&mut body.statements);
        let was_in_loop = std::mem::take(&mut self.is_in_loop);
        let private = self.records_where(source, |it| !it.is_exposed);
        let outer_records = std::mem::replace(&mut self.private_records, private);
        for statement in &mut statements {
            self.rewrite(statement, &mut body, inline_nests);
        }
        self.private_records = outer_records;
        self.is_in_loop = was_in_loop;
        Body { statements, ..body }
    }

    fn records_where(&self, body: &Body, test: fn(&VariableFacts) -> bool) -> Vec<VarId> {
        let facts = LazyCell::new(|| Facts::of(self.program, body));
        let is_record = |&id: &VarId| matches!(body.variables[id].ty, Type::Record(_));
        body.variables.ids().filter(is_record).filter(|&id| test(&facts[id])).collect()
    }

    /// The struct, or the field of one, that an argument copies, if it stays as it is in the call.
    fn steady_record<'e>(&self, argument: &'e Expr) -> Option<&'e Place> {
        let ExprKind::Load(place) = &argument.kind else { return None };
        let mut whole: &Place = place;
        while let PlaceKind::Field(record, _) = &whole.kind {
            whole = record;
        }
        self.private_records.contains(&whole.as_variable()?).then_some(place)
    }

    /// The prepared body of a function that holds nothing which a SCoP cannot.
    fn callee(&mut self, id: FunctionId) -> Option<Rc<Body>> {
        if let Some(known) = self.callees.get(&id) {
            return known.clone();
        }
        let function = &self.program.functions[id];
        let source = function.body.as_ref().filter(|body| !is_skipped(body))?;
        if !self.options.inline || function.signature.variadic || self.depth > MAX_CALL_DEPTH {
            return None;
        }
        self.callees.insert(id, None);
        self.depth += 1;
        let body = self.prepared(source, true);
        self.depth -= 1;
        // Its calls of `memcpy` become loops where it is inlined into one.
        let mut copies = Vec::new();
        body.statements.iter().for_each(|top| {
            for_each_statement(top, &mut |inner| {
                copies.extend(self.memory_call(inner).map(|_| inner.span))
            })
        });
        let is_clean = |top| {
            obstructions(self.program, self.options, top)
                .iter()
                .all(|it| it.kind == RejectionKind::Call && copies.contains(&it.span))
        };
        let fits = size_of(&body) <= MAX_INLINED_STATEMENTS && body.statements.iter().all(is_clean);
        let body = fits.then(|| Rc::new(body));
        self.callees.insert(id, body.clone());
        body
    }

    fn memory_call<'s>(&self, statement: &'s Statement) -> Option<MemoryCall<'s>> {
        let StatementKind::Call(call) = &statement.kind else { return None };
        MemoryCall::of(self.program, call).filter(|_| self.options.inline)
    }

    /// Whether every call that is not on an error path can be inlined.
    fn inlines_all(&mut self, statement: &Statement) -> bool {
        let (program, is_branch) = (self.program, matches!(statement.kind, StatementKind::If(..)));
        match &statement.kind {
            StatementKind::Call(call) => {
                self.memory_call(statement).is_some()
                    || matches!(call.callee, Callee::Direct(id) if self.callee(id).is_some())
            }
            _ => child_blocks(statement)
                .into_iter()
                .filter(|block| !(is_branch && is_error_path(program, block)))
                .flatten()
                .all(|inner| self.inlines_all(inner)),
        }
    }

    fn rewrite(&mut self, statement: &mut Statement, body: &mut Body, inline_nests: bool) {
        let inline_nests =
            inline_nests || as_loop(statement).is_some() && self.inlines_all(statement);
        if self.is_in_loop
            && inline_nests
            && let Some(call) = self.memory_call(statement)
        {
            statement.kind = StatementKind::Block(None, call.into_loops(body, statement.span));
        }
        let was_in_loop = self.is_in_loop;
        self.is_in_loop |= as_loop(statement).is_some();
        for inner in child_blocks_mut(statement).into_iter().flatten() {
            self.rewrite(inner, body, inline_nests);
        }
        self.is_in_loop = was_in_loop;
        let replacement = match &statement.kind {
            StatementKind::Call(call) => self.inline(call, statement.span, body, inline_nests),
            StatementKind::If(condition, then, otherwise) => as_choice(condition, then, otherwise),
            StatementKind::Zero(place) => self.scalar_by_scalar(place, None),
            StatementKind::Assign(place, Expr { kind: ExprKind::Load(from), .. })
                if !place.ty.is_scalar() =>
            {
                self.scalar_by_scalar(place, Some(from))
            }
            _ => None,
        };
        if let Some(kind) = replacement {
            statement.kind = kind;
        }
    }

    fn inline(
        &mut self,
        call: &Call,
        span: Span,
        body: &mut Body,
        inline_nests: bool,
    ) -> Option<StatementKind> {
        let Callee::Direct(id) = call.callee else { return None };
        let callee = self.callee(id)?;
        if call.arguments.len() != callee.parameters.len()
            || !inline_nests && callee.statements.iter().any(has_loop)
        {
            return None;
        }
        let exit = body.new_label();
        let function = &self.program.functions[id];
        let result = (function.signature.result != Type::Void).then(|| {
            let ty = function.signature.result.clone();
            let result = body.variables.push(Variable::temporary(&function.name, ty, span));
            body.place(result, span)
        });
        let first_variable = body.variables.len() as u32;
        let (first_label, shared) = (body.label_count, BTreeMap::new());
        let mut renamer = Renamer { first_variable, first_label, span, exit, result, shared };
        body.label_count += callee.label_count;
        for variable in callee.variables.values() {
            let copy = Variable::temporary(&variable.name, renamer.ty(&variable.ty), span);
            body.variables.push(Variable { alignment: variable.alignment, ..copy });
        }
        let declare = |variable| Statement::new(StatementKind::Declare(variable), span);
        let mut block: Vec<Statement> = Vec::new();
        block.extend(renamer.result.as_ref().and_then(Place::as_variable).map(declare));
        // The sizes among the parameters come first, since the types of the others use them.
        let mut parameters: Vec<_> = callee.parameters.iter().zip(&call.arguments).collect();
        parameters.lean_sort_by_key(|(_, argument)| argument.ty.is_pointer());
        let read_only = self.records_where(&callee, |it| it.is_fixed_parameter());
        for (&parameter, argument) in parameters {
            // The sizes and pointers in a copy would change with each call.
            if let Some(record) = self.steady_record(argument)
                && read_only.contains(&parameter)
            {
                renamer.shared.insert(parameter, record.clone());
                continue;
            }
            let copy = renamer.variable(parameter);
            block.push(declare(copy));
            block.push(Statement::assign(body.place(copy, span), argument.clone()));
        }
        let mut inside = callee.statements.clone();
        renamer.block(&mut inside);
        block.push(Statement::new(StatementKind::Block(Some(exit), inside), span));
        if let (Some(to), Some(from)) = (&call.result, renamer.result) {
            block.push(Statement::assign(to.clone(), Expr::load(from)));
        }
        for statement in &mut block {
            self.rewrite(statement, body, inline_nests);
        }
        Some(StatementKind::Block(None, block))
    }

    /// Copies an aggregate from another, or clears it.
    fn scalar_by_scalar(&self, to: &Place, from: Option<&Place>) -> Option<StatementKind> {
        let mut subscripts_read_memory = false;
        let mut check = Expressions(|expr: &Expr| subscripts_read_memory |= reads_array(expr));
        from.into_iter().chain([to]).for_each(|place| check.place(place));
        let targets = self.scalars(to).filter(|_| !subscripts_read_memory)?;
        let zero = |place: &Place| {
            let is_float = place.ty.as_float().is_some();
            let kind = if is_float { ExprKind::Float(0.0) } else { ExprKind::Int(0) };
            Expr::new(kind, place.ty.clone(), place.span)
        };
        let values: Vec<Expr> = match from {
            Some(from) => self.scalars(from)?.into_iter().map(Expr::load).collect(),
            None => targets.iter().map(zero).collect(),
        };
        let copies =
            targets.into_iter().zip(values).map(|(to, value)| Statement::assign(to, value));
        Some(StatementKind::Block(None, copies.collect()))
    }

    fn scalars(&self, place: &Place) -> Option<Vec<Place>> {
        let parts: Vec<Place> = match &place.ty {
            Type::Record(id) if self.program.records[*id].size == 0 => Vec::new(),
            Type::Array(_, Extent::Fixed(count)) if *count <= MAX_AGGREGATE_SCALARS as u64 => {
                let index =
                    |index: u64| Expr::new(ExprKind::Int(index.into()), Type::INT, place.span);
                (0..*count).filter_map(|at| place.clone().element(index(at))).collect()
            }
            Type::Record(id) if !self.program.records[*id].is_union => {
                let fields = self.program.records[*id].fields.iter().enumerate();
                let part = |position, ty: &Type| Place {
                    kind: PlaceKind::Field(Box::new(place.clone()), position),
                    ty: ty.clone(),
                    ..place.clone()
                };
                fields.map(|(position, field)| part(position, &field.ty)).collect()
            }
            ty => return ty.is_scalar().then(|| vec![place.clone()]),
        };
        let mut scalars = Vec::new();
        for part in &parts {
            scalars.extend(self.scalars(part)?);
            if scalars.len() > MAX_AGGREGATE_SCALARS {
                return None;
            }
        }
        Some(scalars)
    }
}

/// `if (c) x = a; else x = b;` as `x = c ? a : b`. Without `else`, `b` is `x`, if `c` reads that,
/// and the store is optional.
fn as_choice(
    condition: &Expr,
    then: &[Statement],
    otherwise: &[Statement],
) -> Option<StatementKind> {
    fn assignment(block: &[Statement]) -> Option<(&Place, &Expr)> {
        match block {
            [Statement { kind: StatementKind::Assign(place, value), .. }] => Some((place, value)),
            [Statement { kind: StatementKind::Block(None, inner), .. }] => assignment(inner),
            _ => None,
        }
    }
    let (place, value) = assignment(then).filter(|(place, _)| place.ty.is_scalar())?;
    let with = |place: &Place, optional| Place { optional, ..place.clone() };
    let is_old = |expr: &Expr| form_of(expr) == form_of(&Expr::load(with(place, false)));
    let (other, optional) = match (&condition.kind, assignment(otherwise)) {
        (_, Some((same, other)))
            if reads_array(condition) && is_old(&Expr::load(with(same, false))) =>
        {
            (other.clone(), place.optional || same.optional)
        }
        (ExprKind::Compare(_, left, right), _)
            if otherwise.is_empty() && (is_old(left) || is_old(right)) =>
        {
            (Expr::load(with(place, true)), true)
        }
        _ => return None,
    };
    let choice = Expr::select(condition.clone(), value.clone(), other);
    Some(StatementKind::Assign(with(place, optional), choice))
}

/// Moves a callee's statements into the caller. They all take the span of the call.
struct Renamer {
    first_variable: u32,
    first_label: u32,
    span: Span,
    exit: Label,
    result: Option<Place>,
    /// The parameters for which the caller's own structs stand in.
    shared: BTreeMap<VarId, Place>,
}

impl Renamer {
    fn variable(&self, variable: VarId) -> VarId {
        VarId(variable.0 + self.first_variable)
    }

    fn ty(&self, ty: &Type) -> Type {
        map_extent_variables(ty, &|variable| self.variable(variable))
    }
}

impl VisitorMut for Renamer {
    fn statement(&mut self, statement: &mut Statement) {
        walk_statement_mut(self, statement);
        statement.span = self.span;
        match &mut statement.kind {
            StatementKind::Declare(variable) => *variable = self.variable(*variable),
            StatementKind::Loop(source) => {
                source.label.0 += self.first_label;
                source.header = self.span;
                source.pragmas.clear();
            }
            StatementKind::Switch(switch) => switch.label.0 += self.first_label,
            StatementKind::Block(Some(label), _)
            | StatementKind::Break(label)
            | StatementKind::Continue(label) => label.0 += self.first_label,
            StatementKind::Return(value) => {
                let result = self.result.clone().zip(value.take());
                let mut block: Vec<_> =
                    result.map(|(to, v)| Statement::assign(to, v)).into_iter().collect();
                block.push(Statement::new(StatementKind::Break(self.exit), self.span));
                statement.kind = StatementKind::Block(None, block);
            }
            _ => {}
        }
    }

    fn expr(&mut self, expr: &mut Expr) {
        (expr.ty, expr.span) = (self.ty(&expr.ty), self.span);
        walk_expr_mut(self, expr);
    }

    fn place(&mut self, place: &mut Place) {
        if let Some(record) = place.as_variable().and_then(|it| self.shared.get(&it)) {
            *place = Place { span: self.span, ..record.clone() };
            return;
        }
        (place.ty, place.span) = (self.ty(&place.ty), self.span);
        if let PlaceKind::Variable(variable) = &mut place.kind {
            *variable = self.variable(*variable);
        }
        walk_place_mut(self, place);
    }
}
