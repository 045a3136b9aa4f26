//! Records that hold one another twice have exponentially many paths, which no stage may follow.

use crate::support::Folder;

#[test]
fn every_command_ends() {
    let scratch = Folder::with(&[]);
    for (keyword, innermost) in [("union", "int a;"), ("struct", ""), ("union", "int a[0];")] {
        let types: String =
            (1..60).map(|k| format!("typedef {keyword} {{ T{} a, b; }} T{k};\n", k - 1)).collect();
        let code = "T59 global, zero = {};
            T59 pass(T59 value) { T59 local = {}; global = local; return value; }
            void copy(int n, T59 *to, T59 *from) { for (int i = 0; i < n; i++) to[i] = from[i]; }
            int main(void) { T59 a[2] = {}; copy(1, a, a + 1); global = pass(a[0]); }";
        scratch.write("a.c", format!("typedef {keyword} {{ {innermost} }} T0;\n{types}{code}"));
        let targets =
            ["x86-64", "c", "wasm"].map(|target| format!("emit --target {target} -o out"));
        for command in targets.iter().map(String::as_str).chain(["analyze", "run", "check"]) {
            let outcome = scratch.shell(&format!("scoplab {command} a.c"));
            assert_eq!(outcome.status, Some(0), "{keyword} {innermost} {command}: {outcome:#?}");
        }
    }
}
