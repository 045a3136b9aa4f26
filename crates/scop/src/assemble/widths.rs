//! Buffers that take turns have one shape, though the source may spell it as `from->width` in one
//! access and `to->width` in the next. Such lengths are assumed to be equal, and get one spelling.

use scoplab_ir::Span;
use scoplab_presburger::Aff;

use crate::build::{Builder, Unit};
use crate::code::{Operand, Reference};
use crate::symbolic::{Index, Object, Polynomial, is_invariant};

pub fn unify(builder: &mut Builder, units: &mut [Unit]) {
    while let Some((object, [kept, other], span)) = two_spellings(units) {
        builder.assume_equal(&kept, &other, span);
        let respelled = |value: &Polynomial| {
            value.monomials().fold(Polynomial::default(), |sum, (factors, coefficient)| {
                let factors = factors.iter().map(|it| if *it == other { &kept } else { it });
                sum.plus(&Polynomial::monomial(factors.cloned().collect(), coefficient.clone()))
            })
        };
        for operand in units.iter_mut().flat_map(|unit| unit.code.operands.values_mut()) {
            let Operand::Memory(reference) = operand else { continue };
            let is_own = reference.address.object == object;
            for index in reference.address.indices_mut().filter(|_| is_own) {
                if let Index::Known(number) = index {
                    *number = number.map(respelled);
                }
            }
        }
    }
}

/// Two accesses to the same buffers, each with a factor in its strides that the other lacks.
fn two_spellings(units: &[Unit]) -> Option<(Object, [Aff; 2], Span)> {
    let references = units.iter().flat_map(|unit| unit.code.references()).map(|(_, it)| it);
    let references =
        references.filter(|it| matches!(it.address.object.behind_rows(), Object::Buffers(_)));
    let factors = |reference: &Reference| -> Vec<Aff> {
        let numbers = reference.address.numbers().flat_map(|number| number.values());
        let moving = numbers.flat_map(Polynomial::monomials).filter(|(_, it)| !is_invariant(it));
        moving.flat_map(|(factors, _)| factors.to_vec()).collect()
    };
    let all: Vec<(&Reference, Vec<Aff>)> = references.map(|it| (it, factors(it))).collect();
    let mut pairs = all.iter().flat_map(|first| all.iter().map(move |second| (first, second)));
    pairs.find_map(|((first, own), (second, others))| {
        let lone =
            |own: &[Aff], others: &[Aff]| own.iter().find(|it| !others.contains(it)).cloned();
        let is_alike = first.address.object == second.address.object && own.len() == others.len();
        let spellings = [lone(own, others).filter(|_| is_alike)?, lone(others, own)?];
        Some((first.address.object.clone(), spellings, second.span))
    })
}
