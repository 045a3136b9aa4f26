//! Real cores in detail: the ports that each x86-64 instruction takes, and for how long.
//!
//! Zen 3's figures were measured by chains and by independent runs of each instruction. Intel's
//! cores are the server versions, with their published figures. Those of the whole core were fitted to
//! loops of `tests/benchmarks/short`, but Skylake's were not measured.

mod ice_lake;

/// A set of ports, one bit each.
pub type Ports = u16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Core {
    Zen3,
    Skylake,
    IceLake,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Timing {
    /// From its register operands, in cycles.
    pub latency: u8,
    /// The places that it takes in the front end.
    pub operations: u8,
    /// Cycles on any one of some ports, apart from those of a load or a store.
    pub uses: &'static [(Ports, f32)],
}

/// What decides an instruction's timing.
#[derive(Clone, Copy, Debug, Default)]
pub struct Form<'a> {
    /// As AT&T spells it, without the `v` of AVX.
    pub mnemonic: &'a str,
    /// Of its widest vector or mask register; zero if it has none.
    pub vector_bytes: u32,
    pub has_general_register: bool,
    pub loads: bool,
    pub stores: bool,
    pub is_masked: bool,
    pub writes_mask: bool,
}

/// The figures of a whole core.
pub struct Pipeline {
    pub name: &'static str,
    /// Operations in a cycle: those that the front end starts in a real loop, and those that it
    /// fetches, which ends at a taken branch.
    pub issue_width: f32,
    pub fetch_width: u32,
    /// The vector operations that can wait for their operands at once.
    pub window: u32,
    /// Each set of ports that can hold a loop up.
    pub groups: &'static [(Ports, &'static str)],
    /// For general registers, and for vector ones.
    pub load: [Timing; 2],
    pub store: [Timing; 2],
    /// What an access of 32 bytes takes besides, and a store of a byte or two to another array than
    /// the store before it.
    pub wide_access: Timing,
    pub scattered_store: Timing,
    /// How much longer its ports take for 64 bytes, since work is not shared evenly between two.
    pub wide_crowding: f32,
    /// What a branch inside a loop costs the front end, as it is taken at times.
    pub inner_branch: f32,
    /// The cycles from a store to a load of the same bytes.
    pub forwarding: [u8; 2],
    /// Of the vectors that its ports take whole.
    pub vector_bytes: u32,
    pub gigahertz: f64,
    pub cache_bytes: [u32; 3],
    /// Bytes in a cycle, for one core: from the three caches and from memory.
    pub bandwidths: [f64; 4],
}

const fn t(latency: u8, operations: u8, uses: &'static [(Ports, f32)]) -> Timing {
    Timing { latency, operations, uses }
}

// Zen 3 has four integer units, one more for branches, three for addresses, two that store, four
// vector pipes, two dividers and a bus between the kinds of registers.
const A0: Ports = 1;
const A1: Ports = 1 << 1;
const A2: Ports = 1 << 2;
const A3: Ports = 1 << 3;
const BRANCH: Ports = 1 << 4;
const VECTOR_LOAD: Ports = 3 << 5;
const ADDRESS: Ports = 7 << 5;
const VECTOR_STORE: Ports = 1 << 8;
const STORE: Ports = 3 << 8;
const F0: Ports = 1 << 10;
const F1: Ports = 1 << 11;
const F2: Ports = 1 << 12;
const F3: Ports = 1 << 13;
const DIVIDER: Ports = 1 << 14;
const BUS: Ports = 1 << 15;
const ALU: Ports = A0 | A1 | A2 | A3;
const FP: Ports = F0 | F1 | F2 | F3;

// Skylake's ports go by their numbers.
const P0: Ports = 1;
const P1: Ports = 1 << 1;
const P23: Ports = 3 << 2;
const P4: Ports = 1 << 4;
const P5: Ports = 1 << 5;
const P6: Ports = 1 << 6;
const P01: Ports = P0 | P1;
const P06: Ports = P0 | P6;
const P015: Ports = P01 | P5;
const P0156: Ports = P015 | P6;

const ZEN_3: Pipeline = Pipeline {
    name: "AMD Zen 3",
    issue_width: 5.0,
    fetch_width: 8,
    window: 56,
    groups: &[
        (DIVIDER, "the divider"),
        (VECTOR_STORE, "the vector store port"),
        (STORE, "the store ports"),
        (VECTOR_LOAD, "the vector load ports"),
        (ADDRESS, "the load and store ports"),
        (BUS, "the bus between general and vector registers"),
        (F0 | F1, "the vector multiply ports FP0 and FP1"),
        (F2 | F3, "the vector add and compare ports FP2 and FP3"),
        (F1 | F2, "the vector shuffle and shift ports FP1 and FP2"),
        (F0 | F3, "the vector integer multiply ports FP0 and FP3"),
        (F1, "the port FP1, which crosses lanes"),
        (F0 | F1 | F2, "the vector ports FP0 to FP2"),
        (F1 | F2 | F3, "the vector ports FP1 to FP3"),
        (FP, "the four vector ports"),
        (A1, "the integer multiplier"),
        (A1 | A2, "the integer shift ports"),
        (A0 | A3, "the ports of conditional moves"),
        (A0 | BRANCH, "the branch ports"),
        (ALU, "the four integer ports"),
        (ALU | BRANCH, "the integer and branch ports"),
    ],
    load: [t(5, 0, &[(ADDRESS, 1.0)]), t(8, 0, &[(VECTOR_LOAD, 1.0)])],
    store: [
        t(0, 0, &[(ADDRESS, 1.0), (STORE, 1.0)]),
        t(0, 0, &[(ADDRESS, 1.0), (VECTOR_STORE, 1.0)]),
    ],
    wide_access: t(0, 0, &[(ADDRESS, 0.35)]),
    scattered_store: t(0, 0, &[(STORE, 3.2)]),
    wide_crowding: 1.0,
    inner_branch: 0.0,
    forwarding: [5, 9],
    vector_bytes: 32,
    gigahertz: 3.2,
    cache_bytes: [32 << 10, 512 << 10, 32 << 20],
    bandwidths: [64.0, 30.0, 20.0, 6.0],
};

const SKYLAKE: Pipeline = Pipeline {
    name: "Intel Skylake",
    issue_width: 4.0,
    fetch_width: 6,
    window: 64,
    groups: &[
        (DIVIDER, "the divider"),
        (P4, "the store port 4"),
        (P23, "the load ports 2 and 3"),
        (P5, "the shuffle port 5"),
        (P0, "port 0"),
        (P1, "the integer multiplier on port 1"),
        (P01, "the floating-point ports 0 and 1"),
        (P0 | P5, "ports 0 and 5"),
        (P06, "the branch and shift ports 0 and 6"),
        (P015, "the vector ports 0, 1 and 5"),
        (P0156, "the four arithmetic ports"),
    ],
    load: [t(5, 0, &[(P23, 1.0)]), t(7, 0, &[(P23, 1.0)])],
    store: [t(0, 0, &[(P4, 1.0)]), t(0, 0, &[(P4, 1.0)])],
    wide_access: t(0, 0, &[]),
    scattered_store: t(0, 0, &[]),
    wide_crowding: 1.0,
    inner_branch: 0.0,
    forwarding: [4, 6],
    vector_bytes: 64,
    gigahertz: 3.0,
    cache_bytes: [32 << 10, 1 << 20, 32 << 20],
    bandwidths: [64.0, 28.0, 8.0, 4.0],
};

const FREE: Timing = t(0, 1, &[]);

/// Patterns, and their timing on Zen 3 and on Skylake. The first that fits counts. A pattern is the
/// start of a mnemonic; after a `/` it may ask for a load (`m`), a store (`s`), vectors of more than
/// 16 or 32 bytes (`y`, `z`), a general register (`g`), a mask (`k`) or a mask as the result (`K`).
type Table = &'static [(&'static str, Timing, Timing)];

#[rustfmt::skip]
const GENERAL: Table = &[
    ("mov/m mov/s nop push pop", FREE, FREE),
    ("movs movz movabs movb movw cltq cwtl", t(1, 1, &[(ALU, 1.0)]), t(1, 1, &[(P0156, 1.0)])),
    ("mov zeroupper", FREE, FREE),
    ("j ret", t(0, 1, &[(A0 | BRANCH, 1.0)]), t(0, 1, &[(P06, 1.0)])),
    ("call rep", t(50, 60, &[(ALU, 24.0), (FP, 40.0)]), t(50, 60, &[(P0156, 24.0), (P01, 30.0)])),
    ("cmovae setae", t(1, 1, &[(A0 | A3, 1.0)]), t(1, 1, &[(P06, 1.0)])),
    ("cmova cmovbe seta setbe", t(1, 1, &[(A0 | A3, 1.0)]), t(2, 2, &[(P06, 2.0)])),
    ("cmov set", t(1, 1, &[(A0 | A3, 1.0)]), t(1, 1, &[(P06, 1.0)])),
    ("sh sa ro bt cltd cqto", t(1, 1, &[(A1 | A2, 1.0)]), t(1, 1, &[(P06, 1.0)])),
    ("imul", t(3, 1, &[(A1, 1.0)]), t(3, 1, &[(P1, 1.0)])),
    ("mul", t(4, 2, &[(A1, 1.0)]), t(4, 2, &[(P1, 1.0), (P5, 1.0)])),
    ("idivq divq", t(14, 2, &[(DIVIDER, 7.0)]), t(42, 57, &[(DIVIDER, 24.0)])),
    ("idiv div", t(12, 2, &[(DIVIDER, 6.0)]), t(26, 10, &[(DIVIDER, 6.0)])),
    ("popcnt lzcnt", t(1, 1, &[(ALU, 1.0)]), t(3, 1, &[(P1, 1.0)])),
    ("tzcnt", t(2, 2, &[(ALU, 2.0)]), t(3, 1, &[(P1, 1.0)])),
    ("bsf bsr", t(4, 7, &[(ALU, 12.0)]), t(3, 1, &[(P1, 1.0)])),
    ("bls", t(2, 2, &[(ALU, 2.0)]), t(1, 1, &[(P1 | P5, 1.0)])),
    ("lea3", t(2, 2, &[(ALU, 2.0)]), t(3, 1, &[(P1, 1.0)])),
    ("lea", t(1, 1, &[(ALU, 1.0)]), t(1, 1, &[(P1 | P5, 1.0)])),
    ("add sub adc sbb and or xor not neg inc dec cmp test bswap xchg", t(1, 1, &[(ALU, 1.0)]), t(1, 1, &[(P0156, 1.0)])),
];

const SHUFFLE: Timing = t(1, 1, &[(F1 | F2, 1.0)]);
const PORT_5: Timing = t(1, 1, &[(P5, 1.0)]);
const ACROSS: Timing = t(3, 1, &[(P5, 1.0)]);
const ARITHMETIC: Timing = t(4, 1, &[(P01, 1.0)]);

#[rustfmt::skip]
const VECTOR: Table = &[
    ("maskmovps/s pmaskmovd/s", t(1, 42, &[(VECTOR_STORE, 11.0)]), t(1, 3, &[(P0, 1.0)])),
    ("maskmov/s pmaskmov/s", t(1, 18, &[(VECTOR_STORE, 5.0)]), t(1, 3, &[(P0, 1.0)])),
    ("maskmov pmaskmov", t(1, 1, &[(F0 | F1, 1.0)]), t(1, 2, &[(P015, 1.0)])),
    ("gatherdps/y pgatherdd/y", t(20, 39, &[(VECTOR_LOAD, 15.0), (FP, 16.0)]), t(15, 5, &[(P23, 7.0), (P015, 4.0)])),
    ("gather pgather", t(12, 23, &[(VECTOR_LOAD, 9.0), (FP, 8.0)]), t(13, 5, &[(P23, 3.0), (P015, 4.0)])),
    ("insertf/m inserti/m", t(2, 1, &[(F1, 1.0)]), t(1, 2, &[(P015, 1.0)])),
    ("movhp/m movlp/m insertps pinsr/m", SHUFFLE, t(1, 2, &[(P5, 1.0)])),
    ("extractps/s pextr/s movhp/s", t(1, 2, &[(F1 | F2, 1.0)]), t(1, 2, &[(P5, 1.0)])),
    ("extract/s", t(1, 2, &[]), t(1, 2, &[])),
    ("pbroadcastb/m pbroadcastw/m pmovsx/m pmovzx/m", SHUFFLE, t(1, 2, &[(P5, 1.0)])),
    ("mov/s", FREE, FREE),
    ("mov/k", t(1, 1, &[(FP, 1.0)]), t(1, 1, &[(P015, 1.0)])),
    ("mov/m broadcast/m pbroadcast/m kmov/m kmov/s", FREE, FREE),
    ("pcmp/K cmp/K ptest/K", t(3, 1, &[(F2 | F3, 1.0)]), t(3, 1, &[(P5, 1.0)])),
    ("pmov/K", t(1, 1, &[(F2 | F3, 1.0)]), t(3, 1, &[(P0, 1.0)])),
    ("pmin/z pmax/z padds/z paddus/z psubs/z psubus/z pavg/z pabs/z psl/z psr/z prol/z", SHUFFLE, t(1, 1, &[(P0, 1.0)])),
    ("extractps pextr", t(4, 2, &[(BUS, 1.0), (F1 | F2, 1.0)]), t(3, 2, &[(P0, 1.0), (P5, 1.0)])),
    ("pbroadcast/g", t(1, 2, &[(BUS, 1.0), (F1 | F2, 1.0)]), ACROSS),
    ("pinsr", t(1, 2, &[(BUS, 1.0), (F1 | F2, 1.0)]), t(2, 2, &[(P5, 2.0)])),
    ("cvt/g", t(6, 2, &[(BUS, 1.0), (F2 | F3, 1.0)]), t(6, 2, &[(P01, 1.0), (P5, 1.0)])),
    ("mov/g pmovmsk kmov", t(3, 1, &[(BUS, 1.0)]), t(2, 1, &[(P0 | P5, 1.0)])),
    ("ucomi comi ptest test kortest", t(6, 2, &[(BUS, 1.0), (F2 | F3, 1.0)]), t(3, 1, &[(P0, 1.0)])),
    ("mova movu movdq", FREE, FREE),
    ("movss movsd movq blendp pblendd", t(1, 1, &[(FP, 1.0)]), t(1, 1, &[(P015, 1.0)])),
    ("fm fnm", t(4, 1, &[(F0 | F1, 1.0)]), ARITHMETIC),
    ("mul rcp rsqrt", t(3, 1, &[(F0 | F1, 1.0)]), ARITHMETIC),
    ("add sub", t(3, 1, &[(F2 | F3, 1.0)]), ARITHMETIC),
    ("min max cmp", t(1, 1, &[(F2 | F3, 1.0)]), ARITHMETIC),
    ("divps/y", t(10, 1, &[(F1, 1.0), (DIVIDER, 3.0)]), t(11, 1, &[(P0, 1.0), (DIVIDER, 5.0)])),
    ("divps divss", t(10, 1, &[(F1, 1.0), (DIVIDER, 3.0)]), t(11, 1, &[(P0, 1.0), (DIVIDER, 3.0)])),
    ("div/y", t(13, 1, &[(F1, 1.0), (DIVIDER, 4.5)]), t(14, 1, &[(P0, 1.0), (DIVIDER, 8.0)])),
    ("div", t(13, 1, &[(F1, 1.0), (DIVIDER, 4.5)]), t(14, 1, &[(P0, 1.0), (DIVIDER, 4.0)])),
    ("sqrtps/y", t(14, 1, &[(F1, 1.0), (DIVIDER, 5.0)]), t(12, 1, &[(P0, 1.0), (DIVIDER, 6.0)])),
    ("sqrtps sqrtss", t(14, 1, &[(F1, 1.0), (DIVIDER, 5.0)]), t(12, 1, &[(P0, 1.0), (DIVIDER, 3.0)])),
    ("sqrt/y", t(20, 1, &[(F1, 1.0), (DIVIDER, 8.5)]), t(18, 1, &[(P0, 1.0), (DIVIDER, 12.0)])),
    ("sqrt", t(20, 1, &[(F1, 1.0), (DIVIDER, 8.5)]), t(18, 1, &[(P0, 1.0), (DIVIDER, 6.0)])),
    ("round rndscale", t(3, 1, &[(F2 | F3, 1.0)]), t(8, 2, &[(P01, 2.0)])),
    ("cvtdq2pd/y cvtps2pd/y", t(4, 2, &[(F2 | F3, 2.0)]), t(7, 2, &[(P01, 1.0), (P5, 1.0)])),
    ("cvtpd/y cvttpd/y", t(6, 2, &[(F2 | F3, 2.0)]), t(7, 2, &[(P01, 1.0), (P5, 1.0)])),
    ("cvt", t(3, 1, &[(F2 | F3, 1.0)]), ARITHMETIC),
    ("blendv pblendv", t(1, 1, &[(F0 | F1, 1.0)]), t(2, 2, &[(P015, 2.0)])),
    ("padds paddus psubs psubus pavg pabs psign", t(1, 1, &[(F0 | F1, 1.0)]), t(1, 1, &[(P01, 1.0)])),
    ("pmin pmax pcmp", t(1, 1, &[(FP, 1.0)]), t(1, 1, &[(P01, 1.0)])),
    ("padd psub pand por pxor and or xor ptern blendm pblendm pmovm2 k", t(1, 1, &[(FP, 1.0)]), t(1, 1, &[(P015, 1.0)])),
    ("pmullq", t(4, 1, &[(F0 | F3, 1.0)]), t(15, 3, &[(P01, 3.0)])),
    ("pmulld", t(3, 1, &[(F0 | F3, 1.0)]), t(10, 2, &[(P01, 2.0)])),
    ("pmul pmadd pdp plzcnt", t(3, 1, &[(F0 | F3, 1.0)]), t(5, 1, &[(P01, 1.0)])),
    ("psad popcnt", t(3, 1, &[(F0 | F3, 1.0)]), ACROSS),
    ("pslldq psrldq", SHUFFLE, PORT_5),
    ("psl psr prol pror", SHUFFLE, t(1, 1, &[(P01, 1.0)])),
    ("pmovsx/y pmovzx/y", t(4, 2, &[(F1, 1.25), (FP, 1.0)]), ACROSS),
    ("insert broadcast/y pbroadcast/y", t(2, 1, &[(F1, 1.0)]), ACROSS),
    ("extract perm2 shuff shufi align", t(3, 1, &[(F1, 1.0)]), ACROSS),
    ("permil pmovsx pmovzx broadcast pbroadcast pshuf shuf unpck punpck pack palignr pblend mov", SHUFFLE, PORT_5),
    ("permq permpd", t(6, 2, &[(F1, 1.25), (FP, 1.0)]), ACROSS),
    ("perm", t(8, 2, &[(F1, 1.0), (FP, 1.0)]), ACROSS),
    ("pmov compress expand pcompress pexpand", t(4, 2, &[(F1 | F2, 2.0)]), t(4, 2, &[(P5, 2.0)])),
];

impl Form<'_> {
    fn fits(&self, pattern: &str) -> bool {
        let (start, demand) = pattern.split_once('/').unwrap_or((pattern, ""));
        self.mnemonic.starts_with(start)
            && match demand {
                "m" => self.loads,
                "s" => self.stores,
                "y" => self.vector_bytes > 16,
                "z" => self.vector_bytes > 32,
                "k" => self.is_masked,
                "K" => self.writes_mask,
                "g" => self.has_general_register,
                _ => true,
            }
    }
}

impl Core {
    pub fn pipeline(self) -> &'static Pipeline {
        match self {
            Core::Zen3 => &ZEN_3,
            Core::Skylake => &SKYLAKE,
            Core::IceLake => &ice_lake::PIPELINE,
        }
    }

    /// `None` for an instruction that the tables lack. A `lea` with three parts is `lea3`.
    pub fn timing(self, form: Form) -> Option<Timing> {
        let table = if form.vector_bytes > 0 { VECTOR } else { GENERAL };
        let (_, zen, skylake) =
            table.iter().find(|row| row.0.split(' ').any(|it| form.fits(it)))?;
        Some(match self {
            Core::Zen3 => *zen,
            Core::Skylake => *skylake,
            Core::IceLake => ice_lake::timing(form).unwrap_or(*skylake),
        })
    }

    /// The ports that serve in place of some for vectors of so many bytes, and how many times as
    /// long. Intel joins ports 0 and 1 for 64 bytes; a narrower core would take the halves in turn.
    /// `widest` is of all the vectors of the loop.
    pub fn widened(self, ports: Ports, vector_bytes: u32, widest: u32) -> (Ports, f32) {
        match self {
            Core::Skylake | Core::IceLake
                if (16..widest).contains(&vector_bytes) && widest == 64 =>
            {
                (ports & !P1, 1.0)
            }
            Core::Skylake | Core::IceLake if vector_bytes == 64 => match ports {
                DIVIDER | ice_lake::STORES => (ports, 2.0),
                ice_lake::CACHE => (ports, ice_lake::WHOLE_LINE),
                _ if ports & P015 == 0 => (ports, 1.0),
                P01 => (P0 | P5, self.pipeline().wide_crowding),
                _ => (ports & !P1, self.pipeline().wide_crowding),
            },
            _ => (ports, vector_bytes.div_ceil(self.pipeline().vector_bytes).max(1) as f32),
        }
    }

    /// The most floating-point operations that a lane does in a cycle.
    pub fn peak_per_lane(self, fuses: bool) -> f64 {
        if self == Core::Zen3 || fuses { 4.0 } else { 2.0 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_use_of_ports_lies_in_some_group() {
        for (patterns, zen, skylake) in GENERAL.iter().chain(VECTOR) {
            for (core, timing) in [(&ZEN_3, zen), (&SKYLAKE, skylake)] {
                let is_covered = |ports: Ports| core.groups.iter().any(|it| ports & !it.0 == 0);
                assert!(timing.uses.iter().all(|it| is_covered(it.0)), "{patterns}");
            }
        }
    }
}
