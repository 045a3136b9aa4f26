//! The `.cu` files run on the CPU against a stand-in for CUDA, and compile with nvcc where it is.

use std::fs;
use std::process::{Command, Output};

use scoplab_pipeline::report::GpuLanguage;
use scoplab_pipeline::{FloatingPoint, Options, Session};
use tempfile::TempDir;

use crate::support::*;

fn has(tool: &str) -> bool {
    let is_there = Command::new(tool).arg("--version").output().is_ok();
    if !is_there {
        eprintln!("skipped: there is no {tool}");
    }
    is_there
}

fn text_of(session: &Session) -> String {
    session.emit_gpu(GpuLanguage::Cuda, false).text()
}

struct Built(TempDir);

impl Built {
    /// `other` is compiled as C, and linked with it.
    fn new(cuda: &str, other: &str) -> Built {
        let built = Built(tempfile::tempdir().unwrap());
        fs::write(built.0.path().join("emitted.cc"), cuda).unwrap();
        fs::write(built.0.path().join("other.c"), other).unwrap();
        let mut gcc = Command::new("gcc");
        gcc.args(["-w", "emitted.cc", "other.c", "-lstdc++", "-lm", "-I"])
            .arg(folder("gpu/stand-in"));
        built.succeed(&mut gcc);
        built
    }

    fn succeed(&self, command: &mut Command) {
        let output = command.current_dir(&self.0).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }

    /// Whether it succeeds, its output and its errors.
    fn run(&self, mode: &str) -> (bool, String, String) {
        let mut program = Command::new(self.0.path().join("a.out"));
        let Output { status, stdout, stderr } = program.env("STAND_IN", mode).output().unwrap();
        (status.success(), String::from_utf8(stdout).unwrap(), String::from_utf8(stderr).unwrap())
    }
}

#[test]
fn the_programs_print_what_their_sources_do() {
    for (name, text) in sources("gpu").into_iter().filter(|_| has("g++")) {
        let (succeeds, output, trace) = Built::new(&text_of(&program(&text)), "").run("trace");
        assert!(succeeds && trace.contains("launch"), "{name}: {trace}");
        assert_eq!(output, output_of(&text), "{name}");
    }
}

#[test]
fn the_rest_of_the_file_means_the_same_in_cxx() {
    let text = fs::read_to_string(folder("gpu/host/not-cxx.c")).unwrap();
    if has("g++") {
        let built = Built::new(
            &text_of(&session(&text, forced())),
            "extern int class, y1[]; int try(void) { return class + y1[1]; }",
        );
        let reference = format!("{text}\nint try(void) {{ return class + y1[1]; }}");
        assert_eq!(built.run("").1, output_of(&reference));
    }
}

const CALLER: &str = r#"
#include <stdio.h>
void product(int n, void *C, void *A, void *B);
float A[300][300], B[300][300], C[300][300];
int main(void) {
  A[0][0] = 2, B[0][0] = 3;
  product(4, C, A, B);
  product(129, C, A, B);
  printf("%g\n", C[0][0]);
}"#;

#[test]
fn it_replaces_the_c_file_and_reports_errors() {
    if !has("g++") {
        return;
    }
    let built = Built::new(&text_of(&session(PRODUCT, Options::default())), CALLER);
    // The small call stays on the CPU.
    let transfers = "upload 66564\nupload 66564\nupload 66564\nlaunch\ndownload 66564\n";
    assert_eq!(built.run("trace"), (true, "12\n".into(), transfers.into()));
    let fallback = "CUDA error in cudaMalloc: no device; using the CPU\n";
    assert_eq!(built.run("no-device"), (true, "12\n".into(), fallback.into()));
    let error = "CUDA error in product_kernel0: invalid configuration\n";
    assert_eq!(built.run("bad-launch"), (false, String::new(), error.into()));
}

#[test]
fn transfers_move_only_what_is_needed_and_only_once() {
    let text = "
        float in[100], between[100], out[100];
        void steps(int count) {
          float scratch[100];
          for (int t = 0; t < count; t++) {
            for (int i = 10; i < 30; i++) scratch[i] = between[i] = in[i] + t;
            for (int i = 11; i < 30; i++) out[i] += between[i - 1] * scratch[i];
          }
        }";
    if has("g++") {
        let built = Built::new(
            &text_of(&session(text, forced())),
            "void steps(int); int main(void) { steps(5); }",
        );
        let trace = built.run("trace").2;
        let mut transfers: Vec<&str> = trace.lines().filter(|it| *it != "launch").collect();
        transfers.sort();
        assert_eq!(transfers, ["download 76", "download 80", "upload 76", "upload 80"]);
    }
}

#[test]
fn nvcc_fuses_a_product_only_where_that_is_allowed() {
    for (fp, fuses) in [(FloatingPoint::Strict, false), (FloatingPoint::Contract, true)] {
        let text = text_of(&session(PRODUCT, Options { fp, ..Options::default() }));
        assert_eq!(text.contains("__fmul_rn("), !fuses);
        if has("nvcc") {
            let built = Built(tempfile::tempdir().unwrap());
            fs::write(built.0.path().join("product.cu"), text).unwrap();
            built.succeed(Command::new("nvcc").args(["-arch=sm_90", "-c", "--keep", "product.cu"]));
            let assembly = fs::read_to_string(built.0.path().join("product.ptx")).unwrap();
            assert_eq!(assembly.contains("fma.rn.f32"), fuses);
        }
    }
}
