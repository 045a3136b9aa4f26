//! What `run` and `emit` do with good input.

use crate::support::{Folder, MATMUL, SHIFT, can_run};

#[test]
fn run_passes_on_arguments_streams_and_the_exit_status() {
    let source = r#"#include <stdio.h>
        int main(int argc, char **argv) {
          printf("%s %c\n", argv[argc - 1], getchar());
          fputs("trouble\n", stderr);
          return 7;
        }"#;
    let outcome = Folder::with(&[("a.c", source)]).shell_with_input("scoplab run a.c -- word", "x");
    assert_eq!(
        (outcome.status, &*outcome.stdout, &*outcome.stderr),
        (Some(7), "word x\n", "trouble\n")
    );
}

#[test]
fn emit_prints_the_low_ir_after_any_pass() {
    let source = "float gain; void note(void);
        void f(int n, float *restrict a) { for (int i = 0; i < n; i++) a[i] *= gain + .1f; note(); }";
    let folder = Folder::with(&[("a.c", source)]);
    let low = |flags| folder.shell(&format!("scoplab emit a.c --cpu avx2 --target low {flags}"));
    let last = low("").output();
    for phrase in ["function f(", "load [@gain]", ", 0.1\n", "call @note()", "f32x8 = multiply"] {
        assert!(last.contains(phrase), "{phrase} in {last}");
    }
    let before = low("--after carry").output();
    assert!(before.contains("wants") && !before.contains("f32x8"), "{before}");
    let all = low("--after all").output();
    assert!(all.starts_with("# after lower\n") && all.contains("# after vectorize\n"), "{all}");
    low("--after nothing").assert_fails(2, &["promote, unjump"]);
    folder.shell("scoplab emit a.c --after all").assert_fails(2, &["--after is for --target low"]);
}

#[test]
fn a_program_may_span_files_and_take_macros_and_headers() {
    let folder = Folder::with(&[
        ("include/twice.h", "int twice(int);"),
        ("src/local.h", "#define OFFSET 1"),
        ("src/twice.c", "int twice(int x) { return 2 * x; }"),
        (
            "src/main.c",
            "#include <twice.h>\n#include \"local.h\"\nint main(void) { return twice(N) + OFFSET + ONE; }",
        ),
    ]);
    for flags in ["-I include -D N=20 -D ONE", "-Iinclude -DN=20 -DONE"] {
        assert_eq!(
            folder.shell(&format!("scoplab run src/main.c {flags} src/twice.c")).status,
            Some(42)
        );
    }
}

#[test]
fn files_in_other_encodings_are_read() {
    let folder = Folder::with(&[]);
    let text = "\u{feff}/* é */\r\nint main(void) { return 5; }";
    folder.write("wide.c", text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    folder.write("latin.c", b"/* \xe9 */ int main(void) { return 5; }");
    assert_eq!(folder.shell("scoplab run wide.c").status, Some(5));
    assert_eq!(folder.shell("scoplab run latin.c").status, Some(5));
}

#[test]
fn assembly_links_with_a_caller_that_gcc_compiled() {
    let caller = "void kernel(int, double *, double *, double *);
        double A[50 * 50], B[50 * 50], C[50 * 50];
        int main(void) {
          for (int i = 0; i < 50 * 50; i++) A[i] = 2, B[i] = i % 50;
          kernel(50, A, B, C);
          for (int i = 0; i < 50 * 50; i++) if (C[i] != 100 * (i % 50)) return 1;
        }";
    let folder = Folder::with(&[("a.c", MATMUL), ("main.c", caller)]);
    if can_run("sse2") {
        folder.shell("scoplab emit a.c --cpu native -o a.s; gcc main.c a.s -lm; ./a.out").output();
    }
}

#[test]
fn the_cpu_and_the_floating_point_mode_choose_the_instructions() {
    let folder = Folder::with(&[("a.c", MATMUL)]);
    let has = |flags: &str| {
        let assembly = folder.shell(&format!("scoplab emit a.c --target x86-64 {flags}")).output();
        ["%ymm", "%zmm", "vfmadd"].map(|text| assembly.contains(text))
    };
    assert_eq!(has(""), [true, false, false]);
    assert_eq!(has("--cpu sse2"), [false, false, false]);
    assert_eq!(has("--cpu avx512 --fp contract")[1..], [true, true]);
}

#[test]
fn every_target_prints_its_format() {
    let folder = Folder::with(&[("a.c", SHIFT)]);
    let emit = |target: &str| folder.shell(&format!("scoplab emit a.c --target {target}"));
    assert!(emit("wasm").output().starts_with("\0asm"));
    assert_eq!(emit("jscop").json()["statements"].as_array().unwrap().len(), 1);
    let graph = emit("dot").output();
    assert!(graph.starts_with("digraph") && graph.contains("subgraph cluster"), "{graph}");
}

#[test]
fn source_text_stays_text_in_a_graph() {
    let source =
        "#include <stdio.h>\nvoid f(void) { for (int i = 0; i < 9; i++) puts(\"\\\"]; x -> y\"); }";
    let graph = Folder::with(&[("a.c", source)]).shell("scoplab emit a.c --target dot").output();
    assert!(graph.contains(r#"puts(\"\\\"]; x -> y\")"#) && graph.contains("mistyrose"), "{graph}");
}

#[test]
fn output_goes_through_links_and_to_devices() {
    let folder = Folder::with(&[("a.c", SHIFT), ("real.c", "old")]);
    folder
        .shell("ln -s real.c link.c; scoplab emit a.c --target c -o link.c; test -L link.c")
        .output();
    assert_eq!(
        folder.read("real.c"),
        folder.shell("scoplab emit a.c --target c -o /dev/stdout").output()
    );
}
