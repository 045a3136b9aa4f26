//! `stdarg.h`, and which math functions set `errno`.

use scoplab_ir::{Linkage, MathFunction};

use crate::{compile_checked, errors};

#[test]
fn misuses_of_stdarg_are_named() {
    let cases = [
        ("int n", "va_start(list, n);", "`va_start` belongs in a function whose parameters end"),
        ("int n, ...", "va_arg(list, float);", "`float` is passed as `double`"),
        ("int n, ...", "va_arg(list, char);", "`char` is passed as `int`"),
        ("int n, ...", "va_arg(list, struct s);", "the size of `struct s` is unknown"),
        ("int n, ...", "va_end(&n);", "a `va_list` belongs here, not `int *`"),
    ];
    for (parameters, body, message) in cases {
        let found = errors(&format!(
            "#include <stdarg.h>\nvoid f({parameters}) {{ va_list list; {body} }}"
        ));
        assert!(
            found.len() == 1 && found[0].starts_with("2:") && found[0].contains(message),
            "{found:?}"
        );
    }
}

/// The math functions that are calls and not operations.
fn called(text: &str) -> String {
    let headers = ["errno", "math", "stdio", "stdlib"].map(|it| format!("#include <{it}.h>\n"));
    let kernel = "void kernel(int n, double *a) { for (int i = 0; i < n; i++) a[i] = sqrt(a[i]); }";
    let compilation = compile_checked(&format!("{} double x; {kernel} {text}", headers.concat()));
    assert_eq!(compilation.diagnostics, []);
    let library =
        compilation.program.functions.values().filter(|it| it.linkage == Linkage::Library);
    let names =
        library.map(|it| it.name.as_str()).filter(|it| MathFunction::from_c_name(it).is_some());
    Vec::from_iter(names).join(" ")
}

#[test]
fn a_math_function_is_a_call_only_where_errno_may_be_read() {
    let in_main = [
        ("kernel(1, &x);", ""),
        ("kernel(1, &x); return errno;", "sqrt"),
        ("kernel(1, &x); perror(0);", "sqrt"),
        ("kernel(1, &x); printf(\"%m\");", "sqrt"),
        ("int before = errno; kernel(1, &x); return before;", ""),
        ("kernel(1, &x); errno = 0; log(x); puts(\"\"); return errno;", "log"),
        ("kernel(1, &x); if (x) errno = 0; return errno;", "sqrt"),
        ("kernel(1, &x); if (!fopen(\"a\", \"r\")) perror(0);", ""),
        ("while (!errno) x = exp(x); x = log(x);", "exp"),
        ("x = fabs(floor(x)) + sqrt(4); return errno;", ""),
        (
            "switch ((int)x) { case 0: x = exp(x); break; case 1: x = log(x); default: return errno; }",
            "log",
        ),
        ("int *p = &errno; kernel(1, &x); return *p;", "sqrt"),
        ("void report(void); errno = 0; x = log(x); report();", "log"),
    ];
    for (body, expected) in in_main {
        assert_eq!(called(&format!("int main(void) {{ {body} }}")), expected, "{body}");
    }
    let programs = [
        ("", ""),
        ("double f(double y) { return log(y); }", "log"),
        ("void f(void) { kernel(1, &x); }", ""),
        ("double f(double y) { return log(y); } void g(void) { while (x > 1) x = f(x); }", ""),
        ("int last(void) { return errno; }", "sqrt"),
        ("void f(void) { errno = 0; kernel(1, &x); }", "sqrt"),
        ("void *f(void) { void *p = malloc(9); if (!p) perror(0); return p; }", ""),
        ("void end(void) { perror(0); } int main(void) { atexit(end); kernel(1, &x); }", "sqrt"),
        ("int main(void) { void (*p)(int, double *) = kernel; p(1, &x); return errno; }", "sqrt"),
    ];
    for (text, expected) in programs {
        assert_eq!(called(text), expected, "{text}");
    }
}
