//! Initializers: matches their items to the parts of an object, and fills a local one.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use scoplab_ir::{self as ir, Extent, IntType, Span, StatementKind};
use scoplab_lean::LeanCollect;

use crate::ast::{Designator, Expr, ExprKind, Initializer};
use crate::limits::{MAX_OBJECT_BYTES, MAX_REPEATED_VALUES};
use crate::lower::Lowerer;
use crate::lower::expression::{Lvalue, Value};
use crate::lower::types::{CType, Kind};
use crate::report::Result;

/// The first value of an object.
#[derive(Clone)]
pub enum Initial {
    /// A scalar or a whole record, converted to the object's type.
    Value(Value),
    /// Elements or members by position; the others are zero.
    Parts(BTreeMap<u64, Initial>),
    /// The characters of a string literal.
    Text(Vec<u8>),
}

impl Initial {
    pub fn as_scalar(&self) -> Option<&ir::Expr> {
        if let Initial::Value(value) = self { Some(&value.expr) } else { None }
    }

    fn values(&self) -> u64 {
        match self {
            Initial::Parts(parts) => parts.values().map(Initial::values).sum::<u64>().max(1),
            other => other.length().max(1),
        }
    }

    fn length(&self) -> u64 {
        match self {
            Initial::Parts(parts) => parts.last_key_value().map_or(0, |(last, _)| last + 1),
            Initial::Text(text) => text.len() as u64,
            Initial::Value(_) => 1,
        }
    }

    /// Its parts, so that one can be overridden. A whole record's value is dropped, as by gcc.
    fn parts(&mut self, ty: &CType, span: Span) -> &mut BTreeMap<u64, Initial> {
        match (&mut *self, &ty.kind) {
            (Initial::Parts(_), _) => {}
            (Initial::Text(text), Kind::Array(element, _)) => {
                let character =
                    |&byte| Value::int(i128::from(byte), IntType::I32, span).converted(element);
                *self = Initial::Parts(
                    (0..).zip(text.iter().map(character).map(Initial::Value)).lean_collect(),
                );
            }
            _ => *self = Initial::Parts(BTreeMap::new()),
        }
        let Initial::Parts(parts) = self else { unreachable!("it was just made so") };
        parts
    }
}

/// The way from an aggregate down to one part: each aggregate on it, and the position in that.
type Path = Vec<(CType, u64)>;
/// A step of a path, and the positions that it takes in turn.
type Range = (usize, RangeInclusive<u64>);

fn is_aggregate(ty: &CType) -> bool {
    matches!(ty.kind, Kind::Array(..) | Kind::Record(_))
}

/// The literal, if the type is an array of characters and the expression a string.
fn text_for<'a>(ty: &CType, expr: &'a Expr) -> Option<&'a [u8]> {
    let (Kind::Array(element, _), ExprKind::String(text)) = (&ty.kind, &expr.kind) else {
        return None;
    };
    matches!(element.as_int(), Some(IntType::I8 | IntType::U8)).then_some(text)
}

fn is_pure(initializer: &Initializer) -> bool {
    match initializer {
        Initializer::Expr(expr) => expr.is_pure(),
        Initializer::List(items, _) => items.iter().all(|(_, item)| is_pure(item)),
    }
}

impl Lowerer<'_> {
    /// Also gives the type, with the length that an array was left without.
    pub(super) fn initial(&mut self, ty: &CType, given: &Initializer) -> Result<(CType, Initial)> {
        let span = given.span();
        if matches!(ty.kind, Kind::Array(..))
            && ty.to_ir().fixed_size(&self.linker.program.records).is_none()
        {
            return Err(self.report.error(span, "an array of variable length has no initializer"));
        }
        if !matches!(ty.kind, Kind::Array(_, Extent::Unknown)) {
            self.require_complete(ty, span)?;
        }
        // Items are evaluated in order, which shows only if some have side effects.
        let in_order = matches!(given, Initializer::List(..)) && !is_pure(given);
        let initial = self.item(ty, given, in_order)?;
        let ty = match &ty.kind {
            Kind::Array(element, Extent::Unknown) => {
                self.array_type(CType::clone(element), Extent::Fixed(initial.length()), span)?
            }
            _ => ty.clone(),
        };
        Ok((ty, initial))
    }

    fn item(&mut self, ty: &CType, given: &Initializer, in_order: bool) -> Result<Initial> {
        match given {
            Initializer::Expr(expr) => match text_for(ty, expr) {
                Some(text) => self.text(ty, text, expr.span),
                None => {
                    let value = self.value(expr)?;
                    self.single(ty, value, in_order)
                }
            },
            Initializer::List(items, span) => match &items[..] {
                [(designators, only @ Initializer::Expr(expr))]
                    if designators.is_empty()
                        && (ty.is_scalar() || text_for(ty, expr).is_some()) =>
                {
                    self.item(ty, only, in_order)
                }
                _ if is_aggregate(ty) => self.list(ty, items, in_order),
                [] => self.single(ty, Value::int(0, IntType::I32, *span), false),
                _ => Err(self.report.error(*span, "a scalar is initialized by one value")),
            },
        }
    }

    fn single(&mut self, ty: &CType, value: Value, in_order: bool) -> Result<Initial> {
        let mut value = self.assignable(value, ty)?;
        if in_order {
            value.expr = self.settle(value.expr);
        }
        Ok(Initial::Value(value))
    }

    fn text(&mut self, ty: &CType, text: &[u8], span: Span) -> Result<Initial> {
        match ty.kind {
            Kind::Array(_, Extent::Fixed(room)) if text.len() as u64 > room => {
                Err(self.report.error(span, "this string is longer than its array"))
            }
            Kind::Array(_, Extent::Fixed(room)) if text.len() as u64 == room => {
                Ok(Initial::Text(text.to_vec()))
            }
            _ => Ok(Initial::Text([text, &[0]].concat())),
        }
    }

    fn list(
        &mut self,
        ty: &CType,
        items: &[(Vec<Designator>, Initializer)],
        in_order: bool,
    ) -> Result<Initial> {
        let mut whole = Initial::Parts(BTreeMap::new());
        let mut path = vec![(ty.clone(), 0)];
        for (designators, given) in items {
            let mut ranges = Vec::new();
            if !designators.is_empty() {
                (path, ranges) = self.designated(ty, designators)?;
            }
            let part = self.part(&mut path, given, in_order)?;
            if !ranges.is_empty() {
                self.repeat(&mut whole, &mut path, &ranges, &part, given)?;
            }
            self.put(&mut whole, &path, part, given.span());
            self.advance(&mut path);
        }
        Ok(whole)
    }

    fn put(&self, mut slot: &mut Initial, path: &Path, part: Initial, span: Span) {
        for (aggregate, position) in path {
            let parts = slot.parts(aggregate, span);
            if self.is_union(aggregate) {
                parts.retain(|other, _| other == position);
            }
            slot = parts.entry(*position).or_insert(Initial::Parts(BTreeMap::new()));
        }
        *slot = part;
    }

    /// Puts a part at every combination of positions in the ranges, and ends at the last.
    fn repeat(
        &mut self,
        whole: &mut Initial,
        path: &mut Path,
        ranges: &[Range],
        part: &Initial,
        given: &Initializer,
    ) -> Result<()> {
        let Some(((step, positions), inner)) = ranges.split_first() else {
            self.linker.repeated_values += part.values();
            if self.linker.repeated_values > MAX_REPEATED_VALUES {
                let message =
                    format!("ranges of indices make more than {MAX_REPEATED_VALUES} values");
                return Err(self.report.error(given.span(), message));
            }
            self.put(whole, path, part.clone(), given.span());
            return Ok(());
        };
        positions.clone().try_for_each(|position| {
            path[*step].1 = position;
            self.repeat(whole, path, inner, part, given)
        })
    }

    /// Reads an item for the part at `path`. Without braces it goes to that part's first scalar,
    /// and the path is extended.
    fn part(&mut self, path: &mut Path, given: &Initializer, in_order: bool) -> Result<Initial> {
        let span = given.span();
        let mut value: Option<Value> = None;
        loop {
            let Some(ty) =
                path.last().and_then(|(outer, position)| self.part_type(outer, *position))
            else {
                return Err(self.report.error(span, "this initializer has too many items"));
            };
            if matches!(ty.kind, Kind::Array(_, Extent::Unknown)) {
                return Err(self.report.unsupported(span, "initializing a flexible array member"));
            }
            let Initializer::Expr(expr) = given else { return self.item(&ty, given, in_order) };
            if let Some(text) = text_for(&ty, expr) {
                return self.text(&ty, text, span);
            }
            let is_early = matches!(expr.kind, ExprKind::String(_)) && is_aggregate(&ty);
            if value.is_none() && !is_early {
                value = Some(self.value(expr)?);
            }
            match value.take_if(|value| ty.is_scalar() || value.ty.is_compatible(&ty)) {
                Some(value) => return self.single(&ty, value, in_order),
                None => path.push((ty, 0)),
            }
        }
    }

    fn is_union(&self, ty: &CType) -> bool {
        matches!(&ty.kind, Kind::Record(tag) if self.linker.program.records[tag.id.get()].is_union)
    }

    /// `None` past the end.
    fn part_type(&self, aggregate: &CType, position: u64) -> Option<CType> {
        match &aggregate.kind {
            Kind::Array(_, Extent::Fixed(length)) if position >= *length => None,
            Kind::Array(element, _) => Some(CType::clone(element)),
            _ => Some(self.members(aggregate).get(usize::try_from(position).ok()?)?.ty.clone()),
        }
    }

    fn advance(&self, path: &mut Path) {
        while let Some((aggregate, position)) = path.pop() {
            if !self.is_union(&aggregate) && self.part_type(&aggregate, position + 1).is_some() {
                return path.push((aggregate, position + 1));
            }
        }
    }

    fn designated(
        &mut self,
        whole: &CType,
        designators: &[Designator],
    ) -> Result<(Path, Vec<Range>)> {
        let (mut path, mut ranges, mut ty) = (Path::new(), Vec::new(), whole.clone());
        for designator in designators {
            match designator {
                Designator::Member(name) => {
                    for (position, member) in self.member_path(&ty, name)? {
                        path.push((std::mem::replace(&mut ty, member.ty), position as u64));
                    }
                }
                Designator::Index(first, last) => {
                    let (position, element) = self.designated_element(&ty, first, 0)?;
                    if let Some(last) = last {
                        let (end, _) = self.designated_element(&ty, last, position)?;
                        ranges.push((path.len(), position..=end));
                    }
                    path.push((std::mem::replace(&mut ty, element), position));
                }
            }
        }
        Ok((path, ranges))
    }

    fn designated_element(
        &mut self,
        array: &CType,
        index: &Expr,
        least: u64,
    ) -> Result<(u64, CType)> {
        let position = u64::try_from(self.integer_constant(index)?).ok();
        let position = position.filter(|it| {
            (least..MAX_OBJECT_BYTES).contains(it) && matches!(array.kind, Kind::Array(..))
        });
        let found =
            position.and_then(|position| Some((position, self.part_type(array, position)?)));
        found.ok_or_else(|| self.report.error(index.span, "there is no element of this index"))
    }

    /// Whether the initializer gives a value to every byte that can be read.
    fn covers(&self, ty: &CType, initial: &Initial) -> bool {
        match (initial, &ty.kind) {
            (Initial::Value(_), _) => true,
            (Initial::Text(text), Kind::Array(_, extent)) => {
                *extent == Extent::Fixed(text.len() as u64)
            }
            (Initial::Parts(parts), Kind::Array(element, extent)) => {
                *extent == Extent::Fixed(parts.len() as u64)
                    && parts.values().all(|part| self.covers(element, part))
            }
            (Initial::Parts(parts), _) => {
                let members = self.members(ty);
                members.len() == parts.len()
                    && (members.iter().zip(parts.values())).all(|(member, part)| {
                        member.bits.is_none() && self.covers(&member.ty, part)
                    })
            }
            _ => false,
        }
    }

    pub(super) fn initialize(
        &mut self,
        object: Lvalue,
        initial: Initial,
        span: Span,
    ) -> Result<()> {
        let zeroed = !self.covers(&object.ty, &initial);
        if zeroed {
            self.emit(StatementKind::Zero(object.place.clone()), span);
        }
        self.fill(object, initial, zeroed, span)
    }

    fn fill(
        &mut self,
        object: Lvalue,
        mut initial: Initial,
        zeroed: bool,
        span: Span,
    ) -> Result<()> {
        if let Initial::Value(value) = initial {
            if zeroed && value.expr.as_int() == Some(0) {
                return Ok(());
            }
            return self.store(object, value, false, span).map(drop);
        }
        for (position, part) in std::mem::take(initial.parts(&object.ty, span)) {
            let at = object.place.span;
            let target = match &object.ty.kind {
                Kind::Array(element, _) => {
                    let ty = if position <= i32::MAX as u64 { IntType::I32 } else { IntType::I64 };
                    object.clone().element(element, ir::Expr::int(position.into(), ty, at), at)
                }
                _ => self.field(object.clone(), &self.members(&object.ty)[position as usize], at),
            };
            self.fill(target, part, zeroed, span)?;
        }
        Ok(())
    }
}
