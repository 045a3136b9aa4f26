//! The steps that make sense at one loop, each tried.

use std::collections::BTreeSet;

use super::Stage;
use super::nest::{Path, child, parent};

#[derive(Clone, Debug)]
pub struct Offer {
    /// A line of a script.
    pub step: String,
    /// Why it is illegal, if it is.
    pub objection: Option<String>,
}

impl Stage {
    /// None unless the name stands for exactly one loop.
    pub fn offers(&self, loop_name: &str) -> Vec<Offer> {
        let [path] = &self.nest.loops_named(&self.model, loop_name)[..] else { return Vec::new() };
        let offer = |step: String| match self.apply(&step) {
            Ok(after) => {
                let is_idle = step.starts_with("privatize")
                    && after.model.arrays.len() == self.model.arrays.len();
                (!is_idle).then_some(Offer { step, objection: None })
            }
            Err(refusal) => {
                refusal.violation.map(|_| Offer { step, objection: Some(refusal.message) })
            }
        };
        [self.with_neighbours(path), self.alone(path)]
            .concat()
            .into_iter()
            .filter_map(offer)
            .collect()
    }

    fn with_neighbours(&self, path: &Path) -> Vec<String> {
        let names = self.nest.names(&self.model);
        let (name, (around, position)) = (&names[path], parent(path));
        let chain = self.nest.perfect_chain(path);
        let mut steps = Vec::new();
        if let Some(outer) = self.nest.loops_around(path).last().map(|outer| &names[outer]) {
            steps.push(format!("interchange {outer} {name}"));
            steps.push(format!("skew {name} by {outer}"));
        }
        steps.extend(chain[1..].iter().map(|inner| format!("interchange {name} {}", names[inner])));
        for length in 2..=chain.len().min(4) {
            let band: Vec<&str> = chain[..length].iter().map(|path| &*names[path]).collect();
            steps.push(format!("tile {} by 32", band.join(" ")));
        }
        if let Some(next) = names.get(&child(around, position + 1)) {
            steps.push(format!("fuse {name} {next}"));
        }
        steps
    }

    fn alone(&self, path: &Path) -> Vec<String> {
        let name = self.nest.name_of(&self.model, path);
        let forms = [
            ("distribute", ""),
            ("reverse", ""),
            ("vectorize", ""),
            ("parallelize", ""),
            ("strip-mine", " by 32"),
            ("unroll", " by 4"),
            ("unroll-and-jam", " by 4"),
            ("shift", " by 1"),
            ("peel", " first"),
            ("peel", " last"),
        ];
        let mut steps = forms.map(|(step, rest)| format!("{step} {name}{rest}")).to_vec();
        let statements = self.nest.node(path).statements();
        let accesses = statements.iter().flat_map(|&id| self.model.accesses_of(id));
        let mut for_arrays = BTreeSet::new();
        for (id, access) in accesses {
            let array = &self.model[access.array];
            if access.is_write()
                && (!array.live_out || array.extents.is_empty())
                && array.extents.len() < self.model[id.statement].depth()
            {
                for_arrays.insert(format!("privatize {} in {name}", array.name));
            }
            if !access.is_write()
                && array.extents.len() > 1
                && self.nest.member(path).tile_size.is_some()
            {
                for_arrays.insert(format!("pack {} in {name}", array.name));
            }
        }
        let locals = statements.iter().flat_map(|&id| self.locals(id));
        for_arrays.extend(locals.map(|local| format!("privatize {local} in {name}")));
        steps.extend(for_arrays);
        steps
    }
}
