//! The normal form of an address. It adds up terms from the outermost loop to the innermost, so
//! that each partial sum leaves the loops in which it is invariant.

use super::Builder;
use crate::low::{Opcode, Polynomial, Scalar, Value};

impl Builder {
    pub fn evaluate_polynomial(&mut self, sum: &Polynomial) -> Value {
        let Some(innermost) = sum.atoms().max_by_key(|&atom| self.rank(atom)) else {
            return self.long(sum.as_constant().unwrap_or(0));
        };
        let (factor, rest) = sum.divided_by(innermost);
        let rest = self.evaluate_polynomial(&rest);
        let (opcode, factor) = match factor.as_constant() {
            Some(constant) if constant < 0 && constant > i64::MIN => {
                (Opcode::Subtract, self.long(-constant))
            }
            _ => (Opcode::Add, self.evaluate_polynomial(&factor)),
        };
        let innermost = self.convert(innermost, Scalar::I64);
        let term = self.binary(Opcode::Multiply, innermost, factor);
        self.binary(opcode, rest, term)
    }

    /// Orders atoms by how often they change.
    fn rank(&self, atom: Value) -> (u32, bool, Value) {
        (self.loop_depth(atom), self.body.constant(atom).is_none(), atom)
    }
}
