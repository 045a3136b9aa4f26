//! Many descriptions are right; these operations must find a simple one.

use scoplab_presburger::{Map, Set};

fn set(text: &str) -> Set {
    text.parse().expect(text)
}

#[test]
fn coalescing_finds_the_single_conjunction() {
    for text in [
        "{ [0:4]; [5:9] }",
        "{ [0]; [2]; [1]; [3] }",
        "{ [0, 0]; [1, 1]; [2, 2] }",
        "{ [0:5, 0:5]; [3:9, 0:5] }",
        "{ [i, j] : 0 <= j < i <= 9; [i, i] : 0 <= i <= 9 }",
        "{ [i, j] : 0 <= i, j <= 9 and i != j; [i, i] : 0 <= i <= 9 }",
        "{ [0, 0:3]; [1, 0:4] }",
        "[n] -> { [i] : 0 <= i < n - 1; [n - 1] : n > 0 }",
        "[n] -> { [i, j] : 0 < i < n and 0 <= j < n; [0, j] : 0 <= j < n }",
        "{ [i] : i mod 2 = 0; [i] : i mod 2 = 1 }",
        "{ [i] : i mod 3 = 0 and 0 <= i < 9; [9] }",
        "[n] -> { [i] : 0 <= i < 4*floor(n/4); [i] : 0, 4*floor(n/4) <= i < n }",
        "{ [a, b, c, d] : a, b << c, d and a = c; [a, b, a, b] }",
    ] {
        let coalesced = set(text).coalesce().unwrap();
        assert_eq!(coalesced.disjunct_count(), 1, "{text} became {coalesced}");
        assert!(coalesced.is_equal(&set(text)).unwrap(), "{text} became {coalesced}");
    }
}

#[test]
fn gist_keeps_only_what_is_new() {
    for (text, context, expected) in [
        ("{ [i] : 0 <= i <= 9 }", "{ [i] : i >= 3 }", "{ [i] : i <= 9 }"),
        ("{ [i] : 0 <= i <= 9 }", "{ [3:5] }", "{ [i] }"),
        ("{ [i] : 0 <= i <= 9 }", "{ [20:] }", "{ [i] : false }"),
        ("{ [i] : i mod 2 = 0 and i > 0 }", "{ [i] : i mod 4 = 0 }", "{ [i] : i > 0 }"),
        ("{ [i, j] : i = j and j >= 0 }", "{ [i, i] }", "{ [i, j] : i >= 0 }"),
        ("{ [i] : i < 5 or i > 3 }", "{ [0:9] }", "{ [i] }"),
        ("{ [i] : i < 0 or i > 7 }", "{ [0:3]; [6:9] }", "{ [i] : i >= 8 }"),
    ] {
        assert_eq!(set(text).gist(&set(context)).unwrap().to_string(), expected);
    }
}

#[test]
fn hulls_are_tight() {
    let corners = set("{ [i, j] : (i = 0 and j = 0) or (i = 4 and j = 0) or (i = 4 and j = 4) }");
    assert_eq!(corners.convex_hull().unwrap().to_string(), "{ [i, j] : i <= 4 and 0 <= j <= i }");
    assert_eq!(
        corners.simple_hull().unwrap().to_string(),
        "{ [i, j] : 0 <= i <= 4 and 0 <= j <= 4 }"
    );
    let line = set("{ [i, j] : (i = 0 and j = 1) or (i = 3 and j = 7) }");
    assert_eq!(line.affine_hull().unwrap().to_string(), "{ [i, 2i + 1] }");
}

#[test]
fn a_last_write_has_one_formula() {
    let earlier: Map =
        "[n] -> { S[i, k] -> S[i, l] : 0 <= i < n and 0 <= l < k < n }".parse().unwrap();
    let expected = "[n] -> { S[i, k] -> S[i, k - 1] : 0 <= i < n and 0 < k < n }";
    assert_eq!(earlier.lexmax().unwrap().to_string(), expected);
}
