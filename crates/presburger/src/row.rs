//! Rows of integers: the affine forms that all solvers work on.
//!
//! Column 0 is the constant term. A row reads as zero beyond its end, so adding a variable changes
//! no row. Short rows lie inline, which makes a `Vec<Row>` a flat matrix. Each row knows a bound
//! on the size of its entries, so one test tells whether a whole update fits machine words; if it
//! may not, the update is done in [`Int`]s.

use std::fmt;

use crate::int::word_gcd;
use crate::{Int, budget};

const INLINE: usize = 15;
/// Most rows end within so many columns.
const SHORT: usize = 9;

/// Entries of up to this many bits are kept in words.
#[inline]
fn word_bits() -> u32 {
    #[cfg(test)]
    return crate::tests::WORD_BITS.get();
    #[cfg(not(test))]
    62
}

#[inline]
fn bits_of(magnitude: u64) -> u32 {
    u64::BITS - magnitude.leading_zeros()
}

/// The last stored entry is never zero, and `Big` holds an entry that is too large for a word.
pub(crate) enum Row {
    Inline { bits: u8, len: u8, words: [i64; INLINE] },
    Long { bits: u8, words: Vec<i64> },
    Big(Vec<Int>),
}

impl Clone for Row {
    #[inline(always)]
    fn clone(&self) -> Row {
        #[cold]
        fn on_heap(row: &Row) -> Row {
            match row {
                Row::Long { bits, words } => Row::Long { bits: *bits, words: words.clone() },
                _ => row.entries().collect(),
            }
        }
        match *self {
            Row::Inline { bits, len, words } => Row::Inline { bits, len, words },
            _ => on_heap(self),
        }
    }
}

impl Row {
    pub const ZERO: Row = Row::Inline { bits: 0, len: 0, words: [0; INLINE] };

    pub fn constant(value: Int) -> Row {
        Row::term(0, value)
    }

    #[inline]
    pub fn unit(column: usize) -> Row {
        Row::term(column, Int::ONE)
    }

    #[inline]
    pub fn term(column: usize, coefficient: Int) -> Row {
        if let Some(word) = as_word(&coefficient).filter(|_| column < INLINE) {
            let mut words = [0; INLINE];
            words[column] = word;
            let len = if word == 0 { 0 } else { column as u8 + 1 };
            return Row::Inline { bits: bits_of(word.unsigned_abs()) as u8, len, words };
        }
        let mut row = Row::ZERO;
        row.set(column, coefficient);
        row
    }

    /// One more than the last column that is not zero.
    #[inline]
    pub fn len(&self) -> usize {
        match self {
            Row::Inline { len, .. } => usize::from(*len),
            Row::Long { words, .. } => words.len(),
            Row::Big(entries) => entries.len(),
        }
    }

    #[inline]
    pub fn is_zero(&self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub fn is_constant(&self) -> bool {
        self.len() <= 1
    }

    /// The last column that is not zero; that of the constant if there is no other.
    #[inline]
    pub fn last_column(&self) -> usize {
        self.len().saturating_sub(1)
    }

    #[inline]
    pub fn get(&self, column: usize) -> Int {
        match self {
            Row::Inline { words, .. } => words.get(column).copied().unwrap_or(0).into(),
            Row::Long { words, .. } => words.get(column).copied().unwrap_or(0).into(),
            Row::Big(entries) => entries.get(column).cloned().unwrap_or_default(),
        }
    }

    #[inline]
    pub fn sign(&self, column: usize) -> i32 {
        #[cold]
        fn on_heap(row: &Row, column: usize) -> i32 {
            row.get(column).signum()
        }
        match self {
            Row::Inline { words, .. } => words.get(column).map_or(0, |word| word.signum() as i32),
            _ => on_heap(self, column),
        }
    }

    #[inline]
    pub fn involves(&self, column: usize) -> bool {
        self.sign(column) != 0
    }

    /// The columns of the variables that occur.
    #[inline]
    pub fn variables(&self) -> impl DoubleEndedIterator<Item = usize> {
        (1..self.len()).filter(|&column| self.involves(column))
    }

    /// The variables with a positive coefficient and those with a negative one, a bit for each.
    #[inline]
    pub fn sign_bits(&self) -> (u64, u64) {
        (1..self.len()).fold((0, 0), |(positive, negative), column| {
            let sign = self.sign(column);
            (positive | u64::from(sign > 0) << column, negative | u64::from(sign < 0) << column)
        })
    }

    pub fn entries(&self) -> impl Iterator<Item = Int> {
        (0..self.len()).map(|column| self.get(column))
    }

    #[inline]
    fn words(&self) -> Option<(&[i64], u32)> {
        match self {
            Row::Inline { bits, len, words } => {
                Some((&words[..usize::from(*len)], u32::from(*bits)))
            }
            Row::Long { bits, words } => Some((words, u32::from(*bits))),
            Row::Big(_) => None,
        }
    }

    /// For a hash, to which a row of large entries adds nothing.
    pub fn fold_words(&self, start: u64, mix: impl Fn(u64, u64) -> u64) -> u64 {
        self.words().map_or(start, |it| it.0.iter().fold(start, |all, &word| mix(all, word as u64)))
    }

    /// Changes a row of words, seen as at least `width` long. `change` returns the bitwise or of
    /// the magnitudes that it wrote, and whether those were all the entries.
    #[inline]
    fn edit(&mut self, width: usize, change: impl FnOnce(&mut [i64]) -> (u64, bool)) {
        if width > INLINE
            && let Row::Inline { bits, len, words } = self
        {
            *self = Row::Long { bits: *bits, words: words[..usize::from(*len)].to_vec() };
        }
        let apply = |words: &mut [i64], bits: &mut u8| {
            let (magnitudes, is_complete) = change(words);
            let written = bits_of(magnitudes) as u8;
            *bits = if is_complete { written } else { written.max(*bits) };
            words.iter().rposition(|&word| word != 0).map_or(0, |last| last + 1)
        };
        match self {
            Row::Inline { bits, len, words } => {
                *len = apply(&mut words[..width.max(usize::from(*len))], bits) as u8;
            }
            Row::Long { bits, words } => {
                words.resize(width.max(words.len()), 0);
                let len = apply(words, bits);
                words.truncate(len);
            }
            Row::Big(_) => unreachable!("callers take the slow path for big rows"),
        }
    }

    #[inline]
    pub fn set(&mut self, column: usize, value: Int) {
        match (as_word(&value), &*self) {
            (Some(word), Row::Inline { .. } | Row::Long { .. }) => self.edit(column + 1, |words| {
                words[column] = word;
                (word.unsigned_abs(), false)
            }),
            _ => self.set_big(column, value),
        }
    }

    #[cold]
    fn set_big(&mut self, column: usize, value: Int) {
        let entry = |k| if k == column { value.clone() } else { self.get(k) };
        *self = (0..self.len().max(column + 1)).map(entry).collect();
    }

    #[inline]
    pub fn add_at(&mut self, column: usize, value: &Int) {
        self.set(column, self.get(column) + value);
    }

    /// This row with a constant added.
    pub fn shifted(&self, amount: impl Into<Int>) -> Row {
        let mut row = self.clone();
        row.add_at(0, &amount.into());
        row
    }

    /// `self = own * self + factor * other`
    #[inline]
    pub fn combine(&mut self, own: &Int, factor: &Int, other: &Row) {
        match (own.to_i64(), factor.to_i64()) {
            (Some(a), Some(b)) if self.combine_inline(a, b, other) => {}
            _ => self.combine_any(own, factor, other),
        }
    }

    /// Does nothing and returns false unless both rows and the result lie inline. Its loops have
    /// fixed lengths, because mispredicting the end of one costs more than all its products.
    #[inline(always)]
    pub fn combine_inline(&mut self, own: i64, factor: i64, other: &Row) -> bool {
        let Row::Inline { bits: their_bits, len: their_len, words: theirs } = other else {
            return false;
        };
        let Row::Inline { bits, len, words } = self else { return false };
        let size = |factor: i64, bits: u8| bits_of(factor.unsigned_abs()) + u32::from(bits);
        if size(own, *bits).max(size(factor, *their_bits)) >= word_bits() {
            return false;
        }
        let (mut magnitudes, mut end) = (0, 0);
        let mut update = |columns: std::ops::Range<usize>| {
            for k in columns {
                words[k] = own.wrapping_mul(words[k]).wrapping_add(factor.wrapping_mul(theirs[k]));
                magnitudes |= words[k].unsigned_abs();
                end = std::hint::select_unpredictable(words[k] != 0, k as u8 + 1, end);
            }
        };
        update(0..SHORT);
        if usize::from((*len).max(*their_len)) > SHORT {
            update(SHORT..INLINE);
        }
        (*bits, *len) = (bits_of(magnitudes) as u8, end);
        true
    }

    /// Divides the row and a positive denominator by their common factor, and returns the latter.
    /// `None` unless the row lies inline.
    #[inline]
    pub fn cancel_inline(&mut self, mut denominator: i64) -> Option<i64> {
        let Row::Inline { bits, len, words } = self else { return None };
        let twos = words.iter().fold(denominator, |all, word| all | word).trailing_zeros();
        let mut odd = (denominator >> denominator.trailing_zeros()) as u64;
        for word in &words[..usize::from(*len)] {
            if odd == 1 {
                break;
            }
            odd = word_gcd(word.unsigned_abs(), odd);
        }
        if odd == 1 && twos > 0 {
            words.iter_mut().for_each(|word| *word >>= twos);
            *bits = bits.saturating_sub(twos as u8);
            denominator >>= twos;
        } else if odd > 1 {
            // An exact quotient is a product with the inverse modulo 2^64, by Newton's iteration.
            let better = |x: u64, _| x.wrapping_mul(2_u64.wrapping_sub(odd.wrapping_mul(x)));
            let inverse = (0..4).fold(odd.wrapping_mul(3) ^ 2, better) as i64;
            let mut magnitudes = 0;
            for word in words {
                *word = (*word >> twos).wrapping_mul(inverse);
                magnitudes |= word.unsigned_abs();
            }
            *bits = bits_of(magnitudes) as u8;
            denominator = (denominator >> twos).wrapping_mul(inverse);
        }
        Some(denominator)
    }

    /// All entries of a row that lies inline.
    #[inline]
    pub fn inline(&self) -> Option<&[i64; INLINE]> {
        if let Row::Inline { words, .. } = self { Some(words) } else { None }
    }

    #[inline(never)]
    fn combine_any(&mut self, own: &Int, factor: &Int, other: &Row) {
        let size = |factor: i64, bits: u32| bits_of(factor.unsigned_abs()) + bits;
        if let (Some(a), Some(b)) = (own.to_i64(), factor.to_i64())
            && let (Some((_, own_bits)), Some((theirs, bits))) = (self.words(), other.words())
            && size(a, own_bits).max(size(b, bits)) < word_bits()
        {
            return self.edit(theirs.len(), |words| {
                let mut magnitudes = 0;
                let (shared, rest) = words.split_at_mut(theirs.len());
                for (word, their) in shared.iter_mut().zip(theirs) {
                    *word = a.wrapping_mul(*word).wrapping_add(b.wrapping_mul(*their));
                    magnitudes |= word.unsigned_abs();
                }
                for word in rest {
                    *word = a.wrapping_mul(*word);
                    magnitudes |= word.unsigned_abs();
                }
                (magnitudes, true)
            });
        }
        self.combine_big(own, factor, other);
    }

    #[cold]
    fn combine_big(&mut self, own: &Int, factor: &Int, other: &Row) {
        let width = self.len().max(other.len());
        budget::charge(width);
        *self = (0..width).map(|k| own * self.get(k) + factor * other.get(k)).collect();
    }

    pub fn add_multiple(&mut self, factor: &Int, other: &Row) {
        if !factor.is_zero() {
            self.combine(&Int::ONE, factor, other);
        }
    }

    pub fn scale(&mut self, factor: &Int) {
        self.combine(factor, &Int::ZERO, &Row::ZERO);
    }

    pub fn negate(&mut self) {
        self.scale(&Int::from(-1));
    }

    pub fn negated(&self) -> Row {
        let mut row = self.clone();
        row.negate();
        row
    }

    /// The form that is non-negative at exactly those integer points where this one is negative.
    pub fn complement(&self) -> Row {
        let mut row = self.negated();
        row.add_at(0, &Int::from(-1));
        row
    }

    /// Cancels a column by adding a multiple of `pivot` to a positive multiple of this row.
    #[inline]
    pub fn eliminate(&mut self, column: usize, pivot: &Row) {
        if self.involves(column) {
            self.cancel(column, pivot);
        }
    }

    fn cancel(&mut self, column: usize, pivot: &Row) {
        let (own, theirs) = (self.get(column), pivot.get(column));
        let common = own.gcd(&theirs);
        let factor = own.floor_div(&common) * i64::from(-theirs.signum());
        self.combine(&theirs.abs().floor_div(&common), &factor, pivot);
    }

    /// Substitutes `variable + offset` for the variable of a column.
    #[inline]
    pub fn shear(&mut self, column: usize, offset: &Row) {
        if self.involves(column) {
            self.add_multiple(&self.get(column), offset);
        }
    }

    /// The greatest common divisor of `seed` and the entries from column `first` on.
    #[inline]
    pub fn content(&self, first: usize, seed: &Int) -> Int {
        let (Some((words, _)), Some(seed)) = (self.words(), seed.to_i64()) else {
            return self.entries().skip(first).fold(seed.clone(), |all, entry| all.gcd(&entry));
        };
        if words.iter().skip(first).any(|word| word.unsigned_abs() == 1) {
            return Int::ONE;
        }
        let mut common = seed.unsigned_abs();
        for word in words.iter().skip(first).filter(|&&word| word != 0) {
            common = word_gcd(common, word.unsigned_abs());
            if common == 1 {
                break;
            }
        }
        common.into()
    }

    /// Divides each entry by a positive number, rounding down.
    pub fn floor_divide(&mut self, divisor: &Int) {
        match (self.words(), divisor.to_i64()) {
            (Some(_), Some(divisor)) => self.edit(0, |words| {
                let mut magnitudes = 0;
                for word in words.iter_mut().filter(|word| **word != 0) {
                    *word = word.div_euclid(divisor);
                    magnitudes |= word.unsigned_abs();
                }
                (magnitudes, true)
            }),
            _ => *self = self.entries().map(|entry| entry.floor_div(divisor)).collect(),
        }
    }

    /// Divides out the common factor of the entries from column `first` on.
    #[inline]
    fn reduce_from(&mut self, first: usize) {
        let common = self.content(first, &Int::ZERO);
        if common > 1 {
            self.floor_divide(&common);
        }
    }

    /// Divides out the common factor of all entries.
    pub fn reduce(&mut self) {
        self.reduce_from(0);
    }

    /// Moves the bound `self >= 0` inwards until it touches an integer point.
    pub fn tighten(&mut self) {
        self.reduce_from(1);
    }

    pub fn dot(&self, other: &Row) -> Int {
        let shared = 0..self.len().min(other.len());
        shared.fold(Int::ZERO, |sum, column| sum + self.get(column) * other.get(column))
    }

    /// Moves column `k` to `targets[k]`. Columns with one target add up.
    pub fn remapped(&self, targets: &[usize]) -> Row {
        let mut row = Row::ZERO;
        let len = self.len();
        match self.words() {
            Some((own, bits)) if bits + bits_of(len as u64) <= word_bits() => {
                let terms = || own.iter().zip(&targets[..len]).filter(|(word, _)| **word != 0);
                row.edit(terms().map(|(_, target)| target + 1).max().unwrap_or(0), |words| {
                    let mut magnitudes = 0;
                    for (word, &target) in terms() {
                        words[target] += word;
                        magnitudes |= words[target].unsigned_abs();
                    }
                    (magnitudes, true)
                });
            }
            _ => (0..len).filter(|&k| self.involves(k)).for_each(|column| {
                row.add_at(targets[column], &self.get(column));
            }),
        }
        row
    }

    /// Replaces the variable of column `k` with `images[k]`.
    pub fn composed(&self, images: &[Row]) -> Row {
        let mut row = Row::constant(self.get(0));
        self.variables().for_each(|column| row.add_multiple(&self.get(column), &images[column]));
        row
    }

    /// A hash of all but the constant, which changes sign with the row.
    #[inline]
    pub fn direction_hash(&self) -> i64 {
        const MIXER: i64 = 0x2545_F491_4F6C_DD1D;
        let mix = |hash: i64, word: i64| hash.wrapping_add(word).wrapping_mul(MIXER);
        match self.words() {
            Some((words, _)) => words.iter().skip(1).rev().fold(0, |hash, &word| mix(hash, word)),
            None => (1..self.len()).rev().fold(0, |hash, column| {
                mix(hash, as_word(&self.get(column)).unwrap_or(self.sign(column).into()))
            }),
        }
    }

    /// Whether the rows agree in all but the constant, after multiplying one with `sign`.
    pub fn is_parallel(&self, sign: i64, other: &Row) -> bool {
        self.last_column() == other.last_column()
            && (1..self.len()).all(|column| self.get(column) == other.get(column) * sign)
    }
}

#[inline]
fn as_word(value: &Int) -> Option<i64> {
    value.to_i64().filter(|word| bits_of(word.unsigned_abs()) <= word_bits())
}

impl FromIterator<Int> for Row {
    fn from_iter<I: IntoIterator<Item = Int>>(entries: I) -> Row {
        let mut row = Row::ZERO;
        let mut entries = entries.into_iter().enumerate();
        while let Some((column, entry)) = entries.next() {
            if as_word(&entry).is_none() {
                let mut all: Vec<Int> = (0..column).map(|k| row.get(k)).collect();
                all.push(entry);
                all.extend(entries.map(|(_, entry)| entry));
                while all.pop_if(|last| last.is_zero()).is_some() {}
                return Row::Big(all);
            }
            if !entry.is_zero() {
                row.set(column, entry);
            }
        }
        row
    }
}

impl PartialEq for Row {
    fn eq(&self, other: &Row) -> bool {
        match (self.words(), other.words()) {
            (Some((ours, _)), Some((theirs, _))) => ours == theirs,
            _ => self.entries().eq(other.entries()),
        }
    }
}

impl fmt::Debug for Row {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_list().entries(self.entries()).finish()
    }
}
