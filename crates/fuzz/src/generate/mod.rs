//! Random loop kernels, rich in what breaks optimizers.
//!
//! Subscripts stay inside their arrays by construction. Signed overflow is only made unlikely: the
//! caller drops a kernel in which the interpreter finds any.

mod access;
mod families;
mod filters;
mod loops;
mod pairs;
mod pixels;
mod statements;
mod tables;
mod values;

use fastrand::Rng;
use loops::InductionVariable;

use crate::kernel::{Array, Call, Kernel, Placement, RowOrder, Scalar, Shape};
use crate::tree::Node;

/// Empty and single rounds, and both sides of the edges of vectors and tiles.
const SIZES: &[u32] =
    &[0, 1, 2, 3, 4, 5, 7, 8, 9, 12, 13, 15, 16, 17, 24, 25, 31, 32, 33, 63, 64, 65, 129];

#[derive(Clone)]
struct Variable {
    name: String,
    ty: Scalar,
}

struct Generator {
    random: Rng,
    /// How likely each feature is that hinders optimization, from 0 to 1.
    wildness: f64,
    /// Loops may carry OpenMP pragmas, legal or not.
    has_pragmas: bool,
    /// Constants have few bits, so that most products are exact.
    has_whole_numbers: bool,
    /// The type of most arrays and scalars.
    theme: Scalar,
    size_type: &'static str,
    arrays: Vec<Array>,
    /// What is in scope.
    inductions: Vec<InductionVariable>,
    locals: Vec<Variable>,
    /// The variables of the whole function.
    scalars: Vec<Variable>,
    /// Integers of the whole function that stay small enough to be subscripts.
    indices: Vec<String>,
    /// A `continue` here would still advance its loop.
    may_continue: bool,
    /// What goes before and after the loops.
    prologue: Vec<Node>,
    epilogue: Vec<Node>,
    helpers: Vec<(&'static str, String)>,
    names_made: usize,
    deepest: usize,
    /// A diagonal of lanes fits only a large table.
    needs_long_rows: bool,
    statements_left: u32,
}

pub fn kernel(seed: u64, has_whole_numbers: bool) -> Kernel {
    let mut generator = Generator { has_whole_numbers, ..Generator::new(seed) };
    let loops = generator.family();
    let rank = generator.arrays.iter().map(|array| array.rank).max().unwrap_or(1);
    let largest = match (generator.deepest, rank) {
        (..=2, 1) => 129,
        (..=2, 2) if generator.needs_long_rows || generator.chance(0.2) => 65,
        (..=3, ..=2) => 33,
        (..=4, _) => 13,
        _ => 9,
    };
    let restrict = generator.chance(0.25);
    let mut calls: Vec<_> =
        (0..4).map(|position| generator.call(largest, position, restrict)).collect();
    // Touching arrays change a kernel's static variables, on which the guards' footprints depend.
    let guarded = [true, false].map(|at_end| Placement::Guarded { at_end });
    let first_pair = generator.random.usize(..64);
    let touching =
        (0..if restrict { 0 } else { 4 }).map(|pair| Placement::Touching(first_pair + pair));
    calls.extend(guarded.into_iter().chain(touching).map(|it| generator.small_call(largest, it)));
    let Generator { arrays, size_type, helpers, prologue, epilogue, .. } = generator;
    let body = Node::sequence([prologue, loops, epilogue].concat());
    let (script, measured) = Default::default();
    Kernel {
        seed,
        arrays,
        restrict,
        size_type,
        largest,
        helpers,
        body,
        calls,
        has_whole_numbers,
        script,
        measured,
    }
}

impl Generator {
    fn new(seed: u64) -> Generator {
        use Scalar::*;
        let mut random = Rng::with_seed(seed.wrapping_mul(0x9e37_79b9_7f4a_7c15));
        let themes =
            [F64, F64, F64, F64, F32, F32, F32, I32, I32, U32, U32, I64, U64, I16, U16, I8, U8];
        let size_types = ["int", "int", "int", "int", "int", "long", "unsigned", "size_t"];
        Generator {
            wildness: [0.0, 0.1, 0.3, 0.5, 1.0][random.usize(..5)],
            theme: themes[random.usize(..themes.len())],
            size_type: size_types[random.usize(..size_types.len())],
            has_pragmas: random.u8(..10) == 0,
            has_whole_numbers: false,
            random,
            arrays: Vec::new(),
            inductions: Vec::new(),
            locals: Vec::new(),
            scalars: Vec::new(),
            indices: Vec::new(),
            may_continue: false,
            prologue: Vec::new(),
            epilogue: Vec::new(),
            helpers: Vec::new(),
            names_made: 0,
            deepest: 0,
            needs_long_rows: false,
            statements_left: 6,
        }
    }

    fn chance(&mut self, probability: f64) -> bool {
        self.random.f64() < probability
    }

    /// `probability` is that in the wildest kernels.
    fn wild(&mut self, probability: f64) -> bool {
        self.chance(probability * self.wildness)
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())].clone()
    }

    fn fresh_name(&mut self, stem: &str) -> String {
        self.names_made += 1;
        format!("{stem}{}", self.names_made)
    }

    fn some_type(&mut self) -> Scalar {
        if self.wild(0.3) || self.chance(0.04) { self.pick(&Scalar::ALL) } else { self.theme }
    }

    fn new_array(&mut self, rank: u32) -> Array {
        let like_last = self.arrays.last().map(|last| last.shape).filter(|_| self.random.bool());
        let row = if self.wild(0.5) { 'm' } else { 'w' };
        let shapes = [
            Shape::Variable,
            Shape::Variable,
            Shape::Fixed,
            Shape::Flat(row),
            Shape::Global,
            Shape::Field,
        ];
        let shape = if self.chance(0.06) { Shape::Rows } else { self.pick(&shapes) };
        let shape = like_last.unwrap_or(shape);
        let name = char::from(b'A' + self.arrays.len() as u8);
        let array = Array { name, element: self.some_type(), rank, shape };
        self.arrays.push(array.clone());
        array
    }

    /// A variable of the whole function, whose last value may be looked at.
    fn new_scalar(&mut self) -> Variable {
        let variable = Variable { name: self.fresh_name("s"), ty: self.some_type() };
        let Variable { name, ty } = &variable;
        let storage = if self.chance(0.15) { "static " } else { "" };
        let first = self.constant(*ty);
        self.prologue
            .push(Node::statement(format!("{storage}{} {name} = $;", ty.c_name()), [first]));
        if self.chance(0.7) {
            self.epilogue.push(Node::statement(format!("{}({name});", ty.keeper()), []));
        }
        self.scalars.push(variable.clone());
        variable
    }

    /// The first call is large and has no overlap, so that optimized loops are sure to run.
    fn call(&mut self, largest: u32, position: usize, restrict: bool) -> Call {
        let sizes = &SIZES[..SIZES.partition_point(|&size| size <= largest)];
        let sizes = match position {
            0 => &sizes[sizes.len() * 2 / 3..],
            1 => &sizes[..4],
            _ => sizes,
        };
        let n = self.pick(sizes);
        let m = if self.chance(0.2) {
            n
        } else {
            self.pick(if position == 1 { &SIZES[..8] } else { sizes })
        };
        let (moved, onto) =
            (self.random.usize(..self.arrays.len()), self.random.usize(..self.arrays.len()));
        let [first, second] = [moved, onto].map(|position| &self.arrays[position]);
        let is_late = !restrict && position > 1;
        let may_overlap = is_late && moved != onto && first.can_share_memory_with(second);
        // Distances of about a row or a whole array put the overlap at the edge of what is touched.
        let row = crate::kernel::extent(n.max(m));
        let distance = self.pick(&[
            0,
            0,
            1,
            1,
            2,
            3,
            n,
            m,
            n.max(1) - 1,
            m.max(1) - 1,
            m + 1,
            row,
            row * (n.max(1) - 1) + m,
            row * (n.max(1) - 1) + m.max(1) - 1,
            row * (m.max(1) - 1) + n.max(1) - 1,
        ]);
        let placement = if may_overlap {
            Placement::Overlapping(moved, onto, distance)
        } else {
            Placement::Apart
        };
        let orders = [RowOrder::Ascending, RowOrder::Descending, RowOrder::Doubled];
        Call { n, m, placement, rows: self.pick(&orders[..if position > 1 { 3 } else { 2 }]) }
    }

    /// With a few vectors at most, the first and the last iteration are close enough to be swapped.
    fn small_call(&mut self, largest: u32, placement: Placement) -> Call {
        let sizes = match placement {
            Placement::Touching(_) => &[2, 4, 4, 5, 8, 8, 9, 16][..],
            _ => &[1, 3, 4, 5, 7, 8, 9, 13, 16, 17, 25, 33],
        };
        let [n, m] = [(); 2].map(|()| self.pick(sizes).min(largest));
        Call { n, m, placement, rows: RowOrder::Ascending }
    }
}
