//! Tuned schedules are legal, compute what the source does, and use the method that suits them.

use proptest::prelude::*;
use scoplab_enumeration::machine::Run;
use scoplab_polyhedral::dependences::Dependences;
use scoplab_polyhedral::generate::generate;
use scoplab_polyhedral::model::Model;
use scoplab_polyhedral::notation::StatementText;
use scoplab_polyhedral::tree::Execution;
use scoplab_polyhedral::tuning::{Decision, DecisionKind, Options, Tuned, tune};
use scoplab_polyhedral::{legality, scheduler};

use super::{kernels, random};

/// Tunes, checks the results at some sizes, and also gives the loops' text.
fn checked(model: &Model, options: &Options, sizes: &[i64]) -> (Tuned, String) {
    let dependences = Dependences::compute(model, &Default::default()).unwrap();
    let search = scheduler::Options { threads: options.threads, ..Default::default() };
    let schedule = scheduler::schedule(model, &dependences, &search).unwrap();
    let tuned = tune(model, &dependences, &schedule.tree, options).unwrap();
    let loops = generate(model, &tuned.tree).unwrap();
    let text = loops.to_text(model);
    if let Some(violation) = legality::check(model, &dependences, &tuned.tree).unwrap() {
        panic!("{}\n{text}", violation.message(model));
    }
    for &n in sizes {
        let (sizes, context) = ([("n", n)], format!("n = {n}\n{text}"));
        Run::of_loops(model, &loops, &sizes).assert_agrees_with(
            Run::of_source(model, &sizes),
            model,
            &context,
        );
    }
    (tuned, text)
}

/// The default tuning's actions, after checking it and a threaded one with several small tiles.
/// Each `vectorize` is followed by the lanes that the tree asks for.
fn actions(model: &Model) -> Vec<String> {
    let small = Options { tile_size: Some(8), machine: SSE2, threads: true, ..Options::default() };
    checked(model, &small, &[1, 22]);
    let (tuned, _) = checked(model, &Options::default(), &[0, 19]);
    let members = tuned.tree.members();
    let action = |decision: &Decision| {
        let own = members
            .iter()
            .filter(|it| decision.statements.iter().all(|id| it.schedule.contains_key(id)));
        let lanes = own.filter_map(|it| match it.execution {
            Execution::Vector { lanes } if decision.kind == DecisionKind::Vectorize => Some(lanes),
            _ => None,
        });
        decision.action.clone() + &lanes.max().map_or(String::new(), |it| format!(" in {it} lanes"))
    };
    tuned.decisions.iter().map(action).collect()
}

macro_rules! expect {
    ($($test:ident: $kernel:ident => [$($action:literal),*];)*) => {$(
        #[test]
        fn $test() {
            let expected: &[&str] = &[$($action),*];
            assert_eq!(actions(&kernels::$kernel()), expected);
        }
    )*};
}

expect! {
    a_product_is_packed_and_tiled_for_registers: product => [
        "vectorize j in 8 lanes",
        "tile j by 128 and k by 256",
        "pack B",
        "tile i by 6 and j by 8 for registers",
        "unroll and jam i by 6",
        "vectorize j in 8 lanes"
    ];
    a_contraction_keeps_the_order_of_its_sums: contraction => [
        "tile j by 128 and l by 256",
        "pack B",
        "tile i by 6 and j by 8 for registers",
        "unroll and jam i by 6",
        "vectorize j in 8 lanes"
    ];
    lu_updates_are_products: lu => [
        "tile j by 128 and k by 256",
        "pack A",
        "tile i by 6 and j by 8 for registers",
        "unroll and jam i by 6",
        "vectorize j in 8 lanes"
    ];
    cholesky_updates_are_products: cholesky => [
        "tile j by 128 and k by 256",
        "pack A",
        "tile i by 6 and j by 8 for registers",
        "unroll and jam i by 6",
        "vectorize j in 8 lanes"
    ];
    a_product_in_place_is_packed_where_it_is_not_overwritten: triangular_product => [
        "tile j by 128 and k by 256",
        "pack B",
        "tile i by 6 and j by 8 for registers",
        "unroll and jam i by 6",
        "vectorize j in 8 lanes"
    ];
    a_stencil_is_tiled_in_time: jacobi => [
        "tile t by 32, i by 32 and j by 256",
        "vectorize j in 8 lanes",
        "vectorize j in 8 lanes"
    ];
    rows_of_a_sweep_form_a_diagonal_of_lanes: seidel => [
        "tile i by 8 for registers",
        "skew j by i",
        "vectorize i in 8 lanes"
    ];
    two_products_share_a_pass_over_the_matrix: two_products_with_vectors => [
        "distribute i in strips of 8",
        "tile j by 16 for registers",
        "vectorize j in 16 lanes",
        "tile i by 8 for registers",
        "unroll and jam i by 8"
    ];
    an_outer_loop_sinks_into_its_nests: normal_equations => [
        "vectorize i in 8 lanes",
        "distribute i in strips of 16",
        "tile i by 8 for registers",
        "unroll and jam i by 8",
        "tile j by 16 for registers",
        "vectorize j in 16 lanes"
    ];
    rows_of_a_triangular_solve_are_jammed: substitution => [
        "tile i by 8 for registers",
        "unroll and jam i by 8"
    ];
    a_convolution_runs_in_lanes_around_its_window: padded_convolution => [
        "tile x by 16 for registers",
        "vectorize x in 16 lanes"
    ];
    sums_over_pairs_are_vectorized_outside: forces => [
        "tile i by 16 for registers",
        "vectorize i in 16 lanes"
    ];
    two_outer_loops_sink_into_a_product: product_through_temporary => [
        "distribute i in strips of 120 and j in strips of 256",
        "vectorize j in 8 lanes",
        "tile j by 128 and k by 256",
        "pack B",
        "tile i by 6 and j by 8 for registers",
        "unroll and jam i by 6",
        "vectorize j in 8 lanes",
        "vectorize j in 8 lanes"
    ];
    a_loop_that_reads_ahead_runs_in_lockstep: shift_down => ["vectorize i in 8 lanes"];
    channels_and_pixels_become_one_loop: blur_of_three_channels => [
        "collapse x and c",
        "vectorize xc in 8 lanes"
    ];
    a_short_sum_stays_with_its_start: short_filter => [
        "keep x around its parts",
        "vectorize x in 8 lanes"
    ];
    two_sweeps_pass_a_strip_of_their_temporary: sweeps => [
        "keep i around its parts",
        "distribute i in strips of 256",
        "vectorize i in 8 lanes",
        "move i innermost",
        "vectorize i in 8 lanes",
        "move i innermost",
        "vectorize i in 8 lanes"
    ];
    a_transposition_gets_square_tiles: transposition => [
        "tile i by 64 and j by 64",
        "tile i by 8 for registers",
        "vectorize i in 8 lanes"
    ];
    columns_are_turned_into_rows: column_sums => ["move j innermost", "vectorize j in 8 lanes"];
}

const SSE2: scoplab_target::Machine = scoplab_target::Machine::X86(scoplab_target::Cpu::Sse2);

#[test]
fn a_recurrence_is_left_alone() {
    let (tuned, _) = checked(&kernels::recurrence(), &Options::default(), &[5]);
    assert!(!tuned.profitable);
}

#[test]
fn threads_share_diamonds_where_all_tiles_of_a_row_can_start_at_once() {
    for (model, has_diamonds) in [(kernels::jacobi(), true), (kernels::seidel(), false)] {
        let (tuned, text) = checked(&model, &Options { threads: true, ..Options::default() }, &[]);
        assert!(text.contains("wave"), "{text}");
        assert!(text.contains("threads") || !has_diamonds, "{text}");
        let mut actions = tuned.decisions.iter().map(|decision| &decision.action);
        assert_eq!(actions.any(|action| action.contains("diamonds")), has_diamonds, "{text}");
    }
}

#[test]
fn without_lanes_the_rows_of_a_sweep_are_interleaved_in_a_wavefront() {
    let options = Options { vectorize: false, ..Options::default() };
    let (tuned, _) = checked(&kernels::seidel(), &options, &[0, 19]);
    let actions: Vec<&str> = tuned.decisions.iter().map(|it| it.action.as_str()).collect();
    assert_eq!(actions, ["tile i by 8 for registers", "skew j by i", "unroll and jam i by 8"]);
}

#[test]
fn switched_off_features_stay_off() {
    let options = Options { tile: false, vectorize: false, ..Options::default() };
    let (tuned, text) = checked(&kernels::product(), &options, &[5]);
    let kinds: Vec<&str> = tuned.decisions.iter().map(|decision| decision.kind.as_str()).collect();
    assert_eq!(kinds, ["interchange"], "{text}");
}

#[test]
fn random_nests_keep_their_results() {
    let tile_size = proptest::option::weighted(0.7, 2..9i64);
    random::for_all(
        60,
        (random::nest(), tile_size, any::<bool>()),
        |(nest, tile_size, threads)| {
            let reads: Vec<Vec<&str>> =
                nest.iter().map(|s| s.reads.iter().map(String::as_str).collect()).collect();
            let writes: Vec<[&str; 1]> = nest.iter().map(|s| [s.write.as_str()]).collect();
            let texts = nest.iter().zip(&reads).zip(&writes).map(|((statement, reads), writes)| {
                StatementText {
                    domain: &statement.domain,
                    position: &statement.position,
                    reads,
                    writes,
                }
            });
            let model = Model::from_text(&texts.collect::<Vec<_>>()).unwrap();
            let options =
                Options { tile_size, threads, machine: SSE2, force: true, ..Options::default() };
            checked(&model, &options, &[1, 13]);
        },
    );
}
