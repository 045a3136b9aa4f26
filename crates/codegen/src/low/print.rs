//! The low IR as text.

use std::fmt::{Debug, Display, Formatter, Result};

use scoplab_ir::{FunctionId, Program};

use super::*;

impl Display for Type {
    fn fmt(&self, out: &mut Formatter) -> Result {
        write!(out, "{}{}", if self.is_float() { 'f' } else { 'i' }, self.scalar.bits())?;
        if self.is_vector() { write!(out, "x{}", self.lanes) } else { Ok(()) }
    }
}

impl Display for Body {
    fn fmt(&self, out: &mut Formatter) -> Result {
        self.text().fmt(out)
    }
}

impl Body {
    /// With numbers for functions and globals.
    pub(super) fn text(&self) -> Text<'_> {
        Text { body: self, context: None }
    }
}

impl Module {
    /// A function of this module, which was lowered from `program`, if it has a body.
    pub fn text<'a>(&'a self, program: &'a Program, id: FunctionId) -> Option<Text<'a>> {
        Some(Text { body: self.functions[id].body.as_ref()?, context: Some((program, self, id)) })
    }
}

/// Displays a body.
pub struct Text<'a> {
    body: &'a Body,
    context: Option<(&'a Program, &'a Module, FunctionId)>,
}

impl Display for Text<'_> {
    fn fmt(&self, out: &mut Formatter) -> Result {
        let function = self.context.map(|(_, module, id)| &module.functions[id]);
        let name = function.map_or("", |function| &function.name);
        let results = function.map(|function| list(&function.signature.results));
        let results = prefixed(" -> ", &results.unwrap_or_default());
        writeln!(out, "function {name}({}){results} {{", self.declarations(&self.body.parameters))?;
        let uses = self.body.use_counts();
        let is_used = |slot| {
            let is_slot = |value| self.body.constant(value) == Some(Constant::Slot(slot));
            uses.iter().any(|(value, &count)| count > 0 && is_slot(value))
        };
        for (id, slot) in self.body.slots.iter().filter(|(id, _)| is_used(*id)) {
            writeln!(out, "  slot{}: {} bytes, aligned to {}", id.0, slot.size, slot.alignment)?;
        }
        self.write_region(out, &self.body.region, 2)?;
        writeln!(out, "}}")
    }
}

pub(super) fn list(items: impl IntoIterator<Item = impl ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

fn prefixed(prefix: &str, text: &str) -> String {
    if text.is_empty() { String::new() } else { format!("{prefix}{text}") }
}

/// `CompareUnsigned(Less)` as `compare_unsigned.less`.
fn word(variant: impl Debug) -> String {
    let mut word = String::new();
    let name = format!("{variant:?}")
        .replace(" { is_signed: true }", "(Signed)")
        .replace(" { is_signed: false }", "(Unsigned)");
    for letter in name.chars() {
        if letter.is_uppercase() && word.ends_with(char::is_alphanumeric) {
            word.push('_');
        }
        match letter {
            '(' | ',' => word.push('.'),
            _ if letter.is_alphanumeric() => word.push(letter.to_ascii_lowercase()),
            _ => {}
        }
    }
    word
}

/// The shortest digits that give the bits back.
fn number(ty: Type, bits: i64) -> String {
    let (single, double) = (f32::from_bits(bits as u32), f64::from_bits(bits as u64));
    match ty.scalar {
        Scalar::F32 if !single.is_nan() => format!("{single:?}"),
        Scalar::F64 if !double.is_nan() => format!("{double:?}"),
        Scalar::F32 => format!("nan({:#x})", bits as u32),
        Scalar::F64 => format!("nan({bits:#x})"),
        _ => bits.to_string(),
    }
}

impl Text<'_> {
    pub(super) fn name(&self, value: Value) -> String {
        match self.body.constant(value) {
            Some(Constant::Bits(bits)) => number(self.body.ty(value), bits),
            Some(Constant::Global(id)) => match self.context {
                Some((program, ..)) => format!("@{}", program.globals[id].name),
                None => format!("global{}", id.0),
            },
            Some(Constant::Function(id)) => self.function(id),
            Some(Constant::Slot(id)) => format!("slot{}", id.0),
            None => format!("v{}", value.0),
        }
    }

    fn function(&self, id: FunctionId) -> String {
        match self.context {
            Some((_, module, _)) => format!("@{}", module.functions[id].name),
            None => format!("function{}", id.0),
        }
    }

    fn names(&self, values: &[Value]) -> String {
        list(values.iter().map(|&value| self.name(value)))
    }

    fn declaration(&self, value: Value) -> String {
        format!("v{}: {}", value.0, self.body.ty(value))
    }

    fn declarations(&self, values: &[Value]) -> String {
        list(values.iter().map(|&value| self.declaration(value)))
    }

    fn location(&self, access: &Access) -> String {
        let mut text = format!("[{}", self.name(access.base));
        if access.offset != 0 {
            let sign = if access.offset < 0 { '-' } else { '+' };
            text += &format!(" {sign} {}", access.offset.unsigned_abs());
        }
        text += "]";
        text.extend(access.narrow.map(|narrow| format!(" as {}", word(narrow))));
        text.extend(access.mask.map(|mask| format!(" if {}", self.name(mask))));
        text.extend(access.origin.volatile.then_some(" volatile"));
        text
    }

    /// A node without its regions.
    pub(super) fn heading(&self, node: &Node) -> String {
        let action = match &node.kind {
            NodeKind::Let(value) => self.body.op(*value).map_or_else(String::new, |op| {
                let exact = if op.exact { " exact" } else { "" };
                format!("{}{exact} {}", word(op.opcode), self.names(&op.operands))
            }),
            NodeKind::Load(_, access) => format!("load {}", self.location(access)),
            NodeKind::Store(access, value) => {
                format!("store {}, {}", self.location(access), self.name(*value))
            }
            NodeKind::Call(call) => {
                let callee = match call.callee {
                    Callee::Direct(id) => self.function(id),
                    Callee::Indirect(pointer) => self.name(pointer),
                };
                format!("call {callee}({})", self.names(&call.arguments))
            }
            NodeKind::Intrinsic { intrinsic, operands, .. } => {
                word(intrinsic) + &prefixed(" ", &self.names(operands))
            }
            NodeKind::If(branch) => format!("if {}", self.name(branch.condition)),
            NodeKind::Block(block) => format!("block{}", block.label.0),
            NodeKind::Loop(repeated) => self.loop_heading(repeated),
        };
        match node.results() {
            [] => action,
            results => format!("{} = {action}", self.declarations(results)),
        }
    }

    fn loop_heading(&self, repeated: &Loop) -> String {
        let carried = repeated.parameters.iter().zip(&repeated.initial);
        let start = |(&own, &first)| format!("{} = {}", self.declaration(own), self.name(first));
        let mut text = format!("loop ({})", list(carried.map(start)));
        if let Some(InductionVariable { value, start, end, step, .. }) = repeated.induction() {
            let [value, start, end] = [value, start, end].map(|value| self.name(value));
            text += &format!(" for {value} from {start} below {end} by {step}");
        }
        text
    }

    fn notes(&self, repeated: &Loop) -> String {
        let notes = &repeated.notes;
        let mut words = Vec::new();
        words.extend(Some(notes.description.clone()).filter(|text| !text.is_empty()));
        words.extend(notes.wanted_lanes.map(|lanes| format!("wants {lanes} lanes")));
        words.extend(notes.wanted_unroll.map(|times| format!("wants unrolling {times} times")));
        words.extend(notes.wanted_threads.then(|| "wants threads".into()));
        words.extend(notes.lanes.map(|lanes| format!("{lanes} lanes")));
        words.extend(notes.unrolled.map(|times| format!("unrolled {times} times")));
        words.extend(notes.remainder.then(|| "remainder".into()));
        words.extend(notes.cold.then(|| "cold".into()));
        words.extend(notes.is_for_small_size.then(|| "for a small size".into()));
        for &(position, op) in &notes.reductions {
            let parameter = repeated.parameters.get(position);
            words.extend(parameter.map(|it| format!("v{} reduces by {}", it.0, word(op))));
        }
        words.extend(notes.private.iter().map(|slot| format!("private slot{}", slot.0)));
        prefixed("  # ", &list(words))
    }

    pub(super) fn exit(&self, exit: &Exit) -> String {
        let values = self.names(exit.values());
        match exit {
            Exit::Yield(_) => format!("yield{}", prefixed(" ", &values)),
            Exit::Jump(label, _) => {
                format!("leave block{}{}", label.0, prefixed(" with ", &values))
            }
            Exit::Return(_) => format!("return{}", prefixed(" ", &values)),
            Exit::Unreachable => "unreachable".into(),
        }
    }

    fn write_region(&self, out: &mut Formatter, region: &Region, indent: usize) -> Result {
        let margin = " ".repeat(indent);
        for node in &region.nodes {
            write!(out, "{margin}{}", self.heading(node))?;
            let repeated = if let NodeKind::Loop(it) = &node.kind { Some(it) } else { None };
            for (position, inner) in node.regions().enumerate() {
                if position == 0 {
                    writeln!(out, " {{{}", repeated.map(|it| self.notes(it)).unwrap_or_default())?;
                } else if inner.nodes.is_empty() && yields_nothing(inner) {
                    continue;
                } else {
                    writeln!(out, " else {{")?;
                }
                self.write_region(out, inner, indent + 2)?;
                write!(out, "{margin}}}")?;
            }
            if let Some(Control::While(test)) = repeated.map(|it| it.control) {
                write!(out, " while {}", self.name(test))?;
            }
            writeln!(out)?;
        }
        match yields_nothing(region) {
            true => Ok(()),
            false => writeln!(out, "{margin}{}", self.exit(&region.exit)),
        }
    }
}

fn yields_nothing(region: &Region) -> bool {
    region.exit.is_yield() && region.exit.values().is_empty()
}
