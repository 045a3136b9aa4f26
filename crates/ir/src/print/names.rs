//! Chooses identifiers: the user's own, with a number added where two would clash.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use scoplab_lean::LeanCollect;

use super::library::Includes;
use super::uses::Uses;
use super::{Printer, Surroundings};
use crate::{BinaryOp, FunctionId, GlobalId, IdVec, IntType, Linkage, Program, RecordId, VarId};

const KEYWORDS: &str = "asm auto break case char const continue default do double else enum \
    extern float for goto if inline int linux long register restrict return short signed sizeof \
    static struct switch typedef typeof union unix unsigned void volatile while";

/// A function that stands for an operator that C lacks.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Helper {
    Min(IntType),
    Max(IntType),
    FloorDivide(IntType),
    FloorModulo(IntType),
}

impl Helper {
    pub(super) fn of(op: BinaryOp, ty: IntType) -> Option<Helper> {
        match op {
            BinaryOp::Min => Some(Helper::Min(ty)),
            BinaryOp::Max => Some(Helper::Max(ty)),
            BinaryOp::FloorDivide => Some(Helper::FloorDivide(ty)),
            BinaryOp::FloorModulo => Some(Helper::FloorModulo(ty)),
            _ => None,
        }
    }

    /// The name without a suffix, the type, and the result in terms of `a` and `b`.
    pub(super) fn parts(self) -> (&'static str, IntType, &'static str) {
        match self {
            Helper::Min(ty) => ("min", ty, "a < b ? a : b"),
            Helper::Max(ty) => ("max", ty, "a > b ? a : b"),
            Helper::FloorDivide(ty) => ("floor_div", ty, "a / b - (a % b < 0)"),
            Helper::FloorModulo(ty) => ("floor_mod", ty, "a % b < 0 ? a % b + b : a % b"),
        }
    }

    fn name(self) -> String {
        let (name, ty, _) = self.parts();
        match ty {
            IntType::I64 => name.to_string(),
            _ => format!("{name}_{}", ty.name().replace(' ', "_")),
        }
    }
}

/// `wanted` as an identifier that is neither a keyword nor taken.
fn fresh(wanted: &str, taken: impl Fn(&str) -> bool) -> String {
    let mut base = wanted.replace(|c: char| !c.is_alphanumeric() && c != '$', "_");
    if base.chars().next().is_none_or(|first| first.is_ascii_digit()) {
        base.insert(0, 'v');
    }
    let mut name = base.clone();
    let mut number = 1;
    while taken(&name) || KEYWORDS.split(' ').any(|keyword| keyword == name) {
        number += 1;
        name = format!("{base}_{number}");
    }
    name
}

/// The names at file scope.
pub(super) struct FileNames {
    functions: IdVec<FunctionId, String>,
    globals: IdVec<GlobalId, String>,
    records: IdVec<RecordId, String>,
    taken: BTreeSet<String>,
    pub includes: Includes,
    /// The records that the text mentions.
    pub used_records: BTreeSet<RecordId>,
    /// Static functions that an optimized program no longer mentions.
    pub inlined_away: BTreeSet<FunctionId>,
    /// For text that goes into the user's own file.
    pub surroundings: Option<Surroundings>,
}

impl FileNames {
    pub(super) fn of_user(program: &Program, surroundings: &Surroundings) -> FileNames {
        let function = |function: &crate::Function| match function.linkage {
            Linkage::Library if !function.name.starts_with("omp_") => {
                format!("__builtin_{}", function.name)
            }
            _ => function.name.clone(),
        };
        FileNames {
            functions: program.functions.values().map(function).collect(),
            globals: program.globals.values().map(|global| global.name.clone()).collect(),
            records: program.records.values().map(|_| String::new()).collect(),
            taken: BTreeSet::new(),
            includes: Includes::default(),
            used_records: BTreeSet::new(),
            inlined_away: BTreeSet::new(),
            surroundings: Some(surroundings.clone()),
        }
    }

    pub(super) fn unique(program: &Program) -> FileNames {
        let uses = Uses::of_program(program);
        let used_records = uses.records(program);
        let includes = Includes::choose(program, &uses, &used_records);
        let claim = |wanted: &str, taken: &mut BTreeSet<String>| {
            let name = fresh(wanted, |name| taken.contains(name) || includes.declares(name));
            taken.insert(name.clone());
            name
        };
        let functions = || program.functions.values().map(|f| (&f.name, f.linkage));
        let globals = || program.globals.values().map(|g| (&g.name, g.linkage));
        let linked = functions().chain(globals()).filter(|named| named.1 != Linkage::Internal);
        let mut taken: BTreeSet<String> = linked.map(|(name, _)| name.clone()).lean_collect();
        taken.extend(uses.math.iter().map(|(function, ty)| function.c_name(*ty)));
        taken.extend(uses.zeroes.then(|| "memset".into()));
        let choose = |(name, linkage): (&String, Linkage), taken: &mut _| match linkage {
            Linkage::Internal => claim(name, taken),
            _ => name.clone(),
        };
        let functions = functions().map(|named| choose(named, &mut taken)).collect();
        let globals = (program.globals.values().zip(globals()).enumerate())
            .map(|(index, (global, named))| match global.is_string_literal {
                true => claim(&format!("string{index}"), &mut taken),
                false => choose(named, &mut taken),
            })
            .collect();
        let mut tags = BTreeSet::new();
        let records = (program.records.values())
            .map(|record| claim(record.name.as_deref().unwrap_or("unnamed"), &mut tags))
            .collect();
        let statics = program.functions.iter().filter(|it| it.1.linkage == Linkage::Internal);
        let unused = statics.map(|it| it.0).filter(|id| !uses.functions.contains(id));
        let inlined_away = unused.filter(|_| uses.is_optimized).lean_collect();
        FileNames {
            inlined_away,
            functions,
            globals,
            records,
            taken,
            includes,
            used_records,
            surroundings: None,
        }
    }
}

/// The names inside one function.
#[derive(Default)]
pub(super) struct Locals {
    names: BTreeMap<VarId, String>,
    visible: BTreeSet<String>,
    /// The visible names that a scope's end removes, oldest first.
    scoped: Vec<String>,
    labels: BTreeSet<String>,
    /// Labels are visible in a whole function, where other text may have its own.
    pub label_suffix: String,
    /// Variables that the source's text reads, perhaps, but ours does not.
    pub unread: BTreeSet<VarId>,
    /// The words of a file that the text goes into.
    avoided: Rc<BTreeSet<String>>,
}

impl Locals {
    pub(super) fn avoid(&mut self, words: Rc<BTreeSet<String>>) {
        self.avoided = words;
    }

    /// Keeps variables from hiding a name of file scope.
    pub(super) fn reserve(&mut self, name: String) {
        self.visible.insert(name);
    }

    pub(super) fn open_scope(&self) -> usize {
        self.scoped.len()
    }

    pub(super) fn close_scope(&mut self, scope: usize) {
        for name in self.scoped.drain(scope..) {
            self.visible.remove(&name);
        }
    }

    pub(super) fn new_name(&mut self, wanted: &str) -> String {
        let name = fresh(wanted, |name| self.visible.contains(name) || self.avoided.contains(name));
        self.visible.insert(name.clone());
        self.scoped.push(name.clone());
        name
    }

    pub(super) fn new_label(&mut self, wanted: &str) -> String {
        let wanted = format!("{wanted}{}", self.label_suffix);
        let name = fresh(&wanted, |name| self.labels.contains(name) || self.avoided.contains(name));
        self.labels.insert(name.clone());
        name
    }

    /// Prints `variable` as `text` until it is declared.
    pub(super) fn substitute(&mut self, variable: VarId, text: String) {
        self.names.insert(variable, text);
    }
}

impl Printer<'_> {
    /// Brings a variable into scope, and gives its name.
    pub(super) fn bind(&mut self, variable: VarId) -> String {
        if self.file.is_some() {
            let name = self.locals.new_name(&self.body.variables[variable].name);
            self.locals.names.insert(variable, name);
        }
        self.variable_name(variable)
    }

    pub(super) fn variable_name(&self, variable: VarId) -> String {
        let own = || self.body.variables.get(variable).map(|variable| &variable.name);
        self.locals.names.get(&variable).or_else(own).map_or_else(|| "*".into(), String::clone)
    }

    pub(super) fn function_name(&self, id: FunctionId) -> String {
        self.file.map_or(&self.program.functions[id].name, |file| &file.functions[id]).clone()
    }

    pub(super) fn global_name(&self, id: GlobalId) -> String {
        self.file.map_or(&self.program.globals[id].name, |file| &file.globals[id]).clone()
    }

    pub(super) fn record_tag(&self, id: RecordId) -> &str {
        let own = self.program.records[id].name.as_deref().unwrap_or("unnamed");
        self.file.map_or(own, |file| &file.records[id])
    }

    pub(super) fn field_name(&self, record: RecordId, position: usize) -> String {
        let fields = &self.program.records[record].fields;
        match fields[position].name.as_str() {
            "" => fresh(&format!("member{position}"), |name| fields.iter().any(|f| f.name == name)),
            name => name.to_string(),
        }
    }

    pub(super) fn helper_name(&self, helper: Helper) -> String {
        match self.file {
            Some(FileNames { surroundings: Some(Surroundings { words, .. }), .. }) => {
                fresh(&format!("scoplab_{}", helper.name()), |name| words.contains(name))
            }
            Some(file) => fresh(&helper.name(), |name| file.taken.contains(name)),
            None => helper.parts().0.to_string(),
        }
    }
}
