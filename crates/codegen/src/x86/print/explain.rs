//! What an instruction does, in one line.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::syntax::{address_sum, operand_text};
use crate::x86::Syntax;
use crate::x86::code::*;

/// By mnemonic without its `v`. `{d}` is the destination, `{a}` and `{b}` the first two sources (a
/// two-operand instruction's first is its destination), and `{s}` the last that is no immediate.
/// `{m}` is the mask register that it runs under.
const MEANINGS: &[(&str, &str)] = &[
    (
        "mov movabs movaps movups movupd movss movsd movd movq movdqu8 movdqu16 kmovb kmovw kmovd kmovq",
        "{d} = {s}",
    ),
    ("movsx movsxd pmovsxb pmovsxw pmovsxd", "{d} = {s}, widened with its sign"),
    ("movzx pmovzxb pmovzxw pmovzxd", "{d} = {s}, widened with zeros"),
    ("pmovqd pmovdw pmovdb pmovwb", "{d} = the low bits of each lane of {s}"),
    (
        "packssd packssw packusd packusw",
        "{d} = the lanes of {a} and {b}, saturated to half their width",
    ),
    ("padds paddus", "{d} = {a} + {b}, saturated"),
    ("psubs psubus", "{d} = {a} - {b}, saturated"),
    ("pavg", "{d} = the average of {a} and {b}, rounded up"),
    ("pmulh pmulhu", "{d} = the upper half of {a} * {b}"),
    ("pmulhrs", "{d} = {a} * {b} / 32768, rounded"),
    ("pmaddwd", "{d} = the products of the 16-bit lanes of {a} and {b}, added in pairs"),
    (
        "pdpbusd",
        "{d} += the products of the unsigned bytes of {a} and the signed ones of {b}, in fours",
    ),
    ("psadbw", "{d} = the absolute differences of the bytes of {a} and {b}, added in eights"),
    ("pshufb", "{d} = the bytes of {a}, in the order that {b} gives"),
    ("pslldq psrldq", "{d} = {a}, moved by {b} bytes"),
    ("pextr extractps", "{d} = one lane of {s}"),
    ("gatherd", "{d} = one element of {a} for each index, in the lanes that the mask selects"),
    ("maskmovps maskmovpd", "{d} = {s}, only in the lanes that {a} selects"),
    ("add padd", "{d} = {a} + {b}"),
    ("sub psub", "{d} = {a} - {b}"),
    ("imul mul pmull", "{d} = {a} * {b}"),
    ("pmuldq pmuludq", "{d} = the 64-bit products of the even lanes of {a} and {b}"),
    ("div", "{d} = {a} / {b}"),
    ("tzcnt bsf", "{d} = the position of the lowest bit that is set in {s}"),
    ("bsr", "{d} = the position of the highest bit that is set in {s}"),
    ("lzcnt plzcnt", "{d} = the number of zeros above the highest bit that is set in {s}"),
    ("popcnt", "{d} = the number of bits that are set in {s}"),
    ("blsr", "{d} = {s} without its lowest bit that is set"),
    ("bswap", "Reverses the bytes of {d}"),
    ("rol prol", "{d} = {a}, rotated left by {b} bits"),
    ("ror rorx", "{d} = {a}, rotated right by {b} bits"),
    ("not", "{d} = ~{d}"),
    ("neg", "{d} = -{d}"),
    ("and pand", "{d} = {a} & {b}"),
    ("andn pandn", "{d} = ~{a} & {b}"),
    ("or por", "{d} = {a} | {b}"),
    ("xor pxor", "{d} = {a} ^ {b}"),
    ("pternlog", "{d} = the function of the bits of {d}, {a} and {b} that the number tabulates"),
    ("shl shlx psll psllv", "{d} = {a} << {b}"),
    ("shr shrx psrl psrlv", "{d} = {a} >> {b}, shifting in zeros"),
    ("sar sarx psra psrav", "{d} = {a} >> {b}, keeping the sign"),
    ("min pmins pminu", "{d} = the lesser of {a} and {b}"),
    ("max pmaxs pmaxu", "{d} = the greater of {a} and {b}"),
    ("ptestm", "{d} = a mask of where {a} and {b} share a bit"),
    ("ptestnm", "{d} = a mask of where {a} and {b} share no bit"),
    ("pabs", "{d} = the absolute value of {s}"),
    ("sqrt", "{d} = the square root of {s}"),
    ("round rndscale", "{d} = {s}, rounded to a whole number"),
    ("fmadd231", "{d} = {a} * {b} + {d}, rounded once"),
    ("fmsub231", "{d} = {a} * {b} - {d}, rounded once"),
    ("fnmadd231", "{d} = {d} - {a} * {b}, rounded once"),
    ("fnmsub231", "{d} = -({a} * {b}) - {d}, rounded once"),
    ("fmadd213", "{d} = {d} * {a} + {b}, rounded once"),
    ("fmsub213", "{d} = {d} * {a} - {b}, rounded once"),
    ("fnmadd213", "{d} = {b} - {d} * {a}, rounded once"),
    ("fnmsub213", "{d} = -({d} * {a}) - {b}, rounded once"),
    ("cmp ucomi", "Compares {a} with {b}, and sets the flags"),
    ("test", "Sets the flags from {a} & {b}"),
    ("cdq cqo", "Fills rdx with the sign of rax, ready for a division"),
    ("broadcast pbroadcast movddup", "{d} = {s} in every lane"),
    ("blendv pblendvb", "{d} = {b} in the lanes that {s} selects, and {a} in the others"),
    ("blendm pblendm", "{d} = {b} in the lanes that {m} selects, and {a} in the others"),
    (
        "movmsk pmovmskb pmovb2m pmovw2m pmovd2m pmovq2m",
        "{d} = one bit for each lane of the mask {s}",
    ),
    ("pmovm2", "{d} = all ones in the lanes that {s} selects, and zeros in the others"),
    ("kand", "{d} = the lanes that both {a} and {b} select"),
    ("kandn", "{d} = the lanes that {b} selects and {a} does not"),
    ("kor", "{d} = the lanes that {a} or {b} selects"),
    ("kxor", "{d} = the lanes that just one of {a} and {b} selects"),
    ("knot", "{d} = the lanes that {s} does not select"),
    ("kshiftr", "{d} = the upper half of the mask {s}"),
    ("kunpckb kunpckw kunpckd", "{d} = the mask {b}, and then the mask {a}"),
    ("kortest", "Sets the zero flag if {s} selects no lane"),
    ("compress pcompress", "{d} = the lanes of {s} that {m} selects, moved together"),
    ("expand pexpand", "{d} = the first lanes of {s}, moved to those that {m} selects"),
    ("permt2", "{d} = lanes picked from {d} and {b}, in the order that {a} gives"),
    ("pshufd permil perm", "{d} = the lanes of {s}, rearranged"),
    ("palignr align", "{d} = the top of {b}, and then the lanes of {a}"),
    ("shuf shuff64x2 perm2f128", "{d} = lanes picked from {a} and {b}"),
    ("unpckl punpcklbw punpcklwd", "{d} = the lower lanes of {a} and {b} in turn"),
    ("unpckh punpckhbw punpckhwd", "{d} = the upper lanes of {a} and {b} in turn"),
    ("insertps pinsr", "{d} = {a}, with {b} in one lane"),
    (
        "movhps movlhps insertf128 insertf32x4 insertf64x4",
        "{d} = {a} in the lower half, and {b} in the upper",
    ),
    ("extractf128 extractf32x4 extractf64x4", "{d} = an upper part of {s}"),
    ("zeroupper", "Clears the upper parts of the vector registers, which would slow SSE code down"),
    ("push", "Saves {d} on the stack"),
    ("pop", "Restores {d} from the stack"),
    ("call", "Calls {d}"),
    ("ret", "Returns to the caller"),
    ("jmp", "Goes on at {d}"),
    ("ud2", "Stops the program; control never gets here"),
];

const CONDITIONS: &[(&str, &str)] = &[
    ("e eq", "equal"),
    ("ne neq", "not equal"),
    ("l lt", "less"),
    ("le", "less or equal"),
    ("g gt nle", "greater"),
    ("ge nlt", "greater or equal"),
    ("ngt", "not greater"),
    ("nge", "not greater or equal"),
    ("b ltu", "below"),
    ("be leu", "below or equal"),
    ("a nleu", "above"),
    ("ae nltu", "above or equal"),
    ("p", "unordered"),
    ("np", "ordered"),
];

/// The endings that give the type of the lanes, with their size; 0 for a scalar.
const SUFFIXES: [(&str, &str, u32); 8] = [
    ("ss", "float", 0),
    ("sd", "double", 0),
    ("ps", "floats", 4),
    ("pd", "doubles", 8),
    ("b", "8-bit integers", 1),
    ("w", "16-bit integers", 2),
    ("d", "32-bit integers", 4),
    ("q", "64-bit integers", 8),
];

fn look_up(table: &[(&str, &'static str)], word: &str) -> Option<&'static str> {
    table.iter().find(|entry| entry.0.split(' ').any(|name| name == word)).map(|entry| entry.1)
}

fn meaning(stem: &str) -> Option<String> {
    let with_condition = |prefix: &str, pattern: &str| {
        Some(pattern.replace("{c}", look_up(CONDITIONS, stem.strip_prefix(prefix)?)?))
    };
    static BY_MNEMONIC: LazyLock<FxHashMap<&str, &str>> = LazyLock::new(|| {
        let each = |&(names, meaning): &'static (&str, &str)| {
            names.split(' ').map(move |it| (it, meaning))
        };
        MEANINGS.iter().rev().flat_map(each).collect()
    });
    BY_MNEMONIC
        .get(stem)
        .map(|&it| it.to_owned())
        .or_else(|| with_condition("j", "Goes on at {d} if the comparison found: {c}"))
        .or_else(|| with_condition("cmov", "{d} = {s} if the comparison found: {c}"))
        .or_else(|| with_condition("set", "{d} = 1 if the comparison found: {c}; otherwise 0"))
        .or_else(|| with_condition("cmp", "{d} = a mask of where {a} against {b} is: {c}"))
        .or_else(|| with_condition("pcmp", "{d} = a mask of where {a} against {b} is: {c}"))
}

fn conversion(name: &str) -> Option<String> {
    let target = match name.strip_prefix("cvt")?.split_once('2')?.1 {
        "ss" | "ps" => "float",
        "sd" | "pd" => "double",
        _ if name.starts_with("cvtt") => "an integer, dropping the fraction",
        _ => "the nearest integer",
    };
    Some(format!("{{d}} = {{s}}, converted to {target}"))
}

pub(super) fn explain(instruction: &Instruction) -> Option<String> {
    let name = instruction.mnemonic.trim_start_matches('v');
    let count = instruction.operands.len() - usize::from(instruction.masking.is_some());
    let (operands, mask) = instruction.operands.split_at(count);
    let text = |operand: &Operand| match operand {
        Operand::Memory { address, bytes: 0, .. } => address_sum(address),
        Operand::Memory { address, .. } => format!("memory[{}]", address_sum(address)),
        Operand::Callee { symbol, .. } => symbol.clone(),
        _ => operand_text(operand, Syntax::Intel),
    };
    let names: Vec<String> = operands.iter().map(text).collect();
    let typed = || {
        SUFFIXES.iter().find_map(|&(suffix, elements, size)| {
            let pattern = meaning(name.strip_suffix(suffix)?)?;
            let width = operands.iter().filter_map(|it| {
                if let Operand::Register(_, bytes) = it { Some(*bytes) } else { None }
            });
            Some(match width.max().and_then(|bytes| bytes.checked_div(size)) {
                Some(lanes) => format!("{pattern} ({lanes} {elements})"),
                None => format!("{pattern} ({elements})"),
            })
        })
    };
    let pattern = match (name, &names[..]) {
        ("lea", _) => "{d} = {s}".to_owned(),
        (".byte 0x66" | ".short 0x6666" | "rex64", _) => {
            "Padding, by which the linker knows the lookup of a thread-local variable".to_owned()
        }
        ("rep movsb", _) => "Copies rcx bytes from the address in rsi to that in rdi".to_owned(),
        ("idiv" | "div", [_]) => {
            "Divides rdx:rax by {d}: the quotient goes to rax, the remainder to rdx".to_owned()
        }
        ("imul" | "mul", [_]) => "rdx:rax = rax * {d}".to_owned(),
        ("xor" | "xorps", [.., left, right]) if left == right => "{d} = 0".to_owned(),
        _ if let Some(stem) = name.strip_suffix(['b', 'w', 'd', 'q'])
            && let Some(pattern) = meaning(stem).filter(|_| name.starts_with('k')) =>
        {
            pattern
        }
        _ => meaning(name).or_else(|| conversion(name)).or_else(typed)?,
    };
    let is_source = |position: &usize| !matches!(operands[*position], Operand::Immediate(_));
    let last = (0..names.len()).rev().find(is_source).unwrap_or(0);
    let is_short = names.len() == 2 || (names.len() == 3 && last == 1 && name.starts_with("shuf"));
    let first = usize::from(!is_short);
    let slots = [("{d}", 0), ("{a}", first), ("{b}", first + 1), ("{s}", last)];
    let filled = slots.iter().fold(pattern, |text, &(slot, position)| {
        text.replace(slot, names.get(position).map_or("", |it| it))
    });
    Some(match mask.first().map(text) {
        Some(mask) if filled.contains("{m}") => filled.replace("{m}", &mask),
        Some(mask) => format!("{filled}, only in the lanes that {mask} selects"),
        None => filled,
    })
}
