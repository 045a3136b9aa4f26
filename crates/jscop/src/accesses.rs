//! Finds the accesses that a file has changed, and makes the model follow them.

use scoplab_polyhedral::dependences::Dataflow;
use scoplab_polyhedral::model::{AccessId, Array, ArrayId, Model, StatementId};
use scoplab_presburger::{Aff, Constraint, Map, MultiAff, Result, Set, Tuple};

use crate::Subject;
use crate::correspondence::Correspondence;
use crate::document::{self, Attempt, Document, Text};
use crate::export::{array_entry, constant_rows, flattened, in_clang_order, kind};

/// An access of the model, and the relation that the file gives it instead.
pub(crate) struct Change<'a> {
    access: AccessId,
    relation: Map,
    pub text: &'a Text,
}

pub(crate) struct Comparison<'a> {
    pub subject: &'a Subject<'a>,
    pub document: &'a Document,
    pub correspondence: &'a Correspondence,
}

impl<'a> Comparison<'a> {
    fn array_named(&self, name: &str) -> Option<ArrayId> {
        let model = self.subject.model;
        let name =
            name.strip_prefix("MemRef_").filter(|_| !self.correspondence.is_ours).unwrap_or(name);
        model.array_ids().find(|&id| model[id].name == name)
    }

    /// Polly numbers the arrays where the IR has no names.
    fn is_nameless(&self, name: &str) -> bool {
        let number = name.strip_prefix("MemRef").filter(|_| !self.correspondence.is_ours);
        number.is_some_and(|number| number.starts_with(|first: char| first.is_ascii_digit()))
    }

    pub fn changes(&self) -> Attempt<Vec<Change<'a>>> {
        for entry in self.document.arrays.iter().filter(|_| self.correspondence.is_ours) {
            let known = self.array_named(&entry.name.value);
            if known.is_some_and(|id| array_entry(self.subject, id) != *entry) {
                return entry
                    .name
                    .fault("the type and the sizes of an array of the source cannot be changed");
            }
        }
        let mut changes = Vec::new();
        for (id, statement) in self.subject.model.statement_ids().zip(&self.document.statements) {
            let mut theirs = Vec::new();
            for entry in &statement.accesses {
                let (relation, text) = (entry.relation.notation()?, &entry.relation);
                theirs.push((
                    entry,
                    self.correspondence.incoming(self.subject.model, id, &relation, text)?,
                ));
            }
            let pairs = match self.correspondence.is_ours {
                true => self.by_position(id, &statement.name, theirs)?,
                false => self.by_likeness(id, theirs)?,
            };
            changes.extend(pairs);
        }
        Ok(changes)
    }

    fn is_same(&self, access: AccessId, entry: &document::Access, relation: &Map) -> Attempt<bool> {
        let model = self.subject.model;
        let (name, rank) =
            (relation.range_tuple().name().unwrap_or_default(), relation.range_tuple().len());
        if entry.kind.value != kind(model, access)
            || self.array_named(name) != Some(model[access].array) && !self.is_nameless(name)
        {
            return Ok(false);
        }
        let compare = || {
            let flat =
                flattened(model, access)?.filter(|_| rank == 1 && !self.correspondence.is_ours);
            let ours = flat.unwrap_or_else(|| model[access].relation.clone());
            let instances = model[access.statement].domain.intersect_params(&model.context)?;
            Ok(ours.range_tuple().len() == rank && {
                let theirs = relation.with_range_tuple(ours.range_tuple().clone());
                ours.intersect_domain(&instances)?
                    .is_equal(&theirs.intersect_domain(&instances)?)?
            })
        };
        entry.relation.blame(compare())
    }

    fn by_position(
        &self,
        id: StatementId,
        name: &Text,
        theirs: Vec<(&'a document::Access, Map)>,
    ) -> Attempt<Vec<Change<'a>>> {
        let model = self.subject.model;
        let count = model[id].accesses.len();
        if theirs.len() != count {
            return name.fault(format!(
                "accesses cannot be added or removed: {} makes {count}",
                name.value
            ));
        }
        let mut changes = Vec::new();
        for ((access, _), (entry, relation)) in model.accesses_of(id).zip(theirs) {
            if entry.kind.value != kind(model, access) {
                return entry.kind.fault(format!(
                    "the kind of an access cannot be changed: this is a {}",
                    kind(model, access)
                ));
            }
            if !self.is_same(access, entry, &relation)? {
                changes.push(Change { access, relation, text: &entry.relation });
            }
        }
        Ok(changes)
    }

    /// Polly lists other scalars than we do, and may have merged equal reads. So each access that is
    /// like one of ours is unchanged, and only the rest pair up by position.
    fn by_likeness(
        &self,
        id: StatementId,
        theirs: Vec<(&'a document::Access, Map)>,
    ) -> Attempt<Vec<Change<'a>>> {
        let model = self.subject.model;
        let mut unmatched = in_clang_order(self.subject, id);
        let mut edited = Vec::new();
        let is_listed_alike =
            theirs.iter().filter(|(_, map)| !map.range_tuple().is_empty()).count()
                == unmatched
                    .iter()
                    .filter(|&&access| !model[model[access].array].extents.is_empty())
                    .count();
        for (entry, relation) in theirs {
            let mut twins = Vec::new();
            for &access in &unmatched {
                twins.extend(self.is_same(access, entry, &relation)?.then_some(access));
            }
            twins.truncate(if is_listed_alike { 1 } else { usize::MAX });
            unmatched.retain(|access| !twins.contains(access));
            let name = relation.range_tuple().name().unwrap_or_default();
            let is_listed = self.document.arrays.iter().any(|array| array.name.value == name);
            if twins.is_empty() && (is_listed || !relation.range_tuple().is_empty()) {
                edited.push((entry, relation));
            }
        }
        let mut changes = Vec::new();
        for (entry, relation) in edited {
            if self.is_nameless(relation.range_tuple().name().unwrap_or_default()) {
                return entry.relation.fault(
                    "this is no access of the source, and a changed one needs the names of arrays: \
                     export with -fno-discard-value-names and -polly-use-llvm-names",
                );
            }
            let is_alike = |access: &AccessId| kind(model, *access) == entry.kind.value;
            let in_array = |access: &AccessId| {
                is_alike(access) && !model[model[*access].array].extents.is_empty()
            };
            let position =
                unmatched.iter().position(in_array).or_else(|| unmatched.iter().position(is_alike));
            let Some(position) = position else {
                return entry.relation.fault(format!(
                    "{} has no access left that this could replace",
                    model[id].name()
                ));
            };
            changes.push(Change {
                access: unmatched.remove(position),
                relation,
                text: &entry.relation,
            });
        }
        Ok(changes)
    }

    /// The model with the changes, and with a temporary for each array that the file adds.
    pub fn changed_model(&self, changes: &[Change]) -> Attempt<Model> {
        let mut model = self.subject.model.clone();
        for change in changes {
            let array = self.target(&mut model, change)?;
            let subscripts = self.subscripts(&model, array, change)?;
            let cells = Tuple::anonymous(subscripts.len()).with_name(&model[array].name);
            let statement = &mut model[change.access.statement];
            let relation =
                MultiAff::new(statement.tuple().clone(), cells, subscripts.clone()).to_map();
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
        if let Some(array) = self.array_named(name) {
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
        if let Some(added) = model.array_ids().find(|&id| model[id].name == name) {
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
        match (&subscripts[..], constant_rows(model, array)) {
            _ if subscripts.len() == rank => Ok(subscripts),
            ([offset], Some(rows)) if !self.correspondence.is_ours => {
                Ok(unflattened(offset, &rows))
            }
            _ => change.text.fault(format!("{} has {rank} dimensions", model[array].name)),
        }
    }

    /// Where an extent is unknown, only what lies between the source's own accesses surely exists.
    fn stays_inside(&self, model: &Model, id: AccessId) -> Result<bool> {
        let touched = |model: &Model, id: AccessId| {
            let cells = model[id.statement]
                .domain
                .intersect_params(&model.context)?
                .apply(&model[id].relation)?;
            Ok(cells.with_tuple(Tuple::anonymous(cells.tuple().len())))
        };
        let (cells, array) = (touched(model, id)?, &model[model[id].array]);
        let mut known = Set::empty(cells.tuple().clone());
        for (other, _) in self.subject.model.accesses().filter(|(_, a)| a.array == model[id].array)
        {
            known = known.union(&touched(self.subject.model, other)?)?;
        }
        for (dimension, extent) in array.extents.iter().enumerate() {
            let alone = |set: &Set| {
                set.project_out(dimension + 1..array.extents.len()).project_out(0..dimension)
            };
            let (values, subscript) = (alone(&cells), Aff::dimension(0));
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

fn unflattened(offset: &Aff, rows: &[i64]) -> Vec<Aff> {
    let mut subscripts = vec![offset.clone()];
    for &row in rows.iter().rev() {
        let whole = subscripts.remove(0);
        subscripts.splice(0..0, [whole.floor_div(row), whole.modulo(row)]);
    }
    subscripts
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
