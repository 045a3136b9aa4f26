//! The order of accesses in an outer loop that runs in lanes. The interpreter runs one iteration
//! after another, and a vector makes each access for all of them before the next.

/// Longer iterations keep the interpreter's order, so that memory stays bounded.
const MOST_WAITING: usize = 1 << 22;

#[derive(Clone, Copy)]
pub(super) struct Access {
    pub line: u32,
    pub array: u8,
    pub band: u8,
    pub write: bool,
}

#[derive(Default)]
pub(super) struct Lockstep {
    waiting: Vec<Access>,
    /// Where the accesses of each lane begin.
    starts: Vec<usize>,
}

impl Lockstep {
    pub fn access(&mut self, access: Access, make: &mut impl FnMut(Access)) {
        if self.starts.is_empty() {
            return make(access);
        }
        self.waiting.push(access);
        if self.waiting.len() == MOST_WAITING {
            self.finish(make);
        }
    }

    pub fn start_iteration(&mut self, lanes: u32, make: &mut impl FnMut(Access)) {
        if self.starts.len() >= lanes as usize {
            self.finish(make);
        }
        self.starts.push(self.waiting.len());
    }

    pub fn finish(&mut self, make: &mut impl FnMut(Access)) {
        self.starts.push(self.waiting.len());
        let lanes = || self.starts.windows(2).map(|it| &self.waiting[it[0]..it[1]]);
        for position in 0..lanes().map(<[_]>::len).max().unwrap_or(0) {
            lanes().filter_map(|lane| lane.get(position)).for_each(|&access| make(access));
        }
        self.waiting.clear();
        self.starts.clear();
    }
}
