//! Makes a model follow the accesses that a file has changed.

use scoplab_polyhedral::dependences::Dataflow;
use scoplab_polyhedral::model::{AccessId, Array, ArrayId, Model};
use scoplab_presburger::{Aff, Constraint, Map, MultiAff, Result, Set, Tuple};

use crate::Subject;
use crate::document::{Attempt, Document, Text};

/// An access of the model, and the relation that the file gives it instead, in the model's names.
pub(crate) struct Change<'a> {
    pub access: AccessId,
    pub relation: Map,
    pub text: &'a Text,
}

/// Whether an access touches these elements, whatever their array's name.
pub(crate) fn touches(model: &Model, access: AccessId, ours: &Map, theirs: &Map) -> Result<bool> {
    if ours.range_tuple().len() != theirs.range_tuple().len() {
        return Ok(false);
    }
    let instances = model[access.statement].domain.intersect_params(&model.context)?;
    let theirs = theirs.with_range_tuple(ours.range_tuple().clone());
    ours.intersect_domain(&instances)?.is_equal(&theirs.intersect_domain(&instances)?)
}

pub(crate) fn array_named(model: &Model, name: &str) -> Option<ArrayId> {
    model.array_ids().find(|&id| model[id].name == name)
}

pub(crate) struct Redirection<'a> {
    pub subject: &'a Subject<'a>,
    pub document: &'a Document,
}

impl Redirection<'_> {
    /// The model with the changes, and with a temporary for each array that the file adds.
    pub fn changed_model(&self, changes: &[Change]) -> Attempt<Model> {
        let mut model = self.subject.model.clone();
        for change in changes {
            let array = self.target(&mut model, change)?;
            let subscripts = self.subscripts(&model, array, change)?;
            let elements = Tuple::anonymous(subscripts.len()).with_name(&model[array].name);
            let statement = &mut model[change.access.statement];
            let relation =
                MultiAff::new(statement.tuple().clone(), elements, subscripts.clone()).to_map();
            statement.accesses.iter_mut().for_each(|access| access.reduction = None);
            let access = &mut statement.accesses[change.access.position];
            (access.array, access.relation, access.subscripts) =
                (array, relation, Some(subscripts));
            if !change.text.blame(self.stays_inside(&model, change.access))? {
                return change.text.fault(format!(
                    "this may reach outside the known part of {}",
                    model[array].name
                ));
            }
        }
        for change in changes.iter().filter(|change| !model[change.access].is_write()) {
            let array = &model[model[change.access].array];
            let is_written_first =
                || Dataflow::new(&model)?.last_writes(change.access)?.unmatched.is_empty();
            if array.temporary && !change.text.blame(is_written_first())? {
                return change.text.fault(format!(
                    "this may read an element of {} that nothing has written",
                    array.name
                ));
            }
        }
        Ok(model)
    }

    fn target(&self, model: &mut Model, change: &Change) -> Attempt<ArrayId> {
        let source = self.subject.model;
        let (old, name) =
            (&source[change.access], change.relation.range_tuple().name().unwrap_or_default());
        let element_type = &self.subject.element_types[old.array.0];
        if old.subscripts.is_none() {
            return change
                .text
                .fault("an access whose subscripts are not affine cannot be changed");
        }
        if let Some(array) = array_named(source, name) {
            let is_written =
                source.accesses().any(|(_, other)| other.array == array && other.is_write());
            if self.subject.element_types[array.0] != *element_type {
                return change
                    .text
                    .fault(format!("the elements of {name} are not of type {element_type}"));
            }
            if old.is_write() && !is_written {
                return change
                    .text
                    .fault(format!("a write cannot go to {name}, which the source only reads"));
            }
            return Ok(array);
        }
        let Some(entry) = self.document.arrays.iter().find(|entry| entry.name.value == name) else {
            return change
                .text
                .fault(format!("the array {name} is neither in the source nor in `arrays`"));
        };
        let element = source[old.array].element;
        let llvm_type = format!("i{}", element.bytes * 8);
        if entry.element_type.value != *element_type
            && (element.is_float || entry.element_type.value != llvm_type)
        {
            return entry
                .element_type
                .fault(format!("an access of type {element_type} goes to this array"));
        }
        if let Some(added) = array_named(model, name) {
            let first_user = model.accesses().find(|(_, access)| access.array == added);
            let first_type =
                first_user.map(|(id, _)| &self.subject.element_types[source[id].array.0]);
            return match first_type.is_none_or(|first| first == element_type) {
                true => Ok(added),
                false => change.text.fault(format!("accesses of different types go to {name}")),
            };
        }
        let extents = entry.sizes.iter().map(|size| extent(model, size)).collect::<Attempt<_>>()?;
        model.arrays.push(Array {
            name: name.to_owned(),
            element,
            extents,
            live_out: false,
            temporary: true,
            renewed_in: Vec::new(),
        });
        Ok(ArrayId(model.arrays.len() - 1))
    }

    fn subscripts(&self, model: &Model, array: ArrayId, change: &Change) -> Attempt<Vec<Aff>> {
        let domain = &model[change.access.statement].domain;
        let formula = || {
            if !change.relation.is_single_valued()? {
                return Ok(None);
            }
            for (instances, function) in change.relation.to_function()?.coalesce()?.pieces() {
                if domain.is_subset(instances)? {
                    return Ok(Some(function.outputs().to_vec()));
                }
            }
            Ok(None)
        };
        let Some(subscripts) = change.text.blame(formula())? else {
            return change
                .text
                .fault("a changed access needs one formula for all instances of its statement");
        };
        let rank = model[array].extents.len();
        match subscripts.len() == rank {
            true => Ok(subscripts),
            false => change.text.fault(format!("{} has {rank} dimensions", model[array].name)),
        }
    }

    /// Where an extent is unknown, only what lies between the source's own accesses surely exists.
    fn stays_inside(&self, model: &Model, id: AccessId) -> Result<bool> {
        let touched = |model: &Model, id: AccessId| {
            let elements = model[id.statement]
                .domain
                .intersect_params(&model.context)?
                .apply(&model[id].relation)?;
            Ok(elements.with_tuple(Tuple::anonymous(elements.tuple().len())))
        };
        let (elements, array) = (touched(model, id)?, &model[model[id].array]);
        let mut known = Set::empty(elements.tuple().clone());
        for (other, _) in self.subject.model.accesses().filter(|(_, a)| a.array == model[id].array)
        {
            known = known.union(&touched(self.subject.model, other)?)?;
        }
        for (dimension, extent) in array.extents.iter().enumerate() {
            let alone = |set: &Set| {
                set.project_out(dimension + 1..array.extents.len()).project_out(0..dimension)
            };
            let (values, subscript) = (alone(&elements), Aff::dimension(0));
            let allowed = match extent {
                Some(extent) => {
                    let bounds = [
                        Constraint::non_negative(subscript.clone()),
                        Constraint::less(&subscript, extent),
                    ];
                    Set::from_constraints(values.tuple().clone(), bounds).union(&alone(&known))?
                }
                None if array.temporary => continue,
                None => between(&alone(&known))?,
            };
            if !values.is_subset(&allowed)? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

/// The values from the least to the greatest of a set of one dimension.
fn between(values: &Set) -> Result<Set> {
    let order = Map::lex_order(values.tuple().clone(), scoplab_presburger::Comparison::LessEqual);
    values.apply(&order)?.intersect(&values.apply(&order.inverse())?)
}

/// `*`, or an affine expression of the parameters, which may have LLVM's `%` before them.
fn extent(model: &Model, size: &Text) -> Attempt<Option<Aff>> {
    if size.value == "*" {
        return Ok(None);
    }
    let text =
        format!("[{}] -> {{ [({})] }}", model.parameters.join(", "), size.value.replace('%', ""));
    match text.parse::<Aff>() {
        Ok(extent)
            if extent.last_dimension().is_none()
                && extent.as_constant().is_none_or(|n| n.is_positive()) =>
        {
            Ok(Some(extent))
        }
        _ => size.fault(
            "a size must be `*`, a positive number or an affine expression of the parameters",
        ),
    }
}
