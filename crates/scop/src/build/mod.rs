//! Builds the model of a region by executing it symbolically.
//!
//! A [`Flow`] stands for all the instances that reach a point: their iteration domain, and a closed
//! form for each integer and pointer variable that has one. An assignment with a closed form only
//! changes the flow, which does the work of scalar evolution. Every other becomes a [`Unit`], a
//! statement to be. A variable with a closed form is stored only when its value must survive
//! without one: where flows meet that disagree, and where the region ends.

mod addresses;
mod assume;
mod buffers;
mod conditions;
mod failure;
mod flow;
mod hoist;
mod inductions;
mod integers;
mod loops;
mod opaque;
mod progression;
mod rows;
mod statements;
mod steps;
mod tables;
mod translate;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

pub use failure::{Failure, Outcome};
use flow::{Environment, Flow};
use scoplab_ir::{Label, Place, Span, Statement, Type, VarId};
use scoplab_polyhedral::model::LoopId;
use scoplab_presburger::{Aff, Constraint, Set, Tuple};
pub use statements::escaping_jumps;

use crate::assumption::Assumed;
use crate::code::{Code, Reference};
use crate::function::{Analyzed, Live};
use crate::glossary::spell_object;
use crate::invariant::{InvariantId, Invariants};
use crate::lower::AtEntry;
use crate::scop::{Exit, Jump, ModelLoop};
use crate::symbolic::Object;
use crate::symbolic::sets::alternatives;

/// Loads that looked invariant in an earlier attempt, until a write of their element was found.
pub type Clobbered = BTreeSet<ReadSite>;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum ReadSite {
    Place(*const Place),
    /// A row pointer that does not change, but is one of a table whose other rows are modelled.
    Row(*const Place),
    /// Every read of a tracked variable's first value.
    Variable(Object),
}

pub struct Builder<'a> {
    pub function: &'a Analyzed<'a>,
    clobbered: &'a Clobbered,
    pub invariants: Invariants,
    pub record: Record<'a>,
    /// The variables whose scope lies inside the region.
    pub locals: BTreeMap<VarId, Local>,
    /// The variables that count the iterations of some loop.
    pub inductions: BTreeSet<Object>,
    /// What the pointers of an [`Object::Buffers`] are known to point into.
    pub behind_buffers: BTreeSet<Object>,
    /// The code of the unit that is being translated.
    code: Code,
    nest: Vec<LoopId>,
    mode: Mode,
    /// Every tracked variable that has been assigned, in rehearsals too.
    written: Vec<Object>,
    /// Counts the values that were modelled as wrapping around.
    wraps: usize,
    /// The cases that a number may have; a table of subscripts raises it.
    most_cases: usize,
    /// The `#pragma omp` lines that wait for the next loop.
    pragmas: Vec<(String, Span)>,
}

/// All that a failed attempt takes back.
#[derive(Default)]
pub struct Record<'a> {
    pub units: Vec<Unit<'a>>,
    pub loops: Vec<(Label, ModelLoop)>,
    pub uses: Vec<InvariantUse>,
    pub early_reads: Vec<EarlyRead>,
    pub assumptions: Vec<Assumed>,
    /// What the assumptions say of the parameters, as far as it is convex.
    pub facts: Vec<Constraint>,
    /// The opaque statements and the subscripts without a formula.
    pub approximations: Vec<Span>,
    /// The flows that have jumped and not yet arrived.
    jumps: Vec<(Jump, Flow)>,
}

#[derive(Clone, Copy)]
pub struct Mark([usize; 8]);

/// An assignment, or an opaque statement.
#[derive(Clone)]
pub struct Unit<'a> {
    pub code: Code,
    /// Among the units as they were recorded.
    pub position: usize,
    /// Shared by the units of a run of straight-line code.
    pub domain: Rc<Set>,
    pub loops: Vec<LoopId>,
    pub span: Span,
    /// `None` where it stores a closed form, or no statement of the source ends with it.
    pub live_after: Option<&'a Live>,
}

/// The instances in which the source evaluates an invariant.
#[derive(Clone)]
pub struct InvariantUse {
    pub invariant: InvariantId,
    pub domain: Rc<Set>,
    pub loops: Vec<LoopId>,
    /// The number of assumptions made before.
    pub assumptions: usize,
}

/// A read that is made before the SCoP instead.
#[derive(Clone)]
pub struct EarlyRead {
    pub reference: Reference,
    pub domain: Rc<Set>,
    pub loops: Vec<LoopId>,
    /// `None` for a tracked variable, whose later values are known.
    pub source: Option<*const Place>,
    /// It reads a pointer to a row, which generated code reads again wherever it needs it.
    pub is_row: bool,
    /// The numbers of units and of uses of invariants that come before it.
    pub units: usize,
    pub uses: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Local {
    pub declared_in: Option<LoopId>,
    /// The value of each variable extent of an array.
    pub extents: Vec<(VarId, Aff)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    Real,
    /// A trial run of a loop whose domain is not yet known, so nothing can be proved in range.
    /// Values are taken to wrap around once at most, or not at all.
    Rehearsal {
        wraps: bool,
    },
}

/// Where an expression is evaluated.
#[derive(Clone)]
struct At<'f> {
    domain: Rc<Set>,
    environment: &'f Environment,
    /// Only some instances of the domain get here, depending on data.
    conditional: bool,
    /// The domain is narrower than the unit's.
    guarded: bool,
    /// A closed form is welcome, but not worth an assumption or an early read.
    cautious: bool,
    /// Subscripts without a closed form may become code of the unit.
    computes: bool,
    in_loop_test: bool,
}

/// The state between two statements at the top of a region.
#[derive(Clone)]
pub struct Progress(Flow);

impl Progress {
    pub fn start() -> Progress {
        let domain = Rc::new(Set::universe(Tuple::anonymous(0)));
        Progress(Flow { domain, environment: Environment::default() })
    }
}

impl<'a> Builder<'a> {
    pub fn new(function: &'a Analyzed<'a>, clobbered: &'a Clobbered) -> Self {
        Builder {
            function,
            clobbered,
            invariants: Invariants::default(),
            record: Record::default(),
            locals: BTreeMap::new(),
            inductions: BTreeSet::new(),
            behind_buffers: BTreeSet::new(),
            code: Code::default(),
            nest: Vec::new(),
            mode: Mode::Real,
            written: Vec::new(),
            wraps: 0,
            most_cases: flow::MAX_CASES,
            pragmas: Vec::new(),
        }
    }

    /// Adds a statement at the top of the region.
    pub fn add(&mut self, statement: &'a Statement, progress: Progress) -> Outcome<'a, Progress> {
        let mut flow = self.statement(statement, progress.0)?;
        self.forget_dead(&mut flow, self.function.liveness.after(statement));
        Ok(Progress(flow))
    }

    /// Stores the variables that outlive the region, on every way out.
    pub fn close(&mut self, progress: Progress, span: Span) -> Outcome<'a, Vec<Exit>> {
        let mut exits = Vec::new();
        for (jump, mut flow) in std::mem::take(&mut self.record.jumps) {
            self.store_all(&mut flow, span);
            exits.push(Exit { jump, when: alternatives(&flow.domain.coalesce()?)? });
        }
        self.store_all(&mut { progress.0 }, span);
        Ok(exits)
    }

    pub fn mark(&self) -> Mark {
        let Record { units, loops, uses, early_reads, assumptions, facts, approximations, jumps } =
            &self.record;
        Mark([
            units.len(),
            loops.len(),
            uses.len(),
            early_reads.len(),
            assumptions.len(),
            facts.len(),
            approximations.len(),
            jumps.len(),
        ])
    }

    pub fn roll_back(&mut self, mark: Mark) {
        let Mark([units, loops, uses, early_reads, assumptions, facts, approximations, jumps]) =
            mark;
        self.record.units.truncate(units);
        self.record.loops.truncate(loops);
        self.record.uses.truncate(uses);
        self.record.early_reads.truncate(early_reads);
        self.record.assumptions.truncate(assumptions);
        self.record.facts.truncate(facts);
        self.record.approximations.truncate(approximations);
        self.record.jumps.truncate(jumps);
    }

    /// Tries for a closed form; without one, nothing has changed.
    fn attempt<T>(
        &mut self,
        work: impl FnOnce(&mut Self) -> Outcome<'a, T>,
    ) -> Outcome<'a, Option<T>> {
        let mark = self.mark();
        match work(self) {
            Err(Failure::NotAffine(..)) => {
                self.roll_back(mark);
                Ok(None)
            }
            result => result.map(Some),
        }
    }

    pub fn at_entry(&self) -> AtEntry<'_> {
        let Analyzed { program, body, .. } = self.function;
        AtEntry { program, body, invariants: &self.invariants }
    }

    /// The type of a variable, a global or a reference.
    pub fn type_of(&self, object: &Object) -> Option<&'a Type> {
        let Analyzed { program, body, .. } = self.function;
        match object {
            Object::Variable(variable) => Some(&body.variables[*variable].ty),
            Object::Global(global) => Some(&program.globals[*global].ty),
            Object::Reference(pointer) => body.variables[*pointer].ty.element(),
            Object::Member(member) => Some(member.ty(&program.records)),
            _ => None,
        }
    }

    /// For messages.
    pub fn spell(&self, object: &Object) -> String {
        spell_object(self.function, &self.invariants, object)
    }

    /// For the model.
    pub fn name_of(&self, object: &Object) -> String {
        let Analyzed { program, body, .. } = self.function;
        match object {
            Object::Variable(id) | Object::Reference(id) => body.variables[*id].name.clone(),
            Object::Global(id) if program.globals[*id].is_string_literal => "string".into(),
            Object::Global(id) => program.globals[*id].name.clone(),
            Object::Pointee(id) => self.invariants.all[*id].name.to_string(),
            Object::Rows(table) if table.changes => format!("{}_rows", self.name_of(&table.object)),
            Object::Rows(table) => self.name_of(&table.object),
            Object::Member(_) => self.spell(object),
            Object::Buffers(buffers) => {
                let names = buffers.iter().map(|&id| self.name_of(&Object::Pointee(id)));
                names.collect::<Vec<_>>().join("_")
            }
            Object::Result => "result".into(),
        }
    }
}
