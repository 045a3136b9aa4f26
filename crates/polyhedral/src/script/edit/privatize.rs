//! Steps that give a variable a copy for each iteration of a source loop, which removes the anti
//! and output dependences that the loop carries on it. Loop generation then keeps only as many
//! copies as the schedule needs at one time.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::rc::Rc;

use scoplab_presburger::{Aff, Comparison, Map, MultiAff, Tuple};

use crate::dependences::{self, Analysis, Dataflow, DependenceKind, Dependences};
use crate::legality::{Breach, Violation, Witness};
use crate::model::{AccessId, Array, ArrayId, LoopId, Model};
use crate::script::Stage;
use crate::script::fault::{Attempt, Fault, invalid};
use crate::script::nest::Path;

/// The accesses to one array in a source loop.
struct Uses {
    array: ArrayId,
    accesses: BTreeSet<AccessId>,
    /// The number of loops around them that tell the copies apart.
    loops: usize,
    loop_name: String,
}

impl Uses {
    fn new(model: &Model, array: ArrayId, source_loop: LoopId) -> Option<Uses> {
        let depth = |id: AccessId| model[id.statement].loops.iter().position(|&l| l == source_loop);
        let inside =
            model.accesses().filter(|&(id, access)| access.array == array && depth(id).is_some());
        let accesses: BTreeSet<AccessId> = inside.map(|(id, _)| id).collect();
        let first = *accesses.first()?;
        let loop_name = model[first.statement].tuple().dimension_name(depth(first)?)?.to_owned();
        Some(Uses { array, accesses, loops: depth(first)? + 1, loop_name })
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
    pub(super) fn privatize(&mut self, array: ArrayId, path: &Path) -> Attempt<()> {
        let member = self.nest.member(path);
        let Some(source_loop) = member.source_loop else {
            return invalid(format!("{} is not a loop of the source", member.name));
        };
        self.privatize_in(array, source_loop)
    }

    /// Each use gets copies in the deepest loop in which it can.
    pub(super) fn expand(&mut self, array: ArrayId) -> Attempt<()> {
        let users = self.model.accesses().filter(|(_, access)| access.array == array);
        let around = users.flat_map(|(id, _)| self.model[id.statement].loops.iter().enumerate());
        let loops: BTreeSet<_> = around.map(|(depth, &id)| (Reverse(depth), id)).collect();
        let (arrays, mut outcome) = (self.model.arrays.len(), Ok(()));
        for (_, source_loop) in loops {
            outcome = self.privatize_in(array, source_loop);
        }
        if self.model.arrays.len() > arrays { Ok(()) } else { outcome }
    }

    /// Nothing changes where the iterations share no cell of the array anyway.
    pub(crate) fn privatize_in(&mut self, array: ArrayId, source_loop: LoopId) -> Attempt<()> {
        let Some(uses) = Uses::new(&self.model, array, source_loop) else { return Ok(()) };
        let mut is_shared = false;
        for (_, dependence) in self.dependences.iter() {
            let is_inside =
                [dependence.source, dependence.sink].iter().all(|end| uses.accesses.contains(end));
            is_shared = is_shared || is_inside && uses.crossing(dependence)?.is_some();
        }
        if !is_shared {
            return Ok(());
        }
        self.require_own_values(&uses)?;
        let model = with_copies(&self.model, &uses);
        let options = dependences::Options {
            analysis: self.dependences.analysis,
            commute: self.dependences.commute,
            ..Default::default()
        };
        self.dependences = Rc::new(Dependences::compute(&model, &options)?);
        self.model = Rc::new(model);
        Ok(())
    }

    /// No value may enter an iteration or leave it.
    fn require_own_values(&self, uses: &Uses) -> Attempt<()> {
        let (model, name) = (&*self.model, &self.model[uses.array].name);
        let exact = match self.dependences.analysis {
            Analysis::Value => self.dependences.clone(),
            Analysis::Memory => Rc::new(Dependences::compute(model, &Default::default())?),
        };
        for (id, flow) in exact.iter().filter(|(_, found)| found.kind == DependenceKind::Flow) {
            if let Some(pairs) = uses.crossing(flow)?
                && let Some(witness) = Witness::smallest(model, &exact, id, &pairs)?
            {
                let breach = Breach::Private(uses.loop_name.clone());
                return Err(Fault::Illegal(Box::new(Violation { breach, witness: Some(witness) })));
            }
        }
        let dataflow = Dataflow::new(model)?;
        for &id in &uses.accesses {
            let access = &model[id];
            if access.subscripts.is_none() {
                return invalid(format!("a subscript of {name} is not affine"));
            }
            if !access.is_write() && !dataflow.last_writes(id)?.unmatched.is_empty()? {
                return invalid(format!(
                    "the loop may read a value that {name} had before the SCoP"
                ));
            }
            if access.is_write()
                && model[uses.array].live_out
                && !dataflow.next_writes(id)?.unmatched.is_empty()?
            {
                return invalid(format!(
                    "what the loop leaves in {name} may be read after the SCoP"
                ));
            }
        }
        Ok(())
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
    let cells = Tuple::anonymous(extents.len()).with_name(&name);
    let copies = Array { name, extents, live_out: false, temporary: true, ..original.clone() };
    let array = ArrayId(model.arrays.len());
    model.arrays.push(copies);
    for &id in &uses.accesses {
        let instances = model[id.statement].tuple().clone();
        let access = &mut model[id.statement].accesses[id.position];
        let own = access.subscripts.iter().flatten().cloned();
        let subscripts: Vec<Aff> = (0..uses.loops).map(Aff::dimension).chain(own).collect();
        let relation = MultiAff::new(instances, cells.clone(), subscripts.clone()).to_map();
        (access.array, access.relation, access.subscripts) = (array, relation, Some(subscripts));
    }
    model
}
