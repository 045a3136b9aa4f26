//! Packed copies (Goto and van de Geijn).
//!
//! The buffer has one dimension for each inner induction variable that the read depends on, so the
//! loops inside walk through it in order whatever the array's own layout is.

use std::collections::BTreeSet;
use std::rc::Rc;

use scoplab_lean::LeanSort;
use scoplab_presburger::{Aff, Constraint, Result, Set, Tuple};

use super::conflict::{meetings, touches};
use super::facts::{Facts, inequalities, negated, pulled_back, set_of, shadow_of};
use super::piece::{Piece, Step, Style, disjoint_parts, restrict_all};
use super::window::{Value, Window, sliding_window};
use super::{Generator, Position, Purpose, with_local};
use crate::ast::{Location, Node, Storage};
use crate::model::AccessId;
use crate::tree::Execution;

/// A larger copy would not stay in the cache.
const MOST_BYTES: i64 = 1 << 20;

impl Generator<'_> {
    pub(super) fn packed(
        &mut self,
        pieces: Vec<Piece>,
        reads: &[AccessId],
        at: Position,
        facts: &Facts,
    ) -> Result<Vec<Node>> {
        let sources = self.sources(&pieces, reads);
        let writes = self.overwrites(&pieces, reads, &sources, at, facts)?;
        let Some(writes) = writes else { return self.walk(pieces, at, facts) };
        if writes.is_empty() {
            return self.with_copies(pieces, reads, &sources, at, facts);
        }
        // In a factorization, the first or last iterations of the next loop write what the rest
        // read.
        let Some(writing) = separating_bound(&pieces, &writes, at, facts)? else {
            return self.walk(pieces, at, facts);
        };
        let plain = restrict_all(&pieces, std::slice::from_ref(&writing), facts)?;
        let clean = restrict_all(&pieces, &[negated(&writing)], facts)?;
        let mut parts =
            [self.walk(plain, at, facts)?, self.with_copies(clean, reads, &sources, at, facts)?];
        if writing.expression.dimension_coefficient(at.depth).is_positive() {
            parts.reverse();
        }
        Ok(parts.concat())
    }

    /// The different locations of the reads.
    fn sources(&self, pieces: &[Piece], reads: &[AccessId]) -> Vec<Location> {
        let all = pieces.iter().flat_map(|piece| self.read_by(piece, reads));
        let mut sources: Vec<Location> = all.cloned().collect();
        sources.lean_sort();
        sources.dedup();
        sources
    }

    /// The locations of those reads that every point of the piece makes.
    fn read_by<'a>(&self, piece: &'a Piece, reads: &[AccessId]) -> Vec<&'a Location> {
        let is_wanted = |id: AccessId| reads.contains(&id) && !self.model[id].conditional;
        let wanted = touches(self.model, &piece.action).into_iter();
        let wanted = wanted.filter(|touch| !touch.is_write && touch.access.is_some_and(is_wanted));
        wanted.filter_map(|touch| touch.location).collect()
    }

    /// For each write that can hit an element to be packed, the values of the induction variables
    /// up to the next loop's at which it does; `None` if a write cannot be located.
    fn overwrites(
        &self,
        pieces: &[Piece],
        reads: &[AccessId],
        sources: &[Location],
        at: Position,
        facts: &Facts,
    ) -> Result<Option<Vec<Vec<Constraint>>>> {
        let mut found = Vec::new();
        for writer in pieces {
            for write in touches(self.model, &writer.action) {
                if !write.is_write || sources.iter().all(|read| read.storage != write.storage) {
                    continue;
                }
                let Some(written) = write.location else { return Ok(None) };
                for reader in pieces {
                    let elements = self.read_by(reader, reads).into_iter();
                    for read in elements.filter(|read| read.storage == write.storage) {
                        let pairs = meetings((writer, written), (reader, read), at.depth, facts);
                        if !pairs.is_impossible()? {
                            let inner =
                                at.depth + 1..(writer.depth() + reader.depth()).max(at.depth + 1);
                            found.push(shadow_of(pairs.constraints(), inner)?);
                        }
                    }
                }
            }
        }
        Ok(Some(found))
    }

    /// Copies the sources, none of which the pieces overwrite, and then runs the pieces.
    fn with_copies(
        &mut self,
        mut pieces: Vec<Piece>,
        reads: &[AccessId],
        sources: &[Location],
        at: Position,
        facts: &Facts,
    ) -> Result<Vec<Node>> {
        let (mut buffers, mut nodes) = (Vec::new(), Vec::new());
        for source in sources {
            let is_reader = |piece: &&Piece| self.read_by(piece, reads).contains(&source);
            let readers: Vec<Piece> = pieces.iter().filter(is_reader).cloned().collect();
            let Some(layout) = Layout::of(source, reads, &readers, at.depth, facts)? else {
                continue;
            };
            let array = match source.storage {
                Storage::Array(array) => array,
                Storage::Buffer(buffer) => self.loops.buffers[buffer.0].array,
            };
            if layout.elements() > MOST_BYTES / i64::from(self.model[array].element.bytes) {
                continue;
            }
            let extents = layout.windows.iter().map(|window| window.size.clone()).collect();
            let buffer =
                self.new_buffer(format!("{}_packed", self.model[array].name), array, extents);
            let copy =
                Location { storage: Storage::Buffer(buffer), subscripts: layout.subscripts() };
            nodes.extend(self.copy_loops(
                source,
                &copy,
                &layout.inductions,
                &readers,
                at,
                facts,
            )?);
            let model = self.model;
            let mut moved = BTreeSet::new();
            for piece in &mut pieces {
                piece.redirect(|id, location| {
                    if location == source && reads.contains(&id) && !model[id].conditional {
                        *location = copy.clone();
                        moved.insert(id);
                    }
                });
            }
            self.loops.buffers[buffer.0].reads = Vec::from_iter(moved);
            if let [read] = self.loops.buffers[buffer.0].reads[..]
                && model[read].is_scaled
                && matches!(self.purpose, Purpose::MachineCode | Purpose::C)
                && matches!(source.storage, Storage::Array(_))
            {
                self.loops.buffers[buffer.0].scaled_as = Some(read);
                for node in pieces.iter_mut().flat_map(|piece| Rc::make_mut(&mut piece.action)) {
                    if let Node::Instance(instance) = node
                        && instance.statement == read.statement
                        && instance.locations[read.position].as_ref() == Some(&copy)
                    {
                        instance.prescaled.push(read.position);
                    }
                }
            }
            buffers.push(buffer);
            self.loops.packed.insert(array);
        }
        nodes.extend(self.walk(pieces, at, facts)?);
        Ok(buffers.into_iter().rev().fold(nodes, |nodes, buffer| with_local(buffer, nodes)))
    }

    /// Loops over exactly the values of the induction variables at which some reader reads.
    fn copy_loops(
        &mut self,
        from: &Location,
        to: &Location,
        inductions: &[usize],
        readers: &[Piece],
        at: Position,
        facts: &Facts,
    ) -> Result<Vec<Node>> {
        let width = at.depth + inductions.len();
        let deepest = readers.iter().map(Piece::depth).max().unwrap_or(width);
        let place = |d: usize| match inductions.iter().position(|&kept| kept == d) {
            Some(position) => at.depth + position,
            None if d < at.depth => d,
            None => width + d - at.depth,
        };
        let moved: Vec<Aff> = (0..deepest).map(|d| Aff::dimension(place(d))).collect();
        let mut elements = Set::empty(Tuple::anonymous(width));
        for reader in readers {
            let all = width + deepest - at.depth;
            let points = set_of(&pulled_back(reader.exact(), &moved), all).to_relation();
            elements = elements.union(&points.project_out(width..all))?;
        }
        let mut copy = Node::Copy { from: from.clone(), to: to.clone() };
        copy.map_affs(&|aff| aff.pullback(&moved));
        let styles: Vec<&Style> = readers[0].styles().collect();
        let mut steps = readers[0].steps[..at.step].to_vec();
        steps.extend(inductions.iter().map(|&induction| {
            let Style { name, description, tile_size, execution, .. } = styles[induction].clone();
            let is_vector = matches!(execution, Execution::Vector { .. });
            let execution = if is_vector { execution } else { Execution::Sequential };
            let description = format!("packing: {description}");
            Step::Loop(Style { name, description, tile_size, execution, ..Style::default() })
        }));
        let (action, mut pieces) = (Rc::new(vec![copy]), Vec::new());
        let is_vector =
            |step: &Step| matches!(step, Step::Loop(it) if it.execution != Execution::Sequential);
        let scalar = steps.iter().enumerate().map(|(position, step)| match step {
            Step::Loop(style) if position >= at.step => {
                Step::Loop(Style { execution: Execution::Sequential, ..style.clone() })
            }
            _ => step.clone(),
        });
        let (scalar, steps) = (Rc::new(Vec::from_iter(scalar)), Rc::new(steps));
        for part in disjoint_parts(&elements)? {
            let parts = match full_and_partial(&part, width - 1).filter(|_| {
                self.purpose == Purpose::MachineCode && steps.last().is_some_and(is_vector)
            }) {
                Some([full, partial]) => vec![(full, &steps), (partial, &scalar)],
                None => vec![(part, &steps)],
            };
            for (part, steps) in parts {
                if !facts.with(&part).is_impossible()? {
                    pieces.push(self.maker.piece(steps.clone(), &part, action.clone())?);
                }
            }
        }
        self.walk(pieces, at, facts)
    }
}

/// Sets apart the strips that fill the loop `last`, which then has a constant length.
fn full_and_partial(part: &[Constraint], last: usize) -> Option<[Vec<Constraint>; 2]> {
    let is_upper =
        |it: &&Constraint| !it.is_equality && it.expression.dimension_coefficient(last) == -1;
    let is_of_strip = |upper: &&Constraint| {
        upper.expression.dimension_terms().any(|(d, _)| d + 2 >= last && d < last)
            && part
                .iter()
                .any(|lower| (&lower.expression + &upper.expression).as_constant().is_some())
    };
    let own = part.iter().filter(is_upper).find(is_of_strip)?;
    let other = part.iter().filter(is_upper).find(|it| !it.expression.parameters().is_empty())?;
    let is_full = Constraint::non_negative(&other.expression - &own.expression);
    let replaced = |old: &Constraint, new: Constraint| {
        part.iter().filter(|it| *it != old).cloned().chain([new]).collect()
    };
    Some([replaced(other, is_full.clone()), replaced(own, negated(&is_full))])
}

/// A constraint on the induction variables up to the next loop's that holds of all the writes, but
/// not of all the pieces.
fn separating_bound(
    pieces: &[Piece],
    writes: &[Vec<Constraint>],
    at: Position,
    facts: &Facts,
) -> Result<Option<Constraint>> {
    if !matches!(pieces[0].steps.get(at.step), Some(Step::Loop(_))) {
        return Ok(None);
    }
    let writes: Vec<Facts> = writes.iter().map(|write| Facts::new(write.iter().cloned())).collect();
    let mut candidates: Vec<Constraint> =
        writes.iter().flat_map(|write| inequalities(write.constraints())).collect();
    candidates.retain(|bound| {
        bound.expression.involves_dimension(at.depth) && !bound.expression.has_floors()
    });
    // A bound without parameters cuts off a tile's worth of iterations, not a share of the problem.
    candidates.lean_sort_by_key(|bound| (bound.expression.parameters().len(), bound.clone()));
    candidates.dedup();
    'candidates: for candidate in candidates {
        for write in &writes {
            if !write.implies(&candidate)? {
                continue 'candidates;
            }
        }
        if has_many_iterations(pieces, &negated(&candidate), at.depth, facts)? {
            return Ok(Some(candidate));
        }
    }
    Ok(None)
}

/// Whether enough iterations of the loop can lie beyond a bound to pay for a copy.
fn has_many_iterations(
    pieces: &[Piece],
    bound: &Constraint,
    induction: usize,
    facts: &Facts,
) -> Result<bool> {
    const ITERATIONS: i64 = 8;
    let distance = bound.expression.dimension_coefficient(induction).abs() * ITERATIONS;
    let far = Constraint::non_negative(&bound.expression - distance);
    Ok(!restrict_all(pieces, &[far], facts)?.is_empty())
}

/// The induction variables that index a buffer, and the values that each takes.
struct Layout {
    inductions: Vec<usize>,
    windows: Vec<Window>,
}

impl Layout {
    fn of(
        source: &Location,
        packed: &[AccessId],
        readers: &[Piece],
        depth: usize,
        facts: &Facts,
    ) -> Result<Option<Layout>> {
        let Some(first) = readers.first() else { return Ok(None) };
        let varies = |d: usize| source.subscripts.iter().any(|aff| aff.involves_dimension(d));
        let mut inductions: Vec<usize> = (depth..first.depth()).filter(|&d| varies(d)).collect();
        for step in first.steps.iter() {
            if let Step::RegisterTile(strips) = step {
                let strips =
                    strips.iter().filter(|strip| strip.tile >= depth && varies(strip.point));
                inductions.extend(strips.map(|strip| strip.tile));
            }
        }
        inductions.lean_sort();
        inductions.dedup();
        // Inside a strip of rows, a copy keeps its rows, and is made in whole vectors.
        let is_strip = |step: &Step| matches!(step, Step::RegisterTile(_));
        if first
            .steps
            .iter()
            .take_while(|it| !matches!(it, Step::Pack(reads) if reads == packed))
            .any(is_strip)
        {
            let along_row =
                |d: &usize| source.subscripts.last().is_some_and(|it| it.involves_dimension(*d));
            inductions.lean_sort_by_key(along_row);
        }
        let mut outer: Vec<usize> = (0..depth).collect();
        let mut windows = Vec::new();
        for &induction in &inductions {
            let values: Vec<Value> =
                readers.iter().map(|p| (p, Aff::dimension(induction))).collect();
            let Some(window) = sliding_window(&values, &outer, facts)? else { return Ok(None) };
            windows.push(window);
            outer.push(induction);
        }
        Ok((!inductions.is_empty()).then_some(Layout { inductions, windows }))
    }

    fn elements(&self) -> i64 {
        let sizes = self.windows.iter().map(|window| window.size.as_constant().unwrap_or(i64::MAX));
        sizes.fold(1, i64::saturating_mul)
    }

    fn subscripts(&self) -> Vec<Aff> {
        let indexed = self.inductions.iter().zip(&self.windows);
        indexed.map(|(&induction, window)| Aff::dimension(induction) - &window.first).collect()
    }
}
