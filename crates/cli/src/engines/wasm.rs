//! Runs a wasm module in wasmi, an interpreter that needs nothing but Rust.

use std::ops::Range;

use scoplab_library::wasm::{self as abi, Callee, Process, Returned, State};
use scoplab_library::{self as library, Stop, Value};
use scoplab_pipeline::{Executable, Failure, Snapshot};
use wasmi::{AsContextMut, Caller, Engine, Error, Linker, Memory, Module, Store, Val, ValType};

/// Far more instructions than compiled code needs for one step of the interpreter.
const FUEL_PER_STEP: u64 = 40;
const LEAST_FUEL: u64 = 200_000_000;

#[derive(Default)]
struct Data {
    state: State,
    exports: Option<(wasmi::Instance, Memory)>,
}

pub fn run(executable: &Executable, steps: u64) -> Result<Snapshot, Failure> {
    let fuel = steps.saturating_mul(FUEL_PER_STEP).saturating_add(LEAST_FUEL);
    let mut store =
        instantiate(&executable.bytes, fuel).map_err(|it| Failure::Stopped(it.to_string()))?;
    executable.run(&mut Process(Access(store.as_context_mut())))
}

fn instantiate(bytes: &[u8], fuel: u64) -> Result<Store<Data>, Error> {
    let mut config = wasmi::Config::default();
    config.consume_fuel(true).set_max_recursion_depth(1 << 20).set_max_stack_height(256 << 20);
    let engine = Engine::new(&config);
    let (module, mut linker) = (Module::new(&engine, bytes)?, Linker::new(&engine));
    for import in module.imports() {
        let (from, name) = (import.module(), import.name());
        if let Some((math, ty)) = library::math::by_name(name).zip(import.ty().func())
            && from == abi::MATH
        {
            linker.func_new(
                from,
                name,
                ty.clone(),
                move |_, given: &[Val], results: &mut [Val]| {
                    let number = |at: usize| match given.get(at) {
                        Some(Val::F32(number)) => number.to_float().into(),
                        other => other.and_then(Val::f64).map_or(0.0, |number| number.to_float()),
                    };
                    let result = math(number(0), number(1), number(2));
                    results[0] = if given[0].f32().is_some() {
                        (result as f32).into()
                    } else {
                        result.into()
                    };
                    Ok(())
                },
            )?;
            continue;
        }
        let (function, owned) = (library::Function::named(name), name.to_owned());
        linker.func_wrap(from, name, move |mut caller: Caller<Data>, count: u32| {
            let result = Process(Access(caller.as_context_mut())).import(&owned, function, count);
            result.ok_or_else(|| Error::new("the C library did not return"))
        })?;
    }
    let mut store = Store::new(&engine, Data::default());
    store.set_fuel(fuel)?;
    let instance = linker.instantiate_and_start(&mut store, &module)?;
    store.data_mut().exports = instance.get_memory(&store, abi::MEMORY).map(|it| (instance, it));
    Ok(store)
}

struct Access<'a>(wasmi::StoreContextMut<'a, Data>);

impl Access<'_> {
    fn exports(&self) -> (wasmi::Instance, Memory) {
        self.0.data().exports.expect("every module exports its memory")
    }

    fn memory(&mut self) -> &mut [u8] {
        self.exports().1.data_mut(&mut self.0)
    }

    fn bytes(&mut self, range: Range<u32>) -> &mut [u8] {
        &mut self.memory()[range.start as usize..range.end as usize]
    }
}

impl abi::Instance for Access<'_> {
    fn state(&mut self) -> &mut State {
        &mut self.0.data_mut().state
    }

    fn memory_bytes(&mut self) -> u64 {
        self.memory().len() as u64
    }

    fn grow(&mut self, pages: u32) -> bool {
        self.exports().1.grow(&mut self.0, pages.into()).is_ok()
    }

    fn read(&mut self, range: Range<u32>) -> Vec<u8> {
        self.bytes(range).to_vec()
    }

    fn write(&mut self, start: u32, bytes: &[u8]) {
        self.bytes(start..start + bytes.len() as u32).copy_from_slice(bytes);
    }

    fn copy(&mut self, to: u32, from: Range<u32>) {
        self.memory().copy_within(from.start as usize..from.end as usize, to as usize);
    }

    fn fill(&mut self, range: Range<u32>, byte: u8) {
        self.bytes(range).fill(byte);
    }

    fn find(&mut self, range: Range<u32>, byte: u8) -> Option<u32> {
        self.bytes(range).iter().position(|&other| other == byte).map(|found| found as u32)
    }

    fn call(&mut self, callee: Callee, arguments: &[Value]) -> Option<Returned> {
        let instance = self.exports().0;
        let function = match callee {
            Callee::Main => instance.get_func(&self.0, "main")?,
            Callee::Pointer(place) => {
                let entry = instance.get_table(&self.0, abi::TABLE)?.get(&self.0, place.into())?;
                **entry.as_func()?.val()?
            }
        };
        let ty = function.ty(&self.0);
        let words = arguments.iter().map(|argument| argument.bits()).chain(std::iter::repeat(0));
        let typed = |(ty, bits): (&ValType, u64)| match ty {
            ValType::I32 => Val::I32(bits as i32),
            ValType::F32 => f32::from_bits(bits as u32).into(),
            ValType::F64 => f64::from_bits(bits).into(),
            _ => Val::I64(bits as i64),
        };
        let arguments: Vec<Val> = ty.params().iter().zip(words).map(typed).collect();
        let mut results: Vec<Val> = ty.results().iter().copied().map(Val::default_for_ty).collect();
        let outcome = function.call(&mut self.0, &arguments, &mut results);
        let result = match results.first() {
            Some(Val::I32(value)) => Some(Value::Int(*value)),
            Some(Val::F32(value)) => Some(Value::Float(value.to_float())),
            Some(Val::F64(value)) => Some(Value::Double(value.to_float())),
            other => other.and_then(Val::i64).map(|value| Value::Long(value as u64)),
        };
        Some(outcome.map(|()| result).map_err(|trap| Stop::Undefined(trap.to_string())))
    }
}
