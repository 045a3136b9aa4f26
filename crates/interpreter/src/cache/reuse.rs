//! Exact reuse distances: how many other lines were touched since a line was last touched.
//!
//! This is Bennett and Kruskal's method, which counts later time stamps in a tree of partial sums.
//! Most distances are tiny, so the latest few lines are kept in a list in front of the tree.

use super::hierarchy::{move_to_front, no_lines};

const RECENT: usize = 8;

pub struct ReuseDistances {
    recent: [u32; RECENT],
    /// For each line that has left `recent`, when it did, from 1; otherwise 0.
    stamps: Vec<u32>,
    /// A Fenwick tree with a one at each stamp.
    sums: Vec<u32>,
    now: u32,
    stamped: u32,
}

impl ReuseDistances {
    pub fn new() -> Self {
        Self { recent: no_lines(), stamps: Vec::new(), sums: Vec::new(), now: 0, stamped: 0 }
    }

    /// `None` for a line's first use. Lines are numbered densely.
    pub fn access(&mut self, line: u32) -> Option<u32> {
        let dropped = match move_to_front(&mut self.recent, line) {
            Ok(place) => return Some(place as u32),
            Err(dropped) => dropped,
        };
        if self.stamps.len() <= line as usize {
            self.stamps.resize(line as usize + 1, 0);
        }
        let stamp = std::mem::take(&mut self.stamps[line as usize]);
        let distance = (stamp > 0).then(|| {
            let later = self.stamped - self.count_up_to(stamp);
            self.add(stamp, -1);
            RECENT as u32 + later
        });
        if let Some(dropped) = dropped {
            if self.now as usize + 1 >= self.sums.len() {
                self.renumber();
            }
            self.stamp(dropped);
        }
        distance
    }

    fn stamp(&mut self, line: u32) {
        self.now += 1;
        self.stamps[line as usize] = self.now;
        self.add(self.now, 1);
    }

    /// Closes the gaps between stamps, and makes room for more of them than there are lines.
    fn renumber(&mut self) {
        let mut lines: Vec<(u32, u32)> = self.stamps.iter().copied().zip(0..).collect();
        lines.retain(|&(stamp, _)| stamp > 0);
        lines.sort_unstable();
        (self.sums, self.now, self.stamped) = (vec![0; 3 * self.stamps.len() + 256], 0, 0);
        lines.into_iter().for_each(|(_, line)| self.stamp(line));
    }

    fn add(&mut self, stamp: u32, change: i32) {
        self.stamped = self.stamped.wrapping_add_signed(change);
        let mut node = stamp as usize;
        while let Some(sum) = self.sums.get_mut(node) {
            *sum = sum.wrapping_add_signed(change);
            node += 1 << node.trailing_zeros();
        }
    }

    fn count_up_to(&self, stamp: u32) -> u32 {
        let (mut node, mut count) = (stamp as usize, 0);
        while node > 0 {
            count += self.sums[node];
            node &= node - 1;
        }
        count
    }
}

#[test]
fn distances_are_places_in_a_list_ordered_by_last_use() {
    let (mut distances, mut list) = (ReuseDistances::new(), Vec::new());
    for time in 0..20_000 {
        let random = crate::inputs::mix(0, time);
        let line = (random % [5, 20, 300][time as usize % 3]) as u32;
        let place = list.iter().position(|&other| other == line);
        assert_eq!(distances.access(line), place.map(|place| place as u32));
        list.retain(|&other| other != line);
        list.insert(0, line);
    }
}
