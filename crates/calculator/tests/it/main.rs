//! Sessions with the calculator, text in and text out.

mod counts;

use fastrand::Rng;
use scoplab_calculator::{Calculator, Reply};

/// A fault is shown with the text that it marks.
fn lines(text: &str, replies: Vec<Reply>) -> Vec<String> {
    let line = |Reply { range, result }| match result {
        Ok(value) => value.to_string(),
        Err(message) => format!("at `{}`: {message}", &text[range]),
    };
    replies.into_iter().map(line).collect()
}

fn session(text: &str) -> Vec<String> {
    lines(text, Calculator::default().run(text, &|_| None))
}

const DEFINITIONS: &str = "A := { [0:9] }; B := { [5:14] }; M := { [i] -> [i + 2] };
    T := [n] -> { S[i, j] : 0 <= j <= i < n }; P := [n] -> { : n >= 3 };";

#[test]
fn every_operator_has_its_meaning() {
    for claim in [
        "A + B = { [0:14] }",
        "A - B = { [0:4] }",
        "A * B = { [5:9] }",
        "B % A = { [5:] }",
        "A + B * B = B",
        "M(A) = { [2:11] }",
        "A . M = M(A)",
        "M^-1(A) = { [-2:7] }",
        "M^3 = M . M . M",
        "M^(-2) = inv (M . M)",
        "M({ [i] -> [3i] }) = { [i] -> [3i + 2] }",
        "M before { [i] -> [3i] } = { [i] -> [3i] } after M",
        "dom (M * A) = A",
        "ran (M ->* A) = A",
        "M * (A + B) - B = M * { [0:4] }",
        "M * A ->- B = M * { [0:2] }",
        "(M * A) % A = M",
        "deltas M = { [2] }",
        "lexmin B = { [5] }",
        "lexmax T = [n] -> { S[n - 1, n - 1] : n > 0 }",
        "lexmax (A -> B) = A -> { [14] }",
        "params T = [n] -> { : n > 0 }",
        "P * T = T * P",
        "params (T * P) = P",
        "(lexmin T * P) % P = { S[0, 0] }",
        "A << B = { [i = 0:9] -> [j = 5:14] : i < j }",
        "M >>= M = { [i] -> [:i] }",
        "unwrap (A cross B) = A -> B",
        "wrap M . range_map M = { [i] }",
        "ran domain_map (M * A) = A",
        "identity A = { [i = 0:9] -> [i] }",
        "complement A = { [:-1]; [10:] }",
        "poly { [0]; [9] } = A",
        "aff { [0, 1]; [2, 3] } = { [i, i + 1] }",
        "sample T <= T",
        "sample T > { }",
        "sample (A - A) = { }",
        "scan A = A",
        "M - M = { }",
        "dom { } = { }",
        "A * B < A",
        "(A < A) = False",
        "(A >= B) = False",
    ] {
        assert_eq!(session(&format!("{DEFINITIONS} {claim};")), ["True"], "{claim}");
    }
}

#[test]
fn answers_are_printed_simply() {
    let text = format!(
        "{DEFINITIONS} A * B; coalesce (A + B); # note\n T - T; print scan {{ [1:2] }}; A = B"
    );
    let expected =
        ["{ [i0] : 5 <= i0 <= 9 }", "{ [i0] : 0 <= i0 <= 14 }", "{ }", "{ [1]; [2] }", "False"];
    assert_eq!(session(&text), expected);
}

#[test]
fn a_fault_is_located_and_stops_one_statement_only() {
    for (statement, expected) in [
        ("A + C", "at `C`: `C` is not defined"),
        ("A + M", "at `+`: `+` does not take a set and a map"),
        ("A(B)", "at `(`: a set cannot be applied to a set"),
        ("dom A", "at `dom`: `dom` does not take a set"),
        ("lexmin { [i] }", "at `lexmin`: the set is unbounded"),
        ("{ [i] : i < }", "at `}`: expected an expression, found `}`"),
        ("(A + B", "at `;`: expected an operator or `)`, found `;`"),
        ("A B", "at `B`: expected an operator or `;`, found `B`"),
        ("A^+", "at `^`: `^` does not take a set"),
        ("(M^+)[2]", "at `2`: expected 0 for the value or 1 for whether it is exact, found `2`"),
        ("sum A", "at `sum`: `sum` does not take a set"),
        ("card A + A", "at `+`: `+` does not take a count and a set"),
        ("card A / 0", "at `/`: the divisor is zero"),
        ("sum { [i] -> i : i > 0 }", "at `sum`: the set is unbounded"),
        (
            "{ [i] -> i^2 + k }",
            "at `k`: `k` is not declared; write `[k] -> { ... }` if it is a parameter",
        ),
        ("{ [i] -> i^1000 }", "at `1000`: the exponent is too large"),
        ("{ [i] -> i^2 mod 2 }", "at `i`: `mod` takes an affine expression of integers"),
        ("vertices A", "at `vertices`: this calculator has no `vertices`"),
        ("dom := A", "at `dom`: `dom` is a reserved word"),
        ("assert A = B", "at `assert`: the assertion does not hold"),
        ("scan { [0:999999999999] }", "at `scan`: the computation takes too many steps"),
    ] {
        assert_eq!(session(&format!("{DEFINITIONS} {statement}; A = A;")), [expected, "True"]);
    }
    assert_eq!(session("A := { [0] }; A := B; A;")[1], "at `A`: `A` is not defined");
    assert_eq!(session(&"(".repeat(100_000)), ["at `(`: this is nested too deeply"]);
}

#[test]
fn a_missing_brace_spoils_one_statement_only() {
    let unclosed = ["{ [i] : i > 0", "C := [n] -> { S[i]; T[i] : i < n", "{ [0]; [1]", "A + {"];
    for statement in unclosed {
        for (next, answer) in [
            ("lexmax A;", "{ [9] }"),
            ("lexmax A", "{ [9] }"),
            ("{ [3] };", "{ [3] }"),
            ("[n] -> { [n] };", "[n] -> { [n] }"),
            ("D := { [1] }; D;", "{ [1] }"),
            ("A = A; # }", "True"),
            ("(A) = A; E := { [0]; [1] };", "True"),
        ] {
            let text = format!("{DEFINITIONS} {statement};\n{next}");
            assert_eq!(session(&text), ["at `{`: this `{` has no `}`", answer], "{text}");
        }
    }
    assert_eq!(session("{ [0]; oops; [1] }; True").len(), 2);
}

#[test]
fn a_statement_may_come_in_pieces() {
    let (mut calculator, text) = (Calculator::default(), "A := { [0];\n [1] }; lexmax A;");
    assert!(calculator.run_complete(&text[..12], &|_| None).is_empty());
    assert_eq!(lines(text, calculator.run_complete(text, &|_| None)), ["{ [1] }"]);
}

#[test]
fn codegen_prints_loops() {
    let loops = &session(&format!("{DEFINITIONS} codegen {{ S[i, j] -> [j, i] }} * T;"))[0];
    assert_eq!(loops.matches("for (").count(), 2, "{loops}");
    assert!(loops.ends_with("S(c1, c0);"), "{loops}");
}

#[test]
fn random_expressions_never_panic() {
    fn expression(rng: &mut Rng, depth: u32) -> String {
        let pick = |rng: &mut Rng, words: &'static str| {
            rng.choice(words.split('|').collect::<Vec<_>>()).unwrap()
        };
        match rng.u32(..if depth == 0 { 1 } else { 6 }) {
            0 => pick(
                rng,
                "A|B|M|M|T|P|{ }|{ : }|{ [] }|{ U[] -> [] }|{ S[i, j] -> [i + j, j mod 2] }|{ [i] -> [2i]; [i] -> [0, i] }\
                 |[m] -> { [i] : 0 <= 3i < m }|{ [i] -> [j] : 0 <= j < i < 9 }|é|{|True|2|card T|{ [i] -> i^2 - floor(i/2) : 0 <= i < 9 }|[n] -> { S[i, j] -> i * n }|{ infty }",
            )
            .to_owned(),
            1 | 2 => {
                let function = pick(
                    rng,
                    "aff|coalesce|codegen|complement|deltas|dom|domain_map|identity|inv|lexmax|lexmin|params|poly|ran\
                     |range_map|sample|scan|unwrap|wrap|card|card|sum|ub|lb|-",
                );
                format!("{function} {}", expression(rng, depth - 1))
            }
            3 => format!("({}){}", expression(rng, depth - 1), pick(rng, "^-1|^2|(A)|(T)|(M)|^0|^+|[0]")),
            _ => {
                let operator = pick(rng, "+|-|*|%|.|->|->*|->-|<<|>>=|cross|after|=|<=|@");
                format!("({} {operator} {})", expression(rng, depth - 1), expression(rng, depth - 1))
            }
        }
    }
    let rounds = std::env::var("SCOPLAB_ROUNDS").map_or(1, |text| text.parse().unwrap());
    let mut answered = 0;
    for seed in 0..4000 * rounds {
        let text = format!("{DEFINITIONS} {};", expression(&mut Rng::with_seed(seed), 3));
        let replies =
            std::panic::catch_unwind(|| session(&text)).unwrap_or_else(|_| panic!("{text}"));
        assert_eq!(replies.len(), 1, "{text}");
        answered += usize::from(!replies[0].starts_with("at `"));
    }
    assert!(answered > 400, "only {answered} expressions had a value");
}
