//! Running other programs, in turn or side by side.

use std::ffi::OsStr;
use std::io::Read;
use std::process::{Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use wait_timeout::ChildExt;

use crate::paths;

/// A command that runs in the root of the checkout.
pub fn command(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    command.current_dir(paths::root());
    command
}

pub fn cargo() -> Command {
    command(std::env::var_os("CARGO").unwrap_or("cargo".into()))
}

pub fn npm() -> Result<Command> {
    let npm = which::which("npm").ok().context("install Node.js 20.19 or later, with npm")?;
    Ok(command(npm))
}

pub trait Run {
    /// Shows the command and its output, and fails if it does.
    fn run(&mut self) -> Result<()>;

    /// Its standard output. A failure quotes its standard error.
    fn read(&mut self) -> Result<String>;

    /// As `read`, but gives `None` if the command had to be stopped.
    fn read_within(&mut self, limit: Duration) -> Result<Option<String>>;
}

impl Run for Command {
    fn run(&mut self) -> Result<()> {
        let (name, start) = (describe(self), Instant::now());
        eprintln!("$ {name}");
        let status = self.status().with_context(|| format!("cannot start `{name}`"))?;
        ensure!(status.success(), "`{name}` failed ({status})");
        eprintln!("`{name}` took {:.0} s", start.elapsed().as_secs_f64());
        Ok(())
    }

    fn read(&mut self) -> Result<String> {
        const AN_HOUR: Duration = Duration::from_secs(3600);
        self.read_within(AN_HOUR)?.with_context(|| format!("`{}` did not end", describe(self)))
    }

    fn read_within(&mut self, limit: Duration) -> Result<Option<String>> {
        let name = describe(self);
        self.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = self.spawn().with_context(|| format!("cannot start `{name}`"))?;
        let (stdout, stderr) = (drain(child.stdout.take()), drain(child.stderr.take()));
        let Some(status) = child.wait_timeout(limit)? else {
            child.kill()?;
            child.wait()?;
            return Ok(None);
        };
        if !status.success() {
            bail!("`{name}` failed ({status})\n{}", stderr.join().unwrap_or_default().trim_end());
        }
        Ok(Some(stdout.join().unwrap_or_default()))
    }
}

/// Reads a pipe while its writer runs, which would otherwise block once the pipe is full.
fn drain(pipe: Option<impl Read + Send + 'static>) -> thread::JoinHandle<String> {
    thread::spawn(|| {
        let mut bytes = Vec::new();
        pipe.and_then(|mut pipe| pipe.read_to_end(&mut bytes).ok());
        String::from_utf8_lossy(&bytes).into_owned()
    })
}

fn describe(command: &Command) -> String {
    let program = std::path::Path::new(command.get_program()).file_name().unwrap_or_default();
    let words = std::iter::once(program).chain(command.get_args()).map(OsStr::to_string_lossy);
    words.collect::<Vec<_>>().join(" ")
}

/// Runs jobs side by side, to their ends, and reports every failure.
pub fn together(jobs: &[&(dyn Fn() -> Result<()> + Sync)]) -> Result<()> {
    thread::scope(|scope| {
        let running: Vec<_> = jobs.iter().map(|job| scope.spawn(job)).collect();
        all(running.into_iter().map(|job| job.join().expect("a job panicked")))
    })
}

/// Joins the failures among some results into one.
pub fn all(results: impl IntoIterator<Item = Result<()>>) -> Result<()> {
    let failures = results.into_iter().filter_map(Result::err).map(|error| format!("{error:#}"));
    let failures: Vec<String> = failures.collect();
    ensure!(failures.is_empty(), "{}", failures.join("\nerror: "));
    Ok(())
}
