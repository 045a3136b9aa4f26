use std::collections::BTreeMap;

use super::*;
use crate::{Aff, Comparison, MultiAff, Tuple};

fn pairs<'a>(a: &'a Points, b: &'a Points) -> impl Iterator<Item = (&'a Vec<i64>, &'a Vec<i64>)> {
    a.iter().flat_map(move |p| b.iter().filter(|q| p[0] == q[0]).map(move |q| (p, q)))
}

#[test]
fn operations_on_one_map() {
    for_seeds(150, |rng| {
        let (map, points) = random_map(rng, 1, 1)?;
        assert_points(&map.domain(), points.iter().map(|p| vec![p[0], p[1]]));
        assert_points(&map.range(), points.iter().map(|p| vec![p[0], p[2]]));
        assert_points(&map.inverse(), points.iter().map(|p| vec![p[0], p[2], p[1]]));
        assert_points(&map.deltas()?, points.iter().map(|p| vec![p[0], p[2] - p[1]]));
        assert_points(&map.range_map(), points.iter().map(|p| vec![p[0], p[1], p[2], p[2]]));
        assert_points(&map.to_string().parse::<Map>()?, points.clone());
        let inputs: Points = points.iter().map(|p| p[..2].to_vec()).collect();
        assert_eq!(map.is_single_valued()?, inputs.len() == points.len());
        let half = MultiAff::new(
            Tuple::anonymous(1),
            Tuple::anonymous(1),
            vec![Aff::dimension(0).floor_div(2)],
        );
        let doubled =
            points.iter().flat_map(|p| [0, 1].map(|odd| vec![p[0], p[1], 2 * p[2] + odd]));
        assert_points(&map.preimage_range(&half)?, doubled);
        Ok(())
    });
}

#[test]
fn operations_on_two_maps() {
    for_seeds(80, |rng| {
        let ((a, in_a), (b, in_b)) = (random_map(rng, 1, 1)?, random_map(rng, 1, 1)?);
        let joined = |own: usize, theirs: usize| {
            pairs(&in_a, &in_b).filter(move |(p, q)| p[own] == q[theirs])
        };
        assert_points(&a.apply_range(&b)?, joined(2, 1).map(|(p, q)| vec![p[0], p[1], q[2]]));
        assert_points(&a.apply_domain(&b)?, joined(1, 1).map(|(p, q)| vec![p[0], q[2], p[2]]));
        assert_points(&a.range().apply(&b)?, joined(2, 1).map(|(_, q)| vec![q[0], q[2]]));
        assert_points(
            &a.range_product(&b)?,
            joined(1, 1).map(|(p, q)| vec![p[0], p[1], p[2], q[2]]),
        );
        let kept: Points = joined(2, 1).map(|(p, _)| p.clone()).collect();
        assert_points(&a.subtract_range(&b.domain())?, &in_a - &kept);
        assert_points(&a.intersect_range(&b.domain())?, kept);
        let earlier = pairs(&in_a, &in_b).filter(|(p, q)| p[2] < q[2]);
        assert_points(
            &a.lex_compare(Comparison::Less, &b)?,
            earlier.map(|(p, q)| vec![p[0], p[1], q[1]]),
        );
        Ok(())
    });
}

#[test]
fn lexicographic_optima() {
    for_seeds(150, |rng| {
        let (map, points) = random_map(rng, 1, 2)?;
        let last: BTreeMap<_, _> = points.iter().map(|p| (&p[..2], p.clone())).collect();
        let first: BTreeMap<_, _> = points.iter().rev().map(|p| (&p[..2], p.clone())).collect();
        assert_points(&map.lexmin()?, first.into_values());
        let (function, rest) = map.partial_lexmax(&Set::universe(Tuple::anonymous(1)))?;
        let (coalesced, highest) = (function.coalesce()?, map.dimension_max(1)?);
        for input in window(2) {
            let expected = last.get(&input[..]).map(|p| vec![Int::from(p[2]), Int::from(p[3])]);
            assert_eq!(rest.contains(&point(&input))?, expected.is_none());
            assert_eq!(function.evaluate(&point(&input))?, expected, "{function}");
            assert_eq!(coalesced.evaluate(&point(&input))?, expected, "{coalesced}");
            let outputs = points.iter().filter(|p| p[..2] == input[..]).map(|p| p[3]);
            assert_eq!(highest.evaluate(&point(&input))?, outputs.max().map(Int::from));
        }
        Ok(())
    });
}

#[test]
fn lexicographic_orders() {
    use Comparison::*;
    let holds = |comparison, a: &[i64], b: &[i64]| match comparison {
        Less => a < b,
        LessEqual => a <= b,
        Equal => a == b,
        NotEqual => a != b,
        GreaterEqual => a >= b,
        Greater => a > b,
    };
    for comparison in [Less, LessEqual, Equal, NotEqual, GreaterEqual, Greater] {
        for len in 0..3 {
            let expected =
                window(2 * len + 1).filter(|p| holds(comparison, &p[1..=len], &p[len + 1..]));
            assert_visible(&Map::lex_order(Tuple::anonymous(len), comparison), &expected.collect());
        }
    }
}
