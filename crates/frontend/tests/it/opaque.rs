//! What is not understood blocks only what uses it, and nothing is guessed.

use scoplab_frontend::{Compilation, Purpose};
use scoplab_ir::{Diagnostic, Severity};

use crate::{compile_checked, errors, messages};

const GOOD: &str = "void good(int n, float *x) { for (int i = 0; i < n; i++) x[i] *= 2; }\n";

fn defined(compilation: &Compilation) -> Vec<&str> {
    let functions = compilation.program.functions.values();
    functions.filter(|it| it.body.is_some()).map(|it| it.name.as_str()).collect()
}

/// `good` is compiled, and `f` is left out with a warning that holds `cause`.
fn assert_only_f_is_left_out(text: &str, cause: &str) {
    let compilation = compile_checked(&format!("{text}\n{GOOD}"));
    let all = Vec::from_iter(compilation.diagnostics.iter().map(|it| &it.message));
    assert!(!compilation.has_errors(), "{text}: {all:?}");
    assert_eq!(defined(&compilation), ["good"], "{text}: {all:?}");
    let explains = |it: &&String| it.starts_with("`f` is left out") && it.contains(cause);
    assert!(all.iter().any(explains), "{text}: {all:?}");
}

#[test]
fn a_refused_construct_blocks_only_its_function() {
    for (text, cause) in [
        ("long double f(long double x) { return x; }", "`long double`"),
        ("double f(void) { return 1.0L; }", "`long double`"),
        ("typedef long double real; void f(real *x) { *x = 0; }", "`real` is opaque"),
        (
            "struct s { long double x; int n; }; int f(struct s *p) { return p->n; }",
            "`s` is opaque",
        ),
        (
            "typedef long double t; typedef struct { t x; } u; int f(void) { return sizeof(u); }",
            "`long double`",
        ),
        ("enum { K = sizeof(long double), L }; int f(void) { return L; }", "`long double`"),
        ("int g(void) __attribute__((weak)); int f(void) { return g(); }", "`weak`"),
        ("void f(void) { __asm__ volatile(\"\" ::: \"memory\"); }", "inline assembly"),
        ("#include <alloca.h>\nvoid f(int n) { char *p = alloca(n); *p = 0; }", "`alloca`"),
        ("#include <fcntl.h>\nint f(char *p) { return open(p, O_RDONLY); }", "`open`"),
        ("#include <sys/stat.h>\nlong f(void) { struct stat s; return s.st_size; }", "`stat`"),
        ("#include <math.h>\ndouble f(double x) { return sqrtl(x); }", "`sqrtl`"),
        (
            "#include <pthread.h>\nvoid f(void *p) { pthread_join(*(pthread_t *)p, NULL); }",
            "pthread.h",
        ),
        (
            "#include <immintrin.h>\nvoid f(float *p) { __m256 v = _mm256_loadu_ps(p); }",
            "immintrin.h",
        ),
        ("#include <complex.h>\nvoid f(void) { double complex z = 1; }", "complex.h"),
        (
            "#include <math.h>\n#include <tgmath.h>\nfloat f(float x) { return sin(x); }",
            "type-generic",
        ),
        ("_Atomic(int) count; void f(void) { count++; }", "`_Atomic`"),
        ("void f(void) { void *p = &&out; goto *p; out:; }", "label"),
        (
            "#define LOG(...) g(0 __VA_OPT__(,) __VA_ARGS__)\nvoid f(void) { LOG(); }",
            "`__VA_OPT__`",
        ),
        (
            "#pragma pack(push, 1)\nstruct s { char c; int i; };\n#pragma pack(pop)\nint f(struct s *p) { return p->i; }",
            "`#pragma pack`",
        ),
    ] {
        assert_only_f_is_left_out(text, cause);
    }
}

#[test]
fn nothing_that_a_missing_header_may_decide_is_guessed() {
    let sum = "void f(real *x) { for (int i = 0; i < N; i++) x[i]++; }";
    for (text, cause) in [
        (format!("#define N 4\n{sum}"), "`real` is not declared"),
        (format!("typedef float real;\n{sum}"), "`N` is not declared"),
        (format!("typedef float real;\n#ifndef N\n#define N 4\n#endif\n{sum}"), "may define `N`"),
        (
            format!(
                "typedef float real;\n#define N 4\n#if BIG\n#undef N\n#define N 9\n#endif\n{sum}"
            ),
            "may define `BIG`",
        ),
        (
            format!(
                "#define N 4\n#ifdef ONE\ntypedef float real;\n#else\ntypedef double real;\n#endif\n{sum}"
            ),
            "may define `ONE`",
        ),
        (
            "void f(int *x) {\n#if AT_LEAST(1, 2)\n*x = 0;\n#endif\n}".into(),
            "may define `AT_LEAST`",
        ),
        ("void f(int *x) {\n#include \"body.inc\"\n}".into(), "body.inc"),
        ("int t[] = { 1,\n#include \"t.inc\"\n}; int f(void) { return sizeof t; }".into(), "t.inc"),
        ("void f(const real) {}".into(), "`real`"),
    ] {
        assert_only_f_is_left_out(&format!("#include \"config.h\"\n{text}"), cause);
    }
}

#[test]
fn a_header_of_the_system_casts_no_doubt_on_the_programs_own_macros() {
    let text = "#include <pthread.h>\n#ifndef N\n#define N 4\n#endif\nint f(void) { return N; }";
    assert_eq!(errors(text), [""; 0]);
    assert_eq!(defined(&compile_checked(text)), ["f"]);
}

#[test]
fn unknown_macros_at_file_scope_make_no_snippet() {
    let text =
        format!("#include <mylib.h>\nREGISTER(good);\nAPI int g(void) {{ return 0; }}\n{GOOD}");
    let compilation = compile_checked(&text);
    assert!(!compilation.has_errors() && compilation.inferences.is_empty());
    assert_eq!(defined(&compilation), ["good"]);
    assert!(!errors(&text).is_empty());
}

#[test]
fn faults_stay_errors() {
    for text in [
        "#include <pthread.h>\nint f(int x) { return x + ; }",
        "#include <stdio.h>\nint f(void) { return misspelt(1); }",
        "#include \"types.h\"\nfor (i = 0; i < N; i++) A[i] = 0;",
        "long double s; for (i = 0; i < N; i++) s += A[i];",
    ] {
        assert!(compile_checked(text).has_errors(), "{text}");
    }
}

#[test]
fn an_omission_stops_only_the_command_that_needs_it() {
    let stops = |text: &str, purpose| {
        compile_checked(text).diagnostics_for(purpose).iter().any(Diagnostic::is_error)
    };
    let (whole, only_good) = (Purpose::Build(None), Purpose::Build(Some(&|name| name == "good")));
    let (wide, main) = ("void f(void) { long double x; }", "int main(void) { return 0; }");
    for (text, expected) in [
        (format!("{wide} {main}"), [false, true, false]),
        (format!("static {wide} {main}"), [false, false, false]),
        (format!("{wide} int main(void) {{ f(); }}"), [true, true, false]),
        (format!("static {wide} void good(void) {{ f(); }} {main}"), [false, true, true]),
        (format!("static {wide} void (*table[])(void) = {{ f }}; {main}"), [true, true, true]),
        (
            format!("__attribute__((constructor)) static void f(void) {{}} {main}"),
            [true, true, false],
        ),
        (format!("long double x; {main}"), [false, true, false]),
        (format!("#include \"own.h\"\n{main}"), [true, true, false]),
        (format!("#include <pthread.h>\n{main}"), [false, false, false]),
    ] {
        assert_eq!([Purpose::Run, whole, only_good].map(|it| stops(&text, it)), expected, "{text}");
    }
}

#[test]
fn implicit_int_is_accepted() {
    let text = "static count; const step = 2; extern *unused;
        add(v, n) int *v; { register i; for (i = 0; i < n; i++) count += v[i] * step; return; }
        main() { int v[2]; v[0] = 1; v[1] = 2; add(v, 2); printf(\"%d\\n\", later(count)); }
        later(x) { return x + 1; }";
    let compilation = compile_checked(text);
    assert_eq!(messages(&compilation, Severity::Error), [""; 0]);
    assert_eq!(scoplab_interpreter::output_of(&compilation.program), "7\n");
}

#[test]
fn fortran_is_named() {
    for text in [
        "subroutine scale(n, x)\n  real :: x(n)\n  do i = 1, n\n    x(i) = 2 * x(i)\n  end do\nend",
        "C     It's old.\n      DO 10 I = 1, N\n      X(I) = 0.0\n   10 CONTINUE\n",
        "program p\nimplicit none\nend program",
    ] {
        let found = errors(text);
        assert!(matches!(&found[..], [only] if only.contains("this is Fortran")), "{found:?}");
    }
    let found = errors("/*\n do i = 1, n\n end do\n*/ int f(void) { return 1 }");
    assert!(found[0].contains("expected `;`"), "{found:?}");
}
