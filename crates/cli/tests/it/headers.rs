//! The built-in headers, and the names that printed C avoids, against those of gcc and glibc.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::Write;

use crate::support::{Folder, can_run, root};

const FOLDER: &str = "crates/frontend/include";

/// The release of glibc that the headers follow. Later ones add names.
const FOLLOWED: &str = "glibc 2.36";

/// Macros that only serve glibc's own text, stand for members that we lack, or call functions.
const NOT_PROVIDED: &str = "__ _BITS_ _BSD_ _GCC_ _IO_ _PTRDIFF _SIGSET _SIZE_T _STRUCT_ _T_ \
    _VA_LIST _WCHAR LC_GLOBAL_LOCALE SIGRTM basename sa_ sched_priority si_ sigev_ st_";

/// Macros that describe the compiler, which is another one.
const OUR_OWN: &str = "__DATE__ __FUNCTION__ __GNUC_ __PRETTY_FUNCTION__ __SCOPLAB__ __STDC_NO_ \
    __STDC_VERSION__ __TIME__ __VERSION__ __extension__";

/// Macros that are no numbers or strings, or are of type `long double`.
const NOT_PRINTABLE: &str = "HUGE_VALL LDBL_EPSILON LDBL_MAX LDBL_MIN LDBL_TRUE_MIN alignas alignof \
    bool errno noreturn static_assert stderr stdin stdout";

fn starts_with_any(name: &str, prefixes: &str) -> bool {
    prefixes.split_whitespace().any(|prefix| name.starts_with(prefix))
}

/// A folder in which gcc compiles against that release. It says so where there is none.
fn with_glibc() -> Option<Folder> {
    let scratch = Folder::with(&[]);
    if scratch.shell("getconf GNU_LIBC_VERSION").stdout.trim() != FOLLOWED {
        let _ = writeln!(std::io::stderr(), "skipped: the C library here is not {FOLLOWED}");
        return None;
    }
    can_run("sse2").then_some(scratch)
}

/// The text of each built-in file. `omp.h` is not glibc's.
fn built_in() -> BTreeMap<String, String> {
    let mut files = BTreeMap::new();
    for folder in ["", "bits/", "sys/"] {
        for entry in fs::read_dir(root().join(FOLDER).join(folder)).unwrap().map(Result::unwrap) {
            let name = format!("{folder}{}", entry.file_name().display());
            if name.ends_with(".h") && name != "omp.h" {
                files.insert(name, fs::read_to_string(entry.path()).unwrap());
            }
        }
    }
    files
}

fn public_headers() -> Vec<String> {
    built_in().into_keys().filter(|name| !name.starts_with("bits/")).collect()
}

fn all_includes() -> String {
    public_headers().iter().map(|header| format!("#include <{header}>\n")).collect()
}

fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// The macros without parameters that a text defines, with their bodies.
fn plain_macros(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let definitions = text.lines().filter_map(|line| line.strip_prefix("#define "));
    definitions.map(|it| it.split_once(' ').unwrap_or((it, ""))).filter(|it| !it.0.contains('('))
}

/// Asserts that the statements print the same with either set of headers.
fn assert_prints_alike(scratch: &Folder, prelude: &str, statements: &str) {
    let printf = "int printf(const char *, ...);";
    scratch.write("a.c", format!("{prelude}\n{printf}\nint main(void) {{\n{statements}}}\n"));
    let theirs = scratch.shell("gcc -w a.c -lm; ./a.out").output();
    let ours = scratch.shell("scoplab run -O0 a.c").output();
    let [theirs, ours] = [&theirs, &ours].map(|text| text.lines().collect::<BTreeSet<_>>());
    assert!(!theirs.is_empty());
    let [lacking, extra] = [theirs.difference(&ours), ours.difference(&theirs)].map(Vec::from_iter);
    assert!(ours == theirs, "{prelude}\nonly glibc: {lacking:#?}\nonly ours: {extra:#?}");
}

#[test]
fn each_header_defines_the_macros_of_glibcs() {
    let Some(scratch) = with_glibc() else { return };
    scratch.write("all.c", all_includes());
    let (theirs, ours) = (scratch.shell("gcc -E -dM all.c").output(), built_in());
    let is_guard = |name: &str| name.ends_with("_H") || name.ends_with("_H_");
    let is_provided = |(name, body): &(&str, &str)| {
        !body.is_empty() && !is_guard(name) && !starts_with_any(name, NOT_PROVIDED)
    };
    let ours = ours.values().flat_map(|text| plain_macros(text));
    let mut names: BTreeSet<&str> =
        plain_macros(&theirs).filter(is_provided).chain(ours).map(|it| it.0).collect();
    // C99 leaves the last two to the program.
    names.retain(|name| !starts_with_any(name, OUR_OWN) && !["linux", "unix"].contains(name));
    let probes: String =
        names.iter().map(|it| format!("#ifdef {it}\nprintf(\"{it}\\n\");\n#endif\n")).collect();
    for header in public_headers() {
        assert_prints_alike(&scratch, &format!("#include <{header}>"), &probes);
    }
}

/// Prints the type and the bytes of a value.
const SHOW: &str = r#"
#define TYPE(x) _Generic((x), _Bool: "bool", char: "char", signed char: "i8", unsigned char: "u8", \
  short: "i16", unsigned short: "u16", int: "i32", unsigned: "u32", long: "i64", \
  unsigned long: "u64", long long: "ll", unsigned long long: "ull", float: "float", \
  double: "double", char *: "string", default: "other")
#define SHOW(name, x) { \
  __typeof__(((void)0, x)) value = (x); \
  unsigned long bits = 0; \
  memcpy(&bits, &value, sizeof value); \
  printf(TYPE(x)[0] == 's' ? "%s %s %s\n" : "%s %s %lx\n", name, TYPE(x), bits); }
"#;

#[test]
fn macros_have_the_values_and_types_of_glibcs() {
    let Some(scratch) = with_glibc() else { return };
    let files = built_in();
    let texts = files.iter().filter(|(name, _)| *name != "iso646.h").map(|(_, text)| text);
    let mut statements = String::new();
    for (name, _) in texts.flat_map(|text| plain_macros(text)) {
        if name.ends_with("_TYPE__") {
            statements += &format!("SHOW(\"{name}\", ({name})1)\n");
        } else if !starts_with_any(name, OUR_OWN) && !words(NOT_PRINTABLE).any(|it| it == name) {
            statements += &format!("SHOW(\"{name}\", {name})\n");
        }
    }
    let calls = "htobe16(0x1234), be32toh(0x12345678), htobe64(0x123456789abcdef), le16toh(0x12345), \
        howmany(7, 2), roundup(7, 4), powerof2(8), isascii(200), toascii(200), INT64_C(1), UINT32_C(1), \
        __GLIBC_PREREQ(2, 17), islessgreater(1.0, NAN), fpclassify(DBL_TRUE_MIN), lround(2.5)";
    for call in calls.split_inclusive("), ").map(|call| call.trim_end_matches(", ")) {
        statements += &format!("SHOW(\"{call}\", {call})\n");
    }
    assert_prints_alike(&scratch, &(all_includes() + SHOW), &statements);
}

#[test]
fn records_are_laid_out_as_glibcs() {
    let Some(scratch) = with_glibc() else { return };
    let mut statements = String::new();
    for text in built_in().values() {
        for (open, _) in text.match_indices(" {").filter(|(at, _)| !text[..*at].ends_with('(')) {
            let head = text[..open].lines().next_back().unwrap();
            let (members, rest) = text[open + 2..].split_once('}').unwrap();
            let ty = match head {
                "struct __va_list_tag" => "__typeof__(**(va_list *)0)",
                "typedef struct" => words(rest).next().unwrap(),
                _ => head,
            };
            statements += &format!("printf(\"{ty} %zu %zu\\n\", sizeof({ty}), _Alignof({ty}));\n");
            for name in members.split([',', ';']).filter_map(|member| words(member).next_back()) {
                let member = format!("(({ty} *)0)->{name}");
                let facts = format!("offsetof({ty}, {name}), sizeof {member}, TYPE({member})");
                statements += &format!("printf(\"{ty} {name} %zu %zu %s\\n\", {facts});\n");
            }
        }
    }
    assert!(statements.contains("ru_nivcsw") && statements.contains("lldiv_t"));
    assert_prints_alike(&scratch, &(all_includes() + SHOW), &statements);
}

#[test]
fn declarations_and_their_symbols_are_glibcs() {
    let Some(scratch) = with_glibc() else { return };
    let mut functions = BTreeSet::new();
    let files = built_in();
    for (header, text) in &files {
        let is_declaration = |line: &&str| {
            line.starts_with(char::is_alphabetic) && line.ends_with(';') && !line.contains('{')
        };
        let mut repeated = String::new();
        for line in text.lines().filter(is_declaration).filter(|it| !it.contains("__va_list_tag")) {
            let head = line.split_once('(').filter(|_| !line.starts_with("typedef"));
            if let Some(name) = head.and_then(|it| words(it.0).next_back()) {
                repeated += &format!("#undef {name}\n");
                functions.insert(name);
            }
            repeated += &format!("{line}\n");
        }
        // gcc accepts a second declaration only if it has the type of the first.
        scratch.write("a.c", all_includes() + &repeated);
        let outcome = scratch.shell("gcc -fsyntax-only a.c");
        assert_eq!(outcome.status, Some(0), "{header}: {}", outcome.stderr);
    }
    let table = Vec::from_iter(functions).join(", ");
    scratch.write("a.c", format!("{}void *table[] = {{{table}}};", all_includes()));
    let symbols = |build| scratch.shell(&format!("{build}; nm -u a.o")).output();
    let theirs = symbols("gcc -c a.c");
    assert!(theirs.contains("__isoc99_vsscanf"));
    assert_eq!(symbols("scoplab emit a.c -o a.s; gcc -c a.s"), theirs);
}

/// The names at file scope after a header, and whether each is a macro without parameters.
fn system_names(scratch: &Folder, header: &str, flags: &str) -> BTreeMap<String, bool> {
    scratch.write("a.c", format!("#include <{header}>"));
    let mut names = BTreeMap::new();
    let (text, mut depth) = (scratch.shell(&format!("gcc -E -P {flags} a.c")).output(), 0);
    for piece in text.split_inclusive(['{', '}']) {
        if depth == 0 {
            let code = piece.split('"').step_by(2).flat_map(words);
            names.extend(code.map(|word| (word.to_string(), false)));
        }
        depth += i32::from(piece.ends_with('{')) - i32::from(piece.ends_with('}'));
    }
    let macros = scratch.shell(&format!("gcc -E -dM {flags} a.c")).output();
    let all = macros.lines().filter_map(|line| words(line).nth(1));
    names.extend(all.map(|name| (name.to_string(), false)));
    names.extend(plain_macros(&macros).map(|(name, body)| (name.to_string(), name != body)));
    names
}

#[test]
fn printed_c_knows_the_names_in_the_systems_headers() {
    const HEADERS: &str = "stdarg.h assert.h ctype.h errno.h math.h string.h time.h sys/time.h \
        stdio.h stdlib.h inttypes.h unistd.h sched.h sys/resource.h malloc.h omp.h";
    const RESERVED_BUT_CALLED: &str = "_Exit _exit __assert_fail __errno_location";
    const KEYWORDS: &str = "char const double enum extern float int linux long restrict short \
        signed sizeof static struct typedef union unix unsigned void volatile";
    let Some(scratch) = with_glibc() else { return };
    let mut text = String::new();
    for header in HEADERS.split_whitespace() {
        let standard = system_names(&scratch, header, "-std=c99");
        let mut line = format!("{header}\n");
        for (name, is_macro) in system_names(&scratch, header, "") {
            let is_in = |list| words(list).any(|word| word == name);
            if name.starts_with(char::is_alphabetic) && !is_in(KEYWORDS)
                || is_in(RESERVED_BUT_CALLED)
            {
                let is_extension = !standard.contains_key(&name);
                let marks = ["#".repeat(is_macro.into()), "+".repeat(is_extension.into())].concat();
                if line.len() + name.len() > 96 {
                    text += &format!("{}\n", std::mem::take(&mut line).trim_end());
                }
                line += &format!("{marks}{name} ");
            }
        }
        text += &format!("{}\n\n", line.trim_end());
    }
    let path = root().join("crates/ir/src/print/library_names.txt");
    if std::env::var_os("UPDATE_LIBRARY_NAMES").is_some() {
        fs::write(&path, text.trim_end().to_string() + "\n").unwrap();
    }
    let is_current = fs::read_to_string(path).unwrap().trim_end() == text.trim_end();
    assert!(is_current, "run this test with UPDATE_LIBRARY_NAMES=1");
}
