//! The flags that all subcommands with a program share, and the options that they stand for.

use std::path::PathBuf;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use scoplab_pipeline::{
    AssemblySyntax, Choice, Cpu, DependenceAnalysis, Feature, FloatingPoint, Granularity, Options,
};

const INPUT: &str = "Preprocessor";
const OPTIMIZER: &str = "Optimizer";
const MANUAL: &str = "Your own transformations";
const MODEL: &str = "Model";

#[derive(Args)]
pub struct Flags {
    /// Define a macro
    #[arg(short = 'D', value_name = "NAME[=VALUE]", help_heading = INPUT)]
    defines: Vec<String>,
    /// Look for included files in this folder
    #[arg(short = 'I', value_name = "DIR", help_heading = INPUT)]
    pub include_directories: Vec<String>,

    /// -O0 leaves loops as written; the other levels are alike
    #[arg(short = 'O', value_name = "LEVEL", value_parser = clap::value_parser!(u8).range(0..=3), help_heading = OPTIMIZER)]
    level: Option<u8>,
    /// Transform SCoPs that the cost model would leave alone
    #[arg(long, help_heading = OPTIMIZER)]
    force: bool,
    /// The instruction set to tune for and to emit [default: avx2]
    #[arg(long, value_parser = cpu(), help_heading = OPTIMIZER)]
    cpu: Option<Cpu>,
    /// `strict` is bit-identical, `contract` allows FMA, `fast` also reorders reductions and vectorizes `exp`, `sin` and their kin [default: strict]
    #[arg(long, value_name = "MODE", value_parser = choice::<FloatingPoint>(), help_heading = OPTIMIZER)]
    fp: Option<FloatingPoint>,
    /// Run parallel loops on OpenMP threads; link with -fopenmp
    #[arg(long, help_heading = OPTIMIZER)]
    threads: bool,
    /// Use one size for every cache tile
    #[arg(long, value_name = "SIZE", value_parser = clap::value_parser!(u32).range(1..=1 << 20), help_heading = OPTIMIZER)]
    tile_size: Option<u32>,
    /// Switch passes or features off
    #[arg(long, value_name = "FEATURE", value_delimiter = ',', value_parser = choice::<Feature>(), help_heading = OPTIMIZER)]
    disable: Vec<Feature>,
    /// The syntax of x86-64 assembly [default: att]
    #[arg(long, value_parser = choice::<AssemblySyntax>(), help_heading = OPTIMIZER)]
    syntax: Option<AssemblySyntax>,

    /// Apply the steps in this file, one a line
    #[arg(long, value_name = "FILE", help_heading = MANUAL)]
    pub script: Option<PathBuf>,
    /// Import a schedule in Polly's exchange format
    #[arg(long, value_name = "FILE", help_heading = MANUAL)]
    pub jscop: Option<PathBuf>,
    /// Apply a step even where it breaks a dependence, so that results may change
    #[arg(long, help_heading = MANUAL)]
    pub allow_illegal: bool,

    /// How straight-line code is cut into statements [default: scalar-indep]
    #[arg(long, value_parser = choice::<Granularity>(), help_heading = MODEL)]
    granularity: Option<Granularity>,
    /// Whether a read depends on the last write of its element, or on all earlier ones [default: value]
    #[arg(long, value_name = "ANALYSIS", value_parser = choice::<DependenceAnalysis>(), help_heading = MODEL)]
    dependences: Option<DependenceAnalysis>,
    /// Look only at functions whose names match
    #[arg(long, value_name = "REGEX", value_parser = pattern, help_heading = MODEL)]
    only_functions: Option<String>,
    /// Leave out functions whose names match
    #[arg(long, value_name = "REGEX", value_parser = pattern, help_heading = MODEL)]
    skip_functions: Option<String>,
    /// Keep only the SCoP that holds this line
    #[arg(long, value_name = "LINE", help_heading = MODEL)]
    only_line: Option<u32>,
}

impl Flags {
    /// What a flag says replaces what the options, which may come from a link, say.
    pub fn apply_to(&self, options: Options) -> Options {
        Options {
            defines: [options.defines, self.defines.clone()].concat(),
            optimize: self.level.map_or(options.optimize, |level| level > 0),
            force: self.force || options.force,
            cpu: self.cpu.unwrap_or(options.cpu),
            fp: self.fp.unwrap_or(options.fp),
            threads: self.threads || options.threads,
            tile_size: self.tile_size.or(options.tile_size),
            granularity: self.granularity.unwrap_or(options.granularity),
            dependences: self.dependences.unwrap_or(options.dependences),
            disable: [options.disable, self.disable.clone()].concat(),
            only_functions: self.only_functions.clone().or(options.only_functions),
            skip_functions: self.skip_functions.clone().or(options.skip_functions),
            only_line: self.only_line.or(options.only_line),
            allow_illegal: self.allow_illegal || options.allow_illegal,
            syntax: self.syntax.unwrap_or(options.syntax),
            ..options
        }
    }
}

fn choice<T: Choice + Send + Sync>() -> impl TypedValueParser<Value = T> {
    let names = PossibleValuesParser::new(T::ALL.iter().map(|choice| choice.name()));
    names.try_map(|name| T::named(&name).ok_or("unknown value"))
}

fn cpu() -> impl TypedValueParser<Value = Cpu> {
    let names = Cpu::ALL.iter().map(|cpu| cpu.name()).chain(["native"]);
    PossibleValuesParser::new(names).map(|name| Cpu::named(&name).unwrap_or_else(native_cpu))
}

#[cfg(target_arch = "x86_64")]
pub fn native_cpu() -> Cpu {
    use std::is_x86_feature_detected as has;
    let has_avx512 = has!("avx512f") && has!("avx512vl") && has!("avx512dq") && has!("avx512bw");
    let has_bytes = has!("avx512vbmi") && has!("avx512vbmi2") && has!("avx512vnni");
    let has_counts = has!("avx512cd") && has!("avx512bitalg") && has!("avx512vpopcntdq");
    match has!("avx2") && has!("fma") {
        // Only AMD's processors have SSE4a.
        true if has_avx512 && has_bytes && has_counts && has!("sse4a") => Cpu::Zen4,
        true if has_avx512 && has_bytes && has_counts => Cpu::Avx512Icl,
        true if has_avx512 => Cpu::Avx512,
        true => Cpu::Avx2,
        false => Cpu::Sse2,
    }
}

#[cfg(not(target_arch = "x86_64"))]
pub fn native_cpu() -> Cpu {
    Cpu::default()
}

fn pattern(text: &str) -> Result<String, String> {
    let options = Options { only_functions: Some(text.into()), ..Options::default() };
    options.validate().map(|()| text.into())
}
