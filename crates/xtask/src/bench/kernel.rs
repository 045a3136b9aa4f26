//! The kernels of `tests/benchmarks`. Each file defines `kernel`, and says in two comments how to
//! call it: `// sizes: n=2000` and `// arguments: n, doubles(n * n)`, with the generators of
//! `driver.c`.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use crate::paths;

pub const GROUPS: [&str; 3] = ["classic", "other", "untuned"];

pub struct Kernel {
    pub name: String,
    pub group: &'static str,
    pub path: PathBuf,
    pub text: String,
}

pub fn folder() -> PathBuf {
    paths::root().join("tests/benchmarks")
}

impl Kernel {
    /// The kernels and groups with these names, or all if there are none.
    pub fn select(names: &[String]) -> Result<Vec<Kernel>> {
        let mut kernels = Vec::new();
        for group in GROUPS {
            for entry in fs::read_dir(folder().join(group))? {
                let path = entry?.path();
                let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
                kernels.push(Kernel { name, group, text: fs::read_to_string(&path)?, path });
            }
        }
        kernels.sort_by(|a, b| a.path.cmp(&b.path));
        for name in names {
            ensure!(kernels.iter().any(|kernel| kernel.is(name)), "there is no kernel `{name}`");
        }
        kernels.retain(|kernel| names.is_empty() || names.iter().any(|name| kernel.is(name)));
        Ok(kernels)
    }

    fn is(&self, name: &str) -> bool {
        self.name == name || self.group == name
    }

    /// The text after `// KEY:`.
    fn comment(&self, key: &str) -> Result<&str> {
        let prefix = format!("// {key}:");
        let text = self.text.lines().find_map(|line| line.strip_prefix(&prefix));
        text.with_context(|| format!("{} has no `{prefix}` line", self.path.display()))
    }

    /// The C that `driver.c` includes: `prepare` makes the arguments, and `call` runs the kernel.
    pub fn workload(&self, scale: f64) -> Result<String> {
        let prototype = self.text.find("void kernel(").map(|start| &self.text[start..]);
        let prototype = prototype.and_then(|text| text.split('{').next());
        let mut text = format!("{};\n", prototype.context("a kernel starts `void kernel(`")?);
        for size in self.comment("sizes")?.split_whitespace() {
            let (name, value) = size.split_once('=').context("a size is NAME=VALUE")?;
            let value = (value.parse::<f64>()? * scale).round().max(4.0);
            text += &format!("static const int {name} = {value};\n");
        }
        let (mut prepare, mut names) = (String::new(), Vec::new());
        for (index, argument) in split_arguments(self.comment("arguments")?).iter().enumerate() {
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
    text.split(separates).map(str::trim).collect()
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
        assert!(kernel.workload(1.0).unwrap().contains("kernel(argument0"), "{}", kernel.name);
    }
}
