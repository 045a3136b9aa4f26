//! The code behind a model, for the steps that need more statements than the model has.

use std::any::Any;
use std::collections::BTreeSet;
use std::ops::Range;
use std::rc::Rc;

use scoplab_lean::LeanCollect;
use scoplab_polyhedral::model::{AccessId, Model, StatementId};
use scoplab_presburger::{Result, Set};

use super::Stage;
use super::nest::Node;

/// A change is made to the code as `model` describes it, since steps may have moved accesses. It
/// puts the new statements right after the one that it concerns, in the same loops.
pub trait Code: Any {
    fn model(&self) -> &Model;

    /// The variables that pass a value from one assignment of a statement to another, and that the
    /// model leaves out because nothing else uses them.
    fn locals(&self, statement: StatementId) -> Vec<String>;

    /// Makes such a variable, if the statement has it, a temporary array with an element for each
    /// instance. Then cuts the statement wherever none of the others passes a value on.
    fn cut(&self, model: &Model, statement: StatementId, variable: &str) -> Result<Rc<dyn Code>>;

    /// Adds a statement that, in these instances, assigns the element of a write to itself.
    fn with_copy(&self, model: &Model, write: AccessId, instances: &Set) -> Result<Rc<dyn Code>>;
}

impl Stage {
    pub fn with_code(self, code: Rc<dyn Code>) -> Stage {
        Stage { code: Some(code), ..self }
    }

    /// As the steps have left it.
    pub fn code<T: Code>(&self) -> Option<&T> {
        (self.code.as_deref()? as &dyn Any).downcast_ref()
    }

    pub(crate) fn locals(&self, statement: StatementId) -> Vec<String> {
        self.code.as_ref().map(|code| code.locals(statement)).unwrap_or_default()
    }

    /// Goes on with code in which new statements follow one, each of which runs where that does.
    /// The dependences are out of date afterwards.
    pub(crate) fn refine(&mut self, statement: StatementId, code: Rc<dyn Code>) {
        let refinement = Refinement { statement, old: &self.model, new: code.model() };
        self.nest.body = refinement.body(&self.nest.body);
        for ids in [&mut self.edited, &mut self.settled] {
            *ids = ids
                .iter()
                .flat_map(|&id| refinement.successors(id))
                .map(StatementId)
                .lean_collect();
        }
        self.model = Rc::new(code.model().clone());
        self.code = Some(code);
    }
}

struct Refinement<'a> {
    statement: StatementId,
    old: &'a Model,
    new: &'a Model,
}

impl Refinement<'_> {
    /// The positions of the statements that take the place of one.
    fn successors(&self, id: StatementId) -> Range<usize> {
        let added = self.new.statements.len() - self.old.statements.len();
        let moved =
            |position: usize| position + if position > self.statement.0 { added } else { 0 };
        moved(id.0)..moved(id.0 + 1)
    }

    fn body(&self, body: &[Node]) -> Vec<Node> {
        body.iter().flat_map(|node| self.node(node)).collect()
    }

    fn node(&self, node: &Node) -> Vec<Node> {
        let successors = |id: StatementId| self.successors(id).map(StatementId);
        match node {
            Node::Run(id, subset) => {
                let run = |new: StatementId| {
                    let tuple = self.new[new].tuple();
                    Node::Run(new, subset.as_ref().map(|set| set.with_tuple(tuple.clone())))
                };
                successors(*id).map(run).collect()
            }
            Node::Loop(member, body) => {
                let mut refined = member.clone();
                let rows = member.schedule.iter();
                let rows = rows.flat_map(|(&id, row)| successors(id).map(|new| (new, row.clone())));
                refined.schedule = rows.lean_collect();
                vec![Node::Loop(refined, self.body(body))]
            }
            Node::Pack(reads, body) => {
                let mut packed = BTreeSet::new();
                for &read in reads {
                    let old = &self.old[read];
                    let all = successors(read.statement).flat_map(|id| self.new.accesses_of(id));
                    let same = all.filter(|(_, new)| {
                        !new.is_write()
                            && new.array == old.array
                            && new.subscripts == old.subscripts
                    });
                    packed.extend(same.map(|(id, _)| id));
                }
                vec![Node::Pack(Vec::from_iter(packed), self.body(body))]
            }
        }
    }
}
