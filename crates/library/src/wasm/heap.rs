//! A best-fit allocator for a linear memory. Its records lie outside that memory, where the
//! program can't damage them.

use std::collections::{BTreeMap, BTreeSet};

use super::MEMORY_LIMIT;

/// Every block's start and length are multiples of this.
const GRAIN: u64 = 16;

#[derive(Clone, Debug, Default)]
pub struct Heap {
    /// Nothing from here on is in use.
    top: u64,
    /// The size that was asked for, by address.
    blocks: BTreeMap<u64, u64>,
    /// The gaps below `top`, as length by start and as pairs of length and start.
    gaps: BTreeMap<u64, u64>,
    gaps_by_length: BTreeSet<(u64, u64)>,
}

fn length_for(size: u64) -> u64 {
    size.max(1).next_multiple_of(GRAIN)
}

impl Heap {
    pub fn new(start: u64) -> Heap {
        Heap { top: start.next_multiple_of(GRAIN), ..Heap::default() }
    }

    /// The memory must reach this far.
    pub fn top(&self) -> u64 {
        self.top
    }

    /// `None` where it would pass [`MEMORY_LIMIT`].
    pub fn allocate(&mut self, size: u64, alignment: u64) -> Option<u64> {
        if size.max(alignment) > MEMORY_LIMIT.into() {
            return None;
        }
        let length = length_for(size);
        let enough = length + alignment.saturating_sub(GRAIN);
        let gap = self.gaps_by_length.range((enough, 0)..).next().map(|&(_, start)| start);
        let start = gap.unwrap_or(self.top);
        let address = start.next_multiple_of(alignment);
        let end = Some(address + length).filter(|&end| end <= MEMORY_LIMIT.into())?;
        match self.take_gap(start) {
            Some(gap) => self.add_gap(end, start + gap),
            None => self.top = end,
        }
        self.add_gap(start, address);
        self.blocks.insert(address, size);
        Some(address)
    }

    pub fn size_of(&self, address: u64) -> Option<u64> {
        self.blocks.get(&address).copied()
    }

    /// The addresses and sizes of the blocks in use.
    pub fn blocks(&self) -> impl Iterator<Item = (u64, u64)> {
        self.blocks.iter().map(|(&address, &size)| (address, size))
    }

    /// `None` unless a block starts there.
    pub fn release(&mut self, address: u64) -> Option<()> {
        let mut end = address + length_for(self.blocks.remove(&address)?);
        end += self.take_gap(end).unwrap_or(0);
        let before = self.gaps.range(..address).next_back();
        let start =
            before.filter(|&(start, gap)| start + gap == address).map_or(address, |it| *it.0);
        self.take_gap(start);
        if end == self.top {
            self.top = start;
        } else {
            self.add_gap(start, end);
        }
        Some(())
    }

    fn add_gap(&mut self, start: u64, end: u64) {
        if start < end {
            self.gaps.insert(start, end - start);
            self.gaps_by_length.insert((end - start, start));
        }
    }

    fn take_gap(&mut self, start: u64) -> Option<u64> {
        let length = self.gaps.remove(&start)?;
        self.gaps_by_length.remove(&(length, start));
        Some(length)
    }
}

#[test]
fn blocks_never_overlap_and_all_space_comes_back() {
    let (mut heap, mut live, mut state) = (Heap::new(1024), Vec::new(), 1);
    for _ in 0..3000 {
        let random = u64::from(crate::random::reentrant(&mut state));
        if random % 5 < 2 && !live.is_empty() {
            let address = live.swap_remove(random as usize / 5 % live.len());
            assert_eq!((heap.release(address), heap.release(address)), (Some(()), None));
        } else {
            let alignment = 1 << (random % 9);
            live.extend(heap.allocate(random / 9 % 300, alignment));
            assert_eq!(live[live.len() - 1] % alignment, 0);
        }
        let mut starts = heap.blocks().skip(1).map(|block| block.0).chain([heap.top()]);
        assert!(heap.blocks().all(|(address, size)| Some(address + size) <= starts.next()));
    }
    assert_eq!(heap.allocate(MEMORY_LIMIT.into(), 1), None);
    live.into_iter().for_each(|address| heap.release(address).unwrap());
    assert_eq!((heap.top(), heap.gaps.len()), (1024, 0));
}
