//! Finds tools, and installs those that are missing. The user's default toolchain never changes.

pub mod system;
pub mod wasm;

use std::fs::{self, File};

use anyhow::Result;

use crate::paths;
use crate::process::{Run, npm};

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

/// Keeps other threads and other checkouts from installing the same thing, until it is dropped.
fn lock(name: &str) -> Result<File> {
    let tools = paths::tools()?;
    fs::create_dir_all(&tools)?;
    let file = File::create(tools.join(format!(".{name}.lock")))?;
    file.lock()?;
    Ok(file)
}
