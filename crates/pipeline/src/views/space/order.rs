//! Where a schedule tree puts each instance, with its tiles scaled down to the picture.

use std::collections::BTreeMap;

use scoplab_lean::{LeanCollect, LeanSort};
use scoplab_polyhedral::model::StatementId;
use scoplab_polyhedral::tree::{Member, ScheduleTree};
use scoplab_presburger::{Aff, Int, Point, Result};

use super::sample::small;
use crate::report::{Arrow, SpacePoint};

pub(super) type Instance = (StatementId, Point);

/// The way of an instance down a tree: a value for each member, and a position for each sequence.
pub(super) type Path<'a> = Vec<(Option<&'a Member>, i32)>;

pub(super) fn path<'a>(
    mut tree: &'a ScheduleTree,
    (statement, point): &Instance,
) -> Result<Path<'a>> {
    let mut path = Path::new();
    'descent: loop {
        match tree {
            ScheduleTree::Leaf => return Ok(path),
            ScheduleTree::Pack(pack) => tree = &pack.child,
            ScheduleTree::Band(band) => {
                for member in &band.members {
                    path.push((Some(member), small(&member.of(*statement).evaluate(point)?)));
                }
                tree = &band.child;
            }
            ScheduleTree::Sequence(branches) => {
                for (branch, position) in branches.iter().zip(0..) {
                    let Some(part) = branch.filter.get(statement) else { continue };
                    if part.as_ref().map_or(Ok(true), |part| part.contains(point))? {
                        path.push((None, position));
                        tree = &branch.child;
                        continue 'descent;
                    }
                }
                return Ok(path);
            }
        }
    }
}

fn values<'a>(steps: impl IntoIterator<Item = &'a (Option<&'a Member>, i32)>) -> Vec<i32> {
    steps.into_iter().map(|&(_, value)| value).collect()
}

pub(super) fn is_tile_loop(member: &Member) -> bool {
    member.tile_size.is_some() || member.schedule.values().any(|row| row.floor_terms().count() > 1)
}

/// The instances in the tree's order.
pub(super) fn sorted(tree: &ScheduleTree, instances: Vec<Instance>) -> Result<Vec<Instance>> {
    let timed =
        instances.into_iter().map(|instance| Ok((values(&path(tree, &instance)?), instance)));
    let mut timed = timed.collect::<Result<Vec<_>>>()?;
    timed.lean_sort();
    Ok(timed.into_iter().map(|(_, instance)| instance).collect())
}

pub(super) struct Arrangement {
    /// One for each instance, with the fields that the new order decides.
    pub points: Vec<SpacePoint>,
    pub axes: Vec<String>,
    /// The order that is shown.
    pub tree: ScheduleTree,
}

impl Arrangement {
    /// Smaller tiles are only shown where they reverse an arrow just if the real ones may.
    pub fn scaled(
        tree: &ScheduleTree,
        instances: &[Instance],
        arrows: &[Arrow],
        tile_size: i64,
        is_legal: bool,
        notes: &mut Vec<String>,
    ) -> Result<Arrangement> {
        let mut scaling = Scaling { size: tile_size, shrank: false, dropped: false };
        let mut scaled = tree.clone();
        scaling.apply(&mut scaled);
        let arrangement = Arrangement::new(&scaled, instances)?;
        let rank = |position: u32| arrangement.points[position as usize].rank;
        if is_legal == arrows.iter().any(|arrow| rank(arrow.target) < rank(arrow.source)) {
            return Arrangement::new(tree, instances);
        }
        if scaling.shrank {
            notes.push(format!("Tiles are scaled down to {tile_size} a side to fit the picture."));
        }
        if scaling.dropped {
            notes.push("Register tiles are not shown.".into());
        }
        Ok(arrangement)
    }

    fn new(tree: &ScheduleTree, instances: &[Instance]) -> Result<Arrangement> {
        let paths = instances.iter().map(|it| path(tree, it)).collect::<Result<Vec<_>>>()?;
        let ranks = number(paths.iter().map(|path| Some(values(path))));
        let (tiles, wavefronts) =
            (number(paths.iter().map(tile)), number(paths.iter().map(wavefront)));
        let deepest = paths.iter().rev().max_by_key(|path| point_loops(path).count());
        let axes = deepest.into_iter().flat_map(point_loops).map(|(member, _)| member.name.clone());
        let axes: Vec<String> = axes.collect();
        let point = |(index, path): (usize, &Path)| {
            let mut transformed: Vec<i32> = point_loops(path).map(|(_, value)| value).collect();
            transformed.resize(axes.len(), 0);
            let (rank, tile, wavefront) =
                (ranks[index].unwrap_or(0), tiles[index], wavefronts[index]);
            SpacePoint { transformed, rank, tile, wavefront, ..SpacePoint::default() }
        };
        Ok(Arrangement {
            points: paths.iter().enumerate().map(point).collect(),
            axes,
            tree: tree.clone(),
        })
    }
}

fn point_loops<'a>(path: &Path<'a>) -> impl Iterator<Item = (&'a Member, i32)> {
    path.iter().filter_map(|&(member, value)| Some((member.filter(|it| !is_tile_loop(it))?, value)))
}

/// Numbers the distinct keys by ascending order.
fn number(keys: impl Iterator<Item = Option<Vec<i32>>>) -> Vec<Option<u32>> {
    let keys: Vec<_> = keys.collect();
    let mut numbers: BTreeMap<_, u32> = keys.iter().flatten().map(|key| (key, 0)).lean_collect();
    numbers.values_mut().zip(0..).for_each(|(number, next)| *number = next);
    keys.iter().map(|key| key.as_ref().map(|key| numbers[key])).collect()
}

fn tile(path: &Path) -> Option<Vec<i32>> {
    let last = path.iter().rposition(|(member, _)| member.is_some_and(is_tile_loop))?;
    Some(values(&path[..=last]))
}

/// Inside a sequential tile loop, whole tiles run side by side; elsewhere single instances do.
fn wavefront(path: &Path) -> Option<Vec<i32>> {
    let is_parallel = |(member, _): &(Option<&Member>, i32)| member.is_some_and(|it| it.coincident);
    let first = path.iter().position(is_parallel)?;
    let is_tile = |position: usize| path[position].0.is_some_and(is_tile_loop);
    Some(match first > 0 && is_tile(first - 1) && is_tile(first) {
        true => values(&path[..first]),
        false => values(path.iter().filter(|step| !is_parallel(step))),
    })
}

struct Scaling {
    size: i64,
    shrank: bool,
    dropped: bool,
}

impl Scaling {
    fn apply(&mut self, tree: &mut ScheduleTree) {
        match tree {
            ScheduleTree::Leaf => {}
            ScheduleTree::Pack(pack) => self.apply(&mut pack.child),
            ScheduleTree::Sequence(branches) => {
                branches.iter_mut().for_each(|it| self.apply(&mut it.child))
            }
            ScheduleTree::Band(band) => {
                self.dropped |= band.members.iter().any(|member| member.register_axis.is_some());
                band.members.retain(|member| member.register_axis.is_none());
                for member in band.members.iter_mut().filter(|member| is_tile_loop(member)) {
                    let real = member.tile_size;
                    member.schedule.values_mut().for_each(|row| *row = self.row(row, real));
                }
                self.apply(&mut band.child);
            }
        }
    }

    /// `floor(f / real)` becomes `floor(f / size)`, in each term of a sum.
    fn row(&mut self, row: &Aff, real: Option<i64>) -> Aff {
        let mut scaled = row.clone();
        let is_sum = row.floor_terms().count() > 1;
        for (floor, factor) in row.floor_terms() {
            let denominator = floor.denominator.to_i64().unwrap_or(1);
            let real = real.filter(|_| !is_sum).unwrap_or(denominator);
            if real > self.size {
                // A common factor of `f` and the size has been cancelled, so it is put back.
                let tiled = centred(&floor.numerator, &floor.denominator);
                let smaller = (&tiled * (real / denominator).max(1)).floor_div(self.size);
                scaled = scaled + (smaller - tiled.floor_div(denominator)) * factor;
                self.shrank = true;
            }
        }
        scaled
    }
}

/// The numerator with its coefficients nearest to zero, which undoes a floor's normal form.
fn centred(numerator: &Aff, denominator: &Int) -> Aff {
    let excess = |coefficient: &Int| {
        (coefficient * 2 + denominator - 1).floor_div(&(denominator * 2)) * denominator
    };
    let dimensions = numerator.dimension_terms().map(|(k, it)| Aff::dimension(k) * excess(it));
    let parameters =
        numerator.parameter_terms().map(|(name, it)| Aff::parameter(name) * excess(it));
    dimensions
        .chain(parameters)
        .fold(numerator - excess(numerator.constant_term()), |rest, term| rest - term)
}
