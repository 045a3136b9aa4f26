//! Builds the [`Model`] of both versions, by running each symbolically with its calls inlined.
//!
//! Integers that depend only on parameters and iterations are followed as piecewise polynomials,
//! and tests on them narrow the region. All else is data. A test on data is if-converted: the
//! stores under it keep the old value where it fails.

mod arithmetic;
mod calls;
mod conditions;
mod control;
mod expressions;
mod inductions;
mod integers;
mod loops;
mod memory;
mod nodes;
mod objects;
mod ranges;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use scoplab_ir::{Body, FunctionId, IntType, Label, Program, Span, Type, VarId};
use scoplab_presburger::{Aff, Constraint, Int, Name, Set};

use crate::interface::Interface;
use crate::model::{
    Address, ArrayId, ArrayKey, BlockId, Hazard, Index, Model, NodeId, Op, Region, RegionId,
    Scalar, Severity,
};
use crate::polynomial::Polynomial;
use crate::sets::{Cases, everywhere, meet, non_negative, universe};
use crate::symbols::{Symbols, TIMES};
use crate::{Arithmetic, Obstacle, Place, Proviso, Side, bounds, shape};

pub use objects::WORLD;

/// Sizes are taken to be no larger, so that a tile's end does not wrap around.
pub const LARGEST_SIZE: i64 = 1 << 30;
const MOST_ATTEMPTS: usize = 64;

/// What an attempt at a model learns too late. The next one starts with it.
#[derive(Default)]
pub struct Hints {
    /// Parameters that count iterations or elements. They are taken not to be negative.
    pub sizes: BTreeSet<Name>,
    /// Arrays with a subscript that has no affine form.
    pub irregular: BTreeSet<ArrayKey>,
    /// Arrays whose integers are written, and so are no parameters.
    pub mutable: BTreeSet<ArrayKey>,
    /// For a loop over all elements of an array with rows: the symbols in the array's strides.
    pub strides: BTreeMap<Place, Vec<Name>>,
    /// The types of the integer parameters.
    pub ranges: BTreeMap<Name, Vec<IntType>>,
}

impl Hints {
    /// Where every size is at least so large.
    pub fn sizes_from(&self, least: i64) -> Set {
        let bound = |name: &Name| Constraint::non_negative(Aff::parameter(name) - least);
        self.sizes.iter().fold(universe(0), |all, name| all.constrain(&bound(name)))
    }
}

pub enum Stop {
    /// The hints have changed.
    Restart,
    Obstacle(Obstacle),
}

impl From<scoplab_presburger::Error> for Stop {
    fn from(error: scoplab_presburger::Error) -> Stop {
        Stop::Obstacle(error.into())
    }
}

pub type Outcome<T = ()> = Result<T, Stop>;

#[derive(Clone)]
struct Integer {
    index: Index,
    /// How it was computed, where the index is not affine.
    node: Option<NodeId>,
    /// The index may be off by a multiple of 2^32, so it serves only in addresses.
    may_wrap: bool,
}

#[derive(Clone)]
enum Value {
    Integer(Integer),
    Data(NodeId),
    /// `None` is the null pointer.
    Pointer(Cases<Option<Address>>),
}

impl Value {
    fn exact(index: Index) -> Value {
        Value::Integer(Integer { index, node: None, may_wrap: false })
    }

    fn affine(aff: Aff) -> Value {
        Value::exact(everywhere(aff.into()))
    }

    fn at(address: Address) -> Value {
        Value::Pointer(everywhere(Some(address)))
    }
}

#[derive(Clone)]
struct Binding {
    value: Rc<Value>,
    /// Where the variable has that value, if not everywhere.
    only_on: Option<Rc<Set>>,
}

#[derive(Clone)]
struct State {
    region: RegionId,
    /// The conditions on data that hold.
    path: Vec<NodeId>,
    /// Of scalar variables. The others' values are found as those of array elements are.
    values: BTreeMap<ArrayId, Binding>,
    is_dead: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Target {
    Break(Label),
    Continue(Label),
    Return,
}

struct Jump {
    target: Target,
    state: State,
}

/// An inlined call.
struct Frame<'a> {
    function: FunctionId,
    body: &'a Body,
    variables: BTreeMap<VarId, ArrayId>,
    /// Scalars whose address is taken.
    addressed: BTreeSet<VarId>,
    result: ArrayId,
}

/// A model, and what a proof on it takes for granted.
pub struct Extraction {
    pub model: Model,
    pub hints: Hints,
    /// The ranges of the parameters. Sets are simpler without them.
    pub limits: Set,
    /// Each version's result, as a variable.
    pub results: [ArrayId; 2],
    pub provisos: BTreeSet<Proviso>,
    /// Arrays that are taken to differ from all others because their addresses are compared.
    pub compared: BTreeSet<ArrayId>,
}

struct Extractor<'a> {
    interface: &'a Interface<'a>,
    arithmetic: Arithmetic,
    hints: &'a mut Hints,
    model: Model,
    limits: Set,
    provisos: BTreeSet<Proviso>,
    side: Side,
    span: Span,
    state: State,
    frames: Vec<Frame<'a>>,
    jumps: Vec<Jump>,
    /// From this depth on, iterations have no bounds yet, and wrap-around is not looked for.
    unbounded_from: Option<usize>,
    has_skipped_wrap: bool,
    nodes: nodes::Interned,
    objects: objects::Objects,
    known: Vec<memory::Known>,
    /// Parameters that count the tests on addresses that pass, each with the number of its tests.
    layout_tests: Vec<(Name, i64)>,
    flat_loops: Vec<ranges::FlatLoop>,
}

pub fn extract(interface: &Interface, arithmetic: Arithmetic) -> Result<Extraction, Obstacle> {
    let mut hints = Hints::default();
    let [first, second] = [Side::First, Side::Second].map(|side| interface.parameters(side));
    for (own, other) in first.iter().zip(&second) {
        if let (Type::Int(a), Type::Int(b)) = (&own.1.ty, &other.1.ty) {
            hints.ranges.insert(own.1.name.as_str().into(), vec![*a, *b]);
        }
    }
    for _ in 0..MOST_ATTEMPTS {
        match attempt(interface, arithmetic, &mut hints) {
            Ok(extraction) => return Ok(Extraction { hints, ..extraction }),
            Err(Stop::Restart) => {}
            Err(Stop::Obstacle(obstacle)) => return Err(obstacle),
        }
    }
    Err(scoplab_presburger::Error::Exhausted.into())
}

fn attempt(
    interface: &Interface,
    arithmetic: Arithmetic,
    hints: &mut Hints,
) -> Outcome<Extraction> {
    let (mut context, mut limits) = (universe(0), universe(0));
    let mut bound = |name: &Name, low: i128, high: i128| {
        let value = Aff::parameter(name);
        let lower = if low == 0 { &mut context } else { &mut limits };
        *lower = lower.constrain(&Constraint::non_negative(&value - Int::from(low)));
        limits = meet(&limits, &non_negative(Aff::constant(high) - value))?;
        Outcome::Ok(())
    };
    for name in &hints.sizes {
        bound(name, 0, LARGEST_SIZE.into())?;
    }
    for (name, types) in &hints.ranges {
        types.iter().try_for_each(|ty| bound(name, ty.min_value(), ty.max_value()))?;
    }
    let span = interface.function(Side::First).span;
    let mut extractor = Extractor {
        interface,
        arithmetic,
        hints,
        model: Model::new(Symbols::default(), context),
        limits,
        provisos: BTreeSet::new(),
        side: Side::First,
        span,
        state: State { region: Model::TOP, path: vec![], values: BTreeMap::new(), is_dead: false },
        frames: Vec::new(),
        jumps: Vec::new(),
        unbounded_from: None,
        has_skipped_wrap: false,
        nodes: Default::default(),
        objects: Default::default(),
        known: Vec::new(),
        layout_tests: Vec::new(),
        flat_loops: Vec::new(),
    };
    let results = [extractor.version(Side::First)?, extractor.version(Side::Second)?];
    extractor.check_objects()?;
    extractor.learn_strides()?;
    let Extractor { mut model, limits, mut provisos, objects, hints, .. } = extractor;
    shape::infer(&mut model, hints)?;
    bounds::check(&mut model, hints, &mut provisos)?;
    let compared = objects.compared;
    Ok(Extraction { model, hints: Hints::default(), limits, results, provisos, compared })
}

impl<'a> Extractor<'a> {
    /// Runs one version, and gives the variable that holds its result.
    fn version(&mut self, side: Side) -> Outcome<ArrayId> {
        (self.side, self.span) = (side, self.interface.function(side).span);
        let (domain, block) = (self.model.context.clone(), self.model.roots[side.index()]);
        let region = self.model.regions.push(Region { domain, parent: None, block });
        self.state = State { region, path: Vec::new(), values: BTreeMap::new(), is_dead: false };
        self.known.clear();
        let names = self.interface.parameters(Side::First);
        let mut arguments = vec![None; names.len()];
        for ((position, own), (_, first)) in self.interface.parameters(side).into_iter().zip(names)
        {
            let name: Name = first.name.as_str().into();
            arguments[position] = Some(match own.ty {
                Type::Int(_) => Value::affine(Aff::parameter(&name)),
                Type::Float(float) => {
                    Value::Data(self.op(Op::Named(name), Scalar::Float(float), Vec::new()))
                }
                Type::Record(_) => return self.unsupported("a record is passed by value"),
                _ => Value::at(Address::start(self.parameter_array(name))),
            });
        }
        let function = self.interface.functions[side.index()];
        self.inline(function, arguments.into_iter().flatten().collect())
    }

    fn program(&self) -> &'a Program {
        self.interface.programs[self.side.index()]
    }

    fn frame(&self) -> &Frame<'a> {
        self.frames.last().expect("code runs only inside a call")
    }

    fn place(&self) -> Place {
        Place { side: self.side, span: self.span }
    }

    fn domain(&self) -> &Set {
        &self.model.regions[self.state.region].domain
    }

    fn block(&self) -> BlockId {
        self.model.regions[self.state.region].block
    }

    fn depth(&self) -> usize {
        self.model.blocks[self.block()].depth
    }

    /// A region within the current one.
    fn subregion(&mut self, domain: Set) -> RegionId {
        let (parent, block) = (Some(self.state.region), self.block());
        self.model.regions.push(Region { domain, parent, block })
    }

    fn unsupported<T>(&self, message: impl Into<String>) -> Outcome<T> {
        Err(Stop::Obstacle(Obstacle { message: message.into(), places: vec![self.place()] }))
    }

    fn hazard(&mut self, set: Set, mut severity: Severity, message: impl Into<String>) {
        if severity == Severity::Certain && !self.state.path.is_empty() {
            severity = Severity::Possible;
        }
        let (place, message) = (self.place(), message.into());
        self.model.hazards.push(Hazard { set, severity, place, message });
    }

    /// Takes those of the names that are parameters, or their products, for sizes.
    fn require_sizes(&mut self, names: &[Name]) -> Outcome {
        let before = self.hints.sizes.len();
        for name in names {
            if name.split(TIMES).all(|factor| self.hints.ranges.contains_key(factor)) {
                self.hints.sizes.extend(name.split(TIMES).map(Name::from).chain([name.clone()]));
            }
        }
        if self.hints.sizes.len() > before { Err(Stop::Restart) } else { Ok(()) }
    }
}

fn constant(value: impl Into<Int>) -> Index {
    everywhere(Polynomial::constant(value))
}

fn as_constant(index: &Index) -> Option<i128> {
    if let [(_, only)] = &index[..] { only.as_constant()?.to_i128() } else { None }
}
