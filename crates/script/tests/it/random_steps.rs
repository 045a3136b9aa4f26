//! Random steps on random nests, against the enumeration of instances.

use fastrand::Rng;
use scoplab_enumeration::{
    Event, Trace, assert_same_results, dependences_of, for_each_seed, random_nest,
};
use scoplab_polyhedral::legality::{Breach, Violation};
use scoplab_polyhedral::model::Model;
use scoplab_presburger::Int;
use scoplab_script::{FORMS, Forcing, Options, Script, Stage, loop_names};

fn random_step(random: &mut Rng, stage: &Stage) -> String {
    let model = stage.model();
    let mut loops = loop_names(model, &stage.tree().unwrap()).unwrap();
    loops.push("i".into());
    let at = random.usize(..loops.len());
    let (a, b, c) =
        (&loops[at], &loops[(at + 1) % loops.len()], &loops[random.usize(..loops.len())]);
    let [first, second] = [(); 2].map(|()| format!("S{}", random.usize(..model.statements.len())));
    let array = &model.arrays[random.usize(..model.arrays.len())].name;
    let (size, amount) = (random.u8(2..4), [-2, -1, 1, 2][random.usize(..4)]);
    match random.u8(..30) {
        0..=2 => format!("interchange {a} {b}"),
        3 => format!("permute {c} {b} {a}"),
        4 | 5 => format!("reverse {a}"),
        6 => format!("reverse {a} for {first}"),
        7 => format!("skew {b} by {amount}*{a}"),
        8 => format!("skew {a} by {b}"),
        9 | 10 => format!("shift {a} by {amount} for {first}"),
        11 => format!("strip-mine {a} by {size}"),
        12 | 13 => format!("tile {a} {b} by {size} 2"),
        14 => format!("stripe {a} by {size}"),
        15 | 16 => format!("fuse {a} {c}"),
        17 => format!("distribute {a}"),
        18 => format!("reorder {first} {second}"),
        19 => format!("split {a} at {}", ["n / 2", "2", "i", "n - 1"][random.usize(..4)]),
        20 => format!("peel {a} {} {}", ["first", "last"][random.usize(..2)], size - 1),
        21 => format!("unroll {a} by {size}"),
        22 => format!("unroll-and-jam {a} by {size}"),
        23 => format!("vectorize {a} by 2"),
        24 => format!("parallelize {a}"),
        25 => format!("expand {array}"),
        26 => format!("privatize t in {a}"),
        27 => format!("pack {array} in {a}"),
        28 => ["flatten", "auto"][random.usize(..2)].into(),
        _ => random_schedule(random, model),
    }
}

fn random_schedule(random: &mut Rng, model: &Model) -> String {
    let maps = model.statements.iter().map(|statement| {
        let mut entry = || {
            let dimension = random.choice(0..statement.depth());
            match dimension.and_then(|k| statement.tuple().dimension_name(k)) {
                Some(i) => [
                    i.into(),
                    i.into(),
                    format!("{i} + 1"),
                    format!("n - {i}"),
                    format!("floor({i}/2)"),
                    "0".into(),
                ][random.usize(..6)]
                .clone(),
                None => random.u8(..2).to_string(),
            }
        };
        format!("{} -> [{}, {}]", statement.tuple(), entry(), entry())
    });
    format!("schedule {{ {} }}", maps.collect::<Vec<_>>().join("; "))
}

fn confirm_witness(model: &Model, forced: &Stage, violation: &Violation) {
    let witness = violation.witness.as_ref().unwrap();
    let numbers = |values: &[Int]| values.iter().map(|x| x.to_i64().unwrap()).collect::<Vec<_>>();
    let event = |(access, iterators): &(_, Vec<Int>)| Event {
        access: *access,
        iterators: numbers(iterators),
    };
    let (source, sink) = (event(&witness.source), event(&witness.sink));
    let n = witness.parameters.first().map_or(0, |(_, n)| n.to_i64().unwrap());
    let tree = forced.tree().unwrap();
    let histories = Trace::new(model, &model.schedule, n).histories(model);
    let history = &histories[&(model[source.access].array, numbers(&witness.element))];
    assert!(history.contains(&source) && history.contains(&sink));
    assert!(Trace::broken(model, &tree, n).contains(&(source, sink)));
    if n > 0 && !matches!(violation.breach, Breach::Threads(_) | Breach::Vector(_)) {
        let new = Trace::new(model, &tree, n - 1);
        let position =
            |event: &Event| new.in_order().iter().position(|&other| *other == event.instance());
        let broken = Trace::broken(model, &tree, n - 1);
        assert!(broken.iter().all(|(a, b)| position(a) < position(b)), "a smaller size shows it");
    }
}

#[test]
fn legality_agrees_with_enumeration_both_ways() {
    let (mut accepted, mut refused, mut repaired) = (0, 0, 0);
    for_each_seed(100, |random| {
        let source = random_nest(random);
        let mut stage = Stage::new(&source, &dependences_of(&source), &Options::default()).unwrap();
        let mut taken = 0;
        for _ in 0..14 {
            let step = random_step(random, &stage);
            println!("{step}");
            let outcome = Script::parse(&step)[0].run(&stage, Forcing::All).remove(0);
            for remedy in &outcome.remedies {
                let outcomes =
                    Script::parse(&format!("{remedy}\n{step}"))[0].run(&stage, Forcing::None);
                assert!(outcomes.iter().all(|outcome| outcome.refusal.is_none()), "{remedy}");
                repaired += 1;
            }
            match (outcome.refusal, outcome.after) {
                (None, Some(after)) => {
                    let tree = after.tree().unwrap();
                    assert_eq!(Trace::broken(after.model(), &tree, 5), []);
                    assert_same_results(&source, after.model(), &tree, &[1, 5]);
                    (stage, accepted, taken) = (after, accepted + 1, taken + 1);
                }
                (Some(refusal), Some(forced)) => {
                    confirm_witness(stage.model(), &forced, &refusal.violation.unwrap());
                    refused += 1;
                }
                (refusal, _) => println!("  {}", refusal.unwrap().message),
            }
            if taken == 4 {
                break;
            }
        }
    });
    let is_usual_run = std::env::var_os("SCOPLAB_SEEDS").is_none();
    assert!(
        !is_usual_run || accepted > 200 && refused > 100 && repaired > 20,
        "{accepted} {refused} {repaired}"
    );
}

#[test]
fn any_text_gives_steps_or_located_errors() {
    let mut words = vec![
        "i", "j", "k", "i@S0", "j@2", "@", "S0", "S9", "A", "t", "n", "by", "for", "at", "in",
        "after",
    ];
    words.extend([
        "first",
        "lanes",
        "0",
        "1",
        "3",
        "99999999999999999999",
        "1048576",
        "-",
        "+",
        "*",
        "/",
        "%",
    ]);
    words.extend([
        "(", ")", "{", "}", "[", "]", "->", ";", ",", ":", "#", "\n", "\r", "é", "😀", "\0",
        "\u{feff}",
    ]);
    for_each_seed(60, |random| {
        let model = random_nest(random);
        let stage = Stage::new(&model, &dependences_of(&model), &Options::default()).unwrap();
        for _ in 0..40 {
            let mut parts: Vec<String> = match random.bool() {
                true => random_step(random, &stage).split(' ').map(str::to_owned).collect(),
                false => vec![FORMS[random.usize(..FORMS.len())].name.into()],
            };
            for _ in 0..random.u8(1..5) {
                let at = random.usize(1..=parts.len());
                let end = (at + random.usize(..2)).min(parts.len());
                parts.splice(at..end, [words[random.usize(..words.len())].to_owned()]);
            }
            let text = parts.join([" ", " ", " ", ""][random.usize(..4)]);
            println!("{text:?}");
            for outcome in Script::parse(&text)[0].run(&stage, Forcing::None) {
                let range = outcome.refusal.map_or(outcome.line.range, |refusal| refusal.range);
                assert!(text.get(range).is_some());
            }
        }
    });
}
