//! One input, and the results of the stages that have run on it.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;

use scoplab_codegen::Machine;
use scoplab_codegen::low::Remark;
use scoplab_frontend::Compilation;
use scoplab_ir::{Program, SourceMap};
use scoplab_polyhedral::dependences::{Carried, Dependences};
use scoplab_polyhedral::model::LoopId;
use scoplab_polyhedral::tuning::Decision;
use scoplab_presburger::Result;
use scoplab_scop::Detection;

use crate::manual::Manual;
use crate::plan::{Optimized, Rewrite};
use crate::views::Locator;
use crate::{Feature, Host, Input, Options, stages};

pub struct Session {
    input: Input,
    pub(crate) host: Host,
    pub(crate) compilation: Compilation,
    /// Set where SCoPs must be whole statements of the text.
    pub(crate) joins: Option<Box<scoplab_scop::Joins<'static>>>,
    detected: OnceCell<Detected>,
    for_x86: OnceCell<Optimized>,
    for_wasm: OnceCell<Optimized>,
    for_c: OnceCell<Box<Session>>,
    pub(crate) is_for_c: bool,
    /// The place among the tuner's candidates of those that the nests get.
    pub(crate) rank: usize,
    remarks: OnceCell<Vec<Remark>>,
    /// For x86-64 and for wasm.
    manual: [OnceCell<Manual>; 2],
    locator: OnceCell<Locator>,
    pub(crate) timings_ms: RefCell<BTreeMap<String, f64>>,
    _memo: scoplab_presburger::Memo,
}

struct Detected {
    detection: Detection,
    /// One for each SCoP.
    dependences: Vec<OnceCell<Result<Dependences>>>,
    /// One for each loop of each SCoP.
    carried: Vec<Vec<OnceCell<Result<Carried>>>>,
}

impl Session {
    /// Reads the files. A fault in them is no failure: the views report it.
    pub fn new(input: Input, host: Host) -> Session {
        let start = (host.clock)();
        let compilation = stages::parse(&input, &host);
        let timings_ms = BTreeMap::from([("parse".to_string(), (host.clock)() - start)]);
        Session { timings_ms: RefCell::new(timings_ms), ..Session::of(input, host, compilation) }
    }

    /// The same program, which reading it again with `--threads` would not give, on threads.
    pub(crate) fn with_threads(&self) -> Session {
        let mut input = self.input.clone();
        input.options.threads = true;
        Session::of(input, self.host.clone(), self.compilation.clone())
    }

    /// The same program, whose new loops also run at sizes where they are slower than the old.
    pub(crate) fn without_versions(&self) -> Option<Session> {
        let mut rewrites = self.optimized().plans.iter().flatten();
        rewrites.any(|it| it.order.scop.excludes_sizes()).then(|| {
            let mut input = self.input.clone();
            input.options.disable.push(Feature::Versions);
            Session::of(input, self.host.clone(), self.compilation.clone())
        })
    }

    /// The session whose loops are printed as C. It is this one, unless the optimizer counted on
    /// something that only our back ends do, or the loops have buffers, which are plainer in C.
    pub fn for_c(&self) -> &Session {
        let mut rewrites = self.optimized().plans.iter().flatten();
        let is_special = |Rewrite { order, loops }: &Rewrite| {
            let has_array = loops.buffers.iter().any(|it| !it.extents.is_empty());
            has_array || order.decisions.iter().any(Decision::is_diagonal)
        };
        if self.is_for_c || !rewrites.any(is_special) {
            return self;
        }
        self.for_c.get_or_init(|| {
            let (input, host) = (self.input.clone(), self.host.clone());
            Box::new(Session {
                is_for_c: true,
                ..Session::of(input, host, self.compilation.clone())
            })
        })
    }

    pub(crate) fn of(input: Input, host: Host, compilation: Compilation) -> Session {
        Session {
            input,
            host,
            compilation,
            joins: None,
            _memo: Default::default(),
            detected: OnceCell::new(),
            for_x86: OnceCell::new(),
            for_wasm: OnceCell::new(),
            for_c: OnceCell::new(),
            is_for_c: false,
            rank: 0,
            remarks: OnceCell::new(),
            manual: Default::default(),
            locator: OnceCell::new(),
            timings_ms: RefCell::default(),
        }
    }

    pub fn input(&self) -> &Input {
        &self.input
    }

    pub(crate) fn options(&self) -> &Options {
        &self.input.options
    }

    /// The program as written.
    pub(crate) fn program(&self) -> &Program {
        &self.compilation.program
    }

    pub fn sources(&self) -> &SourceMap {
        &self.compilation.sources
    }

    pub(crate) fn locator(&self) -> &Locator {
        self.locator.get_or_init(|| Locator::new(self.sources()))
    }

    fn detected(&self) -> &Detected {
        self.detected.get_or_init(|| {
            let detection = self.timed("detect", || stages::detect(self));
            let dependences = vec![OnceCell::new(); detection.scops.len()];
            let carried = detection.scops.iter().map(|it| vec![OnceCell::new(); it.loops.len()]);
            Detected { dependences, carried: carried.collect(), detection }
        })
    }

    /// The SCoPs as written, before any pass.
    pub(crate) fn detection(&self) -> &Detection {
        &self.detected().detection
    }

    /// Of a SCoP as written.
    pub(crate) fn dependences(&self, scop: usize) -> Result<&Dependences> {
        let Detected { detection, dependences, .. } = self.detected();
        let compute = || stages::dependences(self, &detection.scops[scop].model);
        dependences[scop].get_or_init(compute).as_ref().map_err(Clone::clone)
    }

    /// What a loop of a SCoP carries as written.
    pub(crate) fn carried(&self, index: usize, source_loop: LoopId) -> Result<&Carried> {
        let Detected { detection, carried, .. } = self.detected();
        let (scop, dependences) = (&detection.scops[index], self.dependences(index)?);
        let work = || scop.carried_by(dependences, source_loop);
        let compute = || stages::budgeted(self, "verdicts", &scop.model, work);
        carried[index][source_loop.0].get_or_init(compute).as_ref().map_err(Clone::clone)
    }

    /// The program with its SCoPs rewritten, for the CPU of the options.
    pub fn optimized_program(&self) -> &Program {
        &self.optimized().program
    }

    /// The user's own transformations, for the CPU of the options.
    pub(crate) fn manual(&self) -> &Manual {
        self.manual_for(self.options().machine())
    }

    pub(crate) fn manual_for(&self, machine: Machine) -> &Manual {
        self.manual[usize::from(machine == Machine::Wasm)]
            .get_or_init(|| Manual::new(self, machine))
    }

    /// For the CPU of the options.
    pub(crate) fn optimized(&self) -> &Optimized {
        self.optimized_for(self.options().machine())
    }

    pub(crate) fn optimized_for(&self, machine: Machine) -> &Optimized {
        let cell = if machine == Machine::Wasm { &self.for_wasm } else { &self.for_x86 };
        cell.get_or_init(|| stages::optimize(self, machine))
    }

    /// What the back end does with the generated loops, for the CPU of the options.
    pub(crate) fn remarks(&self) -> &[Remark] {
        self.remarks.get_or_init(|| stages::remarks(self))
    }

    /// Adds the time that `work` takes to that of a stage.
    pub(crate) fn timed<T>(&self, stage: &str, work: impl FnOnce() -> T) -> T {
        let start = (self.host.clock)();
        let result = work();
        *self.timings_ms.borrow_mut().entry(stage.into()).or_default() +=
            (self.host.clock)() - start;
        result
    }
}
