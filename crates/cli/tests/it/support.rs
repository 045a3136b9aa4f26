use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

pub const MATMUL: &str = "\
void kernel(int n, double A[n][n], double B[n][n], double C[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        C[i][j] += A[i][k] * B[k][j];
}
";

pub const SHIFT: &str = "\
void kernel(int n, double A[restrict n][n]) {
  for (int i = 1; i < n; i++)
    for (int j = 0; j < n - 1; j++)
      A[i][j] = A[i - 1][j + 1] + 1;
}
";

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap()
}

/// The C files of a folder of the repository, sorted.
pub fn c_files(folder: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(root().join(folder)).unwrap().map(|entry| entry.unwrap().path());
    let mut files: Vec<_> = entries.filter(|path| path.extension() == Some("c".as_ref())).collect();
    files.sort();
    assert!(!files.is_empty(), "{folder} has no programs");
    files
}

#[derive(Debug)]
pub struct Outcome {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    /// The output of a command that succeeded without a complaint.
    #[track_caller]
    pub fn output(self) -> String {
        assert_eq!((self.status, self.stderr.as_str()), (Some(0), ""));
        self.stdout
    }

    #[track_caller]
    pub fn json(self) -> Value {
        serde_json::from_str(&self.output()).unwrap()
    }

    #[track_caller]
    pub fn assert_fails(&self, status: i32, phrases: &[&str]) {
        assert_eq!(self.status, Some(status), "{self:#?}");
        for phrase in phrases.iter().chain(&["error:"]) {
            assert!(self.stderr.contains(phrase), "no `{phrase}` in:\n{}", self.stderr);
        }
    }
}

/// A scratch folder in which commands run.
pub struct Folder(TempDir);

impl Folder {
    pub fn with(files: &[(&str, &str)]) -> Folder {
        let folder = Folder(TempDir::new().unwrap());
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Runs a shell command, in which `scoplab` is the program under test.
    pub fn shell(&self, command: &str) -> Outcome {
        self.shell_with_input(command, "")
    }

    pub fn shell_with_input(&self, command: &str, input: &str) -> Outcome {
        let programs = Path::new(env!("CARGO_BIN_EXE_scoplab")).parent().unwrap();
        let mut child = Command::new("sh")
            .args(["-ec", command])
            .current_dir(self.0.path())
            .env("PATH", format!("{}:{}", programs.display(), std::env::var("PATH").unwrap()))
            .env_remove("CLICOLOR_FORCE")
            .env_remove("NO_COLOR")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        Outcome {
            status: output.status.code(),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }
}

/// Whether this machine runs code for a value of `--cpu`. It says so where it does not.
pub fn can_run(cpu: &str) -> bool {
    let needed: &[&str] = match cpu {
        "sse2" => &["sse2"],
        "avx2" => &["avx2", "fma"],
        "avx512icl" => &["avx512_bitalg"],
        _ => &["avx512f", "avx512vl", "avx512dq", "avx512bw"],
    };
    let info = fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let can = needed.iter().all(|flag| info.split_whitespace().any(|word| word == *flag));
    if !can {
        // The test harness would swallow `eprintln!`.
        let _ = writeln!(std::io::stderr(), "skipped: this is not a Linux machine with {cpu}");
    }
    can
}
