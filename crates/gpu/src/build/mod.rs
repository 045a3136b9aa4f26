//! From a plan to code: the host's, which replaces the SCoP, and that of the kernels.
//!
//! A kernel is first written in the host's function, by the same means as any loops, and then
//! [outlined](outline). Its coordinates are parameters of the sets from which its loops are made.

mod arrays;
mod footprint;
mod host;
mod kernel;
mod loops;
mod narrow;
mod outline;
mod reduce;
mod sets;
mod tiles;
mod transfers;

use std::collections::{BTreeMap, BTreeSet};

use narrow::Magnitudes;
use scoplab_ir::{
    BinaryOp, Block, CompareOp, Expr, LogicalOp, Span, Statement, Type, VarId, Variable,
};
use scoplab_polyhedral::ast;
use scoplab_polyhedral::model::{ArrayId, Model};
use scoplab_presburger::Aff;
use scoplab_scop::{Offload, Replacement, Scop, join};

use crate::ir::{self, compared};
use crate::plan::{Plan, launches};
use crate::{Options, Refusal, Region, Request, Runtime};

type Built<T> = Result<T, Refusal>;

/// What the host passes for a parameter of a kernel.
#[derive(Clone)]
enum Argument {
    Value(Expr),
    /// The induction variable of its loop at this depth.
    HostLoop(usize),
}

struct Builder<'s, 'a> {
    site: &'s mut Offload<'a>,
    scop: &'s Scop,
    options: &'s Options,
    /// That of the SCoP, or inside a kernel a copy with arrays for its tiles and registers.
    model: Model,
    /// The elements of those arrays.
    added: BTreeMap<ArrayId, Type>,
    is_in_kernel: bool,
    /// For the variables that only kernels have, as parameters.
    arguments: BTreeMap<VarId, Argument>,
    magnitudes: Magnitudes,
    /// Of the code that is being written.
    span: Span,
}

/// For each launch, the name of its kernel and that of a second stage.
pub fn kernel_names(function: &str, plan: &Plan, taken: &mut BTreeSet<String>) -> Vec<String> {
    let function = crate::text::identifier(function);
    let mut name = |_| {
        let mut names = (0..).map(|number| format!("{function}_kernel{number}"));
        let is_free = |name: &String| {
            ["", "_launch", "_total", "_total_launch"]
                .iter()
                .all(|end| !taken.contains(&format!("{name}{end}")))
        };
        let name = names.find(is_free).unwrap_or_default();
        taken.insert(name.clone());
        name
    };
    launches(&plan.device).into_iter().map(&mut name).collect()
}

pub fn region(
    site: &mut Offload,
    request: &Request,
    plan: &Plan,
    names: &[String],
    options: &Options,
) -> Built<(Replacement, Region)> {
    let (scop, gpu) = (&request.scop, &options.gpu);
    let (added, arguments, magnitudes) = Default::default();
    let (model, span) = (scop.model.clone(), scop.span);
    let mut builder = Builder {
        site,
        scop,
        options,
        model,
        added,
        is_in_kernel: false,
        arguments,
        magnitudes,
        span,
    };
    let arrays = builder.place_arrays(plan, &request.dependences)?;
    let mut optimized = builder.on_cpu(&plan.before)?;
    optimized.extend(builder.uploads(&arrays)?);
    let (launching, kernels) = builder.launches(plan, names, &arrays)?;
    optimized.extend(launching);
    let (downloading, transfers) = builder.downloads(&arrays)?;
    optimized.extend(downloading);
    optimized.push(builder.runtime(Runtime::Finish, Vec::new()));
    optimized.extend(builder.releases(&arrays));
    optimized.extend(builder.on_cpu(&plan.after)?);

    let is_insisted = options.force || plan.is_by_hand();
    let break_even =
        plan.break_even(&scop.model, gpu).filter(|_| !scop.model.parameters.is_empty());
    let least = break_even.filter(|_| options.tests_size && !is_insisted);
    let condition = builder.all([builder.parameter_test(least), arrays.condition.clone()]);
    let arrays::Arrays { declarations, setup, ready, .. } = arrays;
    let estimate = plan.estimate(&scop.model, gpu, plan.size);
    let region = Region { function: scop.function, span, kernels, transfers, estimate, break_even };
    Ok((Replacement { declarations, condition, setup, ready, optimized }, region))
}

impl Builder<'_, '_> {
    /// That kernels can compute in 32 bits, and that some parameter is beyond a size.
    fn parameter_test(&self, least: Option<i64>) -> Expr {
        let (limit, mut tests, mut large) = (self.magnitudes.limit(), Vec::new(), Vec::new());
        for name in &self.scop.model.parameters {
            let value = self.aff(&Aff::parameter(name));
            let size = ir::binary(BinaryOp::Max, value.clone(), ir::minus(self.long(0), value));
            tests.push(compared(CompareOp::LessEqual, size.clone(), limit));
            large.extend(least.map(|least| compared(CompareOp::Greater, size, least)));
        }
        tests.extend(least.map(|_| join(LogicalOp::Or, large, self.span)));
        self.all(tests)
    }

    fn all(&self, conditions: impl IntoIterator<Item = Expr>) -> Expr {
        join(LogicalOp::And, conditions, self.span)
    }

    fn int(&self, value: i64) -> Expr {
        ir::int(value, self.span)
    }

    fn long(&self, value: i64) -> Expr {
        ir::long(value, self.span)
    }

    fn bound(&self, bound: &ast::Expr) -> Expr {
        self.site.bound(bound, self.span)
    }

    fn aff(&self, aff: &Aff) -> Expr {
        self.bound(&ast::Expr::Affine(aff.clone()))
    }

    fn read(&self, variable: VarId) -> Expr {
        Expr { span: self.span, ..self.site.read(variable) }
    }

    fn place(&mut self, variable: VarId) -> scoplab_ir::Place {
        self.site.body().place(variable, self.span)
    }

    fn element_type(&self, array: ArrayId) -> Type {
        self.added.get(&array).cloned().unwrap_or_else(|| self.scop.element(array))
    }

    /// One that no statement declares.
    fn variable(&mut self, name: &str, ty: Type) -> VarId {
        self.site.body().variables.push(Variable::new(name, ty, self.span))
    }

    fn declare(&mut self, block: &mut Block, name: &str, ty: Type) -> VarId {
        ir::declare(self.site.body(), block, name, ty, self.span)
    }

    fn define(&mut self, block: &mut Block, name: &str, value: Expr) -> VarId {
        ir::define(self.site.body(), block, name, Expr { span: self.span, ..value })
    }

    fn assign(&mut self, variable: VarId, value: Expr) -> Statement {
        Statement::assign(self.place(variable), value)
    }

    fn runtime(&mut self, function: Runtime, arguments: Vec<Expr>) -> Statement {
        self.runtime_into(None, function, arguments)
    }

    fn runtime_into(
        &mut self,
        result: Option<VarId>,
        function: Runtime,
        arguments: Vec<Expr>,
    ) -> Statement {
        let callee = function.declare(self.site.program(), self.span);
        let types = self.site.program().functions[callee].signature.parameters.clone();
        let arguments = arguments.into_iter().zip(types).map(|(value, ty)| value.cast(ty));
        ir::call(result.map(|it| self.place(it)), callee, arguments.collect(), self.span)
    }
}
