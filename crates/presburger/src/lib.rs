//! Exact sets and maps of integer tuples, in isl's notation.
//!
//! Parameters are identified by name. Dimensions are identified by position; those of a map are
//! its inputs followed by its outputs. A position that is out of range panics, as in a slice.
#![allow(unused)]
use std::{fmt, marker::PhantomData, ops::*, str::FromStr, sync::Arc};

pub type Name = Arc<str>;
pub type Result<T, E = Error> = std::result::Result<T, E>;
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Error {
    Exhausted,
    SpaceMismatch { left: String, right: String },
    Unbounded,
    NotSingleValued,
    UnfixedParameter(Name),
    Syntax { offset: usize, message: String },
}
impl std::error::Error for Error {}
pub mod budget {
    /// Runs `work` with at most `steps` steps (about 10 ns each); operations then give `Error::Exhausted`.
    pub fn limit<T>(steps: u64, work: impl FnOnce() -> T) -> T {
        todo!()
    }
    /// Steps taken on this thread so far.
    pub fn used() -> u64 {
        todo!()
    }
    /// Counts steps of the caller's own search.
    pub fn spend(steps: u64) -> crate::Result<()> {
        todo!()
    }
}
/// `+ - *` and `-x` work on values, references and `i64`. There is no `/`: name the rounding.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Int(Box<i64>);
impl Int {
    pub fn to_i64(&self) -> Option<i64> {
        todo!()
    }
    pub fn to_i128(&self) -> Option<i128> {
        todo!()
    }
    pub fn is_zero(&self) -> bool {
        todo!()
    }
    pub fn is_one(&self) -> bool {
        todo!()
    }
    pub fn is_negative(&self) -> bool {
        todo!()
    }
    pub fn is_positive(&self) -> bool {
        todo!()
    }
    pub fn signum(&self) -> i32 {
        todo!()
    }
    pub fn abs(&self) -> Int {
        todo!()
    }
    pub fn gcd(&self, other: &Int) -> Int {
        todo!()
    }
    pub fn lcm(&self, other: &Int) -> Int {
        todo!()
    }
    pub fn floor_div(&self, divisor: &Int) -> Int {
        todo!()
    }
    pub fn ceil_div(&self, divisor: &Int) -> Int {
        todo!()
    }
    pub fn modulo(&self, divisor: &Int) -> Int {
        todo!()
    }
    pub fn power_of_two(exponent: u32) -> Int {
        todo!()
    }
}
impl PartialEq<i64> for Int {
    fn eq(&self, other: &i64) -> bool {
        todo!()
    }
}
impl PartialOrd<i64> for Int {
    fn partial_cmp(&self, other: &i64) -> Option<std::cmp::Ordering> {
        todo!()
    }
}
/// `S[i, j]`. Two tuples are equal when name, length and nesting agree; dimension names do not count.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tuple(Name);
impl Tuple {
    /// `S[i, j]`.
    pub fn named<S: AsRef<str>>(name: &str, dimensions: impl IntoIterator<Item = S>) -> Tuple {
        todo!()
    }
    /// `[i, j]`.
    pub fn unnamed<S: AsRef<str>>(dimensions: impl IntoIterator<Item = S>) -> Tuple {
        todo!()
    }
    /// No name and `len` unnamed dimensions.
    pub fn anonymous(len: usize) -> Tuple {
        todo!()
    }
    /// The missing tuple of a parameter set, `[n] -> { : n > 0 }`.
    pub fn none() -> Tuple {
        todo!()
    }
    /// `[first -> second]`.
    pub fn pair(first: &Tuple, second: &Tuple) -> Tuple {
        todo!()
    }
    pub fn len(&self) -> usize {
        todo!()
    }
    pub fn is_empty(&self) -> bool {
        todo!()
    }
    pub fn is_none(&self) -> bool {
        todo!()
    }
    pub fn name(&self) -> Option<&str> {
        todo!()
    }
    pub fn dimension_name(&self, position: usize) -> Option<&str> {
        todo!()
    }
    pub fn as_pair(&self) -> Option<(&Tuple, &Tuple)> {
        todo!()
    }
    pub fn with_name(&self, name: &str) -> Tuple {
        todo!()
    }
    pub fn without_name(&self) -> Tuple {
        todo!()
    }
    pub fn with_dimension_name(&self, position: usize, name: &str) -> Tuple {
        todo!()
    }
    /// The dimensions of both, flat and without a tuple name.
    pub fn concat(&self, other: &Tuple) -> Tuple {
        todo!()
    }
}
/// A quasi-affine expression, tied to no space. `+`, `-` (with `Aff`, `Int`, `i64`), `* k` and `-x` work on values and references.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Aff(Name);
/// `floor(numerator / denominator)`, with a denominator above one.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Floor {
    pub numerator: Aff,
    pub denominator: Int,
}
impl Aff {
    pub fn constant(value: impl Into<Int>) -> Aff {
        todo!()
    }
    pub fn dimension(position: usize) -> Aff {
        todo!()
    }
    pub fn parameter(name: &str) -> Aff {
        todo!()
    }
    /// The divisor must be positive, here and in the next two.
    pub fn floor_div(&self, divisor: impl Into<Int>) -> Aff {
        todo!()
    }
    pub fn ceil_div(&self, divisor: impl Into<Int>) -> Aff {
        todo!()
    }
    pub fn modulo(&self, divisor: impl Into<Int>) -> Aff {
        todo!()
    }
    pub fn constant_term(&self) -> &Int {
        todo!()
    }
    pub fn as_constant(&self) -> Option<&Int> {
        todo!()
    }
    /// Outside floors.
    pub fn dimension_coefficient(&self, position: usize) -> Int {
        todo!()
    }
    pub fn parameter_coefficient(&self, name: &str) -> Int {
        todo!()
    }
    /// Non-zero terms, in order.
    pub fn dimension_terms(&self) -> impl Iterator<Item = (usize, &Int)> {
        std::iter::empty()
    }
    pub fn parameter_terms(&self) -> impl Iterator<Item = (&Name, &Int)> {
        std::iter::empty()
    }
    pub fn floor_terms(&self) -> impl Iterator<Item = (&Floor, &Int)> {
        std::iter::empty()
    }
    pub fn has_floors(&self) -> bool {
        todo!()
    }
    /// Floors included, here and in the next three.
    pub fn involves_dimension(&self, position: usize) -> bool {
        todo!()
    }
    pub fn involves_parameter(&self, name: &str) -> bool {
        todo!()
    }
    pub fn last_dimension(&self) -> Option<usize> {
        todo!()
    }
    pub fn parameters(&self) -> Vec<Name> {
        todo!()
    }
    pub fn evaluate(&self, point: &Point) -> Result<Int> {
        todo!()
    }
    /// Replaces dimension `k` with `values[k]`.
    pub fn pullback(&self, values: &[Aff]) -> Aff {
        todo!()
    }
    pub fn substitute_dimension(&self, position: usize, value: &Aff) -> Aff {
        todo!()
    }
    pub fn substitute_parameter(&self, name: &str, value: &Aff) -> Aff {
        todo!()
    }
    /// The bare expression, `2i + n`, with the tuple's dimension names.
    pub fn to_text(&self, tuple: &Tuple) -> String {
        todo!()
    }
}
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Point {
    pub parameters: Vec<(Name, Int)>,
    pub coordinates: Vec<Int>,
}
impl Point {
    pub fn new<T: Into<Int>>(coordinates: impl IntoIterator<Item = T>) -> Point {
        todo!()
    }
    pub fn with_parameter(self, name: &str, value: impl Into<Int>) -> Point {
        todo!()
    }
    pub fn parameter(&self, name: &str) -> Option<&Int> {
        todo!()
    }
}
/// `expression = 0` or `expression >= 0`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Constraint {
    pub expression: Aff,
    pub is_equality: bool,
}
impl Constraint {
    pub fn non_negative(expression: Aff) -> Constraint {
        todo!()
    }
    pub fn zero(expression: Aff) -> Constraint {
        todo!()
    }
    pub fn equal(left: &Aff, right: &Aff) -> Constraint {
        todo!()
    }
    pub fn less_equal(left: &Aff, right: &Aff) -> Constraint {
        todo!()
    }
    pub fn less(left: &Aff, right: &Aff) -> Constraint {
        todo!()
    }
}
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Less,
    LessEqual,
    Equal,
    NotEqual,
    GreaterEqual,
    Greater,
}
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Optimum<T = Int> {
    Empty,
    Unbounded,
    Value(T),
}
/// The dimension is `offset` modulo `stride`; the offset involves parameters and earlier dimensions only.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stride {
    pub stride: Int,
    pub offset: Aff,
}
pub trait Kind: Clone + fmt::Debug + 'static {}
#[derive(Clone, Debug)]
pub struct SetKind;
#[derive(Clone, Debug)]
pub struct MapKind;
impl Kind for SetKind {}
impl Kind for MapKind {}
/// A conjunction of quasi-affine constraints.
#[derive(Clone, Debug)]
pub struct Basic<K: Kind>(PhantomData<K>, Name);
/// A finite union of conjunctions in one space.
#[derive(Clone, Debug)]
pub struct Relation<K: Kind>(PhantomData<K>, Name);
/// One relation for each of several spaces, in the order of insertion.
#[derive(Clone, Debug)]
pub struct Union<K: Kind>(PhantomData<K>, Name);
pub type BasicSet = Basic<SetKind>;
pub type BasicMap = Basic<MapKind>;
pub type Set = Relation<SetKind>;
pub type Map = Relation<MapKind>;
pub type UnionSet = Union<SetKind>;
pub type UnionMap = Union<MapKind>;
impl<K: Kind> From<Basic<K>> for Relation<K> {
    fn from(basic: Basic<K>) -> Self {
        todo!()
    }
}
impl<K: Kind> From<Relation<K>> for Union<K> {
    fn from(relation: Relation<K>) -> Self {
        todo!()
    }
}
impl<K: Kind> FromIterator<Relation<K>> for Union<K> {
    fn from_iter<I: IntoIterator<Item = Relation<K>>>(relations: I) -> Self {
        todo!()
    }
}
impl<K: Kind> Default for Union<K> {
    fn default() -> Self {
        todo!()
    }
}

impl<K: Kind> Basic<K> {
    pub fn parameters(&self) -> &[Name] {
        todo!()
    }
    pub fn dimension_count(&self) -> usize {
        todo!()
    }
    /// Equalities first; existentials are floor terms. An evidently empty set gives `-1 >= 0`.
    pub fn constraints(&self) -> Vec<Constraint> {
        todo!()
    }
    pub fn constrain(&self, constraint: &Constraint) -> Self {
        todo!()
    }
    pub fn intersect(&self, other: &Self) -> Result<Self> {
        todo!()
    }
    pub fn is_empty(&self) -> Result<bool> {
        todo!()
    }
    pub fn is_plainly_universe(&self) -> bool {
        todo!()
    }
    pub fn implies(&self, constraint: &Constraint) -> Result<bool> {
        todo!()
    }
    pub fn gist(&self, context: &Self) -> Result<Self> {
        todo!()
    }
    pub fn remove_redundancies(&self) -> Result<Self> {
        todo!()
    }
    pub fn detect_equalities(&self) -> Result<Self> {
        todo!()
    }
    /// A superset that does not constrain these dimensions, which stay in the tuple (Fourier-Motzkin).
    pub fn eliminate_approximately(&self, dimensions: Range<usize>) -> Result<Self> {
        todo!()
    }
    /// A superset without floor terms.
    pub fn drop_floors_approximately(&self) -> Result<Self> {
        todo!()
    }
    /// The affine forms that are non-negative on the rational relaxation (floors are dropped first).
    pub fn farkas_dual(&self) -> Result<Cone> {
        todo!()
    }
    pub fn to_relation(&self) -> Relation<K> {
        todo!()
    }
}
impl BasicSet {
    pub fn universe(tuple: Tuple) -> BasicSet {
        todo!()
    }
    pub fn from_constraints(
        tuple: Tuple,
        constraints: impl IntoIterator<Item = Constraint>,
    ) -> BasicSet {
        todo!()
    }
    pub fn tuple(&self) -> &Tuple {
        todo!()
    }
}
impl BasicMap {
    pub fn universe(domain: Tuple, range: Tuple) -> BasicMap {
        todo!()
    }
    pub fn from_constraints(
        domain: Tuple,
        range: Tuple,
        constraints: impl IntoIterator<Item = Constraint>,
    ) -> BasicMap {
        todo!()
    }
    pub fn domain_tuple(&self) -> &Tuple {
        todo!()
    }
    pub fn range_tuple(&self) -> &Tuple {
        todo!()
    }
}
impl<K: Kind> Relation<K> {
    pub fn parameters(&self) -> &[Name] {
        todo!()
    }
    pub fn dimension_count(&self) -> usize {
        todo!()
    }
    pub fn disjunct_count(&self) -> usize {
        todo!()
    }
    /// The basic sets or maps, with every existential made an explicit floor. They may overlap.
    pub fn disjuncts(&self) -> Result<Vec<Basic<K>>> {
        todo!()
    }
    pub fn constrain(&self, constraint: &Constraint) -> Self {
        todo!()
    }
    pub fn intersect(&self, other: &Self) -> Result<Self> {
        todo!()
    }
    pub fn intersect_params(&self, params: &Set) -> Result<Self> {
        todo!()
    }
    pub fn union(&self, other: &Self) -> Result<Self> {
        todo!()
    }
    pub fn subtract(&self, other: &Self) -> Result<Self> {
        todo!()
    }
    pub fn complement(&self) -> Result<Self> {
        todo!()
    }
    /// The parameter values for which there is an element.
    pub fn params(&self) -> Set {
        todo!()
    }
    /// Declares these parameters, first and in this order.
    pub fn with_parameters<S: AsRef<str>>(&self, names: impl IntoIterator<Item = S>) -> Self {
        todo!()
    }
    pub fn drop_unused_parameters(&self) -> Self {
        todo!()
    }
    pub fn involves_parameter(&self, name: &str) -> bool {
        todo!()
    }
    pub fn involves_dimension(&self, position: usize) -> bool {
        todo!()
    }
    pub fn project_out_parameter(&self, name: &str) -> Self {
        todo!()
    }
    /// Adds `name = value`.
    pub fn fix_parameter(&self, name: &str, value: impl Into<Int>) -> Self {
        todo!()
    }
    /// Replaces the parameter with an expression and removes it.
    pub fn substitute_parameter(&self, name: &str, value: &Aff) -> Self {
        todo!()
    }
    pub fn rename_parameter(&self, name: &str, new_name: &str) -> Self {
        todo!()
    }
    pub fn fix_dimension(&self, position: usize, value: impl Into<Int>) -> Self {
        todo!()
    }
    /// Adds `dimension first <comparison> dimension second`.
    pub fn order_dimensions(&self, first: usize, comparison: Comparison, second: usize) -> Self {
        todo!()
    }
    /// Removes the dimensions, exactly. Tuples keep their names.
    pub fn project_out(&self, dimensions: Range<usize>) -> Self {
        todo!()
    }
    /// Frees the dimensions, exactly; they stay in the tuple.
    pub fn eliminate(&self, dimensions: Range<usize>) -> Self {
        todo!()
    }
    /// Turns the dimensions from `first` on into parameters with these names.
    pub fn dimensions_to_parameters<S: AsRef<str>>(&self, first: usize, names: &[S]) -> Self {
        todo!()
    }
    pub fn is_plainly_empty(&self) -> bool {
        todo!()
    }
    pub fn is_plainly_universe(&self) -> bool {
        todo!()
    }
    pub fn is_empty(&self) -> Result<bool> {
        todo!()
    }
    pub fn is_subset(&self, other: &Self) -> Result<bool> {
        todo!()
    }
    pub fn is_equal(&self, other: &Self) -> Result<bool> {
        todo!()
    }
    pub fn is_disjoint(&self, other: &Self) -> Result<bool> {
        todo!()
    }
    pub fn contains(&self, point: &Point) -> Result<bool> {
        todo!()
    }
    pub fn sample(&self) -> Result<Option<Point>> {
        todo!()
    }
    /// All points in lexicographic order; parameters must be bounded too.
    pub fn points(&self) -> Result<Vec<Point>> {
        todo!()
    }
    /// Of a map: the least output for each input.
    pub fn lexmin(&self) -> Result<Self> {
        todo!()
    }
    pub fn lexmax(&self) -> Result<Self> {
        todo!()
    }
    /// Of a set: a function of the parameters, with `Tuple::none()` as its domain.
    pub fn lexmin_function(&self) -> Result<PwMultiAff> {
        todo!()
    }
    pub fn lexmax_function(&self) -> Result<PwMultiAff> {
        todo!()
    }
    /// The optimum on `domain` (a parameter set for a set), and the part of `domain` without one.
    pub fn partial_lexmin(&self, domain: &Set) -> Result<(PwMultiAff, Set)> {
        todo!()
    }
    pub fn partial_lexmax(&self, domain: &Set) -> Result<(PwMultiAff, Set)> {
        todo!()
    }
    /// The least value of a set dimension or map output, as a function of parameters and inputs.
    pub fn dimension_min(&self, output: usize) -> Result<PwAff> {
        todo!()
    }
    pub fn dimension_max(&self, output: usize) -> Result<PwAff> {
        todo!()
    }
    /// The integer minimum over all elements and parameter values.
    pub fn minimum(&self, objective: &Aff) -> Result<Optimum> {
        todo!()
    }
    pub fn maximum(&self, objective: &Aff) -> Result<Optimum> {
        todo!()
    }
    pub fn gist(&self, context: &Self) -> Result<Self> {
        todo!()
    }
    pub fn gist_params(&self, context: &Set) -> Result<Self> {
        todo!()
    }
    /// Also drops empty disjuncts and redundant constraints.
    pub fn coalesce(&self) -> Result<Self> {
        todo!()
    }
    pub fn make_disjoint(&self) -> Result<Self> {
        todo!()
    }
    /// Also drops empty disjuncts.
    pub fn remove_redundancies(&self) -> Result<Self> {
        todo!()
    }
    pub fn detect_equalities(&self) -> Result<Self> {
        todo!()
    }
    pub fn make_floors_explicit(&self) -> Result<Self> {
        todo!()
    }
    pub fn drop_existentials_approximately(&self) -> Result<Self> {
        todo!()
    }
    pub fn affine_hull(&self) -> Result<Basic<K>> {
        todo!()
    }
    /// A superset bounded by translates of the disjuncts' constraints.
    pub fn simple_hull(&self) -> Result<Basic<K>> {
        todo!()
    }
    /// A superset bounded by those of the disjuncts' constraints that hold on all.
    pub fn unshifted_simple_hull(&self) -> Result<Basic<K>> {
        todo!()
    }
    pub fn convex_hull(&self) -> Result<Basic<K>> {
        todo!()
    }
    pub fn stride(&self, position: usize) -> Result<Stride> {
        todo!()
    }
}
impl Set {
    pub fn universe(tuple: Tuple) -> Set {
        todo!()
    }
    pub fn empty(tuple: Tuple) -> Set {
        todo!()
    }
    pub fn from_constraints(
        tuple: Tuple,
        constraints: impl IntoIterator<Item = Constraint>,
    ) -> Set {
        todo!()
    }
    pub fn tuple(&self) -> &Tuple {
        todo!()
    }
    /// Renames the tuple and its dimensions; the length must agree.
    pub fn with_tuple(&self, tuple: Tuple) -> Set {
        todo!()
    }
    /// Inserts the dimensions of `new`, unconstrained. A parameter set takes `new` as its tuple.
    pub fn insert_dimensions(&self, position: usize, new: &Tuple) -> Set {
        todo!()
    }
    pub fn append_dimensions(&self, new: &Tuple) -> Set {
        todo!()
    }
    pub fn parameters_to_dimensions<S: AsRef<str>>(&self, position: usize, names: &[S]) -> Set {
        todo!()
    }
    pub fn apply(&self, map: &Map) -> Result<Set> {
        todo!()
    }
    pub fn preimage(&self, function: &MultiAff) -> Result<Set> {
        todo!()
    }
    pub fn identity(&self) -> Map {
        todo!()
    }
    pub fn product(&self, other: &Set) -> Result<Set> {
        todo!()
    }
    pub fn flat_product(&self, other: &Set) -> Result<Set> {
        todo!()
    }
    /// The inverse of `Map::wrap`.
    pub fn unwrap(&self) -> Result<Map> {
        todo!()
    }
    /// Reads the first dimensions as `domain` and the others as `range`.
    pub fn split(&self, domain: Tuple, range: Tuple) -> Map {
        todo!()
    }
}
impl Map {
    pub fn universe(domain: Tuple, range: Tuple) -> Map {
        todo!()
    }
    pub fn empty(domain: Tuple, range: Tuple) -> Map {
        todo!()
    }
    pub fn from_constraints(
        domain: Tuple,
        range: Tuple,
        constraints: impl IntoIterator<Item = Constraint>,
    ) -> Map {
        todo!()
    }
    pub fn from_domain_and_range(domain: &Set, range: &Set) -> Result<Map> {
        todo!()
    }
    pub fn identity(tuple: Tuple) -> Map {
        todo!()
    }
    /// `{ x -> y : x <comparison> y }` in lexicographic order.
    pub fn lex_order(tuple: Tuple, comparison: Comparison) -> Map {
        todo!()
    }
    /// `{ a -> b : self(a) <comparison> other(b) }` in lexicographic order.
    pub fn lex_compare(&self, comparison: Comparison, other: &Map) -> Result<Map> {
        todo!()
    }
    pub fn domain_tuple(&self) -> &Tuple {
        todo!()
    }
    pub fn range_tuple(&self) -> &Tuple {
        todo!()
    }
    pub fn with_domain_tuple(&self, tuple: Tuple) -> Map {
        todo!()
    }
    pub fn with_range_tuple(&self, tuple: Tuple) -> Map {
        todo!()
    }
    pub fn insert_inputs(&self, position: usize, new: &Tuple) -> Map {
        todo!()
    }
    pub fn insert_outputs(&self, position: usize, new: &Tuple) -> Map {
        todo!()
    }
    pub fn project_out_outputs(&self, outputs: Range<usize>) -> Map {
        todo!()
    }
    pub fn domain(&self) -> Set {
        todo!()
    }
    pub fn range(&self) -> Set {
        todo!()
    }
    pub fn inverse(&self) -> Map {
        todo!()
    }
    pub fn deltas(&self) -> Result<Set> {
        todo!()
    }
    pub fn intersect_domain(&self, set: &Set) -> Result<Map> {
        todo!()
    }
    pub fn intersect_range(&self, set: &Set) -> Result<Map> {
        todo!()
    }
    pub fn subtract_domain(&self, set: &Set) -> Result<Map> {
        todo!()
    }
    pub fn subtract_range(&self, set: &Set) -> Result<Map> {
        todo!()
    }
    pub fn gist_domain(&self, context: &Set) -> Result<Map> {
        todo!()
    }
    pub fn gist_range(&self, context: &Set) -> Result<Map> {
        todo!()
    }
    /// Composition: first `self`, then `next`.
    pub fn apply_range(&self, next: &Map) -> Result<Map> {
        todo!()
    }
    /// `{ map(a) -> b : a -> b in self }`.
    pub fn apply_domain(&self, map: &Map) -> Result<Map> {
        todo!()
    }
    pub fn preimage_domain(&self, function: &MultiAff) -> Result<Map> {
        todo!()
    }
    pub fn preimage_range(&self, function: &MultiAff) -> Result<Map> {
        todo!()
    }
    pub fn product(&self, other: &Map) -> Result<Map> {
        todo!()
    }
    pub fn flat_product(&self, other: &Map) -> Result<Map> {
        todo!()
    }
    pub fn range_product(&self, other: &Map) -> Result<Map> {
        todo!()
    }
    pub fn flat_range_product(&self, other: &Map) -> Result<Map> {
        todo!()
    }
    /// `{ [a -> b] }`.
    pub fn wrap(&self) -> Set {
        todo!()
    }
    /// `{ [a, b] }`; `Set::split` is the inverse.
    pub fn flatten(&self) -> Set {
        todo!()
    }
    /// `{ [a -> b] -> a }`.
    pub fn domain_map(&self) -> Map {
        todo!()
    }
    pub fn range_map(&self) -> Map {
        todo!()
    }
    pub fn is_single_valued(&self) -> Result<bool> {
        todo!()
    }
    pub fn is_injective(&self) -> Result<bool> {
        todo!()
    }
    /// Fails with `NotSingleValued`.
    pub fn to_function(&self) -> Result<PwMultiAff> {
        todo!()
    }
}
impl<K: Kind> Union<K> {
    pub fn empty() -> Self {
        todo!()
    }
    pub fn insert(&mut self, relation: Relation<K>) {
        todo!()
    }
    pub fn iter(&self) -> std::slice::Iter<'_, Relation<K>> {
        todo!()
    }
    /// Applies an operation to the relation of each space.
    pub fn try_map<L: Kind>(
        &self,
        operation: impl FnMut(&Relation<K>) -> Result<Relation<L>>,
    ) -> Result<Union<L>> {
        todo!()
    }
    pub fn union(&self, other: &Self) -> Self {
        todo!()
    }
    pub fn intersect(&self, other: &Self) -> Result<Self> {
        todo!()
    }
    pub fn intersect_params(&self, params: &Set) -> Result<Self> {
        todo!()
    }
    pub fn subtract(&self, other: &Self) -> Result<Self> {
        todo!()
    }
    pub fn params(&self) -> Set {
        todo!()
    }
    pub fn is_plainly_empty(&self) -> bool {
        todo!()
    }
    pub fn is_empty(&self) -> Result<bool> {
        todo!()
    }
    pub fn is_subset(&self, other: &Self) -> Result<bool> {
        todo!()
    }
    pub fn is_equal(&self, other: &Self) -> Result<bool> {
        todo!()
    }
    pub fn is_disjoint(&self, other: &Self) -> Result<bool> {
        todo!()
    }
    pub fn lexmin(&self) -> Result<Self> {
        todo!()
    }
    pub fn lexmax(&self) -> Result<Self> {
        todo!()
    }
    pub fn coalesce(&self) -> Result<Self> {
        todo!()
    }
    pub fn gist(&self, context: &Self) -> Result<Self> {
        todo!()
    }
    pub fn gist_params(&self, context: &Set) -> Result<Self> {
        todo!()
    }
}
impl UnionSet {
    pub fn get(&self, tuple: &Tuple) -> Option<&Set> {
        todo!()
    }
    pub fn apply(&self, map: &UnionMap) -> Result<UnionSet> {
        todo!()
    }
    pub fn identity(&self) -> UnionMap {
        todo!()
    }
}
impl UnionMap {
    pub fn get(&self, domain: &Tuple, range: &Tuple) -> Option<&Map> {
        todo!()
    }
    pub fn from_domain_and_range(domain: &UnionSet, range: &UnionSet) -> Result<UnionMap> {
        todo!()
    }
    pub fn domain(&self) -> UnionSet {
        todo!()
    }
    pub fn range(&self) -> UnionSet {
        todo!()
    }
    pub fn inverse(&self) -> UnionMap {
        todo!()
    }
    pub fn deltas(&self) -> Result<UnionSet> {
        todo!()
    }
    pub fn intersect_domain(&self, set: &UnionSet) -> Result<UnionMap> {
        todo!()
    }
    pub fn intersect_range(&self, set: &UnionSet) -> Result<UnionMap> {
        todo!()
    }
    pub fn subtract_domain(&self, set: &UnionSet) -> Result<UnionMap> {
        todo!()
    }
    pub fn subtract_range(&self, set: &UnionSet) -> Result<UnionMap> {
        todo!()
    }
    pub fn gist_domain(&self, context: &UnionSet) -> Result<UnionMap> {
        todo!()
    }
    pub fn apply_range(&self, next: &UnionMap) -> Result<UnionMap> {
        todo!()
    }
    pub fn apply_domain(&self, map: &UnionMap) -> Result<UnionMap> {
        todo!()
    }
    pub fn flat_range_product(&self, other: &UnionMap) -> Result<UnionMap> {
        todo!()
    }
    pub fn lex_compare(&self, comparison: Comparison, other: &UnionMap) -> Result<UnionMap> {
        todo!()
    }
    pub fn is_single_valued(&self) -> Result<bool> {
        todo!()
    }
    pub fn is_injective(&self) -> Result<bool> {
        todo!()
    }
}
/// A total function from one tuple to another.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MultiAff(Name);
impl MultiAff {
    pub fn new(domain: Tuple, range: Tuple, outputs: Vec<Aff>) -> MultiAff {
        todo!()
    }
    pub fn identity(tuple: Tuple) -> MultiAff {
        todo!()
    }
    pub fn domain_tuple(&self) -> &Tuple {
        todo!()
    }
    pub fn range_tuple(&self) -> &Tuple {
        todo!()
    }
    pub fn outputs(&self) -> &[Aff] {
        todo!()
    }
    /// `self(inner(x))`.
    pub fn pullback(&self, inner: &MultiAff) -> Result<MultiAff> {
        todo!()
    }
    pub fn evaluate(&self, point: &Point) -> Result<Vec<Int>> {
        todo!()
    }
    pub fn to_map(&self) -> Map {
        todo!()
    }
}
/// A partial function with one expression on each of several disjoint sets.
#[derive(Clone, Debug)]
pub struct PwAff(Name);
impl PwAff {
    /// Defined everywhere.
    pub fn new(domain: Tuple, value: Aff) -> PwAff {
        todo!()
    }
    pub fn on(domain: Set, value: Aff) -> PwAff {
        todo!()
    }
    pub fn empty(domain: Tuple) -> PwAff {
        todo!()
    }
    pub fn domain_tuple(&self) -> &Tuple {
        todo!()
    }
    pub fn pieces(&self) -> &[(Set, Aff)] {
        todo!()
    }
    pub fn domain(&self) -> Set {
        todo!()
    }
    /// The expression, if all pieces have the same one.
    pub fn as_aff(&self) -> Option<&Aff> {
        todo!()
    }
    /// Transforms the expression of each piece.
    pub fn map(&self, transform: impl FnMut(&Aff) -> Aff) -> PwAff {
        todo!()
    }
    pub fn add(&self, other: &PwAff) -> Result<PwAff> {
        todo!()
    }
    pub fn sub(&self, other: &PwAff) -> Result<PwAff> {
        todo!()
    }
    pub fn neg(&self) -> PwAff {
        todo!()
    }
    pub fn scale(&self, factor: impl Into<Int>) -> PwAff {
        todo!()
    }
    /// The divisor must be positive, here and in `modulo`.
    pub fn floor_div(&self, divisor: impl Into<Int>) -> PwAff {
        todo!()
    }
    pub fn modulo(&self, divisor: impl Into<Int>) -> PwAff {
        todo!()
    }
    /// C's `/`; the divisor is not zero.
    pub fn truncating_div(&self, divisor: impl Into<Int>) -> Result<PwAff> {
        todo!()
    }
    /// C's `%`.
    pub fn truncating_rem(&self, divisor: impl Into<Int>) -> Result<PwAff> {
        todo!()
    }
    pub fn min(&self, other: &PwAff) -> Result<PwAff> {
        todo!()
    }
    pub fn max(&self, other: &PwAff) -> Result<PwAff> {
        todo!()
    }
    pub fn select(condition: &Set, then: &PwAff, otherwise: &PwAff) -> Result<PwAff> {
        todo!()
    }
    /// The domains must be disjoint.
    pub fn union_disjoint(&self, other: &PwAff) -> Result<PwAff> {
        todo!()
    }
    /// Where both are defined and the comparison holds.
    pub fn compare(&self, comparison: Comparison, other: &PwAff) -> Result<Set> {
        todo!()
    }
    pub fn intersect_domain(&self, set: &Set) -> Result<PwAff> {
        todo!()
    }
    pub fn intersect_params(&self, params: &Set) -> Result<PwAff> {
        todo!()
    }
    pub fn gist(&self, context: &Set) -> Result<PwAff> {
        todo!()
    }
    pub fn coalesce(&self) -> Result<PwAff> {
        todo!()
    }
    pub fn pullback(&self, inner: &MultiAff) -> Result<PwAff> {
        todo!()
    }
    /// Adds unused dimensions to the domain.
    pub fn append_dimensions(&self, new: &Tuple) -> PwAff {
        todo!()
    }
    pub fn with_domain_tuple(&self, tuple: Tuple) -> PwAff {
        todo!()
    }
    pub fn evaluate(&self, point: &Point) -> Result<Option<Int>> {
        todo!()
    }
    /// `{ x -> [value] }`.
    pub fn to_map(&self) -> Map {
        todo!()
    }
}
#[derive(Clone, Debug)]
pub struct PwMultiAff(Name);
impl From<MultiAff> for PwMultiAff {
    fn from(function: MultiAff) -> Self {
        todo!()
    }
}
impl PwMultiAff {
    /// Defined where all outputs are.
    pub fn from_outputs(domain: Tuple, range: Tuple, outputs: &[PwAff]) -> Result<PwMultiAff> {
        todo!()
    }
    pub fn domain_tuple(&self) -> &Tuple {
        todo!()
    }
    pub fn range_tuple(&self) -> &Tuple {
        todo!()
    }
    pub fn pieces(&self) -> &[(Set, MultiAff)] {
        todo!()
    }
    pub fn domain(&self) -> Set {
        todo!()
    }
    pub fn output(&self, position: usize) -> PwAff {
        todo!()
    }
    pub fn intersect_domain(&self, set: &Set) -> Result<PwMultiAff> {
        todo!()
    }
    pub fn gist(&self, context: &Set) -> Result<PwMultiAff> {
        todo!()
    }
    pub fn coalesce(&self) -> Result<PwMultiAff> {
        todo!()
    }
    pub fn evaluate(&self, point: &Point) -> Result<Option<Vec<Int>>> {
        todo!()
    }
    pub fn to_map(&self) -> Map {
        todo!()
    }
}
/// The forms `c0 + sum c_p * p + sum c_x * x` that are non-negative on a basic set or map.
/// A row has one entry for `c0`, then each of `parameters`, then each dimension; its product with
/// the coefficients is zero (equalities) or non-negative (inequalities).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cone {
    pub parameters: Vec<Name>,
    pub equalities: Vec<Vec<Int>>,
    pub inequalities: Vec<Vec<Int>>,
}
/// An integer program over non-negative variables. Clone it to try a constraint and go back.
#[derive(Clone, Debug)]
pub struct IntegerProgram(Name);
impl IntegerProgram {
    pub fn new(variables: usize) -> IntegerProgram {
        todo!()
    }
    pub fn variable_count(&self) -> usize {
        todo!()
    }
    /// `sum coefficient * variable + constant >= 0`; a variable may occur several times.
    pub fn add_inequality<T: Into<Int>>(
        &mut self,
        terms: impl IntoIterator<Item = (usize, T)>,
        constant: impl Into<Int>,
    ) {
        todo!()
    }
    pub fn add_equality<T: Into<Int>>(
        &mut self,
        terms: impl IntoIterator<Item = (usize, T)>,
        constant: impl Into<Int>,
    ) {
        todo!()
    }
    /// The lexicographically least integer solution. Solving again after more constraints goes on from here.
    pub fn lexmin(&mut self) -> Result<Option<Vec<Int>>> {
        todo!()
    }
}
impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        todo!()
    }
}
impl fmt::Display for Int {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        todo!()
    }
}
impl FromStr for Int {
    type Err = Error;
    fn from_str(text: &str) -> Result<Self> {
        todo!()
    }
}
impl fmt::Display for Tuple {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        todo!()
    }
}
impl fmt::Display for Aff {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        todo!()
    }
}
impl FromStr for Aff {
    type Err = Error;
    fn from_str(text: &str) -> Result<Self> {
        todo!()
    }
}
impl fmt::Display for PwAff {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        todo!()
    }
}
impl FromStr for PwAff {
    type Err = Error;
    fn from_str(text: &str) -> Result<Self> {
        todo!()
    }
}
impl fmt::Display for MultiAff {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        todo!()
    }
}
impl FromStr for MultiAff {
    type Err = Error;
    fn from_str(text: &str) -> Result<Self> {
        todo!()
    }
}
impl fmt::Display for PwMultiAff {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        todo!()
    }
}
impl FromStr for PwMultiAff {
    type Err = Error;
    fn from_str(text: &str) -> Result<Self> {
        todo!()
    }
}
impl fmt::Display for Constraint {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        todo!()
    }
}
impl fmt::Display for Point {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        todo!()
    }
}
impl<K: Kind> fmt::Display for Basic<K> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        todo!()
    }
}
impl<K: Kind> FromStr for Basic<K> {
    type Err = Error;
    fn from_str(text: &str) -> Result<Self> {
        todo!()
    }
}
impl<K: Kind> fmt::Display for Relation<K> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        todo!()
    }
}
impl<K: Kind> FromStr for Relation<K> {
    type Err = Error;
    fn from_str(text: &str) -> Result<Self> {
        todo!()
    }
}
impl<K: Kind> fmt::Display for Union<K> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        todo!()
    }
}
impl<K: Kind> FromStr for Union<K> {
    type Err = Error;
    fn from_str(text: &str) -> Result<Self> {
        todo!()
    }
}
impl From<i32> for Int {
    fn from(value: i32) -> Int {
        todo!()
    }
}
impl From<i64> for Int {
    fn from(value: i64) -> Int {
        todo!()
    }
}
impl From<i128> for Int {
    fn from(value: i128) -> Int {
        todo!()
    }
}
impl From<u32> for Int {
    fn from(value: u32) -> Int {
        todo!()
    }
}
impl From<u64> for Int {
    fn from(value: u64) -> Int {
        todo!()
    }
}
impl From<usize> for Int {
    fn from(value: usize) -> Int {
        todo!()
    }
}
impl From<&Int> for Int {
    fn from(value: &Int) -> Int {
        todo!()
    }
}
impl Neg for Int {
    type Output = Int;
    fn neg(self) -> Int {
        todo!()
    }
}
impl Add<Int> for Int {
    type Output = Int;
    fn add(self, other: Int) -> Int {
        todo!()
    }
}
impl Add<&Int> for Int {
    type Output = Int;
    fn add(self, other: &Int) -> Int {
        todo!()
    }
}
impl Add<i64> for Int {
    type Output = Int;
    fn add(self, other: i64) -> Int {
        todo!()
    }
}
impl Sub<Int> for Int {
    type Output = Int;
    fn sub(self, other: Int) -> Int {
        todo!()
    }
}
impl Sub<&Int> for Int {
    type Output = Int;
    fn sub(self, other: &Int) -> Int {
        todo!()
    }
}
impl Sub<i64> for Int {
    type Output = Int;
    fn sub(self, other: i64) -> Int {
        todo!()
    }
}
impl Mul<Int> for Int {
    type Output = Int;
    fn mul(self, other: Int) -> Int {
        todo!()
    }
}
impl Mul<&Int> for Int {
    type Output = Int;
    fn mul(self, other: &Int) -> Int {
        todo!()
    }
}
impl Mul<i64> for Int {
    type Output = Int;
    fn mul(self, other: i64) -> Int {
        todo!()
    }
}
impl Neg for &Int {
    type Output = Int;
    fn neg(self) -> Int {
        todo!()
    }
}
impl Add<Int> for &Int {
    type Output = Int;
    fn add(self, other: Int) -> Int {
        todo!()
    }
}
impl Add<&Int> for &Int {
    type Output = Int;
    fn add(self, other: &Int) -> Int {
        todo!()
    }
}
impl Add<i64> for &Int {
    type Output = Int;
    fn add(self, other: i64) -> Int {
        todo!()
    }
}
impl Sub<Int> for &Int {
    type Output = Int;
    fn sub(self, other: Int) -> Int {
        todo!()
    }
}
impl Sub<&Int> for &Int {
    type Output = Int;
    fn sub(self, other: &Int) -> Int {
        todo!()
    }
}
impl Sub<i64> for &Int {
    type Output = Int;
    fn sub(self, other: i64) -> Int {
        todo!()
    }
}
impl Mul<Int> for &Int {
    type Output = Int;
    fn mul(self, other: Int) -> Int {
        todo!()
    }
}
impl Mul<&Int> for &Int {
    type Output = Int;
    fn mul(self, other: &Int) -> Int {
        todo!()
    }
}
impl Mul<i64> for &Int {
    type Output = Int;
    fn mul(self, other: i64) -> Int {
        todo!()
    }
}
impl Neg for Aff {
    type Output = Aff;
    fn neg(self) -> Aff {
        todo!()
    }
}
impl Add<Int> for Aff {
    type Output = Aff;
    fn add(self, other: Int) -> Aff {
        todo!()
    }
}
impl Add<&Int> for Aff {
    type Output = Aff;
    fn add(self, other: &Int) -> Aff {
        todo!()
    }
}
impl Add<i64> for Aff {
    type Output = Aff;
    fn add(self, other: i64) -> Aff {
        todo!()
    }
}
impl Add<Aff> for Aff {
    type Output = Aff;
    fn add(self, other: Aff) -> Aff {
        todo!()
    }
}
impl Add<&Aff> for Aff {
    type Output = Aff;
    fn add(self, other: &Aff) -> Aff {
        todo!()
    }
}
impl Sub<Int> for Aff {
    type Output = Aff;
    fn sub(self, other: Int) -> Aff {
        todo!()
    }
}
impl Sub<&Int> for Aff {
    type Output = Aff;
    fn sub(self, other: &Int) -> Aff {
        todo!()
    }
}
impl Sub<i64> for Aff {
    type Output = Aff;
    fn sub(self, other: i64) -> Aff {
        todo!()
    }
}
impl Sub<Aff> for Aff {
    type Output = Aff;
    fn sub(self, other: Aff) -> Aff {
        todo!()
    }
}
impl Sub<&Aff> for Aff {
    type Output = Aff;
    fn sub(self, other: &Aff) -> Aff {
        todo!()
    }
}
impl Mul<Int> for Aff {
    type Output = Aff;
    fn mul(self, other: Int) -> Aff {
        todo!()
    }
}
impl Mul<&Int> for Aff {
    type Output = Aff;
    fn mul(self, other: &Int) -> Aff {
        todo!()
    }
}
impl Mul<i64> for Aff {
    type Output = Aff;
    fn mul(self, other: i64) -> Aff {
        todo!()
    }
}
impl Neg for &Aff {
    type Output = Aff;
    fn neg(self) -> Aff {
        todo!()
    }
}
impl Add<Int> for &Aff {
    type Output = Aff;
    fn add(self, other: Int) -> Aff {
        todo!()
    }
}
impl Add<&Int> for &Aff {
    type Output = Aff;
    fn add(self, other: &Int) -> Aff {
        todo!()
    }
}
impl Add<i64> for &Aff {
    type Output = Aff;
    fn add(self, other: i64) -> Aff {
        todo!()
    }
}
impl Add<Aff> for &Aff {
    type Output = Aff;
    fn add(self, other: Aff) -> Aff {
        todo!()
    }
}
impl Add<&Aff> for &Aff {
    type Output = Aff;
    fn add(self, other: &Aff) -> Aff {
        todo!()
    }
}
impl Sub<Int> for &Aff {
    type Output = Aff;
    fn sub(self, other: Int) -> Aff {
        todo!()
    }
}
impl Sub<&Int> for &Aff {
    type Output = Aff;
    fn sub(self, other: &Int) -> Aff {
        todo!()
    }
}
impl Sub<i64> for &Aff {
    type Output = Aff;
    fn sub(self, other: i64) -> Aff {
        todo!()
    }
}
impl Sub<Aff> for &Aff {
    type Output = Aff;
    fn sub(self, other: Aff) -> Aff {
        todo!()
    }
}
impl Sub<&Aff> for &Aff {
    type Output = Aff;
    fn sub(self, other: &Aff) -> Aff {
        todo!()
    }
}
impl Mul<Int> for &Aff {
    type Output = Aff;
    fn mul(self, other: Int) -> Aff {
        todo!()
    }
}
impl Mul<&Int> for &Aff {
    type Output = Aff;
    fn mul(self, other: &Int) -> Aff {
        todo!()
    }
}
impl Mul<i64> for &Aff {
    type Output = Aff;
    fn mul(self, other: i64) -> Aff {
        todo!()
    }
}
