use super::*;
use crate::{Aff, Comparison, PwAff, Tuple};

/// An expression in `n` and one dimension, built by the library, and its values in the window.
fn random_function(rng: &mut Rng, depth: u32) -> Result<(PwAff, Vec<i64>)> {
    if depth == 0 {
        let (a, b, c) = (rng.i64(-3..4), rng.i64(-2..3), rng.i64(-5..6));
        let function =
            PwAff::new(Tuple::anonymous(1), Aff::dimension(0) * a + Aff::parameter("n") * b + c);
        return Ok((function, window(2).map(|p| a * p[1] + b * p[0] + c).collect()));
    }
    let ((f, xs), (g, ys)) = (random_function(rng, depth - 1)?, random_function(rng, depth / 2)?);
    let k = rng.i64(1..7);
    let (function, value): (PwAff, fn(i64, i64, i64) -> i64) = match rng.u32(..10) {
        0 => (f.add(&g)?, |x, y, _| x + y),
        1 => (f.sub(&g.scale(k))?, |x, y, k| x - k * y),
        2 => (f.min(&g)?, |x, y, _| x.min(y)),
        3 => (f.max(&g)?, |x, y, _| x.max(y)),
        4 => (f.floor_div(k), |x, _, k| x.div_euclid(k)),
        5 => (f.modulo(k), |x, _, k| x.rem_euclid(k)),
        6 => (f.truncating_div(-k)?, |x, _, k| x / -k),
        7 => (f.truncating_rem(k)?, |x, _, k| x % k),
        8 => (f.map(|value| value.ceil_div(k)), |x, _, k| -(-x).div_euclid(k)),
        _ => {
            let condition = f.compare(Comparison::NotEqual, &g)?;
            (PwAff::select(&condition, &f, &g.neg())?, |x, y, _| if x != y { x } else { -y })
        }
    };
    Ok((function, xs.into_iter().zip(ys).map(|(x, y)| value(x, y, k)).collect()))
}

#[test]
fn piecewise_arithmetic() {
    for_seeds(150, |rng| {
        let (function, values) = random_function(rng, 2)?;
        let reread: PwAff = noted(function.to_string()).parse()?;
        for form in [function.coalesce()?, reread, function] {
            for (input, value) in window(2).zip(&values) {
                assert_eq!(form.evaluate(&point(&input))?, Some(Int::from(*value)), "{form}");
            }
        }
        Ok(())
    });
}
