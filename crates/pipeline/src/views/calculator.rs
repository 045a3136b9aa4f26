//! The calculator, with the sets and maps of one SCoP as predefined variables.

use scoplab_calculator::{self as engine, Reply, Value};
use scoplab_ir::{FileId, SourceFile, SourceMap, Span};
use scoplab_polyhedral::dependences::{Dependence, DependenceKind};
use scoplab_polyhedral::model::{AccessId, Model};
use scoplab_polyhedral::tree::ScheduleTree;
use scoplab_presburger::{Map, Result, UnionMap, UnionSet};

use super::Locator;
use crate::Session;
use crate::plan::Order;
use crate::report::{Answer, Calculation, Diagnostic, Severity};

/// One model of a SCoP. The passes remove, add and change statements, so the sets and maps of one
/// model say nothing about those of another.
#[derive(Clone, Copy)]
struct Version<'a> {
    session: &'a Session,
    scop: usize,
    /// `None` stands for the source's.
    order: Option<&'a Order>,
}

type Definition = fn(Version) -> Result<Value>;

/// Before a variable's name, this asks for the SCoP as written.
const AS_WRITTEN: &str = "Source";

/// Each is computed when a statement names it.
const VARIABLES: [(&str, Definition); 10] = [
    ("Domain", |scop| {
        let domains = scop.model().statements.iter().map(|it| it.domain.clone());
        Ok(domains.collect::<UnionSet>().into())
    }),
    ("Context", |scop| Ok(UnionSet::from(scop.model().context.clone()).into())),
    ("Reads", |scop| accesses(scop.model(), false)),
    ("Writes", |scop| accesses(scop.model(), true)),
    ("Schedule", |scop| schedule(scop.model(), &scop.model().schedule)),
    ("NewSchedule", |scop| {
        schedule(scop.model(), scop.order.map_or(&scop.model().schedule, |order| &order.tree))
    }),
    ("Flow", |scop| scop.dependences(Some(DependenceKind::Flow))),
    ("Anti", |scop| scop.dependences(Some(DependenceKind::Anti))),
    ("Output", |scop| scop.dependences(Some(DependenceKind::Output))),
    ("Dependences", |scop| scop.dependences(None)),
];

fn variable(session: &Session, scop: usize, name: &str) -> Option<Result<Value>> {
    let as_written = name.strip_prefix(AS_WRITTEN).filter(|&rest| rest != "NewSchedule");
    let (_, value) = VARIABLES.iter().find(|(known, _)| *known == as_written.unwrap_or(name))?;
    let plan = as_written.is_none().then(|| session.optimized().plans.get(scop)).flatten();
    let order = plan.and_then(|plan| plan.as_ref().ok()).map(|rewrite| &rewrite.order);
    Some(value(Version { session, scop, order }))
}

impl<'a> Version<'a> {
    fn model(self) -> &'a Model {
        self.order.map_or(&self.session.detection().scops[self.scop].model, |it| &it.scop.model)
    }

    /// Without a kind, all that a schedule has to keep.
    fn dependences(self, kind: Option<DependenceKind>) -> Result<Value> {
        let all = match self.order {
            Some(order) => &order.dependences,
            None => self.session.dependences(self.scop)?,
        };
        let may_reorder = |it: &Dependence| {
            let is_reorderable =
                |end: AccessId| self.model()[end].reduction.is_some_and(|it| it.reorderable);
            it.commutes || it.reduction && [it.source, it.sink].into_iter().all(is_reorderable)
        };
        let is_chosen = |it: &&Dependence| kind.map_or(!may_reorder(it), |kind| it.kind == kind);
        let chosen = all.iter().map(|(_, dependence)| dependence).filter(is_chosen);
        Ok(chosen.map(|dependence| dependence.relation.clone()).collect::<UnionMap>().into())
    }
}

fn accesses(model: &Model, writes: bool) -> Result<Value> {
    let chosen = model.accesses().filter(|(_, access)| access.is_write() == writes);
    let maps =
        chosen.map(|(id, access)| access.relation.intersect_domain(&model[id.statement].domain));
    maps.collect::<Result<UnionMap>>().map(Value::from)
}

fn schedule(model: &Model, tree: &ScheduleTree) -> Result<Value> {
    let maps = tree.flatten(model)?.into_iter().zip(&model.statements);
    let maps = maps.map(|(map, statement): (Map, _)| map.intersect_domain(&statement.domain));
    maps.collect::<Result<UnionMap>>().map(Value::from)
}

/// Takes its input all at once or line by line.
pub struct Calculator<'a> {
    engine: engine::Calculator,
    scop: Option<(&'a Session, usize)>,
    text: String,
}

impl<'a> Calculator<'a> {
    /// The name of the input in ranges.
    pub const FILE: &'static str = "<calc>";

    /// Nothing is predefined unless the session has a SCoP at that position.
    pub fn new(scop: Option<(&'a Session, usize)>) -> Calculator<'a> {
        let exists = |(session, scop): &(&Session, usize)| {
            !session.compilation.has_errors() && *scop < session.detection().scops.len()
        };
        Calculator { engine: Default::default(), scop: scop.filter(exists), text: String::new() }
    }

    pub fn has_scop(&self) -> bool {
        self.scop.is_some()
    }

    /// All input so far.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Runs the statements that more input completes; after the last input, all that are left.
    pub fn feed(&mut self, more: &str, is_last: bool) -> Calculation {
        self.text.push_str(more);
        let predefined = |name: &str| {
            let (session, scop) = self.scop?;
            variable(session, scop, name)
        };
        let replies = match is_last {
            true => self.engine.run(&self.text, &predefined),
            false => self.engine.run_complete(&self.text, &predefined),
        };
        self.report(replies)
    }

    fn report(&self, replies: Vec<Reply>) -> Calculation {
        let sources =
            SourceMap { files: [SourceFile::new(Self::FILE, &self.text)].into_iter().collect() };
        let locator = Locator::new(&sources);
        let names = VARIABLES.iter().filter(|_| self.has_scop()).map(|(name, _)| name.to_string());
        let (mut answers, mut diagnostics) = (Vec::new(), Vec::new());
        for Reply { range, result } in replies {
            let span = Span { file: FileId(0), start: range.start as u32, end: range.end as u32 };
            let range = locator.range(&sources, span);
            match result {
                Ok(value) => {
                    let plottable = matches!(value, Value::Sets(_) | Value::Maps(_));
                    answers.push(Answer { range, text: value.to_string(), plottable });
                }
                Err(message) => diagnostics.push(Diagnostic {
                    severity: Severity::Error,
                    message,
                    range,
                    related: Vec::new(),
                    help: None,
                }),
            }
        }
        Calculation { predefined: names.collect(), answers, diagnostics }
    }
}
