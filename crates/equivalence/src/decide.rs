//! The attempts that lead to an answer for one function, cheapest first.

use scoplab_ir::Type;
use scoplab_presburger::{Aff, Constraint, Result, Set, budget};

use crate::extract::{Extraction, WORLD, extract};
use crate::interface::Interface;
use crate::model::Storage;
use crate::prove::{Attempt, Proof, Strategy};
use crate::sets::{empty, gist, is_within, join, meet, minus, overlap, satisfying, tidy, universe};
use crate::symbols::{TIMES, without_flags};
use crate::witness::Search;
use crate::{
    Aliasing, Answer, Claim, Comparison, Obstacle, Options, Proviso, Side, Sizes, identical,
};

/// In steps of the integer sets, for the model and for all attempts at a proof.
const STEPS: u64 = 300_000_000;
/// For each further attempt, beyond twice what the first one took.
const FURTHER_STEPS: u64 = 30_000_000;
/// The same, once the versions are known to differ and only their agreement is left to find.
const AGREEMENT_STEPS: u64 = 4_000_000;
/// The moduli of sizes for which agreement is tried, as after unrolling without a remainder.
const MODULI: [i64; 4] = [2, 3, 4, 8];

pub fn decide(interface: &Interface, options: &Options, earlier: &[Comparison]) -> Answer {
    let (arithmetic, steps) = (options.arithmetic, options.steps.unwrap_or(STEPS));
    let unequal = interface.unequal_global();
    if let Some(claim) = identical::claim(interface, earlier).filter(|_| unequal.is_none()) {
        return Answer::Equivalent(claim);
    }
    let mut search = Search::new(interface, arithmetic);
    let prepare = || -> Result<_, Obstacle> {
        let mut extraction = extract(interface, arithmetic)?;
        let proof = Proof::new(interface, &mut extraction, arithmetic)?;
        let undefined = without_flags(&proof.undefined);
        let domain = tidy(&minus(&proof.flow.model.context, &undefined)?)?;
        Ok((extraction, proof, domain))
    };
    let obstacle = match unequal.map_or_else(|| budget::limit(steps, prepare), Err) {
        Ok((extraction, proof, domain)) => {
            search.keep_to(&domain, &extraction.hints.sizes);
            match (Decision { interface, extraction, proof, domain, steps_left: steps })
                .run(&mut search, steps)
            {
                Ok(answer) => return answer,
                Err(obstacle) => obstacle,
            }
        }
        Err(obstacle) => obstacle,
    };
    match search.anywhere() {
        Some(found) => Answer::Different(Box::new(search.explain(found, None))),
        None => Answer::Unknown { obstacle, tested: search.tested() },
    }
}

struct Decision<'a> {
    interface: &'a Interface<'a>,
    extraction: Extraction,
    proof: Proof,
    /// The parameters that the model covers, and at which the first version may be defined.
    domain: Set,
    /// For all attempts together.
    steps_left: u64,
}

impl Decision<'_> {
    fn attempt(
        &mut self,
        strategy: Strategy,
        within: &Set,
        steps: u64,
    ) -> (Attempt, Option<Obstacle>) {
        let (steps, start) = (steps.min(self.steps_left), budget::used());
        let (attempt, result) = budget::limit(steps, || self.proof.attempt(strategy, within));
        self.steps_left = self.steps_left.saturating_sub(budget::used() - start);
        let obstacle = attempt
            .failures
            .first()
            .map(|it| it.obstacle.clone())
            .or(result.clone().err().map(Into::into));
        let proved = if result.is_ok() { attempt.proved } else { empty(0) };
        (Attempt { proved, ..attempt }, obstacle)
    }

    fn run(mut self, search: &mut Search, most: u64) -> Result<Answer, Obstacle> {
        if overlap(&self.domain, &self.extraction.limits)?.is_none() {
            let message = "the first version is undefined for all arguments".into();
            return Err(Obstacle { message, places: Vec::new() });
        }
        let (all, start) = (universe(0), budget::used());
        let (attempt, obstacle) = self.attempt(Strategy::default(), &all, most);
        let Some(obstacle) = obstacle else { return self.conclude(&attempt, search) };
        if attempt.failures.is_empty() {
            return Err(obstacle);
        }
        let spent = 2 * (budget::used() - start);
        let mut suspects = vec![attempt.failures];
        let mut found = if search.is_exact { search.nearby() } else { None };
        let steps = most.min(spent + if found.is_some() { AGREEMENT_STEPS } else { FURTHER_STEPS });
        let has_sums = self.proof.has_sums();
        let strategies = {
            let plain = Strategy::default();
            let (sums, precise) =
                (Strategy { reorders: true, ..plain }, Strategy { is_precise: true, ..plain });
            [
                plain,
                Strategy { keeps_operands: true, ..plain },
                Strategy { is_local: true, ..sums },
                sums,
                precise,
                Strategy { reorders: true, ..precise },
            ]
        };
        let strategies: Vec<Strategy> =
            strategies.into_iter().filter(|it| has_sums || !it.reorders).collect();
        for &strategy in strategies[1..].iter().filter(|_| found.is_none()) {
            let (attempt, obstacle) = self.attempt(strategy, &all, steps);
            if obstacle.is_none() {
                return self.conclude(&attempt, search);
            }
            suspects.push(attempt.failures);
        }
        let mut agreement = empty(0);
        for &strategy in strategies.iter().filter(|it| !it.is_local && !it.keeps_operands) {
            let open = minus(&self.domain, &agreement)?;
            let (attempt, _) = self.attempt(Strategy { persists: true, ..strategy }, &open, steps);
            agreement = join(&agreement, &attempt.proved)?.coalesce()?;
            suspects.push(attempt.failures);
        }
        let suspects: Vec<Set> = suspects.into_iter().flatten().map(|it| it.parameters).collect();
        found = found.or_else(|| search.among(&suspects, &agreement)).or_else(|| search.anywhere());
        if found.is_some() {
            agreement = budget::limit(steps, || self.with_multiples(&agreement, steps))
                .unwrap_or(agreement);
        }
        match found {
            Some(found) => {
                let agreement =
                    budget::limit(FURTHER_STEPS, || self.agreement(&agreement)).unwrap_or(None);
                Ok(Answer::Different(Box::new(search.explain(found, agreement))))
            }
            None => Ok(Answer::Unknown { obstacle, tested: search.tested() }),
        }
    }

    /// Adds the multiples of a small number, in one size, if a proof holds for all of them. Widening
    /// does not find those: it joins the instances that are equal with those that are not.
    fn with_multiples(&mut self, proved: &Set, steps: u64) -> Result<Set> {
        let large = meet(&self.domain, &self.extraction.hints.sizes_from(16))?;
        if overlap(proved, &large)?.is_none() {
            for (name, modulus) in self
                .extraction
                .hints
                .sizes
                .clone()
                .iter()
                .flat_map(|name| MODULI.map(|it| (name, it)))
            {
                let multiples = satisfying(Constraint::zero(Aff::parameter(name).modulo(modulus)));
                if self.attempt(Strategy::default(), &multiples, steps).1.is_none() {
                    return join(proved, &multiples);
                }
            }
        }
        Ok(proved.clone())
    }

    fn sizes(&self, set: &Set) -> Result<Sizes> {
        let (hints, mut natural) = (&self.extraction.hints, Vec::new());
        let declared =
            self.interface.parameters(Side::First).into_iter().map(|it| it.1.name.as_str());
        for name in declared.chain(hints.sizes.iter().map(|it| &**it)) {
            if hints.sizes.contains(name)
                && !name.contains(TIMES)
                && !natural.iter().any(|it| it == name)
            {
                natural.push(name.to_owned());
            }
        }
        let known = meet(&hints.sizes_from(0), &self.extraction.limits)?;
        let condition = gist(&tidy(set)?, &known)?.coalesce()?.drop_unused_parameters();
        Ok(Sizes { natural, condition })
    }

    /// The parameters at which the proof holds whichever way the tests go, if not only trivial ones.
    fn agreement(&self, proved: &Set) -> Result<Option<Sizes>> {
        let lost = without_flags(&minus(&self.domain, proved)?);
        let (kept, hints) = (minus(&self.domain, &lost)?, &self.extraction.hints);
        let busy = meet(&meet(&kept, &hints.sizes_from(1))?, &self.extraction.limits)?;
        if busy.is_empty()? || is_within(&self.domain, &kept)? {
            return Ok(None);
        }
        // `n mod 4 = 0`, and not `n mod 4 = 0 or m = 0`.
        for least in [4, 1] {
            let usual =
                meet(&meet(&hints.sizes_from(least), &self.extraction.limits)?, &self.domain)?;
            let Some(part) = overlap(&kept, &usual)? else { continue };
            let plain = meet(&gist(&tidy(&part)?, &usual)?, &self.domain)?;
            if is_within(&meet(&plain, &self.extraction.limits)?, &kept)? {
                return self.sizes(&plain).map(Some);
            }
        }
        self.sizes(&kept).map(Some)
    }

    /// A proof still meets the interpreter, which also tries the negative sizes that it leaves out.
    fn conclude(&self, attempt: &Attempt, search: &mut Search) -> Result<Answer, Obstacle> {
        let sizes = self.sizes(&self.domain)?;
        let is_exact =
            !attempt.has_reordered[0] && !self.extraction.provisos.contains(&Proviso::Contraction);
        let allocates = self.extraction.provisos.contains(&Proviso::Allocation);
        if let Some(found) = is_exact.then(|| search.despite_proof(allocates)).flatten() {
            let agreement = found.has_negative_size().then_some(sizes);
            return Ok(Answer::Different(Box::new(search.explain(found, agreement))));
        }
        let mut provisos: Vec<Proviso> = self.extraction.provisos.iter().cloned().collect();
        provisos.retain(|it| *it != Proviso::BoundedSizes || !sizes.natural.is_empty());
        let (aliasing, is_reordered) = (self.aliasing(), attempt.has_reordered[0]);
        Ok(Answer::Equivalent(Claim { sizes, aliasing, provisos, is_reordered }))
    }

    fn aliasing(&self) -> Aliasing {
        let model = &self.proof.flow.model;
        let is_shared = |&array: &_| {
            model.arrays[array].storage == Storage::Shared && model.name(array) != WORLD
        };
        let accesses = || model.live.iter().map(|&it| &model.accesses[it]);
        let used = |array: &_| {
            accesses().any(|it| it.address.array == *array)
                || self.extraction.compared.contains(array)
        };
        let arrays: Vec<_> = model.arrays.ids().filter(is_shared).filter(used).collect();
        let is_written = |&&array: &&_| {
            self.extraction.compared.contains(&array)
                || accesses().any(|it| it.address.array == array && it.value.is_some())
        };
        let names: Vec<String> = arrays
            .iter()
            .filter(is_written)
            .map(|&it| model.name(it).trim_end_matches("[]").to_owned())
            .collect();
        if names.is_empty() || arrays.len() == 1 {
            return Aliasing::Any;
        }
        let parameters = self.interface.parameters(Side::First);
        let pointer = |name: &str| {
            parameters
                .iter()
                .map(|it| it.1)
                .find(|it| it.name == name && matches!(it.ty, Type::Pointer(_)))
        };
        let is_behind_pointer = arrays.iter().any(|&it| model.name(it).ends_with("[]"));
        let are_globals = arrays.iter().all(|&it| pointer(model.name(it)).is_none());
        let are_restrict = names.iter().all(|name| pointer(name).is_some_and(|it| it.restrict));
        if !is_behind_pointer && (are_globals || are_restrict) {
            Aliasing::Promised(names)
        } else {
            Aliasing::Separate(names)
        }
    }
}
