//! Merges the accesses with which portable code reads or writes a number byte by byte, as in
//! `p[0] | p[1] << 8`, into one access and, for the other byte order, a swap.

use rustc_hash::FxHashMap;
use scoplab_ir::Span;

use super::writer::Writer;
use crate::low::*;
use crate::rewrite::substitute;

/// For each byte of a value, from the lowest, the load that it comes from; `None` for a zero.
type Sources = [Option<Access>; 8];

/// Leaves dead code behind.
pub(super) fn merge_bytes(body: &mut Body) {
    let (mut region, mut merged) = (std::mem::take(&mut body.region), FxHashMap::default());
    region.for_each_region_mut(&mut |region| {
        if region.nodes.iter().filter_map(Node::access).filter(|it| is_byte(it)).count() >= 2 {
            let loaded = merge_loads(body, std::mem::take(&mut region.nodes), &mut merged);
            region.nodes = merge_stores(body, loaded);
        }
    });
    body.region = region;
    substitute(body, &merged);
}

fn is_byte(access: &Access) -> bool {
    access.bytes() == 1 && access.is_plain()
}

/// The access to all of 2, 4 or 8 neighbouring bytes, and whether the first is the highest.
fn joined(bytes: &[Access]) -> Option<(Access, bool)> {
    let steps_by = |step: i32| {
        let follows =
            |it: &[Access]| (it[1].base, it[1].offset) == (it[0].base, it[0].offset + step);
        bytes.windows(2).all(follows)
    };
    let (ty, narrow) = match bytes.len() {
        2 => (Type::I32, Some(Narrow::U16)),
        4 => (Type::I32, None),
        8 => (Type::I64, None),
        _ => return None,
    };
    let is_swapped = !steps_by(1);
    let lowest = if is_swapped { bytes[bytes.len() - 1] } else { bytes[0] };
    let origin = bytes.iter().fold(lowest.origin, |all, it| all.or(it.origin));
    (!is_swapped || steps_by(-1)).then_some((Access { ty, narrow, origin, ..lowest }, is_swapped))
}

fn swapped(writer: &mut Writer, value: Value, access: &Access, span: Span) -> Value {
    let swapped = writer.op(Opcode::ByteSwap, access.ty, &[value], span);
    match access.narrow {
        Some(_) => writer.with_bits(Opcode::ShiftRightUnsigned, swapped, 16, span),
        None => swapped,
    }
}

fn sources(body: &Body, value: Value, known: &FxHashMap<Value, Sources>) -> Option<Sources> {
    let (op, width) = (body.op(value)?, body.ty(value).scalar.bytes() as usize);
    let mut bytes = *known.get(op.operands.first()?).filter(|_| !body.ty(value).is_float())?;
    match op.opcode {
        Opcode::ZeroExtend => {}
        Opcode::Convert if bytes[3..].iter().all(Option::is_none) => {}
        Opcode::ShiftLeft => {
            let count = usize::try_from(body.bits(op.operands[1])?).ok()?;
            (count % 8 == 0 && count / 8 < width).then_some(())?;
            bytes.rotate_right(count / 8);
            bytes[..count / 8].fill(None);
            bytes[width..].fill(None);
        }
        Opcode::Or | Opcode::Xor | Opcode::Add => {
            for (own, other) in bytes.iter_mut().zip(known.get(&op.operands[1])?) {
                (own.is_none() || other.is_none()).then_some(())?;
                *own = own.or(*other);
            }
        }
        _ => return None,
    }
    Some(bytes).filter(|_| !body.ty(value).is_vector())
}

fn merge_loads(
    body: &mut Body,
    nodes: Vec<Node>,
    merged: &mut FxHashMap<Value, Value>,
) -> Vec<Node> {
    let (mut writer, mut known) = (Writer { body, nodes: Vec::new() }, FxHashMap::default());
    for node in nodes {
        let (span, mut whole) = (node.span, None);
        match node.kind {
            NodeKind::Load(value, access)
                if is_byte(&access) && access.narrow == Some(Narrow::U8) =>
            {
                known.insert(value, std::array::from_fn(|byte| (byte == 0).then_some(access)));
            }
            NodeKind::Let(value) if let Some(bytes) = sources(writer.body, value, &known) => {
                known.insert(value, bytes);
                let low: Vec<Access> = bytes.iter().map_while(|it| *it).collect();
                let is_whole = bytes[low.len()..].iter().all(Option::is_none);
                whole = joined(&low).filter(|_| is_whole).map(|it| (value, it));
            }
            NodeKind::Load(..) | NodeKind::Let(_) => {}
            // The merged load comes later than its parts.
            _ => known.clear(),
        }
        writer.nodes.push(node);
        let Some((value, (access, is_swapped))) = whole else { continue };
        let mut loaded = writer.load(access, span);
        if is_swapped {
            loaded = swapped(&mut writer, loaded, &access, span);
        }
        merged.insert(value, writer.to(Opcode::ZeroExtend, writer.body.ty(value), loaded, span));
    }
    writer.nodes
}

/// The value of which the lowest byte of this one is a byte, and which.
fn byte_of(body: &Body, value: Value) -> (Value, i64) {
    let Some(op) = body.op(value) else { return (value, 0) };
    let (inner, constant) = (op.operands[0], op.operands.get(1).and_then(|&it| body.bits(it)));
    let bits = i64::from(body.ty(inner).scalar.bits());
    match (op.opcode, constant) {
        _ if let Some((source, _)) = body.sign_extension(op) => byte_of(body, source),
        (Opcode::And, Some(mask)) if mask & 0xFF == 0xFF => byte_of(body, inner),
        (Opcode::Convert, _) if !body.ty(inner).is_float() => byte_of(body, inner),
        (Opcode::ShiftRight | Opcode::ShiftRightUnsigned, Some(count))
            if count % 8 == 0 && (0..bits).contains(&count) =>
        {
            (inner, count / 8)
        }
        _ => (value, 0),
    }
}

/// A store of a byte that waits for its neighbours.
struct Waiting {
    position: usize,
    access: Access,
    source: Value,
    byte: i64,
}

fn merge_stores(body: &mut Body, nodes: Vec<Node>) -> Vec<Node> {
    let (mut writer, mut run) = (Writer { body, nodes: Vec::new() }, Vec::<Waiting>::new());
    for node in nodes {
        match node.kind {
            NodeKind::Store(access, value) if is_byte(&access) => {
                let (source, byte) = byte_of(writer.body, value);
                if run.last().is_some_and(|it| (it.source, it.access.base) != (source, access.base))
                {
                    finish(&mut writer, std::mem::take(&mut run));
                }
                run.push(Waiting { position: writer.nodes.len(), access, source, byte });
            }
            NodeKind::Let(_) => {}
            _ => finish(&mut writer, std::mem::take(&mut run)),
        }
        writer.nodes.push(node);
    }
    finish(&mut writer, run);
    writer.nodes
}

/// Replaces the stores by one after the last node, if they are all the low bytes of their source.
fn finish(writer: &mut Writer, run: Vec<Waiting>) {
    let of_byte = |byte| run.iter().find(|it| it.byte == byte).map(|it| it.access);
    let bytes: Option<Vec<Access>> = (0..run.len() as i64).map(of_byte).collect();
    let Some((access, is_swapped)) = bytes.and_then(|bytes| joined(&bytes)) else { return };
    let (mut value, span) = (run[0].source, writer.nodes[run[0].position].span);
    for waiting in run.iter().rev() {
        writer.nodes.remove(waiting.position);
    }
    value = writer.to(Opcode::Convert, access.ty, value, span);
    if is_swapped {
        value = swapped(writer, value, &access, span);
    }
    writer.store(access, value, span);
}
