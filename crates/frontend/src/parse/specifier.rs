//! Declaration specifiers: storage classes, qualifiers and base types.

use scoplab_ir::{Diagnostic, FloatType, IntType, Span};
use scoplab_lean::LeanSort;

use super::{Meaning, Parser};
use crate::ast::{
    Attributes, BaseType, Enumerator, Expr, ExprKind, Integer, Qualifiers, RecordSpecifier,
    Specifiers, Storage, TypeOrExpr,
};
use crate::report::{Result, quoted};

/// The keywords that combine into an arithmetic type, in the order in which they are matched.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Basic {
    Signed,
    Unsigned,
    Void,
    Bool,
    Char,
    Short,
    Long,
    Int,
    Float,
    Double,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Keyword {
    Storage(Storage),
    Basic(Basic),
    Const,
    Volatile,
    Restrict,
    Inline,
    ThreadLocal,
    /// A correct program means the same without it.
    Hint,
    Attribute,
    AlignAs,
    Struct,
    Union,
    Enum,
    TypeOf,
    Refused,
}

pub fn keyword(word: &str) -> Option<Keyword> {
    Some(match word {
        "typedef" => Keyword::Storage(Storage::Typedef),
        "static" => Keyword::Storage(Storage::Static),
        "extern" => Keyword::Storage(Storage::Extern),
        "auto" | "register" => Keyword::Storage(Storage::Automatic),
        "signed" | "__signed" | "__signed__" => Keyword::Basic(Basic::Signed),
        "unsigned" => Keyword::Basic(Basic::Unsigned),
        "void" => Keyword::Basic(Basic::Void),
        "_Bool" => Keyword::Basic(Basic::Bool),
        "char" => Keyword::Basic(Basic::Char),
        "short" => Keyword::Basic(Basic::Short),
        "long" => Keyword::Basic(Basic::Long),
        "int" => Keyword::Basic(Basic::Int),
        "float" => Keyword::Basic(Basic::Float),
        "double" => Keyword::Basic(Basic::Double),
        "const" | "__const" | "__const__" => Keyword::Const,
        "volatile" | "__volatile" | "__volatile__" => Keyword::Volatile,
        "restrict" | "__restrict" | "__restrict__" => Keyword::Restrict,
        "inline" | "__inline" | "__inline__" => Keyword::Inline,
        "_Thread_local" | "__thread" => Keyword::ThreadLocal,
        "_Noreturn" => Keyword::Hint,
        "__attribute__" | "__attribute" => Keyword::Attribute,
        "_Alignas" => Keyword::AlignAs,
        "struct" => Keyword::Struct,
        "union" => Keyword::Union,
        "enum" => Keyword::Enum,
        "typeof" | "__typeof" | "__typeof__" => Keyword::TypeOf,
        "_Complex" | "__complex__" | "_Imaginary" | "_Atomic" | "__int128" | "__int128_t"
        | "__uint128_t" | "_Float16" | "_Float128" | "__float128" | "__auto_type" | "_BitInt" => {
            Keyword::Refused
        }
        _ => return None,
    })
}

/// The type that sorted keywords name together.
fn combine(words: &[Basic]) -> Option<BaseType> {
    use Basic::*;
    let (sign, size) = match words {
        [sign @ (Signed | Unsigned), size @ ..] => (Some(*sign), size),
        _ => (None, words),
    };
    let (signed, unsigned, twin) = match (size, sign) {
        ([Void], None) => return Some(BaseType::Void),
        ([Bool], None) => return Some(BaseType::Int(IntType::Bool.into())),
        ([Float], None) => return Some(BaseType::Float(FloatType::F32)),
        ([Double], None) => return Some(BaseType::Float(FloatType::F64)),
        ([Char], _) => (IntType::I8, IntType::U8, sign == Some(Signed)),
        ([Short] | [Short, Int], _) => (IntType::I16, IntType::U16, false),
        ([] | [Int], _) => (IntType::I32, IntType::U32, false),
        ([Long] | [Long, Int], _) => (IntType::I64, IntType::U64, false),
        ([Long, Long] | [Long, Long, Int], _) => (IntType::I64, IntType::U64, true),
        _ => return None,
    };
    Some(BaseType::Int(Integer {
        ty: if sign == Some(Unsigned) { unsigned } else { signed },
        twin,
    }))
}

impl Parser<'_> {
    fn keyword_at(&self, ahead: usize) -> Option<Keyword> {
        keyword(&self.peek(ahead).text)
    }

    pub(super) fn starts_type(&self, ahead: usize) -> bool {
        let token = self.peek(ahead);
        token.is_word()
            && (keyword(&token.text).is_some() || self.meaning(&token.text) == Some(Meaning::Type))
    }

    /// Whether an undeclared name stands where only a type makes sense: `real x` or `real *x =`.
    pub(super) fn at_unknown_type(&self) -> bool {
        if !self.is_identifier(0) || self.meaning(&self.peek(0).text).is_some() {
            return false;
        }
        let stars = (1..8).take_while(|&ahead| self.peek(ahead).is("*")).count();
        let (name, after) = (self.peek(stars + 1), self.peek(stars + 2));
        let is_declared = stars == 0 || ["=", ";", ","].iter().any(|end| after.is(end));
        self.is_identifier(stars + 1) && !name.starts_line && is_declared
    }

    pub(super) fn qualifier(&mut self, qualifiers: &mut Qualifiers) -> bool {
        match self.keyword_at(0) {
            Some(Keyword::Const) => qualifiers.constant = true,
            Some(Keyword::Volatile) => qualifiers.volatile = true,
            Some(Keyword::Restrict) => qualifiers.restrict = true,
            _ => return false,
        }
        self.advance();
        true
    }

    pub(super) fn no_specifiers(&self) -> Specifiers {
        Specifiers {
            storage: Storage::Automatic,
            base: BaseType::Invalid,
            qualifiers: Qualifiers::default(),
            inline: false,
            thread_local: None,
            attributes: Attributes {
                visibility: self.peek(0).settings.visibility,
                ..Attributes::default()
            },
            span: self.span(),
        }
    }

    pub(super) fn specifiers(&mut self) -> Result<Specifiers> {
        let (mut specifiers, start) = (self.no_specifiers(), self.position);
        let (mut basics, mut others) = (Vec::new(), Vec::new());
        loop {
            match self.keyword_at(0) {
                Some(Keyword::Basic(basic)) => {
                    basics.push(basic);
                    self.advance();
                }
                Some(keyword) => others.extend(self.specifier(keyword, &mut specifiers)?),
                None if basics.is_empty() && others.is_empty() => {
                    others.push(self.named_type(self.position > start)?)
                }
                None => break,
            }
        }
        specifiers.span = self.since(specifiers.span);
        specifiers.base = self.base_type(basics, others, specifiers.span);
        Ok(specifiers)
    }

    /// Reads one specifier, and returns it if it is a type.
    fn specifier(&mut self, keyword: Keyword, into: &mut Specifiers) -> Result<Option<BaseType>> {
        if self.qualifier(&mut into.qualifiers) {
            return Ok(None);
        }
        if keyword == Keyword::Attribute {
            return self.attributes(&mut into.attributes).map(|()| None);
        }
        let word = self.peek(0).text.clone();
        let span = self.advance();
        match keyword {
            Keyword::Storage(_) if into.storage != Storage::Automatic => {
                self.report.error(span, "a declaration can have only one storage class");
            }
            Keyword::Storage(storage) => into.storage = storage,
            Keyword::Inline => into.inline = true,
            Keyword::ThreadLocal => into.thread_local = Some(span),
            Keyword::AlignAs => {
                let operand = self.parenthesized(Self::type_or_expression)?;
                into.attributes.alignments.push(match operand {
                    TypeOrExpr::Expr(bytes) => bytes,
                    ty => Expr::new(ExprKind::AlignOf(Box::new(ty)), span),
                });
            }
            Keyword::Struct | Keyword::Union => {
                return self.record(keyword == Keyword::Union, span).map(Some);
            }
            Keyword::Enum => return self.enumeration().map(Some),
            Keyword::TypeOf => {
                let operand = self.parenthesized(Self::type_or_expression)?;
                return Ok(Some(BaseType::TypeOf(Box::new(operand))));
            }
            Keyword::Refused => {
                self.report.unsupported(span, &quoted(&word));
                if matches!(&*word, "_Atomic" | "_BitInt") {
                    self.position += self.parenthesized_length(0);
                }
                return Ok(Some(BaseType::Invalid));
            }
            _ => {}
        }
        Ok(None)
    }

    /// C89 takes a missing type for `int`, unless an unread header may have hidden one in a macro.
    pub(super) fn implicit_int(&mut self, span: Span) -> BaseType {
        self.unit.is_old_style = true;
        if !self.unit.gaps.unread.is_empty() {
            self.report.unsupported(span, "implicit `int` after a header that was not read");
        }
        BaseType::Int(IntType::I32.into())
    }

    fn named_type(&mut self, follows_specifier: bool) -> Result<BaseType> {
        if follows_specifier && self.at("*") {
            return Ok(self.implicit_int(self.span()));
        }
        if !self.is_identifier(0) {
            return Err(self.expected("a type"));
        }
        let name = self.peek(0).text.clone();
        if self.meaning(&name) == Some(Meaning::Type) {
            return Ok(BaseType::Named(self.identifier()?));
        }
        if let Some(cpp) = self.cpp_nearby() {
            return Err(self.fail(cpp));
        }
        let is_function = self.peek(1).is("(") && !self.peek(2).is("*") && self.scopes.len() == 1;
        let is_declared = ["=", ";", ",", "["].iter().any(|next| self.peek(1).is(next));
        if is_function || follows_specifier && is_declared {
            return Ok(self.implicit_int(self.span()));
        }
        if let Some(excuse) = self.unit.gaps.excuse(&name, self.span()) {
            self.report.refuse(excuse);
        } else if !self.unit.gaps.may_declare(&name) {
            self.fail(Diagnostic::error(self.span(), format!("unknown type {}", quoted(&name))));
            self.unit.gaps.skipped_names.insert(name);
        }
        self.advance();
        Ok(BaseType::Invalid)
    }

    fn base_type(&mut self, mut basics: Vec<Basic>, others: Vec<BaseType>, span: Span) -> BaseType {
        basics.lean_sort();
        if others.iter().any(|other| matches!(other, BaseType::Invalid)) {
            return BaseType::Invalid;
        }
        if basics == [Basic::Long, Basic::Double] {
            self.report.unsupported(span, "`long double`");
            return BaseType::Invalid;
        }
        let combined = match others.len() {
            0 => combine(&basics),
            1 if basics.is_empty() => others.into_iter().next(),
            _ => None,
        };
        combined.unwrap_or_else(|| {
            let error = Diagnostic::error(span, "these words do not name one type");
            self.report.add(error.with_help("is a `;` missing after a struct?"));
            BaseType::Invalid
        })
    }

    fn record(&mut self, is_union: bool, start: Span) -> Result<BaseType> {
        let mut attributes = Attributes::default();
        self.attributes(&mut attributes)?;
        let tag = self.optional_identifier();
        let span = self.since(start);
        let mut members = None;
        if self.eat("{") {
            tag.iter().for_each(|tag| self.note_declared(tag));
            let members = members.insert(Vec::new());
            while !self.eat("}") {
                if !self.eat(";") {
                    members.push(self.nested(Self::member_declaration)?);
                }
            }
            self.attributes(&mut attributes)?;
        } else if tag.is_none() {
            return Err(self.expected("a name or `{`"));
        }
        Ok(BaseType::Record(Box::new(RecordSpecifier { is_union, tag, members, attributes, span })))
    }

    fn enumeration(&mut self) -> Result<BaseType> {
        self.hints()?;
        let tag = self.optional_identifier();
        if tag.is_some() && !self.at("{") {
            return Ok(BaseType::Enum(tag, None));
        }
        self.expect("{")?;
        tag.iter().for_each(|tag| self.note_declared(tag));
        let enumerators = self.list("}", |parser| {
            let name = parser.identifier()?;
            parser.hints()?;
            let value = parser.eat("=").then(|| parser.conditional()).transpose()?;
            parser.declare(&name, Meaning::Value);
            Ok(Enumerator { name, value })
        })?;
        self.hints()?;
        Ok(BaseType::Enum(tag, Some(enumerators)))
    }
}
