//! The C program that holds several kernels, calls them and prints their checksums.

use std::collections::BTreeSet;
use std::fmt::Write;

use crate::kernel::{Array, Kernel, Placement, Scalar, Shape, extent, mentions};
use crate::layout::{PAGE_BYTES, Placed, lay_out};

/// The global that is written right before each call of a kernel, and right after it.
pub const RUNNING: &str = "running";
/// The other half of a program that runs natively.
pub const GUARD: &str = include_str!("guard.c");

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

static volatile int running;
void (*guard)(void *, long, int);

static void *row_tables[26][300];
static void *link_rows(int table, void *first, int count, long bytes, int order) {
  for (int k = 0; k < count; k++)
    row_tables[table][k] = (char *)first + bytes * (order == 0 ? k : order == 1 ? count - 1 - k : k / 2);
  return row_tables[table];
}
";

/// The elements that are generated; the rest of an array repeats them.
const PERIOD: u32 = 509;

/// The elements that each pool needs.
type Pools = [u32; Scalar::ALL.len()];

pub fn pool_name(element: Scalar) -> String {
    format!("pool_{}", element.c_name())
}

fn address(placed: &Placed, offset: u32) -> String {
    format!("{} + {}", pool_name(placed.array.element), placed.range.start + offset)
}

/// What protects the pages around a call, and what frees them again.
fn guards(placed: &[Placed]) -> [String; 2] {
    let pools: BTreeSet<String> = placed.iter().map(|it| pool_name(it.array.element)).collect();
    let [mut before, after] = [0, 2].map(|rights| {
        let whole = |pool| format!("  if (guard) guard({pool}, sizeof {pool}, {rights});\n");
        pools.iter().map(whole).collect::<String>()
    });
    for (placed, touched) in placed.iter().filter_map(|it| Some((it, it.footprint?))) {
        let bytes = (touched.highest + 1 - touched.lowest) * placed.array.element.bytes();
        let (first, rights) = (address(placed, touched.lowest), 1 + u8::from(touched.is_written));
        _ = writeln!(before, "  if (guard) guard({first}, {bytes}, {rights});");
    }
    [before, after]
}

impl Kernel {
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
            Shape::Rows if *rank > 1 => {
                format!("{ty} (**{restrict}{name}){}", "[w]".repeat(*rank as usize - 2))
            }
            Shape::Fixed | Shape::Flat(_) | Shape::Rows => format!("{ty} *{restrict}{name}"),
            Shape::Global => format!("static {ty} {name}_#{fixed}{};\n", rows(&fixed)),
        }
    }

    /// Gives the text, and notes what its calls need of the pools.
    fn render(&self, pools: &mut Pools) -> String {
        let body = self.body.to_string();
        let switch = if self.measured.needs_rounding { "OFF" } else { "ON" };
        let mut text = format!("\n_Pragma(\"STDC FP_CONTRACT {switch}\")\n");
        let helpers = self.helpers.iter().filter(|(name, _)| mentions(&body, name));
        text.extend(helpers.map(|(_, it)| it.as_str()));
        let mut parameters = format!("{0} n, {0} m, {0} w", self.size_type);
        for (_, array) in self.used_arrays() {
            match array.shape {
                Shape::Global => text += &self.declaration(array),
                _ => parameters += &format!(", {}", self.declaration(array)),
            }
        }
        _ = writeln!(text, "void kernel_#({parameters}) {{{body}}}\nstatic void test_#(void) {{");
        (0..self.calls.len()).for_each(|index| text += &self.render_call(index, pools));
        (text + "  printf(\"%ld %lx\\n\", #L, checksum);\n  checksum = 0;\n}\n")
            .replace('#', &self.seed.to_string())
    }

    fn render_call(&self, index: usize, pools: &mut Pools) -> String {
        let (call, placed) = (&self.calls[index], lay_out(self, index));
        let width = extent(call.n.max(call.m));
        let mut arguments = format!("{}, {}, {width}", call.n, call.m);
        let mut regions = Vec::new();
        for it in &placed {
            let Array { element, rank, shape, .. } = *it.array;
            let (start, length) = (address(it, 0), &mut pools[element as usize]);
            *length = it.range.end.max(*length);
            arguments += &match shape {
                Shape::Rows if rank > 1 => {
                    let (bytes, order) = (width.pow(rank - 1) * element.bytes(), call.rows as u8);
                    format!(", link_rows({}, {start}, {width}, {bytes}, {order})", it.position)
                }
                _ => format!(", (void *)({start})"),
            };
            regions.push((it.position, element, start, it.range.len() as u32));
        }
        for (position, array) in
            self.used_arrays().into_iter().filter(|it| it.1.shape == Shape::Global)
        {
            // Its functions come with the pool.
            pools[array.element as usize] = pools[array.element as usize].max(1);
            regions.push((
                position,
                array.element,
                format!("(void *){}_#", array.name),
                self.elements(array, call),
            ));
        }
        let (mut fills, mut sums) = (String::new(), String::new());
        for (position, element, start, count) in regions {
            let (ty, whole) = (element.c_name(), u8::from(self.has_whole_numbers));
            _ = writeln!(fills, "  fill_{ty}({start}, {count}, {position}, {whole});");
            _ = writeln!(sums, "  sum_{ty}({start}, {count});");
        }
        let is_guarded = matches!(call.placement, Placement::Guarded { .. });
        let [protect, release] = guards(if is_guarded { &placed } else { &[] });
        format!(
            "{fills}{protect}  {RUNNING} = 1, kernel_#({arguments}), {RUNNING} = 0;\n{release}{sums}"
        )
    }
}

/// The pool of one type, and the functions that fill an array of it and add it to the checksum.
fn pool(element: Scalar, length: u32) -> String {
    let (ty, page) = (element.c_name(), PAGE_BYTES / element.bytes());
    let length = length.next_multiple_of(page) + page;
    let value = match element {
        Scalar::F32 | Scalar::F64 => {
            "whole ? (int)(state >> 61) - 3 : (state >> 40) / 8388593.0 - 1"
        }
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
static _Alignas({PAGE_BYTES}) {ty} pool_{ty}[{length}];
static void fill_{ty}({ty} *p, int count, int array, int whole) {{
  uint64_t state = count + 7919 * array;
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
