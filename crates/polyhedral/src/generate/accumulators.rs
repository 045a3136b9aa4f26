//! Scalar replacement: an element that a perfect nest of loops keeps returning to is loaded before
//! the nest and stored after it, so that it can stay in a register.

use scoplab_lean::LeanSort;
use scoplab_presburger::{Aff, Constraint, Result};

use super::Generator;
use super::conflict::{Touch, same_element, touches};
use super::facts::{Facts, involves_from, truth};
use super::guards::{guarded, with_guards_outside};
use crate::ast::{BufferId, Expr, For, Location, Node, Storage};
use crate::model::ReductionOperator;
use crate::tree::Execution;

/// An element to keep in a scalar.
struct ArrayElement {
    location: Location,
    is_written: bool,
    /// Set where the lanes or threads of a loop all update it.
    reduction: Option<ReductionOperator>,
}

/// The scalars that stand for elements inside a nest, and the copies to and from them.
#[derive(Default)]
struct Scalars {
    buffers: Vec<BufferId>,
    loads: Vec<Node>,
    stores: Vec<Node>,
}

impl Scalars {
    fn around(self, nest: For) -> Vec<Node> {
        vec![Node::Local(self.buffers, [self.loads, vec![Node::For(nest)], self.stores].concat())]
    }
}

impl Generator<'_> {
    pub(super) fn keep_in_registers(
        &mut self,
        nodes: Vec<Node>,
        facts: &Facts,
    ) -> Result<Vec<Node>> {
        let mut result = Vec::new();
        for node in nodes {
            match node {
                Node::For(nest) => result.extend(self.promote_in(nest, facts)?),
                Node::If(condition, then, otherwise) => {
                    let known = match &condition.alternatives[..] {
                        [constraints] => facts.with(constraints),
                        _ => facts.clone(),
                    };
                    let then = self.keep_in_registers(then, &known)?;
                    result.push(Node::If(
                        condition,
                        then,
                        self.keep_in_registers(otherwise, facts)?,
                    ));
                }
                Node::Local(buffers, body) => {
                    result.push(Node::Local(buffers, self.keep_in_registers(body, facts)?));
                }
                other => result.push(other),
            }
        }
        Ok(result)
    }

    fn promote_in(&mut self, mut nest: For, facts: &Facts) -> Result<Vec<Node>> {
        let mut elements = Vec::new();
        let mut runs = Vec::new();
        if let Some(perfect) = PerfectNest::of(&nest) {
            elements = self.elements(&nest, &perfect, facts)?;
            runs = perfect.runs;
        }
        let scalars = self.scalars_for(elements, &mut nest);
        if matches!(nest.execution, Execution::Vector { .. }) && self.lanes_share_a_write(&nest)? {
            let reason = "its reduction cannot be split among lanes, since it is made under a \
                          condition or its element is also used otherwise";
            self.refuse_lanes(nest.member, reason);
            nest.execution = Execution::Sequential;
            nest.reductions.clear();
        }
        let inside = facts.with(&induction_bounds(&nest));
        nest.body = self.keep_in_registers(nest.body, &inside)?;
        if scalars.buffers.is_empty() {
            return Ok(with_guards_outside(nest));
        }
        Ok(guarded(facts.simplify(&runs)?, scalars.around(nest)))
    }

    /// Gives each thread of a loop a partial result of the scalars that the loop reduces.
    pub(super) fn with_partial_results(&mut self, mut nest: For) -> Vec<Node> {
        let (all, private) = (touches(self.model, &nest.body), declared_in(&nest.body));
        let mut locations: Vec<&Location> = all.iter().filter_map(|touch| touch.location).collect();
        locations.retain(|at| at.subscripts.is_empty() && !private.contains(&at.storage));
        locations.lean_sort();
        locations.dedup();
        let reduced = |location: &Location| {
            let own: Vec<&Touch> = all.iter().filter(|it| it.location == Some(location)).collect();
            let reduction = Some(self.reduction_of(&own)?);
            Some(ArrayElement { location: location.clone(), is_written: true, reduction })
        };
        let elements = locations.into_iter().filter_map(reduced).collect();
        self.scalars_for(elements, &mut nest).around(nest)
    }

    fn scalars_for(&mut self, elements: Vec<ArrayElement>, nest: &mut For) -> Scalars {
        let mut scalars = Scalars::default();
        for ArrayElement { location, is_written, reduction } in elements {
            let buffer = self.replace(nest, &location);
            let scalar = Location { storage: Storage::Buffer(buffer), subscripts: Vec::new() };
            scalars.loads.push(Node::Copy { from: location.clone(), to: scalar.clone() });
            scalars.stores.extend(is_written.then_some(Node::Copy { from: scalar, to: location }));
            nest.reductions.extend(reduction.map(|operator| (buffer, operator)));
            scalars.buffers.push(buffer);
        }
        scalars
    }

    fn replace(&mut self, nest: &mut For, element: &Location) -> BufferId {
        let array = match element.storage {
            Storage::Array(array) => array,
            Storage::Buffer(buffer) => self.loops.buffers[buffer.0].array,
        };
        let buffer =
            self.new_buffer(format!("{}_element", self.model[array].name), array, Vec::new());
        for node in &mut nest.body {
            node.for_each_mut(&mut |node| {
                for location in node.locations_mut().into_iter().filter(|at| **at == *element) {
                    *location =
                        Location { storage: Storage::Buffer(buffer), subscripts: Vec::new() };
                }
            });
        }
        buffer
    }

    /// The elements that are worth keeping, and that nothing else in the nest can touch.
    fn elements(
        &self,
        nest: &For,
        perfect: &PerfectNest,
        facts: &Facts,
    ) -> Result<Vec<ArrayElement>> {
        let all = touches(self.model, &nest.body);
        let inside = facts.with(&perfect.bounds);
        let private = declared_in(&nest.body);
        let is_vector = matches!(nest.execution, Execution::Vector { .. });
        let mut locations: Vec<&Location> = all.iter().filter_map(|touch| touch.location).collect();
        locations.retain(|at| !at.subscripts.iter().any(|aff| involves_from(aff, nest.dimension)));
        locations.retain(|at| !private.contains(&at.storage));
        locations.lean_sort();
        locations.dedup();
        let mut elements = Vec::new();
        for location in locations {
            let same_storage = all.iter().filter(|touch| touch.storage == location.storage);
            let (own, others): (Vec<&Touch>, Vec<&Touch>) =
                same_storage.partition(|touch| touch.location == Some(location));
            let is_written = own.iter().any(|touch| touch.is_write);
            let reduction = self.reduction_of(&own).filter(|_| is_vector);
            let is_worthwhile = match is_written {
                true if is_vector => reduction.is_some(),
                true => !location.subscripts.is_empty() && !perfect.has_parallel_loop,
                // The back end hoists reads of arrays that the nest does not write.
                false => is_vector && others.iter().any(|touch| touch.is_write),
            };
            if is_worthwhile
                && self.always_holds_a_value(&own)
                && stands_alone(location, is_written, &others, &inside)?
            {
                elements.push(ArrayElement { location: location.clone(), is_written, reduction });
            }
        }
        Ok(elements)
    }

    /// Whether every run of the body starts by reading the element, so that loading it is defined.
    fn always_holds_a_value(&self, own: &[&Touch]) -> bool {
        let is_certain = |touch: &Touch| touch.access.is_none_or(|id| !self.model[id].conditional);
        own.iter().take_while(|touch| !touch.is_write).any(|touch| is_certain(touch))
    }

    /// The operator, if all the accesses belong to reorderable reductions with the same one.
    fn reduction_of(&self, own: &[&Touch]) -> Option<ReductionOperator> {
        let reduction = |touch: &&Touch| self.model[touch.access?].reduction;
        let first = reduction(own.first()?).filter(|first| first.reorderable)?;
        own.iter().all(|touch| reduction(touch) == Some(first)).then_some(first.operator)
    }

    /// Whether a reduction that the lanes of a loop share was left in memory.
    fn lanes_share_a_write(&self, nest: &For) -> Result<bool> {
        let mut exempt = declared_in(&nest.body);
        exempt.extend(nest.reductions.iter().map(|(buffer, _)| Storage::Buffer(*buffer)));
        for touch in touches(self.model, &nest.body) {
            let is_update = touch.is_write
                && touch.access.is_some_and(|id| self.model[id].reduction.is_some())
                && !exempt.contains(&touch.storage);
            if is_update && touch.location.map_or(Ok(true), |at| repeats(at, nest.dimension))? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// Whether two iterations of a loop can reach the same element.
fn repeats(element: &Location, induction: usize) -> Result<bool> {
    let last =
        element.subscripts.iter().filter_map(Aff::last_dimension).fold(induction, usize::max);
    let later = Aff::dimension(last + 1);
    let again =
        element.subscripts.iter().map(|index| index.substitute_dimension(induction, &later));
    let mut both = same_element(&element.subscripts, &again.collect::<Vec<_>>());
    both.push(Constraint::less(&Aff::dimension(induction), &later));
    Ok(!Facts::new(both).is_impossible()?)
}

/// Whether no other access can disturb the element, or see that it is kept elsewhere.
fn stands_alone(
    element: &Location,
    is_written: bool,
    others: &[&Touch],
    inside: &Facts,
) -> Result<bool> {
    for other in others.iter().filter(|other| is_written || other.is_write) {
        let Some(location) = other.location else { return Ok(false) };
        let same = same_element(&element.subscripts, &location.subscripts);
        let plainly_differs = same.iter().any(|constraint| truth(constraint) == Some(false));
        if !plainly_differs && !inside.with(&same).is_impossible()? {
            return Ok(false);
        }
    }
    Ok(true)
}

fn declared_in(nodes: &[Node]) -> Vec<Storage> {
    let mut declared = Vec::new();
    for node in nodes {
        node.for_each(&mut |node| {
            if let Node::Local(buffers, _) = node {
                declared.extend(buffers.iter().map(|&buffer| Storage::Buffer(buffer)));
            }
        });
    }
    declared
}

/// Loops directly inside each other around straight-line code.
struct PerfectNest {
    /// What holds of their induction variables.
    bounds: Vec<Constraint>,
    /// Exactly when the code runs at least once, in terms of the induction variables outside.
    runs: Vec<Constraint>,
    has_parallel_loop: bool,
}

impl PerfectNest {
    fn of(outermost: &For) -> Option<PerfectNest> {
        let mut nest =
            PerfectNest { bounds: Vec::new(), runs: Vec::new(), has_parallel_loop: false };
        let mut current = outermost;
        loop {
            let (starts, ends) = (lower_bounds(&current.start)?, upper_bounds(&current.end)?);
            if starts.iter().chain(&ends).any(|bound| involves_from(bound, outermost.dimension)) {
                return None;
            }
            for start in &starts {
                nest.runs.extend(ends.iter().map(|end| Constraint::less(start, end)));
            }
            nest.bounds.extend(induction_bounds(current));
            nest.has_parallel_loop |=
                matches!(current.execution, Execution::Vector { .. } | Execution::Threads);
            match &current.body[..] {
                [Node::For(inner)] => current = inner,
                body => return is_straight(body).then_some(nest),
            }
        }
    }
}

fn is_straight(nodes: &[Node]) -> bool {
    nodes.iter().all(|node| match node {
        Node::Instance(_) | Node::Copy { .. } => true,
        Node::Local(_, body) => is_straight(body),
        Node::For(_) | Node::If(..) => false,
    })
}

/// The expressions whose maximum this is.
fn lower_bounds(start: &Expr) -> Option<Vec<&Aff>> {
    match start {
        Expr::Max(operands) => operands.iter().map(Expr::as_affine).collect(),
        _ => Some(vec![start.as_affine()?]),
    }
}

fn upper_bounds(end: &Expr) -> Option<Vec<&Aff>> {
    match end {
        Expr::Min(operands) => operands.iter().map(Expr::as_affine).collect(),
        _ => Some(vec![end.as_affine()?]),
    }
}

fn induction_bounds(counted: &For) -> Vec<Constraint> {
    let induction = Aff::dimension(counted.dimension);
    let starts = lower_bounds(&counted.start).into_iter().flatten();
    let ends = upper_bounds(&counted.end).into_iter().flatten();
    let from = starts.map(|start| Constraint::less_equal(start, &induction));
    from.chain(ends.map(|end| Constraint::less(&induction, end))).collect()
}
