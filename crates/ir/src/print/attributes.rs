//! What plain C99 cannot say: alignment, aliasing, thread-local storage, visibility and rounding.

use super::uses::Uses;
use super::{Listing, Printer};
use crate::{Field, Place, PlaceKind, Record, SymbolAttributes};

/// Reads or writes a place without the rules of its type.
pub(super) const LOOSE: &str = "SCOPLAB_LOOSE";

pub(super) const UNUSED: &str = "__attribute__((unused)) ";

/// gcc ignores the standard's pragma.
const NO_CONTRACTION: &str = "\
#if defined __GNUC__ && !defined __clang__
#pragma GCC optimize(\"fp-contract=off\")
#else
#pragma STDC FP_CONTRACT OFF
#endif";

/// This and the others end in a space, unless they are empty.
pub(super) fn aligned(alignment: Option<u64>) -> String {
    alignment.map(|bytes| format!("__attribute__((aligned({bytes}))) ")).unwrap_or_default()
}

/// Comes right after the storage class.
pub(super) fn of_symbol(attributes: SymbolAttributes) -> String {
    let mut text = if attributes.thread_local { "__thread " } else { "" }.to_string();
    if let Some(visibility) = attributes.visibility {
        text += &format!("__attribute__((visibility(\"{}\"))) ", visibility.name());
    }
    text + &aligned(attributes.alignment)
}

impl Printer<'_> {
    fn field_alignment(&self, field: &Field) -> u64 {
        field.alignment.unwrap_or_else(|| field.ty.alignment(&self.program.records))
    }

    pub(super) fn field_attributes(&self, field: &Field) -> String {
        let is_lowered = self.field_alignment(field) < field.ty.alignment(&self.program.records);
        format!(
            "{}{}",
            if is_lowered { "__attribute__((packed)) " } else { "" },
            aligned(field.alignment)
        )
    }

    pub(super) fn record_attributes(&self, record: &Record) -> String {
        let fields = record.fields.iter().filter(|field| !field.ends_unit);
        let of_fields = fields.map(|field| self.field_alignment(field)).max();
        aligned(Some(record.alignment).filter(|&own| own > of_fields.unwrap_or(1)))
    }

    /// Whether a pointer leads to it through one of the program's loose types.
    pub(super) fn is_loose(&self, place: &Place) -> bool {
        let mut path = std::iter::successors(Some(place), |place| match &place.kind {
            PlaceKind::Element(base, _) | PlaceKind::Field(base, _) => Some(base),
            _ => None,
        });
        matches!(place.root().kind, PlaceKind::Pointee(..))
            && path.any(|part| self.program.loose_types.iter().any(|ty| ty.is_compatible(&part.ty)))
    }

    pub(super) fn directives(&self, uses: &Uses) -> Listing {
        let mut listing = Listing::default();
        if uses.is_strict {
            listing.push(None, NO_CONTRACTION);
        }
        if !self.program.loose_types.is_empty() {
            // clang heeds these attributes only in a typedef.
            let ty = "typedef __typeof__(x) __loose __attribute__((may_alias, aligned(1)));";
            listing.push(None, &format!("#define {LOOSE}(x) (*({{ {ty} (__loose *)&(x); }}))"));
        }
        listing
    }
}
