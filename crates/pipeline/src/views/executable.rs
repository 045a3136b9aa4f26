//! Wasm modules, and all that an engine needs to call one and to compare its results.

use std::ops::Range;

use scoplab_codegen::{Machine, low, wasm};
use scoplab_interpreter::Origin;
use scoplab_interpreter::inputs::{Argument, Inputs};
use scoplab_ir::{self as ir, Program, Type};
use scoplab_library::wasm::{Heap, Instance, MEMORY_LIMIT, Process, function_pointer};
use scoplab_library::{Host, Stop, Value};

use super::workload::{Call, TIMED};
use crate::check::isolate;
use crate::report::{Diagnostic, Workload, WorkloadRequest, has_errors};
use crate::{FloatingPoint, Session, stages};

const CACHE_LINE: u64 = 64;

/// A module, ready for one call.
pub struct Executable {
    pub bytes: Vec<u8>,
    /// With the generated inputs in it.
    pub heap: Heap,
    /// The function's place in the table, and its arguments; `None` for `main`.
    pub call: Option<(u32, Vec<Value>)>,
    pub(crate) result: Type,
    /// The writable globals and the inputs, with their names.
    pub(crate) objects: Vec<(Origin, String, Range<u64>)>,
    /// With the address at which each block starts.
    pub(crate) inputs: Option<(Inputs, Vec<u64>)>,
    records: ir::Records,
}

/// The original and the optimized program, through the same back end.
pub struct Contest {
    pub original: Executable,
    pub optimized: Executable,
    /// Floating-point results may differ by rounding.
    pub reordered_sums: bool,
}

impl Session {
    /// The optimized program as a wasm module; there is none if the diagnostics hold an error.
    pub fn emit_wasm(&self) -> (Vec<Diagnostic>, Option<Vec<u8>>) {
        let mut diagnostics = self.diagnostics_to_build();
        if has_errors(&diagnostics) {
            return (diagnostics, None);
        }
        let optimized = self.optimized_for(Machine::Wasm);
        diagnostics.extend_from_slice(&optimized.diagnostics);
        let module = stages::lower(self, &optimized.program, Machine::Wasm);
        let binary = wasm::emit(&optimized.program, &module);
        diagnostics.extend(binary.as_ref().err().map(|error| self.diagnostic(error)));
        let bytes = binary.ok().filter(|_| !has_errors(&diagnostics)).map(|binary| binary.bytes);
        (diagnostics, bytes)
    }

    /// What [`Session::contest`] would run.
    pub fn timed_workload(&self, request: &WorkloadRequest) -> Workload {
        self.workload(request, Machine::Wasm, TIMED, |_| Some(0)).0
    }

    /// There is no contest if the workload's diagnostics hold an error.
    pub fn contest(&self, request: &WorkloadRequest) -> (Workload, Option<Contest>) {
        self.contest_with(request, || &self.optimized_for(Machine::Wasm).program)
    }

    /// Between the original and another form of it.
    pub(crate) fn contest_with<'p>(
        &self,
        request: &WorkloadRequest,
        other: impl FnOnce() -> &'p Program,
    ) -> (Workload, Option<Contest>) {
        let (mut workload, call) = self.workload(request, Machine::Wasm, TIMED, |_| Some(0));
        let contest = call.map(|call| {
            let original = self.executable(self.program(), &call)?;
            let optimized = self.executable(other(), &call)?;
            let reordered_sums = self.options().fp == FloatingPoint::Fast;
            Ok(Contest { original, optimized, reordered_sums })
        });
        let contest = contest.transpose().unwrap_or_else(|error| {
            workload.diagnostics.push(self.diagnostic(&error));
            None
        });
        (workload, contest)
    }

    fn executable(&self, program: &Program, call: &Call) -> Result<Executable, ir::Diagnostic> {
        let (function, inputs) = match call {
            Call::Main(main) => (*main, None),
            Call::Function(inputs) => (inputs.function, Some(inputs)),
        };
        let program = isolate(program, function, inputs);
        Executable::new(&program, &stages::lower(self, &program, Machine::Wasm), inputs)
    }
}

impl Executable {
    /// Without inputs it calls `main`.
    pub(crate) fn new(
        program: &Program,
        module: &low::Module,
        inputs: Option<&Inputs>,
    ) -> Result<Executable, ir::Diagnostic> {
        let binary = wasm::emit(program, module)?;
        let object = |(id, global): (ir::GlobalId, &ir::Global)| {
            let start = u64::from(binary.addresses[id]);
            let is_writable = global.initializer.is_some() && !global.read_only;
            is_writable.then(|| {
                let size = global.ty.size(&program.records).0;
                (Origin::Global(id), global.name.clone(), start..start + size)
            })
        };
        let mut executable = Executable {
            heap: Heap::new(binary.heap_start.into()),
            call: None,
            result: Type::INT,
            objects: program.globals.iter().filter_map(object).collect(),
            inputs: None,
            records: program.records.clone(),
            bytes: binary.bytes,
        };
        if let Some(inputs) = inputs {
            executable.place(inputs, program, &binary.addresses)?;
        }
        Ok(executable)
    }

    pub fn named_objects(&self) -> Vec<(String, Range<u64>)> {
        self.objects.iter().map(|(_, name, range)| (name.clone(), range.clone())).collect()
    }

    fn place(
        &mut self,
        inputs: &Inputs,
        program: &Program,
        globals: &ir::IdVec<ir::GlobalId, u32>,
    ) -> Result<(), ir::Diagnostic> {
        let (function, mut starts) = (&program.functions[inputs.function], Vec::new());
        for block in &inputs.blocks {
            if let Some(global) = block.global {
                starts.push(globals[global].into());
                continue;
            }
            let bytes = block.bytes(&self.records);
            let start = self.heap.allocate(bytes, CACHE_LINE).ok_or_else(|| {
                let message = format!("the inputs pass the limit of {} MiB", MEMORY_LIMIT >> 20);
                ir::Diagnostic::error(function.span, message)
            })?;
            self.objects.push((
                Origin::Input(starts.len()),
                block.name.clone(),
                start..start + bytes,
            ));
            starts.push(start);
        }
        let value = |argument: &Argument| match *argument {
            Argument::Value(value) => value,
            Argument::Block(index) => Value::Long(inputs.address_of(&self.records, &starts, index)),
        };
        let arguments = inputs.arguments.iter().map(value).collect();
        self.call = Some((function_pointer(inputs.function), arguments));
        self.result = function.signature.result.clone();
        self.inputs = Some((inputs.clone(), starts));
        Ok(())
    }

    /// Starts a new instance of the module, and writes the generated inputs into it.
    pub fn prepare(&self, process: &mut Process<impl Instance>) -> Result<(), Stop> {
        const PIECE_BYTES: u64 = 1 << 16;
        process.start(self.heap.clone())?;
        let Some((inputs, starts)) = &self.inputs else { return Ok(()) };
        for (index, block) in inputs.blocks.iter().enumerate() {
            let (size, count) = (block.element_bytes(&self.records), block.lead + block.length);
            let step = PIECE_BYTES.div_ceil(size);
            for done in (0..count).step_by(step as usize) {
                let mut piece = vec![0; (step.min(count - done) * size) as usize];
                inputs.fill(
                    &self.records,
                    starts,
                    index,
                    done as i64 - block.lead as i64,
                    &mut piece,
                );
                process.write(starts[index] + done * size, &piece)?;
            }
        }
        Ok(())
    }
}

/// The offset of the first eight bytes in which two results differ by more than the sign of a NaN
/// or, if `rounded`, by more than rounding.
pub fn first_difference(before: &[u8], after: &[u8], rounded: bool) -> Option<usize> {
    let is_close = |a: f64, b: f64, tolerance: f64| {
        // Small integers and pointers look like subnormal numbers.
        let is_number = a.abs().max(b.abs()) >= f32::MIN_POSITIVE.into();
        rounded && is_number && (a - b).abs() <= tolerance * a.abs().min(b.abs()).max(1.0)
    };
    let floats_agree = |a: u32, b: u32| {
        let [x, y] = [a, b].map(f32::from_bits);
        a == b || (x.is_nan() && a ^ b == 1 << 31) || is_close(x.into(), y.into(), 1e-3)
    };
    let word = |bytes: &[u8]| bytes.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte));
    let agree = |(a, b): (&[u8], &[u8])| {
        let (a, b) = (word(a), word(b));
        let [x, y] = [a, b].map(f64::from_bits);
        (x.is_nan() && a ^ b == 1 << 63)
            || is_close(x, y, 1e-9)
            || [0, 32].iter().all(|shift| floats_agree((a >> shift) as u32, (b >> shift) as u32))
    };
    let mut words = before.chunks(8).zip(after.chunks(8));
    (before != after).then(|| words.position(|pair| !agree(pair)))?.map(|word| 8 * word)
}

#[test]
fn results_differ_by_more_than_a_nans_sign_or_allowed_rounding() {
    let doubles = |second: f64| [2.0, second].map(f64::to_le_bytes).concat();
    let differ = |a, b, rounded| first_difference(&doubles(a), &doubles(b), rounded);
    assert_eq!(differ(f64::NAN, -f64::NAN, false), None);
    assert_eq!(differ(0.1, 0.1f64.next_up(), false), Some(8));
    assert_eq!(differ(0.1, 0.1f64.next_up(), true), None);
    assert_eq!(differ(0.1, 0.2, true), Some(8));
    assert_eq!(differ(f64::from_bits(5), f64::from_bits(6), true), Some(8));
    assert_eq!(first_difference(&[0xff; 4], &[0xfe, 0xff, 0xff, 0xff], false), Some(0));
}
