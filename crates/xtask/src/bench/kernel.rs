//! The kernels of `tests/benchmarks`. Each file defines `kernel`, and says in two comments how to
//! call it: `// sizes: n=2000` and `// arguments: n, doubles(n * n)`, with the generators of
//! `driver.c`. A third fills global arrays: `// globals: float a[] = floats(100)`. One line
//! `// call: kernel(100, floats(100))` may stand for the first two.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::paths;

/// The folders of `tests/benchmarks`.
pub const GROUPS: [&str; 8] =
    ["classic", "other", "ways", "short", "real", "untuned", "studied", "unseen"];
/// The group of kernels that are named by a path.
pub const GIVEN: &str = "given";

pub struct Kernel {
    pub name: String,
    pub group: &'static str,
    pub path: PathBuf,
    pub text: String,
    /// It is timed over many calls, whatever its group.
    pub is_repeated: bool,
}

pub fn folder() -> PathBuf {
    paths::root().join("tests/benchmarks")
}

impl Kernel {
    /// The kernels that these names, groups, `PREFIX*` patterns and paths stand for, or all if
    /// there are none.
    pub fn select(names: &[String]) -> Result<Vec<Kernel>> {
        let (paths, patterns): (Vec<_>, Vec<_>) = names.iter().partition(|it| it.contains('/'));
        let mut kernels = Vec::new();
        for group in GROUPS {
            kernels.extend(Kernel::read(&folder().join(group), group)?);
        }
        for name in &patterns {
            ensure!(kernels.iter().any(|kernel| kernel.is(name)), "there is no kernel `{name}`");
        }
        kernels.retain(|kernel| names.is_empty() || patterns.iter().any(|name| kernel.is(name)));
        for path in paths {
            let mut given = Kernel::read(&std::path::absolute(path)?, GIVEN)?;
            given.retain(|kernel| kernel.arguments().is_some());
            ensure!(!given.is_empty(), "{path} has no file with `// arguments:` or `// call:`");
            kernels.extend(given);
        }
        Ok(kernels)
    }

    /// A C file, or those of a folder.
    fn read(path: &Path, group: &'static str) -> Result<Vec<Kernel>> {
        let mut files = vec![path.to_path_buf()];
        if path.is_dir() {
            files = fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<Result<_>>()?;
            files.retain(|file| file.extension().is_some_and(|it| it == "c"));
            files.sort();
        }
        let read = |path: PathBuf| {
            let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
            let text = fs::read_to_string(&path);
            let text = text.with_context(|| format!("cannot read {}", path.display()))?;
            Ok(Kernel { name, group, text, path, is_repeated: false })
        };
        files.into_iter().map(read).collect()
    }

    fn is(&self, name: &str) -> bool {
        let has_prefix = name.strip_suffix('*').is_some_and(|it| self.name.starts_with(it));
        self.name == name || self.group == name || has_prefix
    }

    /// Whether its data fit the caches, so that it is timed over many calls.
    pub fn is_warm(&self) -> bool {
        self.is_repeated || matches!(self.group, "short" | "real")
    }

    /// The text after `// KEY:`.
    fn comment(&self, key: &str) -> Option<&str> {
        let prefix = format!("// {key}:");
        self.text.lines().find_map(|line| line.strip_prefix(&prefix))
    }

    fn arguments(&self) -> Option<&str> {
        let of_call = || self.comment("call")?.trim().strip_prefix("kernel(")?.strip_suffix(')');
        self.comment("arguments").or_else(of_call)
    }

    /// Pointers become `void *`, since the driver does not know the kernel's own types.
    fn prototype(&self) -> Option<String> {
        let head = self.text.split_once("void kernel(")?.1.split('{').next()?;
        let parameters = split_arguments(head.trim_end().strip_suffix(')')?).into_iter();
        let parameters = parameters.map(|it| if it.contains(['*', '[']) { "void *" } else { it });
        Some(format!("void kernel({});\n", parameters.collect::<Vec<_>>().join(", ")))
    }

    /// The C that `driver.c` includes: `prepare` makes the arguments, and `call` runs the kernel.
    pub fn workload(&self, scale: f64, sizes: &[String]) -> Result<String> {
        let mut text = self.prototype().context("a kernel starts `void kernel(`")?;
        text += &format!("#define WARM {}\n", u8::from(self.is_warm()));
        for size in self.comment("sizes").unwrap_or_default().split_whitespace() {
            let (name, value) = size.split_once('=').context("a size is NAME=VALUE")?;
            let value: f64 = value.parse()?;
            let value = (value * scale).round().max(value.min(4.0)).to_string();
            let given = sizes.iter().find_map(|it| it.strip_prefix(name)?.strip_prefix('='));
            let value = given.unwrap_or(&value);
            text += &format!("static const int {name} = {value};\n");
        }
        let (mut prepare, mut names) = (String::new(), Vec::new());
        for global in split_arguments(self.comment("globals").unwrap_or_default()) {
            let (declaration, value) = global.split_once('=').context("a global has no `=`")?;
            let name = declaration.split('[').next().and_then(|it| it.split(' ').next_back());
            text += &format!("extern {declaration};\n");
            prepare += &format!("  move_to({},{value});\n", name.unwrap_or_default());
        }
        let missing = || format!("{} has no `// arguments:` line", self.path.display());
        let arguments = split_arguments(self.arguments().with_context(missing)?);
        for (index, argument) in arguments.iter().enumerate() {
            text += &format!("static __typeof__(({argument}) + 0) argument{index};\n");
            prepare += &format!("  argument{index} = {argument};\n");
            names.push(format!("argument{index}"));
        }
        text += &format!("static void prepare(void) {{\n{prepare}}}\n");
        Ok(text + &format!("static void call(void) {{ kernel({}); }}\n", names.join(", ")))
    }
}

/// Splits at the commas that are outside parentheses.
fn split_arguments(text: &str) -> Vec<&str> {
    let mut depth = 0;
    let separates = |character| {
        depth += i32::from(character == '(') - i32::from(character == ')');
        character == ',' && depth == 0
    };
    text.split(separates).map(str::trim).filter(|it| !it.is_empty()).collect()
}

#[test]
fn arguments_split_outside_parentheses_only() {
    assert_eq!(
        split_arguments(" n, ints(n * (n + 1), 9), 1.5"),
        ["n", "ints(n * (n + 1), 9)", "1.5"]
    );
}

#[test]
fn every_kernel_says_how_to_call_it() {
    let kernels = Kernel::select(&[]).unwrap();
    assert_eq!(kernels.iter().filter(|kernel| kernel.group == "classic").count(), 30);
    for kernel in kernels {
        let workload = kernel.workload(1.0, &[]).unwrap();
        let has_data = workload.contains("kernel(argument0") || workload.contains("move_to(");
        assert!(has_data, "{}", kernel.name);
    }
}

#[test]
fn kernels_are_selected_by_prefix_and_by_path() {
    let names = |name: String| {
        Kernel::select(&[name]).unwrap().into_iter().map(|it| it.name).collect::<Vec<_>>()
    };
    assert_eq!(names("jacobi-*".into()), ["jacobi-1d", "jacobi-2d"]);
    assert_eq!(names(folder().join("classic").display().to_string()), names("classic".into()));
    assert!(Kernel::select(&[folder().display().to_string()]).is_err());
}
