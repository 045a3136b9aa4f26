//! Declarators: the pointers, dimensions and parameter lists around a name.

use std::collections::HashMap;

use scoplab_ir::Diagnostic;

use super::{Meaning, Parser};
use crate::ast::{
    Attributes, BaseType, Declaration, Declarator, Declared, Derivation, Identifier, Parameters,
    Qualifiers, Specifiers, TokenIndex, TypeName, TypeOrExpr,
};
use crate::preprocess::headers;
use crate::report::{Result, quoted};

impl Parser<'_> {
    /// The name is optional.
    pub(super) fn declarator(&mut self) -> Result<Declarator> {
        let start = self.span();
        let mut attributes = Attributes::default();
        self.attributes(&mut attributes)?;
        let mut derivations = self.pointers()?;
        let starts_parameters = self.starts_type(1) || self.peek(1).is(")");
        let mut inner = if self.at("(") && !starts_parameters {
            self.parenthesized(Self::declarator)?
        } else {
            let (name, attributes) = (self.optional_identifier(), Attributes::default());
            Declarator { name, derivations: Vec::new(), attributes, span: start }
        };
        inner.attributes.add(attributes);
        let mut suffixes = Vec::new();
        loop {
            if self.eat("[") {
                suffixes.push(self.nested(Self::dimension)?);
            } else if self.eat("(") {
                suffixes.push(Derivation::Function(self.scoped(Self::parameters)?));
            } else {
                break;
            }
        }
        derivations.extend(suffixes.into_iter().rev().chain(inner.derivations));
        let span = self.since(start);
        if self.at_assembly() {
            self.assembly_label(inner.name.as_ref())?;
        }
        self.attributes(&mut inner.attributes)?;
        // After a `*`, what cannot be said of a type is said of the name.
        for derivation in &mut derivations {
            if let Derivation::Pointer(_, attributes) = derivation {
                let alignments = std::mem::take(&mut attributes.alignments);
                let of_type = Attributes {
                    alignments,
                    may_alias: attributes.may_alias,
                    ..Attributes::default()
                };
                inner.attributes.add(std::mem::replace(attributes, of_type));
            }
        }
        Ok(Declarator { derivations, span, ..inner })
    }

    /// glibc's own labels choose the version of a function that the built-in headers declare.
    fn assembly_label(&mut self, name: Option<&Identifier>) -> Result<()> {
        let span = self.advance();
        let label = self.parenthesized(Self::string)?;
        let label = String::from_utf8_lossy(&label);
        let mut version = ["__isoc99_", "__isoc23_"].iter().find_map(|it| label.strip_prefix(it));
        version =
            version.or(label.strip_suffix("64")).filter(|it| headers::declaring(it).is_some());
        if name.is_none_or(|name| *name.text != *version.unwrap_or(&label)) {
            self.report.unsupported(span, "an `asm` label");
        }
        Ok(())
    }

    fn pointers(&mut self) -> Result<Vec<Derivation>> {
        let mut pointers = Vec::new();
        while self.eat("*") {
            let (mut qualifiers, mut attributes) = Default::default();
            self.attributes(&mut attributes)?;
            while self.qualifier(&mut qualifiers) {
                self.attributes(&mut attributes)?;
            }
            pointers.push(Derivation::Pointer(qualifiers, attributes));
        }
        if self.at("&") || self.at("(") && self.peek(1).is("&") {
            let error =
                Diagnostic::error(self.span(), "references are C++, and only C is accepted");
            return Err(self.fail(error.with_help("use a pointer")));
        }
        Ok(pointers)
    }

    fn dimension(&mut self) -> Result<Derivation> {
        let position = TokenIndex(self.position);
        let mut qualifiers = Qualifiers::default();
        while self.qualifier(&mut qualifiers) || self.eat("static") {}
        if self.peek(1).is("]") {
            self.eat("*");
        }
        let length = (!self.at("]")).then(|| self.assignment()).transpose()?;
        self.expect("]")?;
        Ok(Derivation::Array { length, qualifiers, position })
    }

    fn parameters(&mut self) -> Result<Parameters> {
        let only_names = self.is_identifier(0) && !self.starts_type(0);
        if only_names && (self.peek(1).is(",") || self.peek(1).is(")")) {
            return self.old_style_parameters();
        }
        let mut variadic = false;
        let items = self.list(")", |parser| {
            if variadic {
                return Err(parser.expected("`)` after `...`"));
            }
            variadic = parser.eat("...");
            (!variadic).then(|| parser.parameter()).transpose()
        })?;
        let unspecified = items.is_empty();
        let mut list: Vec<_> = items.into_iter().flatten().collect();
        if let [TypeName { specifiers, declarator }] = &list[..]
            && matches!(specifiers.base, BaseType::Void)
            && declarator.name.is_none()
            && declarator.derivations.is_empty()
        {
            list.clear();
        }
        Ok(Parameters { list, variadic, unspecified, old_style: false })
    }

    /// `(n, a) int n; double *a;`.
    fn old_style_parameters(&mut self) -> Result<Parameters> {
        let names = self.list(")", Self::identifier)?;
        let mut declared = HashMap::new();
        while self.starts_type(0) {
            let Declaration::Names(specifiers, each) = self.nested(Self::declaration)? else {
                continue;
            };
            for Declared { declarator, .. } in each {
                let name = declarator.name.as_ref().map(|name| name.text.clone());
                declared.insert(name, TypeName { specifiers: specifiers.clone(), declarator });
            }
        }
        self.unit.is_old_style |= self.at("{");
        let typed = names.into_iter().map(|name| {
            let declared = declared.remove(&Some(name.text.clone()));
            declared.or_else(|| self.implicit_parameter(&name)).ok_or_else(|| {
                self.unit.gaps.skipped_names.insert(name.text.clone());
                let message = format!("the parameter {} needs a type", quoted(&name.text));
                self.fail(Diagnostic::error(name.span, message))
            })
        });
        let list = typed.collect::<Result<_>>()?;
        Ok(Parameters { list, variadic: false, unspecified: false, old_style: true })
    }

    fn implicit_parameter(&mut self, name: &Identifier) -> Option<TypeName> {
        if !self.at("{") {
            return None;
        }
        self.declare(name, Meaning::Value);
        let specifiers = Specifiers {
            base: self.implicit_int(name.span),
            span: name.span,
            ..self.no_specifiers()
        };
        let (derivations, attributes) = Default::default();
        let declarator =
            Declarator { name: Some(name.clone()), derivations, attributes, span: name.span };
        Some(TypeName { specifiers, declarator })
    }

    fn parameter(&mut self) -> Result<TypeName> {
        let parameter = TypeName { specifiers: self.specifiers()?, declarator: self.declarator()? };
        if let Some(name) = &parameter.declarator.name {
            self.declare(name, Meaning::Value);
        }
        Ok(parameter)
    }

    pub(super) fn type_name(&mut self) -> Result<TypeName> {
        let ty = TypeName { specifiers: self.specifiers()?, declarator: self.declarator()? };
        match &ty.declarator.name {
            Some(name) => Err(self.report.error(name.span, "expected a type without a name")),
            None => Ok(ty),
        }
    }

    pub(super) fn type_or_expression(&mut self) -> Result<TypeOrExpr> {
        if self.starts_type(0) {
            self.type_name().map(TypeOrExpr::Type)
        } else {
            self.expression().map(TypeOrExpr::Expr)
        }
    }
}
