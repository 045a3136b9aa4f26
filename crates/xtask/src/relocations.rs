//! Finds the entries of the function table that some exports can reach, in the linker's own output.
//! Only its relocations tell an address from a number. Later tools outdate them, but move no entry.

use std::collections::HashSet;
use std::ops::Range;

use anyhow::{Context, Result, bail, ensure};
use wasmparser::{
    Element, ElementItems, ElementKind, ExternalKind, KnownCustom, Linking, Operator, Parser,
    Payload, RelocationType, SymbolInfo, TypeRef,
};

/// The index in the table and the function of each entry.
pub fn table_entries(segment: Element) -> Result<Vec<(u32, u32)>> {
    let ElementKind::Active { offset_expr, .. } = segment.kind else { return Ok(Vec::new()) };
    let (Operator::I32Const { value }, ElementItems::Functions(functions)) =
        (offset_expr.get_operators_reader().read()?, segment.items)
    else {
        bail!("a table is filled by expressions");
    };
    (u32::try_from(value)?..).zip(functions).map(|(at, function)| Ok((at, function?))).collect()
}

pub fn without_relocations(module: &[u8]) -> Result<Vec<u8>> {
    let (mut kept, mut position) = (Vec::new(), 0);
    for payload in Parser::new(0).parse_all(module) {
        let payload = payload?;
        let Some((_, Range { end, .. })) = payload.as_section() else { continue };
        let is_dropped = matches!(payload, Payload::CustomSection(it)
            if matches!(it.as_known(), KnownCustom::Linking(_) | KnownCustom::Reloc(_)));
        if !is_dropped {
            kept.extend(&module[position..end]);
        }
        position = end;
    }
    Ok(kept)
}

/// Ranges and positions count bytes from the start of the file.
#[derive(Default)]
struct Linked<'a> {
    imported: u32,
    roots: Vec<u32>,
    table: Vec<(u32, u32)>,
    bodies: Vec<Range<usize>>,
    segments: Vec<usize>,
    symbols: Vec<SymbolInfo<'a>>,
    /// Where each symbol is mentioned.
    mentions: Vec<(usize, u32)>,
}

/// The indices in the table that only late exports use.
pub fn late_entries(module: &[u8], is_late: impl Fn(&str) -> bool) -> Result<HashSet<u32>> {
    let linked = Linked::of(module, is_late)?;
    let mut pending = Vec::from_iter(linked.roots.iter().filter_map(|&it| linked.body(it)));
    let mut reached = HashSet::new();
    while let Some(range) = pending.pop() {
        if reached.insert(range.clone()) {
            let [first, end] =
                [range.start, range.end].map(|at| linked.mentions.partition_point(|it| it.0 < at));
            pending.extend(linked.mentions[first..end].iter().filter_map(|it| linked.range(it.1)));
        }
    }
    let waits = |function| linked.body(function).is_some_and(|it| !reached.contains(&it));
    Ok(linked.table.iter().filter(|it| waits(it.1)).map(|it| it.0).collect())
}

impl<'a> Linked<'a> {
    fn of(module: &'a [u8], is_late: impl Fn(&str) -> bool) -> Result<Linked<'a>> {
        let (mut own, mut sections) = (Linked::default(), Vec::new());
        for payload in Parser::new(0).parse_all(module) {
            let payload = payload?;
            sections.extend(payload.as_section().map(|it| it.1.start));
            match payload {
                Payload::ImportSection(imports) => {
                    for import in imports {
                        own.imported += u32::from(matches!(import?.ty, TypeRef::Func(_)));
                    }
                }
                Payload::ExportSection(exports) => {
                    for export in exports {
                        let export = export?;
                        let is_root = export.kind == ExternalKind::Func && !is_late(export.name);
                        own.roots.extend(is_root.then_some(export.index));
                    }
                }
                Payload::ElementSection(segments) => {
                    for segment in segments {
                        own.table.extend(table_entries(segment?)?);
                    }
                }
                Payload::CodeSectionEntry(body) => own.bodies.push(body.range()),
                Payload::DataSection(segments) => {
                    for segment in segments {
                        let segment = segment?;
                        own.segments.push(segment.range.end - segment.data.len());
                    }
                }
                Payload::CustomSection(section) => own.read(section.as_known(), &sections)?,
                _ => {}
            }
        }
        ensure!(!own.mentions.is_empty(), "the linker has left no relocations");
        own.mentions.sort_unstable();
        Ok(own)
    }

    fn read(&mut self, section: KnownCustom<'a>, sections: &[usize]) -> Result<()> {
        match section {
            KnownCustom::Linking(parts) => {
                for part in parts {
                    if let Linking::SymbolTable(symbols) = part? {
                        self.symbols = symbols.into_iter().collect::<Result<_, _>>()?;
                    }
                }
            }
            KnownCustom::Reloc(relocations) => {
                let start = sections.get(relocations.section_index() as usize);
                let start = start.context("relocations precede their section")?;
                for entry in relocations.entries() {
                    let entry = entry?;
                    if entry.ty != RelocationType::TypeIndexLeb {
                        self.mentions.push((start + entry.offset as usize, entry.index));
                    }
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn body(&self, function: u32) -> Option<Range<usize>> {
        Some(self.bodies[function.checked_sub(self.imported)? as usize].clone())
    }

    /// Data that start as zeros have no bytes in the file.
    fn range(&self, symbol: u32) -> Option<Range<usize>> {
        match self.symbols[symbol as usize] {
            SymbolInfo::Func { index, .. } => self.body(index),
            SymbolInfo::Data { symbol: Some(data), .. } => {
                let start = self.segments.get(data.index as usize)? + data.offset as usize;
                Some(start..start + data.size as usize)
            }
            _ => None,
        }
    }
}
