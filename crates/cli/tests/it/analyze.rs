//! The report of `analyze`.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Folder, MATMUL, SHIFT, c_files};

fn report_on(source: &str, flags: &str) -> Value {
    Folder::with(&[]).shell_with_input(&format!("scoplab analyze - --json {flags}"), source).json()
}

fn each<'a>(list: &'a Value, key: &str) -> Vec<&'a Value> {
    list.as_array().unwrap().iter().map(|item| &item[key]).collect()
}

#[test]
fn the_report_has_the_documented_keys() {
    let report = report_on(SHIFT, "");
    let scop = &report["scops"][0];
    assert_eq!(report["version"], 1);
    assert_eq!(scop["function"], "kernel");
    assert_eq!([&scop["first_line"], &scop["last_line"], &scop["max_depth"]], [2, 4, 2]);
    let statement = &scop["statements"][0];
    assert_eq!((&statement["name"], &statement["line"]), (&json!("S0"), &json!(4)));
    assert_eq!(statement["schedule"], "[n] -> { S0[i, j] -> [i, j] }");
    assert_eq!(each(&statement["accesses"], "kind"), ["read", "must_write"]);
    assert_eq!(each(&report["loops"], "line"), [2, 3]);
    assert_eq!(each(&report["loops"], "parallel"), [false, true]);
    assert_eq!(each(&scop["dependences"][0]["distances"], "distance"), [1, -1]);
    assert_eq!(report["rejections"], json!([]));
    assert!(report["timings_ms"]["parse"].is_f64() && report["timings_ms"]["schedule"].is_f64());

    let (domain, read) = (&statement["domain"], &statement["accesses"][0]["relation"]);
    let questions = format!(
        "{} = [n] -> {{ S0[i, j] : 1 <= i < n and 0 <= j < n - 1 }};
         {} = [n] -> {{ S0[i, j] -> A[i - 1, j + 1] }};",
        domain.as_str().unwrap(),
        read.as_str().unwrap()
    );
    assert_eq!(
        Folder::with(&[]).shell_with_input("scoplab calc", &questions).output(),
        "True\nTrue\n"
    );
}

#[test]
fn a_matrix_product_is_tiled_and_vectorized_unless_that_is_off() {
    let has = |flags: &str| {
        let report = report_on(MATMUL, flags);
        let done = report["scops"][0]["transformations"].as_array().unwrap();
        ["tile", "vectorize", "parallelize"].map(|name| done.contains(&json!(name)))
    };
    assert_eq!(has(""), [true, true, false]);
    assert_eq!(has("--threads"), [true, true, true]);
    assert_eq!(has("--disable tile"), [false, true, false]);
    assert!(!has("--disable vectorize")[1]);
    assert_eq!(has("-O0"), [false, false, false]);
}

#[test]
fn a_rejection_points_at_its_cause() {
    let source =
        "#include <stdio.h>\nvoid f(int n) {\n  for (int i = 0; i < n; i++)\n    puts(\"x\");\n}";
    let report = report_on(source, "");
    assert_eq!(each(&report["rejections"], "line"), [4]);
    assert_eq!(each(&report["rejections"], "kind"), ["call"]);
    assert_eq!(each(&report["loops"], "parallel"), [&Value::Null]);
}

#[test]
fn functions_and_regions_can_be_selected() {
    let source =
        format!("{}{}", MATMUL.replace("kernel", "first"), SHIFT.replace("kernel", "second"));
    let functions = |flags| json!(each(&report_on(&source, flags)["scops"], "function"));
    assert_eq!(functions("-O0"), json!(["first", "second"]));
    assert_eq!(functions("-O0 --only-functions '^f'"), json!(["first"]));
    assert_eq!(functions("-O0 --skip-functions '^f'"), json!(["second"]));
    assert_eq!(functions("-O0 --only-line 9"), json!(["second"]));
}

#[test]
fn the_rest_of_a_file_with_errors_is_analyzed() {
    let source = format!("int broken(void) {{ return 1 +; }}\n{SHIFT}");
    let outcome = Folder::with(&[("a.c", &source)]).shell("scoplab analyze a.c --json");
    outcome.assert_fails(1, &["a.c:1:30"]);
    let report: Value = serde_json::from_str(&outcome.stdout).unwrap();
    assert_eq!(each(&report["scops"], "function"), ["kernel"]);
}

#[test]
fn the_text_forms_show_the_model() {
    let folder = Folder::with(&[("a.c", SHIFT)]);
    let text = folder.shell("scoplab analyze a.c").output();
    for phrase in ["SCoP 1 in kernel, lines 2-4, depth 2", "distance (1, -1)", "a.c:3:5: "] {
        assert!(text.contains(phrase), "no `{phrase}` in:\n{text}");
    }
    let text = folder.shell("scoplab analyze a.c --polly").output();
    assert!(text.contains("MustWriteAccess := [Reduction Type: NONE] [Scalar: 0]"), "{text}");
}

/// Whether the report bears out an `// expect:` comment on a line.
fn holds(report: &Value, line: u64, claim: &str) -> bool {
    let on_line = |key: &str| -> Vec<&Value> {
        report[key].as_array().unwrap().iter().filter(|item| item["line"] == line).collect()
    };
    let number = |scop: &Value, key: &str| scop[key].as_u64().unwrap();
    let scops = report["scops"].as_array().unwrap().iter();
    let around =
        scops.filter(|it| (number(it, "first_line")..=number(it, "last_line")).contains(&line));
    let depth = around.map(|scop| number(scop, "max_depth")).max();
    let loops = on_line("loops");
    match claim.split_once('=') {
        Some(("scop depth", least)) => depth >= Some(least.parse().unwrap()),
        _ if claim == "parallel" => loops.first().is_some_and(|it| it["parallel"] == true),
        _ if claim == "sequential" => loops.first().is_some_and(|it| it["parallel"] != true),
        _ if claim == "rejected" => depth.is_none(),
        _ => panic!("unknown claim `{claim}`"),
    }
}

#[test]
fn every_expectation_of_the_corpus_holds() {
    let (scratch, mut failures) = (Folder::with(&[]), Vec::new());
    for path in c_files("tests/corpus") {
        let outcome = scratch.shell(&format!("scoplab analyze -O0 --json '{}'", path.display()));
        let report: Value = serde_json::from_str(&outcome.stdout).expect(&outcome.stderr);
        for (text, line) in fs::read_to_string(&path).unwrap().lines().zip(1..) {
            let claims = text.split("// expect:").skip(1).flat_map(|it| it.split([',', ';']));
            let broken = claims.map(str::trim).filter(|claim| !holds(&report, line, claim));
            failures.extend(broken.map(|claim| format!("{}:{line}: {claim}", path.display())));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
