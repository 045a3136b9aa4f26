//! Classical nests, as models. Arrays whose names start with `t` are temporaries.

use scoplab_polyhedral::model::Model;
use scoplab_polyhedral::notation::StatementText;

/// Each statement is its tuple and constraints, its position, its write and its reads.
pub fn model(statements: &[(&str, &[usize], &str, &[&str])]) -> Model {
    let domains: Vec<String> = statements.iter().map(|s| format!("[n] -> {{ {} }}", s.0)).collect();
    let texts = statements.iter().zip(&domains).map(|((_, position, write, reads), domain)| {
        StatementText { domain, position, reads, writes: std::slice::from_ref(write) }
    });
    let mut model = Model::from_text(&texts.collect::<Vec<_>>()).unwrap();
    for array in model.arrays.iter_mut().filter(|array| array.name.starts_with('t')) {
        (array.temporary, array.live_out) = (true, false);
    }
    for statement in &mut model.statements {
        statement.work.operations = statement.accesses.len().saturating_sub(2).max(1) as u32;
    }
    model
}

pub fn product() -> Model {
    model(&[
        ("S0[i, j] : 0 <= i, j < n", &[0, 0, 0], "C[i, j]", &[]),
        (
            "S1[i, j, k] : 0 <= i, j, k < n",
            &[0, 0, 1, 0],
            "C[i, j]",
            &["C[i, j]", "A[i, k]", "B[k, j]"],
        ),
    ])
}

pub fn contraction() -> Model {
    let domain = "S0[i, j, k, l] : 0 <= i, j, l < n and 0 <= k < 2";
    model(&[(domain, &[0, 0, 0, 0, 0], "C[i, j]", &["C[i, j]", "A[i, k, l]", "B[l, k, j]"])])
}

pub fn lu() -> Model {
    let update: &[&str] = &["A[i, j]", "A[i, k]", "A[k, j]"];
    model(&[
        ("S0[i, j, k] : 0 <= k < j < i < n", &[0, 0, 0, 0], "A[i, j]", update),
        ("S1[i, j] : 0 <= j < i < n", &[0, 0, 1], "A[i, j]", &["A[i, j]", "A[j, j]"]),
        ("S2[i, j, k] : 0 <= k < i <= j < n", &[0, 1, 0, 0], "A[i, j]", update),
    ])
}

pub fn cholesky() -> Model {
    model(&[
        (
            "S0[i, j, k] : 0 <= k < j < i < n",
            &[0, 0, 0, 0],
            "A[i, j]",
            &["A[i, j]", "A[i, k]", "A[j, k]"],
        ),
        ("S1[i, j] : 0 <= j < i < n", &[0, 0, 1], "A[i, j]", &["A[i, j]", "A[j, j]"]),
        ("S2[i, k] : 0 <= k < i < n", &[0, 1, 0], "A[i, i]", &["A[i, i]", "A[i, k]"]),
        ("S3[i] : 0 <= i < n", &[0, 2], "A[i, i]", &["A[i, i]"]),
    ])
}

pub fn triangular_product() -> Model {
    let domain = "S0[i, j, k] : 0 <= i < k < n and 0 <= j < n";
    model(&[(domain, &[0, 0, 0, 0], "B[i, j]", &["B[i, j]", "A[k, i]", "B[k, j]"])])
}

pub fn jacobi() -> Model {
    let inside = "[t, i, j] : 0 <= t < 5 + n - 20 and 0 < i, j < n - 1";
    model(&[
        (
            &format!("S0{inside}"),
            &[0, 0, 0, 0],
            "B[i, j]",
            &["A[i - 1, j]", "A[i, j - 1]", "A[i, j + 1]", "A[i + 1, j]"],
        ),
        (
            &format!("S1{inside}"),
            &[0, 1, 0, 0],
            "A[i, j]",
            &["B[i - 1, j]", "B[i, j - 1]", "B[i, j + 1]", "B[i + 1, j]"],
        ),
    ])
}

pub fn seidel() -> Model {
    let reads = &["A[i - 1, j + 1]", "A[i, j - 1]", "A[i, j]", "A[i, j + 1]", "A[i + 1, j - 1]"];
    let mut model = model(&[(
        "S0[t, i, j] : 0 <= t < 3 and 0 < i, j < n - 1",
        &[0, 0, 0, 0],
        "A[i, j]",
        reads,
    )]);
    model.statements[0].work.slow_operations = 1;
    model
}

/// Products with a matrix and with its transpose, in one pass.
pub fn two_products_with_vectors() -> Model {
    model(&[
        ("S0[i, j] : 0 <= i, j < n", &[0, 0, 0], "s[j]", &["s[j]", "r[i]", "A[i, j]"]),
        ("S1[i, j] : 0 <= i, j < n", &[0, 0, 1], "q[i]", &["q[i]", "A[i, j]", "p[j]"]),
    ])
}

pub fn normal_equations() -> Model {
    model(&[
        ("S0[i] : 0 <= i < n", &[0, 0], "t[i]", &[]),
        ("S1[i, j] : 0 <= i, j < n", &[0, 1, 0], "t[i]", &["t[i]", "A[i, j]", "x[j]"]),
        ("S2[i, j] : 0 <= i, j < n", &[0, 2, 0], "y[j]", &["y[j]", "A[i, j]", "t[i]"]),
    ])
}

pub fn substitution() -> Model {
    model(&[
        ("S0[i, j] : 0 <= j < i < n", &[0, 0, 0], "x[i]", &["x[i]", "L[i, j]", "x[j]"]),
        ("S1[i] : 0 <= i < n", &[0, 1], "x[i]", &["x[i]", "L[i, i]"]),
    ])
}

pub fn padded_convolution() -> Model {
    let domain =
        "S0[y, x, r, s] : 0 <= y, x < n and -1 <= r, s <= 1 and 0 <= y + r < n and 0 <= x + s < n";
    model(&[(domain, &[0, 0, 0, 0, 0], "O[y, x]", &["O[y, x]", "I[y + r, x + s]", "W[r, s]"])])
}

/// All pairs of particles, with a temporary for each pair.
pub fn forces() -> Model {
    model(&[
        ("S0[i, j] : 0 <= i, j < n", &[0, 0, 0], "t[i, j]", &["x[i]", "x[j]"]),
        ("S1[i, j] : 0 <= i, j < n", &[0, 0, 1], "f[i]", &["f[i]", "t[i, j]", "m[j]"]),
    ])
}

pub fn transposition() -> Model {
    model(&[("S0[i, j] : 0 <= i, j < n", &[0, 0, 0], "B[j, i]", &["A[i, j]"])])
}

pub fn column_sums() -> Model {
    model(&[(
        "S0[j, i] : 0 <= j < n and 0 < i < n",
        &[0, 0, 0],
        "A[i, j]",
        &["A[i - 1, j]", "B[i, j]"],
    )])
}

pub fn recurrence() -> Model {
    model(&[("S0[i] : 0 < i < n", &[0, 0], "A[i]", &["A[i - 1]", "B[i]"])])
}

/// A product whose sums are kept in a temporary, and then added in.
pub fn product_through_temporary() -> Model {
    model(&[
        ("S0[i, j] : 0 <= i, j < n", &[0, 0, 0], "t[i, j]", &[]),
        (
            "S1[i, j, k] : 0 <= k < i < n and 0 <= j < n",
            &[0, 0, 1, 0],
            "t[i, j]",
            &["t[i, j]", "A[i, k]", "B[k, j]"],
        ),
        ("S2[i, j] : 0 <= i, j < n", &[0, 0, 2], "C[i, j]", &["C[i, j]", "t[i, j]"]),
    ])
}

pub fn shift_down() -> Model {
    model(&[("S0[i] : 0 <= i < n", &[0, 0], "A[i]", &["A[i]", "A[i + 1]"])])
}

pub fn blur_of_three_channels() -> Model {
    let domain = "S0[y, x, c] : 0 <= y < n and 0 < x < n and 0 <= c < 3";
    let mut model =
        model(&[(domain, &[0, 0, 0, 0], "O[y, x, c]", &["I[y, x - 1, c]", "I[y, x, c]"])]);
    for array in &mut model.arrays {
        array.extents[2] = Some(scoplab_presburger::Aff::constant(3));
    }
    model
}

pub fn short_filter() -> Model {
    model(&[
        ("S0[x] : 0 <= x < n", &[0, 0], "O[x]", &[]),
        ("S1[x, s] : 0 <= x < n and 0 <= s < 5", &[0, 1, 0], "O[x]", &["O[x]", "I[x + s]", "W[s]"]),
    ])
}

/// Down the columns and up again, as in a tridiagonal solver.
pub fn sweeps() -> Model {
    model(&[
        ("S0[i] : 0 <= i < n", &[0, 0], "t[0, i]", &[]),
        ("S1[i, j] : 0 <= i < n and 0 < j < n", &[0, 1, 0], "t[j, i]", &["t[j - 1, i]", "A[j, i]"]),
        (
            "S2[i, j] : 0 <= i < n and 0 < j < n",
            &[0, 2, 0],
            "B[n - j, i]",
            &["B[n - j + 1, i]", "t[n - j, i]"],
        ),
    ])
}
