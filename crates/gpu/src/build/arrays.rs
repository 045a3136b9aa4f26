//! Decides where each array lives on the GPU, and allocates the buffers.

use std::collections::BTreeSet;

use scoplab_ir::{BinaryOp, Block, CompareOp, Expr, ExprKind, IntType, Type, VarId};
use scoplab_lean::LeanCollect;
use scoplab_polyhedral::dependences::{Dataflow, Dependences};
use scoplab_polyhedral::model::{AccessId, ArrayId, Model};
use scoplab_presburger::{Aff, Constraint, Error, Name, Set};

use super::footprint::{Stretch, bounding_box, device_model, live_in, overlapping_rows, touched};
use super::kernel::private_temporaries;
use super::{Builder, Built};
use crate::ir::{self, binary, compared, minus, plus};
use crate::plan::{Launch, Plan, filter_of, launches};
use crate::{Refusal, Runtime};

pub struct Arrays {
    pub buffered: Vec<Buffered>,
    pub buffers: Vec<Buffer>,
    /// Scalars that kernels only read.
    pub by_value: Vec<ArrayId>,
    /// Temporaries of which each thread has its own.
    pub private: BTreeSet<ArrayId>,
    /// For each reduction with a second stage, in order: the result of each workgroup.
    pub partials: Vec<usize>,
    pub declarations: Block,
    /// On the parameters, for the stretches to be right.
    pub condition: Expr,
    pub setup: Block,
    pub ready: Expr,
}

/// An array in global memory.
pub struct Buffered {
    pub array: ArrayId,
    pub stretch: Stretch,
    /// Those of a temporary, which has no layout on the host.
    pub strides: Option<Vec<Expr>>,
    /// A position in [`Arrays::buffers`].
    pub buffer: usize,
    /// The offset of the element that would be the buffer's first.
    pub origin: Expr,
    pub upload: Upload,
    /// The elements that the host needs back, or `None` for any of the stretch.
    pub download: Option<Option<Set>>,
    /// Data decide which are written, so kernels mark them.
    pub is_marked: bool,
    /// No element is only read.
    pub is_all_written: bool,
}

pub enum Upload {
    Nothing,
    Everything,
    Part(Set),
}

pub struct Buffer {
    pub name: String,
    pub element: Type,
    pub length: Expr,
    /// A `void *` of the host.
    pub variable: VarId,
    /// The buffer with a word for each element of this one, which a store sets.
    pub marks: Option<usize>,
}

impl Builder<'_, '_> {
    pub(super) fn place_arrays(&mut self, plan: &Plan, dependences: &Dependences) -> Built<Arrays> {
        let (launches, device) = (launches(&plan.device), filter_of(&plan.device)?);
        let model = device_model(&self.scop.model, &device)?;
        let later = filter_of(&plan.after)?;
        let (buffered, buffers, by_value, partials, declarations, setup) = Default::default();
        let (condition, ready) = (self.int(1), self.int(1));
        let private = private_temporaries(&self.scop.model, dependences, &launches)?;
        let mut arrays = Arrays {
            buffered,
            buffers,
            by_value,
            private,
            partials,
            declarations,
            condition,
            setup,
            ready,
        };
        let dataflow = Dataflow::new(&model)?;
        for array in model.array_ids() {
            let of_array =
                || model.accesses().filter(|(_, it)| it.array == array).map(|(id, _)| id);
            let accesses: Vec<AccessId> =
                of_array().filter(|id| device.contains_key(&id.statement)).collect();
            let Some(&first) = accesses.first().filter(|_| !arrays.private.contains(&array)) else {
                continue;
            };
            if !self.scop.is_flat(array) {
                let name = self.scop.variable_name(array).unwrap_or(&model[array].name);
                let reason = format!("`{name}` is no array of numbers in one piece of memory");
                return Err(Refusal::at(self.scop.access_span(first), reason));
            }
            let is_written = accesses.iter().any(|&id| model[id].is_write());
            let is_scalar = model[array].extents.is_empty();
            if model[array].temporary {
                let buffered = self.temporary(&model, array, &accesses, &mut arrays)?;
                arrays.buffered.push(buffered);
            } else if is_scalar && !is_written && self.scop.is_variable(array) {
                arrays.by_value.push(array);
            } else {
                let mut buffered = self.mirrored(&model, &dataflow, &accesses, &mut arrays)?;
                if !model[array].live_out && !of_array().any(|id| later.contains_key(&id.statement))
                {
                    (buffered.download, buffered.is_marked) = (None, false);
                }
                arrays.buffered.push(buffered);
            }
        }
        self.assign_buffers(&launches, &mut arrays);
        self.allocate(&mut arrays);
        Ok(arrays)
    }

    fn buffered(&self, array: ArrayId, stretch: Stretch) -> Buffered {
        let (origin, upload) = (stretch.first.clone(), Upload::Nothing);
        Buffered {
            array,
            stretch,
            strides: None,
            buffer: 0,
            origin,
            upload,
            download: None,
            is_marked: false,
            is_all_written: false,
        }
    }

    /// It gets the box around its elements.
    fn temporary(
        &mut self,
        model: &Model,
        array: ArrayId,
        accesses: &[AccessId],
        arrays: &mut Arrays,
    ) -> Built<Buffered> {
        let (mut length, mut strides, mut corner) = (self.long(1), Vec::new(), Vec::new());
        for [start, end] in
            bounding_box(&touched(model, array, accesses)?, &model.context)?.iter().rev()
        {
            strides.insert(0, length.clone());
            corner.insert(0, self.bound(start));
            let extent =
                binary(BinaryOp::Max, minus(self.bound(end), self.bound(start)), self.long(0));
            // Beyond this it is not allocated, and the product must not overflow.
            let most = self.long(self.options.gpu.elements + 1);
            let product = binary(BinaryOp::Min, binary(BinaryOp::Multiply, length, extent), most);
            length = self.kept(arrays, &format!("{}_length", model[array].name), product);
        }
        let first = self.kept(
            arrays,
            &format!("{}_first", model[array].name),
            self.offset(corner, &strides),
        );
        let stretch = Stretch { end: plus(length, first.clone()), first };
        Ok(Buffered { strides: Some(strides), ..self.buffered(array, stretch) })
    }

    /// A constant, or a variable that the set-up gives the value.
    fn kept(&mut self, arrays: &mut Arrays, name: &str, value: Expr) -> Expr {
        if value.as_int().is_some() || value.as_variable().is_some() {
            return value;
        }
        let variable = self.define(&mut arrays.declarations, name, self.long(0));
        arrays.setup.push(self.assign(variable, value));
        self.read(variable)
    }

    /// An array that the host has too.
    fn mirrored(
        &mut self,
        model: &Model,
        dataflow: &Dataflow,
        accesses: &[AccessId],
        arrays: &mut Arrays,
    ) -> Built<Buffered> {
        let array = model[accesses[0]].array;
        let (uncertain, certain): (Vec<_>, Vec<_>) =
            accesses.iter().partition(|&&id| self.scop.depends_on_data(id));
        let (writes, reads): (Vec<_>, Vec<_>) =
            accesses.iter().partition(|&&id| model[id].is_write());
        let (sure, all) = (touched(model, array, &certain)?, touched(model, array, accesses)?);
        let mut stray = None;
        for &id in &uncertain {
            let own = touched(model, array, &[id])?.intersect_params(&model.context)?;
            let is_known = match bounding_box(&own, &model.context) {
                Err(Error::Unbounded) => false,
                found => {
                    found?;
                    // A variable without dimensions is there whatever the data are.
                    let exists = model[array].extents.is_empty() && self.scop.is_variable(array);
                    exists
                        || model[id].is_write() && model[id].subscripts.is_some()
                        || own.is_subset(&sure)?
                }
            };
            stray = stray.or((!is_known).then_some(id));
        }
        let is_marked =
            self.scop.is_spared(array) || writes.iter().any(|id| uncertain.contains(id));
        let is_marked = is_marked && !writes.is_empty();
        if let Some(stray) = stray {
            let length =
                self.site.whole_length(array).ok_or_else(|| self.unknown_footprint(stray))?;
            let whole = Stretch { first: self.long(0), end: self.long(length as i64) };
            let upload = if reads.is_empty() { Upload::Nothing } else { Upload::Everything };
            let download = if is_marked { None } else { Some(touched(model, array, &writes)?) };
            let download = (!writes.is_empty()).then_some(download);
            return Ok(Buffered { upload, download, is_marked, ..self.buffered(array, whole) });
        }
        if writes.is_empty() {
            let parts = self.ordered_parts(model, all, &certain, arrays)?;
            let stretch =
                self.stretch(array, &parts, [&mut arrays.declarations, &mut arrays.setup])?;
            return Ok(Buffered { upload: Upload::Everything, ..self.buffered(array, stretch) });
        }
        let needed = live_in(model, dataflow, array, &reads)?;
        let upload = match needed {
            _ if needed.intersect_params(&model.context)?.is_empty()? => Upload::Nothing,
            _ if all.is_subset(&needed)? => Upload::Everything,
            needed => Upload::Part(needed),
        };
        let written = touched(model, array, &writes)?;
        let is_all_written = all.is_subset(&written)?;
        let stretch = self.stretch(array, &[all], [&mut arrays.declarations, &mut arrays.setup])?;
        Ok(Buffered {
            upload,
            download: Some(Some(written)),
            is_marked,
            is_all_written,
            ..self.buffered(array, stretch)
        })
    }

    /// The elements of an array that is only read, as one set if its rows can be apart, and else as
    /// one for each access. That they are is added to the condition.
    fn ordered_parts(
        &mut self,
        model: &Model,
        all: Set,
        reads: &[AccessId],
        arrays: &mut Arrays,
    ) -> Built<Vec<Set>> {
        let Some(&first) = reads.first() else { return Ok(vec![all]) };
        let array = model[first].array;
        let mut each: Vec<Set> = Vec::new();
        for &read in reads {
            each.push(touched(model, array, &[read])?);
        }
        'choices: for parts in [vec![all], each] {
            let mut tests = vec![arrays.condition.clone()];
            for part in &parts {
                let overlap = overlapping_rows(model, array, part)?;
                let occurs = part.params().intersect_params(&model.context)?;
                if !overlap.is_empty()? && is_typical(&occurs, &overlap)? {
                    continue 'choices;
                }
                tests.push(self.holds(&overlap.complement()?)?);
            }
            arrays.condition = self.all(tests);
            return Ok(parts);
        }
        let reason =
            format!("the subscripts of `{}` run from one row into the next", model[array].name);
        Err(Refusal::at(self.scop.access_span(first), reason))
    }

    /// Each array gets a buffer. If a kernel would then have too many, like arrays share one.
    fn assign_buffers(&mut self, launches: &[&Launch], arrays: &mut Arrays) {
        let count = |launch: &&Launch| {
            let used =
                arrays.buffered.iter().filter(|it| launch.nest.uses_of(it.array).next().is_some());
            used.map(|it| 1 + usize::from(it.is_marked)).sum::<usize>()
                + launch.reductions(&self.model).len()
        };
        let shares = launches.iter().map(count).max() > Some(self.options.gpu.buffers);
        let mut kinds = Vec::new();
        for at in 0..arrays.buffered.len() {
            let Buffered { array, is_marked, ref stretch, .. } = arrays.buffered[at];
            let (stretch, name) = (stretch.clone(), self.model[array].name.clone());
            let is_written = launches.iter().any(|launch| launch.nest.writes(array));
            let kind = (self.element_type(array), is_written, is_marked);
            let Some(buffer) = kinds.iter().position(|other| shares && *other == kind) else {
                arrays.buffered[at].buffer =
                    self.add_buffer(arrays, name, kind.0.clone(), stretch.length());
                kinds.push(kind);
                continue;
            };
            let before = arrays.buffers[buffer].length.clone();
            let origin = self.kept(
                arrays,
                &format!("{name}_origin"),
                minus(stretch.first.clone(), before.clone()),
            );
            let length =
                self.kept(arrays, &format!("{name}_after"), plus(before, stretch.length()));
            (arrays.buffers[buffer].length, arrays.buffers[buffer].name) =
                (length, format!("arrays{buffer}"));
            (arrays.buffered[at].buffer, arrays.buffered[at].origin) = (buffer, origin);
        }
        let marked: BTreeSet<usize> =
            arrays.buffered.iter().filter(|it| it.is_marked).map(|it| it.buffer).lean_collect();
        for buffer in marked {
            let (name, length) = (
                format!("{}_written", arrays.buffers[buffer].name),
                arrays.buffers[buffer].length.clone(),
            );
            arrays.buffers[buffer].marks =
                Some(self.add_buffer(arrays, name, Type::Int(IntType::U32), length));
        }
        for launch in launches.iter().filter(|it| it.candidate.has_second_stage(&it.nest)) {
            for (array, _) in launch.reductions(&self.model) {
                let (name, length) = (
                    format!("{}_partial", self.model[array].name),
                    self.long(launch.candidate.threads()),
                );
                let buffer = self.add_buffer(arrays, name, self.element_type(array), length);
                arrays.partials.push(buffer);
            }
        }
    }

    fn add_buffer(
        &mut self,
        arrays: &mut Arrays,
        name: String,
        element: Type,
        length: Expr,
    ) -> usize {
        let null = Expr::new(ExprKind::Int(0), Type::Void.pointer_to(), self.span);
        let variable = self.define(&mut arrays.declarations, &name, null);
        arrays.buffers.push(Buffer { name, element, length, variable, marks: None });
        arrays.buffers.len() - 1
    }

    fn allocate(&mut self, arrays: &mut Arrays) {
        let (most, mut fits) = (self.options.gpu.elements, Vec::new());
        for Buffered { stretch, .. } in &arrays.buffered {
            fits.push(compared(CompareOp::GreaterEqual, stretch.first.clone(), -most));
            fits.push(compared(CompareOp::LessEqual, stretch.end.clone(), most));
        }
        let (mut calls, mut given) = (Vec::new(), Vec::new());
        for buffer in &arrays.buffers {
            let test = compared(CompareOp::LessEqual, buffer.length.clone(), most);
            fits.extend((!fits.contains(&test)).then_some(test));
            self.site.body().variables[buffer.variable].name = format!("{}_gpu", buffer.name);
            let bytes = self.bytes(buffer, buffer.length.clone());
            calls.push(self.runtime_into(Some(buffer.variable), Runtime::Allocate, vec![bytes]));
            let pointer = self.read(buffer.variable);
            let null = Expr::new(ExprKind::Int(0), pointer.ty.clone(), self.span);
            given.push(Expr::compare(CompareOp::NotEqual, pointer, null));
        }
        let ready = self.define(&mut arrays.declarations, "on_gpu", self.int(0));
        arrays.ready = self.read(ready);
        calls.push(self.assign(ready, self.all(given)));
        calls.extend(ir::when(
            compared(CompareOp::Equal, self.read(ready), 0),
            self.releases(arrays),
        ));
        arrays.setup.extend(ir::when(self.all(fits), calls));
    }

    pub(super) fn bytes(&mut self, buffer: &Buffer, elements: Expr) -> Expr {
        ir::times(elements, buffer.element.size(&self.site.program().records).0 as i64)
    }

    pub(super) fn releases(&mut self, arrays: &Arrays) -> Block {
        let release = |it: &Buffer| self.runtime(Runtime::Release, vec![self.read(it.variable)]);
        arrays.buffers.iter().map(release).collect()
    }
}

/// Whether a condition holds wherever a set has elements and its parameters are not tiny.
fn is_typical(occurs: &Set, condition: &Set) -> Built<bool> {
    let at_least =
        |set: Set, name: &Name| set.constrain(&Constraint::non_negative(Aff::parameter(name) - 8));
    let large = occurs.parameters().iter().fold(occurs.clone(), at_least);
    Ok(if large.is_empty()? { occurs.is_subset(condition)? } else { large.is_subset(condition)? })
}
