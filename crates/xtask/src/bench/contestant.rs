//! The compilers that are compared, and how each turns a kernel into an object to link.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use clap::ValueEnum;

use super::kernel::{self, Kernel};
use crate::process::command;
use crate::setup::system;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
pub enum Contestant {
    Gcc,
    Clang,
    Polly,
    /// Polly with -polly-vectorizer=stripmine
    PollyStripmine,
    /// The same with -polly-position=early
    PollyEarly,
    /// One thread of OpenBLAS, for the kernels in tests/benchmarks/openblas
    Openblas,
    Ours,
    /// scoplab with --threads
    OursThreads,
    /// The rewritten file compiled by gcc, which tells the schedule's share from the back end's
    OursC,
}

pub const PEER_FLAGS: [&str; 3] = ["-O3", "-march=native", "-fno-math-errno"];

impl Contestant {
    /// The peers of which the fastest is to be beaten.
    pub const COMPILERS: [Contestant; 5] =
        [Self::Gcc, Self::Clang, Self::Polly, Self::PollyStripmine, Self::PollyEarly];

    pub fn name(self) -> String {
        self.to_possible_value().map(|value| value.get_name().to_string()).unwrap_or_default()
    }

    pub fn is_ours(self) -> bool {
        matches!(self, Self::Ours | Self::OursThreads | Self::OursC)
    }

    /// The file that it compiles in the place of the kernel, if it takes part.
    pub fn source(self, kernel: &Kernel) -> Option<PathBuf> {
        if self != Self::Openblas {
            return Some(kernel.path.clone());
        }
        let path = kernel::folder().join("openblas").join(kernel.path.file_name()?);
        path.exists().then_some(path)
    }

    /// The compiler, installed if need be.
    pub fn program(self, scoplab: &Path) -> Result<PathBuf> {
        match self {
            Self::Gcc => system::c_compiler(),
            Self::Openblas => {
                system::library("openblas", "libopenblas-dev").and(system::c_compiler())
            }
            _ if self.is_ours() => Ok(scoplab.to_path_buf()),
            _ => system::clang(),
        }
    }

    /// The command that prints assembly or C, once it is given a file and `-o`.
    pub fn compiler(self, program: &Path, our_flags: &str) -> Command {
        let mut compiler = command(program);
        if self.is_ours() {
            compiler
                .arg(if self == Self::OursC { "rewrite" } else { "emit" })
                .args(our_flags.split_whitespace());
        } else {
            compiler.arg("-S").args(PEER_FLAGS);
        }
        let flags = match self {
            Self::Gcc | Self::Clang | Self::Openblas | Self::OursC => "",
            Self::Polly => "-mllvm -polly",
            Self::PollyStripmine => "-mllvm -polly -mllvm -polly-vectorizer=stripmine",
            Self::PollyEarly => {
                "-mllvm -polly -mllvm -polly-vectorizer=stripmine -mllvm -polly-position=early"
            }
            Self::Ours => "--target x86-64",
            Self::OursThreads => "--target x86-64 --threads",
        };
        compiler.args(flags.split_whitespace());
        compiler
    }

    pub fn output_extension(self) -> &'static str {
        if self == Self::OursC { "c" } else { "s" }
    }

    pub fn link_flags(self) -> &'static [&'static str] {
        match self {
            Self::Openblas => &["-lopenblas"],
            Self::OursThreads => &["-fopenmp"],
            Self::OursC => &["-O3", "-march=native", "-fno-math-errno"],
            _ => &[],
        }
    }
}
