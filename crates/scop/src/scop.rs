//! A SCoP: its model, and all that ties the model to the program.

use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

use scoplab_ir::{FunctionId, Label, Program, Span, Type, VarId, Variable};
use scoplab_polyhedral::model::{AccessId, ArrayId, LoopId, Model, StatementId};
use scoplab_presburger::{Aff, Constraint};

use crate::assumption::{Apart, Assumed, Footprint};
use crate::code::{Code, Reference};
use crate::inspection::{Inspection, Threshold};
use crate::invariant::{InvariantId, Invariants};
use crate::storage::Storage;
use crate::symbolic::Object;
use crate::{Assumption, Definition, Options, Rejection};

#[derive(Clone, Debug)]
pub struct Scop {
    pub function: FunctionId,
    pub span: Span,
    /// Counts the loops in opaque statements too.
    pub max_depth: usize,
    pub model: Model,
    /// One for each [`LoopId`].
    pub loops: Vec<ModelLoop>,
    pub assumptions: Vec<Assumption>,
    /// The pairs of objects that are taken not to overlap.
    pub(crate) apart: Vec<Apart>,
    /// The names of the model as written that the source does not have.
    pub glossary: Vec<Definition>,
    /// Why it can be analyzed but not transformed, even by force.
    pub obstacle: Option<Rejection>,
    /// It names a thread-local variable, which would be another one on another thread.
    pub touches_thread_local: bool,
    /// One for each statement of the model.
    pub(crate) bodies: Vec<StatementBody>,
    /// One for each array of the model, but for those that a caller adds.
    pub(crate) storage: Vec<Storage>,
    pub(crate) site: Site,
    /// Whether another SCoP lies inside it, and should be transformed in its place.
    pub(crate) holds_scop: bool,
    /// Whether some access walks across the rows of an array, which cost it a dimension.
    pub(crate) has_lost_rows: bool,
    /// What passes have assumed, beyond the tests of the surroundings.
    pub(crate) added_tests: Vec<Assumed>,
    pub(crate) threshold: Option<Threshold>,
    pub(crate) surroundings: Rc<Surroundings>,
}

#[derive(Clone, Debug)]
pub struct ModelLoop {
    /// For a loop of an inlined function, the call.
    pub header: Span,
    pub iterator: String,
    /// The variable whose values the iterator takes; without one, it counts the iterations.
    pub(crate) variable: Option<Object>,
    /// The iterator's value in the first iteration, in terms of outer iterators and parameters, if
    /// one formula gives it.
    pub first: Option<Aff>,
    pub step: i64,
    pub pragmas: Vec<(String, Span)>,
}

#[derive(Clone, Debug)]
pub(crate) struct StatementBody {
    pub code: Code,
    pub span: Span,
}

/// Some neighbouring statements of a function.
#[derive(Clone, Debug, Default)]
pub(crate) struct Site {
    /// From the function's body down: the position of a statement, and of a block in it.
    pub path: Vec<(usize, usize)>,
    pub statements: Range<usize>,
}

/// What runs before and after the loops of a SCoP, whatever their order.
#[derive(Debug)]
pub(crate) struct Surroundings {
    pub options: Options,
    /// The program's records and nothing else, for printing code.
    pub records: Program,
    pub invariants: Invariants,
    /// In an order in which each needs only earlier ones.
    pub preloads: Vec<Preload>,
    pub tests: Vec<Assumed>,
    pub footprints: Vec<Footprint>,
    pub inspection: Inspection,
    /// The variables that are declared inside, each with the values of its variable extents.
    pub locals: BTreeMap<VarId, (Variable, Vec<(VarId, Aff)>)>,
    pub object_names: BTreeMap<Object, String>,
    /// All those of the function, which no added statement may be named like.
    pub labels: Vec<String>,
    pub exits: Vec<Exit>,
}

/// Evaluates an invariant before the SCoP, where the source would evaluate it at all.
#[derive(Clone, Debug)]
pub(crate) struct Preload {
    pub invariant: InvariantId,
    /// Alternatives; `None` if it is always safe.
    pub when: Option<Vec<Vec<Constraint>>>,
    /// The number of tests that must hold for `when` to be right.
    pub tests: usize,
}

#[derive(Clone, Debug)]
pub(crate) struct Exit {
    pub jump: Jump,
    /// Alternatives.
    pub when: Vec<Vec<Constraint>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Jump {
    Break(Label),
    Continue(Label),
    Return { has_value: bool },
}

impl ModelLoop {
    pub(crate) fn at(header: Span) -> ModelLoop {
        let (iterator, variable, first, pragmas) = Default::default();
        ModelLoop { header, iterator, variable, first, step: 1, pragmas }
    }
}

impl Scop {
    /// Whether it lies inside another statement, so that it may run many times in one call.
    pub fn is_nested(&self) -> bool {
        !self.site.path.is_empty()
    }

    pub fn statement_span(&self, statement: StatementId) -> Span {
        self.bodies[statement.0].span
    }

    pub fn access_span(&self, access: AccessId) -> Span {
        self.reference(access).span
    }

    /// As C.
    pub fn element_type(&self, array: ArrayId) -> &str {
        self.storage_like(array).map_or("char", |storage| &storage.element_name)
    }

    /// The innermost loop whose body declares the array.
    pub fn declared_in(&self, array: ArrayId) -> Option<LoopId> {
        self.storage.get(array.0)?.declared_in
    }

    pub fn element(&self, array: ArrayId) -> Type {
        self.storage_like(array).map_or(Type::LONG, |storage| storage.element.clone())
    }

    /// An array that a caller added has the elements of the accesses that were moved to it.
    fn storage_like(&self, array: ArrayId) -> Option<&Storage> {
        self.storage.get(array.0).or_else(|| {
            let (id, _) = self.model.accesses().find(|(_, access)| access.array == array)?;
            self.storage.get(self.reference(id).array.0)
        })
    }

    pub(crate) fn code(&self, statement: StatementId) -> &Code {
        &self.bodies[statement.0].code
    }

    pub(crate) fn operand(&self, access: AccessId) -> VarId {
        self.code(access.statement).references()[access.position].0.operand
    }

    pub(crate) fn reference(&self, access: AccessId) -> &Reference {
        self.code(access.statement).references()[access.position].1
    }
}
