//! The subcommands and their arguments.

use std::path::PathBuf;

use clap::{Args, Parser, ValueEnum};
use scoplab_pipeline::Limits;

use crate::cost::CostFlags;
use crate::flags::Flags;
use crate::tune::TuneFlags;

const EXAMPLES: &str = "\
Examples:
  scoplab analyze kernel.c
  echo 'for (i = 1; i < N; i++) A[i] = A[i-1] + B[i];' | scoplab analyze -
  scoplab emit program.c --cpu native -o program.s && gcc program.s -lm
  scoplab check kernel.c --script steps.txt --param n=40

Exit status: 0 for success, 1 for a fault in the input, 2 for a wrong call.
`scoplab run` exits as the program does.";

/// A polyhedral loop optimizer for C
#[derive(Parser)]
#[command(name = "scoplab", version, args_override_self = true, after_help = EXAMPLES)]
pub enum Command {
    /// Print SCoPs, dependences, schedules and a verdict on each loop
    Analyze {
        /// Print the whole report as JSON
        #[arg(long)]
        json: bool,
        /// Print the models in the layout of LLVM Polly
        #[arg(long, conflicts_with = "json")]
        polly: bool,
        #[command(flatten)]
        cost: CostFlags,
        #[command(flatten)]
        program: Program,
    },
    /// Interpret `main` of the optimized program; with -O0, catch undefined behaviour as written
    Run {
        #[command(flatten)]
        limits: RunLimits,
        #[command(flatten)]
        program: Program,
        /// Arguments for `main`
        #[arg(last = true, help_heading = None)]
        arguments: Vec<String>,
    },
    /// Run the original and the optimized program on generated inputs, interpreted and compiled, and compare all memory
    Check {
        /// Print the whole report as JSON
        #[arg(long)]
        json: bool,
        /// Check the GPU code, on a simulated GPU that stops at races and stray accesses
        #[arg(long)]
        gpu: bool,
        /// Give a function's parameter a value; the others are chosen
        #[arg(long = "param", value_name = "NAME=NUMBER", value_parser = parameter, value_delimiter = ',')]
        parameters: Vec<(String, f64)>,
        #[command(flatten)]
        limits: RunLimits,
        #[command(flatten)]
        program: Program,
    },
    /// Prove that a rewrite does the same for all sizes, or show an input on which it differs
    #[command(after_help = "Exit status: 0 for equivalent, 1 for different, 3 for unknown.")]
    Equiv(crate::equivalence::Arguments),
    /// Compile the program
    Emit {
        #[arg(long, default_value = "x86-64")]
        target: Target,
        /// Write to this file, and leave it as it was if anything fails
        #[arg(short, long, value_name = "OUT")]
        output: Option<PathBuf>,
        /// For the low IR: print it after this pass, or after all
        #[arg(long, value_name = "PASS", value_parser = passes())]
        after: Option<String>,
        /// For the driver: the function to call
        #[arg(long, value_name = "NAME")]
        function: Option<String>,
        /// For the driver: give an integer parameter a value; the others are chosen
        #[arg(long = "param", value_name = "NAME=NUMBER", value_parser = parameter, value_delimiter = ',')]
        parameters: Vec<(String, f64)>,
        #[command(flatten)]
        program: Program,
    },
    /// Print a C file with new loops before its improved nests, and all its own text kept
    Rewrite {
        /// Write to this file, which may be the input, and leave it as it was if anything fails
        #[arg(short, long, value_name = "OUT")]
        output: Option<PathBuf>,
        /// Print a patch in place of the file
        #[arg(long)]
        diff: bool,
        /// Say on standard error what became of each loop
        #[arg(long)]
        remarks: bool,
        /// A C file, or `-` for standard input
        #[arg(value_name = "FILE")]
        file: PathBuf,
        #[command(flatten)]
        flags: Flags,
    },
    /// Compile or link as COMPILER does, with the nests rewritten: `make CC="scoplab cc gcc"`
    ///
    /// SCOPLAB_REMARKS=1 says what becomes of each loop. SCOPLAB_FLAGS holds flags of `rewrite`.
    Cc {
        /// gcc or clang, and its arguments
        #[arg(
            value_name = "COMPILER",
            required = true,
            trailing_var_arg = true,
            allow_hyphen_values = true
        )]
        command: Vec<std::ffi::OsString>,
    },
    /// Calculate with integer sets and maps: statements in iscc's notation on standard input
    Calc {
        /// Predefine `Domain`, `Reads`, `Writes`, `Schedule`, `Flow` and more from a SCoP of these files
        #[arg(value_name = "FILE")]
        files: Vec<PathBuf>,
        /// Which SCoP of the files, counted from 0
        #[arg(long, value_name = "NUMBER", default_value_t = 0, requires = "files")]
        scop: usize,
        #[command(flatten)]
        flags: Flags,
    },
    /// Time the best schedules of a SCoP on this machine, and print the fastest as a script
    Tune {
        #[command(flatten)]
        flags: TuneFlags,
        #[command(flatten)]
        program: Program,
    },
    /// Print a link that opens the files and options in the playground
    Link {
        /// The playground's address
        #[arg(long, value_name = "URL", default_value = "http://localhost:8080/")]
        base: String,
        #[command(flatten)]
        program: Program,
    },
}

#[derive(Args)]
pub struct Program {
    /// C files or a bare snippet of loops, `-` for standard input, or a playground link
    #[arg(value_name = "FILE", required = true)]
    pub files: Vec<PathBuf>,
    #[command(flatten)]
    pub flags: Flags,
}

#[derive(Args)]
pub struct RunLimits {
    /// Stop a run after this many steps, each about one operator or access
    #[arg(long, value_name = "COUNT", default_value_t = Limits::default().steps)]
    max_steps: u64,
}

impl RunLimits {
    pub fn limits(&self) -> Limits {
        Limits { steps: self.max_steps, ..Limits::default() }
    }
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Target {
    /// GNU assembler text for System V; `gcc out.s -lm` links it
    #[value(name = "x86-64")]
    X86,
    /// C that compiles and can be read
    C,
    /// A WebAssembly module with 128-bit SIMD
    Wasm,
    /// One file for nvcc, with GPU kernels, that takes the place of the C file
    Cuda,
    /// The GPU kernels for WebGPU, with the host's part in a comment
    Wgsl,
    /// The back end's low IR as text
    Low,
    /// A C program that calls the x86-64 assembly on generated inputs, and times it
    Driver,
    /// The models in Polly's exchange format
    Jscop,
    /// The same as Polly names and counts things, for Polly to import
    PollyJscop,
    /// The optimizer's schedule as a script that can be edited
    Script,
    /// A Graphviz graph of each function's regions and each SCoP's dependences
    Dot,
}

fn passes() -> clap::builder::PossibleValuesParser {
    scoplab_pipeline::pass_names().into_iter().chain(["all"]).into()
}

pub fn parameter(text: &str) -> Result<(String, f64), &'static str> {
    let parsed =
        text.split_once('=').and_then(|(name, value)| Some((name.into(), value.parse().ok()?)));
    parsed.ok_or("write it as NAME=NUMBER, such as n=40")
}
