use crate::{low::*, optimize::Copier};
pub(crate) fn vectorize<'a>(_: &mut Copier<'a>, _: &'a Loop) -> Option<Vec<Value>> {
    None
}
