//! Regions, and the nodes that they run in order.

use rustc_hash::FxHashSet;
use scoplab_ir::{FunctionId, LoopOrigin, ReductionOp, Span, define_id};

use super::{Access, Object, Operands, Signature, SlotId, Value};

define_id!(
    /// Names a [`Block`]; unique in its function.
    Label
);

#[derive(Clone, Debug, Default)]
pub struct Region {
    pub nodes: Vec<Node>,
    pub exit: Exit,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Exit {
    /// Gives the node that owns the region its results, or a loop the values of its next iteration.
    Yield(Vec<Value>),
    /// Gives an enclosing block its results, and goes on after it.
    Jump(Label, Vec<Value>),
    Return(Vec<Value>),
    /// Control never gets here.
    #[default]
    Unreachable,
}

#[derive(Clone, Debug)]
pub struct Node {
    pub kind: NodeKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum NodeKind {
    /// Computes the [`Op`](super::Op) that defines this value.
    Let(Value),
    Load(Value, Access),
    Store(Access, Value),
    Call(Box<Call>),
    Intrinsic {
        intrinsic: Intrinsic,
        operands: Operands,
        result: Option<Value>,
    },
    If(Box<If>),
    Block(Box<Block>),
    Loop(Box<Loop>),
}

/// Operands and results are all `I64`, but for an angle.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intrinsic {
    /// `memmove(to, from, size)`.
    Copy,
    /// `memset(to, 0, size)`, with the operands `to` and `size`.
    Zero,
    /// Gives the top of the stack.
    SaveStack,
    /// Gives the address of so many new bytes on the stack, aligned to 64.
    Allocate,
    /// Frees all that was allocated since the `SaveStack` that gave the operand. So does a return.
    RestoreStack,
    /// `sincos(angle, sine, cosine)`, on x86-64 only.
    SineAndCosine,
}

#[derive(Clone, Debug)]
pub struct Call {
    pub callee: Callee,
    /// The callee's own; arguments beyond its parameters are the variadic ones.
    pub signature: Signature,
    pub arguments: Vec<Value>,
    /// How each argument is passed, variadic ones too.
    pub passing: Vec<super::Passing>,
    pub results: Vec<Value>,
}

#[derive(Clone, Copy, Debug)]
pub enum Callee {
    Direct(FunctionId),
    Indirect(Value),
}

#[derive(Clone, Debug)]
pub struct If {
    /// An `I32`, which holds unless it is 0.
    pub condition: Value,
    pub then: Region,
    pub otherwise: Region,
    pub results: Vec<Value>,
}

#[derive(Clone, Debug)]
pub struct Block {
    pub label: Label,
    pub body: Region,
    pub results: Vec<Value>,
}

/// Runs its body at least once, and tests at the bottom.
#[derive(Clone, Debug)]
pub struct Loop {
    /// Hold `initial` in the first iteration, and then what the iteration before yielded.
    pub parameters: Vec<Value>,
    pub initial: Vec<Value>,
    pub body: Region,
    pub control: Control,
    /// What the last iteration yielded.
    pub results: Vec<Value>,
    pub notes: LoopNotes,
}

#[derive(Clone, Copy, Debug)]
pub enum Control {
    /// Goes round again unless this `I32`, which is visible at the end of the body, is 0.
    While(Value),
    /// Never reaches a back end: the optimizer ends by turning it into `While`.
    Count(InductionVariable),
}

/// An `I64` that runs from `start`, which is below `end`, in positive steps while it stays so.
#[derive(Clone, Copy, Debug)]
pub struct InductionVariable {
    pub value: Value,
    pub start: Value,
    pub end: Value,
    pub step: i64,
}

/// What is still to be done to a loop, and what listings say about it.
#[derive(Clone, Debug, Default)]
pub struct LoopNotes {
    pub description: String,
    pub origin: Option<LoopOrigin>,
    /// The iterations that are to run in lockstep.
    pub wanted_lanes: Option<u32>,
    /// Any other number of lanes is right too.
    pub lanes_are_advice: bool,
    pub wanted_unroll: Option<u32>,
    /// The parameters, by position, of which each lane may keep a partial result.
    pub reductions: Vec<(usize, ReductionOp)>,
    /// The iterations that one vector iteration does.
    pub lanes: Option<u32>,
    /// The copies of the body that one iteration holds.
    pub unrolled: Option<u32>,
    /// It runs only the few iterations that a wider loop left over.
    pub remainder: bool,
    /// It also runs all iterations where arrays overlap too closely for lanes.
    pub may_overlap: bool,
    /// What to expect where the bounds say nothing.
    pub likely_iterations: Option<f32>,
    /// It lies in another loop.
    pub is_nested: bool,
    /// It lies in the fallback of a run-time check.
    pub cold: bool,
    /// No larger size makes that check fail.
    pub largest_size: u8,
    /// It lies on the other side of that check, which versions for small sizes do not take.
    pub is_optional: bool,
    /// It lies in such a version.
    pub is_for_small_size: bool,
    /// It is part of a run-time check.
    pub is_check: bool,
    /// It does the source's iterations from the last, up to the first match.
    pub is_reversed: bool,
    /// Its iterations are to be shared among threads.
    pub wanted_threads: bool,
    /// The variables that its body declares, of which each lane or thread needs its own.
    pub private: Vec<SlotId>,
    /// The optimized block around it, in which its accesses' alias classes have their meaning.
    pub optimized_block: Option<u32>,
}

impl LoopNotes {
    pub fn has_fixed_lanes(&self) -> bool {
        self.wanted_lanes.is_some() && !self.lanes_are_advice
    }

    /// The private variable that an access touches. Lowering numbers variables by their slots.
    pub fn private_slot(&self, access: &Access) -> Option<SlotId> {
        let Object::Local { variable, .. } = access.origin.object else { return None };
        Some(SlotId(variable.0)).filter(|slot| self.private.contains(slot))
    }
}

impl Exit {
    pub fn values(&self) -> &[Value] {
        match self {
            Exit::Yield(values) | Exit::Jump(_, values) | Exit::Return(values) => values,
            Exit::Unreachable => &[],
        }
    }

    pub fn values_mut(&mut self) -> &mut [Value] {
        match self {
            Exit::Yield(values) | Exit::Jump(_, values) | Exit::Return(values) => values,
            Exit::Unreachable => &mut [],
        }
    }

    pub fn is_yield(&self) -> bool {
        matches!(self, Exit::Yield(_))
    }
}

impl Node {
    pub fn regions(&self) -> impl Iterator<Item = &Region> {
        let (first, second) = match &self.kind {
            NodeKind::If(branch) => (Some(&branch.then), Some(&branch.otherwise)),
            NodeKind::Block(block) => (Some(&block.body), None),
            NodeKind::Loop(repeated) => (Some(&repeated.body), None),
            _ => (None, None),
        };
        first.into_iter().chain(second)
    }

    pub fn regions_mut(&mut self) -> impl Iterator<Item = &mut Region> {
        let (first, second) = match &mut self.kind {
            NodeKind::If(branch) => (Some(&mut branch.then), Some(&mut branch.otherwise)),
            NodeKind::Block(block) => (Some(&mut block.body), None),
            NodeKind::Loop(repeated) => (Some(&mut repeated.body), None),
            _ => (None, None),
        };
        first.into_iter().chain(second)
    }

    /// The values that the node defines for those after it.
    pub fn results(&self) -> &[Value] {
        match &self.kind {
            NodeKind::Let(value) | NodeKind::Load(value, _) => std::slice::from_ref(value),
            NodeKind::Store(..) => &[],
            NodeKind::Call(call) => &call.results,
            NodeKind::Intrinsic { result, .. } => result.as_slice(),
            NodeKind::If(branch) => &branch.results,
            NodeKind::Block(block) => &block.results,
            NodeKind::Loop(repeated) => &repeated.results,
        }
    }

    /// Whether it may read and write any memory.
    pub fn is_opaque(&self) -> bool {
        matches!(self.kind, NodeKind::Call(_) | NodeKind::Intrinsic { .. })
    }

    pub fn access(&self) -> Option<&Access> {
        match &self.kind {
            NodeKind::Load(_, access) | NodeKind::Store(access, _) => Some(access),
            _ => None,
        }
    }
}

impl Region {
    /// Calls `visit` on this region and on all that it holds, outer ones first.
    pub fn for_each_region<'a>(&'a self, visit: &mut impl FnMut(&'a Region)) {
        visit(self);
        for region in self.nodes.iter().flat_map(Node::regions) {
            region.for_each_region(visit);
        }
    }

    /// Calls `visit` on this region and on all that it holds, inner ones first.
    pub fn for_each_region_mut(&mut self, visit: &mut impl FnMut(&mut Region)) {
        for region in self.nodes.iter_mut().flat_map(Node::regions_mut) {
            region.for_each_region_mut(visit);
        }
        visit(self);
    }

    /// The number of nodes at any depth.
    pub fn size(&self) -> usize {
        let mut size = 0;
        self.for_each_region(&mut |region| size += region.nodes.len());
        size
    }

    pub fn jumps_to(&self, label: Label) -> bool {
        matches!(self.exit, Exit::Jump(target, _) if target == label)
    }

    /// Whether every run ends at the region's own `Yield`.
    pub fn always_yields(&self) -> bool {
        self.exit.is_yield() && !self.leaves(&mut FxHashSet::default())
    }

    /// Whether it returns, or jumps to a label that is neither in it nor among these.
    fn leaves(&self, labels: &mut FxHashSet<Label>) -> bool {
        match &self.exit {
            Exit::Return(_) => true,
            Exit::Jump(label, _) if !labels.contains(label) => true,
            _ => self.nodes.iter().rev().any(|node| {
                if let NodeKind::Block(block) = &node.kind {
                    labels.insert(block.label);
                }
                node.regions().any(|region| region.leaves(labels))
            }),
        }
    }

    /// Calls `visit` on every node at any depth, in the order of the text.
    pub fn for_each_node<'a>(&'a self, visit: &mut impl FnMut(&'a Node)) {
        for node in &self.nodes {
            visit(node);
            node.regions().for_each(|region| region.for_each_node(visit));
        }
    }

    /// Whether `test` holds of some node at any depth.
    pub fn any_node(&self, test: &impl Fn(&Node) -> bool) -> bool {
        let holds = |node: &Node| test(node) || node.regions().any(|region| region.any_node(test));
        self.nodes.iter().any(holds)
    }

    pub fn loop_count(&self) -> usize {
        let mut count = 0;
        self.for_each_node(&mut |node| {
            count += usize::from(matches!(node.kind, NodeKind::Loop(_)))
        });
        count
    }

    pub fn has_loop(&self) -> bool {
        self.any_node(&|node| matches!(node.kind, NodeKind::Loop(_)))
    }
}

impl Loop {
    pub fn induction(&self) -> Option<InductionVariable> {
        if let Control::Count(induction) = self.control { Some(induction) } else { None }
    }

    pub fn has_private_accesses(&self) -> bool {
        self.body
            .any_node(&|node| node.access().is_some_and(|it| self.notes.private_slot(it).is_some()))
    }

    /// Its parameters and its induction variable.
    pub fn own_values(&self) -> impl Iterator<Item = Value> {
        self.parameters.iter().copied().chain(self.induction().map(|induction| induction.value))
    }
}
