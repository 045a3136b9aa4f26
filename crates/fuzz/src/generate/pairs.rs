//! Sums over all pairs of points, whose terms hold a division or a root.

use super::Generator;
use super::access::element;
use super::values::converted;
use crate::kernel::Scalar;
use crate::tree::Node;

impl Generator {
    pub(super) fn pair_sums(&mut self) -> Vec<Node> {
        let [points, forces] = [(); 2].map(|()| self.new_array(1));
        let ty = if forces.element.is_float() { forces.element } else { Scalar::F64 };
        let energy = self.new_scalar();
        let nest = self.nest(2, |generator| {
            let names = [0, 1].map(|depth| generator.counters[depth].name.clone());
            let at = |array, side: usize| element(array, vec![Node::text(&names[side])]);
            let ends = [0, 1].map(|side| converted(at(&points, side), points.element, ty));
            let pull = generator.pick(&["gap / (1 + gap * gap)", "sqrt(fabs(gap))", "gap / 3"]);
            let mut body = vec![
                Node::statement(format!("{} gap = $ - $;", ty.c_name()), ends),
                Node::statement(format!("{} pull = $;", ty.c_name()), [Node::text(pull)]),
            ];
            for _ in 0..generator.random.u8(1..4) {
                let (target, own) = match generator.random.usize(..3) {
                    2 => (Node::text(&energy.name), energy.ty),
                    side => (at(&forces, side), forces.element),
                };
                let term = Node::expression("(pull * $)", [generator.value(ty, 0)]);
                body.push(generator.store(target, own, converted(term, ty, own), true));
            }
            body
        });
        vec![nest]
    }
}
