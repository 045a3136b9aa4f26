//! The syntax tree: C as it was written, with no types worked out.

use std::collections::{HashMap, HashSet};

use scoplab_ir::{
    BinaryOp, CompareOp, FloatType, Inlining, IntType, LogicalOp, Span, UnaryOp, Visibility,
};

use crate::gaps::Gaps;
use crate::outline::Piece;
use crate::text::Name;
use crate::text::literal::Number;

/// One file with all that it includes.
#[derive(Default)]
pub struct Unit {
    pub items: Vec<Item>,
    /// The variables that statements outside any function change.
    pub writes: Writes,
    /// Every name that is declared, in any scope.
    pub declared: HashSet<Name>,
    pub file_scope: HashSet<Name>,
    pub gaps: Gaps,
    /// None in a bare snippet, from which nothing is left out.
    pub pieces: Vec<Piece>,
    /// It has implicit `int` or a K&R definition, so a call needs no declaration.
    pub is_old_style: bool,
}

impl Unit {
    pub fn definitions(&self) -> impl Iterator<Item = &FunctionDefinition> {
        self.items.iter().filter_map(|item| match item {
            Item::Function(definition) => Some(&**definition),
            _ => None,
        })
    }
}

pub enum Item {
    Declaration(Declaration),
    Function(Box<FunctionDefinition>),
    /// Part of a bare snippet.
    Statement(Statement),
}

pub struct FunctionDefinition {
    pub name: Identifier,
    pub specifiers: Specifiers,
    pub declarator: Declarator,
    pub body: Vec<Statement>,
    pub writes: Writes,
    pub span: Span,
}

/// A place in the order of a unit's tokens.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct TokenIndex(pub usize);

/// The variables that a function changes, by name, so shadowed ones are lumped together.
#[derive(Clone, Default)]
pub struct Writes {
    pub last_assignment: HashMap<Name, TokenIndex>,
    pub address_taken: HashSet<Name>,
}

impl Writes {
    pub fn may_change_after(&self, name: &str, position: TokenIndex) -> bool {
        self.address_taken.contains(name)
            || self.last_assignment.get(name).is_some_and(|&last| last >= position)
    }
}

#[derive(Clone)]
pub struct Identifier {
    pub text: Name,
    pub span: Span,
}

/// An integer type as C tells them apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Integer {
    pub ty: IntType,
    /// `long long` rather than `long`, or `signed char` rather than `char`.
    pub twin: bool,
}

impl From<IntType> for Integer {
    fn from(ty: IntType) -> Integer {
        Integer { ty, twin: false }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Qualifiers {
    pub constant: bool,
    pub volatile: bool,
    pub restrict: bool,
}

impl Qualifiers {
    pub const NONE: Qualifiers = Qualifiers { constant: false, volatile: false, restrict: false };

    pub fn union(self, other: Qualifiers) -> Qualifiers {
        Qualifiers {
            constant: self.constant || other.constant,
            volatile: self.volatile || other.volatile,
            restrict: self.restrict || other.restrict,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Storage {
    Automatic,
    Static,
    Extern,
    Typedef,
}

/// The attributes that have a meaning here.
#[derive(Clone, Default)]
pub struct Attributes {
    /// Of `aligned` and `_Alignas`.
    pub alignments: Vec<Expr>,
    pub packed: Option<Span>,
    pub may_alias: bool,
    pub gnu_inline: bool,
    pub inlining: Option<Inlining>,
    pub visibility: Option<Visibility>,
    /// `optimize` asks that floating-point operations be rounded as written.
    pub strict: bool,
}

impl Attributes {
    pub fn add(&mut self, other: Attributes) {
        self.alignments.extend(other.alignments);
        self.packed = self.packed.or(other.packed);
        self.may_alias |= other.may_alias;
        self.gnu_inline |= other.gnu_inline;
        self.inlining = self.inlining.max(other.inlining);
        self.visibility = other.visibility.or(self.visibility);
        self.strict |= other.strict;
    }
}

#[derive(Clone)]
pub struct Specifiers {
    pub storage: Storage,
    pub base: BaseType,
    pub qualifiers: Qualifiers,
    pub inline: bool,
    pub thread_local: Option<Span>,
    pub attributes: Attributes,
    pub span: Span,
}

impl Specifiers {
    /// All the attributes of one name that the declaration declares.
    pub fn attributes_of(&self, declarator: &Declarator) -> Attributes {
        let mut all = self.attributes.clone();
        all.add(declarator.attributes.clone());
        all
    }
}

#[derive(Clone)]
pub enum BaseType {
    Void,
    Int(Integer),
    Float(FloatType),
    Named(Identifier),
    Record(Box<RecordSpecifier>),
    Enum(Option<Identifier>, Option<Vec<Enumerator>>),
    TypeOf(Box<TypeOrExpr>),
    /// Unknown or refused, and reported as such.
    Invalid,
}

impl BaseType {
    /// Whether it defines a struct, a union or an enumeration.
    pub fn is_definition(&self) -> bool {
        match self {
            BaseType::Record(record) => record.members.is_some(),
            other => matches!(other, BaseType::Enum(_, Some(_))),
        }
    }
}

#[derive(Clone)]
pub struct RecordSpecifier {
    pub is_union: bool,
    pub tag: Option<Identifier>,
    pub members: Option<Vec<Declaration>>,
    pub attributes: Attributes,
    pub span: Span,
}

#[derive(Clone)]
pub struct Enumerator {
    pub name: Identifier,
    pub value: Option<Expr>,
}

#[derive(Clone)]
pub struct Declarator {
    pub name: Option<Identifier>,
    /// In the order in which they apply to the base type.
    pub derivations: Vec<Derivation>,
    pub attributes: Attributes,
    pub span: Span,
}

#[derive(Clone)]
pub enum Derivation {
    Pointer(Qualifiers, Attributes),
    Array { length: Option<Expr>, qualifiers: Qualifiers, position: TokenIndex },
    Function(Parameters),
}

#[derive(Clone)]
pub struct Parameters {
    pub list: Vec<TypeName>,
    pub variadic: bool,
    /// `()`, which says nothing about the parameters unless it is in a definition.
    pub unspecified: bool,
    /// `(x) float x;`, whose callers promote their arguments.
    pub old_style: bool,
}

/// A type as in a cast, or a parameter, which may have a name.
#[derive(Clone)]
pub struct TypeName {
    pub specifiers: Specifiers,
    pub declarator: Declarator,
}

#[derive(Clone)]
pub enum TypeOrExpr {
    Type(TypeName),
    Expr(Expr),
}

#[derive(Clone)]
pub enum Declaration {
    Names(Specifiers, Vec<Declared>),
    StaticAssert(Expr, String),
}

#[derive(Clone)]
pub struct Declared {
    pub declarator: Declarator,
    pub initializer: Option<Initializer>,
    pub bit_width: Option<Expr>,
}

#[derive(Clone)]
pub enum Initializer {
    Expr(Expr),
    List(Vec<(Vec<Designator>, Initializer)>, Span),
}

impl Initializer {
    pub fn span(&self) -> Span {
        match self {
            Initializer::Expr(expr) => expr.span,
            Initializer::List(_, span) => *span,
        }
    }
}

#[derive(Clone)]
pub enum Designator {
    /// One index, or the two ends of a range.
    Index(Expr, Option<Expr>),
    Member(Identifier),
}

#[derive(Clone)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
    /// The height of the tree.
    pub depth: u32,
    /// A pragma or an attribute asks that its operator be rounded as written.
    pub strict: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operator {
    Arithmetic(BinaryOp),
    Compare(CompareOp),
    Logical(LogicalOp),
    Comma,
}

#[derive(Clone)]
pub enum ExprKind {
    Name(Name),
    Number(Number),
    String(Vec<u8>),
    Unary(UnaryOp, Box<Expr>),
    Plus(Box<Expr>),
    Address(Box<Expr>),
    Dereference(Box<Expr>),
    Binary(Operator, Box<Expr>, Box<Expr>),
    Assign(Option<BinaryOp>, Box<Expr>, Box<Expr>),
    /// `++` or `--`.
    Step {
        op: BinaryOp,
        postfix: bool,
        target: Box<Expr>,
    },
    /// GNU C lets the middle operand be left out.
    Conditional(Box<Expr>, Option<Box<Expr>>, Box<Expr>),
    Index(Box<Expr>, Box<Expr>),
    /// `p->m` is a member of `*p`.
    Member(Box<Expr>, Identifier),
    Call(Box<Expr>, Vec<Expr>),
    Cast(Box<TypeName>, Box<Expr>),
    CompoundLiteral(Box<TypeName>, Box<Initializer>),
    SizeOf(Box<TypeOrExpr>),
    AlignOf(Box<TypeOrExpr>),
    /// `_Generic`; the default has no type.
    Generic(Box<Expr>, Vec<(Option<TypeName>, Expr)>),
    /// `({ … })`.
    Statements(Vec<Statement>),
}

impl ExprKind {
    /// The subexpressions, apart from those inside types, initializers and statements.
    pub fn operands(&self) -> Vec<&Expr> {
        match self {
            Self::Unary(_, operand)
            | Self::Plus(operand)
            | Self::Address(operand)
            | Self::Dereference(operand)
            | Self::Step { target: operand, .. }
            | Self::Member(operand, _)
            | Self::Cast(_, operand) => vec![operand],
            Self::Binary(_, left, right)
            | Self::Assign(_, left, right)
            | Self::Index(left, right)
            | Self::Conditional(left, None, right) => vec![left, right],
            Self::Conditional(condition, Some(then), otherwise) => vec![condition, then, otherwise],
            Self::Call(callee, arguments) => std::iter::once(&**callee).chain(arguments).collect(),
            Self::Generic(selector, choices) => {
                choices.iter().map(|(_, choice)| choice).chain([&**selector]).collect()
            }
            Self::SizeOf(operand) | Self::AlignOf(operand) => match &**operand {
                TypeOrExpr::Expr(operand) => vec![operand],
                TypeOrExpr::Type(_) => Vec::new(),
            },
            Self::Name(_)
            | Self::Number(_)
            | Self::String(_)
            | Self::CompoundLiteral(..)
            | Self::Statements(_) => Vec::new(),
        }
    }
}

impl Expr {
    pub fn new(kind: ExprKind, span: Span) -> Expr {
        let below = kind.operands().iter().map(|operand| operand.depth).max();
        Expr { kind, span, depth: below.unwrap_or(0) + 1, strict: false }
    }

    pub fn as_name(&self) -> Option<&Name> {
        if let ExprKind::Name(name) = &self.kind { Some(name) } else { None }
    }

    /// Whether its form alone shows that it has no side effects.
    pub fn is_pure(&self) -> bool {
        use ExprKind::{Assign, Call, CompoundLiteral, Statements, Step};
        !self.any(&|part| {
            matches!(
                part.kind,
                Assign(..) | Step { .. } | Call(..) | Statements(_) | CompoundLiteral(..)
            )
        })
    }

    /// Whether `test` holds for this or for an operand at any depth.
    pub fn any(&self, test: &impl Fn(&Expr) -> bool) -> bool {
        test(self) || self.kind.operands().iter().any(|operand| operand.any(test))
    }
}

impl Item {
    /// The pragmas that stand above no statement.
    pub fn lone_pragmas(&self) -> &[Pragma] {
        match self {
            Item::Statement(Statement { kind: StatementKind::Empty, pragmas, .. }) => pragmas,
            _ => &[],
        }
    }
}

/// The text after `#pragma`.
pub type Pragma = (String, Span);

#[derive(Clone)]
pub struct Statement {
    pub kind: StatementKind,
    /// The `#pragma` lines directly above it.
    pub pragmas: Vec<Pragma>,
    pub labels: Vec<Label>,
    pub span: Span,
    /// Without its labels. Empty for one that is only a part of a statement, or made up.
    pub tokens: std::ops::Range<usize>,
}

impl Statement {
    pub fn new(kind: StatementKind, span: Span) -> Statement {
        Statement { kind, pragmas: Vec::new(), labels: Vec::new(), span, tokens: 0..0 }
    }
}

#[derive(Clone)]
pub enum Label {
    Named(Identifier),
    /// One value, or the two ends of a range.
    Case(Expr, Option<Expr>),
    Default(Span),
}

#[derive(Clone)]
pub enum StatementKind {
    Empty,
    Expr(Box<Expr>),
    Declaration(Box<Declaration>),
    Compound(Vec<Statement>),
    If(Box<Expr>, Box<Statement>, Option<Box<Statement>>),
    Loop(Box<Loop>),
    Switch(Box<Expr>, Box<Statement>),
    Goto(Identifier),
    Break,
    Continue,
    Return(Option<Box<Expr>>),
}

#[derive(Clone)]
pub struct Loop {
    pub form: scoplab_ir::LoopForm,
    pub initialization: Option<Statement>,
    pub condition: Option<Expr>,
    pub step: Option<Expr>,
    pub body: Statement,
    pub header: Span,
}
