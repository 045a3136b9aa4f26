//! What a model takes for granted, and the run-time tests that make sure of it.

use scoplab_ir::{
    BinaryOp, CompareOp, Expr, ExprKind, IntType, LogicalOp, MathFunction, Span, Type,
};
use scoplab_polyhedral::ast;
use scoplab_presburger::Constraint;

use crate::hull::Hull;
use crate::lower::{Lowering, Magnitude, join};
use crate::storage::Layout;
use crate::symbolic::{Address, Object, Size};

#[derive(Clone, Debug)]
pub struct Assumption {
    pub kind: AssumptionKind,
    /// As C.
    pub condition: String,
    /// The same for people: in words, or between backticks as a formula on exact numbers.
    pub claim: String,
    /// The source that caused it.
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AssumptionKind {
    NoOverlap,
    InvariantLoad,
    InBounds,
    Shape,
    NoWrap,
    LoopEnds,
    ErrorPath,
    NoOverflow,
    Offset,
    LoopRuns,
    Step,
    Table,
    EnoughWork,
    LargeEnough,
}

impl AssumptionKind {
    pub fn name(self) -> &'static str {
        match self {
            AssumptionKind::NoOverlap => "no overlap",
            AssumptionKind::InvariantLoad => "invariant load",
            AssumptionKind::InBounds => "in bounds",
            AssumptionKind::Shape => "recovered shape",
            AssumptionKind::NoWrap => "no wrap-around",
            AssumptionKind::LoopEnds => "loop ends",
            AssumptionKind::ErrorPath => "error path not taken",
            AssumptionKind::NoOverflow => "no overflow",
            AssumptionKind::Offset => "offset not negative",
            AssumptionKind::LoopRuns => "loop runs",
            AssumptionKind::Step => "sign of step",
            AssumptionKind::Table => "table unchanged",
            AssumptionKind::EnoughWork => "worth the check",
            AssumptionKind::LargeEnough => "faster than as written",
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Assumed {
    pub kind: AssumptionKind,
    pub test: Test,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Test {
    /// The parameters satisfy none of these conjunctions.
    Never(Vec<Vec<Constraint>>),
    /// The sum fits the type.
    Within(Hull, IntType),
    /// The product is small enough for a few like it to be added in `long`.
    Small(ast::Expr, Size),
    /// The integers of a type at these addresses have these values.
    Holds(Type, Vec<(Address, i128)>),
    /// Two footprints, by position, share no byte.
    Apart(usize, usize),
}

/// Two objects that may overlap, of which one is written.
#[derive(Clone, Debug)]
pub(crate) struct Apart {
    /// Each as the source spells it.
    pub objects: [(Object, String); 2],
    pub is_checked: bool,
    /// For one that the model reads before the loops and follows as a formula, whether it changes.
    pub followed: [Option<bool>; 2],
}

/// The bytes of an object that a SCoP may touch.
#[derive(Clone, Debug)]
pub(crate) struct Footprint {
    pub object: Object,
    /// How to write an address in it.
    pub layout: Layout,
    /// Of the offsets of the elements; the last term is in units of `element`.
    pub hull: Hull,
    pub element: Type,
}

impl Footprint {
    /// The address of its first byte, or of the one after its last.
    pub fn edge(&self, lowering: &Lowering, is_end: bool) -> Expr {
        let element = Size::bytes(self.element.size(lowering.records).0);
        let terms = self.hull.terms.iter().map(|term| {
            let bound =
                if is_end { term.upper(i64::from(term.size == element)) } else { term.lower() };
            let Magnitude { gain, constant } = lowering.bound_magnitude(&bound);
            let bytes = term.size.constant.to_i64().unwrap_or(i64::MAX) as f64
                * self.hull.terms.len() as f64;
            lowering.largest.set(
                lowering
                    .largest
                    .get()
                    .max(Magnitude { gain: gain * bytes, constant: constant * bytes }),
            );
            (0, term.size.clone(), lowering.bound(&bound))
        });
        let address = self.layout.address(&self.object, terms.collect(), lowering);
        lowering.address(&address, &self.element)
    }
}

impl Test {
    /// `edge` gives the start or the end of a footprint.
    pub fn lower(&self, lowering: &Lowering, edge: &dyn Fn(usize, bool) -> Expr) -> Expr {
        let real = |value: f64| Expr::new(ExprKind::Float(value), Type::DOUBLE, lowering.span);
        let sum = |terms: Vec<(&Size, Expr)>| {
            let products =
                terms.into_iter().map(|(size, value)| lowering.scaled(value, size, &Type::DOUBLE));
            products
                .reduce(|sum, next| Expr::binary(BinaryOp::Add, sum, next))
                .unwrap_or_else(|| real(0.0))
        };
        let at_most = |left, right| Expr::compare(CompareOp::LessEqual, left, right);
        match self {
            Test::Never(alternatives) => lowering.none(alternatives),
            Test::Within(hull, ty) => {
                let lowest = sum(hull
                    .terms
                    .iter()
                    .map(|term| (&term.size, lowering.bound(&term.lower())))
                    .collect());
                let highest = sum(hull
                    .terms
                    .iter()
                    .map(|term| (&term.size, lowering.bound(&term.upper(0))))
                    .collect());
                let limits = [ty.min_value().max(-(1 << 52)), ty.max_value().min(1 << 52)]
                    .map(|limit| real(limit as f64));
                let [least, greatest] = limits;
                Expr::logical(LogicalOp::And, at_most(least, lowest), at_most(highest, greatest))
            }
            Test::Small(bound, size) => {
                let product = sum(vec![(size, lowering.bound(bound))]);
                let size = ExprKind::Math(MathFunction::Fabs, vec![product]);
                at_most(Expr::new(size, Type::DOUBLE, lowering.span), real(1e17))
            }
            Test::Holds(ty, entries) => {
                let holds = |(address, value): &(Address, i128)| {
                    let found = Expr::load(lowering.place(address, ty)).cast(Type::LONG);
                    Expr::compare(CompareOp::Equal, found, lowering.long(*value))
                };
                join(LogicalOp::And, entries.iter().map(holds), lowering.span)
            }
            Test::Apart(first, second) => {
                let before = |a: usize, b: usize| {
                    let (end, start) = (edge(a, true), edge(b, false));
                    let ty = if end.ty == start.ty {
                        end.ty.clone()
                    } else {
                        Type::Int(IntType::I8).pointer_to()
                    };
                    at_most(end.cast(ty.clone()), start.cast(ty))
                };
                join(
                    LogicalOp::Or,
                    [before(*first, *second), before(*second, *first)],
                    lowering.span,
                )
            }
        }
    }
}
