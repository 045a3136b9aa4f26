//! The polyhedral model of one SCoP: which statement instances run, and what each touches.

use std::ops::{Index, IndexMut};

use scoplab_presburger::{Aff, Map, Name, Set, Tuple};

use crate::tree::ScheduleTree;

/// A position in [`Model::statements`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StatementId(pub usize);

/// A position in [`Model::arrays`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ArrayId(pub usize);

/// A loop of the source, as the model's builder numbers them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LoopId(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AccessId {
    pub statement: StatementId,
    /// A position in [`Statement::accesses`].
    pub position: usize,
}

#[derive(Clone, Debug)]
pub struct Model {
    pub parameters: Vec<Name>,
    /// What holds of the parameters wherever generated loops run. Leave the bounds of C's types
    /// out: they slow every operation and say nothing about the order.
    pub context: Set,
    /// Different arrays never overlap, unless both are only read.
    pub arrays: Vec<Array>,
    /// In source order.
    pub statements: Vec<Statement>,
    /// The order of the source: a band of one member for each loop.
    pub schedule: ScheduleTree,
}

/// An array, or a scalar as an array without dimensions.
#[derive(Clone, Debug)]
pub struct Array {
    /// The name of the range tuple of its accesses; unique in the model.
    pub name: String,
    pub element: Element,
    /// One for each dimension, outermost first, in terms of parameters; `None` where not known.
    /// The last dimension is contiguous.
    pub extents: Vec<Option<Aff>>,
    /// Whether its contents can be read after the SCoP.
    pub live_out: bool,
    /// It has no storage and no value before or after the SCoP. Loop generation gives it a
    /// [`Buffer`](crate::ast::Buffer), as small as the schedule allows, and works the extents out.
    /// Every access to it has `subscripts`.
    pub temporary: bool,
    /// For a temporary: the source loops around all its uses that carry none of its values.
    pub renewed_in: Vec<LoopId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Element {
    pub bytes: u32,
    pub is_float: bool,
}

#[derive(Clone, Debug)]
pub struct Statement {
    /// Its instances. The tuple is `S0[i, j]`: a unique name, and the values of the enclosing
    /// loops' iterators, outermost first.
    pub domain: Set,
    /// The source loop of each dimension of the domain.
    pub loops: Vec<LoopId>,
    /// In the order in which an instance makes them.
    pub accesses: Vec<Access>,
    pub work: Work,
    /// It holds the few instances that were split off another at the edges of its arrays.
    pub is_border: bool,
}

/// What one instance computes, for the cost model. No result depends on it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Work {
    /// Additions, multiplications, comparisons and the like, outside subscripts.
    pub operations: u32,
    /// Divisions and square roots.
    pub slow_operations: u32,
    /// Calls that run a lane at a time, such as `exp`.
    pub calls: u32,
    /// Those of the calls that have a vector form, where the last places may differ.
    pub elementary_calls: u32,
    /// It holds a data-dependent loop, or something else that cannot run in vector lanes.
    pub scalar_only: bool,
}

#[derive(Clone, Debug)]
pub struct Access {
    pub kind: AccessKind,
    pub array: ArrayId,
    /// From an instance to the elements that it may touch. It need not be restricted to the domain.
    pub relation: Map,
    /// The one element, in terms of the statement's dimensions, where a single quasi-affine
    /// formula gives it. Only such an access can be redirected to a buffer.
    pub subscripts: Option<Vec<Aff>>,
    /// Some instances skip it (it lies under `?:`, `&&` or a data-dependent branch), so its
    /// element may not exist and must not be read ahead of time.
    pub conditional: bool,
    /// Set on both the read and the write of `x = x op e`, where `e` does not read `x`.
    pub reduction: Option<Reduction>,
    /// A read that is only used times an invariant factor. A packed copy holds the product.
    pub is_scaled: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AccessKind {
    Read,
    MustWrite,
    /// A conditional or over-approximated write, which kills no earlier one.
    MayWrite,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reduction {
    pub operator: ReductionOperator,
    /// Whether its updates may change order: the result is the same, or the user allows a change.
    pub reorderable: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReductionOperator {
    Add,
    Multiply,
    BitAnd,
    BitOr,
    BitXor,
    Min,
    Max,
}

impl Model {
    pub fn statement_ids(&self) -> impl DoubleEndedIterator<Item = StatementId> + Clone + use<> {
        (0..self.statements.len()).map(StatementId)
    }

    pub fn array_ids(&self) -> impl DoubleEndedIterator<Item = ArrayId> + Clone + use<> {
        (0..self.arrays.len()).map(ArrayId)
    }

    pub fn accesses_of(&self, statement: StatementId) -> impl Iterator<Item = (AccessId, &Access)> {
        let accesses = self[statement].accesses.iter().enumerate();
        accesses.map(move |(position, access)| (AccessId { statement, position }, access))
    }

    pub fn accesses(&self) -> impl Iterator<Item = (AccessId, &Access)> {
        self.statement_ids().flat_map(|statement| self.accesses_of(statement))
    }
}

impl Statement {
    pub fn tuple(&self) -> &Tuple {
        self.domain.tuple()
    }

    pub fn name(&self) -> &str {
        self.tuple().name().unwrap_or_default()
    }

    /// Whether its one write to an array follows all its reads of it, so that in lockstep no
    /// lane's write comes before another lane's read.
    pub fn writes_last(&self, array: ArrayId) -> bool {
        let own = self.accesses.iter().filter(|access| access.array == array);
        !self.work.scalar_only
            && own.skip_while(|access| !access.is_write()).count() == 1
            && self.accesses.iter().all(|access| !access.conditional && access.subscripts.is_some())
    }

    /// The number of loops around it.
    pub fn depth(&self) -> usize {
        self.tuple().len()
    }
}

impl Access {
    pub fn is_write(&self) -> bool {
        self.kind != AccessKind::Read
    }
}

impl Index<StatementId> for Model {
    type Output = Statement;

    fn index(&self, id: StatementId) -> &Statement {
        &self.statements[id.0]
    }
}

impl IndexMut<StatementId> for Model {
    fn index_mut(&mut self, id: StatementId) -> &mut Statement {
        &mut self.statements[id.0]
    }
}

impl Index<ArrayId> for Model {
    type Output = Array;

    fn index(&self, id: ArrayId) -> &Array {
        &self.arrays[id.0]
    }
}

impl Index<AccessId> for Model {
    type Output = Access;

    fn index(&self, id: AccessId) -> &Access {
        &self[id.statement].accesses[id.position]
    }
}
