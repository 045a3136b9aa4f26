//! Sizes and array lengths for runs that are too long to interpret.

use scoplab_frontend::program_of;
use scoplab_interpreter::Fault;
use scoplab_interpreter::inputs::{Goal, Inputs};

fn inputs_of(source: &str, given: &[(String, f64)]) -> Result<Inputs, Fault> {
    let program = program_of(source);
    let goal = Goal { steps: 2_000_000_000, bytes: 8_000_000 };
    Inputs::for_goal(&program, program.function_named("f").unwrap(), given, goal)
}

/// The first size, and the length of each block.
fn sized(source: &str, given: &[(String, f64)]) -> (u64, Vec<u64>) {
    let Inputs { settings, blocks, .. } = inputs_of(source, given).unwrap();
    (settings[0].value as u64, blocks.iter().map(|block| block.length).collect())
}

#[test]
fn flat_arrays_are_as_long_as_the_loops_need() {
    let source = "void f(int n, float *C, float *A) {
        for (int i = 0; i < n; i++) for (int j = n - 1; j >= 0; j--) for (int k = 0; k <= i; k += 2)
          C[i * n + j] += A[2 * i * n + j]; }";
    let (n, lengths) = sized(source, &[]);
    assert!((400..900).contains(&n), "{n}");
    assert_eq!(lengths, [n * n + 64, 2 * n * n - n + 64]);
    assert_eq!(sized(source, &[("n".into(), 1000.0)]), (1000, vec![1_000_064, 1_999_064]));
}

#[test]
fn memory_and_declared_extents_bound_the_size() {
    let (n, _) = sized("void f(int n, double A[n]) { for (int i = 0; i < n; i++) A[i] = 1; }", &[]);
    assert!((990_000..=1_000_000).contains(&n), "{n}");
    let fixed = "double A[777]; void f(int n) { for (int i = 0; i < n; i++) A[i] = 1; }";
    assert_eq!(sized(fixed, &[]), (777, vec![777]));
}

#[test]
fn walking_pointers_and_row_pointers_are_followed_to_the_end() {
    let given = [("n".into(), 100.0)];
    let walk = "void f(int n, int *p) { for (int i = 0; i < n; i++) *p++ = i; }";
    assert_eq!(sized(walk, &given).1, [164]);
    let rows = "void f(int n, int **A) { for (int i = 0; i < n; i++) A[i][n - 1] = i; }";
    assert_eq!(sized(rows, &given).1, [100; 101]);
}

#[test]
fn a_first_index_stays_low_so_that_the_loop_runs() {
    let source = "void f(unsigned first, unsigned last, int *A) {
        for (unsigned i = first; i <= last; i++) A[i] = 7; }";
    let (first, lengths) = sized(source, &[]);
    assert!(first == 2 && lengths[0] > 1_000_000, "{first}, {lengths:?}");
}

#[test]
fn a_size_beyond_the_memory_is_refused_without_a_whole_run() {
    let refusal = |body: &str, n: f64| {
        let source = format!("double G[777]; void f(int n, double *a, double **R) {{ {body} }}");
        inputs_of(&source, &[("n".into(), n)]).unwrap_err().diagnostic.message
    };
    let square = "for (long j = 0; j < n; j++) for (long i = 0; i < n; i++) a[i * n + j] = 1;";
    for (body, n) in [
        ("for (int i = 0; i < n; i++) a[i] += 1;", 2e9),
        ("for (int i = 0; i < n; i++) a[i] += 1;", 3e8),
        ("for (int i = n - 1; i >= 0; i--) a[i] += G[0];", 2e9),
        (square, 1e5),
        ("for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) R[i][j] = 1;", 2e9),
    ] {
        assert_eq!(refusal(body, n), "at these sizes the arrays pass the memory limit of 2048 MiB");
    }
    let overrun = refusal("for (int i = 0; i < n; i++) G[i] = a[i];", 2e9);
    assert!(overrun.contains("out of bounds"), "{overrun}");
}
