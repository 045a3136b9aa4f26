//! Reuses the result of `strlen` while nothing may have changed the text, as in the condition of
//! `for (i = 0; i < strlen(s); i++)`.

use rustc_hash::FxHashMap;
use scoplab_ir::{Linkage, Program};

use crate::low::*;
use crate::rewrite::substitute;

pub(super) fn reuse_lengths(body: &mut Body, program: &Program) {
    let mut reuse = Reuse { program, replacements: FxHashMap::default() };
    if body.region.any_node(&|node| reuse.measured(node).is_some()) {
        reuse.region(&mut body.region, Vec::new());
        substitute(body, &reuse.replacements);
    }
}

struct Reuse<'a> {
    program: &'a Program,
    replacements: FxHashMap<Value, Value>,
}

impl Reuse<'_> {
    /// The text and the length, if it is a call of `strlen`.
    fn measured(&self, node: &Node) -> Option<(Value, Value)> {
        let NodeKind::Call(call) = &node.kind else { return None };
        let Callee::Direct(id) = call.callee else { return None };
        let function = &self.program.functions[id];
        match (&call.arguments[..], &call.results[..]) {
            (&[text], &[length]) if function.linkage == Linkage::Library => {
                (function.name == "strlen").then_some((text, length))
            }
            _ => None,
        }
    }

    fn may_change_text(&self, node: &Node) -> bool {
        match &node.kind {
            NodeKind::Store(access, _) => access.origin.may_overlap(Origin::default()),
            _ => node.is_opaque() && self.measured(node).is_none(),
        }
    }

    fn region(&mut self, region: &mut Region, mut known: Vec<(Value, Value)>) {
        region.nodes.retain_mut(|node| {
            if let Some((text, length)) = self.measured(node) {
                let earlier = known.iter().find(|it| it.0 == text).map(|it| it.1);
                self.replacements.extend(earlier.map(|earlier| (length, earlier)));
                known.push((text, length));
                return earlier.is_none();
            }
            let changes = |node: &Node| self.may_change_text(node);
            if !known.is_empty()
                && (changes(node) || node.regions().any(|it| it.any_node(&changes)))
            {
                known.clear();
            }
            node.regions_mut().for_each(|inner| self.region(inner, known.clone()));
            true
        });
    }
}
