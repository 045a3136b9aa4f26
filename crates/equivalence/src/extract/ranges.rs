//! Work on runs of elements: `memset`, `memcpy`, whole records, and loops over all of a matrix.
//!
//! A loop of `n * m` iterations has two models. Where its arrays have no rows, the product is one
//! more parameter. Where they do, it is a nest of two loops, with the rows' length inside.

use std::collections::btree_map::Entry;

use scoplab_interpreter::inputs::leaves;
use scoplab_ir::{CompareOp, Type};
use scoplab_lean::LeanSort;
use scoplab_presburger::{Aff, Name, Set};

use super::expressions::{Pointer, shifted};
use super::integers::map;
use super::{Extractor, Outcome, State, Stop};
use crate::Place;
use crate::interface::innermost;
use crate::model::{Address, Block, BlockId, Index, Item, NodeId, Region, Scalar};
use crate::polynomial::Polynomial;
use crate::sets::{everywhere, is_within, lift, meet, non_negative};

/// A record of more scalars is not copied.
const MOST_LEAVES: u64 = 64;

/// A loop whose trip count is a product.
pub struct FlatLoop {
    pub place: Place,
    /// Its outermost dimension.
    pub block: BlockId,
}

/// What a run of elements is filled with.
pub enum Source<'a> {
    Zero,
    Value(NodeId),
    Copy(&'a Pointer),
}

impl Extractor<'_> {
    /// Enters a new loop in the current block. Its dimension has no bounds yet.
    pub(super) fn open_block(&mut self) -> BlockId {
        let (outer, depth) = (self.block(), self.depth() + 1);
        let parent = Some((outer, self.model.blocks[outer].items.len()));
        let block = self.model.blocks.push(Block { parent, depth, items: Vec::new() });
        self.model.blocks[outer].items.push(Item::Loop(block));
        let (domain, parent) = (lift(self.domain(), depth), Some(self.state.region));
        self.state.region = self.model.regions.push(Region { domain, parent, block });
        self.known.clear();
        block
    }

    pub(super) fn restrict(&mut self, set: &Set) -> Outcome {
        let domain = meet(self.domain(), set)?.coalesce()?;
        self.state.is_dead |= domain.is_plainly_empty();
        self.state.region = self.subregion(domain);
        Ok(())
    }

    pub(super) fn close_block(&mut self, outside: State) {
        self.state = outside;
        self.known.clear();
    }

    /// The lengths of a nest that does so many iterations, if one loop will not do.
    pub(super) fn nest_for(
        &mut self,
        count: &Index,
        place: Place,
    ) -> Outcome<Option<Vec<Polynomial>>> {
        let [(_, count)] = &count[..] else { return Ok(None) };
        let count = self.model.symbols.with_constants(count);
        let hint = self.hints.strides.get(&place).cloned();
        if hint.is_none() && self.model.symbols.affine(&count)?.is_some() || !count.is_symbolic() {
            return Ok(None);
        }
        let Some((factor, mut lengths)) = count.factors().filter(|it| it.0.is_positive()) else {
            return Ok(None);
        };
        self.require_sizes(&count.symbols())?;
        // Inner lengths are in more strides than outer ones.
        let uses = |length: &Polynomial| {
            hint.iter().flatten().filter(|&symbol| length.symbols().contains(symbol)).count()
        };
        lengths.lean_sort_by_key(uses);
        for length in &lengths {
            let positive = self.model.symbols.non_negative(length)?;
            if !positive.map_or(Ok(false), |set| is_within(self.domain(), &set))? {
                return Ok(None);
            }
        }
        let Some(last) = lengths.last_mut() else { return Ok(None) };
        *last = last.scaled(factor);
        Ok(Some(lengths))
    }

    /// Enters a loop for each length, and gives the number of the iteration.
    pub(super) fn open_nest(&mut self, lengths: &[Polynomial], place: Place) -> Outcome<Index> {
        let mut count = Polynomial::default();
        for (level, length) in lengths.iter().enumerate() {
            let own = self.open_counted(&everywhere(length.clone()))?;
            count = count.times(length).plus(&own);
            if level == 0 {
                self.flat_loops.push(FlatLoop { place, block: self.block() });
            }
        }
        Ok(everywhere(count))
    }

    fn open_counted(&mut self, count: &Index) -> Outcome<Polynomial> {
        let own = Aff::dimension(self.depth());
        self.open_block();
        self.restrict(&non_negative(own.clone()))?;
        let own = Polynomial::from(own);
        match self.holds(CompareOp::Less, &everywhere(own.clone()), count)? {
            Some(set) => self.restrict(&set)?,
            None => return self.unsupported("the length of this block is not affine"),
        }
        Ok(own)
    }

    /// Asks for a nest in place of a flat loop whose induction variable is divided by a length.
    pub(super) fn split_flat_loop(
        &mut self,
        dividend: &Polynomial,
        divisor: &Polynomial,
    ) -> Outcome {
        let Some(&block) = self.model.nest(self.block()).get(dividend.depth()) else {
            return Ok(());
        };
        for flat in self.flat_loops.iter().filter(|flat| flat.block == block) {
            if let Entry::Vacant(hint) = self.hints.strides.entry(flat.place) {
                hint.insert(divisor.symbols());
                return Err(Stop::Restart);
            }
        }
        Ok(())
    }

    /// Asks for a nest in place of each flat loop whose arrays have rows elsewhere.
    pub(super) fn learn_strides(&mut self) -> Outcome {
        let model = &self.model;
        let accesses = || model.live.iter().map(|&id| &model.accesses[id]);
        let nests: Vec<_> =
            accesses().map(|it| model.nest(model.regions[it.region].block)).collect();
        let is_flat = |nest: &[BlockId]| self.flat_loops.iter().any(|it| nest.contains(&it.block));
        let before = self.hints.strides.len();
        for flat in &self.flat_loops {
            let inside = accesses().zip(&nests).filter(|(_, nest)| nest.contains(&flat.block));
            let arrays: Vec<_> = inside.map(|(access, _)| access.address.array).collect();
            let others = accesses().zip(&nests).filter(|it| !is_flat(it.1)).map(|it| &it.0.address);
            let strides =
                others.filter(|it| arrays.contains(&it.array)).flat_map(|it| it.offset.strides());
            let symbols: Vec<Name> = strides
                .flat_map(|it| model.symbols.with_constants(&it).leading_term().symbols())
                .collect();
            if !symbols.is_empty() {
                self.hints.strides.entry(flat.place).or_insert(symbols);
            }
        }
        if self.hints.strides.len() > before { Err(Stop::Restart) } else { Ok(()) }
    }

    /// Fills so many objects of a type that is not an array.
    pub(super) fn fill(
        &mut self,
        target: &Pointer,
        source: &Source,
        ty: &Type,
        count: &Index,
    ) -> Outcome {
        let (outside, place) = (self.state.clone(), self.place());
        let number = match self.nest_for(count, place)? {
            Some(lengths) => self.open_nest(&lengths, place)?,
            None => {
                let own = self.open_counted(count)?;
                if count.iter().any(|(_, count)| count.degree() > 1) {
                    self.flat_loops.push(FlatLoop { place, block: self.block() });
                }
                everywhere(own)
            }
        };
        if !self.state.is_dead {
            let bytes = number[0].1.scaled(ty.size(&self.program().records).0);
            let moved =
                if let Source::Copy(from) = source { shifted(from, &bytes) } else { vec![] };
            let source = match source {
                Source::Copy(_) => &Source::Copy(&moved),
                other => other,
            };
            self.fill_one(&shifted(target, &bytes), source, ty)?;
        }
        self.close_block(outside);
        Ok(())
    }

    fn fill_one(&mut self, target: &Pointer, source: &Source, ty: &Type) -> Outcome {
        let records = &self.program().records;
        if ty.size(records).0 > 8 * MOST_LEAVES || has_union(ty, records) {
            return self.unsupported("a union or a large record is copied");
        }
        let mut stores = Vec::new();
        for (offset, leaf) in leaves(ty, records) {
            if leaf.is_pointer() {
                return self.unsupported("a pointer is kept in memory");
            }
            let (offset, ty) = (Polynomial::constant(offset), Scalar::of(&leaf));
            let node = match source {
                Source::Zero => self.zero(ty),
                Source::Value(node) => *node,
                Source::Copy(from) => self.load_scalar(&shifted(from, &offset), ty)?,
            };
            stores.push((shifted(target, &offset), ty, node));
        }
        stores.iter().try_for_each(|(target, ty, node)| self.store_scalar(target, *ty, *node))
    }

    /// Copies an object, or fills it with zeros.
    pub(super) fn copy_object(
        &mut self,
        target: &Pointer,
        from: Option<&Pointer>,
        ty: &Type,
    ) -> Outcome {
        let source = from.map_or(Source::Zero, Source::Copy);
        let element = innermost(ty);
        if element == ty {
            return self.fill_one(target, &source, ty);
        }
        let Some(bytes) = self.size_of(ty)? else {
            return self.unsupported("the length of this array depends on data");
        };
        let size = element.size(&self.program().records).0.max(1).into();
        self.fill(target, &source, element, &map(&bytes, |bytes| bytes.over(&size)))
    }

    /// Copies through a buffer, since the runs may overlap.
    pub(super) fn move_run(
        &mut self,
        target: &Pointer,
        from: &Pointer,
        ty: &Type,
        count: &Index,
    ) -> Outcome {
        let buffer = everywhere(Some(Address::start(self.private_array("buffer", None, false))));
        self.fill(&buffer, &Source::Copy(from), ty, count)?;
        self.fill(target, &Source::Copy(&buffer), ty, count)
    }
}

fn has_union(ty: &Type, records: &scoplab_ir::Records) -> bool {
    let Type::Record(id) = innermost(ty) else { return false };
    records[*id].is_union || records[*id].fields.iter().any(|field| has_union(&field.ty, records))
}
