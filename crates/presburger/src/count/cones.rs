//! Barvinok's method, with a polynomial weight (Verdoolaege, Seghir, Beyls, Loechner and Bruynooghe,
//! "Counting integer points in parametric polytopes using Barvinok's rational functions").
//!
//! By Brion's theorem, the sum of `w(x) e^(t λ·x)` over a polytope is that over the cones at its
//! vertices. Each cone is a signed sum of unimodular ones, whose points are `apex + rays k` for all
//! natural `k`, so that their sums are products of geometric series and their derivatives. The
//! poles at `t = 0` cancel, and the constant terms add up to the sum of `w`.

use super::chambers::{Chambers, Coordinates, Vertex};
use super::polytope::Polytope;
use super::{Polynomial, Rational};
use crate::aff::Term;
use crate::row::Row;
use crate::solver::lattice::reduce_basis;
use crate::{Aff, Int, Result, Set, budget};

/// The points `x` at which each normal has at least its value at the vertex.
struct Cone {
    is_negative: bool,
    normals: Vec<Vec<Int>>,
    inverse: Coordinates,
}

/// The sum of the polytope's weight in each chamber.
pub(super) fn sums(polytope: &Polytope, all: Chambers) -> Result<Vec<(Set, Polynomial)>> {
    let Chambers { vertices, chambers } = all;
    let mut is_used = vec![false; vertices.len()];
    chambers.iter().flat_map(|(_, active)| active).for_each(|&position| is_used[position] = true);
    let mut cones = Vec::new();
    for (position, vertex) in vertices.iter().enumerate().filter(|(position, _)| is_used[*position])
    {
        cones.extend(unimodular_cones(vertex)?.into_iter().map(|cone| (position, cone)));
    }
    let direction = generic_direction(polytope.variables.len(), &cones)?;
    let mut expansion = Expansion { polytope, direction, bernoulli: Vec::new() };
    let mut shares = vec![Polynomial::default(); vertices.len()];
    for (position, cone) in &cones {
        expansion.add_constant_term(&mut shares[*position], &vertices[*position], cone)?;
    }
    let total = |(chamber, active): (Set, Vec<usize>)| {
        let mut sum = Polynomial::default();
        active.iter().for_each(|&position| sum.add_multiple(&Rational::ONE, &shares[position]));
        budget::spend(1).map(|()| (chamber, sum))
    };
    chambers.into_iter().map(total).collect()
}

/// Decomposes the cone of the normals, where faces of lower dimension can be ignored: their duals
/// hold lines, whose sums are zero.
fn unimodular_cones(vertex: &Vertex) -> Result<Vec<Cone>> {
    let (normals, inverse) = (vertex.normals.clone(), vertex.inverse.clone());
    let (mut open, mut done) = (vec![Cone { is_negative: false, normals, inverse }], Vec::new());
    while let Some(cone) = open.pop() {
        budget::spend_on_disjunct(done.len() / 64)?;
        let determinant = &cone.inverse.determinant;
        if determinant.is_unit() {
            done.push(cone);
            continue;
        }
        let short = short_vector(&cone)?;
        let entry = |k: usize| {
            let terms = short.iter().zip(&cone.normals).map(|(share, normal)| share * &normal[k]);
            let sum = terms.fold(Int::ZERO, |sum, term| sum + term);
            (sum * i64::from(determinant.signum())).floor_div(&determinant.abs())
        };
        let normal: Vec<Int> = (0..short.len()).map(entry).collect();
        for (place, share) in short.iter().enumerate().filter(|(_, share)| !share.is_zero()) {
            let mut normals = cone.normals.clone();
            normals[place].clone_from(&normal);
            let is_negative = cone.is_negative != (share.signum() != determinant.signum());
            open.push(Cone {
                is_negative,
                normals,
                inverse: cone.inverse.exchanged(place, &short)?,
            });
        }
    }
    Ok(done)
}

/// The coordinates of an integer vector in terms of the normals. They are the determinants of the
/// next cones, so none is above half of this one. The opposite of the cone does not hold it.
fn short_vector(cone: &Cone) -> Result<Vec<Int>> {
    let Coordinates { rows, determinant } = &cone.inverse;
    let (count, size) = (rows.len(), determinant.abs());
    for (place, normal) in cone.normals.iter().enumerate() {
        let common = normal.iter().fold(Int::ZERO, |all, entry| all.gcd(entry));
        if !common.is_one() {
            let share = |j| if j == place { determinant.floor_div(&common) } else { Int::ZERO };
            return Ok((0..count).map(share).collect());
        }
    }
    let mut basis: Vec<Row> = rows.iter().map(|row| row.iter().cloned().collect()).collect();
    reduce_basis(&mut basis)?;
    let reduced = |row: &Row| -> Vec<Int> {
        (0..count).map(|j| row.get(j)).map(|it| &it - it.round_div(&size) * &size).collect()
    };
    let candidates = basis.iter().map(reduced).filter(|it| !it.iter().all(Int::is_zero));
    let length = |it: &Vec<Int>| it.iter().fold(Int::ZERO, |sum, entry| sum + entry.abs());
    let best = candidates.min_by_key(length).expect("the normals miss some integer vector");
    let is_opposite = best.iter().all(|share| share.signum() != determinant.signum());
    Ok(if is_opposite { best.into_iter().map(|share| -share).collect() } else { best })
}

impl Cone {
    /// The product of a direction with each ray.
    fn slopes(&self, direction: &[Int]) -> impl Iterator<Item = Int> {
        let Coordinates { rows, determinant } = &self.inverse;
        (0..rows.len()).map(move |j| {
            let terms = direction.iter().zip(rows).map(|(entry, row)| entry * &row[j]);
            terms.fold(Int::ZERO, |sum, term| sum + term) * determinant
        })
    }
}

/// A direction that is orthogonal to no ray. It is small, so that the fractions are.
fn generic_direction(count: usize, cones: &[(usize, Cone)]) -> Result<Vec<Int>> {
    let mut base = Int::ONE;
    loop {
        let powers = std::iter::successors(Some(Int::ONE), |power| Some(power * &base));
        let direction: Vec<Int> = powers.take(count).collect();
        budget::spend((cones.len() * count) as u64)?;
        if cones.iter().all(|(_, cone)| cone.slopes(&direction).all(|slope| !slope.is_zero())) {
            return Ok(direction);
        }
        base = &base + base.floor_div(&Int::from(4)) + 1;
    }
}

struct Expansion<'a> {
    polytope: &'a Polytope,
    direction: Vec<Int>,
    /// As much of [`Rational::bernoulli_series`] as was needed so far.
    bernoulli: Vec<Rational>,
}

impl Expansion<'_> {
    fn add_constant_term(
        &mut self,
        sum: &mut Polynomial,
        vertex: &Vertex,
        cone: &Cone,
    ) -> Result<()> {
        let Polytope { variables, weight, .. } = self.polytope;
        let combination = |factors: &[Int], values: &[Aff]| {
            let terms = factors.iter().zip(values);
            terms.fold(Aff::default(), |sum, (factor, value)| sum.plus_multiple(factor, value))
        };
        let size = vertex.inverse.determinant.abs();
        let least = |normal: &Vec<Int>| combination(normal, &vertex.numerators).ceil_div(&size);
        let apex: Vec<Aff> = cone.normals.iter().map(least).collect();
        let slopes: Vec<Int> = cone.slopes(&self.direction).collect();
        let height = Polynomial::from(&combination(&slopes, &apex));
        // The variables now count the steps along the rays.
        let steps = Vec::from_iter(variables.iter().map(|&variable| Term::Dimension(variable)));
        let values = Vec::from_iter(apex.iter().zip(&steps).map(|(it, k)| it + Aff::of(k.clone())));
        let weight = weight.replaced(|term| {
            let row = &cone.inverse.rows[steps.iter().position(|step| step == term)?];
            Some(Polynomial::from(&(combination(row, &values) * &cone.inverse.determinant)))
        })?;
        let sign = Rational::new(if cone.is_negative { -1 } else { 1 }, 1);
        for (exponents, coefficient) in weight.collected(&steps) {
            // Horner's rule on the series of `e^(t height)`, from the deepest pole up.
            let poles = self.poles(&exponents, &slopes)?;
            let mut horner = Polynomial::default();
            for (order, pole) in (1..=poles.len()).rev().zip(poles) {
                horner = horner.times(&height)?.scaled(&Rational::new(1, order));
                horner.add_multiple(&pole, &Polynomial::one());
            }
            sum.add_multiple(&sign, &horner.times(&coefficient)?);
        }
        Ok(())
    }

    /// The series in `t` of the sum of `k^exponents e^(t slopes·k)`, up to its constant term. Each
    /// factor is a derivative of `1 / (1 - e^s)`, which is `-B_n/n! s^(n-1)` summed over `n`.
    fn poles(&mut self, exponents: &[u32], slopes: &[Int]) -> Result<Vec<Rational>> {
        let length = 1 + exponents.iter().map(|&exponent| exponent as usize + 1).sum::<usize>();
        budget::spend((2 * length * length * slopes.len()) as u64)?;
        if self.bernoulli.len() < length {
            self.bernoulli = Rational::bernoulli_series(length);
        }
        let (mut product, mut denominator) = (vec![Rational::ZERO; length], Int::ONE);
        product[0] = Rational::ONE;
        for (&exponent, slope) in exponents.iter().zip(slopes) {
            denominator = (0..=exponent).fold(-denominator, |all, _| all * slope);
            let (mut next, mut power) = (vec![Rational::ZERO; length], Int::ONE);
            for (n, bernoulli) in self.bernoulli[..length].iter().enumerate() {
                let falling = (1..=exponent).map(|k| n as i64 - i64::from(k));
                let factor = bernoulli * &falling.fold(power.clone(), |all, it| all * it).into();
                for (sum, known) in next[n..].iter_mut().zip(&product) {
                    if !factor.is_zero() && !known.is_zero() {
                        *sum = &*sum + &(known * &factor);
                    }
                }
                power = power * slope;
            }
            product = next;
        }
        let scale = Rational::new(1, denominator);
        Ok(product.iter().map(|term| term * &scale).collect())
    }
}
