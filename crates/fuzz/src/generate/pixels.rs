//! Bodies that loop over a few channels or neighbors, and nests that are cut into blocks by hand.

use super::Generator;
use super::access::matrix_element;
use super::filters::product;
use super::values::converted;
use crate::kernel::Array;
use crate::tree::Node;

impl Generator {
    /// Fills a small vector for each pixel, sums it up, and writes channels from both.
    pub(super) fn small_vectors(&mut self) -> Vec<Node> {
        let to = self.new_array(2);
        let from = if self.chance(0.2) { to.clone() } else { self.new_array(2) };
        let (ty, count) = (to.element, self.pick(&[2, 3, 3, 4, 4, 5, 9]));
        let (name, pixel) = (ty.c_name(), self.pick(&[1, count, count, count + 1]));
        let element = |array: &Array, channel: &str| {
            matrix_element(array, ["i", &format!("{pixel} * j + {channel}")])
        };
        let read = |channel: &str| converted(element(&from, channel), from.element, ty);
        let mut each = |induction: &str, most: i32| match self.random.u8(..6) {
            0 => format!("for (int {induction} = {most} - 1; {induction} >= 0; {induction}--)"),
            1 => format!("for (int {induction} = 0; {induction} < {most} - 1; {induction}++)"),
            _ => format!("for (int {induction} = 0; {induction} < {most}; {induction}++)"),
        };
        let [summing, writing, mixing] =
            [each("c", count), each("c", pixel.min(count)), each("d", count)];
        let weights = (0..count).map(|_| self.pick(&["0", "1", "2", "-1", "3"]));
        let weights = weights.collect::<Vec<_>>().join(", ");
        let storage = self.pick(&["", "const ", "static const "]);
        let weighted =
            |value: Node, at: &str| product(ty, [value, Node::text(format!("weight[{at}]"))]);
        let result = match self.random.u8(..3) {
            0 => vec![Node::statement(
                format!("{} = $;", element(&to, "c")),
                [Node::text("(own[c] - sum) / 2")],
            )],
            1 => vec![self.store(element(&to, "c"), ty, weighted(read("0"), "c"), true)],
            _ => vec![
                Node::statement(format!("{name} mixed = $;"), [Node::text("sum")]),
                Node::statement(format!("{mixing} mixed += $;"), [weighted(read("d"), "d")]),
                Node::statement(format!("{} = $;", element(&to, "c")), [Node::text("mixed / 8")]),
            ],
        };
        let body = vec![
            Node::statement(format!("{name} own[{count}], sum = $;"), [Node::text("0")]),
            Node::statement(format!("for (int c = 0; c < {count}; c++) own[c] = $;"), [read("c")]),
            Node::statement(format!("{summing} sum += $;"), [weighted(Node::text("own[c]"), "c")]),
            Node::statement(format!("{writing} {{$}}"), [Node::sequence(result)]),
        ];
        self.deepest = 3;
        let template = format!(
            "{storage}{name} weight[] = {{{weights}}};\nfor (int i = 0; i < (int)n; i++)\n\
             for (int j = 0; j < ((int)m - {count}) / {pixel}; j++) {{$}}"
        );
        vec![Node::statement(template, [Node::sequence(body)])]
    }

    /// Multiplies each block of an image by a small matrix.
    pub(super) fn blocks(&mut self) -> Vec<Node> {
        let [from, weights, to] = [(); 3].map(|()| self.new_array(2));
        let (ty, side) = (to.element, self.pick(&[2, 3, 4, 8]));
        let [pixel, weight] =
            self.pick(&[[["y + k", "x + j"], ["i", "k"]], [["y + i", "x + k"], ["j", "k"]]]);
        let factors = [(&from, pixel), (&weights, weight)]
            .map(|(array, at)| converted(matrix_element(array, at), array.element, ty));
        let update =
            self.store(matrix_element(&to, ["y + i", "x + j"]), ty, product(ty, factors), true);
        let first = self.random.u8(..2);
        let outer = [("y", "n"), ("x", "m")].map(|(name, size)| {
            format!(
                "for (int {name} = {first}; {name} <= (int){size} - {side}; {name} += {side})\n"
            )
        });
        let inner = ["i", "j", "k"]
            .map(|name| format!("for (int {name} = 0; {name} < {side}; {name}++)\n"));
        self.deepest = 3;
        vec![Node::statement(
            outer.concat() + &inner.concat() + "{$}",
            [Node::sequence(vec![update])],
        )]
    }

    /// A product or a sweep, some of whose loops are tiled or unrolled by hand.
    pub(super) fn tiled_by_hand(&mut self) -> Vec<Node> {
        let [left, right, to] = [(); 3].map(|()| self.new_array(2));
        let read =
            |array: &Array, at| converted(matrix_element(array, at), array.element, to.element);
        let (first, is_product) = (if self.chance(0.3) { &to } else { &left }, self.chance(0.7));
        let factors = match is_product {
            true => [read(first, ["i", "k"]), read(&right, ["k", "j"])],
            false => [read(first, ["i + 1", "j"]), read(first, ["i", "j + 1"])],
        };
        let element = matrix_element(&to, ["i", "j"]);
        let update = self.store(element, to.element, product(to.element, factors), true);
        let mut names = if is_product { vec!["i", "j", "k"] } else { vec!["i", "j"] };
        self.random.shuffle(&mut names);
        let (mut tiles, mut points) = (String::new(), String::new());
        for name in names {
            let (size, side) =
                (format!("(int){}", self.pick(&["n", "m"])), self.pick(&[8, 12, 16]));
            let (step, tile) = (self.pick(&[1, 1, 1, 2, 3]), name.to_uppercase());
            let (start, end) = match self.random.u8(..4) {
                0 => {
                    tiles += &format!("for (int {tile} = 0; {tile} < {size}; {tile} += {side})\n");
                    (tile.clone(), format!("MIN({tile} + {side}, {size})"))
                }
                1 => {
                    tiles += &format!("for (int {tile} = 0; {tile} < {size} / {side}; {tile}++)\n");
                    (format!("{side} * {tile}"), format!("{side} * {tile} + {side}"))
                }
                _ => ("0".into(), size),
            };
            points += &format!("for (int {name} = {start}; {name} < {end}; {name} += {step})\n");
        }
        self.deepest = 3;
        vec![Node::statement(tiles + &points + "{$}", [Node::sequence(vec![update])])]
    }
}
