//! Both versions of a function as one graph of values, with the loops and stores that order them.
//!
//! A node stands for one value in each iteration of its region. Its operands are nodes of the same
//! or of an enclosing iteration, so only loads lead from one iteration to another.

use std::collections::BTreeMap;
use std::rc::Rc;

use scoplab_ir::{BinaryOp, FloatType, IdVec, IntType, MathFunction, Type, define_id};
use scoplab_presburger::{Aff, Name, Set};

use crate::polynomial::Polynomial;
use crate::sets::{Cases, universe};
use crate::symbols::Symbols;
use crate::{Place, Side};

define_id!(NodeId);
define_id!(RegionId);
define_id!(BlockId);
define_id!(ArrayId);
define_id!(AccessId);

/// An integer as a function of parameters and iterations. Where it was computed, the sets are
/// disjoint and leave nothing out.
pub type Index = Cases<Polynomial>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scalar {
    Int(IntType),
    Float(FloatType),
    /// A whole array, a pointer in memory, or the state of the world outside the function.
    State,
}

impl Scalar {
    pub const INT: Scalar = Scalar::Int(IntType::I32);
    pub const LONG: Scalar = Scalar::Int(IntType::I64);

    /// A pointer is an `unsigned long`.
    pub fn of(ty: &Type) -> Scalar {
        match ty {
            Type::Int(int) => Scalar::Int(*int),
            Type::Float(float) => Scalar::Float(*float),
            _ => Scalar::Int(IntType::U64),
        }
    }

    pub fn bytes(self) -> u64 {
        match self {
            Scalar::Int(int) => int.bytes(),
            Scalar::Float(float) => float.bytes(),
            Scalar::State => 8,
        }
    }

    pub fn is_float(self) -> bool {
        matches!(self, Scalar::Float(_))
    }

    /// Whether converting from that type changes no value.
    pub fn holds(self, other: Scalar) -> bool {
        match (self, other) {
            (Scalar::Int(own), Scalar::Int(other)) => {
                own.min_value() <= other.min_value() && other.max_value() <= own.max_value()
            }
            _ => self == other,
        }
    }
}

/// A function of its operands' values. Integers are mathematical ones, whatever their type.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Op {
    Add,
    Subtract,
    Multiply,
    Negate,
    And,
    Or,
    Xor,
    Min,
    Max,
    Less,
    /// Only of floating-point numbers, where it is not the negation of `Less`.
    LessEqual,
    Equal,
    Not,
    Select,
    Cast,
    Math(MathFunction),
    /// A function that is known only by its name.
    Named(Name),
}

impl Op {
    pub fn of(op: BinaryOp) -> Op {
        match op {
            BinaryOp::Add => Op::Add,
            BinaryOp::Subtract => Op::Subtract,
            BinaryOp::Multiply => Op::Multiply,
            BinaryOp::BitAnd => Op::And,
            BinaryOp::BitOr => Op::Or,
            BinaryOp::BitXor => Op::Xor,
            BinaryOp::Min => Op::Min,
            BinaryOp::Max => Op::Max,
            other => Op::named(&format!("{other:?}")),
        }
    }

    pub fn named(name: &str) -> Op {
        Op::Named(name.into())
    }

    /// In its first two operands. Of two zeros, a floating-point minimum may give either.
    pub fn commutes(&self, ty: Scalar) -> bool {
        match self {
            Op::Add | Op::Multiply | Op::And | Op::Or | Op::Xor | Op::Equal => true,
            Op::Min | Op::Max => !ty.is_float(),
            other => *other == Op::Math(MathFunction::Fma),
        }
    }

    /// Whether the result depends on its type, besides the operands.
    pub fn is_typed(&self) -> bool {
        !matches!(self, Op::Min | Op::Max | Op::Select)
    }
}

#[derive(Clone)]
pub enum Kind {
    /// The bits of a `double`.
    Real(u64),
    Integer(Aff),
    Op(Op, Vec<NodeId>),
    /// The first case that holds.
    Cases(Cases<NodeId>),
    Load(AccessId),
    /// What an array holds on entry. The dimensions are its subscripts.
    Initial(ArrayId),
    /// An address as a number, which differs from call to call.
    Address,
    Undefined,
}

pub struct Node {
    pub kind: Kind,
    pub ty: Scalar,
    pub region: RegionId,
    /// It has one value throughout a call, and both versions may share the node.
    pub is_uniform: bool,
    /// It depends on an [`Kind::Address`].
    pub is_address: bool,
    /// It is 0 or 1.
    pub is_truth: bool,
    /// It is assigned, and so may be used any number of times.
    pub is_stored: bool,
    pub place: Place,
}

/// The iterations in which some code runs.
pub struct Region {
    pub domain: Set,
    /// A region that includes this one.
    pub parent: Option<RegionId>,
    pub block: BlockId,
}

/// The body of the function, or of a loop, with its branches laid out one after the other.
pub struct Block {
    /// The enclosing block, and the loop's position in it.
    pub parent: Option<(BlockId, usize)>,
    pub depth: usize,
    pub items: Vec<Item>,
}

#[derive(Clone, Copy)]
pub enum Item {
    Store(AccessId),
    Loop(BlockId),
}

#[derive(Clone, PartialEq)]
pub enum Storage {
    /// The caller sees it, and gives both versions the same contents.
    Shared,
    /// Constants by their offset; the others are zero.
    Table(Rc<BTreeMap<u64, Constant>>),
    /// One version's own, created anew in each iteration of a block.
    Private { block: BlockId, is_zeroed: bool },
}

#[derive(Clone, Copy, PartialEq)]
pub enum Constant {
    Integer(i128, Scalar),
    /// The bits of a `double`.
    Real(u64, Scalar),
}

impl Constant {
    pub fn zero(ty: Scalar) -> Constant {
        if ty.is_float() { Constant::Real(0, ty) } else { Constant::Integer(0, ty) }
    }

    pub fn ty(self) -> Scalar {
        let (Constant::Integer(_, ty) | Constant::Real(_, ty)) = self;
        ty
    }
}

/// Names an array in the same way in each attempt at a model.
pub type ArrayKey = (Name, Option<Place>);

/// Any object, a scalar variable too.
pub struct Array {
    pub key: ArrayKey,
    pub storage: Storage,
    /// In bytes, for each version that knows it.
    pub sizes: [Option<Index>; 2],
    /// Whether the size is only that of a parameter's declaration, which promises nothing.
    pub is_size_a_hint: bool,
    /// It is only read and written as a whole, so it has no subscripts.
    pub is_whole: bool,
    /// It is private, and holds nothing from an earlier call.
    pub is_fresh: bool,
    /// The bytes that one step of the last subscript stands for.
    pub unit: u64,
    /// The lengths of its rows, innermost first.
    pub rows: Vec<Polynomial>,
}

/// A byte of an array.
#[derive(Clone, PartialEq)]
pub struct Address {
    pub array: ArrayId,
    /// For a row behind a pointer in memory: the offsets of the pointers that lead to it.
    pub rows: Vec<Polynomial>,
    pub offset: Polynomial,
    /// A further offset that depends on data.
    pub indirect: Option<NodeId>,
}

impl Address {
    pub fn start(array: ArrayId) -> Address {
        Address { array, rows: Vec::new(), offset: Polynomial::default(), indirect: None }
    }

    pub fn plus(&self, bytes: &Polynomial) -> Address {
        Address { offset: self.offset.plus(bytes), ..self.clone() }
    }
}

pub struct Access {
    pub address: Address,
    pub ty: Scalar,
    pub region: RegionId,
    /// The items of its block that come before it.
    pub position: usize,
    /// What a store writes.
    pub value: Option<NodeId>,
    /// No condition on data guards it.
    pub is_certain: bool,
    pub place: Place,
    /// Filled in once the array's shape is known.
    pub subscripts: Cases<Vec<Aff>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Severity {
    /// The version surely has undefined behaviour, stops, or never ends.
    Certain,
    /// It does if the data are so.
    Possible,
    /// It leaves the declared length of a parameter.
    Overrun,
    /// The model does not describe what it does.
    Unmodelled,
}

/// Iterations in which something goes wrong.
pub struct Hazard {
    pub set: Set,
    pub severity: Severity,
    pub place: Place,
    pub message: String,
}

pub struct Model {
    pub nodes: IdVec<NodeId, Node>,
    pub regions: IdVec<RegionId, Region>,
    pub blocks: IdVec<BlockId, Block>,
    pub arrays: IdVec<ArrayId, Array>,
    pub accesses: IdVec<AccessId, Access>,
    /// The accesses that the versions make; the others are left from abandoned attempts.
    pub live: Vec<AccessId>,
    pub hazards: Vec<Hazard>,
    pub symbols: Symbols,
    /// The body of each version.
    pub roots: [BlockId; 2],
    /// The values of parameters that the model covers.
    pub context: Set,
}

impl Model {
    /// The region of uniform values.
    pub const TOP: RegionId = RegionId(0);

    pub fn new(symbols: Symbols, context: Set) -> Model {
        let mut blocks = IdVec::default();
        let roots = [(); 2].map(|_| blocks.push(Block { parent: None, depth: 0, items: vec![] }));
        let top = Region { domain: universe(0), parent: None, block: roots[0] };
        Model {
            nodes: IdVec::default(),
            regions: [top].into_iter().collect(),
            blocks,
            arrays: IdVec::default(),
            accesses: IdVec::default(),
            live: Vec::new(),
            hazards: Vec::new(),
            symbols,
            roots,
            context,
        }
    }

    pub fn add_node(&mut self, kind: Kind, ty: Scalar, region: RegionId, place: Place) -> NodeId {
        self.nodes.push(Node {
            is_address: matches!(kind, Kind::Address),
            is_uniform: region == Model::TOP,
            is_truth: false,
            is_stored: false,
            kind,
            ty,
            region,
            place,
        })
    }

    pub fn add_constant(&mut self, constant: Constant, place: Place) -> NodeId {
        let (kind, ty) = match constant {
            Constant::Real(bits, ty) => (Kind::Real(bits), ty),
            Constant::Integer(value, ty) => (Kind::Integer(Aff::constant(value)), ty),
        };
        self.add_node(kind, ty, Model::TOP, place)
    }

    /// A region whose dimensions are not loops.
    pub fn add_free_region(&mut self, domain: Set, side: Side) -> RegionId {
        self.regions.push(Region { domain, parent: None, block: self.roots[side.index()] })
    }

    pub fn domain(&self, node: NodeId) -> &Set {
        &self.regions[self.nodes[node].region].domain
    }

    pub fn depth(&self, node: NodeId) -> usize {
        self.domain(node).dimension_count()
    }

    pub fn op(&self, node: NodeId) -> Option<(&Op, &[NodeId])> {
        match &self.nodes[node].kind {
            Kind::Op(op, operands) => Some((op, operands)),
            _ => None,
        }
    }

    /// The block and those around it, outermost first, so that a block's depth is its position.
    pub fn nest(&self, block: BlockId) -> Vec<BlockId> {
        let outward = |&block: &BlockId| Some(self.blocks[block].parent?.0);
        let mut nest: Vec<BlockId> = std::iter::successors(Some(block), outward).collect();
        nest.reverse();
        nest
    }

    pub fn name(&self, array: ArrayId) -> &str {
        &self.arrays[array].key.0
    }
}
