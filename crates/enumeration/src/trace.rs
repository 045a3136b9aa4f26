//! All instances of a model for one value of `n`, in the order of a tree.

use std::collections::BTreeMap;

use scoplab_polyhedral::model::{AccessId, ArrayId, Model, StatementId};
use scoplab_polyhedral::tree::{Execution, ScheduleTree};
use scoplab_presburger::{Aff, Point};

pub type Instance = (StatementId, Vec<i64>);

pub struct Trace {
    /// Each entry of a time tells whether its iterations may overlap.
    times: BTreeMap<Instance, Vec<(i64, bool)>>,
    n: i64,
}

/// One access of one instance.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Event {
    pub access: AccessId,
    pub iterators: Vec<i64>,
}

pub fn point(iterators: &[i64], n: i64) -> Point {
    Point::new(iterators.iter().copied()).with_parameter("n", n)
}

pub fn value(expression: &Aff, point: &Point) -> i64 {
    expression.evaluate(point).unwrap().to_i64().unwrap()
}

impl Event {
    pub fn instance(&self) -> Instance {
        (self.access.statement, self.iterators.clone())
    }
}

impl Trace {
    pub fn new(model: &Model, tree: &ScheduleTree, n: i64) -> Trace {
        let mut times = BTreeMap::new();
        for id in model.statement_ids() {
            for found in model[id].domain.fix_parameter("n", n).points().unwrap() {
                let iterators: Vec<i64> =
                    found.coordinates.iter().map(|x| x.to_i64().unwrap()).collect();
                let time = time_of(tree, id, &point(&iterators, n));
                times.insert((id, iterators), time);
            }
        }
        Trace { times, n }
    }

    pub fn in_order(&self) -> Vec<&Instance> {
        let mut instances: Vec<&Instance> = self.times.keys().collect();
        instances.sort_by_key(|&instance| &self.times[instance]);
        instances
    }

    /// Whether one instance has surely ended when the other starts.
    pub fn precedes(&self, first: &Instance, second: &Instance) -> bool {
        let mut entries = self.times[first].iter().zip(&self.times[second]);
        entries.find(|(a, b)| a != b).is_some_and(|(a, b)| a.0 < b.0 && !a.1)
    }

    /// For each element its accesses, in order.
    pub fn histories(&self, model: &Model) -> BTreeMap<(ArrayId, Vec<i64>), Vec<Event>> {
        let mut histories: BTreeMap<_, Vec<Event>> = BTreeMap::new();
        for (statement, iterators) in self.in_order() {
            let at = point(iterators, self.n);
            for (id, access) in model.accesses_of(*statement) {
                let element =
                    access.subscripts.iter().flatten().map(|subscript| value(subscript, &at));
                let event = Event { access: id, iterators: iterators.clone() };
                histories.entry((access.array, element.collect())).or_default().push(event);
            }
        }
        histories
    }

    /// The accesses of different instances to one element, at least one a write, the earlier first.
    pub fn conflicts(&self, model: &Model) -> Vec<(Event, Event)> {
        let mut conflicts = Vec::new();
        for history in self.histories(model).values() {
            for (position, first) in history.iter().enumerate() {
                let conflicts_with = |second: &&Event| {
                    (model[first.access].is_write() || model[second.access].is_write())
                        && first.instance() != second.instance()
                };
                let later = history[position..].iter().filter(conflicts_with);
                conflicts.extend(later.map(|second| (first.clone(), second.clone())));
            }
        }
        conflicts
    }

    /// The conflicts of the source whose order the tree does not keep.
    pub fn broken(model: &Model, tree: &ScheduleTree, n: i64) -> Vec<(Event, Event)> {
        let mut conflicts = Trace::new(model, &model.schedule, n).conflicts(model);
        let new = Trace::new(model, tree, n);
        conflicts.retain(|(first, second)| !new.precedes(&first.instance(), &second.instance()));
        conflicts
    }
}

fn time_of(mut tree: &ScheduleTree, statement: StatementId, at: &Point) -> Vec<(i64, bool)> {
    let mut time = Vec::new();
    loop {
        tree = match tree {
            ScheduleTree::Leaf => return time,
            ScheduleTree::Pack(pack) => &pack.child,
            ScheduleTree::Band(band) => {
                for member in &band.members {
                    // Lanes that read ahead are left to the machine, which runs them in lockstep.
                    let overlaps = member.coincident
                        || !member.reads_ahead
                            && matches!(
                                member.execution,
                                Execution::Threads | Execution::Vector { .. }
                            );
                    time.push((value(&member.of(statement), at), overlaps));
                }
                &band.child
            }
            ScheduleTree::Sequence(branches) => {
                let takes = |position: &usize| match branches[*position].filter.get(&statement) {
                    Some(Some(subset)) => subset.contains(at).unwrap(),
                    whole => whole.is_some(),
                };
                let taken: Vec<usize> = (0..branches.len()).filter(takes).collect();
                assert_eq!(taken.len(), 1, "{statement:?} at {at} takes one branch");
                time.push((taken[0] as i64, false));
                &branches[taken[0]].child
            }
        };
    }
}
