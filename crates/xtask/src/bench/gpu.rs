//! CUDA on a real GPU, beside cuBLAS, a plain copy, and kernels with one thread for each iteration.
//!
//! The driver is the usual one. For the time of the kernels alone, its clock is one that runs only
//! while the GPU computes (`tests/benchmarks/gpu/clock.cu`).

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::Options;
use super::kernel::{self, Kernel};
use super::results::Results;
use super::table::{Table, geometric_mean, milliseconds, ratio};
use crate::paths;
use crate::process::{Run, command};
use crate::setup::system;

const OURS: &[&str] = &["--force", "--fp", "contract"];
const PLAIN: &[&str] =
    &["--force", "--fp", "contract", "--disable", "tile", "--disable", "reductions"];

struct Bench<'a> {
    scoplab: &'a Path,
    options: &'a Options,
    folder: PathBuf,
    /// The flag that tells nvcc which GPU to compile for.
    architecture: &'a str,
}

pub fn run(kernels: &[Kernel], scoplab: &Path, options: &Options) -> Result<()> {
    let gpus = command("nvidia-smi").arg("-L").read().unwrap_or_default();
    let gpu = gpus.lines().find_map(|line| line.strip_prefix("GPU 0: ")?.split(" (UUID").next());
    let missing = match which::which("nvcc") {
        Err(_) => Some("nvcc is not on PATH"),
        Ok(_) => (gpu.is_none() && !options.no_run).then_some("there is no NVIDIA GPU"),
    };
    if let Some(reason) = missing {
        println!("## GPU\n\nSkipped: {reason}.\n");
        return Ok(());
    }
    println!("GPU: {}\n", gpu.unwrap_or("none"));
    let architecture = if gpu.is_some() { "-arch=native" } else { "-arch=sm_90" };
    let bench = Bench { scoplab, options, folder: paths::target().join("bench/gpu"), architecture };
    fs::create_dir_all(&bench.folder)?;
    bench.nvcc().arg("-c").arg(own("clock.cu")).args(["-o", "clock.o"]).read()?;
    bench.beside_peers()?;
    bench.beside_plain_kernels(
        kernels.iter().filter(|it| it.group == "classic" || !options.kernels.is_empty()),
    )
}

fn own(name: &str) -> PathBuf {
    kernel::folder().join("gpu").join(name)
}

impl Bench<'_> {
    fn nvcc(&self) -> std::process::Command {
        let mut nvcc = command("nvcc");
        nvcc.current_dir(&self.folder).args([self.architecture, "-O2", "-w"]);
        nvcc
    }

    fn beside_peers(&self) -> Result<()> {
        let headings = ["kernel", "peer", "ours", "share of its speed"];
        let table = Table::start("GPU, kernels alone: milliseconds", &headings);
        for (name, peer, title) in
            [("product", "cublas.cu", "cuBLAS"), ("stencil", "copy.cu", "a copy")]
        {
            let kernel =
                Kernel::select(&[own(&format!("{name}.c")).display().to_string()])?.remove(0);
            let ours = self.time(&kernel, &self.emit(&kernel, OURS)?, false)?;
            let Some((ours, theirs)) = ours.zip(self.time(&kernel, &own(peer), false)?) else {
                continue;
            };
            ensure!(ours.agree_with(&self.reference(&kernel)?), "the results of {name} are wrong");
            let share = format!("{:.0}%", 100.0 * theirs.seconds / ours.seconds);
            let [theirs, ours] = [theirs, ours].map(|it| milliseconds(it.seconds));
            table.row(&[format!("{name}, beside {title}"), theirs, ours, share]);
        }
        println!();
        Ok(())
    }

    fn beside_plain_kernels<'k>(&self, kernels: impl Iterator<Item = &'k Kernel>) -> Result<()> {
        let headings = ["kernel", "one thread an iteration", "ours", "speed-up", "with transfers"];
        let (table, mut ratios) = (Table::start("GPU: milliseconds", &headings), Vec::new());
        for kernel in kernels {
            let plain = self.time(kernel, &self.emit(kernel, PLAIN)?, false)?;
            let source = self.emit(kernel, OURS)?;
            let (ours, whole) =
                (self.time(kernel, &source, false)?, self.time(kernel, &source, true)?);
            let (Some(plain), Some(ours), Some(whole)) = (plain, ours, whole) else { continue };
            ensure!(
                ours.agree_with(&self.reference(kernel)?),
                "the results of {} are wrong",
                kernel.name
            );
            let gain =
                (plain.seconds > 0.0 && ours.seconds > 0.0).then(|| plain.seconds / ours.seconds);
            let [plain, ours, whole] = [plain, ours, whole].map(|it| match it.seconds {
                0.0 => "no kernel ran".into(),
                seconds => milliseconds(seconds),
            });
            table.row(&[&kernel.name, &plain, &ours, &ratio(gain), &whole]);
            ratios.extend(gain);
        }
        table.row(&["geomean", "", "", &ratio(geometric_mean(ratios))]);
        println!();
        Ok(())
    }

    fn emit(&self, kernel: &Kernel, flags: &[&str]) -> Result<PathBuf> {
        let path = self.folder.join(format!("{}.cu", kernel.name));
        let mut scoplab = command(self.scoplab);
        scoplab
            .arg("emit")
            .arg(&kernel.path)
            .args(["--target", "cuda", "-o"])
            .arg(&path)
            .args(flags)
            .read()?;
        Ok(path)
    }

    /// gcc on the driver.
    fn gcc(&self, kernel: &Kernel) -> Result<std::process::Command> {
        fs::write(
            self.folder.join("workload.h"),
            kernel.workload(self.options.scale, &self.options.sizes)?,
        )?;
        let mut gcc = command(system::c_compiler()?);
        gcc.current_dir(&self.folder).args(["-O3", "-I."]).arg(kernel::folder().join("driver.c"));
        Ok(gcc)
    }

    fn reference(&self, kernel: &Kernel) -> Result<Results> {
        self.gcc(kernel)?.arg(&kernel.path).args(["-lm", "-o", "program"]).read()?;
        Results::parse(&command(self.folder.join("program")).read()?)
    }

    /// `None` if it is only built.
    fn time(
        &self,
        kernel: &Kernel,
        source: &Path,
        with_transfers: bool,
    ) -> Result<Option<Results>> {
        let clock = if with_transfers {
            "-Dclock_gettime=wall_clock"
        } else {
            "-Dclock_gettime=kernel_clock"
        };
        self.gcc(kernel)?.args([clock, "-c", "-o", "driver.o"]).read()?;
        let library = source.ends_with("cublas.cu").then_some("-lcublas");
        let mut nvcc = self.nvcc();
        nvcc.arg("-include")
            .arg(own("clock.h"))
            .arg(source)
            .args(["driver.o", "clock.o", "-o", "program"]);
        nvcc.args(library).read()?;
        if self.options.no_run {
            return Ok(None);
        }
        let output = command(self.folder.join("program"))
            .read_within(Duration::from_secs(self.options.limit))?;
        Results::parse(&output.with_context(|| format!("{} did not end in time", kernel.name))?)
            .map(Some)
    }
}
