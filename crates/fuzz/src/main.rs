use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::mpsc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use clap::{Parser, ValueEnum};
use scoplab_fuzz::{BATCH, Case, Engine, GUARD, Tally, run_batch};

/// A batch that takes longer than this has met a hang.
const PATIENCE: Duration = Duration::from_secs(600);

/// Compares every engine with gcc on random loop kernels
#[derive(Parser)]
struct Arguments {
    /// The first seed
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// The number of seeds
    #[arg(long, default_value_t = 2000)]
    count: u64,
    /// Only these engines
    #[arg(long, value_delimiter = ',')]
    engines: Vec<Engine>,
    /// Stop after this many failures
    #[arg(long, default_value_t = 1)]
    failures: usize,
    /// Shrink this many failures of each kind, and only list the rest
    #[arg(long, default_value_t = 3)]
    shrink: u32,
    /// Where shrunk failures go
    #[arg(long, default_value = "target/fuzz")]
    output: PathBuf,
    /// Print the program of the first seed, and run nothing
    #[arg(long)]
    print: bool,
}

/// Gives up on work that hangs.
fn in_time<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    let (sender, receiver) = mpsc::channel();
    std::thread::Builder::new().stack_size(64 << 20).spawn(move || sender.send(work()))?;
    receiver.recv_timeout(PATIENCE).map_err(|_| anyhow!("it hangs, or the generator is at fault"))
}

fn save(case: Case, arguments: &Arguments) -> Result<()> {
    let path = arguments.output.join(format!("{}.c", case.kernel.seed));
    fs::create_dir_all(&arguments.output)?;
    fs::write(&path, in_time(|| case.shrink().to_c())?)?;
    fs::write(path.with_extension("gcc.c"), GUARD)?;
    println!("  shrunk to {}", path.display());
    Ok(())
}

fn main() -> Result<ExitCode> {
    let arguments = Arguments::parse();
    if arguments.print {
        print!("{}", scoplab_fuzz::program(arguments.seed)?);
        return Ok(ExitCode::SUCCESS);
    }
    let wanted =
        if arguments.engines.is_empty() { Engine::value_variants() } else { &arguments.engines };
    let (engines, missing): (Vec<_>, Vec<_>) =
        wanted.iter().partition(|engine| engine.is_available());
    if !missing.is_empty() {
        println!("this machine cannot run {missing:?}");
    }
    let (mut tally, mut kinds, mut failures) = (Tally::default(), BTreeMap::<_, u32>::new(), 0);
    let (mut seed, end) = (arguments.seed, arguments.seed + arguments.count);
    while seed < end && failures < arguments.failures {
        let (seeds, engines) = (seed..end.min((seed / BATCH + 1) * BATCH), engines.clone());
        let (context, cases);
        (context, seed) = (format!("in the batch of seeds {seeds:?}"), seeds.end);
        (cases, tally) =
            in_time(move || (run_batch(seeds, &engines, &mut tally), tally)).context(context)?;
        for case in cases {
            println!(
                "seed {}: {:?}: {}",
                case.kernel.seed, case.failure.engine, case.failure.message
            );
            failures += 1;
            let seen = kinds.entry(case.failure.signature()).or_default();
            *seen += 1;
            if *seen <= arguments.shrink {
                save(case, &arguments)?;
            }
        }
        if seed % (16 * BATCH) == 0 && seed < end {
            println!("up to seed {seed}: {tally}");
        }
    }
    println!("seeds {} to {}: {tally}; {failures} failed", arguments.seed, seed.max(1) - 1);
    Ok(if failures == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
