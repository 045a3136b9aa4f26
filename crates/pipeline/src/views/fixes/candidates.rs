//! Edits that might help: `restrict`, and temporaries declared inside their loop.

use std::collections::BTreeSet;

use scoplab_ir::visit::{Visitor, walk_statement};
use scoplab_ir::{
    Body, Callee, Expr, ExprKind, FunctionId, Linkage, PlaceKind, Program, Span, Statement,
    StatementKind, Type, Variable, print, words,
};
use scoplab_lean::LeanCollect;
use scoplab_scop::SourceLoop;

use super::Candidate;
use crate::Session;
use crate::report::{LoopVerdict, Verdict};

impl Session {
    /// In groups, of which only the first member that helps is offered.
    pub(super) fn candidates(
        &self,
        verdicts: &[LoopVerdict],
    ) -> impl Iterator<Item = Vec<Candidate>> {
        let loops = &self.detection().loops;
        let functions: BTreeSet<FunctionId> = loops.iter().map(|it| it.function).lean_collect();
        let of_functions = functions.into_iter().flat_map(move |function| {
            let body = self.program().functions[function].body.as_ref();
            body.into_iter().flat_map(move |body| {
                [Vec::from_iter(self.restrict(function, body)), self.signed_indices(function, body)]
            })
        });
        let serial = loops.iter().zip(verdicts).filter(|(_, it)| it.verdict != Verdict::Parallel);
        of_functions
            .chain(
                serial.map(|(source_loop, _)| Vec::from_iter(self.local_temporaries(source_loop))),
            )
            .filter(|group| !group.is_empty())
    }

    /// The text before and after a variable's name in its declaration, if the user wrote one.
    pub(super) fn around(&self, variable: &Variable) -> Option<(&str, &str)> {
        let text = self.sources().files[variable.span.file].text();
        let is_written = !variable.temporary && self.sources().text(variable.span) == variable.name;
        is_written
            .then(|| (&text[..variable.span.start as usize], &text[variable.span.end as usize..]))
    }

    fn restrict(&self, function: FunctionId, body: &Body) -> Option<Candidate> {
        if gets_one_object_twice(self.program(), function) {
            return None;
        }
        let parameters = body.parameters.iter().map(|&id| &body.variables[id]);
        let points_at_object =
            |it: &Variable| it.ty.element().is_some_and(|to| !matches!(to, Type::Function(_)));
        let pointers = parameters.filter(|it| points_at_object(it) && !it.restrict);
        let edit = |variable: &Variable| {
            let (_, after) = self.around(variable)?;
            let at = match after.trim_start().strip_prefix('[') {
                Some(rest) => variable.span.end + (after.len() - rest.len()) as u32,
                // A typedef hides the brackets that the word belongs in.
                None if variable.declared_length.is_some() => return None,
                None => variable.span.start,
            };
            let span = Span { start: at, end: at, ..variable.span };
            Some((variable.name.clone(), (span, "restrict ".into())))
        };
        let (names, edits) = pointers.filter_map(edit).unzip();
        Candidate::new("Declare {} restrict, promising no overlap", function, names, edits)
    }

    /// Globals that are declared, then assigned by a statement of this loop's body before any other
    /// mention, and not mentioned after the loop.
    fn local_temporaries(&self, source_loop: &SourceLoop) -> Option<Candidate> {
        let (program, sources) = (self.program(), self.sources());
        let body = program.functions[source_loop.function].body.as_ref()?;
        let mut search = BodySearch { header: source_loop.header, found: Vec::new() };
        search.block(&body.statements);
        let text = sources.files[source_loop.span.file].text();
        let edit = |statement: &Statement| {
            let StatementKind::Assign(place, _) = &statement.kind else { return None };
            let PlaceKind::Global(id) = place.kind else { return None };
            let global = &program.globals[id];
            let mentions = |text: Option<&str>| {
                words(text.unwrap_or("")).filter(|&it| it == global.name).count()
            };
            let is_temporary = matches!(global.ty, Type::Int(_) | Type::Float(_))
                && !place.volatile
                && (global.linkage == Linkage::Internal || self.input().files.len() == 1)
                && mentions(text.get(..place.span.start as usize)) <= 1
                && mentions(Some(sources.text(statement.span))) == 1
                && mentions(text.get(source_loop.span.end as usize..)) == 0;
            let ty = print::declaration(program, body, &global.ty, "");
            is_temporary.then(|| {
                (global.name.clone(), (Span { end: place.span.start, ..place.span }, ty + " "))
            })
        };
        let (names, edits) = search.found.iter().filter_map(edit).unzip();
        let title = "Declare {} inside the loop, if no caller reads the last value";
        Candidate::new(title, source_loop.function, names, edits)
    }
}

/// Whether a call in the program shows that two pointer parameters can lead into the same object.
fn gets_one_object_twice(program: &Program, function: FunctionId) -> bool {
    fn object(pointer: &Expr) -> Option<&PlaceKind> {
        match &pointer.kind {
            ExprKind::Cast(inner) | ExprKind::PointerAdd(inner, _) => object(inner),
            ExprKind::Load(place) if place.root() == &**place => Some(&place.kind),
            ExprKind::Address(place) => match &place.root().kind {
                PlaceKind::Pointee(inner, _) => object(inner),
                named => Some(named),
            },
            _ => None,
        }
    }
    struct Search(FunctionId, bool);
    impl Visitor for Search {
        fn statement(&mut self, statement: &Statement) {
            if let StatementKind::Call(call) = &statement.kind
                && call.callee == Callee::Direct(self.0)
            {
                let pointers = call.arguments.iter().filter(|it| it.ty.is_pointer());
                let objects: Vec<_> = pointers.filter_map(object).collect();
                self.1 |= (1..objects.len()).any(|at| objects[..at].contains(&objects[at]));
            }
            walk_statement(self, statement);
        }
    }
    let mut search = Search(function, false);
    let bodies = program.functions.values().filter_map(|function| function.body.as_ref());
    bodies.for_each(|body| search.block(&body.statements));
    search.1
}

/// Finds the statements that stand directly in the body of one loop.
struct BodySearch {
    header: Span,
    found: Vec<Statement>,
}

impl Visitor for BodySearch {
    fn statement(&mut self, statement: &Statement) {
        match &statement.kind {
            StatementKind::Loop(source_loop) if source_loop.header == self.header => {
                self.found = match source_loop.body.as_slice() {
                    [Statement { kind: StatementKind::Block(_, inner), .. }] => inner.clone(),
                    body => body.to_vec(),
                };
            }
            _ => walk_statement(self, statement),
        }
    }
}
