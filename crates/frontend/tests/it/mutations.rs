//! Half-typed and damaged text gives a well-formed program or located errors, and never a panic.

use crate::{c_files, compile_checked};

const INSERTIONS: &[&str] = &[
    "(",
    ")",
    "{",
    "}",
    "[",
    "]",
    ";",
    ",",
    "*",
    "&",
    "=",
    "++",
    ".",
    "->",
    "?",
    ":",
    "\"",
    "'",
    "\\",
    "/*",
    "\n#",
    "##",
    "...",
    "\n#if ",
    "\n#define ",
    "\n#endif\n",
    "é",
    "≤",
    "\0",
    "0",
    "-1",
    "1.5",
    "4294967296",
    "0x7fffffffffffffff",
    "\"s\"",
    "void ",
    "int ",
    "char ",
    "double ",
    "const ",
    "static ",
    "extern ",
    "typedef ",
    "struct ",
    "union ",
    "enum ",
    "sizeof ",
    "typeof(",
    "({",
    "})",
    "goto l;",
    "l:",
    "case 1:",
    "default:",
    "break;",
    "return ",
    "(void)",
    "(void *)",
    "[]",
    "()",
    "[n]",
    "{0}",
    "{}",
    ":3",
    "main",
    "printf",
    "sqrt",
    "_Pragma(",
];

fn rounds(usual: usize) -> usize {
    std::env::var("SCOPLAB_MUTATIONS").map_or(usual, |count| count.parse().unwrap())
}

#[test]
fn every_prefix_of_every_example() {
    for (_, text) in c_files("web/src/learn/examples") {
        // A prefix that ends inside a line comment is as good as a shorter one.
        let in_comment = |end: &usize| text[..*end].rsplit('\n').next().unwrap().contains("// ");
        for end in text.char_indices().map(|(offset, _)| offset).filter(|end| !in_comment(end)) {
            compile_checked(&text[..end]);
        }
    }
}

/// Words and single other characters, so that a mutation often leaves the text nearly valid.
fn pieces(text: &str) -> Vec<&str> {
    let in_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_' || !byte.is_ascii();
    let chunks = text.as_bytes().chunk_by(|a, b| in_word(a) && in_word(b) || *b == b' ');
    chunks.map(|chunk| str::from_utf8(chunk).unwrap()).collect()
}

#[test]
fn mutated_programs() {
    let files = [c_files("tests/language"), c_files("web/src/learn/examples")];
    for seed in 0..rounds(600) {
        let mut random = fastrand::Rng::with_seed(seed as u64);
        let (_, text) = random.choice(&files[seed % 2]).unwrap();
        let mut pieces = pieces(text);
        // Without their first lines, the examples are snippets.
        if seed % 4 == 1 {
            pieces.drain(..pieces.iter().position(|piece| piece.starts_with("for")).unwrap_or(0));
            pieces.truncate(pieces.iter().rposition(|piece| piece.starts_with('}')).unwrap_or(9));
        }
        for _ in 0..random.usize(1..5) {
            let (at, other) = (random.usize(..pieces.len()), random.usize(..pieces.len()));
            match random.u8(..5) {
                0 => pieces[at] = "",
                1 => pieces[at] = pieces[other],
                2 => pieces.insert(at, pieces[other]),
                3 => pieces[at] = random.choice(INSERTIONS).unwrap(),
                _ => pieces.insert(at, random.choice(INSERTIONS).unwrap()),
            }
        }
        compile_checked(&pieces.concat());
    }
}
