//! Keeps in a register a fixed location that an innermost loop stores to under a condition, as in
//! `if (a[i] > limit) ++*count`. One store follows the loop, and only if the loop would have made any.
//! An element that an iteration has already stored to is stored again without the condition.

use scoplab_ir::{CompareOp, Span};

use crate::low::*;
use crate::rewrite::Inside;

/// Bounds the pairwise search.
const MOST_ACCESSES: usize = 128;

#[derive(Clone, Copy, PartialEq)]
enum Start {
    /// The location surely exists.
    Loaded,
    /// The loop only adds to it, so the register holds the sum of those terms.
    Zero,
    /// The loop never reads it.
    Unread,
}

/// Leaves the locations in slots, for promotion. Tells whether there were any.
pub(super) fn hold_in_slots(body: &mut Body) -> bool {
    let (slots, uses) = (body.slots.len(), body.use_counts());
    let mut region = std::mem::take(&mut body.region);
    visit(body, &mut region, &[], &|value| uses[value] == 1);
    body.region = region;
    body.slots.len() > slots
}

/// `accessed` are the locations on the way here, with no call since.
fn visit(
    body: &mut Body,
    region: &mut Region,
    accessed: &[Access],
    is_used_once: &dyn Fn(Value) -> bool,
) {
    let mut accessed = accessed[accessed.len().saturating_sub(MOST_ACCESSES)..].to_vec();
    for mut node in std::mem::take(&mut region.nodes) {
        if node.is_opaque() || node.regions().any(|inner| inner.any_node(&Node::is_opaque)) {
            accessed.clear();
        }
        accessed.extend(node.access().filter(|access| access.is_plain()));
        let (span, mut after) = (node.span, Vec::new());
        match &mut node.kind {
            // Its lanes rely on the order of its accesses.
            NodeKind::Loop(repeated) if repeated.notes.wanted_lanes.is_some() => {}
            NodeKind::Loop(repeated) if !repeated.body.has_loop() => {
                store_again(body, repeated);
                for (location, start) in locations(body, repeated, &accessed, is_used_once) {
                    let mut code = Code { body, span, nodes: &mut region.nodes };
                    after.extend(code.hold(&mut repeated.body, location, start));
                }
            }
            _ => node.regions_mut().for_each(|inner| visit(body, inner, &accessed, is_used_once)),
        }
        region.nodes.push(node);
        region.nodes.append(&mut after);
    }
}

/// Turns `a[i] = 0; if (c) a[i]++;` into plain stores of values that stay in a register. Such a
/// branch then needs no masked store, which the next load would wait for.
fn store_again(body: &mut Body, repeated: &mut Loop) {
    let inside = Inside::of(repeated);
    let mut last: Option<(Access, Value)> = None;
    for mut node in std::mem::take(&mut repeated.body.nodes) {
        let mut code = Code { body, span: node.span, nodes: &mut repeated.body.nodes };
        if let NodeKind::Store(access, value) = node.kind {
            let is_element =
                access.is_plain() && access.narrow.is_none() && inside.contains(access.base);
            last = is_element.then_some((access, value));
        } else if node.is_opaque() {
            last = None;
        } else if let Some((element, value)) = last.filter(|_| node.regions().next().is_some()) {
            match updates(&node, &element) {
                None => last = None,
                Some(false) => {}
                Some(true) => {
                    let register = code.slot(value);
                    node.regions_mut().for_each(|it| redirect(it, &element, register));
                    code.nodes.push(node);
                    let value = code.load(register);
                    code.push(NodeKind::Store(element, value));
                    last = Some((element, value));
                    continue;
                }
            }
        }
        code.nodes.push(node);
    }
}

/// Whether a branch stores to an element. `None` if that store could not follow the branch.
fn updates(branch: &Node, element: &Access) -> Option<bool> {
    let (mut is_stored, mut is_plain) = (false, true);
    let mut look = |node: &Node| match node.access() {
        Some(own) if own == element => is_stored |= is_store(node),
        Some(other) if is_stored || is_store(node) => is_plain &= !element.may_meet(other),
        Some(other) => is_plain &= !other.is_same_location(element),
        None => is_plain &= !node.is_opaque(),
    };
    branch.regions().for_each(|region| region.for_each_node(&mut look));
    let whole = Region { nodes: vec![branch.clone()], exit: Exit::Yield(Vec::new()) };
    (is_plain && whole.always_yields()).then_some(is_stored)
}

fn redirect(region: &mut Region, location: &Access, register: Access) {
    region.for_each_region_mut(&mut |region| {
        for node in &mut region.nodes {
            if let NodeKind::Load(_, access) | NodeKind::Store(access, _) = &mut node.kind
                && access.is_same_location(location)
            {
                *access = register;
            }
        }
    });
}

fn is_store(node: &Node) -> bool {
    matches!(node.kind, NodeKind::Store(..))
}

fn locations(
    body: &Body,
    repeated: &Loop,
    accessed: &[Access],
    is_used_once: &dyn Fn(Value) -> bool,
) -> Vec<(Access, Start)> {
    let (mut sites, mut found) = (Vec::new(), Vec::<(Access, Start)>::new());
    repeated.body.for_each_node(&mut |node| sites.extend(node.access().map(|it| (node, it))));
    let is_certain = |node: &Node| repeated.body.nodes.iter().any(|it| std::ptr::eq(it, node));
    if sites.len() > MOST_ACCESSES
        || sites.iter().all(|site| !is_store(site.0) || is_certain(site.0))
        || repeated.notes.wanted_threads
        || repeated.body.any_node(&Node::is_opaque)
        || !repeated.body.always_yields()
    {
        return found;
    }
    let inside = Inside::of(repeated);
    for &(_, store) in sites.iter().filter(|site| is_store(site.0) && !is_certain(site.0)) {
        let own = || sites.iter().filter(|site| site.1.is_same_location(store));
        let location = Access { origin: repeated.origin_across_iterations(store), ..*store };
        let is_alone = |&(node, other): &(&Node, &Access)| match other.is_same_location(store) {
            true => other.is_plain() && other.origin == store.origin,
            false if is_store(node) => !location.may_meet(other),
            false => !location.may_overlap(other),
        };
        if inside.contains(store.base)
            || store.narrow.is_some()
            || store.ty.is_vector()
            || found.iter().any(|it| it.0.is_same_location(store))
            || !sites.iter().all(is_alone)
        {
            continue;
        }
        let is_variable =
            store.offset == 0 && matches!(body.constant(store.base), Some(Constant::Global(_)));
        let exists = is_variable || accessed.iter().any(|it| it.is_same_location(store));
        let start = match () {
            _ if own().all(|site| is_store(site.0)) => Start::Unread,
            _ if exists || own().any(|site| is_certain(site.0)) => Start::Loaded,
            _ if only_adds(body, &repeated.body, store, is_used_once) => Start::Zero,
            _ => continue,
        };
        found.push((*store, start));
    }
    found
}

/// Whether the location's accesses come in pairs that add to an integer.
fn only_adds(
    body: &Body,
    iteration: &Region,
    location: &Access,
    is_used_once: &dyn Fn(Value) -> bool,
) -> bool {
    let is_own = |node: &Node| node.access().is_some_and(|it| it.is_same_location(location));
    let holds_own = |node: &&Node| is_own(node) || node.regions().any(|it| it.any_node(&is_own));
    let adds = |pair: &[&Node]| match pair {
        [Node { kind: NodeKind::Load(old, _), .. }, Node { kind: NodeKind::Store(_, new), .. }] => {
            let term = body.op(*new).is_some_and(|op| match op.opcode {
                Opcode::Add => op.operands.contains(old),
                Opcode::Subtract => op.operands[0] == *old,
                _ => false,
            });
            term && is_used_once(*old) && is_used_once(*new)
        }
        _ => false,
    };
    let mut holds = !location.ty.is_float();
    iteration.for_each_region(&mut |region| {
        let nodes = Vec::from_iter(region.nodes.iter().filter(holds_own));
        holds &= nodes.split(|node| !is_own(node)).all(|run| run.chunks(2).all(adds));
    });
    holds
}

/// Appends plain nodes, which the next simplification tidies.
struct Code<'a> {
    body: &'a mut Body,
    span: Span,
    nodes: &'a mut Vec<Node>,
}

impl Code<'_> {
    fn push(&mut self, kind: NodeKind) {
        self.nodes.push(Node { kind, span: self.span });
    }

    fn constant(&mut self, ty: Type, constant: Constant) -> Value {
        self.body.values.push(ValueData { ty, definition: Definition::Constant(constant) })
    }

    fn op(&mut self, opcode: Opcode, ty: Type, operands: [Value; 2]) -> Value {
        let op = Op { opcode, operands: operands.into_iter().collect(), exact: false };
        let value = self.body.values.push(ValueData { ty, definition: Definition::Op(op) });
        self.push(NodeKind::Let(value));
        value
    }

    fn load(&mut self, access: Access) -> Value {
        let value = self.body.bind(access.ty);
        self.push(NodeKind::Load(value, access));
        value
    }

    fn slot(&mut self, first: Value) -> Access {
        let slot = self.body.slots.push(Slot { size: 8, alignment: 8, scope_end: None });
        let base = self.constant(Type::I64, Constant::Slot(slot));
        let access = Access::new(base, 0, self.body.ty(first), Origin::default());
        self.push(NodeKind::Store(access, first));
        access
    }

    /// Appends what precedes the loop, and gives what follows it.
    fn hold(&mut self, iteration: &mut Region, location: Access, start: Start) -> Vec<Node> {
        let first = match start {
            Start::Loaded => self.load(location),
            Start::Zero | Start::Unread => self.constant(location.ty, Constant::Bits(0)),
        };
        let [no, yes] = [0, 1].map(|bits| self.constant(Type::I32, Constant::Bits(bits)));
        let register = self.slot(first);
        // An integer that has changed was stored to.
        let flag = (start == Start::Unread || location.ty.is_float()).then(|| self.slot(no));
        iteration.for_each_region_mut(&mut |region| {
            for mut node in std::mem::take(&mut region.nodes) {
                match &mut node.kind {
                    NodeKind::Load(_, access) if access.is_same_location(&location) => {
                        *access = register
                    }
                    NodeKind::Store(access, value) if access.is_same_location(&location) => {
                        *access = register;
                        // A part of a sum may overflow though the whole does not.
                        if let (Start::Zero, Definition::Op(op)) =
                            (start, &mut self.body.values[*value].definition)
                        {
                            op.exact = false;
                            self.body.ranges.remove(value);
                        }
                        let kind = flag.map(|flag| NodeKind::Store(flag, yes));
                        region.nodes.extend(kind.map(|kind| Node { kind, span: node.span }));
                    }
                    _ => {}
                }
                region.nodes.push(node);
            }
        });
        let (mut after, mut store) = (Vec::new(), Vec::new());
        let mut code = Code { body: self.body, span: self.span, nodes: &mut after };
        let mut last = code.load(register);
        let condition = match flag {
            Some(flag) => code.load(flag),
            None => code.op(Opcode::Compare(CompareOp::NotEqual), Type::I32, [last, first]),
        };
        let mut inner = Code { body: code.body, span: code.span, nodes: &mut store };
        if start == Start::Zero {
            let old = inner.load(location);
            last = inner.op(Opcode::Add, location.ty, [old, last]);
        }
        inner.push(NodeKind::Store(location, last));
        let [then, otherwise] =
            [store, Vec::new()].map(|nodes| Region { nodes, exit: Exit::Yield(Vec::new()) });
        code.push(NodeKind::If(If { condition, then, otherwise, results: Vec::new() }.into()));
        after
    }
}
