//! The ways to write the loop over `i`. In all of them, `i` stays in `[0, n)`.

use super::access::Style;
use super::arithmetic::Value;
use super::calls::{MOST_TRIPS, Sizes};
use super::generator::{Feature, Generator};
use crate::kernel::Scalar;
use crate::tree::Node;

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Up,
    Down,
    While,
    DoWhile,
    /// By this constant.
    Stepped(u32),
    /// By the parameter `s`.
    RunTimeStep,
    /// By whole groups of this many elements.
    Unrolled(u32),
    /// Up to a zero in the array `Z`, which has one at `n` and ends there.
    Terminated,
}

#[derive(Clone, Copy)]
pub struct Header {
    pub form: Form,
    pub induction_type: Scalar,
    pub size_type: Scalar,
    /// The least `i`.
    pub first: u32,
    /// The bound is this number, which `n` then equals.
    pub fixed_size: Option<u32>,
}

impl Default for Header {
    fn default() -> Header {
        let (induction_type, size_type) = (Scalar::I32, Scalar::I32);
        Header { form: Form::Up, induction_type, size_type, first: 0, fixed_size: None }
    }
}

impl Header {
    /// The greatest `i`, unless the loop is empty.
    pub fn last(&self, sizes: &Sizes) -> Option<u32> {
        let (step, span) = match self.form {
            Form::Stepped(step) => (step, 1),
            Form::RunTimeStep => (sizes.s, 1),
            Form::Unrolled(width) => (width, width),
            _ => (1, 1),
        };
        Some(self.first + sizes.n.checked_sub(self.first + span)? / step * step)
    }

    pub fn induction(&self) -> Value {
        Value::named("i", self.induction_type).within(0, MOST_TRIPS.into())
    }

    /// Whether a `continue` would still advance the loop.
    pub fn may_continue(&self) -> bool {
        !matches!(self.form, Form::While | Form::DoWhile)
    }
}

impl Generator {
    pub fn choose_header(&mut self) -> Header {
        use Scalar::*;
        let form = if self.uses(Feature::Exits, 0.3) {
            Form::Terminated
        } else if self.uses(Feature::RunTimeStrides, 0.25) {
            Form::RunTimeStep
        } else if self.uses(Feature::Groups, 0.3) {
            Form::Unrolled(self.channels)
        } else if self.chance(0.3) {
            let stepped = Form::Stepped(self.random.u32(2..5));
            self.pick(&[Form::Down, Form::Down, Form::While, Form::While, Form::DoWhile, stepped])
        } else {
            Form::Up
        };
        let induction_type = self.pick(&[I32, I32, I32, I32, U32, I64, U64, U64]);
        let size = self.pick(&[3, 4, 8, 8, 16, 16, 24, 32, 64, 100, 128]);
        Header {
            form,
            induction_type,
            size_type: if self.chance(0.8) { induction_type } else { self.pick(&[I32, U32, U64]) },
            first: if form == Form::Terminated { 0 } else { self.pick(&[0, 0, 0, 0, 1, 1, 2, 5]) },
            fixed_size: self.chance(0.15).then_some(size),
        }
    }

    pub fn inner_loop_around(&mut self, statements: Vec<Node>) -> Node {
        let Header { form, induction_type, first, fixed_size, .. } = self.header;
        let bound = fixed_size.map_or("n".into(), |size| size.to_string());
        let ty = induction_type.c_name();
        let mut advance = String::new();
        for array in self.arrays.iter().filter(|it| it.style == Style::Walking) {
            advance += &format!(", {} += {}", array.pointer(), array.spacing);
            let constant = if array.is_written { "" } else { "const " };
            let row = if array.has_rows { " + r * w" } else { "" };
            let (element, pointer) = (array.element.c_name(), array.pointer());
            let declaration = format!("{constant}{element} *{pointer} = {}{row};", array.name);
            self.row.before.push(Node::statement(declaration, []));
        }
        let start = format!("{ty} i = {first}");
        let up = |test: &str, step: &str| format!("for ({start}; {test}; {step}{advance}) {{$}}");
        let below = match self.has_flag {
            true if self.random.bool() => format!("goes_on && i < {bound}"),
            true => format!("i < {bound} && goes_on"),
            false => format!("i < {bound}"),
        };
        let template = match form {
            Form::Up if first == 0 && self.chance(0.1) => up(&format!("i != {bound}"), "++i"),
            Form::Up if self.chance(0.15) => format!(
                "{start};\nfor (; {below}; i++{advance}) {{$}}{}",
                if self.has(Feature::Rows) { "" } else { "\nkeep(i);" }
            ),
            Form::Up => up(&below, "i++"),
            Form::Stepped(step) => up(&below, &format!("i += {step}")),
            Form::RunTimeStep => up(&below, "i += s"),
            Form::Unrolled(width) => {
                up(&format!("i + {width} <= {bound}"), &format!("i += {width}"))
            }
            Form::Terminated => {
                let test = self.pick(&["Z[i]", "i < n + 999 && Z[i] != 0", "i < n && Z[i]"]);
                format!("{start};\nfor (; {test}; i++{advance}) {{$}}\nkeep(i);")
            }
            Form::Down if induction_type.overflows() => {
                format!("for ({ty} i = ({ty}){bound} - 1; i >= {first}; i--{advance}) {{$}}")
            }
            Form::Down => {
                let advance = advance.trim_start_matches(", ");
                format!("for ({ty} i = {bound}; i-- > {first}; {advance}) {{$}}")
            }
            Form::While if first == 0 && self.random.bool() => {
                format!("{start}, left = {bound};\nwhile (left--) {{{{$}} i++{advance};}}")
            }
            Form::While => format!("{start};\nwhile ({below}) {{{{$}} i++{advance};}}"),
            Form::DoWhile => {
                format!("{start};\nif ({below}) do {{{{$}} i++{advance};}} while ({below});")
            }
        };
        Node::statement(template, [Node::sequence(statements)])
    }
}
