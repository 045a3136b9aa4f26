//! Sets up the globals, and runs `main`.

use scoplab_ir::{FunctionId, Global, Initializer, Program, Type};
use scoplab_library::{Library, System};

use super::{Machine, Trap};
use crate::code::{Code, WINDOW};
use crate::fault::PROGRAM_START;
use crate::memory::{Memory, Object, Origin, function_address, global_address};
use crate::scalar::{Scalar, real_word};
use crate::{Fault, FaultKind, Limits};

impl<'a> Machine<'a> {
    pub fn new(
        program: &'a Program,
        code: &'a Code,
        limits: Limits,
        system: &'a mut dyn System,
    ) -> Result<Machine<'a>, Fault> {
        let mut memory = Memory::new(limits.memory_bytes);
        for (id, global) in program.globals.iter() {
            let provided = scoplab_library::variable(&global.name).map(|word| word.into());
            let provided = provided.filter(|_| global.ty.is_pointer()).map(Initializer::Int);
            let initializer = global.initializer.as_ref().or(provided.as_ref());
            let size = initializer.map_or(0, |_| global.ty.size(&program.records).0);
            let object = memory.create_zeroed(size, Origin::Global(id)).map_err(|shortage| {
                Fault { kind: FaultKind::Limit, diagnostic: shortage.describe(limits, global.span) }
            })?;
            initialize(object, global, initializer.unwrap_or(&Initializer::Zero), program);
        }
        Ok(Machine {
            program,
            code,
            limits,
            system,
            library: Library::new(limits.output_bytes),
            memory,
            registers: vec![0; WINDOW],
            frames: Vec::new(),
            locals: Vec::new(),
            position: usize::MAX,
            steps_left: limits.steps.min(i64::MAX as u64) as i64,
            callbacks: 0,
            refusal: None,
            fallbacks: 0,
            invents_functions: false,
            observer: None,
            watch: Default::default(),
        })
    }

    /// Gives the exit status.
    pub fn run_main(&mut self, arguments: &[String]) -> Result<i32, Fault> {
        let Some(main) = main_of(self.program) else {
            let message = "there is no `main` to run";
            let mut fault = Fault::new(FaultKind::Unsupported, PROGRAM_START, message);
            fault.diagnostic.help = Some("`check` runs functions on generated inputs".into());
            return Err(fault);
        };
        let trap = match self.call_main(main, arguments) {
            Ok(status) => {
                let stop = scoplab_library::exit(self, status.unwrap_or(0) as i32);
                self.trap(stop)
            }
            Err(trap) => trap,
        };
        self.conclude(trap)
    }

    fn call_main(&mut self, main: FunctionId, arguments: &[String]) -> Result<Option<u64>, Trap> {
        let mut create = |bytes: &[u8]| -> Result<u64, Trap> {
            let object = self.memory.create_zeroed(bytes.len() as u64, Origin::CommandLine)?;
            object.bytes.copy_from_slice(bytes);
            Ok(object.address())
        };
        let mut vector = Vec::new();
        for argument in ["a.out"].into_iter().chain(arguments.iter().map(String::as_str)) {
            vector.extend(create(&[argument.as_bytes(), &[0]].concat())?.to_le_bytes());
        }
        vector.extend([0; 8]);
        let (count, vector) = (arguments.len() as u64 + 1, create(&vector)?);
        // The environment is the null pointer that ends the arguments.
        self.enter_with(main, &[count, vector, vector + 8 * count])?;
        self.run_above(0)
    }
}

pub fn main_of(program: &Program) -> Option<FunctionId> {
    let mut functions = program.functions.iter();
    functions.find(|(_, it)| it.name == "main" && it.body.is_some()).map(|(id, _)| id)
}

fn initialize(object: &mut Object, global: &Global, initializer: &Initializer, program: &Program) {
    object.writable = !global.read_only;
    let mut write = |offset: u64, ty: &Type, leaf: &Initializer| {
        let word = match (leaf, ty) {
            (Initializer::Int(value), _) => *value as u64,
            (Initializer::Float(value), Type::Float(float)) => real_word(*float, *value),
            (Initializer::Address(global, bytes), _) => {
                global_address(*global).wrapping_add_signed(*bytes)
            }
            (Initializer::Function(function), _) => function_address(*function),
            _ => 0,
        };
        let bytes = match leaf {
            Initializer::Bytes(bytes) => bytes.as_slice(),
            _ => &word.to_le_bytes()[..Scalar::of(ty).bytes() as usize],
        };
        // GNU C lets a flexible array member's initializer make the object longer.
        let range = offset as usize..offset as usize + bytes.len();
        object.bytes.resize(object.bytes.len().max(range.end), 0);
        object.bytes[range].copy_from_slice(bytes);
    };
    initializer.for_each_leaf(&global.ty, 0, &program.records, &mut write);
}
