//! Schedule trees: the order in which statement instances run (Grosser, Verdoolaege and Cohen,
//! "Polyhedral AST generation is more than scanning polyhedra").
//!
//! Every instance of the model reaches exactly one leaf, and no two reach it with the same values
//! of all the members above.

use std::collections::BTreeMap;

use scoplab_lean::LeanCollect;
use scoplab_presburger::{Aff, Map, MultiAff, Result, Set, Tuple};

use crate::model::{AccessId, LoopId, Model, StatementId};

#[derive(Clone, Debug, Default)]
pub enum ScheduleTree {
    /// Runs the instance that reaches it.
    #[default]
    Leaf,
    Band(Band),
    /// Runs the branches one after the other.
    Sequence(Vec<Branch>),
    Pack(Pack),
}

/// A nest of loops, one for each member, outermost first.
#[derive(Clone, Debug)]
pub struct Band {
    pub members: Vec<Member>,
    /// No dependence that is left at this band goes backwards in any member, so it can be tiled.
    pub permutable: bool,
    pub child: Box<ScheduleTree>,
}

#[derive(Clone, Debug, Default)]
pub struct Member {
    /// The generated loop's induction variable: the user's iterator where one fits. It need not be
    /// unique.
    pub name: String,
    /// For each statement that reaches the band, a function of its dimensions.
    pub schedule: BTreeMap<StatementId, Aff>,
    /// The loop carries no dependence, given the loops around it.
    pub coincident: bool,
    /// The source loop that it stands for.
    pub source_loop: Option<LoopId>,
    /// In the order of the source: how far the iterator moves with each iteration.
    pub stride: Option<i64>,
    /// It stands for two loops, the inner of which has no member of its own.
    pub is_collapsed: bool,
    /// On a tile loop, whose schedule is `floor(f / size)`: the generated induction variable steps
    /// by `size`.
    pub tile_size: Option<i64>,
    pub execution: Execution,
    /// On an innermost vector loop: a statement may read what its later iterations overwrite, since
    /// in lockstep all lanes read before any writes.
    pub reads_ahead: bool,
    /// On a loop on threads: each thread may keep a partial result of a scalar reduction.
    pub reduces: bool,
    /// On the tile loop of a short strip whose point loop is among the innermost below: how loop
    /// generation runs the strips that are full. It changes no result and needs no check.
    pub register_axis: Option<RegisterAxis>,
    /// On a loop on threads that the user has mapped to a GPU.
    pub grid_axis: Option<GridAxis>,
}

/// An axis of a GPU's grid of workgroups.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct GridAxis {
    /// 0 is x, along which the threads of a warp lie.
    pub position: usize,
    /// Of one workgroup.
    pub threads: i64,
}

/// A side of a register tile.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RegisterAxis {
    /// The strip is unrolled and jammed into the innermost body.
    Unrolled,
    /// The strip runs in vector lanes, around the loops that accumulate into it.
    Lanes,
}

/// How a member's loop is run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Execution {
    #[default]
    Sequential,
    /// This many iterations in lockstep, a power of two. The loop carries no dependence, or only
    /// those of reorderable reductions into one element, or those that [`Member::reads_ahead`]
    /// allows.
    Vector { lanes: u32 },
    /// Iterations are shared among threads. The loop carries no dependence, or only those that
    /// [`Member::reduces`] allows.
    Threads,
    /// The body is repeated this many times an iteration.
    Unrolled { times: u32 },
}

#[derive(Clone, Debug)]
pub struct Branch {
    pub filter: Filter,
    pub child: ScheduleTree,
}

/// The instances that take a branch: for each statement a set of its tuple, or `None` for all
/// that reach the sequence.
pub type Filter = BTreeMap<StatementId, Option<Set>>;

/// Copies what some reads below touch into buffers first, in the order in which they are read.
/// Loop generation leaves the copy out where it could change a result.
#[derive(Clone, Debug)]
pub struct Pack {
    pub reads: Vec<AccessId>,
    pub child: Box<ScheduleTree>,
}

/// The instances of one statement that reach a leaf, and their place in the order.
#[derive(Clone, Debug)]
pub struct Placement {
    pub statement: StatementId,
    pub instances: Set,
    /// Members and positions in sequences, from the root down.
    pub time: Vec<Aff>,
}

impl ScheduleTree {
    /// A band, or just the child if there are no members.
    pub fn band(members: Vec<Member>, permutable: bool, child: ScheduleTree) -> ScheduleTree {
        if members.is_empty() {
            return child;
        }
        ScheduleTree::Band(Band { members, permutable, child: Box::new(child) })
    }

    /// A sequence, or just the child if there is one branch.
    pub fn sequence(mut branches: Vec<Branch>) -> ScheduleTree {
        match branches.len() {
            0 => ScheduleTree::Leaf,
            1 => branches.remove(0).child,
            _ => ScheduleTree::Sequence(branches),
        }
    }

    pub fn children(&self) -> Vec<&ScheduleTree> {
        match self {
            ScheduleTree::Leaf => Vec::new(),
            ScheduleTree::Band(Band { child, .. }) | ScheduleTree::Pack(Pack { child, .. }) => {
                vec![child]
            }
            ScheduleTree::Sequence(branches) => branches.iter().map(|b| &b.child).collect(),
        }
    }

    /// The members of all bands, each band before what lies inside it and after its earlier siblings.
    pub fn members(&self) -> Vec<&Member> {
        let own = if let ScheduleTree::Band(band) = self { &band.members[..] } else { &[] };
        own.iter().chain(self.children().into_iter().flat_map(ScheduleTree::members)).collect()
    }

    /// The same order for some of the statements only.
    pub fn restricted_to(&self, keep: &impl Fn(StatementId) -> bool) -> ScheduleTree {
        match self {
            ScheduleTree::Leaf => ScheduleTree::Leaf,
            ScheduleTree::Band(band) => {
                let members = band.members.iter().map(|member| member.restricted_to(keep));
                Self::band(members.collect(), band.permutable, band.child.restricted_to(keep))
            }
            ScheduleTree::Sequence(branches) => {
                let restrict = |branch: &Branch| {
                    let mut filter = branch.filter.clone();
                    filter.retain(|&statement, _| keep(statement));
                    (!filter.is_empty())
                        .then(|| Branch { filter, child: branch.child.restricted_to(keep) })
                };
                Self::sequence(branches.iter().filter_map(restrict).collect())
            }
            ScheduleTree::Pack(pack) => {
                let child = pack.child.restricted_to(keep);
                let mut reads = pack.reads.clone();
                reads.retain(|read| keep(read.statement));
                if reads.is_empty() {
                    return child;
                }
                ScheduleTree::Pack(Pack { reads, child: Box::new(child) })
            }
        }
    }

    /// Every statement at every leaf, in the order of the leaves.
    pub fn placements(&self, model: &Model) -> Result<Vec<Placement>> {
        let everything = model.statement_ids().map(|statement| Placement {
            statement,
            instances: model[statement].domain.clone(),
            time: Vec::new(),
        });
        let mut placements = Vec::new();
        self.place(everything.collect(), &mut placements)?;
        Ok(placements)
    }

    fn place(&self, mut reaching: Vec<Placement>, placed: &mut Vec<Placement>) -> Result<()> {
        match self {
            ScheduleTree::Leaf => placed.append(&mut reaching),
            ScheduleTree::Pack(pack) => pack.child.place(reaching, placed)?,
            ScheduleTree::Band(band) => {
                for Placement { statement, time, .. } in &mut reaching {
                    time.extend(band.members.iter().map(|member| member.of(*statement)));
                }
                band.child.place(reaching, placed)?;
            }
            ScheduleTree::Sequence(branches) => {
                for (position, branch) in branches.iter().enumerate() {
                    let mut taking = Vec::new();
                    for placement in &reaching {
                        let Some(part) = branch.filter.get(&placement.statement) else { continue };
                        let mut placement = placement.clone();
                        if let Some(part) = part {
                            placement.instances = placement.instances.intersect(part)?;
                        }
                        placement.time.push(Aff::constant(position));
                        taking.push(placement);
                    }
                    branch.child.place(taking, placed)?;
                }
            }
        }
        Ok(())
    }

    /// For each statement, the map from its instances to their times, which all have one length
    /// and compare lexicographically.
    pub fn flatten(&self, model: &Model) -> Result<Vec<Map>> {
        let placements = self.placements(model)?;
        let length = placements.iter().map(|placement| placement.time.len()).max().unwrap_or(0);
        let times = Tuple::anonymous(length);
        let empty = |id: StatementId| Map::empty(model[id].tuple().clone(), times.clone());
        let mut maps: Vec<Map> = model.statement_ids().map(empty).collect();
        for Placement { statement, instances, mut time } in placements {
            time.resize(length, Aff::constant(0));
            let function = MultiAff::new(instances.tuple().clone(), times.clone(), time);
            let part = function.to_map().intersect_domain(&instances)?;
            maps[statement.0] = maps[statement.0].union(&part)?;
        }
        Ok(maps)
    }
}

impl Band {
    /// A band of tile loops around a band of point loops. It must be permutable.
    pub fn tiled(self, sizes: &[i64]) -> Band {
        let tiles = self.members.iter().zip(sizes).map(|(member, &size)| member.tiles(size));
        let mut tiles: Vec<Member> = tiles.collect();
        // Inside a tile of an outer loop, that loop no longer separates instances.
        let mut outer_coincident = true;
        for tile in &mut tiles {
            outer_coincident &= tile.coincident;
            tile.coincident = outer_coincident;
        }
        Band { members: tiles, permutable: true, child: Box::new(ScheduleTree::Band(self)) }
    }
}

impl Member {
    pub fn new(name: impl Into<String>, schedule: BTreeMap<StatementId, Aff>) -> Member {
        Member { name: name.into(), schedule, ..Member::default() }
    }

    /// The schedule of a statement; zero for one that the member does not know.
    pub fn of(&self, statement: StatementId) -> Aff {
        self.schedule.get(&statement).cloned().unwrap_or_default()
    }

    /// On a tile loop, the name of the loop that it tiles.
    pub fn tiled_name(&self) -> &str {
        self.name.trim_end_matches("_strip").trim_end_matches("_tile")
    }

    /// The loop over the strips of a register tile.
    pub fn strips(&self, size: i64, axis: RegisterAxis) -> Member {
        let name = format!("{}_strip", self.name);
        Member { name, register_axis: Some(axis), ..self.tiles(size) }
    }

    /// The loop over tiles of `size` iterations of this one.
    pub fn tiles(&self, size: i64) -> Member {
        let schedule = self.schedule.iter().map(|(&id, aff)| (id, aff.floor_div(size)));
        Member {
            coincident: self.coincident,
            tile_size: Some(size * self.tile_size.unwrap_or(1)),
            ..Member::new(format!("{}_tile", self.name), schedule.lean_collect())
        }
    }

    /// The loop over the diagonals of two permutable loops, inside which either is parallel.
    pub fn wavefront(first: &Member, second: &Member) -> Member {
        let schedule = first.schedule.iter().map(|(&id, aff)| (id, aff + second.of(id)));
        Member::new("wave", schedule.lean_collect())
    }

    pub fn restricted_to(&self, keep: &impl Fn(StatementId) -> bool) -> Member {
        let mut member = self.clone();
        member.schedule.retain(|&statement, _| keep(statement));
        member
    }
}

impl Branch {
    /// A branch for all the instances of some statements.
    pub fn of(statements: impl IntoIterator<Item = StatementId>, child: ScheduleTree) -> Branch {
        Branch { filter: statements.into_iter().map(|id| (id, None)).lean_collect(), child }
    }
}
