//! Faults are located and named, several at a time.

use scoplab_ir::Severity;

use crate::{compile_checked, errors, messages};

#[test]
fn each_fault_is_reported_once_and_the_rest_is_kept() {
    let text = "\
void broken(int n, double *a) {
  for (int i = 0; i < n; i++)
    a[i] = b[i] + b[0];
  a[0] = 1
  a[1.5] = (2;
  n.x = 3;
}
void sound(int n, double *a) { while (n--) a[n] = 0; }
real scale(real x) { return x; }
";
    let compilation = compile_checked(text);
    let expected = [
        "3:12 `b` is not declared",
        "4:10 expected `;` after this",
        "5:14 expected `)`, found `;`",
        "6:5 `int` has no member `x`",
        "9:1 unknown type `real`",
    ];
    assert_eq!(messages(&compilation, Severity::Error), expected);
    let functions = compilation.program.functions.values();
    let defined: Vec<_> = functions.filter(|it| it.body.is_some()).map(|it| &it.name).collect();
    assert_eq!(defined, ["sound"]);
}

fn assert_one_error(cases: &[(&str, &str)]) {
    for (text, cause) in cases {
        let errors = errors(text);
        assert!(matches!(&errors[..], [only] if only.contains(cause)), "{text}: {errors:?}");
    }
}

#[test]
fn what_is_not_supported_is_refused_by_name() {
    assert_one_error(&[
        ("long double x;", "`long double` is not supported"),
        ("double _Complex z;", "`_Complex` is not supported"),
        ("#include <setjmp.h>\njmp_buf b;", "`jmp_buf` is not declared, unless by `setjmp.h`"),
        ("#include <immintrin.h>\n__m256 v;", "`__m256` is not declared, unless by `immintrin.h`"),
        ("#pragma pack(1)\nstruct s { char c; int i; } x;", "`#pragma pack`"),
        ("void f(void) { asm(\"nop\"); }", "inline assembly"),
        ("void f(void *p) { goto *p; }", "a computed `goto`"),
        ("void f(void) { void g(void) {} }", "a nested function"),
        (
            "struct __attribute__((packed)) s { char c; int i : 3; } x;",
            "`packed` or aligned bit-field",
        ),
        (
            "enum __attribute__((packed)) e { a } x;",
            "`packed`, `aligned` or `may_alias` in this place",
        ),
        ("typedef float v __attribute__((vector_size(16))); v x;", "`vector_size`"),
        ("int *s = L\"wide\";", "a wide string"),
        ("void f(int n) { struct { int a[n]; } s; }", "a member of variable length"),
        ("int f(void) { return __builtin_clrsb(1); }", "`__builtin_clrsb`"),
    ]);
}

#[test]
fn words_with_a_meaning_are_never_dropped() {
    for pragma in [
        "weak f",
        "redefine_extname f g",
        "scalar_storage_order big-endian",
        "ms_struct on",
        "options align=packed",
        "float_control(except, on)",
        "STDC FENV_ACCESS ON",
        "STDC FENV_ROUND FE_UPWARD",
        "STDC FP_CONTRACT off",
        "GCC visibility push(secret)",
        "GCC error \"stop\"",
        "clang section bss=\"a\"",
        "clang fp exceptions(strict)",
        "clang attribute push",
        "scoplab skp",
    ] {
        assert_one_error(&[(&format!("#pragma {pragma}"), &format!("`#pragma {pragma}`"))]);
    }
    for option in ["wrapv", "trapv", "no-strict-aliasing", "rounding-math", "pack-struct"] {
        let named = format!("`{option}`");
        assert_one_error(&[
            (&format!("#pragma GCC optimize(\"O2,{option}\")"), &named),
            (&format!("__attribute__((optimize(\"-f{option}\"))) void f(void) {{}}"), &named),
        ]);
    }
    for name in
        "alias cleanup constructor destructor ifunc mode ms_abi naked regparm returns_twice \
        scalar_storage_order section transparent_union weak weakref"
            .split(' ')
    {
        assert_one_error(&[(
            &format!("int x __attribute__((__{name}__(y)));"),
            &format!("`{name}`"),
        )]);
    }
    assert_one_error(&[
        ("int f(void) __asm__(\"g\"); int h(void) { return f(); }", "an `asm` label"),
        ("void f(void) { __thread int x; }", "only a global or `static` variable"),
        ("_Thread_local int f(void);", "only a global or `static` variable"),
        ("typedef __thread int t;", "only a global or `static` variable"),
        ("extern int x; __thread int x;", "thread-local in only one"),
        ("__thread int x; int *p = &x;", "with a constant"),
        ("__thread char x[1L << 31];", "thread-local variables pass 1 GiB"),
        ("_Alignas(24) int x;", "a power of two"),
        (
            "typedef float __attribute__((aligned(32))) t; t a[2];",
            "not a multiple of their alignment",
        ),
    ]);
}

#[test]
fn hints_pass_in_silence_and_an_unknown_pragma_with_a_warning() {
    let text = "#pragma GCC optimize(\"O3\", \"unroll-loops,no-tree-vectorize\")
        #pragma GCC diagnostic ignored \"-Wall\"
        #pragma STDC FENV_ACCESS OFF
        #pragma HLS pipeline
        __attribute__((hot, optimize(2))) _Noreturn void f(register int n);";
    let compilation = compile_checked(text);
    assert_eq!(compilation.diagnostics.len(), 1);
    let expected = ["4:9 `#pragma HLS pipeline` is unknown, and does nothing"];
    assert_eq!(messages(&compilation, Severity::Warning), expected);
}

#[test]
fn what_c_forbids_is_an_error() {
    assert_one_error(&[
        ("void f(void) { const int n = 1; n++; }", "`const`"),
        ("void f(int *p, double d) { p = d; }", "`double` does not convert to `int *`"),
        ("void f(int *p) { int i = p; }", "`int *` does not convert to `int`"),
        ("double f(double x) { return x % 2; }", "does not apply to `double` and `int`"),
        ("int f(int a) { return f(a, a); }", "takes 1 argument, not 2"),
        ("int f(int); int f(double);", "declared with another type"),
        ("int f(void) { return 1; } int f(void) { return 2; }", "defined twice"),
        ("void f(void) { int a; int a; }", "declared twice"),
        ("int n; int a[n];", "must be constant"),
        ("int a[-1];", "negative"),
        ("int a[2] = {1, 2, 3};", "too many items"),
        ("int n; int m = n;", "with a constant"),
        ("struct s; struct s x;", "the size of `struct s` is unknown"),
        ("void f(void) { break; }", "no loop or `switch`"),
        ("void f(void) { goto out; }", "no label `out`"),
        ("void f(int n) { goto in; int a[n]; in: a[0] = 0; }", "skips this declaration"),
        ("void f(int n) { switch (n) { case 1: case 1:; } }", "already has a case for 1"),
        ("_Static_assert(sizeof(long) == 4, \"ILP32\");", "ILP32"),
        ("int main(void) { return 0; } x = 1;", "outside any function"),
        ("int g(); int f(void) { return g(1.5); } int g(int i) { return i; }", "does not fit"),
    ]);
}

#[test]
fn a_forgotten_header_is_a_warning() {
    let compilation = compile_checked("int main(void) { puts(\"hello\"); }");
    assert_eq!(
        messages(&compilation, Severity::Warning),
        ["1:18 `puts` needs `#include <stdio.h>`"]
    );
    assert_eq!(scoplab_interpreter::output_of(&compilation.program), "hello\n");
}
