//! Decides, from the root of a schedule tree down, which loops stay on the host and which become
//! the grid of a kernel. Each subtree gets the cheapest of:
//!
//! - one kernel on its outer parallel loops, with or without threads for a reduction inside them;
//! - a part for each strongly connected component, with neighbouring kernels fused again;
//! - a loop, or a wavefront of several, on the host, around the best for what remains.

use std::rc::Rc;

use scoplab_lean::LeanSort;
use scoplab_polyhedral::dependences::Live;
use scoplab_polyhedral::model::Model;
use scoplab_polyhedral::tree::{Branch, Filter, Member, ScheduleTree};
use scoplab_presburger::{Result, Set, Tuple};
use scoplab_target::Gpu;

use super::candidates::candidates;
use super::cost::price;
use super::nest::{Loops, Nest, image, instances};
use super::sizes::Sizes;
use super::trees::{branches, chain, nested, restricted, united};
use super::{Launch, Step, has_threads, launches};

const AXES: usize = 3;
/// With so many threads, no loop is worth moving to the host.
const ENOUGH_THREADS: f64 = 65_536.0;

pub struct Search<'a> {
    pub model: &'a Model,
    pub gpu: &'a Gpu,
    pub tiles: bool,
    pub sizes: &'a Sizes,
    /// Otherwise only the outermost loop is tried on the host, which takes linear time.
    pub is_thorough: bool,
}

/// Some instances, inside some loops of the host.
#[derive(Clone)]
pub struct Scope {
    pub filter: Filter,
    pub live: Live,
    pub host: Vec<Member>,
}

impl Scope {
    fn part(&self, filter: Filter) -> Result<Scope> {
        Ok(Scope { live: self.live.in_branch(&filter)?, filter, host: self.host.clone() })
    }

    fn loops(&self, grid: Vec<Member>, parallel: usize, body: ScheduleTree) -> Loops {
        Loops { filter: self.filter.clone(), host: self.host.clone(), grid, parallel, body }
    }
}

pub fn time(steps: &[Step]) -> f64 {
    launches(steps).iter().map(|launch| launch.time).sum()
}

fn cheapest(options: Vec<Vec<Step>>) -> Vec<Step> {
    let better =
        |best: Vec<Step>, next: Vec<Step>| if time(&next) < time(&best) { next } else { best };
    options.into_iter().reduce(better).unwrap_or_default()
}

impl Search<'_> {
    pub fn best(&self, tree: &ScheduleTree, scope: &Scope) -> Result<Vec<Step>> {
        let (members, inside) = chain(tree);
        if members.is_empty() && matches!(inside, ScheduleTree::Sequence(_)) {
            return self.in_parts(branches(&inside, &scope.filter)?, scope);
        }
        if tree.members().iter().any(|member| member.grid_axis.is_some()) {
            return self.by_hand(members, inside, scope);
        }
        for at in 0..members.len() {
            if self.is_fixed(&members[at], scope)? {
                return self
                    .best(&nested([&members[..at], &members[at + 1..]].concat(), inside), scope);
            }
        }
        let (grid, others) = self.parallel_loops(&members, scope)?;
        let body = nested(others.clone(), inside.clone());
        let whole = self.launch(scope.loops(grid.clone(), grid.len(), body))?;
        let threads: f64 = whole.nest.extents.iter().map(|it| it.at(self.sizes.nominal)).product();
        let mut options = vec![vec![Step::Launch(whole)]];
        let components = scope.live.components(&Vec::from_iter(scope.filter.keys().copied()));
        if components.len() > 1 {
            let part = |ids: &Vec<_>| {
                (restricted(&scope.filter, ids), tree.restricted_to(&|id| ids.contains(&id)))
            };
            options.push(self.in_parts(components.iter().map(part).collect(), scope)?);
        } else if threads < ENOUGH_THREADS {
            options.extend(self.on_host(&members, &inside, grid.is_empty(), scope)?);
        }
        options.extend(self.reductions(grid, others, &inside, scope)?);
        // Whether threads pay is asked of the whole SCoP, and the user may insist on them.
        if options.iter().any(|steps| has_threads(steps)) {
            options.retain(|steps| has_threads(steps) || !scope.host.is_empty());
        }
        Ok(cheapest(options))
    }

    /// Whether the parameters and the host's loops leave a loop one iteration.
    fn is_fixed(&self, member: &Member, scope: &Scope) -> Result<bool> {
        let depth = scope.host.len();
        let mut values = Set::empty(Tuple::anonymous(depth + 1));
        for &id in scope.filter.keys() {
            let rows = scope.host.iter().chain([member]).map(|it| it.of(id)).collect();
            values = values.union(&image(&instances(self.model, &scope.filter, id)?, rows)?)?;
        }
        values.split(Tuple::anonymous(depth), Tuple::anonymous(1)).is_single_valued()
    }

    fn launch(&self, loops: Loops) -> Result<Launch> {
        let nest = Rc::new(Nest::new(self.model, self.sizes, loops)?);
        let all = candidates(self.model, self.gpu, &nest).into_iter();
        let priced = all.filter(|it| self.tiles || it.chunk.is_none()).map(|candidate| {
            let time = price(self.model, self.gpu, &nest, &candidate, self.sizes.nominal);
            Launch { nest: nest.clone(), candidate, time }
        });
        let best = priced.reduce(|best, next| if next.time < best.time { next } else { best });
        Ok(best.expect("every nest has a plain candidate"))
    }

    /// The longest loops that carry no dependence, which may go outermost, and the other loops.
    fn parallel_loops(
        &self,
        chain: &[Member],
        scope: &Scope,
    ) -> Result<(Vec<Member>, Vec<Member>)> {
        let mut found = Vec::new();
        for (at, member) in chain.iter().enumerate().rev() {
            if member.tile_size.is_none() && scope.live.is_coincident(member)? {
                let mut values = scope.filter.keys().map(|&id| (id, member.of(id)));
                found.push((at, self.sizes.extent(&mut values)?.at(self.sizes.nominal)));
            }
        }
        found.retain(|&(_, extent)| extent > 1.0);
        // The innermost is the likeliest to coalesce.
        let first = usize::from(!found.is_empty());
        found[first..].lean_sort_by(|a, b| b.1.total_cmp(&a.1));
        found.truncate(AXES);
        let (mut grid, mut others) = (Vec::new(), Vec::new());
        for (at, member) in chain.iter().enumerate() {
            let is_parallel = found.iter().any(|&(found, _)| found == at);
            if is_parallel { &mut grid } else { &mut others }.push(member.clone());
        }
        Ok((grid, others))
    }

    /// Kernels whose grid also has the first loops inside, if those carry only reductions.
    fn reductions(
        &self,
        mut grid: Vec<Member>,
        mut others: Vec<Member>,
        inside: &ScheduleTree,
        scope: &Scope,
    ) -> Result<Vec<Vec<Step>>> {
        let (parallel, mut options) = (grid.len(), Vec::new());
        let mut live = scope.live.inside_all(&grid)?;
        let mut arrays = Vec::new();
        while grid.len() < AXES && others.first().is_some_and(|it| it.tile_size.is_none()) {
            let member = others.remove(0);
            let Some(updates) = live.carried_reductions(self.model, &member)? else { break };
            arrays.extend(updates.iter().map(|&update| self.model[update].array));
            live = live.inside(&member)?;
            grid.push(member);
            let body = nested(others.clone(), inside.clone());
            let launch = self.launch(scope.loops(grid.clone(), parallel, body))?;
            let reduced = launch.reductions(self.model);
            if reduced.is_empty() || !arrays.iter().all(|it| reduced.iter().any(|own| own.0 == *it))
            {
                break;
            }
            options.push(vec![Step::Launch(launch)]);
        }
        Ok(options)
    }

    fn on_host(
        &self,
        chain: &[Member],
        inside: &ScheduleTree,
        is_sequential: bool,
        scope: &Scope,
    ) -> Result<Vec<Vec<Step>>> {
        let mut options = Vec::new();
        if chain.len() + inside.members().len() < 2 {
            return Ok(options);
        }
        let mut wavefront: Option<Member> = None;
        for (at, member) in chain.iter().enumerate().take(if self.is_thorough { AXES } else { 1 }) {
            if at > 0 && !scope.live.is_forward(member)? {
                wavefront = None;
                continue;
            }
            if !scope.live.is_coincident(member)? {
                let rest = nested([&chain[..at], &chain[at + 1..]].concat(), inside.clone());
                options.push(self.around(member, &rest, scope)?);
            }
            wavefront = match wavefront {
                _ if at == 0 => Some(member.clone()).filter(|_| is_sequential),
                outer => outer.map(|outer| Member::wavefront(&outer, member)),
            };
            if let Some(wavefront) = wavefront.as_ref().filter(|_| at > 0) {
                let rest = nested(chain[1..].to_vec(), inside.clone());
                options.push(self.around(wavefront, &rest, scope)?);
            }
        }
        Ok(options)
    }

    fn around(&self, member: &Member, inside: &ScheduleTree, scope: &Scope) -> Result<Vec<Step>> {
        let mut inner = Scope { live: scope.live.inside(member)?, ..scope.clone() };
        inner.host.push(member.clone());
        Ok(vec![Step::Loop(member.clone(), self.best(inside, &inner)?)])
    }

    /// The loops that the user has mapped are the grid, and those around them stay on the host.
    fn by_hand(
        &self,
        chain: Vec<Member>,
        inside: ScheduleTree,
        scope: &Scope,
    ) -> Result<Vec<Step>> {
        if chain[0].grid_axis.is_none() {
            return self.around(&chain[0], &nested(chain[1..].to_vec(), inside), scope);
        }
        let (mut grid, mut others) = (Vec::new(), Vec::new());
        for member in chain {
            // Later steps may have brought the loops of two grids together.
            let threads: i64 = grid
                .iter()
                .chain([&member])
                .flat_map(|it: &Member| it.grid_axis)
                .map(|it| it.threads)
                .product();
            let fits =
                member.grid_axis.is_some() && grid.len() < AXES && threads <= self.gpu.threads;
            if fits { &mut grid } else { &mut others }.push(member);
        }
        let parallel = grid.len();
        Ok(vec![Step::Launch(self.launch(scope.loops(grid, parallel, nested(others, inside)))?)])
    }

    fn in_parts(&self, parts: Vec<(Filter, ScheduleTree)>, scope: &Scope) -> Result<Vec<Step>> {
        let mut steps: Vec<Step> = Vec::new();
        for (filter, tree) in parts {
            for step in self.best(&tree, &scope.part(filter)?)? {
                if let (Some(Step::Launch(last)), Step::Launch(next)) = (steps.last_mut(), &step)
                    && let Some(fused) = self.fused(last, next, scope)?
                {
                    *last = fused;
                } else {
                    steps.push(step);
                }
            }
        }
        Ok(steps)
    }

    /// One kernel for two, if that is legal and no slower.
    fn fused(&self, first: &Launch, second: &Launch, scope: &Scope) -> Result<Option<Launch>> {
        let (ours, theirs) = (&first.nest.loops, &second.nest.loops);
        let is_fixed = |it: &Loops| it.reduces() || it.grid.iter().any(|it| it.grid_axis.is_some());
        let shares_array = first.nest.uses.iter().any(|it| {
            !self.model[it.array].extents.is_empty()
                && second.nest.uses_of(it.array).next().is_some()
        });
        // Outside all loops, what has no threads may yet stay on the CPU.
        let gains = if ours.grid.is_empty() { !scope.host.is_empty() } else { shares_array };
        if !gains
            || ours.grid.len() != theirs.grid.len()
            || is_fixed(ours)
            || is_fixed(theirs)
            || ours.statements().any(|id| theirs.filter.contains_key(&id))
        {
            return Ok(None);
        }
        let both = scope.part(united([ours, theirs].map(|it| it.filter.clone()).into_iter())?)?;
        let in_order: Vec<_> = (0..ours.grid.len()).map(|at| (at, at)).collect();
        let axes = first.candidate.axes.iter().zip(&second.candidate.axes);
        let mut by_axis: Vec<_> = axes.map(|(a, b)| (a.grid_loop, b.grid_loop)).collect();
        by_axis.lean_sort();
        let mut pairings = vec![by_axis, in_order];
        pairings.dedup();
        'pairings: for pairs in pairings {
            let mut grid = Vec::new();
            for (a, b) in pairs {
                let mut member = ours.grid[a].restricted_to(&|id| ours.filter.contains_key(&id));
                member.schedule.extend(theirs.statements().map(|id| (id, theirs.grid[b].of(id))));
                let is_alike = member.stride.max(Some(1)) == theirs.grid[b].stride.max(Some(1));
                if !is_alike || !both.live.is_coincident(&member)? {
                    continue 'pairings;
                }
                grid.push(member);
            }
            let branch = |it: &Loops| Branch { filter: it.filter.clone(), child: it.body.clone() };
            let body = ScheduleTree::Sequence(vec![branch(ours), branch(theirs)]);
            let fused = self.launch(both.loops(grid, ours.grid.len(), body))?;
            if fused.time <= first.time + second.time {
                return Ok(Some(fused));
            }
        }
        Ok(None)
    }
}
