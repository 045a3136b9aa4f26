//! Matrices as tables of row pointers. While a table stays as it is and its rows lie apart, `A[i][j]`
//! is an element of an array with two dimensions, as if the rows lay in one block.

use scoplab_ir::{Expr, Place, Type};

use super::{At, Builder, Outcome, ReadSite};
use crate::code::Reference;
use crate::symbolic::{Address, Index, Number, Object, Step, Table};

impl<'a> Builder<'a> {
    /// The address that a pointer holds which is loaded from `entry`, and is no invariant.
    pub(super) fn row(
        &mut self,
        pointer: &'a Expr,
        entry: &'a Place,
        at: &At,
    ) -> Outcome<'a, Option<Address>> {
        let options = self.function.options;
        let changes = !options.invariant_loads || self.clobbered.contains(&ReadSite::Place(entry));
        if at.cautious || changes && !(at.computes && options.approximate_subscripts) {
            return Ok(None);
        }
        let Some(mut address) = self.attempt(|this| this.access(entry, at))? else {
            return Ok(None);
        };
        if self.tracked_type(&address.object).is_some() {
            return Ok(None);
        }
        let changes = changes || matches!(&address.object, Object::Rows(table) if table.changes);
        let table = Table { object: address.object.clone(), fields: address.fields(), changes };
        let (object, stride) = (Object::Rows(Box::new(table)), self.pointee_size(pointer, at)?);
        if changes {
            // Each instance loads it anew, and gets somewhere among the rows.
            let row = Expr::load(self.reference(address, entry, at)).cast(Type::LONG);
            let path = vec![Step::Index { stride, index: Index::Computed(Box::new(row), None) }];
            self.record.approximations.push(pointer.span);
            return Ok(Some(Address { object, path, is_natural: false }));
        }
        let read = Reference::new(address.clone(), pointer.ty.clone(), entry.span);
        self.add_early_read(Reference { conditional: at.conditional, ..read }, Some(entry), at)
            .is_row = true;
        let first = Step::Index { stride, index: Index::Known(Number::constant(0)) };
        address.path.extend([Step::Row(pointer.ty.clone()), first]);
        Ok(Some(Address { object, ..address }))
    }
}
