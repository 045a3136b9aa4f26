//! What the symbols of polynomials stand for, and how polynomials become affine again.

use std::collections::BTreeMap;

use scoplab_presburger::{Aff, Name, Result, Set};

use crate::model::{BlockId, Index};
use crate::polynomial::{DEFINED, Polynomial};
use crate::sets::{Cases, everywhere, is_within, join, meet, non_negative, overlap};

/// Between the factors in the name of a parameter that stands for their product.
pub const TIMES: &str = "*";
/// Starts the name of a parameter that stands for the outcome of a test, as 0 or 1.
pub const FLAG: char = '@';

pub struct Definition {
    pub value: Cases<Aff>,
    /// The value stays the same during one iteration of this block. `None` stands for the call.
    pub block: Option<BlockId>,
}

impl Definition {
    pub fn as_constant(&self) -> Option<&scoplab_presburger::Int> {
        if let [(_, only)] = &self.value[..] { only.as_constant() } else { None }
    }
}

#[derive(Default)]
pub struct Symbols {
    pub definitions: BTreeMap<Name, Definition>,
}

/// A part of a division: `dividend = quotient * divisor + remainder`.
pub struct Division {
    pub quotient: Polynomial,
    pub remainder: Polynomial,
}

impl Symbols {
    pub fn define(&mut self, definition: Definition) -> Name {
        let name: Name = format!("{DEFINED}{}", self.definitions.len()).into();
        self.definitions.insert(name.clone(), definition);
        name
    }

    /// With the lengths of rows that are constants filled in.
    pub fn with_constants(&self, polynomial: &Polynomial) -> Polynomial {
        let mut result = Polynomial::default();
        for (monomial, aff) in polynomial.parts() {
            let (mut rest, mut aff) = (Vec::new(), aff.clone());
            for symbol in monomial {
                match self.definitions.get(symbol).and_then(Definition::as_constant) {
                    Some(value) => aff = aff * value,
                    None => rest.push(symbol.clone()),
                }
            }
            result = result.plus(&Polynomial::term(&rest, &aff));
        }
        result
    }

    /// The polynomial as affine pieces, in which a product of parameters is a parameter of its own.
    pub fn affine(&self, polynomial: &Polynomial) -> Result<Option<Cases<Aff>>> {
        if let Some(aff) = polynomial.as_affine() {
            return Ok(Some(everywhere(aff.clone())));
        }
        let mut sum = everywhere(Aff::default());
        for (monomial, aff) in self.with_constants(polynomial).parts() {
            let is_defined = |symbol: &Name| symbol.starts_with(DEFINED);
            let term = match (monomial, aff.as_constant()) {
                ([], _) => everywhere(aff.clone()),
                ([symbol], Some(factor)) if is_defined(symbol) => {
                    let value = self.definitions[symbol].value.iter();
                    value.map(|(set, value)| (set.clone(), value * factor)).collect()
                }
                (_, Some(factor)) if !monomial.iter().any(is_defined) => {
                    everywhere(Aff::parameter(&monomial.join(TIMES)) * factor)
                }
                _ => return Ok(None),
            };
            let mut next = Vec::new();
            for ((own, a), (theirs, b)) in sum.iter().flat_map(|a| term.iter().map(move |b| (a, b)))
            {
                next.push((meet(own, theirs)?, a + b));
            }
            sum = next;
        }
        Ok(Some(sum))
    }

    pub fn affine_index(&self, index: &Index) -> Result<Option<Cases<Aff>>> {
        let mut all = Vec::new();
        for (set, polynomial) in index {
            let Some(pieces) = self.affine(polynomial)? else { return Ok(None) };
            for (piece, aff) in pieces {
                all.push((meet(set, &piece)?, aff));
            }
        }
        Ok(Some(all))
    }

    /// Where the polynomial is not negative.
    pub fn non_negative(&self, polynomial: &Polynomial) -> Result<Option<Set>> {
        let Some(pieces) = self.affine(polynomial)? else { return Ok(None) };
        let mut all = crate::sets::empty(0);
        for (set, aff) in pieces {
            all = join(&all, &meet(&set, &non_negative(aff))?)?;
        }
        Ok(Some(all))
    }

    /// Where `0 <= value` and `value + width <= length`.
    pub fn in_range(
        &self,
        value: &Polynomial,
        width: u64,
        length: &Polynomial,
    ) -> Result<Option<Set>> {
        let room = length.minus(value).minus(&Polynomial::constant(width));
        match (self.non_negative(value)?, self.non_negative(&room)?) {
            (Some(low), Some(high)) => Ok(Some(meet(&low, &high)?)),
            _ => Ok(None),
        }
    }

    /// Divides by a symbolic polynomial. The pieces are those parts of the domain in which long
    /// division, with a small carry, leaves a remainder in range; they need not cover it.
    pub fn divide(
        &self,
        domain: &Set,
        dividend: &Polynomial,
        divisor: &Polynomial,
        width: u64,
    ) -> Result<Cases<Division>> {
        let (quotient, remainder) = dividend.divide(divisor);
        let mut pieces = Vec::new();
        for carry in [0, -1, 1, -2, 2] {
            let quotient = quotient.plus(&Polynomial::constant(carry));
            let remainder = remainder.minus(&divisor.scaled(carry));
            let Some(set) = self.in_range(&remainder, width, divisor)? else { break };
            let division = Division { quotient, remainder };
            if is_within(domain, &set)? {
                return Ok(everywhere(division));
            } else if overlap(domain, &set)?.is_some() {
                pieces.push((set, division));
            }
        }
        Ok(pieces)
    }
}

/// The union of the cases' sets.
pub fn extent<T>(cases: &Cases<T>) -> Result<Set> {
    cases.iter().try_fold(crate::sets::empty(0), |all, (set, _)| join(&all, set))
}

/// The values of the other parameters for which some outcome of the tests lies in the set.
pub fn without_flags(set: &Set) -> Set {
    let flags = set.parameters().iter().filter(|name| name.starts_with(FLAG));
    flags.fold(set.clone(), |set, flag| set.project_out_parameter(flag))
}
