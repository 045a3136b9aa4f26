//! Moves the loads that cannot fault out of short branches, which the builder then turns into
//! selections.
//!
//! A location is known to exist if it was accessed on the way here with no call since, or lies
//! inside a variable whatever its subscript is.

use rustc_hash::FxHashMap;
use scoplab_ir::Program;

use crate::build::MOST_SPECULATED;
use crate::low::*;

/// Bounds the work of each load.
const MOST_REMEMBERED: usize = 64;
const DEEPEST_SUBSCRIPT: u32 = 6;

pub(super) fn speculate_loads(body: &mut Body, program: &Program) {
    let mut region = std::mem::take(&mut body.region);
    Speculation { body, program, narrow_loads: FxHashMap::default() }.region(&mut region, &[]);
    body.region = region;
}

struct Speculation<'a> {
    body: &'a mut Body,
    program: &'a Program,
    /// The greatest value of each load that extends with zeros.
    narrow_loads: FxHashMap<Value, u64>,
}

impl Speculation<'_> {
    fn region(&mut self, region: &mut Region, accessed: &[Access]) {
        let mut accessed = accessed[accessed.len().saturating_sub(MOST_REMEMBERED)..].to_vec();
        for mut node in std::mem::take(&mut region.nodes) {
            if node.is_opaque() || node.regions().any(|inner| inner.any_node(&Node::is_opaque)) {
                accessed.clear();
            }
            accessed.extend(node.access().filter(|access| access.is_plain()));
            if let NodeKind::Load(value, Access { narrow: Some(narrow), .. }) = node.kind
                && !narrow.is_signed()
            {
                self.narrow_loads.insert(value, (1 << (8 * narrow.bytes())) - 1);
            }
            node.regions_mut().for_each(|inner| self.region(inner, &accessed));
            if let NodeKind::If(branch) = &mut node.kind {
                region.nodes.extend(self.store_on_both_sides(branch, &accessed));
            }
            if let NodeKind::If(branch) = &mut node.kind
                && self.can_run_both(branch, &accessed)
            {
                region.nodes.append(&mut branch.then.nodes);
                region.nodes.append(&mut branch.otherwise.nodes);
            }
            region.nodes.push(node);
        }
    }

    /// Where one side does little but update an element of a local array that has just been read, the
    /// other stores the old value again. Gives the load of that, which must come first.
    fn store_on_both_sides(&mut self, branch: &mut If, accessed: &[Access]) -> Option<Node> {
        (self.body.speculation_cost(branch) <= MOST_SPECULATED).then_some(())?;
        let (idle, busy) = match branch.then.nodes.is_empty() {
            true => (&mut branch.then, &branch.otherwise),
            false => (&mut branch.otherwise, &branch.then),
        };
        let (&Node { kind: NodeKind::Store(element, _), span }, others) =
            busy.nodes.split_last()?
        else {
            return None;
        };
        let is_slot = |it| matches!(self.body.constant(it), Some(Constant::Slot(_)));
        (idle.nodes.is_empty()
            && idle.exit.is_yield()
            && busy.exit.is_yield()
            && element.is_plain()
            && others.iter().all(|it| self.body.is_cheap(it))
            && accessed.iter().any(|it| it.is_same_location(&element))
            && self.body.polynomial(element.base).atoms().any(is_slot))
        .then_some(())?;
        let old = self.body.bind(element.ty);
        idle.nodes.push(Node { kind: NodeKind::Store(element, old), span });
        Some(Node { kind: NodeKind::Load(old, element), span })
    }

    fn can_run_both(&self, branch: &If, accessed: &[Access]) -> bool {
        let is_safe = |node: &Node| match &node.kind {
            NodeKind::Load(_, location) => {
                let covers = |known: &Access| {
                    (known.base, known.offset) == (location.base, location.offset)
                        && known.bytes() >= location.bytes()
                };
                location.is_plain()
                    && (accessed.iter().any(covers) || self.is_inside(location).is_some())
            }
            _ => self.body.is_cheap(node),
        };
        let mut nodes = branch.then.nodes.iter().chain(&branch.otherwise.nodes);
        branch.then.exit.is_yield()
            && branch.otherwise.exit.is_yield()
            && self.body.speculation_cost(branch) <= MOST_SPECULATED
            && nodes.all(is_safe)
    }

    fn is_inside(&self, location: &Access) -> Option<()> {
        let size = |object| self.body.size_of_object(self.body.constant(object)?, self.program);
        let room = size(location.base).or_else(|| {
            let [left, right] = self.body.operands_of(location.base, Opcode::Add)?;
            let (size, index) = size(left).zip(Some(right)).or(size(right).zip(Some(left)))?;
            size.checked_sub(self.greatest(index, DEEPEST_SUBSCRIPT)?)
        })?;
        (u64::try_from(location.offset).ok()? + u64::from(location.bytes()) <= room).then_some(())
    }

    /// A bound on an integer that is never negative. It rests on no condition and on no promise
    /// of the source, since those need not hold where the load moves to.
    fn greatest(&self, value: Value, depth: u32) -> Option<u64> {
        let Some(op) = self.body.op(value) else {
            let constant = self.body.bits(value).and_then(|bits| u32::try_from(bits).ok());
            return constant.map(u64::from).or(self.narrow_loads.get(&value).copied());
        };
        let depth = depth.checked_sub(1).filter(|_| !self.body.ty(op.operands[0]).is_float())?;
        let of = |position: usize| self.greatest(op.operands[position], depth);
        let width = self.body.ty(value).scalar.bits();
        let count = || self.body.bits(op.operands[1]).filter(|it| (0..width.into()).contains(it));
        let bound = match op.opcode {
            Opcode::And => of(1).or_else(|| of(0)),
            Opcode::Convert | Opcode::ZeroExtend => of(0),
            Opcode::Add => Some(of(0)? + of(1)?),
            Opcode::Multiply => of(0)?.checked_mul(of(1)?),
            Opcode::ShiftLeft => of(0)?.checked_mul(1 << count()?),
            Opcode::ShiftRightUnsigned => Some(u64::MAX >> (64 - width) >> count()?),
            _ => None,
        };
        bound.filter(|&bound| bound < 1 << 31)
    }
}
