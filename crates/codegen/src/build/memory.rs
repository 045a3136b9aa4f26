//! Loads, stores and calls: what memory is known to hold, and which loads leave their loops.

use super::Builder;
use crate::low::*;

/// Bounds the work of each access.
const MOST_KNOWN_LOCATIONS: usize = 96;

/// A location whose content is `value` in the region at `level`.
#[derive(Clone, PartialEq)]
pub(super) struct KnownLocation {
    access: Access,
    value: Value,
    pub level: usize,
}

/// What a loop may write.
#[derive(Clone, Debug)]
pub(crate) enum Writes {
    Anything,
    Only(Vec<Origin>),
}

impl Writes {
    pub fn of(repeated: &Loop) -> Writes {
        let (mut origins, mut is_opaque) = (Vec::new(), false);
        repeated.body.for_each_node(&mut |node| {
            is_opaque |= node.is_opaque();
            if let NodeKind::Store(access, _) = &node.kind {
                let origin = repeated.origin_across_iterations(access);
                if !origins.contains(&origin) {
                    origins.push(origin);
                }
            }
        });
        if is_opaque { Writes::Anything } else { Writes::Only(origins) }
    }

    pub fn may_overlap(&self, origin: Origin) -> bool {
        match self {
            Writes::Anything => true,
            Writes::Only(origins) => origins.iter().any(|written| written.may_overlap(origin)),
        }
    }
}

impl Loop {
    /// An alias class says nothing of the next iteration if each iteration runs its block anew.
    pub(crate) fn origin_across_iterations(&self, access: &Access) -> Origin {
        let class = access.origin.class.filter(|class| Some(class.0) == self.notes.optimized_block);
        Origin { class, ..access.origin }
    }
}

impl Builder {
    pub fn load(&mut self, access: Access) -> Value {
        let access = self.normalized(access);
        let known = self
            .known_locations
            .iter()
            .rev()
            .find(|location| location.access.is_same_location(&access));
        if let Some(location) = known.filter(|_| !access.origin.volatile) {
            return location.value;
        }
        if let Some(halves) = self.known_halves(&access) {
            return self.op(Opcode::Concat, access.ty, &halves);
        }
        let mut level = self.level();
        // Loops do not list the scratch slots among what they write.
        if access.is_plain() && access.origin != Origin::SCRATCH {
            let lowest = self.homes[access.base].level;
            level = self.certain_level(lowest, |writes| !writes.may_overlap(access.origin));
        }
        let value = self.define(ValueData { ty: access.ty, definition: Definition::Bound }, level);
        self.push_at(level, NodeKind::Load(value, access));
        access.narrow.into_iter().for_each(|it| self.body.set_range(value, Range::of_narrow(it)));
        self.remember(KnownLocation { access, value, level });
        value
    }

    /// What was stored in the two halves of a local vector, for which a load of it would wait.
    fn known_halves(&mut self, access: &Access) -> Option<[Value; 2]> {
        let is_local = matches!(access.origin.object, Object::Local { .. });
        (is_local && access.is_plain() && access.bytes() >= 32).then_some(())?;
        let bytes = access.bytes() / 2;
        let [lower, upper] = [0, bytes as i32].map(|distance| {
            let is_half = |it: &&KnownLocation| {
                (it.access.base, it.access.offset, it.access.bytes())
                    == (access.base, access.offset + distance, bytes)
            };
            self.known_locations.iter().find(is_half).map(|it| it.value)
        });
        Some([lower?, upper?].map(|half| self.bitcast(half, access.ty.scalar)))
    }

    pub fn store(&mut self, access: Access, value: Value) {
        let access = self.normalized(access);
        self.forget(|location| location.may_overlap(&access));
        self.vector_stores += usize::from(access.ty.is_vector());
        self.push(NodeKind::Store(access, value));
        self.remember(KnownLocation { access, value, level: self.level() });
    }

    pub fn call(
        &mut self,
        callee: Callee,
        signature: Signature,
        arguments: Vec<Value>,
        passing: Vec<Passing>,
    ) -> Vec<Value> {
        let results: Vec<Value> = signature.results.iter().map(|&ty| self.bind(ty)).collect();
        let call = Call { callee, signature, arguments, passing, results: results.clone() };
        self.push_opaque(NodeKind::Call(Box::new(call)));
        results
    }

    pub fn intrinsic(&mut self, intrinsic: Intrinsic, operands: &[Value]) -> Option<Value> {
        let has_result = matches!(intrinsic, Intrinsic::SaveStack | Intrinsic::Allocate);
        let result = has_result.then(|| self.bind(Type::I64));
        self.push_opaque(NodeKind::Intrinsic { intrinsic, operands: operands.into(), result });
        result
    }

    /// The same access, with a base in normal form and the constant part in the offset.
    pub fn normalized(&mut self, access: Access) -> Access {
        let cached = self.addresses.get(&access.base).copied();
        let (base, constant) =
            cached.filter(|split| self.is_visible(split.0)).unwrap_or_else(|| {
                let mut address = self.body.polynomial(access.base);
                let constant = address.take_constant();
                let base = self.evaluate_polynomial(&address);
                self.addresses.insert(access.base, (base, constant));
                (base, constant)
            });
        let offset = constant.wrapping_add(i64::from(access.offset));
        // Half the range is left for the frame offset or the lane that is added later.
        if offset.unsigned_abs() < 1 << 30 {
            return Access { base, offset: offset as i32, ..access };
        }
        Access { base: self.with_bits(Opcode::Add, base, offset), offset: 0, ..access }
    }

    /// An access at exactly this base, for a pass that has chosen the form of the address.
    pub fn keep_address(&mut self, base: Value) {
        self.addresses.insert(base, (base, 0));
    }

    pub(super) fn forget(&mut self, is_lost: impl Fn(&Access) -> bool) {
        self.known_locations.retain(|location| !is_lost(&location.access));
    }

    fn remember(&mut self, location: KnownLocation) {
        if self.known_locations.len() == MOST_KNOWN_LOCATIONS {
            self.known_locations.remove(0);
        }
        if location.access.is_plain() {
            self.known_locations.push(location);
        }
    }

    fn push_opaque(&mut self, kind: NodeKind) {
        self.known_locations.clear();
        self.push(kind);
        self.may_leave();
    }
}
