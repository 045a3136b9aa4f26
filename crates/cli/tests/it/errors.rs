//! Faults in the input exit 1 with a place, and wrong calls exit 2.

use crate::support::{Folder, SHIFT};

const BROKEN: &str = "int main(void) {\n  /* é */ return missing;\n}\n";

#[test]
fn every_command_locates_a_fault_in_the_source() {
    let folder = Folder::with(&[("a.c", BROKEN)]);
    for command in [
        "analyze",
        "run",
        "check",
        "emit",
        "emit --target wasm",
        "emit --target dot",
        "emit --target cuda",
        "emit --target wgsl",
        "check --gpu",
    ] {
        folder.shell(&format!("scoplab {command} a.c")).assert_fails(1, &["a.c:2:18", "^^^^^^^"]);
    }
    folder.shell("scoplab run - < a.c").assert_fails(1, &["<stdin>:2:18"]);
}

#[test]
fn wrong_calls_exit_2() {
    let folder = Folder::with(&[("a.c", SHIFT)]);
    for arguments in [
        "compile a.c",
        "analyze",
        "analyze a.c --frobnicate",
        "analyze a.c --cpu z80",
        "analyze a.c --only-functions '('",
        "analyze a.c --tile-size 0",
        "check a.c --param n",
        "emit a.c --target arm",
    ] {
        folder.shell(&format!("scoplab {arguments}")).assert_fails(2, &["--help"]);
    }
    assert_eq!(folder.shell("scoplab").status, Some(2));
}

#[test]
fn unreadable_and_endless_files_are_named() {
    let folder = Folder::with(&[("a.c", SHIFT), ("folder/x", "")]);
    folder.shell("scoplab analyze none.c").assert_fails(1, &["cannot read none.c"]);
    folder.shell("scoplab analyze folder").assert_fails(1, &["cannot read folder"]);
    folder.shell("scoplab analyze a.c --script none").assert_fails(1, &["cannot read none"]);
    folder.shell("yes '// comment' | scoplab analyze -").assert_fails(1, &["<stdin>:1:1", "MiB"]);
}

#[test]
fn undefined_behaviour_and_limits_stop_a_run_at_their_place() {
    let folder = Folder::with(&[
        (
            "overrun.c",
            "int a[4];\nint main(void) {\n  for (int i = 0; i <= 4; i++)\n    a[i] = i;\n}",
        ),
        ("endless.c", "int main(void) {\n  for (;;) {}\n}"),
        ("abort.c", "#include <assert.h>\nint main(void) { assert(0); }"),
        ("library.c", SHIFT),
    ]);
    folder.shell("scoplab run -O0 overrun.c").assert_fails(1, &["overrun.c:4:5"]);
    folder.shell("scoplab check overrun.c").assert_fails(1, &["overrun.c:4:5"]);
    folder.shell("scoplab run endless.c --max-steps 1000").assert_fails(1, &["endless.c:2:"]);
    folder.shell("scoplab run abort.c").assert_fails(134, &["abort.c:2:"]);
    folder.shell("scoplab run library.c").assert_fails(1, &["library.c:1:1", "main"]);
    folder.shell("scoplab check library.c --param m=3").assert_fails(1, &["`m`"]);
}

#[cfg(target_os = "linux")]
#[test]
fn limits_are_reached_before_4_gib_of_address_space() {
    let allocating = "#include <stdlib.h>\nint main(void) {\n  for (;;) malloc(1 << 24);\n}";
    let recursive = "int main(void) {\n  int frame[100] = {0};\n  return main() + frame[1];\n}";
    let doubling =
        format!("#define T(a) S(a a)\n#define S(a) #a\n{}1{}", "T(".repeat(60), ")".repeat(60));
    for (text, limit) in
        [(allocating, "memory limit"), (recursive, "call depth"), (&doubling, "tokens")]
    {
        let outcome =
            Folder::with(&[("big.c", text)]).shell("ulimit -v 4194304; scoplab run big.c");
        outcome.assert_fails(1, &["big.c:3:", limit]);
    }
}

#[test]
fn an_illegal_step_is_located_in_the_script() {
    let folder = Folder::with(&[("a.c", SHIFT), ("steps.txt", "# swap\ninterchange i j\n")]);
    for command in ["analyze", "check", "emit"] {
        let outcome = folder.shell(&format!("scoplab {command} a.c --script steps.txt"));
        outcome.assert_fails(1, &["steps.txt:2:1", "a.c:4:", "A[1][1]"]);
    }
}

#[test]
fn a_failed_emit_leaves_files_as_they_were() {
    let folder = Folder::with(&[("bad.c", BROKEN), ("good.c", SHIFT), ("out.s", "precious")]);
    folder.shell("scoplab emit bad.c -o out.s").assert_fails(1, &[]);
    folder.shell("scoplab emit bad.c -o new.s").assert_fails(1, &[]);
    folder.shell("scoplab emit good.c -o no/new.s").assert_fails(1, &["cannot write no/new.s"]);
    folder.shell("scoplab emit good.c --target c -o ./good.c").assert_fails(1, &["is an input"]);
    // A limit on the size of files makes the write itself fail.
    folder
        .shell("trap '' XFSZ; ulimit -f 0; scoplab emit good.c -o out.s")
        .assert_fails(1, &["out.s"]);
    assert_eq!((folder.read("out.s"), folder.read("good.c")), ("precious".into(), SHIFT.into()));
    assert_eq!(folder.shell("ls -A").output(), "bad.c\ngood.c\nout.s\n");
}

#[test]
fn diagnostics_have_colour_only_where_it_is_wanted() {
    let folder = Folder::with(&[("a.c", BROKEN)]);
    assert!(!folder.shell("scoplab run a.c").stderr.contains('\x1b'));
    assert!(folder.shell("CLICOLOR_FORCE=1 scoplab run a.c").stderr.contains('\x1b'));
}
