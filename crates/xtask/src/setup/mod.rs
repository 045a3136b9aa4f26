//! Finds tools, and installs those that are missing. The user's default toolchain never changes.

pub mod system;
pub mod wasm;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use which::which;

use crate::paths;
use crate::process::{Run, command, npm};

/// Installs the packages of `package-lock.json`, unless they are there.
pub fn node_packages() -> Result<()> {
    let lock = fs::read(paths::root().join("package-lock.json"))?;
    let installed = paths::root().join("node_modules/.installed-lock");
    if fs::read(&installed).is_ok_and(|installed| installed == lock) {
        return Ok(());
    }
    // The package's own `prepare` script calls this program, so scripts stay off.
    npm()?.args(["ci", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund"]).run()?;
    Ok(fs::write(installed, lock)?)
}

/// mdBook and MkDocs, with which the tests build sites that embed the playground.
pub fn site_generators() -> Result<[PathBuf; 2]> {
    const NAMES: [&str; 2] = ["mdbook", "mkdocs"];
    let _lock = lock("sites")?;
    let prefix = paths::tools()?.join("sites");
    let find = |name| which(name).or_else(|_| which(prefix.join("bin").join(name)));
    if NAMES.iter().any(|name| find(name).is_err()) {
        let advice = "install mdbook (`cargo install mdbook`) and mkdocs (`pip install mkdocs`)";
        conda_create(&prefix).context(advice)?.args(NAMES).run()?;
    }
    Ok([find(&NAMES[0])?, find(&NAMES[1])?])
}

/// A Python that has islpy, the oracle of the integer-set library.
pub fn python_with_isl() -> Result<PathBuf> {
    let _lock = lock("python")?;
    let environment = paths::tools()?.join("python");
    let own = environment.join("bin/python");
    let has_isl = |python: &PathBuf| command(python).args(["-c", "import islpy"]).read().is_ok();
    if let Some(python) = ["python3".into(), own.clone()].into_iter().find(has_isl) {
        return Ok(python);
    }
    let advice = "install Python 3 with its venv module, or with the package islpy";
    command("python3").args(["-m", "venv"]).arg(environment).run().context(advice)?;
    command(&own).args(["-m", "pip", "install", "--quiet", "islpy"]).run()?;
    Ok(own)
}

/// The command that makes a folder of conda-forge's packages, if micromamba is there.
fn conda_create(prefix: &Path) -> Option<Command> {
    let mut create = command(which("micromamba").ok()?);
    create.args(["create", "--quiet", "--yes", "--channel", "conda-forge", "--prefix"]).arg(prefix);
    Some(create)
}

/// Keeps other threads and other checkouts from installing the same thing, until it is dropped.
fn lock(name: &str) -> Result<File> {
    let tools = paths::tools()?;
    fs::create_dir_all(&tools)?;
    let file = File::create(tools.join(format!(".{name}.lock")))?;
    file.lock()?;
    Ok(file)
}
