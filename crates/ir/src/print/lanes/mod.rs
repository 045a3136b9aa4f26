//! Loops in lanes, printed with GNU C's vector types.
//!
//! Such a loop becomes up to four: one with several registers for each value, one with a single
//! register, one with the narrowest register, and the scalar loop. That takes the last iterations,
//! and all of them under a compiler without vector types.

mod macros;
mod plan;
mod values;
mod variation;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use super::Printer;
use crate::{Body, CountedLoop, FloatType, IntType, ReductionOp, Span, Type, VarId};
use macros::{BYTES, LANES, VECTOR};
pub(super) use macros::{INDEPENDENT, macros};
use plan::{Element, Plan};

/// The copy of a loop that is being printed.
pub(super) struct Lockstep {
    plan: Rc<Plan>,
    registers: usize,
    /// The names of the number of lanes in a register, and of one of them.
    lanes: String,
    lane: String,
    types: BTreeMap<Element, String>,
    /// For each variable with lanes, those of its registers.
    names: RefCell<BTreeMap<VarId, Vec<String>>>,
}

impl Lockstep {
    fn type_name(&self, ty: &Type) -> String {
        self.types.get(&Element::of(ty)).cloned().unwrap_or_default()
    }
}

fn scalar_name(element: Element) -> &'static str {
    match element {
        Element::Int(IntType::I8) => "signed char",
        Element::Int(int) => int.name(),
        Element::Float(FloatType::F32) => "float",
        Element::Float(FloatType::F64) => "double",
    }
}

/// A loop that is printed on vector types.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum VectorLoop {
    Computes,
    /// Memory bounds it, so it gains nothing from wider vectors than a compiler's.
    Streams,
    /// It lies around other loops, and its lanes take turns at some operations.
    ByLane,
}

pub fn vector_loop(counted: &CountedLoop, body: &Body) -> Option<VectorLoop> {
    Plan::of(counted, body).map(|plan| plan.kind)
}

impl Printer<'_> {
    /// Prints the loop with vector types, if it should have them.
    pub(super) fn vector_loop(&mut self, counted: &CountedLoop, span: Span) -> bool {
        let may = self.file.is_some() && !self.inside_simd;
        let Some(plan) = may.then(|| Plan::of(counted, self.body)).flatten() else { return false };
        self.inside_simd = true;
        self.line(span, "{");
        self.indented(|printer| {
            let (start, end) =
                (printer.value(&counted.start).text, printer.value(&counted.end).text);
            let induction = printer.bind(counted.induction);
            let limit = printer.locals.new_name(&format!("{induction}_end"));
            printer.line(span, format!("long {induction} = {start}, {limit} = {end};"));
            printer.line(span, format!("#ifdef {BYTES}"));
            let plan = Rc::new(plan);
            let count = plan.fixed_lanes.map(|count| count.to_string());
            let count = count.unwrap_or_else(|| format!("{BYTES} / {}", plan.widest));
            printer.vector_copies(counted, &plan, (&count, plan.registers), &limit, span);
            if let Some(count) = plan.remainder_lanes {
                printer.vector_copies(counted, &plan, (&count.to_string(), 1), &limit, span);
            }
            printer.line(span, "#endif");
            printer.line(span, format!("for (; {induction} < {limit}; {induction}++) {{"));
            printer.indented(|printer| printer.counted_body(counted));
            printer.close(span);
        });
        self.close(span);
        self.inside_simd = false;
        true
    }

    /// Prints the loops whose vectors have `count` lanes: one with `registers` of them for each
    /// value, and one with a single one.
    fn vector_copies(
        &mut self,
        counted: &CountedLoop,
        plan: &Rc<Plan>,
        (count, registers): (&str, u32),
        end: &str,
        span: Span,
    ) {
        let (lanes, lane) = (self.locals.new_name("lanes"), self.locals.new_name("lane"));
        self.line(span, format!("enum {{ {lanes} = {count} }};"));
        let mut types = BTreeMap::new();
        for &element in &plan.elements {
            let scalar = scalar_name(element);
            let name = self.locals.new_name(&format!("{scalar}s"));
            self.line(span, format!("typedef {VECTOR}({scalar}, {lanes}) {name};"));
            types.insert(element, name);
        }
        let induction = self.variable_name(counted.induction);
        let widths = [registers as usize, 1];
        for &registers in &widths[usize::from(registers == 1)..] {
            let step =
                if registers == 1 { lanes.clone() } else { format!("{registers} * {lanes}") };
            let lockstep = Lockstep {
                plan: Rc::clone(plan),
                registers,
                lanes: lanes.clone(),
                lane: lane.clone(),
                types: types.clone(),
                names: RefCell::default(),
            };
            let results = self.start_reductions(&lockstep, counted, span);
            self.line(
                span,
                format!("for (; {induction} + {step} <= {end}; {induction} += {step}) {{"),
            );
            self.lockstep = Some(lockstep);
            self.indented(|printer| printer.counted_body(counted));
            self.lockstep = None;
            self.close(span);
            for result in results {
                self.line(
                    span,
                    format!("for (long {lane} = 0; {lane} < {lanes}; {lane}++) {result};"),
                );
            }
        }
    }

    /// Declares the partial results, and gives the statements that take in one lane of each.
    fn start_reductions(
        &mut self,
        step: &Lockstep,
        counted: &CountedLoop,
        span: Span,
    ) -> Vec<String> {
        let mut results = Vec::new();
        for &(variable, op) in &counted.marks.reductions {
            let (total, scalar) = (self.variable_name(variable), &self.body.variables[variable].ty);
            let neutral = match op {
                ReductionOp::Add if scalar.as_float().is_some() => "-0.0",
                ReductionOp::Add | ReductionOp::BitXor => "0",
                ReductionOp::Multiply => "1",
                _ => &total,
            };
            let (ty, lane) = (step.type_name(scalar), &step.lane);
            for name in self.bind_vectors(step, variable) {
                self.line(span, format!("{ty} {name} = {LANES}({ty}, {lane}, {neutral});"));
                let part = format!("{name}[{lane}]");
                results.push(match op {
                    ReductionOp::Min => format!("{total} = {part} < {total} ? {part} : {total}"),
                    ReductionOp::Max => format!("{total} = {part} > {total} ? {part} : {total}"),
                    _ => format!("{total} {}= {part}", super::loops::reduction_operator(op)),
                });
            }
        }
        results
    }
}
