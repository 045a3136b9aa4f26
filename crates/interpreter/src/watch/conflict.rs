//! Finds two accesses to one element, one of them a write, whose order a marked loop does not keep.
//!
//! The loop runs in order, and each element remembers its last write and its last reads. Threads
//! keep no order between iterations. Lanes run in lockstep, so within one vector they keep the
//! order only if the earlier iteration's access also comes earlier in the body.

use rustc_hash::FxHashMap;
use scoplab_ir::Span;

use super::LoopSite;
use crate::memory::{Object, Origin};

#[derive(Clone, Copy, Debug)]
pub struct Access {
    /// The value of the loop's induction variable.
    pub iteration: i64,
    pub write: bool,
    /// When the iteration makes it: the steps that inner loops have taken, then the operation.
    time: (u64, u32),
}

#[derive(Clone, Debug)]
pub struct Conflict {
    pub site: LoopSite,
    pub origin: Origin,
    pub offset: u32,
    /// The variable that the later access goes through.
    pub through: String,
    pub span: Span,
    /// In the order of the source.
    pub accesses: [Access; 2],
}

/// An element's last write, its last read, and its last read by an iteration before that one's.
type History = [Option<Access>; 3];

struct Running {
    site: usize,
    /// Objects with a later serial number are created by one iteration, and private to it.
    last_shared: u64,
    iteration: i64,
    steps_before: u64,
    /// By the object's serial number and the offset.
    elements: FxHashMap<(u64, u32), History>,
}

#[derive(Default)]
pub struct Conflicts {
    /// The marked loops that are running, outermost first.
    running: Vec<Running>,
    /// What the threads have done in loops at whose end they did not wait.
    unjoined: FxHashMap<(u64, u32), History>,
    pub first: Option<Conflict>,
}

/// An access, as the machine sees it.
pub struct Touch<'a> {
    pub object: &'a Object,
    pub offset: u32,
    pub write: bool,
    pub through: &'a str,
    pub span: Span,
    pub steps: u64,
    pub position: u32,
}

impl Conflicts {
    pub fn enter(&mut self, site: usize, last_shared: u64) {
        let elements = std::mem::take(&mut self.unjoined);
        self.running.push(Running { site, last_shared, iteration: 0, steps_before: 0, elements });
    }

    pub fn iterate(&mut self, iteration: i64, steps: u64) {
        if let Some(running) = self.running.last_mut() {
            (running.iteration, running.steps_before) = (iteration, steps);
        }
    }

    pub fn leave(&mut self, sites: &[LoopSite]) {
        let ended = self.running.pop().filter(|running| sites[running.site].nowait);
        self.unjoined = ended.map(|running| running.elements).unwrap_or_default();
    }

    pub fn touch(&mut self, sites: &[LoopSite], touch: Touch) {
        let Touch { object, offset, write, span, .. } = touch;
        let is_shared = |running: &&mut Running| {
            object.serial <= running.last_shared
                && sites[running.site].slices.iter().all(|slice| slice != touch.through)
        };
        for running in self.running.iter_mut().filter(is_shared) {
            if self.first.is_some() {
                return;
            }
            let (site, time) = (&sites[running.site], touch.steps - running.steps_before);
            let later =
                Access { iteration: running.iteration, write, time: (time, touch.position) };
            let history = running.elements.entry((object.serial, offset)).or_default();
            let earlier = history.iter().flatten().find(|earlier| clash(site, earlier, &later));
            self.first = earlier.map(|&earlier| Conflict {
                site: site.clone(),
                origin: object.origin,
                offset,
                through: touch.through.into(),
                span,
                accesses: [earlier, later],
            });
            if !write && history[1].is_some_and(|read| read.iteration != later.iteration) {
                history[2] = history[1];
            }
            history[usize::from(!write)] = Some(later);
        }
    }
}

fn clash(site: &LoopSite, earlier: &Access, later: &Access) -> bool {
    let distance = later.iteration.abs_diff(earlier.iteration);
    let shares_vector = |lanes: u32| distance < site.step.saturating_mul(lanes.into());
    let is_overtaken = site.lanes.is_some_and(shares_vector) && later.time < earlier.time;
    (earlier.write || later.write) && distance > 0 && (site.threads || is_overtaken)
}
