//! The user's compiler, and what its flags make of C.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use scoplab_pipeline::{Cpu, Dialect, Feature, FloatingPoint, Options};

use super::arguments::{Argument, Kind};

pub struct Compiler<'a> {
    pub program: &'a OsStr,
    pub arguments: &'a [Argument<'a>],
    /// For temporary files.
    pub folder: &'a Path,
}

impl Compiler<'_> {
    /// A run of ours, which neither reads nor prints anything, nor writes dependencies.
    pub fn quiet(&self) -> Command {
        let mut command = Command::new(self.program);
        command.stdin(Stdio::null()).stderr(Stdio::null()).stdout(Stdio::null());
        command.env_remove("DEPENDENCIES_OUTPUT").env_remove("SUNPRO_DEPENDENCIES");
        command
    }

    fn preprocess(&self, file: &OsStr, kinds: &[Kind], more: &[&str]) -> Option<Vec<u8>> {
        // `-g3` would keep the definitions of macros in the output.
        let passes = |it: &&Argument| kinds.contains(&it.kind) && !it.text().starts_with("-g");
        let mut command = self.quiet();
        command.args(self.arguments.iter().filter(passes).flat_map(|argument| argument.words));
        command.args(more).args(["-w", "-E", "-x", "c"]).arg(file).stdout(Stdio::piped());
        command.output().ok().filter(|output| output.status.success()).map(|output| output.stdout)
    }

    pub fn preprocess_source(&self, file: &OsStr) -> Option<Vec<u8>> {
        self.preprocess(file, &[Kind::Preprocessor, Kind::Other], &[])
    }

    /// With none of the user's macros and headers.
    pub fn preprocess_text(&self, text: &str, more: &[&str]) -> Option<String> {
        let path = self.folder.join("text");
        fs::write(&path, text).ok()?;
        String::from_utf8(self.preprocess(path.as_os_str(), &[Kind::Other], more)?).ok()
    }

    /// The last of these flags that is given.
    fn last_of(&self, starts: &[&str]) -> Option<&str> {
        let mut texts =
            self.arguments.iter().filter(|it| it.kind == Kind::Other).map(Argument::text);
        texts.rfind(|text| starts.iter().any(|start| text.starts_with(start)))
    }

    /// Or why no nest can be rewritten under these flags.
    pub fn dialect(&self) -> Result<(Options, Dialect), &'static str> {
        let text =
            self.preprocess_text("", &["-dM"]).ok_or("the compiler does not list its macros")?;
        let definitions =
            text.lines().filter_map(|line| line.strip_prefix("#define ")?.split_once(' '));
        let macros = BTreeMap::from_iter(definitions);
        let (has, is) =
            (|name| macros.contains_key(name), |name, value| macros.get(name) == Some(&value));
        let wraps = self.last_of(&["-fwrapv", "-fno-wrapv"]) == Some("-fwrapv")
            || self.last_of(&["-fstrict-overflow", "-fno-strict-overflow"])
                == Some("-fno-strict-overflow");
        let is_like_ours = has("__GNUC__")
            && has("__LP64__")
            && is("__BYTE_ORDER__", "__ORDER_LITTLE_ENDIAN__")
            && ["0", "16"].contains(macros.get("__FLT_EVAL_METHOD__").unwrap_or(&"0"));
        let is_cpp = Path::new(self.program)
            .file_name()
            .is_some_and(|name| name.to_string_lossy().contains("++"));
        match () {
            _ if is_cpp => return Err("the compiler is one for C++"),
            _ if !has("__OPTIMIZE__")
                || has("__OPTIMIZE_SIZE__")
                || self.last_of(&["-O"]) == Some("-Og") =>
            {
                return Err("the build does not optimize for speed");
            }
            _ if !is_like_ours => {
                return Err("the target is not little-endian LP64 with IEEE arithmetic");
            }
            _ if macros.get("__STDC_VERSION__").is_none_or(|version| *version < "199901L") => {
                return Err("the new loops need C99");
            }
            _ if wraps => {
                return Err(
                    "signed overflow wraps in this build, which the model does not allow for",
                );
            }
            _ => {}
        }

        let mut options = Options::default();
        let has_avx512 =
            ["__AVX512F__", "__AVX512VL__", "__AVX512DQ__", "__AVX512BW__"].into_iter().all(has);
        options.cpu = match has("__AVX2__") {
            true if has_avx512 => Cpu::Avx512,
            true => Cpu::Avx2,
            false => Cpu::Sse2,
        };
        let is_gnu_mode = !has("__clang__") && !has("__STRICT_ANSI__");
        let contraction =
            self.last_of(&["-ffp-contract="]).map(|flag| &flag["-ffp-contract=".len()..]);
        match contraction.unwrap_or(if is_gnu_mode { "fast" } else { "on" }) {
            _ if has("__FAST_MATH__") => options.fp = FloatingPoint::Fast,
            "off" => {}
            "fast" => options.fp = FloatingPoint::Contract,
            // Only operations of one expression may be fused, so no two may become one.
            _ if has("__clang__") => options.disable.push(Feature::ForwardOpTree),
            _ => {}
        }
        let is_off = |on, off| self.last_of(&[on, off]) == Some(off);
        let dialect = Dialect {
            has_openmp: has("_OPENMP") || self.last_of(&["-fopenmp-simd"]).is_some(),
            has_unsigned_char: has("__CHAR_UNSIGNED__"),
            has_loose_aliasing: is_off("-fstrict-aliasing", "-fno-strict-aliasing"),
            has_interposition: has("__PIC__")
                && !has("__PIE__")
                && !is_off("-fsemantic-interposition", "-fno-semantic-interposition"),
        };
        Ok((options, dialect))
    }
}
