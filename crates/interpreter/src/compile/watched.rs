//! What [`Mode::Watched`](super::Mode::Watched) needs to know of generated loops.

use std::collections::BTreeSet;

use scoplab_ir::visit::{Visitor, walk_expr, walk_statement};
use scoplab_ir::{
    AliasClass, Body, CountedLoop, Expr, Place, Span, Statement, StatementKind, VarId,
};

use super::Compiler;
use crate::watch::LoopSite;

fn is_concurrent(counted: &CountedLoop) -> bool {
    counted.marks.threads || counted.marks.lanes.is_some()
}

pub(super) fn is_outer(counted: &CountedLoop) -> bool {
    struct Finder(bool);
    impl Visitor for Finder {
        fn statement(&mut self, statement: &Statement) {
            self.0 |= matches!(statement.kind, StatementKind::Counted(_) | StatementKind::Loop(_));
            walk_statement(self, statement);
        }
    }
    let mut finder = Finder(false);
    finder.block(&counted.body);
    finder.0
}

#[derive(Default)]
struct Survey {
    read: BTreeSet<VarId>,
    declared: BTreeSet<VarId>,
    /// The variable that each written place lies in, if any, and its class.
    written: BTreeSet<(Option<VarId>, Option<AliasClass>)>,
}

impl Survey {
    /// What a whole function writes, apart from temporaries.
    fn named_writes(body: &Body) -> Vec<(Option<VarId>, Option<AliasClass>)> {
        let mut survey = Survey::default();
        survey.block(&body.statements);
        let is_array =
            |id: VarId| !body.variables[id].temporary && !body.variables[id].ty.is_scalar();
        survey.written.into_iter().filter(|write| write.0.is_none_or(is_array)).collect()
    }

    /// What the iterations of a loop write, apart from their own variables and partial results.
    fn shared_writes(counted: &CountedLoop) -> Vec<(Option<VarId>, Option<AliasClass>)> {
        let mut survey = Survey::default();
        survey.block(&counted.body);
        survey.declared.extend(counted.marks.reductions.iter().map(|reduction| reduction.0));
        let is_private = |variable: VarId| survey.declared.contains(&variable);
        survey.written.iter().copied().filter(|write| !write.0.is_some_and(is_private)).collect()
    }
}

impl Visitor for Survey {
    fn statement(&mut self, statement: &Statement) {
        if let StatementKind::Declare(variable) = statement.kind {
            self.declared.insert(variable);
        }
        walk_statement(self, statement);
    }

    fn expr(&mut self, expr: &Expr) {
        self.read.extend(expr.as_variable());
        walk_expr(self, expr);
    }

    fn written(&mut self, place: &Place) {
        self.written.insert((place.root().as_variable(), place.alias_class));
    }
}

/// The variables that the iterations of a marked loop share and write. Only in memory are their
/// accesses seen.
pub(super) fn shared_variables(body: &Body) -> Vec<VarId> {
    struct Finder(Vec<VarId>);
    impl Visitor for Finder {
        fn statement(&mut self, statement: &Statement) {
            if let StatementKind::Counted(counted) = &statement.kind
                && is_concurrent(counted)
            {
                self.0.extend(Survey::shared_writes(counted).iter().filter_map(|write| write.0));
            }
            walk_statement(self, statement);
        }
    }
    let mut finder = Finder(Vec::new());
    finder.block(&body.statements);
    finder.0
}

/// The variables that a loop's body computes from the number of its thread, which is all that a
/// generated loop asks of a function.
fn slices(counted: &CountedLoop) -> impl Iterator<Item = VarId> {
    let mut thread = None;
    counted.body.iter().filter_map(move |statement| match &statement.kind {
        StatementKind::Call(call) => {
            thread = call.result.as_ref()?.as_variable();
            None
        }
        StatementKind::Assign(place, value) => {
            let mut survey = Survey::default();
            survey.expr(value);
            survey.read.contains(&thread?).then(|| place.as_variable())?
        }
        _ => None,
    })
}

/// A generated loop whose body is being compiled.
pub(super) struct OpenLoop {
    site: usize,
    induction: VarId,
    /// The classes of the accesses that may conflict in it.
    contested: Vec<Option<AliasClass>>,
}

impl Compiler<'_> {
    /// Gives its position in [`Code::loops`](crate::code::Code::loops).
    pub(super) fn open_loop(&mut self, counted: &CountedLoop, span: Span) -> usize {
        let mut bounds = Survey::default();
        bounds.expr(&counted.start);
        bounds.expr(&counted.end);
        let bounding = self.open_loops.iter().filter(|it| bounds.read.contains(&it.induction));
        let (site, step) = (self.code.loops.len(), counted.step as u64);
        let outer_step = self.open_loops.last().map(|it| self.code.loops[it.site].longest_step);
        self.code.loops.push(LoopSite {
            function: scoplab_ir::FunctionId(self.code.functions.len() as u32),
            span,
            name: self.body.variables[counted.induction].name.clone(),
            step,
            lanes: counted.marks.lanes,
            threads: counted.marks.threads,
            nowait: counted.marks.nowait,
            slices: slices(counted).map(|id| self.body.variables[id].name.clone()).collect(),
            has_constant_bounds: bounds.read.is_empty(),
            bounded_by: bounding.map(|outer| outer.site).collect(),
            longest_step: step.max(outer_step.unwrap_or(1)),
        });
        let writes = match is_concurrent(counted) {
            true if counted.marks.nowait => Survey::named_writes(self.body),
            true => Survey::shared_writes(counted),
            false => Vec::new(),
        };
        let contested = writes.into_iter().map(|write| write.1).collect();
        self.open_loops.push(OpenLoop { site, induction: counted.induction, contested });
        site
    }

    /// Whether a marked loop around an access may write what it touches.
    pub(super) fn may_conflict(&self, place: &Place) -> bool {
        let mut classes = self.open_loops.iter().flat_map(|open| &open.contested);
        classes.any(|class| class.zip(place.alias_class).is_none_or(|(a, b)| a == b))
    }
}
