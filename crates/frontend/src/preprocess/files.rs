//! Finds and tokenizes files, each once for all translation units.

use std::collections::HashMap;
use std::rc::Rc;

use scoplab_ir::{FileId, SourceFile, SourceMap, Span};

use super::headers;
use crate::limits::MAX_FILE_BYTES;
use crate::report::{Report, Result};
use crate::text::paste::Repairs;
use crate::text::{Token, tokenize};
use crate::{IncludeResolver, Options};

pub struct Files<'a> {
    pub sources: SourceMap,
    /// What the lexer had to say; apart, as a unit may be preprocessed twice.
    pub report: Report,
    options: &'a Options,
    resolver: &'a dyn IncludeResolver,
    /// By the name of the file.
    repairs: &'a HashMap<String, Repairs>,
    by_path: HashMap<String, FileId>,
    built_in: HashMap<&'static str, FileId>,
    tokens: HashMap<FileId, Rc<[Token]>>,
}

/// Joins two paths, and resolves the `.` and `..` of the second, so that a file has one name.
fn join(folder: &str, path: &str) -> String {
    if path.starts_with('/') {
        return path.to_string();
    }
    let mut parts: Vec<&str> = folder.split_terminator('/').filter(|part| *part != ".").collect();
    for part in path.split('/') {
        match part {
            "." | "" => {}
            ".." if parts.last().is_some_and(|last| !matches!(*last, ".." | "")) => _ = parts.pop(),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}

impl<'a> Files<'a> {
    pub fn new(
        options: &'a Options,
        resolver: &'a dyn IncludeResolver,
        repairs: &'a HashMap<String, Repairs>,
    ) -> Self {
        Files {
            sources: SourceMap::default(),
            report: Report::default(),
            options,
            resolver,
            repairs,
            by_path: HashMap::new(),
            built_in: HashMap::new(),
            tokens: HashMap::new(),
        }
    }

    pub fn add(&mut self, name: &str, text: &str) -> FileId {
        let text = if text.contains('\n') { text.to_string() } else { text.replace('\r', "\n") };
        let file = self.sources.files.push(SourceFile::new(name, text));
        self.by_path.insert(name.to_string(), file);
        file
    }

    /// Looks beside `includer`, if there is one, and then in the `-I` folders.
    pub(super) fn find(&mut self, path: &str, includer: Option<FileId>) -> Option<FileId> {
        let beside = includer.map(|file| {
            let name = &self.sources.files[file].name;
            name[..name.rfind(['/', '\\']).map_or(0, |slash| slash + 1)].replace('\\', "/")
        });
        let options = self.options;
        beside.iter().chain(&options.include_directories).find_map(|folder| {
            let path = join(folder, path);
            let known = self.by_path.get(&path).copied();
            known.or_else(|| Some(self.add(&path, &self.resolver.read(&path)?)))
        })
    }

    pub(super) fn header(&mut self, name: &str) -> Option<FileId> {
        let (name, text) = headers::find(name)?;
        let file = self.built_in.entry(name).or_insert_with(|| {
            let mut file = SourceFile::new(format!("<{name}>"), text);
            file.built_in = true;
            self.sources.files.push(file)
        });
        Some(*file)
    }

    pub(super) fn tokens(&mut self, file: FileId) -> Result<Rc<[Token]>> {
        let text = self.sources.files[file].text();
        let start = Span { file, start: 0, end: 0 };
        if text.len() > MAX_FILE_BYTES {
            let message = format!("this file is larger than {} MiB", MAX_FILE_BYTES >> 20);
            return Err(self.report.error(start, message));
        }
        if text.matches('\0').count() > 8 {
            let message = "this is a binary file, or UTF-16 without a byte-order mark";
            return Err(self.report.error(start, message));
        }
        let tokenize = || {
            let repairs = self.repairs.get(&self.sources.files[file].name);
            tokenize(text, file, &repairs.cloned().unwrap_or_default(), &mut self.report).into()
        };
        Ok(self.tokens.entry(file).or_insert_with(tokenize).clone())
    }
}
