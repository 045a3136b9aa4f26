//! Recognizes Fortran, which people bring to a loop optimizer too.

use scoplab_ir::Diagnostic;

use crate::text::Token;

/// How lines start that no C program has.
const SIGNS: &[&[&str]] = &[
    &["implicit", "none"],
    &["end", "do"],
    &["end", "subroutine"],
    &["end", "program"],
    &["end", "function"],
    &["double", "precision", ""],
    &["subroutine", "", "("],
    &["do", "", "=", "", ","],
    &["do", "", "", "=", "", ","],
];

/// The error for tokens that are not C, if they are Fortran.
pub fn recognize(tokens: &[Token]) -> Option<Diagnostic> {
    let fits = |line: &[Token], sign: &[&str]| {
        let matches = |(token, word): (&Token, &&str)| match *word {
            "" => token.text.starts_with(char::is_alphanumeric),
            word => token.text.eq_ignore_ascii_case(word),
        };
        line.len() >= sign.len() && line.iter().zip(sign).all(matches)
    };
    let mut lines = tokens.chunk_by(|_, next| !next.starts_line);
    let line = lines.find(|line| SIGNS.iter().any(|sign| fits(line, sign)))?;
    let span = line[0].span.to(line[line.len() - 1].span);
    Some(Diagnostic::error(span, "this is Fortran, and only C is accepted").with_help(
        "write the loops in C, with the subscripts in reverse order: `A(i, j)` is `A[j][i]`",
    ))
}
