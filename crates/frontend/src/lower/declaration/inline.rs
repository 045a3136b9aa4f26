//! Inline definitions, which serve the calls of their own unit and give the linker nothing.
//!
//! Where no unit has the external definition, the inline one becomes a static function.

use std::collections::{HashMap, HashSet};

use scoplab_ir::{Function, FunctionId, Linkage};

use crate::ast::{Declaration, Declarator, FunctionDefinition, Item, Specifiers, Storage, Unit};
use crate::lower::Lowerer;
use crate::text::Name;

/// What the declarations of a name at file scope say together.
#[derive(Default)]
struct Declared {
    is_static: bool,
    is_gnu: bool,
    /// One lacks `inline` or has `extern`, which asks C99 for an external definition.
    is_external_in_c99: bool,
    /// One has `inline` without `extern`, which asks the same of GNU C.
    is_external_in_gnu: bool,
}

/// The names of a unit whose `inline` definition is not an external one.
pub struct InlineNames(HashSet<Name>);

impl InlineNames {
    pub fn of(unit: &Unit) -> InlineNames {
        let mut names: HashMap<Name, Declared> = HashMap::new();
        let mut note = |specifiers: &Specifiers, declarator: &Declarator| {
            let Some(name) = &declarator.name else { return };
            let all = names.entry(name.text.clone()).or_default();
            let is_extern = specifiers.storage == Storage::Extern;
            all.is_static |= specifiers.storage == Storage::Static;
            all.is_gnu |= specifiers.attributes.gnu_inline || declarator.attributes.gnu_inline;
            all.is_external_in_c99 |= !specifiers.inline || is_extern;
            all.is_external_in_gnu |= specifiers.inline && !is_extern;
        };
        for item in &unit.items {
            match item {
                Item::Function(definition) => note(&definition.specifiers, &definition.declarator),
                Item::Declaration(Declaration::Names(specifiers, each)) => {
                    each.iter().for_each(|declared| note(specifiers, &declared.declarator));
                }
                _ => {}
            }
        }
        names.retain(|name, all| {
            let is_external =
                if all.is_gnu { all.is_external_in_gnu } else { all.is_external_in_c99 };
            !is_external && !all.is_static && &**name != "main"
        });
        InlineNames(names.into_keys().collect())
    }

    pub fn covers(&self, definition: &FunctionDefinition) -> bool {
        definition.specifiers.inline && self.0.contains(&definition.name.text)
    }
}

impl Lowerer<'_> {
    /// Whether the unit's calls of this function go to its inline definition.
    pub(super) fn is_inline_only(&self, name: &str) -> bool {
        self.inline_definitions.contains(name)
            && !self.linker.is_defined_externally(name)
            && !self.linker.is_defined_by_system(name)
    }

    /// The function that a pointer to `id` points at, which is the same in every unit.
    pub(in crate::lower) fn addressable(&mut self, id: FunctionId) -> FunctionId {
        let Function { name, signature, span, .. } = &self.linker.program.functions[id];
        if !self.is_inline_only(name) {
            return id;
        }
        let (name, signature, span) = (Name::from(&**name), signature.clone(), *span);
        self.new_function(&name, signature, Linkage::External, span)
    }
}
