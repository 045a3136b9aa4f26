//! What the hot loops are made of.

use scoplab_codegen::x86::{Line, Syntax};
use scoplab_codegen::{Cpu, FloatMode};

use crate::support::listing;

/// The instructions of the first loop that holds no other.
fn hot_loop(source: &str, cpu: Cpu, float_mode: FloatMode) -> Vec<String> {
    let lines = listing(source, cpu, float_mode, Syntax::Att).lines;
    let end = lines.windows(2).position(|pair| pair[1].loop_depth < pair[0].loop_depth).unwrap();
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
        (Cpu::Avx2, "x[i] = b[3 * i];", "vpermps"),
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
fn a_small_function_is_inlined_and_a_fixed_cell_stays_in_a_register() {
    let source = "static int larger(int a, int b) { if (a > b) return a; return b; }
        void f(int n, int *restrict best, int *a) { for (int i = 0; i < n; i++) *best = larger(*best, a[i]); }";
    let instructions = hot_loop(source, Cpu::Sse2, FloatMode::Strict);
    let round = ["movl", "cmpl", "cmovl"];
    assert_eq!(mnemonics(&instructions), [&round.repeat(4)[..], &["addq", "cmpq", "jl"]].concat());
}

#[test]
fn lines_know_their_source_and_their_meaning() {
    let source = "double f(double *a, long i) {\n  return a[i] * a[0];\n}";
    let lines = listing(source, Cpu::Avx2, FloatMode::Strict, Syntax::Intel).lines;
    let product = lines.iter().find(|line| line.text.contains("vmulsd")).unwrap();
    let span = product.span.unwrap();
    assert_eq!(&source[span.start as usize..span.end as usize], "a[i] * a[0]");
    assert_eq!(product.explanation.as_deref(), Some("xmm0 = xmm0 * memory[rdi] (double)"));
    assert!(lines.iter().any(|line| line.text.trim() == "# line 2: return a[i] * a[0];"));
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
