//! The unwinder finds the caller, and the caller's registers, from every instruction.

use scoplab_codegen::x86::Syntax;

use crate::support::{assembly, run, runnable_cpus};

const FRAMES: &str = include_str!("../programs/frames.c");
const STEPPER: &str = include_str!("../programs/stepper.c");

#[test]
fn every_instruction_of_every_kind_of_frame_can_be_unwound() {
    for (cpu, syntax) in runnable_cpus().into_iter().zip([Syntax::Intel, Syntax::Att, Syntax::Att])
    {
        let files = [("frames.s", &*assembly(FRAMES, cpu, syntax)), ("stepper.c", STEPPER)];
        assert_eq!(run(&files, &[]), "many steps, 0 wrong\n", "{cpu:?}");
    }
}
