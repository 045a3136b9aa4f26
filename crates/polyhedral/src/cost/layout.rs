//! A schedule tree as a list of leaves, each with the loops around it.

use std::collections::BTreeMap;
use std::rc::Rc;

use scoplab_lean::LeanSort;
use scoplab_presburger::{Aff, Set};
use scoplab_target::nest::{ALLOCATION, TILED};

use super::Pricer;
use super::extent::{Extent, Extents};
use super::shape::{Shape, Stream};
use crate::model::{AccessId, ArrayId, StatementId};
use crate::tree::{Execution, Member, RegisterAxis, ScheduleTree};

/// The share of the runs whose data are taken to be at hand, since sizes are only guesses.
const WARM: f64 = 0.3;

/// A tree as the cost function sees it, whatever the sizes are.
pub(crate) struct Layout<'a> {
    pub(super) pricer: &'a Pricer<'a>,
    /// In the order of the tree.
    leaves: Vec<Leaf>,
    /// For a temporary that only these leaves use, the loops around all its uses: its storage
    /// covers one iteration of those.
    pub(super) homes: BTreeMap<ArrayId, usize>,
}

pub(super) struct Leaf {
    pub shape: Rc<Shape>,
    pub loops: Vec<Loop>,
    /// Each with the number of loops around its copy.
    pub packed: Vec<(AccessId, usize)>,
}

#[derive(Clone, Copy)]
pub(super) struct Loop {
    /// The same in all leaves under it.
    pub id: usize,
    /// Of the leaf's shape.
    pub axis: Option<usize>,
    pub tile_size: Option<i64>,
    pub execution: Execution,
    pub register_axis: Option<RegisterAxis>,
    pub is_coincident: bool,
}

/// A leaf at some sizes.
pub(super) struct Run<'a> {
    pub leaf: &'a Leaf,
    pub instances: f64,
    pub source: &'a [Extent],
    pub extents: Vec<Extent>,
    /// For each number of outer loops, the values that each axis takes inside them.
    pub spans: Vec<Vec<f64>>,
}

#[derive(Default)]
struct Path<'t> {
    members: Vec<(usize, &'t Member)>,
    packed: Vec<(AccessId, usize)>,
    loops_seen: usize,
}

impl Pricer<'_> {
    pub(crate) fn layout(
        &self,
        tree: &ScheduleTree,
        statements: &[StatementId],
        outer: &[Member],
    ) -> Layout<'_> {
        let mut layout = Layout { pricer: self, leaves: Vec::new(), homes: BTreeMap::new() };
        let members = Vec::from_iter(outer.iter().enumerate());
        let mut path = Path { loops_seen: members.len(), members, ..Path::default() };
        layout.add(tree, statements, &mut path);
        for leaf in &layout.leaves {
            for Stream { array, .. } in
                leaf.shape.streams.iter().filter(|it| self.model[it.array].temporary)
            {
                let uses = |other: &&Leaf| other.shape.streams.iter().any(|it| it.array == *array);
                let shared = |other: &Leaf| {
                    leaf.loops.iter().zip(&other.loops).take_while(|(a, b)| a.id == b.id).count()
                };
                if !layout.homes.contains_key(array) && self.is_only_in(*array, statements) {
                    layout.homes.extend(
                        layout.leaves.iter().filter(uses).map(shared).min().map(|it| (*array, it)),
                    );
                }
            }
        }
        layout
    }
}

impl Layout<'_> {
    pub fn cycles(&self, extents: &Extents) -> f64 {
        let runs = self.runs(extents);
        let mut traffic = self.traffic(&runs).map(Vec::into_iter);
        let each = |body: &[Run]| {
            let is_tiled = body[0]
                .leaf
                .loops
                .iter()
                .any(|it| it.tile_size.is_some() && it.register_axis.is_none());
            let levels = traffic.iter_mut().map(|level| level.take(body.len()).sum::<f64>());
            let core = self.compute(body, &runs);
            let cold = levels.chain([core]).map(|cycles| cycles * cycles).sum::<f64>().sqrt();
            (cold + (core - cold) * WARM) * if is_tiled { TILED } else { 1.0 }
        };
        let is_large = |&(array, &home): &(&ArrayId, &usize)| {
            runs.iter().any(|run| {
                run.leaf
                    .shape
                    .streams
                    .iter()
                    .any(|it| it.array == *array && run.elements(it, home) > 1.0)
            })
        };
        let copies = runs.iter().filter(|run| !run.leaf.packed.is_empty()).count();
        let buffers = copies + self.homes.iter().filter(is_large).count();
        bodies(&runs).map(each).sum::<f64>() + buffers as f64 * ALLOCATION
    }

    /// Those of the core alone, as if all data were at hand.
    pub fn core_cycles(&self, extents: &Extents) -> f64 {
        let runs = self.runs(extents);
        bodies(&runs).map(|body| self.compute(body, &runs)).sum()
    }

    fn add<'t>(&mut self, tree: &'t ScheduleTree, statements: &[StatementId], path: &mut Path<'t>) {
        let (depth, packs) = (path.members.len(), path.packed.len());
        match tree {
            ScheduleTree::Leaf => statements.iter().for_each(|&id| self.add_leaf(id, path)),
            ScheduleTree::Band(band) => {
                path.members.extend((path.loops_seen..).zip(&band.members));
                path.loops_seen += band.members.len();
                self.add(&band.child, statements, path);
            }
            ScheduleTree::Pack(pack) => {
                path.packed.extend(pack.reads.iter().map(|&read| (read, depth)));
                self.add(&pack.child, statements, path);
            }
            ScheduleTree::Sequence(branches) => {
                // Of a statement's parts, the first that is no border stands for all.
                let is_solid = |part: &Set| {
                    let parts = part.disjuncts().unwrap_or_default();
                    matches!(&parts[..], [only] if only.constraints().iter().all(|it| !it.is_equality))
                };
                let place = |id: &StatementId| {
                    let own = || {
                        (0..branches.len())
                            .filter_map(|at| Some((at, branches[at].filter.get(id)?)))
                    };
                    own()
                        .find(|(_, part)| part.as_ref().is_none_or(is_solid))
                        .or(own().next())
                        .map(|it| it.0)
                };
                let mut parts = vec![Vec::new(); branches.len()];
                statements
                    .iter()
                    .for_each(|id| place(id).into_iter().for_each(|at| parts[at].push(*id)));
                branches
                    .iter()
                    .zip(parts)
                    .for_each(|(branch, own)| self.add(&branch.child, &own, path));
            }
        }
        path.members.truncate(depth);
        path.packed.truncate(packs);
    }

    fn add_leaf(&mut self, id: StatementId, path: &Path) {
        let own = || path.members.iter().filter_map(|(_, member)| member.schedule.get(&id));
        let is_point = |row: &&Aff| !row.has_floors() && row.last_dimension().is_some();
        let mut rows: Vec<Aff> = own().filter(is_point).cloned().collect();
        if rows.len() <= self.pricer.model[id].depth() {
            rows.lean_sort();
        }
        let in_loop = |&(place, member): &(usize, &Member)| {
            let Member { tile_size, execution, register_axis, coincident, .. } = *member;
            let axis = member.schedule.get(&id).and_then(|own| match tile_size {
                Some(size) => rows.iter().position(|row| row.floor_div(size) == *own),
                None => rows.iter().position(|row| row == own),
            });
            Loop { id: place, axis, tile_size, execution, register_axis, is_coincident: coincident }
        };
        let loops = path.members.iter().map(in_loop).collect();
        let mut shapes = self.pricer.shapes.borrow_mut();
        let shape = shapes.entry((id, rows)).or_insert_with_key(|(_, rows)| {
            let members =
                Vec::from_iter(rows.iter().map(|row| Member::new("", [(id, row.clone())].into())));
            Rc::new(Shape::new(self.pricer, id, &members, &[], &[]))
        });
        let packed = path.packed.iter().copied().filter(|(read, _)| read.statement == id).collect();
        self.leaves.push(Leaf { shape: shape.clone(), loops, packed });
    }

    fn runs<'r>(&'r self, sizes: &'r Extents) -> Vec<Run<'r>> {
        let run = |leaf: &'r Leaf| {
            let source = sizes.dimensions(leaf.shape.statement);
            let extents = leaf.shape.extents_at(source);
            let mut spans = vec![Vec::from_iter(extents.iter().map(|it| it.estimate() as f64))];
            for (depth, &Loop { axis, tile_size, .. }) in leaf.loops.iter().enumerate() {
                let mut inner = spans[depth].clone();
                axis.into_iter()
                    .for_each(|it| inner[it] = inner[it].min(tile_size.unwrap_or(1) as f64));
                spans.push(inner);
            }
            Run { leaf, instances: sizes.instances(leaf.shape.statement), source, extents, spans }
        };
        self.leaves.iter().map(run).collect()
    }
}

/// The leaves of each innermost loop.
fn bodies<'r>(runs: &'r [Run<'r>]) -> impl Iterator<Item = &'r [Run<'r>]> {
    let last = |run: &Run| run.leaf.loops.last().map(|it| it.id);
    runs.chunk_by(move |a, b| last(a) == last(b))
}

impl Run<'_> {
    /// How often the inside of so many loops runs.
    pub fn entries(&self, depth: usize) -> f64 {
        self.instances / self.spans[depth].iter().product::<f64>()
    }

    /// Those that a stream touches inside so many loops, unless its axes overlap.
    pub fn elements(&self, stream: &Stream, depth: usize) -> f64 {
        let spans = self.spans[depth].iter().enumerate();
        spans.filter(|(axis, _)| stream.moves_along(&[*axis])).map(|(_, span)| span).product()
    }

    pub fn packed_at(&self, stream: &Stream) -> Option<usize> {
        self.leaf.packed.iter().find(|(read, _)| stream.accesses.contains(read)).map(|it| it.1)
    }
}
