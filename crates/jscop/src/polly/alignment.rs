//! Pairs our statements with the file's: the best alignment of the two sequences, as in Needleman
//! and Wunsch's method, among the pairs whose domains agree.

use scoplab_lean::LeanSort;
use scoplab_polyhedral::model::{LoopId, Model};
use scoplab_presburger::{Result, Set, Tuple};

use super::domains::{Claim, Comparer, window};
use super::file::{File, is_unknown};
use super::likeness;
use super::source::{Source, common_loops};
use crate::Subject;
use crate::document::Attempt;

/// For each of the file's statements that writes an array and has a partner.
const COVERAGE_BONUS: i64 = 60;

/// For two neighbours that share other loops than their partners do, as after an edit they may.
const NESTING_PENALTY: i64 = 45;

pub(super) struct Alignment {
    /// The number of our loops that lie around the file's region.
    pub outer: usize,
    /// For each of our statements, the file's that runs it. Several in one loop may share one.
    pub partners: Vec<Option<usize>>,
    /// The equalities between the file's parameters and ours.
    pub links: Set,
    pub score: i64,
}

#[derive(Clone)]
struct Pair {
    claim: Claim,
    agreement: Set,
    score: i64,
}

/// The search for one choice of the loop around the region.
struct Search<'a> {
    model: &'a Model,
    source: &'a Source,
    file: &'a File<'a>,
    comparer: &'a Comparer,
    outer: usize,
    /// For each of our statements and each of the file's.
    pairs: Vec<Vec<Option<Pair>>>,
}

impl Alignment {
    pub fn best(subject: &Subject, source: &Source, file: &File) -> Attempt<Alignment> {
        let (model, text) = (subject.model, &file.document.context);
        let context = text.blame(model.context.intersect(&file.context))?;
        let shared = file.context.parameters().iter().filter(|name| !is_unknown(name));
        let comparer = &Comparer { shared: shared.cloned().collect(), context };
        let deepest = file.statements.iter().map(|it| it.depth()).max().unwrap_or(0);
        let mut surroundings: Vec<&[LoopId]> = vec![&[]];
        for loops in model.statements.iter().map(|statement| &statement.loops) {
            for outer in 1..=loops.len().saturating_sub(deepest) {
                if !surroundings.contains(&&loops[..outer]) {
                    surroundings.push(&loops[..outer]);
                }
            }
        }
        let mut searches = Vec::new();
        for loops in surroundings {
            let mut search =
                Search { model, source, file, comparer, outer: loops.len(), pairs: Vec::new() };
            text.blame(search.find_pairs(loops))?;
            let (partners, score) = search.aligned();
            searches.push((search, partners, score));
        }
        searches.lean_sort_by_key(|&(_, _, score)| -score);
        let mut checks = searches.iter().map(|found| found.0.check_domains().map(|()| found));
        let likeliest = checks.next().expect("the SCoP as a whole is one of the choices");
        let (search, partners, score) =
            likeliest.or_else(|fault| checks.flatten().next().ok_or(fault))?;
        if partners.iter().all(Option::is_none) {
            return text.fault("no statement of the file has the domain of one in the source");
        }
        let links = text.blame(search.links(partners))?;
        Ok(Alignment { outer: search.outer, partners: partners.clone(), links, score: *score })
    }

    /// Our statements that one of the file's runs.
    pub fn group(&self, theirs: usize) -> Vec<usize> {
        (0..self.partners.len()).filter(|&ours| self.partners[ours] == Some(theirs)).collect()
    }
}

impl Search<'_> {
    fn window(&self, ours: usize, theirs: usize) -> Set {
        window(
            &self.source.statements[ours].domain,
            self.outer,
            self.file.statements[theirs].depth(),
        )
    }

    fn find_pairs(&mut self, surrounding: &[LoopId]) -> Result<()> {
        for (ours, statement) in self.model.statements.iter().enumerate() {
            let is_inside = statement.loops.starts_with(surrounding);
            let pair = |theirs| if is_inside { self.pair(ours, theirs) } else { Ok(None) };
            let row = (0..self.file.statements.len()).map(pair).collect::<Result<_>>()?;
            self.pairs.push(row);
        }
        Ok(())
    }

    /// The file's statement has fewer loops where LLVM has unrolled some or made them a `memset`.
    fn pair(&self, ours: usize, theirs: usize) -> Result<Option<Pair>> {
        let (own, other) = (&self.source.statements[ours], &self.file.statements[theirs]);
        let depth = own.domain.tuple().len() - self.outer;
        if other.depth() > depth {
            return Ok(None);
        }
        // One that only sets a scalar may have nothing else to be known by.
        let writes_array = own.patterns.iter().any(|it| it[0].is_write && !it[0].is_scalar);
        let likeness = likeness::of_statements(own, other, self.outer) + i64::from(!writes_array);
        let reads_scalar = own.patterns.iter().any(|it| !it[0].is_write && it[0].is_scalar);
        let weight = match (other.depth() == depth, other.writes_array()) {
            (true, false) if writes_array && !likeness::share_access(own, other, self.outer) => 0,
            _ if !reads_scalar && self.file.stores_result_of_loop(other) => 0,
            (true, _) => 3,
            (false, writes_array) => i64::from(writes_array),
        };
        let iterations = self.window(ours, theirs);
        for claim in [Claim::Equal, Claim::Within, Claim::Around] {
            if let Some(agreement) = self.comparer.agreement(&iterations, claim, &other.domain)? {
                let score = likeness * weight * if claim == Claim::Equal { 2 } else { 1 };
                return Ok(Some(Pair { claim, agreement, score }));
            }
        }
        Ok(None)
    }

    fn score(&self, ours: usize, theirs: usize) -> i64 {
        self.pairs[ours][theirs].as_ref().map_or(0, |pair| pair.score)
    }

    fn aligned(&self) -> (Vec<Option<usize>>, i64) {
        // The best alignment that ends in each pair, as its score and the position of the pair before.
        let mut ends: Vec<((usize, usize), i64, Option<usize>)> = Vec::new();
        for ours in 0..self.pairs.len() {
            for (theirs, statement) in self.file.statements.iter().enumerate() {
                let own = self.score(ours, theirs);
                if own == 0 {
                    continue;
                }
                let bonus = COVERAGE_BONUS * i64::from(statement.writes_array());
                let (mut best, mut previous) = (bonus, None);
                for (position, &((earlier, partner), score, _)) in ends.iter().enumerate() {
                    if earlier == ours || partner > theirs {
                        continue;
                    }
                    let shared = common_loops(self.model, earlier, ours) - self.outer;
                    let is_nested_alike =
                        shared == statement.common_loops(&self.file.statements[partner]);
                    let score = match partner == theirs {
                        true if shared < statement.depth() => continue,
                        true => score,
                        false if is_nested_alike => score + bonus,
                        false => score + bonus - NESTING_PENALTY,
                    };
                    if score > best {
                        (best, previous) = (score, Some(position));
                    }
                }
                ends.push(((ours, theirs), best + own, previous));
            }
        }
        let last = (0..ends.len()).rev().max_by_key(|&position| ends[position].1);
        let mut total = last.map_or(0, |position| ends[position].1);
        let mut partners = vec![None; self.pairs.len()];
        for position in std::iter::successors(last, |&position| ends[position].2) {
            let (ours, theirs) = ends[position].0;
            partners[ours] = Some(theirs);
        }
        // LLVM may have put the branches of an `if` in the other order. Their domains tell them apart.
        for ours in 0..partners.len() {
            let has_its_domain = |&theirs: &usize| {
                let statement = &self.file.statements[theirs];
                statement.writes_array()
                    && statement.depth() + self.outer == self.model.statements[ours].depth()
                    && self.pairs[ours][theirs].as_ref().is_some_and(|it| it.claim == Claim::Equal)
            };
            if let [theirs] =
                (0..self.file.statements.len()).filter(has_its_domain).collect::<Vec<_>>()[..]
                && partners[ours].is_none()
                && !partners.contains(&Some(theirs))
            {
                (partners[ours], total) = (Some(theirs), total + self.score(ours, theirs));
            }
        }
        (partners, total)
    }

    fn check_domains(&self) -> Attempt<()> {
        for (position, statement) in self.file.statements.iter().enumerate() {
            let text = &statement.entry.domain;
            if statement.writes_array() && !text.blame(self.explains(position))? {
                return text.fault(
                    "a changed domain cannot be imported, and the source has no statement with this \
                     one; if LLVM has changed the loops, export from less optimized IR",
                );
            }
        }
        Ok(())
    }

    /// Whether the domain of a statement of the file is the source's: the iterations of one of our
    /// statements, of several that LLVM has joined, or one of the parts that it has cut one into.
    fn explains(&self, theirs: usize) -> Result<bool> {
        let domain = &self.file.statements[theirs].domain;
        let holds = |ours: usize, claim, theirs: usize| {
            self.pairs[ours][theirs].as_ref().is_some_and(|pair| pair.claim == claim)
        };
        let is_equal =
            |a: &Set, b: &Set| Ok(self.comparer.agreement(a, Claim::Equal, b)?.is_some());
        let mut joined = Set::empty(domain.tuple().clone());
        for ours in 0..self.pairs.len() {
            if holds(ours, Claim::Equal, theirs) {
                return Ok(true);
            } else if holds(ours, Claim::Within, theirs) {
                joined = joined.union(&self.window(ours, theirs))?;
            }
        }
        for ours in (0..self.pairs.len()).filter(|&ours| self.pairs[ours][theirs].is_some()) {
            let mut parts = domain.clone();
            for (position, other) in self.file.statements.iter().enumerate() {
                if other.domain.tuple() == domain.tuple()
                    && other.writes_array()
                    && self.pairs[ours][position].is_some()
                    && other.domain.is_disjoint(&parts)?
                {
                    parts = parts.union(&other.domain)?;
                }
            }
            if is_equal(&self.window(ours, theirs), &parts)? {
                return Ok(true);
            }
        }
        is_equal(&joined, domain)
    }

    fn links(&self, partners: &[Option<usize>]) -> Result<Set> {
        let mut agreed = Set::universe(Tuple::none());
        let pairs =
            partners.iter().enumerate().filter_map(|(ours, it)| self.pairs[ours][(*it)?].as_ref());
        for pair in pairs.filter(|pair| pair.claim == Claim::Equal) {
            let both = agreed.intersect(&pair.agreement.affine_hull()?.to_relation())?;
            if self.comparer.is_as_free(&both, &agreed)? {
                agreed = both;
            }
        }
        Ok(agreed)
    }
}
