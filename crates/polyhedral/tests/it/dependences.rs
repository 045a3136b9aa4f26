use std::collections::BTreeSet;

use scoplab_enumeration::{
    Event, Trace, dependences_of, for_each_seed, kernels, nest, random_nest,
};
use scoplab_polyhedral::dependences::{Analysis, Dependences, Options};
use scoplab_polyhedral::model::{AccessKind, LoopId, Model, Reduction, ReductionOperator};
use scoplab_presburger::Error;

type Pairs = BTreeSet<(Event, Event)>;

fn pairs_of(model: &Model, dependences: &Dependences, n: i64) -> Pairs {
    let mut pairs = Pairs::new();
    for (_, dependence) in dependences.iter() {
        for point in dependence.relation.fix_parameter("n", n).points().unwrap() {
            let mut first: Vec<i64> =
                point.coordinates.iter().map(|x| x.to_i64().unwrap()).collect();
            let second = first.split_off(model[dependence.source.statement].depth());
            let source = Event { access: dependence.source, iterators: first };
            pairs.insert((source, Event { access: dependence.sink, iterators: second }));
        }
    }
    pairs
}

/// The conflicts with no certain write between them.
fn nearest_conflicts(model: &Model, trace: &Trace) -> Pairs {
    let mut pairs = Pairs::new();
    for history in trace.histories(model).values() {
        for (position, first) in history.iter().enumerate() {
            for second in &history[position + 1..] {
                let has_write = model[first.access].is_write() || model[second.access].is_write();
                if has_write && first.instance() != second.instance() {
                    pairs.insert((first.clone(), second.clone()));
                }
                if model[second.access].kind == AccessKind::MustWrite {
                    break;
                }
            }
        }
    }
    pairs
}

#[test]
fn both_analyses_give_exactly_the_enumerated_pairs() {
    for_each_seed(150, |random| {
        let model = random_nest(random);
        let by_value = dependences_of(&model);
        let options = Options { analysis: Analysis::Memory, ..Options::default() };
        let by_memory = Dependences::compute(&model, &options).unwrap();
        assert_eq!(by_value.analysis, Analysis::Value);
        for n in [1, 4] {
            let trace = Trace::new(&model, &model.schedule, n);
            assert_eq!(pairs_of(&model, &by_memory, n), Pairs::from_iter(trace.conflicts(&model)));
            assert_eq!(pairs_of(&model, &by_value, n), nearest_conflicts(&model, &trace));
        }
    });
}

#[test]
fn a_loop_that_carries_nothing_has_no_conflict_between_its_iterations() {
    for_each_seed(100, |random| {
        let model = random_nest(random);
        let dependences = dependences_of(&model);
        let conflicts = Trace::new(&model, &model.schedule, 5).conflicts(&model);
        for statement in &model.statements {
            for (depth, &source_loop) in statement.loops.iter().enumerate() {
                let is_inside =
                    |event: &Event| model[event.access.statement].loops.contains(&source_loop);
                let is_carried = |(first, second): &(Event, Event)| {
                    is_inside(first)
                        && is_inside(second)
                        && first.iterators[..depth] == second.iterators[..depth]
                        && first.iterators[depth] != second.iterators[depth]
                };
                let carried = dependences.carried_by(&model, source_loop, &|_| false).unwrap();
                assert!(!carried.blocking.is_empty() || !conflicts.iter().any(is_carried));
            }
        }
    });
}

#[test]
fn distances_count_in_each_common_loop() {
    let model = nest(kernels::SKEWED);
    let dependences = dependences_of(&model);
    let texts: Vec<String> = dependences.iter().map(|(_, d)| d.describe(&model).unwrap()).collect();
    assert_eq!(texts, ["flow dependence S0 -> S0 on A, distance (1, -1)"]);
}

#[test]
fn a_sum_is_a_reduction_unless_the_loop_looks_at_it() {
    let sum = "0 0 | [i] : 0 <= i < n | S[] = S[] A[i]";
    for (statements, reductions) in
        [(&[sum][..], 1), (&[sum, "0 1 | [i] : 0 <= i < n | B[i] = S[]"], 0)]
    {
        let mut model = nest(statements);
        for position in [0, 2] {
            let update = Reduction { operator: ReductionOperator::Add, reorderable: false };
            model.statements[0].accesses[position].reduction = Some(update);
        }
        let carried = dependences_of(&model).carried_by(&model, LoopId(0), &|_| false).unwrap();
        assert_eq!(
            (carried.reductions.len(), carried.blocking.is_empty()),
            (reductions, reductions == 1)
        );
    }
}

#[test]
fn a_temporary_is_private_only_if_every_read_sees_its_own_iteration() {
    let late = ["0 0 | [i] : 0 <= i < n | B[i] = t[]", "0 1 | [i] : 0 <= i < n | t[] = A[i]"];
    for (statements, private) in [(kernels::TEMPORARY, 1), (&late, 0)] {
        let model = nest(statements);
        let carried = dependences_of(&model).carried_by(&model, LoopId(0), &|_| true).unwrap();
        assert_eq!((carried.private.len(), carried.blocking.is_empty()), (private, private == 1));
    }
}

#[test]
fn an_exhausted_budget_is_an_error_and_not_independence() {
    let options = Options { budget: 10, ..Options::default() };
    assert!(matches!(Dependences::compute(&nest(kernels::LU), &options), Err(Error::Exhausted)));
}
