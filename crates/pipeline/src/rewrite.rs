//! The stages for a file that keeps its own text, and gets new loops before its improved nests.

use std::rc::Rc;

use scoplab_frontend::{Source, compile_with_outline};
use scoplab_ir::{Diagnostic, FileId, Span};
use scoplab_lean::LeanSort;
pub use scoplab_rewrite::{Dialect, Insertion, Preprocess};
use scoplab_rewrite::{Nest, Rewriter};
use scoplab_scop::SourceLoop;

use crate::emitted::Emitted;
use crate::host::Includes;
use crate::report::{LoopRemark, Rewriting, has_errors};
use crate::views::transformations;
use crate::{Host, Input, Options, Session, TextFile, stages};

pub struct Rewritten {
    /// Has the texts that the report's ranges refer to.
    pub session: Session,
    pub report: Rewriting,
    /// What the report's text has more than the file, by ascending offset.
    pub insertions: Vec<Insertion>,
}

/// Rewrites the first of the files. The others are only there to be included.
pub fn rewrite(input: Input, host: Host) -> Rewritten {
    let text = input.files.first().map_or("", |file| &file.text);
    let newline = match text.find('\n') {
        Some(end) if text[..end].ends_with('\r') => "\r\n",
        None if text.contains('\r') => "\r",
        _ => "\n",
    };
    run(input, host, None, &|session, rewriter, nests| {
        let summary = |span| session.nest_summary(span);
        Some(rewriter.insertions_for_source(nests, session.sources(), newline, &summary))
    })
}

/// Rewrites what a compiler's preprocessor has made of a file that the compiler accepts.
pub fn rewrite_preprocessed(
    file: TextFile,
    options: Options,
    dialect: Dialect,
    preprocess: Preprocess,
) -> Rewritten {
    // With a file system, ranges follow the line markers.
    let host = Host { read_file: Some(|_| None), ..Host::default() };
    run(Input { files: vec![file], options }, host, Some(dialect), &|session, rewriter, nests| {
        rewriter.insertions_for_preprocessed(nests, session.sources(), preprocess)
    })
}

type Splice<'a> = &'a dyn Fn(&Session, &Rewriter, &[Nest]) -> Option<Vec<Insertion>>;

fn run(input: Input, host: Host, dialect: Option<Dialect>, splice: Splice) -> Rewritten {
    let file = input.files.first().cloned().unwrap_or_else(|| TextFile::new("input.c", ""));
    let (mut compilation, outline) = compile_with_outline(
        Source::new(&file.name, &file.text),
        &stages::preprocessor(&input.options, &host),
        &Includes { files: &input.files, host: &host },
        dialect.is_some(),
    );
    let start = Span { file: FileId(0), start: 0, end: 0 };
    if outline.is_snippet && !compilation.has_errors() {
        let error =
            Diagnostic::error(start, "a bare snippet is not a C file that could be rewritten");
        let help = "put the loops in a function, or use the target `c`, which does that";
        compilation.diagnostics.push(error.with_help(help));
    }
    compilation
        .diagnostics
        .extend(input.options.validate().err().map(|it| Diagnostic::error(start, it)));
    let rewriter = Rc::new(Rewriter::new(&mut compilation, outline, dialect));
    let (mut session, sites) = (Session::of(input, host, compilation), rewriter.clone());
    session.is_for_c = true;
    session.joins = Some(Box::new(move |statement, depth| sites.joins(statement, depth)));

    let mut report =
        Rewriting { diagnostics: session.tolerant_diagnostics(), ..Default::default() };
    let mut insertions = Vec::new();
    if !has_errors(&report.diagnostics) {
        let nests =
            rewriter.nests(session.program(), session.optimized_program(), session.sources());
        match splice(&session, &rewriter, &nests) {
            Some(found) => {
                report.text = Some(scoplab_rewrite::apply(&file.text, &found));
                (report.remarks, insertions) = (session.loop_remarks(&nests), found);
            }
            None => {
                let error =
                    Diagnostic::error(start, "the compiler did not preprocess the new loops");
                report.diagnostics.push(session.diagnostic(&error));
            }
        }
    }
    Rewritten { session, report, insertions }
}

impl Session {
    /// What the optimizer did with the SCoP at a span.
    fn nest_summary(&self, span: Span) -> String {
        let mut orders = self.optimized().plans.iter().flatten().map(|rewrite| &rewrite.order);
        let names = orders
            .find(|order| order.scop.span == span)
            .map_or(Vec::new(), |order| transformations(&Emitted::as_scheduled(order)));
        if names.is_empty() { "the same order".into() } else { names.join(", ") }
    }

    fn loop_remarks(&self, nests: &[Nest]) -> Vec<LoopRemark> {
        let left = |why: &str| (false, format!("Left as written: {}.", why.trim_end_matches('.')));
        let of_loop = |found: &SourceLoop| {
            let around = || nests.iter().filter(|nest| nest.span.contains(found.span));
            let (detection, done) = (self.detection(), around().find(|it| it.obstacle().is_none()));
            match (done, around().find_map(Nest::obstacle), found.modelled, found.causes.first()) {
                (Some(nest), ..) => (true, format!("Rewritten: {}.", self.nest_summary(nest.span))),
                (_, Some(obstacle), ..) => left(obstacle),
                (_, _, Some((scop, _)), _) => (false, self.why_as_written(scop)),
                (.., Some(&cause)) => left(&detection.rejections[cause].message),
                _ => left("it is outside any SCoP"),
            }
        };
        let mut all =
            Vec::from_iter(self.detection().loops.iter().map(|it| (it.header, of_loop(it))));
        for omission in &self.compilation.omissions {
            let why = format!("its function is left out, since {}", omission.cause.message);
            all.extend(omission.loops.iter().map(|&keyword| (keyword, left(&why))));
        }
        all.retain(|(header, _)| !self.sources().is_system(*header));
        all.lean_sort_by_key(|(header, _)| *header);
        let remark = |(header, (rewritten, message))| LoopRemark {
            range: self.range(header),
            rewritten,
            message,
        };
        all.into_iter().map(remark).collect()
    }
}
