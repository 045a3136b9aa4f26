//! Generated inputs for a function: values for its parameters and for the globals that it uses.
//!
//! Whatever a pointer points at is a [`Block`]. A block starts with the length that its declaration
//! suggests, if any, and grows as a trial run touches what lies outside it.
//! Its contents depend only on positions, so every engine can be given the same ones.

mod fit;
mod probe;
mod roles;
mod shape;
mod sizing;
mod sketch;
mod uses;

use std::collections::{BTreeMap, BTreeSet};

pub use fit::Ending;
pub(crate) use fit::{Setup, Trial};
pub use probe::Goal;
pub(crate) use probe::Probe;
use scoplab_ir::{
    Diagnostic, FunctionId, GlobalId, Initializer, IntType, Linkage, Program, Records, Type,
};
use scoplab_library::Value;
pub use shape::leaves;
pub(crate) use shape::path;
pub(crate) use uses::count;
pub use uses::{Uses, entry_points, reachable, runs_generated_loops};

use self::roles::{Field, Roles, field_at};
use crate::scalar::{Scalar, real_word};

/// The mean length of a sparse row.
pub const SPARSE_ROW: u64 = 8;

/// A number that a function takes: a parameter, a global without a value of its own, or a size in a struct.
#[derive(Clone, Debug, PartialEq)]
pub struct Setting {
    pub name: String,
    pub ty: Type,
    /// An integer is exact.
    pub value: f64,
    /// Whether the user chose it.
    pub given: bool,
}

impl Setting {
    pub fn is_size(&self) -> bool {
        self.ty.as_int().is_some()
    }

    fn word(&self) -> u64 {
        match self.ty {
            Type::Float(float) => real_word(float, self.value),
            _ => self.value as i128 as u64,
        }
    }

    pub fn to_text(&self) -> String {
        Scalar::of(&self.ty).to_text(self.word())
    }
}

/// An array of generated elements.
#[derive(Clone, Debug, PartialEq)]
pub struct Block {
    pub name: String,
    /// Not an array.
    pub element: Type,
    /// The extents after the first, as far as they are known; `None` for a single element.
    pub row: Option<Vec<u64>>,
    /// The elements before the one that is pointed at.
    pub lead: u64,
    /// The elements from that one on.
    pub length: u64,
    /// The length that the source states.
    pub declared: Option<u64>,
    /// The global that it is the contents of.
    pub global: Option<GlobalId>,
    /// The word of its one element, where that is a [`Setting`].
    pub setting: Option<u64>,
    /// Its integers rise, as the starts of sparse rows do.
    pub ascends: bool,
    /// The blocks that its pointers point at, by their byte offset from element 0.
    pub links: BTreeMap<i64, usize>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Argument {
    Value(Value),
    /// The address of element 0 of a block. A record, passed or returned, is in a block too.
    Block(usize),
}

/// Positive numbers keep roots, quotients and subscripts defined; mixed ones take more branches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Signs {
    Positive,
    Mixed,
    /// Of many magnitudes, so that rounding and truncation show.
    Wide,
    /// A few small whole numbers, so that comparisons tie.
    Ties,
    /// Zeros of either sign.
    Zeros,
    /// The ends of each type's range, infinities and NaNs among ordinary numbers.
    Extreme,
}

impl Signs {
    /// A floating-point number for some random bits.
    pub fn real(self, random: u64) -> f64 {
        let (unit, pick) = ((random >> 11) as f64 / (1u64 << 53) as f64, (random & 15) as usize);
        let extremes = [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, 0.0, -0.0, 3e38, -3e38, 1e308];
        match self {
            Signs::Positive => 0.125 + unit,
            Signs::Wide => (unit - 0.5) * f64::from(1 << pick) / 16.0,
            Signs::Ties => [0.0, 1.0, -1.0, 2.0][pick % 4],
            Signs::Zeros => [0.0, -0.0][pick % 2],
            Signs::Extreme if pick < extremes.len() => extremes[pick],
            Signs::Mixed | Signs::Extreme => unit - 0.5,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Inputs {
    pub function: FunctionId,
    pub settings: Vec<Setting>,
    /// A function that returns a record takes the address for it first.
    pub arguments: Vec<Argument>,
    pub blocks: Vec<Block>,
    pub signs: Signs,
    /// Another one gives other contents.
    pub seed: u32,
    /// The first access that went past the bounds that the source states, and its block.
    pub overrun: Option<(usize, Diagnostic)>,
    pub(crate) fields: Box<Fields>,
}

/// The fields that are not random, in any struct.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Fields {
    /// Those that are a [`Setting`], each with its word.
    sizes: Vec<(Field, u64)>,
    /// The pointers whose blocks ascend.
    offsets: BTreeSet<Field>,
}

/// How the numbers that a function takes are chosen.
#[derive(Clone, Copy, Debug)]
pub struct Choice<'a> {
    /// The user's values, by name.
    pub given: &'a [(String, f64)],
    /// The value of the first other integer.
    pub size: u64,
    /// Whether the integers differ a little from each other.
    pub distinct: bool,
}

/// A hash of two numbers, by the finalizer of SplitMix64.
pub fn mix(seed: u64, value: u64) -> u64 {
    let mut bits = seed.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15).wrapping_add(value);
    bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}

impl Block {
    fn new(name: String, element: Type, row: Option<Vec<u64>>, declared: Option<u64>) -> Block {
        let (length, links) = (declared.unwrap_or(0), BTreeMap::new());
        Block {
            name,
            element,
            row,
            lead: 0,
            length,
            declared,
            global: None,
            setting: None,
            ascends: false,
            links,
        }
    }

    pub fn element_bytes(&self, records: &Records) -> u64 {
        self.element.size(records).0.max(1)
    }

    pub fn bytes(&self, records: &Records) -> u64 {
        self.lead.saturating_add(self.length).saturating_mul(self.element_bytes(records))
    }
}

impl Inputs {
    /// Fails if a given value does not fit its type.
    pub fn new(program: &Program, function: FunctionId, choice: Choice) -> Result<Inputs, String> {
        let (settings, arguments, blocks) = (Vec::new(), Vec::new(), Vec::new());
        let signs = Signs::Positive;
        let mut inputs = Inputs {
            function,
            settings,
            arguments,
            blocks,
            signs,
            seed: 0,
            overrun: None,
            fields: Box::default(),
        };
        let uses = Uses::of(program, function);
        let roles = Roles::of(program, &uses.functions);
        inputs.add_parameters(program, choice, &roles)?;
        for id in uses.globals {
            inputs.add_global(program, id, choice)?;
        }
        inputs.add_fields(program, choice, roles)?;
        Ok(inputs)
    }

    /// A field shares the setting of a parameter or another field of its name.
    fn add_fields(
        &mut self,
        program: &Program,
        choice: Choice,
        roles: Roles,
    ) -> Result<(), String> {
        let mut given = BTreeSet::new();
        self.blocks
            .iter()
            .for_each(|block| roles::add_records(&block.element, &program.records, &mut given));
        for (record, position) in roles.sizes.into_iter().filter(|field| given.contains(&field.0)) {
            let field = &program.records[record].fields[position];
            let known = self.settings.iter().find(|it| it.name == field.name && it.is_size());
            let word = match known.map(Setting::word) {
                None => self.add_setting(&field.name, &field.ty, choice)?.map(Setting::word),
                word => word,
            };
            self.fields.sizes.extend(word.map(|word| ((record, position), word)));
        }
        self.fields.offsets = roles.offset_fields;
        Ok(())
    }

    /// The word of the size at a byte of each of a block's elements, if there is one.
    pub fn size_in(&self, records: &Records, block: &Block, offset: u64) -> Option<u64> {
        let field = field_at(&block.element, offset, records)?;
        self.fields.sizes.iter().find(|size| size.0 == field).map(|size| size.1)
    }

    fn add_parameters(
        &mut self,
        program: &Program,
        choice: Choice,
        roles: &Roles,
    ) -> Result<(), String> {
        let function = &program.functions[self.function];
        let Some(body) = &function.body else { return Ok(()) };
        let mut known = shape::Known::new();
        let mut words = Vec::new();
        for &id in &body.parameters {
            let parameter = &body.variables[id];
            let setting = self.add_setting(&parameter.name, &parameter.ty, choice)?;
            known.extend(setting.filter(|it| it.is_size()).map(|it| (id, it.value as i128)));
            words.push(setting.map(Setting::word));
        }
        shape::follow_entry(body, &mut known);
        if let result @ Type::Record(_) = &function.signature.result {
            self.pass(Block::new("the result".into(), result.clone(), None, Some(1)));
        }
        for (&id, word) in body.parameters.iter().zip(words) {
            let (parameter, name) = (&body.variables[id], body.variables[id].name.clone());
            match &parameter.ty {
                Type::Pointer(pointee) if !matches!(**pointee, Type::Function(_)) => {
                    let rows = parameter.declared_length.as_ref();
                    let rows = rows.and_then(|length| shape::evaluate(length, &known));
                    let ascends = roles.offset_variables.contains(&(self.function, id));
                    self.pass(Block { ascends, ..shape::rows_of(name, pointee, rows, &known) });
                }
                Type::Record(_) => self.pass(Block::new(name, parameter.ty.clone(), None, Some(1))),
                number => {
                    let value = Scalar::of(number).argument(word.unwrap_or(0));
                    self.arguments.push(Argument::Value(value));
                }
            }
        }
        Ok(())
    }

    fn pass(&mut self, block: Block) {
        self.arguments.push(Argument::Block(self.blocks.len()));
        self.blocks.push(block);
    }

    pub(crate) fn add_global(
        &mut self,
        program: &Program,
        id: GlobalId,
        choice: Choice,
    ) -> Result<(), String> {
        let global = &program.globals[id];
        let provided =
            global.linkage == Linkage::Library || scoplab_library::variable(&global.name).is_some();
        let generated = match &global.initializer {
            None => !provided,
            Some(_) if global.read_only => false,
            Some(Initializer::Zero) => true,
            Some(_) => choice.given.iter().any(|(name, _)| *name == global.name),
        };
        if generated {
            let name = global.name.clone();
            let block = match &global.ty {
                Type::Array(row, extent) => {
                    let known = shape::Known::new();
                    shape::rows_of(name, row, shape::extent(*extent, &known), &known)
                }
                single => Block::new(name, single.clone(), None, Some(1)),
            };
            let setting = self.add_setting(&global.name, &global.ty, choice)?.map(Setting::word);
            self.blocks.push(Block { global: Some(id), setting, ..block });
        }
        Ok(())
    }

    /// `None` unless the type is a number.
    fn add_setting(
        &mut self,
        name: &str,
        ty: &Type,
        choice: Choice,
    ) -> Result<Option<&Setting>, String> {
        let given = choice.given.iter().rfind(|(given, _)| given == name).map(|(_, value)| *value);
        let earlier = self.settings.iter().filter(|it| it.is_size() == ty.as_int().is_some());
        let position = earlier.count() as u64 % 5;
        let value = match (ty, given) {
            (Type::Float(_), _) => given.unwrap_or(0.75 + 0.125 * position as f64),
            (Type::Int(int), Some(value)) => {
                if value.fract() != 0.0 || int.convert(value as i128) != value as i128 {
                    return Err(format!("`{name}` is an integer that cannot hold {value}"));
                }
                value
            }
            (Type::Int(int), None) => {
                let size = choice.size + if choice.distinct { position } else { 0 };
                i128::from(size).min(int.max_value()) as f64
            }
            _ => return Ok(None),
        };
        let (name, ty, given) = (name.to_owned(), ty.clone(), given.is_some());
        self.settings.push(Setting { name, ty, value, given });
        Ok(self.settings.last())
    }

    /// Gives each pointer among some elements of a block an empty block to point at.
    fn link(&mut self, records: &Records, index: usize, elements: std::ops::Range<i64>) {
        let block = &self.blocks[index];
        let bytes = block.element_bytes(records) as i64;
        let pointers: Vec<(u64, Type)> = shape::leaves(&block.element, records)
            .into_iter()
            .filter_map(|(offset, ty)| Some((offset, ty.element()?.clone())))
            .filter(|(_, pointee)| !matches!(pointee, Type::Function(_)))
            .collect();
        for (offset, pointee) in pointers {
            let ascends = field_at(&self.blocks[index].element, offset, records)
                .is_some_and(|it| self.fields.offsets.contains(&it));
            for offset in elements.clone().map(|element| element * bytes + offset as i64) {
                let block = &self.blocks[index];
                if !block.links.contains_key(&offset) {
                    let (name, _) = block.location_at(offset, records);
                    let target = self.blocks.len();
                    self.blocks[index].links.insert(offset, target);
                    self.blocks.push(Block {
                        ascends,
                        ..shape::rows_of(name, &pointee, None, &shape::Known::new())
                    });
                }
            }
        }
    }

    /// The address of a block's element 0, given where each block starts.
    pub fn address_of(&self, records: &Records, starts: &[u64], index: usize) -> u64 {
        let block = &self.blocks[index];
        starts[index] + block.lead * block.element_bytes(records)
    }

    /// Writes the elements of a block from number `first` on, given where each block starts.
    pub fn fill(
        &self,
        records: &Records,
        starts: &[u64],
        index: usize,
        first: i64,
        bytes: &mut [u8],
    ) {
        let block = &self.blocks[index];
        let (leaves, size) = (shape::leaves(&block.element, records), block.element_bytes(records));
        let bound = self.integer_bound();
        let sizes: Vec<_> =
            leaves.iter().map(|(offset, _)| self.size_in(records, block, *offset)).collect();
        for (element, bytes) in (first..).zip(bytes.chunks_exact_mut(size as usize)) {
            for ((offset, ty), setting) in leaves.iter().zip(&sizes) {
                let position = element * size as i64 + *offset as i64;
                let random = mix(index as u64 | u64::from(self.seed) << 32, position as u64);
                let word = match ty {
                    Type::Int(_) if block.ascends => {
                        element.max(0) as u64 * SPARSE_ROW + random % SPARSE_ROW
                    }
                    Type::Int(int) => self.integer(*int, random, bound),
                    Type::Float(float) if matches!(self.signs, Signs::Positive | Signs::Mixed) => {
                        real_word(*float, self.signs.real(random) + block.diagonal_weight(element))
                    }
                    Type::Float(float) => real_word(*float, self.signs.real(random)),
                    _ => block
                        .links
                        .get(&position)
                        .map_or(0, |&to| self.address_of(records, starts, to)),
                };
                let (word, length) =
                    (block.setting.or(*setting).unwrap_or(word), Scalar::of(ty).bytes());
                bytes[*offset as usize..][..length as usize]
                    .copy_from_slice(&word.to_le_bytes()[..length as usize]);
            }
        }
    }

    /// Positive integers are below this, so that as subscripts they stay inside most arrays.
    pub fn integer_bound(&self) -> u64 {
        let sizes = self.settings.iter().filter(|setting| setting.is_size());
        sizes.map(|size| size.value as u64).fold(16, u64::min).max(1)
    }

    pub fn bytes(&self, records: &Records) -> u64 {
        self.blocks.iter().fold(0, |total, block| total.saturating_add(block.bytes(records)))
    }

    fn integer(&self, ty: IntType, random: u64, bound: u64) -> u64 {
        match self.signs {
            _ if ty == IntType::Bool => random % 2,
            Signs::Positive => (random % bound).max(1).min(bound - 1),
            Signs::Mixed => (random % 16).wrapping_sub(if ty.is_signed() { 8 } else { 0 }),
            Signs::Wide if ty.bits() < 32 => random,
            Signs::Wide => (random % 4096).wrapping_sub(if ty.is_signed() { 2048 } else { 0 }),
            Signs::Ties => random % 3,
            Signs::Zeros => 0,
            Signs::Extreme => match random >> 61 {
                0 => ty.min_value() as u64,
                1 => ty.max_value() as u64,
                _ => random,
            },
        }
    }
}
