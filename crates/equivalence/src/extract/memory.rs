//! Loads and stores, of variables and of array elements.

use std::rc::Rc;

use scoplab_ir::{Place, PlaceKind, Type, VarId};

use super::conditions::Condition;
use super::expressions::Pointer;
use super::{Binding, Extractor, Outcome, Stop, Value};
use crate::model::{
    Access, AccessId, Address, ArrayId, Item, Kind, NodeId, Op, RegionId, Scalar, Severity,
};
use crate::sets::{Cases, is_within, meet};

/// What an element holds, as far as the code since the last start or end of a loop shows.
pub struct Known {
    address: Address,
    ty: Scalar,
    region: RegionId,
    node: NodeId,
}

impl Extractor<'_> {
    /// A scalar variable whose address is never taken.
    pub(super) fn register(&self, place: &Place) -> Option<VarId> {
        place
            .as_variable()
            .filter(|it| place.ty.is_scalar() && !self.frame().addressed.contains(it))
    }

    pub(super) fn read_variable(&mut self, variable: VarId) -> Outcome<Value> {
        self.load(&self.frame().body.place(variable, self.span))
    }

    pub(super) fn read_register(&mut self, array: ArrayId, ty: &Type) -> Outcome<Value> {
        if let Some(Binding { value, only_on }) = self.state.values.get(&array)
            && only_on.as_ref().map_or(Ok(true), |set| is_within(self.domain(), set))?
        {
            return Ok(Value::clone(value));
        } else if ty.is_pointer() {
            return self.unsupported(format!(
                "`{}` cannot be followed to one array",
                self.model.name(array)
            ));
        }
        let node = self.load_element(&Address::start(array), Scalar::of(ty))?;
        Ok(self.value_of(self.on_path(node)))
    }

    pub(super) fn write_register(&mut self, array: ArrayId, ty: &Type, value: Value) -> Outcome {
        if !ty.is_pointer() {
            let node = self.node_of(&value, Scalar::of(ty))?;
            self.store_element(&Address::start(array), Scalar::of(ty), node)?;
        }
        self.state.values.insert(array, Binding { value: Rc::new(value), only_on: None });
        Ok(())
    }

    pub(super) fn load(&mut self, place: &Place) -> Outcome<Value> {
        if place.volatile {
            return self.unsupported("a volatile object is read");
        } else if let Some(variable) = self.register(place) {
            let array = self.variable_array(variable)?;
            return self.read_register(array, &place.ty);
        }
        let pointer = self.address(place)?;
        if !place.ty.is_scalar() {
            // A record's value is copied by whatever takes it.
            return Ok(Value::Pointer(pointer));
        } else if place.ty.is_pointer() {
            return self.load_pointer(&pointer).map(Value::Pointer);
        }
        let is_named = matches!(place.kind, PlaceKind::Global(_) | PlaceKind::Field(..));
        if let (true, [(_, Some(address))]) = (is_named, &pointer[..])
            && let Some(value) = self.steady_value(address, place)?
        {
            return Ok(value);
        }
        let node = self.load_scalar(&pointer, Scalar::of(&place.ty))?;
        Ok(self.value_of(node))
    }

    pub(super) fn store(&mut self, place: &Place, value: Value) -> Outcome {
        if place.volatile {
            return self.unsupported("a volatile object is written");
        } else if let Some(variable) = self.register(place) {
            let array = self.variable_array(variable)?;
            return self.write_register(array, &place.ty, value);
        }
        let pointer = self.address(place)?;
        self.store_value(&pointer, &place.ty, value)
    }

    pub(super) fn store_value(&mut self, pointer: &Pointer, ty: &Type, value: Value) -> Outcome {
        match value {
            Value::Pointer(source) if !ty.is_scalar() => {
                self.copy_object(pointer, Some(&source), ty)
            }
            _ => {
                let node = self.node_of(&value, Scalar::of(ty))?;
                self.store_scalar(pointer, Scalar::of(ty), node)
            }
        }
    }

    /// Does something with each address that a pointer may hold, in the region where it does.
    fn through<T>(
        &mut self,
        pointer: &Pointer,
        mut work: impl FnMut(&mut Self, &Address) -> Outcome<T>,
    ) -> Outcome<Cases<T>> {
        let (mut results, pointer) = (Vec::new(), self.pruned(pointer.clone())?);
        for (set, address) in &pointer {
            let Some(address) = address else {
                let set = meet(self.domain(), set)?;
                self.hazard(set, Severity::Certain, "a null pointer is followed");
                continue;
            };
            let entry = self.state.region;
            if pointer.len() > 1 {
                self.state.region = self.narrowed(&Condition::Set(set.clone()), true)?.region;
            }
            self.check_access(address)?;
            results.push((set.clone(), work(self, address)?));
            self.state.region = entry;
        }
        Ok(results)
    }

    pub(super) fn load_scalar(&mut self, pointer: &Pointer, ty: Scalar) -> Outcome<NodeId> {
        let cases = self.through(pointer, |this, address| {
            let node = match this.irregular_offset(address)? {
                Some(offset) => {
                    let whole = this.load_element(&Address::start(address.array), Scalar::State)?;
                    let whole = this.on_path(whole);
                    this.op(Op::named("element"), ty, [vec![whole], offset].concat())
                }
                None => this.load_element(address, ty)?,
            };
            Ok(this.on_path(node))
        })?;
        self.cases(cases, ty)
    }

    pub(super) fn store_scalar(&mut self, pointer: &Pointer, ty: Scalar, node: NodeId) -> Outcome {
        self.through(pointer, |this, address| {
            this.check_writable(address.array)?;
            let Some(offset) = this.irregular_offset(address)? else {
                return this.store_element(address, ty, node);
            };
            let start = Address::start(address.array);
            let whole = this.load_element(&start, Scalar::State)?;
            let operands = [vec![this.on_path(whole), node], offset].concat();
            let updated = this.op(Op::named(&format!("with {ty:?}")), Scalar::State, operands);
            this.store_element(&start, Scalar::State, updated)
        })?;
        Ok(())
    }

    /// An array with any subscript that is not affine is one value, which each store replaces.
    fn irregular_offset(&mut self, address: &Address) -> Outcome<Option<Vec<NodeId>>> {
        let array = &self.model.arrays[address.array];
        if !array.is_whole {
            if address.indirect.is_some() {
                self.hints.irregular.insert(array.key.clone());
                return Err(Stop::Restart);
            }
            return Ok(None);
        }
        let mut nodes = Vec::from_iter(address.indirect);
        for offset in address.rows.iter().chain([&address.offset]) {
            nodes.push(self.polynomial_node(offset)?);
        }
        Ok(Some(nodes))
    }

    fn load_pointer(&mut self, pointer: &Pointer) -> Outcome<Pointer> {
        self.through(pointer, |this, address| this.row_behind(address).map(Some))
    }

    pub(super) fn add_access(
        &mut self,
        address: &Address,
        ty: Scalar,
        value: Option<NodeId>,
    ) -> AccessId {
        let access = self.model.accesses.push(Access {
            address: address.clone(),
            ty,
            region: self.state.region,
            position: self.model.blocks[self.block()].items.len(),
            value,
            is_certain: self.state.path.is_empty(),
            place: self.place(),
            subscripts: Vec::new(),
        });
        self.model.live.push(access);
        access
    }

    /// Whether the current region lies within that one.
    pub(super) fn is_in(&self, region: RegionId) -> bool {
        let outward = |&region: &RegionId| self.model.regions[region].parent;
        std::iter::successors(Some(self.state.region), outward).any(|own| own == region)
    }

    /// What the element holds, whichever conditions on data do.
    pub(super) fn load_element(&mut self, address: &Address, ty: Scalar) -> Outcome<NodeId> {
        let is_it = |it: &&Known| it.address == *address && it.ty == ty && self.is_in(it.region);
        if let Some(known) = self.known.iter().rev().find(is_it) {
            return Ok(known.node);
        }
        let (access, region) = (self.add_access(address, ty, None), self.state.region);
        let node = self.model.add_node(Kind::Load(access), ty, region, self.place());
        self.known.push(Known { address: address.clone(), ty, region, node });
        Ok(node)
    }

    pub(super) fn store_element(
        &mut self,
        address: &Address,
        ty: Scalar,
        mut node: NodeId,
    ) -> Outcome {
        self.model.nodes[node].is_stored = true;
        // The conditions under which an object was created hold wherever it is used.
        let held = self.objects.path_lengths.get(&address.array).copied().unwrap_or(0);
        let guards = self.state.path[held.min(self.state.path.len())..].to_vec();
        if !guards.is_empty() {
            let (guard, old) = (self.conjunction(&guards)?, self.load_element(address, ty)?);
            node = self.select(guard, node, old, ty)?;
            self.model.nodes[node].is_stored = true;
        }
        let (access, block) = (self.add_access(address, ty, Some(node)), self.block());
        self.model.blocks[block].items.push(Item::Store(access));
        let symbols = &self.model.symbols;
        self.known.retain(|Known { address: other, .. }| {
            let distance = || symbols.with_constants(&other.offset.minus(&address.offset));
            other.array != address.array
                || other.rows == address.rows
                    && distance().as_constant().is_some_and(|bytes| !bytes.is_zero())
        });
        self.known.push(Known { address: address.clone(), ty, region: self.state.region, node });
        Ok(())
    }
}
