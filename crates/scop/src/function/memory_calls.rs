//! `memcpy`, `memmove` and `memset` as loops over the elements that their arguments point at.

use scoplab_ir::{
    BinaryOp, Block, Body, Call, CompareOp, Expr, ExprKind, FloatType, IntType, Loop, LoopForm,
    Place, Program, Span, Statement, StatementKind, Type, VarId, Variable,
};

use super::syntax::library_callee;

/// No variable of the source has these names, by which the model's builder knows such a loop.
const ITERATOR: &str = "'element";
const TARGET: &str = "'target";

/// Such a loop is better left to the library than kept as an opaque statement.
pub fn is_memory_loop(body: &Body, statement: &Statement) -> bool {
    let is_step = |step: &Statement| matches!(&step.kind, StatementKind::Assign(place, _) if is_named(body, place.as_variable(), ITERATOR));
    matches!(&statement.kind, StatementKind::Loop(source) if source.step.iter().any(is_step))
}

/// Whether a comparison of this pointer chooses the direction of a `memmove`.
pub fn is_move_target(body: &Body, pointer: &Expr) -> bool {
    is_named(body, pointer.as_variable(), TARGET)
}

fn is_named(body: &Body, variable: Option<VarId>, name: &str) -> bool {
    variable.is_some_and(|id| body.variables[id].name == name)
}

pub struct MemoryCall<'c> {
    call: &'c Call,
    /// Without its conversion to `void *`, as is the pointer of a [`Source`].
    target: &'c Expr,
    source: Source<'c>,
    size: &'c Expr,
    element: Type,
    element_bytes: u64,
}

enum Source<'c> {
    Memory {
        pointer: &'c Expr,
        may_overlap: bool,
    },
    /// The value of each element.
    Pattern(Expr),
    Zero,
}

impl<'c> MemoryCall<'c> {
    /// `None` for other calls, and where the pointers do not tell one type of element.
    pub fn of(program: &Program, call: &'c Call) -> Option<MemoryCall<'c>> {
        let name = library_callee(program, call)?.trim_start_matches("__builtin_");
        let (target, element) = typed(call.arguments.first()?)?;
        let (source, size) = match (name, &call.arguments[1..]) {
            ("memcpy" | "memmove", [source, size]) => {
                let (pointer, _) = typed(source).filter(|(_, own)| *own == element)?;
                (Source::Memory { pointer, may_overlap: name == "memmove" }, size)
            }
            ("memset", [byte, size]) if byte.as_int() == Some(0) => (Source::Zero, size),
            ("memset", [byte, size]) => (Source::Pattern(pattern(byte, &element)?), size),
            ("bzero", [size]) => (Source::Zero, size),
            _ => return None,
        };
        let element_bytes = element.fixed_size(&program.records).filter(|bytes| *bytes > 0)?;
        let is_whole = size.ty.as_int()?.bits() == 64
            && size.as_int().is_none_or(|size| size % i128::from(element_bytes) == 0);
        let fits = is_whole && call.result.as_ref().is_none_or(|result| result.ty.is_pointer());
        (fits && is_dense(program, &element)).then_some(MemoryCall {
            call,
            target,
            source,
            size,
            element,
            element_bytes,
        })
    }

    pub fn into_loops(self, body: &mut Body, span: Span) -> Block {
        let mut block = Vec::new();
        let mut keep = |name: &str, value: Expr| {
            let variable = declare(body, &mut block, name, value, span);
            body.read(variable, span)
        };
        let pointer = self.element.clone().pointer_to();
        let target = keep(TARGET, self.target.clone().cast(pointer.clone()));
        let source = match &self.source {
            Source::Memory { pointer: source, .. } => {
                Some(keep("source", Expr::clone(source).cast(pointer)))
            }
            Source::Pattern(value)
                if !matches!(value.kind, ExprKind::Int(_) | ExprKind::Float(_)) =>
            {
                Some(keep("pattern", value.clone()))
            }
            Source::Pattern(value) => Some(value.clone()),
            Source::Zero => None,
        };
        let bytes = keep("bytes", self.size.clone().cast(Type::LONG));
        let mut copy = |is_backward| {
            self.each_element(body, [&target, &bytes], source.as_ref(), is_backward, span)
        };
        match (&self.source, &source) {
            (Source::Memory { may_overlap: true, .. }, Some(source)) => {
                let is_forward =
                    Expr::compare(CompareOp::LessEqual, target.clone(), source.clone());
                block.push(Statement::new(
                    StatementKind::If(is_forward, copy(false), copy(true)),
                    span,
                ));
            }
            _ => block.extend(copy(false)),
        }
        block.extend(self.call.result.iter().map(|result| {
            Statement::assign(result.clone(), target.clone().cast(result.ty.clone()))
        }));
        block
    }

    fn each_element(
        &self,
        body: &mut Body,
        [target, bytes]: [&Expr; 2],
        source: Option<&Expr>,
        is_backward: bool,
        span: Span,
    ) -> Block {
        let (mut block, long) =
            (Vec::new(), |value: u64| Expr::int(value.into(), IntType::I64, span));
        let variable = declare(body, &mut block, ITERATOR, long(0), span);
        let iterator = body.read(variable, span);
        let next = Expr::binary(BinaryOp::Add, iterator.clone(), long(1));
        let count = Expr::binary(BinaryOp::Divide, bytes.clone(), long(self.element_bytes));
        let index = if is_backward {
            Expr::binary(BinaryOp::Subtract, count, next.clone())
        } else {
            iterator.clone()
        };
        let element = |pointer: &Expr| {
            Place::pointee(pointer.clone(), index.clone()).expect("it is a pointer")
        };
        let store = match (&self.source, source) {
            (Source::Memory { .. }, Some(source)) => {
                StatementKind::Assign(element(target), Expr::load(element(source)))
            }
            (_, Some(value)) => StatementKind::Assign(element(target), value.clone()),
            (_, None) => StatementKind::Zero(element(target)),
        };
        // A loop up to an exact size ends, as the model will assume, only after whole elements.
        let is_whole = self.element_bytes.is_power_of_two()
            && is_multiple(self.size, self.element_bytes.into());
        let test = if is_whole { CompareOp::Less } else { CompareOp::NotEqual };
        let source = Loop {
            label: body.new_label(),
            form: LoopForm::For,
            prelude: Vec::new(),
            condition: Expr::compare(
                test,
                Expr::binary(BinaryOp::Multiply, iterator, long(self.element_bytes)),
                bytes.clone(),
            ),
            body: vec![Statement::new(store, span)],
            step: vec![Statement::assign(body.place(variable, span), next)],
            header: span,
            pragmas: Vec::new(),
        };
        block.push(Statement::new(StatementKind::Loop(Box::new(source)), span));
        block
    }
}

fn declare(body: &mut Body, block: &mut Block, name: &str, value: Expr, span: Span) -> VarId {
    let variable = body.variables.push(Variable::temporary(name, value.ty.clone(), span));
    block.push(Statement::new(StatementKind::Declare(variable), span));
    block.push(Statement::new(StatementKind::Assign(body.place(variable, span), value), span));
    variable
}

/// A pointer as it was before all conversions, and its elements without the arrays around them.
fn typed(mut pointer: &Expr) -> Option<(&Expr, Type)> {
    while let ExprKind::Cast(operand) = &pointer.kind
        && operand.ty.is_pointer()
    {
        pointer = operand;
    }
    let mut element = pointer.ty.element()?;
    while let Type::Array(inner, _) = element {
        element = inner;
    }
    Some((pointer, if *element == Type::Void { Type::Int(IntType::U8) } else { element.clone() }))
}

/// Whether its scalars cover all its bytes, so that copying them is copying it.
fn is_dense(program: &Program, ty: &Type) -> bool {
    match ty {
        Type::Array(element, _) => is_dense(program, element),
        Type::Record(id) => {
            let (record, size) = (&program.records[*id], |ty: &Type| ty.size(&program.records).0);
            let fields = || record.fields.iter().map(|field| &field.ty);
            !record.is_union
                && fields().map(size).sum::<u64>() == record.size
                && fields().all(|it| is_dense(program, it))
        }
        _ => ty.is_scalar(),
    }
}

/// The element that has one value in each byte.
fn pattern(byte: &Expr, element: &Type) -> Option<Expr> {
    const EVERY_BYTE: u64 = u64::MAX / 255;
    let bits = byte.as_int().map(|byte| u64::from(byte as u8) * EVERY_BYTE);
    let real = |value: f64| {
        (!value.is_nan()).then(|| Expr::new(ExprKind::Float(value), element.clone(), byte.span))
    };
    match (element, bits) {
        (Type::Float(FloatType::F64), Some(bits)) => real(f64::from_bits(bits)),
        (Type::Float(FloatType::F32), Some(bits)) => real(f32::from_bits(bits as u32).into()),
        (Type::Int(IntType::Bool), bits) => {
            bits.filter(|bits| *bits == EVERY_BYTE).map(|_| Expr::int(1, IntType::Bool, byte.span))
        }
        (Type::Int(int), Some(bits)) => Some(Expr::int(bits.into(), *int, byte.span)),
        (Type::Int(int), None) if int.bytes() == 1 => Some(byte.clone().cast(element.clone())),
        (Type::Int(_), None) => {
            let low = byte.clone().cast(Type::Int(IntType::U8)).cast(Type::UNSIGNED_LONG);
            Some(
                Expr::binary(
                    BinaryOp::Multiply,
                    low,
                    Expr::int(EVERY_BYTE.into(), IntType::U64, byte.span),
                )
                .cast(element.clone()),
            )
        }
        _ => None,
    }
}

/// By its form, for a power of two, which wrapping around does not disturb.
fn is_multiple(size: &Expr, divisor: i128) -> bool {
    divisor == 1
        || match &size.kind {
            ExprKind::Int(value) => value % divisor == 0,
            ExprKind::Cast(operand) => {
                size.ty.as_int().is_some_and(|int| int.bits() >= 32)
                    && operand.ty.as_int().is_some()
                    && is_multiple(operand, divisor)
            }
            ExprKind::Binary(BinaryOp::Multiply, left, right) => {
                is_multiple(left, divisor) || is_multiple(right, divisor)
            }
            ExprKind::Binary(BinaryOp::Add | BinaryOp::Subtract, left, right) => {
                is_multiple(left, divisor) && is_multiple(right, divisor)
            }
            _ => false,
        }
}
