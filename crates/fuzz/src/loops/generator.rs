//! The state of the grammar, and the function around its loop.
//!
//! Each kernel uses a random few of the grammar's features, as in swarm testing (Groce et al., 2012).
//! With all of them at once, hardly any loop could be vectorized.

use fastrand::Rng;

use super::Loop;
use super::access::{Array, Style};
use super::arithmetic::Value;
use super::header::Header;
use crate::kernel::Scalar;
use crate::tree::Node;

#[derive(Clone, Copy, PartialEq)]
pub enum Feature {
    Reductions,
    /// Minima, their places, and last matches.
    Selections,
    Branches,
    Switches,
    Gotos,
    Exits,
    InnerLoops,
    Gathers,
    Scatters,
    /// Subscripts that repeat, run backwards or stand still.
    Patterns,
    RunTimeStrides,
    /// Loads from the arrays that the loop writes.
    Dependences,
    Carried,
    Inductions,
    /// Hashes, running minima, sums of whole numbers, toggles, flat rows and flags.
    Recurrences,
    Channels,
    Groups,
    Rows,
    /// Divisions, shifts by variables and counts of bits.
    RareOperations,
}

const FEATURES: [Feature; 19] = {
    use Feature::*;
    [
        Reductions,
        Selections,
        Branches,
        Switches,
        Gotos,
        Exits,
        InnerLoops,
        Gathers,
        Scatters,
        Patterns,
        RunTimeStrides,
        Dependences,
        Carried,
        Inductions,
        Recurrences,
        Channels,
        Groups,
        Rows,
        RareOperations,
    ]
};

/// A scalar, whose interval holds at all times.
#[derive(Clone)]
pub struct Variable {
    pub value: Value,
    pub is_assignable: bool,
}

/// The statements before and after a loop.
#[derive(Default)]
pub struct Frame {
    pub before: Vec<Node>,
    pub after: Vec<Node>,
}

pub struct Generator {
    pub random: Rng,
    features: Vec<Feature>,
    /// The types of most arrays and scalars.
    palette: Vec<Scalar>,
    pub header: Header,
    pub arrays: Vec<Array>,
    /// The elements in a pixel or a point, and the statements in a group.
    pub channels: u32,
    /// Which statement of a group this is.
    pub lane: Option<u32>,
    /// What is in scope.
    pub variables: Vec<Variable>,
    pub labels_ahead: Vec<String>,
    /// Inside an inner loop, whose induction variable is `j`: the most iterations.
    pub inner_trips: Option<u32>,
    /// Induction variables, each with the greatest value for `n` iterations as `a * n + b`.
    pub inductions: Vec<(String, u32, u32)>,
    /// Around all loops, and around the loop over `i`.
    pub function: Frame,
    pub row: Frame,
    /// What ends the body of the loop over `i`.
    pub latch: Vec<Node>,
    pub statements_left: u32,
    /// The loop over `i` tests the variable `goes_on`.
    pub has_flag: bool,
    names_made: u32,
}

pub fn kernel(seed: u64) -> Loop {
    let mut generator = Generator::new(seed);
    generator.header = generator.choose_header();
    generator.declare_arrays();
    generator.declare_scalars();
    let body = generator.body();
    let is_restrict = generator.chance(0.4);
    let (head, caller) = generator.interface(is_restrict);
    Loop { seed, head, body, caller, calls: generator.calls(is_restrict) }
}

impl Generator {
    fn new(seed: u64) -> Generator {
        use Scalar::*;
        let mut random = Rng::with_seed(seed.wrapping_mul(0x9e37_79b9_7f4a_7c15));
        let types = [I8, U8, U8, U8, I16, I16, U16, I32, I32, U32, I64, U64, F32, F32, F32, F64];
        let palette = (0..random.u8(1..=3)).map(|_| types[random.usize(..types.len())]).collect();
        let count = [0, 1, 1, 1, 2, 2, 2, 2, 3, 3, 4, 8][random.usize(..12)];
        Generator {
            features: (0..count).map(|_| FEATURES[random.usize(..FEATURES.len())]).collect(),
            palette,
            header: Header::default(),
            arrays: Vec::new(),
            channels: [2, 2, 2, 3, 3, 3, 4, 4, 4, 5, 8][random.usize(..11)],
            lane: None,
            variables: Vec::new(),
            labels_ahead: Vec::new(),
            inner_trips: None,
            inductions: Vec::new(),
            function: Frame::default(),
            row: Frame::default(),
            latch: Vec::new(),
            statements_left: random.u32(2..8),
            has_flag: false,
            names_made: 0,
            random,
        }
    }

    pub fn has(&self, feature: Feature) -> bool {
        self.features.contains(&feature)
    }

    pub fn chance(&mut self, probability: f64) -> bool {
        self.random.f64() < probability
    }

    /// `probability` is that in the kernels with the feature.
    pub fn uses(&mut self, feature: Feature, probability: f64) -> bool {
        self.has(feature) && self.chance(probability)
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())].clone()
    }

    pub fn fresh_name(&mut self, stem: &str) -> String {
        self.names_made += 1;
        format!("{stem}{}", self.names_made)
    }

    pub fn some_type(&mut self) -> Scalar {
        if self.chance(0.05) { self.pick(&Scalar::ALL) } else { self.pick(&self.palette.clone()) }
    }

    fn body(&mut self) -> Node {
        let mut statements = self.loop_body();
        statements.append(&mut self.latch);
        let inner = self.inner_loop_around(statements);
        let Frame { before, after } = std::mem::take(&mut self.row);
        let mut nest = [before, vec![inner], after].concat();
        if self.has(Feature::Rows) {
            nest = vec![Node::statement("for (int r = 0; r < m; r++) {$}", [Node::sequence(nest)])];
        }
        if self.has(Feature::Exits) {
            nest = vec![Node::statement("{$}\ndone:;", [Node::sequence(nest)])];
        }
        let Frame { before, after } = std::mem::take(&mut self.function);
        Node::sequence([before, nest, after].concat())
    }

    /// The function's head with what it needs declared, and the statements that call it.
    fn interface(&self, is_restrict: bool) -> (String, String) {
        let size = self.header.size_type.c_name();
        let mut parameters = format!("{size} n, int m, int w, int s, int t, int k");
        let mut arguments = (0..6).map(|it| format!("sizes[{it}]")).collect::<Vec<_>>().join(", ");
        let [mut declarations, mut before, mut after] = [(); 3].map(|()| String::new());
        for (position, array) in self.arrays.iter().enumerate() {
            let (name, mut ty) = (&array.name, array.element.c_name().to_string());
            if array.style == Style::Structs {
                let fields: Vec<_> = (0..self.channels).map(|it| format!("c{it}")).collect();
                declarations += &format!("struct {name}_# {{ {ty} {}; }};\n", fields.join(", "));
                ty = format!("struct {name}_#");
            }
            let (data, length) = (format!("arrays[{position}]"), format!("lengths[{position}]"));
            if array.style == Style::Global {
                declarations += &format!("{ty} {name}[{}];\n", self.greatest_length(array));
                before += &format!("  memcpy({name}, {data}, {length});\n");
                if array.is_written {
                    after += &format!("  memcpy({data}, {name}, {length});\n");
                }
            } else {
                let constant = if array.is_written { "" } else { "const " };
                let restrict = if is_restrict { "restrict " } else { "" };
                parameters += &format!(", {constant}{ty} *{restrict}{name}");
                arguments += &format!(", {data}");
            }
        }
        // Through a volatile pointer, so that the loop is compiled once and knows no argument.
        let call = format!("  __typeof__(kernel_#) *volatile f = kernel_#;\n  f({arguments});\n");
        (format!("{declarations}void kernel_#({parameters})"), before + &call + &after)
    }
}
