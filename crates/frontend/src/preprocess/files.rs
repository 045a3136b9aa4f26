//! Finds and tokenizes files, each once for all translation units.

use std::collections::HashMap;
use std::rc::Rc;

use scoplab_ir::{Diagnostic, FileId, SourceFile, SourceMap, Span};

use super::{headers, likely};
use crate::limits::MAX_FILE_BYTES;
use crate::report::{Report, Result, quoted};
use crate::text::paste::Repairs;
use crate::text::{Token, tokenize};
use crate::{IncludeResolver, OPTIONS_FILE, Options};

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
    /// The longest path that each given file was taken for.
    taken_for: HashMap<FileId, String>,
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
            taken_for: HashMap::new(),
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
        let mut folders = beside.iter().chain(&options.include_directories);
        folders.find_map(|folder| self.open(&join(folder, path)))
    }

    fn open(&mut self, path: &str) -> Option<FileId> {
        let known = self.by_path.get(path).copied();
        known.or_else(|| Some(self.add(path, &self.resolver.read(path)?)))
    }

    /// The last resort of an `#include` at `span`: the given file that some `-I` would reach, or,
    /// for a path in quotes, one that came without its folders.
    pub(super) fn find_given(
        &mut self,
        path: &str,
        in_quotes: bool,
        span: Span,
    ) -> std::result::Result<Option<FileId>, Diagnostic> {
        let resolver = self.resolver;
        let includer = &self.sources.files[span.file].name;
        let candidates = likely::files(&resolver.given(), path, in_quotes, includer);
        if let [first, second, ..] = candidates[..] {
            let [path, first, second] = [path, first, second].map(quoted);
            let error = Diagnostic::error(span, format!("{path} could be {first} or {second}"));
            return Err(error.with_help("write its folder too, or remove one of them"));
        }
        let Some(file) = candidates.first().and_then(|name| self.open(name)) else {
            return Ok(None);
        };
        let earlier = self.taken_for.entry(file).or_insert_with(|| path.into());
        if likely::ends_with(path, earlier) {
            *earlier = path.into();
        } else if !likely::ends_with(earlier, path) {
            let [name, earlier, path] = [candidates[0], earlier, path].map(quoted);
            let message = format!("{name} cannot be both {earlier} and {path}");
            let help = "add the other file, and give both names their folders";
            return Err(Diagnostic::error(span, message).with_help(help));
        }
        Ok(Some(file))
    }

    pub(super) fn has_file_system(&self) -> bool {
        self.resolver.has_file_system()
    }

    /// The place of the `index`-th macro of the options, in a file that holds one a line.
    pub(super) fn span_of_define(&mut self, index: usize) -> Option<Span> {
        let defines = &self.options.defines;
        let length = defines.get(index)?.len() as u32;
        let known = self.by_path.get(OPTIONS_FILE).copied();
        let file = known.unwrap_or_else(|| self.add(OPTIONS_FILE, &defines.join("\n")));
        let start = defines[..index].iter().map(|define| define.len() as u32 + 1).sum();
        Some(Span { file, start, end: start + length })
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
