//! What the names of a model stand for. isl's notation holds only distinct identifiers, so `im->w`
//! becomes `im_w`; text for people gets the source's spelling back.

use scoplab_ir::{Type, is_in_word};
use scoplab_polyhedral::model::ArrayId;

use crate::Scop;
use crate::function::Analyzed;
use crate::invariant::Invariants;
use crate::storage::Storage;
use crate::symbolic::{Object, Step};

/// A name of the model that the source does not have.
#[derive(Clone, Debug)]
pub struct Definition {
    pub name: String,
    /// Completes "the name is …".
    pub meaning: String,
    /// As C, with `[]` for each subscript that comes before a field.
    source: Option<String>,
    /// The array has a last subscript, always 0, that the source does not.
    is_padded: bool,
}

pub(crate) fn spell_object(
    function: &Analyzed,
    invariants: &Invariants,
    object: &Object,
) -> String {
    match object {
        Object::Variable(id) => function.spell_variable(*id),
        Object::Reference(id) => format!("*{}", function.spell_variable(*id)),
        Object::Global(id) if function.program.globals[*id].is_string_literal => "\"…\"".into(),
        Object::Global(id) => function.program.globals[*id].name.clone(),
        Object::Pointee(id) => function.spell(&invariants.all[*id].definition),
        Object::Rows(table) | Object::Member(table) => {
            let records = &function.program.records;
            let names =
                table.fields.iter().map(|&(record, at)| records[record].fields[at].name.as_str());
            let fields = names.filter(|name| !name.is_empty()).collect::<Vec<_>>().join(".");
            let base = spell_object(function, invariants, &table.object);
            match (object, &table.object) {
                (Object::Member(_), Object::Pointee(_)) => format!("{base}->{fields}"),
                (Object::Member(_), _) => format!("{base}.{fields}"),
                _ if fields.is_empty() => format!("{base}[]"),
                _ => format!("{base}[].{fields}[]"),
            }
        }
        Object::Buffers(buffers) => {
            let names = buffers.iter().map(|&id| function.spell(&invariants.all[id].definition));
            format!("{{{}}}", names.collect::<Vec<_>>().join(","))
        }
        Object::Result => "return".into(),
    }
}

pub(crate) fn definitions(function: &Analyzed, scop: &Scop) -> Vec<Definition> {
    let invariants = &scop.surroundings.invariants;
    let spell = |object| spell_object(function, invariants, object);
    let mut all = Vec::new();
    let mut define = |name: &str, source: Option<String>, meaning: String, is_padded| {
        if source.as_deref() != Some(name) && all.iter().all(|it: &Definition| it.name != name) {
            all.push(Definition { name: name.into(), meaning, source, is_padded });
        }
    };
    for invariant in scop.surroundings.preloads.iter().map(|it| &invariants.all[it.invariant]) {
        if !invariant.definition.ty.is_pointer() {
            let source = function.spell(&invariant.definition);
            let meaning = format!("the value of `{source}` before the loops");
            define(&invariant.name, Some(source), meaning, false);
        }
    }
    for (array, storage) in scop.model.arrays.iter().zip(&scop.storage) {
        let Some(object) = &storage.object else { continue };
        let root = object.behind_rows();
        let (source, is_padded) = with_fields(function, spell(root), root, storage);
        let meaning = match root {
            Object::Rows(table) => {
                format!("all the rows that `{}` points to", spell(&table.object))
            }
            Object::Buffers(_) => {
                format!("`{source}`: the buffers that take turns, numbered by the first subscript")
            }
            Object::Result => "the value that is returned".into(),
            _ => format!("`{source}`"),
        };
        define(&array.name, Some(source), meaning, is_padded);
    }
    for source_loop in &scop.loops {
        let variable = source_loop.variable.as_ref().map(spell);
        let meaning = match &variable {
            Some(name) if *name == source_loop.iterator => continue,
            Some(name) => format!("the iterator `{name}`"),
            None => "the number of the iteration, from 0".into(),
        };
        // Scripts and schedule trees know the loop by this name, so messages keep it.
        define(&source_loop.iterator, None, meaning, false);
    }
    all
}

/// `p[].x` or `im->px`, and whether the array is padded.
fn with_fields(
    function: &Analyzed,
    mut text: String,
    object: &Object,
    storage: &Storage,
) -> (String, bool) {
    let mut is_padded = false;
    let selectors = &storage.layout.selectors;
    let fields = selectors
        .iter()
        .rposition(|step| matches!(step, Step::Field { .. }))
        .map_or(0, |last| last + 1);
    for (segment, selector) in selectors[..fields].iter().enumerate() {
        let subscripts = storage.axes.iter().filter(|axis| axis.segment == segment).count();
        text += &"[]".repeat(subscripts);
        let Step::Field { record, position } = *selector else { continue };
        let field = &function.program.records[record].fields[position];
        let is_pointer = subscripts == 0
            && match segment {
                0 => matches!(object, Object::Pointee(_)),
                _ => matches!(selectors[segment - 1], Step::Row(_)),
            };
        let name = match &field.bit_fields[..] {
            [] => field.name.clone(),
            names => format!("{{{}}}", names.join(",")),
        };
        if !name.is_empty() {
            text.extend([if is_pointer { "->" } else { "." }, &name]);
        }
        is_padded = !matches!(field.ty, Type::Array(..)) && segment + 1 == selectors.len();
    }
    (text, is_padded)
}

impl Scop {
    /// The array as the source spells it. A copy that a pass made is named as its original.
    pub fn array_text(&self, array: ArrayId) -> &str {
        let original = self.storage.get(array.0).and_then(|storage| storage.copy_of);
        if let Some(original) = original {
            return self.array_text(original);
        }
        self.parameter_text(&self.model[array].name)
    }

    pub fn parameter_text<'a>(&'a self, name: &'a str) -> &'a str {
        self.definition(name).and_then(|it| it.source.as_deref()).unwrap_or(name)
    }

    /// A message with the source's spelling for the model's parameters and arrays: `p_x[3][0]`
    /// becomes `p[3].x`.
    pub fn in_source_terms(&self, mut message: &str) -> String {
        let mut text = String::new();
        while let Some(start) = message.find(is_in_word) {
            let end =
                message[start..].find(|it| !is_in_word(it)).map_or(message.len(), |it| start + it);
            let (before, word, mut rest) =
                (&message[..start], &message[start..end], &message[end..]);
            text += before;
            // Without `_`, it may be a word of the sentence.
            match Some(word)
                .filter(|word| word.contains('_'))
                .and_then(|it| self.spelling(it, rest))
            {
                Some((source, is_padded)) => {
                    text += &fill_subscripts(&source, &mut rest);
                    rest = rest.strip_prefix("[0]").filter(|_| is_padded).unwrap_or(rest);
                }
                None => text += word,
            }
            message = rest;
        }
        text + message
    }

    fn spelling(&self, name: &str, rest: &str) -> Option<(String, bool)> {
        if let Some(Definition { source, is_padded, .. }) = self.definition(name) {
            let source = source.as_deref()?;
            let is_compound = source.contains(' ') && !source.ends_with(']');
            let source = match source.strip_suffix("[]") {
                Some(table) => format!("{table}[…]"),
                None if is_compound => format!("({source})"),
                None => source.into(),
            };
            return Some((source, *is_padded));
        }
        let array = self.model.array_ids().find(|&id| self.model[id].name == name)?;
        // One copy has no other name than the model's.
        self.storage.get(array.0)?.copy_of.filter(|_| !rest.starts_with('['))?;
        Some((format!("the copies of {}", self.array_text(array)), false))
    }

    fn definition(&self, name: &str) -> Option<&Definition> {
        self.glossary.iter().find(|definition| definition.name == name)
    }
}

/// Moves subscripts from the start of `rest` into the `[]` of a spelling.
fn fill_subscripts(source: &str, rest: &mut &str) -> String {
    let mut parts = source.split("[]");
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |text, part| {
        let mut depth = 0;
        let closes = |character| {
            depth += i32::from(character == '[') - i32::from(character == ']');
            depth == 0
        };
        let length = rest.find(closes).filter(|_| rest.starts_with('[')).map(|last| last + 1);
        let (subscript, after) = length.map_or(("[]", *rest), |length| rest.split_at(length));
        *rest = after;
        text + subscript + part
    })
}
