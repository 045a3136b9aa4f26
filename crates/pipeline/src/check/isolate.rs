//! The part of a program that one function needs, and what in it may differ between engines.

use scoplab_interpreter::inputs::{Inputs, Uses};
use scoplab_ir::visit::{Visitor, walk_expr};
use scoplab_ir::{
    Expr, ExprKind, Extent, FunctionId, Initializer, Linkage, MathFunction, Program, Type,
};

/// The program without what the function cannot reach, and with a definition for each global that
/// is an input. All ids stay.
pub(crate) fn isolate(whole: &Program, function: FunctionId, inputs: Option<&Inputs>) -> Program {
    let (mut program, uses) = (whole.clone(), Uses::of(whole, function));
    for id in whole.functions.ids().filter(|id| !uses.functions.contains(id)) {
        let function = &mut program.functions[id];
        (function.body, function.attributes) = Default::default();
    }
    for id in whole.globals.ids().filter(|id| !uses.globals.contains(id)) {
        let global = &mut program.globals[id];
        (global.ty, global.initializer, global.attributes) = (Type::INT, None, Default::default());
    }
    for (id, global) in whole.globals.iter().filter(|(id, _)| uses.globals.contains(id)) {
        let is_provided =
            global.linkage == Linkage::Library || scoplab_library::variable(&global.name).is_some();
        if global.initializer.is_some() || is_provided {
            continue;
        }
        let global = &mut program.globals[id];
        (global.initializer, global.read_only) = (Some(Initializer::Zero), false);
        if let Type::Array(_, extent @ Extent::Unknown) = &mut global.ty {
            let block = inputs.and_then(|it| it.blocks.iter().find(|it| it.global == Some(id)));
            *extent = Extent::Fixed(block.map_or(0, |it| it.length.div_ceil(it.row_length())));
        }
    }
    program
}

#[derive(Default)]
pub(super) struct Traits {
    /// It uses a math function whose last bit is each library's own.
    pub iterations_loosely: bool,
    /// It calls a function of `float` whose vector form differs in the last places.
    pub approximates_floats: bool,
    /// It turns a pointer into an integer, or prints one.
    pub sees_addresses: bool,
    /// A library function that it calls, and that asks for the time or the like.
    pub machine_query: Option<String>,
}

impl Traits {
    pub fn of(program: &Program, function: FunctionId) -> Traits {
        let (mut traits, uses) = (Traits::default(), Uses::of(program, function));
        for function in uses.functions.iter().map(|&id| &program.functions[id]) {
            match (&function.body, MathFunction::from_c_name(&function.name)) {
                (Some(body), _) => traits.block(&body.statements),
                (_, Some((math, _))) => traits.iterations_loosely |= !math.is_exact(),
                _ if scoplab_library::asks_the_machine(&function.name) => {
                    traits.machine_query.get_or_insert_with(|| function.name.clone());
                }
                _ => {}
            }
        }
        for &id in &uses.globals {
            if let Some(Initializer::Bytes(text)) = &program.globals[id].initializer {
                let conversions = text.split(|&byte| byte == b'%').skip(1);
                let mut letters =
                    conversions.map(|it| it.iter().find(|it| it.is_ascii_alphabetic()));
                traits.sees_addresses |= letters.any(|letter| letter == Some(&b'p'));
            }
        }
        traits
    }
}

impl Visitor for Traits {
    fn expr(&mut self, expr: &Expr) {
        match &expr.kind {
            ExprKind::Math(function, _) => {
                self.iterations_loosely |= !function.is_exact();
                self.approximates_floats |= function.is_elementary() && expr.ty == Type::FLOAT;
            }
            ExprKind::Cast(from) if from.ty.is_pointer() && !expr.ty.is_pointer() => {
                self.sees_addresses = true;
            }
            _ => {}
        }
        walk_expr(self, expr);
    }
}
