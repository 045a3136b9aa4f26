use std::collections::BTreeSet;

use scoplab_pipeline::report::{DependenceKind, IterationSpace, Side, SpaceRequest};
use scoplab_pipeline::{Options, plot};

use crate::{session, session_with};

const SHIFT: &str = "for (i = 1; i < N; i++) for (j = 0; j < N - 1; j++) A[i][j] = A[i-1][j+1];";
const STENCIL: &str =
    "for (t = 0; t < T; t++) for (i = 1; i < N - 1; i++) A[i] = A[i-1] + A[i] + A[i+1];";

fn sized(value: i32) -> SpaceRequest {
    SpaceRequest { parameters: Some([("N".into(), value)].into()), ..SpaceRequest::default() }
}

fn scripted(source: &str, script: &str) -> IterationSpace {
    let options = Options { script: Some(script.into()), ..Options::default() };
    session_with(source, options).space(&SpaceRequest::default())
}

#[test]
fn points_arrows_and_cells_are_those_of_the_loops() {
    let space = session(SHIFT).space(&sized(3));
    let points: Vec<_> = space.points.iter().map(|point| point.original.clone()).collect();
    assert_eq!(points, [[1, 0], [1, 1], [2, 0], [2, 1]]);
    let arrows: Vec<_> = space.arrows.iter().map(|it| (it.source, it.target, it.kind)).collect();
    assert_eq!(arrows, [(1, 2, DependenceKind::Raw)]);
    let cells = space.points[2].cells.iter().map(|cell| (cell.subscripts.clone(), cell.write));
    assert_eq!(cells.collect::<Vec<_>>(), [(vec![1, 1], false), (vec![2, 0], true)]);
    assert_eq!(space.arrays[0].bounds, [(0, 2), (0, 2)]);
}

#[test]
fn tiles_scale_down_and_keep_every_dependence() {
    let space = scripted(STENCIL, "skew i by t\ntile t i by 32");
    for point in &space.points {
        assert_eq!(point.transformed, [point.original[0], point.original[0] + point.original[1]]);
    }
    let tiles =
        space.points.iter().map(|it| (it.tile, it.transformed[0] / 4, it.transformed[1] / 4));
    let tiles: BTreeSet<_> = tiles.collect();
    let numbers: BTreeSet<_> = tiles.iter().map(|tile| tile.0).collect();
    assert!(tiles.len() > 4 && numbers.len() == tiles.len(), "{tiles:?}");
    assert!(space.notes[0].contains("scaled down") && space.arrows.iter().all(|it| !it.violated));
}

#[test]
fn a_refused_step_shows_the_arrows_that_it_would_break() {
    assert!(scripted(STENCIL, "tile t i by 32").arrows.iter().any(|arrow| arrow.violated));
}

#[test]
fn lanes_and_threads_break_the_arrows_that_their_loop_carries() {
    let source = "for (i = 1; i < N; i++) for (j = 1; j < N; j++) A[i][j] = A[i-1][j] + A[i][j-1];";
    for (script, axis) in [("vectorize j", 1), ("parallelize i", 0), ("parallelize j", 1)] {
        let space = scripted(source, script);
        assert!(!space.arrows.is_empty());
        for arrow in &space.arrows {
            let [from, to] = [arrow.source, arrow.target].map(|at| &space.points[at as usize]);
            assert_eq!(arrow.violated, from.original[axis] != to.original[axis], "{script}");
        }
    }
}

#[test]
fn the_axes_reach_a_broken_dependence() {
    for bound in ["N", "1000"] {
        let source = format!("for (i = 0; i < {bound}; i++) A[i + 40] = A[i] + 1;");
        assert!(scripted(&source, "parallelize i").arrows.iter().any(|it| it.violated), "{bound}");
    }
}

#[test]
fn long_loops_are_cut_short() {
    let constant = session(&SHIFT.replace('N', "100000")).space(&SpaceRequest::default());
    let asked = session(SHIFT).space(&sized(i32::MAX));
    for space in [constant, asked] {
        assert!((100..=5000).contains(&space.points.len()) && space.notes[0].contains("first"));
    }
}

#[test]
fn sets_are_plotted_as_points_and_maps_as_arrows() {
    assert_eq!(plot("[N] -> { [i, j] : 0 <= j <= i < N }", &sized(4)).points.len(), 10);
    let chain = plot("{ S[i] -> S[i + 2] : 0 <= i < 3 }", &SpaceRequest::default());
    let arrows: Vec<_> = chain.arrows.iter().map(|arrow| (arrow.source, arrow.target)).collect();
    assert_eq!((chain.points.len(), arrows), (5, vec![(0, 2), (1, 3), (2, 4)]));
    assert!(plot("{ [i] : i >= 5 }", &SpaceRequest::default()).notes[0].contains("first"));
    assert!(plot("{ [i", &SpaceRequest::default()).notes[0].contains("cannot be drawn"));
}

#[test]
fn the_loops_as_written_keep_what_passes_remove() {
    let source = "for (t = 0; t < N; t++) for (i = 1; i < N - 1; i++) B[i] = A[i-1] + A[i+1];";
    let space = session(source).space(&sized(4));
    let points: Vec<_> = space.points.iter().map(|it| (it.original[0], it.only)).collect();
    let only = |t| (t < 3).then_some(Side::Original);
    assert_eq!(points, [0, 0, 1, 1, 2, 2, 3, 3].map(|t| (t, only(t))));
    assert_eq!(space.arrows.len(), 6);
    assert!(space.arrows.iter().all(|arrow| arrow.only == Some(Side::Original)));
    assert!(space.notes.iter().any(|note| note.contains("removed")), "{:?}", space.notes);

    let long = session(&source.replace("t < N", "t < 1000")).space(&sized(4));
    assert!(
        long.points.iter().any(|it| it.original[0] == 999 && it.only == Some(Side::Transformed))
    );
}

#[test]
fn instances_that_a_pass_splits_off_stay_the_same_points() {
    let source =
        "for (i = 0; i < N; i++) for (j = 0; j < N; j++) B[i][j] = A[i][j > 0 ? j - 1 : 0];";
    let (session, request) = (session(source), sized(4));
    let statements = session.analyze().scops.remove(0).scheduling.unwrap().statements;
    assert_eq!(statements[1].remark.as_deref(), Some("a part of S0"));
    let space = session.space(&request);
    assert!(space.points.len() == 16 && space.points.iter().all(|point| point.only.is_none()));
}

#[test]
fn axes_say_what_they_show_and_keep_loops_apart() {
    assert_eq!(scripted(STENCIL, "skew i by t").transformed_labels, [["t"], ["t + i"]]);
    let fused = scripted(
        "for (i = 0; i < N; i++) A[i] = 1; for (j = 0; j < N; j++) B[j] = A[j];",
        "fuse i j",
    );
    assert_eq!(fused.original_labels, [["i", "j"]]);
    assert_eq!(fused.transformed_labels, [["i, j"]]);
    let around = "for (i = 0; i < N; i++) { x[i] = 0; y[i] = 1; for (j = 0; j < i; j++) x[i] += y[j]; y[i] = x[i]; }";
    let space = session(around).space(&sized(3));
    assert_eq!(space.original_labels, [vec!["i"], vec!["", "j", ""]]);
    let parts: BTreeSet<_> =
        space.points.iter().map(|it| (it.statement, it.original_parts[1])).collect();
    assert_eq!(parts, [(0, 0), (1, 0), (2, 1), (3, 2)].into());
}

#[test]
fn a_statement_that_a_pass_rewrote_is_shown_as_it_runs() {
    let session = session(include_str!("../../../../web/src/learn/examples/delicm.c"));
    let statements = session.analyze().scops.remove(0).scheduling.unwrap().statements;
    let shown = (statements[1].text.as_str(), statements[1].remark.as_deref());
    assert_eq!(shown, ("C[i][j] += A[i][k] * B[k][j]", Some("rewritten")));
}
