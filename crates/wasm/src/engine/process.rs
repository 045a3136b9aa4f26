//! One instance of a user's module, with the C library behind its imports.

use std::cell::{OnceCell, RefCell, RefMut};
use std::ops::Range;
use std::rc::{Rc, Weak};

use js_sys::{Array, Function, Object, Reflect, Uint8Array, WebAssembly};
use scoplab_library::wasm::{self as abi, Heap};
use scoplab_library::{self as library, Capture, Host, Library, Stop, Stream, System, Value};
use scoplab_pipeline::Executable;
use scoplab_pipeline::report::TimedRun;
use wasm_bindgen::prelude::*;

use crate::boundary::clock;

const OUTPUT_LIMIT: u64 = 16 << 20;
const PAGE_BYTES: u64 = 1 << 16;

struct Exports {
    all: Object,
    memory: WebAssembly::Memory,
    table: WebAssembly::Table,
}

#[derive(Default)]
struct State {
    library: Library,
    heap: Heap,
    output: Capture,
    started: f64,
    /// Why an import threw.
    stop: Option<Stop>,
    returned: Vec<u8>,
}

/// What a run left besides its memory.
pub struct Results {
    /// The bits of the function's result, or the exit status.
    pub returned: Vec<u8>,
    pub printed: [Vec<u8>; 2],
    pub read_clock: bool,
}

#[derive(Default)]
pub struct Process {
    exports: OnceCell<Exports>,
    state: RefCell<State>,
}

fn get(object: &JsValue, key: &str) -> Result<JsValue, JsValue> {
    Reflect::get(object, &key.into())
}

fn import(process: &Weak<Process>, module: &str, name: &str) -> JsValue {
    if let Some(function) = library::math::by_name(name).filter(|_| module == abi::MATH) {
        return Closure::<dyn Fn(f64, f64, f64) -> f64>::new(function).into_js_value();
    }
    let (process, function) = (process.clone(), library::Function::named(name));
    let missing = Stop::Unsupported(format!("`{name}` is called, but has no definition to run"));
    let call = move |count: u32| {
        let process = process.upgrade().ok_or(JsValue::NULL)?;
        let result = function.ok_or_else(|| missing.clone()).and_then(|function| {
            let length = u64::from(count) * u64::from(abi::ARGUMENT_BYTES);
            let arguments = abi::arguments(&process.read(abi::ARGUMENTS.into(), length)?);
            library::call(&mut process.host(), function, &arguments)
        });
        result.map_err(|stop| {
            process.state.borrow_mut().stop = Some(stop);
            JsValue::NULL
        })
    };
    Closure::<dyn Fn(u32) -> Result<u64, JsValue>>::new(call).into_js_value()
}

impl Process {
    pub fn start(
        module: &WebAssembly::Module,
        executable: Option<&Executable>,
    ) -> Result<Rc<Process>, JsValue> {
        let (process, imports) = (Rc::new(Process::default()), Object::new());
        for name in [abi::LIBRARY, abi::MATH] {
            Reflect::set(&imports, &name.into(), &Object::new())?;
        }
        for wanted in WebAssembly::Module::imports(module) {
            let text = |key| get(&wanted, key).map(|text| text.as_string().unwrap_or_default());
            let (module, name) = (text("module")?, text("name")?);
            let function = import(&Rc::downgrade(&process), &module, &name);
            Reflect::set(&get(&imports, &module)?, &name.into(), &function)?;
        }
        let all = WebAssembly::Instance::new(module, &imports)?.exports();
        let (memory, table) =
            (get(&all, abi::MEMORY)?.dyn_into()?, get(&all, abi::TABLE)?.dyn_into()?);
        let heap_start = get(&get(&all, abi::HEAP_START)?, "value")?.as_f64().unwrap_or_default();
        let heap = executable.map_or_else(|| Heap::new(heap_start as u64), |it| it.heap.clone());
        _ = process.exports.set(Exports { all, memory, table });
        process.reach(heap.top());
        if let Some(executable) = executable {
            executable.write_inputs(&mut |address, bytes| _ = process.write(address, bytes));
        }
        process.state.replace(State {
            library: Library::new(OUTPUT_LIMIT),
            heap,
            ..State::default()
        });
        Ok(process)
    }

    /// Calls a function of the table with arguments, or else `main`.
    pub fn run(&self, call: Option<&(u32, Vec<Value>)>) -> TimedRun {
        let started = clock();
        self.state.borrow_mut().started = started;
        let outcome = match call {
            Some((function, arguments)) => self.call(u64::from(*function), arguments),
            None => {
                self.call_main().and_then(|status| Err(library::exit(&mut self.host(), status)))
            }
        };
        let mut run = TimedRun { milliseconds: clock() - started, ..TimedRun::default() };
        let state = &mut *self.state.borrow_mut();
        let bits = match outcome {
            Ok(value) => {
                value.as_f64().map(f64::to_bits).or(i64::try_from(value).ok().map(|it| it as u64))
            }
            Err(Stop::Exit(status)) => Some(*run.exit_status.insert(status & 0xff) as u64),
            Err(stop) => {
                run.fault = stop.into_message();
                None
            }
        };
        state.returned = bits.unwrap_or(0).to_le_bytes().into();
        run.stdout = String::from_utf8_lossy(&state.output.stdout).into_owned();
        run.stderr = String::from_utf8_lossy(&state.output.stderr).into_owned();
        run
    }

    pub fn results(&self) -> Results {
        let State { returned, output, .. } = &*self.state.borrow();
        let printed = [output.stdout.clone(), output.stderr.clone()];
        Results { returned: returned.clone(), printed, read_clock: output.clock_readings > 0 }
    }

    /// The globals, the inputs, and the blocks that the program has allocated and not freed.
    pub fn objects(&self, executable: &Executable) -> Vec<(String, Range<u64>)> {
        let state = self.state.borrow();
        let own =
            state.heap.blocks().filter(|&(start, _)| executable.heap.size_of(start).is_none());
        let own = own.map(|(start, size)| ("an allocated block".into(), start..start + size));
        executable.objects.iter().cloned().chain(own).collect()
    }

    fn call_main(&self) -> Result<i32, Stop> {
        let main = get(&self.exports().all, "main").and_then(JsValue::dyn_into);
        let main = main.map_err(|_| Stop::Unsupported("there is no `main` to run".into()))?;
        // The list of arguments, whose null end is also the environment, and then the one name.
        let list = self.host().allocate(24, 8)?;
        self.write(list, &[&(list + 16).to_le_bytes()[..], &[0; 8], b"a.out\0"].concat())?;
        let status =
            self.apply(&main, &[Value::Int(1), Value::Long(list), Value::Long(list + 8)])?;
        Ok(status.as_f64().unwrap_or(0.0) as i32)
    }

    fn call(&self, pointer: u64, arguments: &[Value]) -> Result<JsValue, Stop> {
        let function = self.exports().table.get(pointer as u32).ok().filter(|it| it.is_function());
        let stop = || Stop::Undefined("call through a pointer that points at no function".into());
        self.apply(&function.ok_or_else(stop)?, arguments)
    }

    fn apply(&self, function: &Function, arguments: &[Value]) -> Result<JsValue, Stop> {
        let convert = |argument: &Value| match *argument {
            Value::Int(value) => JsValue::from(value),
            Value::Long(value) => value.into(),
            Value::Float(value) => value.into(),
            Value::Double(value) => value.into(),
        };
        let arguments: Array = arguments.iter().map(convert).collect();
        function.apply(&JsValue::UNDEFINED, &arguments).map_err(|thrown| {
            let trap = get(&thrown, "message").ok().and_then(|message| message.as_string());
            let stop = self.state.borrow_mut().stop.take();
            stop.unwrap_or(Stop::Undefined(trap.unwrap_or_default()))
        })
    }

    fn exports(&self) -> &Exports {
        self.exports.get().expect("no code runs before the instance exists")
    }

    fn host(&self) -> Access<'_> {
        Access { process: self, state: None }
    }

    fn memory(&self) -> Uint8Array {
        Uint8Array::new(&self.exports().memory.buffer())
    }

    fn reach(&self, end: u64) {
        let missing = end.saturating_sub(self.memory().length().into());
        if missing > 0 {
            // Growing is slow, and pages cost nothing until they are touched.
            self.exports().memory.grow((missing + end / 8).div_ceil(PAGE_BYTES) as u32);
        }
    }

    fn bytes(&self, address: u64, length: u64) -> Result<Uint8Array, Stop> {
        let (memory, end) = (self.memory(), address.saturating_add(length));
        if length > 0 && (address < abi::ARGUMENTS.into() || end > memory.length().into()) {
            return Err(Stop::Undefined("the C library was given an invalid pointer".into()));
        }
        Ok(memory.subarray(address as u32, end as u32))
    }

    pub fn read(&self, address: u64, length: u64) -> Result<Vec<u8>, Stop> {
        Ok(self.bytes(address, length)?.to_vec())
    }

    fn write(&self, address: u64, bytes: &[u8]) -> Result<(), Stop> {
        self.bytes(address, bytes.len() as u64).map(|target| target.copy_from(bytes))
    }
}

/// The library's view of a process. It lets go of the state whenever the program is called back.
struct Access<'a> {
    process: &'a Process,
    state: Option<RefMut<'a, State>>,
}

impl Access<'_> {
    fn state(&mut self) -> &mut State {
        self.state.get_or_insert_with(|| self.process.state.borrow_mut())
    }
}

fn not_allocated() -> Stop {
    Stop::Undefined("free of a pointer that `malloc` did not give, or that is already freed".into())
}

impl Host for Access<'_> {
    fn read(&mut self, address: u64, length: u64) -> Result<Vec<u8>, Stop> {
        self.process.read(address, length)
    }

    fn read_until(&mut self, address: u64, end: u8, limit: u64) -> Result<Vec<u8>, Stop> {
        let rest = u64::from(self.process.memory().length()).saturating_sub(address).max(1);
        let bytes = self.process.bytes(address, limit.min(rest))?;
        let found = bytes.unchecked_ref::<Array>().index_of(&end.into(), 0);
        self.read(address, u64::try_from(found).unwrap_or(limit))
    }

    fn write(&mut self, address: u64, bytes: &[u8]) -> Result<(), Stop> {
        self.process.write(address, bytes)
    }

    fn copy(&mut self, to: u64, from: u64, length: u64) -> Result<(), Stop> {
        let source = self.process.bytes(from, length)?;
        self.process.bytes(to, length).map(|target| target.set(&source, 0))
    }

    fn fill(&mut self, address: u64, byte: u8, length: u64) -> Result<(), Stop> {
        self.process.bytes(address, length).map(|target| _ = target.fill(byte, 0, length as u32))
    }

    fn allocate(&mut self, size: u64, alignment: u64) -> Result<u64, Stop> {
        let limit = abi::MEMORY_LIMIT >> 20;
        let stop =
            || Stop::Limit(format!("{size} more bytes pass the memory limit of {limit} MiB"));
        let address = self.state().heap.allocate(size, alignment).ok_or_else(stop)?;
        self.process.reach(address + size);
        Ok(address)
    }

    fn allocated_size(&mut self, address: u64) -> Result<u64, Stop> {
        self.state().heap.size_of(address).ok_or_else(not_allocated)
    }

    fn release(&mut self, address: u64) -> Result<(), Stop> {
        self.state().heap.release(address).ok_or_else(not_allocated)
    }

    fn call(&mut self, function: u64, pointers: &[u64]) -> Result<i32, Stop> {
        self.state = None;
        let arguments: Vec<Value> = pointers.iter().copied().map(Value::Long).collect();
        Ok(self.process.call(function, &arguments)?.as_f64().unwrap_or(0.0) as i32)
    }

    fn library(&mut self) -> &mut Library {
        &mut self.state().library
    }

    fn system(&mut self) -> &mut dyn System {
        self.state()
    }
}

impl System for State {
    fn write(&mut self, stream: Stream, bytes: &[u8]) {
        self.output.write(stream, bytes);
    }

    fn input(&mut self) -> Vec<u8> {
        Vec::new()
    }

    fn seconds(&mut self) -> f64 {
        self.output.clock_readings = 1;
        (clock() - self.started) / 1e3
    }
}
