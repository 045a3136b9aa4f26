//! The statements of a kernel. Its matrices have `n` rows and columns; `m` is at most `n`, `s` is
//! positive, `pick` holds `n` subscripts, and `start` the bounds of `n` sparse rows of those.

use fastrand::Rng;

use super::storage::{MATRICES, Storage};
use crate::tree::Node;

pub struct Nests<'r> {
    pub random: &'r mut Rng,
    pub storage: Storage,
    pub is_real: bool,
    /// Then `memcpy` would be undefined.
    pub may_overlap: bool,
    pub globals: String,
}

/// The matrix that a nest writes, and two that it reads.
type Operands = [&'static str; 3];

fn line(text: String) -> Node {
    Node::statement(text, [])
}

fn repeat(header: &str, body: Vec<Node>) -> Node {
    Node::statement(format!("for ({header}) {{$}}"), [Node::sequence(body)])
}

fn count(iterator: &str, from: &str, to: &str) -> String {
    format!("int {iterator} = {from}; {iterator} < {to}; {iterator}++")
}

impl Nests<'_> {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())]
    }

    fn at(&self, matrix: &str, row: &str, column: &str) -> String {
        self.storage.element(matrix, row, column)
    }

    pub fn body(&mut self) -> Node {
        let mut statements = Vec::new();
        let has_time_loop = self.random.bool();
        if !has_time_loop || self.random.u8(..4) == 0 {
            statements.push(self.nest(&MATRICES));
        }
        if has_time_loop {
            statements.push(self.time_loop());
        }
        if self.random.u8(..3) == 0 {
            statements.push(self.nest(&MATRICES));
        }
        Node::sequence(statements)
    }

    fn time_loop(&mut self) -> Node {
        let [a, b, c] = MATRICES.map(|matrix| self.storage.handle(matrix));
        let [old, from, to] = ["old", "from", "to"].map(|name| self.storage.declaration(name));
        let (turn, matrices): (_, &[_]) = match self.random.u8(..6) {
            0 | 1 => (format!("{old} = {a}; {a} = {b}; {b} = old;"), &MATRICES),
            2 => (format!("{old} = {a}; {a} = {b}; {b} = {c}; {c} = old;"), &MATRICES),
            3 => (
                format!("{from} = t & 1 ? {b} : {a}; {to} = t % 2 == 0 ? {b} : {a};"),
                &["to", "from", "C"],
            ),
            _ => (String::new(), &MATRICES),
        };
        let mut body: Vec<Node> = (0..self.random.u8(1..3)).map(|_| self.nest(matrices)).collect();
        let position = if matrices[0] == "to" || self.random.u8(..4) == 0 { 0 } else { body.len() };
        body.insert(position, line(turn));
        repeat(
            self.pick(&[
                "int t = 0; t < steps; t++",
                "int t = 1; t <= steps; t++",
                "int t = steps; t > 0; t--",
            ]),
            body,
        )
    }

    fn nest(&mut self, matrices: &[&'static str]) -> Node {
        let mut operands = [matrices[0], matrices[1], matrices[2]];
        self.random.shuffle(&mut operands);
        if self.random.u8(..4) == 0 {
            operands[1] = operands[0];
        }
        match self.random.u8(..16) {
            0..3 => self.stencil(operands),
            3 | 4 => self.product(operands),
            5 => self.elimination(operands),
            6..9 => self.copy(operands),
            9 | 10 => self.indirect(operands),
            11 => self.sparse(operands),
            12 | 13 => self.neighbors(operands),
            _ => self.stepped(operands),
        }
    }

    /// Keeps numbers small, and every term's order visible.
    fn mixed(&self, terms: &[String]) -> String {
        let (first, scale) = if self.is_real { ("(@)0.4", "(@)0.3") } else { ("3u", "5u") };
        terms[1..].iter().fold(format!("{first} * {}", terms[0]), |sum, term| {
            format!("{sum} + {scale} * {term}")
        })
    }

    /// Over `i` and `j` in either order, `margin` away from the edges.
    fn grid(&mut self, margin: u8, body: Vec<Node>) -> Node {
        let [outer, inner] = self.pick(&[["i", "j"], ["i", "j"], ["j", "i"]]);
        let (first, end) = (margin.to_string(), format!("n - {margin}"));
        let inner_end = match self.random.u8(..6) {
            0 => outer.to_owned(),
            1 => format!("m - {margin}"),
            _ => end.clone(),
        };
        repeat(&count(outer, &first, &end), vec![repeat(&count(inner, &first, &inner_end), body)])
    }

    fn stencil(&mut self, [x, y, z]: Operands) -> Node {
        let mut terms = Vec::new();
        for _ in 0..self.random.u8(1..5) {
            let row = self.pick(&["i", "i", "i - 1", "i + 1", "i - 1", "i + 1", "0", "j"]);
            let (column, matrix) =
                (self.pick(&["j", "j", "j - 1", "j + 1"]), self.pick(&[y, y, z]));
            terms.push(self.at(matrix, row, column));
        }
        let (target, value) = (self.at(x, "i", "j"), self.mixed(&terms));
        let store = match self.random.u8(..8) {
            0 => format!("if ({} > {target}) {target} = {value};", terms[0]),
            1 => format!("if (pick[i] & 1) {target} = {value};"),
            2 => format!("@ *row = &{}; row[j] = {value};", self.at(x, "i", "0")),
            _ => format!("{target} = {value};"),
        };
        self.grid(1, vec![line(store)])
    }

    fn term(&self, left: String, right: String) -> String {
        format!("{} * {left} * {right}", if self.is_real { "(@)0.02" } else { "1u" })
    }

    fn product(&mut self, [x, y, z]: Operands) -> Node {
        let [row, column] = self.pick(&[["k", "j"], ["k", "j"], ["j", "k"]]);
        let (target, term) =
            (self.at(x, "i", "j"), self.term(self.at(y, "i", "k"), self.at(z, row, column)));
        let terms = count("k", "0", self.pick(&["n", "m", "j"]));
        let body = match self.random.bool() {
            true => vec![repeat(&terms, vec![line(format!("{target} += {term};"))])],
            false => vec![
                line("@ sum = 0;".into()),
                repeat(&terms, vec![line(format!("sum += {term};"))]),
                line(format!("{target} = sum;")),
            ],
        };
        self.grid(0, body)
    }

    fn elimination(&mut self, [x, ..]: Operands) -> Node {
        let update = format!(
            "{} -= {};",
            self.at(x, "i", "j"),
            self.term(self.at(x, "i", "k"), self.at(x, "k", "j"))
        );
        let mut body = vec![repeat(
            &count("i", "k + 1", "n"),
            vec![repeat(&count("j", "k + 1", "n"), vec![line(update)])],
        )];
        if let [Some(own), Some(pivot)] =
            ["k", "pick[k]"].map(|row| self.storage.row_pointer(x, row))
            && self.random.bool()
        {
            body.insert(0, line(format!("@ *row = {own}; {own} = {pivot}; {pivot} = row;")));
        }
        repeat(&count("k", "0", "n"), body)
    }

    fn copy(&mut self, [x, y, _]: Operands) -> Node {
        let function = if self.may_overlap || x == y || self.random.u8(..4) == 0 {
            "memmove"
        } else {
            "memcpy"
        };
        if let [Some((to, length)), Some((from, _))] =
            [x, y].map(|matrix| self.storage.block(matrix))
            && self.random.bool()
        {
            return match self.random.u8(..4) {
                0 => repeat(&count("k", "0", length), vec![line(format!("{to}[k] = {from}[k];"))]),
                1 => line(format!("memset({to}, 0, {length} * sizeof(@));")),
                _ => line(format!("{function}({to}, {from}, sizeof(@) * {length});")),
            };
        }
        let [to, from] = [x, y].map(|matrix| {
            let (row, column) = (self.pick(&["i", "i", "i - 1"]), self.pick(&["0", "0", "1"]));
            format!("&{}", self.at(matrix, row, column))
        });
        let size = self.pick(&[
            "(n - 1) * sizeof(@)",
            "(n - 1) * sizeof(@)",
            "sizeof(@) * i",
            "pick[i] * sizeof(@)",
        ]);
        let call = match self.random.u8(..5) {
            0 => format!("memset({to}, {}, {size});", self.pick(&["0", "0", "1", "s"])),
            _ => format!("{function}({to}, {from}, {size});"),
        };
        repeat(&count("i", "1", "n"), vec![line(call)])
    }

    fn indirect(&mut self, [x, y, z]: Operands) -> Node {
        let places = [
            ["pick[i]", "j"],
            ["i", "pick[j]"],
            ["pick[pick[i]]", "n - 1 - j"],
            ["i * i % n", "j"],
            ["pick[j]", "i * j % n"],
        ];
        let [row, column] = self.pick(&places);
        let read = match self.storage.block(y).filter(|_| self.random.u8(..4) == 0) {
            Some((all, _)) => format!("{all}[i * (i + 1) / 2 + j]"),
            None => self.at(y, row, column),
        };
        let read =
            if self.random.u8(..4) == 0 { format!("(pick[i] > 2 ? {read} : 1)") } else { read };
        let value = self.mixed(&[read, self.at(z, "i", "j")]);
        self.grid(0, vec![line(format!("{} = {value};", self.at(x, "i", "j")))])
    }

    fn sparse(&mut self, [x, y, z]: Operands) -> Node {
        let (target, term) =
            (self.at(x, "i", "j"), self.term(self.at(y, "0", "k"), self.at(z, "pick[k]", "j")));
        let row =
            repeat(&count("k", "start[i]", "start[i + 1]"), vec![line(format!("sum += {term};"))]);
        self.grid(0, vec![line("@ sum = 0;".into()), row, line(format!("{target} = sum;"))])
    }

    fn neighbors(&mut self, [x, y, _]: Operands) -> Node {
        let length = self.random.u8(2..6);
        let mut table = |name: &str| {
            let entries: Vec<String> = (0..5).map(|_| self.random.i8(-1..2).to_string()).collect();
            format!("{name}_#[5] = {{{}}}", entries.join(", "))
        };
        let tables = format!("int {}, {};", table("across"), table("down"));
        let is_local = !self.globals.is_empty() || self.random.u8(..3) == 0;
        if !is_local {
            self.globals = format!("{}{tables}\n", self.pick(&["", "static const "]));
        }
        let (target, read) = (self.at(x, "i", "j"), self.at(y, "i + down_#[d]", "j + across_#[d]"));
        let (entries, mixed) =
            (count("d", "0", &length.to_string()), self.mixed(&[target.clone(), read.clone()]));
        let nest = match self.random.u8(..4) {
            0 => {
                let grid = self.grid(1, vec![line(format!("{target} = {mixed};"))]);
                repeat(&entries, vec![grid])
            }
            1 => {
                let inside = "int y = i + down_#[d], x = j + across_#[d]; if (y < 0 || y >= n || x < 0 || x >= n) continue;";
                let update =
                    format!("{target} = {};", self.mixed(&[target.clone(), self.at(y, "y", "x")]));
                self.grid(0, vec![repeat(&entries, vec![line(format!("{inside} {update}"))])])
            }
            _ => {
                let sum = repeat(
                    &entries,
                    vec![line(format!("sum = {};", self.mixed(&["sum".into(), read])))],
                );
                self.grid(1, vec![line("@ sum = 0;".into()), sum, line(format!("{target} = sum;"))])
            }
        };
        Node::statement(format!("{{ {} $ }}", if is_local { &tables } else { "" }), [nest])
    }

    fn stepped(&mut self, [x, y, z]: Operands) -> Node {
        let headers = [
            "int ? = 0; ? < n; ? += s",
            "int ? = m; ? <= n - 1; ? += 2 * s",
            "int ? = n - 1; ? >= 0; ? -= s",
            "int ? = n - 1, back = -s; ? > m; ? += back",
            "size_t ? = 1; ? < (size_t)n; ? += s",
            "long ? = 0; ? + s < n; ? += s + 1",
            "int ? = 0; ? < n; ?++",
        ];
        let [outer, inner] = self
            .pick(&[["i", "j"], ["j", "i"]])
            .map(|iterator| self.pick(&headers).replace('?', iterator));
        let (row, column) = (self.pick(&["i", "i", "0"]), self.pick(&["j", "j", "0"]));
        let value = self.mixed(&[self.at(y, row, column), self.at(z, "i", "j")]);
        repeat(
            &outer,
            vec![repeat(&inner, vec![line(format!("{} = {value};", self.at(x, "i", "j")))])],
        )
    }
}
