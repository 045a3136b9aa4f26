//! Undefined behaviour and limits stop a program with a message that points at the cause.

use scoplab_frontend::{compile_text, program_of};
use scoplab_interpreter::FaultKind::{self, Abort, Limit, Undefined, Unsupported};
use scoplab_interpreter::{Capture, Limits, Options, output_of, run};

const PRELUDE: &str = "#include <assert.h>
    #include <limits.h>
    #include <stdio.h>
    #include <stdlib.h>
    #include <string.h>
    int zero, one = 1, big = INT_MAX, A[4], B[4];
    long huge = LONG_MAX;
    const int table[2] = {1, 2};
    struct pair { int a, b; };
    extern int elsewhere;
    int unknown(void);
    int *dangling(void) { int local = 1; int *p = &local; return p; }
    int forgetful(int x) { if (x) return 1; }
    #include <stdarg.h>
    long second(int n, ...) { va_list l; va_start(l, n); va_arg(l, int); return va_arg(l, long); }
    int endless(int x) { return endless(x) + 1; }
    int reads_past(const void *a, const void *b) { return A[one + 3]; }";

/// Each case is the body of `main`, the text that the fault points at, and part of its message.
fn assert_stopped(kind: FaultKind, cases: &[(&str, &str, &str)]) {
    let limits =
        Limits { steps: 400_000, call_depth: 1000, memory_bytes: 1 << 20, output_bytes: 100 };
    for (body, place, message) in cases {
        let compilation = compile_text(&format!("{PRELUDE}\nint main(void) {{ {body} }}"));
        assert!(!compilation.has_errors(), "{body}: {:?}", compilation.diagnostics);
        let options = Options { limits, ..Options::default() };
        let fault = run(&compilation.program, &options, &mut Capture::default()).expect_err(body);
        let found = (fault.kind, compilation.sources.text(fault.diagnostic.span));
        assert!(fault.diagnostic.message.contains(message), "{body}: {fault:?}");
        assert!(found.0 == kind && found.1.starts_with(place), "{body}: {found:?}");
    }
}

#[test]
fn further_arguments_that_are_missing_or_of_another_type() {
    assert_stopped(
        Undefined,
        &[
            ("second(0, 1);", "va_arg(l, long)", "no argument left"),
            ("second(0, 1, 2);", "va_arg(l, long)", "but the argument is an `int`"),
            (
                "second(0, 1.0, 2L);",
                "va_arg(l, int)",
                "wants an `int`, but the argument is a `double`",
            ),
        ],
    );
}

#[test]
fn accesses_outside_an_object() {
    assert_stopped(
        Undefined,
        &[
            ("A[one + 3] = 1;", "A[one + 3]", "write out of bounds: element 4 of `A`, which has 4"),
            ("return B[-one];", "B[-one]", "read out of bounds: element -1 of `B`"),
            ("return A[(long)one << 30];", "A[", "out of bounds"),
            ("int M[2][3] = {0}; return M[one][3];", "M[one][3]", "element 6 of `M`"),
            ("int v[one + 1]; v[2] = 0;", "v[2]", "element 2 of `v`, which has 2"),
            ("int *p = malloc(6); p[1] = 0;", "p[1]", "4 bytes at byte 4 of an allocated block"),
            ("struct pair *p = 0; return p->b;", "p->b", "read through a null pointer"),
            ("memset(A, 0, 17);", "memset", "17 bytes at byte 0 of `A`"),
            ("char s[2] = {1, 2}; return strlen(s);", "strlen", "out of bounds"),
            ("char s[4]; sprintf(s, \"%d\", 1234);", "sprintf", "write out of bounds"),
            ("qsort(B, 4, 4, reads_past);", "A[one + 3]", "element 4 of `A`"),
            ("char *s = \"text\"; s[0] = 0;", "s[0]", "a string literal, which is read-only"),
            ("*(int *)table = 0;", "*(int *)table", "`table`, which is read-only"),
            ("return elsewhere;", "elsewhere", "declared but never defined"),
        ],
    );
}

#[test]
fn dead_objects() {
    assert_stopped(
        Undefined,
        &[
            ("int *p = calloc(1, 4); free(p); return *p;", "*p", "after `free`"),
            ("int *p = calloc(1, 4), *q = realloc(p, 8); *p = 1;", "*p", "after `free`"),
            ("int *p = malloc(4); free(p); free(p);", "free(p)", "double free"),
            ("int *p = malloc(8); free(p + 1);", "free", "byte 4 of a block"),
            ("free(A);", "free", "`A`, which `malloc` did not give"),
            ("return *dangling();", "*dangling()", "`local` after the end of its scope"),
            ("int *p; for (;;) { int t[1] = {0}; p = t; break; } return *p;", "*p", "its scope"),
            (
                "int *p = malloc(4); free(p);
                 for (int i = 0; i < 1024; i++) free(malloc(4));
                 int *reused = calloc(1, 4); return *p;",
                "*p",
                "no living object",
            ),
        ],
    );
}

#[test]
fn reads_of_what_has_no_value() {
    assert_stopped(
        Undefined,
        &[
            ("int x; if (zero) x = 1; return x;", "x", "`x`, which is uninitialized"),
            ("double s; for (int i = 0; i < 2; i++) s += i;", "s", "uninitialized"),
            ("for (int i = 0; i < 2; i++) { int t; if (!i) t = 1; A[i] = t; }", "t", "`t`"),
            ("int x; switch (one) { case 0: x = 1; case 1: return x; }", "x", "uninitialized"),
            ("int x; do { if (one) continue; x = 1; } while (x);", "x", "uninitialized"),
            ("int x; while (one) { if (one) break; x = 1; } return x;", "x", "uninitialized"),
            ("int x, *p = &x; return *p;", "*p", "byte 0 of `x`"),
            ("int *p = malloc(8); p[0] = 1; return p[1];", "p[1]", "uninitialized memory"),
            ("struct pair p, q; p.a = 1; q = p; return q.a + q.b;", "q.b", "byte 4 of `q`"),
            ("return forgetful(0);", "forgetful(0)", "without returning a value"),
        ],
    );
}

#[test]
fn arithmetic() {
    assert_stopped(
        Undefined,
        &[
            ("return big + one;", "big + one", "2147483647 + 1 does not fit in `int`"),
            ("big++;", "big++", "signed overflow"),
            ("return huge * 2 > 0;", "huge * 2", "does not fit in `long`"),
            ("int low = -big - 1; return -low;", "-low", "signed overflow"),
            ("int low = -big - 1; return low / -one;", "low / -one", "signed overflow"),
            ("int low = -big - 1; return low % -one;", "low % -one", "signed overflow"),
            ("return 1 / zero;", "1 / zero", "division by zero"),
            ("return 1u % zero;", "1u % zero", "division by zero"),
            ("return 1u << 32 * one;", "1u << 32", "a shift by 32"),
            ("return huge >> -one;", "huge >> -one", "a shift by -1"),
            ("return big << 1;", "big << 1", "signed overflow"),
            ("return (int)(one * 3e9);", "(int)", "3000000000.0 does not fit in `int`"),
            ("int v[-one];", "", "negative length"),
        ],
    );
}

#[test]
fn misuse_of_functions() {
    assert_stopped(
        Undefined,
        &[
            (
                "printf(\"%d\", 1.5);",
                "printf",
                "`%d` wants an `int`, but its argument is a `double`",
            ),
            ("printf(\"%5.2f\", 1);", "printf", "`%5.2f` wants a `double`"),
            ("printf(\"%d %d\", 1);", "printf", "has no argument"),
            ("printf(\"%y\", 1);", "printf", "not a conversion"),
            ("memcpy(A, A + 1, 8);", "memcpy", "overlap"),
            ("fputs(\"x\", fopen(\"out\", \"w\"));", "fputs", "opens no files"),
            ("int (*f)(void) = 0; f();", "f()", "null pointer"),
            ("((int (*)(double))forgetful)(1);", "", "don't match the definition"),
        ],
    );
    assert_stopped(Unsupported, &[("return unknown();", "unknown()", "no definition")]);
    assert_stopped(Abort, &[("assert(one == 2);", "assert", "the assertion `one == 2` failed")]);
}

#[test]
fn limits() {
    assert_stopped(
        Limit,
        &[
            ("for (;;) {}", "for", "400000 steps"),
            ("again: goto again;", "", "steps"),
            ("endless(1);", "endless(x)", "call depth passes its limit of 1000"),
            ("malloc(1 << 20);", "malloc", "memory limit of 1 MiB"),
            ("double v[big][big][big]; v[0][0][0] = 1;", "", "memory limit"),
            ("for (;;) puts(\"more\");", "puts", "limit of 100 bytes"),
            ("printf(\"%*d\", big, 1);", "printf", "at most 64 MiB"),
        ],
    );
}

#[test]
fn what_is_defined_runs() {
    let program = program_of(
        r#"#include <stdio.h>
        #include <stdlib.h>
        int down(int n) { return n ? down(n - 1) + 1 : 0; }
        int main(void) {
          int M[2][2] = {{1, 2}, {3, 4}}, *end = &M[0][0] + 4, late, three = 3;
          if (three) late = M[0][three];
          if (three) printf("%d %d %d %d", late, end[-2], down(200000), !malloc(-1));
        }"#,
    );
    assert_eq!(output_of(&program), "4 3 200000 1");
}
