//! Generated loops as C-like text, in which a statement instance is a call: `S0(i, j + 1);`.

use scoplab_lean::LeanSort;
use scoplab_presburger::{Aff, Constraint, Int};

use super::{BufferId, Condition, Expr, For, Location, Loops, Node, Storage};
use crate::model::Model;
use crate::tree::Execution;

impl Loops {
    pub fn to_text(&self, model: &Model) -> String {
        let mut printer =
            Printer { loops: self, model, inductions: Vec::new(), text: String::new() };
        printer.block(&self.body, 0);
        printer.text
    }
}

struct Printer<'a> {
    loops: &'a Loops,
    model: &'a Model,
    /// The dimension and the name of each enclosing loop.
    inductions: Vec<(usize, String)>,
    text: String,
}

impl Printer<'_> {
    fn line(&mut self, indent: usize, line: &str) {
        self.text += &format!("{}{line}\n", "  ".repeat(indent));
    }

    fn block(&mut self, nodes: &[Node], indent: usize) {
        nodes.iter().for_each(|node| self.node(node, indent));
    }

    fn nested(&mut self, header: &str, body: &[Node], indent: usize, braces: bool) {
        let braces = braces || body.len() != 1;
        self.line(indent, &format!("{header}{}", if braces { " {" } else { "" }));
        self.block(body, indent + 1);
        if braces {
            self.line(indent, "}");
        }
    }

    fn node(&mut self, node: &Node, indent: usize) {
        match node {
            Node::For(inner) => self.for_loop(inner, indent),
            Node::If(condition, then, otherwise) => {
                let header = format!("if ({})", self.condition(condition));
                self.nested(&header, then, indent, !otherwise.is_empty());
                if !otherwise.is_empty() {
                    self.nested("else", otherwise, indent, true);
                }
            }
            Node::Instance(instance) => {
                let values: Vec<String> = instance.iterators.iter().map(|i| self.aff(i)).collect();
                let name = self.model[instance.statement].name();
                self.line(indent, &format!("{name}({});", values.join(", ")));
            }
            Node::Copy { from, to } => {
                self.line(indent, &format!("{} = {};", self.location(to), self.location(from)));
            }
            Node::Local(buffers, body) => {
                self.line(indent, "{");
                for &buffer in buffers {
                    self.line(indent + 1, &self.declaration(buffer));
                }
                self.block(body, indent + 1);
                self.line(indent, "}");
            }
        }
    }

    fn for_loop(&mut self, inner: &For, indent: usize) {
        let mut name = inner.name.clone();
        while self.inductions.iter().any(|(_, outer)| *outer == name)
            || self.model.parameters.iter().any(|parameter| **parameter == name)
        {
            name.push('_');
        }
        let (start, end) = (self.expr(&inner.start), self.expr(&inner.end));
        let mark = match inner.execution {
            Execution::Sequential => String::new(),
            Execution::Vector { lanes } => format!(" /* {lanes} lanes */"),
            Execution::Threads => " /* threads */".to_owned(),
            Execution::Unrolled { times } => format!(" /* unrolled {times} times */"),
        };
        let step = inner.step;
        let header = format!("for (int {name} = {start}; {name} < {end}; {name} += {step}){mark}");
        self.inductions.push((inner.dimension, name));
        self.nested(&header, &inner.body, indent, false);
        self.inductions.pop();
    }

    fn declaration(&self, id: BufferId) -> String {
        let buffer = &self.loops.buffers[id.0];
        let extents: String =
            buffer.extents.iter().map(|e| format!("[{}]", self.expr(e))).collect();
        format!("local {}{extents};", buffer.name)
    }

    fn location(&self, location: &Location) -> String {
        let name = match location.storage {
            Storage::Array(id) => &self.model[id].name,
            Storage::Buffer(id) => &self.loops.buffers[id.0].name,
        };
        let subscripts = location.subscripts.iter().map(|index| format!("[{}]", self.aff(index)));
        format!("{name}{}", subscripts.collect::<String>())
    }

    fn expr(&self, expr: &Expr) -> String {
        let fold = |name: &str, operands: &[Expr]| {
            let texts = operands.iter().map(|operand| self.expr(operand));
            texts.reduce(|left, right| format!("{name}({left}, {right})")).unwrap_or_default()
        };
        match expr {
            Expr::Affine(aff) => self.aff(aff),
            Expr::Min(operands) => fold("min", operands),
            Expr::Max(operands) => fold("max", operands),
            Expr::Select(condition, then, otherwise) => {
                let (then, otherwise) = (self.expr(then), self.expr(otherwise));
                format!("({} ? {then} : {otherwise})", self.condition(condition))
            }
        }
    }

    fn condition(&self, condition: &Condition) -> String {
        let conjunction = |constraints: &Vec<Constraint>| {
            constraints.iter().map(|c| self.constraint(c)).collect::<Vec<_>>().join(" && ")
        };
        condition.alternatives.iter().map(conjunction).collect::<Vec<_>>().join(" || ")
    }

    fn constraint(&self, constraint: &Constraint) -> String {
        let terms = self.terms(&constraint.expression).into_iter();
        let (left, right): (Vec<_>, Vec<_>) = terms.partition(|(factor, _)| factor.is_positive());
        let right = right.into_iter().map(|(factor, text)| (-factor, text)).collect();
        format!("{} {} {}", sum(left), if constraint.is_equality { "==" } else { ">=" }, sum(right))
    }

    fn aff(&self, aff: &Aff) -> String {
        sum(self.terms(aff))
    }

    /// Each term's factor and what it multiplies, which is empty for the constant.
    fn terms(&self, aff: &Aff) -> Vec<(Int, String)> {
        let induction = |dimension| self.inductions.iter().find(|(d, _)| *d == dimension);
        let mut terms = Vec::new();
        for (dimension, factor) in aff.dimension_terms() {
            let name =
                induction(dimension).map_or(format!("c{dimension}"), |(_, name)| name.clone());
            terms.push((factor.clone(), name));
        }
        terms
            .extend(aff.parameter_terms().map(|(name, factor)| (factor.clone(), name.to_string())));
        for (floor, factor) in aff.floor_terms() {
            let text = format!("floord({}, {})", self.aff(&floor.numerator), floor.denominator);
            terms.push((factor.clone(), text));
        }
        terms.lean_sort_by_key(|(factor, _)| factor.is_negative());
        if !aff.constant_term().is_zero() {
            terms.push((aff.constant_term().clone(), String::new()));
        }
        terms
    }
}

fn sum(terms: Vec<(Int, String)>) -> String {
    let mut text = String::new();
    for (factor, name) in terms {
        text += match (text.is_empty(), factor.is_negative()) {
            (true, false) => "",
            (true, true) => "-",
            (false, false) => " + ",
            (false, true) => " - ",
        };
        text += &match factor.abs() {
            size if name.is_empty() => size.to_string(),
            size if size.is_one() => name,
            size => format!("{size} * {name}"),
        };
    }
    if text.is_empty() { "0".to_owned() } else { text }
}
