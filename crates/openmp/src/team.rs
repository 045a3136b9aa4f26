//! Refuses the regions whose result may depend on the size of their team.
//!
//! Three things can tell one thread from several: an effect that every thread repeats, a question
//! about the team, and a private value that passes between parts of the divided work.

use std::collections::BTreeSet;

use scoplab_ir::visit::{Visitor, walk_place, walk_statement};
use scoplab_ir::{
    Body, Call, Callee, Diagnostic, FunctionId, Place, Program, Span, Statement, StatementKind,
};
use scoplab_lean::LeanCollect;

use crate::construct::{directives, induction_variables, last_loop, pragma};
use crate::directive::{Directive, Role};
use crate::touches::{Object, Touches};

const QUESTIONS: &[&str] = &["omp_get_thread_num", "omp_get_num_threads", "omp_in_parallel"];
/// What every thread may call without changing the result.
const REPEATABLE: &[&str] = &[
    "abs",
    "aligned_alloc",
    "calloc",
    "free",
    "labs",
    "llabs",
    "malloc",
    "omp_get_max_threads",
    "omp_get_num_procs",
    "omp_get_wtime",
];
const MOST_CALL_DEPTH: usize = 64;

pub(crate) fn check(program: &Program, outer_pragmas: &[(String, Span)]) -> Vec<Diagnostic> {
    let outer = outer_pragmas.iter().filter_map(|(text, span)| Directive::parse(text, *span));
    let mut findings = Findings::default();
    findings.errors.extend(outer.filter_map(|directive| directive.unsupported()));
    for body in program.functions.values().filter_map(|function| function.body.as_ref()) {
        Walk::new(program, body, None, &mut findings, 0).block(&body.statements);
    }
    findings.errors
}

#[derive(Default)]
struct Findings {
    errors: Vec<Diagnostic>,
    /// The functions that have been followed from a directive, and whether as divided work.
    followed: BTreeSet<(FunctionId, Span, bool)>,
}

#[derive(Clone)]
struct Team {
    /// For the directive that starts it, with no cause yet.
    error: Diagnostic,
    /// The code at hand runs on one thread of it, not on each.
    is_divided: bool,
}

struct Walk<'a> {
    program: &'a Program,
    body: &'a Body,
    team: Option<Team>,
    /// Of which each thread has its own.
    private: BTreeSet<Object>,
    /// The scalars that have been given a value.
    assigned: BTreeSet<Object>,
    /// The private scalars whose value depends on which part of the work this thread has done.
    uneven: BTreeSet<Object>,
    findings: &'a mut Findings,
    call_depth: usize,
}

impl<'a> Walk<'a> {
    fn new(
        program: &'a Program,
        body: &'a Body,
        team: Option<Team>,
        findings: &'a mut Findings,
        call_depth: usize,
    ) -> Self {
        let private =
            body.variables.ids().map(Object::Local).filter(|_| team.is_some()).lean_collect();
        let assigned = body.parameters.iter().copied().map(Object::Local).lean_collect();
        Walk {
            program,
            body,
            team,
            private,
            assigned,
            uneven: BTreeSet::new(),
            findings,
            call_depth,
        }
    }

    fn refuse(&mut self, span: Span, cause: String) {
        let Some(Team { error, .. }) = &self.team else { return };
        let message = format!("{}: {cause}", error.message);
        self.findings
            .errors
            .push(Diagnostic { message, ..error.clone() }.with_related(span, "here"));
    }

    fn is_repeated(&self) -> bool {
        self.team.as_ref().is_some_and(|team| !team.is_divided)
    }

    /// Applies the directives from the top down.
    fn construct(&mut self, directives: &[Directive], construct: &Statement) {
        let Some((directive, inner)) = directives.split_first() else {
            return self.plain(construct);
        };
        let touches = Touches::of(std::slice::from_ref(construct));
        let named = |clauses: &[&str]| {
            touches.named(&directive.listed(clauses), self.program, self.body, construct.span)
        };
        let (first, last) =
            (named(&["firstprivate"]), named(&["lastprivate", "linear", "reduction"]));
        let own = &(&first | &named(&["private"])) | &induction_variables(construct, directive);
        let (team, private, uneven) =
            (self.team.clone(), self.private.clone(), self.uneven.clone());
        let assigned = self.assigned.clone();
        if team.is_none() && (directive.is_parallel || directive.divides_work()) {
            let error = directive.error("would need a real team of threads");
            self.team = Some(Team { error, is_divided: false });
            self.private = touches.declared.clone();
        }
        self.private.extend(&own);
        self.assigned.retain(|object| !own.contains(object));
        self.assigned.extend(&first);
        self.uneven.retain(|object| !own.contains(object) || first.contains(object));
        for object in first.iter().filter(|object| touches.may_change(object)) {
            let (name, ty, _) = object.declaration(self.program, self.body);
            if !ty.is_scalar() {
                let problem = format!(
                    "is not supported with a `firstprivate` array or struct that it may change, as {name}"
                );
                self.findings.errors.push(directive.error(&problem));
            }
        }
        let mut passed_on = BTreeSet::new();
        if directive.divides_work() && self.is_repeated() {
            self.team.iter_mut().for_each(|team| team.is_divided = true);
            passed_on = &(&self.private - &touches.declared) - &(&last - &first);
            passed_on.retain(|it| {
                touches.may_change(it) && it.declaration(self.program, self.body).1.is_scalar()
            });
            if directive.role == Role::Loop || directive.name.ends_with("sections") {
                self.uneven.extend(passed_on.intersection(&self.assigned));
            }
        }
        self.construct(inner, construct);
        self.uneven.extend(passed_on);
        // The copies end here.
        let is_kept =
            |object: &Object| team.is_some() && private.contains(object) && !own.contains(object);
        self.uneven.retain(is_kept);
        self.uneven.extend(uneven.intersection(&own));
        self.assigned.extend(assigned);
        (self.team, self.private) = (team, private);
    }

    fn plain(&mut self, statement: &Statement) {
        match &statement.kind {
            StatementKind::If(condition, then, otherwise) => {
                self.expr(condition);
                let before = self.uneven.clone();
                self.block(then);
                let after = std::mem::replace(&mut self.uneven, before);
                self.block(otherwise);
                self.uneven.extend(after);
            }
            // These may skip what they hold. A loop may also run it again, after divided work.
            StatementKind::Loop(_)
            | StatementKind::Switch(_)
            | StatementKind::Block(Some(_), _) => {
                let before = self.uneven.clone();
                walk_statement(self, statement);
                self.uneven.extend(&before);
                if self.uneven != before && last_loop(std::slice::from_ref(statement)).is_some() {
                    walk_statement(self, statement);
                    self.uneven.extend(before);
                }
            }
            StatementKind::Call(call) => {
                walk_statement(self, statement);
                self.call(call, statement.span);
            }
            _ => walk_statement(self, statement),
        }
    }

    fn call(&mut self, call: &Call, span: Span) {
        let Some(team) = self.team.clone() else { return };
        let Callee::Direct(id) = call.callee else {
            if self.is_repeated() {
                self.refuse(span, "every thread makes a call through a pointer".into());
            }
            return;
        };
        let (function, name) =
            (&self.program.functions[id], self.program.functions[id].name.as_str());
        let visit = (id, team.error.span, team.is_divided);
        match &function.body {
            Some(_) if self.findings.followed.contains(&visit) => {}
            Some(_) if self.call_depth >= MOST_CALL_DEPTH => {
                self.refuse(span, "its calls are nested too deep to follow".into())
            }
            Some(body) => {
                self.findings.followed.insert(visit);
                Walk::new(self.program, body, Some(team), self.findings, self.call_depth + 1)
                    .block(&body.statements);
            }
            None if QUESTIONS.contains(&name) => self.refuse(span, format!("it calls `{name}`")),
            None if self.is_repeated() && !REPEATABLE.contains(&name) => {
                self.refuse(span, format!("every thread calls `{name}`"))
            }
            None => {}
        }
    }
}

impl Visitor for Walk<'_> {
    fn statement(&mut self, statement: &Statement) {
        let directives = directives(statement);
        let unsupported = directives.iter().filter_map(Directive::unsupported);
        self.findings
            .errors
            .extend(unsupported.chain(pragma(statement).and_then(|it| it.unsupported())));
        self.construct(&directives, statement);
    }

    fn place(&mut self, place: &Place) {
        if let Some(object) = Object::of(place).filter(|object| self.uneven.contains(object)) {
            let name = object.declaration(self.program, self.body).0;
            self.refuse(
                place.span,
                format!("each thread keeps its own {name} from one part of the work to the next"),
            );
        }
        walk_place(self, place);
    }

    fn written(&mut self, place: &Place) {
        walk_place(self, place);
        let object = Object::of(place);
        if self.is_repeated() && object.is_none_or(|object| !self.private.contains(&object)) {
            let name =
                object.map_or("shared memory", |it| it.declaration(self.program, self.body).0);
            self.refuse(place.span, format!("every thread writes {name}"));
        }
        if let Some(Object::Global(id)) = object
            && self.program.globals[id].attributes.thread_local
        {
            self.refuse(
                place.span,
                format!("it writes the thread-local {}", self.program.globals[id].name),
            );
        }
        self.uneven.retain(|uneven| Some(*uneven) != object);
        self.assigned.extend(object);
    }
}
