//! `analyze --cost` and `tune`.

use serde_json::Value;

use crate::support::{Folder, MATMUL, can_run, root};

fn cost(source: &str, flags: &str) -> Value {
    let report = Folder::with(&[("k.c", source)])
        .shell(&format!("scoplab analyze k.c --cost --json {flags}"))
        .json();
    assert_eq!(report["version"], 1);
    report["cost"].clone()
}

fn kernel(parameters: &str, body: &str) -> String {
    format!("#include <math.h>\nvoid kernel(int n, {parameters}) {{\n{body}\n}}\n")
}

fn texts<'a>(figure: &'a Value, keys: [&str; 2]) -> [&'a str; 2] {
    keys.map(|key| figure[key].as_str().unwrap_or_default())
}

#[test]
fn counts_are_exact_at_any_size() {
    let body = "for (int i = 0; i < n; i++) for (int j = 0; j < i; j++) for (int k = 0; k < j; k++)
        A[i][j] -= A[i][k] * A[j][k];";
    let report = cost(&kernel("double A[n][n]", body), "--param n=1000000 --force");
    for side in ["original", "optimized"] {
        let own = &report["scops"][0][side];
        let instances = &own["statements"][0]["instances"];
        assert_eq!(
            texts(instances, ["text", "formula"]),
            ["166,666,166,667,000,000", "n*(n - 1)*(n - 2)/6"]
        );
        assert_eq!(texts(instances, ["certainty", "condition"]), ["exact", "n >= 3"]);
        assert_eq!(own["flops"]["text"], "333,332,333,334,000,000");
        assert_eq!(own["arrays"][0]["footprint"]["text"], "3,999,996,000,000 B");
        assert_eq!(own["traffic"][0]["certainty"], "estimate");
    }
    let innermost = &report["scops"][0]["original"]["loops"][2];
    assert_eq!(texts(innermost, ["name", "at"]), ["k", "i = 500000, j = 250000"]);
    assert_eq!(
        texts(&innermost["working_set"], ["text", "formula"]),
        ["4,000,008 B", "8*(2*j + 1)"]
    );
}

#[test]
fn a_tile_has_a_working_set() {
    let folder = Folder::with(&[("k.c", MATMUL), ("tiles", "tile i j k by 16")]);
    let report = folder.shell("scoplab analyze k.c --cost --json --script tiles").json();
    let loops = report["cost"]["scops"][0]["optimized"]["loops"].as_array().unwrap();
    let tiles = Vec::from_iter(loops.iter().filter(|it| it["is_tile"] == true));
    assert_eq!(
        (tiles.len(), &tiles[0]["working_set"]["value"]),
        (1, &Value::from(3.0 * 16.0 * 16.0 * 8.0))
    );
    assert_eq!(tiles[0]["fits"], "L1");
}

#[test]
fn what_data_decide_is_not_shown_as_exact() {
    let body = "for (int i = 0; i < n; i++) if (A[i] > 0) B[i] = 2 * C[at[i]];";
    let report = cost(
        &kernel("double *restrict A, double *restrict B, double *C, int *at", body),
        "--param n=10",
    );
    let own = &report["scops"][0]["original"];
    assert_eq!(texts(&own["flops"], ["certainty", "text"]), ["at_most", "≤ 10"]);
    let footprint = |name: &str| {
        let mut arrays = own["arrays"].as_array().unwrap().iter();
        &arrays.find(|it| it["name"] == name).unwrap()["footprint"]["text"]
    };
    assert_eq!(
        [footprint("A"), footprint("B"), footprint("C")],
        ["80 B", "≤ 80 B", "no known bound"]
    );
}

#[test]
fn predicted_misses_are_close_to_the_simulated_ones() {
    let stencil = "for (int t = 0; t < 3; t++) for (int i = 1; i < n - 1; i++) for (int j = 1; j < n - 1; j++)
        A[i][j] = A[i - 1][j] + A[i + 1][j] + A[i][j + 1];";
    let columns = "for (int j = 0; j < n; j++) for (int i = 0; i < n; i++) A[i][j] *= 2;";
    let triangle =
        "for (int i = 0; i < n; i++) for (int j = 0; j < i; j++) for (int k = 0; k < j; k++)
        A[i][j] -= A[i][k] * A[j][k];";
    let nests = [stencil, columns, triangle].map(|body| kernel("double A[n][n]", body));
    for source in nests.iter().map(String::as_str).chain([MATMUL]) {
        let report = cost(source, "--simulate --param n=75 --cache 2K,12K,64K -O0");
        for level in 0..3 {
            let predicted =
                report["scops"][0]["original"]["misses"][level]["value"].as_f64().unwrap();
            let simulated = report["simulations"][0]["original"][level]["value"].as_f64().unwrap();
            assert!(
                (predicted / simulated - 1.0).abs() < 0.1,
                "{predicted} for {simulated} at {level}: {source}"
            );
        }
    }
}

#[test]
fn packed_tiles_in_lanes_miss_as_predicted() {
    let product =
        "for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) for (int k = 0; k < n; k++)
        C[i][j] += 3 * A[i][k] * B[k][j];";
    let source = kernel("double C[restrict n][n], double A[n][n], double B[n][n]", product);
    let report = cost(&source, "--simulate --param n=96 --cache 8K --cpu avx512");
    let [predicted, simulated] =
        [&report["scops"][0]["optimized"]["misses"], &report["simulations"][0]["optimized"]]
            .map(|it| it[0]["value"].as_f64().unwrap());
    assert!((predicted / simulated - 1.0).abs() < 0.2, "{predicted} for {simulated}");
}

#[test]
fn sizes_that_run_as_written_have_no_optimized_cost() {
    let [small, large] =
        [2, 200].map(|n| cost(MATMUL, &format!("--param n={n}"))["scops"][0].clone());
    assert!(small["optimized"].is_null() && large["optimized"].is_object());
    assert!(small["notes"][0].as_str().unwrap().contains("run as written"));
}

#[test]
fn each_nest_is_told_its_bottleneck_and_a_remedy() {
    let (vectors, matrix) = ("double *restrict A, double *restrict B", "double A[n][n]");
    for (parameters, body, flags, bottleneck, remedy) in [
        (
            matrix,
            "for (int j = 0; j < n; j++) for (int i = 0; i < n; i++) A[i][j]++;",
            "--param n=20000",
            "cache",
            "interchange",
        ),
        (vectors, "for (int i = 0; i < n; i++) A[i] += B[i];", "", "memory", "narrower"),
        (
            vectors,
            "for (int t = 0; t < n; t++) for (int i = 0; i < n; i++) A[i] += B[i];",
            "--param n=100000000",
            "memory",
            "tile",
        ),
        (
            vectors,
            "for (int t = 0; t < n; t++) for (int i = 0; i < n; i++) A[i] /= B[i];",
            "",
            "port",
            "reciprocal",
        ),
        (vectors, "for (int i = 0; i < n; i++) *A += B[i];", "", "chain", "--fp fast"),
    ] {
        let report = cost(&kernel(parameters, body), flags);
        let nest = &report["scops"][0]["original"]["nests"][0];
        let [found, sentence] = texts(nest, ["bottleneck", "sentence"]);
        assert!(found == bottleneck && sentence.contains(remedy), "{body}: {found}, {sentence}");
    }
}

#[test]
fn a_loop_outside_any_scop_has_cycles_and_its_chain() {
    let source = "struct node { struct node *next; };\nint length(struct node *p) { int n = 0; for (; p; p = p->next) n++; return n; }";
    let text = Folder::with(&[("k.c", source)])
        .shell("scoplab analyze k.c --cost --syntax intel")
        .output();
    assert!(text.contains("≈ 5, bound by a dependence chain\n    > movq"), "{text}");
}

#[test]
fn the_tables_have_every_instruction_of_some_vectorized_kernels() {
    let folder = root().join("tests/benchmarks/short");
    let mut files = Vec::from_iter(std::fs::read_dir(folder).unwrap().map(|it| it.unwrap().path()));
    files.sort();
    for (file, cpu) in files.iter().step_by(9).zip(["sse2", "avx2", "avx512"].into_iter().cycle()) {
        let text = Folder::with(&[])
            .shell(&format!("scoplab analyze --cost --cpu {cpu} {}", file.display()))
            .output();
        assert!(text.contains("bound by") && !text.contains("The tables lack"), "{text}");
    }
}

#[test]
fn wrong_requests_are_refused() {
    let folder = Folder::with(&[
        ("k.c", MATMUL),
        ("flat.c", "int f(int x) { return x; }"),
        ("bad.c", "int f( {"),
    ]);
    let fails = |command: &str, status, phrase| {
        folder.shell(&format!("scoplab {command}")).assert_fails(status, &[phrase])
    };
    fails("analyze k.c --cost --param m=3", 1, "no SCoP has a parameter `m`; there are: n");
    fails("analyze k.c --cost --param n=2.5", 2, "`n` must be an integer");
    fails("analyze k.c --cost --cache 100", 2, "whole number of lines");
    fails("analyze k.c --cost --cache 1M,32K", 2, "from the smallest");
    fails("analyze k.c --simulate", 2, "--cost");
    fails("analyze bad.c --cost", 1, "bad.c:1:");
    fails("tune \"$(scoplab link k.c)\"", 1, "never runs natively");
    if can_run("avx2") {
        fails("tune flat.c", 1, "no function with a loop");
        fails("tune k.c --scop 3", 1, "no such SCoP");
        fails("tune k.c --seconds 0", 1, "stopped before anything was timed");
    }
}

#[test]
fn tuning_prints_a_script_that_keeps_the_results() {
    if !can_run("avx2") {
        return;
    }
    let source = kernel(
        "float A[restrict n][n], float B[n][n]",
        "for (int j = 0; j < n; j++) for (int i = 0; i < n; i++) A[i][j] += B[i][j];",
    );
    let folder = Folder::with(&[("k.c", &source)]);
    let tuned = folder.shell("scoplab tune k.c --param n=64 > best");
    assert_eq!(tuned.status, Some(0), "{tuned:?}");
    for phrase in
        ["predicted", "measured", "the optimizer's script", "the source's order", "tiles of 64"]
    {
        assert!(tuned.stderr.contains(phrase), "{}", tuned.stderr);
    }
    assert!(folder.read("best").starts_with("# kernel, at n = 64: "));
    assert!(folder.shell("scoplab check k.c --script best").output().contains("identical"));
}
