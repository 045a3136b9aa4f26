use super::*;
use crate::{Aff, BasicSet, Constraint, Error, IntegerProgram, Optimum, Tuple};

#[test]
fn integers_agree_with_i128() {
    for_seeds(2000, |rng| {
        let mut number = || {
            let edge = [0, 1 << 31, 1 << 62, 1 << 63][rng.usize(..4)];
            (edge + i128::from(rng.i64(-3..4))) * if rng.bool() { 1 } else { -1 }
        };
        let (a, b) = (number(), number());
        let (x, y) = (Int::from(a), Int::from(b));
        assert_eq!([&x + &y, &x - &y, &x * &y, -&x], [a + b, a - b, a * b, -a].map(Int::from));
        assert_eq!((x.cmp(&y), x.to_string().parse::<Int>()?), (a.cmp(&b), x.clone()));
        if b != 0 {
            let quotient = (a * b.signum()).div_euclid(b.abs());
            assert_eq!(x.floor_div(&y).to_i128(), Some(quotient));
            assert_eq!(x.modulo(&y).to_i128(), Some(a - quotient * b));
            assert_eq!(x.gcd(&y) * x.lcm(&y), (&x * &y).abs());
        }
        Ok(())
    });
}

/// A change of variables keeps the integer points, but makes the polyhedron long and thin.
#[test]
fn skewed_sets_keep_their_emptiness() {
    for_seeds(150, |rng| {
        let (set, points) = random_set(rng, 3, true)?;
        let mut values: Vec<Aff> = (0..4).map(Aff::dimension).collect();
        for _ in 0..5 {
            let (target, distance) = (rng.usize(..4), rng.usize(1..4));
            let factor = rng.i64(-9..10) << [0, 0, 10, 40][rng.usize(..4)];
            values[target] = &values[target] + &values[(target + distance) % 4] * factor;
        }
        values.truncate(3);
        let skew = crate::MultiAff::new(Tuple::anonymous(4), Tuple::anonymous(3), values);
        let sample = set.preimage(&skew)?.sample()?;
        assert_eq!(sample.is_none(), points.is_empty());
        if let Some(mut sample) = sample {
            sample.coordinates = skew.evaluate(&sample)?;
            assert!(points.contains(&numbers(&sample)));
        }
        Ok(())
    });
}

#[test]
fn rational_points_are_not_integer_points() -> Result<()> {
    // Pugh's example, alone and as the cross-section of an endless slanted prism.
    for text in [
        "{ [x, y] : 27 <= 11x + 13y <= 45 and -10 <= 7x - 9y <= 4 }",
        "{ [x, y, z] : 27 <= 11(x - 5z) + 13(y + 3z) <= 45 and -10 <= 7(x - 5z) - 9(y + 3z) <= 4 }",
        "{ [x] : exists a, b : x = 6a + 1 and x = 4b }",
    ] {
        assert!(budget::limit(1_000_000, || text.parse::<Set>()?.is_empty())?, "{text}");
    }
    Ok(())
}

#[test]
fn unbounded_sets_have_no_optimum() -> Result<()> {
    let set: Set = "[n] -> { [i, j] : 2i <= n and j = 3i }".parse()?;
    assert_eq!(set.lexmin().unwrap_err(), Error::Unbounded);
    assert_eq!(set.points().unwrap_err(), Error::Unbounded);
    assert_eq!(set.maximum(&Aff::dimension(1))?, Optimum::Unbounded);
    assert!(set.lexmax()?.is_equal(&"[n] -> { [floor(n/2), 3*floor(n/2)] }".parse()?)?);
    Ok(())
}

#[test]
fn integer_programs() {
    for_seeds(400, |rng| {
        let mut program = IntegerProgram::new(4);
        let mut points: Vec<Vec<i64>> = window(4).filter(|p| p.iter().all(|&x| x >= 0)).collect();
        (0..4).for_each(|variable| program.add_inequality([(variable, -1)], random::RADIUS));
        for _ in 0..4 {
            let factors: Vec<i64> = (0..4).map(|_| rng.i64(-5..8)).collect();
            let (terms, constant) = (factors.iter().copied().enumerate(), rng.i64(-9..3));
            let value =
                |p: &Vec<i64>| constant + p.iter().zip(&factors).map(|(x, k)| x * k).sum::<i64>();
            if rng.u32(..4) == 0 {
                program.add_equality(terms, constant);
                points.retain(|p| value(p) == 0);
            } else {
                program.add_inequality(terms, constant);
                points.retain(|p| value(p) >= 0);
            }
            let least = points.first().map(|p| p.iter().map(|&x| Int::from(x)).collect());
            assert_eq!(program.lexmin()?, least);
        }
        Ok(())
    });
}

#[test]
fn the_farkas_dual_holds_the_forms_that_are_non_negative() {
    for_seeds(150, |rng| {
        // Differences of two variables give integer vertices, so integer and rational truth agree.
        let variable = |k: usize| if k == 3 { Aff::constant(0) } else { Aff::dimension(k) };
        let bound = |rng: &mut Rng| Constraint {
            expression: variable(rng.usize(..4)) - variable(rng.usize(..4)) + rng.i64(-1..4),
            is_equality: rng.u32(..8) == 0,
        };
        let set = BasicSet::from_constraints(Tuple::anonymous(3), (0..7).map(|_| bound(rng)));
        let cone = set.farkas_dual()?;
        for _ in 0..30 {
            let form: Vec<i64> =
                (0..4).map(|k| if k == 0 { rng.i64(0..9) } else { rng.i64(-1..2) }).collect();
            let product =
                |row: &Vec<Int>| row.iter().zip(&form).fold(Int::ZERO, |sum, (a, b)| sum + a * *b);
            let is_inside = cone.equalities.iter().all(|row| product(row) == 0)
                && cone.inequalities.iter().all(|row| product(row) >= 0);
            let aff = (0..3).fold(Aff::constant(form[0]), |sum, k| sum + variable(k) * form[k + 1]);
            assert_eq!(
                is_inside,
                set.implies(&Constraint::non_negative(aff))?,
                "{form:?} on {set}"
            );
        }
        Ok(())
    });
}
