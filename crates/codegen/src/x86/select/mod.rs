//! Instruction selection.
//!
//! Every node is selected where it stands. An instruction may also look through its operands'
//! definitions, to fold an address, a load or a comparison; what that leaves unused is pruned.

mod bits;
mod call;
mod compress;
mod control;
mod float;
mod integer;
mod mask;
mod memory;
mod opmask;
mod predicated;
mod prune;
mod resize;
mod shuffle;
mod table;
mod ternary;
mod vector;

use memory::sign_extended_loads;
pub(super) use memory::vector_move;

use rustc_hash::{FxHashMap, FxHashSet};
use scoplab_ir::{IdVec, Span};

use super::code::{self, *};
use super::register::Class;
use super::symbols::{Symbol, Symbols};
use crate::Cpu;
use crate::low::{self, Access, Body, Constant, Function, Op, Opcode, Scalar, Type, Value};

pub(super) fn select(
    function: &Function,
    body: &Body,
    cpu: Cpu,
    symbols: &Symbols,
    pool: &mut Pool,
) -> Code {
    let mut selector = Selector {
        body,
        cpu,
        symbols,
        pool,
        code: Code::default(),
        span: function.span,
        uses: body.use_counts(),
        selected: body.values.ids().map(|_| None).collect(),
        constants: FxHashMap::default(),
        fresh_loads: FxHashMap::default(),
        masks: FxHashMap::default(),
        recent_masks: FxHashMap::default(),
        carried_masks: FxHashSet::default(),
        load_masks: FxHashMap::default(),
        sign_extended: sign_extended_loads(body),
        zero_extended: FxHashSet::default(),
        exits: Vec::new(),
        blocks: FxHashMap::default(),
        sequels: FxHashMap::default(),
        last_move_if: None,
        is_target: IdVec::default(),
        is_reachable: true,
        loop_depth: 0,
    };
    selector.entry(&function.signature);
    selector.region(&body.region, None);
    prune::prune(&mut selector.code);
    selector.code
}

struct Selector<'a> {
    body: &'a Body,
    cpu: Cpu,
    symbols: &'a Symbols,
    pool: &'a mut Pool,
    code: Code,
    span: Span,
    uses: IdVec<Value, u32>,
    /// The virtual register of each value, and the number of loops around its definition.
    selected: IdVec<Value, Option<(Virtual, u32)>>,
    constants: FxHashMap<(Type, Known), Virtual>,
    /// The loads since the last store, call or label.
    fresh_loads: FxHashMap<Value, &'a Access>,
    /// The mask registers that are set where a value is defined, and those since the last label.
    masks: FxHashMap<Value, Temp>,
    recent_masks: FxHashMap<Value, Temp>,
    /// The parameters and results of loops that lie in mask registers.
    carried_masks: FxHashSet<Value>,
    /// The mask outside which a load has given zeros.
    load_masks: FxHashMap<Value, Value>,
    /// The `I32` values that are loaded with their sign in all 64 bits.
    sign_extended: FxHashSet<Value>,
    /// The `I32` values with no sign and nothing above them in their registers.
    zero_extended: FxHashSet<Value>,
    /// The label after each block, and the number of loops around it.
    blocks: FxHashMap<low::Label, (code::Label, u32)>,
    /// The ways out of the current loop, whose code comes after it.
    exits: Vec<(code::Label, &'a low::Region)>,
    /// For a block without results: the exit that comes right after it.
    sequels: FxHashMap<low::Label, table::Way<'a>>,
    /// The condition of the latest selection, its code, and the number of steps after it.
    last_move_if: Option<(Value, Condition, usize)>,
    is_target: IdVec<code::Label, bool>,
    is_reachable: bool,
    loop_depth: u32,
}

/// A virtual register, or its lowest part, seen as a type. Above an `I32` it may hold anything.
#[derive(Clone, Copy)]
struct Temp {
    id: Virtual,
    ty: Type,
}

impl Temp {
    fn as_type(self, ty: Type) -> Temp {
        Temp { ty, ..self }
    }

    /// A scalar as the first lane of a vector.
    fn packed(self) -> Temp {
        self.as_type(packed(self.ty))
    }

    fn operand(self, role: Role) -> Operand {
        self.sized(operand_bytes(self.ty), role)
    }

    fn sized(self, bytes: u32, role: Role) -> Operand {
        Operand::Value { placed: Placed::new(self.id), bytes, role }
    }

    fn read(self) -> Operand {
        self.operand(Role::Read)
    }

    fn anywhere(self) -> Operand {
        self.operand(Role::ReadAnywhere)
    }
}

/// The type itself, or 16 bytes of its elements if that is more.
fn packed(ty: Type) -> Type {
    ty.with_lanes(ty.lanes.max((16 / ty.scalar.bytes()) as u8))
}

fn operand_bytes(ty: Type) -> u32 {
    if ty.is_vector() { packed(ty).bytes() } else { ty.bytes() }
}

/// How mnemonics end for a type, taken as floating-point.
fn float_suffix(ty: Type) -> &'static str {
    match (ty.is_vector(), ty.scalar.bytes()) {
        (false, 4) => "ss",
        (false, _) => "sd",
        (true, 4) => "ps",
        (true, _) => "pd",
    }
}

fn integer_suffix(ty: Type) -> &'static str {
    ["b", "w", "d", "q"][ty.scalar.bytes().ilog2() as usize]
}

impl<'a> Selector<'a> {
    fn has_avx(&self) -> bool {
        self.cpu >= Cpu::Avx2
    }

    fn has_avx512(&self) -> bool {
        self.cpu >= Cpu::Avx512
    }

    fn fresh(&mut self, ty: Type) -> Temp {
        Temp { id: self.code.virtuals.push(VirtualData { ty, constant: None }), ty }
    }

    fn known(&mut self, ty: Type, known: Known) -> Temp {
        let virtuals = &mut self.code.virtuals;
        let entry = self.constants.entry((ty, known));
        Temp {
            id: *entry.or_insert_with_key(|key| {
                virtuals.push(VirtualData { ty, constant: Some(key.1.clone()) })
            }),
            ty,
        }
    }

    fn lanes(&mut self, ty: Type, lanes: Vec<i64>) -> Temp {
        let known = match Class::of(ty) {
            Class::General if ty == Type::I32 => Known::Integer((lanes[0] as u32).into()),
            Class::General | Class::Mask => Known::Integer(lanes[0]),
            Class::Vector if lanes.iter().all(|&bits| bits == 0) => Known::Zero,
            Class::Vector => Known::ContentOf(self.pool.intern(ty, lanes)),
        };
        self.known(ty, known)
    }

    /// A constant with these bits in every lane.
    fn bits(&mut self, ty: Type, bits: i64) -> Temp {
        self.lanes(ty, vec![bits; ty.lanes.into()])
    }

    fn symbol(&mut self, symbol: &Symbol) -> Temp {
        let name = symbol.name.clone();
        let known = match symbol.is_direct() {
            true => Known::AddressOf(Base::Symbol(name)),
            false => Known::ContentOf(Base::Table(name)),
        };
        self.known(Type::I64, known)
    }

    fn temp(&mut self, value: Value) -> Temp {
        let ty = self.body.ty(value);
        match self.body.constant(value) {
            Some(Constant::Bits(bits)) => self.bits(ty, bits),
            Some(Constant::Global(id)) => self.symbol(&self.symbols.globals[id]),
            Some(Constant::Function(id)) => self.symbol(&self.symbols.functions[id]),
            Some(Constant::Slot(id)) => self.known(ty, Known::AddressOf(Base::Slot(id))),
            None => Temp {
                id: self.selected[value].expect("a value is defined before it is used").0,
                ty,
            },
        }
    }

    fn bind(&mut self, value: Value, temp: Temp) {
        self.selected[value] = Some((temp.id, self.loop_depth));
    }

    /// The operation behind a value, unless repeating it here would bring it back into a loop.
    fn nearby(&self, value: Value) -> Option<&'a Op> {
        self.body
            .op(value)
            .filter(|_| self.selected[value].is_some_and(|it| it.1 == self.loop_depth))
    }

    fn nearby_operands<const N: usize>(&self, value: Value, opcode: Opcode) -> Option<[Value; N]> {
        self.nearby(value).and(self.body.operands_of(value, opcode))
    }

    fn push(&mut self, kind: StepKind) {
        self.is_reachable = kind.falls_through();
        self.code.steps.push(Step { kind, span: self.span });
    }

    fn emit(&mut self, instruction: Instruction) {
        self.push(StepKind::Instruction(instruction));
    }

    /// The instruction that was emitted last, to say more about it.
    fn last(&mut self) -> &mut Instruction {
        match self.code.steps.last_mut() {
            Some(Step { kind: StepKind::Instruction(instruction), .. }) => instruction,
            _ => unreachable!("an instruction was just emitted"),
        }
    }

    fn perform(
        &mut self,
        effect: Effect,
        mnemonic: &str,
        operands: impl IntoIterator<Item = Operand>,
    ) {
        self.emit(Instruction { effect, ..Instruction::new(mnemonic, operands) });
    }

    fn define(
        &mut self,
        mnemonic: &str,
        ty: Type,
        sources: impl IntoIterator<Item = Operand>,
    ) -> Temp {
        let result = self.fresh(ty);
        self.emit(Instruction::new(
            mnemonic,
            [result.operand(Role::Write)].into_iter().chain(sources),
        ));
        result
    }

    /// An instruction that overwrites its first source.
    fn update(
        &mut self,
        mnemonic: &str,
        input: Temp,
        sources: impl IntoIterator<Item = Operand>,
    ) -> Temp {
        let result = self.define(mnemonic, input.ty, sources);
        self.last().tied = Some(input.id);
        result
    }

    /// The name of an SSE instruction, or of its AVX form.
    fn vex(&self, mnemonic: &str) -> String {
        format!("{}{mnemonic}", if self.has_avx() { "v" } else { "" })
    }

    fn sse_define(
        &mut self,
        mnemonic: &str,
        ty: Type,
        sources: impl IntoIterator<Item = Operand>,
    ) -> Temp {
        self.define(&self.vex(mnemonic), ty, sources)
    }

    /// An SSE instruction that overwrites its first source, or its AVX form, which does not.
    fn sse(
        &mut self,
        mnemonic: &str,
        first: Temp,
        rest: impl IntoIterator<Item = Operand>,
    ) -> Temp {
        match self.has_avx() {
            true => self.sse_define(mnemonic, first.ty, [first.read()].into_iter().chain(rest)),
            false => self.update(mnemonic, first, rest),
        }
    }

    /// The operands of an operation, with the one that suits memory or an immediate last.
    fn sources(&mut self, left: Value, right: Value, commutes: bool) -> (Temp, Operand) {
        let is_better_last =
            |value| self.foldable_source(value).is_some() || self.body.lane_bits(value).is_some();
        let swaps = commutes && is_better_last(left) && !is_better_last(right);
        let (left, right) = if swaps { (right, left) } else { (left, right) };
        (self.temp(left), self.source(right))
    }

    fn operation(&mut self, value: Value, op: &'a Op) -> Temp {
        let (ty, from) = (self.body.ty(value), self.body.ty(op.operands[0]));
        match op.opcode {
            Opcode::ThreadLocal => self.thread_local(op.operands[0]),
            Opcode::Select if Class::of(ty) == Class::Vector => self.blend(op),
            Opcode::Compare(_) | Opcode::CompareUnsigned(_) if ty.is_vector() => {
                self.mask_of_comparison(value, op)
            }
            Opcode::Any | Opcode::Compare(_) | Opcode::CompareUnsigned(_) => self.truth_value(op),
            // If it serves as a mask, its bits are taken before the loops that read them.
            Opcode::Splat
                if self.has_avx512() && !ty.is_float() && self.body.lane_bits(value).is_none() =>
            {
                let vector = self.shuffle(op, ty);
                let bits = self.signs(vector);
                self.masks.insert(value, bits);
                vector
            }
            Opcode::Compress | Opcode::Expand => self.compress_or_expand(op, ty),
            Opcode::Splat | Opcode::Build | Opcode::Extract(_) | Opcode::Half(_) => {
                self.shuffle(op, ty)
            }
            Opcode::MaskBits => self.mask_bits(op.operands[0]),
            Opcode::Total => self.total(op.operands[0]),
            Opcode::Pack { is_signed } => self.pack(op, ty, is_signed),
            Opcode::Concat
            | Opcode::Reverse
            | Opcode::Permute
            | Opcode::PermuteTwo
            | Opcode::Interleave(_)
            | Opcode::Slide
            | Opcode::Unzip(_) => self.shuffle(op, ty),
            Opcode::Convert | Opcode::ZeroExtend | Opcode::Bitcast if ty.is_vector() => {
                self.vector_conversion(op, ty)
            }
            Opcode::Convert | Opcode::Bitcast if ty.is_float() || from.is_float() => {
                self.float_conversion(op, ty)
            }
            _ if ty.is_float() => self.float_operation(op, ty),
            _ if ty.is_vector()
                && self.has_avx512()
                && let Some(result) = self.operation_under_mask(op, ty) =>
            {
                result
            }
            _ if ty.is_vector()
                && let Some(result) = self.ternary_logic(op, ty) =>
            {
                result
            }
            _ if ty.is_vector() => self.integer_vector_operation(op, ty),
            _ => self.integer_operation(op, ty),
        }
    }

    /// The bits of an integer constant that fits an instruction.
    fn immediate(&self, value: Value) -> Option<i64> {
        let is_integer = matches!(self.body.ty(value).scalar, Scalar::I32 | Scalar::I64);
        self.body.bits(value).filter(|&bits| is_integer && i32::try_from(bits).is_ok())
    }
}
