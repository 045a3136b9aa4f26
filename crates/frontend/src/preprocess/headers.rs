//! The built-in headers, which follow the ABI of glibc on x86-64.
//!
//! Each declares one name a line, which is what lets [`declaring`] index them without parsing.

use std::collections::HashMap;
use std::sync::LazyLock;

use scoplab_ir::{Diagnostic, Span};

use crate::report::quoted;

/// Read before every translation unit.
pub const PREDEFINED: &str = "bits/predefined.h";
/// Read next, before a preprocessor's output.
pub const PREPROCESSED: &str = "bits/preprocessed.h";

macro_rules! headers {
    ($($name:literal)*) => {
        &[$(($name, include_str!(concat!("../../include/", $name))),)*]
    };
}

/// A use of one of their names implies the header, or the one that [`PARTS`] gives for it.
const IMPLIED: &[(&str, &str)] = headers! {
    "bits/size.h" "bits/null.h" "bits/seek.h" "bits/types.h" "bits/va_list.h"
    "stddef.h" "stdint.h" "stdbool.h" "stdio.h" "stdlib.h" "string.h" "math.h" "assert.h" "limits.h"
    "float.h" "ctype.h" "errno.h" "inttypes.h" "time.h" "sys/types.h" "sys/time.h" "unistd.h"
    "sys/resource.h" "sched.h" "malloc.h" "memory.h" "strings.h" "alloca.h" "omp.h" "stdarg.h"
    "stdalign.h"
};

const PARTS: &[(&str, &str)] = &[
    ("bits/size.h", "stddef.h"),
    ("bits/null.h", "stddef.h"),
    ("bits/seek.h", "stdio.h"),
    ("bits/types.h", "sys/types.h"),
    ("bits/va_list.h", "stdarg.h"),
];

/// Their names are ordinary words, or make sense only if the user asks for them. So are those
/// after this line of a header.
const NOT_IMPLIED_BELOW: &str = "// A use of what follows does not imply this header.";
const NEVER_IMPLIED: &[(&str, &str)] = headers! {
    "endian.h" "fcntl.h" "features.h" "getopt.h" "iso646.h" "libgen.h" "locale.h" "signal.h"
    "stdnoreturn.h" "sys/mman.h" "sys/param.h" "sys/stat.h" "sys/times.h" "sys/wait.h"
    "bits/access.h" "bits/endian.h" "bits/modes.h" "bits/predefined.h" "bits/select.h"
    "bits/preprocessed.h" "bits/time.h" "bits/timeval.h" "bits/wait.h"
};

/// They have the constants of the system's headers, but not the functions.
const PARTIAL: &str =
    "fcntl.h getopt.h libgen.h locale.h signal.h sys/mman.h sys/stat.h sys/times.h sys/wait.h";

/// How the paths start of the headers that C, POSIX, glibc and gcc have besides the built-in ones.
const OF_THE_SYSTEM: &str = "aio.h arm_ arpa/ asm/ byteswap.h complex.h cpuid.h dirent.h dlfcn.h \
    elf.h err.h execinfo.h fenv.h fnmatch.h ftw.h glob.h grp.h iconv.h langinfo.h linux/ mqueue.h \
    net/ netdb.h netinet/ poll.h pthread.h pwd.h regex.h search.h semaphore.h setjmp.h spawn.h \
    stdatomic.h sys/ sysexits.h syslog.h termios.h tgmath.h threads.h uchar.h ucontext.h utime.h \
    wchar.h wctype.h";

pub fn is_partial(path: &str) -> bool {
    PARTIAL.split(' ').any(|partial| partial == path)
}

pub fn is_of_the_system(path: &str) -> bool {
    path.ends_with("intrin.h") || OF_THE_SYSTEM.split(' ').any(|start| path.starts_with(start))
}

pub fn is_cpp(path: &str) -> bool {
    !path.contains('.') || path.ends_with(".hpp") || path.contains("c++")
}

pub fn find(name: &str) -> Option<(&'static str, &'static str)> {
    IMPLIED.iter().chain(NEVER_IMPLIED).copied().find(|(header, _)| *header == name)
}

/// Where the C library declares a name.
#[derive(Clone, Copy)]
pub struct Declaration {
    pub header: &'static str,
    /// A function or a function-like macro.
    pub is_called: bool,
}

/// The name that a line of a header declares, and whether it takes arguments.
fn declared_on(line: &str) -> Option<(&str, bool)> {
    let is_outside_word = |character: char| !character.is_alphanumeric() && character != '_';
    if let Some(definition) = line.strip_prefix("#define ") {
        let (name, rest) = definition.split_at(definition.find(is_outside_word)?);
        return Some((name, rest.starts_with('(')));
    }
    let declaration = line.strip_suffix(';').filter(|_| !line.starts_with([' ', '#', '/']))?;
    let head = declaration.split('(').next()?;
    Some((head.rsplit(is_outside_word).next()?, head.len() < declaration.len()))
}

pub fn declaring(name: &str) -> Option<Declaration> {
    static INDEX: LazyLock<HashMap<&str, Declaration>> = LazyLock::new(|| {
        let mut index = HashMap::new();
        for &(file, text) in IMPLIED {
            let header = PARTS.iter().find(|part| part.0 == file).map_or(file, |part| part.1);
            let lines = text.lines().take_while(|&line| line != NOT_IMPLIED_BELOW);
            for (name, is_called) in lines.filter_map(declared_on) {
                index.entry(name).or_insert(Declaration { header, is_called });
            }
        }
        index
    });
    INDEX.get(name).copied()
}

pub fn explain_missing(path: &str, span: Span, has_file_system: bool) -> Diagnostic {
    let name = quoted(path);
    let refuse = |what: &str| Diagnostic::error(span, format!("{name}: {what} not supported"));
    match path {
        "complex.h" => refuse("`_Complex` numbers are"),
        "setjmp.h" => refuse("`setjmp` and `longjmp` are"),
        "tgmath.h" => refuse("type-generic math is").with_help("include <math.h>"),
        "pthread.h" | "threads.h" | "stdatomic.h" => refuse("threads and atomics are"),
        "wchar.h" | "wctype.h" | "uchar.h" => refuse("wide characters are"),
        "fenv.h" => refuse("the floating-point environment is"),
        _ if path.ends_with("intrin.h") || path == "arm_neon.h" => refuse("vector intrinsics are")
            .with_help("write plain loops, and the optimizer vectorizes them"),
        _ if is_cpp(path) => {
            Diagnostic::error(span, format!("{name} is a C++ header, and only C is accepted"))
        }
        _ if is_of_the_system(path) => {
            Diagnostic::error(span, format!("{name} is not a built-in header"))
        }
        _ => Diagnostic::error(span, format!("cannot find the included file {name}")).with_help(
            match has_file_system {
                true => "it is not a built-in header: add the file, or name its folder with `-I`",
                false => "it is not a built-in header: add it to the program's files",
            },
        ),
    }
}
