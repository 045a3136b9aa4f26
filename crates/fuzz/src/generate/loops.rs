//! Loops and conditions. Every induction variable stays between 0 and one more than the largest
//! size.

use super::Generator;
use crate::tree::Node;

#[derive(Clone)]
pub struct InductionVariable {
    pub name: String,
    /// It is never below this.
    pub least: u32,
    /// It is never above this size or outer induction variable.
    pub most: Option<String>,
}

/// A loop's induction variable runs from `first` to just below `end`.
struct Bounds {
    first: String,
    end: String,
    induction: InductionVariable,
}

impl Generator {
    pub(super) fn size(&mut self) -> &'static str {
        self.pick(&["n", "m"])
    }

    pub(super) fn some_induction(&mut self) -> Option<InductionVariable> {
        (!self.inductions.is_empty()).then(|| self.pick(&self.inductions.clone()))
    }

    fn bounds(&mut self, name: String, size: &str) -> Bounds {
        let least = self.pick(&[0, 0, 0, 0, 1, 1, 2]);
        let (mut first, mut end) = (least.to_string(), size.to_string());
        let mut induction = InductionVariable { name, least, most: Some(size.to_string()) };
        let outer = self.some_induction().filter(|_| self.chance(0.15) || self.wild(0.3));
        let is_signed = matches!(self.size_type, "int" | "long");
        match (outer.map(|outer| outer.name), self.random.u8(..12)) {
            (Some(outer), ..4) => (end, induction.most) = (outer.clone(), Some(outer)),
            (Some(outer), 4..6) => (end, induction.most) = (format!("{outer} + 1"), Some(outer)),
            (Some(outer), 6..8) => (first, induction.least) = (format!("{outer} + 1"), 1),
            (Some(outer), 8) => (first, induction.least) = (outer, 0),
            (Some(outer), 9) => end = format!("MIN({size}, {outer} + {})", self.random.u8(1..6)),
            (Some(outer), 10) => {
                (first, induction.least) = (format!("MAX(0, (int){outer} - 3)"), 0)
            }
            (Some(outer), _) => (first, induction.least) = (format!("{outer} / 2"), 0),
            (None, 0) if is_signed => end = format!("{size} - {}", self.random.u8(1..3)),
            (None, 1) if self.chance(0.5) => {
                (end, induction.most) = (self.random.u8(2..6).to_string(), None)
            }
            (None, 2) if self.wild(1.0) => {
                end = self.pick(&["MIN(n, m)".into(), format!("{size} / 2")])
            }
            (None, 3) if self.wild(1.0) => end = self.loaded_size(size),
            _ => {}
        }
        Bounds { first, end, induction }
    }

    /// A size that is read from memory in every round.
    fn loaded_size(&mut self, size: &str) -> String {
        let name = self.fresh_name("limits");
        self.prologue
            .push(Node::statement(format!("static int {name}[2];\n{name}[1] = {size};"), []));
        format!("{name}[1]")
    }

    /// A loop up to about `size`, around what `body` makes.
    pub(super) fn loop_over(
        &mut self,
        size: &str,
        body: impl FnOnce(&mut Self) -> Vec<Node>,
    ) -> Node {
        let name = ["i", "j", "k", "l", "p", "q"][self.inductions.len()].to_string();
        let escapes = self.chance(0.05) || self.wild(0.15);
        let name = if escapes { self.fresh_name(&name) } else { name };
        let ty = match self.wild(0.25) {
            true => self.pick(&["int", "long", "unsigned", "size_t", "short", "uint8_t"]),
            false => self.size_type,
        };
        let Bounds { mut first, mut end, mut induction } = self.bounds(name.clone(), size);
        // A size below zero would be huge to an unsigned induction variable.
        let ty = if end.contains(" - ") { self.size_type } else { ty };
        if !matches!(ty, "short" | "uint8_t") && self.wild(0.15) {
            // The induction variable itself is negative, or near the end of its type.
            let offset = match ty {
                "int" | "long" => self.pick(&["-5", "-40", "2147483400"]),
                _ => self.pick(&["7", "4294967100"]),
            };
            (first, end) =
                (format!("{offset} + ({ty})({first})"), format!("{offset} + ({ty})({end})"));
            induction.name = format!("({name} - {offset})");
        }
        if escapes {
            self.prologue.push(Node::statement(format!("{ty} {name} = 77;"), []));
            self.epilogue.push(Node::statement(format!("keep({name});"), []));
        }
        let declared = if escapes { name.clone() } else { format!("{ty} {name}") };
        let template = self.loop_form(
            &name,
            &declared,
            [&first, &end],
            matches!(ty, "int" | "long" | "short"),
        );
        let template = if template.starts_with("for") {
            self.pragmas(escapes.then_some(&name)) + &template
        } else {
            template
        };
        let outer = self.locals.len();
        self.inductions.push(induction);
        self.deepest = self.deepest.max(self.inductions.len());
        let could_continue = std::mem::replace(&mut self.may_continue, !template.contains("while"));
        let body = body(self);
        self.may_continue = could_continue;
        self.inductions.pop();
        self.locals.truncate(outer);
        Node::statement(template, [Node::sequence(body)])
    }

    /// gcc ignores these, and we must refuse any that would change the result. On threads, private
    /// variables keep their values, so whatever is read later is `lastprivate`.
    fn pragmas(&mut self, last: Option<&str>) -> String {
        const PRAGMAS: &[&str] = &[
            "tile sizes(4)",
            "tile sizes(3, 8)",
            "stripe sizes(4)",
            "interchange",
            "reverse",
            "unroll partial(3)",
            "simd",
            "simd",
            "parallel for",
        ];
        let last = last.map(|name| format!(" lastprivate({name})")).unwrap_or_default();
        if self.has_pragmas && !self.scalars.is_empty() && self.chance(0.3) {
            let name = self.pick(&self.scalars.clone()).name;
            let clause =
                self.pick(&["reduction(+: ", "reduction(+: ", "reduction(max: ", "lastprivate("]);
            return format!("_Pragma(\"omp parallel for {clause}{name}){last}\")\n");
        }
        let count = if self.has_pragmas { self.pick(&[0, 0, 0, 1, 1, 2]) } else { 0 };
        let pragma = |_| match self.pick(PRAGMAS) {
            "parallel for" => format!("_Pragma(\"omp parallel for{last}\")\n"),
            directive => format!("_Pragma(\"omp {directive}\")\n"),
        };
        (0..count).map(pragma).collect()
    }

    fn loop_form(
        &mut self,
        name: &str,
        declared: &str,
        [first, end]: [&str; 2],
        is_signed: bool,
    ) -> String {
        let step = if self.wild(0.2) || self.chance(0.04) { self.random.u8(2..5) } else { 1 };
        let advance = if step == 1 { format!("{name}++") } else { format!("{name} += {step}") };
        let form = if self.chance(0.12) || self.wild(0.3) { self.random.u8(..8) } else { u8::MAX };
        match form {
            0..3 if is_signed => {
                format!(
                    "for ({declared} = (long)({end}) - 1; {name} >= (long)({first}); {name} -= {step}) {{$}}"
                )
            }
            0..3 => format!("for ({declared} = {end}; {name}-- > {first};) {{$}}"),
            3 => format!("for ({declared} = {first}; {name} + 1 <= {end}; {advance}) {{$}}"),
            4 => format!(
                "if ({first} <= {end})\nfor ({declared} = {first}; {name} != {end}; ++{name}) {{$}}"
            ),
            5 => format!(
                "{{\n{declared} = {first};\nwhile ({name} < {end}) {{{{$}}{advance}; }}\n}}"
            ),
            6 => format!(
                "if ({first} < {end}) {{\n{declared} = {first};\ndo {{$}} while (({advance}, {name} < {end}));\n}}"
            ),
            _ => format!("for ({declared} = {first}; {name} < {end}; {advance}) {{$}}"),
        }
    }

    /// A condition on induction variables and sizes. With unsigned ones, its differences wrap
    /// around.
    pub(super) fn affine_condition(&mut self) -> Node {
        let [a, b] =
            [(); 2].map(|()| self.some_induction().map_or("n".into(), |induction| induction.name));
        let (size, number) = (self.size(), self.random.u8(..5));
        let relation = self.pick(&["<", "<=", ">", ">=", "==", "!="]);
        Node::text(match self.random.u8(..9) {
            0 | 1 => format!("{a} {relation} {number}"),
            2 => format!("{a} {relation} {b} + {}", number / 2),
            3 => format!("{a} + {b} {relation} {size}"),
            4 => format!("{a} - {number} {relation} {size} - {b}"),
            5 => format!("({a} - {number}) % {} == {}", self.random.u8(2..5), number % 2),
            6 => format!("{a} == {size} - 1"),
            7 => format!("n {relation} m"),
            _ => {
                let template = self.pick(&["($ && $)", "($ || $)", "(!($) && $)"]);
                return Node::expression(
                    template,
                    [self.affine_condition(), self.affine_condition()],
                );
            }
        })
    }
}
