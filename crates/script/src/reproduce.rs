//! A script that leads to a given schedule tree.
//!
//! The order comes first: from classical steps if they reach it, else from the map of the untiled
//! schedule and steps after it, else from one map. Steps for marks and packed copies follow.

use scoplab_polyhedral::model::{AccessId, Model};
use scoplab_polyhedral::tree::{Execution, RegisterAxis, ScheduleTree};
use scoplab_presburger::{Aff, BasicSet, Constraint, Result};

use super::Stage;
use super::derive::derive;
use super::nest::{Nest, Node, Path, child, filter, parent, statements};

impl Stage {
    /// The lines that turn this stage into `target`, which was tuned from `untiled`. `None` if no
    /// script can say it.
    pub fn script_for(
        &self,
        untiled: &ScheduleTree,
        target: &ScheduleTree,
    ) -> Result<Option<Vec<String>>> {
        let marked =
            Nest { body: without(&Nest::from_tree(&self.model, target)?.body, &runs_once) };
        let is_pack = |node: &Node| matches!(node, Node::Pack(..));
        let plain = Nest { body: without(&marked.body, &is_pack) };
        let beginnings = [None, Some(schedule_step(&self.model, untiled)?)];
        let derived = beginnings.into_iter().find_map(|first| {
            let start = self.after_lines(first.as_slice())?;
            let lines = derive(&start, &plain)?;
            Some((start.after_lines(&lines)?, first.into_iter().chain(lines).collect()))
        });
        let whole = vec![schedule_step(&self.model, &plain.to_tree()?)?];
        let Some((stage, mut lines)) = derived.or_else(|| Some((self.after_lines(&whole)?, whole)))
        else {
            return Ok(None);
        };
        lines.extend(stage.marks(&marked)?);
        Ok(Some(lines))
    }

    fn after_lines(&self, lines: &[String]) -> Option<Stage> {
        lines.iter().try_fold(self.clone(), |stage, line| stage.apply(line).ok())
    }

    /// Steps for what the target has beyond this stage's order. One that is refused would have no
    /// effect in the target either: its loop runs once, or its copy is left out.
    fn marks(mut self, target: &Nest) -> Result<Vec<String>> {
        let mut lines = Vec::new();
        for path in target.loops() {
            let member = target.member(&path);
            let execution = match member.execution {
                Execution::Sequential => None,
                // The `vectorize` step asks for independent iterations.
                Execution::Vector { lanes } if member.reads_ahead => {
                    Some(("vectorize", format!(" by {lanes} lockstep")))
                }
                Execution::Vector { lanes } => Some(("vectorize", format!(" by {lanes}"))),
                Execution::Threads => Some(("parallelize", String::new())),
                Execution::Unrolled { times } => Some(("unroll", format!(" by {times}"))),
            };
            let axis = member.register_axis.map(|axis| match axis {
                RegisterAxis::Unrolled => ("registers", " unrolled".to_owned()),
                RegisterAxis::Lanes => ("registers", " lanes".to_owned()),
            });
            for (step, rest) in execution.into_iter().chain(axis) {
                if let Some(name) = self.counterpart(target, &path)? {
                    self.try_line(format!("{step} {name}{rest}"), &mut lines);
                }
            }
        }
        for (path, reads) in packs(&target.body, &[]) {
            let around = target.loops_around(&path).pop();
            let name =
                around.map(|around| self.counterpart(target, &around)).transpose()?.flatten();
            let place = name.map_or(String::new(), |name| format!(" in {name}"));
            let is_alone = statements(target.body_of(parent(&path).0)).len() == 1;
            // Each step puts its copy before those of the earlier ones.
            for (element, readers) in elements(&self.model.clone(), reads).into_iter().rev() {
                let readers =
                    if is_alone { String::new() } else { format!(" for {}", readers.join(" ")) };
                self.try_line(format!("pack {element}{place}{readers}"), &mut lines);
            }
        }
        Ok(lines)
    }

    fn try_line(&mut self, line: String, lines: &mut Vec<String>) {
        if let Ok(after) = self.apply(&line) {
            *self = after;
            lines.push(line);
        }
    }

    /// The name of the loop that runs the same instances with the same values as one of the target.
    fn counterpart(&self, target: &Nest, path: &Path) -> Result<Option<String>> {
        let (theirs, wanted) = (target.member(path), filter(target.body_of(path))?);
        'loops: for ours in self.nest.loops() {
            let (member, found) = (self.nest.member(&ours), filter(self.nest.body_of(&ours))?);
            if !found.keys().eq(wanted.keys()) {
                continue;
            }
            for (&id, subset) in &wanted {
                let instances = self.instances(id, subset.as_ref())?;
                let agreeing =
                    instances.constrain(&Constraint::equal(&member.of(id), &theirs.of(id)));
                if !agreeing.is_equal(&instances)?
                    || !instances.is_equal(&self.instances(id, found[&id].as_ref())?)?
                {
                    continue 'loops;
                }
            }
            return Ok(Some(self.nest.name_of(&self.model, &ours)));
        }
        Ok(None)
    }
}

fn runs_once(node: &Node) -> bool {
    node.member().is_some_and(|member| {
        let first = member.schedule.values().next();
        member.schedule.values().all(|row| row.as_constant().is_some() && Some(row) == first)
    })
}

/// With the bodies of some nodes in their place.
fn without(body: &[Node], is_dropped: &dyn Fn(&Node) -> bool) -> Vec<Node> {
    let keep = |node: &Node| {
        let inner = without(node.body(), is_dropped);
        if is_dropped(node) { inner } else { vec![node.around(inner)] }
    };
    body.iter().flat_map(keep).collect()
}

fn packs<'a>(body: &'a [Node], path: &[usize]) -> Vec<(Path, &'a [AccessId])> {
    let mut found = Vec::new();
    for (position, node) in body.iter().enumerate() {
        let path = child(path, position);
        found.extend(packs(node.body(), &path));
        if let Node::Pack(reads, _) = node {
            found.push((path, reads.as_slice()));
        }
    }
    found
}

/// Each different `B[k][j]` among the reads, with the statements that make it.
fn elements<'a>(model: &'a Model, reads: &[AccessId]) -> Vec<(String, Vec<&'a str>)> {
    let mut elements: Vec<(String, Vec<&str>)> = Vec::new();
    for &read in reads {
        let statement = &model[read.statement];
        let subscripts = model[read].subscripts.iter().flatten();
        let subscripts =
            subscripts.map(|subscript| format!("[{}]", subscript.to_text(statement.tuple())));
        let element = model[model[read].array].name.clone() + &subscripts.collect::<String>();
        match elements.iter_mut().find(|(known, _)| *known == element) {
            Some((_, statements)) if statements.contains(&statement.name()) => {}
            Some((_, statements)) => statements.push(statement.name()),
            None => elements.push((element, vec![statement.name()])),
        }
    }
    elements
}

fn schedule_step(model: &Model, tree: &ScheduleTree) -> Result<String> {
    let placements = tree.placements(model)?;
    let mut text = "schedule {\n".to_owned();
    for placement in &placements {
        let (id, tuple) = (placement.statement, model[placement.statement].tuple());
        let time: Vec<String> =
            placement.time.iter().map(|entry: &Aff| entry.to_text(tuple)).collect();
        text += &format!("  {tuple} -> [{}]", time.join(", "));
        if placements.iter().filter(|other| other.statement == id).count() > 1 {
            let parts = placement.instances.gist(&model[id].domain)?.disjuncts()?;
            let conjunction = |part: &BasicSet| {
                let constraints = part.constraints().into_iter().map(|constraint| {
                    let relation = if constraint.is_equality { "=" } else { ">=" };
                    format!("{} {relation} 0", constraint.expression.to_text(tuple))
                });
                Some(constraints.collect::<Vec<_>>().join(" and "))
                    .filter(|all| !all.is_empty())
                    .unwrap_or("true".into())
            };
            let alternatives: Vec<String> = parts.iter().map(conjunction).collect();
            text += &format!(
                " : {}",
                if parts.is_empty() { "false".into() } else { alternatives.join(" or ") }
            );
        }
        text += ";\n";
    }
    Ok(text + "}")
}
