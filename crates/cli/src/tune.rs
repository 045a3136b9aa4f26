//! `scoplab tune`: times some schedules of a SCoP on this machine, and prints the fastest as a script.

use std::fs;
use std::ops::ControlFlow;
use std::process::{Command, ExitCode, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::Args;
use scoplab_pipeline::report::{Candidate, Diagnostic, Tuning, WorkloadRequest, has_errors};
use scoplab_pipeline::{Session, TextTarget};
use tempfile::TempDir;

use crate::arguments::{Program, parameter};
use crate::engines::{gcc, lacks};
use crate::{cost, input, output};

/// A candidate must beat the optimizer's schedule by this share.
const CLEAR_GAIN: f64 = 0.03;
/// A run may take this many times as long as the first candidate's, and some seconds more.
const PATIENCE: u32 = 4;

static IS_STOPPED: AtomicBool = AtomicBool::new(false);

#[derive(Args)]
pub struct TuneFlags {
    /// Which SCoP, counted from 0 [default: the deepest outside `main`]
    #[arg(long, value_name = "NUMBER")]
    scop: Option<usize>,
    /// The function to call [default: the SCoP's]
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// Give an integer parameter of it a value; the others are chosen
    #[arg(long = "param", value_name = "NAME=NUMBER", value_parser = parameter, value_delimiter = ',')]
    parameters: Vec<(String, f64)>,
    /// Stop after this long, as Ctrl-C does, and print the best so far
    #[arg(long, default_value_t = 120)]
    seconds: u32,
}

pub fn run(
    session: &Session,
    program: &Program,
    flags: TuneFlags,
    report: impl Fn(&[Diagnostic]) -> ExitCode,
) -> Result<ExitCode> {
    ensure!(
        program.files.iter().all(|it| input::link_in(it).is_none()),
        "a program from a link never runs natively"
    );
    ensure!(cfg!(all(target_os = "linux", target_arch = "x86_64")), "tuning needs x86-64 Linux");
    lacks(session.input().options.cpu).map_or(Ok(()), |why| Err(anyhow!(why)))?;
    ctrlc::set_handler(|| IS_STOPPED.store(true, Ordering::Relaxed))?;
    let end = Instant::now() + Duration::from_secs(flags.seconds.into());
    let is_over = || IS_STOPPED.load(Ordering::Relaxed) || Instant::now() > end;
    let asked =
        WorkloadRequest { function: flags.function, sizes: flags.parameters.into_iter().collect() };
    let Tuning { workload, candidates } = session.tuning(flags.scop, &asked, &mut |done, all| {
        if done == 0 {
            eprintln!("Predicting the times of {all} scripts");
        }
        if is_over() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    let status = report(&workload.diagnostics);
    if has_errors(&workload.diagnostics) {
        return Ok(status);
    }
    if let Some(name) = asked.function.as_ref().filter(|&name| *name != workload.function) {
        bail!("`{name}` cannot be called; there are: {}", workload.functions.join(", "));
    } else if let Some(name) =
        asked.sizes.keys().find(|name| workload.sizes.iter().all(|it| it.name != **name))
    {
        bail!("`{}` takes no integer `{name}`", workload.function);
    }
    let sizes = workload.sizes.iter().map(|it| (it.name.clone(), it.value)).collect();
    let driver = session
        .with_script("")
        .driver(&WorkloadRequest { function: Some(workload.function.clone()), sizes });
    let mut bench = Bench::new(driver.text.as_deref(), session.input().options.threads)?;
    let call = format!("{}{}", workload.function, cost::at(&workload.sizes));
    eprintln!("Timing {call}; Ctrl-C stops\n{:>18} {:>12}", "predicted", "measured");
    let assembly = |it: &Candidate| session.with_script(&it.script).emit(TextTarget::X86).text();
    let mut times: Vec<(&Candidate, f64)> = Vec::new();
    for (position, candidate) in candidates.iter().enumerate().take_while(|_| !is_over()) {
        let time = bench.time(&assembly(candidate), &is_over);
        let time = time.with_context(|| format!("with {}", candidate.name))?;
        let predicted =
            candidate.predicted_ms.map_or("unknown".into(), |it| format!("≈ {it:.3} ms"));
        let measured = time.map_or(if is_over() { "stopped" } else { "too slow" }.into(), |it| {
            format!("{it:.3} ms")
        });
        eprintln!(
            "{:>5} {predicted:>12} {measured:>12}  {}",
            format!("{}/{}", position + 1, candidates.len()),
            candidate.name
        );
        times.extend(time.map(|time| (candidate, time)));
    }
    let Some(&(first, mut usual)) = times.first() else {
        bail!("stopped before anything was timed")
    };
    let mut faster = times.iter().min_by(|a, b| a.1.total_cmp(&b.1));
    // A slow spell of the machine during the first candidate would make any other a winner.
    if faster.is_some_and(|it| it.1 < (1.0 - CLEAR_GAIN) * usual) && !is_over() {
        eprintln!("Timing {} again", first.name);
        usual = usual.min(bench.time(&assembly(first), &is_over)?.unwrap_or(usual));
    }
    faster = faster.filter(|it| it.1 < (1.0 - CLEAR_GAIN) * usual);
    let (winner, time) = faster.copied().unwrap_or((first, usual));
    let beside =
        faster.map(|_| format!(", and {usual:.3} ms with {}", first.name)).unwrap_or_default();
    let count = format!("{} of {} candidates timed", times.len(), candidates.len());
    output::print(format!(
        "# {call}: {time:.3} ms with {}{beside} ({count})\n{}",
        winner.name, winner.script
    ))?;
    Ok(status)
}

/// A folder in which candidates are linked and run.
struct Bench {
    folder: TempDir,
    /// Otherwise the program has a `main`, which is timed whole.
    has_driver: bool,
    uses_threads: bool,
    limit: Option<Duration>,
}

impl Bench {
    fn new(driver: Option<&str>, uses_threads: bool) -> Result<Bench> {
        let folder = TempDir::new()?;
        if let Some(text) = driver {
            fs::write(folder.path().join("driver.c"), text)?;
            gcc(folder.path(), &["-O2", "-c", "driver.c"]).map_err(|why| anyhow!(why))?;
        }
        Ok(Bench { folder, has_driver: driver.is_some(), uses_threads, limit: None })
    }

    /// In milliseconds; `None` if it is stopped.
    fn time(&mut self, assembly: &str, is_over: &dyn Fn() -> bool) -> Result<Option<f64>> {
        fs::write(self.folder.path().join("code.s"), assembly)?;
        let mut arguments = vec!["code.s", "-o", "program"];
        arguments.extend(
            self.has_driver
                .then_some("driver.o")
                .into_iter()
                .chain(self.uses_threads.then_some("-fopenmp")),
        );
        arguments.push("-lm");
        match gcc(self.folder.path(), &arguments) {
            Err(_) if is_over() => return Ok(None),
            linked => linked.map_err(|why| anyhow!(why))?,
        }
        let mut best = None;
        // The driver repeats its call itself.
        for _ in 0..if self.has_driver { 1 } else { 3 } {
            let Some(time) = self.execute(is_over)? else { break };
            best = Some(time.min(best.unwrap_or(time)));
        }
        Ok(best)
    }

    fn execute(&mut self, is_over: &dyn Fn() -> bool) -> Result<Option<f64>> {
        let (log, start) = (self.folder.path().join("stdout"), Instant::now());
        let mut child = Command::new(self.folder.path().join("program"))
            .current_dir(&self.folder)
            .stdin(Stdio::null())
            .stdout(if self.has_driver { fs::File::create(&log)?.into() } else { Stdio::null() })
            .stderr(Stdio::null())
            .spawn()?;
        let status = loop {
            if let Some(status) = child.try_wait()? {
                break status;
            } else if is_over() || self.limit.is_some_and(|limit| start.elapsed() > limit) {
                child.kill()?;
                return Ok(child.wait().map(|_| None)?);
            }
            std::thread::sleep(start.elapsed().div_f64(200.0).min(Duration::from_millis(20)));
        };
        let elapsed = start.elapsed();
        self.limit.get_or_insert(PATIENCE * elapsed + Duration::from_secs(3));
        if status.code().is_none() {
            // Ctrl-C reaches the program too, and may do so first.
            std::thread::sleep(Duration::from_millis(50));
            ensure!(
                is_over(),
                "the program stopped ({status}); `scoplab check` finds undefined behaviour"
            );
            return Ok(None);
        } else if !self.has_driver {
            return Ok(Some(elapsed.as_secs_f64() * 1e3));
        }
        let printed = String::from_utf8_lossy(&fs::read(log)?).into_owned();
        let time = printed
            .rsplit_once(" ms, the best of ")
            .and_then(|it| it.0.rsplit(' ').next()?.parse().ok());
        time.map(Some).with_context(|| format!("the program ended before it was timed ({status})"))
    }
}
