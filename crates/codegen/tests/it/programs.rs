//! Programs print what gcc's builds of them do; gcc ignores the marks on their loops.

use scoplab_codegen::x86::Syntax::{Att, Intel};

use crate::support::assert_agrees_with_gcc;

#[test]
fn scalar_code() {
    assert_agrees_with_gcc(include_str!("../programs/scalars.c"), Att, &[]);
}

#[test]
fn innermost_loops_in_lanes() {
    for (lanes, syntax) in [(2, Att), (8, Att), (32, Intel)] {
        let source = format!("#define LANES {lanes}\n{}", include_str!("../programs/lanes.c"));
        assert_agrees_with_gcc(&source, syntax, &[]);
    }
}

#[test]
fn outer_loops_in_lanes_and_threads() {
    for (lanes, element, syntax) in
        [(4, "double", Intel), (32, "double", Att), (16, "float", Att), (8, "int", Intel)]
    {
        let source = format!(
            "#define LANES {lanes}\n#define T {element}\n{}",
            include_str!("../programs/nests.c")
        );
        assert_agrees_with_gcc(&source, syntax, &["-fopenmp"]);
    }
}
