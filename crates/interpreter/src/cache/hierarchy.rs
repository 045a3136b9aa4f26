//! Levels of set-associative caches that replace the least recently used line.
//!
//! A level sees only what missed in the one before it, and a write is treated as a read.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Level {
    pub bytes: u32,
    pub ways: u32,
}

const EMPTY: u32 = u32::MAX;

struct Sets {
    count: u32,
    ways: usize,
    /// Set after set, each with its most recent line first.
    lines: Vec<u32>,
}

pub struct Hierarchy(Vec<Sets>);

impl Hierarchy {
    /// Each level holds a whole number of sets.
    pub fn new(levels: &[Level], line_bytes: u32) -> Hierarchy {
        let sets = |level: &Level| {
            let lines = level.bytes / line_bytes;
            Sets {
                count: lines / level.ways,
                ways: level.ways as usize,
                lines: vec![EMPTY; lines as usize],
            }
        };
        Hierarchy(levels.iter().map(sets).collect())
    }

    /// The number of levels in which the line misses.
    pub fn access(&mut self, line: u32) -> usize {
        self.0.iter_mut().position(|sets| sets.hits(line)).unwrap_or(self.0.len())
    }
}

impl Sets {
    fn hits(&mut self, line: u32) -> bool {
        let set = &mut self.lines[(line % self.count) as usize * self.ways..][..self.ways];
        move_to_front(set, line).is_ok()
    }
}

/// Gives the line's former place, or else the line that has dropped off the end.
pub fn move_to_front(lines: &mut [u32], line: u32) -> Result<usize, Option<u32>> {
    let mut carried = line;
    for (place, slot) in lines.iter_mut().enumerate() {
        carried = std::mem::replace(slot, carried);
        if carried == line {
            return Ok(place);
        }
    }
    Err((carried != EMPTY).then_some(carried))
}

/// A list for [`move_to_front`] that holds no line yet.
pub const fn no_lines<const N: usize>() -> [u32; N] {
    [EMPTY; N]
}
