//! One instance of a user's module, with the C library behind its imports.

use std::cell::{OnceCell, RefCell, RefMut};
use std::ops::Range;
use std::rc::{Rc, Weak};

use js_sys::{Array, Function, Object, Reflect, Uint8Array, WebAssembly};
use scoplab_library::wasm::{self as abi, Callee, Process, Returned, State};
use scoplab_library::{self as library, Stop, Value};
use wasm_bindgen::prelude::*;

struct Exports {
    all: Object,
    memory: WebAssembly::Memory,
    table: WebAssembly::Table,
}

#[derive(Default)]
pub struct Instance {
    exports: OnceCell<Exports>,
    state: RefCell<State>,
    /// Serves the imports that the library does not know.
    pub foreign: OnceCell<Foreign>,
}

pub type Foreign = Box<dyn Fn(&mut Process<Access>, &str, &[Value]) -> Result<u64, Stop>>;

fn get(object: &JsValue, key: &str) -> Result<JsValue, JsValue> {
    Reflect::get(object, &key.into())
}

fn import(instance: &Weak<Instance>, module: &str, name: &str) -> JsValue {
    if let Some(function) = library::math::by_name(name).filter(|_| module == abi::MATH) {
        return Closure::<dyn Fn(f64, f64, f64) -> f64>::new(function).into_js_value();
    }
    let (instance, function) = (instance.clone(), library::Function::named(name));
    let name = name.to_owned();
    let call = move |count: u32| {
        let instance = instance.upgrade().ok_or(JsValue::NULL)?;
        let result = match instance.foreign.get().filter(|_| function.is_none()) {
            Some(foreign) => {
                instance.process().serve(count, &mut |it, values| foreign(it, &name, values))
            }
            None => instance.process().import(&name, function, count),
        };
        result.ok_or(JsValue::NULL)
    };
    Closure::<dyn Fn(u32) -> Result<u64, JsValue>>::new(call).into_js_value()
}

impl Instance {
    pub fn new(module: &WebAssembly::Module) -> Result<Rc<Instance>, JsValue> {
        let (instance, imports) = (Rc::new(Instance::default()), Object::new());
        for name in [abi::LIBRARY, abi::MATH] {
            Reflect::set(&imports, &name.into(), &Object::new())?;
        }
        for wanted in WebAssembly::Module::imports(module) {
            let text = |key| get(&wanted, key).map(|text| text.as_string().unwrap_or_default());
            let (module, name) = (text("module")?, text("name")?);
            let function = import(&Rc::downgrade(&instance), &module, &name);
            Reflect::set(&get(&imports, &module)?, &name.into(), &function)?;
        }
        let all = WebAssembly::Instance::new(module, &imports)?.exports();
        let (memory, table) =
            (get(&all, abi::MEMORY)?.dyn_into()?, get(&all, abi::TABLE)?.dyn_into()?);
        _ = instance.exports.set(Exports { all, memory, table });
        Ok(instance)
    }

    pub fn heap_start(&self) -> Result<u64, JsValue> {
        let global = get(&self.exports().all, abi::HEAP_START)?;
        Ok(get(&global, "value")?.as_f64().unwrap_or_default() as u64)
    }

    pub fn process(&self) -> Process<Access<'_>> {
        Process(Access { instance: self, state: None })
    }

    fn exports(&self) -> &Exports {
        self.exports.get().expect("no code runs before the instance exists")
    }
}

/// The library's view of an instance. It lets go of the state whenever the program is called.
pub struct Access<'a> {
    instance: &'a Instance,
    state: Option<RefMut<'a, State>>,
}

impl Access<'_> {
    pub fn memory(&self) -> Uint8Array {
        Uint8Array::new(&self.instance.exports().memory.buffer())
    }

    fn bytes(&self, range: Range<u32>) -> Uint8Array {
        self.memory().subarray(range.start, range.end)
    }
}

impl abi::Instance for Access<'_> {
    fn state(&mut self) -> &mut State {
        self.state.get_or_insert_with(|| self.instance.state.borrow_mut())
    }

    fn memory_bytes(&mut self) -> u64 {
        self.memory().length().into()
    }

    /// The binding of `grow` would let its exception through.
    fn grow(&mut self, pages: u32) -> bool {
        let memory = &self.instance.exports().memory;
        let grow = get(memory, "grow").map(Function::from);
        grow.and_then(|grow| grow.call1(memory, &pages.into())).is_ok()
    }

    fn read(&mut self, range: Range<u32>) -> Vec<u8> {
        self.bytes(range).to_vec()
    }

    fn write(&mut self, start: u32, bytes: &[u8]) {
        self.bytes(start..start + bytes.len() as u32).copy_from(bytes);
    }

    fn copy(&mut self, to: u32, from: Range<u32>) {
        self.memory().set(&self.bytes(from), to);
    }

    fn fill(&mut self, range: Range<u32>, byte: u8) {
        self.memory().fill(byte, range.start, range.end);
    }

    fn find(&mut self, range: Range<u32>, byte: u8) -> Option<u32> {
        self.bytes(range).unchecked_ref::<Array>().index_of(&byte.into(), 0).try_into().ok()
    }

    fn call(&mut self, callee: Callee, arguments: &[Value]) -> Option<Returned> {
        self.state = None;
        let function: Function = match callee {
            Callee::Main => get(&self.instance.exports().all, "main").ok()?.dyn_into().ok()?,
            Callee::Pointer(place) => {
                self.instance.exports().table.get(place).ok().filter(|it| it.is_function())?
            }
        };
        let convert = |argument: &Value| match *argument {
            Value::Int(value) => JsValue::from(value),
            Value::Long(value) => value.into(),
            Value::Float(value) => value.into(),
            Value::Double(value) => value.into(),
        };
        let result = |value: JsValue| {
            let long = || i64::try_from(value.clone()).ok().map(|it| Value::Long(it as u64));
            value.as_f64().map(Value::Double).or_else(long)
        };
        let trap = |thrown: JsValue| {
            let message = get(&thrown, "message").ok().and_then(|message| message.as_string());
            Stop::Undefined(message.unwrap_or_default())
        };
        let arguments: Array = arguments.iter().map(convert).collect();
        Some(function.apply(&JsValue::UNDEFINED, &arguments).map(result).map_err(trap))
    }
}
