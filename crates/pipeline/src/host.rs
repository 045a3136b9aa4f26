//! What the pipeline needs from its surroundings, having no I/O of its own.

#[derive(Clone, Debug)]
pub struct Host {
    /// The arguments of `-I`.
    pub include_directories: Vec<String>,
    /// Reads an included file that is not among the input's files.
    pub read_file: fn(&str) -> Option<String>,
    /// Milliseconds since any fixed time. Only reports depend on it.
    pub clock: fn() -> f64,
}

impl Default for Host {
    /// No files, and a clock that stands still.
    fn default() -> Host {
        Host { include_directories: Vec::new(), read_file: |_| None, clock: || 0.0 }
    }
}
