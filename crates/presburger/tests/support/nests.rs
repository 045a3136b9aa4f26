//! Random unions of strided loop nests as text.

use fastrand::Rng;

const PARAMETERS: [&str; 2] = ["n", "m"];
const DIMENSIONS: [&str; 4] = ["a", "b", "c", "d"];

/// Two or three disjuncts, which are bounded for all values of the parameters.
pub fn union_text(rng: &mut Rng, dimensions: usize) -> String {
    let names = &DIMENSIONS[..dimensions];
    let disjuncts: Vec<String> = (0..rng.usize(2..4)).map(|_| disjunct(rng, names)).collect();
    let (parameters, names) = (PARAMETERS.join(", "), names.join(", "));
    format!("[{parameters}] -> {{ [{names}] : ({}) }}", disjuncts.join(") or ("))
}

/// Bounds on each dimension, one or two constraints across them, and often a stride.
fn disjunct(rng: &mut Rng, names: &[&str]) -> String {
    let all = [names, &PARAMETERS].concat();
    let mut constraints = Vec::new();
    for name in names {
        let (least, size) = (rng.i64(-2..3), PARAMETERS[rng.usize(..2)]);
        constraints.push(format!("{least} <= {name} <= {size} + {}", rng.i64(-2..3)));
    }
    for _ in 0..rng.usize(1..3) {
        constraints.push(format!("{} >= 0", sum(rng, &all, 3)));
    }
    if rng.bool() {
        let terms = rng.usize(1..3);
        constraints.push(format!("({}) mod {} = 0", sum(rng, names, terms), rng.i64(2..5)));
    }
    constraints.join(" and ")
}

fn sum(rng: &mut Rng, names: &[&str], terms: usize) -> String {
    let (constant, chosen) = (rng.i64(-3..6), rng.choose_multiple(names, terms));
    chosen.iter().fold(constant.to_string(), |text, name| {
        format!("{text} + {}{name}", [1, -1, 1, -1, 2, -2, 3][rng.usize(..7)])
    })
}
