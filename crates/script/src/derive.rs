//! Classical steps that turn one nest into another, found from the outside in.
//!
//! For each loop of the target, the statements inside it are first set apart from the others. In
//! each of their nests, one loop is then skewed and shifted to the target's formula and moved to the
//! top, and those loops are fused. A tile loop is made from the loop that it tiles. Whether the
//! steps are legal one by one is left to the caller.

use std::collections::{BTreeMap, BTreeSet};

use scoplab_lean::{LeanCollect, LeanSort};
use scoplab_polyhedral::inverse::invert;
use scoplab_polyhedral::model::StatementId;
use scoplab_polyhedral::tree::Member;
use scoplab_presburger::{Aff, Tuple};

use super::Stage;
use super::nest::{Nest, Node, Path, child, runs};
use super::parse::parse;

/// `None` where a statement is split, or stands in a loop that it has no iterator for.
pub(super) fn derive(start: &Stage, target: &Nest) -> Option<Vec<String>> {
    let is_whole = |nest: &Nest| runs(&nest.body).iter().all(|(_, subset)| subset.is_none());
    let mut deriver = Deriver { stage: start.clone(), lines: Vec::new(), before_permutation: None };
    (is_whole(target) && is_whole(&start.nest)).then_some(())?;
    deriver.body(&[], &target.body)?;
    Some(deriver.lines)
}

type Rows = BTreeMap<StatementId, Aff>;

struct Deriver {
    stage: Stage,
    lines: Vec<String>,
    /// If the last line is a permutation, the stage before it: the next one can merge with it.
    before_permutation: Option<Stage>,
}

/// The rows and the size of the loop that a member tiles.
fn tiled(member: &Member) -> Option<(Rows, i64)> {
    let size = member.tile_size?;
    let points = |(&id, row): (&StatementId, &Aff)| {
        let (floor, _) = row.floor_terms().next()?;
        let point = &floor.numerator + (row - floor.numerator.floor_div(size)) * size;
        (!point.has_floors()).then_some((id, point))
    };
    Some((member.schedule.iter().map(points).collect::<Option<_>>()?, size))
}

impl Deriver {
    fn nest(&self) -> &Nest {
        &self.stage.nest
    }

    fn name(&self, path: &[usize]) -> String {
        self.nest().name_of(&self.stage.model, path)
    }

    fn names<'a>(&self, paths: impl IntoIterator<Item = &'a Path>) -> String {
        paths.into_iter().map(|path| self.name(path)).collect::<Vec<_>>().join(" ")
    }

    fn statement_names(&self, ids: impl IntoIterator<Item = StatementId>) -> String {
        ids.into_iter().map(|id| self.stage.model[id].name()).collect::<Vec<_>>().join(" ")
    }

    fn take(&mut self, line: String) -> Option<()> {
        let steps = parse(&self.stage, &line).ok()?;
        self.stage = self.stage.edited_by(&steps).ok()?;
        self.lines.push(line);
        self.before_permutation = None;
        Some(())
    }

    /// The nodes of a body that hold some of the statements.
    fn holding(&self, path: &[usize], statements: &BTreeSet<StatementId>) -> Vec<Path> {
        let nodes = (0..self.nest().body_of(path).len()).map(|at| child(path, at));
        nodes.filter(|node| !self.nest().node(node).statements().is_disjoint(statements)).collect()
    }

    fn body(&mut self, path: &[usize], target: &[Node]) -> Option<()> {
        let groups: Vec<BTreeSet<StatementId>> = target.iter().map(Node::statements).collect();
        let group_of = |id: StatementId| groups.iter().position(|group| group.contains(&id));
        for node in (0..self.nest().body_of(path).len()).rev().map(|at| child(path, at)) {
            let leaves = runs(self.nest().node(&node).body());
            let ends = leaves.windows(2).filter(|pair| group_of(pair[0].0) != group_of(pair[1].0));
            let cuts: Vec<StatementId> = ends.map(|pair| pair[0].0).collect();
            if !cuts.is_empty() {
                self.take(format!(
                    "distribute {} after {}",
                    self.name(&node),
                    self.statement_names(cuts)
                ))?;
            }
        }
        let heads = self.nest().body_of(path).iter().map(|node| node.statements().first().copied());
        let mut heads: Vec<StatementId> = heads.collect::<Option<_>>()?;
        if !heads.is_sorted_by_key(|&id| group_of(id)) {
            heads.lean_sort_by_key(|&id| group_of(id));
            self.take(format!("reorder {}", self.statement_names(heads)))?;
        }
        for (node, statements) in target.iter().zip(&groups) {
            let Some(member) = node.member() else {
                let is_bare = self
                    .holding(path, statements)
                    .iter()
                    .all(|at| !self.nest().node(at).has_loop());
                is_bare.then_some(())?;
                continue;
            };
            let place = match self.holding(path, statements).as_slice() {
                [only]
                    if self
                        .nest()
                        .node(only)
                        .member()
                        .is_some_and(|m| m.schedule == member.schedule) =>
                {
                    only.clone()
                }
                _ if member.tile_size.is_some() => self.tiles(path, node)?,
                _ => self.one_loop(path, &member.schedule)?,
            };
            (self.nest().member(&place).schedule == member.schedule).then_some(())?;
            self.body(&place, node.body())?;
        }
        Some(())
    }

    /// Makes the tile loops that the target starts with, in one step.
    fn tiles(&mut self, path: &[usize], target: &Node) -> Option<Path> {
        let is_strip = target.member()?.register_axis.is_some();
        let mut wanted: Vec<(Rows, i64)> = Vec::new();
        let mut rest = std::slice::from_ref(target);
        while let [Node::Loop(member, body)] = rest
            && member.register_axis.is_some() == is_strip
            && let Some((rows, size)) = tiled(member)
            && wanted.iter().all(|(earlier, _)| *earlier != rows)
        {
            wanted.push((rows, size));
            rest = body;
        }
        let mut loops: Vec<Path> = Vec::new();
        for (rows, _) in &wanted {
            loops.push(self.one_loop(loops.last().map_or(path, Vec::as_slice), rows)?);
        }
        let sizes: Vec<String> = wanted.iter().map(|(_, size)| size.to_string()).collect();
        let step = if loops.len() == 1 { "strip-mine" } else { "tile" };
        self.take(format!("{step} {} by {}", self.names(&loops), sizes.join(" ")))?;
        loops.first().cloned()
    }

    /// Makes one loop with these rows around all their statements, directly in a body.
    fn one_loop(&mut self, path: &[usize], rows: &Rows) -> Option<Path> {
        let statements: BTreeSet<StatementId> = rows.keys().copied().lean_collect();
        let mut position = 0;
        while let Some(node) = self.holding(path, &statements).get(position).cloned() {
            self.nest().node(&node).member()?;
            match self.carrier(&node, rows) {
                Some((carrier, formulas)) => {
                    self.reshape(&carrier, &formulas)?;
                    self.lift(&node, &carrier)?;
                    position += 1;
                }
                None => self.take(format!("distribute {}", self.name(&node)))?,
            }
        }
        let loops = self.holding(path, &statements);
        if loops.len() > 1 {
            self.take(format!("fuse {}", self.names(&loops)))?;
        }
        loops.first().cloned()
    }

    /// The loop of a perfect nest that can become the wanted one, and for each statement the wanted
    /// row in terms of the loops around the nest's innermost body.
    fn carrier(&self, node: &Path, rows: &Rows) -> Option<(Path, Rows)> {
        let chain = self.nest().perfect_chain(node);
        let loops = [self.nest().loops_around(node), chain.clone()].concat();
        let mut formulas = Rows::new();
        for id in self.nest().node(node).statements() {
            let current: Vec<Aff> =
                loops.iter().map(|path| self.nest().member(path).of(id)).collect();
            let formula =
                rows[&id].pullback(&invert(&current, self.stage.model[id].depth()).iterators);
            (!formula.has_floors() && formula.last_dimension()? < loops.len()).then_some(())?;
            formulas.insert(id, formula);
        }
        let is_unit = |induction: &usize| {
            formulas.values().all(|f| f.dimension_coefficient(*induction).abs().is_one())
        };
        let induction = (loops.len() - chain.len()..loops.len()).rfind(is_unit)?;
        Some((loops[induction].clone(), formulas))
    }

    fn reshape(&mut self, path: &Path, formulas: &Rows) -> Option<()> {
        let loops = [self.nest().loops_around(path), self.nest().perfect_chain(path)].concat();
        let own = self.nest().loops_around(path).len();
        let inductions = Tuple::unnamed(loops.iter().map(|path| &self.nest().member(path).name));
        let name = self.name(path);
        let mut steps: BTreeMap<(usize, String), Vec<StatementId>> = BTreeMap::new();
        for (&id, formula) in formulas {
            let shift = formula.pullback(&vec![Aff::constant(0); loops.len()]);
            let skew = formula.substitute_dimension(own, &Aff::constant(0)) - &shift;
            let is_reversed = formula.dimension_coefficient(own).is_negative();
            let add = |step, amount: Aff| {
                (amount != Aff::default())
                    .then(|| format!("{step} {name} by {}", amount.to_text(&inductions)))
            };
            let lines = [
                is_reversed.then(|| format!("reverse {name}")),
                add("skew", skew),
                add("shift", shift),
            ];
            for (order, line) in lines.into_iter().enumerate() {
                line.into_iter().for_each(|line| steps.entry((order, line)).or_default().push(id));
            }
        }
        steps.into_iter().try_for_each(|((_, line), ids)| match ids.len() == formulas.len() {
            true => self.take(line),
            false => self.take(format!("{line} for {}", self.statement_names(ids))),
        })
    }

    /// Moves a loop of a perfect nest to its top.
    fn lift(&mut self, top: &Path, lifted: &Path) -> Option<()> {
        if top == lifted {
            return Some(());
        }
        let mut chain = self.nest().perfect_chain(top);
        chain.retain(|path| path <= lifted);
        chain.rotate_right(1);
        let before = self.before_permutation.take();
        let previous = self.stage.clone();
        self.take(self.permutation(&chain))?;
        self.before_permutation = Some(previous);
        let Some(before) = before else { return Some(()) };
        let moved =
            |path: &Path| before.nest.member(path).schedule != self.nest().member(path).schedule;
        let places: Vec<Path> = before.nest.loops().into_iter().filter(moved).collect();
        if places.windows(2).all(|pair| pair[1].starts_with(&pair[0])) {
            let origin = |place: &Path| {
                let rows = &self.nest().member(place).schedule;
                places.iter().find(|old| before.nest.member(old).schedule == *rows).cloned()
            };
            let order: Vec<Path> = places.iter().map(origin).collect::<Option<_>>()?;
            self.lines.truncate(self.lines.len() - 2);
            self.stage = before.clone();
            self.take(self.permutation(&order))?;
            self.before_permutation = Some(before);
        }
        Some(())
    }

    fn permutation(&self, order: &[Path]) -> String {
        match order {
            [_, _] => format!("interchange {}", self.names(order.iter().rev())),
            _ => format!("permute {}", self.names(order)),
        }
    }
}
