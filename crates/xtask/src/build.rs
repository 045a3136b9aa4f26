//! Builds the WebAssembly module, the site and the npm package.

use std::fs;

use anyhow::Result;

use crate::process::{Run, npm, together};
use crate::setup::wasm::Toolchain;
use crate::{paths, setup};

pub fn everything() -> Result<()> {
    together(&[&|| wasm(false), &setup::node_packages])?;
    npm()?.args(["run", "--silent", "build"]).run()
}

pub fn wasm(quick: bool) -> Result<()> {
    let folder = paths::root().join("pkg/wasm");
    Toolchain::install()?
        .command("wasm-pack")?
        .args(["build", "crates/wasm", "--mode", "no-install", "--target", "web", "--no-pack"])
        .args(["--no-opt", "--profile", if quick { "quick" } else { "wasm" }])
        .args(["--out-name", "scoplab", "--out-dir"])
        .arg(&folder)
        // A folder of its own lets it run beside native builds, which may use another compiler.
        .env("CARGO_TARGET_DIR", paths::target().join("wasm"))
        .run()?;
    // It says `*`, and `npm pack` would obey it.
    Ok(fs::remove_file(folder.join(".gitignore"))?)
}
