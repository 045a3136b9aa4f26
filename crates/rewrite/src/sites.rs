//! Which statements can have text put before and after them, and be run in another order.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use scoplab_frontend::outline::{Outline, Site};
use scoplab_ir::visit::{Visitor, walk_statement};
use scoplab_ir::{
    Call, Callee, FunctionId, Linkage, Program, SourceMap, Span, Statement, StatementKind,
    Visibility, words,
};

use crate::splice::FLAG;
use crate::{Dialect, FILE, openmp};

/// Pragmas that apply to no statement.
const LOOSE_PRAGMAS: &[&str] = &["scop", "endscop", "diagnostic", "message", "region", "endregion"];

pub struct Sites(BTreeMap<Span, Place>);

/// Where a statement of the text is in the program.
pub struct Place {
    /// Among the outline's statements.
    pub time: usize,
    depth: usize,
    joins: Result<bool, &'static str>,
    /// The OpenMP directives around it.
    pub directives: Vec<String>,
}

impl Sites {
    pub fn of(
        program: &Program,
        sources: &SourceMap,
        outline: &Outline,
        dialect: Option<Dialect>,
    ) -> Sites {
        let has_openmp = dialect.is_none_or(|dialect| dialect.has_openmp);
        let counts = |text: &str| has_openmp || words(text).next() != Some("omp");
        let pragmas = outline.trace.pragmas.iter().filter(|(_, text)| counts(text));
        let mut times = BTreeMap::new();
        for (time, site) in outline.scopes.statements.iter().enumerate().rev() {
            times.insert(site.span, time);
        }
        let mut walk = Walk {
            sources,
            outline,
            pragmas: pragmas.map(|(position, text)| (*position, text.as_str())).collect(),
            times,
            sealed: BTreeSet::new(),
            depth: 0,
            around: Around::default(),
            places: BTreeMap::new(),
        };
        walk.seal(program, dialect.is_some_and(|dialect| dialect.has_interposition));
        for body in program.functions.values().filter_map(|function| function.body.as_ref()) {
            walk.block(&body.statements);
        }
        Sites(walk.places)
    }

    pub fn joins(&self, span: Span, depth: usize) -> Result<bool, &'static str> {
        let part = "only a part of its statement could be modelled";
        match self.0.get(&span) {
            Some(place) if place.depth == depth => place.joins,
            Some(place) => place.joins.and(Err(part)),
            None => Err(part),
        }
    }

    /// The first and the last of the statements that make up a span.
    pub fn ends(&self, span: Span) -> Option<(&Place, &Place)> {
        let inside =
            self.0.range(Span { end: span.start, ..span }..Span { start: span.end, ..span });
        let mut inside = inside.filter(|(it, place)| span.contains(**it) && place.joins.is_ok());
        let first = inside.clone().rfind(|(it, _)| it.start == span.start)?;
        let last = inside.find(|(it, _)| it.end == span.end)?;
        Some((first.1, last.1))
    }
}

/// What the statements around one ask of it.
#[derive(Clone, Default)]
struct Around {
    obstacle: Option<&'static str>,
    /// The loops that must still be entered before a directive lets go.
    associated_loops: usize,
    directives: Vec<String>,
}

struct Walk<'a> {
    sources: &'a SourceMap,
    outline: &'a Outline,
    /// By position.
    pragmas: Vec<(usize, &'a str)>,
    /// Of the outermost statement with each span.
    times: BTreeMap<Span, usize>,
    /// The functions whose code must not be copied into a nest.
    sealed: BTreeSet<FunctionId>,
    depth: usize,
    around: Around,
    places: BTreeMap<Span, Place>,
}

/// The functions that some statements call.
pub fn callees(statements: &[Statement]) -> Vec<FunctionId> {
    struct Calls(Vec<FunctionId>);
    impl Visitor for Calls {
        fn statement(&mut self, statement: &Statement) {
            if let StatementKind::Call(Call { callee: Callee::Direct(id), .. }) = statement.kind {
                self.0.push(id);
            }
            walk_statement(self, statement);
        }

        fn expr(&mut self, _: &scoplab_ir::Expr) {}
    }
    let mut calls = Calls(Vec::new());
    statements.iter().for_each(|statement| calls.statement(statement));
    calls.0
}

/// Those of a list, in the order of `position`, that lie in a range.
pub fn within<T>(list: &[T], position: fn(&T) -> usize, range: Range<usize>) -> &[T] {
    let [start, end] =
        [range.start, range.end].map(|at| list.partition_point(|it| position(it) < at));
    &list[start..end.max(start)]
}

impl Walk<'_> {
    fn pragmas_in(&self, range: Range<usize>) -> impl Iterator<Item = &str> {
        within(&self.pragmas, |it| it.0, range).iter().map(|it| it.1)
    }

    fn seal(&mut self, program: &Program, has_interposition: bool) {
        let mut callers = BTreeMap::<_, Vec<_>>::new();
        let mut waiting = Vec::new();
        for (id, function) in program.functions.iter() {
            let Some(body) = &function.body else { continue };
            callees(&body.statements)
                .into_iter()
                .for_each(|it| callers.entry(it).or_default().push(id));
            let piece = self.outline.pieces.iter().find(|piece| piece.span == function.span);
            let inside = piece.map_or(0..0, |piece| piece.tokens.start + 1..piece.tokens.end);
            let is_replaceable = has_interposition
                && function.linkage == Linkage::External
                && function.attributes.visibility.is_none_or(|it| it == Visibility::Default);
            if is_replaceable || self.pragmas_in(inside).any(openmp::is_directive) {
                waiting.push(id);
            }
        }
        while let Some(id) = waiting.pop() {
            if self.sealed.insert(id) {
                waiting.extend(callers.get(&id).into_iter().flatten());
            }
        }
    }

    /// Whether a macro's use reaches over one of its ends.
    fn cuts_macro(&self, Site { span, tokens }: &Site) -> bool {
        let Outline { tokens: all, trace, .. } = self.outline;
        let overlaps = |other: Span| {
            other.file == span.file && other.start < span.end && span.start < other.end
        };
        let mut neighbours = tokens.start.checked_sub(1).into_iter().chain([tokens.end]);
        // A use is recorded before its first token, which lies in the same declaration.
        let pieces = &self.outline.pieces;
        let piece = pieces[..pieces.partition_point(|it| it.tokens.start <= tokens.start)].last();
        let start = piece.map_or(0, |piece| piece.tokens.start);
        let earlier = within(&trace.expansions, |it| it.position, start..tokens.end);
        neighbours.any(|position| all.get(position).is_some_and(|token| overlaps(token.span)))
            || earlier.iter().any(|it| overlaps(it.span) && !span.contains(it.span))
            || all[tokens.end - 1].span.file != span.file
    }

    /// Whether a macro just before it has given no tokens, and so may give a pragma elsewhere.
    fn follows_empty_macro(&self, Site { span, tokens }: &Site) -> bool {
        let trace = &self.outline.trace;
        let here = within(&trace.expansions, |it| it.position, tokens.start..tokens.start + 1);
        let last = &self.outline.tokens[tokens.start.saturating_sub(1)];
        here.iter().any(|it| {
            it.span.file == span.file
                && (last.span.end..=span.start).contains(&it.span.start)
                && it.span.end <= span.start
                && it.definition.as_ref().is_some_and(|it| !self.sources.is_system(it.span))
        })
    }

    fn joins(&self, statement: &Statement, site: &Site) -> Result<bool, &'static str> {
        let Site { span, tokens } = site;
        let groups = &self.outline.trace.conditionals;
        let groups = || groups.iter().filter(|group| group.span.file == span.file);
        let is_cut = |group: Span| {
            let holds = |offset| group.start < offset && offset < group.end;
            holds(span.start) != holds(span.end)
        };
        let before =
            || groups().filter(|it| [it.tokens.start, it.tokens.end].contains(&tokens.start));
        let words = &self.outline.tokens[tokens.clone()];
        Err(match () {
            _ if let Some(obstacle) = self.around.obstacle => obstacle,
            _ if span.file != FILE => "it is in an included file",
            _ if self.attached(site).any(openmp::is_directive)
                || self.around.associated_loops > 0 =>
            {
                "its OpenMP directive is left to the compiler"
            }
            _ if self.attached(site).next().is_some() => "a pragma applies to it",
            _ if self.pragmas_in(tokens.start + 1..tokens.end).any(openmp::is_directive) => {
                "it holds an OpenMP directive"
            }
            _ if self.cuts_macro(site) => "it starts or ends inside a macro",
            _ if self.follows_empty_macro(site) => "the macro before it may be a pragma",
            _ if groups().any(|it| is_cut(it.span)) || before().any(|it| it.skips_a_part) => {
                "an `#if` decides where it starts or ends"
            }
            _ if words.iter().any(|word| word.is("goto")) => "it holds a `goto`",
            _ if words.iter().any(|word| word.text.starts_with(FLAG)) => ALREADY,
            _ if callees(std::slice::from_ref(statement))
                .iter()
                .any(|it| self.sealed.contains(it)) =>
            {
                "it calls a function that has OpenMP directives, or that another library may replace"
            }
            _ => {
                let is_apart = self.pragmas_in(tokens.start..tokens.start + 1).next().is_some()
                    || before().next().is_some()
                    || self.outline.tokens[tokens.start.saturating_sub(1)].is(":");
                return Ok(!is_apart);
            }
        })
    }

    /// The pragmas that apply to it.
    fn attached(&self, site: &Site) -> impl Iterator<Item = &str> {
        self.pragmas_in(site.tokens.start..site.tokens.start + 1).filter(|text| {
            !openmp::stands_alone(text)
                && !words(text).take(2).any(|it| LOOSE_PRAGMAS.contains(&it))
        })
    }

    fn enter(&mut self, site: &Site) {
        let mut around = std::mem::take(&mut self.around);
        for directive in self.attached(site).filter(|text| openmp::is_directive(text)) {
            match openmp::associated_loops(directive) {
                Some(count) => around.associated_loops = around.associated_loops.max(count),
                None => around.obstacle = Some("a directive around it constrains its loops"),
            }
            around.directives.push(directive.into());
        }
        let words = &self.outline.tokens[site.tokens.clone()];
        if words[0].is("for") {
            around.associated_loops = around.associated_loops.saturating_sub(1);
        }
        if words[0].is("if") && words.get(2).is_some_and(|word| word.text.starts_with(FLAG)) {
            around.obstacle = Some(ALREADY);
        }
        self.around = around;
    }
}

const ALREADY: &str = "it has been rewritten before";

impl Visitor for Walk<'_> {
    fn statement(&mut self, statement: &Statement) {
        let outer = self.around.clone();
        let is_made_up = matches!(
            statement.kind,
            StatementKind::Block(Some(_), _) | StatementKind::Declare(_) | StatementKind::Pragma(_)
        );
        if let Some(&time) = self.times.get(&statement.span)
            && !is_made_up
            && !self.places.contains_key(&statement.span)
        {
            let site = &self.outline.scopes.statements[time];
            let (joins, directives) = (self.joins(statement, site), outer.directives.clone());
            self.places.insert(site.span, Place { time, depth: self.depth, joins, directives });
            self.enter(site);
        }
        self.depth += 1;
        walk_statement(self, statement);
        (self.depth, self.around) = (self.depth - 1, outer);
    }

    fn expr(&mut self, _: &scoplab_ir::Expr) {}
}
