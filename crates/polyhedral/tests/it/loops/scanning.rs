//! Generated loops visit exactly the instances of awkward domains, in the order of the schedule.

use std::collections::BTreeMap;

use proptest::collection::vec;
use proptest::prelude::*;
use scoplab_enumeration::machine::{Run, enumerate};
use scoplab_polyhedral::generate::{from_map, generate};
use scoplab_polyhedral::model::{Model, StatementId};
use scoplab_polyhedral::tree::{Band, Branch, Member, ScheduleTree};
use scoplab_presburger::Aff;

use super::random::{awkward_domain, for_all};

fn text(schedule: &str) -> String {
    from_map(&schedule.parse().unwrap()).unwrap()
}

/// `[a, b, c, d, shift]` is the schedule `(a i + b j + shift, c i + d j)`.
fn invertible() -> impl Strategy<Value = [i64; 5]> {
    let is_invertible = |[a, b, c, d, _]: &[i64; 5]| a * d != b * c;
    prop_oneof![
        2 => (0..3i64, -2..3i64).prop_map(|(skew, shift)| [1, 0, skew, 1, shift]),
        3 => proptest::array::uniform5(-2..=2i64).prop_filter("singular", is_invertible),
    ]
}

#[test]
fn loops_visit_unions_strides_and_skewed_tiles_in_order() {
    let statements = vec((awkward_domain(), invertible()), 1..3);
    let tiles = proptest::option::of([2..6i64, 2..6i64]);
    for_all(150, (statements, tiles), |(statements, tiles)| {
        let domain = |(number, (constraints, _)): (usize, &(String, _))| {
            format!("[n] -> {{ S{number}[i, j] : {constraints} }}").parse().unwrap()
        };
        let model = Model::of_domains(statements.iter().enumerate().map(domain));
        let mut rows = [BTreeMap::new(), BTreeMap::new()];
        for (number, (_, [a, b, c, d, shift])) in statements.iter().enumerate() {
            let (i, j) = (Aff::dimension(0), Aff::dimension(1));
            rows[0].insert(StatementId(number), &i * *a + &j * *b + *shift);
            rows[1].insert(StatementId(number), &i * *c + &j * *d);
        }
        let leaves = model.statement_ids().map(|id| Branch::of([id], ScheduleTree::Leaf));
        let child = Box::new(ScheduleTree::sequence(leaves.collect()));
        let band = Band {
            members: rows.map(|row| Member::new("c", row)).to_vec(),
            permutable: true,
            child,
        };
        let tree = ScheduleTree::Band(match tiles {
            Some(sizes) => band.tiled(&sizes),
            None => band,
        });
        let loops = generate(&model, &tree).unwrap();
        for n in [-3, 0, 1, 7] {
            let sizes = [("n", n)];
            let ran = Run::of_loops(&model, &loops, &sizes).instances;
            assert_eq!(ran, enumerate(&model, &tree, &sizes), "n = {n}\n{}", loops.to_text(&model));
        }
    });
}

#[test]
fn a_triangle_needs_no_guard() {
    let loops = text("[n] -> { S[i, j] -> [j, i] : 0 <= j <= i < n }");
    assert_eq!(
        loops,
        "for (int c0 = 0; c0 < n; c0 += 1)\n  for (int c1 = c0; c1 < n; c1 += 1)\n    S(c1, c0);\n"
    );
}

#[test]
fn a_stride_becomes_a_step() {
    let loops = text("[n] -> { S[i] -> [i] : 0 <= i < n and i mod 3 = 1 }");
    assert_eq!(loops, "for (int c0 = 1; c0 < n; c0 += 3)\n  S(c0);\n");
}

#[test]
fn statements_in_disjoint_ranges_get_loops_of_their_own() {
    let loops = text("{ A[i] -> [i] : 0 <= i < 5; B[i] -> [i] : 10 <= i < 20 }");
    assert_eq!(
        loops,
        "for (int c0 = 0; c0 < 5; c0 += 1)\n  A(c0);\nfor (int c0 = 10; c0 < 20; c0 += 1)\n  B(c0);\n"
    );
}

#[test]
fn an_unbounded_domain_is_an_error() {
    let schedule = "{ S[i] -> [i] : i >= 0 }".parse().unwrap();
    assert_eq!(from_map(&schedule), Err(scoplab_presburger::Error::Unbounded));
}
