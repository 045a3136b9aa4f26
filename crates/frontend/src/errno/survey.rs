//! How a program mentions `errno`, and which of its functions other code may call.

use std::collections::BTreeSet;

use scoplab_ir::visit::{Visitor, walk_expr, walk_place, walk_statement};
use scoplab_ir::{
    Call, Callee, Expr, ExprKind, FunctionId, GlobalId, Initializer, Linkage, Place, PlaceKind,
    Program, Statement, StatementKind, VarId,
};

/// `errno` is `*__errno_location()`.
pub const LOCATION: &str = "__errno_location";

/// The name of the callee, if the program does not define it.
pub fn external_name<'a>(program: &'a Program, call: &Call) -> Option<&'a str> {
    let Callee::Direct(id) = call.callee else { return None };
    let function = &program.functions[id];
    function.body.is_none().then_some(&function.name)
}

/// The variable in which a statement puts the address of `errno`.
fn located(program: &Program, statement: &Statement) -> Option<VarId> {
    let StatementKind::Call(call) = &statement.kind else { return None };
    call.result.as_ref().filter(|_| external_name(program, call) == Some(LOCATION))?.as_variable()
}

/// The variable that a place is reached through directly.
fn pointer_of(place: &Place) -> Option<VarId> {
    if let PlaceKind::Pointee(pointer, _) = &place.kind { pointer.as_variable() } else { None }
}

/// Whether a block starts with `errno = value`.
pub fn starts_with_store(program: &Program, block: &[Statement]) -> bool {
    let [first, Statement { kind: StatementKind::Assign(place, value), .. }, ..] = block else {
        return false;
    };
    let is_simple = value.as_int().is_some() || value.as_variable().is_some();
    is_simple && located(program, first).is_some_and(|it| pointer_of(place) == Some(it))
}

/// What is known of a program without following its flow.
#[derive(Default)]
pub struct Survey {
    called: BTreeSet<FunctionId>,
    pub addressed: BTreeSet<FunctionId>,
    with_loop: BTreeSet<FunctionId>,
    /// The functions that assign to `errno`.
    pub storing: BTreeSet<FunctionId>,
    /// The program keeps a pointer to `errno`, so it may be read anywhere.
    pub address_escapes: bool,
    has_main: bool,
}

impl Survey {
    pub fn of(program: &Program) -> Survey {
        let mut survey = Survey::default();
        for (function, definition) in program.functions.iter() {
            let Some(body) = &definition.body else { continue };
            survey.has_main |= definition.name == "main";
            let (survey, locations) = (&mut survey, BTreeSet::new());
            Surveyor { program, survey, function, locations }.block(&body.statements);
        }
        for global in program.globals.values() {
            let Some(initializer) = &global.initializer else { continue };
            initializer.for_each_leaf(&global.ty, 0, &program.records, &mut |_, _, leaf| {
                if let Initializer::Function(id) = leaf {
                    survey.addressed.insert(*id);
                }
            });
        }
        survey
    }

    pub fn may_observe(&self, program: &Program) -> bool {
        program.globals.ids().any(|id| prints_error(program, id))
            || program.functions.iter().any(|(id, function)| {
                matches!(&*function.name, LOCATION | "perror") || self.is_scalar_entry(program, id)
            })
    }

    /// An exported function without loops that only code outside the program calls. That code may
    /// read `errno`, and no loop loses by setting it.
    pub fn is_scalar_entry(&self, program: &Program, id: FunctionId) -> bool {
        let function = &program.functions[id];
        function.linkage == Linkage::External
            && function.body.is_some()
            && function.name != "main"
            && self.is_open(program)
            && !self.called.contains(&id)
            && !self.with_loop.contains(&id)
    }

    /// Whether it is to be linked with more than the C library.
    pub fn is_open(&self, program: &Program) -> bool {
        let is_elsewhere = |id: &FunctionId| {
            let function = &program.functions[*id];
            function.body.is_none() && function.linkage == Linkage::External
        };
        !self.has_main || self.called.iter().chain(&self.addressed).any(is_elsewhere)
    }
}

/// Whether a global is a format with `%m`, which prints the message for `errno`.
pub fn prints_error(program: &Program, id: GlobalId) -> bool {
    matches!(&program.globals[id].initializer,
        Some(Initializer::Bytes(text)) if text.windows(2).any(|pair| pair == b"%m"))
}

struct Surveyor<'a> {
    program: &'a Program,
    survey: &'a mut Survey,
    function: FunctionId,
    /// The variables that hold the address of `errno`.
    locations: BTreeSet<VarId>,
}

impl Surveyor<'_> {
    fn is_errno(&self, place: &Place) -> bool {
        pointer_of(place).is_some_and(|pointer| self.locations.contains(&pointer))
    }
}

impl Visitor for Surveyor<'_> {
    fn statement(&mut self, statement: &Statement) {
        self.locations.extend(located(self.program, statement));
        match &statement.kind {
            StatementKind::Call(Call { callee: Callee::Direct(id), .. }) => {
                self.survey.called.insert(*id);
            }
            StatementKind::Loop(source) if source.condition.as_int() != Some(0) => {
                self.survey.with_loop.insert(self.function);
            }
            _ => {}
        }
        walk_statement(self, statement);
    }

    fn expr(&mut self, expr: &Expr) {
        self.survey.address_escapes |= match &expr.kind {
            ExprKind::Address(place) => self.is_errno(place),
            _ => expr.as_variable().is_some_and(|it| self.locations.contains(&it)),
        };
        if let ExprKind::FunctionAddress(id) = expr.kind {
            self.survey.addressed.insert(id);
        }
        walk_expr(self, expr);
    }

    fn place(&mut self, place: &Place) {
        if !self.is_errno(place) {
            walk_place(self, place);
        }
    }

    fn written(&mut self, place: &Place) {
        if self.is_errno(place) {
            self.survey.storing.insert(self.function);
        }
        self.place(place);
    }
}
