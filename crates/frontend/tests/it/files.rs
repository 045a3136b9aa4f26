//! Programs of several files.

use scoplab_frontend::{Compilation, Options, Source, compile};
use scoplab_interpreter::output_of;
use scoplab_ir::Severity;

use crate::messages;

const LIST_HEADER: &str = "#pragma once
typedef struct node { struct node *next; int value; } node;
typedef struct { double x, y; } point;
extern int table[];
inline int twice(int x) { return 2 * x; }
int sum(const node *, point);
";

fn link(texts: &[&str]) -> Compilation {
    let sources: Vec<_> = texts
        .iter()
        .enumerate()
        .map(|(k, text)| Source::new(format!("src/{k}.c"), *text))
        .collect();
    let options = Options {
        defines: vec!["SCALE(x)=(10*x)".into()],
        include_directories: vec!["lib".into()],
    };
    let compilation = compile(&sources, &options, &|path: &str| {
        (path == "lib/list.h").then(|| LIST_HEADER.to_string())
    });
    assert_eq!(scoplab_ir::verify(&compilation.program), Ok(()));
    compilation
}

#[test]
fn units_share_external_names_and_keep_their_own() {
    let compilation = link(&[
        "#include <stdio.h>
         #include <list.h>
         #include \"../lib/list.h\"
         static int own = 1;
         struct local { char c; struct local *self; } mine = {3, &mine};
         int main(void) {
           node last = {0, 5}, first = {&last, 6};
           printf(\"%d %d %d %d\", sum(&first, (point){1, 2}), table[2], twice(own), mine.self->c);
         }",
        "#include \"list.h\"
         static int own = 100;
         struct local { struct local *self; long wide; } theirs = {&theirs, 1000};
         int table[] = {1, 2, SCALE(3)};
         int sum(const node *n, point p) {
           return n ? n->value + sum(n->next, p) : own + p.y + theirs.self->wide;
         }",
    ]);
    assert_eq!(compilation.diagnostics, []);
    assert_eq!(output_of(&compilation.program), "1113 30 2 3");
}

#[test]
fn units_that_disagree_are_refused() {
    let errors = |texts: &[&str]| messages(&link(texts), Severity::Error);
    assert_eq!(
        errors(&["extern int x; int f(void) { return x; }", "double x;"]),
        ["1:36 this use of `x` does not fit its definition"]
    );
    assert_eq!(errors(&["int x = 1;", "int x = 2;"]), ["1:5 `x` is defined twice"]);
    assert_eq!(
        errors(&["#include \"gone.h\"\nreal x;"]),
        ["1:1 cannot find the included file `gone.h`"]
    );
}
