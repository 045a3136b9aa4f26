//! Whether a loop in lanes is printed with vector types, and with which.
//!
//! gcc and clang vectorize innermost loops well, so those get vector types only where every
//! operation has a vector form. Neither puts lanes around an inner loop, as a register tile needs.

use std::collections::BTreeSet;

use super::VectorLoop;
use super::variation::{Variation, is_element};
use crate::{
    BinaryOp, Body, CountedLoop, Expr, ExprKind, FloatType, IntType, ReductionOp, Statement,
    StatementKind, Type, UnaryOp,
};

/// Every machine has vectors of this size.
const LEAST_BYTES: u32 = 16;
const MOST_REGISTERS: u32 = 8;
/// A division takes as long as this many other operations.
const DIVISION: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Element {
    Int(IntType),
    Float(FloatType),
}

impl Element {
    /// Of a type that [`is_element`].
    pub fn of(ty: &Type) -> Element {
        ty.as_float().map_or(Element::Int(ty.as_int().unwrap_or(IntType::I32)), Element::Float)
    }

    pub fn bytes(self) -> u32 {
        match self {
            Element::Int(int) => int.bytes() as u32,
            Element::Float(float) => float.bytes() as u32,
        }
    }
}

/// How the lanes of an expression are computed.
pub(super) enum Form<'a> {
    Uniform,
    /// A vector variable, or consecutive elements.
    Whole,
    /// An operator or a conversion on whole vectors.
    Operation(Vec<&'a Expr>),
    /// The scalar expression, for each lane.
    EachLane,
}

impl Variation {
    pub(super) fn form<'a>(&self, expr: &'a Expr) -> Form<'a> {
        let operands: Vec<&Expr> = match &expr.kind {
            _ if !self.varies(expr) => return Form::Uniform,
            ExprKind::Load(place) => {
                let is_vector = place.as_variable().is_some_and(|it| it != self.induction);
                let is_whole = is_vector || self.is_consecutive(place);
                return if is_whole { Form::Whole } else { Form::EachLane };
            }
            ExprKind::Unary(UnaryOp::Negate | UnaryOp::BitNot, operand)
            | ExprKind::Cast(operand) => vec![operand],
            ExprKind::Binary(BinaryOp::Divide | BinaryOp::Remainder, ..)
                if expr.ty.as_int().is_some_and(|int| int.bytes() == 8) =>
            {
                Vec::new()
            }
            ExprKind::Binary(BinaryOp::FloorDivide | BinaryOp::FloorModulo, ..) => Vec::new(),
            ExprKind::Binary(_, left, right) if left.ty == right.ty || !self.varies(right) => {
                vec![left, right]
            }
            ExprKind::Select(condition, then, otherwise) => match &condition.kind {
                ExprKind::Compare(_, left, right)
                    if Element::of(&left.ty).bytes() == Element::of(&expr.ty).bytes()
                        && self.varies(condition)
                        && [then, otherwise].iter().all(|arm| is_harmless(arm, [left, right])) =>
                {
                    vec![left, right, then, otherwise]
                }
                _ => Vec::new(),
            },
            _ => Vec::new(),
        };
        // The induction variable is a `long`, which would halve the lanes of narrower data.
        let is_index = |operand: &&Expr| {
            operand.ty == Type::LONG
                && expr.ty != Type::LONG
                && matches!(expr.kind, ExprKind::Cast(_))
        };
        let fits = is_element(&expr.ty)
            && !operands.is_empty()
            && operands.iter().all(|operand| is_element(&operand.ty) && !is_index(operand));
        if fits { Form::Operation(operands) } else { Form::EachLane }
    }
}

/// Whether it may be evaluated in lanes that do not choose it, where `compared` are anyway.
fn is_harmless(expr: &Expr, compared: [&Expr; 2]) -> bool {
    match &expr.kind {
        _ if compared.iter().any(|other| is_same(expr, other)) => true,
        ExprKind::Int(_) | ExprKind::Float(_) => true,
        ExprKind::Load(_) => expr.as_variable().is_some(),
        ExprKind::Unary(UnaryOp::Negate, operand) if expr.ty.as_float().is_some() => {
            is_harmless(operand, compared)
        }
        ExprKind::Binary(_, left, right) if expr.ty.as_float().is_some() => {
            is_harmless(left, compared) && is_harmless(right, compared)
        }
        _ => false,
    }
}

/// Equal but for where they were written.
fn is_same(left: &Expr, right: &Expr) -> bool {
    use crate::visit::{VisitorMut, walk_expr_mut, walk_place_mut};
    struct Relocate(crate::Span);
    impl VisitorMut for Relocate {
        fn expr(&mut self, expr: &mut Expr) {
            expr.span = self.0;
            walk_expr_mut(self, expr);
        }
        fn place(&mut self, place: &mut crate::Place) {
            (place.span, place.optional) = (self.0, false);
            walk_place_mut(self, place);
        }
    }
    let mut pair = [left.clone(), right.clone()];
    pair.iter_mut().for_each(|expr| Relocate(left.span).expr(expr));
    pair[0] == pair[1]
}

/// What the statements of a loop need.
#[derive(Default)]
struct Survey {
    elements: BTreeSet<Element>,
    has_loops: bool,
    /// Operations and statements for which the lanes take turns.
    by_lane: usize,
    on_vectors: usize,
    accesses: usize,
    operations: usize,
}

impl Survey {
    fn block(&mut self, block: &[Statement], variation: &Variation) {
        for statement in block {
            match &statement.kind {
                _ if variation.diverges(statement) => self.by_lane += 1,
                StatementKind::Assign(place, value)
                    if place.as_variable().is_none_or(|it| variation.vectors.contains(&it)) =>
                {
                    self.elements.insert(Element::of(&place.ty));
                    self.on_vectors += 1;
                    self.accesses += usize::from(place.as_variable().is_none());
                    self.expr(value, variation);
                }
                StatementKind::If(_, then, otherwise) => {
                    self.block(then, variation);
                    self.block(otherwise, variation);
                }
                StatementKind::Counted(counted) => {
                    self.has_loops = true;
                    self.block(&counted.body, variation);
                }
                StatementKind::Block(_, block) => self.block(block, variation),
                _ => {}
            }
        }
    }

    fn expr(&mut self, expr: &Expr, variation: &Variation) {
        match variation.form(expr) {
            Form::Uniform => return,
            Form::Whole => self.accesses += usize::from(expr.as_variable().is_none()),
            Form::EachLane => self.by_lane += 1,
            Form::Operation(operands) => {
                let divides = matches!(expr.kind, ExprKind::Binary(BinaryOp::Divide, ..));
                self.operations += if divides { DIVISION } else { 1 };
                operands.iter().for_each(|it| self.expr(it, variation));
            }
        }
        self.elements.insert(Element::of(&expr.ty));
    }
}

pub(super) struct Plan {
    pub variation: Variation,
    pub elements: BTreeSet<Element>,
    /// The bytes of the widest element.
    pub widest: u32,
    /// Where the dependences allow fewer lanes than a register has.
    pub fixed_lanes: Option<u32>,
    /// The vectors that stand for one value in the widest copy of the loop.
    pub registers: u32,
    /// For the iterations that wide vectors leave around an inner loop, which no compiler vectorizes.
    pub remainder_lanes: Option<u32>,
    pub kind: VectorLoop,
}

impl Plan {
    pub fn of(counted: &CountedLoop, body: &Body) -> Option<Plan> {
        let marks = &counted.marks;
        let lanes =
            marks.lanes.filter(|&lanes| lanes > 1 && counted.step == 1 && !marks.threads)?;
        // A part of a signed sum may overflow though the whole does not.
        let may_overflow = marks.reductions.iter().any(|(variable, op)| {
            matches!(op, ReductionOp::Add | ReductionOp::Multiply)
                && body.variables[*variable].ty.as_int().is_some_and(IntType::is_signed)
        });
        let variation = Variation::of(counted, body).filter(|_| !may_overflow)?;
        let mut survey = Survey::default();
        survey.block(&counted.body, &variation);
        let Survey { mut elements, has_loops, by_lane, on_vectors, .. } = survey;
        elements.extend(variation.vectors.iter().map(|it| Element::of(&body.variables[*it].ty)));
        let widest = elements.iter().map(|element| element.bytes()).max()?;
        // A compiler keeps narrow data in narrow lanes, whatever C promotes it to.
        let is_plain = by_lane == 0 && elements.iter().all(|element| element.bytes() == widest);
        let reorders =
            marks.reductions.iter().any(|it| body.variables[it.0].ty.as_float().is_some());
        let registers = lanes * widest / marks.vector_bytes.max(LEAST_BYTES);
        // It may also put several short rows into one register.
        let is_plain = is_plain && (registers > 0 || !marks.lanes_are_advice);
        if on_vectors == 0 || !(is_plain || has_loops || reorders) {
            return None;
        }
        let is_chained = has_loops || !marks.reductions.is_empty();
        let is_wide = registers > 0 && marks.vector_bytes > LEAST_BYTES;
        Some(Plan {
            remainder_lanes: (has_loops && is_wide).then_some(LEAST_BYTES / widest),
            kind: match is_chained {
                false if survey.operations < survey.accesses => VectorLoop::Streams,
                true if has_loops && by_lane > 0 => VectorLoop::ByLane,
                _ => VectorLoop::Computes,
            },
            variation,
            elements,
            widest,
            fixed_lanes: (registers == 0).then(|| lanes.min(LEAST_BYTES / widest)),
            registers: if is_chained { registers.clamp(1, MOST_REGISTERS) } else { 1 },
        })
    }
}
