//! The calculator, with the sets and maps of one SCoP as predefined variables.

use scoplab_calculator::{self as engine, Reply, Value};
use scoplab_ir::{FileId, SourceFile, SourceMap, Span};
use scoplab_polyhedral::dependences::DependenceKind;
use scoplab_polyhedral::model::Model;
use scoplab_polyhedral::tree::ScheduleTree;
use scoplab_presburger::{Map, Result, UnionMap, UnionSet};

use super::Locator;
use crate::Session;
use crate::report::{Answer, Calculation, Diagnostic, Severity};

type Definition = fn(&Session, usize) -> Result<Value>;

/// Each is computed when a statement names it.
const VARIABLES: [(&str, Definition); 10] = [
    ("Domain", |session, scop| {
        let domains = model(session, scop).statements.iter().map(|it| it.domain.clone());
        Ok(domains.collect::<UnionSet>().into())
    }),
    ("Context", |session, scop| Ok(UnionSet::from(model(session, scop).context.clone()).into())),
    ("Reads", |session, scop| accesses(model(session, scop), false)),
    ("Writes", |session, scop| accesses(model(session, scop), true)),
    ("Schedule", |session, scop| schedule(model(session, scop), &model(session, scop).schedule)),
    ("NewSchedule", |session, scop| match session.optimized().plans.get(scop) {
        Some(Ok(rewrite)) => schedule(&rewrite.order.scop.model, &rewrite.order.tree),
        _ => schedule(model(session, scop), &model(session, scop).schedule),
    }),
    ("Flow", |session, scop| dependences(session, scop, Some(DependenceKind::Flow))),
    ("Anti", |session, scop| dependences(session, scop, Some(DependenceKind::Anti))),
    ("Output", |session, scop| dependences(session, scop, Some(DependenceKind::Output))),
    ("Dependences", |session, scop| dependences(session, scop, None)),
];

fn model(session: &Session, scop: usize) -> &Model {
    &session.detection().scops[scop].model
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

fn dependences(session: &Session, scop: usize, kind: Option<DependenceKind>) -> Result<Value> {
    let all = session.dependences(scop)?.iter().map(|(_, dependence)| dependence);
    let chosen = all.filter(|dependence| kind.is_none_or(|kind| dependence.kind == kind));
    Ok(chosen.map(|dependence| dependence.relation.clone()).collect::<UnionMap>().into())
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
            VARIABLES
                .iter()
                .find(|(known, _)| *known == name)
                .map(|(_, value)| value(session, scop))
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
