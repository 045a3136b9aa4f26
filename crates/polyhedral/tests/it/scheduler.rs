use scoplab_enumeration::{
    Trace, assert_same_results, dependences_of, for_each_seed, kernels, nest, outline, random_nest,
};
use scoplab_polyhedral::dependences::{self, Dependences};
use scoplab_polyhedral::legality::check;
use scoplab_polyhedral::model::{Model, Reduction, ReductionOperator};
use scoplab_polyhedral::scheduler::{Fusion, Options, Search, schedule};
use scoplab_presburger::budget;

fn scheduled(statements: &[&str]) -> String {
    let model = nest(statements);
    explained(&model, &dependences_of(&model))
}

fn explained(model: &Model, dependences: &Dependences) -> String {
    let found = schedule(model, dependences, &Options::default()).unwrap();
    assert!(check(model, dependences, &found.tree).unwrap().is_none());
    let reasons = found.reasons.iter().map(|reason| format!("\n{}", reason.text));
    outline(model, &found.tree, &Vec::from_iter(model.statement_ids()))
        + &reasons.collect::<String>()
}

#[test]
fn every_schedule_keeps_every_conflict_in_order() {
    for_each_seed(120, |random| {
        let model = random_nest(random);
        let dependences = dependences_of(&model);
        let fusion = [Fusion::Smart, Fusion::Smart, Fusion::Min, Fusion::Max][random.usize(..4)];
        let budget =
            if random.u8(..6) == 0 { 1 << random.u8(6..16) } else { Options::default().budget };
        let options = Options { fusion, budget, threads: random.bool(), ..Options::default() };
        let tree = schedule(&model, &dependences, &options).unwrap().tree;
        let text = outline(&model, &tree, &Vec::from_iter(model.statement_ids()));
        let violation = check(&model, &dependences, &tree).unwrap();
        assert_eq!(violation.map(|found| found.message(&model)), None, "{text}");
        assert_eq!(Trace::broken(&model, &tree, 4), [], "{text}");
        assert_same_results(&model, &model, &tree, &[0, 2, 5]);
    });
}

#[test]
fn classic_kernels() {
    let all = [
        ("skewed", kernels::SKEWED),
        ("gemm", kernels::GEMM),
        ("two products", kernels::TWO_PRODUCTS),
        ("mvt", kernels::MVT),
        ("two loops", kernels::TWO_LOOPS),
        ("jacobi-1d", kernels::JACOBI_1D),
        ("jacobi-2d", kernels::JACOBI_2D),
        ("seidel", kernels::SEIDEL),
        ("lu", kernels::LU),
        ("floyd-warshall", kernels::FLOYD_WARSHALL),
        ("intervals", kernels::INTERVALS),
    ];
    let text = all.map(|(name, kernel)| format!("{name}: {}\n", scheduled(kernel))).join("\n");
    insta::assert_snapshot!(text);
}

#[test]
fn commuting_maxima_free_the_loop_over_the_terms() {
    let mut model = nest(kernels::INTERVALS);
    for statement in &mut model.statements {
        for position in [0, statement.accesses.len() - 1] {
            let update = Reduction { operator: ReductionOperator::Max, reorderable: true };
            statement.accesses[position].reduction = Some(update);
        }
    }
    let options = dependences::Options { commute: true, ..Default::default() };
    let dependences = Dependences::compute(&model, &options).unwrap();
    insta::assert_snapshot!(explained(&model, &dependences));
    let tree = schedule(&model, &dependences, &Options::default()).unwrap().tree;
    let broken = Trace::broken(&model, &tree, 6);
    assert!(!broken.is_empty());
    assert!(
        broken
            .iter()
            .all(|(a, b)| model[a.access].reduction.and(model[b.access].reduction).is_some())
    );
}

#[test]
fn each_rung_of_the_ladder_gives_a_legal_schedule() {
    let model = nest(kernels::JACOBI_2D);
    let dependences = dependences_of(&model);
    let mut rungs = Vec::new();
    for exponent in 4..26 {
        let options = Options { budget: 1 << exponent, ..Options::default() };
        let found = schedule(&model, &dependences, &options).unwrap();
        assert!(check(&model, &dependences, &found.tree).unwrap().is_none());
        rungs.push(found.search);
    }
    rungs.dedup();
    assert_eq!(rungs, [Search::OriginalOrder, Search::PermutationAndShift, Search::Full]);
}

#[test]
fn independent_nests_cost_steps_in_proportion() {
    let steps = |copies: usize| {
        let copy = |index: usize| {
            let renamed = move |text: &&str| {
                format!("{index}{}", &text[1..])
                    .replace("A[", &format!("A{index}["))
                    .replace("B[", &format!("B{index}["))
            };
            kernels::JACOBI_1D.iter().map(renamed)
        };
        let model = nest(&Vec::from_iter((0..copies).flat_map(copy)));
        let before = budget::used();
        let dependences = dependences_of(&model);
        let tree = schedule(&model, &dependences, &Options::default()).unwrap().tree;
        assert!(check(&model, &dependences, &tree).unwrap().is_none());
        budget::used() - before
    };
    let (few, many) = (steps(4), steps(40));
    assert!(many <= 12 * few, "{few} steps for 4 nests, {many} for 40");
}
