//! Scripts that are worth trying for a SCoP: the optimizer's with other sizes, and the source's
//! loops in other orders and tiles. Some may be illegal, or give the same code.

use scoplab_lean::LeanSort;

/// Smaller strips are the sides of register tiles.
const SMALLEST_TILE: i64 = 32;
/// The innermost loops whose orders are tried.
const MOST_PERMUTED: usize = 3;

/// A name, and the steps.
pub(super) type Variation = (String, String);

/// Changes the sizes of tiles and strips, and with `has_lanes` also the numbers of lanes.
fn resized(script: &str, has_lanes: bool, mut change: impl FnMut(i64) -> i64) -> String {
    let mut new =
        |text: &str| text.parse().map_or(text.to_owned(), |size| change(size).to_string());
    let line = |line: &str| {
        let is_step = |steps: &[&str]| steps.contains(&line.split(' ').next().unwrap_or_default());
        let has_sizes = is_step(&["tile", "strip-mine", "unroll-and-jam"])
            || has_lanes && is_step(&["vectorize"]);
        match line.split_once(" by ").filter(|_| has_sizes) {
            Some((step, sizes)) => {
                format!("{step} by {}\n", Vec::from_iter(sizes.split(' ').map(&mut new)).join(" "))
            }
            None if line.contains("floor(") => {
                let mut parts = line.split('/');
                let first = parts.next().unwrap_or_default().to_owned();
                let divided = |part: &str| {
                    part.split_once(')')
                        .map_or(format!("/{part}"), |(size, rest)| format!("/{}){rest}", new(size)))
                };
                first + &parts.map(divided).collect::<String>() + "\n"
            }
            None => format!("{line}\n"),
        }
    };
    script.lines().map(line).collect()
}

pub(super) fn of_script(script: &str) -> Vec<Variation> {
    let mut sizes = Vec::new();
    resized(script, false, |size| {
        sizes.push(size);
        size
    });
    sizes.lean_sort();
    sizes.dedup();
    let is_lanes = |size: i64| {
        script.lines().any(|it| {
            it.starts_with("vectorize") && it.split(' ').nth(3) == Some(&size.to_string())
        })
    };
    let (strips, tiles) = sizes.split_at(sizes.partition_point(|&it| it < SMALLEST_TILE));
    let mut all = Vec::new();
    for (name, times, over) in
        [("twice as long", 2, 1), ("half as long", 1, 2), ("four times as long", 4, 1)]
    {
        let steps =
            resized(script, false, |it| if tiles.contains(&it) { it * times / over } else { it });
        all.extend((tiles.len() > 1).then(|| (format!("all tiles {name}"), steps)));
    }
    for &size in tiles.iter().chain(strips) {
        let (kind, others) = match size {
            _ if size >= SMALLEST_TILE => ("tiles", vec![2 * size, size / 2]),
            _ if is_lanes(size) => ("lanes", vec![2 * size, size / 2]),
            _ => ("strips", vec![if size > 4 { 4 } else { 2 }, if size == 8 { 6 } else { 8 }]),
        };
        for other in others.into_iter().filter(|&other| other > 1 && other != size) {
            let steps = resized(script, kind == "lanes", |it| if it == size { other } else { it });
            let name = if kind == "lanes" {
                format!("{other} lanes for {size}")
            } else {
                format!("{kind} of {other} for {size}")
            };
            all.push((name, steps));
        }
    }
    all
}

/// `loops` are those around the statement that runs most. `is_alone` says that they hold no other.
pub(super) fn of_source(statement: &str, loops: &[&str], is_alone: bool) -> Vec<Variation> {
    let loops = &loops[loops.len().saturating_sub(MOST_PERMUTED)..];
    let named = |loops: &[&str]| {
        Vec::from_iter(loops.iter().map(|it| format!("{it}@{statement}"))).join(" ")
    };
    let outer = loops.iter().rev().skip(1).filter(|_| !is_alone);
    let perfect: String = outer.map(|it| format!("distribute {it}@{statement}\n")).collect();
    let mut orders: Vec<Vec<&str>> = vec![Vec::new()];
    for &next in loops {
        for order in std::mem::take(&mut orders) {
            orders.extend(
                (0..=order.len()).rev().map(|at| [&order[..at], &[next], &order[at..]].concat()),
            );
        }
    }
    let mut all = Vec::new();
    for order in orders.into_iter().filter(|_| loops.len() > 1) {
        let permuted = if order == loops {
            perfect.clone()
        } else {
            format!("{perfect}permute {}\n", named(&order))
        };
        all.extend(
            (order != loops)
                .then(|| (format!("the order {}", order.join(" ")), format!("{permuted}auto\n"))),
        );
        if order.first() == loops.first() || loops.len() == 2 {
            let steps = format!("{permuted}tile {} by 64\nauto\n", named(&order));
            all.push((format!("the order {} in tiles of 64", order.join(" ")), steps));
        }
    }
    if let [.., outer, _] = loops {
        let steps = format!("{perfect}unroll-and-jam {outer}@{statement} by 4\nauto\n");
        all.push((format!("the source's order with 4 of {outer} jammed"), steps));
    }
    all
}

#[test]
fn sizes_change_wherever_they_stand() {
    let script = "schedule {\n  S[i, j] -> [floor(j/128), floor((i + 1)/6), i];\n}\ntile i j by 128 8\nvectorize j by 8\n";
    let all = of_script(script);
    let named = |name: &str| &all.iter().find(|it| it.0 == name).unwrap().1;
    assert_eq!(*named("tiles of 64 for 128"), script.replace("128", "64"));
    assert_eq!(*named("strips of 4 for 6"), script.replace("/6", "/4"));
    assert_eq!(*named("16 lanes for 8"), script.replace(" 8\n", " 16\n"));
}
