//! Which strongly connected components share loops.
//!
//! Smart fusion takes each nest's band as it is, and pairs its members with those of an earlier
//! nest such that both walk their common data in step; a constant shift then makes the dependences
//! between them point forwards. Maximal fusion looks for a band of both nests together.

use std::collections::{BTreeMap, BTreeSet};

use scoplab_lean::{LeanCollect, LeanSort};
use scoplab_presburger::{Aff, Constraint, Error, Map, Result, Set, Tuple, budget};

use super::formulation::{NEAR, Rows};
use super::part::Part;
use super::{Fusion, ReasonKind, Scheduler};
use crate::dependences::pairs::{difference, same_element};
use crate::dependences::{DependenceKind, Distance, Live};
use crate::model::{Access, AccessId, ArrayId, StatementId};
use crate::tree::{Filter, Member};

/// How many earlier nests a nest may move past to join one.
const WINDOW: usize = 8;
/// Beyond this many statements, fusion of separate source loops costs more registers and
/// prefetch streams than it saves traffic.
const LARGEST_NEST: usize = 24;
/// Outer loops are fused until a temporary array has no more dimensions left than this.
const TEMPORARY_DEPTH: usize = 2;

/// Statements and the band that they share.
#[derive(Clone)]
pub(super) struct Nest {
    /// Sorted.
    pub statements: Vec<StatementId>,
    /// `coincident` is set on those that are so wherever in the band they stand.
    pub members: Vec<Member>,
}

/// Why two nests might share loops.
enum Motive {
    /// Both touch each element of an array about once, through these accesses.
    Stream(AccessId, AccessId),
    /// They are one loop body in the source.
    SameBody,
    /// Both are single loops that wait for a sum whose order must stay.
    Chains,
    /// One reads a temporary array of the other, which shrinks if they share this many loops.
    Temporary(ArrayId, usize),
}

impl Nest {
    fn filter(&self) -> Filter {
        self.statements.iter().map(|&id| (id, None)).lean_collect()
    }

    fn joined(&self, other: &Nest, members: Vec<Member>) -> Nest {
        let mut statements = [self.statements.as_slice(), &other.statements].concat();
        statements.lean_sort();
        Nest { statements, members }
    }

    fn depth(&self, part: &Part) -> usize {
        self.statements.iter().map(|&id| part.depth_of(id)).max().unwrap_or(0)
    }

    fn parallel_members(&self) -> usize {
        self.members.iter().filter(|member| member.coincident).count()
    }
}

impl Scheduler<'_> {
    /// The strongly connected components. Statements of one body that pass values through a
    /// temporary stay together, since apart they would need an element for every instance.
    pub(super) fn components(&self, part: &Part) -> Vec<Vec<StatementId>> {
        let ties = part.live.edges().filter(|edge| {
            let dependence = &self.dependences[edge.dependence];
            self.options.fusion != Fusion::Min
                && dependence.kind == DependenceKind::Flow
                && self.model[self.model[dependence.source].array].temporary
                && self.model[edge.source].loops == self.model[edge.sink].loops
                && part.depth_of(edge.source) > 0
        });
        part.live.components_with(&part.statements(), ties.map(|edge| (edge.sink, edge.source)))
    }

    /// The nests are in an order that respects the dependences, and so is the result.
    pub(super) fn fuse(&mut self, part: &Part, nests: Vec<Nest>) -> Result<Vec<Nest>> {
        if self.options.fusion == Fusion::Min {
            return Ok(nests);
        }
        let edges: BTreeSet<_> =
            part.live.edges().map(|edge| (edge.source, edge.sink)).lean_collect();
        let precedes = |first: &Nest, second: &Nest| {
            let reaches = |&from| second.statements.iter().any(|&to| edges.contains(&(from, to)));
            first.statements.iter().any(reaches)
        };
        let mut placed: Vec<Nest> = Vec::new();
        'nests: for nest in nests {
            for index in (placed.len().saturating_sub(WINDOW)..placed.len()).rev() {
                let (mut before, mut after): (Vec<&Nest>, Vec<&Nest>) = Default::default();
                for between in &placed[index + 1..] {
                    let follows = |earlier: &&Nest| precedes(earlier, between);
                    let is_held = follows(&&placed[index]) || after.iter().any(follows);
                    if is_held { after.push(between) } else { before.push(between) }
                }
                if after.iter().any(|between| precedes(between, &nest)) {
                    continue;
                }
                if let Some(fused) = self.fuse_pair(part, &placed[index], &nest)? {
                    let tail = before.into_iter().chain([&fused]).chain(after);
                    let tail: Vec<Nest> = tail.cloned().collect();
                    placed.splice(index.., tail);
                    continue 'nests;
                }
            }
            placed.push(nest);
        }
        Ok(placed)
    }

    fn fuse_pair(&mut self, part: &Part, first: &Nest, second: &Nest) -> Result<Option<Nest>> {
        if first.members.is_empty() || second.members.is_empty() {
            return Ok(None);
        }
        let is_small = first.statements.len() + second.statements.len() <= LARGEST_NEST;
        if !is_small && !self.is_one_body(first, second) {
            return Ok(None);
        }
        if self.options.fusion == Fusion::Max {
            return self.fuse_jointly(part, first, second);
        }
        let Some(mut motive) = self.motive(part, first, second) else { return Ok(None) };
        // Channels such as `y[2 * i]` and `y[2 * i + 1]` share no element, but every cache line.
        if let Motive::Stream(ours, theirs) = motive
            && self.is_one_body(first, second)
            && same_element(self.model, ours, theirs)?.is_empty()?
        {
            motive = Motive::SameBody;
        }
        let crossing = part.live.between(&first.filter(), &second.filter())?;
        let mut fused = self.pair_members(part, &crossing, (first, second), &motive)?;
        let is_worthwhile = self.trim(part, &mut fused, (first, second), &motive);
        if !is_worthwhile {
            self.explain_separation(&crossing, first, second)?;
            return Ok(None);
        }
        let why = match motive {
            Motive::SameBody => return Ok(Some(fused)),
            Motive::Stream(access, _) => {
                format!("both stream through {}", self.model[self.model[access].array].name)
            }
            Motive::Chains => "their sums then advance side by side".into(),
            Motive::Temporary(array, _) => {
                format!("the temporary {} then needs less memory", self.model[array].name)
            }
        };
        let (names, others) = (self.names(&first.statements), self.names(&second.statements));
        let loops: Vec<&str> = fused.members.iter().map(|member| member.name.as_str()).collect();
        let text = format!("{others} shares loop {} with {names}: {why}", loops.join(" and "));
        self.explain(ReasonKind::Fuse, fused.statements.clone(), None, text);
        Ok(Some(fused))
    }

    fn fuse_jointly(&mut self, part: &Part, first: &Nest, second: &Nest) -> Result<Option<Nest>> {
        let mut fused = first.joined(second, Vec::new());
        let both = part.partition(std::slice::from_ref(&fused.statements)).remove(0);
        match budget::limit(self.options.budget, || self.band_of(&both, &[Rows::Forward])) {
            Ok(members) => fused.members = members,
            Err(Error::Exhausted) => return Ok(None),
            Err(error) => return Err(error),
        }
        // Rows that are constant for one of the nests would only put it beside the other.
        let loops_over = |nest: &Nest| {
            let varies = |member: &Member, id| part.scopes[&id].freedom.varies(&member.of(id));
            nest.statements.iter().any(|&id| fused.members.iter().any(|m| varies(m, id)))
        };
        if loops_over(first) && loops_over(second) {
            return Ok(Some(fused));
        }
        let crossing = part.live.between(&first.filter(), &second.filter())?;
        self.explain_separation(&crossing, first, second)?;
        Ok(None)
    }

    fn is_one_body(&self, first: &Nest, second: &Nest) -> bool {
        let loops = &self.model[first.statements[0]].loops;
        first.statements.iter().chain(&second.statements).all(|&id| self.model[id].loops == *loops)
    }

    fn motive(&self, part: &Part, first: &Nest, second: &Nest) -> Option<Motive> {
        let depth = first.depth(part);
        // In the loops of an interior, a border would put every access under a condition.
        let is_border = |nest: &Nest| nest.statements.iter().all(|&id| self.model[id].is_border);
        if depth == second.depth(part) && is_border(first) == is_border(second) {
            let (ours, theirs) = (self.streams(part, first), self.streams(part, second));
            let shared = ours.iter().find_map(|(array, &a)| Some((a, *theirs.get(array)?)));
            if let Some((ours, theirs)) = shared {
                return Some(Motive::Stream(ours, theirs));
            }
            // A nest like a matrix product reuses all its data, and needs the registers for that.
            let is_product = depth >= 3 && (ours.is_empty() || theirs.is_empty());
            if !is_product && self.is_one_body(first, second) {
                return Some(Motive::SameBody);
            }
            if let (1, Some(ours), Some(theirs)) = (depth, self.chain(first), self.chain(second))
                && ours.is_equal(&theirs) == Ok(true)
            {
                return Some(Motive::Chains);
            }
        }
        let accesses = |nest: &Nest| -> Vec<_> {
            nest.statements.iter().flat_map(|&id| self.model.accesses_of(id)).collect()
        };
        let read = accesses(second);
        accesses(first).into_iter().find_map(|(id, access)| {
            let is_passed = access.is_write()
                && self.model[access.array].temporary
                && read.iter().any(|(_, other)| other.array == access.array);
            let depth = part.depth_of(id.statement) - self.reused_loops(part, id)?;
            (is_passed && depth > TEMPORARY_DEPTH)
                .then(|| Motive::Temporary(access.array, depth - TEMPORARY_DEPTH))
        })
    }

    /// The instances of a statement that adds to one element in a fixed order.
    fn chain(&self, nest: &Nest) -> Option<Set> {
        let is_fixed = |access: &Access| {
            access.reduction.is_some_and(|it| !it.reorderable)
                && self.model[access.array].extents.is_empty()
        };
        let mut statements = nest.statements.iter().map(|&id| &self.model[id]);
        let own = statements.find(|it| it.accesses.iter().any(is_fixed))?;
        Some(own.domain.with_tuple(Tuple::anonymous(own.depth())))
    }

    /// The number of loops along which an access stays on one element.
    fn reused_loops(&self, part: &Part, access: AccessId) -> Option<usize> {
        let mut freedom = part.scopes[&access.statement].freedom.clone();
        self.model[access].subscripts.as_ref()?.iter().for_each(|subscript| freedom.fix(subscript));
        Some(freedom.dimension())
    }

    /// For each array, an access of a deepest statement that touches a new element each time.
    fn streams(&self, part: &Part, nest: &Nest) -> BTreeMap<ArrayId, AccessId> {
        let depth = nest.depth(part);
        let deepest = nest.statements.iter().filter(|&&id| part.depth_of(id) == depth);
        let accesses = deepest.flat_map(|&id| self.model.accesses_of(id));
        let streaming = accesses.filter(|&(id, _)| self.reused_loops(part, id) == Some(0));
        streaming.map(|(id, access)| (access.array, id)).lean_collect()
    }

    /// The nest of both, with a member for each of the first's that finds a partner.
    fn pair_members(
        &self,
        part: &Part,
        crossing: &Live,
        (first, second): (&Nest, &Nest),
        motive: &Motive,
    ) -> Result<Nest> {
        let reuse = match *motive {
            Motive::Stream(ours, theirs) => Some(Reuse::new(self, part, ours, theirs)?),
            Motive::SameBody | Motive::Chains | Motive::Temporary(..) => None,
        };
        let mut unpaired: Vec<&Member> = second.members.iter().collect();
        let mut members = Vec::new();
        for ours in &first.members {
            for (index, theirs) in unpaired.iter().enumerate() {
                if matches!(motive, Motive::SameBody) && ours.source_loop != theirs.source_loop {
                    continue;
                }
                if let Some(member) = paired(ours, theirs, crossing, reuse.as_ref())? {
                    members.push(member);
                    unpaired.remove(index);
                    break;
                }
            }
        }
        Ok(first.joined(second, members))
    }

    /// Drops the members that are not worth sharing, and tells whether the rest is.
    fn trim(
        &self,
        part: &Part,
        fused: &mut Nest,
        (first, second): (&Nest, &Nest),
        motive: &Motive,
    ) -> bool {
        let depth = fused.depth(part);
        let is_whole = fused.members.len() == first.members.len().max(second.members.len());
        let parallel = first.parallel_members().max(second.parallel_members());
        match *motive {
            Motive::Chains => return is_whole,
            Motive::SameBody => return is_whole && fused.parallel_members() == parallel,
            Motive::Temporary(_, loops) => {
                fused.members.retain(|member| member.coincident);
                fused.members.truncate(loops);
            }
            Motive::Stream(..) if is_whole && fused.members.len() == depth => {}
            Motive::Stream(access, _) => fused.members.retain(|member| {
                let shared = |&id: &StatementId| {
                    member.source_loop.is_some_and(|l| self.model[id].loops.contains(&l))
                };
                (member.coincident || fused.statements.iter().all(shared))
                    && !self.walks_rows(part, member, access)
            }),
        }
        // Inside a loop of rows, the parts can be run apart again, each with its vector loop.
        let can_recover = depth > 1 && !self.options.threads;
        let keeps_parallelism = parallel == 0 || fused.parallel_members() > 0;
        !fused.members.is_empty() && (keeps_parallelism || can_recover)
    }

    /// Whether the member decides the contiguous subscript, so that inner loops would stride.
    fn walks_rows(&self, part: &Part, member: &Member, access: AccessId) -> bool {
        let mut freedom = part.scopes[&access.statement].freedom.clone();
        freedom.fix(&member.of(access.statement));
        let contiguous = self.model[access].subscripts.iter().flatten().last();
        contiguous.is_none_or(|subscript| !freedom.varies(subscript))
    }
}

/// The instances of two statements that touch the same element, in one iteration of the outer loops.
struct Reuse {
    first: StatementId,
    second: StatementId,
    pairs: Map,
}

impl Reuse {
    fn new(scheduler: &Scheduler, part: &Part, ours: AccessId, theirs: AccessId) -> Result<Reuse> {
        let (first, second) = (ours.statement, theirs.statement);
        let mut pairs = same_element(scheduler.model, ours, theirs)?;
        for (a, b) in part.live.outer_schedule(first).iter().zip(&part.live.outer_schedule(second))
        {
            pairs = pairs.constrain(&Constraint::zero(difference(&pairs, a, b)));
        }
        Ok(Reuse { first, second, pairs })
    }

    /// Short loops have short distances whatever their order, so the distance must be one number.
    fn is_in_step(&self, member: &Member) -> Result<bool> {
        let gap = difference(&self.pairs, &member.of(self.first), &member.of(self.second));
        Ok(Distance::of(&self.pairs, &gap)?.as_constant().is_some_and(|gap| gap.abs() <= NEAR))
    }
}

/// One member for both, if a small shift of the second leaves only short distances forwards.
fn paired(
    ours: &Member,
    theirs: &Member,
    crossing: &Live,
    reuse: Option<&Reuse>,
) -> Result<Option<Member>> {
    let mut member = ours.clone();
    member.schedule.extend(theirs.schedule.clone());
    if let Some(reuse) = reuse
        && !reuse.is_in_step(&member)?
    {
        return Ok(None);
    }
    let distance = crossing.distance(&member)?;
    let Some((least, greatest)) = distance.least.zip(distance.greatest) else { return Ok(None) };
    if least < -NEAR || greatest > NEAR {
        return Ok(None);
    }
    let shift = if least == greatest { -least } else { (-least).max(0) };
    let shifted = theirs.schedule.iter().map(|(&id, row): (_, &Aff)| (id, row + shift));
    member.schedule.extend(shifted);
    member.coincident = ours.coincident && theirs.coincident && least == greatest;
    Ok(Some(member))
}
