//! Files as people save and paste them mean what clean ones do.

use scoplab_frontend::decode;

use crate::{errors, printed};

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
        utf16(u16::to_le_bytes, ""),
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
