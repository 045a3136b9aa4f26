//! Calls in both directions between our code and gcc's.

use scoplab_codegen::x86::Syntax;

use crate::support::{assembly, run, runnable_cpus};

const DRIVER: &str = "
    int si = 7, offset[2] = {1, 2};
    int mod(int x) { return x % 4; }
    long misalignment(void) { return (long)__builtin_frame_address(0) % 16; }
    void ours_all(void), gcc_all(void);
    int main(void) { ours_all(); gcc_all(); }";

fn side(own: &str, other: &str) -> String {
    format!(
        "#define SIDE {own}\n#define OTHER {other}\n{}",
        include_str!("../programs/convention.c")
    )
}

#[test]
fn arguments_results_and_frames_agree_with_gcc() {
    let (ours, theirs) = (side("ours", "gcc"), side("gcc", "ours"));
    let with =
        |name, text| run(&[("driver.c", DRIVER), ("gcc.c", &theirs), (name, text)], &["-O1"]);
    let expected = with("ours.c", &ours);
    let settings =
        runnable_cpus().into_iter().zip([Syntax::Intel, Syntax::Att].into_iter().cycle());
    let listings: Vec<String> =
        settings.map(|(cpu, syntax)| assembly(&ours, cpu, syntax)).collect();
    listings.iter().for_each(|listing| assert_eq!(with("ours.s", listing), expected));
}

#[test]
fn the_code_can_go_into_a_shared_library() {
    let listing = assembly(&side("ours", "gcc"), runnable_cpus()[0], Syntax::Att);
    crate::support::build(&[("ours.s", &listing)], &["-shared", "-Wl,-z,text"]);
}
