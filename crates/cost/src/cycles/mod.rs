//! The cycles that an iteration of a loop of x86-64 assembly takes while its data lie in the first
//! cache, from the bounds that the front end, each group of ports, the dependence chains and the
//! scheduler's window set. A real core does not reach the greatest where others are close to it.

mod chains;
mod instruction;

use scoplab_target::{Core, Pipeline, Ports, Timing};

use instruction::Instruction;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bound {
    /// The first of [`Cycles::ports`].
    Port,
    FrontEnd,
    Chain,
    /// Too few iterations fit the scheduler to hide the latency of one.
    Window,
}

#[derive(Clone, Debug)]
pub struct Cycles {
    pub per_iteration: f32,
    pub bound: Bound,
    /// The groups of ports that have work, the busiest first.
    pub ports: Vec<(&'static str, f32)>,
    pub front_end: f32,
    pub window: f32,
    pub chain: f32,
    /// The positions of the lines on the longest chain.
    pub chain_lines: Vec<usize>,
    pub chain_passes_through_memory: bool,
    /// Those of the instructions that count: a branch inside the loop is assumed not to be taken.
    pub path: Vec<usize>,
    pub has_branches: bool,
    /// What a call takes is a guess.
    pub has_calls: bool,
    /// The tables lack these, which count as the simplest instruction.
    pub unknown: Vec<String>,
}

struct Step<'a> {
    line: usize,
    instruction: Instruction<'a>,
    timing: Timing,
}

/// `lines` are the body of a loop in AT&T's syntax, up to its jump back.
pub fn estimate(lines: &[&str], core: Core) -> Cycles {
    let mut unknown = Vec::new();
    let mut steps = Vec::new();
    for (line, instruction) in path(lines) {
        let mut timing = core.timing(instruction.form).unwrap_or_else(|| {
            unknown.push(instruction.form.mnemonic.to_owned());
            Timing { latency: 1, operations: 1, uses: &[] }
        });
        if instruction.is_zeroing {
            timing = Timing { latency: 0, uses: &[], ..timing };
        }
        steps.push(Step { line, instruction, timing });
    }
    for position in 1..steps.len() {
        if steps[position].instruction.is_conditional_jump()
            && steps[position - 1].instruction.fuses()
        {
            steps[position].timing.operations = 0;
            let fused = &mut steps[position - 1];
            if fused.instruction.writes.len() == 1 {
                fused.timing.uses = &[];
            }
        }
    }
    let pipeline = core.pipeline();
    let (groups, chains) = (pressure(&steps, core), chains::chains(&steps, pipeline));
    let is_inner_branch = |step: &&Step| {
        let label = step.instruction.target.filter(|_| step.instruction.is_conditional_jump());
        label.is_some_and(|label| position_of(label, lines).is_some())
    };
    let branches = steps.iter().filter(is_inner_branch).count();
    let front_end = front_end(&steps, pipeline) + branches as f32 * pipeline.inner_branch;
    let window = window(&steps, &chains.waits, pipeline);
    let ports = Vec::from_iter(groups.iter().map(|&(_, name, cycles)| (name, cycles)));
    let bounds = [
        (Bound::Window, window),
        // Every loop has a chain of one cycle, in its induction variable.
        (Bound::Chain, if chains.cycles > 1.0 { chains.cycles } else { 0.0 }),
        (Bound::Port, ports.first().map_or(0.0, |it| it.1)),
        (Bound::FrontEnd, front_end),
    ];
    let greatest =
        |best: (Bound, f32), next: (Bound, f32)| if next.1 > best.1 { next } else { best };
    let (bound, least) = bounds.into_iter().fold(bounds[0], greatest);
    let issue = operations(&steps) as f32 / pipeline.issue_width;
    let per_iteration = least.max(contended(&groups, [issue, window]));
    Cycles {
        per_iteration,
        bound,
        ports,
        front_end,
        window,
        chain: chains.cycles,
        chain_lines: chains.members.iter().map(|&position| steps[position].line).collect(),
        chain_passes_through_memory: chains.passes_through_memory,
        path: steps.iter().map(|step| step.line).collect(),
        has_branches: branches > 0,
        has_calls: steps.iter().any(|step| step.instruction.form.mnemonic == "call"),
        unknown,
    }
}

fn position_of(label: &str, lines: &[&str]) -> Option<usize> {
    lines.iter().position(|line| line.strip_prefix(label).is_some_and(|it| it.starts_with(':')))
}

/// From the top to the last jump, taking only the jumps forwards that have no condition.
fn path<'a>(lines: &[&'a str]) -> Vec<(usize, Instruction<'a>)> {
    let (mut path, mut line) = (Vec::new(), 0);
    while line < lines.len() {
        let mut next = line + 1;
        if let Some(instruction) = Instruction::parse(lines[line]) {
            if let Some(label) = instruction.target.filter(|_| !instruction.is_conditional_jump()) {
                next = position_of(label, lines).filter(|&it| it > line).unwrap_or(lines.len());
            }
            path.push((line, instruction));
        }
        line = next;
    }
    path
}

fn operations(steps: &[Step]) -> u32 {
    steps.iter().map(|step| u32::from(step.timing.operations)).sum()
}

/// A group of ports, its name and its cycles.
type Group = (Ports, &'static str, f32);

/// The norm of order eight of the bounds on different resources: two equal ones take 9% longer than one.
fn contended(groups: &[Group], others: [f32; 2]) -> f32 {
    let mut taken = 0;
    let apart = groups.iter().filter(|(ports, ..)| {
        let is_apart = ports & taken == 0;
        taken |= if is_apart { *ports } else { 0 };
        is_apart
    });
    let eighth_power = |value: f32| (0..3).fold(f64::from(value), |power, _| power * power);
    let sum: f64 = apart.map(|it| it.2).chain(others).map(eighth_power).sum();
    sum.sqrt().sqrt().sqrt() as f32
}

fn front_end(steps: &[Step], core: &Pipeline) -> f32 {
    let blocks = steps.split_inclusive(|step| step.instruction.form.mnemonic == "jmp");
    let fetches: u32 = blocks.map(|block| operations(block).div_ceil(core.fetch_width)).sum();
    (operations(steps) as f32 / core.issue_width).max(fetches as f32)
}

/// By Little's law: the cycles that the vector operations wait, over the places to wait in.
fn window(steps: &[Step], waits: &[u32], core: &Pipeline) -> f32 {
    let vectors =
        steps.iter().zip(waits).filter(|(step, _)| step.instruction.form.vector_bytes > 0);
    let waiting: u32 = vectors.map(|(step, wait)| u32::from(step.timing.operations) * wait).sum();
    waiting as f32 / core.window as f32
}

/// The work that only a group of ports can do, shared evenly among them.
fn pressure(steps: &[Step], core: Core) -> Vec<Group> {
    let pipeline = core.pipeline();
    let mut uses: Vec<(Ports, f32)> = Vec::new();
    let widest = steps.iter().map(|it| it.instruction.form.vector_bytes).max().unwrap_or(0);
    let stream = |store: &Instruction| store.memory.map(|it| (it.base, it.index));
    let mut last_store =
        steps.iter().map(|it| &it.instruction).rfind(|it| it.form.stores).and_then(stream);
    for Step { instruction, timing, .. } in steps {
        let form = instruction.form;
        let kind = usize::from(form.vector_bytes > 0);
        let mut add = |timing: &Timing, times: f32| {
            for &(ports, cycles) in timing.uses {
                let (ports, halves) = core.widened(ports, form.vector_bytes, widest);
                uses.push((ports, cycles * halves * times));
            }
        };
        add(timing, 1.0);
        if instruction.memory.is_some() && instruction.bytes >= 32 {
            add(&pipeline.wide_access, 1.0);
        }
        if form.stores {
            let is_elsewhere =
                std::mem::replace(&mut last_store, stream(instruction)) != last_store;
            add(
                &pipeline.scattered_store,
                f32::from(u8::from(is_elsewhere && instruction.bytes < 4)),
            );
        }
        // Of the vectors that stand between aligned ones, this share crosses a line.
        let crossings =
            if is_misaligned(instruction, steps) { instruction.bytes as f32 / 64.0 } else { 0.0 };
        add(&pipeline.load[kind], f32::from(u8::from(form.loads)) * (1.0 + crossings));
        add(&pipeline.store[kind], f32::from(u8::from(form.stores)) * (1.0 + 2.0 * crossings));
    }
    let of_group = |&(group, name): &(Ports, &'static str)| {
        let confined = uses.iter().filter(|(ports, _)| ports & !group == 0);
        (group, name, confined.map(|it| it.1).sum::<f32>() / group.count_ones() as f32)
    };
    let mut groups = Vec::from_iter(pipeline.groups.iter().map(of_group).filter(|it| it.2 > 0.0));
    scoplab_lean::LeanSort::lean_sort_by(&mut groups[..], |a, b| b.2.total_cmp(&a.2));
    groups
}

/// Whether a vector cannot be aligned if the first one through the same registers is.
fn is_misaligned(own: &Instruction, steps: &[Step]) -> bool {
    let Some(address) = own.memory.filter(|_| own.bytes >= 16) else { return false };
    let others =
        steps.iter().filter(|it| it.instruction.bytes >= 16).filter_map(|it| it.instruction.memory);
    let mut alike = others.filter(|it| {
        (it.base, it.index, it.symbol) == (address.base, address.index, address.symbol)
    });
    let is_on_stack =
        address.base == Some(instruction::STACK_POINTER) || !address.symbol.is_empty();
    !is_on_stack
        && alike
            .next()
            .is_some_and(|first| (first.displacement - address.displacement) % own.bytes != 0)
}
