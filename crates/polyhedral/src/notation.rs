//! Models from isl's notation, for the calculator's `codegen` and for tests.

use std::collections::BTreeMap;

use scoplab_presburger::{Aff, Map, Name, Result, Set, Tuple};

use crate::model::{
    Access, AccessKind, Array, ArrayId, Element, LoopId, Model, Statement, StatementId, Work,
};
use crate::tree::{Branch, Member, ScheduleTree};

/// A statement of a loop nest, as text.
#[derive(Clone, Copy, Debug)]
pub struct StatementText<'a> {
    /// `[n] -> { S[i, j] : 0 <= i, j < n }`
    pub domain: &'a str,
    /// Its place in the body of the SCoP and then of each loop around it: one more number than it
    /// has dimensions. Statements with a common prefix share those loops, which count upwards.
    pub position: &'a [usize],
    /// `A[i - 1, j]`, in the names of the domain.
    pub reads: &'a [&'a str],
    pub writes: &'a [&'a str],
}

impl Model {
    /// A model without accesses or an order, of one statement for each set.
    pub fn of_domains(domains: impl IntoIterator<Item = Set>) -> Model {
        let mut parameters: Vec<Name> = Vec::new();
        let mut statements = Vec::new();
        for domain in domains {
            for name in domain.parameters() {
                if !parameters.contains(name) {
                    parameters.push(name.clone());
                }
            }
            let work = Work { operations: 1, ..Work::default() };
            statements.push(Statement {
                domain,
                loops: Vec::new(),
                accesses: Vec::new(),
                work,
                is_border: false,
            });
        }
        let context = Set::universe(Tuple::none());
        Model { parameters, context, arrays: Vec::new(), statements, schedule: ScheduleTree::Leaf }
    }

    /// The model of a nest whose statements are given in source order. Arrays hold `double`s.
    pub fn from_text(texts: &[StatementText]) -> Result<Model> {
        let domains = texts.iter().map(|text| text.domain.parse());
        let mut model = Model::of_domains(domains.collect::<Result<Vec<Set>>>()?);
        for (id, text) in model.statement_ids().zip(texts) {
            let reads = text.reads.iter().map(|read| (AccessKind::Read, read));
            let writes = text.writes.iter().map(|write| (AccessKind::MustWrite, write));
            for (kind, element) in reads.chain(writes) {
                let access = model.parse_access(id, kind, element)?;
                model[id].accesses.push(access);
            }
        }
        let all: Vec<StatementId> = model.statement_ids().collect();
        model.schedule = model.source_order(texts, &all, 0, &mut 0);
        Ok(model)
    }

    fn parse_access(&mut self, id: StatementId, kind: AccessKind, element: &str) -> Result<Access> {
        let (parameters, tuple) = (self.parameters.join(", "), self[id].tuple());
        let relation: Map = format!("[{parameters}] -> {{ {tuple} -> {element} }}").parse()?;
        let subscripts = relation.to_function().ok().and_then(|function| match function.pieces() {
            [(_, only)] => Some(only.outputs().to_vec()),
            _ => None,
        });
        let elements = relation.range_tuple();
        let name = elements.name().unwrap_or_default();
        let known = self.arrays.iter().position(|array| array.name == name);
        let array = ArrayId(known.unwrap_or(self.arrays.len()));
        if known.is_none() {
            self.arrays.push(Array {
                name: name.to_owned(),
                element: Element { bytes: 8, is_float: true },
                extents: vec![None; elements.len()],
                live_out: true,
                temporary: false,
                renewed_in: Vec::new(),
            });
        }
        Ok(Access {
            kind,
            array,
            relation,
            subscripts,
            conditional: false,
            reduction: None,
            is_scaled: false,
        })
    }

    fn source_order(
        &mut self,
        texts: &[StatementText],
        statements: &[StatementId],
        depth: usize,
        loop_count: &mut usize,
    ) -> ScheduleTree {
        let position = |id: &StatementId| texts[id.0].position.get(depth);
        let mut branches = Vec::new();
        for group in statements.chunk_by(|a, b| position(a) == position(b)) {
            let mut child = ScheduleTree::Leaf;
            let tuple = self[group[0]].tuple().clone();
            if depth < tuple.len() {
                let source_loop = LoopId(*loop_count);
                *loop_count += 1;
                let mut schedule = BTreeMap::new();
                for &id in group {
                    self[id].loops.push(source_loop);
                    schedule.insert(id, Aff::dimension(depth));
                }
                let member = Member::new(tuple.dimension_name(depth).unwrap_or("c"), schedule);
                let member = Member { source_loop: Some(source_loop), ..member };
                let body = self.source_order(texts, group, depth + 1, loop_count);
                child = ScheduleTree::band(vec![member], false, body);
            }
            branches.push(Branch::of(group.iter().copied(), child));
        }
        ScheduleTree::sequence(branches)
    }
}
