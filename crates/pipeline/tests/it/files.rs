//! Programs whose files are all handed in, as the page's are.

use scoplab_pipeline::{Host, Input, Options, Session, TextFile};

/// Each diagnostic of a program. A header says its own name in a warning when it is included.
fn said(main: (&str, &str), headers: &[&str], options: Options) -> Vec<String> {
    let headers = headers.iter().map(|name| TextFile::new(*name, format!("#warning {name}\n")));
    let files = [TextFile::new(main.0, main.1)].into_iter().chain(headers).collect();
    let diagnostics = Session::new(Input { files, options }, Host::default()).diagnostics();
    let describe = |it: &scoplab_pipeline::report::Diagnostic| {
        let help = it.help.as_deref().map_or(String::new(), |help| format!("; {help}"));
        format!("{}:{} {}{help}", it.range.file, it.range.line, it.message)
    };
    diagnostics.iter().map(describe).collect()
}

fn including(path: &str, headers: &[&str]) -> Vec<String> {
    said(("app/src/main.c", &format!("#include {path}\nint x;\n")), headers, Options::default())
}

#[test]
fn an_include_finds_its_file_in_any_folder() {
    for (path, headers, meant) in [
        (r#""inc/n.h""#, &["n.h"][..], "n.h"),
        (r#""../inc/n.h""#, &["n.h"], "n.h"),
        (r#""n.h""#, &["include/n.h", "include/main.h"], "include/n.h"),
        ("<lib/n.h>", &["include/lib/n.h", "other/n.h"], "include/lib/n.h"),
        (r#""b/n.h""#, &["n.h", "x/a/n.h", "x/b/n.h"], "x/b/n.h"),
        (r#""n.h""#, &["lib/inc/n.h", "app/inc/n.h"], "app/inc/n.h"),
        (r#""n.h""#, &["app/inc/n.h", "app/src/n.h"], "app/src/n.h"),
        (r#""rows.def""#, &["data/rows.def", "data/unused.inc"], "data/rows.def"),
    ] {
        assert_eq!(including(path, headers), [format!("{meant}:1 #warning `{meant}`")]);
    }
    let asking = "#if !__has_include(\"inc/n.h\")\n#error\n#endif\nint x;";
    assert_eq!(said(("a.c", asking), &["n.h"], Options::default()), [""; 0]);
}

#[test]
fn a_file_in_another_folder_does_not_hide_a_built_in_header() {
    assert_eq!(including("<math.h>", &["vendor/math.h"]), [""; 0]);
    assert_eq!(including(r#""sys/time.h""#, &["time2.h", "vendor/sys/time.h"]), [""; 0]);
}

#[test]
fn an_include_that_is_in_doubt_is_an_error() {
    let help = "it is not a built-in header: add it to the program's files";
    for (path, headers) in
        [(r#""a/n.h""#, ["b/n.h"]), ("<a/n.h>", ["n.h"]), ("<a/n.h>", ["aa/n.h"])]
    {
        // The build goes on without a header in angle brackets, which this program does not need.
        let rest = if path.starts_with('<') { ", so whatever needs it is left out" } else { "" };
        let missing =
            format!("app/src/main.c:1 cannot find the included file `a/n.h`{rest}; {help}");
        assert_eq!(including(path, &headers), [missing]);
    }
    let two = including(r#""n.h""#, &["a/n.h", "b/n.h"]);
    assert!(two[0].contains("`n.h` could be `a/n.h` or `b/n.h`"), "{two:?}");
    let both = including("\"a/n.h\"\n#include \"b/n.h\"", &["n.h"]);
    assert!(both[0].contains("main.c:2 `n.h` cannot be both `a/n.h` and `b/n.h`"), "{both:?}");
}

#[test]
fn faults_of_the_options_do_not_lie_in_the_program() {
    let of = |options| said(("a.c", "int x = N;"), &[], options);
    let defines = vec!["N=1".into(), "-DM=2".into()];
    assert_eq!(
        of(Options { defines, ..Options::default() }),
        ["<options>:2 a macro's definition must start with its name"]
    );
    assert_eq!(
        of(Options { defines: vec!["N".into()], tile_size: Some(0), ..Options::default() }),
        ["<options>:1 the tile size must lie between 1 and 1048576"]
    );
}
