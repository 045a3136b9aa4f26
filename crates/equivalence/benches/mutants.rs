//! `cargo bench -p scoplab-equivalence -- [COUNT]` judges mutants of the right rewrites in `tests/rewrites`.

#[path = "../tests/it/mutants.rs"]
mod mutants;
#[path = "../tests/it/rewrites.rs"]
mod rewrites;

use std::collections::{BTreeMap, BTreeSet};

use mutants::{Judgement, judge, mutants};

fn main() {
    let mut numbers = std::env::args().filter_map(|it| it.parse().ok());
    let (wanted, skipped) = (numbers.next().unwrap_or(10_000), numbers.next().unwrap_or(0));
    let mut right: Vec<_> = rewrites::FILES.into_iter().flat_map(rewrites::read).collect();
    right.retain(|it| it.title.starts_with("equivalent"));
    let references: Vec<_> = right
        .iter()
        .map(|it| scoplab_frontend::program_of(&(it.head.clone() + &it.reference)))
        .collect();
    let mut random = fastrand::Rng::with_seed(0);
    let singles = right
        .iter()
        .enumerate()
        .flat_map(|(at, it)| mutants(&it.text).into_iter().map(move |own| (at, own)));
    let mut singles: Vec<_> = singles.collect();
    random.shuffle(&mut singles);
    // When those with one fault run out, each gets a second.
    let doubles = singles
        .iter()
        .filter_map(|(at, (fault, text))| Some((*at, (*fault, random.choice(mutants(text))?.1))));
    let (mut seen, mut tally, mut judged) = (BTreeSet::new(), BTreeMap::new(), 0);
    for (at, (fault, text)) in singles
        .iter()
        .cloned()
        .chain(doubles)
        .filter(|it| seen.insert((it.0, it.1.1.clone())))
        .skip(skipped)
    {
        let Some((judgement, answer)) = judge(&right[at], &references[at], &text) else { continue };
        if judgement >= Judgement::Unknown {
            let changed =
                text.lines().find(|line| !right[at].text.contains(line)).unwrap_or("(a line less)");
            println!("{judgement:?}: {}\n  {}\n  {answer}", right[at].title, changed.trim());
        }
        *tally.entry((judgement, fault)).or_insert(0) += 1;
        judged += 1;
        if judged == wanted {
            break;
        }
    }
    println!(
        "{judged} mutants of {} rewrites, after {} texts of which {} have one fault",
        right.len(),
        skipped.max(seen.len()),
        singles.len()
    );
    tally
        .iter()
        .for_each(|((judgement, fault), count)| println!("{judgement:?} {fault:?} {count}"));
    assert!(tally.keys().all(|key| key.0 != Judgement::Unsound));
}
