//! The engines that run the program as it is mapped to a GPU.

use anyhow::{Context, Result, anyhow, bail};
use scoplab_gpu::{Gpu, Mapped, Options, cuda, simulate};
use scoplab_pipeline::Session;
use scoplab_pipeline::report::GpuLanguage;

use crate::coverage::{Coverage, with_marks};
use crate::engine::{Engine, limits, native};

/// The sizes are small, so the GPU is too. Every other batch pays nothing for a launch, which makes
/// the search choose wavefronts and reductions more often.
pub fn map(session: &Session, batch: u64) -> Result<Mapped> {
    let gpu = if batch.is_multiple_of(2) { Gpu::TINY } else { Gpu { launch_ns: 0.0, ..Gpu::TINY } };
    let options = Options { gpu, ..session.gpu_options(GpuLanguage::Wgsl, true) };
    let (diagnostics, mapped) = session.gpu_mapped(&options);
    let is_fault =
        |text: &&String| text.contains("internal error") || text.contains("mapping is illegal");
    if let Some(fault) = diagnostics.iter().map(|it| &it.message).find(is_fault) {
        bail!("{}", fault.split_once(": ").map_or("", |it| it.1));
    }
    mapped.context("the program is refused")
}

/// What the program prints.
pub fn run(mapped: &Mapped, engine: Engine, coverage: &mut Coverage) -> Result<String> {
    if engine == Engine::Cuda {
        return native("emitted.cc", &cuda(mapped, false).text, false);
    }
    let mut program = simulate(mapped).program;
    // Only the host's checks are marked.
    let marked = with_marks(&mapped.host);
    for (id, function) in marked.functions.iter().filter(|it| it.1.body.is_some()) {
        program.functions[id] = function.clone();
    }
    program.globals = marked.globals;
    let limits = scoplab_interpreter::Limits { steps: 20 * limits().steps, ..limits() };
    let (output, race) = scoplab_interpreter::run_watched(&program, limits)
        .map_err(|fault| anyhow!(fault.diagnostic.message))?;
    if let Some(race) = race {
        bail!("a race in loop {} on `{}`", race.site.name, race.through);
    }
    let mut own = Coverage::default();
    let output = own.note_marks(&String::from_utf8_lossy(&output.stdout));
    coverage.on_gpu = own.rewritten;
    Ok(output)
}
