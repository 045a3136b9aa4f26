//! Each function as a tree of regions.

use scoplab_ir::{FunctionId, Span, Statement, StatementKind};

use crate::Session;
use crate::report::{Region, RegionKind};

/// A region, before it is known which SCoP holds it.
struct Part {
    kind: RegionKind,
    label: String,
    span: Span,
    children: Vec<Part>,
}

impl Session {
    /// One for each function that the user wrote.
    pub fn regions(&self) -> Vec<Region> {
        let functions = self.program().functions.iter().filter_map(|(id, function)| {
            let body = function
                .body
                .as_ref()
                .filter(|_| !self.sources().files[function.span.file].built_in)?;
            let span = body.statements.iter().fold(function.span, |all, it| all.to(it.span));
            let children = self.parts(&body.statements);
            let whole =
                Part { kind: RegionKind::Function, label: function.name.clone(), span, children };
            Some(self.region(id, whole, None))
        });
        functions.collect()
    }

    fn parts(&self, block: &[Statement]) -> Vec<Part> {
        let mut parts: Vec<Part> = Vec::new();
        for Statement { kind, span } in block {
            let part = |kind, label, children| Part { kind, label, span: *span, children };
            let arm = |label: &str, block: &[Statement]| {
                let span = block.iter().map(|statement| statement.span).reduce(Span::to)?;
                Some(Part { span, ..part(RegionKind::Statements, label.into(), self.parts(block)) })
            };
            match kind {
                StatementKind::Declare(_) | StatementKind::Pragma(_) => {}
                StatementKind::Block(_, block) => parts.extend(self.parts(block)),
                StatementKind::Loop(source_loop) => {
                    // The initialization of a `for` loop comes before it, but is shown in its header.
                    while parts.pop_if(|last| source_loop.header.contains(last.span)).is_some() {}
                    let body = self.parts(&source_loop.body);
                    parts.push(part(RegionKind::Loop, self.excerpt(source_loop.header), body));
                }
                StatementKind::If(condition, then, otherwise) => {
                    let arms = [arm("then", then), arm("else", otherwise)].into_iter().flatten();
                    let label = format!("if ({})", self.excerpt(condition.span));
                    parts.push(part(RegionKind::Branch, label, arms.collect()));
                }
                StatementKind::Switch(switch) => {
                    let arms = switch.arms.iter().filter_map(|it| match it.values.first() {
                        Some(value) => arm(&format!("case {value}"), &it.body),
                        None => arm("default", &it.body),
                    });
                    let label = format!("switch ({})", self.excerpt(switch.value.span));
                    parts.push(part(RegionKind::Branch, label, arms.collect()));
                }
                _ if parts.last().is_some_and(|last| last.span.contains(*span)) => {}
                _ => {
                    while parts
                        .pop_if(|last| last.children.is_empty() && span.contains(last.span))
                        .is_some()
                    {}
                    parts.push(part(RegionKind::Statements, self.excerpt(*span), Vec::new()));
                }
            }
        }
        parts
    }

    fn excerpt(&self, span: Span) -> String {
        scoplab_scop::excerpt(self.sources(), span)
    }

    fn region(&self, function: FunctionId, part: Part, scop: Option<usize>) -> Region {
        let detection = self.detection();
        let reasons = detection.rejections.iter().filter(|rejection| {
            let holds = |part: &Part| part.span.contains(rejection.span);
            holds(&part) && !part.children.iter().any(holds)
        });
        let reasons = reasons.map(|rejection| rejection.message.clone()).collect();
        // The outermost SCoP that holds a child, among those inside this region's own.
        let opens = |child: &Part| {
            let mut inner = detection.scops.iter().enumerate().skip(scop.map_or(0, |it| it + 1));
            let found =
                inner.find(|(_, it)| it.function == function && it.span.contains(child.span));
            found.map(|(index, _)| index)
        };
        let mut children: Vec<Region> = Vec::new();
        for child in part.children {
            let Some(index) = opens(&child) else {
                children.push(self.region(function, child, scop));
                continue;
            };
            let child = self.region(function, child, Some(index));
            match children.last_mut().filter(|last| last.scop == child.scop) {
                Some(last) => last.children.push(child),
                None => children.push(Region {
                    kind: RegionKind::Scop,
                    label: format!("SCoP {}", index + 1),
                    range: self.range(detection.scops[index].span),
                    scop: child.scop,
                    reasons: Vec::new(),
                    children: vec![child],
                }),
            }
        }
        let (range, scop) = (self.range(part.span), scop.map(|index| index as u32));
        Region { kind: part.kind, label: part.label, range, scop, reasons, children }
    }
}
