//! The integer program whose solutions are the valid rows of a band.
//!
//! A row gives statement `S` the time `c_S . x + k_S`. It is valid if the distance
//! `d(x, y) = c_T . y + k_T - c_S . x - k_S` is non-negative on every dependence `S[x] -> T[y]`.
//! By Farkas' lemma that is a set of linear constraints on the coefficients, and so is Pluto's
//! bound `d(x, y) <= w`. Coefficients count in the direction in which their loop runs, so a loop
//! that counts down needs no negative one.
//!
//! Statements in the same source loops share their `c`, which keeps the program as small as the
//! number of loop bodies. Their dependences with a constant distance vector need no Farkas dual.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use scoplab_lean::LeanCollect;
use scoplab_presburger::{Aff, BasicMap, Cone, Constraint, Int, IntegerProgram, Name, Result};

use super::part::Part;
use crate::dependences::Edge;
use crate::model::{LoopId, Model, StatementId};

/// The greatest distance or shift that counts as small. Beyond it, a constant is a loop's size.
pub(super) const NEAR: i64 = 32;
const GREATEST_COEFFICIENT: i64 = 20;
/// More statements than this in one body also share their shift.
const SEPARATELY_SHIFTED: usize = 8;

/// The objectives, which are minimized in this order. The variables after them break ties.
mod objective {
    /// The dependences that a Feautrier row leaves uncarried.
    pub const UNCARRIED: usize = 0;
    /// The sum of reversed and of parameter coefficients.
    pub const UNUSUAL: usize = 1;
    /// By how much the coefficients of any one body add up to more than one.
    pub const SKEW: usize = 2;
    pub const COEFFICIENTS: usize = 3;
    pub const SHIFTS: usize = 4;
    /// Pluto's `w`.
    pub const DISTANCE: usize = 5;
    pub const COUNT: usize = 6;
}
pub(super) use objective::{DISTANCE, SKEW};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Rows {
    /// Permutations, skews and small shifts.
    Forward,
    /// Also reversals, and shifts by any constant or by parameters.
    Any,
}

/// A linear expression in the program's variables.
type Linear = Vec<(usize, Int)>;

/// The Farkas duals so far. Dependences of many statements often have the same constraints.
#[derive(Default)]
pub(super) struct Duals(BTreeMap<(usize, Vec<Constraint>), Rc<Cone>>);

impl Duals {
    fn of(&mut self, relation: &BasicMap) -> Result<Rc<Cone>> {
        let key = (relation.dimension_count(), relation.constraints());
        if let Some(cone) = self.0.get(&key) {
            return Ok(cone.clone());
        }
        let cone = Rc::new(relation.farkas_dual()?);
        self.0.insert(key, cone.clone());
        Ok(cone)
    }
}

/// A statement's row, in the program's variables.
#[derive(Clone, Default)]
struct Unknowns {
    constant: Linear,
    parameters: BTreeMap<Name, Linear>,
    dimensions: Vec<Linear>,
}

/// `linear >= 0`, or `= 0` where the flag is set.
type Constraints = BTreeSet<(bool, Linear)>;

pub(super) struct Formulation {
    rows: Rows,
    unknowns: BTreeMap<StatementId, Unknowns>,
    variables: usize,
    /// The terms of each objective that is a plain sum.
    sums: BTreeMap<usize, Vec<usize>>,
    /// The coefficients of each body.
    bodies: Vec<Vec<usize>>,
}

impl Formulation {
    pub fn new(model: &Model, part: &Part, rows: Rows) -> Formulation {
        let mut bodies: BTreeMap<(&[LoopId], usize), Vec<StatementId>> = BTreeMap::new();
        for id in part.statements() {
            bodies.entry((&model[id].loops, model[id].depth())).or_default().push(id);
        }
        let mut formulation = Formulation {
            rows,
            unknowns: BTreeMap::new(),
            variables: objective::COUNT,
            sums: BTreeMap::new(),
            bodies: Vec::new(),
        };
        for statements in bodies.values() {
            formulation.add_body(model, part, statements);
        }
        formulation
    }

    fn variable(&mut self, sums: &[usize]) -> usize {
        self.variables += 1;
        for &sum in sums {
            self.sums.entry(sum).or_default().push(self.variables - 1);
        }
        self.variables - 1
    }

    fn add_body(&mut self, model: &Model, part: &Part, statements: &[StatementId]) {
        let first = self.variables;
        let mut row = Unknowns::default();
        // Inner loops get the earlier variables, so that ties go to the outer loop.
        for &direction in part.scopes[&statements[0]].directions.iter().rev() {
            let mut linear = vec![(self.variable(&[objective::COEFFICIENTS]), direction.into())];
            if self.rows == Rows::Any {
                let reversed = self.variable(&[objective::COEFFICIENTS, objective::UNUSUAL]);
                linear.push((reversed, (-direction).into()));
            }
            row.dimensions.insert(0, linear);
        }
        self.bodies.push((first..self.variables).collect());
        let parameters = if self.rows == Rows::Any { model.parameters.as_slice() } else { &[] };
        for name in parameters {
            let linear = vec![(self.variable(&[objective::UNUSUAL]), 1.into())];
            row.parameters.insert(name.clone(), linear);
        }
        for (index, &id) in statements.iter().enumerate() {
            if index == 0 || statements.len() <= SEPARATELY_SHIFTED {
                row.constant = vec![(self.variable(&[objective::SHIFTS]), 1.into())];
            }
            self.unknowns.insert(id, row.clone());
        }
    }

    /// The objectives and the bounds on coefficients, without any dependence.
    fn program(&self) -> IntegerProgram {
        let mut program = IntegerProgram::new(self.variables);
        for (&sum, terms) in &self.sums {
            program.add_inequality(terms.iter().map(|&term| (term, -1)).chain([(sum, 1)]), 0);
        }
        for body in &self.bodies {
            program.add_inequality(body.iter().map(|&term| (term, -1)).chain([(SKEW, 1)]), 1);
        }
        program.add_inequality([(SKEW, -1)], GREATEST_COEFFICIENT);
        if self.rows == Rows::Forward {
            for &shift in self.sums.get(&objective::SHIFTS).into_iter().flatten() {
                program.add_inequality([(shift, -1)], NEAR);
            }
        }
        program
    }

    /// The program of the valid rows.
    pub fn valid(&self, part: &Part, duals: &mut Duals) -> Result<IntegerProgram> {
        let mut constraints = Constraints::new();
        for edge in part.live.edges() {
            self.require(edge, 1, Linear::new(), duals, &mut constraints)?;
        }
        Ok(with_constraints(self.program(), constraints))
    }

    /// Those of the valid rows whose distances are at most [`DISTANCE`], and that at most [`NEAR`].
    pub fn near(
        &self,
        valid: &IntegerProgram,
        part: &Part,
        duals: &mut Duals,
    ) -> Result<IntegerProgram> {
        let mut constraints = Constraints::new();
        for edge in part.live.edges() {
            self.require(edge, -1, vec![(DISTANCE, 1.into())], duals, &mut constraints)?;
        }
        let mut program = with_constraints(valid.clone(), constraints);
        program.add_inequality([(DISTANCE, -1)], NEAR);
        Ok(program)
    }

    /// The valid row that carries the most dependences whole, if it carries any (Feautrier, "Some
    /// efficient solutions to the affine scheduling problem, part II").
    pub fn carrying_row(
        mut self,
        part: &Part,
        duals: &mut Duals,
    ) -> Result<Option<BTreeMap<StatementId, Aff>>> {
        let mut constraints = Constraints::new();
        let first = self.variables;
        for edge in part.live.edges() {
            let carried = self.variable(&[]);
            self.require(edge, 1, vec![(carried, (-1).into())], duals, &mut constraints)?;
        }
        let mut program = with_constraints(self.program(), constraints);
        let count = self.variables - first;
        for carried in first..self.variables {
            program.add_inequality([(carried, -1)], 1);
        }
        let all = (first..self.variables).chain([objective::UNCARRIED]);
        program.add_equality(all.map(|variable| (variable, -1)), count);
        program.add_inequality([(objective::UNCARRIED, -1)], Int::from(count) - 1);
        Ok(program.lexmin()?.map(|solution| self.row(&solution)))
    }

    /// Adds the constraints under which `sign * distance + extra` is non-negative on the edge.
    fn require(
        &self,
        edge: &Edge,
        sign: i64,
        extra: Linear,
        duals: &mut Duals,
        constraints: &mut Constraints,
    ) -> Result<()> {
        let (source, sink) = (&self.unknowns[&edge.source], &self.unknowns[&edge.sink]);
        let (plus, minus) = (Int::from(sign), Int::from(-sign));
        let one = Int::from(1);
        let constant = sum([(&plus, &sink.constant), (&minus, &source.constant), (&one, &extra)]);
        if source.dimensions == sink.dimensions
            && source.parameters == sink.parameters
            && let Some(vector) = distance_vector(edge, source.dimensions.len())
        {
            let vector: Vec<Int> = vector.into_iter().map(|entry| entry * sign).collect();
            let terms = vector.iter().zip(&sink.dimensions).chain([(&one, &constant)]);
            constraints.insert((false, sum(terms)));
            return Ok(());
        }
        let cone = duals.of(&edge.relation)?;
        let parameter = |name: &Name| {
            let of_sink = sink.parameters.get(name).map(|linear| (&plus, linear));
            sum(of_sink.into_iter().chain(source.parameters.get(name).map(|l| (&minus, l))))
        };
        let mut form = vec![constant];
        form.extend(cone.parameters.iter().map(parameter));
        form.extend(source.dimensions.iter().map(|linear| sum([(&minus, linear)])));
        form.extend(sink.dimensions.iter().map(|linear| sum([(&plus, linear)])));
        for (is_equality, rows) in [(true, &cone.equalities), (false, &cone.inequalities)] {
            constraints.extend(rows.iter().map(|row| (is_equality, sum(row.iter().zip(&form)))));
        }
        let unconstrained = sink.parameters.keys().filter(|name| !cone.parameters.contains(name));
        constraints.extend(unconstrained.map(|name| (true, parameter(name))));
        Ok(())
    }

    /// How far a statement's row moves along a direction of its instances.
    pub fn along(&self, statement: StatementId, direction: &[Int]) -> Linear {
        sum(direction.iter().zip(&self.unknowns[&statement].dimensions))
    }

    pub fn row(&self, solution: &[Int]) -> BTreeMap<StatementId, Aff> {
        let value = |linear: &Linear| {
            linear.iter().fold(Int::from(0), |sum, (variable, by)| sum + &solution[*variable] * by)
        };
        let row = |unknowns: &Unknowns| {
            let dimensions = (0..).map(Aff::dimension).zip(&unknowns.dimensions);
            let parameters = unknowns.parameters.iter().map(|(name, l)| (Aff::parameter(name), l));
            let constant = Aff::constant(value(&unknowns.constant));
            dimensions.chain(parameters).fold(constant, |row, (term, l)| row + term * value(l))
        };
        self.unknowns.iter().map(|(&id, unknowns)| (id, row(unknowns))).lean_collect()
    }
}

fn distance_vector(edge: &Edge, depth: usize) -> Option<Vec<Int>> {
    let distance = |iterator: Aff| edge.difference(&iterator, &iterator).as_constant().cloned();
    (0..depth).map(Aff::dimension).map(distance).collect()
}

/// A linear combination, sorted by variable and without zeros.
fn sum<'a>(terms: impl IntoIterator<Item = (&'a Int, &'a Linear)>) -> Linear {
    let mut total: BTreeMap<usize, Int> = BTreeMap::new();
    for (factor, linear) in terms.into_iter().filter(|(factor, _)| !factor.is_zero()) {
        for (variable, coefficient) in linear {
            let entry = total.entry(*variable).or_default();
            *entry = &*entry + factor * coefficient;
        }
    }
    total.into_iter().filter(|(_, coefficient)| !coefficient.is_zero()).collect()
}

fn with_constraints(mut program: IntegerProgram, constraints: Constraints) -> IntegerProgram {
    for (is_equality, linear) in constraints {
        if is_equality {
            program.add_equality(linear, 0);
        } else if linear.iter().any(|(_, coefficient)| coefficient.is_negative()) {
            program.add_inequality(linear, 0);
        }
    }
    program
}
