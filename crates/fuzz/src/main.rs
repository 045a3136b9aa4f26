use std::collections::BTreeMap;
use std::fs;
use std::num::NonZeroUsize;
use std::ops::Range;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use clap::{Parser, ValueEnum};
use scoplab_fuzz::{Case, Engine, Family, Form, GUARD, Loop, Nest, SmallRows, Tally, run_batch};

/// A batch that takes longer than this has met a hang.
const PATIENCE: Duration = Duration::from_secs(600);

#[derive(Clone, Copy, ValueEnum)]
enum FamilyName {
    /// Nests, for the polyhedral optimizer
    Nests,
    /// Small loops of every kind, for the vectorizer
    Loops,
    /// Row pointers, swapped buffers, `memcpy`, indirect subscripts and run-time steps, for the model
    Forms,
    /// Rows of a few elements, for the versions for small sizes
    Sizes,
}

/// Compares every engine with gcc on random loop kernels
#[derive(Parser)]
struct Arguments {
    /// The kind of kernel
    #[arg(long, default_value = "nests")]
    family: FamilyName,
    /// The batches to run at a time [default: one for each core]
    #[arg(long)]
    jobs: Option<NonZeroUsize>,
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

fn save<K: Family>(case: Case<K>, arguments: &Arguments) -> Result<()> {
    let path = arguments.output.join(format!("{}.c", case.kernel.seed()));
    fs::create_dir_all(&arguments.output)?;
    fs::write(&path, in_time(|| case.shrink().to_c())?)?;
    fs::write(path.with_extension("gcc.c"), GUARD)?;
    println!("  shrunk to {}", path.display());
    Ok(())
}

fn main() -> Result<ExitCode> {
    let arguments = Arguments::parse();
    match arguments.family {
        FamilyName::Nests => run::<Nest>(&arguments),
        FamilyName::Loops => run::<Loop>(&arguments),
        FamilyName::Forms => run::<Form>(&arguments),
        FamilyName::Sizes => run::<SmallRows>(&arguments),
    }
}

/// What a batch's kernels came to.
type Outcome<K> = Result<(Vec<Case<K>>, Tally)>;

/// Runs batches side by side, until they or the receiver are gone.
fn start<K: Family>(
    seeds: Range<u64>,
    engines: &[Engine],
    jobs: usize,
) -> mpsc::Receiver<Outcome<K>> {
    let batches = (seeds.start / K::BATCH..seeds.end.div_ceil(K::BATCH))
        .map(move |batch| seeds.start.max(batch * K::BATCH)..seeds.end.min((batch + 1) * K::BATCH));
    let (waiting, (sender, receiver)) = (Arc::new(Mutex::new(batches)), mpsc::sync_channel(0));
    for _ in 0..jobs {
        let (waiting, sender, engines) = (waiting.clone(), sender.clone(), engines.to_vec());
        let next = move || waiting.lock().ok()?.next();
        let work = move |seeds: Range<u64>| {
            let (context, engines) = (format!("in the batch of seeds {seeds:?}"), engines.clone());
            let mut tally = Tally::default();
            in_time(move || (run_batch(seeds, &engines, &mut tally), tally)).context(context)
        };
        std::thread::spawn(move || {
            std::iter::from_fn(next).map(work).all(|it| sender.send(it).is_ok())
        });
    }
    receiver
}

fn run<K: Family>(arguments: &Arguments) -> Result<ExitCode> {
    if arguments.print {
        print!("{}", scoplab_fuzz::program::<K>(arguments.seed)?);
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
    let jobs = arguments.jobs.or(std::thread::available_parallelism().ok()).map_or(1, usize::from);
    let seeds = arguments.seed..arguments.seed + arguments.count;
    for (done, outcome) in (1_u64..).zip(start::<K>(seeds, &engines, jobs)) {
        let (cases, counts) = outcome?;
        tally += counts;
        for case in cases {
            println!(
                "seed {}: {:?}: {}",
                case.kernel.seed(),
                case.failure.engine,
                case.failure.message
            );
            failures += 1;
            let seen = kinds.entry(case.failure.signature()).or_default();
            *seen += 1;
            if *seen <= arguments.shrink {
                save(case, arguments)?;
            }
        }
        if failures >= arguments.failures {
            break;
        }
        if done.is_multiple_of(16) {
            println!("so far: {tally}");
        }
    }
    println!("from seed {}: {tally}; {failures} failed", arguments.seed);
    Ok(if failures == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
