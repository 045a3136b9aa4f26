//! Input just inside a limit is accepted, and input far past it gets a short, located refusal.

use scoplab_frontend::limits::{MAX_EXPRESSION_DEPTH, MAX_FILE_BYTES, MAX_NESTING};
use scoplab_frontend::{Options, Source, compile};

use crate::errors;

/// A function whose body repeats `open` and `close` around `middle`.
fn nest([start, open, middle, close]: [&str; 4], depth: usize) -> String {
    let (open, close) = (open.repeat(depth), close.repeat(depth));
    format!("#define ID(x) x\nint f(int x, int *a) {{ {start}{open}{middle}{close}; }}")
}

const NESTS: &[[&str; 4]] = &[
    ["", "{", "", "}"],
    ["", "if (x) ", "x++", ""],
    ["", "if (x) x++; else ", "x--", ""],
    ["", "for (int i = 0; i < x; i++) ", "x--", ""],
    ["", "switch (x) case 1: ", "x--", ""],
    ["x = ", "(", "x", ")"],
    ["x = ", "- ", "x", ""],
    ["x = ", "(long)", "x", ""],
    ["x = ", "a[", "x", "]"],
    ["x = ", "f(", "0", ", a)"],
    ["x = ", "x ? 1 : ", "2", ""],
    ["x = ", "ID(", "x", ")"],
    ["", "a[0] = ", "x", ""],
    ["int ", "*", "p", ""],
    ["int b", "", "", "[1]"],
];

/// Frames are several times larger without optimization than in a release.
fn with_large_stack(test: fn()) {
    std::thread::Builder::new().stack_size(16 << 20).spawn(test).unwrap().join().unwrap();
}

fn assert_refused(text: &str, cause: &str) {
    let errors = errors(text);
    let is_named = errors.iter().any(|error| error.contains(cause));
    assert!(is_named && errors.concat().len() < 500, "{}: {errors:?}", &text[..60]);
}

#[test]
fn nesting_is_limited() {
    with_large_stack(|| {
        for &shape in NESTS {
            assert_eq!(errors(&nest(shape, MAX_NESTING / 2 - 4)), [""; 0], "{shape:?}");
            assert_refused(&nest(shape, 3000), "more than");
        }
        let sum = ["x = x", "", "", " + x"];
        assert_eq!(errors(&nest(sum, MAX_EXPRESSION_DEPTH as usize - 2)), [""; 0]);
        assert_refused(&nest(sum, 3000), "operators deep");
    });
}

#[test]
fn sizes_are_limited() {
    let doubling: String = (1..40).map(|k| format!("#define M{k} M{0} M{0}\n", k - 1)).collect();
    assert_refused(&format!("#define M0 ;\n{doubling}M39"), "tokens");
    let types: String = (1..40).map(|k| format!("typedef void t{k}(t{0}, t{0});", k - 1)).collect();
    assert_refused(&format!("typedef int t0; {types}"), "this type has more than");
    assert_refused(&" ".repeat(MAX_FILE_BYTES + 1), "larger than 4 MiB");
    assert_refused(&format!("{:60}double a[1000000][1000000][1000000];", ""), "larger than 1 TiB");
    assert_refused(&nest(["switch (x) case 0 ... 2000000000: ", "", "", ""], 0), "cases");
    assert_refused(&nest(["int b[] = {[0 ... 2000000000] = 1}", "", "", ""], 0), "ranges");
    let labels: String = (0..300).map(|k| format!("l{k}:;")).collect();
    assert!(errors(&nest([&labels, "", "", ""], 0))[0].contains("256 labels"));
}

#[test]
fn a_file_cannot_include_itself_for_ever() {
    let text = "#include \"self.h\"\n#include \"self.h\"\n";
    let source = Source::new("main.c", text);
    let compilation = compile(&[source], &Options::default(), &|_: &str| Some(text.to_string()));
    assert_eq!(compilation.diagnostics[0].message, "includes are nested more than 64 deep");
}
