//! Row pointers, swapped buffers, copies and their kin: the order that they get, and their checks.

use scoplab_interpreter::{Limits, output_of};
use scoplab_pipeline::report::ComparisonOutcome;
use scoplab_pipeline::{Options, TextTarget};

use crate::{session, session_with};

const HEAD: &str = "#include <string.h>
    #define SWEEP(to, from, AT) for (int i = 1; i < n - 1; i++) for (int j = 1; j < m - 1; j++) \\
      AT(to, i, j) = AT(from, i - 1, j) + AT(from, i + 1, j) + AT(from, i, j - 1) + AT(from, i, j + 1);
    #define ROWS(a, i, j) a[i][j]
    #define FLAT(a, i, j) a[(i) * m + j]
    #define GRID(a, i, j) a->data[(i) * a->width + j]
    struct grid { int width; float *data; };
    struct state { float *old, *new; };
    static const int down[] = {-1, 1, 0, 0}, across[] = {0, 0, -1, 1};\n";

fn kernel(parameters: &str, body: &str) -> String {
    format!("{HEAD}void f(int steps, int n, int m, {parameters}) {{\n{body}\n}}")
}

/// Those of the first SCoP, which must hold every loop.
fn transformations(source: &str) -> Vec<String> {
    let mut analysis = session(source).analyze();
    assert!(analysis.rejections.is_empty(), "{source}: {:?}", analysis.rejections);
    analysis.scops.remove(0).transformations
}

fn in_time(parameters: &str, step: &str) -> Vec<String> {
    transformations(&kernel(parameters, &format!("for (int t = 0; t < steps; t++) {{ {step} }}")))
}

#[test]
fn a_stencil_with_a_copy_gets_the_order_of_the_textbook() {
    let shaped = "float A[n][m], float B[n][m]";
    let copy = "for (int i = 0; i < n; i++) for (int j = 0; j < m; j++) A[i][j] = B[i][j];";
    let textbook = in_time(shaped, &format!("SWEEP(B, A, ROWS) {copy}"));
    assert!(
        ["skew", "fuse", "tile", "vectorize"].iter().all(|it| textbook.contains(&it.to_string()))
    );
    for (parameters, step) in [
        ("float *A, float *B", "SWEEP(B, A, FLAT) memcpy(A, B, n * m * sizeof *A);"),
        ("float *A, float *B", "SWEEP(B, A, FLAT) for (int k = 0; k < m * n; k++) A[k] = B[k];"),
        (
            "float **A, float **B",
            "SWEEP(B, A, ROWS) for (int i = 0; i < n; i++) memmove(A[i], B[i], 4 * m);",
        ),
        (
            "struct grid *A, struct grid *B",
            "SWEEP(B, A, GRID) memcpy(A->data, B->data, sizeof(float) * n * A->width);",
        ),
    ] {
        assert_eq!(in_time(parameters, step), textbook, "{step}");
    }
}

#[test]
fn swapped_buffers_get_the_order_of_an_array_with_two_planes() {
    let textbook = in_time("float A[2][n][m]", "SWEEP(A[(t + 1) % 2], A[t % 2], ROWS)");
    assert_eq!(textbook, ["skew", "tile", "vectorize"]);
    let neighbors = "for (int i = 1; i < n - 1; i++) for (int j = 1; j < m - 1; j++) {
        float sum = 0; for (int d = 0; d < 4; d++) sum += A[i + down[d]][j + across[d]]; B[i][j] = sum; }
        float **x = A; A = B; B = x;";
    for (parameters, step) in [
        ("float *A, float *B", "SWEEP(B, A, FLAT) float *x = A; A = B; B = x;"),
        ("float *A, float *B", "float *a = t & 1 ? B : A, *b = t & 1 ? A : B; SWEEP(b, a, FLAT)"),
        ("float **A, float **B", neighbors),
        ("struct grid *A, struct grid *B", "SWEEP(B, A, GRID) struct grid *x = A; A = B; B = x;"),
        (
            "struct grid *A, struct grid *B",
            "SWEEP(B, A, GRID) float *x = A->data; A->data = B->data; B->data = x;",
        ),
        (
            "struct state *s",
            "SWEEP(s->new, s->old, FLAT) float *x = s->old; s->old = s->new; s->new = x;",
        ),
    ] {
        assert_eq!(in_time(parameters, step), textbook, "{step}");
    }
}

#[test]
fn a_product_on_row_pointers_gets_the_order_of_one_on_arrays() {
    let product = "for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) for (int k = 0; k < n; k++) C[i][j] += A[i][k] * B[k][j];";
    let shaped =
        transformations(&kernel("double A[n][n], double B[n][n], double C[n][n]", product));
    assert!(shaped.contains(&"pack".into()));
    assert_eq!(transformations(&kernel("double **A, double **B, double **C", product)), shaped);
}

#[test]
fn columns_are_turned_into_rows_whatever_selects_the_row() {
    for rows in [
        "for (int i = 0; i < n; i++) B[i * m + j] += A[pick[i] * m + j];",
        "for (int i = 0; i < n; i += steps) B[i * m + j] += A[i * m + j];",
        "for (int i = 0; i < n; i++) { float sum = 0;
           for (int k = start[i]; k < start[i + 1]; k++) sum += A[pick[k] * m + j];
           B[i * m + j] = sum; }",
    ] {
        let source = kernel(
            "float *A, float *B, int *pick, int *start",
            &format!("for (int j = 0; j < m; j++) {rows}"),
        );
        let found = &session(&source).analyze().scops[0].transformations;
        assert!(
            found.contains(&"interchange".into()) && found.contains(&"vectorize".into()),
            "{rows}: {found:?}"
        );
    }
}

#[test]
fn sparse_rows_are_shared_among_threads() {
    let body = "for (int i = 0; i < n; i++) { float sum = 0;
        for (int k = start[i]; k < start[i + 1]; k++) sum += value[k] * x[column[k]];
        y[i] = sum; }";
    let source = kernel("int *start, int *column, float *value, float *x, float *restrict y", body);
    let threaded = session_with(&source, Options { threads: true, ..Options::default() });
    assert_eq!(threaded.analyze().scops[0].transformations, ["parallelize"]);
}

/// Whether the new loops run on a table of `n` shuffled rows, once some statements have changed it.
fn passes_the_check(n: usize, last_column: &str, change: &str) -> bool {
    let source = format!(
        "enum {{ n = {n} }};
         void f(int size, unsigned **A) {{
           for (int j = 0; j < size; j++) for (int i = 1; i < size; i++) if (j <= {last_column}) A[i][j] += A[i - 1][j];
         }}
         int main(void) {{
           static unsigned block[n * n], *A[n];
           for (int k = 0; k < n * n; k++) block[k] = k;
           for (int i = 0; i < n; i++) A[i] = block + i * 7 % n * n;
           {change}
           f(n, A);
         }}"
    );
    let options = Options { only_functions: Some("^f$".into()), ..Options::default() };
    let parameters = [("size".into(), 3.0)];
    let main = session_with(&source, options)
        .check(&parameters, Limits::default())
        .functions
        .pop()
        .unwrap();
    assert_eq!(
        (main.function.as_str(), main.outcome),
        ("main", ComparisonOutcome::Identical),
        "{}",
        main.message
    );
    !main.message.contains("chose the original loops")
}

#[test]
fn the_check_passes_exactly_where_the_rows_lie_apart() {
    assert!(passes_the_check(100, "size", ""));
    assert!(!passes_the_check(100, "size", "A[31] = A[77];"));
    assert!(!passes_the_check(100, "size", "A[31]++;"));
    assert!(!passes_the_check(100, "size", "A[31]--;"));
    // Row `i` is read up to column `i + 1`.
    let triangle = |extra: usize| {
        format!("for (int i = 0, k = 0; i < n; k += i + {extra}, i++) A[i] = block + k;")
    };
    assert!(passes_the_check(100, "i", &triangle(2)));
    assert!(!passes_the_check(100, "i", &triangle(1)));
    assert!(!passes_the_check(10, "size", ""), "sorting so few rows does not pay");
}

#[test]
fn generated_inputs_have_sizes_in_structs_and_sparse_rows_that_rise() {
    let source = "struct sparse { int rows, columns, *start, *column; float *value; };
        void f(struct sparse *a, float **x, float **y) {
          for (int j = 0; j < a->columns; j++) for (int i = 0; i < a->rows; i++)
            for (int k = a->start[i]; k < a->start[i + 1]; k++) y[i][j] += a->value[k];
        }";
    let session = session(source);
    let workload = session.driver(&Default::default());
    let sizes: Vec<&str> = workload.workload.sizes.iter().map(|it| it.name.as_str()).collect();
    assert_eq!(sizes, ["columns", "rows"]);
    assert!(workload.workload.sizes.iter().all(|it| it.value > 100.0));
    assert!(workload.text.unwrap().contains("i2 * 8;"));
}

#[test]
fn long_copies_and_zeros_are_left_to_the_library() {
    let source = "#include <stdio.h>
        void f(long n, long *A, long *B, long *C) {
          for (long i = 1; i < n; i++) A[i] = B[i - 1];
          puts(\"\");
          for (long i = 1; i < n; i++) C[i] = 0;
        }
        int main(void) {
          enum { n = 140000 };
          static long A[n + 1], B[n + 1], C[n + 1];
          B[0] = 1, B[n - 2] = 2, B[n - 1] = 3, C[0] = C[1] = C[n - 1] = C[n] = 4;
          f(n, A, B, C);
          printf(\"%ld%ld%ld%ld %ld%ld%ld%ld\", A[0], A[1], A[n - 1], A[n], C[0], C[1], C[n - 1], C[n]);
        }";
    let session =
        session_with(source, Options { only_functions: Some("^f$".into()), ..Options::default() });
    let lines = session.emit(TextTarget::C).lines;
    assert!(
        ["memcpy(", "memset("].iter().all(|call| lines.iter().any(|line| line.text.contains(call)))
    );
    assert_eq!(output_of(session.optimized_program()), "\n0120 4004");
}
