//! The sizes at which the loops as written are cheaper than the tuned ones.

use scoplab_presburger::{Aff, Constraint};

use super::{CLEAR_GAIN, Tuner};
use crate::cost::Layout;
use crate::cost::extent::Extents;
use crate::model::Model;

/// With more sizes than this, they are only made small all together.
const MOST_SIZES: usize = 8;
/// A smaller loss, in cycles, is not worth a second copy of the loops.
const LEAST_LOSS: f64 = 60.0;
/// The vectorizer has versions of the loops as written for rows this short, which tiles would hide.
const MOST_CHANNELS: i64 = 4;
/// Where no size is larger, tiles have nothing to do, and the buffers of distributed loops only cost.
const MOST_UNTILED: i64 = 12;
/// Up to such a size, the back end has versions of the loops as written, which take this share of
/// their price.
const MOST_SPECIALIZED: i64 = 4;
const SHARE_IF_SPECIALIZED: f64 = 0.35;

impl Tuner<'_> {
    /// Makes each size small in turn, then those of all inner loops, and then all.
    pub(super) fn too_small(
        &self,
        tuned: &Layout,
        written: &Layout,
        is_tiled: bool,
        is_reordered: bool,
    ) -> Vec<Constraint> {
        let sizes = self.pricer.extents.sizes();
        let all = Vec::from_iter(sizes.keys().copied());
        // The source tests in every iteration for the cases that the model has told apart.
        if self.model.statements.iter().any(|it| it.is_border || it.domain.disjunct_count() > 1) {
            return Vec::from_iter(together_at_most(&all, MOST_UNTILED).filter(|_| is_tiled));
        }
        let is_nest = self.model.statements.iter().any(|it| it.depth() > 1);
        let inner = self.pricer.extents.inner_sizes();
        let innermost = self.pricer.extents.innermost_sizes();
        let share_at = |small: i64, is_specialized: bool| {
            if is_specialized && small <= MOST_SPECIALIZED { SHARE_IF_SPECIALIZED } else { 1.0 }
        };
        let loses = |share: f64, value: &dyn Fn(&Aff, i64) -> i64| {
            let extents = self.pricer.extents.resized(value, &sizes);
            share * written.cycles(&extents) + LEAST_LOSS < tuned.cycles(&extents) * CLEAR_GAIN
        };
        let may_be_channels = is_tiled
            && self.model.statements.iter().all(|it| it.depth() <= 2)
            && self.model.arrays.iter().all(|it| it.element.bytes <= 4);
        let (mut alternatives, mut covered) = (Vec::new(), 0);
        for (size, typical) in sizes.iter().filter(|_| (2..=MOST_SIZES).contains(&sizes.len())) {
            let loses_at = |own: i64, shrinks: i64| {
                loses(
                    share_at(own, inner.contains(size) && innermost.contains(size)),
                    &|it, all| {
                        if it == *size { own } else { (all / shrinks).max(all.min(32)) }
                    },
                )
            };
            // The data may fit a cache, unless that alone makes the tuned loops lose.
            let may_fit = !loses_at(*typical, 8);
            let least =
                least_gaining(*typical, |own| loses_at(own, 1) || may_fit && loses_at(own, 8));
            let least = least.max(may_be_channels.then_some(MOST_CHANNELS + 1));
            alternatives.extend(least.and_then(|least| together_at_most(&[size], least - 1)));
            covered = covered.max(least.unwrap_or(0));
        }
        let has_inner = inner.len() > 1 && inner.len() < all.len();
        for group in has_inner.then_some(&inner).into_iter().chain([&all]) {
            let most = group.iter().map(|it| sizes[it]).max().unwrap_or(0);
            let least = least_gaining(most, |small| {
                let value = |size: &Aff, typical: i64| {
                    if group.contains(&size) { small.min(typical) } else { typical }
                };
                let is_specialized = (is_nest && is_reordered || group == &inner)
                    && group.iter().any(|it| innermost.contains(it));
                loses(share_at(small, is_specialized), &value)
            });
            let is_futile =
                is_tiled && (group == &all || self.model.arrays.iter().any(|it| it.temporary));
            let least = least.max(is_futile.then_some(MOST_UNTILED + 1));
            let least = least.filter(|&least| least > covered);
            alternatives.extend(least.and_then(|least| together_at_most(group, least - 1)));
        }
        alternatives
    }
}

/// That the sizes of the inner loops, or else all, are no larger than this on average.
pub fn inner_sizes_at_most(model: &Model, most: i64) -> Option<Constraint> {
    let extents = Extents::of(model).ok()?;
    let all = || together_at_most(&Vec::from_iter(extents.sizes().into_keys()), most);
    together_at_most(&extents.inner_sizes(), most).or_else(all)
}

fn together_at_most(sizes: &[&Aff], most: i64) -> Option<Constraint> {
    let sum = sizes.iter().fold(Aff::default(), |sum, size| sum + *size);
    let limit = Aff::constant(most * sizes.len() as i64);
    (!sum.parameters().is_empty()).then(|| Constraint::less_equal(&sum, &limit))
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
