//! Turns a filter that spreads each input over a window into one that gathers each output.
//!
//! For `out[x + s] += in[x] * weight[s]`, the scheduler finds the parallel loop `x + s` and keeps
//! `x` inside it, whose bounds differ between lanes. The loop `-s` gives the same order.

use scoplab_presburger::Result;

use super::shape::is_long;
use super::{Scope, Tuner};
use crate::tree::Member;

impl Tuner<'_> {
    pub(super) fn gathering(&self, mut loops: Vec<Member>, scope: &Scope) -> Result<Vec<Member>> {
        let [id] = scope.statements[..] else { return Ok(loops) };
        let extents = self.extents.dimensions(id);
        for position in 0..loops.len() {
            let row = loops[position].of(id);
            for output in 0..position {
                let offset = &row - loops[output].of(id);
                let [(window, _)] = offset.dimension_terms().collect::<Vec<_>>()[..] else {
                    continue;
                };
                // No dependence crosses `output`, so subtracting it changes no distance.
                if !is_long(extents[window])
                    && row.dimension_terms().all(|(input, _)| is_long(extents[input]))
                    && scope.live.is_coincident(&loops[output])?
                {
                    let name = format!("{}_back", loops[output].name);
                    loops[position] = Member::new(name, [(id, offset)].into());
                    break;
                }
            }
        }
        Ok(loops)
    }
}
