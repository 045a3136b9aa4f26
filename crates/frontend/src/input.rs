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

/// The name of the file in which faults of the options lie.
pub const OPTIONS_FILE: &str = "<options>";

/// Reads included files, so that this crate needs no file system.
pub trait IncludeResolver {
    /// The text of the file at `path`, or `None` if there is none.
    fn read(&self, path: &str) -> Option<String>;

    /// The paths of the files that were handed in with the program, which need no `-I`.
    fn given(&self) -> Vec<&str> {
        Vec::new()
    }

    /// Whether there are other files than those, for `-I` to reach.
    fn has_file_system(&self) -> bool {
        true
    }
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

/// UTF-8, or what a byte-order mark says. Other bytes become U+FFFD, which no literal may hold.
pub fn decode(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}
