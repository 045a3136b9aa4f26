//! Alignment and `may_alias`, on types and on what is declared.

use scoplab_ir::Type;

use super::{CType, Kind};
use crate::ast::Attributes;
use crate::limits::MAX_ALIGNMENT;
use crate::lower::Lowerer;
use crate::report::Result;

impl Lowerer<'_> {
    /// What it would have without the attributes of typedefs.
    pub(in crate::lower) fn natural_alignment(&self, ty: &CType) -> u64 {
        ty.to_ir().alignment(&self.linker.program.records)
    }

    pub(in crate::lower) fn type_alignment(&self, ty: &CType) -> u64 {
        match (ty.alignment, &ty.kind) {
            (Some(own), _) => own,
            (None, Kind::Array(element, _)) => self.type_alignment(element),
            (None, _) => self.natural_alignment(ty),
        }
    }

    /// The strictest that the attributes name. As C says, 0 asks for nothing.
    pub(in crate::lower) fn asked_alignment(
        &mut self,
        attributes: &Attributes,
    ) -> Result<Option<u64>> {
        let mut strictest = None;
        for asked in &attributes.alignments {
            match u64::try_from(self.integer_constant(asked)?) {
                Ok(0) => {}
                Ok(bytes @ ..=MAX_ALIGNMENT) if bytes.is_power_of_two() => {
                    strictest = strictest.max(Some(bytes));
                }
                _ => {
                    let message = format!("an alignment is a power of two, up to {MAX_ALIGNMENT}");
                    return Err(self.report.error(asked.span, message));
                }
            }
        }
        Ok(strictest)
    }

    /// That of a variable or a member, which its own attributes can only raise.
    fn object_alignment(&mut self, ty: &CType, attributes: &Attributes) -> Result<u64> {
        if attributes.may_alias {
            self.loosen(ty);
        }
        Ok(self.type_alignment(ty).max(self.asked_alignment(attributes)?.unwrap_or(1)))
    }

    /// A `packed` member has just what it asks for.
    pub(super) fn member_alignment(&mut self, ty: &CType, attributes: &Attributes) -> Result<u64> {
        match attributes.packed {
            Some(_) => Ok(self.asked_alignment(attributes)?.unwrap_or(1)),
            None => self.object_alignment(ty, attributes),
        }
    }

    /// That of a variable, where it is more than the program's type has.
    pub(in crate::lower) fn extra_alignment(
        &mut self,
        ty: &CType,
        attributes: &Attributes,
    ) -> Result<Option<u64>> {
        let alignment = self.object_alignment(ty, attributes)?;
        Ok((alignment > self.natural_alignment(ty)).then_some(alignment))
    }

    /// A type as a typedef or a cast names it. Here `aligned` may also lower the alignment.
    pub(in crate::lower) fn with_attributes(
        &mut self,
        ty: CType,
        attributes: &Attributes,
    ) -> Result<CType> {
        let alignment = self.asked_alignment(attributes)?;
        if attributes.may_alias || alignment.is_some_and(|it| it < self.natural_alignment(&ty)) {
            self.loosen(&ty);
        }
        Ok(CType { alignment: alignment.or(ty.alignment), ..ty })
    }

    pub(super) fn loosen(&mut self, ty: &CType) {
        let mut ty = ty.to_ir();
        while let Type::Array(element, _) = &ty {
            ty = Type::clone(element);
        }
        if !self.linker.program.loose_types.contains(&ty) {
            self.linker.program.loose_types.push(ty);
        }
    }
}
