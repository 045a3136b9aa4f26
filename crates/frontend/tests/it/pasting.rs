//! Files as people save and paste them mean what clean ones do.

use scoplab_frontend::{Options, Source, compile, decode};

use crate::{compile_checked, errors, printed};

const CLEAN: &str = "// Größe
#define N \\
  10
void scale(double *a, char *c) {
  for (int i = 0; i <= N - 1; i++) a[i] = a[i] * 2, c[i] = 'x' + \"fine\"[0];
}
";

#[test]
fn encodings_and_line_ends_change_nothing() {
    let utf16 = |bytes: fn(u16) -> [u8; 2], mark: &str| -> Vec<u8> {
        format!("{mark}{CLEAN}").encode_utf16().flat_map(bytes).collect()
    };
    for bytes in [
        CLEAN.replace('\n', "\r\n").into_bytes(),
        CLEAN.replace('\n', "\r").into_bytes(),
        format!("\u{feff}{CLEAN}").into_bytes(),
        utf16(u16::to_le_bytes, "\u{feff}"),
        utf16(u16::to_be_bytes, "\u{feff}"),
        CLEAN.chars().map(|character| character as u8).collect(),
        CLEAN.replace(' ', "\t").into_bytes(),
        CLEAN.replace(' ', "\u{a0}").into_bytes(),
        CLEAN.replace('\n', "  \n").into_bytes(),
        CLEAN.trim_end().into(),
    ] {
        assert_eq!(printed(&decode(&bytes)), printed(CLEAN), "{bytes:?}");
    }
}

#[test]
fn typography_line_numbers_and_fences_are_undone() {
    let numbered = |separator: &str| -> String {
        CLEAN.lines().zip(8..).map(|(line, k)| format!("{k:3}{separator} {line}\n")).collect()
    };
    for text in [
        CLEAN.replace('-', "−").replace("<=", "≤").replace("* 2", "× 2"),
        CLEAN.replace("'x'", "‘x’").replace("\"fine\"", "“fine”"),
        numbered(""),
        numbered(":"),
        numbered(" |"),
        format!("# Slow?\nIt’s this:\n```c\n{}```\nThanks\n", numbered(":")),
        format!("Here's my code:\n```c\n{CLEAN}```\nWhy is it slow?\n"),
    ] {
        assert_eq!(printed(&text), printed(CLEAN), "{text}");
    }
}

#[test]
fn other_languages_are_named() {
    for text in [
        "#include <vector>",
        "void f(std::vector<double> &a) {}",
        "template <typename T> void f(T x) {}",
        "using namespace std;",
        "void f(double &x) {}",
        "void f(void) { double *p = new double[3]; }",
    ] {
        let errors = errors(text);
        assert!(errors.first().is_some_and(|first| first.contains("C++")), "{text}: {errors:?}");
    }
}

#[test]
fn columns_count_characters() {
    assert_eq!(errors("/* é🙂 */ int x = y;"), ["1:18 `y` is not declared"]);
}

/// The output of a program that compiles without a word.
fn output(text: &str, header: &str) -> String {
    let read = |_: &str| Some(header.to_string());
    let source = Source::new("input.c", format!("#include <stdio.h>\n{text}"));
    let compilation =
        compile(&[source], &Options::default(), &|path: &str| read(path).filter(|_| path == "t.h"));
    assert_eq!(compilation.diagnostics, [], "in:\n{text}");
    scoplab_interpreter::output_of(&compilation.program)
}

#[test]
fn valid_c_is_never_reinterpreted() {
    let table = "int a[] = {\n#include \"t.h\"\n};\nint main(void) { printf(\"%g\", a[1] * 1.); }";
    assert_eq!(output(table, "1 | 8,\n2 | 16,\n3 | 32,\n"), "18");
    assert_eq!(output(table, "1 - 8,\n2 - 16,\n"), "-14");
    assert_eq!(output(&table.replace("int a", "double a"), "1.5,\n2.25,\n"), "2.25");
    let fenced = "```c\nint main(void) { puts(\"fenced\"); }\n```\n";
    for (before, after) in [("#if 0", "#endif"), ("#define DROP(...)\nDROP(", ")"), ("/*", "*/")] {
        let text = format!("{before}\n{fenced}{after}\nint main(void) {{ puts(\"real\"); }}");
        assert_eq!(output(&text, ""), "real\n");
    }
    for (text, expected) in [
        ("#define S(x) #x\nint main(void) { printf(S(a − b\u{a0}≤ “c”)); }", "a − b\u{a0}≤ “c”"),
        ("int ﬁx = 1, a·b = 2; int main(void) { int fix = 3; printf(\"%d\", ﬁx + a·b); }", "3"),
        ("int main(void) { // a\\\u{a0}\n printf(\"kept\"); }", "kept"),
        ("#if 0\nit’s /*\n#endif\n*/\n#endif\nint main(void) { printf(\"kept\"); }", "kept"),
    ] {
        assert_eq!(output(text, ""), expected);
    }
}

#[test]
fn a_pasted_header_is_repaired_too() {
    let text = "#include \"t.h\"\nint main(void) { printf(\"%d\", n + N); }";
    assert_eq!(output(text, "1: #define N 2\n2: int n = 5;\n"), "7");
    assert_eq!(output(text, "See:\n```\n#define N 2\nint n = 5;\n```\n"), "7");
}

#[test]
fn a_snippet_has_no_typographic_names() {
    let names =
        |text| compile_checked(text).inferences.into_iter().map(|it| it.name).collect::<Vec<_>>();
    assert_eq!(names("y = a·x;"), names("y = a*x;"));
}

#[test]
fn bytes_that_are_not_utf8_pass_only_where_they_mean_nothing() {
    let errors = |bytes: &[u8]| errors(&decode(bytes));
    assert_eq!(errors(b"/* caf\xe9*/ int a; // \xff\n#if 0\n\"\xe9\"\n#endif"), [""; 0]);
    for (bytes, place) in [
        (&b"char s[] = \"caf\xe9\";"[..], "1:12"),
        (b"int c =\n '\xe9';", "2:2"),
        (b"#define S(x) #x\nchar *s = S(\xe9);", "2:11"),
        (b"int caf\xe9;", "1:8"),
    ] {
        let errors = errors(bytes);
        assert!(errors[0].starts_with(place) && errors[0].contains("not UTF-8"), "{errors:?}");
    }
    let unmarked: Vec<u8> = CLEAN.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert!(errors(&unmarked)[0].contains("UTF-16 without a byte-order mark"));
}
