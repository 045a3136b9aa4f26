//! The arrays that variables, globals and pointers stand for, and their lifetimes.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use scoplab_ir::{GlobalId, Initializer, Place, VarId};
use scoplab_presburger::{Aff, Name, Set};

use super::expressions::Pointer;
use super::integers::map;
use super::{Extractor, Outcome, Stop, Value, as_constant, constant};
use crate::model::{
    Address, Array, ArrayId, Constant, Hazard, Index, NodeId, Op, RegionId, Scalar, Severity,
    Storage,
};
use crate::polynomial::Polynomial;
use crate::sets::{meet, overlap};
use crate::{Obstacle, Proviso, Side};

/// The state of all that lies outside the function: its output, and what other functions keep.
pub const WORLD: &str = "the calls of other functions";

#[derive(Default)]
pub struct Objects {
    shared: BTreeMap<Name, ArrayId>,
    globals: BTreeMap<(Side, GlobalId), ArrayId>,
    /// The arrays behind the pointers in an array, by their offset where there is one pointer.
    rows: BTreeMap<(ArrayId, Option<Polynomial>), ArrayId>,
    /// The conditions on data that held when each private array was created.
    pub path_lengths: BTreeMap<ArrayId, usize>,
    /// Blocks from `malloc` and the like, with the last statement that made each.
    pub allocated: BTreeSet<ArrayId>,
    /// Blocks from functions that are not defined, which may look at them until they are freed.
    pub foreign: BTreeSet<ArrayId>,
    pub freed: Vec<(ArrayId, RegionId)>,
    /// The part of a block that starts at an aligned address, and that block.
    aligned: BTreeMap<ArrayId, ArrayId>,
    /// Local variables whose block has ended.
    pub ended: BTreeSet<ArrayId>,
    /// Globals and fields that were taken for parameters, by their offset and size.
    steady: BTreeSet<(ArrayId, Polynomial, u64)>,
    null_flags: BTreeMap<ArrayId, Set>,
    pub compared: BTreeSet<ArrayId>,
    pub foreign_call: Option<crate::Place>,
}

impl Extractor<'_> {
    fn add_array(&mut self, name: Name, place: Option<crate::Place>, storage: Storage) -> ArrayId {
        let key = (name, place);
        let is_whole = self.hints.irregular.contains(&key);
        let sizes = [None, None];
        self.model.arrays.push(Array {
            key,
            storage,
            sizes,
            is_size_a_hint: false,
            is_whole,
            is_fresh: false,
            unit: 1,
            rows: Vec::new(),
        })
    }

    pub(super) fn shared_array(&mut self, name: Name) -> ArrayId {
        if let Some(&known) = self.objects.shared.get(&name) {
            return known;
        }
        let array = self.add_array(name.clone(), None, Storage::Shared);
        self.objects.shared.insert(name, array);
        array
    }

    pub(super) fn parameter_array(&mut self, name: Name) -> ArrayId {
        if self.interface.is_temporary(&name) {
            return self.private_array(&name, None, false);
        }
        let array = self.shared_array(name);
        self.model.arrays[array].is_size_a_hint = true;
        array
    }

    pub(super) fn private_array(
        &mut self,
        name: &str,
        size: Option<Index>,
        is_zeroed: bool,
    ) -> ArrayId {
        let storage = Storage::Private { block: self.block(), is_zeroed };
        let array = self.add_array(name.into(), Some(self.place()), storage);
        self.model.arrays[array].sizes[self.side.index()] = size;
        self.model.arrays[array].is_fresh = true;
        self.objects.path_lengths.insert(array, self.state.path.len());
        array
    }

    pub(super) fn declare(&mut self, variable: VarId) -> Outcome<ArrayId> {
        let declared = &self.frame().body.variables[variable];
        self.span = declared.span;
        let is_register = self.register(&self.frame().body.place(variable, self.span)).is_some();
        let size = if is_register { None } else { self.size_of(&declared.ty)? };
        if size.is_none() && !is_register {
            return self.unsupported(format!("the length of `{}` depends on data", declared.name));
        }
        let array = self.private_array(&declared.name, size, false);
        self.frames.last_mut().expect("inside a call").variables.insert(variable, array);
        Ok(array)
    }

    pub(super) fn variable_array(&mut self, variable: VarId) -> Outcome<ArrayId> {
        match self.frame().variables.get(&variable) {
            Some(&array) => Ok(array),
            None => self.unsupported("a jump passes the declaration of this variable"),
        }
    }

    pub(super) fn global_array(&mut self, id: GlobalId) -> Outcome<ArrayId> {
        if let Some(&known) = self.objects.globals.get(&(self.side, id)) {
            return Ok(known);
        }
        let (program, side) = (self.program(), self.side);
        let global = &program.globals[id];
        let array = if let Some(table) = self.table(id) {
            let storage = Storage::Table(Rc::new(table));
            let known = self.model.arrays.iter().find(|(_, array)| array.storage == storage);
            match known.map(|(id, _)| id) {
                Some(known) => known,
                None => self.add_array(format!("::{}", global.name).into(), None, storage),
            }
        } else if self.interface.is_shared(side, id) {
            self.shared_array(self.interface.global_name(&global.name))
        } else {
            let block = self.model.roots[side.index()];
            let place = Some(crate::Place { side, span: global.span });
            let storage = Storage::Private { block, is_zeroed: false };
            self.add_array(global.name.as_str().into(), place, storage)
        };
        let size = global.ty.fixed_size(&program.records).filter(|&size| size > 0);
        self.model.arrays[array].sizes[side.index()] = size.map(constant);
        self.objects.globals.insert((side, id), array);
        Ok(array)
    }

    /// The numbers in a global that nothing changes.
    fn table(&self, id: GlobalId) -> Option<BTreeMap<u64, Constant>> {
        let (program, global) = (self.program(), &self.program().globals[id]);
        let initializer =
            global.initializer.as_ref().filter(|_| self.interface.is_constant(self.side, id))?;
        let (mut table, mut are_numbers) = (BTreeMap::new(), true);
        initializer.for_each_leaf(&global.ty, 0, &program.records, &mut |offset, ty, leaf| {
            match leaf {
                Initializer::Int(value) if !ty.is_pointer() => {
                    table.insert(offset, Constant::Integer(*value, Scalar::of(ty)));
                }
                Initializer::Float(value) => {
                    table.insert(offset, Constant::Real(value.to_bits(), Scalar::of(ty)));
                }
                Initializer::Bytes(bytes) => {
                    let ty = Scalar::of(ty.element().unwrap_or(ty));
                    let Scalar::Int(int) = ty else { return };
                    for (offset, &byte) in (offset..).zip(bytes) {
                        table.insert(offset, Constant::Integer(int.convert(byte.into()), ty));
                    }
                }
                _ => are_numbers = false,
            }
        });
        are_numbers.then_some(table)
    }

    /// A global or a field that keeps its value during the call: a constant, or a further parameter.
    pub(super) fn steady_value(
        &mut self,
        address: &Address,
        place: &Place,
    ) -> Outcome<Option<Value>> {
        let (array, ty) = (&self.model.arrays[address.array], Scalar::of(&place.ty));
        let Some(offset) = address.offset.as_constant().and_then(|it| it.to_i64()) else {
            return Ok(None);
        };
        if !address.rows.is_empty() || address.indirect.is_some() {
            return Ok(None);
        }
        let Some(name) = (match &array.storage {
            Storage::Table(table) => {
                return Ok(match table.get(&(offset as u64)) {
                    Some(&Constant::Integer(value, own)) if own == ty => {
                        Some(Value::exact(constant(value)))
                    }
                    Some(&Constant::Real(bits, own)) if own == ty => {
                        Some(Value::Data(self.real(f64::from_bits(bits), ty)))
                    }
                    _ => None,
                });
            }
            Storage::Shared if self.hints.mutable.contains(&array.key) => return Ok(None),
            Storage::Shared if !array.is_whole => self.interface.part_name(&array.key.0, offset),
            _ => None,
        }) else {
            return Ok(None);
        };
        let name = Name::from(name);
        self.objects.steady.insert((address.array, address.offset.clone(), ty.bytes()));
        self.add_access(address, ty, None);
        let Scalar::Int(int) = ty else {
            return Ok(Some(Value::Data(self.op(Op::Named(name), ty, Vec::new()))));
        };
        match self.hints.ranges.get(&name) {
            Some(types) => Ok((*types == [int]).then(|| Value::affine(Aff::parameter(&name)))),
            None => {
                self.hints.ranges.insert(name, vec![int]);
                Err(Stop::Restart)
            }
        }
    }

    /// Where the pointer at an address leads: to a row of its own, in an array of such rows.
    pub(super) fn row_behind(&mut self, address: &Address) -> Outcome<Address> {
        let parent = &self.model.arrays[address.array];
        if parent.storage != Storage::Shared || address.indirect.is_some() || parent.is_whole {
            return self.unsupported("a pointer is kept in memory");
        }
        // The fields of one record are arrays of their own, whatever their types.
        let offset = address.offset.as_constant().and_then(|it| it.to_i64());
        let field = offset.and_then(|offset| self.interface.part_name(&parent.key.0, offset));
        let is_field = field.is_some();
        let key = (address.array, is_field.then(|| address.offset.clone()));
        let name = format!("{}[]", field.as_deref().unwrap_or(&parent.key.0));
        let array = match self.objects.rows.get(&key) {
            Some(&known) => known,
            None => self.add_array(name.into(), None, Storage::Shared),
        };
        self.objects.rows.insert(key, array);
        self.add_access(address, Scalar::State, None);
        let rows = address.rows.iter().chain((!is_field).then_some(&address.offset));
        Ok(Address { rows: rows.cloned().collect(), ..Address::start(array) })
    }

    /// For `(char *)block + (-(long)block & 63)`: the aligned part of a block is an array of its own.
    pub(super) fn align(
        &mut self,
        pointer: &Pointer,
        count: NodeId,
        size: &Index,
    ) -> Outcome<Option<Pointer>> {
        let (Some((Op::And, operands)), [(_, Some(address))]) =
            (self.model.op(count), &self.pruned(pointer.clone())?[..])
        else {
            return Ok(None);
        };
        let most = operands.iter().find_map(|&operand| self.as_integer(operand));
        let (block, side) = (address.array, self.side.index());
        let is_fresh = self.objects.allocated.contains(&block)
            && *address == Address::start(block)
            && !self.objects.aligned.values().any(|&known| known == block);
        let (Some(most @ 0..), Some(bytes)) = (most, self.model.arrays[block].sizes[side].clone())
        else {
            return Ok(None);
        };
        if !is_fresh || !self.model.nodes[count].is_address || as_constant(size) != Some(1) {
            return Ok(None);
        }
        let rest = map(&bytes, |bytes| bytes.minus(&Polynomial::constant(most)));
        let name = self.model.name(block).to_owned();
        let array = self.private_array(&name, Some(rest), false);
        self.model.arrays[array].storage = self.model.arrays[block].storage.clone();
        self.objects.aligned.insert(array, block);
        Ok(Some(crate::sets::everywhere(Some(Address::start(array)))))
    }

    /// Where a pointer parameter is null.
    pub(super) fn null_flag(&mut self, array: ArrayId) -> Set {
        let node = self.op(Op::named(&format!("null {}", array.0)), Scalar::INT, Vec::new());
        let flag = self.flag(node);
        self.objects.null_flags.insert(array, flag.clone());
        flag
    }

    pub(super) fn check_access(&mut self, address: &Address) -> Outcome {
        let array = self.objects.aligned.get(&address.array).unwrap_or(&address.array);
        if self.objects.ended.contains(array) {
            self.hazard(
                self.domain().clone(),
                Severity::Certain,
                "a variable is used after its block",
            );
            return Ok(());
        }
        self.check_not_freed(*array)
    }

    pub(super) fn check_not_freed(&mut self, array: ArrayId) -> Outcome {
        for (_, region) in self.objects.freed.clone().into_iter().filter(|it| it.0 == array) {
            if let Some(set) = overlap(self.domain(), &self.model.regions[region].domain)? {
                let message = format!("`{}` is used after it is freed", self.model.name(array));
                self.hazard(set, Severity::Possible, message);
            }
        }
        Ok(())
    }

    pub(super) fn check_writable(&mut self, array: ArrayId) -> Outcome {
        match self.model.arrays[array].storage {
            Storage::Table(_) => self.unsupported("a constant is written"),
            _ => Ok(()),
        }
    }

    /// Checks, once both versions are known, what was taken for granted on the way.
    pub(super) fn check_objects(&mut self) -> Outcome {
        let (model, objects) = (&mut self.model, &self.objects);
        let refuse =
            |message: String, place| Err(Stop::Obstacle(Obstacle { message, places: vec![place] }));
        for access in model.live.iter().map(|&id| &model.accesses[id]) {
            let (id, place) = (access.address.array, access.place);
            let (array, name) = (&model.arrays[id], &model.arrays[id].key.0);
            let may_hit = |(own, offset, bytes): &(ArrayId, Polynomial, u64)| {
                let distance = access.address.offset.minus(offset);
                let is_apart = |it: &scoplab_presburger::Int| {
                    *it >= *bytes as i64 || *it <= -(access.ty.bytes() as i64)
                };
                *own == id && (array.is_whole || !distance.as_constant().is_some_and(is_apart))
            };
            if access.value.is_some() && objects.steady.iter().any(may_hit) {
                self.hints.mutable.insert(array.key.clone());
                return Err(Stop::Restart);
            } else if objects.aligned.values().any(|&block| block == id) {
                return refuse(
                    format!("`{name}` is used both before and after it is aligned"),
                    place,
                );
            } else if objects.foreign.contains(&id) && !objects.freed.iter().any(|it| it.0 == id) {
                return refuse(
                    format!("`{name}` comes from a function that is not defined"),
                    place,
                );
            }
            let is_global = objects.globals.values().any(|&global| global == id);
            if let Some(call) =
                objects.foreign_call.filter(|_| is_global && array.storage == Storage::Shared)
            {
                return refuse(format!("a function that is not defined may use `{name}`"), call);
            }
            if let Some(flag) = objects.null_flags.get(&id) {
                let set = meet(&model.regions[access.region].domain, flag)?;
                let severity =
                    if access.is_certain { Severity::Certain } else { Severity::Possible };
                let message = format!("`{name}` is null");
                model.hazards.push(Hazard { set, severity, place, message });
            }
        }
        for (&(parent, _), &row) in objects.rows.iter().filter(|it| it.0.1.is_none()) {
            if objects.rows.keys().any(|key| key.0 == parent && key.1.is_some()) {
                let message = format!("`{}` is reached in two ways", model.name(row));
                return Err(Stop::Obstacle(Obstacle { message, places: Vec::new() }));
            }
            self.provisos.insert(Proviso::SeparateRows);
        }
        Ok(())
    }

    /// A string that nothing changes, as a value.
    pub(super) fn text_node(&mut self, pointer: &Pointer) -> Option<NodeId> {
        let [(_, Some(address))] = &pointer[..] else { return None };
        let is_table = matches!(self.model.arrays[address.array].storage, Storage::Table(_));
        let offset =
            address.offset.as_constant().filter(|_| is_table && address.indirect.is_none())?;
        let name = format!("text {} {offset}", address.array.0);
        Some(self.op(Op::named(&name), Scalar::State, Vec::new()))
    }
}
