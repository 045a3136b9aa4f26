//! Which of a program's files an `#include` means, where no build system says so with `-I`.

/// Those of `given` that fit `path` best: by the most folders in common with it, and then by lying
/// nearest to `includer`. A path in quotes may have more folders than the file's name.
pub fn files<'a>(given: &[&'a str], path: &str, in_quotes: bool, includer: &str) -> Vec<&'a str> {
    let fits = |name: &&str| ends_with(name, path) || in_quotes && ends_with(path, name);
    let rank = |name: &str| {
        (shared(parts(name).rev(), parts(path).rev()), shared(parts(name), parts(includer)))
    };
    let mut found: Vec<_> =
        given.iter().copied().filter(|&it| it != includer).filter(fits).collect();
    let best = found.iter().map(|name| rank(name)).max();
    found.retain(|name| Some(rank(name)) == best);
    found
}

/// Whether the last parts of `path` are those of `tail`.
pub fn ends_with(path: &str, tail: &str) -> bool {
    let common = shared(parts(path).rev(), parts(tail).rev());
    common > 0 && common == parts(tail).count()
}

fn parts(path: &str) -> impl DoubleEndedIterator<Item = &str> {
    path.split(['/', '\\']).filter(|part| !matches!(*part, "" | "." | ".."))
}

fn shared<'a>(a: impl Iterator<Item = &'a str>, b: impl Iterator<Item = &'a str>) -> usize {
    a.zip(b).take_while(|(a, b)| a == b).count()
}
