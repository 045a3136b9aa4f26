//! C text as a tree, so that it can be made smaller piece by piece.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Class {
    Expression,
    Statement,
    /// Any number of statements, one a line.
    Sequence,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    class: Class,
    /// Each `$` stands for the next child.
    template: String,
    children: Vec<Node>,
}

impl Node {
    pub fn expression(template: impl Into<String>, children: impl Into<Vec<Node>>) -> Node {
        Node { class: Class::Expression, template: template.into(), children: children.into() }
    }

    pub fn text(text: impl Into<String>) -> Node {
        Node::expression(text, [])
    }

    pub fn statement(template: impl Into<String>, children: impl Into<Vec<Node>>) -> Node {
        Node { class: Class::Statement, ..Node::expression(template, children) }
    }

    pub fn sequence(children: Vec<Node>) -> Node {
        Node { class: Class::Sequence, template: String::new(), children }
    }

    /// Every tree that differs by one simplification, roughly the boldest first. Not all are valid C.
    pub fn simplifications(&self) -> Vec<Node> {
        let with = |position: usize, replacement: &[Node]| {
            let mut node = self.clone();
            node.children.splice(position..=position, replacement.iter().cloned());
            node
        };
        let mut simpler = Vec::new();
        let positions = 0..self.children.len();
        match self.class {
            Class::Sequence => {
                simpler.extend(positions.clone().map(|position| with(position, &[])));
                for (position, statement) in self.children.iter().enumerate() {
                    let bodies = statement.children.iter().filter(|it| it.class == Class::Sequence);
                    simpler.extend(bodies.map(|body| with(position, &body.children)));
                }
            }
            Class::Expression if self.template != "1" => {
                simpler.push(Node::text("1"));
                simpler.extend(self.children.iter().cloned());
            }
            _ => {}
        }
        for position in positions {
            let inner = self.children[position].simplifications();
            simpler.extend(inner.into_iter().map(|child| with(position, &[child])));
        }
        simpler
    }
}

impl fmt::Display for Node {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if self.class == Class::Sequence {
            let lines: String = self.children.iter().map(|child| format!("\n{child}")).collect();
            return writeln!(out, "{}", lines.replace('\n', "\n  "));
        }
        let mut children = self.children.iter();
        for piece in self.template.split('$') {
            out.write_str(piece)?;
            children.next().map_or(Ok(()), |child| child.fmt(out))?;
        }
        Ok(())
    }
}
