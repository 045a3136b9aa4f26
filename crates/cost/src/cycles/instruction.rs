//! One line of AT&T assembly: what it reads and writes.

use scoplab_target::Form;

/// The general registers, then the vector ones, the masks and the flags.
pub(super) type Register = usize;
const RAX: Register = 0;
const RDX: Register = 2;
pub(super) const STACK_POINTER: Register = 4;
const FIRST_VECTOR: Register = 16;
const FIRST_MASK: Register = 48;
const FLAGS: Register = 56;
pub(super) const REGISTERS: usize = 57;

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Address<'a> {
    pub symbol: &'a str,
    pub displacement: i64,
    pub base: Option<Register>,
    pub index: Option<Register>,
    pub scale: i64,
}

#[derive(Clone, Copy, PartialEq)]
enum Operand<'a> {
    /// With its bytes, if it is a vector or a mask.
    Register(Register, u32),
    Immediate(i64),
    Memory(Address<'a>),
    Label,
}

#[derive(Default)]
pub(super) struct Instruction<'a> {
    pub form: Form<'a>,
    /// Without the registers of the address.
    pub reads: Vec<Register>,
    pub writes: Vec<Register>,
    pub memory: Option<Address<'a>>,
    /// Of the access to memory.
    pub bytes: i64,
    /// Its result is this register plus a constant.
    pub offset_of: Option<(Register, i64)>,
    /// Its result is zero whatever it reads, so it takes no port.
    pub is_zeroing: bool,
    /// Of a jump.
    pub target: Option<&'a str>,
}

fn register(text: &str) -> Option<(Register, u32)> {
    let name = text.strip_prefix('%')?;
    let kinds = [("xmm", FIRST_VECTOR, 16), ("ymm", FIRST_VECTOR, 32), ("zmm", FIRST_VECTOR, 64)];
    for (prefix, first, bytes) in kinds.into_iter().chain([("k", FIRST_MASK, 8), ("r", 0, 0)]) {
        let digits = name.strip_prefix(prefix).map(|it| it.trim_end_matches(['d', 'w', 'b']));
        if let Some(number) = digits.and_then(|it| it.parse::<usize>().ok()) {
            return Some((first + number, bytes)).filter(|it| it.0 < FLAGS);
        }
    }
    let named = ["ax al", "cx cl", "dx dl", "bx bl", "sp spl", "bp bpl", "si sil", "di dil"];
    let short = name.trim_start_matches(['r', 'e']);
    named.iter().position(|names| names.split(' ').any(|it| it == short)).map(|it| (it, 0))
}

fn operand(text: &str) -> Operand<'_> {
    if let Some(number) = text.strip_prefix('$') {
        return Operand::Immediate(number.parse().unwrap_or(0));
    } else if let Some((register, bytes)) = register(text) {
        return Operand::Register(register, bytes);
    }
    let Some((offset, inside)) = text.split_once('(') else { return Operand::Label };
    let mut parts = inside.trim_end_matches(')').split(',');
    let mut next_register = || parts.next().and_then(register).map(|it| it.0);
    let (base, index) = (next_register(), next_register());
    let (symbol, number) = offset.split_at(offset.rfind(['+', '-']).unwrap_or(0));
    let (symbol, displacement) = number.parse().map_or((offset, 0), |it| (symbol, it));
    let scale = parts.next().and_then(|it| it.parse().ok()).unwrap_or(1);
    Operand::Memory(Address { symbol, displacement, base, index, scale })
}

impl<'a> Instruction<'a> {
    /// `None` for a label, a comment or a directive.
    pub fn parse(line: &'a str) -> Option<Instruction<'a>> {
        let line = line.split('#').next()?.trim();
        let (spelling, rest) = line.split_once(' ').unwrap_or((line, ""));
        if !spelling.starts_with(|first: char| first.is_ascii_lowercase())
            || spelling.ends_with(':')
        {
            return None;
        }
        let texts = rest.trim().split(", ").filter(|it| !it.is_empty());
        let operands = Vec::from_iter(texts.map(|it| operand(it.split('{').next().unwrap_or(it))));
        let name = spelling.strip_prefix('v').unwrap_or(spelling);
        let is = |starts: &str| starts.split(' ').any(|start| name.starts_with(start));
        let mut own = Instruction::default();
        own.form.mnemonic = name;
        for operand in &operands {
            if let Operand::Register(_, bytes) = *operand {
                own.form.vector_bytes = own.form.vector_bytes.max(bytes);
                own.form.has_general_register |= bytes == 0;
            }
        }
        let is_vector = own.form.vector_bytes > 0;
        let only_reads = match is_vector {
            true => is("ucomi comi ptest test kortest"),
            false => {
                is("cmp test bt j call push") || operands.len() == 1 && is("mul imul div idiv")
            }
        };
        let mask = rest.split(['{', '}']).skip(1).find_map(register).map(|it| it.0);
        let is_masked = mask.is_some();
        own.form.is_masked = is_masked;
        own.form.writes_mask = matches!(operands.last(), Some(&Operand::Register(FIRST_MASK.., _)));
        let is_partial = matches!(operands[..], [Operand::Register(..), _]) && is("movss movsd");
        let merges = match (is_vector, spelling.starts_with('v')) {
            (true, true) => {
                let keeps_others = is_masked && !own.form.writes_mask && !is("blendm pblendm");
                is("fm fnm gather pgather ptern permt2 pdp")
                    || keeps_others && !rest.contains("{z}")
            }
            (true, false) => {
                is_partial
                    || is("movh movl")
                    || !is("mov pmov pshufd pshufl pshufh pextr cvtt cvtp cvtd sqrtp k")
            }
            _ => operands.len() < 3 && !is("mov lea pop tzcnt lzcnt bls"),
        };
        for (position, operand) in operands.iter().enumerate() {
            let is_written = position + 1 == operands.len() && !only_reads;
            match *operand {
                Operand::Register(register, _) => {
                    own.reads.extend((!is_written || merges).then_some(register));
                    own.writes.extend(is_written.then_some(register));
                }
                Operand::Memory(address) if is("lea") => {
                    own.reads.extend(address.base.into_iter().chain(address.index));
                    if own.reads.len() == 2 && address.displacement != 0 {
                        own.form.mnemonic = "lea3";
                    }
                }
                Operand::Memory(address) => {
                    own.memory = Some(address);
                    own.form.stores = is_written;
                    own.form.loads = !is_written || merges && !is_vector;
                }
                // After a jump through a table, the first case stands for all.
                Operand::Label => {
                    own.target = Some(rest.trim()).filter(|it| is("j") && !it.starts_with('*'))
                }
                Operand::Immediate(_) => {}
            }
        }
        own.reads.extend(mask);
        if is("gather pgather") {
            own.writes.extend(own.reads.first().copied());
        }
        if is_vector {
            own.writes.extend(only_reads.then_some(FLAGS));
        } else {
            own.add_implicit_operands(&is, operands.len());
        }
        if let [Operand::Register(a, _), Operand::Register(b, _), ..] = operands[..]
            && a == b
            && is("xor pxor psub pcmpeq")
        {
            own.reads.clear();
            own.is_zeroing = !is("pcmpeq");
        }
        own.offset_of = match (&operands[..], &name[..name.len() - 1]) {
            _ if is_vector => None,
            (&[Operand::Immediate(it), Operand::Register(to, _)], "add") => Some((to, it)),
            (&[Operand::Immediate(it), Operand::Register(to, _)], "sub") => Some((to, -it)),
            (&[Operand::Register(from, _), Operand::Register(..)], "mov" | "movsl") => {
                Some((from, 0))
            }
            (
                &[
                    Operand::Memory(Address {
                        base: Some(base), index: None, displacement, ..
                    }),
                    _,
                ],
                "lea",
            ) => Some((base, displacement)),
            _ => None,
        };
        own.bytes = own.accessed_bytes();
        Some(own)
    }

    /// Of an instruction without vectors.
    fn add_implicit_operands(&mut self, is: &dyn Fn(&str) -> bool, operands: usize) {
        if is("cmov set adc sbb") || is("j") && !is("jmp") {
            self.reads.push(FLAGS);
        }
        if is("cltd cqto") {
            (self.reads, self.writes) = (vec![RAX], vec![RDX]);
        } else if is("call") {
            (self.reads, self.writes) = (vec![FIRST_VECTOR], vec![FIRST_VECTOR, RAX]);
        } else if operands == 1 && is("mul imul div idiv") {
            self.reads.extend([RAX].into_iter().chain(is("div idiv").then_some(RDX)));
            self.writes.extend([RAX, RDX]);
        } else if !is("mov lea not cmov set j shlx shrx sarx rorx bswap push pop zeroupper") {
            self.writes.push(FLAGS);
        }
    }

    fn accessed_bytes(&self) -> i64 {
        let Form { mnemonic: name, vector_bytes, .. } = self.form;
        let of_letter =
            |letter| "bwlq".find(if letter == 'd' { 'l' } else { letter }).map(|it| 1 << it);
        let is = |starts: &str| starts.split(' ').any(|start| name.starts_with(start));
        let letter = name.chars().nth_back(usize::from(is("movs movz") && vector_bytes == 0));
        match name {
            _ if vector_bytes == 0
                || is("pinsr pextr pbroadcast")
                || ["movd", "movq"].contains(&name) =>
            {
                letter.and_then(of_letter).unwrap_or(8)
            }
            _ if !is("p") && name.ends_with("ss") || is("broadcastss insertps extractps") => 4,
            _ if !is("p") && name.ends_with("sd") || is("movhp movlp movddup") => 8,
            _ if is("pmovsx pmovzx insert extract") => i64::from(vector_bytes / 2),
            _ => i64::from(vector_bytes),
        }
    }

    pub fn is_conditional_jump(&self) -> bool {
        self.target.is_some() && self.form.mnemonic != "jmp"
    }

    /// Whether it makes one operation with a conditional jump after it.
    pub fn fuses(&self) -> bool {
        let is = |start: &str| self.form.mnemonic.starts_with(start);
        self.form.vector_bytes == 0
            && !self.form.stores
            && ["cmp", "test", "add", "sub", "and", "inc", "dec"].into_iter().any(is)
    }
}
