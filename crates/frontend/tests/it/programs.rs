//! Whole programs mean what they mean to gcc.

use scoplab_frontend::program_of;
use scoplab_interpreter::output_of;
use scoplab_ir::StatementKind;

use crate::{c_files, compile_checked, printed};

#[test]
fn programs_print_what_gcc_makes_them_print() {
    for (path, text) in c_files("tests/language") {
        let expected = std::fs::read_to_string(path.replace(".c", ".out")).unwrap();
        assert_eq!(output_of(&program_of(&text)), expected, "{path}");
        assert_eq!(output_of(&program_of(&printed(&text))), expected, "{path}, printed");
    }
}

#[test]
fn the_corpus_compiles_without_a_word() {
    for (path, text) in c_files("tests/corpus") {
        assert_eq!(compile_checked(&text).diagnostics, [], "{path}");
    }
}

#[test]
fn openmp_pragmas_belong_to_the_loop_below() {
    let program = program_of(
        "#define SIZE 8
         void f(int i, int *a) {
           #pragma omp tile sizes(SIZE)
           _Pragma(\"omp simd\") while (i--) a[i] = 0;
         }",
    );
    let body = program.functions.values().find_map(|function| function.body.as_ref()).unwrap();
    let StatementKind::Block(None, construct) = &body.statements[0].kind else {
        panic!("no block")
    };
    let StatementKind::Loop(source_loop) = &construct[0].kind else { panic!("not a loop") };
    let pragmas: Vec<_> = source_loop.pragmas.iter().map(|(text, _)| text).collect();
    assert_eq!(pragmas, ["omp tile sizes(8)", "omp simd"]);
}

#[test]
fn a_library_name_that_the_program_defines_is_its_own() {
    let text = "#include <stdio.h>
        #include <stdlib.h>
        static double sqrt(double x) { return 7; }
        int abs(int x) { return 8; }
        int main(void) { printf(\"%g %d %ld\", sqrt(4), abs(-1), labs(-9)); }";
    assert_eq!(output_of(&program_of(text)), "7 8 9");
}
