//! A picture of when each part of an array is touched.

/// The parts that an array is cut into.
pub const BANDS: usize = 48;
const MOST_COLUMNS: u64 = 256;

/// Columns of accesses per band, each for an equal stretch of a run of unknown length.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct AccessOrder {
    pub columns: Vec<[u32; BANDS]>,
    /// A column stands for 2 to this power of the run's accesses.
    shift: u32,
}

impl AccessOrder {
    /// `time` counts the accesses to all arrays.
    pub(super) fn record(&mut self, time: u64, band: usize) {
        self.reach(time);
        self.columns[(time >> self.shift) as usize][band] += 1;
    }

    /// Makes the picture end at this time.
    pub(super) fn reach(&mut self, time: u64) {
        while time >> self.shift >= MOST_COLUMNS {
            let merge = |pair: &[[u32; BANDS]]| {
                std::array::from_fn(|band| pair.iter().map(|column| column[band]).sum())
            };
            self.columns = self.columns.chunks(2).map(merge).collect();
            self.shift += 1;
        }
        self.columns.resize((time >> self.shift) as usize + 1, [0; BANDS]);
    }
}
