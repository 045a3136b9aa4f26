//! Sorting and collecting that add little code for each use, to keep the page's download small.
//!
//! The standard library compiles its sort anew for each element type and each comparison, about
//! 4 kB of WebAssembly a time. `collect` into a `BTreeMap` or a `BTreeSet` sorts too. The methods
//! here give the same results, and all their uses share one sort.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};

/// The stable sorts of a slice. Each comparison is an indirect call.
pub trait LeanSort<T> {
    fn lean_sort_by(&mut self, compare: impl FnMut(&T, &T) -> Ordering);

    fn lean_sort_by_key<K: Ord>(&mut self, mut key: impl FnMut(&T) -> K) {
        self.lean_sort_by(|a, b| key(a).cmp(&key(b)));
    }

    /// Computes each key once, or none if there is nothing to compare.
    fn lean_sort_by_cached_key<K: Ord>(&mut self, key: impl FnMut(&T) -> K);

    fn lean_sort(&mut self)
    where
        T: Ord,
    {
        self.lean_sort_by(T::cmp);
    }
}

impl<T> LeanSort<T> for [T] {
    fn lean_sort_by(&mut self, mut compare: impl FnMut(&T, &T) -> Ordering) {
        let swaps = sorting_swaps(self.len(), &mut |a, b| compare(&self[a], &self[b]));
        apply(&swaps, &mut |a, b| self.swap(a, b));
    }

    fn lean_sort_by_cached_key<K: Ord>(&mut self, key: impl FnMut(&T) -> K) {
        if self.len() > 1 {
            let keys: Vec<K> = self.iter().map(key).collect();
            let swaps = sorting_swaps(keys.len(), &mut |a, b| keys[a].cmp(&keys[b]));
            apply(&swaps, &mut |a, b| self.swap(a, b));
        }
    }
}

/// For each position in turn, the one to swap it with. `compare` takes positions before any swap.
#[inline(never)]
fn sorting_swaps(length: usize, compare: &mut dyn FnMut(usize, usize) -> Ordering) -> Vec<usize> {
    if (1..length).all(|at| compare(at - 1, at).is_le()) {
        return Vec::new();
    }
    let mut sources: Vec<usize> = (0..length).collect();
    sources.sort_by(|&a, &b| compare(a, b));
    for at in 0..length {
        // An element that stood before `at` has been swapped onwards, perhaps several times.
        while sources[at] < at {
            sources[at] = sources[sources[at]];
        }
    }
    sources
}

#[inline(never)]
fn apply(swaps: &[usize], swap: &mut dyn FnMut(usize, usize)) {
    for (at, &source) in swaps.iter().enumerate() {
        swap(at, source);
    }
}

/// `collect` for a `BTreeMap` or a `BTreeSet`, by insertion. The last value of a key is kept.
pub trait LeanCollect: Iterator + Sized {
    fn lean_collect<C: Tree<Self::Item>>(self) -> C {
        let mut tree = C::default();
        for item in self {
            tree.add(item);
        }
        tree
    }
}

impl<I: Iterator> LeanCollect for I {}

/// What [`LeanCollect`] builds. With `Extend` instead, the type of an element would be ambiguous.
pub trait Tree<Item>: Default {
    fn add(&mut self, item: Item);
}

impl<T: Ord> Tree<T> for BTreeSet<T> {
    fn add(&mut self, item: T) {
        self.insert(item);
    }
}

impl<K: Ord, V> Tree<(K, V)> for BTreeMap<K, V> {
    fn add(&mut self, (key, value): (K, V)) {
        self.insert(key, value);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Every list of up to six keys below four, with each key's position beside it.
    fn lists() -> impl Iterator<Item = Vec<(usize, usize)>> {
        let list = |length, code: usize| (0..length).map(|at| (code >> (2 * at) & 3, at)).collect();
        (0..=6).flat_map(move |length| (0..1 << (2 * length)).map(move |code| list(length, code)))
    }

    #[test]
    fn sorts_are_stable() {
        let long = (0..1000).map(|at| (at * 7919 % 101, at)).collect();
        for list in lists().chain([long]) {
            let mut expected = list.clone();
            expected.sort_by_key(|pair| pair.0);
            let (mut whole, mut by_key, mut cached) = (list.clone(), list.clone(), list);
            whole.lean_sort();
            by_key.lean_sort_by_key(|pair| pair.0);
            cached.lean_sort_by_cached_key(|pair| pair.0);
            assert_eq!([&whole, &by_key, &cached], [&expected; 3]);
        }
    }

    #[test]
    fn trees_are_those_of_collect() {
        for list in lists() {
            let (pairs, keys) = (|| list.iter().copied(), || list.iter().map(|pair| pair.0));
            assert_eq!(pairs().lean_collect::<BTreeMap<_, _>>(), pairs().collect());
            assert_eq!(keys().lean_collect::<BTreeSet<_>>(), keys().collect());
        }
    }
}
