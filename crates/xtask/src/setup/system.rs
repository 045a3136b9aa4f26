//! Programs and libraries that come from the system's package manager.

use std::env;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use which::which;

use crate::process::{Run, command};

const POLLY_PACKAGES: &[&str] = &["clang-22", "libpolly-22-dev", "llvm-22"];

pub fn c_compiler() -> Result<PathBuf> {
    program(&["gcc"], &["gcc"])
}

pub fn gnu_time() -> Result<PathBuf> {
    program(&["time"], &["time"])
}

/// The browser that the variable `CHROMIUM` names, or one from the search path.
pub fn chromium() -> Result<PathBuf> {
    browser("CHROMIUM", &["chromium", "chromium-browser", "google-chrome"], "chromium")
}

pub fn firefox() -> Result<PathBuf> {
    browser("FIREFOX", &["firefox-esr", "firefox"], "firefox-esr")
}

fn browser(variable: &str, names: &[&str], package: &str) -> Result<PathBuf> {
    match env::var_os(variable) {
        Some(path) => Ok(path.into()),
        None => program(names, &[package])
            .with_context(|| format!("{package} is needed; {variable} may give its path")),
    }
}

/// A clang that has Polly.
pub fn clang() -> Result<PathBuf> {
    let has_polly = |clang: &PathBuf| {
        let arguments = ["-O3", "-mllvm", "-polly", "-S", "-o-", "-xc", "/dev/null"];
        command(clang).args(arguments).read().is_ok()
    };
    let find = || ["clang-22", "clang"].iter().filter_map(|name| which(name).ok()).find(has_polly);
    find_or_install(find, POLLY_PACKAGES)
}

/// The version of `opt` whose JSCoP files are tested.
pub fn polly_22() -> Result<PathBuf> {
    find_or_install(|| which("clang-22").and(which("opt-22")).ok(), POLLY_PACKAGES)
}

/// Makes sure that `gcc -lNAME` links.
pub fn library(name: &str, package: &str) -> Result<()> {
    let gcc = c_compiler()?;
    let find = || {
        let path = command(&gcc).arg(format!("-print-file-name=lib{name}.so")).read().ok()?;
        path.starts_with('/').then_some(())
    };
    find_or_install(find, &[package])
}

fn program(names: &[&str], packages: &[&str]) -> Result<PathBuf> {
    find_or_install(|| names.iter().find_map(|name| which(name).ok()), packages)
}

fn find_or_install<T>(find: impl Fn() -> Option<T>, packages: &[&str]) -> Result<T> {
    if let Some(found) = find() {
        return Ok(found);
    }
    let list = packages.join(" ");
    let is_root = command("id").arg("-u").read().is_ok_and(|id| id.trim() == "0");
    ensure!(
        is_root && which("apt-get").is_ok(),
        "install {list}; on Debian: sudo apt-get install {list}"
    );
    let _lock = super::lock("apt")?;
    let apt = || {
        let mut apt = command("apt-get");
        apt.env("DEBIAN_FRONTEND", "noninteractive").args(["-qq", "-oDPkg::Lock::Timeout=300"]);
        apt
    };
    eprintln!("installing {list}");
    apt().arg("update").read()?;
    apt().args(["install", "-y", "--no-install-recommends"]).args(packages).read()?;
    find().with_context(|| format!("{list} was installed but cannot be found"))
}
