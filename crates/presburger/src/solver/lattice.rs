//! Changes of variables that keep the integer points.

use crate::row::Row;
use crate::{Int, Result, budget};

/// Runs Euclid's algorithm on some columns of a row until one is left, and returns that one. Each
/// step is a [`Row::shear`], which the caller must apply to all its other rows.
pub(crate) fn isolate(
    row: &mut Row,
    may_change: impl Fn(usize) -> bool,
    mut shear: impl FnMut(usize, &Row),
) -> Option<usize> {
    loop {
        let candidates = || row.variables().rev().filter(|&column| may_change(column));
        let least = candidates().min_by_key(|&column| row.get(column).abs())?;
        let (size, sign) = (row.get(least).abs(), i64::from(row.sign(least)));
        let mut offset = Row::ZERO;
        for column in candidates().filter(|&column| column != least) {
            offset.set(column, row.get(column).round_div(&size) * -sign);
        }
        if offset.is_zero() {
            return Some(least);
        }
        budget::charge(20);
        row.shear(least, &offset);
        shear(least, &offset);
    }
}

/// Makes independent vectors short by the method of Lenstra, Lenstra and Lovász, in integers only
/// (de Weger, "Solving exponential Diophantine equations using lattice basis reduction").
pub(crate) fn reduce_basis(basis: &mut [Row]) -> Result<()> {
    let count = basis.len();
    // `volumes[k]` is the Gram determinant of the first `k` vectors, and `shares[k][j]` is
    // `volumes[j + 1]` times the Gram-Schmidt coefficient of vector `k` along vector `j`.
    let mut volumes = vec![Int::ONE];
    let mut shares: Vec<Vec<Int>> = Vec::new();
    for k in 0..count {
        budget::spend((count * count) as u64)?;
        let mut own: Vec<Int> = Vec::new();
        for j in 0..=k {
            let theirs = shares.get(j).unwrap_or(&own);
            let project = |product: Int, i: usize| {
                (product * &volumes[i + 1] - &own[i] * &theirs[i]).floor_div(&volumes[i])
            };
            own.push((0..j).fold(basis[k].dot(&basis[j]), project));
        }
        volumes.extend(own.pop());
        shares.push(own);
    }
    let mut k = 1;
    while k < count {
        budget::spend((count * count) as u64)?;
        for j in (0..k).rev() {
            let multiple = shares[k][j].round_div(&volumes[j + 1]);
            let other = basis[j].clone();
            basis[k].add_multiple(&-&multiple, &other);
            let (earlier, later) = shares.split_at_mut(k);
            for (own, theirs) in later[0].iter_mut().zip(earlier[j].iter().chain([&volumes[j + 1]]))
            {
                *own = &*own - &multiple * theirs;
            }
        }
        let share = shares[k][k - 1].clone();
        let swapped = (&volumes[k - 1] * &volumes[k + 1] + &share * &share).floor_div(&volumes[k]);
        if &swapped * 4 >= &volumes[k] * 3 {
            k += 1;
            continue;
        }
        basis.swap(k - 1, k);
        let (earlier, later) = shares.split_at_mut(k);
        earlier[k - 1].swap_with_slice(&mut later[0][..k - 1]);
        for row in &mut shares[k + 1..] {
            let old = row[k].clone();
            row[k] = (&volumes[k + 1] * &row[k - 1] - &share * &old).floor_div(&volumes[k]);
            row[k - 1] = (&swapped * old + &share * &row[k]).floor_div(&volumes[k + 1]);
        }
        volumes[k] = swapped;
        k = (k - 1).max(1);
    }
    Ok(())
}
