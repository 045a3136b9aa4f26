//! How a script names loops: `j` is every loop with that induction variable, `j@S1` those of them
//! around statement `S1`, and `j@2` the second.

use std::collections::BTreeMap;

use scoplab_polyhedral::model::{Model, StatementId};
use scoplab_polyhedral::tree::ScheduleTree;
use scoplab_presburger::Result;

use super::nest::{Nest, Path};

/// For each member of the tree, from the top and each before those inside it, the shortest name by
/// which a script means that loop alone.
pub fn loop_names(model: &Model, tree: &ScheduleTree) -> Result<Vec<String>> {
    let nest = Nest::from_tree(model, tree)?;
    let mut names = nest.names(model);
    Ok(nest.loops().iter().filter_map(|path| names.remove(path)).collect())
}

impl Nest {
    pub fn names(&self, model: &Model) -> BTreeMap<Path, String> {
        let mut namesakes: BTreeMap<&str, Vec<Path>> = BTreeMap::new();
        for path in self.loops() {
            namesakes.entry(&self.member(&path).name).or_default().push(path);
        }
        let mut names = BTreeMap::new();
        for (name, paths) in namesakes {
            let mut holders: BTreeMap<StatementId, usize> = BTreeMap::new();
            for &statement in paths.iter().flat_map(|path| self.member(path).schedule.keys()) {
                *holders.entry(statement).or_default() += 1;
            }
            for (index, path) in paths.iter().enumerate() {
                let own = self.member(path).schedule.keys().find(|id| holders[id] == 1);
                let unique = match own {
                    _ if paths.len() == 1 => name.to_owned(),
                    Some(&statement) => format!("{name}@{}", model[statement].name()),
                    None => format!("{name}@{}", index + 1),
                };
                names.insert(path.clone(), unique);
            }
        }
        names
    }

    pub fn name_of(&self, model: &Model, path: &[usize]) -> String {
        self.names(model).remove(path).unwrap_or_default()
    }

    /// The loops that a name stands for, each before those inside it.
    pub fn loops_named(&self, model: &Model, name: &str) -> Vec<Path> {
        let (induction, qualifier) =
            name.split_once('@').map_or((name, None), |(a, b)| (a, Some(b)));
        let all = self.loops();
        // An iterator that is also a variable of the model has a number after its name.
        let is_known = all.iter().any(|path| self.member(path).name == induction);
        let namesakes = all.into_iter().filter(|path| {
            let own = &self.member(path).name;
            let numbered = own.rsplit_once('_').filter(|(_, number)| number.parse::<u32>().is_ok());
            own == induction || !is_known && numbered.is_some_and(|(stem, _)| stem == induction)
        });
        let qualifies = |(index, path): &(usize, Path)| {
            qualifier.is_none_or(|qualifier| {
                qualifier.parse() == Ok(index + 1)
                    || self.member(path).schedule.keys().any(|&id| model[id].name() == qualifier)
            })
        };
        namesakes.enumerate().filter(qualifies).map(|(_, path)| path).collect()
    }
}

/// "a, b and c", or the first few of many.
pub(crate) fn listed<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> String {
    const MOST: usize = 12;
    let names: Vec<String> = names.into_iter().map(|name| name.as_ref().to_owned()).collect();
    match names.as_slice() {
        [] => "none".to_owned(),
        [only] => only.clone(),
        _ if names.len() > MOST => {
            format!("{} and {} more", names[..MOST].join(", "), names.len() - MOST)
        }
        [others @ .., last] => format!("{} and {last}", others.join(", ")),
    }
}
