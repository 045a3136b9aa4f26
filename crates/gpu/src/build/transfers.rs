//! The transfers around all the kernels of a SCoP.
//!
//! The host stores only to the elements that the source writes. What lies between them may belong
//! to another array, or to another thread.

use scoplab_ir::{Block, CompareOp, Expr, Place, Statement, Type};
use scoplab_polyhedral::ast::{Location, Storage};
use scoplab_polyhedral::generate::{Purpose, generate_for};
use scoplab_polyhedral::model::{ArrayId, Model};
use scoplab_polyhedral::tree::ScheduleTree;
use scoplab_presburger::{Aff, Set};

use super::arrays::{Arrays, Buffer, Buffered, Upload};
use super::footprint::{Stretch, holes};
use super::{Builder, Built};
use crate::ir::{self, advanced, compared, minus};
use crate::{Download, Runtime, Transfer};

impl Builder<'_, '_> {
    pub(super) fn uploads(&mut self, arrays: &Arrays) -> Built<Block> {
        let mut block = Vec::new();
        for buffered in &arrays.buffered {
            let stretch = match &buffered.upload {
                Upload::Nothing => continue,
                Upload::Everything => buffered.stretch.clone(),
                Upload::Part(elements) => self.part(buffered.array, elements, &mut block)?,
            };
            let [on_gpu, bytes] =
                self.in_buffer(&arrays.buffers[buffered.buffer], buffered, &stretch);
            let on_host = advanced(self.host_pointer(buffered.array), stretch.first);
            block.push(self.runtime(Runtime::Upload, vec![on_gpu, on_host, bytes]));
        }
        for marks in arrays.buffers.iter().filter_map(|it| Some(&arrays.buffers[it.marks?])) {
            let arguments =
                vec![self.read(marks.variable), self.bytes(marks, marks.length.clone())];
            block.push(self.runtime(Runtime::Clear, arguments));
        }
        Ok(block)
    }

    pub(super) fn downloads(&mut self, arrays: &Arrays) -> Built<(Block, Vec<Transfer>)> {
        let (mut block, mut transfers) = (Vec::new(), Vec::new());
        for buffered in &arrays.buffered {
            let download = match &buffered.download {
                None => Download::None,
                Some(written) => self.download(arrays, buffered, written.as_ref(), &mut block)?,
            };
            let upload = !matches!(buffered.upload, Upload::Nothing);
            transfers.push(Transfer {
                array: self.model[buffered.array].name.clone(),
                upload,
                download,
            });
        }
        Ok((block, transfers))
    }

    fn download(
        &mut self,
        arrays: &Arrays,
        buffered: &Buffered,
        written: Option<&Set>,
        block: &mut Block,
    ) -> Built<Download> {
        let (array, buffer) = (buffered.array, &arrays.buffers[buffered.buffer]);
        let stretch = match written {
            Some(written) if !buffered.is_all_written => self.part(array, written, block)?,
            _ => buffered.stretch.clone(),
        };
        let (Some(written), false) = (written, buffered.is_marked) else {
            let copying = self.copy_marked(arrays, buffered, &stretch)?;
            block.push(ir::scope(copying, self.span));
            return Ok(Download::Marked);
        };
        let has_holes = match self.scop.is_in_record(array) {
            true => self.int(1),
            false => self.holds(&holes(&self.model, array, written)?)?,
        };
        let [on_gpu, bytes] = self.in_buffer(buffer, buffered, &stretch);
        let on_host = advanced(self.host_pointer(array), stretch.first.clone());
        let whole = vec![self.runtime(Runtime::Download, vec![on_host, on_gpu, bytes])];
        if has_holes.as_int() == Some(0) {
            block.extend(whole);
            return Ok(Download::Whole);
        }
        let copying =
            vec![ir::scope(self.copy_elements(buffer, buffered, &stretch, written)?, self.span)];
        block.extend(ir::otherwise(has_holes, copying, whole));
        Ok(Download::Elements)
    }

    fn part(&mut self, array: ArrayId, elements: &Set, block: &mut Block) -> Built<Stretch> {
        let mut setup = Vec::new();
        let stretch = self.stretch(array, std::slice::from_ref(elements), [block, &mut setup])?;
        block.extend(setup);
        Ok(stretch)
    }

    fn host_place(&self, array: ArrayId, subscripts: Vec<Aff>) -> Place {
        self.site.place(&Location { storage: Storage::Array(array), subscripts }, self.span)
    }

    /// At the element whose subscripts are all 0.
    fn host_pointer(&self, array: ArrayId) -> Expr {
        Expr::address(self.host_place(array, vec![Aff::default(); self.model[array].extents.len()]))
    }

    /// The address of a stretch, and its bytes.
    fn in_buffer(&mut self, buffer: &Buffer, buffered: &Buffered, stretch: &Stretch) -> [Expr; 2] {
        let start = self.read(buffer.variable).cast(buffer.element.clone().pointer_to());
        let offset = match stretch.first == buffered.origin {
            true => self.long(0),
            false => minus(stretch.first.clone(), buffered.origin.clone()),
        };
        [advanced(start, offset), self.bytes(buffer, stretch.length())]
    }

    /// Fetches a stretch. Gives a pointer to the copy, and the statement that discards it.
    fn fetch(
        &mut self,
        buffer: &Buffer,
        buffered: &Buffered,
        stretch: &Stretch,
        block: &mut Block,
    ) -> (Expr, Statement) {
        let copy = self.declare(block, &format!("{}_copy", buffer.name), Type::Void.pointer_to());
        let arguments = self.in_buffer(buffer, buffered, stretch).into();
        block.push(self.runtime_into(Some(copy), Runtime::Fetch, arguments));
        let discard = self.runtime(Runtime::Discard, vec![self.read(copy)]);
        (self.read(copy).cast(buffer.element.clone().pointer_to()), discard)
    }

    fn copy_elements(
        &mut self,
        buffer: &Buffer,
        buffered: &Buffered,
        stretch: &Stretch,
        written: &Set,
    ) -> Built<Block> {
        let (array, mut block) = (buffered.array, Vec::new());
        let (copy, discard) = self.fetch(buffer, buffered, stretch, &mut block);
        let model =
            Model { context: self.model.context.clone(), ..Model::of_domains([written.clone()]) };
        let (loops, strides) =
            (generate_for(&model, &ScheduleTree::Leaf, Purpose::Gpu)?, self.site.strides(array));
        block.extend(self.nodes(&loops, &loops.body, &mut |this, element| {
            let subscripts = element.iterators.iter().map(|aff| this.aff(aff)).collect();
            let value = at(&copy, minus(this.offset(subscripts, &strides), stretch.first.clone()));
            Ok(vec![Statement::assign(
                this.host_place(array, element.iterators.clone()),
                Expr::load(value),
            )])
        })?);
        block.push(discard);
        Ok(block)
    }

    fn copy_marked(
        &mut self,
        arrays: &Arrays,
        buffered: &Buffered,
        stretch: &Stretch,
    ) -> Built<Block> {
        let (buffer, mut block) = (&arrays.buffers[buffered.buffer], Vec::new());
        let marks = &arrays.buffers[buffer.marks.expect("a marked array has a buffer of marks")];
        let [(copy, discard), (marks, discard_marks)] =
            [buffer, marks].map(|it| self.fetch(it, buffered, stretch, &mut block));
        let bounds = [self.long(0), stretch.length()];
        let induction = self.induction("element", &bounds, 1)?;
        let target = at(
            &self.host_pointer(buffered.array),
            ir::plus(stretch.first.clone(), self.read(induction)),
        );
        let [value, mark] = [copy, marks].map(|it| Expr::load(at(&it, self.read(induction))));
        let body = ir::when(
            compared(CompareOp::NotEqual, mark, 0),
            vec![Statement::assign(target, value)],
        );
        block.extend([self.counted(induction, bounds, 1, false, body), discard, discard_marks]);
        Ok(block)
    }
}

fn at(pointer: &Expr, index: Expr) -> Place {
    Place::pointee(pointer.clone(), index).expect("a copy is a pointer")
}
