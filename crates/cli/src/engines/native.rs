//! Links assembly with `caller.c` by gcc, and runs it in a process that confines itself.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::Path;
use std::process::{Command, Stdio};

use scoplab_library::Capture;
use scoplab_pipeline::{Choice, Cpu, Failure, NativeCall, NativeResult};
use tempfile::TempDir;

use crate::flags::native_cpu;

/// Odd, so that no thread's share is a whole number of vectors by chance.
const THREADS: &str = "3";

// The first number of a reply.
const EXITED: u64 = 1;
const UNABLE: u64 = 2;

pub fn lacks(cpu: Cpu) -> Option<String> {
    let rank = |cpu: Cpu| Cpu::ALL.iter().position(|&other| other == cpu);
    (rank(cpu) > rank(native_cpu())).then(|| format!("this CPU lacks {}", cpu.name()))
}

/// A folder with the compiled caller.
pub struct Workshop {
    folder: TempDir,
    /// The assembly that the program was last linked from.
    linked: Option<String>,
}

impl Workshop {
    pub fn new() -> Result<Workshop, String> {
        if !cfg!(all(target_os = "linux", target_arch = "x86_64")) {
            return Err("this machine is not x86-64 Linux".into());
        }
        let prepare = || {
            let folder = TempDir::new()?;
            fs::write(folder.path().join("caller.c"), include_str!("caller.c"))?;
            Ok(Workshop { folder, linked: None })
        };
        let workshop = prepare().map_err(no_files)?;
        gcc(workshop.folder.path(), &["-c", "caller.c"]).map(|()| workshop)
    }

    pub fn run(&mut self, call: &NativeCall, steps: u64) -> Result<NativeResult, Failure> {
        let unable = |error| Failure::Unable(no_files(error));
        if self.linked.take().is_none_or(|linked| linked != call.assembly) {
            fs::write(self.folder.path().join("code.s"), &call.assembly).map_err(unable)?;
            let threads = if call.uses_threads { "-fopenmp" } else { "-pthread" };
            let arguments = ["caller.o", "code.s", "-lm", threads, "-o", "program"];
            gcc(self.folder.path(), &arguments).map_err(Failure::Stopped)?;
        }
        self.linked = Some(call.assembly.clone());
        self.execute(call, steps).map_err(unable)?
    }

    fn execute(&self, call: &NativeCall, steps: u64) -> io::Result<Result<NativeResult, Failure>> {
        let path = |name: &str| self.folder.path().join(name);
        fs::write(path("request"), request(call, 10 + steps / 50_000_000))?;
        fs::write(path("reply"), [])?;
        let status = Command::new(path("program"))
            .args(["request", "reply"])
            .current_dir(&self.folder)
            .env_clear()
            .envs([("OMP_NUM_THREADS", THREADS), ("OMP_WAIT_POLICY", "passive")])
            .stdin(Stdio::null())
            .stdout(fs::File::create(path("stdout"))?)
            .stderr(fs::File::create(path("stderr"))?)
            .status()?;
        let (stdout, stderr) = (fs::read(path("stdout"))?, fs::read(path("stderr"))?);
        let output = Capture { stdout, stderr, ..Capture::default() };
        let reply = fs::read(path("reply"))?;
        let result = status.code().and_then(|code| Reply(&reply).read(call, code, output));
        Ok(result.unwrap_or_else(|| Err(Failure::Stopped(status.to_string()))))
    }
}

/// Runs it in a folder.
pub fn gcc(folder: &Path, arguments: &[&str]) -> Result<(), String> {
    let mut gcc = Command::new("gcc");
    match gcc.args(arguments).current_dir(folder).stdin(Stdio::null()).output() {
        Ok(output) if output.status.success() => Ok(()),
        Ok(output) => {
            let complaints = String::from_utf8_lossy(&output.stderr);
            let first = complaints.lines().find(|line| !line.ends_with(':'));
            Err(format!("gcc failed: {}", first.unwrap_or_default()))
        }
        Err(error) if error.kind() == ErrorKind::NotFound => Err("gcc is not installed".into()),
        Err(error) => Err(format!("gcc cannot be started: {error}")),
    }
}

fn no_files(error: io::Error) -> String {
    format!("a temporary file cannot be used: {error}")
}

fn request(call: &NativeCall, seconds: u64) -> Vec<u8> {
    let numbers = |numbers: &[u64]| numbers.iter().flat_map(|it| it.to_le_bytes()).collect();
    let mut bytes: Vec<u8> = numbers(&[seconds, call.globals.len() as u64]);
    for (size, contents) in &call.globals {
        bytes.extend(numbers(&[*size, contents.len() as u64]));
        bytes.extend_from_slice(contents);
    }
    bytes.extend(numbers(&[call.arena_start, call.arena.len() as u64]));
    bytes.extend_from_slice(&call.arena);
    bytes.extend(numbers(&[call.guards.len() as u64]));
    bytes.extend(numbers(&call.guards));
    bytes
}

struct Reply<'a>(&'a [u8]);

impl Reply<'_> {
    fn bytes(&mut self, count: usize) -> Option<Vec<u8>> {
        self.0.split_off(..count).map(<[u8]>::to_vec)
    }

    fn number(&mut self) -> Option<u64> {
        Some(u64::from_le_bytes(self.bytes(8)?.try_into().ok()?))
    }

    /// `None` if it is cut short.
    fn read(
        mut self,
        call: &NativeCall,
        status: i32,
        output: Capture,
    ) -> Option<Result<NativeResult, Failure>> {
        let ending = self.number()?;
        if ending == UNABLE {
            return Some(Err(Failure::Unable(String::from_utf8_lossy(self.0).into())));
        }
        let arena = self.bytes(call.arena.len())?;
        let global = |(size, _): &(u64, _)| Some((self.number()?, self.bytes(*size as usize)?));
        let globals = call.globals.iter().map(global).collect::<Option<_>>()?;
        let exit_status = (ending == EXITED).then_some(status);
        Some(Ok(NativeResult { exit_status, output, globals, arena }))
    }
}
