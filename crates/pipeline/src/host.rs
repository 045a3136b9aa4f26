//! What the pipeline needs from its surroundings, having no I/O of its own.

use scoplab_frontend::IncludeResolver;

use crate::TextFile;

#[derive(Clone, Debug)]
pub struct Host {
    /// The arguments of `-I`.
    pub include_directories: Vec<String>,
    /// Reads an included file that is not among the input's files. The page has no such files.
    pub read_file: Option<fn(&str) -> Option<String>>,
    /// Milliseconds since any fixed time. Only reports depend on it.
    pub clock: fn() -> f64,
}

impl Default for Host {
    /// No files, and a clock that stands still.
    fn default() -> Host {
        Host { include_directories: Vec::new(), read_file: None, clock: || 0.0 }
    }
}

impl TextFile {
    /// Whether it is only there to be included.
    pub fn is_header(&self) -> bool {
        [".h", ".inc", ".inl", ".def"].iter().any(|ending| self.name.ends_with(ending))
    }
}

/// The input's files, and then the host's.
pub(crate) struct Includes<'a> {
    pub files: &'a [TextFile],
    pub host: &'a Host,
}

impl IncludeResolver for Includes<'_> {
    fn read(&self, path: &str) -> Option<String> {
        let wanted = path.trim_start_matches("./");
        let given = self.files.iter().find(|file| file.name.trim_start_matches("./") == wanted);
        given.map(|file| file.text.clone()).or_else(|| self.host.read_file?(path))
    }

    fn given(&self) -> Vec<&str> {
        self.files.iter().map(|file| file.name.as_str()).collect()
    }

    fn has_file_system(&self) -> bool {
        self.host.read_file.is_some()
    }
}
