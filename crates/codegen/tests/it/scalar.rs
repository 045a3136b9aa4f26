//! Which instructions scalar code gets.

use scoplab_codegen::x86::Syntax;
use scoplab_codegen::{Cpu, FloatMode, Machine, Target, compile, wasm};

use crate::support::{assert_agrees_with_gcc, listing};

/// The instructions of the function `f`, each with whether it lies in a loop.
fn instructions(source: &str, cpu: Cpu) -> Vec<(String, bool)> {
    let lines = listing(source, cpu, FloatMode::Strict, Syntax::Att).lines;
    let function = lines.iter().skip_while(|line| line.text != "f:");
    function
        .take_while(|line| !line.text.contains(".size"))
        .filter(|line| line.explanation.is_some())
        .map(|it| (it.text.split_whitespace().collect::<Vec<_>>().join(" "), it.loop_depth > 0))
        .collect()
}

/// Checks how many instructions start with each text.
#[track_caller]
fn assert_counts(source: &str, cpu: Cpu, expected: &[(&str, usize)]) {
    let all = instructions(source, cpu);
    for &(start, count) in expected {
        let found = all.iter().filter(|it| it.0.starts_with(start)).count();
        assert_eq!(found, count, "`{start}` in {source}: {all:#?}");
    }
}

/// A `switch` with these cases, in whose arms `K` is the case's square.
fn switch(cases: &[i32], arm: &str) -> String {
    let arm = |case: &i32| format!("case {case}: {}", arm.replace('K', &(case * case).to_string()));
    let arms: String = cases.iter().map(arm).collect();
    format!("void g(int); int f(int x) {{ int r = 0; switch (x) {{ {arms} }} return r; }}")
}

#[test]
fn a_dense_switch_is_one_jump_through_a_table() {
    let calls = |cases| switch(cases, "g(K); break;");
    assert_counts(&calls(&[3, 4, 5, 7, 8, 10]), Cpu::Sse2, &[("jmp *", 1), ("cmp", 1)]);
    assert_counts(&calls(&[1, 2, 3]), Cpu::Sse2, &[("jmp *", 0)]);
    assert_counts(&calls(&[1, 200, 300, 4000, 5000, 6000]), Cpu::Sse2, &[("jmp *", 0)]);
    let clusters = [1, 2, 3, 4, 5, 901, 902, 903, 904, 905];
    assert_counts(&calls(&clusters), Cpu::Sse2, &[("jmp *", 2), ("cmp", 3)]);
}

#[test]
fn a_dense_switch_is_a_br_table_on_wasm() {
    let source = switch(&[3, 4, 5, 7, 8, 10], "g(K); break;");
    let program = scoplab_frontend::compile_text(&source).program;
    let target = Target { machine: Machine::Wasm, float_mode: FloatMode::Strict };
    let bytes = wasm::emit(&program, &compile(&program, &target)).unwrap().bytes;
    // `i32.const 3`, `i32.sub`, and `br_table` with eight entries.
    assert!(bytes.windows(5).any(|code| code == [0x41, 3, 0x6B, 0x0E, 8]));
}

#[test]
fn a_switch_that_picks_constants_is_a_load() {
    for arm in ["return K;", "r = K; break;"] {
        let expected = [("jmp *", 0), ("cmp", 1), ("leaq .Lconstant", 1)];
        assert_counts(&switch(&[3, 4, 5, 7, 8, 10], arm), Cpu::Sse2, &expected);
    }
}

#[test]
fn functions_on_bits_and_rotations_are_single_instructions() {
    for (ty, expression, plain, newer) in [
        ("unsigned", "__builtin_popcount(x)", "imull", "popcntl"),
        ("unsigned long", "__builtin_parityll(x)", "imulq", "popcntq"),
        ("unsigned", "__builtin_clz(x)", "bsrl", "lzcntl"),
        ("unsigned long", "__builtin_ctzl(x)", "bsfq", "tzcntq"),
        ("int", "__builtin_ffs(x)", "bsfl", "tzcntl"),
        ("unsigned short", "__builtin_bswap16(x)", "bswapl", "bswapl"),
        ("unsigned long", "__builtin_bswap64(x)", "bswapq", "bswapq"),
        ("unsigned", "x << 5 | x >> 27", "roll $5", "rorxl $27"),
        ("unsigned", "x << (n & 31) | x >> (-n & 31)", "roll %cl", "roll %cl"),
        ("unsigned long", "x >> n | x << (64 - n)", "rorq %cl", "rorq %cl"),
        ("int", "~x & n", "notl", "andnl"),
        ("long", "x & (x - 1)", "andq", "blsrq"),
    ] {
        let source = format!("{ty} f({ty} x, int n) {{ return {expression}; }}");
        assert_counts(&source, Cpu::Sse2, &[(plain, 1), ("j", 0), ("call", 0)]);
        assert_counts(&source, Cpu::Avx2, &[(newer, 1), ("j", 0), ("call", 0)]);
    }
}

#[test]
fn a_loop_that_counts_bits_is_a_population_count() {
    let source = "int f(unsigned long x) { int n = 0; while (x) { x &= x - 1; n++; } return n; }";
    assert_counts(source, Cpu::Avx2, &[("popcntq", 1), ("j", 0)]);
}

#[test]
fn only_loads_that_cannot_fault_are_speculated() {
    let source = |body: &str| {
        format!(
            "int t[256], bias; volatile int port; extern int foreign[256]; void g(void);
             int f(int c, unsigned x, int *p, int *q) {{ {body} }}"
        )
    };
    for safe in [
        "return c ? bias : 0;",
        "return c ? t[x & 255] : 0;",
        "return c ? t[x >> 24] : 0;",
        "*p = 1; *q = 2; return c ? *p : 0;",
    ] {
        assert_counts(&source(safe), Cpu::Avx2, &[("cmov", 1), ("j", 0)]);
    }
    for risky in [
        "return c ? *p : 0;",
        "return c ? port : 0;",
        "return c ? t[x & 511] : 0;",
        "return c ? t[(x & 255) + 1] : 0;",
        "return c ? foreign[x & 255] : 0;",
        "*p = 1; g(); return c ? *p : 0;",
    ] {
        assert_counts(&source(risky), Cpu::Avx2, &[("cmov", 0)]);
    }
}

#[test]
fn a_merge_has_no_branch_on_its_data_and_extends_no_subscript() {
    let source = "void f(int *a, int n, int *b, int m, int *c) {
        for (int i = 0, j = 0, k = 0; i < n && j < m;)
            if (a[i] <= b[j]) c[k++] = a[i++]; else c[k++] = b[j++]; }";
    let all = instructions(source, Cpu::Avx2);
    let in_loop = |start| all.iter().filter(|it| it.1 && it.0.starts_with(start)).count();
    assert_eq!(["j", "movslq"].map(in_loop), [2, 0], "{all:#?}");
}

#[test]
fn a_test_for_an_interval_is_one_comparison() {
    let source = "void g(void); void f(char c) { if (c >= 'a' && c <= 'z') g(); }";
    assert_counts(source, Cpu::Sse2, &[("cmpl $25", 1), ("j", 1)]);
}

#[test]
fn calls_are_inlined_by_what_they_cost_and_save() {
    let source = |specifiers: &str, caller: &str| {
        format!(
            "{specifiers} int sad(unsigned char *a, unsigned char *b, int w, int h) {{
                int s = 0;
                for (int y = 0; y < h; y++) for (int x = 0; x < w; x++) {{
                    int d = a[y * 64 + x] - b[y * 64 + x];
                    s += d < 0 ? -d : d;
                }}
                return s;
            }}
            void f(unsigned char *a, unsigned char *b, int *c, int n) {{ {caller} }}"
        )
    };
    let (once, looped) =
        ("*c = sad(a, b, n, n);", "for (int i = 0; i < n; i++) c[i] = sad(a, b + i, n, n);");
    for (specifiers, caller, calls) in [
        ("", once, 1),
        ("", looped, 0),
        ("", "*c = sad(a, b, 8, 8);", 0),
        ("static", once, 0),
        ("__attribute__((always_inline))", once, 0),
        ("static __attribute__((noinline))", looped, 1),
    ] {
        assert_counts(&source(specifiers, caller), Cpu::Avx2, &[("call", calls)]);
    }
}

#[test]
fn restrict_survives_inlining() {
    let source = "static void scale(float *restrict a, float *by, int n) {
            for (int i = 0; i < n; i++) a[i] *= *by;
        }
        void f(float **rows, int n) { scale(rows[0], rows[1], n); }";
    let all = instructions(source, Cpu::Avx2);
    assert!(all.iter().all(|it| !it.0.starts_with("call")), "{all:#?}");
    assert!(all.iter().any(|it| !it.1 && it.0.starts_with("vmovss (")), "{all:#?}");
}

#[test]
fn a_call_of_itself_in_tail_position_is_a_jump() {
    let gcd = "unsigned f(unsigned a, unsigned b) { return b ? f(b, a % b) : a; }";
    assert_counts(gcd, Cpu::Sse2, &[("call", 0)]);
    let walk = "struct t { struct t *l, *r; int v; };
        void f(struct t *t) { if (t) { f(t->l); t->v++; f(t->r); } }";
    assert_counts(walk, Cpu::Sse2, &[("call", 1)]);
}

#[test]
fn the_regressions_of_scalar_code_run_on_every_processor() {
    for (source, syntax) in [
        (include_str!("../../../../tests/regressions/bit-functions.c"), Syntax::Att),
        (include_str!("../../../../tests/regressions/jump-tables.c"), Syntax::Intel),
    ] {
        assert_agrees_with_gcc(source, syntax, &[]);
    }
}

#[test]
fn a_few_bytes_are_copied_and_compared_without_a_call() {
    for body in [
        "unsigned bits; memcpy(&bits, &x, 4); return bits;",
        "memset(p, 1, 12); return 0;",
        "return memcmp(p, \"GET \", 4) == 0;",
        "union { float f; short s[2]; } u = {x}; u.s[0]++; return u.f;",
    ] {
        let source = format!("#include <string.h>\nint f(char *p, float x) {{ {body} }}");
        assert_counts(&source, Cpu::Sse2, &[("call", 0)]);
        let all = instructions(&source, Cpu::Sse2);
        assert!(all.iter().all(|it| !it.0.contains("%rsp")), "{all:#?}");
    }
    let order = "#include <string.h>\nint f(char *p) { return memcmp(p, \"GET \", 4) < 0; }";
    assert_counts(order, Cpu::Sse2, &[("call", 1)]);
}

#[test]
fn a_number_that_is_moved_byte_by_byte_is_one_access() {
    let read = "unsigned f(unsigned char *p) { return (unsigned)p[0] << 24 | p[1] << 16 | p[2] << 8 | p[3]; }";
    assert_counts(read, Cpu::Sse2, &[("bswap", 1), ("movzb", 0)]);
    let write =
        "void f(char *p, int x) { p[0] = x; p[1] = x >> 8; p[2] = x >> 16; p[3] = x >> 24; }";
    assert_counts(write, Cpu::Sse2, &[("movb", 0), ("sar", 0)]);
}

#[test]
fn a_float_stays_one_where_double_gives_the_same_bits() {
    assert_counts("float f(float x) { return x * 0.5; }", Cpu::Sse2, &[("cvt", 0)]);
    assert_counts("float f(float x) { return x * 0.1; }", Cpu::Sse2, &[("mulsd", 1)]);
}

#[test]
fn the_length_of_an_unchanged_text_is_measured_once() {
    let source = "#include <string.h>\nint f(char *s) { int n = 0;
        for (size_t i = 0; i < strlen(s); i++) n += s[i] == 'a'; return n; }";
    assert_counts(source, Cpu::Sse2, &[("call", 1)]);
    assert_counts(&source.replace("n +=", "s[i] ="), Cpu::Sse2, &[("call", 2)]);
}

#[test]
fn bits_that_are_counted_in_twos_and_fours_are_one_instruction() {
    let source = "unsigned f(unsigned x) { x -= x >> 1 & 0x55555555;
        x = (x & 0x33333333) + (x >> 2 & 0x33333333);
        return (x + (x >> 4) & 0x0f0f0f0f) * 0x01010101 >> 24; }";
    assert_counts(source, Cpu::Avx2, &[("popcnt", 1), ("imul", 0)]);
    assert_counts(&source.replace("0x55555555", "0x55555554"), Cpu::Avx2, &[("popcnt", 0)]);
}

#[test]
fn both_ends_of_an_interval_are_one_comparison() {
    let source = "void g(void); void f(int c) { if (c < '0' || c > '9') return; g(); }";
    assert_counts(source, Cpu::Sse2, &[("cmp", 1)]);
}

#[test]
fn like_stores_to_adjacent_elements_are_one_vector() {
    let source = "void f(float *restrict x, float *a, float k) {
        x[0] = a[0] * k + 1; x[1] = k * a[1] + 2; x[2] = a[2] * k + 3; x[3] = a[3] * k + 4; }";
    assert_counts(source, Cpu::Sse2, &[("mulps", 1), ("addps", 1), ("mulss", 0)]);
    assert_counts(&source.replace("restrict", ""), Cpu::Sse2, &[("mulss", 4)]);
}

#[test]
fn a_local_array_is_cleared_in_the_vectors_that_will_load_it() {
    for element in ["float", "short"] {
        let source =
            format!("void g({element} *); void f(void) {{ {element} a[16] = {{0}}; g(a); }}");
        assert_counts(&source, Cpu::Avx2, &[("movl $0", 0), ("movw", 0)]);
    }
}

#[test]
fn a_clamp_of_a_long_needs_no_cut_to_its_result() {
    let source = "long f(long v) { return v > 32767 ? 32767 : v < -32768 ? -32768 : (short)v; }";
    assert_counts(source, Cpu::Sse2, &[("cmov", 2), ("movs", 0), ("sar", 0)]);
    assert_counts("long f(int v) { return (short)v; }", Cpu::Sse2, &[("movswq", 1), ("sar", 0)]);
}

#[test]
fn four_sums_of_lanes_share_their_shuffles() {
    let source =
        "void f(int *a, int *b, int *c, int *d, int *restrict out) { int s = 0, t = 0, u = 0, v = 0;
        for (int i = 0; i < 64; i++) s += a[i], t += b[i], u += c[i], v += d[i];
        out[0] = s; out[2] = t; out[4] = u; out[6] = v; }";
    assert_counts(source, Cpu::Avx2, &[("vextract", 1)]);
}

#[test]
fn an_unsigned_minimum_is_one_instruction_in_lanes() {
    let source = "void f(unsigned *restrict a, unsigned *b) {
        for (int i = 0; i < 8; i++) a[i] = b[i] < a[i] ? b[i] : a[i]; }";
    assert_counts(source, Cpu::Avx512, &[("vpminud", 1), ("vpcmp", 0)]);
}

#[test]
fn a_merged_condition_is_no_value() {
    let source = "static int lower(int c) { return c >= 'A' && c <= 'Z' ? c + 32 : c; }
        void g(void), h(void);
        void f(char *a, char *b) { if (*a && (*a == '_' || lower(*a) == lower(*b))) g(); else h(); }";
    assert_counts(source, Cpu::Avx2, &[("set", 0)]);
}

#[test]
fn an_interval_is_one_comparison_as_a_value_too() {
    let source = "int f(int c) { return (c >= 'a' && c <= 'z') + (c >= '0' && c <= '9'); }";
    assert_counts(source, Cpu::Avx2, &[("cmp", 2)]);
}

#[test]
fn a_product_with_a_shifted_one_is_a_shift() {
    assert_counts("int f(short *x, int n) { return *x * (1 << n); }", Cpu::Avx2, &[("imul", 0)]);
}

#[test]
fn a_store_to_an_array_member_leaves_the_other_members() {
    let source = "struct s { int count; char text[64]; };
        void f(struct s *s, int n) { for (int i = 0; i < n; i++) s->text[i * i & 63] += s->count; }";
    let reloads = |source: &str| {
        instructions(source, Cpu::Sse2).iter().any(|it| it.1 && it.0.contains(" (%rdi),"))
    };
    assert!(!reloads(source));
    assert!(reloads(&format!("union u {{ int i; float f; }} u; {source}")));
}

/// The low IR of `f`.
fn low_text(source: &str, cpu: Cpu, float_mode: FloatMode) -> String {
    let program = scoplab_frontend::compile_text(source).program;
    let module = compile(&program, &Target { machine: Machine::X86(cpu), float_mode });
    module.text(&program, program.function_named("f").unwrap()).unwrap().to_string()
}

#[test]
fn the_late_term_of_a_recurrence_is_added_last() {
    let source = "unsigned f(const unsigned *a, unsigned s) { do s = (s >> 3) + a[0] + a[1]; while (a += 2, s); return s; }";
    let text = low_text(source, Cpu::Sse2, FloatMode::Strict);
    let shifted = text.lines().find(|it| it.contains("shift_right")).unwrap();
    let late = shifted.trim().split(':').next().unwrap();
    let mut sums = text.lines().filter(|it| it.contains("i32 = add"));
    assert!(sums.next_back().unwrap().contains(&format!("add {late},")), "{text}");
}

#[test]
fn an_older_output_of_a_filter_is_not_fused_into_its_recurrence() {
    let source = "void f(const double *x, double *y, double a, double b, double c) { double x1 = 0, x2 = 0, y1 = 0, y2 = 0;
        while (*x) { *y = *x + c * x1 + c * x2 - a * y1 - b * y2; x2 = x1, x1 = *x++, y2 = y1, y1 = *y++; } }";
    let text = low_text(source, Cpu::Avx2, FloatMode::Contract);
    assert!(text.contains("f64 = subtract") && text.contains("fma"), "{text}");
}

#[test]
fn a_local_array_is_updated_without_a_branch() {
    let source = "void g(int *); void f(const int *at, const int *x) { int best[64] = {0};
        for (; *at >= 0; at++, x++) if (*x > best[*at]) best[*at] = *x;
        g(best); }";
    let jumps = |source: &str| {
        instructions(source, Cpu::Sse2).iter().filter(|it| it.1 && it.0.starts_with('j')).count()
    };
    assert_eq!(jumps(source), 1);
    assert_eq!(jumps(&source.replace("int best[64] = {0};", "extern int best[64];")), 2);
}
