//! Reads the files, or the link, that the command line names.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::LazyLock;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use scoplab_pipeline::{Host, Input, MAX_FILE_BYTES, Session, TextFile, decode};

use crate::arguments::Program;
use crate::link;

/// For compiling. Only the caller can allow an illegal schedule, whatever a link says.
pub fn open(program: &Program) -> Result<Session> {
    let (input, host) = read_program(program, &mut read)?;
    Ok(Session::new(as_allowed(input, program), host))
}

/// For rewriting one file, whose bytes come along.
pub fn open_with_bytes(program: &Program) -> Result<(Input, Host, Option<Vec<u8>>)> {
    let mut bytes = None;
    let (input, host) =
        read_program(program, &mut |path| Ok(decode(bytes.insert(read_bytes(path)?))))?;
    Ok((as_allowed(input, program), host, bytes))
}

fn as_allowed(mut input: Input, program: &Program) -> Input {
    input.options.allow_illegal = program.flags.allow_illegal;
    input.options.allow_forced = false;
    input
}

/// For passing on in a link, with all that it came with.
pub fn open_to_share(program: &Program) -> Result<Session> {
    read_program(program, &mut read).map(|(input, host)| Session::new(input, host))
}

fn read_program(
    Program { files, flags }: &Program,
    read: &mut dyn FnMut(&Path) -> Result<String>,
) -> Result<(Input, Host)> {
    let mut input = Input::default();
    let mut host = Host {
        include_directories: flags.include_directories.clone(),
        read_file: Some(|path| {
            File::open(path).and_then(read_limited).ok().map(|bytes| decode(&bytes))
        }),
        clock: milliseconds,
    };
    for path in files {
        match link_in(path) {
            Some(fragment) => {
                ensure!(files.len() == 1, "a link holds a whole program, so it must stand alone");
                input = link::decode(fragment)?;
                // Someone else's program has no business with the files of this machine.
                host.read_file = None;
            }
            None => input.files.push(TextFile::new(name_of(path), read(path)?)),
        }
    }
    input.options = flags.apply_to(input.options);
    if flags.script.is_some() || flags.jscop.is_some() {
        input.options.script = flags.script.as_deref().map(read_whole).transpose()?;
        input.options.jscop = flags.jscop.as_deref().map(read_whole).transpose()?;
        input.options.schedule_from = None;
    }
    Ok((input, host))
}

/// The fragment of a link that stands in a file's place.
pub fn link_in(path: &Path) -> Option<&str> {
    path.to_str().filter(|_| !path.exists()).and_then(link::fragment)
}

pub fn name_of(path: &Path) -> String {
    if path == "-" { "<stdin>".into() } else { path.display().to_string() }
}

/// A file that is too long is cut to just over the limit, which the front end then reports.
fn read(path: &Path) -> Result<String> {
    read_bytes(path).map(|bytes| decode(&bytes))
}

fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    let bytes = if path == "-" {
        read_limited(io::stdin())
    } else {
        File::open(path).and_then(read_limited)
    };
    bytes.with_context(|| format!("cannot read {}", name_of(path)))
}

pub fn read_whole(path: &Path) -> Result<String> {
    let text = read(path)?;
    let limit = MAX_FILE_BYTES >> 20;
    ensure!(
        text.len() <= MAX_FILE_BYTES,
        "{}:1:1: the file is larger than {limit} MiB",
        name_of(path)
    );
    Ok(text)
}

fn read_limited(source: impl Read) -> io::Result<Vec<u8>> {
    // UTF-16 takes two bytes for each of the text's.
    let mut bytes = Vec::new();
    source.take(2 * MAX_FILE_BYTES as u64 + 4).read_to_end(&mut bytes)?;
    Ok(bytes)
}

pub fn milliseconds() -> f64 {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed().as_secs_f64() * 1e3
}
