//! A generated kernel with the calls that exercise it, and the C program that holds several.

use std::fmt::Write;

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
    /// The first array lies this many elements after the start of the second.
    pub overlap: Option<(usize, usize, u32)>,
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
}

/// The names of the functions that are worth optimizing match this.
pub const KERNEL_NAMES: &str = "^(kernel|helper)";

const SUPPORT: &str = "\
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

static uint64_t checksum;
static void keep(uint64_t bits) { checksum = (checksum ^ checksum >> 29) * 1000003 + bits; }
static void keep_real(double value) {
  union { double real; uint64_t bits; } both = {value};
  keep(value == value ? both.bits : 0);
}
";

/// The elements that are generated; the rest of an array repeats them.
const PERIOD: u32 = 509;

fn mentions(text: &str, name: &str) -> bool {
    text.split(|character: char| !character.is_alphanumeric() && character != '_')
        .any(|word| word == name)
}

impl Kernel {
    /// The elements of an array that a call may touch.
    fn elements(&self, array: &Array, call: &Call) -> u32 {
        let own = extent(call.n.max(call.m));
        let row = if matches!(array.shape, Shape::Fixed | Shape::Global) {
            extent(self.largest)
        } else {
            own
        };
        own * row.pow(array.rank - 1) * if array.shape == Shape::Field { 2 } else { 1 }
    }

    fn declaration(&self, array: &Array) -> String {
        let Array { name, rank, .. } = array;
        let (ty, fixed) = (array.element.c_name(), format!("[{}]", extent(self.largest)));
        let restrict = if self.restrict { "restrict " } else { "" };
        let rows = |row: &str| row.repeat(*rank as usize - 1);
        match array.shape {
            Shape::Variable => {
                let row = if self.seed.is_multiple_of(4) { "[w - 1]" } else { "[w]" };
                format!("{ty} {name}[{restrict}w]{}", rows(row))
            }
            Shape::Field => format!("struct pair_{ty} {name}[{restrict}w]{}", rows("[w]")),
            Shape::Fixed if *rank > 1 => format!("{ty} (*{restrict}{name}){}", rows(&fixed)),
            Shape::Fixed | Shape::Flat(_) => format!("{ty} *{restrict}{name}"),
            Shape::Global => format!("static {ty} {name}_#{fixed}{};\n", rows(&fixed)),
        }
    }

    /// Gives the text, and notes how many elements of each type its calls need.
    fn render(&self, pools: &mut [u32; Scalar::ALL.len()]) -> String {
        let body = self.body.to_string();
        let is_used = |array: &Array| {
            mentions(
                &body,
                &format!("{}{}", array.name, if array.shape == Shape::Global { "_" } else { "" }),
            )
        };
        let used: Vec<_> =
            self.arrays.iter().enumerate().filter(|(_, array)| is_used(array)).collect();
        let mut text = String::from("\n");
        text.extend(
            self.helpers
                .iter()
                .filter(|(name, _)| mentions(&body, name))
                .map(|(_, it)| it.as_str()),
        );
        let mut parameters = format!("{0} n, {0} m, {0} w", self.size_type);
        for (_, array) in &used {
            match array.shape {
                Shape::Global => text += &self.declaration(array),
                _ => parameters += &format!(", {}", self.declaration(array)),
            }
        }
        _ = writeln!(text, "void kernel_#({parameters}) {{{body}}}\nstatic void test_#(void) {{");
        for call in &self.calls {
            text += &self.render_call(call, &used, pools);
        }
        (text + "  printf(\"%ld %lx\\n\", #L, checksum);\n  checksum = 0;\n}\n")
            .replace('#', &self.seed.to_string())
    }

    fn render_call(&self, call: &Call, used: &[(usize, &Array)], pools: &mut [u32]) -> String {
        // Arrays of one type follow each other in its pool, with room for one to be moved.
        let mut ends = [0; Scalar::ALL.len()];
        let mut starts = vec![0; self.arrays.len()];
        let mut regions = Vec::new();
        for &(position, array) in used {
            let count = self.elements(array, call);
            if array.shape == Shape::Global {
                regions.push((array.element, format!("(void *){}_#", array.name), count));
                continue;
            }
            let end = &mut ends[array.element as usize];
            starts[position] = *end;
            *end += count + 1;
        }
        if let Some((moved, onto, distance)) = call.overlap {
            starts[moved] = starts[onto] + distance;
            let array = &self.arrays[moved];
            let end = &mut ends[array.element as usize];
            *end = (starts[moved] + self.elements(array, call)).max(*end);
        }
        for element in Scalar::ALL.into_iter().filter(|&element| ends[element as usize] > 0) {
            regions.push((element, format!("pool_{}", element.c_name()), ends[element as usize]));
        }
        let mut arguments = format!("{}, {}, {}", call.n, call.m, extent(call.n.max(call.m)));
        for &(position, array) in used.iter().filter(|(_, array)| array.shape != Shape::Global) {
            arguments +=
                &format!(", (void *)(pool_{} + {})", array.element.c_name(), starts[position]);
        }
        let mut for_regions = |action: &str| -> String {
            let each = regions.iter().map(|(element, start, count)| {
                pools[*element as usize] = pools[*element as usize].max(*count);
                format!("  {action}_{}({start}, {count});\n", element.c_name())
            });
            each.collect()
        };
        format!("{}  kernel_#({arguments});\n{}", for_regions("fill"), for_regions("sum"))
    }
}

/// The pool of one type, and the functions that fill an array of it and add it to the checksum.
fn pool(element: Scalar, length: u32) -> String {
    let ty = element.c_name();
    let value = match element {
        Scalar::F32 | Scalar::F64 => "(state >> 40) / 8388593.0 - 1",
        Scalar::I32 | Scalar::I64 => "(int)(state >> 59) - 12",
        _ => "state >> 11 ^ state << 9",
    };
    let bits = if element.is_float() { "p[k] == p[k] ? q[k].bits : 0" } else { "p[k]" };
    let word = if element == Scalar::F32 { "unsigned" } else { "uint64_t" };
    let view = match element.is_float() {
        true => format!("  union {{ {ty} real; {word} bits; }} *q = (void *)p;\n"),
        false => String::new(),
    };
    format!(
        "
struct pair_{ty} {{ {ty} other, value; }};
static {ty} pool_{ty}[{length}];
static void fill_{ty}({ty} *p, int count) {{
  uint64_t state = count;
  for (int k = 0; k < MIN(count, {PERIOD}); k++) {{
    state = state * 6364136223846793005 + 1442695040888963407;
    p[k] = {value};
  }}
  for (int k = {PERIOD}; k < count; k *= 2) memcpy(p + k, p, MIN(k, count - k) * sizeof *p);
}}
static void sum_{ty}({ty} *p, int count) {{
{view}  uint64_t sum = 0;
  for (int k = 0; k < count; k++) sum = (sum ^ sum >> 29) * 1000003 + ({bits});
  keep(sum);
}}
"
    )
}

/// A whole program, which prints for each kernel a line with its seed and a checksum.
pub fn program(kernels: &[Kernel]) -> String {
    let mut pools = [0; Scalar::ALL.len()];
    let functions: String = kernels.iter().map(|kernel| kernel.render(&mut pools)).collect();
    let used = Scalar::ALL.into_iter().filter(|&it| pools[it as usize] > 0);
    let pools: String = used.map(|it| pool(it, pools[it as usize])).collect();
    let tests: String =
        kernels.iter().map(|kernel| format!("  test_{}();\n", kernel.seed)).collect();
    format!("{SUPPORT}{pools}{functions}\nint main(void) {{\n{tests}}}\n")
}
