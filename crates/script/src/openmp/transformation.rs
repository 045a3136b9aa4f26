//! The pragmas that change the order of iterations.

use std::collections::BTreeMap;

use scoplab_lean::LeanCollect;
use scoplab_polyhedral::dependences::DependenceKind;
use scoplab_polyhedral::model::StatementId;
use scoplab_presburger::{Aff, Result as SetResult, Tuple};

use super::directive::Unrolling;
use super::{Applier, Stopped, Verdict};
use crate::MOST_COPIES;
use crate::nest::{Path, child, parent};
use crate::step::{Selection, Step, Strips};

const USUAL_TILE_SIZE: i64 = 32;
const USUAL_UNROLLING: i64 = 4;

/// OpenMP numbers a loop's iterations from zero: the member's value is `start + stride * number`.
struct Numbering {
    starts: BTreeMap<StatementId, Aff>,
    stride: i64,
}

impl Applier<'_> {
    /// Takes the step. A temporary that only its reuse keeps in order gets copies first, since the
    /// transformed loops compute the same with it.
    fn transform(
        &mut self,
        name: &str,
        step: Step,
        as_script: Option<String>,
    ) -> Result<(), Stopped> {
        let mut stage = self.stage.clone();
        let refusal = loop {
            let refusal = match stage.take_all(std::slice::from_ref(&step), 0..0) {
                Ok(after) => {
                    self.stage = after;
                    return Ok(());
                }
                Err(refusal) => refusal,
            };
            let witness = refusal.violation.as_ref().and_then(|found| found.witness.as_ref());
            let reuse = witness.filter(|witness| witness.kind != DependenceKind::Flow);
            let array =
                reuse.map(|witness| stage.model[stage.model[witness.source.0].array].name.clone());
            let expanded = array.and_then(|array| stage.edited_by(&[Step::Expand(array)]).ok());
            match expanded.filter(|after| after.model.arrays.len() > stage.model.arrays.len()) {
                Some(after) => stage = after,
                None => break refusal,
            }
        };
        let Some(violation) = refusal.violation else { return self.refuse(refusal.message) };
        let is_certain = violation.witness.as_ref().is_none_or(|w| w.is_certain(&stage.model));
        let claim = if is_certain { "is illegal" } else { "cannot be proved legal" };
        let remedy = as_script.and_then(|step| {
            let remedy = stage.remedies(&step).into_iter().next()?.replace('\n', "`, `");
            Some(format!("a script can do it: `{remedy}`, `{step}`"))
        });
        let finding = self.note(Verdict::Refused, format!("`{name}` {claim}: {}", refusal.message));
        (finding.witness, finding.help) = (violation.witness, remedy);
        Err(Stopped)
    }

    fn names(&self, loops: &[Path]) -> String {
        let names = self.stage.nest.names(&self.stage.model);
        loops.iter().map(|path| &*names[path]).collect::<Vec<_>>().join(" ")
    }

    pub(super) fn tile(
        &mut self,
        path: &Path,
        sizes: &[Option<i64>],
        tiles: bool,
    ) -> Result<(), Stopped> {
        let loops = self.nest_of(path, sizes.len())?;
        if sizes.contains(&None) {
            let message =
                format!("a size is not a plain number, so {USUAL_TILE_SIZE} takes its place");
            self.note(Verdict::NotFollowed, message);
        }
        let mut sized = Vec::new();
        for (path, size) in loops.iter().zip(sizes) {
            sized.push((path.clone(), size.unwrap_or(USUAL_TILE_SIZE) * self.start_at_zero(path)));
        }
        let (name, strips) =
            if tiles { ("tile", Strips::Tiles) } else { ("stripe", Strips::Stripes) };
        let sizes: Vec<String> = sized.iter().map(|(_, size)| size.to_string()).collect();
        let text = format!("{name} {} by {}", self.names(&loops), sizes.join(" "));
        self.transform(name, Step::Tile(sized, strips), Some(text))
    }

    pub(super) fn interchange(&mut self, path: &Path, order: &[usize]) -> Result<(), Stopped> {
        let loops = self.nest_of(path, order.len())?;
        let loops: Vec<Path> = order.iter().map(|&position| loops[position].clone()).collect();
        let text = format!("permute {}", self.names(&loops));
        self.transform("interchange", Step::Permute(loops), Some(text))
    }

    pub(super) fn reverse(&mut self, path: &Path) -> Result<(), Stopped> {
        let statements = self.stage.nest.node(path).statements();
        self.transform("reverse", Step::Reverse(Selection { path: path.clone(), statements }), None)
    }

    pub(super) fn unroll(&mut self, path: &Path, unrolling: Unrolling) -> Result<(), Stopped> {
        let wanted = match unrolling {
            Unrolling::Any | Unrolling::Full if self.at.1 > 0 && !self.is_below_fusion() => {
                return self.refuse("only `unroll partial` leaves a loop for the pragma above it");
            }
            Unrolling::Any | Unrolling::Partial(None) => USUAL_UNROLLING,
            Unrolling::Partial(Some(factor)) => factor,
            Unrolling::Full => match self.stage.within_budget(|| self.stage.trip_count(path)) {
                Ok(Some(count)) => count,
                _ => return self.refuse("`unroll full` needs a loop with a constant trip count"),
            },
        };
        let factor = wanted.min(MOST_COPIES);
        if factor < wanted {
            self.note(Verdict::NotFollowed, format!("the loop is unrolled only {factor} times"));
        }
        let around = self.stage.nest.loops_around(path);
        let outer = around.iter().filter_map(|outer| self.stage.nest.member(outer).source_loop);
        let is_used =
            self.at.1 > 0 || outer.into_iter().any(|id| !self.loops[id.0].pragmas.is_empty());
        if !is_used || !matches!(unrolling, Unrolling::Partial(_)) {
            return self.transform("unroll", Step::Unroll(path.clone(), Some(factor)), None);
        }
        // Other pragmas may apply to the loop over the unrolled groups.
        self.strip_mine(path, factor)?;
        self.transform("unroll", Step::Unroll(child(path, 0), Some(factor)), None)
    }

    fn is_below_fusion(&self) -> bool {
        self.loops[self.at.0.0].pragmas[self.at.1 - 1].contains("fuse")
    }

    pub(super) fn strip_mine(&mut self, path: &Path, size: i64) -> Result<(), Stopped> {
        let size = size * self.start_at_zero(path);
        self.transform("tile", Step::Tile(vec![(path.clone(), size)], Strips::Tiles), None)
    }

    pub(super) fn fuse(
        &mut self,
        path: &Path,
        range: Option<(usize, usize)>,
    ) -> Result<(), Stopped> {
        let sources = [&[self.at.0], &self.loops[self.at.0.0].followers[..]].concat();
        let (first, count) = range.unwrap_or((0, sources.len()));
        let Some(chosen) = sources.get(first..first + count) else {
            return self.refuse(format!("`looprange` goes beyond the {} loops", sources.len()));
        };
        let (model, around) = (&self.stage.model, parent(path).0);
        let is_chosen = |id: &StatementId| model[*id].loops.iter().any(|l| chosen.contains(l));
        let nodes = (0..self.stage.nest.body_of(around).len()).map(|at| child(around, at));
        let loops: Vec<Path> = nodes
            .filter(|path| self.stage.nest.node(path).statements().iter().any(is_chosen))
            .collect();
        if loops.len() < 2 {
            self.note(Verdict::NotFollowed, "there is no second loop to fuse with".into());
            return Ok(());
        }
        let text = format!("fuse {}", self.names(&loops));
        for path in &loops {
            let Ok(Some(Numbering { starts, stride })) = self.numbering(path) else {
                return self.refuse("`fuse` needs loops that each start at one affine value");
            };
            for (id, row) in &mut self.stage.nest.member_mut(path).schedule {
                *row = (&*row - &starts[id]).floor_div(stride);
            }
        }
        self.transform("fuse", Step::Fuse(loops), Some(text))
    }

    /// Shifts a loop with a fixed start to start at zero, and returns its stride.
    fn start_at_zero(&mut self, path: &Path) -> i64 {
        let Ok(Some(Numbering { starts, stride })) = self.numbering(path) else { return 1 };
        if starts.values().all(|start| start.last_dimension().is_none()) {
            for (id, row) in &mut self.stage.nest.member_mut(path).schedule {
                *row = &*row - &starts[id];
            }
        }
        stride
    }

    fn numbering(&self, path: &Path) -> SetResult<Option<Numbering>> {
        let (stage, member) = (&self.stage, self.stage.nest.member(path));
        // A body may skip the first iterations, so the source's start is better than the first use.
        if let Some(id) = member.source_loop
            && let Some(first) = &self.loops[id.0].first
        {
            let direction = self.loops[id.0].step.signum();
            let is_as_written = member.schedule.iter().all(|(&statement, row)| {
                let depth = stage.model[statement].loops.iter().position(|&other| other == id);
                depth.is_some_and(|depth| *row == Aff::dimension(depth) * direction)
            });
            if is_as_written {
                let starts =
                    member.schedule.keys().map(|&id| (id, first * direction)).lean_collect();
                return Ok(Some(Numbering { starts, stride: self.loops[id.0].step.abs() }));
            }
        }
        stage.within_budget(|| {
            let (iterations, around) = (stage.iterations(path)?, stage.nest.loops_around(path));
            let stride = iterations.stride(around.len())?.stride.to_i64().unwrap_or(1).max(1);
            let values = iterations.split(Tuple::anonymous(around.len()), Tuple::anonymous(1));
            let least = values.dimension_min(0)?.coalesce()?;
            let Some(start) = least.as_aff() else { return Ok(None) };
            let start_of = |&id: &StatementId| {
                let outer: Vec<Aff> =
                    around.iter().map(|path| stage.nest.member(path).of(id)).collect();
                (id, start.pullback(&outer))
            };
            Ok(Some(Numbering {
                starts: member.schedule.keys().map(start_of).lean_collect(),
                stride,
            }))
        })
    }
}
