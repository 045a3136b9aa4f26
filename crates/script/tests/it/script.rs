use scoplab_enumeration::kernels::*;
use scoplab_enumeration::{
    Trace, assert_same_results, dependences_of, for_each_seed, nest, outline, random_nest,
};
use scoplab_polyhedral::generate::generate;
use scoplab_polyhedral::scheduler::schedule;
use scoplab_polyhedral::tree::ScheduleTree;
use scoplab_polyhedral::tuning;
use scoplab_script::{Forcing, Options, Script, Stage};

fn start(kernel: &[&str]) -> Stage {
    let model = nest(kernel);
    Stage::new(&model, &dependences_of(&model), &Options::default()).unwrap()
}

/// The loops after the script, or the refusal with the text that it points at and its remedies.
fn run(kernel: &[&str], script: &str) -> String {
    let start = start(kernel);
    let last = Script::parse(script)[0].run(&start, Forcing::None).pop().unwrap();
    let Some(refusal) = last.refusal else {
        let after = last.after.unwrap();
        let tree = after.tree().unwrap();
        assert_same_results(start.model(), after.model(), &tree, &[0, 3, 9]);
        return generate(after.model(), &tree).unwrap().to_text(after.model());
    };
    let remedies =
        last.remedies.iter().map(|lines| format!("remedy: {}\n", lines.replace('\n', "; ")));
    format!(
        "at `{}`: {}\n{}",
        &script[refusal.range],
        refusal.message,
        remedies.collect::<String>()
    )
}

fn transcript(cases: &[(&[&str], &str)]) -> String {
    let entry = |(kernel, script): &(&[&str], &str)| {
        format!("> {}\n{}", script.replace('\n', "\n> "), run(kernel, script))
    };
    cases.iter().map(entry).collect::<Vec<_>>().join("\n")
}

#[test]
fn each_step() {
    let short: &[&str] = &["0 0 0 | [i, j] : 0 <= i < n and 0 <= j < 3 | A[i,j] = B[j,i]"];
    let text = transcript(&[
        (GEMM, "interchange k j"),
        (GEMM, "distribute i\npermute j k i"),
        (SKEWED, "reverse j"),
        (SKEWED, "skew j by i\ntile i j by 4 8"),
        (SKEWED, "strip-mine j by 4\nvectorize j\nparallelize j_tile"),
        (SKEWED, "stripe j by 2"),
        (SKEWED, "split j at i"),
        (SKEWED, "split i at n / 2"),
        (SKEWED, "peel j first\npeel i last 2"),
        (TWO_LOOPS, "shift i@S1 by 1\nfuse i"),
        (MVT, "reorder S1 S0\nunroll j@S0 by 2"),
        (&["0 0 | [i] : 0 <= i < n | A[i] = A[i+1]"], "vectorize i lockstep"),
        (short, "unroll j"),
        (short, "flatten"),
        (GEMM, "distribute i\nunroll-and-jam i@S1 by 2"),
        (GEMM, "distribute i\ntile i k j by 4\npack B in j_tile"),
        (TEMPORARY, "privatize t in j\ninterchange i j"),
        (TEMPORARY, "expand t\ndistribute j"),
        (SKEWED, "schedule { S0[i, j] -> [i + j, i] }"),
        (SKEWED, "schedule { S0[i, j] -> [floor(i/4)] }"),
        (
            TWO_LOOPS,
            "schedule {\n  S0[i] -> [0, -i] : i < 5; S0[i] -> [0, i] : i >= 5; # two pieces\n  S1[i] -> [1]\n}",
        ),
        (SKEWED, "skew j by i\ntile i j by 8\nauto"),
    ]);
    insta::assert_snapshot!(text);
}

#[test]
fn illegal_steps_have_witnesses_and_remedies() {
    let backward: &[&str] =
        &["0 0 | [i] : 1 <= i < n | A[i] = B[i-1]", "0 1 | [i] : 1 <= i < n | B[i] = C[i]"];
    let text = transcript(&[
        (SKEWED, "interchange i j"),
        (SKEWED, "tile i j by 4"),
        (SKEWED, "parallelize i"),
        (SKEWED, "unroll-and-jam i by 2"),
        (SKEWED, "schedule { S0[i, j] -> [j, i] }"),
        (SEIDEL, "tile t i j"),
        (SEIDEL, "parallelize j"),
        (JACOBI_1D, "tile t i"),
        (JACOBI_2D, "tile t i j"),
        (GEMM, "tile i k j"),
        (TWO_LOOPS, "fuse i"),
        (TWO_LOOPS, "reorder S1 S0"),
        (backward, "vectorize i"),
        (backward, "distribute i"),
        (TEMPORARY, "interchange i j"),
        (&["0 0 | [i] : 0 <= i < n | t[] = t[] A[i]"], "privatize t in i"),
    ]);
    insta::assert_snapshot!(text);
}

#[test]
fn mistakes_are_located() {
    let scripts = [
        "intrchange i j",
        "optimize",
        "interchange i",
        "interchange i x",
        "interchange i i",
        "reverse j twice",
        "skew j i",
        "skew i by i",
        "skew j by i * i",
        "shift j by n / 0",
        "shift j by 1 for S7",
        "tile i j by 0",
        "tile i j by 2 3 4",
        "fuse i j",
        "distribute i",
        "split j at -1",
        "peel j",
        "unroll j",
        "unroll-and-jam j by 2",
        "vectorize j by 3",
        "vectorize j\nunroll j by 2",
        "pack A in i",
        "pack Z in i",
        "privatize A in i",
        "schedule { S0[i, j] -> [i, j }",
        "schedule { S0[i] -> [i] }",
        "schedule { S0[i, j] -> [i, j] : j > 0 }",
        "schedule { S0[i, j] -> [i, t] : 0 <= t <= 1 }",
        "schedule [m] -> { S0[i, j] -> [i + m, j] }",
        "reverse j\npasses",
        "skew j by 1048576*i\nskew j by 1048576*i",
    ];
    let text = transcript(&scripts.map(|script| (SKEWED, script)));
    insta::assert_snapshot!(text);
}

#[test]
fn scripts_survive_editors() {
    let plain = run(SKEWED, "skew j by i\ntile i j by 4 8");
    let saved = "\u{feff}# skew first\r\n\r\n\tskew j by 1i ; // é\r\ntile  i, j  4, 8\r\n";
    assert_eq!(run(SKEWED, saved), plain);
}

#[test]
fn offers_mark_the_illegal_steps() {
    let stage = start(SKEWED);
    let offers = ["i", "j"].iter().flat_map(|name| stage.offers(name));
    let lines = offers.map(|offer| {
        format!(
            "{} {}\n",
            if offer.objection.is_some() { "illegal" } else { "legal  " },
            offer.step
        )
    });
    insta::assert_snapshot!(lines.collect::<String>());
}

/// The optimizer's loops, and the script for them.
fn optimized(start: &Stage, options: &tuning::Options) -> (ScheduleTree, Option<Vec<String>>) {
    let (model, dependences) = (start.model(), start.dependences());
    let untiled = schedule(model, dependences, &Default::default()).unwrap().tree;
    let tuned = tuning::tune(model, dependences, &untiled, options).unwrap().tree;
    let script = start.script_for(&untiled, &tuned).unwrap();
    (tuned, script)
}

fn assert_reproduces(start: &Stage, script: &str, tree: &ScheduleTree) {
    let outcomes = Script::parse(script)[0].run(start, Forcing::None);
    let after = outcomes.last().map_or(start, |last| last.after.as_ref().expect(script));
    let [ours, theirs] =
        [&after.tree().unwrap(), tree].map(|tree| Trace::new(start.model(), tree, 9));
    assert_eq!(ours.in_order(), theirs.in_order(), "{script}");
}

#[test]
fn the_optimizer_s_schedule_becomes_a_script() {
    for kernel in [SKEWED, GEMM, MVT, JACOBI_1D, JACOBI_2D, SEIDEL, LU, FLOYD_WARSHALL] {
        let start = start(kernel);
        let (tree, script) = optimized(&start, &tuning::Options::default());
        let script = script.unwrap().join("\n");
        assert_reproduces(&start, &script, &tree);
        let needs_map = [LU, FLOYD_WARSHALL].contains(&kernel);
        assert!(needs_map || !script.contains("schedule"), "{script}");
    }
}

#[test]
fn scripts_reproduce_the_optimizer_on_random_nests() {
    for_each_seed(30, |random| {
        let model = random_nest(random);
        let start = Stage::new(&model, &dependences_of(&model), &Options::default()).unwrap();
        let options = tuning::Options {
            force: true,
            tile_size: Some(4),
            threads: random.bool(),
            ..Default::default()
        };
        let (tree, script) = optimized(&start, &options);
        let script = script.unwrap_or_else(|| {
            panic!("{}", outline(&model, &tree, &Vec::from_iter(model.statement_ids())))
        });
        assert_reproduces(&start, &script.join("\n"), &tree);
    });
}
