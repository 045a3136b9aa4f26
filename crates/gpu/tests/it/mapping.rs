//! What is mapped and how, and that the simulation gives the source's results.

use scoplab_gpu::{Gpu, Kernel, Memory, Pattern, simulate};
use scoplab_interpreter::{Limits, run_watched};
use scoplab_pipeline::report::{ComparisonOutcome, GpuLanguage, Severity};
use scoplab_pipeline::{FloatingPoint, Options};

use crate::support::*;

fn holds(claim: &str, kernels: &[&Kernel]) -> bool {
    let (word, name) = claim.split_once(' ').unwrap();
    let mut accesses = kernels.iter().flat_map(|it| &it.accesses).filter(|it| it.array == name);
    match word {
        "kernels" => kernels.len().to_string() == name,
        "host" => kernels.iter().any(|it| it.host_loops == [name]),
        "reduces" => kernels.iter().flat_map(|it| &it.axes).any(|it| it.reduces && it.name == name),
        "shared" => accesses.any(|it| it.memory == Memory::Shared),
        "register" => accesses.any(|it| it.memory == Memory::Register),
        "argument" => accesses.any(|it| it.memory == Memory::Argument),
        "coalesced" => accesses.any(|it| it.pattern == Pattern::Coalesced),
        "strided" => accesses.any(|it| it.pattern == Pattern::Strided),
        "irregular" => accesses.any(|it| it.pattern == Pattern::Irregular),
        _ => panic!("unknown claim `{claim}`"),
    }
}

/// A comment above a function says `expect: CLAIM, ...` or `refuse: WORDS`.
#[test]
fn programs_are_mapped_as_their_comments_say() {
    let mut unmet = Vec::new();
    for (file, text) in sources("gpu") {
        let (diagnostics, mapped) = map_for(&program(&text), Gpu::PORTABLE);
        let lines: Vec<&str> = text.lines().collect();
        for (at, pair) in lines.windows(2).enumerate() {
            let function = pair[1].split('(').next().and_then(|it| it.rsplit(' ').next()).unwrap();
            let own = mapped
                .regions
                .iter()
                .filter(|it| mapped.host.functions[it.function].name == function);
            let kernels: Vec<&Kernel> = own.flat_map(|it| &it.kernels).collect();
            let claims =
                pair[0].strip_prefix("// expect: ").into_iter().flat_map(|it| it.split(", "));
            unmet.extend(
                claims
                    .filter(|it| !holds(it, &kernels))
                    .map(|it| format!("{file}: {function}: {it}")),
            );
            if let Some(words) = pair[0].strip_prefix("// refuse: ") {
                let is_near = |line: u32| (at + 2..at + 5).contains(&(line as usize));
                assert!(
                    kernels.is_empty()
                        && diagnostics
                            .iter()
                            .any(|it| it.message.contains(words) && is_near(it.range.line)),
                    "{function}: {diagnostics:#?}"
                );
            }
        }
    }
    assert!(unmet.is_empty(), "{unmet:#?}");
}

#[test]
fn programs_print_the_same_on_a_large_and_a_tiny_gpu() {
    for (file, text) in sources("gpu") {
        let (session, expected) = (program(&text), output_of(&text));
        for gpu in [Gpu::PORTABLE, Gpu::TINY] {
            let simulation = simulate(&map_for(&session, gpu).1);
            scoplab_ir::verify(&simulation.program).unwrap();
            let (output, race) = run_watched(&simulation.program, Limits::default()).unwrap();
            assert!(race.is_none(), "{file}: {race:?}");
            assert_eq!(String::from_utf8_lossy(&output.stdout), expected, "{file}");
        }
    }
}

#[test]
fn the_classic_kernels_are_mapped_and_right() {
    for (name, text) in sources("benchmarks/classic") {
        let session = session(&text, forced());
        let (diagnostics, mapped) = map_for(&session, Gpu::TINY);
        assert!(mapped.kernels().any(|it| !it.axes.is_empty()), "{name}: {diagnostics:?}");
        let sizes = text.lines().find_map(|it| it.strip_prefix("// sizes: ")).unwrap().split(' ');
        let sizes = sizes
            .zip(9..)
            .map(|(size, value)| (size.split('=').next().unwrap().into(), value.into()));
        let found =
            session.check_mapped(&mapped, Vec::new(), &Vec::from_iter(sizes), Limits::default());
        let kernel = &found.functions[0];
        assert_eq!(kernel.outcome, ComparisonOutcome::Identical, "{name}: {}", kernel.message);
        assert!(!kernel.message.contains("original loops"), "{name}: {}", kernel.message);
    }
}

fn warnings(text: &str, options: Options) -> String {
    let listing = session(text, options).emit_gpu(GpuLanguage::Cuda, false);
    listing.diagnostics.iter().map(|it| format!("{}: {}\n", it.range.line, it.message)).collect()
}

#[test]
fn the_cost_model_leaves_what_transfers_outweigh() {
    let scale = "void scale(int n, float *a) {\n for (int i = 0; i < n; i++) a[i] *= 2; }";
    let expected =
        "2: these loops stay on the CPU: the transfers would take longer than the GPU saves\n";
    assert_eq!(warnings(scale, Options::default()), expected);
    assert_eq!(warnings(scale, forced()), "");
    assert_eq!(warnings(PRODUCT, Options::default()), "");
    let small = PRODUCT.replace("< n", "< 8");
    assert!(warnings(&small, Options::default()).contains("stay on the CPU"));
}

#[test]
fn strict_mode_takes_nothing_that_changes_a_bit() {
    let exponential = "#include <math.h>\nvoid f(int n, float *a) { for (int i = 0; i < n; i++)\n a[i] = tanhf(a[i]); }";
    let sum = "float f(int n, float *a) { float s = 0; for (int i = 0; i < n; i++) s += a[i]; return s; }";
    assert!(
        warnings(exponential, forced())
            .starts_with("3: these loops stay on the CPU: the GPU's `tanhf` differs")
    );
    assert!(warnings(sum, forced()).contains("no loop has iterations that threads could share"));
    for text in [exponential, sum] {
        assert_eq!(warnings(text, Options { fp: FloatingPoint::Fast, ..forced() }), "");
    }
}

#[test]
fn arrays_of_another_form_are_refused_where_they_are_used() {
    let rows = "void f(int n, float **A, float *restrict b) {\n for (int i = 0; i < n; i++)\n b[i] = A[i][0]; }";
    assert!(warnings(rows, forced()).starts_with("3: these loops stay on the CPU"));
    let pointers =
        "void f(int n, float **A, float *b) {\n for (int i = 0; i < n; i++)\n A[i] = b + i; }";
    assert!(warnings(pointers, forced()).starts_with("3: these loops stay on the CPU"));
}

#[test]
fn a_script_maps_loops_by_hand() {
    let script = |steps: &str| {
        session(PRODUCT, Options { script: Some(steps.into()), ..Options::default() })
    };
    let by_hand = script("map j i by 4 16");
    let mapped = map(&by_hand);
    let axes = mapped.kernels().flat_map(|it| &it.axes).map(|it| (it.name.as_str(), it.threads));
    assert_eq!(Vec::from_iter(axes), [("i", 16), ("j", 4)]);
    let found = by_hand.check_gpu(&[("n".into(), 18.0)], Limits::default());
    assert_eq!(found.functions[0].outcome, ComparisonOutcome::Identical);
    assert_eq!(map(&script("map j")).kernels().next().unwrap().host_loops, ["i"]);

    let refusal = |steps| {
        let mut diagnostics = script(steps).emit_gpu(GpuLanguage::Wgsl, false).diagnostics;
        assert_eq!(diagnostics[0].severity, Severity::Error);
        diagnostics.remove(0).message
    };
    let race = refusal("map j k");
    assert!(
        race.contains("C[0][0]") && race.contains("would race in the threads of loop k"),
        "{race}"
    );
    assert_eq!(refusal("map i j by 32"), "a workgroup has 256 threads at most, not 1024");
    assert_eq!(refusal("map i\nmap j"), "loop i is mapped already; map a nest in one step");
}
