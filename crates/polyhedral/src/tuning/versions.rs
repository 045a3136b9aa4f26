//! The sizes at which the loops as written are cheaper than the tuned ones.

use scoplab_presburger::{Aff, Constraint};

use super::{CLEAR_GAIN, Tuner};
use crate::cost::Layout;

/// With more sizes than this, they are only made small all together.
const MOST_SIZES: usize = 8;
/// A smaller loss, in cycles, is not worth a second copy of the loops.
const LEAST_LOSS: f64 = 60.0;
/// The vectorizer has versions of the loops as written for rows this short, which tiles would hide.
const MOST_CHANNELS: i64 = 4;

impl Tuner<'_> {
    /// Makes each size small in turn, and then all of them.
    pub(super) fn too_small(
        &self,
        tuned: &Layout,
        written: &Layout,
        is_tiled: bool,
    ) -> Vec<Constraint> {
        // The source tests in every iteration for the cases that the model has told apart.
        if self.model.statements.iter().any(|it| it.is_border || it.domain.disjunct_count() > 1) {
            return Vec::new();
        }
        let sizes = self.pricer.extents.sizes();
        let loses = |value: &dyn Fn(&Aff, i64) -> i64| {
            let extents = self.pricer.extents.resized(value, &sizes);
            written.cycles(&extents) + LEAST_LOSS < tuned.cycles(&extents) * CLEAR_GAIN
        };
        let below = |size: &Aff, least: i64| Constraint::less(size, &Aff::constant(least));
        let may_be_channels = is_tiled
            && self.model.statements.iter().all(|it| it.depth() <= 2)
            && self.model.arrays.iter().all(|it| it.element.bytes <= 4);
        let (mut alternatives, mut covered) = (Vec::new(), 0);
        for (size, typical) in sizes.iter().filter(|_| (2..=MOST_SIZES).contains(&sizes.len())) {
            let loses_at = |own: i64, shrinks: i64| {
                loses(&|it, all| if it == *size { own } else { (all / shrinks).max(all.min(32)) })
            };
            // The data may fit a cache, unless that alone makes the tuned loops lose.
            let may_fit = !loses_at(*typical, 8);
            let least =
                least_gaining(*typical, |own| loses_at(own, 1) || may_fit && loses_at(own, 8));
            let least = least.max(may_be_channels.then_some(MOST_CHANNELS + 1));
            alternatives.extend(least.map(|least| below(size, least)));
            covered = covered.max(least.unwrap_or(0));
        }
        let most = sizes.values().copied().max().unwrap_or(0);
        let least = least_gaining(most, |small| loses(&|_, typical| small.min(typical)));
        let sum = sizes.keys().fold(Aff::default(), |sum, size| sum + *size);
        let all = |least: i64| below(&sum, (least - 1) * sizes.len() as i64 + 1);
        alternatives.extend(least.filter(|&least| least > covered).map(all));
        alternatives
    }
}

/// One more than the greatest size that loses, among those well below the typical one.
fn least_gaining(typical: i64, loses: impl Fn(i64) -> bool) -> Option<i64> {
    let mut low =
        (0..(typical / 2).checked_ilog2()?).rev().map(|power| 1 << power).find(|&it| loses(it))?;
    let mut high = 2 * low;
    while (high - low) * 8 > low.max(8) {
        let middle = (low + high) / 2;
        *(if loses(middle) { &mut low } else { &mut high }) = middle;
    }
    Some(high)
}
