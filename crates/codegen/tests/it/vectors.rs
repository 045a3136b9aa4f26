//! Marked loops compute what they do unmarked.

use crate::support::assert_agrees_with_gcc;

#[test]
fn innermost_loops() {
    for lanes in [2, 8, 32] {
        let source = include_str!("../programs/lanes.c");
        assert_agrees_with_gcc(&format!("#define LANES {lanes}\n{source}"), &[]);
    }
}

#[test]
fn outer_loops() {
    for (lanes, element) in [(4, "double"), (32, "double"), (16, "float"), (8, "int")] {
        let source = include_str!("../programs/nests.c");
        assert_agrees_with_gcc(
            &format!("#define LANES {lanes}\n#define T {element}\n{source}"),
            &["-fopenmp"],
        );
    }
}
