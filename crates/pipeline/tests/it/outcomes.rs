//! What the report says of each loop, held against the assembly.

use std::fs;

use scoplab_pipeline::report::{ListingLine, Range};
use scoplab_pipeline::{Cpu, Options, Session, TextTarget};

use crate::session_with;

/// Scalar code also uses `xmm` registers whole, to copy, clear and negate numbers and to move structs.
pub fn is_vector_instruction(line: &ListingLine) -> bool {
    let mnemonic = line.text.split_whitespace().next().unwrap_or_default().trim_start_matches('v');
    let is_bitwise =
        ["xor", "and", "or", "pxor", "blendv", "mova"].iter().any(|it| mnemonic.starts_with(it));
    let is_packed = mnemonic.ends_with("ps")
        || mnemonic.ends_with("pd")
        || mnemonic.starts_with('p')
        || mnemonic.starts_with("movdq");
    line.explanation.is_some()
        && (line.text.contains("%ymm")
            || line.text.contains("%zmm")
            || line.text.contains("%xmm") && is_packed && !is_bitwise)
}

pub fn comes_from(line: &ListingLine, range: &Range) -> bool {
    line.range
        .as_ref()
        .is_some_and(|own| own.file == range.file && range.from <= own.from && own.to <= range.to)
}

/// The loops whose outcome the assembly contradicts, and the number that are vectorized.
fn contradictions(session: &Session) -> (Vec<String>, usize) {
    let (analysis, assembly) = (session.analyze(), session.emit(TextTarget::X86).lines);
    let (mut wrong, mut vectorized) = (Vec::new(), 0);
    for (index, scop) in analysis.scops.iter().enumerate() {
        let own = || assembly.iter().filter(|line| comes_from(line, &scop.range));
        let outcomes = || {
            analysis
                .loops
                .iter()
                .filter(|it| it.scop == Some(index as u32))
                .flat_map(|it| &it.outcome)
        };
        let claims = |word: &str, name: &str| {
            outcomes().any(|it| it.contains(word))
                || scop.transformations.iter().any(|it| it == name)
        };
        vectorized += usize::from(claims("vectorized", "vectorize"));
        let has_vectors = own().any(is_vector_instruction);
        let has_vector_loop =
            own().any(|line| line.text.contains(" lanes") && !line.text.contains("packing"));
        let has_threads = own().any(|line| line.text.contains("GOMP_parallel"));
        // The lines of a SCoP also hold the code of those inside it.
        let is_innermost = analysis.scops.iter().all(|other| {
            std::ptr::eq(scop, other)
                || other.range.from < scop.range.from
                || scop.range.to < other.range.to
        });
        let is_true = match claims("vectorized", "vectorize") {
            true => has_vectors,
            false => !has_vector_loop || !is_innermost,
        };
        if !is_true
            || claims("on threads", "parallelize") != has_threads && (is_innermost || !has_threads)
        {
            wrong.push(format!("line {}: {:?}", scop.first_line, Vec::from_iter(outcomes())));
        }
    }
    (wrong, vectorized)
}

fn assert_true_of(folders: &[&str], options: Options) {
    let (mut wrong, mut vectorized) = (Vec::new(), 0);
    for folder in folders {
        for entry in
            fs::read_dir(format!("{}/../../tests/{folder}", env!("CARGO_MANIFEST_DIR"))).unwrap()
        {
            let path = entry.unwrap().path();
            if path.extension().is_some_and(|it| it == "c") {
                let found = contradictions(&session_with(
                    &fs::read_to_string(&path).unwrap(),
                    options.clone(),
                ));
                wrong.extend(found.0.iter().map(|it| format!("{path:?}, {it}")));
                vectorized += found.1;
            }
        }
    }
    assert_eq!(wrong, [""; 0]);
    assert!(vectorized > 40, "{vectorized}");
}

#[test]
fn the_outcomes_of_the_corpus_are_true() {
    assert_true_of(&["corpus"], Options { cpu: Cpu::Sse2, force: true, ..Options::default() });
}

#[test]
fn the_outcomes_of_the_benchmark_kernels_are_true() {
    assert_true_of(
        &["benchmarks/classic", "benchmarks/other", "benchmarks/untuned"],
        Options { threads: true, ..Options::default() },
    );
}

fn in_eight_lanes(cpu: Cpu, body: &str) -> Session {
    let source =
        format!("void f(int n, int *restrict a, int *restrict b, int *restrict t) {{\n{body} }}");
    let script = Some("vectorize i by 8".into());
    session_with(&source, Options { cpu, script, ..Options::default() })
}

#[test]
fn a_load_under_a_condition_gets_the_lanes_that_a_script_asks_for() {
    for (cpu, element) in [(Cpu::Avx2, "t[a[i]]"), (Cpu::Sse2, "t[i]")] {
        let body = format!("for (int i = 0; i < n; i++) if (a[i] > 0) b[i] = {element};");
        let session = in_eight_lanes(cpu, &body);
        let outcome = session.analyze().loops.remove(0).outcome.unwrap();
        assert!(
            outcome.contains("vectorized in 8 lanes") && outcome.contains("masks"),
            "{outcome}"
        );
        assert_eq!(contradictions(&session), (Vec::new(), 1));
    }
}

#[test]
fn a_loop_that_stays_scalar_says_why() {
    const CONDITIONAL_PRODUCT: &str = "for (int i = 0; i < n; i++) if (a[i] > 0) *b *= a[i];";
    for (cpu, body, reason) in [
        (Cpu::Avx2, CONDITIONAL_PRODUCT, "needs what the one before stored (line 2)"),
        (Cpu::Sse2, CONDITIONAL_PRODUCT, "needs what the one before stored (line 2)"),
        (Cpu::Avx2, "for (int i = 0; i < 3; i++) b[i] = a[i];", "too few iterations"),
    ] {
        let session = in_eight_lanes(cpu, body);
        let analysis = session.analyze();
        let (outcome, scop) = (analysis.loops[0].outcome.as_deref().unwrap(), &analysis.scops[0]);
        let scheduling = scop.scheduling.as_ref().unwrap();
        for text in [outcome, &scheduling.summary] {
            assert!(text.contains("stays scalar") && text.contains(reason), "{text}");
            assert!(!text.contains("vectorize"), "{text}");
        }
        assert_eq!(
            (&scop.transformations[..], &scheduling.after.loops[0].marks[..]),
            (&[][..], &[][..])
        );
        assert!(scheduling.decisions.iter().any(|it| it.action == "keep i scalar"));
        assert!(!session.emit(TextTarget::X86).lines.iter().any(is_vector_instruction), "{body}");
    }
}

#[test]
fn a_scop_inside_a_statement_of_another_is_reported_as_it_runs() {
    let report = |qualifier: &str| {
        let source = format!(
            "void f(int n, int *{qualifier} a, int b[{qualifier} 64][64]) {{
               for (int i = 0; i < 64; i++) {{ a[i] += 1; int m = a[i] & 63; for (int k = 0; k < m; k++) b[i][k] += 1; }} }}"
        );
        let options = Options { force: true, ..Options::default() };
        let mut analysis = session_with(&source, options).analyze();
        let summary = analysis.scops.remove(1).scheduling.unwrap().summary;
        (summary, analysis.loops.remove(1).outcome.unwrap())
    };
    let (summary, outcome) = report("restrict");
    assert!(summary.starts_with("Left as written, as part of one statement"), "{summary}");
    assert!(outcome.contains("vectorized") && !outcome.contains("only where"), "{outcome}");
    let (_, outcome) = report("");
    assert!(outcome.contains("only where the run-time check"), "{outcome}");
}
