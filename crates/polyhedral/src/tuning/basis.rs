//! Other loops that span the same nest, in the same order.

use scoplab_lean::LeanCollect;
use scoplab_presburger::{Aff, Result};

use super::Tuner;
use super::decision::DecisionKind;
use super::nest::Nest;
use super::search::Outcome;
use crate::cost::shape::{Motion, Stream, is_long};
use crate::tree::Member;

impl Tuner<'_> {
    /// For `out[x + s] += in[x] * weight[s]`, the scheduler finds the parallel loop `x + s` and
    /// keeps `x` inside it, whose bounds differ between lanes. The short loop `-s` replaces that.
    pub(super) fn with_short_offsets<'n>(&self, nest: &Nest<'n>) -> Result<Option<Nest<'n>>> {
        let [id] = nest.scope.statements[..] else { return Ok(None) };
        let (extents, mut loops) = (self.pricer.extents.dimensions(id), None);
        for (axis, outer) in nest.axes().flat_map(|axis| (0..axis).rev().map(move |it| (axis, it)))
        {
            let (row, outer) = (nest.loops[axis].of(id), &nest.loops[outer]);
            let offset = &row - outer.of(id);
            // No dependence crosses `outer`, so subtracting it changes no distance.
            if let [(window, _)] = offset.dimension_terms().collect::<Vec<_>>()[..]
                && !is_long(extents[window])
                && row.dimension_terms().all(|(input, _)| is_long(extents[input]))
                && nest.scope.live.is_coincident(outer)?
            {
                loops.get_or_insert_with(|| nest.loops.clone())[axis] =
                    Member::new(format!("{}_back", outer.name), [(id, offset)].into());
            }
        }
        loops.map(|loops| Nest::new(self, loops, nest.body, nest.scope)).transpose()
    }

    /// One loop for a short one and another, which together walk memory in order.
    pub(super) fn collapsed(&self, nest: &Nest) -> Result<Option<Outcome>> {
        let mut pairs = nest.axes().flat_map(|a| nest.axes().map(move |b| (a, b)));
        let found = pairs.find_map(|(a, b)| Some((a, b, self.dense_length(nest, a, b)?)));
        let Some((long, short, count)) = found else { return Ok(None) };
        let (outer, inner) = (&nest.loops[long], &nest.loops[short]);
        if !nest.scope.live.is_coincident(outer)? || !nest.scope.live.is_coincident(inner)? {
            return Ok(None);
        }
        let schedule = outer.schedule.iter().map(|(&id, row)| (id, row * count + inner.of(id)));
        let mut loops = nest.loops.clone();
        loops[long] = Member::new(format!("{}{}", outer.name, inner.name), schedule.lean_collect());
        loops[long].is_collapsed = true;
        loops.remove(short);
        let mut outcome = self.cheapest(&Nest::new(self, loops, nest.body, nest.scope)?)?;
        let action = format!("collapse {} and {}", outer.name, inner.name);
        let reason = "together they walk through memory in order";
        outcome
            .decisions
            .insert(0, DecisionKind::Collapse.on(&nest.scope.statements, action, reason));
        Ok(Some(outcome))
    }

    /// The iterations of `short`, if one of `long` moves every access past as many elements.
    fn dense_length(&self, nest: &Nest, long: usize, short: usize) -> Option<i64> {
        let count = nest.extent(short).bound().filter(|count| (2..8).contains(count))?;
        let is_iterator =
            |row: &Aff| row.last_dimension().is_some_and(|d| *row == Aff::dimension(d));
        let is_dense = |stream: &Stream| {
            let steps = [short, long].map(|axis| stream.step(self.model, axis));
            !stream.moves_along(&[short, long]) || steps == [Some(1), Some(count)]
        };
        let applies = nest.leads.len() == nest.scope.statements.len()
            && nest.leads.iter().all(|shape| shape.extents[short].bound() == Some(count))
            && [short, long]
                .iter()
                .all(|&axis| nest.loops[axis].schedule.values().all(is_iterator))
            && nest.streams().all(is_dense)
            && nest.streams().any(|stream| stream.motion[short] == Motion::Unit);
        applies.then_some(count)
    }
}
