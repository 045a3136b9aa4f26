//! The new loops of one SCoP as C that means the same at the place of the old ones.

use std::collections::BTreeSet;
use std::ops::Range;

use scoplab_frontend::outline::Entity;
use scoplab_ir::print::{Fragment, Surroundings, fragment};
use scoplab_ir::visit::{
    Visitor, VisitorMut, walk_expr, walk_place, walk_statement, walk_statement_mut,
};
use scoplab_ir::*;

use crate::Context;
use crate::assigned::Assignment;
use crate::premises::{Closure, Premises};
use crate::sites::callees;
use crate::splice::FLAG;

/// The library's functions that every compiler has as built-ins, and OpenMP's.
const CALLABLE: &[&str] = &["free", "malloc", "mem", "omp_"];

pub struct Code {
    /// The variable that tells the loops as written to run.
    pub flag: String,
    pub premises: Premises,
    /// Declarations that the fragment needs.
    pub prologue: Vec<String>,
    pub fragment: Fragment,
}

/// What some statements mention.
#[derive(Default)]
struct Mentions {
    variables: BTreeSet<VarId>,
    declared: BTreeSet<VarId>,
    addressed: BTreeSet<VarId>,
    /// In conditions and bounds, which may now be evaluated where the source evaluates none.
    tested: BTreeSet<VarId>,
    globals: BTreeSet<GlobalId>,
    fields: BTreeSet<(RecordId, usize)>,
    /// Those that casts spell.
    types: Vec<Type>,
    /// Those that a pointer leads through.
    accessed: Vec<Type>,
    labels: BTreeSet<Label>,
    leaves: bool,
    has_char: bool,
    has_threads: bool,
    is_strict: bool,
    takes_function: bool,
}

impl Mentions {
    fn of(statements: &[Statement]) -> Mentions {
        let mut mentions = Mentions::default();
        statements.iter().for_each(|statement| mentions.statement(statement));
        mentions
    }
}

impl Visitor for Mentions {
    fn statement(&mut self, statement: &Statement) {
        let mut tested = Mentions::default();
        match &statement.kind {
            StatementKind::Counted(it) => {
                [&it.start, &it.end].into_iter().for_each(|it| tested.expr(it))
            }
            StatementKind::Versioned(versioned) => tested.expr(&versioned.check),
            StatementKind::If(condition, ..) => tested.expr(condition),
            _ => {}
        }
        self.tested.append(&mut tested.variables);
        match &statement.kind {
            StatementKind::Declare(variable) => _ = self.declared.insert(*variable),
            StatementKind::Counted(counted) => {
                self.declared.insert(counted.induction);
                self.has_threads |= counted.marks.threads;
            }
            StatementKind::Loop(found) => _ = self.labels.insert(found.label),
            StatementKind::Switch(switch) => _ = self.labels.insert(switch.label),
            StatementKind::Block(label, _) => self.labels.extend(*label),
            StatementKind::Break(label) | StatementKind::Continue(label) => {
                self.leaves |= !self.labels.contains(label);
            }
            StatementKind::Return(_) => self.leaves = true,
            _ => {}
        }
        walk_statement(self, statement);
    }

    fn expr(&mut self, expr: &Expr) {
        match &expr.kind {
            ExprKind::Cast(_) | ExprKind::Int(_) if expr.ty.is_pointer() => {
                self.types.push(expr.ty.clone())
            }
            ExprKind::Address(place) => self.addressed.extend(place.root().as_variable()),
            ExprKind::FunctionAddress(_) => self.takes_function = true,
            _ => {}
        }
        self.is_strict |= expr.strict;
        self.has_char |= expr.ty == Type::Int(IntType::I8);
        walk_expr(self, expr);
    }

    fn place(&mut self, place: &Place) {
        match &place.kind {
            PlaceKind::Variable(variable) => _ = self.variables.insert(*variable),
            PlaceKind::Global(global) => _ = self.globals.insert(*global),
            PlaceKind::Field(record, position) if let Type::Record(id) = record.ty => {
                self.fields.insert((id, *position));
            }
            _ => {}
        }
        if matches!(place.root().kind, PlaceKind::Pointee(..)) && !self.accessed.contains(&place.ty)
        {
            self.accessed.push(place.ty.clone());
        }
        walk_place(self, place);
    }
}

/// The type, what it points at or holds, and so on.
fn layers(ty: &Type) -> impl Iterator<Item = &Type> {
    std::iter::successors(Some(ty), |ty| ty.element())
}

/// Our types have no `const`, so a pointer is assigned by way of `void *`.
struct Unqualify;

impl VisitorMut for Unqualify {
    fn statement(&mut self, statement: &mut Statement) {
        if let StatementKind::Assign(_, value) = &mut statement.kind
            && value.ty.is_pointer()
            && !matches!(value.kind, ExprKind::Int(_))
        {
            let cast =
                |operand, ty| Expr::new(ExprKind::Cast(Box::new(operand)), ty, statement.span);
            let operand = match &value.kind {
                ExprKind::Cast(operand) if operand.ty.is_pointer() => Expr::clone(operand),
                _ => value.clone(),
            };
            *value = cast(cast(operand, Type::Void.pointer_to()), value.ty.clone());
        }
        walk_statement_mut(self, statement);
    }
}

fn require(holds: bool, otherwise: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(otherwise.into()) }
}

/// A nest, where it stands.
struct Here<'a> {
    context: &'a Context<'a>,
    span: Span,
    /// Of its first statement.
    time: usize,
    tokens: Range<usize>,
    body: Body,
}

impl Context<'_> {
    /// `nest` is the block that rebuilding put in a SCoP's place, in the fallbacks of `depth` others.
    pub fn code(&self, nest: &Statement, depth: usize, closure: &Closure) -> Result<Code, String> {
        let (rewriter, span) = (self.rewriter, nest.span);
        let (Some((first, last)), StatementKind::Block(_, block), Some(body)) =
            (rewriter.sites.ends(span), &nest.kind, &self.optimized.functions[self.function].body)
        else {
            return Err("it does not consist of whole statements".into());
        };
        let sites = &rewriter.outline.scopes.statements;
        let tokens = sites[first.time].tokens.start..sites[last.time].tokens.end;
        let mut here = Here { context: self, span, time: first.time, tokens, body: body.clone() };

        let flag = here.fresh(&format!("{FLAG}{}", "_too".repeat(depth)));
        let variable = here.body.variables.push(Variable::temporary(&flag, Type::INT, span));
        let mut block = block.clone();
        for statement in &mut block {
            if let StatementKind::Versioned(versioned) = &mut statement.kind {
                require(
                    versioned.check.as_int() != Some(0),
                    "its run-time check could never hold",
                )?;
                let one = Expr::int(1, IntType::I32, span);
                versioned.original = vec![Statement::assign(here.body.place(variable, span), one)];
            }
        }
        Unqualify.block(&mut block);
        let mut mentions = Mentions::of(&block);
        mentions.variables.remove(&variable);
        let before = block.iter().position(|it| matches!(it.kind, StatementKind::Versioned(_)));
        mentions.tested.append(&mut Mentions::of(&block[..before.unwrap_or(0)]).variables);
        mentions
            .types
            .extend(mentions.declared.iter().map(|&id| here.body.variables[id].ty.clone()));
        for ty in mentions.types.iter().flat_map(layers) {
            if let Type::Array(_, Extent::Variable(count)) = ty {
                mentions.variables.insert(*count);
            }
        }
        let free = Vec::from_iter(mentions.variables.difference(&mentions.declared).copied());

        here.check_constructs(&block, &mentions, closure)?;
        here.check_openmp(&first.directives, &mentions, &free)?;
        let prologue = here.bind(&free, &mentions)?;
        let surroundings = here.surroundings(&mentions)?;
        let fragment = fragment(self.optimized, &here.body, &block, &surroundings);
        let needs_signed_char = closure.has_char || closure.has_char_pointer && mentions.has_char;
        let mut premises = Premises::default();
        if let Some(dialect) = rewriter.dialect {
            let message = "it may depend on the sign of `char`";
            require(!(needs_signed_char && dialect.has_unsigned_char), message)?;
        } else {
            premises = self.premises(closure, &here.tokens)?;
            here.check_words(&fragment)?;
            premises
                .conditions
                .extend(needs_signed_char.then(|| "!defined __CHAR_UNSIGNED__".into()));
            premises.conditions.extend(mentions.has_threads.then(|| "defined _OPENMP".into()));
        }
        Ok(Code { flag, premises, prologue, fragment })
    }
}

impl Here<'_> {
    fn fresh(&self, wanted: &str) -> String {
        let mut name = wanted.to_string();
        while self.context.rewriter.words.contains(&name) {
            name.push('_');
        }
        name
    }

    fn meaning(&self, name: &str, is_tag: bool) -> Option<Entity> {
        let bindings = self.context.rewriter.outline.scopes.bindings.iter();
        let found = bindings
            .filter(|it| it.time.contains(&self.time) && it.is_tag == is_tag && *it.name == *name);
        found.max_by_key(|binding| binding.depth).map(|binding| binding.entity)
    }

    fn is_visible(&self, variable: VarId) -> bool {
        self.meaning(&self.body.variables[variable].name, false) == Some(Entity::Variable(variable))
    }

    fn check_constructs(
        &self,
        block: &Block,
        mentions: &Mentions,
        closure: &Closure,
    ) -> Result<(), String> {
        let program = self.context.optimized;
        require(!mentions.leaves, "a jump leads out of it")?;
        require(!mentions.is_strict, "a pragma or an attribute fixes its rounding")?;
        let is_defined =
            |name| program.functions.values().any(|it| it.name == name && it.body.is_some());
        let is_callable = |id: &FunctionId| {
            let Function { name, linkage, .. } = &program.functions[*id];
            *linkage == Linkage::Library
                && CALLABLE.iter().any(|it| name.starts_with(it))
                && !is_defined(name.as_str())
        };
        let calls_library = callees(block).iter().all(is_callable) && !mentions.takes_function;
        require(calls_library, "its new loops would call a function of the program")?;
        let is_loose = |ty: &Type| program.loose_types.iter().any(|it| it.is_compatible(ty));
        require(
            !mentions.accessed.iter().any(is_loose),
            "it accesses a type with `may_alias` or a lowered alignment",
        )?;
        let is_made_up = |&(record, position): &(RecordId, usize)| {
            let name = &program.records[record].fields[position].name;
            ["", &format!("anonymous{position}"), &format!("bits{position}")]
                .contains(&name.as_str())
        };
        require(
            !mentions.fields.iter().any(is_made_up),
            "it accesses a bit-field or an anonymous member",
        )?;
        // `long` and `long long` are one type here, but a compiler assumes that they do not alias.
        let points_at_long = |ty: &Type| {
            layers(ty).any(Type::is_pointer)
                && layers(ty).any(|it| it.as_int() >= Some(IntType::I64))
        };
        let confuses_longs = closure.has_long_long && mentions.types.iter().any(points_at_long);
        require(!confuses_longs, "it would need a pointer of its own to `long long`")
    }

    fn check_openmp(
        &self,
        directives: &[String],
        mentions: &Mentions,
        free: &[VarId],
    ) -> Result<(), String> {
        let outline = &self.context.rewriter.outline;
        let has_word = |text: &String, word| words(text).any(|it| it == word);
        let has_private_globals =
            outline.trace.pragmas.iter().any(|it| has_word(&it.1, "threadprivate"));
        let has_own_threads = has_private_globals || !directives.is_empty();
        require(
            !(mentions.has_threads && has_own_threads),
            "threads of its own would meet those of the program",
        )?;
        let names = free.iter().map(|&id| &self.body.variables[id].name);
        let mut names = names
            .chain(mentions.globals.iter().map(|&id| &self.context.optimized.globals[id].name));
        let is_named =
            |name: &String| outline.tokens[self.tokens.clone()].iter().any(|it| it.is(name));
        let lists_all = directives.iter().any(|text| has_word(text, "default"));
        require(
            !lists_all || names.all(is_named),
            "its new loops need a variable that the OpenMP directive around it may not list",
        )
    }

    /// Checks that the variables from outside can be named here and have values. The lengths of
    /// arrays that have no name get declarations.
    fn bind(&mut self, free: &[VarId], mentions: &Mentions) -> Result<Vec<String>, String> {
        let Context { optimized, written, function, .. } = *self.context;
        let hidden =
            |name: &str| format!("its new loops need `{name}`, which cannot be named here");
        for &id in &mentions.globals {
            let Global { name, is_string_literal, .. } = &optimized.globals[id];
            if !is_string_literal && self.meaning(name, false) != Some(Entity::Global(id)) {
                return Err(hidden(name));
            }
        }
        let source = written.functions[function].body.as_ref().map_or(&[][..], |it| &it.statements);
        let addressed = Mentions::of(source).addressed;
        let header = self.context.rewriter.outline.tokens[self.tokens.clone()].iter();
        let mut depth = 0;
        let header = Vec::from_iter(header.take_while(|token| {
            depth += i32::from(token.is("(")) - i32::from(token.is(")"));
            depth > 0 || !token.is(")")
        }));
        let mut prologue = Vec::new();
        for &id in free {
            let Variable { name, ty, .. } = self.body.variables[id].clone();
            if !self.is_visible(id) {
                let length = self.length_held_by(id).ok_or_else(|| hidden(&name))?;
                let name = self.fresh(&format!("scoplab_length{}", prologue.len() + 1));
                let ty = ty.as_int().unwrap_or(IntType::I64).name();
                prologue.push(format!("const {ty} {name} = ({ty})({length});"));
                self.body.variables[id].name = name;
                continue;
            }
            let has_value = !ty.is_scalar()
                || self.body.parameters.contains(&id)
                || addressed.contains(&id)
                || !(mentions.tested.contains(&id) && self.is_read_early(id))
                || header.iter().any(|token| token.is(&name))
                || Assignment { program: written, variable: id }.precedes(source, self.span)
                    == Some(true);
            if !has_value {
                return Err(format!(
                    "its run-time check would read `{name}`, which may have no value yet"
                ));
            }
        }
        Ok(prologue)
    }

    /// Rebuilding has given such a variable a first value, which the text of the file lacks.
    fn is_read_early(&self, variable: VarId) -> bool {
        struct Search(VarId, bool);
        impl Visitor for Search {
            fn block(&mut self, block: &Block) {
                self.1 |= block.windows(2).any(|pair| {
                    pair[0].kind == StatementKind::Declare(self.0)
                        && matches!(pair[1].kind, StatementKind::Assign(..))
                        && pair[0].span == pair[1].span
                });
                block.iter().for_each(|statement| self.statement(statement));
            }
        }
        let mut search = Search(variable, false);
        search.block(&self.body.statements);
        search.1
    }

    /// An expression for an extent, from the size of a variable whose type has it.
    fn length_held_by(&self, count: VarId) -> Option<String> {
        self.body.variables.iter().find_map(|(id, variable)| {
            let has_it =
                |ty: &Type| matches!(ty, Type::Array(_, Extent::Variable(it)) if *it == count);
            let depth = layers(&variable.ty).position(has_it).filter(|_| self.is_visible(id))?;
            let array = format!("{}{}", variable.name, "[0]".repeat(depth));
            Some(format!("sizeof {array} / sizeof {array}[0]"))
        })
    }

    fn surroundings(&self, mentions: &Mentions) -> Result<Surroundings, String> {
        let rewriter = self.context.rewriter;
        let mut surroundings = Surroundings { words: rewriter.words.clone(), ..Default::default() };
        for ty in mentions.types.iter().flat_map(layers) {
            require(!matches!(ty, Type::Function(_)), "it handles pointers to functions")?;
            let Type::Record(id) = *ty else { continue };
            let names_it =
                |name: &str, is_tag| self.meaning(name, is_tag) == Some(Entity::Record(id));
            let mut bindings = rewriter.outline.scopes.bindings.iter();
            let found = bindings
                .find(|it| it.entity == Entity::Record(id) && names_it(&it.name, it.is_tag));
            let found = found.ok_or("its new loops need a struct that cannot be named here")?;
            let keyword = match self.context.optimized.records[id].is_union {
                _ if !found.is_tag => "",
                true => "union ",
                false => "struct ",
            };
            surroundings.records.insert(id, format!("{keyword}{}", found.name));
        }
        Ok(surroundings)
    }

    /// Keywords, and the names of variables and members, may have become macros by now.
    fn check_words(&self, Fragment { macros, code }: &Fragment) -> Result<(), String> {
        let defined = self.context.macros_at(self.tokens.start);
        let lines = macros.text.lines().chain(code.text.lines()).map(str::trim_start);
        let lines = lines.filter(|line| !line.starts_with("/*") && !line.starts_with("#if"));
        let is_users = |word: &&str| {
            defined.get(word).is_some_and(|it| !self.context.sources.is_system(it.span))
        };
        match lines.flat_map(words).chain(["if", "int", "const"]).find(is_users) {
            Some(word) => {
                Err(format!("its new loops have the word `{word}`, which is a macro here"))
            }
            None => Ok(()),
        }
    }
}
