//! Steps that give a variable a copy for each iteration of a source loop, which removes the anti
//! and output dependences that the loop carries on it. Loop generation then keeps only as many
//! copies as the schedule needs at one time.
//!
//! A value that is used after the loop is copied out by a statement of its own. A scalar that only
//! one statement uses hinders no loop, so expanding it means to cut that statement apart.

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::rc::Rc;

use scoplab_lean::LeanCollect;
use scoplab_polyhedral::dependences::{self, Analysis, Dataflow, DependenceKind, Dependences};
use scoplab_polyhedral::legality::{self, Breach, Violation, Witness};
use scoplab_polyhedral::model::{AccessId, AccessKind, Array, ArrayId, LoopId, Model, StatementId};
use scoplab_presburger::{Aff, Comparison, Map, MultiAff, Set, Tuple};

use crate::Stage;
use crate::fault::{Attempt, Fault, invalid};

/// What becomes of a loop that leaves a value for later code.
#[derive(Clone, Copy, PartialEq, Eq)]
enum LastValues {
    Refused,
    Copied,
}

/// The accesses to one array in a source loop.
struct Uses {
    array: ArrayId,
    accesses: BTreeSet<AccessId>,
    /// The number of loops around them that tell the copies apart.
    loops: usize,
    loop_name: String,
    /// The value-based dependences on the array, if the stage has others.
    exact: OnceCell<Rc<Dependences>>,
}

impl Uses {
    fn new(model: &Model, array: ArrayId, source_loop: LoopId) -> Option<Uses> {
        let depth = |id: AccessId| model[id.statement].loops.iter().position(|&l| l == source_loop);
        let inside =
            model.accesses().filter(|&(id, access)| access.array == array && depth(id).is_some());
        let accesses: BTreeSet<AccessId> = inside.map(|(id, _)| id).lean_collect();
        let first = *accesses.first()?;
        let loop_name = model[first.statement].tuple().dimension_name(depth(first)?)?.to_owned();
        Some(Uses { array, accesses, loops: depth(first)? + 1, loop_name, exact: OnceCell::new() })
    }

    /// The pairs of a dependence that do not lie within one iteration, if it has an end here.
    fn crossing(&self, dependence: &dependences::Dependence) -> Attempt<Option<Map>> {
        let relation = &dependence.relation;
        let ends = [dependence.source, dependence.sink].map(|end| self.accesses.contains(&end));
        let crossing = match ends {
            [false, false] => return Ok(None),
            [true, true] => {
                let sink = relation.domain_tuple().len();
                let tie = |pairs: Map, k| pairs.order_dimensions(k, Comparison::Equal, sink + k);
                relation.subtract(&(0..self.loops).fold(relation.clone(), tie))?
            }
            _ => relation.clone(),
        };
        Ok((!crossing.is_empty()?).then_some(crossing))
    }
}

impl Stage {
    pub(super) fn privatize(&mut self, variable: &str, loops: &[LoopId]) -> Attempt<()> {
        let array = self.array_named(variable);
        // A witness must speak of the statements that there are before the step.
        for uses in loops.iter().filter_map(|&id| Uses::new(&self.model, array?, id)) {
            if self.is_shared(&uses)? {
                self.require_no_entry(&uses)?;
            }
        }
        for (array, &source_loop) in array.into_iter().cycle().zip(loops) {
            self.privatize_with(array, source_loop, LastValues::Copied)?;
        }
        self.expand_locals(variable, |around| around.iter().any(|id| loops.contains(id)))
    }

    /// Each use gets copies in the deepest loop in which it can, and by preference in one that it
    /// leaves no value behind in.
    pub(super) fn expand(&mut self, variable: &str) -> Attempt<()> {
        let (arrays, mut outcome) = (self.model.arrays.len(), Ok(()));
        if let Some(array) = self.array_named(variable) {
            let users = self.model.accesses().filter(|(_, access)| access.array == array);
            let around =
                users.flat_map(|(id, _)| self.model[id.statement].loops.iter().enumerate());
            let loops: BTreeSet<_> = around.map(|(depth, &id)| (Reverse(depth), id)).lean_collect();
            for last_values in [LastValues::Refused, LastValues::Copied] {
                for &(_, source_loop) in &loops {
                    let mut private = self.clone();
                    outcome = private.privatize_with(array, source_loop, last_values);
                    if outcome.is_ok() {
                        *self = private;
                    }
                }
            }
        }
        self.expand_locals(variable, |around| !around.is_empty())?;
        if self.model.arrays.len() > arrays { Ok(()) } else { outcome }
    }

    pub(crate) fn privatize_in(&mut self, array: ArrayId, source_loop: LoopId) -> Attempt<()> {
        self.privatize_with(array, source_loop, LastValues::Refused)
    }

    fn array_named(&self, name: &str) -> Option<ArrayId> {
        self.model.array_ids().find(|&id| self.model[id].name == name)
    }

    /// Where a variable is private to a statement, all that is left to do is to cut that apart.
    fn expand_locals(
        &mut self,
        variable: &str,
        is_chosen: impl Fn(&[LoopId]) -> bool,
    ) -> Attempt<()> {
        for id in self.model.statement_ids().rev() {
            if is_chosen(&self.model[id].loops) && self.locals(id).iter().any(|it| it == variable) {
                self.cut_statement(id, variable)?;
            }
        }
        Ok(())
    }

    fn cut_statement(&mut self, statement: StatementId, variable: &str) -> Attempt<()> {
        let Some(code) = &self.code else { return Ok(()) };
        self.refine(statement, code.cut(&self.model, statement, variable)?);
        self.update_dependences()
    }

    /// Nothing changes where the iterations share no element of the array anyway.
    fn privatize_with(
        &mut self,
        array: ArrayId,
        source_loop: LoopId,
        last_values: LastValues,
    ) -> Attempt<()> {
        let uses_in = |model: &Model| Uses::new(model, array, source_loop);
        let Some(uses) = uses_in(&self.model) else { return Ok(()) };
        if !self.is_shared(&uses)? {
            return Ok(());
        }
        self.require_no_entry(&uses)?;
        if last_values == LastValues::Refused || self.code.is_none() {
            self.require_no_exit(&uses)?;
        }
        let users = BTreeSet::from_iter(uses.accesses.iter().map(|id| id.statement));
        if let (Some(&only), 1) = (users.first(), users.len())
            && self.model[array].extents.is_empty()
        {
            self.cut_statement(only, &self.model[array].name.clone())?;
        }
        let copies = match uses_in(&self.model) {
            None => return Ok(()),
            Some(_) if last_values == LastValues::Refused => Vec::new(),
            Some(uses) => self.add_copies(&uses)?,
        };
        let Some(mut uses) = uses_in(&self.model) else { return Ok(()) };
        uses.accesses.retain(|&id| {
            !self.model[id].is_write()
                || !copies.iter().any(|it| it == self.model[id.statement].name())
        });
        let changed = [array, ArrayId(self.model.arrays.len())];
        self.model = Rc::new(with_copies(&self.model, &uses));
        if !copies.is_empty() {
            return self.update_dependences();
        }
        self.set_dependences(self.dependences.after_redirecting(&self.model, &changed)?)
    }

    fn update_dependences(&mut self) -> Attempt<()> {
        let options = dependences::Options {
            analysis: self.dependences.analysis,
            commute: self.dependences.commute,
            ..Default::default()
        };
        self.set_dependences(Dependences::compute(&self.model, &options)?)
    }

    fn set_dependences(&mut self, dependences: Dependences) -> Attempt<()> {
        self.dependences = Rc::new(dependences);
        if !self.is_legal() {
            self.broken =
                legality::breaches(&self.model, &self.dependences, &self.nest.to_tree()?)?;
        }
        Ok(())
    }

    fn is_shared(&self, uses: &Uses) -> Attempt<bool> {
        for (_, dependence) in self.dependences.iter() {
            let is_inside =
                [dependence.source, dependence.sink].iter().all(|end| uses.accesses.contains(end));
            if is_inside && uses.crossing(dependence)?.is_some() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Those on the array, at least.
    fn value_based(&self, uses: &Uses) -> Attempt<Rc<Dependences>> {
        if self.dependences.analysis == Analysis::Value {
            return Ok(self.dependences.clone());
        }
        if let Some(known) = uses.exact.get() {
            return Ok(known.clone());
        }
        let found =
            Dependences::on_arrays(&self.model, &Default::default(), &|it| it == uses.array)?;
        Ok(uses.exact.get_or_init(|| Rc::new(found)).clone())
    }

    /// Fails if a value flows across the border of an iteration, to a read inside or outside the loop.
    fn forbid_flow(&self, uses: &Uses, to_inside: bool) -> Attempt<()> {
        let exact = self.value_based(uses)?;
        for (id, flow) in exact.iter().filter(|(_, found)| found.kind == DependenceKind::Flow) {
            if uses.accesses.contains(&flow.sink) == to_inside
                && let Some(pairs) = uses.crossing(flow)?
                && let Some(witness) = Witness::smallest(&self.model, &exact, id, &pairs)?
            {
                let breach = Breach::Private(uses.loop_name.clone());
                return Err(Fault::Illegal(Box::new(Violation { breach, witness: Some(witness) })));
            }
        }
        Ok(())
    }

    /// An iteration may read only what it has written itself.
    fn require_no_entry(&self, uses: &Uses) -> Attempt<()> {
        self.forbid_flow(uses, true)?;
        let (dataflow, name) = (Dataflow::new(&self.model)?, &self.model[uses.array].name);
        for &id in &uses.accesses {
            if self.model[id].subscripts.is_none() {
                return invalid(format!("a subscript of {name} is not affine"));
            }
            if !self.model[id].is_write() && !dataflow.last_writes(id)?.unmatched.is_empty()? {
                return invalid(format!(
                    "the loop may read a value that {name} had before the SCoP"
                ));
            }
        }
        Ok(())
    }

    fn require_no_exit(&self, uses: &Uses) -> Attempt<()> {
        self.forbid_flow(uses, false)?;
        if self.last_values(uses)?.is_empty() {
            return Ok(());
        }
        let name = &self.model[uses.array].name;
        invalid(format!("what the loop leaves in {name} may be read after the SCoP"))
    }

    /// For each write, the instances whose value may be read after the loop.
    fn last_values(&self, uses: &Uses) -> Attempt<Vec<(AccessId, Set)>> {
        let (exact, dataflow) = (self.value_based(uses)?, Dataflow::new(&self.model)?);
        let mut found = Vec::new();
        for &write in uses.accesses.iter().filter(|&&id| self.model[id].is_write()) {
            let mut instances = match self.model[uses.array].live_out {
                true => dataflow.next_writes(write)?.unmatched,
                false => Set::empty(self.model[write.statement].tuple().clone()),
            };
            for (_, flow) in exact.iter().filter(|(_, it)| it.kind == DependenceKind::Flow) {
                if flow.source == write && !uses.accesses.contains(&flow.sink) {
                    instances = instances.union(&flow.relation.domain())?;
                }
            }
            if !instances.is_empty()? {
                found.push((write, instances.coalesce()?));
            }
        }
        Ok(found)
    }

    /// Adds the statements that will copy the last values out, and gives their names.
    fn add_copies(&mut self, uses: &Uses) -> Attempt<Vec<String>> {
        let mut names = Vec::new();
        for (write, instances) in self.last_values(uses)?.into_iter().rev() {
            let Some(code) = &self.code else { break };
            if self.model[write].kind != AccessKind::MustWrite {
                let name = &self.model[uses.array].name;
                return invalid(format!(
                    "{name} is used after the loop, and only the data tell which iteration writes it last"
                ));
            }
            self.refine(write.statement, code.with_copy(&self.model, write, &instances)?);
            names.push(self.model.statements[write.statement.0 + 1].name().to_owned());
        }
        Ok(names)
    }
}

fn with_copies(model: &Model, uses: &Uses) -> Model {
    let mut model = model.clone();
    let original = &model[uses.array];
    let mut name = format!("{}_private", original.name);
    while model.arrays.iter().any(|array| array.name == name) {
        name.push('_');
    }
    let extents = vec![None; uses.loops + original.extents.len()];
    let elements = Tuple::anonymous(extents.len()).with_name(&name);
    let copies = Array {
        name,
        extents,
        live_out: false,
        temporary: true,
        renewed_in: Vec::new(),
        ..original.clone()
    };
    let array = ArrayId(model.arrays.len());
    model.arrays.push(copies);
    for &id in &uses.accesses {
        let instances = model[id.statement].tuple().clone();
        let access = &mut model[id.statement].accesses[id.position];
        let own = access.subscripts.iter().flatten().cloned();
        let subscripts: Vec<Aff> = (0..uses.loops).map(Aff::dimension).chain(own).collect();
        let relation = MultiAff::new(instances, elements.clone(), subscripts.clone()).to_map();
        (access.array, access.relation, access.subscripts) = (array, relation, Some(subscripts));
    }
    model
}
