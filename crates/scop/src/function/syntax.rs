//! Questions about the form of statements and expressions.

use scoplab_ir::visit::{
    Visitor, VisitorMut, walk_expr, walk_expr_mut, walk_place, walk_place_mut,
};
use scoplab_ir::{
    Block, Call, Callee, Expr, ExprKind, Extent, FileId, Linkage, Loop, LoopForm, Place, PlaceKind,
    Program, Span, Statement, StatementKind, Type, VarId,
};

macro_rules! child_blocks {
    ($name:ident, $iter:ident $(, $mutable:tt)?) => {
        /// The blocks directly inside a statement of the source.
        pub fn $name(statement: &$($mutable)? Statement) -> Vec<&$($mutable)? Block> {
            match &$($mutable)? statement.kind {
                StatementKind::If(_, then, otherwise) => vec![then, otherwise],
                StatementKind::Loop(source) => {
                    let Loop { prelude, body, step, .. } = &$($mutable)? **source;
                    vec![prelude, body, step]
                }
                StatementKind::Switch(switch) => {
                    switch.arms.$iter().map(|arm| &$($mutable)? arm.body).collect()
                }
                StatementKind::Block(_, block) => vec![block],
                _ => Vec::new(),
            }
        }
    };
}

child_blocks!(child_blocks, iter);
child_blocks!(child_blocks_mut, iter_mut, mut);

/// Visits a statement and then all that are inside it.
pub fn for_each_statement<'a>(statement: &'a Statement, visit: &mut impl FnMut(&'a Statement)) {
    visit(statement);
    for inner in child_blocks(statement).into_iter().flatten() {
        for_each_statement(inner, visit);
    }
}

pub fn any_statement(statement: &Statement, test: &impl Fn(&Statement) -> bool) -> bool {
    test(statement)
        || child_blocks(statement).into_iter().flatten().any(|inner| any_statement(inner, test))
}

/// `do { ... } while (0)`, which macros use as a block.
pub fn runs_once(source: &Loop) -> bool {
    source.form == LoopForm::Do && source.condition.as_int() == Some(0)
}

pub fn as_loop(statement: &Statement) -> Option<&Loop> {
    match &statement.kind {
        StatementKind::Loop(source) if !runs_once(source) => Some(source),
        _ => None,
    }
}

pub fn has_loop(statement: &Statement) -> bool {
    any_statement(statement, &|inner| as_loop(inner).is_some())
}

pub fn loop_depth(statement: &Statement) -> usize {
    let inside = child_blocks(statement).into_iter().flatten().map(loop_depth).max();
    inside.unwrap_or(0) + usize::from(as_loop(statement).is_some())
}

/// The name of the callee, if the C library provides it.
pub fn library_callee<'a>(program: &'a Program, call: &Call) -> Option<&'a str> {
    let Callee::Direct(id) = call.callee else { return None };
    let callee = &program.functions[id];
    (callee.linkage == Linkage::Library || callee.body.is_none()).then_some(&callee.name)
}

/// Whether a block without loops ends the program, perhaps through a function that does.
pub fn is_error_path(program: &Program, block: &[Statement]) -> bool {
    fn ends(program: &Program, block: &[Statement], depth: usize) -> bool {
        block.iter().any(|statement| match &statement.kind {
            StatementKind::Call(call) => match (library_callee(program, call), &call.callee) {
                (Some(name), _) => {
                    matches!(
                        name.trim_start_matches("__builtin_"),
                        "abort" | "trap" | "unreachable"
                    ) || matches!(name, "exit" | "_Exit" | "_exit" | "__assert_fail")
                }
                (None, Callee::Direct(id)) if depth < 2 => {
                    let returns = |s: &Statement| matches!(s.kind, StatementKind::Return(_));
                    program.functions[*id].body.as_ref().is_some_and(|body| {
                        !body.statements.iter().any(|s| any_statement(s, &returns))
                            && ends(program, &body.statements, depth + 1)
                    })
                }
                _ => false,
            },
            StatementKind::Block(None, inner) => ends(program, inner, depth),
            StatementKind::Loop(source) if runs_once(source) => ends(program, &source.body, depth),
            _ => false,
        })
    }
    ends(program, block, 0) && !block.iter().any(has_loop)
}

/// Calls a function on every place, outermost first.
pub struct Places<F>(pub F);

impl<F: FnMut(&Place)> Visitor for Places<F> {
    fn place(&mut self, place: &Place) {
        (self.0)(place);
        walk_place(self, place);
    }
}

/// Calls a function on every expression, outermost first.
pub struct Expressions<F>(pub F);

impl<F: FnMut(&Expr)> Visitor for Expressions<F> {
    fn expr(&mut self, expr: &Expr) {
        (self.0)(expr);
        walk_expr(self, expr);
    }
}

pub fn uncast(expr: &Expr) -> &Expr {
    if let ExprKind::Cast(operand) = &expr.kind { uncast(operand) } else { expr }
}

pub fn variables_in(expr: &Expr) -> Vec<VarId> {
    let mut variables = Vec::new();
    Places(|place: &Place| variables.extend(place.as_variable())).expr(expr);
    variables
}

/// Whether it reads anything but scalar variables and globals.
pub fn reads_array(expr: &Expr) -> bool {
    let mut found = false;
    Expressions(|inner: &Expr| {
        found |= matches!(&inner.kind, ExprKind::Load(place)
            if !matches!(place.kind, PlaceKind::Variable(_) | PlaceKind::Global(_)));
    })
    .expr(expr);
    found
}

/// The variables that hold extents of a type, behind pointers too.
pub fn extent_variables(ty: &Type) -> Vec<VarId> {
    let levels = std::iter::successors(Some(ty), |ty| ty.element());
    let extent = |ty: &Type| match ty {
        Type::Array(_, Extent::Variable(variable)) => Some(*variable),
        _ => None,
    };
    levels.filter_map(extent).collect()
}

pub fn map_extent_variables(ty: &Type, rename: &impl Fn(VarId) -> VarId) -> Type {
    match ty {
        Type::Pointer(element) => map_extent_variables(element, rename).pointer_to(),
        Type::Array(element, extent) => {
            let extent = match *extent {
                Extent::Variable(variable) => Extent::Variable(rename(variable)),
                other => other,
            };
            map_extent_variables(element, rename).array_of(extent)
        }
        _ => ty.clone(),
    }
}

struct SetSpans(Span);

impl VisitorMut for SetSpans {
    fn expr(&mut self, expr: &mut Expr) {
        expr.span = self.0;
        walk_expr_mut(self, expr);
    }

    fn place(&mut self, place: &mut Place) {
        place.span = self.0;
        walk_place_mut(self, place);
    }
}

pub const NO_SPAN: Span = Span { file: FileId(0), start: 0, end: 0 };

pub fn with_span(expr: &Expr, span: Span) -> Expr {
    let mut copy = expr.clone();
    SetSpans(span).expr(&mut copy);
    copy
}

/// A copy that is equal to every other expression of the same form.
pub fn form_of(expr: &Expr) -> Expr {
    with_span(expr, NO_SPAN)
}
