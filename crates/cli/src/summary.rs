//! The report of `analyze` as text for people.

use std::fmt::{Display, Formatter, Result};

use scoplab_pipeline::report::*;

pub struct Summary<'a>(pub &'a Analysis);

impl Display for Summary<'_> {
    fn fmt(&self, out: &mut Formatter) -> Result {
        let Analysis { inferences, scops, loops, rejections, diagnostics, .. } = self.0;
        section(out, "Inferred", inferences, |out, it| {
            writeln!(out, "  {};  // {}", it.declaration, it.reason)
        })?;
        for (index, scop) in scops.iter().enumerate() {
            write_scop(out, index + 1, scop)?;
        }
        section(out, "Loops", loops, |out, it| {
            writeln!(out, "  {}: {}", place(&it.range), it.message)?;
            it.outcome.iter().try_for_each(|outcome| writeln!(out, "    {outcome}"))
        })?;
        section(out, "Rejections", rejections, |out, it| {
            writeln!(out, "  {}: {} [{}]\n    {}", place(&it.range), it.message, it.kind, it.help)
        })?;
        if loops.is_empty() && !has_errors(diagnostics) {
            writeln!(out, "There are no loops.")?;
        }
        Ok(())
    }
}

fn place(range: &Range) -> String {
    format!("{}:{}:{}", range.file, range.line, range.column)
}

fn section<T>(
    out: &mut Formatter,
    title: &str,
    items: &[T],
    mut write_item: impl FnMut(&mut Formatter, &T) -> Result,
) -> Result {
    if !items.is_empty() {
        writeln!(out, "{title}")?;
    }
    items.iter().try_for_each(|item| write_item(out, item))
}

fn write_scop(out: &mut Formatter, number: usize, scop: &Scop) -> Result {
    let Scop { function, first_line, last_line, max_depth, .. } = scop;
    writeln!(
        out,
        "SCoP {number} in {function}, lines {first_line}-{last_line}, depth {max_depth}"
    )?;
    section(out, "  Statements", &scop.statements, write_statement)?;
    section(out, "  Names", &scop.glossary, |out, it| {
        writeln!(out, "    {} is {}", it.name, it.meaning)
    })?;
    section(out, "  Run-time check", &scop.assumptions, |out, it| {
        writeln!(out, "    {}  // {}, line {}", it.claim.replace('`', ""), it.kind, it.range.line)
    })?;
    section(out, "  Dependences", &scop.dependences, write_dependence)?;
    if scop.dependences.iter().any(|it| !it.distances.is_empty()) {
        writeln!(out, "    {DISTANCE_CONVENTION}")?;
    }
    if let Some(scheduling) = &scop.scheduling {
        writeln!(out, "  Schedule\n    {}", scheduling.summary)?;
        if scheduling.origin != ScheduleOrigin::Original {
            write_node(out, &scheduling.after, 4)?;
        }
        section(out, "  Why", &scheduling.decisions, |out, it| {
            writeln!(out, "    {}: {}", it.action, it.reason)
        })?;
        section(out, "  Estimated cycles for an instance", &scheduling.estimates, |out, it| {
            let (mark, statements) = (if it.chosen { '>' } else { ' ' }, it.statements.join(" "));
            writeln!(out, "  {mark} {:6.2}  {statements}: {}", it.cycles, it.candidate)
        })?;
    }
    writeln!(out)
}

fn write_statement(out: &mut Formatter, statement: &Statement) -> Result {
    writeln!(out, "    {}, line {}: {}", statement.name, statement.line, statement.text)?;
    writeln!(out, "      domain     {}", statement.domain)?;
    writeln!(out, "      schedule   {}", statement.schedule)?;
    statement.accesses.iter().try_for_each(|access| {
        let kind = match access.kind {
            AccessKind::Read => "read",
            AccessKind::MustWrite => "write",
            AccessKind::MayWrite => "may write",
        };
        writeln!(out, "      {kind:10} {}", access.relation)
    })
}

fn write_dependence(out: &mut Formatter, dependence: &Dependence) -> Result {
    let kind = match dependence.kind {
        DependenceKind::Raw => "RAW",
        DependenceKind::War => "WAR",
        DependenceKind::Waw => "WAW",
        DependenceKind::Reduction => "reduction",
    };
    let Dependence { variable, source, target, carrier, relation, .. } = dependence;
    write!(out, "    {kind} on {variable}, {source} -> {target}")?;
    match dependence.distances.is_empty() {
        true => write!(out, "\n      {carrier}")?,
        false => write!(
            out,
            ", distance {}\n      direction {}, {carrier}",
            dependence.distance_vector, dependence.direction_vector
        )?,
    }
    if dependence.private {
        write!(out, "; private: gone once each iteration has its own {variable}")?;
    }
    writeln!(out, "\n      {relation}")
}

fn write_node(out: &mut Formatter, node: &ScheduleNode, mut indent: usize) -> Result {
    match node.kind {
        NodeKind::Sequence => {}
        NodeKind::Leaf => writeln!(out, "{:indent$}{}", "", node.statements.join(", "))?,
        NodeKind::Mark => writeln!(out, "{:indent$}{}", "", node.label)?,
        NodeKind::Band => {
            for BandLoop { name, expressions, parallel, marks } in &node.loops {
                let marks = parallel
                    .then_some("parallel")
                    .into_iter()
                    .chain(marks.iter().map(String::as_str));
                let marks: String = marks.map(|mark| format!(" [{mark}]")).collect();
                writeln!(out, "{:indent$}for {name}{marks}: {}", "", expressions.join("; "))?;
                indent += 2;
            }
        }
    }
    node.children.iter().try_for_each(|child| write_node(out, child, indent))
}
