//! The vertices of a parametric polytope, and its chambers: the sets of outer values for which it
//! has the same vertices (Loechner and Wilde, "Parameterized polyhedra and their vertices").
//!
//! Inequality `i` is loosened by `ε^(i+1)`. That adds no integer point, and leaves exactly as many
//! inequalities tight at each vertex as there are variables. So no cone needs a triangulation, and
//! the chambers share no integer point.

use super::polytope::Polytope;
use crate::{Aff, Constraint, Error, Int, Result, Set, Tuple, budget};

/// Some vectors in terms of a basis: vector `i` is the sum of `rows[i][j] / determinant` times
/// basis vector `j`.
#[derive(Clone)]
pub(super) struct Coordinates {
    pub rows: Vec<Vec<Int>>,
    pub determinant: Int,
}

impl Coordinates {
    /// After the vector with these coordinates takes a place in the basis. By Bareiss's identity,
    /// the divisions are exact.
    pub fn exchanged(&self, place: usize, new: &[Int]) -> Result<Coordinates> {
        budget::spend((self.rows.len() * (2 + new.len() / 2)) as u64)?;
        let sign = i64::from(self.determinant.signum());
        let size = self.determinant.abs();
        let row = |old: &Vec<Int>| {
            let entry = |j: usize| match j == place {
                true => old[j].clone(),
                false => ((&old[j] * &new[place] - &old[place] * &new[j]) * sign).floor_div(&size),
            };
            (0..new.len()).map(entry).collect()
        };
        Ok(Coordinates {
            rows: self.rows.iter().map(row).collect(),
            determinant: new[place].clone(),
        })
    }
}

pub(super) struct Vertex {
    /// Of the inequalities that are tight.
    pub normals: Vec<Vec<Int>>,
    /// The unit vectors in terms of those.
    pub inverse: Coordinates,
    /// Its coordinates, times the size of the determinant.
    pub numerators: Vec<Aff>,
    /// It is a vertex where all these are non-negative.
    conditions: Vec<Aff>,
}

impl Vertex {
    /// Whether every edge from it leads up in lexicographic order.
    fn is_least(&self) -> bool {
        let Coordinates { rows, determinant } = &self.inverse;
        let leading = |j: usize| rows.iter().map(|row| row[j].signum()).find(|sign| *sign != 0);
        (0..rows.len()).all(|j| leading(j) == Some(determinant.signum()))
    }
}

pub(super) struct Chambers {
    pub vertices: Vec<Vertex>,
    /// Each with the positions of its vertices.
    pub chambers: Vec<(Set, Vec<usize>)>,
}

impl Chambers {
    /// The polytope has no equalities. Fails with `Unbounded`.
    pub fn of(polytope: &Polytope, context: &Set) -> Result<Chambers> {
        let vertices = vertices(polytope)?;
        if vertices.iter().all(|vertex| vertex.conditions.is_empty()) {
            let all =
                (!vertices.is_empty()).then(|| (context.clone(), (0..vertices.len()).collect()));
            return Ok(Chambers { vertices, chambers: Vec::from_iter(all) });
        }
        let within = |active: &[&Vertex]| {
            let conditions = active.iter().flat_map(|vertex| &vertex.conditions);
            context.constrain_any(&[conditions.cloned().map(Constraint::non_negative).collect()])
        };
        let mut chambers = Vec::new();
        // Each chamber has one least vertex.
        for least in vertices.iter().filter(|vertex| vertex.is_least()) {
            let mut open = vec![within(&[least])];
            let first = chambers.len();
            while let Some(part) = open.pop() {
                let Some(point) = part.sample()? else { continue };
                let mut active = Vec::new();
                for (position, Vertex { conditions, .. }) in vertices.iter().enumerate() {
                    budget::spend(2 * conditions.len() as u64)?;
                    let holds = |it: &Aff| Ok(!it.evaluate(&point)?.is_negative());
                    if crate::relation::try_all(conditions, holds)? {
                        active.push(position);
                    }
                }
                let known = chambers[first..].iter().position(|(_, known)| *known == active);
                let place = match known {
                    Some(place) => first + place,
                    None => {
                        let own =
                            Vec::from_iter(active.iter().map(|&position| &vertices[position]));
                        chambers.push((within(&own).remove_redundancies()?, active));
                        chambers.len() - 1
                    }
                };
                let rest: Set = part.subtract(&chambers[place].0)?;
                open.extend(rest.disjuncts()?.into_iter().map(Set::from));
            }
        }
        Ok(Chambers { vertices, chambers })
    }
}

fn vertices(polytope: &Polytope) -> Result<Vec<Vertex>> {
    let expressions = || polytope.constraints.iter().map(|it| &it.expression);
    let normal =
        |aff: &Aff| polytope.variables.iter().map(|&k| aff.dimension_coefficient(k)).collect();
    let normals: Vec<Vec<Int>> = expressions().map(normal).collect();
    let count = polytope.variables.len();
    let unit = |i: usize| (0..count).map(|j| Int::from(usize::from(i == j))).collect();
    let rows = normals.iter().cloned().chain((0..count).map(unit)).collect();
    let offsets = expressions().map(|it| polytope.outer_part(it)).collect();
    let mut search = Search { normals, offsets, has_basis: false, found: Vec::new() };
    if search.has_ray(count)? {
        return Err(Error::Unbounded);
    }
    search.extend(&Coordinates { rows, determinant: Int::ONE }, &mut vec![None; count], 0)?;
    if search.has_basis { Ok(search.found) } else { Err(Error::Unbounded) }
}

/// Tries each independent choice of as many inequalities as there are variables.
struct Search {
    normals: Vec<Vec<Int>>,
    offsets: Vec<Aff>,
    has_basis: bool,
    found: Vec<Vertex>,
}

impl Search {
    /// Whether some direction leads away from one inequality and towards none.
    fn has_ray(&self, count: usize) -> Result<bool> {
        let form = |normal: &Vec<Int>| {
            normal
                .iter()
                .enumerate()
                .fold(Aff::default(), |sum, (k, it)| sum + Aff::dimension(k) * it)
        };
        let mut forms: Vec<Aff> = self.normals.iter().map(form).collect();
        forms.push(forms.iter().fold(Aff::constant(-1), |sum, form| sum + form));
        let constraints = forms.into_iter().map(Constraint::non_negative);
        Ok(!Set::from_constraints(Tuple::anonymous(count), constraints).is_empty()?)
    }

    /// `basis` has the inequality at each place that is taken, all of them before `next`.
    fn extend(
        &mut self,
        known: &Coordinates,
        basis: &mut [Option<usize>],
        next: usize,
    ) -> Result<()> {
        let missing = basis.iter().filter(|place| place.is_none()).count();
        if missing == 0 {
            self.has_basis = true;
            let vertex = self.vertex(known, &Vec::from_iter(basis.iter().flatten().copied()));
            self.found.extend(vertex);
            return Ok(());
        }
        for index in next..(self.normals.len() + 1).saturating_sub(missing) {
            let row = &known.rows[index];
            let Some(place) = (0..basis.len()).find(|&j| basis[j].is_none() && !row[j].is_zero())
            else {
                continue;
            };
            basis[place] = Some(index);
            self.extend(&known.exchanged(place, row)?, basis, index + 1)?;
            basis[place] = None;
        }
        Ok(())
    }

    fn vertex(&self, known: &Coordinates, basis: &[usize]) -> Option<Vertex> {
        let (sign, size) = (i64::from(known.determinant.signum()), known.determinant.abs());
        let value_of = |row: &Vec<Int>| {
            budget::charge(2 * row.len());
            let terms = row.iter().zip(basis).filter(|(factor, _)| !factor.is_zero());
            terms.fold(Aff::default(), |sum, (factor, &tight)| {
                sum.plus_multiple(&(factor * -sign), &self.offsets[tight])
            })
        };
        let (own, units) = known.rows.split_at(self.normals.len());
        let mut conditions = Vec::new();
        for (index, row) in own.iter().enumerate().filter(|(index, _)| !basis.contains(index)) {
            // Where the slack is zero, the lowest power of ε decides.
            let earlier =
                basis.iter().zip(row).filter(|(tight, it)| **tight < index && !it.is_zero());
            let is_strict = earlier.min().is_some_and(|(_, factor)| (factor * sign).is_positive());
            let slack =
                value_of(row).plus_multiple(&size, &self.offsets[index]) - i64::from(is_strict);
            match slack.as_constant() {
                Some(value) if value.is_negative() => return None,
                Some(_) => {}
                None => conditions.push(slack),
            }
        }
        Some(Vertex {
            normals: basis.iter().map(|&tight| self.normals[tight].clone()).collect(),
            inverse: Coordinates { rows: units.to_vec(), determinant: known.determinant.clone() },
            numerators: units.iter().map(value_of).collect(),
            conditions,
        })
    }
}
