//! The listing: functions with their source lines and loops in comments, and then data.

mod data;
mod explain;
mod frame;
mod resolve;
mod syntax;

use scoplab_ir::print::comment_text;
use scoplab_ir::{FileId, FunctionId, IdVec, Program, SourceMap, Span};

use super::code::*;
use super::symbols::{Symbols, is_reserved_in_intel_syntax};
use super::{Line, Listing, LoopHeading, Syntax};
use crate::Cpu;
use crate::low::{Function, LoopNotes, Slot, SlotId};
use resolve::Resolver;

/// In instructions.
const SHORT_LOOP: usize = 15;
const TINY_LOOP: usize = 10;

const INDENT: &str = "        ";
const LONGEST_QUOTATION: usize = 100;

pub(super) struct Printer<'a> {
    sources: &'a SourceMap,
    symbols: &'a Symbols,
    cpu: Cpu,
    syntax: Syntax,
    lines: Vec<Line>,
    loops: Vec<LoopHeading>,
    span: Option<Span>,
    loop_depth: u32,
    /// The source line that was quoted last.
    quoted: Option<(FileId, u32)>,
    label_count: u32,
}

/// What printing one function needs.
struct Context<'a> {
    resolver: Resolver<'a>,
    /// Where a jump to each label may as well go.
    destinations: IdVec<Label, Label>,
    /// The number of each label that some jump names.
    numbers: IdVec<Label, Option<u32>>,
    /// Edges whose moves come after the function, each with its own label.
    detours: Vec<(u32, &'a Edge, Span)>,
    /// For each jump through a table, the labels of its edges.
    cases: Vec<Vec<u32>>,
    returns_left: usize,
    epilogue: Option<u32>,
    has_wide_vectors: bool,
}

impl<'a> Printer<'a> {
    pub fn new(sources: &'a SourceMap, symbols: &'a Symbols, cpu: Cpu, syntax: Syntax) -> Self {
        let mut printer = Printer {
            sources,
            symbols,
            cpu,
            syntax,
            lines: Vec::new(),
            loops: Vec::new(),
            span: None,
            loop_depth: 0,
            quoted: None,
            label_count: 0,
        };
        if syntax == Syntax::Intel {
            printer.directive(".intel_syntax noprefix");
        }
        printer.directive(".text");
        printer
    }

    pub fn finish(mut self, program: &Program, pool: &Pool) -> Listing {
        self.span = None;
        if self.syntax == Syntax::Intel {
            self.directive(".att_syntax");
        }
        self.constants(pool);
        for (id, global) in program.globals.iter() {
            self.global(program, global, &self.symbols.globals[id]);
        }
        self.blank();
        self.directive(".section .note.GNU-stack,\"\",@progbits");
        Listing { lines: self.lines, loops: self.loops }
    }

    fn line(&mut self, text: String, explanation: Option<String>) {
        self.lines.push(Line { text, span: self.span, loop_depth: self.loop_depth, explanation });
    }

    fn blank(&mut self) {
        self.span = None;
        self.line(String::new(), None);
    }

    fn directive(&mut self, text: impl AsRef<str>) {
        self.line(format!("{INDENT}{}", text.as_ref()), None);
    }

    /// Shows the current source line, unless it was just shown.
    fn quote(&mut self) {
        let Some((span, file)) =
            self.span.and_then(|span| Some((span, self.sources.files.get(span.file)?)))
        else {
            return;
        };
        let line = file.line_of(span.start);
        if self.quoted.replace((span.file, line)) != Some((span.file, line)) {
            let text = file.line_text(line).trim().chars().take(LONGEST_QUOTATION);
            // In a file saved as `.S`, a line that starts with `#` would be a directive.
            self.directive(format!(
                "/* line {line}: {} */",
                comment_text(&text.collect::<String>())
            ));
        }
    }

    fn instruction(&mut self, instruction: &Instruction) {
        self.quote();
        let text = syntax::instruction_text(instruction, self.syntax);
        self.line(format!("{INDENT}{text}"), explain::explain(instruction));
    }

    pub fn function(
        &mut self,
        id: FunctionId,
        function: &Function,
        slots: &IdVec<SlotId, Slot>,
        code: &Code,
    ) {
        let symbol = &self.symbols.functions[id];
        let (name, is_reserved) = (
            &symbol.name,
            self.syntax == Syntax::Intel && is_reserved_in_intel_syntax(&symbol.name),
        );
        let naming = |text: String| if is_reserved { syntax::in_att_syntax(&text) } else { text };
        self.blank();
        (self.span, self.quoted) = (Some(function.span), None);
        symbol.exports().into_iter().for_each(|directive| self.directive(naming(directive)));
        self.directive(naming(format!(".type {name}, @function")));
        self.directive(format!(
            ".p2align {}",
            symbol.attributes.alignment.unwrap_or(1).ilog2().max(4)
        ));
        self.line(naming(format!("{name}:")), None);
        let returns = |step: &&Step| matches!(&step.kind, StepKind::Pinned(it) if it.kind == PinnedKind::Return);
        let mut context = Context {
            resolver: Resolver { code, frame: frame::Frame::new(code, slots), cpu: self.cpu },
            destinations: destinations(code),
            numbers: code.labels.ids().map(|_| None).collect(),
            detours: Vec::new(),
            cases: Vec::new(),
            returns_left: code.steps.iter().filter(returns).count(),
            epilogue: None,
            has_wide_vectors: code.virtuals.values().any(|data| data.ty.bytes() > 16),
        };
        self.directive(".cfi_startproc");
        self.frame_steps(context.resolver.frame.prologue());
        let mut position = 0;
        while position < code.steps.len() {
            position += self.steps(&mut context, &code.steps[position..]);
        }
        for (number, edge, span) in std::mem::take(&mut context.detours) {
            self.span = Some(span);
            self.line(format!(".L{number}:"), None);
            self.moves(&context, &edge.moves);
            let target = self.number(&mut context, edge.target);
            self.jump(None, target);
        }
        self.span = Some(function.span);
        self.directive(".cfi_endproc");
        self.directive(naming(format!(".size {name}, .-{name}")));
        std::iter::zip(&code.tables, &context.cases)
            .for_each(|(it, cases)| self.jump_table(it, cases));
    }

    fn new_number(&mut self) -> u32 {
        self.label_count += 1;
        self.label_count
    }

    fn number(&mut self, context: &mut Context, label: Label) -> u32 {
        *context.numbers[context.destinations[label]].get_or_insert_with(|| self.new_number())
    }

    fn moves(&mut self, context: &Context, moves: &[Move]) {
        moves.iter().for_each(|copy| self.instruction(&context.resolver.copy(copy)));
    }

    fn jump(&mut self, condition: Option<Condition>, number: u32) {
        let target = Operand::Callee { symbol: format!(".L{number}"), is_local: true };
        self.instruction(&Instruction::new(
            format!("j{}", condition.map_or("mp", |it| it.0)),
            [target],
        ));
    }

    /// Prints the first step, or more if they combine, and gives how many.
    fn steps<'c>(&mut self, context: &mut Context<'c>, steps: &'c [Step]) -> usize {
        self.span = Some(steps[0].span);
        match &steps[0].kind {
            StepKind::Instruction(instruction) => {
                // A comparison that comes right before its jump is fused with it.
                let next = steps.get(1).and_then(|step| step.kind.edge());
                let edge = next.filter(|edge| can_move_first(edge, instruction));
                self.moves(context, edge.map_or(&[], |edge| &edge.moves));
                self.instruction(&context.resolver.instruction(instruction));
                if edge.is_some() {
                    self.branch(context, &steps[1..]);
                    return 2;
                }
            }
            StepKind::Pinned(pinned) => self.pinned(context, pinned, steps.len() == 1),
            StepKind::Move(copy) => {
                if let Some(Step { kind: StepKind::Instruction(next), .. }) = steps.get(1)
                    && let Some(sum) =
                        resolve::three_operand_sum(copy, &context.resolver.instruction(next))
                {
                    self.instruction(&sum);
                    return 2;
                }
                self.instruction(&context.resolver.copy(copy));
            }
            StepKind::Label(label) => {
                if let Some(number) = context.numbers[*label] {
                    self.line(format!(".L{number}:"), None);
                }
            }
            StepKind::Jump(edge) if edge.is_case => {
                let edges = steps.iter().map_while(|step| step.kind.edge());
                let cases: Vec<u32> =
                    edges.map(|edge| self.landing(context, edge, steps[0].span)).collect();
                let count = cases.len();
                context.cases.push(cases);
                return count;
            }
            StepKind::Jump(edge) if !edge.moves_first => {
                let number = self.landing(context, edge, steps[0].span);
                self.jump(edge.condition, number);
            }
            StepKind::Jump(edge) | StepKind::Repeat(edge, _) => {
                self.moves(context, &edge.moves);
                self.branch(context, steps);
            }
            StepKind::Loop(edge, notes) => {
                self.moves(context, &edge.moves);
                let number = self.number(context, edge.target);
                self.loop_heading(notes, number, &steps[1..]);
            }
        }
        1
    }

    /// The jump of the first step, whose moves are done.
    fn branch(&mut self, context: &mut Context, steps: &[Step]) {
        let Some(edge) = steps[0].kind.edge() else { return };
        self.span = Some(steps[0].span);
        let is_backward = matches!(steps[0].kind, StepKind::Repeat(..));
        if is_backward || !falls_into(steps, edge.target) {
            let number = self.number(context, edge.target);
            self.jump(edge.condition, number);
        }
        self.loop_depth -= u32::from(is_backward);
    }

    fn frame_steps(&mut self, steps: Vec<frame::FrameStep>) {
        for (instruction, unwinding) in steps {
            self.instruction(&instruction);
            if !unwinding.is_empty() {
                self.directive(unwinding);
            }
        }
    }

    fn pinned(&mut self, context: &mut Context, pinned: &Pinned, is_last: bool) {
        let (returns, frame) = (pinned.kind == PinnedKind::Return, &context.resolver.frame);
        // All returns share the code that takes a frame down.
        if returns && !frame.is_empty() {
            context.returns_left -= 1;
            if context.returns_left > 0 {
                let number = *context.epilogue.get_or_insert_with(|| self.new_number());
                return self.jump(None, number);
            }
            context.epilogue.into_iter().for_each(|number| self.line(format!(".L{number}:"), None));
        }
        if context.has_wide_vectors && (returns || pinned.kind == PinnedKind::Call) {
            self.instruction(&Instruction::new("vzeroupper", []));
        }
        pinned.code.iter().for_each(|instruction| self.instruction(instruction));
        if returns {
            let is_frame_resumed = !(frame.is_empty() || is_last && context.detours.is_empty());
            if is_frame_resumed {
                self.directive(".cfi_remember_state");
            }
            self.frame_steps(frame.epilogue());
            if is_frame_resumed {
                self.directive(".cfi_restore_state");
            }
        }
    }

    /// The label that an edge's jump names: its target, or a detour for its moves.
    fn landing<'c>(&mut self, context: &mut Context<'c>, edge: &'c Edge, span: Span) -> u32 {
        let target = self.number(context, edge.target);
        if edge.moves_first {
            return target;
        }
        let number = self.new_number();
        context.detours.push((number, edge, span));
        number
    }

    fn jump_table(&mut self, JumpTable { name, entries }: &JumpTable, cases: &[u32]) {
        self.directive(".section .rodata; .balign 4");
        self.line(format!("{name}:"), None);
        for row in entries.chunks(4) {
            let distances = row.iter().map(|&case| format!(".L{}-{name}", cases[case]));
            self.directive(format!(".long {}", distances.collect::<Vec<_>>().join(", ")));
        }
        self.directive(".text");
    }

    fn loop_heading(&mut self, notes: &LoopNotes, number: u32, body: &[Step]) {
        let ends = |step: &Step| matches!(step.kind, StepKind::Repeat(..));
        let next =
            body.iter().find(|step| matches!(step.kind, StepKind::Loop(..) | StepKind::Repeat(..)));
        let is_innermost = next.is_some_and(ends);
        if is_innermost && (!notes.cold || notes.lanes.is_some()) && !notes.remainder {
            // A short loop then lies within one line of the instruction cache.
            let is_short = body.iter().take(SHORT_LOOP).any(ends);
            self.directive(if is_short { ".p2align 6" } else { ".p2align 5" });
        } else if notes.lanes.is_none()
            && let Some(steps) = body.iter().take(TINY_LOOP).position(ends).filter(|_| is_innermost)
        {
            // It does all the work if a check fails, and is moved only if it would cross a line.
            self.directive(format!(".p2align 6,,{}", 4 * steps + 2));
        }
        let line =
            self.span.and_then(|span| Some(self.sources.files.get(span.file)?.line_of(span.start)));
        let name = match (notes.description.as_str(), line) {
            ("", Some(line)) => format!("line {line}"),
            (description, _) => comment_text(description).replace(['\\', '?', '"'], " "),
        };
        let remarks = [
            Some(name),
            notes.lanes.map(|lanes| format!("{lanes} lanes")),
            notes.unrolled.map(|copies| format!("unrolled {copies} times")),
            notes.remainder.then(|| "remainder".to_owned()),
            notes.cold.then(|| "as written, for when the run-time check fails".to_owned()),
            notes.is_for_small_size.then(|| "for a small size".to_owned()),
        ];
        let remarks: Vec<String> = remarks.into_iter().flatten().collect();
        let LoopNotes { lanes, remainder, cold, is_for_small_size, .. } = *notes;
        let cold = cold || is_for_small_size;
        self.loops.push(LoopHeading { line: self.lines.len(), lanes, remainder, cold });
        self.line(format!("{:8}# loop: {}", format!(".L{number}: "), remarks.join(", ")), None);
        self.loop_depth += 1;
        self.quoted = None;
    }
}

/// A label that only jumps on stands for that jump's target.
fn destinations(code: &Code) -> IdVec<Label, Label> {
    let (mut destinations, mut next): (IdVec<Label, Label>, _) =
        (code.labels.ids().collect(), None);
    for step in code.steps.iter().rev() {
        match (&step.kind, step.kind.edge()) {
            (StepKind::Label(label), _) => destinations[*label] = *next.get_or_insert(*label),
            (kind, Some(edge)) if !kind.falls_through() && edge.moves.is_empty() => {
                next = Some(destinations[edge.target]);
            }
            _ => next = None,
        }
    }
    destinations
}

/// Whether nothing is printed between a jump, the first of the steps, and its label.
fn falls_into(steps: &[Step], target: Label) -> bool {
    // The labels that the jumps in between still have to reach.
    let mut pending = vec![target];
    for step in &steps[1..] {
        match &step.kind {
            StepKind::Label(label) => pending.retain(|other| other != label),
            StepKind::Jump(edge) if edge.moves.is_empty() => pending.push(edge.target),
            _ => return false,
        }
        if pending.is_empty() {
            return true;
        }
    }
    false
}

/// Whether the moves of a conditional edge may come before the comparison that decides it.
fn can_move_first(edge: &Edge, comparison: &Instruction) -> bool {
    let is_read = |copy: &Move| comparison.values().any(|(placed, _)| placed.location == copy.to);
    edge.condition.is_some()
        && edge.moves_first
        && comparison.effect == Effect::Flags
        && !edge.moves.iter().any(is_read)
}
