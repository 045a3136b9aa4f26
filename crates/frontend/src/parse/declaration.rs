//! Declarations, initializers, function definitions, and the top level of a file.

use scoplab_ir::Diagnostic;

use super::{Meaning, Parser};
use crate::ast::{
    Declaration, Declarator, Declared, Derivation, Designator, FunctionDefinition, Identifier,
    Initializer, Item, Specifiers, Storage,
};
use crate::report::Result;
use crate::text::TokenKind;

impl Parser<'_> {
    pub(super) fn item(&mut self) -> Result<Item> {
        if self.peek(0).kind == TokenKind::Number {
            return Err(self.expected("a declaration or a statement"));
        }
        let after = 1 + self.parenthesized_length(1);
        let names_parameters = after > 3
            && (2..after - 1).all(|ahead| self.is_identifier(ahead) || self.peek(ahead).is(","));
        let is_declared_below = || {
            let rest = self.tokens[self.position + after..].iter().take_while(|it| !it.is(";"));
            rest.take(32).any(|word| {
                (2..after).any(|ahead| word.is_word() && word.text == self.peek(ahead).text)
            })
        };
        let defines_function = self.is_identifier(0)
            && self.peek(1).is("(")
            && (self.peek(after).is("{")
                || names_parameters && self.starts_type(after) && is_declared_below());
        if self.at("_Static_assert") {
            return self.declaration().map(Item::Declaration);
        }
        if !self.at_declaration() && !defines_function {
            return self.statement().map(Item::Statement);
        }
        let above = self.trailing_pragmas();
        self.unit.items.extend(above.map(Item::Statement));
        let specifiers = self.specifiers()?;
        if self.eat(";") {
            return Ok(Item::Declaration(Declaration::Names(specifiers, Vec::new())));
        }
        let (name, declarator) = self.named_declarator(&specifiers)?;
        if self.at("{") && matches!(declarator.derivations.last(), Some(Derivation::Function(_))) {
            return self.function(name, specifiers, declarator);
        }
        self.declared_names(specifiers, declarator).map(Item::Declaration)
    }

    fn function(
        &mut self,
        name: Identifier,
        specifiers: Specifiers,
        declarator: Declarator,
    ) -> Result<Item> {
        let outer = std::mem::take(&mut self.unit.writes);
        self.in_strict_function = self.strict_functions.contains(&name.text);
        let body = self.scoped(|parser| {
            if let Some(Derivation::Function(parameters)) = declarator.derivations.last() {
                let names = parameters.list.iter().filter_map(|each| each.declarator.name.as_ref());
                names.for_each(|name| parser.declare(name, Meaning::Value));
            }
            parser.compound()
        });
        self.in_strict_function = false;
        let writes = std::mem::replace(&mut self.unit.writes, outer);
        let (body, span) = (body?, self.since(specifiers.span));
        let definition = FunctionDefinition { name, specifiers, declarator, body, writes, span };
        Ok(Item::Function(Box::new(definition)))
    }

    pub(super) fn at_declaration(&self) -> bool {
        self.starts_type(0) || self.at("_Static_assert") || self.at_unknown_type()
    }

    pub(super) fn declaration(&mut self) -> Result<Declaration> {
        if self.at("_Static_assert") {
            return self.static_assertion();
        }
        let specifiers = self.specifiers()?;
        if self.eat(";") {
            return Ok(Declaration::Names(specifiers, Vec::new()));
        }
        let (name, first) = self.named_declarator(&specifiers)?;
        if self.at("{") && matches!(first.derivations.last(), Some(Derivation::Function(_))) {
            let error = Diagnostic::error(name.span, "a nested function is not supported");
            return Err(self.fail(error.with_help("is a `}` missing above?")));
        }
        self.declared_names(specifiers, first)
    }

    fn static_assertion(&mut self) -> Result<Declaration> {
        self.advance();
        let (condition, message) = self.parenthesized(|parser| {
            let condition = parser.conditional()?;
            Ok((condition, if parser.eat(",") { parser.string()? } else { Vec::new() }))
        })?;
        self.semicolon()?;
        Ok(Declaration::StaticAssert(condition, String::from_utf8_lossy(&message).into_owned()))
    }

    fn named_declarator(&mut self, specifiers: &Specifiers) -> Result<(Identifier, Declarator)> {
        let declarator = self.declarator()?;
        let name = declarator.name.clone().ok_or_else(|| self.expected("a name"))?;
        if specifiers.attributes.strict || declarator.attributes.strict {
            self.strict_functions.insert(name.text.clone());
        }
        let is_type = specifiers.storage == Storage::Typedef;
        self.declare(&name, if is_type { Meaning::Type } else { Meaning::Value });
        self.note_declarator(specifiers, &declarator);
        Ok((name, declarator))
    }

    /// The rest of a declaration, after its first declarator.
    fn declared_names(&mut self, specifiers: Specifiers, first: Declarator) -> Result<Declaration> {
        let mut names = Vec::new();
        let mut declarator = first;
        loop {
            let initializer = self.eat("=").then(|| self.initializer()).transpose()?;
            names.push(Declared { declarator, initializer, bit_width: None });
            if !self.eat(",") {
                self.semicolon()?;
                return Ok(Declaration::Names(specifiers, names));
            }
            declarator = self.named_declarator(&specifiers)?.1;
        }
    }

    pub(super) fn member_declaration(&mut self) -> Result<Declaration> {
        if self.at("_Static_assert") {
            return self.static_assertion();
        }
        let specifiers = self.specifiers()?;
        let mut members = Vec::new();
        while !self.at(";") && (members.is_empty() || self.eat(",")) {
            let mut declarator = self.declarator()?;
            let bit_width = self.eat(":").then(|| self.conditional()).transpose()?;
            self.attributes(&mut declarator.attributes)?;
            if declarator.name.is_none() && bit_width.is_none() {
                return Err(self.expected("a member's name"));
            }
            members.push(Declared { declarator, initializer: None, bit_width });
        }
        self.semicolon()?;
        Ok(Declaration::Names(specifiers, members))
    }

    pub(super) fn initializer(&mut self) -> Result<Initializer> {
        let start = self.span();
        if !self.eat("{") {
            return self.assignment().map(Initializer::Expr);
        }
        let items = self.list("}", |parser| Ok((parser.designators()?, parser.initializer()?)))?;
        Ok(Initializer::List(items, self.since(start)))
    }

    fn designators(&mut self) -> Result<Vec<Designator>> {
        let mut designators = Vec::new();
        loop {
            if self.eat(".") {
                designators.push(Designator::Member(self.identifier()?));
            } else if self.eat("[") {
                let first = self.conditional()?;
                let last = self.eat("...").then(|| self.conditional()).transpose()?;
                designators.push(Designator::Index(first, last));
                self.expect("]")?;
            } else if designators.is_empty() {
                return Ok(designators);
            } else {
                return self.expect("=").map(|()| designators);
            }
        }
    }
}
