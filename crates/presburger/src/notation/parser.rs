//! The outer grammar: parameters, braces and tuples.
//!
//! ```text
//! text    = [ "[" names "]" "->" ] "{" element { ";" element } "}"
//! element = [ tuple [ "->" tuple ] ] [ ":" formula ]
//! tuple   = [ name ] "[" ( tuple "->" tuple | entry { "," entry } ) "]"
//! entry   = "*" | name | [ name "=" ] ( expression | [ expression ] ":" [ expression ] )
//! ```

use std::sync::Arc;

use super::formula::Formula;
use super::lexer::{Lexer, Token};
use super::operand::Operand;
use crate::aff::Term;
use crate::space::Space;
use crate::{Aff, Comparison, Error, Kind, Name, Relation, Result, Tuple};

/// Of brackets and operators. The parser recurses, and wasm's stack is small.
const MOST_NESTING: usize = 64;
/// Of parameters, and of the other variables of one element.
const MOST_VARIABLES: usize = 500;

pub(super) struct Parsed {
    pub parameters: Arc<[Name]>,
    pub elements: Vec<Element>,
    /// Up to and including the closing brace.
    pub length: usize,
}

/// What stands between two semicolons.
pub(super) struct Element {
    pub offset: usize,
    space: Space,
    formula: Formula,
    variable_count: usize,
    has_pieces: bool,
}

impl Element {
    pub fn is_map(&self) -> bool {
        !self.space.domain.is_none()
    }

    pub fn into_relation<K: Kind>(self) -> Result<Relation<K>> {
        let flat = self.space.with_tuples(Tuple::none(), Tuple::anonymous(self.variable_count));
        let mut set = self.formula.into_set(&flat)?;
        set = set.project_out(self.space.dimension_count()..self.variable_count);
        // The cases of `min` and `max` mostly fit together again.
        if self.has_pieces {
            set = set.coalesce()?;
        }
        Ok(set.retupled(self.space.domain, self.space.range))
    }
}

pub(super) struct Parser<'a> {
    pub lexer: Lexer<'a>,
    /// Inner declarations come last.
    pub scope: Vec<(&'a str, Term)>,
    /// How many of the element's variables are in use, and the most that ever were.
    pub variables: usize,
    most_variables: usize,
    pub has_pieces: bool,
    depth: usize,
}

/// Reads and keeps what stands in place of an element's last tuple.
pub(super) type ValueReader<'r> = dyn FnMut(&mut Parser) -> Result<()> + 'r;

pub(super) fn parse(text: &str) -> Result<Parsed> {
    parse_with(text, None)
}

pub(super) fn parse_with(text: &str, mut value: Option<&mut ValueReader>) -> Result<Parsed> {
    let mut parser = Parser {
        lexer: Lexer::at(text, 0)?,
        scope: Vec::new(),
        variables: 0,
        most_variables: 0,
        has_pieces: false,
        depth: 0,
    };
    let (parameters, context) = parser.parameters()?;
    parser.lexer.expect("{")?;
    let mut elements = Vec::new();
    while !parser.lexer.is("}") {
        elements.push(parser.element(&parameters, context.clone(), value.as_deref_mut())?);
        if !parser.lexer.is("}") && !parser.lexer.eat(";")? {
            return Err(parser.lexer.unexpected("`;` or `}`"));
        }
    }
    Ok(Parsed { parameters, elements, length: parser.lexer.offset + 1 })
}

impl<'a> Parser<'a> {
    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == MOST_NESTING {
            return Err(Error::syntax(self.lexer.offset, "this is nested too deeply"));
        }
        self.depth += 1;
        let result = parse(self);
        self.depth -= 1;
        result
    }

    pub fn lookup(&self, name: &str) -> Option<&Term> {
        self.scope.iter().rev().find(|(known, _)| *known == name).map(|(_, term)| term)
    }

    pub fn new_variable(&mut self) -> Result<Term> {
        if self.variables == MOST_VARIABLES {
            return Err(Error::syntax(self.lexer.offset, "there are too many variables"));
        }
        self.variables += 1;
        self.most_variables = self.most_variables.max(self.variables);
        Ok(Term::Dimension(self.variables - 1))
    }

    /// Their names, and what `[n = 4]` says of them.
    fn parameters(&mut self) -> Result<(Arc<[Name]>, Formula)> {
        let (mut names, mut context) = (Vec::new(), Formula::TRUE);
        if !self.lexer.eat("[")? {
            return Ok((Arc::default(), context));
        }
        while !self.lexer.eat("]")? {
            if !names.is_empty() && !self.lexer.eat(",")? {
                return Err(self.lexer.unexpected("`,` or `]`"));
            }
            let (offset, text) = (self.lexer.offset, self.lexer.expect_name()?);
            if self.lookup(text).is_some() {
                return Err(Error::syntax(offset, format!("`{text}` is declared twice")));
            } else if names.len() == MOST_VARIABLES {
                return Err(Error::syntax(offset, "there are too many parameters"));
            }
            let name = Name::from(text);
            if self.lexer.eat("=")? {
                context = context.and(self.values_of(Term::Parameter(name.clone()))?);
            }
            self.scope.push((text, Term::Parameter(name.clone())));
            names.push(name);
        }
        self.lexer.expect("->")?;
        Ok((names.into(), context))
    }

    fn element(
        &mut self,
        parameters: &Arc<[Name]>,
        mut formula: Formula,
        value: Option<&mut ValueReader>,
    ) -> Result<Element> {
        let offset = self.lexer.offset;
        self.scope.truncate(parameters.len());
        (self.variables, self.most_variables, self.has_pieces) = (0, 0, false);
        let mut space = Space { parameters: parameters.clone(), ..Space::set(Tuple::none()) };
        if let Some(read) = value {
            let is_named = matches!(self.lexer.token, Token::Name(_));
            if self.lexer.is("[") || is_named && self.lexer.peek()? == Token::Symbol("[") {
                space.range = self.tuple(&mut formula)?;
                self.lexer.expect("->")?;
            }
            read(self)?;
        } else if !self.lexer.is(":") {
            space.range = self.tuple(&mut formula)?;
            if self.lexer.eat("->")? {
                space.domain = std::mem::replace(&mut space.range, self.tuple(&mut formula)?);
            }
        }
        if self.lexer.eat(":")? && !self.lexer.is("}") && !self.lexer.is(";") {
            formula = formula.and(self.formula()?);
        }
        let (variable_count, has_pieces) = (self.most_variables, self.has_pieces);
        Ok(Element { offset, space, formula, variable_count, has_pieces })
    }

    /// What its entries say goes into `formula`.
    fn tuple(&mut self, formula: &mut Formula) -> Result<Tuple> {
        let name = match self.lexer.token {
            Token::Name(_) => Some(self.lexer.expect_name()?),
            Token::Symbol("[") => None,
            _ => return Err(self.lexer.unexpected("a tuple such as `S[i, j]`")),
        };
        self.lexer.expect("[")?;
        let is_named = matches!(self.lexer.token, Token::Name(_));
        if self.lexer.is("[") || is_named && self.lexer.peek()? == Token::Symbol("[") {
            let first = self.nested(|parser| parser.tuple(formula))?;
            self.lexer.expect("->")?;
            let pair = Tuple::pair(&first, &self.nested(|parser| parser.tuple(formula))?);
            self.lexer.expect("]")?;
            return Ok(name.map_or(pair.clone(), |name| pair.with_name(name)));
        }
        let mut dimensions = Vec::new();
        while !self.lexer.eat("]")? {
            if !dimensions.is_empty() && !self.lexer.eat(",")? {
                return Err(self.lexer.unexpected("`,` or `]`"));
            }
            dimensions.push(self.entry(formula)?);
        }
        Ok(Tuple::new(name.map(Name::from), dimensions))
    }

    /// Returns the name of the dimension.
    fn entry(&mut self, formula: &mut Formula) -> Result<Option<Name>> {
        let variable = self.new_variable()?;
        if self.lexer.eat("*")? {
            return Ok(None);
        }
        let mut name = None;
        if let Token::Name(text) = self.lexer.token
            && self.lookup(text).is_none()
            && let Token::Symbol("," | "]" | "=") = self.lexer.peek()?
        {
            self.lexer.advance()?;
            name = Some(text);
        }
        if name.is_none() || self.lexer.eat("=")? {
            *formula =
                std::mem::replace(formula, Formula::TRUE).and(self.values_of(variable.clone())?);
        }
        self.scope.extend(name.map(|name| (name, variable)));
        // Primes only tell variables apart.
        Ok(name.map(|name| name.trim_end_matches('\'').into()))
    }

    /// That a variable equals an expression or lies in a range.
    fn values_of(&mut self, variable: Term) -> Result<Formula> {
        let variable = Operand::from(Aff::of(variable));
        let mut formula = Formula::TRUE;
        if !self.lexer.is(":") {
            let first = self.operand()?;
            if !self.lexer.is(":") {
                return variable.compare(Comparison::Equal, &first);
            }
            formula = first.compare(Comparison::LessEqual, &variable)?;
        }
        self.lexer.advance()?;
        if !self.lexer.is(",") && !self.lexer.is("]") {
            formula = formula.and(variable.compare(Comparison::LessEqual, &self.operand()?)?);
        }
        Ok(formula)
    }
}
