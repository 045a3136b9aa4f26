//! Random options, and their spelling as flags.

use fastrand::Rng;
use scoplab_pipeline::{
    Choice, Cpu, DependenceAnalysis, Feature, FloatingPoint, Granularity, Options,
};

use crate::kernel::KERNEL_NAMES;

fn plain() -> Options {
    Options { only_functions: Some(KERNEL_NAMES.into()), ..Options::default() }
}

pub fn random(seed: u64) -> Options {
    let mut random = Rng::with_seed(!seed.wrapping_mul(0x9e37_79b9_7f4a_7c15));
    let rarely = |random: &mut Rng| random.u8(..8) == 0;
    Options {
        force: !rarely(&mut random),
        cpu: Cpu::ALL[random.usize(..Cpu::ALL.len())],
        threads: random.u8(..4) == 0,
        tile_size: [None, None, None, Some(2), Some(3), Some(4), Some(8), Some(16)]
            [random.usize(..8)],
        granularity: match rarely(&mut random) {
            true => [Granularity::Block, Granularity::Store][random.usize(..2)],
            false => Granularity::ScalarIndependent,
        },
        dependences: if rarely(&mut random) {
            DependenceAnalysis::Memory
        } else {
            DependenceAnalysis::Value
        },
        disable: Feature::ALL.iter().copied().filter(|_| random.u8(..24) == 0).collect(),
        fp: if seed % 4 == 2 { FloatingPoint::Contract } else { FloatingPoint::Strict },
        ..plain()
    }
}

/// Each is nearer to the default in one respect.
pub fn simplifications(options: &Options) -> Vec<Options> {
    let (old, plain) = (|| options.clone(), plain());
    let mut simpler = vec![
        Options { optimize: false, ..plain.clone() },
        Options { threads: false, ..old() },
        Options { fp: plain.fp, ..old() },
        Options { tile_size: None, ..old() },
        Options { cpu: plain.cpu, ..old() },
        Options { granularity: plain.granularity, ..old() },
        Options { dependences: plain.dependences, ..old() },
        Options { disable: Vec::new(), ..old() },
    ];
    simpler.retain(|candidate| candidate != options);
    simpler
}

/// The features without which a failure may go away, which tells the stage at fault.
pub fn without_each_feature(options: &Options) -> impl Iterator<Item = (Feature, Options)> {
    let enabled = Feature::ALL
        .iter()
        .copied()
        .filter(|&feature| options.optimize && options.enables(feature));
    enabled.map(|feature| {
        (
            feature,
            Options { disable: [&options.disable[..], &[feature]].concat(), ..options.clone() },
        )
    })
}

/// The command line's flags, for those that are not the default.
pub fn flags(options: &Options) -> String {
    let plain = plain();
    let flags = [
        (!options.optimize).then(|| "-O0".into()),
        options.force.then(|| "--force".into()),
        options.threads.then(|| "--threads".into()),
        (options.fp != plain.fp).then(|| format!("--fp {}", options.fp.name())),
        (options.cpu != plain.cpu).then(|| format!("--cpu {}", options.cpu.name())),
        options.tile_size.map(|size| format!("--tile-size {size}")),
        (options.granularity != plain.granularity)
            .then(|| format!("--granularity {}", options.granularity.name())),
        (options.dependences != plain.dependences)
            .then(|| format!("--dependences {}", options.dependences.name())),
    ];
    let disabled = options.disable.iter().map(|feature| format!("--disable {}", feature.name()));
    flags.into_iter().flatten().chain(disabled).collect::<Vec<String>>().join(" ")
}
