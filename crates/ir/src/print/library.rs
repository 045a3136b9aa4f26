//! Chooses the system's headers that printed C includes.
//!
//! The program was checked against the built-in headers, and is compiled against glibc's, which
//! declare far more. Statics and tags are renamed to avoid those names. A header that clashes with
//! a name that must stay is left out, and what the program needs of it is declared in the text.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use scoplab_lean::LeanCollect;

use super::uses::Uses;
use crate::{Linkage, Program, RecordId};

/// A paragraph for each header: its path, then its names. `#` marks a macro without parameters,
/// and `+` a name that `-std=c99` hides. A name's own header is the first that has it.
const NAMES: &str = include_str!("library_names.txt");

struct Header {
    path: &'static str,
    names: BTreeMap<&'static str, Name>,
}

#[derive(Clone, Copy)]
struct Name {
    is_macro: bool,
    is_extension: bool,
}

static HEADERS: LazyLock<Vec<Header>> = LazyLock::new(|| {
    let name = |word: &'static str| {
        let name = Name { is_macro: word.contains('#'), is_extension: word.contains('+') };
        (word.trim_start_matches(['#', '+']), name)
    };
    let header = |section: &'static str| {
        let mut words = section.split_whitespace();
        Some(Header { path: words.next()?, names: words.map(name).lean_collect() })
    };
    NAMES.split("\n\n").filter_map(header).collect()
});

/// Whether one of glibc's common headers declares a name.
pub fn is_library_name(name: &str) -> bool {
    HEADERS.iter().any(|header| header.names.contains_key(name))
}

#[derive(Default)]
pub(super) struct Includes {
    headers: BTreeMap<&'static str, &'static Header>,
    needs_extensions: bool,
}

impl Includes {
    /// For a program that mentions `uses` and `records`.
    pub fn choose(program: &Program, uses: &Uses, records: &BTreeSet<RecordId>) -> Includes {
        let functions = uses.functions.iter().map(|&id| &program.functions[id]);
        let globals = uses.globals.iter().map(|&id| &program.globals[id]);
        let symbols = (functions.map(|it| (&it.name, it.linkage)))
            .chain(globals.map(|it| (&it.name, it.linkage)));
        let mut needed: BTreeSet<String> =
            symbols.filter(|it| it.1 == Linkage::Library).map(|it| it.0.clone()).lean_collect();
        needed.extend(uses.math.iter().map(|(function, ty)| function.c_name(*ty)));
        needed.extend(uses.zeroes.then(|| "memset".into()));
        needed.extend(records.iter().filter_map(|&id| library_word(program, id)).map(String::from));

        let mut includes = Includes::default();
        for word in &needed {
            let own = HEADERS.iter().find_map(|it| Some((it, it.names.get(word.as_str())?)));
            if let Some((header, name)) = own {
                includes.headers.insert(header.path, header);
                includes.needs_extensions |= name.is_extension;
            }
        }
        includes.headers.retain(|_, header| !header.clashes_with(program, uses));
        includes
    }

    pub fn declares(&self, name: &str) -> bool {
        self.headers.values().any(|header| header.names.contains_key(name))
    }

    pub fn lines(&self) -> Vec<String> {
        let mut lines = Vec::new();
        if self.needs_extensions && !self.headers.is_empty() {
            lines.push("#define _DEFAULT_SOURCE 1".into());
        }
        // The assertions are already expanded, and call a function that `NDEBUG` would hide.
        lines.extend(self.headers.contains_key("assert.h").then(|| "#undef NDEBUG".into()));
        lines.extend(self.headers.keys().map(|path| format!("#include <{path}>")));
        lines
    }
}

/// The tag or the typedef name under which the library knows a record.
pub(super) fn library_word(program: &Program, id: RecordId) -> Option<&str> {
    let record = &program.records[id];
    let word = record.library_name.as_deref()?.rsplit(' ').next();
    word.filter(|_| !record.is_in_va_list()).or(Some("va_list"))
}

impl Header {
    fn clashes_with(&self, program: &Program, uses: &Uses) -> bool {
        let functions = (program.functions.iter())
            .filter(|(id, it)| it.body.is_some() || uses.functions.contains(id))
            .map(|(_, it)| (&it.name, it.linkage));
        let globals = (program.globals.iter())
            .filter(|(id, it)| it.initializer.is_some() || uses.globals.contains(id))
            .map(|(_, it)| (&it.name, it.linkage));
        let mut exported = functions.chain(globals).filter(|it| it.1 == Linkage::External);
        let bodies = program.functions.values().filter_map(|function| function.body.as_ref());
        let own_records = program.records.values().filter(|it| it.library_name.is_none());
        let mut inner = (bodies.flat_map(|body| body.variables.values().map(|it| &it.name)))
            .chain(own_records.flat_map(|record| record.fields.iter().map(|it| &it.name)));
        exported.any(|(name, _)| self.names.contains_key(name.as_str()))
            || inner.any(|name| self.names.get(name.as_str()).is_some_and(|it| it.is_macro))
    }
}
