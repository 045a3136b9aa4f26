//! `check --gpu` stops at each kind of fault that is put into a right kernel.

use scoplab_gpu::{Gpu, Kernel, is_barrier};
use scoplab_ir::visit::{VisitorMut, walk_statement_mut};
use scoplab_ir::{CompareOp, Expr, IntType, Statement, StatementKind};
use scoplab_pipeline::report::ComparisonOutcome;
use scoplab_pipeline::{Limits, Options};

use crate::support::*;

struct Damage<F>(F);

impl<F: FnMut(&mut Statement)> VisitorMut for Damage<F> {
    fn statement(&mut self, statement: &mut Statement) {
        walk_statement_mut(self, statement);
        self.0(statement);
    }
}

fn complaint(mut damage: impl FnMut(&mut Statement, &Kernel)) -> String {
    let session = session(PRODUCT, forced());
    let mut mapped = map_for(&session, Gpu::TINY).1;
    let kernel = &mut mapped.regions[0].kernels[0];
    let mut statements = std::mem::take(&mut kernel.body.statements);
    Damage(|statement: &mut Statement| damage(statement, kernel)).block(&mut statements);
    kernel.body.statements = statements;
    let found = session.check_mapped(&mapped, Vec::new(), &[("n".into(), 9.0)], Limits::default());
    assert_eq!(found.functions[0].outcome, ComparisonOutcome::Different);
    assert!((3..=5).contains(&found.diagnostics[0].range.line));
    found.functions[0].message.clone()
}

#[test]
fn either_missing_barrier_is_a_race() {
    for missing in [1, 2] {
        let mut seen = 0;
        let message = complaint(|statement, _| {
            seen += usize::from(is_barrier(statement));
            if is_barrier(statement) && seen == missing {
                statement.kind = StatementKind::Block(None, Vec::new());
            }
        });
        assert!(
            message.starts_with("a race: thread ") && message.contains("_shared`"),
            "{message}"
        );
    }
}

#[test]
fn a_barrier_that_not_all_threads_reach_is_found() {
    let message = complaint(|statement, kernel| {
        if is_barrier(statement) {
            let (thread, span) = (kernel.axes[0].thread, statement.span);
            let is_first = Expr::compare(
                CompareOp::Equal,
                kernel.body.read(thread, span),
                Expr::int(0, IntType::I32, span),
            );
            statement.kind = StatementKind::If(is_first, vec![statement.clone()], Vec::new());
        }
    });
    assert_eq!(message, "some threads of a workgroup reach a barrier that others do not");
}

#[test]
fn an_access_out_of_bounds_is_found() {
    let message = complaint(|statement, _| {
        if let StatementKind::If(condition, _, otherwise) = &mut statement.kind
            && otherwise.is_empty()
        {
            *condition = Expr::int(1, IntType::I32, condition.span);
        }
    });
    assert!(message.contains("out of bounds"), "{message}");
}

#[test]
fn a_forced_mapping_races_within_and_between_workgroups() {
    let shift = "void f(int n, int *a) { for (int i = 0; i < n; i++) a[i] = a[i + 1]; }";
    for (threads, expected) in
        [(4, "thread 0 reads an element of `a` and thread 1 writes it"), (1, "workgroup 0 reads")]
    {
        let script = Some(format!("force map i by {threads}"));
        let session = session(shift, Options { script, allow_forced: true, ..Options::default() });
        let message = &session.check_gpu(&[], Limits::default()).functions[0].message;
        assert!(message.contains(expected), "{message}");
    }
}
