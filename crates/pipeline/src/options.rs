//! What the user hands in: files and options.

use serde::{Deserialize, Serialize};

/// Everything that a compilation depends on.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(deny_unknown_fields)]
pub struct Input {
    /// Files whose names end in `.h` are there to be included; the others are compiled and linked.
    pub files: Vec<TextFile>,
    #[serde(default)]
    #[cfg_attr(test, ts(type = "Partial<Options>"))]
    pub options: Options,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(deny_unknown_fields)]
pub struct TextFile {
    pub name: String,
    pub text: String,
}

impl TextFile {
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        Self { name: name.into(), text: text.into() }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(default, deny_unknown_fields)]
pub struct Options {
    /// Macros, each `NAME` or `NAME=VALUE`.
    pub defines: Vec<String>,
    /// `false` is `-O0`: loops stay as written.
    pub optimize: bool,
    /// Transform SCoPs that the cost model would leave alone.
    pub force: bool,
    pub cpu: Cpu,
    pub fp: FloatingPoint,
    /// Run parallel loops on OpenMP threads.
    pub threads: bool,
    /// One size for every cache tile, in place of the cost model's choice.
    pub tile_size: Option<u32>,
    pub granularity: Granularity,
    pub dependences: DependenceAnalysis,
    /// Passes and features that are switched off.
    pub disable: Vec<Feature>,
    /// Look only at functions whose names match this regular expression.
    pub only_functions: Option<String>,
    /// Leave out functions whose names match this regular expression.
    pub skip_functions: Option<String>,
    /// Keep only the SCoP that holds this line.
    pub only_line: Option<u32>,
    /// The user's transformation steps, one a line.
    pub script: Option<String>,
    /// Sets the other of `script` and `jscop` aside. Without it, the script goes on from the import.
    pub schedule_from: Option<ScheduleSource>,
    /// A JSCoP file to import.
    pub jscop: Option<String>,
    /// Apply every step, and an imported schedule, even where it breaks a dependence, so that
    /// results may change.
    pub allow_illegal: bool,
    /// Do so only for the steps that have `force` before them.
    pub allow_forced: bool,
    pub syntax: AssemblySyntax,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            defines: Vec::new(),
            optimize: true,
            force: false,
            cpu: Cpu::default(),
            fp: FloatingPoint::default(),
            threads: false,
            tile_size: None,
            granularity: Granularity::default(),
            dependences: DependenceAnalysis::default(),
            disable: Vec::new(),
            only_functions: None,
            skip_functions: None,
            only_line: None,
            schedule_from: None,
            script: None,
            jscop: None,
            allow_illegal: false,
            allow_forced: false,
            syntax: AssemblySyntax::default(),
        }
    }
}

impl Options {
    pub fn enables(&self, feature: Feature) -> bool {
        !self.disable.contains(&feature)
    }
}

/// Declares an enum that users pick from by name, with one spelling in JSON and in flags.
macro_rules! choice {
    ($(#[$outer:meta])* $name:ident { $($(#[$inner:meta])* $variant:ident = $text:literal,)* }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
        #[cfg_attr(test, derive(ts_rs::TS))]
        $(#[$outer])*
        pub enum $name {
            $($(#[$inner])* #[serde(rename = $text)] $variant,)*
        }

        impl Choice for $name {
            const ALL: &[Self] = &[$(Self::$variant),*];

            fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $text,)*
                }
            }
        }
    };
}

/// One of a fixed list of named values.
pub trait Choice: Copy + 'static {
    const ALL: &[Self];

    fn name(self) -> &'static str;

    fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|choice| choice.name() == name)
    }
}

choice! {
    /// The texts in which the user can give a schedule.
    ScheduleSource {
        Script = "script",
        Jscop = "jscop",
    }
}

choice! {
    /// The x86-64 instruction set to tune for and to emit.
    #[derive(Default)]
    Cpu {
        Sse2 = "sse2",
        #[default]
        Avx2 = "avx2",
        Avx512 = "avx512",
        Avx512Icl = "avx512icl",
        Zen4 = "zen4",
    }
}

choice! {
    /// `strict` is bit-identical, `contract` allows FMA, and `fast` also reorders reductions.
    #[derive(Default)]
    FloatingPoint {
        #[default]
        Strict = "strict",
        Contract = "contract",
        Fast = "fast",
    }
}

choice! {
    /// How straight-line code is cut into statements.
    #[derive(Default)]
    Granularity {
        Block = "bb",
        #[default]
        ScalarIndependent = "scalar-indep",
        Store = "store",
    }
}

choice! {
    /// Whether a read depends on the last write of its element only, or on every earlier one.
    #[derive(Default)]
    DependenceAnalysis {
        #[default]
        Value = "value",
        Memory = "memory",
    }
}

choice! {
    #[derive(Default)]
    AssemblySyntax {
        #[default]
        Att = "att",
        Intel = "intel",
    }
}

choice! {
    /// A pass, or a feature of detection or tuning, that can be switched off.
    Feature {
        Inline = "inline",
        InvariantLoads = "invariant-loads",
        Delinearize = "delinearize",
        OpaqueStatements = "opaque-statements",
        ApproximateSubscripts = "approximate-subscripts",
        ErrorPaths = "error-paths",
        ByReference = "by-reference",
        Reductions = "reductions",
        Simplify = "simplify",
        ForwardOpTree = "forward-optree",
        DeLicm = "delicm",
        DeadCode = "dead-code",
        Untile = "untile",
        RebaseWindows = "rebase-windows",
        Expand = "expand",
        JoinCoordinates = "join-coordinates",
        SplitBorders = "split-borders",
        SplitSums = "split-sums",
        AssumeOffsets = "assume-offsets",
        Prune = "prune",
        Versions = "versions",
        Tile = "tile",
        Vectorize = "vectorize",
    }
}

choice! {
    /// A text that the program can be printed as. `polly` is the model in Polly's layout,
    /// `polly-jscop` is JSCoP for Polly to import, and `script` is the optimizer's schedule.
    TextTarget {
        X86 = "x86-64",
        C = "c",
        Jscop = "jscop",
        PollyJscop = "polly-jscop",
        Script = "script",
        Dot = "dot",
        Polly = "polly",
    }
}
