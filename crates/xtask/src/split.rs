//! Cuts the compiler's module in two, so that the page fetches rarely used features on first use.
//!
//! `first.wasm` is the module with a trap in the place of each function that only those features
//! reach. `rest.wasm` holds the edits that make it whole again, so nothing is downloaded twice and
//! no index changes. Binaryen's `wasm-split` is not in its npm package.

use std::collections::HashSet;
use std::ops::Range;

use anyhow::{Context, Result};
use wasmparser::{ExternalKind, Operator, Parser, Payload, TypeRef};

use crate::relocations::{late_entries, table_entries};

/// A body of three bytes: no locals, `unreachable`, `end`.
const TRAP: [u8; 4] = [3, 0, 0, 0x0b];
const HEADER: &[u8] = b"\0asm\x01\0\0\0";

pub struct Parts {
    pub first: Vec<u8>,
    /// A module with the one custom section `edits`. An edit is three little-endian `u32`s, the
    /// bytes to keep, to drop and to insert, followed by those to insert.
    pub rest: Vec<u8>,
}

/// `linked` is the linker's output, of which `module` was made. `is_late` tells by its name whether an
/// export waits for the rest.
pub fn split(module: &[u8], linked: &[u8], is_late: impl Fn(&str) -> bool) -> Result<Parts> {
    let late = late_entries(linked, &is_late)?;
    let Code { size_field, bodies, is_reached } = Code::of(module, is_late, &late)?;
    let mut replacements: Vec<(Range<usize>, Vec<u8>)> = Vec::new();
    for (body, _) in bodies.iter().zip(is_reached).filter(|(_, is_reached)| !is_reached) {
        match replacements.last_mut().filter(|last| last.0.end == body.start) {
            Some(last) => {
                last.0.end = body.end;
                last.1.extend(TRAP);
            }
            None => replacements.push((body.clone(), TRAP.into())),
        }
    }
    let size = bodies.last().context("the module has no code")?.end - size_field.end;
    let size = replacements.iter().fold(size, |size, (old, new)| size + new.len() - old.len());
    replacements.insert(0, (size_field, leb128(size)));

    let (mut first, mut edits, mut position) = (Vec::new(), b"\x05edits".to_vec(), 0);
    for (old, new) in replacements {
        first.extend([&module[position..old.start], &new].concat());
        for count in [old.start - position, new.len(), old.len()] {
            edits.extend(u32::try_from(count)?.to_le_bytes());
        }
        position = old.end;
        edits.extend(&module[old]);
    }
    first.extend(&module[position..]);
    Ok(Parts { first, rest: [HEADER, &[0], &leb128(edits.len()), &edits].concat() })
}

/// In five bytes, which any size may take.
fn leb128(value: usize) -> Vec<u8> {
    (0..5).map(|at| (value >> (7 * at)) as u8 & 0x7f | if at < 4 { 0x80 } else { 0 }).collect()
}

struct Code {
    /// Where the code section gives its size.
    size_field: Range<usize>,
    /// Each with the size before it.
    bodies: Vec<Range<usize>>,
    is_reached: Vec<bool>,
}

impl Code {
    fn of(module: &[u8], is_late: impl Fn(&str) -> bool, late: &HashSet<u32>) -> Result<Code> {
        let (mut imported, mut pending, mut callees) = (0, Vec::new(), Vec::new());
        let (mut size_field, mut bodies, mut position) = (0..0, Vec::new(), HEADER.len());
        for payload in Parser::new(0).parse_all(module) {
            let payload = payload?;
            let section = payload.as_section().map(|section| section.1);
            match payload {
                Payload::ImportSection(imports) => {
                    for import in imports {
                        imported += u32::from(matches!(import?.ty, TypeRef::Func(_)));
                    }
                }
                Payload::ExportSection(exports) => {
                    for export in exports {
                        let export = export?;
                        let is_root = export.kind == ExternalKind::Func && !is_late(export.name);
                        pending.extend(is_root.then_some(export.index));
                    }
                }
                Payload::StartSection { func, .. } => pending.push(func),
                Payload::ElementSection(segments) => {
                    for segment in segments {
                        let entries = table_entries(segment?)?.into_iter();
                        pending.extend(entries.filter(|it| !late.contains(&it.0)).map(|it| it.1));
                    }
                }
                Payload::CodeSectionStart { range, size, .. } => {
                    size_field = position + 1..range.start;
                    position = range.end - size as usize;
                    continue;
                }
                Payload::CodeSectionEntry(body) => {
                    let mut called = Vec::new();
                    for operator in body.get_operators_reader()? {
                        if let Operator::Call { function_index }
                        | Operator::ReturnCall { function_index }
                        | Operator::RefFunc { function_index } = operator?
                        {
                            called.push(function_index);
                        }
                    }
                    callees.push(called);
                    bodies.push(position..body.range().end);
                    position = body.range().end;
                }
                _ => {}
            }
            position = section.map_or(position, |section| section.end);
        }
        let mut is_reached = vec![false; bodies.len()];
        while let Some(function) = pending.pop() {
            if let Some(own) = function.checked_sub(imported).map(|own| own as usize)
                && !std::mem::replace(&mut is_reached[own], true)
            {
                pending.extend(&callees[own]);
            }
        }
        Ok(Code { size_field, bodies, is_reached })
    }
}
