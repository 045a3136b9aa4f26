//! Shares marked loops among threads, through the GNU OpenMP runtime.
//!
//! A loop becomes two functions: one runs a range of its iterations, and the other, which each
//! thread runs, asks the runtime for ranges. What the loop reads from outside travels in a record
//! on the stack. With little work to do, the first function is simply called.

use std::collections::BTreeSet;

use scoplab_ir::{CompareOp, FunctionId, IdVec, Linkage, Span};

use crate::Target;
use crate::build::{Builder, Emit, Writes};
use crate::low::*;
use crate::rewrite::{Copier, Inside};
use crate::rewrite::{remove_dead, trip_count};

/// Waking threads takes about as long as this many nodes do.
const LEAST_SHARED_WORK: f64 = 30_000.0;
/// Stands for the iterations of an inner loop whose bounds say nothing.
const GUESSED_ITERATIONS: f64 = 32.0;
/// Several ranges for each thread even out triangles and wavefronts.
const RANGES_PER_THREAD: i64 = 8;

pub(super) fn outline(module: &mut Module, id: FunctionId, target: Target) {
    let Some(mut body) = module.functions[id].body.take() else { return };
    if body
        .region
        .any_node(&|node| matches!(&node.kind, NodeKind::Loop(it) if it.notes.wanted_threads))
    {
        let (name, span) = (module.functions[id].name.clone(), module.functions[id].span);
        let outliner = std::cell::RefCell::new(Outliner { module, name, target });
        body = Copier::copy_body(&body, target, span, &|copier, repeated| {
            outliner.borrow_mut().share(copier, repeated)
        });
        remove_dead(&mut body);
    }
    module.functions[id].body = Some(body);
}

struct Outliner<'m> {
    module: &'m mut Module,
    name: String,
    target: Target,
}

/// The location at a position of the shared record.
fn field(record: Value, position: usize, ty: Type) -> Access {
    Access::new(record, 8 * position as i32, ty, Origin::default())
}

fn call(
    builder: &mut Builder,
    function: FunctionId,
    arguments: &[Value],
    results: &[Type],
) -> Vec<Value> {
    let signature = signature(&builder.body.types(arguments), results);
    let passing = signature.parameters.clone();
    builder.call(Callee::Direct(function), signature, arguments.to_vec(), passing)
}

fn signature(parameters: &[Type], results: &[Type]) -> Signature {
    Signature {
        parameters: parameters.iter().copied().map(Passing::Value).collect(),
        results: results.to_vec(),
        variadic: false,
    }
}

impl Outliner<'_> {
    fn share<'a>(&mut self, copier: &mut Copier<'a>, repeated: &'a Loop) -> Option<Vec<Value>> {
        let induction = repeated.induction()?;
        let only_reduces = repeated.notes.reductions.len() == repeated.parameters.len();
        if !repeated.notes.wanted_threads || !only_reduces || !repeated.body.always_yields() {
            return None;
        }
        let (old, span, inside) = (copier.old, copier.builder.span, Inside::of(repeated));
        let inputs = Inputs::of(old, repeated, &inside);
        let ranges = self.range_function(old, repeated, &inputs, span);
        let worker = self.worker_function(ranges, span);
        copier.builder.body.remark(&repeated.notes, span, Deed::Threaded);

        // The record starts with the results of the reductions.
        let range = copier.range(&induction);
        let values = copier.get_all(&[&repeated.initial[..], &inputs.captured].concat());
        let middle = copier.builder.binary(Opcode::Add, range.0, range.1);
        let middle = copier.builder.with_bits(Opcode::ShiftRight, middle, 1);
        let work = work_of(copier, repeated, &inside, middle);
        let builder = &mut copier.builder;
        let record = builder.slot(8 * values.len() as u64 + 8, 8).1;
        for (position, &value) in values.iter().enumerate() {
            builder.store(field(record, position, builder.ty(value)), value);
        }
        let count = trip_count(builder, range);
        let (least, several) = (
            builder.float(Type::F64, LEAST_SHARED_WORK),
            builder.compare_bits(CompareOp::Greater, count, 1),
        );
        let is_much = builder.compare(CompareOp::Greater, work, least);
        let pays = builder.binary(Opcode::And, several, is_much);
        builder.branch(pays, &[], |builder, holds| {
            if !holds {
                return call(builder, ranges, &[record, range.0, range.1], &[]);
            }
            let threads = self.runtime(builder, "omp_get_max_threads", &[], &[Type::I32])[0];
            let threads = builder.convert(threads, Scalar::I64);
            let pieces = builder.with_bits(Opcode::Multiply, threads, RANGES_PER_THREAD);
            let iterations = builder.binary(Opcode::DivideUnsigned, count, pieces);
            // Whole vectors, so that only the last range has a remainder.
            let lanes = i64::from(repeated.notes.wanted_lanes.unwrap_or(1));
            let iterations = builder.with_bits(Opcode::Or, iterations, lanes - 1);
            let iterations = builder.with_bits(Opcode::Add, iterations, 1);
            let (worker, zero, step) = (
                builder.constant(Type::I64, Constant::Function(worker)),
                builder.bits(Type::I32, 0),
                builder.long(range.2),
            );
            let arguments = [worker, record, zero, range.0, range.1, step, iterations, zero];
            self.runtime(builder, "GOMP_parallel_loop_dynamic", &arguments, &[])
        });
        Some(
            old.types(&repeated.results)
                .into_iter()
                .enumerate()
                .map(|(position, ty)| builder.load(field(record, position, ty)))
                .collect(),
        )
    }

    fn runtime(
        &mut self,
        builder: &mut Builder,
        name: &str,
        arguments: &[Value],
        results: &[Type],
    ) -> Vec<Value> {
        let functions = &mut self.module.functions;
        let known = functions
            .iter()
            .find(|(_, it)| it.name == name && it.linkage != Linkage::Internal)
            .map(|entry| entry.0);
        let id = known.unwrap_or_else(|| {
            let signature = signature(&builder.body.types(arguments), results);
            functions.push(Function {
                name: name.to_owned(),
                linkage: Linkage::Library,
                signature,
                body: None,
                span: builder.span,
            })
        });
        call(builder, id, arguments, results)
    }

    fn add_function(&mut self, role: &str, mut builder: Builder, span: Span) -> FunctionId {
        builder.exit(Exit::Return(Vec::new()));
        let mut body = builder.finish();
        remove_dead(&mut body);
        let (name, signature) =
            (format!("{}.{role}", self.name), signature(&body.types(&body.parameters), &[]));
        self.module.functions.push(Function {
            name,
            linkage: Linkage::Internal,
            signature,
            body: Some(body),
            span,
        })
    }

    /// `void (record, start, end)`, for a range that is not empty.
    fn range_function(
        &mut self,
        old: &Body,
        repeated: &Loop,
        inputs: &Inputs,
        span: Span,
    ) -> FunctionId {
        let mut copier = Copier::new(old, self.target, span, &|_, _| None);
        let [record, start, end] = [(); 3].map(|()| copier.builder.parameter(Type::I64));
        for (position, &value) in inputs.captured.iter().enumerate() {
            let loaded = copier.builder.load(field(
                record,
                repeated.initial.len() + position,
                old.ty(value),
            ));
            copier.set(value, loaded);
        }
        for &value in &inputs.recomputed {
            let own = copier.operation(value);
            copier.set(value, own);
        }
        let reductions = repeated.notes.reductions.iter();
        let locations: Vec<_> = reductions
            .map(|&(position, op)| {
                (field(record, position, old.ty(repeated.results[position])), op)
            })
            .collect();
        let first = |&(location, op): &(Access, scoplab_ir::ReductionOp)| {
            let so_far = copier.builder.load(location);
            copier.builder.partial_start(op.into(), so_far)
        };
        let initial: Vec<Value> = locations.iter().map(first).collect();
        let (step, notes) = (
            repeated.induction().map_or(1, |it| it.step),
            LoopNotes { wanted_threads: false, ..repeated.notes.clone() },
        );
        let results = copier.counted(
            (start, end, step),
            &initial,
            Writes::of(repeated),
            notes,
            |copier, induction, values| copier.iteration(repeated, induction, values),
        );
        let mut builder = copier.builder;
        if !results.is_empty() {
            self.runtime(&mut builder, "GOMP_atomic_start", &[], &[]);
            for (&(location, op), partial) in locations.iter().zip(results) {
                let so_far = builder.load(location);
                let total = builder.combine(op.into(), so_far, partial);
                builder.store(location, total);
            }
            self.runtime(&mut builder, "GOMP_atomic_end", &[], &[]);
        }
        self.add_function("range", builder, span)
    }

    /// `void (record)`.
    fn worker_function(&mut self, ranges: FunctionId, span: Span) -> FunctionId {
        let mut builder = Builder::new(self.target, span, IdVec::default());
        let record = builder.parameter(Type::I64);
        let bounds = [(); 2].map(|()| builder.slot(8, 8).1);
        let open = builder.begin_loop(&[], Writes::Anything);
        let answer = self.runtime(&mut builder, "GOMP_loop_dynamic_next", &bounds, &[Type::I32])[0];
        let has_range = builder.with_bits(Opcode::And, answer, 1);
        builder.when(has_range, &[], |builder| {
            let [start, end] = bounds.map(|bound| builder.load(field(bound, 0, Type::I64)));
            call(builder, ranges, &[record, start, end], &[])
        });
        let notes =
            LoopNotes { description: "this thread's ranges".to_owned(), ..LoopNotes::default() };
        builder.end_loop(open, Vec::new(), Control::While(has_range), notes);
        self.runtime(&mut builder, "GOMP_loop_end_nowait", &[], &[]);
        self.add_function("thread", builder, span)
    }
}

/// What a loop's body reads from outside, by ascending number and so operands first.
struct Inputs {
    /// Includes the addresses of shared variables.
    captured: Vec<Value>,
    /// Addresses inside private variables, which each thread works out for its own, and other
    /// sums and products, whose terms tell later passes how far apart two addresses are.
    recomputed: Vec<Value>,
}

impl Inputs {
    fn of(body: &Body, repeated: &Loop, inside: &Inside) -> Inputs {
        let mut is_private: IdVec<Value, bool> = IdVec::default();
        for value in body.values.ids() {
            let operands = body.op(value).map_or(&[][..], |op| &op.operands);
            let is_derived = operands.iter().any(|&it| is_private.get(it) == Some(&true));
            let is_own = |slot| repeated.notes.private.contains(&slot);
            is_private.push(
                is_derived
                    || matches!(body.constant(value), Some(Constant::Slot(slot)) if is_own(slot)),
            );
        }
        let is_recomputed = |value: Value| {
            let is_term = |op: &Op| match op.opcode {
                Opcode::Add | Opcode::Subtract | Opcode::Multiply | Opcode::ShiftLeft => {
                    op.exact || body.ty(value) == Type::I64
                }
                Opcode::Convert => {
                    (body.ty(op.operands[0]), body.ty(value)) == (Type::I32, Type::I64)
                }
                _ => false,
            };
            is_private[value] || body.op(value).is_some_and(is_term)
        };
        let (mut pending, mut read) = (Vec::new(), BTreeSet::new());
        body.for_each_use(&repeated.body, &mut |value| pending.push(value));
        while let Some(value) = pending.pop() {
            let is_everywhere = match body.constant(value) {
                Some(Constant::Slot(_)) => is_private[value],
                constant => constant.is_some(),
            };
            if !is_everywhere
                && !inside.contains(value)
                && read.insert(value)
                && is_recomputed(value)
            {
                pending.extend(body.op(value).iter().flat_map(|op| &op.operands));
            }
        }
        let (recomputed, captured) = read.into_iter().partition(|&value| is_recomputed(value));
        Inputs { captured, recomputed }
    }
}

/// An estimate of the nodes that a loop runs, if every iteration is like the `middle` one of the
/// loop whose values are `inside`.
fn work_of(copier: &mut Copier, repeated: &Loop, inside: &Inside, middle: Value) -> Value {
    let mut iteration = work_of_region(copier, &repeated.body, inside, middle);
    let mut iterations = copier.builder.float(Type::F64, GUESSED_ITERATIONS);
    if let Some(induction) = repeated.induction() {
        let bounds =
            [induction.start, induction.end].map(|bound| copier.value_at(bound, inside, middle));
        if let [Some(start), Some(end)] = bounds {
            let distance = copier.builder.binary(Opcode::Subtract, end, start);
            let count = copier.builder.with_bits(Opcode::Divide, distance, induction.step);
            let (count, one) =
                (copier.builder.convert(count, Scalar::F64), copier.builder.float(Type::F64, 1.0));
            iterations = copier.builder.binary(Opcode::Max, count, one);
        }
    }
    if let Some(lanes) = repeated.notes.wanted_lanes {
        let together = lanes.min(copier.builder.target.machine.vector_bytes() / 8);
        let together = copier.builder.float(Type::F64, together.into());
        iteration = copier.builder.binary(Opcode::Divide, iteration, together);
    }
    copier.builder.binary(Opcode::Multiply, iterations, iteration)
}

fn work_of_region(copier: &mut Copier, region: &Region, inside: &Inside, middle: Value) -> Value {
    let mut work = copier.builder.float(Type::F64, region.nodes.len() as f64);
    for node in &region.nodes {
        let inner = match &node.kind {
            NodeKind::Loop(repeated) if repeated.notes.cold => None,
            NodeKind::Loop(repeated) => Some(work_of(copier, repeated, inside, middle)),
            _ => {
                let sides: Vec<Value> = node
                    .regions()
                    .map(|side| work_of_region(copier, side, inside, middle))
                    .collect();
                sides
                    .into_iter()
                    .reduce(|first, second| copier.builder.binary(Opcode::Max, first, second))
            }
        };
        work = inner.map_or(work, |inner| copier.builder.binary(Opcode::Add, work, inner));
    }
    work
}
