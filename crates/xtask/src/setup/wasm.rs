//! A Rust that builds for wasm32, with wasm-pack and the right wasm-bindgen.

use std::env;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::paths;
use crate::process::{Run, cargo, command};

const TARGET: &str = "wasm32-unknown-unknown";
const CONDA_RUST: &str = "1.96.0";

/// The search path under which wasm-pack finds all that it needs.
pub struct Toolchain {
    search_path: OsString,
}

impl Toolchain {
    pub fn install() -> Result<Toolchain> {
        let _lock = super::lock("wasm")?;
        let tools = paths::tools()?;
        let packaged = tools.join("wasm-pack");
        let mut folders = vec![tools.join("bin"), packaged.join("bin")];
        folders.extend(rust_with_target(&tools)?);
        folders.extend(env::split_paths(&env::var_os("PATH").unwrap_or_default()));
        let toolchain = Toolchain { search_path: env::join_paths(folders)? };

        // A packaged build saves minutes of compiling.
        let install_packaged = || super::conda_create(&packaged)?.arg("wasm-pack").run().ok();
        if toolchain.command("wasm-pack").is_err() && install_packaged().is_none() {
            cargo_install(&tools).arg("wasm-pack").run()?;
        }
        let version = locked_version("wasm-bindgen")?;
        let installed = toolchain.command("wasm-bindgen").and_then(|mut it| it.arg("-V").read());
        if !installed.is_ok_and(|text| text.split_whitespace().any(|word| word == version)) {
            let package = format!("wasm-bindgen-cli@{version}");
            cargo_install(&tools).args([&package, "--bin", "wasm-bindgen"]).run()?;
        }
        Ok(toolchain)
    }

    pub fn command(&self, program: &str) -> Result<Command> {
        let path = which::which_in(program, Some(&self.search_path), paths::root());
        let mut command = command(path.with_context(|| format!("cannot find {program}"))?);
        // `CARGO` names the cargo that started this program, which may lack the target.
        command.env("PATH", &self.search_path).env_remove("CARGO").env_remove("RUSTC");
        Ok(command)
    }
}

/// The folder of a second Rust, where the user's own cannot get the target.
fn rust_with_target(tools: &Path) -> Result<Option<PathBuf>> {
    if has_target(Path::new("rustc")) {
        return Ok(None);
    }
    let prefix = tools.join("rust");
    let folder = prefix.join("bin");
    if has_target(&folder.join("rustc")) && folder.join("wasm-pack").exists() {
        return Ok(Some(folder));
    }
    let added = command("rustup").args(["target", "add", TARGET]).read();
    if added.is_ok() && has_target(Path::new("rustc")) {
        return Ok(None);
    }
    let advice = format!(
        "Rust's {TARGET} target is missing, and `rustup target add {TARGET}` did not work; \
         install that target, or install micromamba and run this again"
    );
    super::conda_create(&prefix)
        .context(advice)?
        .args([format!("rust={CONDA_RUST}"), format!("rust-std-{TARGET}={CONDA_RUST}")])
        .args(["wasm-pack", "binaryen"])
        .run()?;
    Ok(Some(folder))
}

fn has_target(rustc: &Path) -> bool {
    let folder = command(rustc).args(["--print", "target-libdir", "--target", TARGET]).read();
    folder.is_ok_and(|folder| Path::new(folder.trim()).is_dir())
}

/// These tools run for seconds, so the fastest build of them is the best one.
fn cargo_install(tools: &Path) -> Command {
    let mut install = cargo();
    install.args(["install", "--quiet", "--debug", "--force", "--root"]).arg(tools);
    install.env("CARGO_PROFILE_DEV_DEBUG", "false").env_remove("CARGO_TARGET_DIR");
    install
}

fn locked_version(package: &str) -> Result<String> {
    let lock = fs::read_to_string(paths::root().join("Cargo.lock"))?;
    let name = format!("name = \"{package}\"");
    let version = lock.lines().skip_while(|line| *line != name).nth(1);
    let version = version.and_then(|line| line.split('"').nth(1));
    Ok(version.with_context(|| format!("{package} is not in Cargo.lock"))?.to_string())
}
