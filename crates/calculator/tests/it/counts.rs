//! Counts, sums, bounds and closures.

use super::session;

/// Each answer is the one that `iscc` prints.
#[test]
fn counts_are_printed_as_iscc_prints_them() {
    let cases = "
        card [n] -> { [i] : 0 <= i < n }                        => [n] -> { n : n > 0 }
        (card [n] -> { [i] : 0 <= i < n }) @ [n] -> { : n = 5 } => [n] -> { 5 : n = 5 }
        card [n] -> { [i] : 0 <= i < n } @ [n] -> { : n = -5 }  => [n] -> {  }
        card [n] -> { [i] : 0 <= i < n } @ [n] -> { : 2 <= n <= 3 } => [n] -> { 2 : n = 2; 3 : n = 3 }
        card [n, m] -> { [i] : m <= i < n } @ [m, n] -> { : n = 4 and m = -1 } => [m, n] -> { 5 : m = -1 and n = 4 }
        card [n, m] -> { [i, j, k] : 0 <= j <= i < n and 0 <= k < m } => [n, m] -> { (1/2 * n + 1/2 * n^2) * m : n > 0 and m > 0 }
        card [n, m] -> { [i, j] : 0 <= i < n - 1 and 1 <= j < m - 1 } => [n, m] -> { ((2 - 2 * n) + (-1 + n) * m) : n >= 2 and m >= 3 }
        card [n] -> { [i] : 0 <= 3i < n }                       => [n] -> { floor((2 + n)/3) : n > 0 }
        card { [i] : 0 <= i < 10; A[i] : 0 <= i < 3 }           => { 13 }
        card [n] -> { [i, j] : 0 <= i, j < n and (i + j) mod 2 = 0 } => [n] -> { ((1/2 * n + 1/2 * n^2) - floor((n)/2)) : n > 0 }
        card { [i] : i >= 0 }                                   => { infty }
        card [n] -> { : n > 3 }                                 => [n] -> { 1 : n >= 4 }
        card { T[i] -> [j] : 0 <= j <= 2i }                     => { T[i] -> (1 + 2 * i) : i >= 0 }
        sum [n] -> { [i] -> i^2 : 0 <= i < n }                  => [n] -> { (1/6 * n - 1/2 * n^2 + 1/3 * n^3) : n > 0 }
        sum { [[i] -> [j]] -> i * j : 0 <= j < i }              => { [i] -> (-1/2 * i^2 + 1/2 * i^3) : i > 0 }
        { [i] -> i^2 }({ [i] : 0 < i < 5 })                     => { 30 }
        { [i] -> [j] : 0 <= j < i } . { [i] -> i^2 }            => { [i] -> (1/6 * i - 1/2 * i^2 + 1/3 * i^3) : i > 0 }
        ub [n] -> { [i] -> i^2 : 0 <= i < n }                   => ([n] -> { max((1 - 2 * n + n^2)) : n > 0 }, True)
        ub [n] -> { [i] -> i * (n - i) : 0 <= i <= n }          => ([n] -> { max(1/2 * n^2) : n >= 0 }, False)
        lb [n] -> { [i] -> i * (n - i) : 0 <= i <= n }          => ([n] -> { min(0) : n >= 0 }, True)
        ub card [n] -> { [i] -> [j] : 0 <= j < i < n }          => ([n] -> { max((-1 + n)) : n >= 2 }, True)
        ub { [i] -> i : i >= 0 }                                => ({ max(infty) }, False)
        ub [n] -> { [i] -> i^2 : 0 <= i < n } @ [n] -> { : n = 4 } => [n] -> { 9 : n = 4 }
        [n] -> { -n } * [n] -> { n : n > 0 }                    => [n] -> { -n^2 : n > 0 }
        3 * [n] -> { n : n > 0 }                                => [n] -> { 3 * n : n > 0 }
        { [i] -> i^2 : i > 0 } % { [i] : i >= 3 }               => { [i] -> i^2 }
        [n, m] -> { n * m + 2 * n * m^2 - m^3 }                 => [n, m] -> { (n * m + 2 * n * m^2 - m^3) }
        { -1/2 }                                                => { -1/2 }";
    for (statement, expected) in cases.lines().filter_map(|line| line.split_once(" => ")) {
        assert_eq!(session(statement), [expected], "{statement}");
    }
}

#[test]
fn counts_have_their_meaning() {
    for claim in [
        "card { [i, j] : i, j >= 0 and 1000003i + 999983j <= 1000003 * 999983 } = 1000004 * 499992 + 1",
        "card { [a, b, c, d] : a, b, c, d >= 0 and a + 5b + 10c + 25d = 100 } = 242",
        "card [n] -> { [i] : 0 <= i < n } * card [n] -> { [i] : 0 <= i < n } = card [n] -> { [i, j] : 0 <= i, j < n }",
        "(card [n] -> { [i] : 0 <= i < n })^2 - [n] -> { n : n > 0 } = 2 * card [n] -> { [i, j] : 0 <= j < i < n }",
        "[n] -> { floor(n/3) + floor((n + 1)/3) + floor((n + 2)/3) } = [n] -> { n }",
        "([n] -> { floor(n/100) * floor((n + 1)/100) } = [n] -> { floor(n/100)^2 }) = False",
        "{ [i] -> i^2 - i : 0 <= i <= 1 } = 0",
        "{ [i] -> 2i mod 3 } = { [i] -> 2 * i - 6 * [i/3] }",
        "-{ [i] -> i } + 1 = { [i] -> 1 - i }",
        "{ [i] -> i : i > 0; [i] -> 1 : i > 5 } @ { [6] } = { [6] -> 7 }",
        "card [n, m] -> { [i] : m <= i < n } @ [n] -> { : n = 4 } = [n, m] -> { 4 - m : n = 4 and m < 4 }",
        "sum { [i] -> floor(i/3) : 0 <= i < 3000000 } / 3 = 499999500000",
        "dom card { [i] -> [j] : 0 <= j < i } = { [i] : i > 0 }",
        "lb { [i, j] -> 3i - 2j : 0 <= 2i <= 7 and 0 <= 3j <= i + 8 } @ { : } = -4",
        "[n] -> { max(n, n^2 - 6) } @ [n] -> { : 2 <= n <= 4 } = [n] -> { n : 2 <= n <= 3; 10 : n = 4 }",
    ] {
        assert_eq!(session(claim), ["True"], "{claim}");
    }
    assert_eq!(session("sum := { [0] }; card sum"), ["{ 1 }"]);
}

#[test]
fn closures_are_exact_where_they_say_so() {
    for (step, paths) in [
        ("{ [i] -> [i + 1] : 0 <= i < 10 }", "{ [i] -> [j] : 0 <= i < j <= 10 }"),
        ("{ [i] -> [i + 3] }", "{ [i] -> [j] : j > i and (j - i) mod 3 = 0 }"),
        ("{ [i] -> [i + 1]; [i] -> [i - 1] }", "{ [i] -> [j] }"),
        (
            "[n] -> { [i, j] -> [i + 1, j] : 0 <= i < n and 0 <= j <= n; [i, j] -> [i, j + 1] : 0 <= i <= n and 0 <= j < n }",
            "[n] -> { [i, j] -> [k, l] : 0 <= i <= k <= n and 0 <= j <= l <= n and k + l > i + j }",
        ),
        (
            "[n] -> { [i, j] -> [i, j + 1] : 0 <= i <= n and 0 <= j < n; [i, n] -> [i + 1, 0] : 0 <= i < n }",
            "[n] -> { [i, j] -> [k, l] : 0 <= i, j, k, l <= n and i, j << k, l }",
        ),
        (
            "{ A[i] -> B[i]; B[i] -> A[i + 1] }",
            "{ A[i] -> B[i:]; A[i] -> A[i + 1:]; B[i] -> A[i + 1:]; B[i] -> B[i + 1:] }",
        ),
        ("{ [i] -> [2i] : 0 < i < 4 }", "{ [1] -> [2]; [1] -> [4]; [2] -> [4]; [3] -> [6] }"),
        ("{ }", "{ }"),
    ] {
        assert_eq!(session(&format!("C := {step}^+; C[1]; C = {paths}")), ["True"; 2], "{step}");
    }
    let doubling = "M := [n] -> { [i] -> [2i] : 0 < i < n }; (M^+)[1]; M + M^2 + M^5 <= M^+";
    assert_eq!(session(doubling), ["False", "True"]);
    assert_eq!(session("{ [i] -> [i + 1] }^+"), ["({ [i] -> [o0] : o0 > i }, True)"]);
}
