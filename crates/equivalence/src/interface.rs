//! What two versions of a function have in common: their parameters, and the globals of both.

use std::collections::BTreeSet;

use scoplab_interpreter::inputs::Uses;
use scoplab_interpreter::replay::Pairing;
use scoplab_ir::visit::{Visitor, walk_expr, walk_place};
use scoplab_ir::{
    Expr, ExprKind, Function, FunctionId, Global, GlobalId, Initializer, Linkage, Place, PlaceKind,
    Program, RecordId, Type, Variable,
};
use scoplab_presburger::Name;

use crate::{Obstacle, Options, Side};

pub struct Interface<'a> {
    pub programs: [&'a Program; 2],
    pub functions: [FunctionId; 2],
    pub pairing: Pairing<'a>,
    /// The globals that some code writes or takes the address of.
    changing: [BTreeSet<GlobalId>; 2],
}

#[derive(Default)]
struct Changing(BTreeSet<GlobalId>);

impl Changing {
    fn note(&mut self, place: &Place) {
        if let PlaceKind::Global(global) = place.root().kind {
            self.0.insert(global);
        }
    }
}

impl Visitor for Changing {
    fn expr(&mut self, expr: &Expr) {
        if let ExprKind::Address(place) = &expr.kind {
            self.note(place);
        }
        walk_expr(self, expr);
    }

    fn written(&mut self, place: &Place) {
        self.note(place);
        walk_place(self, place);
    }
}

fn changing(program: &Program) -> BTreeSet<GlobalId> {
    let mut survey = Changing::default();
    program
        .functions
        .values()
        .flat_map(|it| &it.body)
        .for_each(|body| survey.block(&body.statements));
    for global in program.globals.values() {
        let initializer = global.initializer.as_ref().unwrap_or(&Initializer::Zero);
        initializer.for_each_leaf(&global.ty, 0, &program.records, &mut |_, _, leaf| {
            if let Initializer::Address(target, _) = leaf {
                survey.0.insert(*target);
            }
        });
    }
    survey.0
}

/// Whether two types, each of its own program, have the same layout and meaning.
pub fn is_same_type(programs: [&Program; 2], a: &Type, b: &Type) -> bool {
    fn same(programs: [&Program; 2], a: &Type, b: &Type, open: &mut Vec<[RecordId; 2]>) -> bool {
        match (a, b) {
            (Type::Pointer(a), Type::Pointer(b)) => same(programs, a, b, open),
            (Type::Array(a, m), Type::Array(b, n)) => {
                let are_variable =
                    [m, n].iter().all(|it| matches!(it, scoplab_ir::Extent::Variable(_)));
                (are_variable || m == n) && same(programs, a, b, open)
            }
            (Type::Record(a), Type::Record(b)) if open.contains(&[*a, *b]) => true,
            (Type::Record(a), Type::Record(b)) => {
                open.push([*a, *b]);
                let (a, b) = (&programs[0].records[*a], &programs[1].records[*b]);
                let mut fields = a.fields.iter().zip(&b.fields);
                (a.size, a.fields.len()) == (b.size, b.fields.len())
                    && fields
                        .all(|(a, b)| a.offset == b.offset && same(programs, &a.ty, &b.ty, open))
            }
            (Type::Function(a), Type::Function(b)) => {
                let mut types =
                    a.parameters.iter().zip(&b.parameters).chain([(&a.result, &b.result)]);
                (a.parameters.len(), a.variadic) == (b.parameters.len(), b.variadic)
                    && types.all(|(a, b)| same(programs, a, b, open))
            }
            _ => a == b,
        }
    }
    same(programs, a, b, &mut Vec::new())
}

/// What an array of arrays holds.
pub fn innermost(mut ty: &Type) -> &Type {
    while let Type::Array(element, _) = ty {
        ty = element;
    }
    ty
}

/// Whether one argument serves for both: a flat array does for one with rows.
fn take_the_same(programs: [&Program; 2], a: &Type, b: &Type) -> bool {
    match (a, b) {
        (Type::Int(_), Type::Int(_)) => true,
        (Type::Pointer(a), Type::Pointer(b)) => is_same_type(programs, innermost(a), innermost(b)),
        _ => is_same_type(programs, a, b),
    }
}

fn is_at_file_scope(program: &Program, global: &Global) -> bool {
    let mut bodies = program.functions.values().filter(|function| function.body.is_some());
    let is_declared_outside =
        global.linkage != Linkage::Internal || !bodies.any(|it| it.span.contains(global.span));
    !global.is_string_literal && is_declared_outside
}

impl<'a> Interface<'a> {
    pub fn new(
        programs: [&'a Program; 2],
        functions: [FunctionId; 2],
        options: &Options,
    ) -> Result<Self, Obstacle> {
        let (parameters, globals, temporaries) =
            (Vec::new(), Vec::new(), options.temporaries.clone());
        let pairing = Pairing { programs, functions, parameters, globals, temporaries };
        let mut interface =
            Interface { programs, functions, pairing, changing: programs.map(changing) };
        interface.pairing.parameters = interface.match_parameters(options.by_name)?;
        interface.pairing.globals = interface.match_globals()?;
        Ok(interface)
    }

    pub fn function(&self, side: Side) -> &'a Function {
        &self.programs[side.index()].functions[self.functions[side.index()]]
    }

    fn own_parameters(&self, side: Side) -> Vec<&'a Variable> {
        let body = self.function(side).body.as_ref().expect("only definitions are compared");
        body.parameters.iter().map(|&id| &body.variables[id]).collect()
    }

    /// In the order of the first version, each with its own position.
    pub fn parameters(&self, side: Side) -> Vec<(usize, &'a Variable)> {
        let own = self.own_parameters(side);
        let positions = self.pairing.parameters.iter().enumerate();
        positions
            .map(|(first, &second)| [first, second][side.index()])
            .map(|at| (at, own[at]))
            .collect()
    }

    fn match_parameters(&self, by_name: bool) -> Result<Vec<usize>, Obstacle> {
        let [first, second] = Side::BOTH.map(|side| self.own_parameters(side));
        let refuse = |message: String| {
            let places =
                Side::BOTH.map(|side| crate::Place { side, span: self.function(side).span });
            Err(Obstacle { message, places: places.into() })
        };
        let results = Side::BOTH.map(|side| &self.function(side).signature.result);
        if first.len() != second.len() {
            return refuse(format!(
                "one version takes {} parameters and the other {}",
                first.len(),
                second.len()
            ));
        } else if !is_same_type(self.programs, results[0], results[1]) {
            return refuse("the versions return different types".into());
        }
        let mut positions = Vec::new();
        for (position, own) in first.iter().enumerate() {
            let other = if by_name {
                second.iter().position(|it| it.name == own.name)
            } else {
                Some(position)
            };
            match other.filter(|&other| take_the_same(self.programs, &own.ty, &second[other].ty)) {
                Some(other) => positions.push(other),
                None => {
                    return refuse(format!(
                        "the second version takes no parameter like `{}`",
                        own.name
                    ));
                }
            }
        }
        Ok(positions)
    }

    fn match_globals(&self) -> Result<Vec<[GlobalId; 2]>, Obstacle> {
        let uses = [0, 1].map(|side| Uses::of(self.programs[side], self.functions[side]).globals);
        let visible = |side: Side| {
            let program = self.programs[side.index()];
            let is_visible = move |(id, it): &(GlobalId, &Global)| {
                is_at_file_scope(program, it)
                    && !self.is_constant(side, *id)
                    && !self.is_temporary(&it.name)
            };
            program.globals.iter().filter(is_visible)
        };
        let mut pairs = Vec::new();
        for (id, own) in visible(Side::First) {
            let Some((partner, other)) = visible(Side::Second).find(|(_, it)| it.name == own.name)
            else {
                continue;
            };
            if !uses[0].contains(&id) && !uses[1].contains(&partner) {
                continue;
            }
            let sizes =
                [own.ty.size(&self.programs[0].records), other.ty.size(&self.programs[1].records)];
            let is_alike = sizes[0] == sizes[1]
                && is_same_type(self.programs, innermost(&own.ty), innermost(&other.ty));
            if !is_alike {
                let places = Side::BOTH
                    .map(|side| crate::Place { side, span: [own, other][side.index()].span });
                return Err(Obstacle {
                    message: format!("`{}` has two types", own.name),
                    places: places.into(),
                });
            }
            pairs.push([id, partner]);
        }
        Ok(pairs)
    }

    /// A shared global that starts with other contents in each version, or whose contents are addresses.
    pub fn unequal_global(&self) -> Option<Obstacle> {
        self.pairing.globals.iter().find_map(|pair| {
            let globals = [0, 1].map(|side| &self.programs[side].globals[pair[side]]);
            let places =
                Side::BOTH.map(|side| crate::Place { side, span: globals[side.index()].span });
            let message =
                format!("`{}` starts with other contents in each version", globals[0].name);
            (!self.start_alike(*pair)).then(|| Obstacle { message, places: places.into() })
        })
    }

    pub fn start_alike(&self, pair: [GlobalId; 2]) -> bool {
        let contents = [0, 1].map(|side| {
            let (program, mut all) = (self.programs[side], Vec::new());
            let global = &program.globals[pair[side]];
            let initializer = global.initializer.as_ref().unwrap_or(&Initializer::Zero);
            initializer.for_each_leaf(&global.ty, 0, &program.records, &mut |offset, _, leaf| {
                all.push(match leaf {
                    Initializer::Address(target, bytes)
                        if program.globals[*target].is_string_literal =>
                    {
                        format!("{offset} {:?} {bytes}", program.globals[*target].initializer)
                    }
                    Initializer::Address(target, bytes) => {
                        format!("{offset} {} {bytes}", program.globals[*target].name)
                    }
                    Initializer::Function(target) => {
                        format!("{offset} {}", program.functions[*target].name)
                    }
                    number => format!("{offset} {number:?}"),
                });
            });
            all
        });
        contents[0] == contents[1]
    }

    pub fn is_shared(&self, side: Side, global: GlobalId) -> bool {
        self.pairing.globals.iter().any(|pair| pair[side.index()] == global)
    }

    pub fn is_temporary(&self, name: &str) -> bool {
        self.pairing.temporaries.iter().any(|it| it == name)
    }

    /// Whether it is defined here with contents that nothing can change.
    pub fn is_constant(&self, side: Side, id: GlobalId) -> bool {
        let global = &self.programs[side.index()].globals[id];
        let is_sealed =
            global.linkage == Linkage::Internal && !self.changing[side.index()].contains(&id);
        match global.initializer {
            None => false,
            // An array that no code of this file fills is meant as an input.
            Some(Initializer::Zero) => global.read_only,
            Some(_) => global.read_only || is_sealed,
        }
    }

    /// A global's name, apart from those of the parameters.
    pub fn global_name(&self, name: &str) -> Name {
        let is_hidden = self.own_parameters(Side::First).iter().any(|it| it.name == name);
        if is_hidden { format!("global {name}").into() } else { name.into() }
    }

    /// The type of a shared array's elements, as the first version declares them.
    fn element(&self, name: &str) -> Option<&'a Type> {
        let parameter = self.own_parameters(Side::First).into_iter().find(|it| it.name == name);
        let global =
            || self.programs[0].globals.values().find(|it| *self.global_name(&it.name) == *name);
        parameter.map(|it| it.ty.element().unwrap_or(&it.ty)).or_else(|| global().map(|it| &it.ty))
    }

    /// The name of a record's field, or of a global pointer, at an offset of a shared array.
    pub fn part_name(&self, array: &str, offset: i64) -> Option<String> {
        let records = &self.programs[0].records;
        match self.element(array)? {
            Type::Record(id) if !records[*id].is_union => {
                let field = records[*id]
                    .fields
                    .iter()
                    .find(|it| it.offset as i64 == offset && it.ty.is_scalar())?;
                Some(format!("{array}.{}", field.name))
            }
            ty if offset == 0 && ty.is_scalar() => {
                let is_global = !self.own_parameters(Side::First).iter().any(|it| it.name == array);
                is_global.then(|| array.to_owned())
            }
            _ => None,
        }
    }
}
