//! The machine as the C library sees it.

use scoplab_library::{Host, Library, Stop, System, Value};

use super::{Machine, Trap};
use crate::code::Routine;
use crate::memory::Origin;

/// Each call from the library into the program uses our own stack.
const MOST_CALLBACKS: u32 = 16;

impl Machine<'_> {
    pub(super) fn trap(&mut self, stop: Stop) -> Trap {
        self.refusal.take().unwrap_or(Trap::Stop(stop))
    }

    /// Charges for `bytes` of work, or keeps the reason why it was refused.
    fn settle<T>(&mut self, result: Result<T, impl Into<Trap>>, bytes: u64) -> Result<T, Stop> {
        match result {
            Ok(value) => {
                self.charge_bytes(bytes);
                Ok(value)
            }
            Err(refusal) => {
                self.refusal = Some(refusal.into());
                Err(Stop::Host)
            }
        }
    }

    fn call_back(&mut self, address: u64, pointers: &[u64]) -> Result<u64, Trap> {
        let function = self.function_at(address)?;
        if self.callbacks == MOST_CALLBACKS {
            let message = format!("calls from the C library nest more than {MOST_CALLBACKS} deep");
            return Err(Trap::Stop(Stop::Limit(message)));
        }
        self.callbacks += 1;
        let result = if let Routine::Library(routine) = self.code.functions[function] {
            let arguments: Vec<Value> = pointers.iter().copied().map(Value::Long).collect();
            scoplab_library::call(self, routine, &arguments).map_err(|stop| self.trap(stop))?
        } else {
            let depth = self.frames.len();
            self.enter_with(function, pointers)?;
            self.run_above(depth)?.unwrap_or(0)
        };
        self.callbacks -= 1;
        Ok(result)
    }
}

impl Host for Machine<'_> {
    /// What is compared or written out in bulk may hold padding, which never has a value.
    fn read(&mut self, address: u64, length: u64) -> Result<Vec<u8>, Stop> {
        let result = self.memory.read(address, length, true).map(<[u8]>::to_vec);
        self.settle(result, length)
    }

    fn read_until(&mut self, address: u64, end: u8, limit: u64) -> Result<Vec<u8>, Stop> {
        let result = self.memory.read_until(address, end, limit).map(<[u8]>::to_vec);
        let length = result.as_ref().map_or(0, Vec::len);
        self.settle(result, 8 * length as u64)
    }

    fn write(&mut self, address: u64, bytes: &[u8]) -> Result<(), Stop> {
        let length = bytes.len() as u64;
        let result = self.memory.writable(address, length).map(|to| to.copy_from_slice(bytes));
        self.note_write(address, length);
        self.settle(result, length)
    }

    fn copy(&mut self, to: u64, from: u64, length: u64) -> Result<(), Stop> {
        let result = self.memory.copy(to, from, length);
        self.note_write(to, length);
        self.settle(result, length)
    }

    fn fill(&mut self, address: u64, byte: u8, length: u64) -> Result<(), Stop> {
        let result = self.memory.writable(address, length).map(|bytes| bytes.fill(byte));
        self.note_write(address, length);
        self.settle(result, length)
    }

    /// Every object is aligned to 2^32.
    fn allocate(&mut self, size: u64, _alignment: u64) -> Result<u64, Stop> {
        let result = self.create(size, Origin::Heap(self.span()));
        self.settle(result, 0)
    }

    fn allocated_size(&mut self, address: u64) -> Result<u64, Stop> {
        let complaint = match self.memory.nearest(address) {
            Some((object, offset)) => match (object.origin, object.ended, offset) {
                (Origin::Heap(_), None, 0) => return Ok(object.bytes.len() as u64),
                (Origin::Heap(_), Some(_), _) => "double free: the block is already freed".into(),
                (Origin::Heap(_), ..) => format!("free of a pointer to byte {offset} of a block"),
                (origin, ..) => {
                    format!(
                        "free of {}, which `malloc` did not give",
                        origin.describe(self.program).0
                    )
                }
            },
            None => "free of a pointer that is in no living object".into(),
        };
        Err(Stop::Undefined(complaint))
    }

    fn release(&mut self, address: u64) -> Result<(), Stop> {
        self.allocated_size(address)?;
        self.memory.end(address, self.span());
        Ok(())
    }

    fn call(&mut self, function: u64, pointers: &[u64]) -> Result<i32, Stop> {
        let result = self.call_back(function, pointers).map(|word| word as i32);
        self.settle(result, 0)
    }

    fn library(&mut self) -> &mut Library {
        &mut self.library
    }

    fn system(&mut self) -> &mut dyn System {
        self.system
    }
}
