//! The low IR as text, for tests and debugging.

use std::fmt::{Display, Formatter, Result};

use super::{Access, Body, Constant, Control, Exit, Node, NodeKind, Region, Type, Value};

impl Display for Type {
    fn fmt(&self, out: &mut Formatter) -> Result {
        write!(out, "{}{}", if self.is_float() { 'f' } else { 'i' }, self.scalar.bits())?;
        if self.is_vector() { write!(out, "x{}", self.lanes) } else { Ok(()) }
    }
}

impl Display for Body {
    fn fmt(&self, out: &mut Formatter) -> Result {
        writeln!(out, "({})", self.declarations(&self.parameters))?;
        self.write_region(out, &self.region, 2)
    }
}

impl Body {
    fn name(&self, value: Value) -> String {
        match self.constant(value) {
            Some(Constant::Bits(bits)) if self.ty(value).is_float() => format!("{bits:#x}"),
            Some(Constant::Bits(bits)) => bits.to_string(),
            Some(Constant::Global(id)) => format!("global{}", id.0),
            Some(Constant::Function(id)) => format!("function{}", id.0),
            Some(Constant::Slot(id)) => format!("slot{}", id.0),
            None => format!("v{}", value.0),
        }
    }

    fn names(&self, values: &[Value]) -> String {
        values.iter().map(|&value| self.name(value)).collect::<Vec<_>>().join(", ")
    }

    fn declarations(&self, values: &[Value]) -> String {
        let declare = |&value: &Value| format!("v{}: {}", value.0, self.ty(value));
        values.iter().map(declare).collect::<Vec<_>>().join(", ")
    }

    fn cell(&self, access: &Access) -> String {
        let narrow = access.narrow.map(|narrow| format!(" as {narrow:?}")).unwrap_or_default();
        let mask = access.mask.map(|mask| format!(" if {}", self.name(mask))).unwrap_or_default();
        format!("[{} {:+}]{narrow}{mask}", self.name(access.base), access.offset)
    }

    fn heading(&self, node: &Node) -> String {
        match &node.kind {
            NodeKind::Let(value) => self.op(*value).map_or_else(String::new, |op| {
                format!("{:?} {}", op.opcode, self.names(&op.operands))
            }),
            NodeKind::Load(_, access) => format!("load {}", self.cell(access)),
            NodeKind::Store(access, value) => {
                format!("store {}, {}", self.cell(access), self.name(*value))
            }
            NodeKind::Call(call) => {
                format!("call {:?} {}", call.callee, self.names(&call.arguments))
            }
            NodeKind::Intrinsic { intrinsic, operands, .. } => {
                format!("{intrinsic:?} {}", self.names(operands))
            }
            NodeKind::If(branch) => format!("if {}", self.name(branch.condition)),
            NodeKind::Block(block) => format!("block {}", block.label.0),
            NodeKind::Loop(repeated) => {
                let control = match repeated.control {
                    Control::While(condition) => format!("while {}", self.name(condition)),
                    Control::Count(counter) => {
                        let range = self.names(&[counter.start, counter.end]);
                        format!("for v{} in {range} by {}", counter.value.0, counter.step)
                    }
                };
                let parameters = self.declarations(&repeated.parameters);
                format!("loop ({parameters}) = ({}) {control}", self.names(&repeated.initial))
            }
        }
    }

    fn write_region(&self, out: &mut Formatter, region: &Region, indent: usize) -> Result {
        for node in &region.nodes {
            let results = self.declarations(node.results());
            let equals = if results.is_empty() { "" } else { " = " };
            writeln!(out, "{:indent$}{results}{equals}{}", "", self.heading(node))?;
            for inner in node.regions() {
                self.write_region(out, inner, indent + 2)?;
            }
        }
        let verb = match &region.exit {
            Exit::Yield(_) => "yield".to_owned(),
            Exit::Jump(label, _) => format!("leave block {} with", label.0),
            Exit::Return(_) => "return".to_owned(),
            Exit::Unreachable => "unreachable".to_owned(),
        };
        writeln!(out, "{:indent$}{verb} {}", "", self.names(region.exit.values()))
    }
}
