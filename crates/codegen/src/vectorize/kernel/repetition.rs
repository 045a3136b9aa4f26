//! Whether iterations may run a second time. The last vector then ends where the loop does and
//! overlaps the one before it, in place of narrower vectors and single iterations.

use rustc_hash::FxHashSet;

use super::dependences::{Relation, Site};
use super::{Check, Kernel, Role};
use crate::low::Value;

/// More would cost what the last vector saves.
const MOST_CHECKS: usize = 8;

impl Kernel {
    /// What tells at run time that no load reads what the same vector's iterations store.
    pub(super) fn checks_to_repeat(
        &mut self,
        sites: &[Site],
        inside: &FxHashSet<Value>,
    ) -> Option<Vec<Check>> {
        self.roles.iter().all(|role| matches!(role, Role::Induction)).then_some(())?;
        let others = std::mem::take(&mut self.checks);
        let loads = || sites.iter().filter(|site| !site.is_store && site.position.is_some());
        let are_checked = sites.iter().filter(|site| site.is_store).all(|store| {
            loads().all(|load| match self.relation(store, load) {
                Relation::Apart | Relation::Known { forward: None, backward: None } => true,
                Relation::Known { .. } => false,
                Relation::Ordered | Relation::Unknown => self.check(store, load, inside).is_ok(),
            })
        });
        let own = std::mem::replace(&mut self.checks, others);
        let parts = |check: &Check| matches!(check, Check::Distance { .. } | Check::Disjoint(..));
        (are_checked && own.len() <= MOST_CHECKS && own.iter().all(parts)).then_some(own)
    }

    pub fn may_repeat(&self) -> bool {
        self.repetition.is_some()
            && self.is_whole
            && !(self.may_stop() || self.restarts || self.repeated.notes.cold)
    }
}
