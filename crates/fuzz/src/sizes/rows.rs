//! The statements for one row `r`. `a` and `out` have rows of `n` elements, `b` has at least 60, and
//! `w` and `v` are local arrays whose first `n + 2` elements are set.

use fastrand::Rng;

use crate::tree::Node;

pub struct Rows<'r>(pub &'r mut Rng);

/// Each gives `k` values from 0 to `n`.
const HEADERS: [&str; 10] = [
    "int k = 0; k < n; k++",
    "int k = 0; k < n; k++",
    "int k = 0; k < n; k++",
    "int k = n - 1; k >= 0; k--",
    "int k = 0; k <= n; k++",
    "int k = 1; k < n; k += 2",
    "unsigned k = 0; k != (unsigned)n; k++",
    "long k = n; k--;",
    "int k = 0; k < n / 2; k++",
    "int k = 0; k < m && k < n; k++",
];

/// The functions that the statements call.
pub const HELPERS: &str = "\
static @ helper_dot_#(int n, const @ *x, const @ *y) { @ sum = 0; while (n--) sum += *x++ * *y++; return sum; }
static void helper_apply_#(int n, const @ *x, const @ *y, @ *z) {
  for (int j = 0; j < n; j++) for (int i = 0; i < n; i++) z[i] += x[j] * y[i + j];
}
static int helper_find_#(int n, const @ *x, @ limit) {
  for (int i = 0; i < n; i++) if (x[i] > limit) return i;
  return -1;
}
static int helper_is_near_#(const @ *x, @ *seen) { if (x[0] == 0) return 0; *seen += 1; return x[1] > x[0]; }
";

impl Rows<'_> {
    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.0.usize(..choices.len())]
    }

    fn value(&mut self, depth: u32) -> Node {
        if depth == 0 || self.0.u8(..3) == 0 {
            let leaves = [
                "a[r * n + k]",
                "a[r * n + k]",
                "a[r + k]",
                "b[k]",
                "w[k]",
                "w[k + 1]",
                "v[k]",
                "s",
            ];
            return Node::text(self.pick(&leaves));
        }
        let template = self.pick(&["(@)($ + $)", "(@)($ - $)", "(@)($ * $)", "(@)($ + $ + 3)"]);
        Node::expression(template, [self.value(depth - 1), self.value(depth - 1)])
    }

    fn statement(&mut self, depth: u32) -> Node {
        if depth > 0 && self.0.u8(..5) == 0 {
            let test = self.pick(&["k < n", "k < n", "k < j", "k < m && k < n"]);
            let header = format!("{{ int j = k; for (int k = 0; {test}; k++) {{$}} }}");
            return Node::statement(header, [self.statements(depth - 1)]);
        }
        let template = self.pick(&[
            "s += $;",
            "t = t + $ - s;",
            "w[k] = $;",
            "v[k] += $;",
            "w[k + 1] = $;",
            "out[r * n + k] = $;",
            "out[r * n + k] += $;",
            "{ @ x = $; if (x > t) t = x; }",
            "{ @ x = $; t = x < t ? x : t; }",
            "{ @ x = $; if (x > v[k]) v[k] = x; }",
            "if ($ > 90 && (helper_is_near_#(&b[k], &t) || w[k] == 1)) s += 1; else v[k] = s;",
            "if ($ == 7) break;",
        ]);
        Node::statement(template, [self.value(2)])
    }

    fn statements(&mut self, depth: u32) -> Node {
        Node::sequence((0..self.0.u8(1..3)).map(|_| self.statement(depth)).collect())
    }

    fn part(&mut self) -> Node {
        if self.0.u8(..4) > 0 {
            let header = self.pick(&HEADERS);
            return Node::statement(format!("for ({header}) {{$}}"), [self.statements(1)]);
        }
        let call = self.pick(&[
            "s += helper_dot_#(n, a + r * n, w);",
            "helper_apply_#(n, a + r * n, b, v);",
            "helper_apply_#(n, w, b, out + r * n);",
            "{ int at = helper_find_#(n, a + r * n, t); if (at < 0) continue; s += w[at]; }",
            "if (helper_find_#(n, v, 50) == 0) t = s; else s += 2;",
        ]);
        Node::statement(call, [])
    }

    /// The arrays are set in each row or before all, and the scalars in each row or never again.
    pub fn body(&mut self) -> Node {
        let arrays = "@ w[20], v[20]; for (int k = 0; k < n + 2; k++) w[k] = b[k], v[k] = 0;";
        let (before, first) = if self.0.u8(..3) == 0 { (arrays, "") } else { ("", arrays) };
        let after = if before.is_empty() || self.0.bool() { "" } else { " + v[n]" };
        let scalars = self.pick(&["", "s = 0;", "s = 0, t = b[1];", "s = 0, t = 0;"]);
        let last = self.pick(&["out[r] = s + t;", "out[r * n] += v[0] + w[1];", "out[r] = t;", ""]);
        let parts = Node::sequence((0..self.0.u8(1..4)).map(|_| self.part()).collect());
        let text = format!(
            "@ s = 0, t = 1; {before}\nfor (int r = 0; r < rows; r++) {{ {first} {scalars}$ {last} }}\nreturn s + t{after};"
        );
        Node::sequence(vec![Node::statement(text, [parts])])
    }
}
