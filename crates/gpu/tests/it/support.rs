use std::fs;
use std::path::{Path, PathBuf};

use scoplab_gpu::{Gpu, Mapped};
use scoplab_pipeline::report::{Diagnostic, GpuLanguage};
use scoplab_pipeline::{FloatingPoint, Host, Input, Options, Session, TextFile};

pub fn folder(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests").join(name)
}

/// The C files of a folder, each with its name.
pub fn sources(name: &str) -> Vec<(String, String)> {
    let paths = fs::read_dir(folder(name)).unwrap().map(|entry| entry.unwrap().path());
    let mut paths: Vec<_> = paths.filter(|it| it.extension().is_some_and(|it| it == "c")).collect();
    paths.sort();
    let read = |path: PathBuf| {
        (path.file_stem().unwrap().to_string_lossy().into(), fs::read_to_string(&path).unwrap())
    };
    paths.into_iter().map(read).collect()
}

pub fn session(text: &str, options: Options) -> Session {
    let header = fs::read_to_string(folder("gpu/data.h")).unwrap();
    let files = vec![TextFile::new("input.c", text), TextFile::new("data.h", header)];
    Session::new(Input { files, options }, Host::default())
}

/// A program of `tests/gpu`, whose kernels keep their own functions.
pub fn program(text: &str) -> Session {
    let fp = if text.contains("--fp fast") { FloatingPoint::Fast } else { FloatingPoint::Strict };
    session(text, Options { fp, skip_functions: Some("^(main|mix)$".into()), ..forced() })
}

pub fn forced() -> Options {
    Options { force: true, ..Options::default() }
}

pub fn map_for(session: &Session, gpu: Gpu) -> (Vec<Diagnostic>, Mapped) {
    let options = scoplab_gpu::Options { gpu, ..session.gpu_options(GpuLanguage::Wgsl, false) };
    let (diagnostics, mapped) = session.gpu_mapped(&options);
    let mapped = mapped.unwrap_or_else(|| panic!("{diagnostics:?}"));
    (diagnostics, mapped)
}

pub fn map(session: &Session) -> Mapped {
    map_for(session, Gpu::PORTABLE).1
}

/// What a program prints as written.
pub fn output_of(text: &str) -> String {
    let session = session(text, Options { optimize: false, ..Options::default() });
    scoplab_interpreter::output_of(session.optimized_program())
}

pub const PRODUCT: &str = "
void product(int n, float C[restrict n][n], float A[restrict n][n], float B[restrict n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) C[i][j] += A[i][k] * B[k][j];
}";
