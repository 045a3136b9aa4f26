//! The user's options, as each stage wants them.

use regex_lite::Regex;
use scoplab_codegen::{self as codegen, FloatMode, Machine, Target, x86};
use scoplab_polyhedral::{dependences, scheduler, tuning};
use scoplab_scop::{self as scop, Pass};

use crate::{
    AssemblySyntax, Cpu, DependenceAnalysis, Feature, FloatingPoint, Granularity, Options,
};

impl Options {
    /// What is wrong with the options, whatever the files are.
    pub fn validate(&self) -> Result<(), String> {
        if self.tile_size.is_some_and(|size| !(1..=1 << 20).contains(&size)) {
            return Err("the tile size must lie between 1 and 1048576".into());
        }
        self.function_filter().map(drop)
    }

    /// The filter of functions, if the user gave one.
    pub(crate) fn selection(&self) -> Option<impl Fn(&str) -> bool> {
        self.only_functions.as_ref().or(self.skip_functions.as_ref())?;
        self.function_filter().ok()
    }

    pub(crate) fn function_filter(&self) -> Result<impl Fn(&str) -> bool, String> {
        let compile = |pattern: &Option<String>| {
            let Some(pattern) = pattern else { return Ok(None) };
            let explain = |error| format!("`{pattern}` is not a regular expression: {error}");
            Regex::new(pattern).map(Some).map_err(explain)
        };
        let (only, skip) = (compile(&self.only_functions)?, compile(&self.skip_functions)?);
        Ok(move |name: &str| {
            only.as_ref().is_none_or(|only| only.is_match(name))
                && !skip.as_ref().is_some_and(|skip| skip.is_match(name))
        })
    }

    pub(crate) fn detection(&self) -> scop::Options {
        scop::Options {
            granularity: match self.granularity {
                Granularity::Block => scop::Granularity::Block,
                Granularity::ScalarIndependent => scop::Granularity::ScalarIndependent,
                Granularity::Store => scop::Granularity::Store,
            },
            inline: self.enables(Feature::Inline),
            invariant_loads: self.enables(Feature::InvariantLoads),
            delinearize: self.enables(Feature::Delinearize),
            opaque_statements: self.enables(Feature::OpaqueStatements),
            approximate_subscripts: self.enables(Feature::ApproximateSubscripts),
            error_paths: self.enables(Feature::ErrorPaths),
            by_reference: self.enables(Feature::ByReference),
            reductions: self.enables(Feature::Reductions),
            reassociate: self.fp == FloatingPoint::Fast,
        }
    }

    pub(crate) fn passes(&self) -> impl Iterator<Item = Pass> {
        Pass::SEQUENCE.iter().copied().filter(|pass| {
            self.enables(match pass {
                Pass::Simplify => Feature::Simplify,
                Pass::ForwardOpTree => Feature::ForwardOpTree,
                Pass::DeLicm => Feature::DeLicm,
                Pass::DeadCode => Feature::DeadCode,
                Pass::Untile => Feature::Untile,
                Pass::RebaseWindows => Feature::RebaseWindows,
                Pass::Expand => Feature::Expand,
                Pass::JoinCoordinates => Feature::JoinCoordinates,
                Pass::SplitBorders => Feature::SplitBorders,
                Pass::SplitSums => Feature::SplitSums,
                Pass::AssumeOffsets => Feature::AssumeOffsets,
            })
        })
    }

    pub(crate) fn dependence_analysis(&self) -> dependences::Options {
        let analysis = match self.dependences {
            DependenceAnalysis::Value => dependences::Analysis::Value,
            DependenceAnalysis::Memory => dependences::Analysis::Memory,
        };
        dependences::Options { analysis, ..Default::default() }
    }

    fn threads_on(&self, machine: Machine) -> bool {
        self.threads && machine != Machine::Wasm
    }

    pub(crate) fn scheduler(&self, machine: Machine) -> scheduler::Options {
        scheduler::Options { threads: self.threads_on(machine), ..Default::default() }
    }

    pub(crate) fn tuning(&self, machine: Machine) -> tuning::Options {
        tuning::Options {
            machine,
            threads: self.threads_on(machine),
            force: self.force,
            tile_size: self.tile_size.map(i64::from),
            tile: self.enables(Feature::Tile),
            vectorize: self.enables(Feature::Vectorize),
            vector_math: self.fp == FloatingPoint::Fast,
            hands_on: true,
            rank: 0,
        }
    }

    pub(crate) fn x86_cpu(&self) -> codegen::Cpu {
        match self.cpu {
            Cpu::Sse2 => codegen::Cpu::Sse2,
            Cpu::Avx2 => codegen::Cpu::Avx2,
            Cpu::Avx512 => codegen::Cpu::Avx512,
            Cpu::Avx512Icl => codegen::Cpu::Avx512Icl,
            Cpu::Zen4 => codegen::Cpu::Zen4,
        }
    }

    /// The machine that every view but the wasm ones is about.
    pub(crate) fn machine(&self) -> Machine {
        Machine::X86(self.x86_cpu())
    }

    pub(crate) fn target(&self, machine: Machine) -> Target {
        let float_mode = match self.fp {
            FloatingPoint::Strict => FloatMode::Strict,
            FloatingPoint::Contract => FloatMode::Contract,
            FloatingPoint::Fast => FloatMode::Fast,
        };
        Target { machine, float_mode }
    }

    pub(crate) fn x86_syntax(&self) -> x86::Syntax {
        match self.syntax {
            AssemblySyntax::Att => x86::Syntax::Att,
            AssemblySyntax::Intel => x86::Syntax::Intel,
        }
    }
}
