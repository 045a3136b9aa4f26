//! `string.h`, `strings.h` and `ctype.h`, in the C locale.

use crate::Stop;
use crate::call::{Call, Handler, Outcome};
use crate::number::is_space;

pub fn find(name: &str) -> Option<Handler> {
    Some(match name {
        "memcpy" => copy_apart,
        "memmove" => |c| c.host.copy(c.word(0)?, c.word(1)?, c.word(2)?).and(c.word(0)),
        "memset" => |c| c.host.fill(c.word(0)?, c.int(1)? as u8, c.word(2)?).and(c.word(0)),
        "bzero" => |c| c.host.fill(c.word(0)?, 0, c.word(1)?).map(|()| 0),
        "memcmp" => |c| {
            let left = c.host.read(c.word(0)?, c.word(2)?)?;
            Ok(difference(&left, &c.host.read(c.word(1)?, c.word(2)?)?))
        },
        "memchr" => |c| {
            let (start, limit) = (c.word(0)?, c.word(2)?);
            let before = c.host.read_until(start, c.int(1)? as u8, limit)?.len() as u64;
            Ok(if before < limit { start + before } else { 0 })
        },
        "strlen" => |c| Ok(c.string(0)?.len() as u64),
        "strnlen" => |c| Ok(c.string_within(0, c.word(1)?)?.len() as u64),
        "strcpy" => |c| {
            let text = c.string(1)?;
            c.write_string(c.word(0)?, &text)
        },
        "strncpy" => |c| {
            let text = c.string_within(1, c.word(2)?)?;
            c.host.fill(c.word(0)?, 0, c.word(2)?)?;
            c.host.write(c.word(0)?, &text).and(c.word(0))
        },
        "strcat" => |c| append(c, u64::MAX),
        "strncat" => |c| append(c, c.word(2)?),
        "strcmp" => |c| compare(c, u64::MAX, <[u8]>::to_vec),
        "strncmp" => |c| compare(c, c.word(2)?, <[u8]>::to_vec),
        "strcasecmp" => |c| compare(c, u64::MAX, <[u8]>::to_ascii_lowercase),
        "strncasecmp" => |c| compare(c, c.word(2)?, <[u8]>::to_ascii_lowercase),
        "strchr" => |c| find_byte(c, |text, wanted| text.iter().position(|&byte| byte == wanted)),
        "strrchr" => |c| find_byte(c, |text, wanted| text.iter().rposition(|&byte| byte == wanted)),
        "strstr" => |c| {
            let (text, part) = (c.string(0)?, c.string(1)?);
            pointer_into(c, (0..=text.len()).find(|&start| text[start..].starts_with(&part)))
        },
        "strpbrk" => |c| {
            let (text, set) = (c.string(0)?, c.string(1)?);
            pointer_into(c, text.iter().position(|byte| set.contains(byte)))
        },
        "strspn" => |c| Ok(span(&c.string(0)?, &c.string(1)?, true) as u64),
        "strcspn" => |c| Ok(span(&c.string(0)?, &c.string(1)?, false) as u64),
        "strtok" => next_token,
        "strdup" => |c| duplicate(c, u64::MAX),
        "strndup" => |c| duplicate(c, c.word(1)?),
        "strerror" => |c| c.new_string(error_text(c.int(0)?).as_bytes()),
        "isupper" => |c| classify(c, "isupper"),
        "islower" => |c| classify(c, "islower"),
        "isalpha" => |c| classify(c, "isalpha"),
        "isdigit" => |c| classify(c, "isdigit"),
        "isxdigit" => |c| classify(c, "isxdigit"),
        "isspace" => |c| classify(c, "isspace"),
        "isprint" => |c| classify(c, "isprint"),
        "isgraph" => |c| classify(c, "isgraph"),
        "isblank" => |c| classify(c, "isblank"),
        "iscntrl" => |c| classify(c, "iscntrl"),
        "ispunct" => |c| classify(c, "ispunct"),
        "isalnum" => |c| classify(c, "isalnum"),
        "tolower" => |c| change_case(c, u8::to_ascii_lowercase),
        "toupper" => |c| change_case(c, u8::to_ascii_uppercase),
        _ => return None,
    })
}

fn copy_apart(call: &mut Call) -> Outcome {
    let (to, from, length) = (call.word(0)?, call.word(1)?, call.word(2)?);
    call.host.copy(to, from, length)?;
    if to != from && to.abs_diff(from) < length {
        return Err(Stop::Undefined("the two ranges of `memcpy` overlap; use `memmove`".into()));
    }
    Ok(to)
}

/// The difference of the first bytes that differ; a text that has ended has a zero there.
fn difference(left: &[u8], right: &[u8]) -> u64 {
    let common = left.iter().zip(right).take_while(|(a, b)| a == b).count();
    let byte = |text: &[u8]| u64::from(text.get(common).copied().unwrap_or(0));
    byte(left).wrapping_sub(byte(right))
}

fn compare(call: &mut Call, limit: u64, fold: fn(&[u8]) -> Vec<u8>) -> Outcome {
    Ok(difference(&fold(&call.string_within(0, limit)?), &fold(&call.string_within(1, limit)?)))
}

fn append(call: &mut Call, limit: u64) -> Outcome {
    let (length, text) = (call.string(0)?.len() as u64, call.string_within(1, limit)?);
    call.write_string(call.word(0)? + length, &text).and(call.word(0))
}

fn duplicate(call: &mut Call, limit: u64) -> Outcome {
    let text = call.string_within(0, limit)?;
    call.new_string(&text)
}

/// A position in the first argument as a pointer, or null.
fn pointer_into(call: &Call, position: Option<usize>) -> Outcome {
    let start = call.word(0)?;
    Ok(position.map_or(0, |position| start + position as u64))
}

fn find_byte(call: &mut Call, find: fn(&[u8], u8) -> Option<usize>) -> Outcome {
    let mut text = call.string(0)?;
    text.push(0);
    pointer_into(call, find(&text, call.int(1)? as u8))
}

fn span(text: &[u8], set: &[u8], inside: bool) -> usize {
    text.iter().take_while(|byte| set.contains(byte) == inside).count()
}

fn next_token(call: &mut Call) -> Outcome {
    let start = match call.word(0)? {
        0 => call.host.library().next_token,
        given => given,
    };
    let (text, separators) = (call.host.read_until(start, 0, u64::MAX)?, call.string(1)?);
    let first = span(&text, &separators, true);
    let end = first + span(&text[first..], &separators, false);
    if end < text.len() {
        call.store(start + end as u64, 0, 1)?;
    }
    call.host.library().next_token = start + text.len().min(end + 1) as u64;
    Ok(if first == end { 0 } else { start + first as u64 })
}

/// What a test of `<ctype.h>` gives for its members, and which bytes those are.
pub type CharacterClass = (u64, fn(&u8) -> bool);

/// glibc gives the class's bit in its table, and programs print it.
pub fn character_class(name: &str) -> Option<CharacterClass> {
    Some(match name {
        "isupper" => (0x100, u8::is_ascii_uppercase),
        "islower" => (0x200, u8::is_ascii_lowercase),
        "isalpha" => (0x400, u8::is_ascii_alphabetic),
        "isdigit" => (0x800, u8::is_ascii_digit),
        "isxdigit" => (0x1000, u8::is_ascii_hexdigit),
        "isspace" => (0x2000, |&byte| is_space(byte)),
        "isprint" => (0x4000, |byte| matches!(byte, b' '..=b'~')),
        "isgraph" => (0x8000, u8::is_ascii_graphic),
        "isblank" => (1, |byte| matches!(byte, b' ' | b'\t')),
        "iscntrl" => (2, u8::is_ascii_control),
        "ispunct" => (4, u8::is_ascii_punctuation),
        "isalnum" => (8, u8::is_ascii_alphanumeric),
        _ => return None,
    })
}

fn classify(call: &mut Call, name: &str) -> Outcome {
    let class = character_class(name).zip(u8::try_from(call.int(0)?).ok());
    Ok(class.map_or(0, |((bit, holds), byte)| if holds(&byte) { bit } else { 0 }))
}

fn change_case(call: &mut Call, change: fn(&u8) -> u8) -> Outcome {
    let code = call.int(0)?;
    Ok(u8::try_from(code).map_or(code as u64, |byte| change(&byte).into()))
}

pub fn error_text(code: i32) -> String {
    let known = include_str!("error_messages.txt").lines().nth(code as usize);
    known.map_or_else(|| format!("Unknown error {code}"), String::from)
}
