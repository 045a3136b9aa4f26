//! Value-based dataflow: for each instance of a load, the store that it reads from.
//!
//! The search goes backwards through the loop tree (Feautrier, 1991). Each loop has the set of
//! elements that one of its iterations writes, so finding the last iteration that writes an element
//! is a maximum in one dimension, however many statements the loop holds. That iteration stays a
//! dimension with affine constraints: as a function it would be a floor, and tiles would nest those.

use std::collections::BTreeMap;
use std::rc::Rc;

use scoplab_presburger::{Aff, BasicSet, Constraint, Result, Set};

use crate::model::{
    AccessId, ArrayId, BlockId, Constant, Item, Kind, Model, NodeId, Op, Scalar, Storage,
};
use crate::sets::{
    depth_of, dimensions, empty, gist, join, lift, meet, minus, non_negative, overlap, project,
    pull, pull_all, satisfying, tidy, universe,
};

/// A constant table of more elements is not taken apart.
const LARGEST_TABLE: u64 = 256;
const MOST_FLOORS: usize = 4;

/// Some instances of a node have the value of another node.
pub struct Source {
    /// Its dimensions are the node's, and then so many more, which those determine.
    pub set: Set,
    pub extra: usize,
    pub node: NodeId,
    /// The other node's instance.
    pub at: Vec<Aff>,
}

/// The stores in a block to elements of one type in one array. The dimensions of each set are the
/// element's subscripts and then the block's iteration.
struct Writes {
    /// By position.
    items: Vec<(usize, Item, Set)>,
    all: Set,
}

/// The elements of one type in one array.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Elements {
    array: ArrayId,
    ty: Scalar,
    rank: usize,
}

pub struct Dataflow {
    pub model: Model,
    sources: BTreeMap<NodeId, Rc<[Source]>>,
    writes: BTreeMap<(Elements, BlockId), Rc<Writes>>,
    initial: BTreeMap<Elements, NodeId>,
    /// In the subscripts of the arrays that the caller sees.
    floors: BTreeMap<BlockId, Vec<Aff>>,
}

/// Instances of a load, whose subscripts and whose place in the loop tree are functions of them.
struct Search<'a> {
    load: NodeId,
    elements: Elements,
    subscripts: &'a [Aff],
    found: &'a mut Vec<Source>,
}

impl Dataflow {
    pub fn new(model: Model) -> Dataflow {
        let mut floors: BTreeMap<BlockId, Vec<Aff>> = BTreeMap::new();
        for access in model.live.iter().map(|&id| &model.accesses[id]) {
            let own = floors.entry(model.regions[access.region].block).or_default();
            let is_shared = model.arrays[access.address.array].storage == Storage::Shared;
            let subscripts =
                access.subscripts.iter().filter(|_| is_shared).flat_map(|case| &case.1);
            for (floor, _) in subscripts.flat_map(Aff::floor_terms) {
                let floor = floor.numerator.floor_div(&floor.denominator);
                own.extend((!own.contains(&floor) && own.len() < MOST_FLOORS).then_some(floor));
            }
        }
        Dataflow {
            model,
            floors,
            sources: BTreeMap::new(),
            writes: BTreeMap::new(),
            initial: BTreeMap::new(),
        }
    }

    /// The floors in the subscripts beside a node.
    pub fn floors(&self, node: NodeId) -> Vec<Aff> {
        let own = self.floors.get(&self.model.regions[self.model.nodes[node].region].block);
        own.into_iter()
            .flatten()
            .filter(|floor| depth_of(floor) <= self.model.depth(node))
            .cloned()
            .collect()
    }

    /// `None` unless the node only passes on the values of others.
    pub fn sources(&mut self, node: NodeId) -> Result<Option<Rc<[Source]>>> {
        if let Some(known) = self.sources.get(&node) {
            return Ok(Some(known.clone()));
        }
        let sources: Rc<[Source]> = match &self.model.nodes[node].kind {
            Kind::Cases(cases) => {
                let source = |(set, node): &(Set, NodeId)| Source {
                    set: set.clone(),
                    extra: 0,
                    node: *node,
                    at: dimensions(0..self.model.depth(*node)),
                };
                cases.iter().map(source).collect()
            }
            &Kind::Load(access) => self.of_load(node, access)?.into(),
            _ => return Ok(None),
        };
        self.sources.insert(node, sources.clone());
        Ok(Some(sources))
    }

    fn of_load(&mut self, load: NodeId, id: AccessId) -> Result<Vec<Source>> {
        let access = &self.model.accesses[id];
        let region = &self.model.regions[access.region];
        let (domain, block, position) =
            (meet(&region.domain, &self.model.context)?, region.block, access.position);
        let (array, ty, mut found) = (access.address.array, access.ty, Vec::new());
        for (set, subscripts) in access.subscripts.clone() {
            let elements = Elements { array, ty, rank: subscripts.len() };
            let mut search = Search { load, elements, subscripts: &subscripts, found: &mut found };
            self.search_outwards(&mut search, meet(&domain, &set)?, block, position)?;
        }
        let mut sources: Vec<Source> = Vec::new();
        for source in found {
            match sources
                .iter_mut()
                .find(|it| (it.node, it.extra, &it.at) == (source.node, source.extra, &source.at))
            {
                Some(known) => known.set = join(&known.set, &source.set)?,
                None => sources.push(source),
            }
        }
        let is_single = sources.len() == 1 && sources[0].extra == 0;
        for source in &mut sources {
            source.set =
                if is_single { universe(0) } else { gist(&source.set.coalesce()?, &domain)? };
        }
        Ok(sources)
    }

    fn writes(&mut self, elements: Elements, block: BlockId) -> Result<Rc<Writes>> {
        if let Some(known) = self.writes.get(&(elements, block)) {
            return Ok(known.clone());
        }
        let count = elements.rank + self.model.blocks[block].depth;
        let (mut items, mut all) = (Vec::new(), empty(count));
        for (position, item) in self.model.blocks[block].items.clone().into_iter().enumerate() {
            let set = match item {
                Item::Store(store) => self.written_by(store, elements)?,
                Item::Loop(inner) => match &self.writes(elements, inner)?.all {
                    none if none.is_plainly_empty() => continue,
                    all => tidy(&project(all, count))?,
                },
            };
            if !set.is_plainly_empty() {
                all = join(&all, &set)?;
                items.push((position, item, set));
            }
        }
        let all =
            if items.len() > 1 && self.model.blocks[block].depth > 0 { tidy(&all)? } else { all };
        let writes = Rc::new(Writes { items, all });
        self.writes.insert((elements, block), writes.clone());
        Ok(writes)
    }

    fn written_by(&self, store: AccessId, elements: Elements) -> Result<Set> {
        let (store, mut all) = (&self.model.accesses[store], empty(0));
        if (store.address.array, store.ty) != (elements.array, elements.ty) {
            return Ok(all);
        }
        let domain = meet(&self.model.regions[store.region].domain, &self.model.context)?;
        let count = elements.rank + domain.dimension_count();
        let iteration = dimensions(elements.rank..count);
        for (set, subscripts) in &store.subscripts {
            let equal = |(k, aff): (usize, &Aff)| {
                Constraint::equal(&Aff::dimension(k), &aff.pullback(&iteration))
            };
            let instances = pull(&meet(&domain, set)?, &iteration, count)?;
            let own =
                subscripts.iter().enumerate().fold(instances, |set, it| set.constrain(&equal(it)));
            all = join(&all, &own)?;
        }
        Ok(all)
    }

    /// Looks before a position in a block, then in the block's earlier iterations, and so on.
    fn search_outwards(
        &mut self,
        search: &mut Search,
        mut rest: Set,
        mut block: BlockId,
        mut position: usize,
    ) -> Result<()> {
        let scope = match self.model.arrays[search.elements.array].storage {
            Storage::Private { block, .. } => Some(block),
            _ => None,
        };
        loop {
            let depth = self.model.blocks[block].depth;
            rest = self.search_block(search, rest, block, Some(position), &dimensions(0..depth))?;
            let Some(parent) = self.model.blocks[block].parent.filter(|_| Some(block) != scope)
            else {
                break;
            };
            let (outer, own) = (dimensions(0..depth - 1), Aff::dimension(depth - 1));
            if let Some(found) = self.search_loop(search, &rest, block, &outer, Some(&own))? {
                rest = minus(&rest, &project(&found, rest.dimension_count()))?.coalesce()?;
            }
            (block, position) = parent;
        }
        if !rest.is_empty()? {
            let node = self.initial(search.elements, search.load);
            let at = search.subscripts[..self.model.depth(node)].to_vec();
            search.found.push(Source { set: rest, extra: 0, node, at });
        }
        Ok(())
    }

    /// Among the items before a position, in one iteration. Gives the instances without a source
    /// there. Without a position, all items are searched and one of them is known to be the source.
    fn search_block(
        &mut self,
        search: &mut Search,
        mut rest: Set,
        block: BlockId,
        end: Option<usize>,
        iteration: &[Aff],
    ) -> Result<Set> {
        let (writes, count) = (self.writes(search.elements, block)?, rest.dimension_count());
        let coordinates = [search.subscripts, iteration].concat();
        for (number, (position, item, set)) in writes.items.iter().enumerate().rev() {
            if rest.is_plainly_empty() || end.is_some_and(|end| *position >= end) {
                continue;
            }
            let written = pull(set, &coordinates, count)?;
            let is_found = match *item {
                Item::Store(store) => {
                    let node = self.model.accesses[store].value.expect("a store has a value");
                    let (at, extra) = (
                        iteration[..self.model.depth(node)].to_vec(),
                        count - self.model.depth(search.load),
                    );
                    overlap(&rest, &written)?
                        .map(|set| search.found.push(Source { set, extra, node, at }))
                        .is_some()
                }
                Item::Loop(inner) => {
                    self.search_loop(search, &rest, inner, iteration, None)?.is_some()
                }
            };
            if is_found && (number > 0 || end.is_some()) {
                rest = minus(&rest, &written)?.coalesce()?;
            }
        }
        Ok(rest)
    }

    /// Among the iterations of a loop, or those before a given one. Gives the instances together
    /// with the iterations that write their element, if there are any.
    fn search_loop(
        &mut self,
        search: &mut Search,
        rest: &Set,
        block: BlockId,
        outer: &[Aff],
        before: Option<&Aff>,
    ) -> Result<Option<Set>> {
        let (writes, count) = (self.writes(search.elements, block)?, rest.dimension_count());
        if rest.is_plainly_empty() || writes.all.is_plainly_empty() {
            return Ok(None);
        }
        let writing = |iteration: Aff| {
            let (count, room) =
                (depth_of(&iteration), before.map(|before| before - &iteration - 1));
            let set = pull(&writes.all, &[search.subscripts, outer, &[iteration]].concat(), count)?;
            room.map_or(Ok(set.clone()), |room| meet(&set, &non_negative(room)))
        };
        let (own, later) = (Aff::dimension(count), Aff::dimension(count + 1));
        let Some(candidates) = overlap(rest, &writing(own.clone())?)? else { return Ok(None) };
        let after = |gap: i64| meet(&writing(later.clone())?, &non_negative(&later - &own - gap));
        let mut last = candidates.clone();
        if overlap(&last, &after(1)?)?.is_some() {
            last = minus(&last, &writing(&own + 1)?)?;
            if let Some(overtaken) = overlap(&last, &after(2)?)? {
                last = minus(&last, &project(&overtaken, count + 1))?;
            }
        }
        for piece in last.coalesce()?.make_disjoint()?.disjuncts()? {
            let (set, iteration) = solved(&piece)?;
            self.search_block(search, set, block, None, &[outer, &[iteration]].concat())?;
        }
        Ok(Some(candidates))
    }

    /// What the elements hold before any store.
    fn initial(&mut self, elements: Elements, load: NodeId) -> NodeId {
        let (array, place) = (&self.model.arrays[elements.array], self.model.nodes[load].place);
        let Storage::Private { is_zeroed, .. } = array.storage else {
            let model = &mut self.model;
            return *self.initial.entry(elements).or_insert_with(|| {
                let region = model.add_free_region(universe(elements.rank), place.side);
                model.add_node(Kind::Initial(elements.array), elements.ty, region, place)
            });
        };
        let kind = match array.sizes[place.side.index()].as_deref() {
            // The same stores leave two such arrays the same, wherever a defined program looks.
            Some([(_, bytes)]) if array.is_whole && array.is_fresh && bytes.depth() == 0 => {
                let bytes = self.model.symbols.with_constants(bytes);
                Kind::Op(Op::named(&format!("new {is_zeroed} {bytes:?}")), Vec::new())
            }
            _ if is_zeroed && !array.is_whole => {
                return self.model.add_constant(Constant::zero(elements.ty), place);
            }
            _ => Kind::Undefined,
        };
        self.model.add_node(kind, elements.ty, Model::TOP, place)
    }

    /// The elements of a small constant table, one by one.
    pub fn entries(&mut self, node: NodeId) -> Option<Rc<[Source]>> {
        let (Kind::Initial(id), ty, place) =
            (&self.model.nodes[node].kind, self.model.nodes[node].ty, self.model.nodes[node].place)
        else {
            return None;
        };
        let array = &self.model.arrays[*id];
        let Storage::Table(table) = array.storage.clone() else { return None };
        let bytes =
            array.sizes.iter().flatten().map(|size| size[0].1.as_constant()?.to_i64()).max()??
                as u64;
        let rows: Option<Vec<i64>> = array
            .rows
            .iter()
            .map(|row| self.model.symbols.with_constants(row).as_constant()?.to_i64())
            .collect();
        let subscripts = dimensions(0..self.model.depth(node));
        let (mut stride, mut offset) = (array.unit as i64, Aff::default());
        for (subscript, length) in subscripts.iter().rev().zip(rows?.into_iter().chain([1])) {
            (offset, stride) = (offset + subscript * stride, stride * length);
        }
        if array.is_whole
            || bytes / ty.bytes() > LARGEST_TABLE
            || table.values().any(|it| it.ty() != ty)
        {
            return None;
        }
        let (mut sources, mut outside) = (Vec::new(), universe(0));
        for at in (0..bytes).step_by(ty.bytes() as usize) {
            let constant = table.get(&at).copied().unwrap_or(Constant::zero(ty));
            let set = satisfying(Constraint::zero(&offset - at as i64));
            sources.push(Source {
                set,
                extra: 0,
                node: self.model.add_constant(constant, place),
                at: Vec::new(),
            });
        }
        for inside in [offset.clone(), -&offset + bytes as i64 - 1, -offset.modulo(ty.bytes())] {
            outside = meet(&outside, &non_negative(inside)).ok()?;
        }
        let node = self.model.add_node(Kind::Undefined, ty, Model::TOP, place);
        sources.push(Source { set: outside.complement().ok()?, extra: 0, node, at: Vec::new() });
        Some(sources.into())
    }
}

/// The value of the last dimension. The set loses it if an equality gives that value.
fn solved(piece: &BasicSet) -> Result<(Set, Aff)> {
    let (piece, own) = (piece.remove_redundancies()?, piece.dimension_count() - 1);
    for Constraint { expression, is_equality } in piece.constraints() {
        let factor = expression.dimension_coefficient(own);
        let value = Aff::dimension(own) - &expression * &factor;
        if is_equality && factor.abs().is_one() && !value.has_floors() {
            let coordinates = [dimensions(0..own), vec![value.clone()]].concat();
            return Ok((pull(&piece.to_relation(), &coordinates, own)?, value));
        }
    }
    Ok((piece.to_relation(), Aff::dimension(own)))
}

/// An instance of a node, as a function of the points of some set.
#[derive(Clone, PartialEq)]
pub struct Instance {
    pub node: NodeId,
    pub at: Vec<Aff>,
}

impl Instance {
    pub fn operand(&self, model: &Model, node: NodeId) -> Instance {
        Instance { node, at: self.at[..model.depth(node)].to_vec() }
    }

    /// The points of the set at which it takes its value from that source, with the source's further
    /// dimensions, and the instance that it takes it from.
    pub fn part(&self, set: &Set, source: &Source) -> Result<Option<(Set, Instance)>> {
        let count = set.dimension_count() + source.extra;
        let coordinates = [self.at.clone(), dimensions(set.dimension_count()..count)].concat();
        let origin = Instance { node: source.node, at: pull_all(&source.at, &coordinates) };
        if source.set.is_plainly_universe() {
            return Ok(Some((lift(set, count), origin)));
        }
        let mut both = meet(set, &pull(&source.set, &coordinates, count)?)?;
        if both.disjunct_count() > 1 {
            both = both.coalesce()?;
        }
        Ok((!both.is_empty()?).then_some((both, origin)))
    }
}
