//! Links are printed, and read back.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use miniz_oxide::deflate::compress_to_vec;
use serde_json::json;

use crate::support::{Folder, MATMUL};

fn link_to(contents: serde_json::Value) -> String {
    format!("#v1.{}", URL_SAFE_NO_PAD.encode(compress_to_vec(contents.to_string().as_bytes(), 6)))
}

#[test]
fn a_link_carries_headers_options_and_the_script() {
    let source = format!("#include \"types/real.h\"\n{}", MATMUL.replace("double", "REAL"));
    let folder = Folder::with(&[
        ("a.c", &source),
        ("include/types/real.h", "#define REAL TYPE"),
        ("steps", "interchange j k"),
    ]);
    let arguments = "a.c -I include -DTYPE=float --cpu sse2 --script steps";
    let link = folder.shell(&format!("scoplab link {arguments}")).output();
    assert!(link.starts_with("http://localhost:8080/#v1.") && link.len() < 1000, "{link}");
    let elsewhere = Folder::with(&[]);
    assert_eq!(
        elsewhere.shell(&format!("scoplab emit '{}'", link.trim())).output(),
        folder.shell(&format!("scoplab emit {arguments}")).output()
    );
    let moved =
        elsewhere.shell(&format!("scoplab link '{}' --base https://a.example/b/", link.trim()));
    assert_eq!(moved.output(), link.replace("http://localhost:8080/", "https://a.example/b/"));
}

#[test]
fn a_named_link_opens_the_example_with_its_options() {
    let open = |name| {
        Folder::with(&[]).shell(&format!("scoplab emit 'https://a.example/#example={name}'"))
    };
    assert!(open("threads&view=space").output().contains("GOMP_"));
    open("none").assert_fails(1, &["unknown example"]);
}

#[test]
fn bad_links_say_what_is_wrong() {
    let folder = Folder::with(&[]);
    let open = |link: &str| folder.shell(&format!("scoplab analyze '{link}'"));
    let link = link_to(json!({ "files": [{ "name": "a.c", "text": MATMUL }], "view": {} }));
    open(&link).output();
    open(&link[..link.len() - 8]).assert_fails(1, &["cut short"]);
    open(&link.replace("#v1.", "#v2.")).assert_fails(1, &["newer version"]);
    open(&link_to(json!({ "files": [] }))).assert_fails(1, &["damaged"]);
    open(&link_to(json!(" ".repeat(2 << 20)))).assert_fails(1, &["1 MiB"]);
}

#[test]
fn a_link_cannot_include_local_files() {
    let link = link_to(json!({ "files": [{ "name": "a.c", "text": "#include \"private.h\"" }] }));
    let folder = Folder::with(&[("private.h", "int secret;")]);
    folder.shell(&format!("scoplab emit '{link}' --target c")).assert_fails(1, &["a.c:1:"]);
}

#[test]
fn only_the_caller_can_allow_an_illegal_schedule() {
    let source = "void f(int n, int *A) { for (int i = 1; i < n; i++) A[i] = A[i - 1] + 1; }";
    let folder = Folder::with(&[("a.c", source), ("steps", "force reverse i")]);
    let jscop =
        folder.shell("scoplab emit a.c --target jscop").output().replace("-> [i]", "-> [-i]");
    let link = |options| {
        format!(
            "'{}'",
            link_to(json!({ "files": [{ "name": "a.c", "text": source }], "options": options }))
        )
    };
    let stored = link(json!({ "script": "reverse i", "allow_illegal": true }));
    for program in [
        &stored,
        &link(json!({ "script": "force reverse i", "allow_forced": true })),
        &link(json!({ "jscop": jscop, "allow_illegal": true })),
        "a.c --script steps",
    ] {
        for command in ["emit", "analyze", "check"] {
            folder.shell(&format!("scoplab {command} {program}")).assert_fails(1, &["is illegal"]);
        }
        let allowed = format!("scoplab emit {program} --allow-illegal --target c 2>&1");
        assert!(folder.shell(&allowed).output().contains("A[-i]"));
    }
    folder.shell("scoplab emit a.c --script steps").assert_fails(1, &["--allow-illegal"]);
    let shared = |arguments: &str| folder.shell(&format!("scoplab link {arguments}")).output();
    assert_eq!(shared(&stored), shared(&format!("{stored} --allow-illegal")));
}
