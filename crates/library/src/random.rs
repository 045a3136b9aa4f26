//! The random-number generators, which give the same sequences as glibc's.

use std::collections::VecDeque;

pub struct Generators {
    /// The last 31 terms of `random`'s recurrence, x[i] = x[i - 3] + x[i - 31].
    terms: VecDeque<u32>,
    /// The state of POSIX's 48-bit congruential generator.
    state48: u64,
}

impl Default for Generators {
    fn default() -> Self {
        let mut generators = Generators { terms: VecDeque::new(), state48: 0 };
        generators.seed(1);
        generators
    }
}

impl Generators {
    pub fn seed(&mut self, seed: u32) {
        let next = |term: &i64| Some((term * 16807).rem_euclid(i32::MAX.into()));
        let terms = std::iter::successors(Some(i64::from(seed.max(1) as i32)), next);
        self.terms = terms.take(31).map(|term| term as u32).collect();
        self.terms.rotate_left(3);
        for _ in 0..310 {
            self.random();
        }
    }

    pub fn random(&mut self) -> u32 {
        let term = self.terms[0].wrapping_add(self.terms[28]);
        self.terms.pop_front();
        self.terms.push_back(term);
        term >> 1
    }

    pub fn seed48(&mut self, seed: u32) {
        self.state48 = u64::from(seed) << 16 | 0x330e;
    }

    pub fn next48(&mut self) -> u64 {
        self.state48 = self.state48.wrapping_mul(0x5_deec_e66d).wrapping_add(11) & ((1 << 48) - 1);
        self.state48
    }
}

/// `rand_r`: 11, 10 and 10 bits from three rounds of a congruential generator.
pub fn reentrant(state: &mut u32) -> u32 {
    [11, 10, 10].into_iter().fold(0, |result, bits| {
        *state = state.wrapping_mul(1_103_515_245).wrapping_add(12345);
        result << bits | *state >> 16 & ((1 << bits) - 1)
    })
}
