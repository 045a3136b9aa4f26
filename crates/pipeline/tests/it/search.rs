//! What the tuner's search chooses, what it reports, and where it leaves the source to run.

use std::fs;

use scoplab_pipeline::report::Scop;
use scoplab_pipeline::{Feature, Options, Session, TextTarget};

use crate::{session, session_with};

const PRODUCT: &str = "void f(int m, int n, int k, float alpha, float *a, float *b, float *c) {
  for (int i = 0; i < m; i++) for (int p = 0; p < k; p++) for (int j = 0; j < n; j++)
    c[i * n + j] += alpha * a[i * k + p] * b[p * n + j]; }";

fn benchmark(name: &str) -> String {
    let root = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/benchmarks");
    fs::read_to_string(format!("{root}/{name}.c")).unwrap()
}

fn deepest(session: &Session) -> Scop {
    session.analyze().scops.into_iter().max_by_key(|it| it.max_depth).unwrap()
}

fn size_tests(session: &Session) -> Vec<String> {
    let all = deepest(session).assumptions.into_iter();
    all.filter(|it| it.kind == "faster than as written").map(|it| it.condition).collect()
}

fn code(session: &Session, target: TextTarget) -> String {
    session.emit(target).text()
}

#[test]
fn a_product_with_one_row_runs_as_written() {
    let tests = size_tests(&session(PRODUCT));
    assert!(tests.iter().any(|it| it.starts_with("m > ")), "{tests:?}");
    let disable = vec![Feature::Versions];
    for options in
        [Options { force: true, ..Options::default() }, Options { disable, ..Options::default() }]
    {
        assert_eq!(size_tests(&session_with(PRODUCT, options)), [""; 0]);
    }
}

#[test]
fn time_tiles_wait_for_a_large_grid_but_not_for_many_steps() {
    let tests = size_tests(&session(&benchmark("classic/jacobi-2d")));
    let [only] = &tests[..] else { panic!("{tests:?}") };
    let least: i64 = only.strip_prefix("n > ").unwrap().parse().unwrap();
    assert!((64..400).contains(&least), "{only}");
}

#[test]
fn a_loop_that_only_gets_lanes_has_one_version() {
    let source = "void f(int n, float *a) { for (int i = 0; i < n; i++) a[i] *= 3; }";
    assert_eq!(size_tests(&session(source)), [""; 0]);
}

#[test]
fn the_report_has_the_source_and_the_runners_up() {
    let estimates = deepest(&session(PRODUCT)).scheduling.unwrap().estimates;
    let [new, written, first, second, third] = &estimates[..] else { panic!("{estimates:#?}") };
    assert_eq!(written.candidate, "the loops as written");
    assert!(new.chosen && !written.chosen && new.cycles < written.cycles);
    assert!(first.chosen && first.candidate.contains("pack b"), "{first:?}");
    assert!(!second.chosen && first.cycles <= second.cycles && second.cycles <= third.cycles);
}

#[test]
fn auto_gives_the_optimizer_s_code() {
    for source in [PRODUCT.into(), benchmark("classic/seidel-2d"), benchmark("ways/product-tiles")]
    {
        let scripted =
            session_with(&source, Options { script: Some("auto".into()), ..Options::default() });
        assert_eq!(code(&scripted, TextTarget::X86), code(&session(&source), TextTarget::X86));
    }
}

#[test]
fn five_ways_to_write_a_kernel_get_one_register_tile() {
    for kernel in ["product", "dense", "matvec", "filter", "blur"] {
        let tile = |way: &str| {
            let scop = deepest(&session(&benchmark(&format!("ways/{kernel}-{way}"))));
            let mut actions = scop.scheduling.unwrap().decisions.into_iter().map(|it| it.action);
            actions.find(|it| it.ends_with("for registers")).expect(way)
        };
        for way in ["order", "scalar", "helper", "tiles"] {
            assert_eq!(tile(way), tile("flat"), "{kernel}-{way}");
        }
    }
}

#[test]
fn a_constant_factor_is_applied_while_packing() {
    let text = code(&session(PRODUCT), TextTarget::C);
    let (optimized, _) = text.split_once("The loops as written").unwrap();
    let products = Vec::from_iter(optimized.lines().filter(|it| it.contains("alpha *")));
    assert!(
        !products.is_empty()
            && products.iter().all(|it| it.contains("a_packed") && !it.contains("+="))
    );
}

#[test]
fn all_buffers_of_the_assembly_lie_in_one_block() {
    let assembly = code(&session(&benchmark("classic/3mm")), TextTarget::X86);
    assert_eq!(
        assembly.lines().filter(|it| it.contains("call") && it.contains("malloc")).count(),
        1
    );
}

#[test]
fn the_temporaries_of_sweeps_in_a_time_loop_hold_a_strip() {
    let text = code(&session(&benchmark("classic/adi")), TextTarget::C);
    let sizes = Vec::from_iter(text.lines().filter(|it| it.contains("malloc(")));
    assert!(sizes.len() >= 4 && sizes.iter().all(|it| !it.contains("length_2")), "{sizes:#?}");
}

#[test]
fn rows_of_bytes_are_multiplied_in_pairs_and_share_their_loads() {
    let source = "void f(int m, int n, const signed char *w, const signed char *x, int *y) {
      for (int i = 0; i < m; i++) { int s = 0; for (int j = 0; j < n; j++) s += w[i * n + j] * x[j]; y[i] = s; } }";
    let session = session(source);
    assert!(deepest(&session).transformations.iter().any(|it| it == "unroll-and-jam"));
    assert!(code(&session, TextTarget::X86).contains("vpmaddwd"));
}

#[test]
fn sums_whose_order_must_stay_share_a_loop() {
    let source = "#include <math.h>
      static float sum(int n, float *a) { float s = 0; for (int i = 0; i < n; i++) s += a[i]; return s; }
      float f(int n, float *a, float *b) { return sum(n, a) / sqrtf(sum(n, b)); }";
    let scops = session(source).analyze().scops;
    assert_eq!(scops.iter().find(|it| it.function == "f").unwrap().transformations, ["fuse"]);
}

#[test]
fn the_statements_of_a_periodic_body_share_their_interior() {
    let source = "void f(int n, float u[n][n], float a[n][n], float b[n][n]) {
      for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) {
        a[i][j] = u[(i + 1) % n][j] - u[i][j];
        b[i][j] = u[i][(j + 1) % n] - u[i][j];
      } }";
    let session = session(source);
    assert!(deepest(&session).transformations.contains(&"vectorize".into()));
    assert_eq!(size_tests(&session), [""; 0]);
}
