//! A generated kernel, with the calls that exercise it.

use std::collections::BTreeMap;

use crate::tree::Node;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scalar {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F32,
    F64,
}

impl Scalar {
    pub const ALL: [Scalar; 10] = {
        use Scalar::*;
        [I8, U8, I16, U16, I32, U32, I64, U64, F32, F64]
    };

    pub fn c_name(self) -> &'static str {
        [
            "char", "uint8_t", "short", "uint16_t", "int", "unsigned", "long", "uint64_t", "float",
            "double",
        ][self as usize]
    }

    pub fn bytes(self) -> u32 {
        [1, 1, 2, 2, 4, 4, 8, 8, 4, 8][self as usize]
    }

    pub fn is_float(self) -> bool {
        self >= Scalar::F32
    }

    /// Whether arithmetic in it may overflow, which is undefined.
    pub fn overflows(self) -> bool {
        matches!(self, Scalar::I32 | Scalar::I64)
    }

    /// The function of the program that adds a value of this type to the checksum.
    pub fn keeper(self) -> &'static str {
        if self.is_float() { "keep_real" } else { "keep" }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// `T A[][w]` or `T A[][w - 1]`, with `w` a parameter.
    Variable,
    /// `T A[][74]`.
    Fixed,
    /// `T *A`, subscripted as `A[i * row + j]` with this parameter for `row`.
    Flat(char),
    /// An array of structs, of which the second of two fields is used.
    Field,
    /// `T **A`, a table of pointers to rows.
    Rows,
    /// Not a parameter.
    Global,
}

#[derive(Clone, Debug)]
pub struct Array {
    pub name: char,
    pub element: Scalar,
    pub rank: u32,
    pub shape: Shape,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    pub n: u32,
    pub m: u32,
    pub placement: Placement,
    pub rows: RowOrder,
}

/// Where the arrays of a call lie. They are named by their positions.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Placement {
    Apart,
    /// The first array starts this many elements after the start of the second.
    Overlapping(usize, usize, u32),
    /// The lowest element that the call touches of one array is the highest of another. The number
    /// picks among the pairs of one type of which one is written.
    Touching(usize),
    /// What the call touches of each array ends, or starts, at a page that is not accessible. An
    /// array that it does not write is read-only.
    Guarded {
        at_end: bool,
    },
}

/// Where a table of row pointers has its rows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RowOrder {
    Ascending,
    Descending,
    /// Each two neighbours are one row.
    Doubled,
}

/// The elements of an array, from its start, between which a call stays.
#[derive(Clone, Copy, Debug)]
pub struct Footprint {
    pub lowest: u32,
    pub highest: u32,
    pub is_written: bool,
}

/// A length that holds every subscript of a kernel whose sizes are at most `size`.
pub fn extent(size: u32) -> u32 {
    2 * size.max(4) + 6
}

#[derive(Clone, Debug)]
pub struct Kernel {
    pub seed: u64,
    pub arrays: Vec<Array>,
    pub restrict: bool,
    /// The type of the sizes `n`, `m` and `w`.
    pub size_type: &'static str,
    /// No call has a larger size.
    pub largest: u32,
    /// Functions that the body may call. Here and in the body, `#` stands for the seed.
    pub helpers: Vec<(&'static str, String)>,
    pub body: Node,
    pub calls: Vec<Call>,
    /// Its floating-point data are small whole numbers, so that most products are exact.
    pub has_whole_numbers: bool,
    /// The steps that transform it by hand.
    pub script: Vec<String>,
    pub measured: Measured,
}

/// What [`measure`](crate::measure::measure) finds by running a kernel.
#[derive(Clone, Debug, Default)]
pub struct Measured {
    /// By the positions of the call and the array.
    pub footprints: BTreeMap<(usize, usize), Footprint>,
    /// Contraction could change a result, so a pragma turns it off.
    pub needs_rounding: bool,
}

/// The names of the functions that are worth optimizing match this.
pub const KERNEL_NAMES: &str = "^(kernel|helper)";

pub fn mentions(text: &str, name: &str) -> bool {
    text.split(|character: char| !character.is_alphanumeric() && character != '_')
        .any(|word| word == name)
}

impl Array {
    /// The elements in one of its structs, or 1.
    pub fn unit(&self) -> u32 {
        if self.shape == Shape::Field { 2 } else { 1 }
    }

    pub fn can_share_memory_with(&self, other: &Array) -> bool {
        let is_movable = self.shape != Shape::Global && other.shape != Shape::Global;
        is_movable && (self.element, self.unit()) == (other.element, other.unit())
    }
}

impl Kernel {
    /// The elements of an array that a call may touch.
    pub fn elements(&self, array: &Array, call: &Call) -> u32 {
        let own = extent(call.n.max(call.m));
        let row = if matches!(array.shape, Shape::Fixed | Shape::Global) {
            extent(self.largest)
        } else {
            own
        };
        own * row.pow(array.rank - 1) * array.unit()
    }

    /// The arrays that the body names, with their positions.
    pub fn used_arrays(&self) -> Vec<(usize, &Array)> {
        let body = self.body.to_string();
        let is_used = |array: &Array| {
            let suffix = if array.shape == Shape::Global { "_" } else { "" };
            mentions(&body, &format!("{}{suffix}", array.name))
        };
        self.arrays.iter().enumerate().filter(|(_, array)| is_used(array)).collect()
    }
}
