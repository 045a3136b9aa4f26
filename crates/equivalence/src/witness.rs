//! Looks for an input on which the interpreter shows that the versions differ, and makes it small.

use std::collections::BTreeSet;

use scoplab_interpreter::inputs::{Signs, mix, reachable};
use scoplab_interpreter::replay::{Difference, Finding, Replay, Sample, Verdict};
use scoplab_ir::visit::{Visitor, walk_expr, walk_statement};
use scoplab_ir::{Expr, Span, Statement, StatementKind};
use scoplab_lean::LeanSort;
use scoplab_presburger::{Aff, Constraint, Int, Name, Optimum, Point, Result, Set, budget};

use crate::interface::Interface;
use crate::sets::{meet, minus, non_negative, overlap, universe};
use crate::symbols::TIMES;
use crate::{Arithmetic, Counterexample, InputArray, Sizes, Symptom, Tested};

/// The interpreter's steps for one input that the sets suggest, for one that is a guess, and for
/// one that is only a look.
const SUSPECT_STEPS: u64 = 400_000_000;
const GUESS_STEPS: u64 = 20_000_000;
const LOOK_STEPS: u64 = 1_000_000;
/// For each stage of the search.
const STAGE_STEPS: u64 = 300_000_000;
/// For finding small points in one set.
const SET_STEPS: u64 = 2_000_000;
const MOST_SUSPECTS: usize = 24;
const SHOWN_ELEMENTS: usize = 12;
const SHOWN_ARRAYS: usize = 8;

const ORDINARY: [Signs; 3] = [Signs::Positive, Signs::Wide, Signs::Mixed];
const SPECIAL: [Signs; 3] = [Signs::Ties, Signs::Zeros, Signs::Extreme];

/// A value for each integer parameter.
type Arguments = Vec<i64>;

pub struct Found {
    arguments: Arguments,
    signs: Signs,
    difference: Box<Difference>,
    has_negative_size: bool,
}

impl Found {
    pub fn has_negative_size(&self) -> bool {
        self.has_negative_size
    }
}

pub struct Search<'a> {
    interface: &'a Interface<'a>,
    /// `None` if the interpreter cannot run a version.
    replay: Option<Replay<'a>>,
    /// Whether results must agree to the last bit.
    pub is_exact: bool,
    integers: Vec<String>,
    reals: Vec<String>,
    /// Differences elsewhere do not count.
    domain: Set,
    /// `None` if there is no model to tell.
    sizes: Option<BTreeSet<Name>>,
    tried: BTreeSet<(Arguments, u8, u32)>,
    passed: Vec<Arguments>,
}

/// The integer constants of some code, and the statements that write or return.
#[derive(Default)]
struct Text {
    constants: BTreeSet<i64>,
    statements: Vec<Span>,
    has_reals: bool,
}

impl Text {
    fn of(interface: &Interface, side: usize) -> Text {
        let (program, mut text) = (interface.programs[side], Text::default());
        for function in reachable(program, interface.functions[side]) {
            program.functions[function].body.iter().for_each(|body| text.block(&body.statements));
        }
        text
    }
}

impl Visitor for Text {
    fn statement(&mut self, statement: &Statement) {
        if matches!(
            statement.kind,
            StatementKind::Assign(..) | StatementKind::Call(_) | StatementKind::Return(_)
        ) {
            self.statements.push(statement.span);
        }
        walk_statement(self, statement);
    }

    fn expr(&mut self, expr: &Expr) {
        self.constants
            .extend(expr.as_int().filter(|it| (4..=4096).contains(it)).map(|it| it as i64));
        self.has_reals |= expr.ty.as_float().is_some();
        walk_expr(self, expr);
    }
}

impl<'a> Search<'a> {
    pub fn new(interface: &'a Interface<'a>, arithmetic: Arithmetic) -> Search<'a> {
        let is_exact = arithmetic == Arithmetic::Strict || !Text::of(interface, 0).has_reals;
        let replay = Replay::new(&interface.pairing, !is_exact).ok();
        let settings = replay.as_ref().map(Replay::settings).unwrap_or_default();
        let names = |is_integer| {
            settings
                .iter()
                .filter(|it| it.is_size() == is_integer)
                .map(|it| it.name.clone())
                .collect()
        };
        let (integers, reals, domain) = (names(true), names(false), universe(0));
        Search {
            interface,
            replay,
            is_exact,
            integers,
            reals,
            domain,
            sizes: None,
            tried: BTreeSet::new(),
            passed: Vec::new(),
        }
    }

    pub fn keep_to(&mut self, domain: &Set, sizes: &BTreeSet<Name>) {
        // The interpreter knows a field that is a size by its name alone.
        for name in self.integers.iter_mut().filter(|name| !sizes.contains(name.as_str())) {
            if let Some(field) = sizes.iter().find(|it| it.ends_with(&format!(".{name}"))) {
                *name = field.to_string();
            }
        }
        (self.domain, self.sizes) = (domain.clone(), Some(sizes.clone()));
    }

    fn is_size(&self, name: &str) -> bool {
        self.sizes.as_ref().is_none_or(|sizes| sizes.contains(name))
    }

    fn steps(&self) -> u64 {
        self.replay.as_ref().map_or(0, |replay| replay.steps)
    }

    /// Where rounding may differ, cancellation can magnify it. So the data must then be tame, and a
    /// difference must show on other data too.
    fn run(&mut self, arguments: &Arguments, signs: Signs, seed: u32, steps: u64) -> Option<Found> {
        let (is_exact, is_wild) = (self.is_exact, matches!(signs, Signs::Wide | Signs::Extreme));
        if is_wild && !self.is_exact || !self.tried.insert((arguments.clone(), signs as u8, seed)) {
            return None;
        }
        let found = self.run_once(arguments, signs, seed, steps)?;
        let mut recurs =
            |more: u32| self.run_once(arguments, signs, seed + 100 * more, steps).is_some();
        (is_exact || (1..=3).filter(|&more| recurs(more)).count() >= 2).then_some(found)
    }

    fn run_once(
        &mut self,
        arguments: &Arguments,
        signs: Signs,
        seed: u32,
        steps: u64,
    ) -> Option<Found> {
        let is_special = SPECIAL.contains(&signs);
        let real =
            |(k, name): (usize, &String)| (name.clone(), signs.real(mix(k as u64, seed.into())));
        let names = self.integers.iter().filter_map(|it| it.rsplit('.').next()).map(String::from);
        let mut values: Vec<(String, f64)> =
            names.zip(arguments.iter().map(|&it| it as f64)).collect();
        values.extend(
            self.reals
                .iter()
                .enumerate()
                .filter(|_| signs != Signs::Positive || seed > 0)
                .map(real),
        );
        let has_negative_size =
            self.integers.iter().zip(arguments).any(|(name, &it)| it < 0 && self.is_size(name));
        let difference = match self.replay.as_mut()?.compare(
            &Sample { values, signs, seed },
            steps,
            !has_negative_size,
        ) {
            Verdict::Different(difference) => difference,
            Verdict::Skipped => return None,
            Verdict::Same => {
                self.passed.push(arguments.clone());
                return None;
            }
        };
        // Overflow is taken not to happen in either version, and a negative size to be a mistake.
        let is_excused = matches!(&difference.finding, Finding::Fault(fault)
            if has_negative_size || is_special && fault.diagnostic.message.contains("overflow"));
        (!is_excused).then(|| Found {
            arguments: arguments.clone(),
            signs,
            difference,
            has_negative_size,
        })
    }

    /// Each kind of data in turn, with more seeds while runs are cheap.
    fn run_all(
        &mut self,
        points: &[Arguments],
        kinds: &[Signs],
        seeds: u32,
        steps: u64,
    ) -> Option<Found> {
        let end = self.steps() + STAGE_STEPS.min(20 * steps);
        let mut is_costly = vec![false; points.len()];
        for (seed, &signs) in
            (0..seeds).flat_map(|seed| kinds.iter().map(move |signs| (seed, signs)))
        {
            for (point, is_costly) in points.iter().zip(&mut is_costly) {
                let before = self.steps();
                if before > end {
                    return None;
                } else if seed > 0 && *is_costly {
                    continue;
                } else if let Some(found) = self.run(point, signs, seed, steps) {
                    return Some(found);
                }
                *is_costly |= self.steps() - before > LOOK_STEPS;
            }
        }
        None
    }

    /// The least arguments in a set that are no less than the wanted ones, where sizes are concerned.
    fn least(&self, set: &Set, wanted: &Arguments) -> Result<Option<Arguments>> {
        let (mut set, mut total) = (meet(set, &self.domain)?, Aff::default());
        let products: Vec<Name> = set
            .parameters()
            .iter()
            .filter(|it| it.contains(TIMES) && set.involves_parameter(it))
            .cloned()
            .collect();
        for (name, &least) in self.integers.iter().zip(wanted).filter(|it| self.is_size(it.0)) {
            (set, total) = (
                meet(&set, &non_negative(Aff::parameter(name) - least))?,
                total + Aff::parameter(name),
            );
        }
        total = products.iter().fold(total, |total, name| total + Aff::parameter(name));
        let Optimum::Value(least) = set.minimum(&total)? else { return Ok(None) };
        let mut whole = set.clone();
        set = set.constrain(&Constraint::zero(total - least));
        let mut point = Point::default();
        let names = self.integers.iter().map(String::as_str).chain(products.iter().map(|it| &**it));
        for (name, wanted) in names.zip(wanted.iter().copied().chain(std::iter::repeat(0))) {
            let own = Aff::parameter(name);
            let nearest = match overlap(&set, &non_negative(&own - wanted))? {
                Some(above) => above.minimum(&own)?,
                None => set.maximum(&own)?,
            };
            let Optimum::Value(value) = nearest else { return Ok(None) };
            (set, point) = (set.fix_parameter(name, &value), point.with_parameter(name, value));
        }
        // To the sets, a product is one more parameter. Its factors change only if they do not suit it.
        let value = |name: &str| point.parameter(name).cloned().unwrap_or_default();
        for name in self.integers.iter().map(String::as_str).chain(products.iter().map(|it| &**it))
        {
            let factors = name.split(TIMES).map(value);
            whole = whole.fix_parameter(name, factors.fold(1.into(), |all: Int, it| all * it));
        }
        let are_suited = products.is_empty() || !whole.is_empty()?;
        for product in products.iter().filter(|_| !are_suited) {
            let value = point.parameter(product).cloned().unwrap_or_default();
            for (position, factor) in product.split(TIMES).enumerate() {
                point = point
                    .with_parameter(factor, if position == 0 { value.clone() } else { 1.into() });
            }
        }
        Ok(self.integers.iter().map(|name| point.parameter(name)?.to_i64()).collect())
    }

    fn points(&self, set: &Set, wanted: impl IntoIterator<Item = Arguments>) -> Vec<Arguments> {
        let least = |wanted| budget::limit(SET_STEPS, || self.least(set, &wanted)).ok().flatten();
        wanted.into_iter().filter_map(least).collect()
    }

    /// The values in turn, as often as needed.
    fn cycle(&self, values: &[i64]) -> Arguments {
        values.iter().copied().cycle().take(self.integers.len()).collect()
    }

    fn small_points(&self) -> Vec<Arguments> {
        let patterns: [&[i64]; 8] =
            [&[0], &[1], &[2], &[3], &[5, 4, 3], &[3, 5, 6], &[8, 7, 9], &[9, 11, 10]];
        self.points(&universe(0), patterns.map(|it| self.cycle(it)))
    }

    /// A quick look at small sizes.
    pub fn nearby(&mut self) -> Option<Found> {
        self.run_all(&self.small_points(), &ORDINARY[..2], 1, LOOK_STEPS)
    }

    /// A negative size would make an allocation fail, which a proof rules out.
    pub fn despite_proof(&mut self, allocates: bool) -> Option<Found> {
        let mut points = self.points(&universe(0), [self.cycle(&[0]), self.cycle(&[5, 4, 3])]);
        for (position, name) in self.integers.iter().enumerate() {
            let mut negative = self.cycle(&[2]);
            negative[position] = -3;
            points.extend((self.is_size(name) && !allocates).then_some(negative));
        }
        self.run_all(&points, &[Signs::Positive, Signs::Ties], 1, LOOK_STEPS / 4)
    }

    /// In the sets on which proofs failed, but for those parameters at which another held.
    pub fn among(&mut self, suspects: &[Set], cleared: &Set) -> Option<Found> {
        let mut points = Vec::new();
        for set in suspects.iter().take(MOST_SUSPECTS) {
            let set =
                budget::limit(SET_STEPS, || minus(set, cleared)).unwrap_or_else(|_| set.clone());
            points.extend(self.points(&set, [0, 1, 2, 4].map(|least| self.cycle(&[least]))));
        }
        let work = |point: &Arguments| {
            point.iter().fold(1u64, |all, it| all.saturating_mul(it.unsigned_abs() + 1))
        };
        points.lean_sort_by_key(|point| (work(point), point.clone()));
        points.dedup();
        self.run_all(&points, &ORDINARY, 4, SUSPECT_STEPS)
            .or_else(|| self.run_all(&points, &SPECIAL, 8, GUESS_STEPS))
    }

    /// At small sizes, and around the constants of both versions.
    pub fn anywhere(&mut self) -> Option<Found> {
        let small = self.small_points();
        if self.integers.is_empty()
            && let Some(found) = self.run_all(&small, &ORDINARY[..1], 1, SUSPECT_STEPS)
        {
            return Some(found);
        }
        let mut wanted = vec![self.cycle(&[17, 19, 18]), self.cycle(&[37, 33, 35])];
        let constants = [0, 1].map(|side| Text::of(self.interface, side).constants);
        for &constant in constants[0].union(&constants[1]).take(12) {
            for size in [constant - 1, constant, constant + 1, 2 * constant + 3] {
                wanted.extend((size < 80).then(|| self.cycle(&[size])));
                for position in 0..self.integers.len().min(6) {
                    wanted.push(self.cycle(&[3, 2]));
                    wanted.last_mut().expect("just pushed")[position] = size;
                }
            }
        }
        for position in (0..self.integers.len())
            .filter(|&it| self.sizes.is_none() || !self.is_size(&self.integers[it]))
        {
            for value in [-1, -7, 300, 70_000] {
                wanted.push(self.cycle(&[5]));
                wanted.last_mut().expect("just pushed")[position] = value;
            }
        }
        let larger = self.points(&universe(0), wanted);
        self.run_all(&small, &ORDINARY, 3, GUESS_STEPS)
            .or_else(|| self.run_all(&larger, &ORDINARY[..2], 1, GUESS_STEPS))
            .or_else(|| self.run_all(&small, &SPECIAL, 4, GUESS_STEPS))
    }

    pub fn tested(&self) -> Tested {
        let range = |(k, name): (usize, &String)| {
            let values = || self.passed.iter().map(|point| point[k]);
            Some((name.clone(), values().min()?, values().max()?))
        };
        Tested {
            inputs: self.passed.len(),
            ranges: self.integers.iter().enumerate().filter_map(range).collect(),
        }
    }

    /// Lowers one argument after another for as long as the versions still differ.
    fn shrink(&mut self, mut found: Found, cleared: Option<&Set>) -> Found {
        let end = self.steps() + STAGE_STEPS / 3;
        let open = cleared.map_or(Ok(self.domain.clone()), |cleared| minus(&self.domain, cleared));
        let open = open.unwrap_or_else(|_| self.domain.clone());
        'smaller: while !found.has_negative_size {
            for position in 0..self.integers.len() {
                let own = found.arguments[position];
                let lower =
                    (0..own.min(9)).chain([own / 2, own - 1].into_iter().filter(|&it| it >= 9));
                for value in lower {
                    let mut point = found.arguments.clone();
                    point[position] = value;
                    let fixed = self
                        .integers
                        .iter()
                        .zip(&point)
                        .fold(open.clone(), |set, (name, &it)| set.fix_parameter(name, it));
                    if self.steps() > end {
                        break 'smaller;
                    } else if fixed.is_empty() != Ok(false) {
                        continue;
                    }
                    let kinds = [Signs::Positive, found.signs, Signs::Wide];
                    // An element that differs says more than a fault.
                    let is_value =
                        |it: &Found| matches!(it.difference.finding, Finding::Values { .. });
                    let smaller = self.run_all(&[point], &kinds, 3, GUESS_STEPS);
                    if let Some(smaller) = smaller.filter(|it| is_value(it) || !is_value(&found)) {
                        found = smaller;
                        continue 'smaller;
                    }
                }
            }
            break;
        }
        found
    }

    pub fn explain(&mut self, found: Found, agreement: Option<Sizes>) -> Counterexample {
        let difference = self.shrink(found, agreement.as_ref().map(|it| &it.condition)).difference;
        let writers = self.replay.as_mut().expect("it has run").writers(&difference);
        let arrays = difference
            .arrays(self.interface.programs[0], SHOWN_ELEMENTS)
            .into_iter()
            .take(SHOWN_ARRAYS);
        let arrays =
            arrays.map(|(name, length, values)| InputArray { name, length, values }).collect();
        let arguments =
            difference.inputs.settings.iter().map(|it| (it.name.clone(), it.to_text())).collect();
        let symptom = match (difference.finding, writers) {
            // The second version's value is junk, and this is why.
            (Finding::Fault(fault), _) | (_, [_, Err(fault)]) => {
                Symptom::Fault { message: fault.diagnostic.message, span: fault.diagnostic.span }
            }
            (Finding::Values { what, is_element, values, .. }, writers) => {
                let statement = |side: usize| {
                    let own = *writers[side]
                        .as_ref()
                        .ok()?
                        .as_ref()
                        .filter(|_| is_element || what == "the result")?;
                    let around = Text::of(self.interface, side)
                        .statements
                        .into_iter()
                        .filter(|it| it.contains(own));
                    Some(around.min_by_key(|it| it.end - it.start).unwrap_or(own))
                };
                Symptom::Values { writers: [0, 1].map(statement), what, is_element, values }
            }
        };
        Counterexample { arguments, arrays, symptom, agreement }
    }
}
