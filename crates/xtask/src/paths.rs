//! Where things are.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("the crate is in crates/")
}

pub fn target() -> PathBuf {
    root().join(env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into()))
}

/// The command-line program, as built with the profile of that folder.
pub fn cli(profile_folder: &str) -> PathBuf {
    target().join(profile_folder).join(format!("scoplab{}", env::consts::EXE_SUFFIX))
}

/// Installed tools live in the user's cache folder, so that a second clone finds them.
pub fn tools() -> Result<PathBuf> {
    let from_variable = |name| env::var_os(name).filter(|path| !path.is_empty()).map(PathBuf::from);
    let cache = from_variable("XDG_CACHE_HOME")
        .or_else(|| from_variable("LOCALAPPDATA"))
        .or_else(|| Some(env::home_dir()?.join(".cache")))
        .context("there is no home folder; set XDG_CACHE_HOME to a folder for tools")?;
    Ok(cache.join("scoplab").join("tools"))
}
