//! What the assembler and the linker make of the emitted text.

use crate::support::{Folder, can_run};

#[test]
fn assembly_may_be_saved_for_the_preprocessor() {
    let source = r#"#include <stdio.h>
static int unix = 2;
int main(void) { int n = puts("what??! */ /* it's"); /* a comment that
  ends here */ n += puts("b"); \
  n += puts("c"); /*/ ??/ */ // #error "
  for (int i = 0; i < n; i++) unix += puts(""), n /= 8;
  return printf("%d\n", unix) < 0;
}"#;
    if can_run("avx2") {
        let folder = Folder::with(&[("a.c", source)]);
        for syntax in ["att", "intel"] {
            for name in ["a.s", "a.S"] {
                let emit = format!("scoplab emit a.c --syntax {syntax} -o {name}");
                let outcome = folder.shell(&format!("{emit}; gcc -std=c99 -Dunix {name}; ./a.out"));
                assert_eq!(outcome.output(), "what??! */ /* it's\nb\nc\n\n\n4\n");
            }
        }
    }
}

#[test]
fn globals_may_pass_the_reach_of_an_offset() {
    let source = "#include <stdio.h>
        char a[5L << 28]; int b; static char c[5L << 28]; static int d = 4; char *last = c + 5;
        int main(int n, char **words) {
          a[5] = c[5] = n; a[(5L << 28) - n] = 2; c[(5L << 28) - 1] = 3; b += d++;
          printf(\"%d %d %d %d %d\", a[n + 4], *last, a[(5L << 28) - 1], c[(5L << 28) - n], b + d);
        }";
    if can_run("avx2") {
        let folder = Folder::with(&[("a.c", source)]);
        folder.shell("scoplab emit a.c -o a.s; gcc a.s -no-pie; gcc a.s -shared; gcc a.s").output();
        assert_eq!(folder.shell("./a.out").output(), "1 1 2 3 9");
    }
}

#[test]
fn a_frame_may_pass_the_reach_of_an_offset() {
    let arrays: String = (0..200).map(|k| format!("char a{k}[15 << 20]; use(a{k});")).collect();
    if can_run("avx2") {
        let folder =
            Folder::with(&[("a.c", &format!("void use(char *); void f(void) {{ {arrays} }}"))]);
        assert_eq!(folder.shell("scoplab emit a.c -o a.s; gcc -c a.s").output(), "");
    }
}

#[test]
fn a_library_keeps_its_visibility_and_its_thread_locals() {
    let library = "__attribute__((visibility(\"default\"), aligned(256))) int shown(void);
        __attribute__((visibility(\"hidden\"))) int secret = 1;
        #pragma GCC visibility push(hidden)
        __thread char large[1 << 20] = {3};
        int inner(void) { return large[0]++ + secret; }
        int shown(void) { return inner(); }
        #pragma GCC visibility pop
        int after;
        inline int nowhere(void) { return 0; }";
    let program = "#include <dlfcn.h>
        #include <stdio.h>
        int main(void) {
          int (*shown)(void) = dlsym(dlopen(\"./a.so\", RTLD_NOW), \"shown\");
          shown();
          printf(\"%d %ld\\n\", shown(), (long)shown % 256);
        }";
    if can_run("avx2") {
        let folder = Folder::with(&[("a.c", library), ("main.c", program)]);
        for emit in ["-o b.s", "--syntax intel -o b.s", "--target c -o b.c"] {
            let built = &emit[emit.len() - 3..];
            let outcome = folder.shell(&format!(
                "scoplab emit a.c {emit}; gcc -shared -fPIC {built} -o a.so; gcc main.c -ldl
                 ./a.out; nm -D --defined-only a.so | cut -d' ' -f3 | grep -v ^_"
            ));
            assert_eq!(outcome.output(), "5 0\nafter\nshown\n", "{emit}");
        }
    }
}

#[test]
fn contraction_is_off_only_where_a_pragma_says_so() {
    let source = "double f(double a, double b, double c) {
          { _Pragma(\"STDC FP_CONTRACT OFF\") c = a * b + c; }
          return a * c + b;
        }
        #pragma clang fp contract(off)
        double g(double a, double b, double c) { return a * b + c; }";
    let folder = Folder::with(&[("a.c", source)]);
    let assembly = folder.shell("scoplab emit a.c --fp contract").output();
    assert_eq!(assembly.matches("vfmadd").count(), 1, "{assembly}");
    if can_run("avx2") {
        let printed =
            folder.shell("scoplab emit a.c --target c | gcc -O2 -mfma -xc -S -o- -").output();
        assert_eq!(printed.matches("vmulsd").count(), 3, "{printed}");
    }
}

#[test]
fn printed_c_keeps_may_alias_under_optimization() {
    let path = crate::support::root().join("tests/language/specifiers.c");
    let command =
        format!("scoplab emit '{}' --target c -o a.c; gcc -O3 a.c; ./a.out", path.display());
    let expected = std::fs::read_to_string(path.with_extension("out")).unwrap();
    assert_eq!(Folder::with(&[]).shell(&command).output(), expected);
}

#[test]
fn loops_that_touch_a_thread_local_stay_on_their_thread() {
    let kernel = "double a[1 << 20]; void f(int n) { for (int i = 0; i < n; i++) a[i] += 1; }";
    let own = format!("__thread {kernel}");
    let folder = Folder::with(&[("shared.c", kernel), ("own.c", &own), ("steps", "parallelize i")]);
    for flags in ["--force", "--script steps"] {
        for (target, sign) in [("x86-64", "GOMP_"), ("c", "omp parallel")] {
            let emit = |file| {
                folder.shell(&format!("scoplab emit {file} --threads {flags} --target {target}"))
            };
            assert!(emit("shared.c").output().contains(sign), "{flags} {target}");
            assert!(!emit("own.c").output().contains(sign), "{flags} {target}");
        }
    }
}
