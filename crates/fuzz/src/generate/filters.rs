//! Short sums over a window, with each of the usual treatments of an image's edge.

use super::Generator;
use super::access::{element, matrix_element};
use super::values::converted;
use crate::kernel::Scalar;
use crate::tree::Node;

#[derive(Clone, Copy)]
enum Edge {
    /// The array has a margin.
    Padded,
    Skipped,
    Zero,
    Clamped,
    Wrapped,
}

impl Generator {
    pub(super) fn filter(&mut self) -> Vec<Node> {
        use Edge::*;
        let rank = self.pick(&[1, 2, 2]);
        let [from, weights, to] = [rank, 1, rank].map(|rank| self.new_array(rank));
        let (ty, edge) =
            (to.element, self.pick(&[Padded, Padded, Skipped, Zero, Clamped, Wrapped]));
        let nest = self.nest(rank as usize, |generator| {
            let (mut headers, mut subscripts, mut inside) = (String::new(), Vec::new(), Vec::new());
            for (induction, offset) in generator.inductions.clone().iter().zip(["a", "b"]) {
                let (name, size) = (&induction.name, generator.size());
                let [before, after] = [(); 2].map(|()| generator.pick(&[0, 1, 1, 2]));
                headers +=
                    &format!("for (int {offset} = -{before}; {offset} <= {after}; {offset}++)\n");
                let place = format!("((int){name} + {offset})");
                inside.push(format!("{place} >= 0 && {place} < (int){size}"));
                subscripts.push(Node::text(match (edge, induction.most.as_deref()) {
                    (Wrapped, Some(size @ ("n" | "m"))) => {
                        format!("({place} + (int){size} + {}) % (int){size}", before.max(1) - 1)
                    }
                    (Clamped, _) => format!("MAX(0, MIN({place}, (int){size} - 1))"),
                    (Skipped | Zero, _) => place,
                    _ => format!("{place} + {before}"),
                }));
            }
            generator.deepest += rank as usize;
            let pixel = converted(element(&from, subscripts), from.element, ty);
            let weight =
                converted(element(&weights, vec![Node::text("a + 2")]), weights.element, ty);
            let mut term = product(ty, [pixel, weight]);
            match edge {
                Skipped => headers += &format!("if ({})\n", inside.join(" && ")),
                Zero => {
                    term = Node::expression(format!("({} ? $ : 0)", inside.join(" && ")), [term])
                }
                _ => {}
            }
            let inductions =
                generator.inductions.iter().map(|induction| Node::text(&induction.name));
            let element = element(&to, inductions.collect());
            let update = Node::sequence(vec![generator.store(Node::text("sum"), ty, term, true)]);
            let finish = generator.pick(&["sum", "sum / 9", "MAX(sum, 0)"]);
            vec![
                Node::statement(format!("{} sum = $;", ty.c_name()), [generator.value(ty, 0)]),
                Node::statement(headers + "{$}", [update]),
                Node::statement(format!("{element} = $;"), [Node::text(finish)]),
            ]
        });
        vec![nest]
    }

    /// Writes interleaved channels from other channels, or from an image of half or twice the size.
    pub(super) fn resampling(&mut self) -> Vec<Node> {
        let to = self.new_array(1);
        let from = if self.chance(0.25) { to.clone() } else { self.new_array(1) };
        let count = self.random.u32(1..=4);
        let mut channels: Vec<u32> = (0..count).collect();
        self.random.shuffle(&mut channels);
        if self.chance(0.2) {
            channels[0] = self.random.u32(..=count);
        }
        let form = self.pick(&["own", "own", "i + ?", "2 * i + ?", "(i + ?) / 2"]);
        let store = |channel: u32| {
            let terms = [(); 2].map(|()| {
                let subscript = match form {
                    "own" => format!("{count} * i + {}", self.random.u32(..count)),
                    _ => form.replace('?', &self.random.u32(..4).to_string()),
                };
                converted(element(&from, vec![Node::text(subscript)]), from.element, to.element)
            });
            let element = element(&to, vec![Node::text(format!("{count} * i + {channel}"))]);
            Node::statement(format!("{element} = $;"), [Node::expression("($ - $) / 2", terms)])
        };
        let stores = Node::sequence(channels.into_iter().map(store).collect());
        let first = self.random.u8(..2);
        vec![Node::statement(format!("for (int i = {first}; i < (int)n / 2; i++) {{$}}"), [stores])]
    }

    /// Adds each input to a window of outputs.
    pub(super) fn spreading_filter(&mut self) -> Vec<Node> {
        let [from, weights, to] = [(); 3].map(|()| self.new_array(2));
        let ty = to.element;
        let nest = self.nest(2, |generator| {
            let [y, x] = [0, 1].map(|depth| generator.inductions[depth].name.clone());
            let element = |array, row: &str, column: &str| matrix_element(array, [row, column]);
            let headers = ["a", "b"].map(|offset| {
                let end = generator.pick(&["2", "3", "5", "(int)(m % 5)"]);
                format!("for (int {offset} = 0; {offset} < {end}; {offset}++)\n")
            });
            generator.deepest += 2;
            let pixel = converted(element(&from, &y, &x), from.element, ty);
            let weight = converted(element(&weights, "a", "b"), weights.element, ty);
            let target = element(&to, &format!("{y} + a"), &format!("{x} + b"));
            let update = generator.store(target, ty, product(ty, [pixel, weight]), true);
            vec![Node::statement(headers.concat() + "{$}", [Node::sequence(vec![update])])]
        });
        vec![nest]
    }
}

pub(super) fn product(ty: Scalar, factors: [Node; 2]) -> Node {
    Node::expression(if ty.is_float() { "$ * $" } else { "(char)$ * (char)$" }, factors)
}
