//! What the program's text tells about loops with OpenMP pragmas, beyond their model.

use std::collections::{BTreeMap, BTreeSet};

use scoplab_ir::visit::{Visitor, walk_statement};
use scoplab_ir::{Body, Loop, Place, PlaceKind, Program, Span, Statement, StatementKind, VarId};
use scoplab_lean::LeanCollect;
use scoplab_openmp::{is_about_loops, thread_private_variables};
use scoplab_polyhedral::model::LoopId;
use scoplab_scop::{ModelLoop, Scop};
use scoplab_script::openmp::SourceLoop;

/// Directives that order the iterations which threads run.
const SYNCHRONIZING: [&str; 3] = ["atomic", "critical", "ordered"];

/// By the loops' headers.
#[derive(Default)]
pub(super) struct Survey(BTreeMap<Span, Facts>);

#[derive(Default)]
struct Facts {
    pragmas: Vec<(String, Span)>,
    /// The headers of the later loops of the same block.
    followers: Vec<Span>,
    is_synchronized: bool,
    assigned: Vec<String>,
    inductions: Vec<(String, usize)>,
    private: Vec<String>,
}

impl Survey {
    pub fn of(program: &Program) -> Survey {
        let mut survey = Survey::default();
        for body in program.functions.iter().filter_map(|(_, function)| function.body.as_ref()) {
            let private = thread_private_variables(program, body);
            Surveyor { survey: &mut survey, body, private }.block(&body.statements);
        }
        survey
    }

    pub fn pragmas(&self) -> BTreeMap<Span, Vec<(String, Span)>> {
        self.0.iter().map(|(&header, facts)| (header, facts.pragmas.clone())).lean_collect()
    }

    /// An empty survey still tells how each loop counts.
    pub fn source_loops(&self, scop: &Scop) -> Vec<SourceLoop> {
        let id_of = |header: &Span| scop.loops.iter().position(|it| it.header == *header);
        let none = Facts::default();
        let describe = |found: &ModelLoop| {
            let facts = self.0.get(&found.header).unwrap_or(&none);
            SourceLoop {
                first: found.first.clone(),
                step: found.step,
                pragmas: facts.pragmas.iter().map(|(text, _)| text.clone()).collect(),
                followers: facts.followers.iter().filter_map(id_of).map(LoopId).collect(),
                is_synchronized: facts.is_synchronized,
                assigned: facts.assigned.clone(),
                inductions: facts.inductions.clone(),
                private: facts.private.clone(),
            }
        };
        scop.loops.iter().map(describe).collect()
    }
}

struct Surveyor<'a> {
    survey: &'a mut Survey,
    body: &'a Body,
    private: BTreeMap<Span, BTreeSet<VarId>>,
}

/// The loop that a statement is, or that ends the block which declares its iterator.
fn loop_of(statement: &Statement) -> Option<&Loop> {
    match &statement.kind {
        StatementKind::Loop(found) => Some(found),
        StatementKind::Block(_, block) if block.last()?.span.start == statement.span.start => {
            loop_of(block.last()?)
        }
        _ => None,
    }
}

impl Visitor for Surveyor<'_> {
    fn statement(&mut self, statement: &Statement) {
        match &statement.kind {
            StatementKind::Loop(found) if !found.pragmas.is_empty() => {
                let mut contents = Contents::default();
                contents.statement(statement);
                let shared = |id: &VarId| {
                    let variable = &self.body.variables[*id];
                    let is_shared = !variable.temporary && !contents.declared.contains(id);
                    is_shared.then(|| variable.name.clone())
                };
                let assigned =
                    contents.assigned.iter().filter(|id| !contents.inductions.contains_key(id));
                let inductions = contents.inductions.iter();
                let facts = self.survey.0.entry(found.header).or_default();
                facts.pragmas = found.pragmas.clone();
                facts.pragmas.retain(|(text, span)| is_about_loops(text, *span));
                facts.private = self
                    .private
                    .get(&found.header)
                    .into_iter()
                    .flatten()
                    .filter_map(shared)
                    .collect();
                facts.is_synchronized = contents.is_synchronized;
                facts.assigned = assigned.filter_map(shared).collect();
                facts.inductions =
                    inductions.filter_map(|(id, &depth)| Some((shared(id)?, depth?))).collect();
            }
            StatementKind::Block(_, block) => {
                let mut loops = block.iter().filter_map(loop_of);
                if let Some(first) = loops.next().filter(|first| !first.pragmas.is_empty()) {
                    let facts = self.survey.0.entry(first.header).or_default();
                    facts.followers.extend(loops.map(|found| found.header));
                }
            }
            _ => {}
        }
        walk_statement(self, statement);
    }
}

/// What a loop does with variables.
#[derive(Default)]
struct Contents {
    assigned: BTreeSet<VarId>,
    declared: BTreeSet<VarId>,
    /// With the depth of the loop, unless a pragma inside the outermost loop covers it.
    inductions: BTreeMap<VarId, Option<usize>>,
    depth: usize,
    is_under_inner_pragma: bool,
    is_synchronized: bool,
}

impl Visitor for Contents {
    fn statement(&mut self, statement: &Statement) {
        match &statement.kind {
            StatementKind::Declare(variable) => self.declared.extend([*variable]),
            StatementKind::Loop(found) => {
                let mut step = Contents::default();
                step.block(&found.step);
                let outside = (self.depth, self.is_under_inner_pragma);
                self.is_under_inner_pragma |= self.depth > 0 && !found.pragmas.is_empty();
                let depth = Some(self.depth).filter(|_| !self.is_under_inner_pragma);
                for induction in step.assigned {
                    self.inductions.entry(induction).or_insert(depth);
                }
                self.depth += 1;
                walk_statement(self, statement);
                (self.depth, self.is_under_inner_pragma) = outside;
                return;
            }
            StatementKind::Pragma(text) => {
                self.is_synchronized |= SYNCHRONIZING.iter().any(|word| text.contains(word));
            }
            _ => {}
        }
        walk_statement(self, statement);
    }

    fn written(&mut self, place: &Place) {
        if let PlaceKind::Variable(variable) = place.kind {
            self.assigned.insert(variable);
        }
    }
}
