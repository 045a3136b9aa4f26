//! Programs print what gcc's build of them prints: when interpreted, and when printed back as C.

use std::path::Path;
use std::process::Command;

use scoplab_frontend::program_of;
use scoplab_interpreter::{Capture, Options, output_of, run};

use crate::programs;

/// The output and the exit status.
type Behaviour = (String, i32);

fn built_by_gcc(source: &str) -> Behaviour {
    let folder = tempfile::tempdir().unwrap();
    let (input, program) = (folder.path().join("input.c"), folder.path().join("program"));
    std::fs::write(&input, source).unwrap();
    let flags = ["-ffp-contract=off", "-lm", "-o"];
    let build = Command::new("gcc").arg(&input).args(flags).arg(&program).output().unwrap();
    assert!(build.status.success(), "{}", String::from_utf8_lossy(&build.stderr));
    let output = Command::new(program).output().unwrap();
    (String::from_utf8_lossy(&output.stdout).into_owned(), output.status.code().unwrap())
}

fn assert_alike(path: &Path, ours: &Behaviour, expected: &Behaviour) {
    for (line, (ours, expected)) in ours.0.lines().zip(expected.0.lines()).enumerate() {
        assert_eq!(ours, expected, "line {} of {}", line + 1, path.display());
    }
    assert!(ours == expected, "{} ends differently", path.display());
}

#[test]
fn the_corpus_prints_its_output() {
    for (path, source) in ["corpus", "language"].into_iter().flat_map(programs) {
        let expected = std::fs::read_to_string(path.with_extension("out")).unwrap();
        let program = program_of(&source);
        assert_eq!(output_of(&program), expected, "{}", path.display());
        let printed = scoplab_ir::print::program(&program).text;
        assert_eq!(output_of(&program_of(&printed)), expected, "{printed}");
    }
}

#[test]
fn the_library_and_conversions_agree_with_gcc() {
    for (path, source) in programs("library") {
        let (program, expected) = (program_of(&source), built_by_gcc(&source));
        let mut capture = Capture::default();
        let status = run(&program, &Options::default(), &mut capture).unwrap();
        let output = String::from_utf8_lossy(&capture.stdout).into_owned();
        assert_alike(&path, &(output, status), &expected);
        assert_alike(&path, &built_by_gcc(&scoplab_ir::print::program(&program).text), &expected);
    }
}

#[test]
fn a_program_reads_its_arguments_and_standard_input() {
    let program = program_of(
        r#"#include <stdio.h>
        int main(int argc, char **argv) {
          char line[8];
          int sum = 0, number;
          fgets(line, sizeof line, stdin);
          ungetc(getchar() + 1, stdin);
          while (scanf("%d", &number) == 1) sum += number;
          fprintf(stderr, "%s %s%d %d", argv[argc - 1], line, sum, feof(stdin));
          return 256 + !fopen("/etc/passwd", "r");
        }"#,
    );
    let mut capture = Capture { stdin: b"title\n1 20\n300\n".to_vec(), ..Capture::default() };
    let options = Options { arguments: vec!["word".into()], ..Options::default() };
    assert_eq!(run(&program, &options, &mut capture), Ok(1));
    assert_eq!(String::from_utf8_lossy(&capture.stderr), "word title\n322 1");
}
