//! Random loop nests of up to three loops and four statements, over a few small arrays.

use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;
use scoplab_polyhedral::model::{AccessKind, Model};
use scoplab_polyhedral::tree::ScheduleTree;

const ITERATORS: [&str; 3] = ["i", "j", "k"];

/// Runs a test for the seeds below `count`, or for those of `SCOPLAB_SEEDS`.
pub fn for_each_seed(count: u64, mut test: impl FnMut(&mut Rng)) {
    let chosen = std::env::var("SCOPLAB_SEEDS").ok().map(|range| {
        let (first, end) = range.split_once("..").expect("SCOPLAB_SEEDS=FIRST..END");
        first.parse().unwrap()..end.parse().unwrap()
    });
    let fails = |&seed: &u64| {
        println!("seed {seed}");
        catch_unwind(AssertUnwindSafe(|| test(&mut Rng::with_seed(seed)))).is_err()
    };
    let failed: Vec<u64> = chosen.unwrap_or(0..count).filter(fails).take(8).collect();
    assert!(failed.is_empty(), "failed with the seeds {failed:?}");
}

/// Some loops count down and some writes are conditional. The text is printed for failing tests.
pub fn random_nest(random: &mut Rng) -> Model {
    let mut statements = Vec::new();
    add_body(random, &mut Vec::new(), &mut Vec::new(), &mut statements);
    let mut model = super::nest(&statements);
    let mut notes = Vec::new();
    for statement in &mut model.statements {
        if random.u8(..8) == 0 {
            notes.push(format!("{} may write", statement.name()));
            statement.accesses.last_mut().unwrap().kind = AccessKind::MayWrite;
        }
    }
    reverse_some(random, &mut model.schedule, &mut notes);
    println!("{statements:#?} {notes:?}");
    model
}

fn add_body(
    random: &mut Rng,
    position: &mut Vec<usize>,
    bounds: &mut Vec<String>,
    statements: &mut Vec<String>,
) {
    let depth = bounds.len();
    for place in 0..[1, 1, 2, 2, 3][random.usize(..5)] {
        if statements.len() >= 4 {
            return;
        }
        position.push(place);
        if random.u8(..10) < [9, 7, 3, 0][depth] {
            bounds.push(loop_bounds(random, depth));
            add_body(random, position, bounds, statements);
            bounds.pop();
        } else {
            statements.push(statement(random, position, bounds));
        }
        position.pop();
    }
}

fn loop_bounds(random: &mut Rng, depth: usize) -> String {
    let (iterator, outer) = (ITERATORS[depth], ITERATORS[random.usize(..depth.max(1))]);
    match random.u8(..12) {
        0 if depth > 0 => format!("0 <= {iterator} <= {outer}"),
        1 if depth > 0 => format!("{outer} < {iterator} < n"),
        2 => format!("0 <= {iterator} < 3"),
        3 => format!("0 <= {iterator} < n and {iterator} mod 2 = 0"),
        4..=6 => format!("1 <= {iterator} < n"),
        _ => format!("0 <= {iterator} < n"),
    }
}

fn statement(random: &mut Rng, position: &[usize], bounds: &[String]) -> String {
    let iterators = &ITERATORS[..bounds.len()];
    let mut constraints = [&["n >= 0".to_owned()], bounds].concat();
    if !iterators.is_empty() && random.u8(..8) == 0 {
        let comparison = ["<", ">=", "!=", "="][random.usize(..4)];
        constraints.push(format!(
            "{} {comparison} {}",
            iterators[0],
            subscript(random, iterators, 1)
        ));
    }
    let reads: Vec<String> = (0..random.usize(1..3)).map(|_| element(random, iterators)).collect();
    let position: Vec<String> = position.iter().map(usize::to_string).collect();
    format!(
        "{} | [{}] : {} | {} = {}",
        position.join(" "),
        iterators.join(", "),
        constraints.join(" and "),
        element(random, iterators),
        reads.join(" ")
    )
}

fn element(random: &mut Rng, iterators: &[&str]) -> String {
    let arrays = [("A", 2), ("A", 2), ("B", 2), ("C", 2), ("X", 1), ("Y", 1), ("t", 0)];
    let (name, rank) = arrays[random.usize(..arrays.len())];
    let subscripts: Vec<String> = (0..rank).map(|k| subscript(random, iterators, k)).collect();
    format!("{name}[{}]", subscripts.join(","))
}

fn subscript(random: &mut Rng, iterators: &[&str], dimension: usize) -> String {
    let Some(&any) = random.choice(iterators) else { return random.u8(..2).to_string() };
    let usual = iterators[dimension.min(iterators.len() - 1)];
    match random.u8(..16) {
        0 => "0".into(),
        1 => format!("n-1-{any}"),
        2 => format!("2*{any}"),
        3 => format!("{usual}+{any}"),
        4 | 5 => any.into(),
        6 | 7 => format!("{usual}-1"),
        8 | 9 => format!("{usual}+1"),
        _ => usual.into(),
    }
}

fn reverse_some(random: &mut Rng, tree: &mut ScheduleTree, notes: &mut Vec<String>) {
    match tree {
        ScheduleTree::Band(band) => {
            for member in band.members.iter_mut().filter(|_| random.u8(..8) == 0) {
                notes.push(format!("{:?} counts down", member.source_loop));
                member.schedule.values_mut().for_each(|row| *row = -&*row);
            }
            reverse_some(random, &mut band.child, notes);
        }
        ScheduleTree::Sequence(branches) => {
            branches.iter_mut().for_each(|branch| reverse_some(random, &mut branch.child, notes));
        }
        ScheduleTree::Leaf | ScheduleTree::Pack(_) => {}
    }
}
