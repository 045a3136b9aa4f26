//! What the caller hands over: texts, command-line options and a way to find included files.

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    /// Shown in messages. Its folder is the first place where `#include "…"` looks.
    pub name: String,
    pub text: String,
}

impl Source {
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        Self { name: name.into(), text: text.into() }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// The arguments of `-D`: `NAME`, `NAME=VALUE` or `NAME(x)=VALUE`.
    pub defines: Vec<String>,
    /// The arguments of `-I`, in search order.
    pub include_directories: Vec<String>,
}

/// Reads included files, so that this crate needs no file system.
pub trait IncludeResolver {
    /// The text of the file at `path`, or `None` if there is none.
    fn read(&self, path: &str) -> Option<String>;
}

/// Finds no files, which leaves the built-in headers.
pub struct NoIncludes;

impl IncludeResolver for NoIncludes {
    fn read(&self, _path: &str) -> Option<String> {
        None
    }
}

impl<F: Fn(&str) -> Option<String>> IncludeResolver for F {
    fn read(&self, path: &str) -> Option<String> {
        self(path)
    }
}

/// The text of a file saved as UTF-8, as UTF-16 or as Latin-1, without its byte-order mark.
pub fn decode(bytes: &[u8]) -> String {
    // C text starts with ASCII, so a zero byte there gives away UTF-16 without a mark.
    let encoding = match bytes {
        [1..=127, 0, _, 0, ..] => encoding_rs::UTF_16LE,
        [0, 1..=127, 0, _, ..] => encoding_rs::UTF_16BE,
        _ if str::from_utf8(bytes).is_ok() => encoding_rs::UTF_8,
        _ => encoding_rs::WINDOWS_1252,
    };
    encoding.decode(bytes).0.into_owned()
}
