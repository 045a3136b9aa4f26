//! What lowering needs to know of a function before it starts.

use rustc_hash::{FxHashMap, FxHashSet};
use scoplab_ir::visit::{Visitor, walk_expr, walk_statement};
use scoplab_ir::{
    Callee, CompareOp, Expr, ExprKind, Function, FunctionId, Statement, StatementKind, Type,
    UnaryOp, VarId, VariadicOp,
};

use super::kind_of;
use super::roots::Roots;

#[derive(Default)]
pub(super) struct Survey {
    /// The variables into which the program makes a pointer.
    pub escaping: FxHashSet<VarId>,
    assigned: FxHashSet<VarId>,
    /// How often each variable is read other than to see whether it is 0.
    reads: FxHashMap<VarId, i32>,
    pub roots: Roots,
    /// The number of statements and expressions.
    pub size: usize,
    /// Those of them in optimized blocks that have a fallback.
    pub optional_size: usize,
    /// The function of each direct call, and of each address of one.
    pub mentioned: Vec<FunctionId>,
    pub has_loop: bool,
    pub has_optimized_block: bool,
    pub has_va_start: bool,
    /// It casts a pointer so as to see an object as another type, `char` aside.
    pub reinterprets: bool,
}

impl Survey {
    pub fn of(function: &Function) -> Survey {
        let mut survey = Survey::default();
        if let Some(body) = &function.body {
            survey.block(&body.statements);
            survey.roots = Roots::of(body, &survey.escaping);
        }
        survey
    }

    /// Whether a parameter has its first value throughout.
    pub fn keeps(&self, parameter: VarId) -> bool {
        !self.assigned.contains(&parameter) && !self.escaping.contains(&parameter)
    }

    /// Whether the program only asks if the variable is 0.
    pub fn is_only_tested(&self, variable: VarId) -> bool {
        self.reads.get(&variable) == Some(&0) && !self.escaping.contains(&variable)
    }

    fn count_read(&mut self, expr: &Expr, change: i32) {
        if let Some(variable) = expr.as_variable() {
            *self.reads.entry(variable).or_default() += change;
        }
    }
}

impl Visitor for Survey {
    fn statement(&mut self, statement: &Statement) {
        self.size += 1;
        self.has_loop |=
            matches!(statement.kind, StatementKind::Loop(_) | StatementKind::Counted(_));
        self.has_optimized_block |=
            matches!(statement.kind, StatementKind::Versioned(_) | StatementKind::Counted(_));
        self.has_va_start |= matches!(&statement.kind,
            StatementKind::Call(call) if call.callee == Callee::Variadic(VariadicOp::Start));
        if let StatementKind::Call(call) = &statement.kind
            && let Callee::Direct(id) = call.callee
        {
            self.mentioned.push(id);
        }
        match &statement.kind {
            StatementKind::Assign(place, _) | StatementKind::Zero(place) => {
                self.assigned.extend(place.as_variable())
            }
            StatementKind::Call(call) => {
                self.assigned.extend(call.result.as_ref().and_then(|it| it.as_variable()))
            }
            StatementKind::Counted(counted) => _ = self.assigned.insert(counted.induction),
            StatementKind::If(condition, ..) => self.count_read(condition, -1),
            StatementKind::Loop(repeated) => self.count_read(&repeated.condition, -1),
            // The casts before a run-time check carve up its buffers, or repeat those of the fallback.
            StatementKind::Block(_, statements)
                if let Some(at) = statements.iter().position(has_fallback) =>
            {
                let reinterprets = self.reinterprets;
                statements[..at].iter().for_each(|it| self.statement(it));
                self.reinterprets = reinterprets;
                return statements[at..].iter().for_each(|it| self.statement(it));
            }
            StatementKind::Versioned(versioned) if !versioned.original.is_empty() => {
                let (size, optional) = (self.size, self.optional_size);
                self.expr(&versioned.check);
                self.block(&versioned.optimized);
                self.optional_size = optional + self.size - size;
                return self.block(&versioned.original);
            }
            _ => {}
        }
        walk_statement(self, statement);
    }

    fn expr(&mut self, expr: &Expr) {
        self.size += 1;
        if let ExprKind::Address(place) = &expr.kind {
            self.escaping.extend(place.root().as_variable());
        }
        if let ExprKind::FunctionAddress(id) = expr.kind {
            self.mentioned.push(id);
        }
        match &expr.kind {
            ExprKind::Unary(UnaryOp::Not, tested) => self.count_read(tested, -1),
            ExprKind::Compare(CompareOp::Equal | CompareOp::NotEqual, left, right) => {
                for (tested, other) in [(left, right), (right, left)] {
                    self.count_read(tested, -i32::from(other.kind == ExprKind::Int(0)));
                }
            }
            _ => self.count_read(expr, 1),
        }
        self.reinterprets |= reinterprets(expr);
        walk_expr(self, expr);
    }
}

fn has_fallback(statement: &Statement) -> bool {
    matches!(&statement.kind, StatementKind::Versioned(it) if !it.original.is_empty())
}

/// What a pointer points at, without the arrays around it.
fn innermost(pointer: &Type) -> Option<&Type> {
    let is_array = |ty: &&Type| matches!(ty, Type::Array(..));
    std::iter::successors(pointer.element(), |ty| ty.element()).find(|ty| !is_array(ty))
}

fn reinterprets(expr: &Expr) -> bool {
    let mut source = expr;
    while let ExprKind::Cast(inner) = &source.kind {
        source = inner;
    }
    match (innermost(&source.ty), innermost(&expr.ty)) {
        (None | Some(Type::Void), _) | (_, None | Some(Type::Void)) => false,
        (Some(from), Some(to)) if to.is_scalar() => {
            kind_of(to).is_some_and(|kind| Some(kind) != kind_of(from))
        }
        (from, to) => from != to,
    }
}
