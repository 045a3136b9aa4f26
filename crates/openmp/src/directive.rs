//! What a `#pragma omp` asks of a team of threads.

use scoplab_ir::{Diagnostic, Span};
use scoplab_script::openmp::{Clause, clauses, collapsed_loops, variables};

pub(crate) struct Directive<'a> {
    /// Such as `parallel for`.
    pub name: String,
    /// It starts a team.
    pub is_parallel: bool,
    pub role: Role,
    /// The parentheses after the name, as in `critical(NAME)`.
    pub has_argument: bool,
    clauses: Vec<Clause<'a>>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// Each thread runs the statement, as if nothing stood above it.
    Plain,
    /// The team divides the iterations of a loop.
    Loop,
    Simd,
    /// `single` or `sections`: some thread runs the statement, and the others wait for it.
    Once,
    /// The first thread runs the statement.
    Master,
    Critical,
    /// `atomic`, `ordered` and `flush`, which one thread alone need not heed.
    Ordering,
    Barrier,
    Unsupported,
}

/// The words that may follow the first in the name of a directive.
const COMBINED: &[&str] = &[
    "distribute",
    "for",
    "loop",
    "masked",
    "master",
    "parallel",
    "sections",
    "simd",
    "taskloop",
    "teams",
];

impl<'a> Directive<'a> {
    /// `None` for another pragma than OpenMP's.
    pub fn parse(text: &'a str, span: Span) -> Option<Directive<'a>> {
        let mut words = text.split(|it: char| !it.is_alphanumeric() && it != '_');
        words.next().filter(|&first| first == "omp")?;
        let first = words.find(|word| !word.is_empty()).unwrap_or_default();
        let mut clauses = clauses(text).unwrap_or_default();
        let is_combined =
            |(word, arguments): &&Clause| COMBINED.contains(word) && arguments.is_none();
        let rest = clauses.iter().skip(2).take_while(is_combined).map(|clause| clause.0);
        let name: Vec<&str> = [first].into_iter().chain(rest).collect();
        let has_argument = clauses.get(1).is_some_and(|clause| clause.1.is_some());
        let is_malformed = clauses.is_empty();
        clauses.drain(..clauses.len().min(name.len() + 1));
        let is_parallel = first == "parallel";
        let second = clauses.first().map_or("", |clause| clause.0);
        let role = match &name[usize::from(is_parallel)..] {
            ["for" | "loop"] | ["for", "simd"] => Role::Loop,
            ["simd"] => Role::Simd,
            ["tile" | "stripe" | "interchange" | "reverse" | "unroll" | "fuse"] => Role::Plain,
            _ if is_malformed => Role::Unsupported,
            [] | ["section" | "nothing"] | ["declare", "simd"] => Role::Plain,
            ["declare"] if second == "reduction" => Role::Plain,
            ["single" | "sections"] => Role::Once,
            ["master" | "masked"] if second != "filter" => Role::Master,
            ["critical"] => Role::Critical,
            ["atomic" | "ordered" | "flush"] => Role::Ordering,
            ["barrier"] => Role::Barrier,
            _ => Role::Unsupported,
        };
        let mut name = name.join(" ");
        if matches!(first, "declare" | "begin" | "end") && name == first {
            name = format!("{name} {second}");
        }
        Some(Directive { name, is_parallel, role, has_argument, clauses, span })
    }

    /// The variables that the clauses of these names list.
    pub fn listed(&self, names: &[&str]) -> Vec<String> {
        let lists = self.clauses.iter().filter(|clause| names.contains(&clause.0));
        lists
            .flat_map(|&(name, list)| {
                let list = list.unwrap_or_default();
                variables(list.split_once(':').filter(|_| name != "linear").map_or(list, |it| it.1))
            })
            .collect()
    }

    /// The number of nested loops that it applies to.
    pub fn depth(&self) -> usize {
        if matches!(self.role, Role::Loop | Role::Simd) {
            collapsed_loops(&self.clauses)
        } else {
            0
        }
    }

    /// Whether one thread runs each part of its statement.
    pub fn divides_work(&self) -> bool {
        matches!(self.role, Role::Loop | Role::Once | Role::Master)
    }

    /// The error for a directive or a clause that we do not implement.
    pub fn unsupported(&self) -> Option<Diagnostic> {
        let changes_sharing = |(name, arguments): &&Clause| match *name {
            "default" => arguments.is_some_and(|sharing| sharing.contains("private")),
            "reduction" => arguments.is_some_and(|list| list.trim_start().starts_with("inscan,")),
            _ => matches!(*name, "copyin" | "copyprivate"),
        };
        match self.clauses.iter().find(changes_sharing) {
            _ if self.role == Role::Unsupported => Some(self.error("is not supported")),
            Some((name, arguments)) => Some(self.error(&format!(
                "is not supported with `{name}({})`",
                arguments.unwrap_or_default()
            ))),
            None => None,
        }
    }

    /// `problem` follows the name.
    pub fn error(&self, problem: &str) -> Diagnostic {
        Diagnostic::error(self.span, format!("`omp {}` {problem}", self.name.trim_end()))
            .with_help("without `--threads`, the program runs as under gcc without `-fopenmp`")
    }
}

/// Whether a pragma above a loop may bear on the order of its iterations.
pub fn is_about_loops(text: &str, span: Span) -> bool {
    Directive::parse(text, span).is_some_and(|directive| match directive.role {
        Role::Loop | Role::Simd | Role::Unsupported => true,
        Role::Plain => !matches!(directive.name.as_str(), "parallel" | "section" | "nothing"),
        _ => false,
    })
}
