//! The flow graph along which a value of `errno` may reach a read.

use std::collections::{BTreeMap, BTreeSet};

use scoplab_ir::{
    Call, Callee, Expr, ExprKind, FunctionId, IdVec, Label, Linkage, MathFunction, PlaceKind,
    Program, Span, Statement, StatementKind, Type, define_id,
};
use scoplab_lean::LeanCollect;

use super::survey::{LOCATION, Survey, external_name, prints_error, starts_with_store};

/// These may change `errno` even when they succeed, so what it held before is lost.
const OVERWRITERS: &str = "aligned_alloc calloc clock_gettime close fclose fgets fopen fread \
    fscanf fseek fstat ftell fwrite getrusage gettimeofday malloc memalign mmap open \
    posix_memalign read realloc scanf sched_setscheduler stat strdup strndup write";

/// The calls of math functions whose `errno` may be read.
pub fn observed(program: &Program) -> BTreeSet<Span> {
    let survey = Survey::of(program);
    let graph = Graph::of(program, &survey);
    let (mut live, mut pending) = (BTreeSet::new(), vec![READ]);
    while let Some(point) = pending.pop() {
        pending.extend(graph.predecessors[point].iter().filter(|&&before| live.insert(before)));
    }
    let is_observed = |(function, _, after): &&(FunctionId, Span, Point)| {
        survey.address_escapes || live.contains(after) || survey.is_scalar_entry(program, *function)
    };
    graph.math.iter().filter(is_observed).map(|(_, span, _)| *span).lean_collect()
}

define_id!(
    /// A point between two statements.
    Point
);

/// Every point at which `errno` is read leads here.
const READ: Point = Point(0);
/// Code that the program does not show. It may call whatever it can reach.
const OUTSIDE: Point = Point(1);
/// Where a function returns that was called through a pointer.
const CALLED_BACK: Point = Point(2);

struct Graph<'a> {
    program: &'a Program,
    predecessors: IdVec<Point, Vec<Point>>,
    /// The entry and the exit of each function.
    ends: IdVec<FunctionId, (Point, Point)>,
    /// Each call of a math function: where it is, and the point after it.
    math: Vec<(FunctionId, Span, Point)>,
    function: FunctionId,
    /// Where control goes when the current function hands it to unknown code.
    outside: Point,
    breaks: BTreeMap<Label, Point>,
    continues: BTreeMap<Label, Point>,
}

impl<'a> Graph<'a> {
    fn of(program: &'a Program, survey: &Survey) -> Graph<'a> {
        let mut predecessors: IdVec<Point, Vec<Point>> =
            [READ, OUTSIDE, CALLED_BACK].iter().map(|_| Vec::new()).collect();
        let mut point = || predecessors.push(Vec::new());
        let ends = program.functions.ids().map(|_| (point(), point())).collect();
        let (math, breaks, continues) = Default::default();
        let (function, outside) = (FunctionId(0), OUTSIDE);
        let mut graph =
            Graph { program, predecessors, ends, math, function, outside, breaks, continues };
        let is_open = survey.is_open(program);
        for (id, function) in program.functions.iter() {
            let Some(body) = &function.body else { continue };
            let ((entry, exit), is_main) = (graph.ends[id], function.name == "main");
            // A function that sets `errno` does so for someone to read it.
            graph.outside = if is_open && survey.storing.contains(&id) { READ } else { OUTSIDE };
            graph.function = id;
            let first = graph.block(&body.statements, exit);
            graph.edge(entry, first);
            let is_addressed = survey.addressed.contains(&id);
            if is_main {
                graph.edge(exit, OUTSIDE);
            } else if is_addressed || is_open && function.linkage == Linkage::External {
                graph.edge(OUTSIDE, entry);
                graph.edge(exit, graph.outside);
            }
            if is_addressed {
                graph.edge(exit, CALLED_BACK);
            }
        }
        graph
    }

    fn edge(&mut self, from: Point, to: Point) {
        self.predecessors[to].push(from);
    }

    fn point(&mut self, successors: &[Point]) -> Point {
        let point = self.predecessors.push(Vec::new());
        successors.iter().for_each(|&successor| self.edge(point, successor));
        point
    }

    /// Gives the point before a block, from the one after it.
    fn block(&mut self, block: &[Statement], after: Point) -> Point {
        (0..block.len()).rev().fold(after, |after, position| {
            match starts_with_store(self.program, &block[position..]) {
                true => self.point(&[]),
                false => self.statement(&block[position], after),
            }
        })
    }

    fn statement(&mut self, statement: &Statement, after: Point) -> Point {
        match &statement.kind {
            StatementKind::Call(call) => self.call(call, statement.span, after),
            StatementKind::If(_, then, otherwise) => {
                let arms = [self.block(then, after), self.block(otherwise, after)];
                self.point(&arms)
            }
            StatementKind::Loop(source) => {
                let test = self.point(&[after]);
                let prelude = self.block(&source.prelude, test);
                let step = self.block(&source.step, prelude);
                self.breaks.insert(source.label, after);
                self.continues.insert(source.label, step);
                let body = self.block(&source.body, step);
                self.edge(test, body);
                self.point(&[prelude, body])
            }
            StatementKind::Switch(switch) => {
                self.breaks.insert(switch.label, after);
                let mut starts = vec![after];
                for arm in switch.arms.iter().rev() {
                    starts.push(self.block(&arm.body, starts[starts.len() - 1]));
                }
                self.point(&starts)
            }
            StatementKind::Block(label, block) => {
                self.breaks.extend(label.map(|label| (label, after)));
                self.block(block, after)
            }
            StatementKind::Break(label) => self.breaks[label],
            StatementKind::Continue(label) => self.continues[label],
            StatementKind::Return(_) => self.ends[self.function].1,
            _ => after,
        }
    }

    fn call(&mut self, call: &Call, span: Span, after: Point) -> Point {
        let program = self.program;
        let is_library = match call.callee {
            Callee::Direct(id) if program.functions[id].body.is_some() => {
                let (entry, exit) = self.ends[id];
                self.edge(exit, after);
                return entry;
            }
            Callee::Direct(id) => program.functions[id].linkage == Linkage::Library,
            Callee::Indirect(_) => false,
            Callee::Variadic(_) => return after,
        };
        let is_error_format = |argument: &Expr| {
            matches!(&argument.kind, ExprKind::Address(place)
                if matches!(place.root().kind, PlaceKind::Global(id) if prints_error(program, id)))
        };
        let is_callback = |it: &Expr| matches!(it.ty.element(), Some(Type::Function(_)));
        match external_name(program, call).unwrap_or_default() {
            LOCATION | "perror" => self.point(&[READ]),
            _ if call.arguments.iter().any(is_error_format) => self.point(&[READ]),
            name if OVERWRITERS.split_whitespace().any(|it| it == name) => self.point(&[]),
            name if is_library && MathFunction::from_c_name(name).is_some() => {
                let point = self.point(&[after]);
                self.math.push((self.function, span, point));
                point
            }
            "exit" => OUTSIDE,
            _ if is_library && !call.arguments.iter().any(is_callback) => after,
            _ => {
                self.edge(CALLED_BACK, after);
                self.point(&[self.outside, after])
            }
        }
    }
}
