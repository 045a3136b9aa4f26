//! How the parameters and iterators of a file stand for those of the model. Statements correspond by
//! position, and a correspondence holds if it makes the domains equal.

use scoplab_polyhedral::model::{Model, StatementId};
use scoplab_polyhedral::openmp::iterators_of_rounds;
use scoplab_presburger::{
    Aff, Constraint, Kind, Map, MultiAff, Name, Relation, Result, Set, Tuple,
};

use crate::Subject;
use crate::document::{Attempt, Document, Fault, Text};

/// Polly's domains have extra cases where an `int` wraps around, far beyond this.
const ORDINARY: i64 = 1 << 24;
/// Any of Polly's contexts admits these values, as `char` does.
const SMALL: i64 = 127;
const MOST_ASSIGNMENTS: usize = 720;

pub(crate) struct Correspondence {
    /// The file has the statement names of the model, and so all its other names too.
    pub is_ours: bool,
    /// Each parameter of the file that has another name in the model.
    renamed: Vec<(Name, Name)>,
    /// For each statement, from the file's iterators to the model's.
    iterators: Vec<MultiAff>,
    tuples: Vec<Tuple>,
}

/// All that hold; there are several where parameters without names bound like loops.
pub(crate) fn correspondences(
    subject: &Subject,
    document: &Document,
) -> Attempt<Vec<Correspondence>> {
    let model = subject.model;
    let (ours, theirs) = (model.statements.len(), document.statements.len());
    if ours != theirs {
        return document
            .context
            .fault(format!("the file has {theirs} statements, but the SCoP has {ours}"));
    }
    let context: Set = document.context.notation()?;
    if !context.tuple().is_none() {
        return document
            .context
            .fault("the context must be a set of parameters, as in `[n] -> { : }`");
    }
    let domains = document.statements.iter().map(|statement| statement.domain.notation());
    let domains: Vec<Set> = domains.collect::<Attempt<_>>()?;
    let names = document.statements.iter().map(|statement| &statement.name.value);
    let is_ours = names.zip(&model.statements).all(|(name, statement)| name == statement.name());
    let as_written = model.statements.iter().map(|s| MultiAff::identity(s.tuple().clone()));
    let in_rounds = model.statements.iter().map(|s| iterators_of_rounds(s, subject.loops));
    let countings =
        [in_rounds.collect::<Option<Vec<_>>>().filter(|_| !is_ours), Some(as_written.collect())];
    let strangers =
        context.parameters().iter().filter(|name| !is_ours && !model.parameters.contains(name));
    let unclaimed = model.parameters.iter().filter(|name| !context.parameters().contains(name));
    let assignments =
        assignments(&Vec::from_iter(strangers.cloned()), &Vec::from_iter(unclaimed.cloned()));

    let (mut found, mut nearest) = (Vec::new(), None::<(usize, Fault)>);
    for iterators in countings.into_iter().flatten() {
        for renamed in assignments.iter().cloned() {
            let tuples = domains.iter().map(|domain| domain.tuple().clone()).collect();
            let candidate =
                Correspondence { is_ours, renamed, iterators: iterators.clone(), tuples };
            match candidate.check(model, document, &context, &domains) {
                Ok(()) => found.push(candidate),
                Err(miss) => nearest = nearest.filter(|known| known.0 >= miss.0).or(Some(miss)),
            }
        }
    }
    match nearest {
        Some((_, fault)) if found.is_empty() => Err(fault),
        _ => Ok(found),
    }
}

/// The ways to give different names to as many of the strangers as there are names, in order first.
fn assignments(strangers: &[Name], names: &[Name]) -> Vec<Vec<(Name, Name)>> {
    let mut partial: Vec<Vec<(Name, Name)>> = vec![Vec::new()];
    for stranger in strangers.iter().take(names.len()) {
        let extend = |given: &Vec<(Name, Name)>| {
            let free = names.iter().filter(|name| given.iter().all(|(_, taken)| taken != *name));
            free.map(|name| [&given[..], &[(stranger.clone(), name.clone())]].concat())
                .collect::<Vec<_>>()
        };
        partial = partial.iter().flat_map(extend).take(MOST_ASSIGNMENTS).collect();
    }
    partial
}

fn within(model: &Model, least: i64, greatest: i64) -> Result<Set> {
    let bounds = model.parameters.iter().map(|name| Aff::parameter(name));
    let bounds =
        bounds.flat_map(|value| [&value - least, -value + greatest]).map(Constraint::non_negative);
    model.context.intersect(&Set::from_constraints(Tuple::none(), bounds))
}

impl Correspondence {
    /// A fault comes with the number of statements that did correspond.
    fn check(
        &self,
        model: &Model,
        document: &Document,
        context: &Set,
        domains: &[Set],
    ) -> Result<(), (usize, Fault)> {
        for (id, (statement, domain)) in
            model.statement_ids().zip(document.statements.iter().zip(domains))
        {
            self.check_domain(model, id, domain, &statement.domain)
                .map_err(|fault| (id.0, fault))?;
        }
        self.check_context(model, context, &document.context)
            .map_err(|fault| (domains.len(), fault))
    }

    fn check_domain(
        &self,
        model: &Model,
        id: StatementId,
        domain: &Set,
        text: &Text,
    ) -> Attempt<()> {
        let is_equal = || {
            let ours = model[id]
                .domain
                .preimage(&self.iterators[id.0])?
                .with_tuple(domain.tuple().clone());
            // Polly knows the test that skips an empty loop only if it lies inside its region.
            let compared = match self.is_ours {
                true => model.context.clone(),
                false => within(model, -ORDINARY, ORDINARY)?.intersect(&ours.params())?,
            };
            ours.intersect_params(&compared)?
                .is_equal(&self.in_our_names(domain).intersect_params(&compared)?)
        };
        if domain.tuple().len() == model[id].depth() && text.blame(is_equal())? {
            return Ok(());
        }
        let (name, ours) = (model[id].name(), &model[id].domain);
        text.fault(format!(
            "a changed domain cannot be imported: the source gives {name} the domain {ours}"
        ))
    }

    fn check_context(&self, model: &Model, context: &Set, text: &Text) -> Attempt<()> {
        let context = self.in_our_names(context);
        let is_unchanged = match self.is_ours {
            true => context.is_equal(&model.context),
            false => within(model, 1, SMALL).and_then(|small| {
                let strangers =
                    context.parameters().iter().filter(|p| !model.parameters.contains(p));
                small.is_subset(
                    &strangers.fold(context.clone(), |rest, p| rest.project_out_parameter(p)),
                )
            }),
        };
        match text.blame(is_unchanged)? {
            true => Ok(()),
            false => {
                text.fault("a changed context cannot be imported: the code must work for all sizes")
            }
        }
    }

    fn in_our_names<K: Kind>(&self, relation: &Relation<K>) -> Relation<K> {
        self.renamed
            .iter()
            .fold(relation.clone(), |all, (theirs, ours)| all.rename_parameter(theirs, ours))
    }

    /// A map from the file's instances of a statement as one from the model's.
    pub fn incoming(&self, model: &Model, id: StatementId, map: &Map, text: &Text) -> Attempt<Map> {
        if *map.domain_tuple() != self.tuples[id.0] {
            return text.fault(format!(
                "expected a map from {}, not from {}",
                self.tuples[id.0],
                map.domain_tuple()
            ));
        }
        let map = self.in_our_names(map).drop_unused_parameters();
        if let Some(name) = map.parameters().iter().find(|name| !model.parameters.contains(name)) {
            return text.fault(format!("the SCoP has no parameter {name}"));
        }
        let iterators = &self.iterators[id.0];
        let map = map.with_domain_tuple(iterators.domain_tuple().clone());
        if self.is_ours {
            return Ok(map.with_domain_tuple(model[id].tuple().clone()));
        }
        text.blame(map.apply_domain(&iterators.to_map()))
    }

    /// The inverse of [`Correspondence::incoming`].
    pub fn outgoing(&self, id: StatementId, map: &Map) -> Result<Map> {
        let map = map
            .preimage_domain(&self.iterators[id.0])?
            .with_domain_tuple(self.tuples[id.0].clone());
        Ok(self.renamed.iter().fold(map, |all, (theirs, ours)| all.rename_parameter(ours, theirs)))
    }
}
