//! Differences and inclusions.
//!
//! What is outside `c1 and c2 and ...` is `not c1`, or `c1 and not c2`, and so on: disjoint pieces.
//! Only constraints on divisions can be negated, so the subtrahend must have no existentials.

use std::slice;

use super::redundancy::by_complexity;
use super::{Conjunction, Images};
use crate::memo::{Operation, remembered};
use crate::row::Row;
use crate::{Result, budget};

impl Conjunction {
    /// Disjoint pieces that have integer points, or None if the two do not meet.
    pub fn subtract(&self, other: &Conjunction) -> Result<Option<Vec<Conjunction>>> {
        let mut inside = self.clone();
        let theirs = inside.import(other, Images::identity(self.visible));
        let mut tableau = inside.tableau()?;
        let mut cuts: Vec<Row> = Vec::new();
        for row in theirs.half_spaces() {
            if !tableau.implies(&row)? {
                cuts.push(row);
            }
        }
        let mut both = tableau.clone();
        let slacks = cuts.iter().map(|row| both.add_inequality(row)).collect::<Result<Vec<_>>>()?;
        if !both.has_integer_point()? {
            return Ok(None);
        }
        let mut is_needed = vec![true; cuts.len()];
        for index in by_complexity(&cuts).into_iter().filter(|_| cuts.len() > 1) {
            is_needed[index] = !both.drop_if_redundant(slacks[index])?;
        }
        let mut pieces = Vec::new();
        for (cut, _) in cuts.into_iter().zip(is_needed).filter(|(_, is_needed)| *is_needed) {
            let outside = cut.complement();
            if tableau.admits(&outside)? {
                let mut piece = inside.clone();
                piece.system.inequalities.push(outside);
                pieces.push(piece.normalized());
                tableau.add_inequality(&cut)?;
                inside.system.inequalities.push(cut);
            }
        }
        Ok(Some(pieces))
    }

    /// Disjoint pieces that make up what is in none of the others.
    pub fn subtract_all(&self, others: &[Conjunction]) -> Result<Vec<Conjunction>> {
        remembered(Operation::Subtract, [slice::from_ref(self), others], &|| {
            self.subtract_each(others)
        })
    }

    fn subtract_each(&self, others: &[Conjunction]) -> Result<Vec<Conjunction>> {
        let mut rest = vec![self.clone()];
        for other in others {
            for piece in std::mem::take(&mut rest) {
                budget::spend_on_disjunct(rest.len())?;
                match piece.subtract(other)? {
                    Some(pieces) => rest.extend(pieces),
                    None => rest.push(piece),
                }
            }
        }
        Ok(rest)
    }

    /// Searches depth first for a point outside all the others.
    pub fn is_covered_by(&self, others: &[Conjunction]) -> Result<bool> {
        if others.contains(self) {
            return Ok(true);
        }
        let mut open = vec![(self.clone(), others)];
        while let Some((piece, others)) = open.pop() {
            match others {
                [] if piece.is_empty()? => {}
                [last] if piece.is_subset(last)? => {}
                [] | [_] => return Ok(false),
                [next, rest @ ..] => match piece.subtract(next)? {
                    Some(pieces) => open.extend(pieces.into_iter().map(|piece| (piece, rest))),
                    None => open.push((piece, rest)),
                },
            }
        }
        Ok(true)
    }

    pub fn is_subset(&self, other: &Conjunction) -> Result<bool> {
        let mut frame = self.clone();
        let theirs = frame.import(other, Images::identity(self.visible));
        let mut tableau = frame.tableau()?;
        for row in theirs.half_spaces() {
            if !tableau.implies(&row)? && tableau.admits(&row.complement())? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
