//! Which bytes of an object have no value yet.

use std::ops::Range;

#[derive(Clone)]
pub struct Shadow {
    /// One bit for each byte, set while the byte has no value.
    words: Vec<u64>,
    unset: usize,
}

/// The words that a range of bytes touches, each with its bits.
#[inline]
fn masks(range: Range<usize>) -> impl Iterator<Item = (usize, u64)> {
    let mut position = range.start;
    std::iter::from_fn(move || {
        let (word, bit) = (position / 64, position % 64);
        let count = (64 - bit).min(range.end.checked_sub(position).filter(|&left| left > 0)?);
        position += count;
        Some((word, u64::MAX >> (64 - count) << bit))
    })
}

impl Shadow {
    pub fn all_set(length: usize) -> Shadow {
        Shadow { words: vec![0; length.div_ceil(64)], unset: 0 }
    }

    pub fn is_all_set(&self) -> bool {
        self.unset == 0
    }

    #[inline]
    pub fn has_values(&self, range: Range<usize>) -> bool {
        masks(range).all(|(word, mask)| self.words[word] & mask == 0)
    }

    #[inline]
    pub fn set(&mut self, range: Range<usize>) {
        for (word, mask) in masks(range) {
            let fresh = self.words[word] & mask;
            if fresh != 0 {
                self.unset -= fresh.count_ones() as usize;
                self.words[word] ^= fresh;
            }
        }
    }

    pub fn unset(&mut self, range: Range<usize>) {
        for (word, mask) in masks(range) {
            self.unset += (!self.words[word] & mask).count_ones() as usize;
            self.words[word] |= mask;
        }
    }

    /// The stretches of a range that have no value.
    pub fn gaps(&self, range: Range<usize>) -> Vec<Range<usize>> {
        let mut gaps: Vec<Range<usize>> = Vec::new();
        for (word, mask) in masks(range) {
            let mut bits = self.words[word] & mask;
            while bits != 0 {
                let first = bits.trailing_zeros();
                let end = first + (bits >> first).trailing_ones();
                bits &= u64::MAX.unbounded_shl(end);
                let gap = word * 64 + first as usize..word * 64 + end as usize;
                match gaps.last_mut() {
                    Some(last) if last.end == gap.start => last.end = gap.end,
                    _ => gaps.push(gap),
                }
            }
        }
        gaps
    }
}
