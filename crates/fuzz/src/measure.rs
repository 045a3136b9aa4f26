//! Runs a kernel as written, to learn what its calls touch and whether it may be contracted.

use anyhow::{Result, anyhow, bail};
use scoplab_ir::visit::{VisitorMut, walk_expr_mut};
use scoplab_ir::{BinaryOp, CompareOp, Expr, ExprKind, IntType, MathFunction, Program, UnaryOp};

use crate::engine::{interpret, limits};
use crate::family::Reference;
use crate::kernel::{Footprint, Kernel, Measured, Scalar};
use crate::layout::lay_out;
use crate::program::{RUNNING, pool_name, program};

pub fn compile(text: &str) -> Result<Program> {
    let compilation = scoplab_frontend::compile_text(text);
    match compilation.diagnostics.iter().find(|diagnostic| diagnostic.is_error()) {
        Some(error) => bail!("invalid: {}", error.message),
        None => Ok(compilation.program),
    }
}

/// Fails if the kernel is invalid or its behaviour is undefined.
pub fn measure(kernel: &Kernel) -> Result<Reference<Kernel>> {
    let mut kernel = Kernel { measured: Measured::default(), ..kernel.clone() };
    kernel.measured = footprints(&kernel)?;
    let program = compile(&program(std::slice::from_ref(&kernel)))?;
    let output = interpret(&program)?;
    kernel.measured.needs_rounding = kernel.has_whole_numbers && !has_exact_products(program);
    Ok(Reference { kernel, output })
}

/// Until it is measured, a call that needs footprints has its arrays apart.
fn footprints(kernel: &Kernel) -> Result<Measured> {
    let program = compile(&program(std::slice::from_ref(kernel)))?;
    let named = |name: &str| program.globals.iter().find(|it| it.1.name == name).map(|it| it.0);
    let (running, pools) = (named(RUNNING), Scalar::ALL.map(|element| named(&pool_name(element))));
    let layouts: Vec<_> = (0..kernel.calls.len()).map(|index| lay_out(kernel, index)).collect();
    let (mut measured, mut switches) = (Measured::default(), 0);
    let mut observe = |global, offset: u32, is_written| {
        switches += usize::from(Some(global) == running);
        let (call, is_running) = (switches / 2, switches % 2 == 1);
        for placed in layouts.get(call).filter(|_| is_running).into_iter().flatten() {
            let (array, unit) = (placed.array, placed.array.unit());
            let element = offset / array.element.bytes();
            if pools[array.element as usize] == Some(global) && placed.range.contains(&element) {
                // A member is there only if all of its struct is.
                let lowest = (element - placed.range.start) / unit * unit;
                let new = Footprint { lowest, highest: lowest + unit - 1, is_written };
                let known = measured.footprints.entry((call, placed.position)).or_insert(new);
                (known.lowest, known.highest) =
                    (known.lowest.min(lowest), known.highest.max(new.highest));
                known.is_written |= is_written;
            }
        }
    };
    scoplab_interpreter::trace_globals(&program, limits(), &mut observe)
        .map_err(|fault| anyhow!(fault.diagnostic.message))?;
    Ok(measured)
}

/// Where no product is rounded, fusing one with a sum changes no bit.
fn has_exact_products(mut program: Program) -> bool {
    for body in program.functions.values_mut().filter_map(|function| function.body.as_mut()) {
        TrapOnRounding.block(&mut body.statements);
    }
    interpret(&program).is_ok()
}

/// Makes `a * b` divide an integer by zero, unless `fma(a, b, -(a * b))` is zero.
struct TrapOnRounding;

impl VisitorMut for TrapOnRounding {
    fn expr(&mut self, expr: &mut Expr) {
        let (product, span) = (expr.clone(), expr.span);
        walk_expr_mut(self, expr);
        let (ExprKind::Binary(BinaryOp::Multiply, left, right), Some(_)) =
            (&product.kind, product.ty.as_float())
        else {
            return;
        };
        let float = |kind| Expr::new(kind, product.ty.clone(), span);
        let negated = float(ExprKind::Unary(UnaryOp::Negate, Box::new(product.clone())));
        let error = float(ExprKind::Math(
            MathFunction::Fma,
            vec![(**left).clone(), (**right).clone(), negated],
        ));
        let is_exact = Expr::compare(CompareOp::Equal, error, float(ExprKind::Float(0.0)));
        let one = Expr::binary(BinaryOp::Divide, Expr::int(1, IntType::I32, span), is_exact);
        *expr = Expr::select(one, expr.clone(), float(ExprKind::Float(0.0)));
    }
}
