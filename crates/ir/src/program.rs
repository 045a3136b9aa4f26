//! Programs, functions and variables.

use crate::{
    Block, Expr, IdVec, Label, Place, PlaceKind, Records, Signature, Span, Type, define_id,
};

define_id!(
    /// A function of a program.
    FunctionId
);
define_id!(
    /// A global, a static local or a string literal of a program.
    GlobalId
);
define_id!(
    /// A parameter or a local variable of a function.
    VarId
);

/// All the files of a program, linked. Names are the user's and need not be unique: whatever
/// prints them tells shadowed variables and statics of different files apart.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Program {
    pub records: Records,
    pub globals: IdVec<GlobalId, Global>,
    pub functions: IdVec<FunctionId, Function>,
    /// Types that the source gives `may_alias`, or less than their own alignment: an access of one
    /// through a pointer may meet an object of any type, at any address.
    pub loose_types: Vec<Type>,
}

impl Program {
    pub fn function_named(&self, name: &str) -> Option<FunctionId> {
        self.functions.iter().find(|(_, function)| function.name == name).map(|(id, _)| id)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Linkage {
    External,
    /// `static`.
    Internal,
    /// Declared by a built-in header, and provided by the C library.
    Library,
}

/// What the declarations of a function or a global ask of the back end and the linker.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SymbolAttributes {
    /// Where more is asked than the type's.
    pub alignment: Option<u64>,
    pub visibility: Option<Visibility>,
    /// Each thread has its own, so code that names it must stay on the thread that reached it.
    pub thread_local: bool,
    pub inlining: Option<Inlining>,
}

/// `always_inline` or `noinline`. Where both are given, the greater wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Inlining {
    Always,
    Never,
}

/// Who sees an external symbol of a shared library.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Visibility {
    Default,
    Protected,
    Hidden,
    Internal,
}

impl Visibility {
    pub fn named(name: &str) -> Option<Visibility> {
        let all = [Self::Default, Self::Protected, Self::Hidden, Self::Internal];
        all.into_iter().find(|visibility| visibility.name() == name)
    }

    /// As GNU C and the assembler spell it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Default => "default",
            Self::Protected => "protected",
            Self::Hidden => "hidden",
            Self::Internal => "internal",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Function {
    pub name: String,
    pub signature: Signature,
    pub linkage: Linkage,
    pub attributes: SymbolAttributes,
    /// `None` for a mere declaration, and for a definition with errors.
    pub body: Option<Body>,
    pub span: Span,
}

impl Function {
    /// Its name for the linker. Under their own names glibc keeps versions of `scanf` and its kin
    /// from before C99, in which `%a` allocates a string.
    pub fn symbol(&self) -> String {
        let is_renamed = self.linkage == Linkage::Library && self.name.ends_with("scanf");
        format!("{}{}", if is_renamed { "__isoc99_" } else { "" }, self.name)
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Body {
    pub parameters: Vec<VarId>,
    pub variables: IdVec<VarId, Variable>,
    pub statements: Block,
    /// The number of labels handed out.
    pub label_count: u32,
    /// The labels of the source in its order, each with the span of its statement.
    pub named_labels: Vec<(String, Span)>,
}

impl Body {
    pub fn new_label(&mut self) -> Label {
        self.label_count += 1;
        Label(self.label_count - 1)
    }

    pub fn place(&self, variable: VarId, span: Span) -> Place {
        Place::new(PlaceKind::Variable(variable), self.variables[variable].ty.clone(), span)
    }

    pub fn read(&self, variable: VarId, span: Span) -> Expr {
        Expr::load(self.place(variable, span))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    pub name: String,
    pub ty: Type,
    pub span: Span,
    /// Made by the compiler: the user never wrote this name.
    pub temporary: bool,
    /// The object of a compound literal, which has no name but may change like any variable.
    pub is_literal: bool,
    pub restrict: bool,
    /// Where more is asked than the type's.
    pub alignment: Option<u64>,
    /// For a parameter written `T a[n]`, whose type is a pointer: that `n`, in terms of other
    /// parameters. It is a hint for listings and generated inputs, and promises nothing.
    pub declared_length: Option<Expr>,
}

impl Variable {
    pub fn new(name: impl Into<String>, ty: Type, span: Span) -> Variable {
        let name = name.into();
        Variable {
            name,
            ty,
            span,
            temporary: false,
            is_literal: false,
            restrict: false,
            alignment: None,
            declared_length: None,
        }
    }

    pub fn temporary(name: impl Into<String>, ty: Type, span: Span) -> Variable {
        Variable { temporary: true, ..Variable::new(name, ty, span) }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Global {
    pub name: String,
    pub ty: Type,
    pub linkage: Linkage,
    pub attributes: SymbolAttributes,
    /// `None` where it is only declared. A definition without an initializer has `Zero`.
    pub initializer: Option<Initializer>,
    /// `const`, or a string literal: writing it is undefined.
    pub read_only: bool,
    pub is_string_literal: bool,
    pub span: Span,
}

impl Global {
    pub fn alignment(&self, records: &Records) -> u64 {
        self.ty.alignment(records).max(self.attributes.alignment.unwrap_or(1))
    }
}

/// The first value of a global, shaped like its type.
#[derive(Clone, Debug, PartialEq)]
pub enum Initializer {
    Zero,
    Int(i128),
    Float(f64),
    /// The address of a global plus a number of bytes.
    Address(GlobalId, i64),
    Function(FunctionId),
    /// The first bytes of a character array.
    Bytes(Vec<u8>),
    /// Elements or fields by ascending position; the rest is zero.
    Aggregate(Vec<(u64, Initializer)>),
}

impl Initializer {
    /// Calls `visit` with the byte offset, type and value of each part that is neither `Zero` nor
    /// an `Aggregate`, by ascending offset.
    pub fn for_each_leaf(
        &self,
        ty: &Type,
        offset: u64,
        records: &Records,
        visit: &mut impl FnMut(u64, &Type, &Initializer),
    ) {
        match (self, ty) {
            (Initializer::Zero, _) => {}
            (Initializer::Aggregate(parts), Type::Array(element, _)) => {
                let stride = element.size(records).0;
                for (index, part) in parts {
                    part.for_each_leaf(element, offset + index * stride, records, visit);
                }
            }
            (Initializer::Aggregate(parts), Type::Record(id)) => {
                for (index, part) in parts {
                    let field = &records[*id].fields[*index as usize];
                    part.for_each_leaf(&field.ty, offset + field.offset, records, visit);
                }
            }
            _ => visit(offset, ty, self),
        }
    }
}
