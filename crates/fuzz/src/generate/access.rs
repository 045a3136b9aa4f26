//! Array accesses. Every subscript lies below [`extent`](crate::kernel::extent).

use super::Generator;
use super::loops::InductionVariable;
use crate::kernel::{Array, Shape};
use crate::tree::Node;

pub fn matrix_element(array: &Array, subscripts: [&str; 2]) -> Node {
    element(array, subscripts.map(Node::text).into())
}

pub fn element(array: &Array, subscripts: Vec<Node>) -> Node {
    let (name, rank) = (array.name, array.rank as usize);
    let template = match array.shape {
        Shape::Flat(row) if rank > 1 => {
            let flat =
                (1..rank).fold("$".to_string(), |outer, _| format!("({outer}) * {row} + ($)"));
            format!("{name}[{flat}]")
        }
        Shape::Global => format!("{name}_#{}", "[$]".repeat(rank)),
        Shape::Field => format!("{name}{}.value", "[$]".repeat(rank)),
        _ => format!("{name}{}", "[$]".repeat(rank)),
    };
    Node::expression(template, subscripts)
}

impl Generator {
    pub(super) fn some_array(&mut self) -> Array {
        self.pick(&self.arrays.clone())
    }

    /// An induction variable plus a small offset.
    pub(super) fn near(&mut self, induction: &InductionVariable) -> Node {
        Node::text(match self.random.u32(..6) {
            0 | 1 => induction.name.clone(),
            2 | 3 if induction.least > 0 => {
                format!("{} - {}", induction.name, self.random.u32(1..=induction.least))
            }
            _ => format!("{} + {}", induction.name, self.pick(&[1, 1, 1, 2, 3])),
        })
    }

    fn subscript(&mut self, natural: Option<InductionVariable>, shift: f64) -> Node {
        if !self.indices.is_empty() && self.chance(0.2) {
            return Node::text(self.pick(&self.indices.clone()));
        }
        let induction = if self.wild(0.15) { self.some_induction() } else { natural };
        let Some(induction) = induction else {
            return Node::text(self.pick(&["0", "0", "1", "2", "n"]));
        };
        if !(self.wild(0.25) || self.chance(0.03)) {
            return if self.chance(shift) {
                self.near(&induction)
            } else {
                Node::text(induction.name)
            };
        }
        let (name, other) =
            (&induction.name, self.some_induction().map_or("0".into(), |it| it.name));
        Node::text(match (self.random.u8(..16), &induction.most) {
            (0..3, Some(most)) => format!("{most} - {name}"),
            (3 | 4, _) => format!("{name} + {other}"),
            (5 | 6, _) => format!("2 * {name} + {}", self.random.u8(..2)),
            (7, _) => format!("{name} / {}", self.random.u8(2..4)),
            (8, _) => format!("({name} + {}) % {}", self.random.u8(..2), self.random.u8(2..5)),
            (9, _) => format!("{name} + {}", self.size()),
            (10, _) => format!("{name} * {other} % 7"),
            (11, _) => format!("({name} >> 1) + ({other} & 1)"),
            (12, _) => return self.indirect(),
            (13, Some(most)) => format!("({name} + 1) % ({most} + {})", self.random.u8(..2)),
            (14, _) => format!("{name} + ({} & 3)", self.size()),
            _ => self.random.u8(..3).to_string(),
        })
    }

    fn indirect(&mut self) -> Node {
        let array = self.some_array();
        let template = if array.element.is_float() { "($ > 0)" } else { "($ & 7)" };
        let induction = self.inductions.last().map_or("0".into(), |it| it.name.clone());
        Node::expression(
            template,
            [element(&array, vec![Node::text(induction); array.rank as usize])],
        )
    }

    /// Mostly the innermost induction variables in their order, each shifted with probability
    /// `shift`.
    pub(super) fn access(&mut self, array: &Array, shift: f64) -> Node {
        let mut inductions = self.inductions.clone();
        if self.chance(0.2) {
            self.random.shuffle(&mut inductions);
        }
        let mut natural: Vec<_> = (0..array.rank).map(|_| inductions.pop()).collect();
        if self.chance(0.85) {
            natural.reverse();
        }
        element(
            array,
            natural.into_iter().map(|induction| self.subscript(induction, shift)).collect(),
        )
    }
}
