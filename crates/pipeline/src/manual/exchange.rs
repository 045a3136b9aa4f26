//! JSCoP files, out and in.

mod export;
mod import;

use scoplab_ir::Span;
use scoplab_jscop::{self as jscop, Document, Fault, Imported, SourceStatement, Subject};
use scoplab_lean::LeanSort;

use super::survey::Survey;
use crate::Session;
use crate::report::{Diagnostic, Range, Severity};

/// A document, and the SCoP that it describes.
struct Described {
    index: usize,
    imported: Imported,
    /// Nothing in the file chose this SCoP among several that it fits.
    is_guessed: bool,
}

impl Session {
    /// The function's name, with a number from its second SCoP on.
    fn jscop_name(&self, index: usize) -> String {
        let scops = &self.detection().scops;
        let name = self.function_name(&scops[index]);
        match scops[..index].iter().filter(|earlier| self.function_name(earlier) == name).count() {
            0 => name.to_owned(),
            earlier => format!("{name}.{}", earlier + 1),
        }
    }

    fn subject(&self, index: usize) -> Subject<'_> {
        let scop = &self.detection().scops[index];
        let (model, range) = (&scop.model, self.range(scop.span));
        let in_text = |span: Span| {
            let offset = |position| (position - scop.span.start) as usize;
            scop.span.contains(span).then(|| offset(span.start)..offset(span.end))
        };
        let statement = |id| SourceStatement {
            accesses: model.accesses_of(id).map(|(id, _)| in_text(scop.access_span(id))).collect(),
            is_straight: scop.is_straight(id),
            reads_outer_variable: scop.reads_outer_variable(id),
        };
        let (literal_parameters, literal_arrays) = scop.literal_names(self.program());
        let file = range.file.rsplit('/').next().unwrap_or_default();
        Subject {
            model,
            name: self.jscop_name(index),
            location: format!("{file}:{}-{}", range.line, range.end_line),
            text: self.sources().text(scop.span),
            element_types: model.array_ids().map(|id| scop.element_type(id).to_owned()).collect(),
            loops: Survey::default().source_loops(scop),
            statements: model.statement_ids().map(statement).collect(),
            literal_parameters,
            literal_arrays,
        }
    }

    fn jscop_diagnostic(&self, severity: Severity, Fault { message, range }: Fault) -> Diagnostic {
        let range =
            Range::in_text("<jscop>", self.options().jscop.as_deref().unwrap_or_default(), range);
        Diagnostic { severity, message, range, related: Vec::new(), help: None }
    }

    fn scop_named_by(&self, document: &Document) -> Option<usize> {
        (0..self.detection().scops.len()).find(|&it| self.jscop_name(it) == document.name.value)
    }

    /// The SCoP of the document's name, or else the one at its lines, or else the one most like it.
    fn described(&self, document: &Document) -> Result<Described, Fault> {
        let scops = &self.detection().scops;
        let import = |index| jscop::import(&self.subject(index), document);
        if let Some(index) = self.scop_named_by(document) {
            return import(index).map(|imported| Described { index, imported, is_guessed: false });
        }
        // Polly's first line may be 0, or that of a declaration.
        let line =
            document.location.value.rsplit([':', '-']).next().and_then(|it| it.parse::<u32>().ok());
        let distance = |index: usize| {
            let range = self.range(scops[index].span);
            line.map(|line| range.line.saturating_sub(line) + line.saturating_sub(range.end_line))
        };
        let mut nearest: Vec<usize> = (0..scops.len()).collect();
        nearest.lean_sort_by_key(|&index| distance(index));
        let is_located = |&index: &usize| distance(index) == Some(0);
        if jscop::is_from_polly(document) && nearest.first().is_some_and(is_located) {
            nearest.retain(is_located);
        }
        let (mut fitting, mut first_fault) = (Vec::new(), None);
        for index in nearest {
            match import(index) {
                Ok(imported) => fitting.push((index, imported)),
                Err(fault) => first_fault = first_fault.or(Some(fault)),
            }
        }
        let has_rivals = fitting.len() > 1;
        let Some((index, imported)) = fitting.into_iter().min_by_key(|(_, it)| it.misfit) else {
            let message = "the program has no SCoP to import this into".to_owned();
            return Err(first_fault.unwrap_or(Fault { message, range: document.schedule_range(0) }));
        };
        Ok(Described { index, imported, is_guessed: has_rivals && !is_located(&index) })
    }
}
