//! What the report says of the vectorizer's plans and refusals.

use scoplab_pipeline::{Feature, Options, Session, TextTarget};

use crate::outcomes::is_vector_instruction;
use crate::session_with;

/// The body lies in line 3.
fn each(parameters: &str, body: &str, options: Options) -> Session {
    let source = format!(
        "int g(int); int f(int n, {parameters}) {{ int s = 0;
           for (int i = 0; i < n; i++) {{
             {body} }}
           return s; }}"
    );
    session_with(&source, options)
}

/// The assembly must bear it out.
fn outcome(session: &Session) -> String {
    let outcome = session.analyze().loops.remove(0).outcome.unwrap();
    let has_vectors = session.emit(TextTarget::X86).lines.iter().any(is_vector_instruction);
    assert_eq!(outcome.contains("is vectorized in"), has_vectors, "{outcome}");
    outcome
}

const SEARCH: &str = "if (a[i] == 7) return i;";

#[test]
fn a_plan_names_its_steps() {
    for (parameters, body, step) in [
        ("int *a", SEARCH, "looks ahead for its end"),
        ("int *a", "if (a[i] > 0) s += a[i];", "keeps a partial result in each lane"),
        ("int *a", "if (a[i]++ < 0) s = i;", "keeps the best or last match of each lane"),
        ("int *a", "if (a[i] < 0) s = i;", "searches for its last match from the end"),
        ("int *a", "if (a[i] < 0) a[i] = 0;", "masks the accesses under conditions"),
        ("char *a", "a[i] += 1;", "Its narrowest lanes have 8 bits."),
    ] {
        let outcome = outcome(&each(parameters, body, Options::default()));
        assert!(outcome.contains("is vectorized in") && outcome.contains(step), "{outcome}");
    }
}

#[test]
fn a_loop_outside_a_scop_gets_lanes_at_a_lower_price() {
    let session = each("int *a", SEARCH, Options::default());
    assert_eq!(session.analyze().loops[0].scop, None);
    let outcome = outcome(&session);
    let (_, estimate) = outcome.split_once("Estimated cycles for an iteration: ").unwrap();
    let cycles = Vec::from_iter(estimate.split([' ', ',']).flat_map(str::parse::<f32>));
    assert!(matches!(cycles[..], [vector, scalar] if vector < scalar), "{outcome}");
}

#[test]
fn a_refusal_gives_its_reason_and_the_line_to_blame() {
    for (parameters, body, reason) in [
        ("int *a", "a[i] = g(i);", "it calls a function (line 3)."),
        ("volatile int *a", "a[i] = i;", "it accesses volatile memory"),
        ("int *a", "s = s * s + a[i];", "an iteration needs a value from the one before"),
        ("int limit", "if (i * i > limit) return i;", "it only counts up to a limit"),
        ("long *restrict a, long *restrict b", "a[i] /= b[i];", "in lanes it would be no faster"),
    ] {
        let outcome = outcome(&each(parameters, body, Options::default()));
        assert!(outcome.contains(&format!("It stays scalar: {reason}")), "{outcome}");
    }
}

#[test]
fn a_loop_over_pixels_names_its_numbers_of_channels() {
    let channels = "for (int c = 0; c < m; c++) a[i * m + c] ^= a[i * m];";
    let mut report = each("char *a, int m", channels, Options::default()).analyze();
    let outcome = report.loops.remove(0).outcome.unwrap();
    assert!(outcome.contains("elements that come in groups of 1, 3 or 4."), "{outcome}");
}

#[test]
fn the_loops_of_a_square_window_stay_scalar() {
    let pooling = "float m = 0;
        for (int y = 0; y < k; y++) for (int x = 0; x < k; x++) m = m > a[y * w + 2 * i + x] ? m : a[y * w + 2 * i + x];
        b[i] = g(m);";
    let mut report = each("float *a, int *b, int k, int w", pooling, Options::default()).analyze();
    let outcome = report.loops.remove(2).outcome.unwrap();
    assert!(outcome.contains("the window that it walks is likely to be small"), "{outcome}");
}

#[test]
fn without_the_vectorizer_no_loop_has_a_plan_or_a_refusal() {
    for options in [
        Options { optimize: false, ..Options::default() },
        Options { disable: [Feature::Vectorize].into(), ..Options::default() },
    ] {
        let outcome = outcome(&each("int *a", SEARCH, options));
        assert!(!outcome.contains("lanes") && !outcome.contains("scalar"), "{outcome}");
    }
}

#[test]
fn the_lanes_of_a_script_are_binding() {
    let options = Options { script: Some("vectorize i by 4".into()), ..Options::default() };
    let outcome = outcome(&each("int *a", "a[i] += 1;", options));
    assert!(outcome.contains("vectorized in 4 lanes"), "{outcome}");
}

#[test]
fn a_loop_on_threads_tells_of_its_lanes_too() {
    let script = Some("parallelize i".into());
    let options = Options { script, threads: true, ..Options::default() };
    let session = each("int *a", "a[i] += 1;", options);
    assert!(
        session.analyze().loops[0].outcome.as_ref().unwrap().contains("threads, vectorized in")
    );
    assert_eq!(session.analyze().scops[0].transformations, ["vectorize", "parallelize"]);
}
