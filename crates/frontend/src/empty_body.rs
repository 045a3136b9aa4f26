//! Warns of a `;` that ends a loop or an `if` where the layout says that its body comes next.

use scoplab_ir::{Diagnostic, SourceMap, Span};

use crate::report::Report;
use crate::text::Token;

const TAB_WIDTH: usize = 8;

pub fn check(tokens: &[Token], sources: &SourceMap, report: &mut Report) {
    // The token before each open bracket, and the depth of each `do` that waits for its `while`.
    let (mut open, mut waiting) = (Vec::new(), Vec::new());
    for (position, token) in tokens.iter().enumerate() {
        if token.is("do") {
            waiting.push(open.len());
        } else if token.is("(") || token.is("{") {
            open.push(position.saturating_sub(1));
        } else if token.is("}") {
            open.pop();
        } else if token.is(")")
            && let Some(first) = open.pop()
        {
            let (keyword, before) = (&tokens[first], &tokens[first.saturating_sub(1)]);
            let may_end_do = keyword.is("while") && (before.is("}") || before.is(";"));
            if !(may_end_do && waiting.pop_if(|depth| *depth == open.len()).is_some())
                && ["for", "while", "if"].iter().any(|word| keyword.is(word))
                && let [semicolon, next, ..] = &tokens[position + 1..]
                && is_written_right_after(sources, token.span, semicolon)
                && (next.is("{") || is_indented_under(sources, [before, keyword], next))
            {
                let message = format!("this `;` is the whole body of the `{}`", keyword.text);
                report.add(Diagnostic::warning(semicolon.span, message).with_help(
                    "remove it if what follows is the body; write `{}` for a body that is empty",
                ));
            }
        }
    }
}

/// One on a line of its own, or after a macro that vanished, is meant.
fn is_written_right_after(sources: &SourceMap, parenthesis: Span, semicolon: &Token) -> bool {
    let between = Span { start: parenthesis.end, end: semicolon.span.start, ..parenthesis };
    semicolon.is(";")
        && sources.text(semicolon.span) == ";"
        && sources.text(between).chars().all(|it| it == ' ' || it == '\t')
}

fn is_indented_under(sources: &SourceMap, [before, keyword]: [&Token; 2], next: &Token) -> bool {
    let line = |token: &Token| sources.start(token.span).line;
    // Where the line begins, or the token itself if it follows another statement there.
    let indentation = |token: &Token, is_later_statement: bool| {
        let start = sources.start(token.span);
        let text = sources.files[token.span.file].line_text(start.line);
        let margin = text.chars().take(start.column as usize - 1);
        margin.take_while(|it| is_later_statement || it.is_whitespace()).fold(0, |width, it| {
            if it == '\t' { (width / TAB_WIDTH + 1) * TAB_WIDTH } else { width + 1 }
        })
    };
    !next.is("}")
        && next.span.file == keyword.span.file
        && line(next) > line(keyword)
        && indentation(next, false) > indentation(keyword, before.is("{") || before.is(";"))
}
