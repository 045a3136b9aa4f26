//! `scoplab rewrite`: the user's bytes, with the new loops among them.

use std::io::Write;
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use scoplab_pipeline::report::LoopRemark;
use scoplab_pipeline::{Insertion, Rewritten};

use crate::arguments::Program;
use crate::commands::Job;
use crate::{input, output};

const UTF8_MARK: &[u8] = b"\xef\xbb\xbf";

pub fn run(program: Program, path: Option<&Path>, diff: bool, remarks: bool) -> Result<ExitCode> {
    let canonical = |path: &Path| std::fs::canonicalize(path).ok();
    let is_input =
        path.and_then(canonical).is_some_and(|it| Some(it) == canonical(&program.files[0]));
    ensure!(!(diff && is_input), "the patch would replace its own input");
    let (input, host, bytes) = input::open_with_bytes(&program)?;
    let file = input.files.first().cloned();
    let Rewritten { session, report, insertions } = scoplab_pipeline::rewrite(input, host);
    let status = Job { program, session }.report(&report.diagnostics);
    let (Some(file), Some(_)) = (file, &report.text) else { return Ok(status) };
    if remarks || wants_remarks() {
        print_remarks(&report.remarks);
    }
    let old = bytes.unwrap_or_else(|| file.text.clone().into_bytes());
    let mut new = splice(&old, &file.text, &insertions);
    if diff {
        let (lines, mut patch) = (similar::TextDiff::from_lines(&old[..], &new[..]), Vec::new());
        lines.unified_diff().header(&file.name, &file.name).to_writer(&mut patch)?;
        new = patch;
    }
    output::write(path, &new).map(|()| status)
}

pub fn wants_remarks() -> bool {
    std::env::var_os("SCOPLAB_REMARKS").is_some_and(|value| !value.is_empty() && value != "0")
}

/// In one write, so that the lines of a parallel build do not mix.
pub fn print_remarks(remarks: &[LoopRemark]) {
    let line = |LoopRemark { range, message, .. }: &LoopRemark| {
        format!("{}:{}:{}: remark: {message}\n", range.file, range.line, range.column)
    };
    // With standard error gone, there is nobody to tell.
    let _ = std::io::stderr().write_all(String::from_iter(remarks.iter().map(line)).as_bytes());
}

/// Puts insertions into the bytes that `text` was decoded from, in their encoding.
pub fn splice(bytes: &[u8], text: &str, insertions: &[Insertion]) -> Vec<u8> {
    let unit: Option<fn(u16) -> [u8; 2]> = match bytes {
        [0xff, 0xfe, ..] => Some(u16::to_le_bytes),
        [0xfe, 0xff, ..] => Some(u16::to_be_bytes),
        _ => None,
    };
    let (mut result, mut done) = (Vec::new(), 0);
    for Insertion { offset, text: new } in insertions {
        let end = match unit {
            Some(_) => 2 + 2 * text[..*offset].encode_utf16().count(),
            None => offset_in_utf8(bytes, *offset),
        };
        result.extend(&bytes[done..end]);
        match unit {
            Some(unit) => result.extend(new.encode_utf16().flat_map(unit)),
            None => result.extend(new.as_bytes()),
        }
        done = end;
    }
    result.extend(&bytes[done..]);
    result
}

/// Decoding has dropped the byte-order mark, and made one U+FFFD of each invalid sequence.
fn offset_in_utf8(bytes: &[u8], mut decoded: usize) -> usize {
    let mut offset = if bytes.starts_with(UTF8_MARK) { UTF8_MARK.len() } else { 0 };
    for chunk in bytes[offset..].utf8_chunks() {
        if decoded <= chunk.valid().len() {
            break;
        }
        decoded -= chunk.valid().len() + char::REPLACEMENT_CHARACTER.len_utf8();
        offset += chunk.valid().len() + chunk.invalid().len();
    }
    offset + decoded
}
