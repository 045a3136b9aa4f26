//! The changes that passes make to a SCoP. Each keeps the model in step with the code.

use scoplab_ir::{Expr, Span, Statement};
use scoplab_polyhedral::model::{self, AccessId, Array, ArrayId, LoopId, StatementId};
use scoplab_presburger::{Aff, Result, Set, Tuple};

use crate::code::{Code, Elements, Reference};
use crate::invariant::Names;
use crate::scop::StatementBody;
use crate::storage::Storage;
use crate::symbolic::{Address, Object};
use crate::{ModelLoop, Scop};

/// An element, in terms of the dimensions of a statement.
pub type ArrayElement = (ArrayId, Vec<Aff>);

/// A statement that copies elements.
pub struct Copy {
    /// The statement that it comes before.
    pub position: usize,
    /// The existing loops around it; the other dimensions of the domain get new ones.
    pub loops: Vec<LoopId>,
    pub domain: Set,
    pub from: ArrayElement,
    pub to: ArrayElement,
    pub span: Span,
}

impl Scop {
    pub(super) fn code_mut(&mut self, statement: StatementId) -> &mut Code {
        &mut self.bodies[statement.0].code
    }

    /// Moves accesses to other elements, which `element` gives from their old subscripts.
    pub(super) fn redirect(
        &mut self,
        accesses: &[AccessId],
        element: impl Fn(&[Aff]) -> ArrayElement,
    ) -> Result<()> {
        for &access in accesses {
            let operand = self.operand(access);
            if let Some(reference) = self.code_mut(access.statement).reference_mut(operand) {
                let (array, subscripts) = element(reference.subscripts().unwrap_or_default());
                (reference.array, reference.elements) = (array, Elements::Exact(subscripts));
            }
        }
        accesses
            .chunk_by(|a, b| a.statement == b.statement)
            .try_for_each(|run| self.describe(run[0].statement))
    }

    /// Returns the number that it removed.
    pub(super) fn remove_statements(
        &mut self,
        is_removed: impl Fn(&Scop, StatementId) -> bool,
    ) -> u32 {
        let removed: Vec<StatementId> =
            self.model.statement_ids().filter(|&id| is_removed(self, id)).collect();
        for id in removed.iter().rev() {
            self.model.statements.remove(id.0);
            self.bodies.remove(id.0);
        }
        self.describe_order();
        removed.len() as u32
    }

    pub(super) fn unused_name(&self, hint: &str, others: &[String]) -> String {
        let arrays = self.model.arrays.iter().map(|array| array.name.clone());
        let taken: Vec<String> = arrays
            .chain(self.model.parameters.iter().map(|name| name.to_string()))
            .chain(others.iter().cloned())
            .collect();
        Names::default().unused(hint, &taken)
    }

    pub(super) fn add_temporary(&mut self, like: ArrayId, dimensions: usize) -> ArrayId {
        let name = self.unused_name(&format!("{}_own", self.model[like].name), &[]);
        let element = self.model[like].element;
        self.model.arrays.push(Array {
            name,
            element,
            extents: vec![None; dimensions],
            live_out: false,
            temporary: true,
            renewed_in: Vec::new(),
        });
        self.storage.push(Storage {
            object: None,
            copy_of: Some(like),
            axes: Vec::new(),
            declared_in: None,
            is_spared: false,
            ..self.storage[like.0].clone()
        });
        ArrayId(self.storage.len() - 1)
    }

    fn unused_statement_name(&self) -> String {
        let names = self.model.statements.iter().map(|statement| statement.name());
        let names = names.chain(self.surroundings.labels.iter().map(String::as_str));
        let numbers = names.filter_map(|name| name.strip_prefix('S')?.parse::<u32>().ok());
        let next = numbers.max().map_or(0, |last| u64::from(last) + 1);
        let mut candidates = (next..).map(|number| format!("S{number}"));
        let is_free = |name: &String| self.model.statements.iter().all(|it| it.name() != name);
        candidates.find(is_free).unwrap_or_default()
    }

    /// Adds a copy of a statement after it, for some of its instances.
    pub(super) fn add_twin(&mut self, id: StatementId, instances: &Set) -> Result<()> {
        let domain =
            instances.with_tuple(self.model[id].tuple().with_name(&self.unused_statement_name()));
        self.model
            .statements
            .insert(id.0 + 1, model::Statement { domain, ..self.model[id].clone() });
        self.bodies.insert(id.0 + 1, self.bodies[id.0].clone());
        self.describe(StatementId(id.0 + 1))
    }

    /// Adds a statement that runs after each instance of another.
    pub(super) fn add_sequel(&mut self, id: StatementId, code: Code) -> Result<()> {
        self.add_twin(id, &self.model[id].domain.clone())?;
        let sequel = StatementId(id.0 + 1);
        *self.code_mut(sequel) = code;
        self.describe(sequel)
    }

    pub(super) fn add_copy(&mut self, copy: Copy) -> Result<()> {
        let Copy { position, mut loops, domain, from, to, span } = copy;
        let mut iterators: Vec<String> =
            loops.iter().map(|id| self.loops[id.0].iterator.clone()).collect();
        while loops.len() < domain.tuple().len() {
            let iterator = self.unused_name(&format!("c{}", loops.len()), &iterators);
            iterators.push(iterator.clone());
            loops.push(LoopId(self.loops.len()));
            self.loops.push(ModelLoop { iterator, ..ModelLoop::at(span) });
        }
        let mut code = Code::default();
        let [from, to] = [from, to].map(|(array, subscripts)| {
            let storage = &self.storage[array.0];
            let address = Address::of(storage.object.clone().unwrap_or(Object::Result));
            code.memory(Reference {
                array,
                elements: Elements::Exact(subscripts),
                ..Reference::new(address, storage.element.clone(), span)
            })
        });
        code.statements.push(Statement::assign(to, Expr::load(from)));
        let domain = domain.with_tuple(Tuple::named(&self.unused_statement_name(), iterators));
        self.model.statements.insert(
            position,
            model::Statement {
                domain,
                loops,
                accesses: Vec::new(),
                work: Default::default(),
                is_border: false,
            },
        );
        self.bodies.insert(position, StatementBody { code, span });
        self.describe(StatementId(position))
    }
}
