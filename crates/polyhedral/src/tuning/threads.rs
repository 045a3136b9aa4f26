//! Chooses the loops that threads share: the outermost that are parallel and hold enough work.

use scoplab_lean::LeanCollect;
use scoplab_presburger::Result;

use super::Tuner;
use super::decision::{Decision, DecisionKind};
use super::layers::Layers;
use crate::cost::extent::{Extent, TYPICAL_ITERATIONS};
use crate::inverse::invert;
use crate::model::StatementId;
use crate::scheduler::shifted_forwards;
use crate::tree::{Band, Execution, Member, ScheduleTree};

/// Instances that pay for waking the threads.
const ENOUGH_WORK: f64 = 50_000.0;
/// A wavefront wakes them once for each diagonal.
const WAVEFRONT_WORK: f64 = 100.0 * ENOUGH_WORK;
/// The iterations of a vector loop that one thread takes at a time.
const CHUNK: i64 = 1 << 15;
/// Twice the points by which a stencil may reach sideways in one time step.
const STEEPEST_CONE: i64 = 16;

impl Tuner<'_> {
    pub(super) fn share_among_threads(
        &self,
        tree: &mut ScheduleTree,
        outer: &mut Vec<Member>,
        decisions: &mut Vec<Decision>,
    ) {
        match tree {
            ScheduleTree::Leaf => {}
            ScheduleTree::Pack(pack) => self.share_among_threads(&mut pack.child, outer, decisions),
            ScheduleTree::Sequence(branches) => {
                for branch in branches {
                    self.share_among_threads(&mut branch.child, outer, decisions);
                }
            }
            ScheduleTree::Band(band) => {
                let depth = outer.len();
                match self.share_band(band, outer) {
                    Some(decision) => decisions.push(decision),
                    None => self.share_among_threads(&mut band.child, outer, decisions),
                }
                outer.truncate(depth);
            }
        }
    }

    /// Tiles a time loop and the skewed loop inside it along both sides of the cone of dependences.
    /// All tiles of a row can then start at once (Bandishti, Pananilath and Bondhugula, "Tiling
    /// stencil computations to maximize parallelism").
    pub(super) fn diamonds(
        &self,
        time: &Member,
        rising: &Member,
        size: i64,
        layers: &mut Layers,
    ) -> Result<Option<Decision>> {
        let live = layers.scope.live.clone();
        if !self.options.threads || live.is_coincident(time)? || live.is_coincident(rising)? {
            return Ok(None);
        }
        for slope in 1..=STEEPEST_CONE {
            let rows = rising.schedule.iter().map(|(&id, row)| (id, time.of(id) * slope - row));
            let name = format!("{}_mirrored", rising.name);
            if let Some(rows) = shifted_forwards(&live, &Member::new(&name, rows.lean_collect()))? {
                // A diamond has half the area of the square around it.
                let size = if self.options.tile_size.is_some() { size } else { 2 * size };
                layers.push_tile(&Member::new(name, rows), size, None)?;
                layers.push_tile(rising, size, None)?;
                let action =
                    format!("tile {} and {} in diamonds of {size}", time.name, rising.name);
                let reason = "all the tiles of a row can then run on threads at once";
                return Ok(Some(DecisionKind::Tile.on(&layers.scope.statements, action, reason)));
            }
        }
        Ok(None)
    }

    /// Adds the members that it passes to `outer`.
    fn share_band(&self, band: &mut Band, outer: &mut Vec<Member>) -> Option<Decision> {
        let statements: Vec<StatementId> = band.members[0].schedule.keys().copied().collect();
        let mut reason = "it is the outermost loop that carries no dependence";
        let is_cache_tile =
            |member: &Member| member.tile_size.is_some() && member.register_axis.is_none();
        if let [first, second, ..] = &band.members[..]
            && band.members.iter().all(|member| is_cache_tile(member) && !member.coincident)
            && self.work(&statements, outer) >= WAVEFRONT_WORK
        {
            band.members[0] = Member::wavefront(first, second);
            band.members[1].coincident = true;
            reason = "the tiles of one diagonal do not depend on each other";
        }
        for position in 0..band.members.len() {
            let member = &mut band.members[position];
            if !member.coincident
                || self.work(&statements, outer) < ENOUGH_WORK
                || self.is_short(member)
            {
                outer.push(member.clone());
                continue;
            }
            let action = format!("share {} among threads", member.name);
            if let Execution::Vector { .. } = member.execution {
                let chunks = Member { execution: Execution::Threads, ..member.tiles(CHUNK) };
                band.members.insert(position, chunks);
            } else {
                member.execution = Execution::Threads;
            }
            return Some(DecisionKind::Parallelize.on(&statements, action, reason));
        }
        None
    }

    /// The instances in one iteration of the outer loops.
    fn work(&self, statements: &[StatementId], outer: &[Member]) -> f64 {
        let instances = |&id: &StatementId| {
            let schedule: Vec<_> = outer.iter().map(|member| member.of(id)).collect();
            let dimensions = self.pricer.extents.dimensions(id);
            let open = invert(&schedule, dimensions.len()).open.into_iter().map(|d| dimensions[d]);
            let open: Vec<Extent> = open.collect();
            let tiles = outer.iter().filter_map(|member| member.tile_size);
            let share: f64 =
                tiles.map(|size| (size as f64 / TYPICAL_ITERATIONS as f64).min(1.0)).product();
            let instances: f64 = open.iter().map(|extent| extent.estimate() as f64).product();
            // Outside all loops, a check at run time costs nothing.
            let is_open = outer.is_empty() && open.iter().any(|extent| extent.bound().is_none());
            if is_open { f64::INFINITY } else { instances * share }
        };
        statements.iter().map(instances).sum()
    }

    /// Whether the loop is known to have too few iterations to share out evenly.
    fn is_short(&self, member: &Member) -> bool {
        let iterations = 4 * member.tile_size.map_or(1, |size| (size / 4).max(1));
        member.schedule.iter().all(|(&id, row)| {
            let mut dimensions = self.pricer.extents.dimensions(id).iter().enumerate();
            !dimensions
                .any(|(d, extent)| row.involves_dimension(d) && extent.may_exceed(iterations - 1))
        })
    }
}
