use super::*;
use crate::{Aff, Constraint, Optimum, Tuple};

#[test]
fn text_means_what_it_says_and_prints_back() {
    for_seeds(200, |rng| {
        let is_bounded = rng.bool();
        let (set, points) = random_set(rng, 2, is_bounded)?;
        assert_visible(&set, &points);
        assert_visible(&noted(set.to_string()).parse::<Set>()?, &points);
        assert_visible(&noted(set.coalesce()?.to_string()).parse::<Set>()?, &points);
        Ok(())
    });
}

#[test]
fn boolean_operations() {
    for_seeds(100, |rng| {
        let ((a, in_a), (b, in_b)) = (random_set(rng, 2, false)?, random_set(rng, 2, false)?);
        assert_visible(&a.intersect(&b)?, &(&in_a & &in_b));
        assert_visible(&a.union(&b)?, &(&in_a | &in_b));
        assert_visible(&a.subtract(&b)?, &(&in_a - &in_b));
        assert_visible(&a.complement()?, &(&window(3).collect::<Points>() - &in_a));
        Ok(())
    });
}

#[test]
fn comparisons() {
    for_seeds(200, |rng| {
        let ((a, in_a), (b, in_b)) = (random_set(rng, 1, true)?, random_set(rng, 1, true)?);
        assert_eq!(a.is_empty()?, in_a.is_empty());
        assert_eq!(a.is_subset(&b)?, in_a.is_subset(&in_b));
        assert_eq!(a.is_equal(&b)?, in_a == in_b);
        assert_eq!(a.is_disjoint(&b)?, in_a.is_disjoint(&in_b));
        assert!(a.subtract(&b)?.union(&a.intersect(&b)?)?.is_equal(&a)?);
        Ok(())
    });
}

#[test]
fn other_descriptions_have_the_same_points() {
    for_seeds(150, |rng| {
        let is_bounded = rng.bool();
        let (set, points) = random_set(rng, 2, is_bounded)?;
        assert_visible(&set.remove_redundancies()?, &points);
        assert_visible(&set.detect_equalities()?, &points);
        assert_visible(&set.make_floors_explicit()?, &points);
        let mut count = 0;
        for part in set.make_disjoint()?.disjuncts()? {
            let rebuilt = Set::from_constraints(Tuple::anonymous(2), part.constraints());
            assert!(visible(&rebuilt).is_subset(&points));
            count += visible(&rebuilt).len();
        }
        assert_eq!(count, points.len());
        Ok(())
    });
}

#[test]
fn gist_agrees_within_the_context() {
    for_seeds(150, |rng| {
        let ((set, points), (context, known)) =
            (random_set(rng, 2, false)?, random_set(rng, 2, false)?);
        assert_eq!(&visible(&set.gist(&context)?) & &known, &points & &known);
        Ok(())
    });
}

#[test]
fn hulls_contain_the_set() {
    for_seeds(100, |rng| {
        let is_bounded = rng.bool();
        let (set, points) = random_set(rng, 2, is_bounded)?;
        let hulls = [
            set.affine_hull()?,
            set.simple_hull()?,
            set.unshifted_simple_hull()?,
            set.convex_hull()?,
        ];
        for hull in hulls {
            assert!(points.is_subset(&visible(&hull.to_relation())), "{hull}");
        }
        assert!(points.is_subset(&visible(&set.drop_existentials_approximately()?)));
        for part in set.disjuncts()? {
            let shadow = part.eliminate_approximately(0..1)?.to_relation();
            assert!(!shadow.involves_dimension(0));
            assert!(visible(&part.to_relation()).is_subset(&visible(&shadow)));
        }
        Ok(())
    });
}

#[test]
fn projections() {
    for_seeds(150, |rng| {
        let (set, points) = random_set(rng, 3, true)?;
        let keeping = |kept: &'static [usize]| {
            points.iter().map(move |p| kept.iter().map(|&k| p[k]).collect())
        };
        assert_points(&set, points.clone());
        assert_points(&set.project_out(1..2), keeping(&[0, 1, 3]));
        assert_points(&set.project_out(0..2).make_floors_explicit()?, keeping(&[0, 3]));
        assert_points(&set.params(), keeping(&[0]));
        assert_points(&set.project_out_parameter("n"), keeping(&[1, 2, 3]));
        let moved = set.parameters_to_dimensions(1, &["n"]);
        assert_points(&moved, keeping(&[1, 0, 2, 3]));
        assert_points(&moved.dimensions_to_parameters(3, &["n"]), keeping(&[3, 1, 0, 2]));
        let shifted =
            set.substitute_parameter("n", &(Aff::parameter("m") + 1)).rename_parameter("m", "n");
        assert_points(&shifted, points.iter().map(|p| vec![p[0] - 1, p[1], p[2], p[3]]));
        Ok(())
    });
}

#[test]
fn samples_and_optima() {
    for_seeds(200, |rng| {
        let (set, points) = random_set(rng, 2, true)?;
        let sample = set.sample()?.map(|sample| points.contains(&numbers(&sample)));
        assert_eq!(sample, (!points.is_empty()).then_some(true));
        let factor = rng.i64(-4..5);
        let objective =
            Aff::dimension(0) * factor + (Aff::dimension(1) - Aff::parameter("n")).floor_div(2);
        let values = || points.iter().map(|p| p[1] * factor + (p[2] - p[0]).div_euclid(2));
        let optimum =
            |value: Option<i64>| value.map_or(Optimum::Empty, |value| Optimum::Value(value.into()));
        assert_eq!(set.minimum(&objective)?, optimum(values().min()));
        assert_eq!(set.maximum(&objective)?, optimum(values().max()));
        if let [only] = &set.disjuncts()?[..] {
            let bound = Constraint::non_negative(objective + 3);
            assert_eq!(only.implies(&bound)?, values().all(|value| value >= -3));
        }
        Ok(())
    });
}

#[test]
fn strides_hold_at_every_point() {
    for_seeds(200, |rng| {
        let (set, _) = random_set(rng, 2, true)?;
        let (step, skew) = (rng.i64(2..5), rng.i64(-2..3));
        let set = set.apply(&format!("{{ [i, j] -> [i, {step}j + {skew}i + 1] }}").parse()?)?;
        let found = set.stride(1)?;
        assert!(found.offset.last_dimension() < Some(1));
        for element in set.points()? {
            let distance = &element.coordinates[1] - found.offset.evaluate(&element)?;
            assert!(distance.is_multiple_of(&found.stride), "{found:?} at {element}");
        }
        Ok(())
    });
    let set: Set = "{ [i, j] : exists k : j = 6k + i + 1 or j = 4k + i + 3 }".parse().unwrap();
    assert_eq!(set.stride(1).unwrap().stride, 2);
}
