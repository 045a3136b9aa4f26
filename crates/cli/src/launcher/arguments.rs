//! The command line of gcc or clang. An argument that is not listed here is not understood.

use std::ffi::OsString;
use std::path::Path;

/// These take the next argument, if none is joined to them.
const WITH_VALUE: &str = "-D -I -L -MF -MQ -MT -U -Xassembler -Xlinker -idirafter -imacros -include \
    -iquote -isysroot -isystem -l -o -target -u -x -z --param --sysroot";

/// How those start that only the first preprocessing may see.
const PREPROCESSOR: &str =
    "-D -I -U -Wp,-D -Wp,-U -idirafter -imacros -include -iquote -isystem -nostdinc";

/// How those start that are about the file of dependencies.
const DEPENDENCIES: &str = "-MD -MF -MMD -MP -MQ -MT -Wp,-MD, -Wp,-MMD,";

/// How those start that only the assembler or the linker reads.
const LATE: &str = "-L -Wa, -Wl, -Xassembler -Xlinker -fuse-ld= -l -no-pie -nodefaultlibs -nostartfiles \
    -pie -rdynamic -shared -static -z";

/// How those start that leave C's meaning alone, or show what they do in the predefined macros.
const OTHERS: &str = "-O -W -g -m -pedantic -pipe -pthread -Qunused-arguments -std= -target \
    -isysroot --param --sysroot --target=";

/// The same for what follows `-f` or `-fno-`.
const FEATURES: &str = "PIC PIE align- associative-math asynchronous-unwind-tables cf-protection \
    color-diagnostics common cx-limited-range data-sections debug-prefix-map= diagnostics- exceptions \
    expensive-optimizations fast-math fat-lto-objects file-prefix-map= finite-math-only fp-contract= \
    function-sections gnu89-inline ident inline ipa- lto macro-prefix-map= math-errno max-errors= \
    message-length= omit-frame-pointer openmp peel-loops pic pie plt predictive-commoning \
    prefetch-loop-arrays reciprocal-math semantic-interposition signed-char signed-zeros split- \
    stack-clash-protection stack-protector strict-aliasing trapping-math unroll- \
    unsafe-math-optimizations unsigned-char unswitch-loops unwind-tables vect-cost-model visibility=";

/// These would pass as one of the above, but write more files or change the layout of types.
const EXCEPTIONS: &str = "-Wp, -gsplit-dwarf -mms-bitfields -mllvm -mabi -fopenmp-targets -mgeneral-regs-only \
    -mno-sse -msoft-float";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// A C file.
    Source,
    /// Any other file.
    Input,
    Output,
    /// `-c` or `-S`.
    Stage,
    Language,
    Preprocessor,
    Dependencies,
    Late,
    Other,
}

/// An option with its value, or a file.
pub struct Argument<'a> {
    pub kind: Kind,
    pub words: &'a [OsString],
}

impl Argument<'_> {
    pub fn text(&self) -> &str {
        self.words[0].to_str().unwrap_or_default()
    }
}

fn starts_with_any(text: &str, list: &str) -> bool {
    list.split_whitespace().any(|start| text.starts_with(start))
}

fn kind_of_option(text: &str) -> Option<Kind> {
    let feature = text.strip_prefix("-fno-").or(text.strip_prefix("-f"));
    Some(match text {
        "-c" | "-S" => Kind::Stage,
        "-w" | "-fwrapv" | "-fno-wrapv" | "-fstrict-overflow" | "-fno-strict-overflow" => {
            Kind::Other
        }
        "-s" | "-u" => Kind::Late,
        _ if text.starts_with("-o") => Kind::Output,
        _ if text.starts_with("-x") => Kind::Language,
        _ if starts_with_any(text, PREPROCESSOR) => Kind::Preprocessor,
        _ if starts_with_any(text, DEPENDENCIES) => Kind::Dependencies,
        _ if starts_with_any(text, EXCEPTIONS) => return None,
        _ if starts_with_any(text, LATE) => Kind::Late,
        _ if starts_with_any(text, OTHERS) => Kind::Other,
        _ if feature.is_some_and(|feature| starts_with_any(feature, FEATURES)) => Kind::Other,
        _ => return None,
    })
}

/// All the arguments, or the first that is not understood.
pub fn parse(mut rest: &[OsString]) -> Result<Vec<Argument<'_>>, String> {
    let (mut arguments, mut language) = (Vec::new(), String::from("none"));
    while let Some(first) = rest.first() {
        let text = first.to_string_lossy();
        let count = 1 + usize::from(WITH_VALUE.split_whitespace().any(|option| option == text));
        let words = rest.get(..count).ok_or_else(|| text.to_string())?;
        let value = words[count - 1].to_string_lossy();
        let is_c = || {
            language == "c"
                || language == "none" && Path::new(first).extension() == Some("c".as_ref())
        };
        let kind = match text.chars().next() {
            Some('-') => kind_of_option(&text).ok_or_else(|| text.to_string())?,
            Some('@') => return Err(text.into()),
            _ if is_c() => Kind::Source,
            _ => Kind::Input,
        };
        match kind {
            Kind::Language => language = value.trim_start_matches("-x").into(),
            // Standard output and devices would get two results, and a pipe is read only once.
            Kind::Output if value == "-" || value == "-o-" || value.contains("/dev/") => {
                return Err(format!("-o {value}"));
            }
            Kind::Source if !Path::new(first).is_file() => return Err(text.into()),
            _ => {}
        }
        arguments.push(Argument { kind, words });
        rest = &rest[count..];
    }
    Ok(arguments)
}
