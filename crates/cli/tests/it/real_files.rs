//! Files as projects have them: with POSIX, headers that are not built in, or preprocessed.

use serde_json::Value;

use crate::support::Folder;

const MIXED: &str = "\
#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>
static int probe(const char *p) { int fd; while ((fd = open(p, O_RDONLY)) < 0) {} return close(fd); }
void scale(int n, float *x) { for (int i = 0; i < n; i++) x[i] *= 2; }
int main(int count, char **arguments) { return probe(arguments[0]); }
";

#[test]
fn analysis_goes_on_and_says_what_is_left_out() {
    let outcome = Folder::with(&[("a.c", MIXED)]).shell("scoplab analyze a.c --json");
    assert_eq!(outcome.status, Some(0));
    assert!(outcome.stderr.contains("warning: `probe` is left out: `open`"), "{}", outcome.stderr);
    let report: Value = serde_json::from_str(&outcome.stdout).unwrap();
    let loops = report["loops"].as_array().unwrap().iter();
    let loops =
        Vec::from_iter(loops.map(|it| (it["line"].as_u64().unwrap(), it["parallel"].as_bool())));
    assert_eq!(loops, [(5, Some(true)), (4, None)]);
}

#[test]
fn only_a_command_that_needs_an_opaque_function_fails() {
    let folder = Folder::with(&[("a.c", MIXED)]);
    for command in ["emit a.c", "emit a.c --target c", "emit a.c --only-functions main", "run a.c"]
    {
        folder.shell(&format!("scoplab {command}")).assert_fails(1, &["`open`", "a.c:4:56"]);
    }
    let symbols = folder
        .shell("scoplab emit a.c --only-functions scale -o a.s 2>log; gcc -c a.s; nm a.o")
        .output();
    assert!(symbols.contains("T scale") && !symbols.contains("probe") && !symbols.contains("main"));
    let checked = folder.shell("scoplab check a.c --only-functions scale 2>log").output();
    assert!(checked.contains("scale(") && checked.contains("identical"), "{checked}");
}

#[test]
fn a_preprocessors_output_is_read_with_its_line_markers() {
    let text = "#define _GNU_SOURCE
#include <assert.h>
#include <complex.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
int main(void) {
  double *x = malloc(8 * sizeof *x);
  assert(x != NULL);
  for (int i = 0; i < 8; i++)
    x[i] = sqrt(i * i);
  fprintf(stdout, \"%g %d\\n\", x[7], atoi(\"12\") + isnan(x[0]));
}
";
    let folder =
        Folder::with(&[("a.c", text), ("b.c", "#include <stdio.h>\nint f(void) { return x; }")]);
    let has_clang = folder.shell("command -v clang-22").status == Some(0);
    for compiler in ["gcc", "gcc -O2"].into_iter().chain(has_clang.then_some("clang-22 -O2")) {
        folder.shell(&format!("{compiler} -E a.c -o a.i")).output();
        let report = folder.shell("scoplab analyze a.i --json").json();
        let found = &report["loops"][0];
        assert_eq!(
            (&found["line"], &found["range"]["file"]),
            (&12.into(), &"a.c".into()),
            "{compiler}"
        );
        assert_eq!(folder.shell("scoplab run a.i").output(), "7 12\n", "{compiler}");
    }
    folder.shell("gcc -E b.c | scoplab analyze -").assert_fails(1, &["b.c:2:22"]);
}
