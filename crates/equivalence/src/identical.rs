//! Recognizes a function that is unchanged but for names, whatever it does.
//!
//! It may call functions that have changed, if those are proved equivalent and each call plainly
//! meets the conditions of that proof.

use std::collections::{BTreeMap, BTreeSet};

use scoplab_interpreter::inputs::Uses;
use scoplab_ir::visit::{Visitor, walk_expr, walk_statement};
use scoplab_ir::{
    Body, Callee, Expr, ExprKind, Extent, FunctionId, GlobalId, Label, Place, PlaceKind, Statement,
    StatementKind, Type, VarId,
};
use scoplab_presburger::Point;

use crate::interface::{Interface, is_same_type};
use crate::{Aliasing, Answer, Claim, Comparison, Proviso, Side};

/// Pairs things off one to one.
struct Bijection<T>(Vec<[T; 2]>);

impl<T: Copy + PartialEq> Bijection<T> {
    fn pairs(&mut self, a: T, b: T) -> bool {
        let known = self.0.iter().find(|pair| pair[0] == a || pair[1] == b).copied();
        self.0.extend(known.is_none().then_some([a, b]));
        known.is_none_or(|pair| pair == [a, b])
    }
}

struct Matcher<'a> {
    interface: &'a Interface<'a>,
    earlier: &'a [Comparison],
    functions: Bijection<FunctionId>,
    globals: Bijection<GlobalId>,
    provisos: BTreeSet<Proviso>,
    is_reordered: bool,
}

struct Bodies<'a> {
    bodies: [&'a Body; 2],
    variables: Bijection<VarId>,
    labels: Bijection<Label>,
}

pub fn claim(interface: &Interface, earlier: &[Comparison]) -> Option<Claim> {
    let (functions, globals) = (Bijection(Vec::new()), Bijection(Vec::new()));
    let mut matcher = Matcher {
        interface,
        earlier,
        functions,
        globals,
        provisos: BTreeSet::new(),
        is_reordered: false,
    };
    let is_in_order =
        interface.pairing.parameters.iter().copied().eq(0..interface.pairing.parameters.len());
    (is_in_order && matcher.function(interface.functions)).then(|| Claim {
        sizes: crate::Sizes { natural: Vec::new(), condition: crate::sets::universe(0) },
        aliasing: Aliasing::Any,
        provisos: matcher.provisos.into_iter().collect(),
        is_reordered: matcher.is_reordered,
    })
}

/// Without what does nothing, and without the blocks that no jump leaves.
fn flattened(statements: &[Statement]) -> Vec<&Statement> {
    let parts = |it| match it {
        &Statement { kind: StatementKind::Block(None, ref inner), .. } => flattened(inner),
        &Statement { kind: StatementKind::Pragma(_), .. } => Vec::new(),
        other => vec![other],
    };
    statements.iter().flat_map(parts).collect()
}

impl Matcher<'_> {
    fn function(&mut self, pair: [FunctionId; 2]) -> bool {
        let [a, b] = [0, 1].map(|side| &self.interface.programs[side].functions[pair[side]]);
        if self.functions.0.contains(&pair) {
            return true;
        }
        let types = [a, b].map(|it| Type::Function(it.signature.clone().into()));
        let (Some(first), Some(second)) = (&a.body, &b.body) else {
            return a.body.is_none() && b.body.is_none() && a.name == b.name;
        };
        if !is_same_type(self.interface.programs, &types[0], &types[1])
            || !self.functions.pairs(pair[0], pair[1])
        {
            return false;
        }
        let mut own = Bodies {
            bodies: [first, second],
            variables: Bijection(Vec::new()),
            labels: Bijection(Vec::new()),
        };
        first
            .parameters
            .iter()
            .zip(&second.parameters)
            .all(|(&a, &b)| self.variable(&mut own, a, b))
            && self.block(&mut own, &first.statements, &second.statements)
    }

    fn variable(&mut self, own: &mut Bodies, a: VarId, b: VarId) -> bool {
        let [x, y] = [&own.bodies[0].variables[a], &own.bodies[1].variables[b]];
        // A new `restrict` makes calls undefined that were not.
        own.variables.pairs(a, b) && (x.restrict || !y.restrict) && self.ty(own, &x.ty, &y.ty)
    }

    fn ty(&mut self, own: &mut Bodies, a: &Type, b: &Type) -> bool {
        match (a, b) {
            (Type::Array(a, Extent::Variable(m)), Type::Array(b, Extent::Variable(n))) => {
                own.variables.pairs(*m, *n) && self.ty(own, a, b)
            }
            (Type::Array(a, m), Type::Array(b, n)) => m == n && self.ty(own, a, b),
            (Type::Pointer(a), Type::Pointer(b)) => self.ty(own, a, b),
            _ => is_same_type(self.interface.programs, a, b),
        }
    }

    fn global(&mut self, a: GlobalId, b: GlobalId) -> bool {
        let interface = self.interface;
        if interface.is_shared(Side::First, a) || interface.is_shared(Side::Second, b) {
            return interface.pairing.globals.contains(&[a, b]);
        }
        let [x, y] = [&interface.programs[0].globals[a], &interface.programs[1].globals[b]];
        let has_numbers =
            |it: &scoplab_ir::Global| !format!("{:?}", it.initializer).contains("Function");
        let is_own = x.read_only && y.read_only
            || [x, y].iter().all(|it| it.linkage == scoplab_ir::Linkage::Internal);
        is_own
            && has_numbers(x)
            && is_same_type(interface.programs, &x.ty, &y.ty)
            && interface.start_alike([a, b])
            && (x.read_only || self.globals.pairs(a, b))
    }

    fn block(&mut self, own: &mut Bodies, a: &[Statement], b: &[Statement]) -> bool {
        let (a, b) = (flattened(a), flattened(b));
        a.len() == b.len() && a.iter().zip(b).all(|(a, b)| self.statement(own, a, b))
    }

    fn exprs<'e>(&mut self, own: &mut Bodies, a: &[&'e Expr], b: &[&'e Expr]) -> bool {
        a.len() == b.len() && a.iter().zip(b).all(|(a, b)| self.expr(own, a, b))
    }

    fn statement(&mut self, own: &mut Bodies, a: &Statement, b: &Statement) -> bool {
        use StatementKind::*;
        match (&a.kind, &b.kind) {
            (Declare(a), Declare(b)) => self.variable(own, *a, *b),
            (Assign(a, x), Assign(b, y)) => self.place(own, a, b) && self.expr(own, x, y),
            (Zero(a), Zero(b)) => self.place(own, a, b),
            (Call(a), Call(b)) => {
                let arguments = [a, b].map(|call| Vec::from_iter(&call.arguments));
                let results = match (&a.result, &b.result) {
                    (Some(a), Some(b)) => self.place(own, a, b),
                    (a, b) => a.is_none() && b.is_none(),
                };
                let callees = match (&a.callee, &b.callee) {
                    (Callee::Direct(x), Callee::Direct(y)) => {
                        self.callee(own.bodies[0], [*x, *y], &a.arguments)
                    }
                    (Callee::Indirect(x), Callee::Indirect(y)) => self.expr(own, x, y),
                    (x, y) => matches!(x, Callee::Variadic(_)) && x == y,
                };
                results && callees && self.exprs(own, &arguments[0], &arguments[1])
            }
            (If(c, a, x), If(d, b, y)) => {
                self.expr(own, c, d) && self.block(own, a, b) && self.block(own, x, y)
            }
            (Loop(a), Loop(b)) => {
                let texts = |it: &scoplab_ir::Loop| {
                    Vec::from_iter(it.pragmas.iter().map(|it| it.0.clone()))
                };
                if texts(a) != texts(b) {
                    self.provisos.insert(Proviso::OneThread);
                }
                (a.form == scoplab_ir::LoopForm::Do) == (b.form == scoplab_ir::LoopForm::Do)
                    && own.labels.pairs(a.label, b.label)
                    && self.block(own, &a.prelude, &b.prelude)
                    && self.expr(own, &a.condition, &b.condition)
                    && self.block(own, &a.body, &b.body)
                    && self.block(own, &a.step, &b.step)
            }
            (Switch(a), Switch(b)) => {
                own.labels.pairs(a.label, b.label)
                    && self.expr(own, &a.value, &b.value)
                    && a.arms.len() == b.arms.len()
                    && a.arms.iter().zip(&b.arms).all(|(a, b)| {
                        (&a.values, a.is_default) == (&b.values, b.is_default)
                            && self.block(own, &a.body, &b.body)
                    })
            }
            (Block(Some(k), a), Block(Some(l), b)) => {
                own.labels.pairs(*k, *l) && self.block(own, a, b)
            }
            (Break(a), Break(b)) | (Continue(a), Continue(b)) => own.labels.pairs(*a, *b),
            (Return(a), Return(b)) => self.exprs(own, &Vec::from_iter(a), &Vec::from_iter(b)),
            _ => false,
        }
    }

    fn expr(&mut self, own: &mut Bodies, a: &Expr, b: &Expr) -> bool {
        use ExprKind::*;
        self.ty(own, &a.ty, &b.ty)
            && match (&a.kind, &b.kind) {
                (Int(a), Int(b)) => a == b,
                (Float(a), Float(b)) => a.to_bits() == b.to_bits(),
                (Load(a), Load(b)) | (Address(a), Address(b)) => self.place(own, a, b),
                (FunctionAddress(a), FunctionAddress(b)) => self.function([*a, *b]),
                (Cast(a), Cast(b)) => self.expr(own, a, b),
                (Unary(p, a), Unary(q, b)) => p == q && self.expr(own, a, b),
                (Binary(p, a, x), Binary(q, b, y)) => p == q && self.exprs(own, &[a, x], &[b, y]),
                (Compare(p, a, x), Compare(q, b, y)) => p == q && self.exprs(own, &[a, x], &[b, y]),
                (Logical(p, a, x), Logical(q, b, y)) => p == q && self.exprs(own, &[a, x], &[b, y]),
                (Select(c, a, x), Select(d, b, y)) => self.exprs(own, &[c, a, x], &[d, b, y]),
                (PointerAdd(a, x), PointerAdd(b, y))
                | (PointerDifference(a, x), PointerDifference(b, y)) => {
                    self.exprs(own, &[a, x], &[b, y])
                }
                (Math(f, a), Math(g, b)) => {
                    f == g && self.exprs(own, &Vec::from_iter(a), &Vec::from_iter(b))
                }
                _ => false,
            }
    }

    fn place(&mut self, own: &mut Bodies, a: &Place, b: &Place) -> bool {
        use PlaceKind::*;
        a.volatile == b.volatile
            && self.ty(own, &a.ty, &b.ty)
            && match (&a.kind, &b.kind) {
                (Variable(a), Variable(b)) => own.variables.pairs(*a, *b),
                (Global(a), Global(b)) => self.global(*a, *b),
                (Element(a, i), Element(b, j)) => self.place(own, a, b) && self.expr(own, i, j),
                (Pointee(a, i), Pointee(b, j)) => self.exprs(own, &[a, i], &[b, j]),
                (Field(a, i), Field(b, j)) => i == j && self.place(own, a, b),
                _ => false,
            }
    }

    fn callee(&mut self, caller: &Body, pair: [FunctionId; 2], arguments: &[Expr]) -> bool {
        let Some(earlier) = self.earlier.iter().find(|it| it.functions == pair) else {
            return self.function(pair);
        };
        let Answer::Equivalent(claim) = &earlier.answer else { return false };
        self.is_reordered |= claim.is_reordered;
        self.provisos.extend(claim.provisos.iter().cloned());
        let program = self.interface.programs[0];
        let callee = program.functions[pair[0]].body.as_ref().expect("it was compared");
        let mut definitions = Definitions::default();
        definitions.block(&caller.statements);
        caller.parameters.iter().for_each(|it| drop(definitions.0.insert(*it, None)));
        let (mut point, mut roots) = (Point::default(), Vec::new());
        for (&parameter, argument) in callee.parameters.iter().zip(arguments) {
            match definitions.root(argument) {
                Some(Root::Number(value)) => {
                    point = point.with_parameter(&callee.variables[parameter].name, value)
                }
                root if argument.ty.is_pointer() => roots.push(root),
                _ => {}
            }
        }
        let globals = Uses::of(program, pair[0]).globals;
        let is_apart = |(position, root): (usize, &Option<Root>)| match root {
            Some(Root::Global(global)) if globals.contains(global) => false,
            Some(Root::Result(_, function)) if program.functions[*function].body.is_some() => false,
            _ => root.is_some() && !roots[..position].contains(root),
        };
        let has_pointers =
            |ty: &Type| !matches!(crate::interface::innermost(ty), Type::Int(_) | Type::Float(_));
        let is_flat = !globals.iter().any(|&it| {
            has_pointers(&program.globals[it].ty) && program.globals[it].initializer.is_some()
        }) && !arguments.iter().filter_map(|it| it.ty.element()).any(has_pointers);
        for root in roots.iter().filter(|_| claim.aliasing != Aliasing::Any) {
            if let Some(Root::Result(_, function)) = root {
                let name = &program.functions[*function].name;
                let is_known = ["malloc", "calloc", "aligned_alloc"].contains(&name.as_str());
                self.provisos.extend((!is_known).then(|| Proviso::Allocator(name.clone())));
            }
        }
        let is_natural =
            |name: &String| point.parameter(name).is_some_and(|value| !value.is_negative());
        (claim.aliasing == Aliasing::Any || is_flat && roots.iter().enumerate().all(is_apart))
            && claim.sizes.natural.iter().all(is_natural)
            && claim.sizes.condition.contains(&point) == Ok(true)
    }
}

/// A constant, or the object that a pointer leads into.
#[derive(PartialEq)]
enum Root {
    Number(i128),
    Variable(VarId),
    Global(GlobalId),
    /// Of the one call that assigns a variable.
    Result(VarId, FunctionId),
}

#[derive(Clone)]
enum Definition {
    Value(Expr),
    Call(FunctionId),
}

/// `None` for a variable that is assigned twice, or whose address is taken.
#[derive(Default)]
struct Definitions(BTreeMap<VarId, Option<Definition>>);

impl Visitor for Definitions {
    fn statement(&mut self, statement: &Statement) {
        let assigned = match &statement.kind {
            StatementKind::Assign(place, value) => {
                Some((place, Some(Definition::Value(value.clone()))))
            }
            StatementKind::Call(call) => call.result.as_ref().map(|place| match call.callee {
                Callee::Direct(callee) => (place, Some(Definition::Call(callee))),
                _ => (place, None),
            }),
            _ => None,
        };
        if let Some((Some(variable), definition)) =
            assigned.map(|(place, it)| (place.as_variable(), it))
        {
            self.0.entry(variable).and_modify(|known| *known = None).or_insert(definition);
        }
        walk_statement(self, statement);
    }

    fn expr(&mut self, expr: &Expr) {
        if let ExprKind::Address(place) = &expr.kind {
            self.0.extend(place.as_variable().map(|variable| (variable, None)));
        }
        walk_expr(self, expr);
    }
}

impl Definitions {
    fn root<'a>(&'a self, mut expr: &'a Expr) -> Option<Root> {
        for _ in 0..=4 * self.0.len() + 8 {
            expr = match &expr.kind {
                ExprKind::Int(value) => {
                    return Some(Root::Number(*value)).filter(|_| !expr.ty.is_pointer());
                }
                ExprKind::Cast(inner) if inner.ty.is_pointer() && expr.ty.is_pointer() => inner,
                ExprKind::PointerAdd(inner, _) => inner,
                ExprKind::Address(place) => match &place.root().kind {
                    PlaceKind::Variable(variable) => return Some(Root::Variable(*variable)),
                    PlaceKind::Global(global) => return Some(Root::Global(*global)),
                    PlaceKind::Pointee(inner, _) => inner,
                    _ => return None,
                },
                _ => match self.0.get(&expr.as_variable()?)?.as_ref()? {
                    Definition::Value(inner) => inner,
                    Definition::Call(callee) => {
                        return Some(Root::Result(expr.as_variable()?, *callee));
                    }
                },
            };
        }
        None
    }
}
