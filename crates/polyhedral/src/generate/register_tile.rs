//! Register tiles: unroll-and-jam of the strips that are full.
//!
//! Inside the loops over strips come one or more *streaming* loops, and then the strips' point
//! loops. Over the range of the first streaming loop in which some statements fill the whole tile
//! and no others run, the point loops are unrolled, and the one in lanes moves outside the
//! streaming loops so that each lane can keep its accumulators in registers. Everything before
//! and after that range, such as the diagonal of a triangle, runs as the tree says. A tile that
//! is not full runs row by row, each with its accumulators in registers, if the rows are independent.
//!
//! Lanes that read each other's earlier results form a *diagonal*. Their loop stays innermost.

use std::rc::Rc;

use scoplab_lean::LeanSort;
use scoplab_presburger::{Aff, Constraint, Result};

use super::conflict::{meet_across, touches};
use super::facts::{Facts, inequalities, involves_from, negated, pulled_back};
use super::guards::guarded;
use super::piece::{Piece, Step, Strip, Style, restrict_all};
use super::{Generator, Position, Purpose, separate};
use crate::ast::{BufferId, Condition, Node, Storage};
use crate::tree::{Execution, RegisterAxis};

/// Each kernel repeats the code around it.
const MOST_KERNELS: usize = 3;

/// Statements that fill a register tile together.
struct Kernel {
    /// One for each statement, all with the same points and loops.
    pieces: Vec<Piece>,
    strips: Vec<Strip>,
    /// Temporaries that are private to one point.
    locals: Vec<BufferId>,
    /// Where the tile is full, in terms of the induction variables outside.
    condition: Vec<Constraint>,
    /// The bounds of the first streaming loop between which it is full.
    range: Vec<Constraint>,
    /// The other bounds: of inner streaming loops, and of the lanes.
    inner: Vec<Constraint>,
    form: Form,
}

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Jammed,
    Diagonal,
    /// For a tile that is not full: a loop through its rows, around the lanes.
    RowByRow,
}

impl Generator<'_> {
    pub(super) fn register_tile(
        &mut self,
        pieces: Vec<Piece>,
        at: Position,
        facts: &Facts,
    ) -> Result<Vec<Node>> {
        if self.purpose == Purpose::C && self.updates_narrow_elements(&pieces) {
            return self.walk(pieces, at.next(), facts);
        }
        let mut kernels = Vec::new();
        for (position, piece) in pieces.iter().enumerate() {
            let is_new = !pieces[..position].iter().any(|earlier| runs_with(earlier, piece));
            if is_new && kernels.len() < MOST_KERNELS {
                let mut kernel = self.kernel(piece, &pieces, at, facts, Form::Jammed)?;
                if let Some(found) = &kernel
                    && !self.are_independent(found, RegisterAxis::Lanes, at, facts)?
                {
                    kernel = self.kernel(piece, &pieces, at, facts, Form::Diagonal)?;
                }
                kernels.extend(kernel);
            }
        }
        if let [main] = &kernels[..]
            && main.form == Form::Jammed
            && main.strips.iter().filter(|it| it.axis == RegisterAxis::Unrolled).count() == 1
            && (main.lanes().is_some() || self.has_free_reduction(main))
            && let Some(edge) = self.kernel(&pieces[0], &pieces, at, facts, Form::RowByRow)?
            && edge.range.iter().all(|bound| main.range.contains(bound))
            && self.are_independent(&edge, RegisterAxis::Unrolled, at, facts)?
            && self.are_independent(&edge, RegisterAxis::Lanes, at, facts)?
        {
            kernels.push(edge);
        }
        let mut nodes = self.first_that_applies(&kernels, pieces, at.next(), facts)?;
        if kernels.iter().any(|kernel| kernel.form == Form::Diagonal) {
            nodes.iter_mut().for_each(|node| node.for_each_mut(&mut drop_partial_lanes));
        }
        Ok(nodes)
    }

    /// Vector types compute in `int`. A C compiler gives an innermost loop narrower lanes.
    fn updates_narrow_elements(&self, pieces: &[Piece]) -> bool {
        let all = pieces.iter().flat_map(|piece| touches(self.model, &piece.action));
        let mut all = Vec::from_iter(all.filter_map(|it| Some(&self.model[it.access?])));
        all.retain(|it| !self.model[it.array].extents.is_empty());
        let is_read = |array| all.iter().any(|it| it.array == array && !it.is_write());
        all.iter().all(|it| self.model[it.array].element.bytes < 4)
            && all.iter().any(|it| it.is_write() && is_read(it.array))
    }

    /// A row alone is then fast too, in lanes along the streaming loop.
    fn has_free_reduction(&self, kernel: &Kernel) -> bool {
        let all = kernel.pieces.iter().flat_map(|piece| touches(self.model, &piece.action));
        all.filter_map(|it| self.model[it.access?].reduction).any(|it| it.reorderable)
    }

    fn first_that_applies(
        &mut self,
        kernels: &[Kernel],
        pieces: Vec<Piece>,
        at: Position,
        facts: &Facts,
    ) -> Result<Vec<Node>> {
        let Some((kernel, others)) = kernels.split_first() else {
            return self.walk(pieces, at, facts);
        };
        let full = facts.with(&kernel.condition);
        if full.is_impossible()? {
            return self.first_that_applies(others, pieces, at, facts);
        }
        let condition = facts.simplify(&kernel.condition)?;
        let [before, after] = separate::around(&pieces, &kernel.range, at.depth, &full)?;
        let mut then = self.walk(restrict_all(&before, &[], &full)?, at, &full)?;
        let jammed = self.jammed(kernel, at)?;
        then.extend(self.walk(restrict_all(&[jammed], &[], &full)?, at, &full)?);
        then.extend(self.walk(after, at, &full)?);
        let rest = match &condition[..] {
            [] => return Ok(then),
            [only] => facts.with([&negated(only)]),
            _ => facts.clone(),
        };
        let pieces = restrict_all(&pieces, &[], &rest)?;
        let otherwise = self.first_that_applies(others, pieces, at, &rest)?;
        if otherwise.is_empty() {
            return Ok(guarded(condition, then));
        }
        let [then, otherwise] = [then, otherwise].map(|nodes| guarded(Vec::new(), nodes));
        Ok(vec![Node::If(Condition::all(condition), then, otherwise)])
    }

    /// The kernel of a piece and those that run with it, if they can form one.
    fn kernel(
        &self,
        leader: &Piece,
        all: &[Piece],
        at: Position,
        facts: &Facts,
        form: Form,
    ) -> Result<Option<Kernel>> {
        let Some(mut kernel) = Kernel::shaped(leader, all, at, form) else {
            return Ok(None);
        };
        let known = facts.with(leader.exact().iter());
        for bound in kernel.strips.iter().flat_map(Strip::bounds) {
            if !known.implies(&bound)? {
                return Ok(None);
            }
        }
        let zone = [&kernel.condition[..], &kernel.range].concat();
        if facts.with(zone.iter().chain(&kernel.inner)).is_impossible()? {
            return Ok(None);
        }
        for other in all.iter().filter(|other| !runs_with(leader, other)) {
            if other.restricted(&zone, facts)?.is_some() {
                return Ok(None);
            }
        }
        kernel.pieces = restrict_all(&kernel.pieces, &zone, facts)?;
        Ok((!kernel.pieces.is_empty()).then_some(kernel))
    }

    fn are_independent(
        &self,
        kernel: &Kernel,
        side: RegisterAxis,
        at: Position,
        facts: &Facts,
    ) -> Result<bool> {
        let Some(strip) = kernel.side(side) else { return Ok(true) };
        let piece = &kernel.pieces[0];
        let mut all: Vec<_> =
            kernel.pieces.iter().flat_map(|p| touches(self.model, &p.action)).collect();
        all.retain(|touch| kernel.locals.iter().all(|&id| touch.storage != Storage::Buffer(id)));
        for write in all.iter().filter(|touch| touch.is_write) {
            for other in all.iter().filter(|touch| touch.storage == write.storage) {
                let (Some(first), Some(second)) = (write.location, other.location) else {
                    return Ok(false);
                };
                if meet_across((piece, first), (piece, second), at.depth, strip.point, facts)? {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    /// The kernel as one piece, whose action holds every unrolled point.
    fn jammed(&mut self, kernel: &Kernel, at: Position) -> Result<Piece> {
        let leader = &kernel.pieces[0];
        let styles: Vec<&Style> = leader.styles().collect();
        let members = |strip: &Strip| styles[strip.tile].member.zip(styles[strip.point].member);
        self.loops.strips.extend(kernel.strips.iter().filter_map(members));
        let mut steps = leader.steps[..at.step].to_vec();
        let mut inductions: Vec<Aff> = (0..leader.depth()).map(Aff::dimension).collect();
        let streaming = at.depth..leader.depth() - kernel.strips.len();
        let mut order: Vec<usize> = streaming.collect();
        if let Some(lanes) = kernel.lanes() {
            order.insert(if kernel.form == Form::Diagonal { order.len() } else { 0 }, lanes.point);
        }
        order.splice(..0, kernel.looped_rows().map(|rows| rows.point));
        for (position, induction) in order.into_iter().enumerate() {
            inductions[induction] = Aff::dimension(at.depth + position);
            let mut style = styles[induction].clone();
            if let Some(lanes) = kernel.lanes().filter(|_| kernel.form != Form::Diagonal) {
                style.execution = match style.execution {
                    _ if induction == lanes.point => Execution::Vector { lanes: lanes.size as u32 },
                    Execution::Vector { .. } => Execution::Sequential,
                    other => other,
                };
            }
            steps.push(Step::Loop(style));
        }
        let constraints = pulled_back(&[&kernel.range[..], &kernel.inner].concat(), &inductions);
        let mut body: Vec<Node> = kernel.pieces.iter().flat_map(|p| p.action.to_vec()).collect();
        if !kernel.locals.is_empty() {
            body = vec![Node::Local(kernel.locals.clone(), body)];
        }
        let mut points = vec![inductions];
        let is_unrolled =
            |it: &&Strip| it.axis == RegisterAxis::Unrolled && kernel.form != Form::RowByRow;
        for strip in kernel.strips.iter().filter(is_unrolled) {
            let row = |(point, offset): (&Vec<Aff>, i64)| {
                let mut point = point.clone();
                point[strip.point] = strip.first() + offset;
                point
            };
            points =
                points.iter().flat_map(|p| (0..strip.size).map(move |k| (p, k))).map(row).collect();
        }
        let mut action = Vec::new();
        for point in &points {
            for mut node in body.iter().cloned() {
                node.map_affs(&|aff| aff.pullback(point));
                action.push(node);
            }
        }
        self.maker.piece(Rc::new(steps), &constraints, Rc::new(action))
    }
}

impl Strip {
    fn first(&self) -> Aff {
        Aff::dimension(self.tile) * self.size
    }

    fn bounds(&self) -> [Constraint; 2] {
        let (point, end) = (Aff::dimension(self.point), self.first() + self.size);
        [Constraint::less_equal(&self.first(), &point), Constraint::less(&point, &end)]
    }
}

/// Part of a diagonal would fill its lanes one by one, which gains nothing.
fn drop_partial_lanes(node: &mut Node) {
    if let Node::For(inner) = node
        && let Execution::Vector { lanes } = inner.execution
    {
        let length =
            inner.end.as_affine().zip(inner.start.as_affine()).map(|(end, start)| end - start);
        if length != Some(Aff::constant(i64::from(lanes))) {
            inner.execution = Execution::Sequential;
        }
    }
}

/// The number of steps up to and including the innermost loop.
fn steps_to_body(piece: &Piece) -> usize {
    piece.steps.iter().rposition(|step| matches!(step, Step::Loop(_))).map_or(0, |last| last + 1)
}

/// Whether two pieces run at the same points of the same loops.
fn runs_with(first: &Piece, second: &Piece) -> bool {
    first.exact() == second.exact()
        && first.steps[..steps_to_body(first)] == second.steps[..steps_to_body(second)]
}

fn locals(steps: &[Step]) -> impl Iterator<Item = BufferId> {
    steps.iter().filter_map(|step| if let Step::Local(id) = step { Some(*id) } else { None })
}

impl Kernel {
    /// Checks what can be seen without solving anything, and works out where the tile is full.
    fn shaped(leader: &Piece, all: &[Piece], at: Position, form: Form) -> Option<Kernel> {
        let Step::RegisterTile(strips) = &leader.steps[at.step] else { return None };
        let mut strips = strips.clone();
        strips.lean_sort_by_key(|strip| strip.point);
        let first_point = leader.depth().checked_sub(strips.len())?;
        let body = steps_to_body(leader);
        let is_plain = |step: &Step| matches!(step, Step::Loop(_) | Step::Branch(_));
        let in_lanes = strips.iter().filter(|strip| strip.axis == RegisterAxis::Lanes);
        let is_linear_inside =
            |bound: &Aff| !bound.has_floors() || !involves_from(bound, first_point);
        let is_shaped = !strips.is_empty()
            && first_point > at.depth
            && (form != Form::Diagonal || strips.len() == 1)
            && strips.iter().map(|strip| strip.point).eq(first_point..leader.depth())
            && in_lanes.map(|strip| strip.size.count_ones()).sum::<u32>() <= 1
            && matches!(leader.steps.get(at.step + 1), Some(Step::Loop(_)))
            && leader.steps[at.step + 1..body].iter().all(is_plain)
            && leader.exact().iter().map(|it| &it.expression).all(is_linear_inside);
        if !is_shaped {
            return None;
        }
        let pieces: Vec<Piece> = all.iter().filter(|p| runs_with(leader, p)).cloned().collect();
        let mut private: Vec<BufferId> =
            pieces.iter().flat_map(|p| locals(&p.steps[body..])).collect();
        private.lean_sort();
        private.dedup();
        let (condition, range, inner) = (Vec::new(), Vec::new(), Vec::new());
        let mut kernel = Kernel { pieces, strips, locals: private, condition, range, inner, form };
        let looped = kernel.lanes().into_iter().chain(kernel.looped_rows());
        kernel.inner = looped.flat_map(Strip::bounds).collect();
        // The streaming loops' own bounds go first, as the others are judged over their range.
        let is_stride =
            |it: &Constraint| it.expression.has_floors() && involves_from(&it.expression, at.depth);
        let (strides, bounds): (Vec<_>, Vec<_>) =
            leader.exact().iter().cloned().partition(is_stride);
        let mut constraints = inequalities(&bounds);
        constraints.lean_sort_by_key(|bound| involves_from(&bound.expression, first_point));
        for constraint in constraints {
            kernel.require(constraint.expression, at.depth)?;
        }
        kernel.inner.extend(strides);
        Some(kernel)
    }

    /// Makes `expression >= 0` hold throughout the tile, by asking it of the worst corner.
    fn require(&mut self, expression: Aff, depth: usize) -> Option<()> {
        let inner_inductions: Vec<usize> =
            expression.dimension_terms().map(|(d, _)| d).filter(|&d| d >= depth).collect();
        // A vector loop deals with its own remainder, and a loop of rows with any bound.
        let [lanes, rows] =
            [self.lanes(), self.looped_rows()].map(|strip| strip.map(|it| it.point));
        let has = |point: Option<usize>| point.is_some_and(|it| inner_inductions.contains(&it));
        let is_of_sides = inner_inductions.iter().all(|&it| [lanes, rows].contains(&Some(it)));
        if self.form != Form::Diagonal && if has(lanes) { is_of_sides } else { has(rows) } {
            self.inner.push(Constraint::non_negative(expression));
            return Some(());
        }
        let mut worst = expression.clone();
        for strip in &self.strips {
            let is_falling = worst.dimension_coefficient(strip.point).is_negative();
            let corner = strip.first() + if is_falling { strip.size - 1 } else { 0 };
            worst = worst.substitute_dimension(strip.point, &corner);
        }
        // Only the first streaming loop is split, so the others must be the same throughout.
        while worst != expression && involves_from(&worst, depth + 1) {
            worst = self.at_worst_iteration(&worst)?;
        }
        let list = if involves_from(&worst, depth + 1) {
            &mut self.inner
        } else if worst.involves_dimension(depth) {
            &mut self.range
        } else {
            &mut self.condition
        };
        list.push(Constraint::non_negative(worst));
        Some(())
    }

    /// A lower bound of the expression over the iterations of its innermost streaming loop.
    fn at_worst_iteration(&self, expression: &Aff) -> Option<Aff> {
        let induction = expression.last_dimension()?;
        let factor = expression.dimension_coefficient(induction);
        let bounds = self.inner.iter().map(|bound| &bound.expression).filter(|bound| {
            bound.last_dimension() == Some(induction)
                && bound.dimension_coefficient(induction) == i64::from(factor.signum())
        });
        let simplest = bounds.min_by_key(|bound| bound.dimension_terms().count())?;
        Some(expression - simplest * factor.abs())
    }

    fn side(&self, axis: RegisterAxis) -> Option<&Strip> {
        self.strips.iter().find(|strip| strip.axis == axis)
    }

    fn lanes(&self) -> Option<&Strip> {
        self.side(RegisterAxis::Lanes)
    }

    fn looped_rows(&self) -> Option<&Strip> {
        self.side(RegisterAxis::Unrolled).filter(|_| self.form == Form::RowByRow)
    }
}
