//! Standard output, files, and the surroundings of an interpreted program.

use std::fs;
use std::io::{self, BufWriter, IsTerminal, Read, Write};
use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result};
use scoplab_pipeline::{Stream, System};

pub fn print(bytes: impl AsRef<[u8]>) -> Result<()> {
    let mut stdout = io::stdout().lock();
    stdout.write_all(bytes.as_ref())?;
    Ok(stdout.flush()?)
}

/// To standard output without a path, or with `-`.
pub fn write(path: Option<&Path>, bytes: &[u8]) -> Result<()> {
    match path.filter(|&path| path != "-") {
        Some(path) => {
            replace(path, bytes).with_context(|| format!("cannot write {}", path.display()))
        }
        None => print(bytes),
    }
}

/// A file gets all of its new contents or keeps its old ones.
fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    if existing.as_ref().is_some_and(|it| !it.is_file()) {
        return fs::write(path, bytes);
    }
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().unwrap_or(&path);
    let create = |path: &Path| fs::File::create_new(path);
    let mut file = tempfile::Builder::new().prefix(".scoplab-").make_in(folder, create)?;
    file.as_file_mut().write_all(bytes)?;
    if let Some(existing) = existing {
        file.as_file().set_permissions(existing.permissions())?;
    }
    file.persist(path).map(drop).map_err(|failure| failure.error)
}

/// Connects an interpreted program to this process's streams.
pub struct Terminal {
    stdout: BufWriter<io::Stdout>,
    is_interactive: bool,
    start: Instant,
    failure: io::Result<()>,
}

impl Terminal {
    pub fn new() -> Terminal {
        let (stdout, is_interactive) = (BufWriter::new(io::stdout()), io::stdout().is_terminal());
        Terminal { stdout, is_interactive, start: Instant::now(), failure: Ok(()) }
    }

    /// Fails if any output was lost.
    pub fn finish(mut self) -> io::Result<()> {
        self.failure.and_then(|()| self.stdout.flush())
    }

    fn try_write(&mut self, stream: Stream, bytes: &[u8]) -> io::Result<()> {
        match stream {
            Stream::Output if self.is_interactive => self.stdout.get_mut().write_all(bytes),
            Stream::Output => self.stdout.write_all(bytes),
            Stream::Error => self.stdout.flush().and_then(|()| io::stderr().write_all(bytes)),
        }
    }
}

impl System for Terminal {
    fn write(&mut self, stream: Stream, bytes: &[u8]) {
        if self.failure.is_ok() {
            self.failure = self.try_write(stream, bytes);
        }
    }

    fn input(&mut self) -> Vec<u8> {
        const MOST_BYTES: u64 = 256 << 20;
        let mut bytes = Vec::new();
        if self.failure.is_ok() {
            let read = |()| io::stdin().take(MOST_BYTES).read_to_end(&mut bytes).map(drop);
            self.failure = self.stdout.flush().and_then(read);
        }
        bytes
    }

    fn seconds(&mut self) -> f64 {
        self.start.elapsed().as_secs_f64()
    }
}
