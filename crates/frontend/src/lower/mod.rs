//! Gives types to a syntax tree and lowers it to a [`Program`](scoplab_ir::Program), in one pass.
//!
//! Lowering an expression appends its side effects to the current block, and returns what is left:
//! an expression without any. After an error the pass goes on with the next statement.

mod declaration;
mod expression;
mod link;
mod opaque;
mod scope;
mod statement;
mod types;

use std::collections::{HashMap, HashSet};

use declaration::InlineNames;
pub use link::Linker;
use scope::Scopes;
use scoplab_ir::{self as ir, Block, GlobalId, Span, StatementKind, VarId, Variable};
use statement::Jumps;
use types::{CType, Layout};

use crate::ast::{Unit, Writes};
use crate::gaps::Gaps;
use crate::report::{Mark, Report};
use crate::text::Name;

/// Adds a unit to the program. It has no statements outside functions.
pub fn lower(unit: &Unit, linker: &mut Linker, report: &mut Report) {
    let inline = InlineNames::of(unit);
    let inline_definitions = unit.definitions().filter(|definition| inline.covers(definition));
    let mut lowerer = Lowerer {
        piece_start: report.mark(),
        is_old_style: unit.is_old_style,
        scopes: Scopes::new(linker.scope_trace.take()),
        linker,
        report,
        gaps: unit.gaps.clone(),
        layouts: Vec::new(),
        linked: HashMap::new(),
        inline_definitions: inline_definitions.map(|it| it.name.text.clone()).collect(),
        function: FunctionState::default(),
        block: Block::new(),
        in_prototype: false,
    };
    lowerer.items(unit);
    lowerer.linker.scope_trace = lowerer.scopes.trace.take();
    lowerer.finish_unit();
}

struct Lowerer<'a> {
    linker: &'a mut Linker,
    report: &'a mut Report,
    /// What had been reported before the current declaration at file scope.
    piece_start: Mark,
    gaps: Gaps,
    is_old_style: bool,
    scopes: Scopes,
    /// By [`types::Tag::index`].
    layouts: Vec<Layout>,
    /// The unit's functions and globals, whichever scope declared them.
    linked: HashMap<Name, scope::Symbol>,
    /// The functions of which the unit has an inline definition.
    inline_definitions: HashSet<Name>,
    function: FunctionState,
    /// Where statements go.
    block: Block,
    /// Array lengths matter only if they are constant.
    in_prototype: bool,
}

/// The function being lowered. Outside any, what is put here is thrown away.
#[derive(Default)]
struct FunctionState {
    /// The name and the result type.
    header: Option<(Name, CType)>,
    body: ir::Body,
    writes: Writes,
    jumps: Jumps,
    /// Declarations of unnamed objects, which go before the current statement.
    unnamed_objects: Block,
    /// Postfix increments that wait for the end of the statement, where it allows that.
    postponed: Option<Block>,
    is_variadic: bool,
    /// It is old enough to return nothing where it says `int`.
    may_return_nothing: bool,
    failed: bool,
}

impl Lowerer<'_> {
    fn emit(&mut self, kind: StatementKind, span: Span) {
        self.block.push(ir::Statement::new(kind, span));
    }

    /// Gives the statements that `lower` emits, rather than appending them.
    fn capture<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> (Block, T) {
        let outer = std::mem::take(&mut self.block);
        let result = lower(self);
        (std::mem::replace(&mut self.block, outer), result)
    }

    /// Declares a variable of the compiler's own.
    fn temporary(&mut self, name: &str, ty: ir::Type, span: Span) -> ir::Place {
        let is_scalar = ty.is_scalar();
        let variable = self.function.body.variables.push(Variable::temporary(name, ty, span));
        let declaration = ir::Statement::new(StatementKind::Declare(variable), span);
        // An aggregate may be pointed into after the branch that computed it has ended.
        let block = if is_scalar { &mut self.block } else { &mut self.function.unnamed_objects };
        block.push(declaration);
        self.function.body.place(variable, span)
    }

    /// Evaluates an expression now, so that later side effects leave its value alone.
    fn settle(&mut self, expr: ir::Expr) -> ir::Expr {
        let is_temporary = |id: VarId| self.variable(id).is_some_and(|found| found.temporary);
        if expression::is_invariant(&expr) || expr.as_variable().is_some_and(is_temporary) {
            return expr;
        }
        let copy = self.temporary("value", expr.ty.clone(), expr.span);
        self.block.push(ir::Statement::assign(copy.clone(), expr));
        ir::Expr::load(copy)
    }

    /// `None` for a parameter of a prototype.
    fn variable(&self, id: VarId) -> Option<&Variable> {
        self.function.body.variables.get(id)
    }

    /// Whether this is a scalar variable that only a mention of its name can read or change.
    fn is_private(&self, place: &ir::Place) -> bool {
        let variable = place.as_variable().and_then(|id| self.variable(id));
        let address_taken = &self.function.writes.address_taken;
        variable.is_some_and(|variable| !address_taken.contains(variable.name.as_str()))
            && place.ty.is_scalar()
            && !place.volatile
    }

    fn global_place(&self, id: GlobalId, ty: &CType, span: Span) -> ir::Place {
        ir::Place::new(ir::PlaceKind::Global(id), ty.to_ir(), span)
    }
}
