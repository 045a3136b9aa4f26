//! `stdio.h`, on the three standard streams. No file can be opened.

use crate::call::{Call, EINVAL, ENOENT, Handler, MINUS_ONE, Outcome};
use crate::format::format;
use crate::scan::scan;
use crate::variadic::spread;
use crate::{Stop, Stream};

// A `FILE *` is the stream's descriptor plus one.
const STDIN: u64 = 1;
const STDOUT: u64 = 2;
const STDERR: u64 = 3;

/// The value of a variable that the library defines; all are pointers.
pub fn variable(name: &str) -> Option<u64> {
    match name {
        "stdin" => Some(STDIN),
        "stdout" => Some(STDOUT),
        "stderr" => Some(STDERR),
        _ => None,
    }
}

#[derive(Default)]
pub struct Streams {
    output_limit: u64,
    written: u64,
    /// `None` until the program reads.
    input: Option<Input>,
}

impl Streams {
    pub fn new(output_limit: u64) -> Streams {
        Streams { output_limit, ..Streams::default() }
    }
}

struct Input {
    bytes: Vec<u8>,
    position: usize,
    hit_end: bool,
}

impl Input {
    /// Up to `count` bytes, and no further than the first `end`.
    fn take(&mut self, count: u64, end: Option<u8>) -> Vec<u8> {
        let rest = &self.bytes[self.position..];
        let available = &rest[..count.min(rest.len() as u64) as usize];
        let found = available.iter().position(|&byte| Some(byte) == end);
        let taken = found.map_or(available, |last| &available[..=last]);
        self.hit_end |= found.is_none() && (taken.len() as u64) < count;
        self.position += taken.len();
        taken.to_vec()
    }
}

pub fn find(name: &str) -> Option<Handler> {
    Some(match name {
        "printf" => |c| print(c, STDOUT, 0),
        "fprintf" => |c| print(c, c.word(0)?, 1),
        "sprintf" => |c| print_to_memory(c, u64::MAX, 1),
        "snprintf" => |c| print_to_memory(c, c.word(1)?, 2),
        "puts" => |c| {
            let line = [c.string(0)?.as_slice(), b"\n"].concat();
            put(c, STDOUT, &line)
        },
        "fputs" => |c| {
            let text = c.string(0)?;
            put(c, c.word(1)?, &text).map(|_| 1)
        },
        "putchar" => |c| put_byte(c, STDOUT),
        "putc" | "fputc" => |c| put_byte(c, c.word(1)?),
        "fwrite" => |c| {
            let bytes = c.host.read(c.word(0)?, c.word(1)?.saturating_mul(c.word(2)?))?;
            Ok(put(c, c.word(3)?, &bytes)?.checked_div(c.word(1)?).unwrap_or(0))
        },
        "write" => |c| {
            let bytes = c.host.read(c.word(1)?, c.word(2)?)?;
            put(c, c.word(0)?.wrapping_add(1), &bytes)
        },
        "perror" => print_error,
        "scanf" => |c| scan_input(c, STDIN, 0),
        "fscanf" => |c| scan_input(c, c.word(0)?, 1),
        "sscanf" => scan_string,
        "vprintf" => |c| spread(c, 1, |c| print(c, STDOUT, 0)),
        "vfprintf" => |c| spread(c, 2, |c| print(c, c.word(0)?, 1)),
        "vsprintf" => |c| spread(c, 2, |c| print_to_memory(c, u64::MAX, 1)),
        "vsnprintf" => |c| spread(c, 3, |c| print_to_memory(c, c.word(1)?, 2)),
        "vscanf" => |c| spread(c, 1, |c| scan_input(c, STDIN, 0)),
        "vfscanf" => |c| spread(c, 2, |c| scan_input(c, c.word(0)?, 1)),
        "vsscanf" => |c| spread(c, 2, scan_string),
        "getchar" => |c| get_byte(c, STDIN),
        "getc" | "fgetc" => |c| get_byte(c, c.word(0)?),
        "ungetc" => unget_byte,
        "fgets" => get_line,
        "fread" => |c| {
            let count = c.word(1)?.saturating_mul(c.word(2)?);
            let bytes = input(c, c.word(3)?)?.take(count, None);
            c.host.write(c.word(0)?, &bytes)?;
            Ok((bytes.len() as u64).checked_div(c.word(1)?).unwrap_or(0))
        },
        "feof" => |c| Ok((c.word(0)? == STDIN && input(c, STDIN)?.hit_end).into()),
        "fopen" => |c| c.fail(ENOENT, 0),
        "fseek" | "ftell" => |c| c.fail(EINVAL, MINUS_ONE),
        "fclose" | "fflush" | "ferror" | "rewind" | "setbuf" | "setvbuf" => |_| Ok(0),
        _ => return None,
    })
}

fn wrong_stream(file: u64, wanted: &str) -> Stop {
    Stop::Undefined(match file {
        0 => format!("the stream is null; `fopen` opens no files here, so use {wanted}"),
        _ => format!("the stream is not {wanted}"),
    })
}

/// Gives the number of bytes.
fn put(call: &mut Call, file: u64, bytes: &[u8]) -> Outcome {
    let stream = match file {
        STDOUT => Stream::Output,
        STDERR => Stream::Error,
        _ => return Err(wrong_stream(file, "`stdout` or `stderr`")),
    };
    let streams = &mut call.host.library().streams;
    streams.written += bytes.len() as u64;
    if streams.written > streams.output_limit {
        let limit = streams.output_limit;
        return Err(Stop::Limit(format!("the output passes its limit of {limit} bytes")));
    }
    call.host.system().write(stream, bytes);
    Ok(bytes.len() as u64)
}

fn put_byte(call: &mut Call, file: u64) -> Outcome {
    let byte = call.int(0)? as u8;
    put(call, file, &[byte]).map(|_| byte.into())
}

fn print(call: &mut Call, file: u64, format_index: usize) -> Outcome {
    let text = format(call, format_index)?;
    put(call, file, &text)
}

fn print_to_memory(call: &mut Call, capacity: u64, format_index: usize) -> Outcome {
    let text = format(call, format_index)?;
    if let Some(room) = capacity.checked_sub(1) {
        call.write_string(call.word(0)?, &text[..room.min(text.len() as u64) as usize])?;
    }
    Ok(text.len() as u64)
}

fn print_error(call: &mut Call) -> Outcome {
    let mut line = if call.word(0)? == 0 { Vec::new() } else { call.string(0)? };
    if !line.is_empty() {
        line.extend_from_slice(b": ");
    }
    line.extend_from_slice((call.error_text()? + "\n").as_bytes());
    put(call, STDERR, &line)
}

fn take_input(call: &mut Call, file: u64) -> Result<Input, Stop> {
    if file != STDIN {
        return Err(wrong_stream(file, "`stdin`"));
    }
    let kept = call.host.library().streams.input.take();
    Ok(kept.unwrap_or_else(|| Input {
        bytes: call.host.system().input(),
        position: 0,
        hit_end: false,
    }))
}

fn input<'a>(call: &'a mut Call, file: u64) -> Result<&'a mut Input, Stop> {
    let input = take_input(call, file)?;
    Ok(call.host.library().streams.input.insert(input))
}

fn scan_string(call: &mut Call) -> Outcome {
    let text = call.string(0)?;
    scan(call, 1, &mut text.as_slice())
}

fn scan_input(call: &mut Call, file: u64, format_index: usize) -> Outcome {
    let mut input = take_input(call, file)?;
    let mut rest = &input.bytes[input.position..];
    let result = scan(call, format_index, &mut rest);
    input.hit_end |= rest.is_empty();
    input.position = input.bytes.len() - rest.len();
    call.host.library().streams.input = Some(input);
    result
}

fn get_byte(call: &mut Call, file: u64) -> Outcome {
    Ok(input(call, file)?.take(1, None).first().map_or(MINUS_ONE, |&byte| byte.into()))
}

fn unget_byte(call: &mut Call) -> Outcome {
    let (byte, file) = (call.int(0)?, call.word(1)?);
    if byte == -1 {
        return Ok(MINUS_ONE);
    }
    let input = input(call, file)?;
    let replaced = input.position.saturating_sub(1)..input.position;
    (input.position, input.hit_end) = (replaced.start, false);
    input.bytes.splice(replaced, [byte as u8]);
    Ok((byte as u8).into())
}

fn get_line(call: &mut Call) -> Outcome {
    let Ok(room) = u64::try_from(i64::from(call.int(1)?) - 1) else { return Ok(0) };
    let line = input(call, call.word(2)?)?.take(room, Some(b'\n'));
    if line.is_empty() && room > 0 { Ok(0) } else { call.write_string(call.word(0)?, &line) }
}
