//! Gives each of the loops that run one after the other its own part of their axis, so that a picture
//! shows what is fused and what is apart, and labels each part with the value of its loop.

use std::collections::{BTreeMap, BTreeSet};

use scoplab_polyhedral::model::StatementId;
use scoplab_polyhedral::tree::Member;

use super::order::{Path, is_tile_loop};

/// More formulas than this do not fit under an axis.
const MOST_FORMULAS: usize = 2;

pub(super) struct Axes {
    /// For each instance, its part of each axis.
    pub parts: Vec<Vec<u32>>,
    /// For each axis, a label for each part; it is empty where no loop runs.
    pub labels: Vec<Vec<String>>,
}

/// What leads to the loop at one depth.
#[derive(Default)]
struct Level<'a> {
    /// The positions in sequences since the loop before.
    branch: Vec<i32>,
    member: Option<&'a Member>,
}

/// Within a tile, a sequence is not laid out: the tile would be torn apart.
fn levels<'a>(path: &Path<'a>) -> Vec<Level<'a>> {
    let (mut levels, mut level, mut is_in_tile) = (Vec::new(), Level::default(), false);
    for &(member, value) in path {
        match member {
            None => level.branch.extend((!is_in_tile).then_some(value)),
            Some(member) if is_tile_loop(member) => is_in_tile = true,
            member => levels.push(Level { member, ..std::mem::take(&mut level) }),
        }
    }
    levels.push(level);
    levels
}

impl Axes {
    /// `formula` gives what a loop counts for a statement, at a depth.
    pub fn new(
        paths: &[(StatementId, &Path)],
        depth: usize,
        formula: impl Fn(StatementId, &Member, usize) -> String,
    ) -> Axes {
        let all: Vec<Vec<Level>> = paths.iter().map(|(_, path)| levels(path)).collect();
        let mut axes = Axes { parts: vec![vec![0; depth]; paths.len()], labels: Vec::new() };
        for axis in 0..depth {
            let way = |levels: &[Level]| -> Option<Vec<Vec<i32>>> {
                Some(levels.get(..=axis)?.iter().map(|level| level.branch.clone()).collect())
            };
            let mut has_loop: BTreeMap<_, bool> = BTreeMap::new();
            for (levels, way) in all.iter().filter_map(|levels| Some((levels, way(levels)?))) {
                *has_loop.entry(way).or_default() |= levels[axis].member.is_some();
            }
            let numbers = number_branches(&has_loop, axis);
            let count = numbers.values().max().map_or(1, |last| *last as usize + 1);
            let (mut formulas, mut seen) = (vec![Vec::new(); count], BTreeSet::new());
            for ((levels, (statement, _)), parts) in all.iter().zip(paths).zip(&mut axes.parts) {
                let Some(way) = way(levels) else { continue };
                parts[axis] = numbers[&way];
                if let Some(member) = levels[axis].member.filter(|_| seen.insert((*statement, way)))
                {
                    formulas[parts[axis] as usize].push(formula(*statement, member, axis));
                }
            }
            axes.labels.push(formulas.into_iter().map(label).collect());
        }
        axes
    }
}

/// Counts the branches under each loop. Neighbours without loops of their own count as one.
fn number_branches(
    has_loop: &BTreeMap<Vec<Vec<i32>>, bool>,
    axis: usize,
) -> BTreeMap<&Vec<Vec<i32>>, u32> {
    let mut numbers = BTreeMap::new();
    let mut previous: Option<(&[Vec<i32>], bool, u32)> = None;
    for (way, &has_loop) in has_loop {
        let sibling = previous.filter(|(parent, ..)| *parent == &way[..axis]);
        let number =
            sibling.map_or(0, |(_, had_loop, number)| number + u32::from(had_loop || has_loop));
        numbers.insert(way, number);
        previous = Some((&way[..axis], has_loop, number));
    }
    numbers
}

fn label(mut formulas: Vec<String>) -> String {
    // A statement that stands still in a loop says nothing about it.
    if formulas.iter().any(|formula| formula.contains(char::is_alphabetic)) {
        formulas.retain(|formula| formula.contains(char::is_alphabetic));
    }
    let mut seen = BTreeSet::new();
    formulas.retain(|formula| seen.insert(formula.clone()));
    if let [first, second] = &formulas[..]
        && let Some(shift) = second.strip_prefix(first).filter(|rest| rest.starts_with(' '))
    {
        return format!("{first} ({})", shift.trim_start());
    }
    if formulas.len() > MOST_FORMULAS {
        formulas.splice(MOST_FORMULAS.., ["…".to_owned()]);
    }
    formulas.join(", ")
}
