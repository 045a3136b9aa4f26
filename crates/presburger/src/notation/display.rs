//! `Display` for every type, and `Debug` as the same text.

use std::fmt::{self, Debug, Display, Formatter};

use super::names::Names;
use super::print::{Group, braces, condition, groups, head};
use crate::space::Space;
use crate::{
    Aff, Basic, Constraint, Int, Kind, MultiAff, Point, PwAff, PwMultiAff, Relation, Tuple, Union,
};

impl Aff {
    /// The bare expression, `2i + n`, with the tuple's dimension names.
    pub fn to_text(&self, tuple: &Tuple) -> String {
        let mut out = String::new();
        Names::new(&self.parameters(), &Tuple::none(), tuple).write(&mut out, self);
        out
    }
}

/// The bare expression, in dimensions `i0`, `i1` and so on.
impl Display for Aff {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        f.pad(&self.to_text(&Tuple::none()))
    }
}

impl Display for Constraint {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{} {} 0", self.expression, if self.is_equality { "=" } else { ">=" })
    }
}

impl Display for Tuple {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let names = Names::new(&[], &Tuple::none(), self);
        f.pad(&head(&Space::set(self.clone()), &names, &[]))
    }
}

impl Display for Point {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let parameters = self.parameters.iter().map(|(name, value)| format!("{name} = {value}"));
        if !self.parameters.is_empty() {
            write!(f, "[{}] -> ", parameters.collect::<Vec<_>>().join(", "))?;
        }
        let coordinates: Vec<String> = self.coordinates.iter().map(Int::to_string).collect();
        write!(f, "{{ [{}] }}", coordinates.join(", "))
    }
}

impl<K: Kind> Display for Relation<K> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        f.pad(&braces(self.parameters(), &groups(&self.space, self.parts(), self.parameters())))
    }
}

impl<K: Kind> Display for Basic<K> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        Display::fmt(&self.to_relation(), f)
    }
}

impl<K: Kind> Display for Union<K> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let mut all = Space::set(Tuple::none());
        self.iter().for_each(|relation| all.declare(&relation.space.parameters));
        let each = self.iter().flat_map(|own| groups(&own.space, own.parts(), &all.parameters));
        f.pad(&braces(&all.parameters, &each.collect::<Vec<_>>()))
    }
}

impl Display for PwMultiAff {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let mut space = Space::map(self.domain_tuple().clone(), self.range_tuple().clone());
        for (set, value) in self.pieces() {
            space.declare(&set.space.parameters);
            space.declare_those_of(value.outputs());
        }
        if self.pieces().is_empty() {
            return f.pad(&braces(&[], &groups(&space, &[], &[])));
        }
        let names = Names::new(&space.parameters, &Tuple::none(), &space.domain);
        let piece = |(set, value): &(crate::Set, MultiAff)| {
            let mut values = vec![None; space.domain.len()];
            values.extend(value.outputs().iter().cloned().map(Some));
            let conditions = set.parts().iter();
            let conditions =
                conditions.map(|part| condition(&set.space, part, &names, &[], &space.parameters));
            Group { head: head(&space, &names, &values), conditions: conditions.collect() }
        };
        f.pad(&braces(&space.parameters, &self.pieces().iter().map(piece).collect::<Vec<_>>()))
    }
}

impl Display for PwAff {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        Display::fmt(&PwMultiAff::from(self), f)
    }
}

impl Display for MultiAff {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        Display::fmt(&PwMultiAff::from(self.clone()), f)
    }
}

macro_rules! debug_as_display {
    ($($type:ident $(<$kind:ident>)?),*) => {$(
        impl$(<$kind: Kind>)? Debug for $type$(<$kind>)? {
            fn fmt(&self, f: &mut Formatter) -> fmt::Result {
                Display::fmt(self, f)
            }
        }
    )*};
}
pub(super) use debug_as_display;

debug_as_display!(Aff, MultiAff, PwAff, PwMultiAff, Basic<K>, Relation<K>, Union<K>);
