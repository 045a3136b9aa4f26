//! `scoplab cc`: a build that differs from the plain one only in its loops.

use crate::support::Folder;

const KERNEL: &str = "\
#include \"a.h\"
void transpose(int n, double A[n][n], const double B[n][n]) {
  int unused;
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      A[i][j] += SCALE * B[i][j];
}
";

const MAIN: &str = "\
#include <stdio.h>
void transpose(int n, double A[n][n], const double B[n][n]);
double A[40][40], B[40][40];
int main(void) {
  B[3][5] = 2;
  transpose(40, A, B);
  printf(\"%g\\n\", A[3][5]);
}
";

fn project() -> Folder {
    Folder::with(&[("a.c", KERNEL), ("a.h", "#define SCALE K\n"), ("main.c", MAIN)])
}

#[test]
fn diagnostics_dependencies_and_debug_lines_are_those_of_a_plain_build() {
    let (folder, command) = (project(), "gcc -O2 -g -Wall -DK=3 -MMD -MP -c a.c");
    let plain = folder.shell(&format!("{command}; mv a.o plain.o; mv a.d plain.d"));
    let ours = folder.shell(&format!("scoplab cc {command}"));
    assert!(plain.stderr.contains("unused"));
    assert_eq!((ours.status, ours.stderr), (plain.status, plain.stderr));
    assert_eq!(folder.read("a.d"), folder.read("plain.d"));
    assert_eq!(folder.shell("cmp -s a.o plain.o").status, Some(1));
    let table = folder.shell("objdump --dwarf=decodedline a.o").output();
    let rows = table.lines().map(|row| Vec::from_iter(row.split_whitespace()));
    let lines = rows.filter_map(|row| Some((row.first()?.to_string(), row.get(1)?.parse().ok()?)));
    let lines: Vec<(String, u32)> = lines.collect();
    assert!(lines.iter().all(|(file, line)| file == "a.c" && (2..=7).contains(line)), "{table}");
    assert!(lines.iter().any(|(_, line)| *line == 6));
    assert_eq!(folder.shell("scoplab cc gcc main.c a.o -o p; ./p").output(), "6\n");
}

#[test]
fn one_command_may_compile_and_link() {
    let outcome =
        project().shell("SCOPLAB_REMARKS=1 scoplab cc gcc -O3 -DK=4 a.c main.c -lm; ./a.out");
    assert_eq!(outcome.stdout, "8\n");
    assert_eq!(outcome.stderr.lines().count(), 2, "{}", outcome.stderr);
    assert!(outcome.stderr.starts_with("a.c:4:3: remark: Rewritten"), "{}", outcome.stderr);
}

#[test]
fn a_failure_is_the_compilers_own() {
    let folder = project();
    for command in [
        "gcc -O2 -c a.c",
        "gcc -O2 -DK=1 -Wall -Werror -c a.c",
        "gcc -O2 -c none.c",
        "sh -c 'exit 7'",
    ] {
        let [plain, ours] =
            ["", "scoplab cc"].map(|launcher| folder.shell(&format!("{launcher} {command}")));
        assert_ne!(plain.status, Some(0));
        assert_eq!((ours.status, ours.stderr), (plain.status, plain.stderr), "{command}");
        assert!(!folder.path("a.o").exists());
    }
    folder.shell("scoplab cc no-such-compiler").assert_fails(1, &["cannot run no-such-compiler"]);
    assert_eq!(
        folder.shell("scoplab cc gcc --version").output(),
        folder.shell("gcc --version").output()
    );
}

#[test]
fn what_is_not_understood_is_passed_on_untouched() {
    let folder = project();
    for (flags, why) in [
        ("-O2 -fwrapv", "signed overflow wraps"),
        ("-O2 -fshort-enums", "`-fshort-enums` is not understood"),
        ("-O2 -fsanitize=undefined", "is not understood"),
        ("-O0", "does not optimize for speed"),
    ] {
        let command = format!("gcc {flags} -DK=1 -c a.c");
        let outcome = folder.shell(&format!(
            "{command} -o plain.o; SCOPLAB_REMARKS=1 scoplab cc {command}; cmp a.o plain.o"
        ));
        assert!(outcome.status == Some(0) && outcome.stderr.contains(why), "{flags}: {outcome:?}");
    }
    let preprocessed = folder.shell("scoplab cc gcc -O2 -E a.c").output();
    assert_eq!(preprocessed, folder.shell("gcc -O2 -E a.c").output());
}

#[test]
fn flags_that_change_the_meaning_decide_what_is_rewritten() {
    let nest = "for (int j = 0; j < 99; j++) for (int i = 0; i < 99; i++)";
    let text = format!(
        "int A[99][99]; char B[99][99];
        int twice(int x) {{ return 2 * x; }}
        void bytes(void) {{ {nest} A[i][j] = B[i][j]; }}
        void calls(void) {{ {nest} A[i][j] = twice(A[i][j]); }}
        void threads(void) {{\n#pragma omp parallel for collapse(2)\n {nest} A[i][j]++; }}"
    );
    let folder = Folder::with(&[("a.c", &text)]);
    for (flags, left) in
        [("", None), ("-funsigned-char", Some(3)), ("-fPIC", Some(4)), ("-fopenmp", Some(7))]
    {
        let remarks = folder
            .shell(&format!(
                "SCOPLAB_FLAGS=--force SCOPLAB_REMARKS=1 scoplab cc gcc -O1 {flags} -c a.c"
            ))
            .stderr;
        for line in [3, 4, 7] {
            let remark = remarks.lines().find(|it| it.starts_with(&format!("a.c:{line}:")));
            let is_left = remark.map(|it| it.contains("Left as written"));
            assert_eq!(is_left, Some(left == Some(line)), "{flags}: {remarks}");
        }
    }
}
