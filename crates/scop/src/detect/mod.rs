//! Finds the maximal SCoPs of a program.
//!
//! A region starts at the first statement of a block that a SCoP can hold, and grows over its
//! neighbours for as long as the model does not suffer. Detection descends into each statement
//! that fits no region, and into the opaque statements of those that do.

mod growth;

use std::collections::BTreeMap;
use std::ops::Range;

use scoplab_ir::{Block, FunctionId, Label, LoopForm, Program, Span, Statement, StatementKind};
use scoplab_polyhedral::model::LoopId;

use self::growth::Growth;
use crate::build::escaping_jumps;
use crate::function::syntax::{
    any_statement, as_loop, child_blocks, extent_variables, for_each_statement, has_loop,
};
use crate::function::{Analyzed, Inliner, is_skipped};
use crate::screen::obstructions;
use crate::{Options, Rejection, RejectionKind, Scop, Selection};

#[derive(Clone, Debug, Default)]
pub struct Detection {
    /// In source order. A SCoP may lie inside an opaque statement of an earlier one, or inside an
    /// earlier one that has an obstacle or a write to an unknown element.
    pub scops: Vec<Scop>,
    /// Every loop that the user wrote, in source order.
    pub loops: Vec<SourceLoop>,
    /// Each construct that keeps a loop out of a SCoP, once.
    pub rejections: Vec<Rejection>,
}

#[derive(Clone, Debug)]
pub struct SourceLoop {
    pub function: FunctionId,
    pub header: Span,
    pub span: Span,
    /// The innermost SCoP that models it, as a position in [`Detection::scops`].
    pub modelled: Option<(usize, LoopId)>,
    /// Otherwise why not, as positions in [`Detection::rejections`].
    pub causes: Vec<usize>,
}

pub fn detect(program: &Program, options: &Options, selection: Selection) -> Detection {
    let mut detection = Detection::default();
    let mut inliner = Inliner::new(program, options);
    for (id, function) in program.functions.iter() {
        let Some(source) = &function.body else { continue };
        let mut positions = BTreeMap::new();
        for statement in &source.statements {
            for_each_statement(statement, &mut |inner| {
                if let Some(found) = as_loop(inner).filter(|found| found.form != LoopForm::Dispatch)
                {
                    positions.insert(found.label, detection.loops.len());
                    let (header, span) = (found.header, inner.span);
                    detection.loops.push(SourceLoop {
                        function: id,
                        header,
                        span,
                        modelled: None,
                        causes: Vec::new(),
                    });
                }
            });
        }
        let is_selected = (selection.function)(function) && !is_skipped(source);
        let calls = |statement: &Statement| {
            any_statement(statement, &|s| matches!(s.kind, StatementKind::Call(_)))
        };
        if is_selected && source.statements.iter().any(|top| has_loop(top) || calls(top)) {
            let body = inliner.prepare(id, source);
            let function = Analyzed::new(program, options, id, &body);
            let mut detector = Detector {
                function: &function,
                selection,
                positions: &positions,
                detection: &mut detection,
                path: Vec::new(),
                is_in_flawed: false,
            };
            detector.block(&source.statements, &body.statements);
        }
        for &position in positions.values() {
            let SourceLoop { header, modelled, causes, .. } = &detection.loops[position];
            if modelled.is_none() && causes.is_empty() {
                let rejection =
                    Rejection::new(RejectionKind::Skipped, *header, "this loop is not selected");
                detection.reject(position, rejection);
            }
        }
    }
    detection
}

impl Detection {
    fn reject(&mut self, source_loop: usize, rejection: Rejection) {
        let same = |known: &Rejection| known.span == rejection.span && known.kind == rejection.kind;
        let position = self.rejections.iter().rposition(same).unwrap_or_else(|| {
            self.rejections.push(rejection);
            self.rejections.len() - 1
        });
        if !self.loops[source_loop].causes.contains(&position) {
            self.loops[source_loop].causes.push(position);
        }
    }
}

struct Detector<'d, 'a> {
    function: &'a Analyzed<'a>,
    selection: Selection<'d>,
    /// Of each loop of the source among the detection's.
    positions: &'d BTreeMap<Label, usize>,
    detection: &'d mut Detection,
    path: Vec<(usize, usize)>,
    /// Inside a SCoP with a flaw, only SCoPs without one are of interest.
    is_in_flawed: bool,
}

impl<'a> Detector<'_, 'a> {
    /// `prepared` has a statement in the place of each one of `source`.
    fn block(&mut self, source: &Block, prepared: &'a Block) {
        let mut start = 0;
        for end in 0..=prepared.len() {
            let causes =
                prepared.get(end).map_or(Some(Vec::new()), |statement| self.keeps_out(statement));
            let Some(causes) = causes else { continue };
            self.candidates(source, prepared, start..end);
            if end < prepared.len() {
                self.descend(source, prepared, end, causes);
            }
            start = end + 1;
        }
    }

    /// If its form alone ends a region, the reasons that concern a loop.
    fn keeps_out(&self, statement: &Statement) -> Option<Vec<Rejection>> {
        let Analyzed { program, options, body, .. } = self.function;
        let causes = obstructions(program, options, statement);
        let ends_region = match statement.kind {
            // The types of arrays need their extents in memory from here on.
            StatementKind::Assign(ref place, _) => {
                place.as_variable().is_some_and(|id| self.function.facts[id].is_extent)
            }
            StatementKind::Declare(variable) => {
                !extent_variables(&body.variables[variable].ty).is_empty()
            }
            _ => {
                !has_loop(statement) && !escaping_jumps(std::slice::from_ref(statement)).is_empty()
            }
        };
        (ends_region || !causes.is_empty()).then_some(causes)
    }

    fn candidates(&mut self, source: &Block, prepared: &'a Block, mut range: Range<usize>) {
        for position in range.clone() {
            let Some(joins) = self.selection.joins else { break };
            let fit = joins(&source[position], self.path.len());
            if fit != Ok(true) {
                self.regions(source, prepared, range.start..position);
                range.start = position + usize::from(fit.is_err());
            }
            if let Err(why) = fit {
                let cause = Rejection::new(RejectionKind::Skipped, source[position].span, why);
                self.descend(source, prepared, position, vec![cause]);
            }
        }
        self.regions(source, prepared, range);
    }

    fn regions(&mut self, source: &Block, prepared: &'a Block, mut range: Range<usize>) {
        while prepared[range.clone()].iter().any(has_loop) {
            range.start = match self.grow(prepared, range.clone()) {
                Growth::Region(scop, labels) => self.accept(*scop, &labels, source, prepared),
                Growth::Restart(position) => position,
                Growth::Rejected(rejection) => {
                    self.descend(source, prepared, range.start, vec![rejection]);
                    range.start + 1
                }
            };
        }
    }

    /// Returns the position after the SCoP.
    fn accept(
        &mut self,
        scop: Scop,
        labels: &[Label],
        source: &Block,
        prepared: &'a Block,
    ) -> usize {
        let (statements, is_flawed) = (scop.site.statements.clone(), self.flaw(&scop).is_some());
        let index = self.detection.scops.len();
        let is_selected = (self.selection.region)(scop.span);
        if is_selected {
            for (id, label) in labels.iter().enumerate() {
                if let Some(&position) = self.positions.get(label) {
                    self.detection.loops[position].modelled = Some((index, LoopId(id)));
                }
            }
            self.detection.scops.push(scop);
        }
        let was_in_flawed = std::mem::replace(&mut self.is_in_flawed, is_flawed);
        for position in statements.clone() {
            match is_flawed {
                true => self.descend(source, prepared, position, Vec::new()),
                false => self.search_opaque(source, prepared, position, labels),
            }
        }
        self.is_in_flawed = was_in_flawed;
        if is_selected {
            // The loop through one sparse row has a SCoP of its own, but little to gain from it.
            let (outer, inner) = (&self.detection.scops[index], &self.detection.scops[index + 1..]);
            let is_row = |it: &Scop| {
                it.max_depth == 1
                    && it
                        .loops
                        .iter()
                        .all(|own| outer.loops.iter().all(|other| other.header != own.header))
            };
            self.detection.scops[index].holds_scop =
                !inner.iter().all(|it| is_row(it) && outer.has_sparse_rows());
        }
        statements.end
    }

    /// Looks for SCoPs among the loops in a statement that are not among the modelled ones.
    fn search_opaque(
        &mut self,
        source: &Block,
        prepared: &'a Block,
        position: usize,
        modelled: &[Label],
    ) {
        let is_hidden = |statement: &Statement| {
            as_loop(statement).is_some_and(|found| !modelled.contains(&found.label))
        };
        let is_shown =
            |statement: &Statement| as_loop(statement).is_some() && !is_hidden(statement);
        if !any_statement(&source[position], &is_hidden) {
            return;
        }
        if !any_statement(&source[position], &is_shown) {
            return self.candidates(source, prepared, position..position + 1);
        }
        self.each_block(source, prepared, position, |this, source, prepared| {
            (0..source.len())
                .for_each(|inner| this.search_opaque(source, prepared, inner, modelled));
        });
    }

    fn descend(
        &mut self,
        source: &Block,
        prepared: &'a Block,
        position: usize,
        causes: Vec<Rejection>,
    ) {
        // A `for` is then tried only together with its initialization.
        let whole = match &source[position].kind {
            StatementKind::Block(None, parts) if self.selection.joins.is_some() => {
                parts.last().filter(|last| last.span == source[position].span)
            }
            _ => None,
        };
        if let Some(&at) = as_loop(whole.unwrap_or(&source[position]))
            .and_then(|found| self.positions.get(&found.label))
            && self.detection.loops[at].modelled.is_none()
        {
            causes.into_iter().for_each(|cause| self.detection.reject(at, cause));
        } else if as_loop(&source[position]).is_some_and(|found| found.form == LoopForm::Dispatch) {
            self.detection.rejections.extend(
                causes.into_iter().filter(|cause| cause.kind == RejectionKind::Unstructured),
            );
        }
        self.each_block(source, prepared, position, Self::block);
    }

    /// Visits the blocks that a statement has in the source; an inlined call has none.
    fn each_block(
        &mut self,
        source: &Block,
        prepared: &'a Block,
        position: usize,
        visit: impl Fn(&mut Self, &Block, &'a Block),
    ) {
        let blocks =
            child_blocks(&source[position]).into_iter().zip(child_blocks(&prepared[position]));
        for (child, (source, prepared)) in blocks.enumerate() {
            self.path.push((position, child));
            visit(self, source, prepared);
            self.path.pop();
        }
    }
}
