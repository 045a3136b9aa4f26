//! Reads a line of a script. A name may stand for several loops, so a line may give several steps.

use std::collections::{BTreeMap, BTreeSet};

use scoplab_lean::{LeanCollect, LeanSort};
use scoplab_polyhedral::model::{AccessId, ArrayId, Model, StatementId};
use scoplab_polyhedral::tree::GridAxis;
use scoplab_presburger::{Aff, Error};
use scoplab_target::Gpu;

use super::Stage;
use super::fault::{Attempt, Fault, invalid};
use super::names::listed;
use super::nest::{Nest, Node, Path, child, parent, statements};
use super::step::{End, FORMS, Jam, Selection, Step, Strips, Value};
use super::tokens::{LARGEST_NUMBER, Tokens};

const DEFAULT_TILE_SIZE: i64 = 32;
pub(crate) const MOST_COPIES: i64 = 64;

/// The steps come last loop first, so that taking one leaves the paths of the others valid.
pub(crate) fn parse(stage: &Stage, text: &str) -> Attempt<Vec<Step>> {
    let (model, nest) = (stage.model(), &stage.nest);
    let mut parser = Parser { stage, model, nest, tokens: Tokens::new(text) };
    let name = parser.tokens.hyphenated("the name of a step")?;
    let Some(form) = FORMS.iter().find(|form| form.name == name) else {
        let similarity = |other| strsim::jaro_winkler(&name.to_lowercase(), other);
        let names = FORMS.iter().map(|form| form.name);
        let nearest = names.clone().max_by(|a, b| similarity(a).total_cmp(&similarity(b)));
        let hint = match nearest.filter(|nearest| similarity(nearest) > 0.8) {
            Some(nearest) => format!("did you mean `{nearest}`?"),
            None => format!("the steps are {}", names.collect::<Vec<_>>().join(", ")),
        };
        return parser.tokens.reject(format!("there is no step `{name}`; {hint}"));
    };
    let steps = parser.operands(name).and_then(|steps| match parser.tokens.is_at_end() {
        true => Ok(steps.into_iter().rev().collect()),
        false => parser.tokens.expected("the end of the step"),
    });
    steps.map_err(|fault| match fault {
        Fault::Invalid(message, range) if message.starts_with("expected") && name != "schedule" => {
            Fault::Invalid(format!("{message}; write `{}`", form.usage), range)
        }
        other => other,
    })
}

struct Parser<'a> {
    stage: &'a Stage,
    model: &'a Model,
    nest: &'a Nest,
    tokens: Tokens<'a>,
}

fn each<T>(operands: Vec<T>, step: impl Fn(T) -> Step) -> Attempt<Vec<Step>> {
    Ok(operands.into_iter().map(step).collect())
}

impl<'a> Parser<'a> {
    fn operands(&mut self, name: &str) -> Attempt<Vec<Step>> {
        match name {
            "interchange" => {
                let both = vec![self.loops()?, self.loops()?];
                each(nested(&both)?, |mut pair| {
                    pair.lean_sort_by(|a, b| b.cmp(a));
                    Step::Permute(pair)
                })
            }
            "permute" => each(nested(&self.loop_list()?)?, Step::Permute),
            "reverse" => {
                let loops = self.loops()?;
                each(self.selections(loops)?, Step::Reverse)
            }
            "skew" | "shift" => self.addition(),
            "strip-mine" => {
                let loops = self.loops()?;
                let size = self.amount("a size", LARGEST_NUMBER)?;
                each(loops, |path| Step::Tile(vec![(path, size)], Strips::Tiles))
            }
            "tile" => self.tiling(Strips::Tiles),
            "stripe" => self.tiling(Strips::Stripes),
            "map" => self.mapping(),
            "fuse" => self.fusion(),
            "distribute" => {
                let loops = self.loops()?;
                let cuts = if self.tokens.accept("after") { self.statements()? } else { vec![] };
                each(loops, |path| Step::Distribute(path, cuts.clone()))
            }
            "reorder" => self.reordering(),
            "split" => {
                let loops = self.loops()?;
                self.tokens.expect("at")?;
                let values = self.values(&loops, false)?;
                each(loops.into_iter().zip(values).collect(), |(path, at)| Step::Split(path, at))
            }
            "peel" => self.peeling(),
            "expand" => Ok(vec![Step::Expand(self.variable()?)]),
            "privatize" => self.privatization(),
            "pack" => self.packing(),
            "schedule" => self.schedule(),
            "flatten" => Ok(vec![Step::Flatten]),
            "passes" => self.tokens.reject("`passes` must stand alone as the first step"),
            "auto" => Ok(vec![Step::Auto]),
            "force" => self.tokens.reject("expected one step after `force`"),
            "scop" => self.tokens.reject("expected a function or a line after `scop`"),
            _ => self.execution(name),
        }
    }

    fn execution(&mut self, name: &str) -> Attempt<Vec<Step>> {
        let loops = self.loops()?;
        match name {
            "unroll" => {
                let factor = self.optional_amount("a factor")?;
                each(loops, |path| Step::Unroll(path, factor))
            }
            "vectorize" => {
                let has_lanes = self.tokens.peek() != "lockstep";
                let lanes =
                    if has_lanes { self.optional_amount("a number of lanes")? } else { None };
                let ahead = if self.tokens.accept("lockstep") { loops.clone() } else { Vec::new() };
                let steps = loops.into_iter().map(|path| Step::Vectorize(path, lanes));
                Ok(steps.chain(ahead.into_iter().map(Step::ReadAhead)).collect())
            }
            "unroll-and-jam" => {
                let factor = self.amount("a factor", MOST_COPIES)?;
                each(loops, |path| Step::Jam(path, factor, Jam::Unrolled))
            }
            "vectorize-and-jam" => {
                let lanes = self.amount("a number of lanes", MOST_COPIES)?;
                each(loops, |path| Step::Jam(path, lanes, Jam::Lanes))
            }
            "registers" => {
                let axis = self.either(("unrolled", Jam::Unrolled), ("lanes", Jam::Lanes))?;
                each(loops, |path| Step::Registers(path, axis))
            }
            _ => each(loops, Step::Parallelize),
        }
    }

    fn either<T>(&mut self, first: (&str, T), second: (&str, T)) -> Attempt<T> {
        let expectation = format!("`{}` or `{}`", first.0, second.0);
        match [first, second].into_iter().find(|(word, _)| self.tokens.accept(word)) {
            Some((_, meaning)) => Ok(meaning),
            None => self.tokens.expected(&expectation),
        }
    }

    fn loops(&mut self) -> Attempt<Vec<Path>> {
        let name = self.tokens.word("the name of a loop")?;
        let loops = self.nest.loops_named(self.model, name);
        if loops.is_empty() {
            let known = listed(self.nest.names(self.model).into_values());
            return self.tokens.reject(format!("there is no loop {name}; the loops are {known}"));
        }
        Ok(loops)
    }

    /// `by` is also a common name for a loop, so it ends the list only before a number.
    fn loop_list(&mut self) -> Attempt<Vec<Vec<Path>>> {
        let mut list = vec![self.loops()?];
        loop {
            let mut ahead = self.tokens.clone();
            let is_keyword = ahead.accept("by")
                && (ahead.is_at_number() || self.nest.loops_named(self.model, "by").is_empty());
            if is_keyword || !self.tokens.is_at_word() {
                return Ok(list);
            }
            list.push(self.loops()?);
        }
    }

    fn amount(&mut self, what: &str, most: i64) -> Attempt<i64> {
        self.tokens.accept("by");
        self.tokens.count(what, most)
    }

    fn optional_amount(&mut self, what: &str) -> Attempt<Option<i64>> {
        (!self.tokens.is_at_end()).then(|| self.amount(what, MOST_COPIES)).transpose()
    }

    fn find_statement(&self, name: &str) -> Option<StatementId> {
        self.model.statement_ids().find(|&id| self.model[id].name() == name)
    }

    fn statements(&mut self) -> Attempt<Vec<StatementId>> {
        let mut statements = Vec::new();
        while statements.is_empty() || self.tokens.is_at_word() {
            let name = self.tokens.word("the name of a statement")?;
            let Some(statement) = self.find_statement(name) else {
                let known = listed(self.model.statements.iter().map(|statement| statement.name()));
                return self.tokens.reject(format!("there is no statement {name}, only {known}"));
            };
            statements.push(statement);
        }
        Ok(statements)
    }

    /// The loops for the statements after `for`, or for all of theirs.
    fn selections(&mut self, loops: Vec<Path>) -> Attempt<Vec<Selection>> {
        let chosen = self.tokens.accept("for").then(|| self.statements()).transpose()?;
        let select = |path: Path| {
            let mut statements = statements(self.nest.body_of(&path));
            statements.retain(|id| chosen.as_ref().is_none_or(|chosen| chosen.contains(id)));
            (!statements.is_empty()).then_some(Selection { path, statements })
        };
        let selections: Vec<Selection> = loops.into_iter().filter_map(select).collect();
        let is_outside = |id: &&StatementId| !selections.iter().any(|s| s.statements.contains(id));
        match chosen.iter().flatten().find(is_outside) {
            Some(&id) => invalid(format!("{} does not lie in that loop", self.model[id].name())),
            None => Ok(selections),
        }
    }

    /// The expression as each of the loops sees it.
    fn values(&mut self, loops: &[Path], inner_loops: bool) -> Attempt<Vec<Value>> {
        let start = self.tokens.clone();
        let mut values = Vec::new();
        for path in loops {
            let mut visible = self.nest.loops_around(path);
            if inner_loops {
                visible.extend(self.nest.perfect_chain(path).into_iter().skip(1));
            }
            let scope = |name: &str| {
                let named = self.nest.loops_named(self.model, name);
                match visible.iter().rposition(|path| named.contains(path)) {
                    Some(position) => Ok(Aff::dimension(position)),
                    None if self.model.parameters.iter().any(|known| **known == *name) => {
                        Ok(Aff::parameter(name))
                    }
                    None => {
                        let loops = visible.iter().map(|path| &*self.nest.member(path).name);
                        let known = listed(loops.chain(self.model.parameters.iter().map(|p| &**p)));
                        Err(format!("{name} has no value here; the names that do are {known}"))
                    }
                }
            };
            self.tokens = start.clone();
            let expression = self.tokens.expression(&scope)?;
            values.push(Value { loops: visible, expression });
        }
        Ok(values)
    }

    fn addition(&mut self) -> Attempt<Vec<Step>> {
        let loops = self.loops()?;
        self.tokens.expect("by")?;
        let values: BTreeMap<Path, Value> =
            loops.iter().cloned().zip(self.values(&loops, true)?).lean_collect();
        each(self.selections(loops)?, |selection| {
            let value = values[&selection.path].clone();
            Step::Add(selection, value)
        })
    }

    fn tiling(&mut self, strips: Strips) -> Attempt<Vec<Step>> {
        let list = self.loop_list()?;
        let sizes = match strips == Strips::Tiles && self.tokens.is_at_end() {
            true => vec![DEFAULT_TILE_SIZE; list.len()],
            false => self.sizes(list.len())?,
        };
        let step =
            |loops: Vec<Path>| Step::Tile(loops.into_iter().zip(sizes.clone()).collect(), strips);
        each(nested(&list)?, step)
    }

    fn sizes(&mut self, loops: usize) -> Attempt<Vec<i64>> {
        let mut sizes = vec![self.amount("a size", LARGEST_NUMBER)?];
        while self.tokens.is_at_number() {
            sizes.push(self.tokens.count("a size", LARGEST_NUMBER)?);
        }
        match sizes[..] {
            [size] => Ok(vec![size; loops]),
            _ if sizes.len() == loops => Ok(sizes),
            _ => self.tokens.reject("give one size, or one for each loop"),
        }
    }

    fn mapping(&mut self) -> Attempt<Vec<Step>> {
        let (list, Gpu { threads, warp, .. }) = (self.loop_list()?, Gpu::PORTABLE);
        let sizes = match list.len() {
            4.. => return self.tokens.reject("a grid has three axes at most"),
            count if !self.tokens.is_at_end() => self.sizes(count)?,
            1 => vec![threads],
            count => [1, threads / warp, warp][3 - count..].to_vec(),
        };
        let total = sizes.iter().fold(1, |total: i64, size| total.saturating_mul(*size));
        if total > threads {
            return invalid(format!("a workgroup has {threads} threads at most, not {total}"));
        }
        if let [depth @ (65..), _, _] = sizes[..] {
            return invalid(format!("a workgroup has 64 threads at most along z, not {depth}"));
        }
        let axes = sizes.iter().rev().enumerate().rev();
        let axes = axes.map(|(position, &threads)| GridAxis { position, threads });
        each(nested(&list)?, |loops| Step::Map(loops.into_iter().zip(axes.clone()).collect()))
    }

    fn fusion(&mut self) -> Attempt<Vec<Step>> {
        let list = self.loop_list()?;
        let mut bodies: BTreeMap<&[usize], BTreeSet<Path>> = BTreeMap::new();
        for path in list.iter().flatten() {
            bodies.entry(parent(path).0).or_default().insert(path.clone());
        }
        let has_all = |loops: &BTreeSet<Path>| {
            loops.len() > 1 && list.iter().all(|named| named.iter().any(|p| loops.contains(p)))
        };
        let mut groups: Vec<Vec<Path>> =
            bodies.into_values().filter(has_all).map(Vec::from_iter).collect();
        if groups.is_empty() {
            return invalid("fusion needs two or more loops that lie directly in the same body");
        }
        groups.lean_sort_by_key(|loops| parent(&loops[0]).0.to_vec());
        each(groups, Step::Fuse)
    }

    /// The nodes that hold the named ones, in the innermost body that holds them all.
    fn reordering(&mut self) -> Attempt<Vec<Step>> {
        let mut parts: Vec<Path> = Vec::new();
        while parts.len() < 2 || self.tokens.is_at_word() {
            let found = match self.find_statement(self.tokens.peek()) {
                Some(statement) => {
                    self.tokens.take();
                    leaves_of(statement, &self.nest.body, &[])
                }
                None => self.loops()?,
            };
            match <[Path; 1]>::try_from(found) {
                Ok([only]) => parts.push(only),
                Err(_) => {
                    return self.tokens.reject("this stands in several places; name one loop");
                }
            }
        }
        let shared = |path: &Path| path.iter().zip(&parts[0]).take_while(|(a, b)| a == b).count();
        let depth = parts.iter().map(shared).min().unwrap_or(0);
        let nodes: Vec<Path> =
            parts.iter().filter_map(|p| Some(p.get(..=depth)?.to_vec())).collect();
        if nodes.iter().lean_collect::<BTreeSet<_>>().len() < parts.len() {
            return invalid("the parts to reorder must lie apart in one body");
        }
        Ok(vec![Step::Reorder(nodes)])
    }

    fn peeling(&mut self) -> Attempt<Vec<Step>> {
        let loops = self.loops()?;
        let end = self.either(("first", End::First), ("last", End::Last))?;
        let count = self.optional_amount("a number of iterations")?.unwrap_or(1);
        each(loops, |path| Step::Peel(path, end, count))
    }

    fn array(&mut self) -> Attempt<ArrayId> {
        let name = self.tokens.word("the name of an array or a variable")?;
        self.model.array_ids().find(|&id| self.model[id].name == name).map_or_else(
            || {
                let known = listed(self.model.arrays.iter().map(|array| &array.name));
                self.tokens
                    .reject(format!("the SCoP has no array or variable {name}, only {known}"))
            },
            Ok,
        )
    }

    fn variable(&mut self) -> Attempt<String> {
        let mut locals = self.model.statement_ids().flat_map(|id| self.stage.locals(id));
        if locals.any(|local| local == self.tokens.peek()) {
            return Ok(self.tokens.take().into());
        }
        Ok(self.model[self.array()?].name.clone())
    }

    fn privatization(&mut self) -> Attempt<Vec<Step>> {
        let variable = self.variable()?;
        self.tokens.expect("in")?;
        let mut loops = Vec::new();
        for member in self.loops()?.iter().map(|path| self.nest.member(path)) {
            let Some(source_loop) = member.source_loop else {
                return invalid(format!("{} is not a loop of the source", member.name));
            };
            loops.push(source_loop);
        }
        Ok(vec![Step::Privatize(variable, loops)])
    }

    fn packing(&mut self) -> Attempt<Vec<Step>> {
        let array = self.array()?;
        let accesses = self.model.accesses();
        let reads = accesses.filter(|(_, access)| access.array == array && !access.is_write());
        let mut reads: Vec<AccessId> = reads.map(|(id, _)| id).collect();
        if self.tokens.peek() == "[" {
            let start = self.tokens.clone();
            reads.retain(|&read| self.is_element(read, start.clone()));
            while self.tokens.accept("[") {
                self.tokens.expression(&|_| Ok(Aff::dimension(0)))?;
                self.tokens.expect("]")?;
            }
        }
        let loops = if self.tokens.accept("in") { self.loops()? } else { vec![Path::new()] };
        let pack = |Selection { path, statements }| {
            let own: Vec<_> =
                reads.iter().filter(|read| statements.contains(&read.statement)).copied().collect();
            (!own.is_empty()).then_some(Step::Pack(own, path))
        };
        let steps: Vec<Step> = self.selections(loops)?.into_iter().filter_map(pack).collect();
        if steps.is_empty() {
            return invalid(format!("there is no such read of {} here", self.model[array].name));
        }
        Ok(steps)
    }

    /// Whether the tokens start with the subscripts of an access, in its statement's names.
    fn is_element(&self, access: AccessId, mut tokens: Tokens) -> bool {
        let tuple = self.model[access.statement].tuple();
        let scope = |name: &str| {
            let iterator = (0..tuple.len()).find(|&k| tuple.dimension_name(k) == Some(name));
            Ok(iterator.map_or_else(|| Aff::parameter(name), Aff::dimension))
        };
        let is_next = |subscript: &Aff| {
            tokens.accept("[")
                && tokens.expression(&scope).is_ok_and(|found| found == *subscript)
                && tokens.accept("]")
        };
        self.model[access].subscripts.as_ref().is_some_and(|all| all.iter().all(is_next))
    }

    fn schedule(&mut self) -> Attempt<Vec<Step>> {
        let (start, text) = self.tokens.rest();
        // The SCoP's parameters need no declaration.
        let declaration = match text.starts_with('{') && !self.model.parameters.is_empty() {
            true => format!("[{}] -> ", self.model.parameters.join(", ")),
            false => String::new(),
        };
        match format!("{declaration}{text}").parse() {
            Ok(map) => Ok(vec![Step::Schedule(map)]),
            Err(Error::Syntax { offset, message }) => {
                let at = text.floor_char_boundary(offset.saturating_sub(declaration.len()));
                let end = text.ceil_char_boundary(at + 1);
                Err(Fault::Invalid(message, Some(start + at..start + end)))
            }
            Err(error) => Err(error.into()),
        }
    }
}

/// Each way to pick a loop for every name such that they lie inside each other, in program order.
fn nested(names: &[Vec<Path>]) -> Attempt<Vec<Vec<Path>>> {
    let innermost: BTreeSet<&Path> = names.iter().flatten().lean_collect();
    let mut picks = Vec::new();
    for last in innermost {
        let mut pick: Vec<Path> = Vec::new();
        for named in names {
            let fits = |path: &&Path| last.starts_with(path) && !pick.contains(path);
            pick.extend(named.iter().rfind(fits).cloned());
        }
        if pick.len() == names.len() && pick.contains(last) {
            picks.push(pick);
        }
    }
    if picks.is_empty() {
        return invalid("the loops must be different ones that lie inside each other");
    }
    Ok(picks)
}

fn leaves_of(statement: StatementId, body: &[Node], path: &[usize]) -> Vec<Path> {
    let leaves = |(position, node): (usize, &Node)| match node {
        Node::Run(id, _) if *id == statement => vec![child(path, position)],
        _ => leaves_of(statement, node.body(), &child(path, position)),
    };
    body.iter().enumerate().flat_map(leaves).collect()
}
