//! The text that goes before and after each nest.

use scoplab_ir::print::comment_text;
use scoplab_ir::{SourceFile, SourceMap, Span, words};
use scoplab_lean::LeanSort;

use crate::nest::Code;
use crate::{FILE, Nest, Rewriter};

/// How the name starts of the variable that tells the loops as written to run.
pub const FLAG: &str = "scoplab_as_written";

/// The new loops count in 64-bit `long`s and are GNU C99. scoplab itself reads the old ones.
const PLATFORM: &str = "defined __LP64__ && __STDC_VERSION__ >= 199901L && !defined __SCOPLAB__";

/// Compares the expansions of two lists of tokens, which any optimizing compiler does as it compiles.
const SAME: [&str; 2] = [
    "#define SCOPLAB_TEXT(...) #__VA_ARGS__",
    "#define SCOPLAB_SAME(a, b) (!__builtin_strcmp(SCOPLAB_TEXT a, SCOPLAB_TEXT b))",
];

/// Separates the nests in a text that is preprocessed.
const SEPARATOR: &str = "scoplab_next_nest";

pub struct Insertion {
    /// In bytes of the file's text.
    pub offset: usize,
    pub text: String,
}

/// Runs the user's preprocessor on a text.
pub type Preprocess<'a> = &'a dyn Fn(&str) -> Option<String>;

pub fn apply(text: &str, insertions: &[Insertion]) -> String {
    let (mut result, mut done) = (String::new(), 0);
    for insertion in insertions {
        result.extend([&text[done..insertion.offset], &insertion.text]);
        done = insertion.offset;
    }
    result + &text[done..]
}

/// Lines of C, each with the place in the source that it stands for, unless it is a directive.
#[derive(Default)]
struct Lines(Vec<(Option<Span>, String)>);

impl Lines {
    fn directive(&mut self, text: impl Into<String>) {
        self.0.push((None, text.into()));
    }

    /// The new loops in a block, which ends with the `if` that leads to the old ones.
    fn opening(code: &Code, span: Span, summary: &str, is_guarded: bool) -> Lines {
        let Code { flag, premises, prologue, fragment } = code;
        let mut lines = Lines::default();
        let statement = |lines: &mut Lines, text: String| lines.0.push((Some(span), text));
        statement(&mut lines, format!("{{ /* scoplab: {} */", comment_text(summary)));
        statement(&mut lines, format!("  int {flag} = 1;"));
        if is_guarded {
            let conditions = premises.conditions.iter().map(|it| format!(" \\\n    && {it}"));
            lines.directive(format!("#if {PLATFORM}{}", String::from_iter(conditions)));
        }
        let same = SAME.iter().copied().filter(|_| !premises.macros.is_empty());
        let macros = Vec::from_iter(same.chain(fragment.macros.text.lines()));
        macros.iter().for_each(|&line| lines.directive(line));
        for (position, (used, meaning)) in premises.macros.iter().enumerate() {
            let lead = if position == 0 { "if (" } else { "    " };
            let end = if position + 1 == premises.macros.len() { ") {" } else { " &&" };
            statement(&mut lines, format!("  {lead}SCOPLAB_SAME(({used}), ({meaning})){end}"));
        }
        if premises.macros.is_empty() {
            statement(&mut lines, "  {".into());
        }
        prologue.iter().for_each(|line| statement(&mut lines, format!("    {line}")));
        statement(&mut lines, format!("    {flag} = 0;"));
        for (line, origin) in fragment.code.text.lines().zip(&fragment.code.spans) {
            match line.trim_start() {
                directive if directive.starts_with('#') => lines.directive(directive),
                _ => lines.0.push((Some(origin.unwrap_or(span)), format!("    {line}"))),
            }
        }
        statement(&mut lines, "  }".into());
        let mut names = Vec::from_iter(
            macros.iter().filter_map(|it| words(it.strip_prefix("#define ")?).next()),
        );
        names.dedup();
        names.iter().for_each(|name| lines.directive(format!("#undef {name}")));
        if is_guarded {
            lines.directive("#endif");
        }
        statement(&mut lines, format!("  if ({flag}) {{"));
        lines
    }
}

/// Where the next line starts, if nothing but a comment stands between.
fn after_line(text: &str, offset: usize) -> Option<usize> {
    let (rest, _) = text[offset..].split_once('\n')?;
    let comment = rest.trim();
    let is_closed =
        comment.starts_with("/*") && comment[2..].find("*/") == comment.len().checked_sub(4);
    let is_blank =
        comment.is_empty() || is_closed && comment.len() >= 4 || comment.starts_with("//");
    (is_blank && !comment.ends_with('\\')).then_some(offset + rest.len() + 1)
}

fn line_marker(file: &SourceFile, keyword: &str, offset: u32) -> String {
    file.origin(offset)
        .map_or(String::new(), |it| format!("{keyword} {} \"{}\"\n", it.line, it.file))
}

/// With the order in which those at one offset go in: ends before starts, and inner ones inside.
type Ranked = ((usize, bool, i64), String);

fn ranked(span: Span, before: (usize, String), after: (usize, String)) -> [Ranked; 2] {
    let length = i64::from(span.end - span.start);
    [((before.0, true, -length), before.1), ((after.0, false, length), after.1)]
}

fn in_order(mut all: Vec<Ranked>) -> Vec<Insertion> {
    all.lean_sort_by_key(|(rank, _)| *rank);
    all.into_iter().map(|((offset, ..), text)| Insertion { offset, text }).collect()
}

fn rewritten(nests: &[Nest]) -> impl Iterator<Item = (Span, &Code)> {
    nests.iter().filter_map(|nest| Some((nest.span, nest.code.as_ref().ok()?)))
}

impl Rewriter {
    /// For a source file whose lines end in `newline`. Its own lines stay whole wherever a nest has
    /// lines of its own.
    pub fn insertions_for_source(
        &self,
        nests: &[Nest],
        sources: &SourceMap,
        newline: &str,
        summary: &dyn Fn(Span) -> String,
    ) -> Vec<Insertion> {
        let (file, mut all) = (&sources.files[FILE], Vec::new());
        let text = file.text();
        for (span, code) in rewritten(nests) {
            let (start, end) = (span.start as usize, span.end as usize);
            let line_start = text[..start].rfind('\n').map_or(0, |at| at + 1);
            let lead = &text[line_start..start];
            let indent = &lead[..lead.len() - lead.trim_start_matches([' ', '\t']).len()];
            let is_continued = text[..line_start].trim_end_matches(['\r', '\n']).ends_with('\\');
            let renumber = |offset: usize| match self.line_at(file, span, offset as u32) {
                Some(line) => format!("#line {line}\n"),
                None => String::new(),
            };
            let mut opening = String::new();
            for (origin, line) in Lines::opening(code, span, &summary(span), true).0 {
                opening.extend([origin.map_or("", |_| indent), &line, "\n"]);
            }
            opening += &renumber(start);
            let before = match lead == indent && !is_continued {
                true => (line_start, opening),
                false => (start, format!("{}{indent}", &opening[indent.len()..])),
            };
            let after = match after_line(text, end) {
                Some(next) => (next, format!("{indent}}} }}\n{}", renumber(next))),
                None => (end, " } }".into()),
            };
            all.extend(ranked(span, before, after));
        }
        in_order(all.into_iter().map(|(rank, text)| (rank, text.replace('\n', newline))).collect())
    }

    /// The number that the line at an offset must keep, if `__LINE__` is used in or after a nest.
    fn line_at(&self, file: &SourceFile, nest: Span, offset: u32) -> Option<u32> {
        let mut later = self
            .outline
            .trace
            .expansions
            .iter()
            .filter(|it| it.span.file == FILE && it.span.start >= nest.start);
        let is_used = later.any(|it| it.definition.is_none() || &*it.name == "assert");
        let renumberings = &self.outline.trace.renumberings;
        let shift = renumberings.iter().rfind(|(at, _)| at.file == FILE && at.end <= offset);
        let line = i64::from(file.line_of(offset)) + shift.map_or(0, |(_, shift)| *shift);
        u32::try_from(line).ok().filter(|_| is_used)
    }

    /// For a preprocessor's output. Each new line gets the marker of the line that it stands for.
    pub fn insertions_for_preprocessed(
        &self,
        nests: &[Nest],
        sources: &SourceMap,
        preprocess: Preprocess,
    ) -> Option<Vec<Insertion>> {
        let (file, mut text) = (&sources.files[FILE], String::new());
        for (span, code) in rewritten(nests) {
            text += &format!("{SEPARATOR}\n");
            for (origin, line) in Lines::opening(code, span, "", false).0 {
                let origin = origin.map(|it| if it.file == FILE { it } else { span });
                text.extend(origin.map(|origin| line_marker(file, "#line", origin.start)));
                text.extend([&line, "\n"]);
            }
        }
        if text.is_empty() {
            return Some(Vec::new());
        }
        let expanded = preprocess(&text)?;
        let openings = Vec::from_iter(expanded.split(SEPARATOR).skip(1));
        let mut all = Vec::new();
        for ((span, _), opening) in rewritten(nests).zip(&openings) {
            let [first, last] = [span.start, span.end].map(|at| line_marker(file, "#", at));
            let column = " ".repeat(file.position(span.start).column as usize - 1);
            let before = (span.start as usize, format!("\n{first}{opening}\n{first}{column}"));
            all.extend(ranked(span, before, (span.end as usize, format!(" }} }}\n{last}"))));
        }
        (openings.len() == rewritten(nests).count()).then(|| in_order(all))
    }
}
