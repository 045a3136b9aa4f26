//! Ice Lake, by what differs from Skylake.

use super::*;

pub(super) const STORES: Ports = P4 | 1 << 9;
const P15: Ports = P1 | P5;
/// Loads and stores share the ways into the first cache.
pub(super) const CACHE: Ports = 3 << 10;
/// How much longer than 32 bytes a whole line takes there.
pub(super) const WHOLE_LINE: f32 = 2.2;
const LOAD: &[(Ports, f32)] = &[(P23, 1.0), (CACHE, 0.65)];
const STORE: Timing = t(0, 0, &[(STORES, 1.0), (CACHE, 0.65)]);

pub(super) const PIPELINE: Pipeline = Pipeline {
    name: "Intel Ice Lake",
    issue_width: 4.7,
    fetch_width: 16,
    window: 80,
    groups: &[
        (DIVIDER, "the divider"),
        (CACHE, "the bandwidth of the first cache"),
        (STORES, "the store ports 4 and 9"),
        (P23, "the load ports 2 and 3"),
        (P5, "the shuffle port 5"),
        (P0, "port 0"),
        (P1, "the integer multiplier on port 1"),
        (P01, "the floating-point ports 0 and 1"),
        (P15, "the shuffle ports 1 and 5"),
        (P0 | P5, "ports 0 and 5"),
        (P06, "the branch and shift ports 0 and 6"),
        (P015, "the vector ports 0, 1 and 5"),
        (P0156, "the four arithmetic ports"),
    ],
    load: [t(5, 0, LOAD), t(7, 0, LOAD)],
    store: [STORE; 2],
    scattered_store: t(0, 0, &[(STORES, 1.0)]),
    wide_crowding: 1.1,
    inner_branch: 0.45,
    forwarding: [5, 6],
    cache_bytes: [48 << 10, 1280 << 10, 32 << 20],
    bandwidths: [96.0, 32.0, 8.0, 4.0],
    ..SKYLAKE
};

const SIMPLE: Timing = t(1, 1, &[(P0156, 1.0)]);

#[rustfmt::skip]
const GENERAL: &[(&str, Timing)] = &[
    ("idivq divq", t(18, 4, &[(DIVIDER, 10.0), (P0156, 4.0)])),
    ("idiv div", t(12, 4, &[(DIVIDER, 6.0), (P0156, 4.0)])),
    ("lea3", t(1, 1, &[(P15, 1.0)])),
    ("lea", SIMPLE),
];

#[rustfmt::skip]
const VECTOR: &[(&str, Timing)] = &[
    ("pshufb pshufd pshuflw pshufhw shufps shufpd punpck unpck", t(1, 1, &[(P15, 1.0)])),
    // With the microcode that has been usual since 2023.
    ("gather pgather", t(26, 50, &[(P23, 50.0)])),
    ("permt2b permt2w", t(5, 3, &[(P5, 2.0), (P015, 1.0)])),
];

pub(super) fn timing(form: Form) -> Option<Timing> {
    let table = if form.vector_bytes > 0 { VECTOR } else { GENERAL };
    table.iter().find(|row| row.0.split(' ').any(|it| form.fits(it))).map(|row| row.1)
}
