//! Builds the WebAssembly module, the site and the npm package.

use std::fs;
use std::path::Path;

use anyhow::Result;
use serde_json::{Map, Value};

use crate::process::{Run, npm, together};
use crate::relocations::without_relocations;
use crate::setup::wasm::Toolchain;
use crate::split::{Parts, split};
use crate::{paths, setup};

pub fn everything() -> Result<()> {
    wasm(false)?;
    npm()?.args(["run", "--silent", "build"]).run()?;
    package()
}

fn package() -> Result<()> {
    npm()?.args(["run", "--silent", "build:api"]).run()?;
    let (root, site) = (paths::root(), paths::root().join("pkg/site"));
    if site.exists() {
        fs::remove_dir_all(&site)?;
    }
    copy_folder(&root.join("web/dist"), &site)?;

    // An install from git needs the manifest at the top; this copy lets `pkg` be packed alone.
    let manifest = fs::read_to_string(root.join("package.json"))?.replace("pkg/", "");
    let mut manifest: Map<String, Value> = serde_json::from_str(&manifest)?;
    manifest.retain(|key, _| key != "scripts" && key != "devDependencies");
    Ok(fs::write(root.join("pkg/package.json"), serde_json::to_string_pretty(&manifest)?)?)
}

fn copy_folder(from: &Path, to: &Path) -> Result<()> {
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        match entry.file_type()?.is_dir() {
            true => copy_folder(&entry.path(), &to.join(entry.file_name()))?,
            false => drop(fs::copy(entry.path(), to.join(entry.file_name()))?),
        }
    }
    Ok(())
}

const MODULE: &str = "pkg/wasm/scoplab_bg.wasm";

pub fn wasm(quick: bool) -> Result<()> {
    let profile = if quick { "quick" } else { "wasm" };
    if quick {
        compile(profile)?;
    } else {
        together(&[&|| compile(profile), &setup::node_packages])?;
        shrink()?;
    }
    write_parts(profile)
}

fn write_parts(profile: &str) -> Result<()> {
    let (root, folder) = (paths::root(), paths::root().join("pkg/parts"));
    let prefixes: Vec<String> =
        serde_json::from_slice(&fs::read(root.join("web/src/compiler/late-exports.json"))?)?;
    let is_late = |name: &str| prefixes.iter().any(|prefix| name.starts_with(prefix));
    let linked = format!("wasm/wasm32-unknown-unknown/{profile}/scoplab_wasm.wasm");
    let linked = fs::read(paths::target().join(linked))?;
    let Parts { first, rest } = split(&fs::read(root.join(MODULE))?, &linked, is_late)?;
    fs::create_dir_all(&folder)?;
    fs::write(folder.join("first.wasm"), first)?;
    Ok(fs::write(folder.join("rest.wasm"), rest)?)
}

/// Makes similar functions compress together: in order of their names, the instances of a generic
/// function are neighbours. The `-O` levels take far longer, and save little after compression.
fn shrink() -> Result<()> {
    npm()?
        .args(["exec", "--no", "--", "wasm-opt", MODULE, "--output", MODULE])
        .args(["--duplicate-function-elimination", "--reorder-locals"])
        .arg("--reorder-functions-by-name")
        .run()
}

fn compile(profile: &str) -> Result<()> {
    let folder = paths::root().join("pkg/wasm");
    Toolchain::install()?
        .command("wasm-pack")?
        .args(["build", "crates/wasm", "--mode", "no-install", "--target", "web", "--no-pack"])
        .args(["--no-opt", "--profile", profile])
        .args(["--out-name", "scoplab", "--out-dir"])
        .arg(&folder)
        // A folder of its own lets it run beside native builds, which may use another compiler.
        .env("CARGO_TARGET_DIR", paths::target().join("wasm"))
        .run()?;
    let module = paths::root().join(MODULE);
    fs::write(&module, without_relocations(&fs::read(&module)?)?)?;
    fs::copy(paths::root().join("web/src/generated/reports.ts"), folder.join("reports.d.ts"))?;
    // It says `*`, and `npm pack` would obey it.
    Ok(fs::remove_file(folder.join(".gitignore"))?)
}
