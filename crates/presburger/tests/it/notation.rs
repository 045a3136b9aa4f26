use fastrand::Rng;
use scoplab_presburger::{
    Aff, Error, Literal, Map, MultiAff, Point, PwAff, Set, Tuple, UnionMap, budget,
};

#[test]
fn plain_texts_print_as_they_were_written() {
    for text in [
        "[n] -> { S[i, j] : 0 <= i < n and 0 <= j <= i }",
        "[n, m] -> { : n > 0 and m >= 2n - 3 }",
        "{ : }",
        "{ [i] : false }",
        "{ S[]; T[0, -1]; U[i, i + 1] }",
        "{ [i] : i mod 4 = 3 and i >= 0 }",
        "{ [i] : 0 < i mod 5 <= 2 }",
        "{ [i, j] : (i < 0 and j < 0) or j > i }",
        "{ [i, j] : 2j = i }",
        "{ [[a] -> B[b]] : b < a }",
        "{ [i] : -9223372036854775809 <= i <= 36893488147419103232 }",
        "{ S[i] -> S[i'] : i' > i }",
        "[n] -> { S[i, j] -> A[n - i - 1, 3 - 2j] }",
        "{ S[i] -> [floor(i/32), i mod 32] }",
        "{ S[i] -> A[i mod 2, floor((i + 1)/4)] : i >= 0 }",
    ] {
        let printed = match Literal::parse_prefix(text).unwrap().0 {
            Literal::Maps(maps) => maps.to_string(),
            Literal::Sets(sets) if !sets.is_plainly_empty() => sets.to_string(),
            _ => text.parse::<Set>().unwrap().to_string(),
        };
        assert_eq!(printed, text);
    }
}

#[test]
fn other_spellings_mean_the_same() {
    for (text, plain) in [
        ("{ [i, j] : 0 <= i, j < 4 }", "{ [i, j] : i >= 0 and j >= 0 and i <= 3 and j <= 3 }"),
        ("{ [i] : i >= 0 && !(i > 3) || i == 7 }", "{ [0:3]; [7] }"),
        ("{ [i] : i ≥ 0 /\\ i ≤ 3 \\/ i = 7; }", "{ [i = 0:3]; [7] }"),
        ("{ [i] : exists (e0 = floor((i)/2): 2e0 = i) }", "{ [i] : i % 2 = 0 }"),
        ("{ [i] : exists a, b : i = 4a + 6 b }", "{ [i] : 2*[i/2] = i }"),
        ("{ [i] : not exists a : i = 2a }", "{ [i] : (1 + i) mod 2 = 0 }"),
        ("{ [i, -i % 3, (-i) % 3] }", "{ [i, -(i mod 3), (2i) mod 3] }"),
        ("{ [i, 2i mod 3, 2*i // 3] }", "{ [i, 2*(i mod 3), 2*floor(i/3)] }"),
        ("{ [i, i*2 // 3, i*2 mod 3] }", "{ [i, floor((2i)/3), (2i) mod 3] }"),
        ("{ [i, 2i mod 7 mod 3] }", "{ [i, (2*(i mod 7)) mod 3] }"),
        ("{ [-7 mod 3, 0 - 7 mod 3, 2 * -7 mod 3, 2^3^2] }", "{ [2, -1, -2, 64] }"),
        ("{ [*, *] }", "{ [i, j] }"),
        ("{ [i] : i > 0 implies i > 5 }", "{ [:0]; [6:] }"),
        ("{ [i] : i != 2^4 }", "{ [:15]; [17:] }"),
        ("{ [i] : i/2 < 5/4 }", "{ [:2] }"),
        ("{ [i, i/2] }", "{ [i, j] : i = 2j }"),
        ("{ [i, ceil(i/3), ceild(i, 3), i // 3] }", "{ [i, j = floord(i + 2, 3), j, floor(i/3)] }"),
        (
            "[n] -> { [i] : max(0, n) <= i <= min(9, 2n, n + 3) }",
            "[n] -> { [i] : 0, n <= i <= 9, 2n, n + 3 }",
        ),
        (
            "{ [i] : i <= min(3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 5/2) }",
            "{ [:2] }",
        ),
        ("{ [i] : ¬∃ a : i = 2a ∧ i > 0 }", "{ [i] : i mod 2 = 1 ∨ i <= 0 }"),
        ("{ [i, i < 0 ? -i : i] }", "{ [i, max(i, -i)] }"),
        ("{ [a, b] : a, b << 1, 2 }", "{ [a, b] : a < 1 or (a = 1 and b < 2) }"),
        ("[n = 3] -> { [n] }", "[n] -> { [3] : n = 3 }"),
        ("{ [i] : # a comment\n (i + 1) * 2 > 3(i - 1) AND True }", "{ [:4] }"),
    ] {
        let (set, plain): (Set, Set) = (text.parse().expect(text), plain.parse().expect(plain));
        assert!(set.is_equal(&plain).unwrap(), "{text} was read as {set}");
    }
}

#[test]
fn functions_are_read_and_printed() {
    let aff: Aff = "[n] -> { S[i, j] -> [(2i + n - 1)] }".parse().unwrap();
    assert_eq!(aff.to_text(&Tuple::unnamed(["i", "j"])), "2i + n - 1");
    let text = "{ S[i, j] -> T[j, i + j] }";
    assert_eq!(text.parse::<MultiAff>().unwrap().to_string(), text);
    let text = "[n] -> { [n] : n >= 0; [-n] : n < 0 }";
    assert_eq!(text.parse::<PwAff>().unwrap().to_string(), text);
    assert_eq!("{ [i] -> [j] : j > i }".parse::<PwAff>().unwrap_err(), Error::NotSingleValued);
}

#[test]
fn printed_names_are_distinct_and_no_keywords() {
    let tuple = Tuple::named("S", ["n", "mod", "n"]);
    let set = Set::universe(tuple).fix_parameter("n", 1);
    assert_eq!(set.to_string(), "[n] -> { S[n', mod', n''] : n = 1 }");
    assert!(set.to_string().parse::<Set>().unwrap().is_equal(&set).unwrap());
}

#[test]
fn errors_point_at_the_fault() {
    // `@` marks the place.
    for (marked, expected) in [
        (
            "{ [i] : 0 <= i < @n }",
            "`n` is not declared; write `[n] -> { ... }` if it is a parameter",
        ),
        ("{ [i, j] : i @* j > 0 }", "this product is not affine: one factor must be a constant"),
        ("{ [i] : i mod @0 = 0 }", "the divisor must be a positive integer"),
        ("{ [i, j] : floor(i/@j) = 0 }", "the divisor must be a positive integer"),
        ("{ [i] : @i + 1 }", "expected a comparison"),
        ("{ [i] : i < @}", "expected an expression, found `}`"),
        ("{ [i] : i > 0 @", "expected `;` or `}`, found the end"),
        ("{ [i] : i > 0@.5 }", "unexpected character `.`"),
        ("{ [i] : @sin(i) > 0 }", "there is no function `sin`"),
        ("{ [i] } @x", "expected the end, found `x`"),
        ("[n, @n] -> { [i] }", "`n` is declared twice"),
        ("{ @[i] -> [j] }", "expected a set, found a map"),
        ("{ [i]; @[i, j] }", "the spaces `[i]` and `[i, j]` do not match"),
        (
            "{ [i] : (exists a : i = a) and @a > 0 }",
            "`a` is not declared; write `[a] -> { ... }` if it is a parameter",
        ),
    ] {
        let (offset, message) = (marked.find('@').unwrap(), expected.to_owned());
        let error = marked.replace('@', "").parse::<Set>().unwrap_err();
        assert_eq!(error, Error::Syntax { offset, message }, "{marked}");
    }
}

#[test]
fn huge_texts_end_in_an_error() {
    let nested = |open: &str, close: &str| format!("{}i{}", open.repeat(5000), close.repeat(5000));
    for condition in [
        nested("(", ")") + " > 0",
        nested("2 * ", "") + " > 0",
        nested("not ", "") + " > 0",
        nested("exists i : ", "") + " > 0",
        nested("", " mod 7 * 3 mod 5") + " > 0",
        nested("min(i, 1) + ", "") + " > 0",
        nested("(i < 0 or i mod 9 > 1 or i > 5) and 9^9999 > ", ""),
    ] {
        let text = format!("{{ [i] : {condition} }}");
        assert!(budget::limit(3_000_000, || text.parse::<Set>()).is_err(), "{}", &text[..40]);
    }
}

#[test]
fn long_chains_of_floors_print_briefly() {
    let step: Map = "{ [i] -> [floor(3i/2)] }".parse().unwrap();
    let chain = (1..40).fold(step.clone(), |all, _| all.apply_range(&step).unwrap());
    let text = chain.to_string();
    assert!(text.len() < 100_000, "{} bytes", text.len());
    let image = (0..40).fold(5_i64, |i, _| 3 * i / 2);
    let reread: Map = text.parse().unwrap();
    assert!(reread.contains(&Point::new([5, image])).unwrap());
    assert!(!reread.contains(&Point::new([5, image + 1])).unwrap());
}

#[test]
fn damaged_texts_never_panic() {
    const PIECES: [&str; 24] = [
        "[",
        "]",
        "(",
        ")",
        "{",
        "}",
        ",",
        ":",
        ";",
        "->",
        "-",
        "=",
        "<",
        " mod ",
        "/",
        "0",
        "é",
        "i",
        " or ",
        " not ",
        "min(",
        "exists i",
        "?",
        "99999999999999999999",
    ];
    let original = "[n] -> { S[i, j = 0:n] -> [A[2i] -> [floor(j/3)]] : exists (k : i = 3k + 1) and \
                    0 <= i, j < max(n, 4) or (i + j) mod 2 = 0; T[] -> B[n > 0 ? 1 : 2] }";
    let mut accepted = 0;
    for seed in 0..4000 * crate::rounds() {
        let mut rng = Rng::with_seed(seed);
        let mut text: Vec<char> = original.chars().collect();
        for _ in 0..rng.usize(1..4) {
            let start = rng.usize(..text.len() - 3);
            let piece = if rng.bool() { PIECES[rng.usize(..PIECES.len())] } else { "" };
            text.splice(start..start + rng.usize(..3), piece.chars());
        }
        let text: String = text.into_iter().collect();
        match budget::limit(3_000_000, || text.parse::<UnionMap>()) {
            Ok(maps) => {
                accepted += 1;
                for map in maps.iter() {
                    assert!(
                        map.to_string().parse::<Map>().expect(&text).is_equal(map).unwrap(),
                        "{text}"
                    );
                }
            }
            Err(Error::Syntax { offset, .. }) => assert!(text.is_char_boundary(offset), "{text}"),
            Err(error) => assert_eq!(error, Error::Exhausted, "{text}"),
        }
    }
    assert!(accepted > 100, "only {accepted} texts were accepted");
}
