//! The initializers of globals.

use super::{Printer, literal};
use crate::{FloatType, GlobalId, Initializer, IntType, Type};

const LINE_WIDTH: usize = 96;

/// Braces around `items`, on several lines if one is too short.
fn braced(items: Vec<String>) -> String {
    if items.iter().map(|item| item.len() + 2).sum::<usize>() < LINE_WIDTH / 2 {
        return format!("{{{}}}", items.join(", "));
    }
    let mut text = String::from("{");
    let mut column = LINE_WIDTH;
    for item in items {
        if column + item.len() > LINE_WIDTH {
            text.push_str("\n ");
            column = 1;
        }
        column += item.len() + 2;
        text += &format!(" {},", item.replace('\n', "\n  "));
    }
    text + "\n}"
}

impl Printer<'_> {
    pub(super) fn initializer(&self, initializer: &Initializer, ty: &Type) -> String {
        let cast = |text: String| format!("({}){text}", self.declaration(ty, ""));
        match initializer {
            Initializer::Zero if ty.is_scalar() => "0".into(),
            Initializer::Zero => self.zeroes(ty).into(),
            Initializer::Int(value) => match ty.as_int() {
                Some(_) if value.abs() <= IntType::I32.max_value() => value.to_string(),
                Some(int) => literal::integer(*value, int).text,
                None => cast(value.to_string()),
            },
            Initializer::Float(value) => {
                self.float(*value, ty.as_float().unwrap_or(FloatType::F64)).text
            }
            Initializer::Address(global, offset) => match self.inside(*global, *offset, ty) {
                Ok(text) => text,
                Err(other_type) => cast(other_type),
            },
            Initializer::Function(id) => self.function_address(*id, ty).text,
            Initializer::Bytes(bytes) => {
                literal::string(bytes.strip_suffix(&[0]).unwrap_or(bytes.as_slice()))
            }
            Initializer::Aggregate(parts) if parts.is_empty() => self.zeroes(ty).into(),
            Initializer::Aggregate(parts) => braced(self.parts(parts, ty)),
        }
    }

    /// The initializer that clears an aggregate. `{0}` needs a scalar to come first.
    fn zeroes(&self, ty: &Type) -> &'static str {
        let records = &self.program.records;
        let first = match ty {
            _ if ty.size(records).0 == 0 => None,
            Type::Array(element, _) => Some(&**element),
            Type::Record(id) => {
                records[*id].fields.iter().find(|it| !it.ends_unit).map(|it| &it.ty)
            }
            _ => return "{0}",
        };
        first.map_or("{}", |first| self.zeroes(first))
    }

    /// An address inside a global: `Ok` where the text has the type `wanted`.
    fn inside(&self, id: GlobalId, offset: i64, wanted: &Type) -> Result<String, String> {
        let ty = &self.program.globals[id].ty;
        let name = self.string_literal(id).unwrap_or_else(|| self.global_name(id));
        let target = wanted.element();
        match (ty, offset) {
            (_, 0) if target == Some(ty) => Ok(format!("&{name}")),
            (Type::Array(element, _), 0) if target == Some(element) => Ok(name),
            (_, 0) => Err(format!("&{name}")),
            _ => Err(format!("((char *)&{name} + {offset})")),
        }
    }

    fn parts(&self, parts: &[(u64, Initializer)], ty: &Type) -> Vec<String> {
        let mut expected = 0;
        let part = |(position, part): &(u64, Initializer)| {
            let follows = std::mem::replace(&mut expected, position + 1) == *position;
            match ty {
                Type::Record(id) => {
                    let field = &self.program.records[*id].fields[*position as usize];
                    let name = self.field_name(*id, *position as usize);
                    format!(".{name} = {}", self.initializer(part, &field.ty))
                }
                _ => {
                    let value = self.initializer(part, ty.element().unwrap_or(ty));
                    if follows { value } else { format!("[{position}] = {value}") }
                }
            }
        };
        parts.iter().map(part).collect()
    }
}
