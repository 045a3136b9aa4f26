//! A function cut down to one SCoP, for pricing that alone.

use scoplab_ir::{Call, Program, Statement, StatementKind};

use crate::Scop;
use crate::function::syntax::child_blocks_mut;

impl Scop {
    /// The program without the other loops of this function, which no longer means the same. All
    /// statements keep their positions.
    pub fn isolated_in(&self, program: &Program) -> Program {
        let mut isolated = program.clone();
        if let Some(body) = &mut isolated.functions[self.function].body {
            clear_beside(&mut body.statements, &self.site.path, &self.site.statements);
        }
        isolated
    }
}

fn clear_beside(block: &mut [Statement], path: &[(usize, usize)], own: &std::ops::Range<usize>) {
    for (position, statement) in block.iter_mut().enumerate() {
        match path {
            [] if own.contains(&position) => {}
            [(outer, child), rest @ ..] if *outer == position => {
                for (index, inner) in child_blocks_mut(statement).into_iter().enumerate() {
                    match index == *child {
                        true => clear_beside(inner, rest, own),
                        false => inner.iter_mut().for_each(clear),
                    }
                }
            }
            _ => clear(statement),
        }
    }
}

fn clear(statement: &mut Statement) {
    match statement.kind {
        // A function that gives no value is likely to hold loops.
        StatementKind::Loop(_) | StatementKind::Call(Call { result: None, .. }) => {
            statement.kind = StatementKind::Block(None, Vec::new())
        }
        _ => child_blocks_mut(statement).into_iter().flatten().for_each(clear),
    }
}
