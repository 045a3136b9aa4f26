//! Appends operations to a list of nodes, for passes that change a body in place.

use scoplab_ir::Span;

use crate::low::*;

pub(super) struct Writer<'a> {
    pub body: &'a mut Body,
    pub nodes: Vec<Node>,
}

impl Writer<'_> {
    pub fn op(&mut self, opcode: Opcode, ty: Type, operands: &[Value], span: Span) -> Value {
        let op = Op { opcode, operands: Operands::from_slice(operands), exact: false };
        let value = self.body.values.push(ValueData { ty, definition: Definition::Op(op) });
        self.nodes.push(Node { kind: NodeKind::Let(value), span });
        value
    }

    pub fn with_bits(&mut self, opcode: Opcode, value: Value, bits: i64, span: Span) -> Value {
        let ty = self.body.ty(value);
        let bits = if ty == Type::I32 { (bits as i32).into() } else { bits };
        let definition = Definition::Constant(Constant::Bits(bits));
        let constant = self.body.values.push(ValueData { ty, definition });
        self.op(opcode, ty, &[value, constant], span)
    }

    /// The value itself if it has that type.
    pub fn to(&mut self, opcode: Opcode, ty: Type, value: Value, span: Span) -> Value {
        if self.body.ty(value) == ty { value } else { self.op(opcode, ty, &[value], span) }
    }

    pub fn load(&mut self, access: Access, span: Span) -> Value {
        let loaded = self.body.bind(access.ty);
        self.nodes.push(Node { kind: NodeKind::Load(loaded, access), span });
        loaded
    }

    pub fn store(&mut self, access: Access, value: Value, span: Span) {
        self.nodes.push(Node { kind: NodeKind::Store(access, value), span });
    }
}
