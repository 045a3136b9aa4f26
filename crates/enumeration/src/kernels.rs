//! Classic loop nests, in the notation of [`super::nest`].

pub const SKEWED: &[&str] =
    &["0 0 0 | [i, j] : 1 <= i < n and 0 <= j < n - 1 | A[i,j] = A[i-1,j+1]"];

pub const GEMM: &[&str] = &[
    "0 0 0 | [i, j] : 0 <= i, j < n | C[i,j] = C[i,j]",
    "0 1 0 0 | [i, k, j] : 0 <= i, k, j < n | C[i,j] = C[i,j] A[i,k] B[k,j]",
];

pub const TWO_PRODUCTS: &[&str] = &[
    "0 0 0 0 | [i, j, k] : 0 <= i, j, k < n | T[i,j] = T[i,j] A[i,k] B[k,j]",
    "1 0 0 0 | [i, j, k] : 0 <= i, j, k < n | D[i,j] = D[i,j] T[i,k] C[k,j]",
];

pub const MVT: &[&str] = &[
    "0 0 0 | [i, j] : 0 <= i, j < n | X[i] = X[i] A[i,j] Y[j]",
    "1 0 0 | [i, j] : 0 <= i, j < n | Z[i] = Z[i] A[j,i] W[j]",
];

pub const JACOBI_1D: &[&str] = &[
    "0 0 0 | [t, i] : 0 <= t < n and 1 <= i < n - 1 | B[i] = A[i-1] A[i] A[i+1]",
    "0 1 0 | [t, i] : 0 <= t < n and 1 <= i < n - 1 | A[i] = B[i-1] B[i] B[i+1]",
];

pub const JACOBI_2D: &[&str] = &[
    "0 0 0 0 | [t, i, j] : 0 <= t < n and 1 <= i, j < n - 1 \
     | B[i,j] = A[i-1,j] A[i+1,j] A[i,j-1] A[i,j+1]",
    "0 1 0 0 | [t, i, j] : 0 <= t < n and 1 <= i, j < n - 1 \
     | A[i,j] = B[i-1,j] B[i+1,j] B[i,j-1] B[i,j+1]",
];

pub const SEIDEL: &[&str] = &["0 0 0 0 | [t, i, j] : 0 <= t < n and 1 <= i, j < n - 1 \
     | A[i,j] = A[i-1,j-1] A[i-1,j+1] A[i,j-1] A[i,j+1] A[i+1,j-1] A[i+1,j+1]"];

pub const LU: &[&str] = &[
    "0 0 0 0 | [i, j, k] : 0 <= k < j < i < n | A[i,j] = A[i,j] A[i,k] A[k,j]",
    "0 0 1 | [i, j] : 0 <= j < i < n | A[i,j] = A[i,j] A[j,j]",
    "0 1 0 0 | [i, j, k] : 0 <= k < i <= j < n | A[i,j] = A[i,j] A[i,k] A[k,j]",
];

pub const FLOYD_WARSHALL: &[&str] =
    &["0 0 0 0 | [k, i, j] : 0 <= k, i, j < n | P[i,j] = P[i,j] P[i,k] P[k,j]"];

/// Rows count up here: element `(i, j)` stands for the interval from `n - i` to `j`.
pub const INTERVALS: &[&str] = &[
    "0 0 0 | [i, j] : 1 <= i <= n and n - i < j < n | P[n-i,j] = P[n-i,j] P[n-i,j-1]",
    "0 0 1 0 | [i, j, k] : 1 <= i <= n and n - i < k < j < n \
     | P[n-i,j] = P[n-i,j] P[n-i,k] P[k+1,j]",
];

/// A scalar that every iteration writes before it reads it.
pub const TEMPORARY: &[&str] = &[
    "0 0 0 | [i, j] : 0 <= i, j < n | t[] = A[i,j]",
    "0 0 1 | [i, j] : 0 <= i, j < n | B[i,j] = t[]",
];

pub const TWO_LOOPS: &[&str] =
    &["0 0 | [i] : 0 <= i < n | B[i] = A[i]", "1 0 | [i] : 0 <= i < n - 1 | C[i] = B[i] B[i+1]"];
