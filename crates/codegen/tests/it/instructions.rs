//! What the hot loops are made of, where only marked loops get lanes.

use scoplab_codegen::x86::{Line, Syntax};
use scoplab_codegen::{Cpu, Effort, FloatMode};

use crate::support::{listing, listing_with};

/// The instructions of the first loop that holds no other and is no remainder.
fn hot_loop(source: &str, cpu: Cpu, float_mode: FloatMode) -> Vec<String> {
    let effort = Effort { vectorizes: false, ..Effort::FULL };
    let lines = listing_with(source, cpu, float_mode, Syntax::Att, effort).lines;
    let is_remainder = |end: usize| {
        let heading = lines[..=end].iter().rfind(|line| line.text.contains("# loop"));
        heading.is_some_and(|line| line.text.ends_with("remainder"))
    };
    let is_end = |&end: &usize| lines[end + 1].loop_depth < lines[end].loop_depth;
    let end = (0..lines.len() - 1).filter(is_end).find(|&end| !is_remainder(end)).unwrap();
    let inside =
        lines[..=end].iter().rev().take_while(|line| line.loop_depth == lines[end].loop_depth);
    let text = |line: &Line| line.text.split_whitespace().collect::<Vec<_>>().join(" ");
    inside
        .filter(|line| line.explanation.is_some())
        .map(text)
        .collect::<Vec<_>>()
        .into_iter()
        .rev()
        .collect()
}

fn mnemonics(instructions: &[String]) -> Vec<&str> {
    instructions.iter().filter_map(|text| text.split(' ').next()).collect()
}

fn marked(parameters: &str, lanes: u32, body: &str) -> String {
    format!(
        "#include <math.h>\nvoid f(long n, {parameters}) {{\n#pragma omp lanes({lanes})\nfor (long i = 0; i < n; i++) {body} }}"
    )
}

#[test]
fn a_register_tile_is_loads_broadcasts_and_fused_products() {
    for (cpu, rows, vectors, lanes) in [(Cpu::Avx2, 6, 2, 8), (Cpu::Avx512, 6, 4, 32)] {
        let rows_of = |body: &str| {
            format!("\n#pragma omp unroll({rows})\nfor (long r = 0; r < {rows}; r++) {body}")
        };
        let body = format!(
            "{{ double sum[{rows}]; {} for (long k = 0; k < n; k++) {} {} }}",
            rows_of("sum[r] = c[r][i];"),
            rows_of("sum[r] += a[r][k] * b[k][i];"),
            rows_of("c[r][i] = sum[r];"),
        );
        let source = marked("double a[n][n], double b[n][n], double c[n][n]", lanes, &body);
        let instructions = hot_loop(&source, cpu, FloatMode::Contract);
        let count = |name| mnemonics(&instructions).into_iter().filter(|&it| it == name).count();
        let counts = ["vfmadd231pd", "vbroadcastsd", "vmovupd", "addq"].map(count);
        assert_eq!(counts, [rows * vectors, rows, vectors, 2], "{instructions:#?}");
        assert_eq!(instructions.len(), counts.iter().sum::<usize>() + 2, "{instructions:#?}");
    }
}

#[test]
fn a_stencil_has_one_index() {
    let source =
        marked("double a[n][n], double *b", 4, "b[i] = a[0][i + 1] + a[1][i] + a[2][i + 1];");
    let instructions = hot_loop(&source, Cpu::Avx2, FloatMode::Strict);
    assert_eq!(
        mnemonics(&instructions),
        ["vmovupd", "vaddpd", "vaddpd", "vmovupd", "addq", "cmpq", "jl"]
    );
}

#[test]
fn each_operation_gets_its_vector_instruction() {
    let cases = [
        (Cpu::Sse2, "x[i] = sqrtf(x[i]);", "sqrtps"),
        (Cpu::Sse2, "d[i] = x[i];", "cvtps2pd"),
        (Cpu::Avx2, "k[i] = k[i] < k[i + 1] ? k[i] : k[i + 1];", "vpminsd"),
        (Cpu::Avx2, "k[i] /= 10;", "vpmuldq"),
        (Cpu::Avx2, "k[i] = b[i];", "vpmovzxbd"),
        (Cpu::Avx2, "x[i] = x[i] > 0 ? x[i] * 3 : 1;", "vblendvps"),
        (Cpu::Avx2, "if (x[i] > 0) d[i] = 1;", "vmaskmovpd"),
        (Cpu::Avx2, "for (long j = 0; j < n; j++) d[i] += m[i][j];", "vunpckhpd"),
        (Cpu::Avx512, "if (x[i] > 0) k[i] = 1;", "{%k1}"),
        (Cpu::Avx512, "b[i] = k[i];", "vpmovdb"),
        (Cpu::Sse2, "if (x[i] > 0) k[i] = 1; else k[i] = 2;", "cmpltps"),
        (Cpu::Avx2, "x[i] = b[3 * i];", "vpshufb"),
        (Cpu::Avx2, "x[i] = k[3 * i];", "vpermps"),
        (Cpu::Sse2, "x[i] = d[2 * i];", "shufpd"),
        (Cpu::Avx2, "k[i] = x[2 * i];", "vshufps"),
        (Cpu::Avx2, "k[i] = __builtin_abs(k[i]);", "vpabsd"),
        (Cpu::Sse2, "{ d[2 * i] = x[i]; d[2 * i + 1] = -x[i]; }", "unpckhpd"),
        (Cpu::Avx2, "{ k[3 * i + 2] = x[i]; k[3 * i] = 1; k[3 * i + 1] = 2; }", "vpermps"),
        (Cpu::Avx2, "k[i] = x[(i + n) >> 1];", "vunpckhps"),
    ];
    for (cpu, body, expected) in cases {
        let parameters = "float *x, double *restrict d, int *k, unsigned char *b, double m[n][n]";
        let instructions = hot_loop(&marked(parameters, 16, body), cpu, FloatMode::Strict);
        assert!(
            instructions.iter().any(|text| text.contains(expected)),
            "{body}: {instructions:#?}"
        );
    }
}

#[test]
fn a_diagonal_of_lanes_passes_its_results_on_in_registers() {
    let source = "void f(long n, float t[n][n]) { for (long wave = 18; wave < n; wave++) {
        #pragma omp lanes(16)
        for (long i = 1; i < 17; i++) t[i][wave - i] = t[i - 1][wave - i] + t[i][wave - i - 1]; } }";
    for (cpu, slide, vectors) in [(Cpu::Avx2, "vpalignr", 2), (Cpu::Avx512, "valignd", 1)] {
        let instructions = hot_loop(source, cpu, FloatMode::Strict);
        let count = |name| mnemonics(&instructions).into_iter().filter(|&it| it == name).count();
        // In four iterations, only the first lane loads.
        let counts = [slide, "vaddps", "vbroadcastss", "vmovss"].map(count);
        assert_eq!(counts, [4 * vectors, 4 * vectors, 4, 0], "{instructions:#?}");
    }
}

#[test]
fn a_location_that_was_just_stored_is_improved_without_a_branch() {
    let source = "void f(long n, int *restrict a, int *b, int *c) {
        for (long i = 0; i < n; i++) { a[i] = b[i]; if (c[i] & 1) a[i] = 3; } }";
    let instructions = hot_loop(source, Cpu::Sse2, FloatMode::Strict);
    let jumps = mnemonics(&instructions).into_iter().filter(|it| it.starts_with('j')).count();
    assert_eq!(jumps, 1, "{instructions:#?}");
}

#[test]
fn a_remainder_after_its_quotient_needs_no_second_division() {
    let source = "void f(long n, int w, int *restrict a) {
        for (long i = 0; i < n; i++) a[i] = a[i] / w - a[i] % w; }";
    let instructions = hot_loop(source, Cpu::Sse2, FloatMode::Strict);
    let count = |name| mnemonics(&instructions).into_iter().filter(|&it| it == name).count();
    assert!(count("idivl") > 0);
    assert_eq!(count("idivl"), count("imull"), "{instructions:#?}");
}

#[test]
fn products_fuse_only_when_allowed_and_off_a_serial_sum() {
    let fuses = |body: &str, float_mode| {
        let source = format!(
            "double f(long n, double *a, double s) {{ for (long i = 0; i < n; i++) {body} return s; }}"
        );
        hot_loop(&source, Cpu::Avx2, float_mode).iter().any(|text| text.starts_with("vf"))
    };
    assert!(!fuses("a[i] = a[i] * s - 1;", FloatMode::Strict));
    assert!(fuses("a[i] = a[i] * s - 1;", FloatMode::Contract));
    assert!(!fuses("s += a[i] * a[i];", FloatMode::Contract));
    assert!(fuses("s = s * 3 + a[i];", FloatMode::Contract));
}

#[test]
fn a_small_function_is_inlined_and_a_fixed_location_stays_in_a_register() {
    let source = "static int larger(int a, int b) { if (a > b) return a; return b; }
        void f(int n, int *restrict best, int *a) { for (int i = 0; i < n; i++) *best = larger(*best, a[i]); }";
    let instructions = hot_loop(source, Cpu::Sse2, FloatMode::Strict);
    let iteration = ["movl", "cmpl", "cmovl"];
    assert_eq!(
        mnemonics(&instructions),
        [&iteration.repeat(4)[..], &["addq", "cmpq", "jl"]].concat()
    );
}

#[test]
fn lines_know_their_source_and_their_meaning() {
    let source = "double f(double *a, long i) {\n  return a[i] * a[0];\n}";
    let lines = listing(source, Cpu::Avx2, FloatMode::Strict, Syntax::Intel).lines;
    let product = lines.iter().find(|line| line.text.contains("vmulsd")).unwrap();
    let span = product.span.unwrap();
    assert_eq!(&source[span.start as usize..span.end as usize], "a[i] * a[0]");
    assert_eq!(product.explanation.as_deref(), Some("xmm0 = xmm0 * memory[rdi] (double)"));
    assert!(lines.iter().any(|line| line.text.trim() == "/* line 2: return a[i] * a[0]; */"));
}

#[test]
fn types_keep_accesses_apart_unless_the_program_reinterprets_memory() {
    let kernel = "void f(int *n, double **rows, double *x) { for (int i = 0; i < *n; i++) rows[0][i] = x[i] / 3; }";
    let accesses = |source: &str| {
        hot_loop(source, Cpu::Sse2, FloatMode::Strict)
            .iter()
            .filter(|text| text.contains("(%"))
            .count()
    };
    assert_eq!(accesses(kernel), 2);
    assert_eq!(accesses(&format!("{kernel} int *pun(double *x) {{ return (int *)x; }}")), 4);
}

#[test]
fn a_conditional_sum_waits_for_the_addition_alone() {
    let source = "float f(int n, float *a) {
        float s = 0; for (int i = 0; i < n; i++) if (a[i] > 0) s += a[i]; return s; }";
    let instructions = hot_loop(source, Cpu::Avx2, FloatMode::Strict);
    let names = mnemonics(&instructions);
    let place = |name| names.iter().position(|&it| it == name).unwrap();
    assert!(place("vblendvps") < place("vaddss"), "{instructions:#?}");
}

#[test]
fn one_call_gives_a_sine_and_a_cosine_unless_results_must_stay_or_the_name_is_taken() {
    let source = "#include <math.h>
        void f(int n, float *a) { for (int i = 0; i < n; i++) a[i] = sinf(a[i]) / cosf(a[i]); }";
    let pairs = |source: &str, mode| {
        let lines = listing(source, Cpu::Avx2, mode, Syntax::Att).lines;
        lines.iter().any(|line| line.text.contains("call") && line.text.contains("sincosf"))
    };
    assert!(pairs(source, FloatMode::Contract));
    assert!(!pairs(source, FloatMode::Strict));
    assert!(!pairs(&format!("{source} int sincosf;"), FloatMode::Contract));
}

#[test]
fn neighboring_fixed_elements_stay_out_of_a_loop() {
    let source = "void f(int n, float *restrict a, float *restrict b) {
        for (int i = 0; i < n; i++) { a[1] = b[i] / a[0]; b[i] = a[1] + 1; } }";
    let instructions = hot_loop(source, Cpu::Sse2, FloatMode::Strict);
    assert_eq!(
        instructions.iter().filter(|text| text.contains("(%r")).count(),
        2,
        "{instructions:#?}"
    );
}
