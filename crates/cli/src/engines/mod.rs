//! The engines on which `check` runs compiled code.

mod native;
mod wasm;

use scoplab_pipeline::report::Engine;
use scoplab_pipeline::{Cpu, Engines, Executable, Failure, NativeCall, NativeResult, Snapshot};

use native::Workshop;
pub use native::{gcc, lacks};

pub struct Installed {
    is_from_link: bool,
    /// Made when it is first needed.
    workshop: Option<Result<Workshop, String>>,
}

impl Installed {
    pub fn new(is_from_link: bool) -> Installed {
        Installed { is_from_link, workshop: None }
    }

    fn workshop(&mut self) -> Result<&mut Workshop, String> {
        if self.is_from_link {
            return Err("a program from a link never runs natively".into());
        }
        self.workshop.get_or_insert_with(Workshop::new).as_mut().map_err(|reason| reason.clone())
    }
}

impl Engines for Installed {
    fn refusal(&mut self, engine: Engine, cpu: Cpu) -> Option<String> {
        (engine == Engine::X86).then(|| self.workshop().err().or_else(|| native::lacks(cpu)))?
    }

    fn can_interrupt(&self) -> bool {
        true
    }

    fn run_wasm(&mut self, executable: &Executable, steps: u64) -> Result<Snapshot, Failure> {
        wasm::run(executable, steps)
    }

    fn run_natively(&mut self, call: &NativeCall, steps: u64) -> Result<NativeResult, Failure> {
        self.workshop().map_err(Failure::Unable)?.run(call, steps)
    }
}
