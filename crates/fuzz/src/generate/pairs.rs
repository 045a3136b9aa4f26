//! Sums over all pairs of points, whose terms hold a division or a root.

use super::Generator;
use super::access::element;
use super::values::converted;
use crate::kernel::{Array, Scalar};
use crate::tree::Node;

impl Generator {
    pub(super) fn pair_sums(&mut self) -> Vec<Node> {
        let [points, forces] = [(); 2].map(|()| self.new_array(1));
        let ty = if forces.element.is_float() { forces.element } else { Scalar::F64 };
        let energy = self.new_scalar();
        let nest = self.nest(2, |generator| {
            let names = [0, 1].map(|depth| generator.inductions[depth].name.clone());
            let at = |array, side: usize| element(array, vec![Node::text(&names[side])]);
            let ends = [0, 1].map(|side| converted(at(&points, side), points.element, ty));
            if generator.chance(0.4) {
                return generator.over_coordinates(ty, &points, &forces, &names);
            }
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

    /// A body with small loops, in which neighbouring elements stand for coordinates.
    fn over_coordinates(
        &mut self,
        ty: Scalar,
        points: &Array,
        forces: &Array,
        names: &[String; 2],
    ) -> Vec<Node> {
        let at =
            |array, side: usize| element(array, vec![Node::text(format!("{} + c", names[side]))]);
        let ends = [0, 1].map(|side| converted(at(points, side), points.element, ty));
        let [first, second] = [(); 2]
            .map(|()| self.pick(&["for (int c = 0; c < 3; c++)", "for (int c = 2; c >= 0; c--)"]));
        let term = converted(Node::text("(gap[c] / square + c * pull)"), ty, forces.element);
        let target = at(forces, self.random.usize(..2));
        let update = Node::sequence(vec![self.store(target, forces.element, term, true)]);
        vec![
            Node::statement(format!("{} gap[3], square = $;", ty.c_name()), [Node::text("1")]),
            Node::statement(
                format!("{first} {{ gap[c] = $ - $; square += gap[c] * gap[c]; }}"),
                ends,
            ),
            Node::statement(format!("{} pull = $;", ty.c_name()), [Node::text("sqrt(square)")]),
            Node::statement(format!("{second} {{$}}"), [update]),
        ]
    }
}
