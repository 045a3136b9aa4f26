//! isl's notation, read and written.

mod display;
mod expression;
mod formula;
mod lexer;
mod names;
mod operand;
mod parser;
mod polynomial;
mod print;
mod print_polynomial;

use std::str::FromStr;

use crate::{
    Aff, Basic, Error, Kind, MultiAff, PwAff, PwMultiAff, Relation, Result, Tuple, Union, UnionMap,
    UnionSet,
};
use parser::{Element, Parsed};
pub use polynomial::Amounts;

/// A text in braces, which may hold sets or maps.
///
/// ```
/// use scoplab_presburger::Literal;
///
/// let (literal, length) = Literal::parse_prefix("{ [i] -> [2i] } + M")?;
/// assert!(matches!(literal, Literal::Maps(_)));
/// assert_eq!(length, 15);
/// # Ok::<(), scoplab_presburger::Error>(())
/// ```
#[derive(Clone, Debug)]
pub enum Literal {
    /// `{ }`, which is both.
    Empty,
    Sets(UnionSet),
    Maps(UnionMap),
}

impl Literal {
    /// Reads up to the closing brace, and tells how many bytes that took.
    pub fn parse_prefix(text: &str) -> Result<(Literal, usize)> {
        let Parsed { elements, length, .. } = parser::parse(text)?;
        let literal = match elements.first() {
            None => Literal::Empty,
            Some(first) if first.is_map() => {
                Literal::Maps(relations(elements).collect::<Result<_>>()?)
            }
            Some(_) => Literal::Sets(relations(elements).collect::<Result<_>>()?),
        };
        Ok((literal, length))
    }
}

fn elements(text: &str) -> Result<Vec<Element>> {
    let Parsed { elements, length, .. } = parser::parse(text)?;
    lexer::Lexer::at(text, length)?.expect_end()?;
    Ok(elements)
}

fn relations<K: Kind>(elements: Vec<Element>) -> impl Iterator<Item = Result<Relation<K>>> {
    elements.into_iter().map(|element| match (K::IS_MAP, element.is_map()) {
        (true, false) => Err(Error::syntax(element.offset, "expected a map, found a set")),
        (false, true) => Err(Error::syntax(element.offset, "expected a set, found a map")),
        _ => element.into_relation(),
    })
}

/// The union of elements that must have one space.
fn single<K: Kind>(elements: Vec<Element>) -> Result<Relation<K>> {
    let offsets: Vec<usize> = elements.iter().map(|element| element.offset).collect();
    let mut relations = relations::<K>(elements);
    let first =
        relations.next().ok_or_else(|| Error::syntax(0, "expected a tuple in the braces"))?;
    relations.zip(&offsets[1..]).try_fold(first?, |all, (next, &offset)| {
        let next = next?;
        all.space.expect(&next.space).map_err(|error| Error::syntax(offset, error.to_string()))?;
        Ok(all.united(&next))
    })
}

impl<K: Kind> FromStr for Union<K> {
    type Err = Error;
    fn from_str(text: &str) -> Result<Self> {
        relations(elements(text)?).collect()
    }
}

impl<K: Kind> FromStr for Relation<K> {
    type Err = Error;
    fn from_str(text: &str) -> Result<Self> {
        single(elements(text)?)
    }
}

impl<K: Kind> FromStr for Basic<K> {
    type Err = Error;
    fn from_str(text: &str) -> Result<Self> {
        let relation = text.parse::<Relation<K>>()?.make_floors_explicit()?;
        if relation.disjunct_count() > 1 {
            return Err(Error::syntax(0, "expected a single conjunction"));
        }
        Ok(Basic::of(relation))
    }
}

/// A function of the parameters alone is written as a set, `[n] -> { [n + 1] }`.
impl FromStr for PwMultiAff {
    type Err = Error;
    fn from_str(text: &str) -> Result<Self> {
        let elements = elements(text)?;
        if elements.first().is_some_and(Element::is_map) {
            return single::<crate::MapKind>(elements)?.to_function();
        }
        let values = single::<crate::SetKind>(elements)?;
        values.split(Tuple::none(), values.tuple().clone()).to_function()
    }
}

impl FromStr for MultiAff {
    type Err = Error;
    fn from_str(text: &str) -> Result<Self> {
        match text.parse::<PwMultiAff>()?.pieces() {
            [(domain, function)] if domain.complement()?.is_empty()? => Ok(function.clone()),
            _ => Err(Error::syntax(0, "expected one formula that holds everywhere")),
        }
    }
}

fn expect_one_output(range: &Tuple) -> Result<()> {
    if range.len() == 1 { Ok(()) } else { Err(Error::syntax(0, "expected a single output")) }
}

impl FromStr for PwAff {
    type Err = Error;
    fn from_str(text: &str) -> Result<Self> {
        let function: PwMultiAff = text.parse()?;
        expect_one_output(function.range_tuple())?;
        Ok(function.output(0))
    }
}

/// From `[n] -> { [i] -> [2i + n] }`.
impl FromStr for Aff {
    type Err = Error;
    fn from_str(text: &str) -> Result<Self> {
        let function: MultiAff = text.parse()?;
        expect_one_output(function.range_tuple())?;
        Ok(function.outputs()[0].clone())
    }
}
