//! Makes one loop of two, where a short one runs through the channels of a pixel and another
//! through the pixels: together they walk memory in order, which neither does alone.

use scoplab_lean::LeanCollect;
use scoplab_presburger::{Aff, Result};

use super::decision::DecisionKind;
use super::nest::Nest;
use super::shape::{Motion, Stream};
use super::{Outcome, Tuner};
use crate::tree::Member;

impl Tuner<'_> {
    pub(super) fn collapsed(&self, nest: &Nest) -> Result<Option<Outcome>> {
        let mut pairs = nest.inductions().flat_map(|a| nest.inductions().map(move |b| (a, b)));
        let found = pairs.find_map(|(a, b)| Some((a, b, self.channels(nest, a, b)?)));
        let Some((pixel, channel, count)) = found else { return Ok(None) };
        let (pixels, channels) = (&nest.loops[pixel], &nest.loops[channel]);
        if !nest.scope.live.is_coincident(pixels)? || !nest.scope.live.is_coincident(channels)? {
            return Ok(None);
        }
        let schedule = pixels.schedule.iter().map(|(&id, row)| (id, row * count + channels.of(id)));
        let mut loops = nest.loops.clone();
        loops[pixel] =
            Member::new(format!("{}{}", pixels.name, channels.name), schedule.lean_collect());
        loops.remove(channel);
        let mut outcome = self.cheapest(&Nest::new(self, loops, nest.body, nest.scope)?)?;
        let action = format!("collapse {} and {}", pixels.name, channels.name);
        let reason = "together they walk through memory in order";
        outcome
            .decisions
            .insert(0, DecisionKind::Collapse.on(&nest.scope.statements, action, reason));
        Ok(Some(outcome))
    }

    /// The iterations of `channel`, if one iteration of `pixel` moves every access past as many
    /// elements.
    fn channels(&self, nest: &Nest, pixel: usize, channel: usize) -> Option<i64> {
        let count = nest.extent(channel).bound().filter(|count| (2..8).contains(count))?;
        let is_plain = |induction: usize| {
            let is_iterator =
                |row: &Aff| row.last_dimension().is_some_and(|d| *row == Aff::dimension(d));
            nest.loops[induction].schedule.values().all(is_iterator)
        };
        let is_dense = |stream: &Stream| match (stream.motion[pixel], stream.motion[channel]) {
            (Motion::Still, Motion::Still) => true,
            (_, Motion::Unit) => {
                stream.step(self.model, channel) == Some(1)
                    && stream.step(self.model, pixel) == Some(count)
            }
            _ => false,
        };
        let applies = nest.leads.len() == nest.scope.statements.len()
            && nest.leads.iter().all(|shape| shape.extents[channel].bound() == Some(count))
            && is_plain(pixel)
            && is_plain(channel)
            && nest.streams().all(is_dense)
            && nest.streams().any(|stream| stream.motion[channel] == Motion::Unit);
        applies.then_some(count)
    }
}
