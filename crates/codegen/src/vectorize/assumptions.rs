//! The special cases of a loop that are worth a version each: the usual value of a stride that is
//! known only at run time, each outcome of its invariant conditions (unswitching), and invariants
//! that are as small as the narrow data that they meet.

use rustc_hash::FxHashSet;

use super::kernel::Assumption;
use crate::low::*;
use crate::rewrite::Inside;

/// The nodes that all the versions of an unswitched loop may have together.
const LARGEST_UNSWITCHED: usize = 360;
const MOST_VERSIONS: usize = 6;
/// Holds any byte, signed or not, and its negation.
const NEAR_A_BYTE: Range = Range { low: -512, high: 512 };

pub(super) struct Cases {
    pub cases: Vec<Vec<Assumption>>,
    /// One of them always holds.
    pub are_complete: bool,
}

/// `extents` are the induction variables of all loops, and what their bounds are made of.
pub(super) fn special_cases(body: &Body, repeated: &Loop, extents: &FxHashSet<Value>) -> Cases {
    let inside = Inside::of(repeated);
    let strides = run_time_strides(body, repeated, &inside, extents);
    if !strides.is_empty() && !repeated.body.has_loop() {
        return Cases { cases: vec![strides], are_complete: false };
    }
    let (mut cases, most) =
        (vec![Vec::new()], (LARGEST_UNSWITCHED / repeated.body.size().max(1)).min(MOST_VERSIONS));
    while cases.len() < most {
        let open = |(position, case): (usize, &Vec<Assumption>)| {
            Some((position, first_switch(body, &repeated.body, &inside, case).ok()?))
        };
        let Some((position, condition)) = cases.iter().enumerate().find_map(open) else { break };
        let case = cases.remove(position);
        cases.extend(
            [1, 0].map(|outcome| [&case[..], &[(condition, Range::from(outcome))]].concat()),
        );
    }
    let are_complete = cases.len() > 1;
    // In a nest, the conditions are mostly those under which its inner loops run.
    let usual = cases.iter().find(|case| case.iter().all(|it| it.1.low == 1));
    let usual = usual.filter(|_| !strides.is_empty()).map(|case| [&case[..], &strides].concat());
    cases.retain(|_| are_complete);
    Cases { cases: usual.into_iter().chain(cases).collect(), are_complete }
}

/// The first invariant condition that a region meets under some assumptions. Without one, the label
/// that it is then sure to jump to, if any.
fn first_switch(
    body: &Body,
    region: &Region,
    inside: &Inside,
    assumed: &[Assumption],
) -> Result<Value, Option<Label>> {
    let outcome = |condition| assumed.iter().find(|it| it.0 == condition).map(|it| it.1.low != 0);
    let is_open = |it: Value| {
        !inside.contains(it)
            && body.is_boolean(it)
            && body.bits(it).is_none()
            && outcome(it).is_none()
    };
    let within = |region| first_switch(body, region, inside, assumed);
    for node in &region.nodes {
        let found = match &node.kind {
            NodeKind::Let(value) => body
                .operands_of(*value, Opcode::Select)
                .map(|[it, _, _]| it)
                .filter(|&it| is_open(it))
                .ok_or(None),
            NodeKind::If(branch) if is_open(branch.condition) => Ok(branch.condition),
            NodeKind::If(branch) if let Some(holds) = outcome(branch.condition) => {
                within(if holds { &branch.then } else { &branch.otherwise })
            }
            NodeKind::Block(block) => {
                within(&block.body).map_err(|label| label.filter(|&it| it != block.label))
            }
            _ => node.regions().find_map(|it| within(it).ok()).ok_or(None),
        };
        if found != Err(None) {
            return found;
        }
    }
    Err(if let Exit::Jump(label, _) = region.exit { Some(label) } else { None })
}

/// The values from outside that step through an array, unless they are also the extents of loops.
/// Each comes with its value for adjacent elements: one, or their size if it counts bytes.
fn run_time_strides(
    body: &Body,
    repeated: &Loop,
    inside: &Inside,
    extents: &FxHashSet<Value>,
) -> Vec<Assumption> {
    let (mut strides, mut elements) = (Vec::<Assumption>::new(), FxHashSet::default());
    let (mut has_rows, mut has_stream) = (false, false);
    repeated
        .body
        .for_each_node(&mut |node| elements.extend(node.access().map(|it| (it.base, it.offset))));
    repeated.body.for_each_node(&mut |node| {
        let Some(access) = node.access() else { return };
        let (address, size) = (body.polynomial(access.base), i64::from(access.bytes()));
        let rate = body.rate_in(repeated, access);
        // Beside the induction variable of an outer loop, it is rather the length of a row.
        let is_outer = |it: &Value| !inside.contains(*it) && extents.contains(it);
        let is_column = address
            .atoms()
            .filter(is_outer)
            .any(|it| address.divided_by(it).0.as_constant() == Some(size));
        let is_stride = |&it: &Value| {
            !inside.contains(it)
                && !extents.contains(&it)
                && [size, 1].iter().any(|&unit| rate == Polynomial::atom(it).scaled(unit))
                // Around other loops, so is one that serves a single axis.
                && (!repeated.body.has_loop() || address.divided_by(it).0.atoms().any(|it| is_outer(&it)))
        };
        let is_new = |it: &Value| !is_column && strides.iter().all(|known| known.0 != *it);
        let stride = rate.atoms().next().filter(is_stride).filter(is_new);
        let usual = |it: Value| Range::from(if rate == Polynomial::atom(it) { size } else { 1 });
        strides.extend(stride.map(|it| (it, usual(it))));
        let own = repeated.induction().map(|it| it.value);
        let is_inner = |it: &Value| inside.contains(*it) && extents.contains(it) && Some(*it) != own;
        let has = |step: i32| elements.contains(&(access.base, access.offset + step * size as i32));
        has_rows |= stride.is_some()
            && ((-2..=0).any(|first| (first..first + 3).all(has))
                || address.atoms().filter(is_inner).any(|it| address.divided_by(it).0.as_constant() == Some(size)));
        has_stream |= rate.as_constant().is_some_and(|it| it != 0);
    });
    // Rows that overlap are the windows of a filter, whose results lie side by side.
    if has_rows && !has_stream { Vec::new() } else { strides }
}

/// Zero points, gains and thresholds come as `int`, but nearly always fit the lanes of the bytes or
/// shorts that they are combined with.
pub(super) fn small_invariants(
    body: &Body,
    repeated: &Loop,
    extents: &FxHashSet<Value>,
) -> Vec<Assumption> {
    use Opcode::*;
    let is_narrow = |node: &Node| node.access().is_some_and(|it| it.narrow.is_some());
    if !repeated.body.any_node(&is_narrow) {
        return Vec::new();
    }
    let (inside, mut assumed) = (Inside::of(repeated), Vec::<Assumption>::new());
    let lanes = [Scalar::I8, Scalar::I16].map(|it| [Range::unsigned(it), Range::signed(it)]);
    let counts = |value| body.polynomial(value).atoms().any(|it| extents.contains(&it));
    repeated.body.for_each_node(&mut |node| {
        let NodeKind::Let(value) = node.kind else { return };
        let Some(op) = body.op(value) else { return };
        let [left, right] = op.operands[..] else { return };
        let (fixed, data) = if inside.contains(left) { (right, left) } else { (left, right) };
        let is_open = body.ty(fixed) == Type::I32 && body.bits(fixed).is_none();
        if !is_open || inside.contains(fixed) || counts(fixed) || counts(data) {
            return;
        }
        let own = lanes.into_iter().flatten().find(|&it| body.range(data).is_within(it));
        let usual = own.and_then(|own| match op.opcode {
            Add | Subtract => body.range(data).is_within(NEAR_A_BYTE).then_some(NEAR_A_BYTE),
            Multiply => Some(Range::signed(Scalar::I16)),
            Min | Max | Compare(_) | CompareUnsigned(_) => Some(own),
            _ => None,
        });
        let is_new = |&it: &Range| {
            !body.range(fixed).is_within(it) && assumed.iter().all(|known| known.0 != fixed)
        };
        assumed.extend(usual.filter(is_new).map(|usual| (fixed, usual)));
    });
    assumed
}
