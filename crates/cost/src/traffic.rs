//! An estimate of the misses in fully associative caches that replace the least recently used line.
//!
//! Code whose lines fit the cache misses once on each, and so does a run of iterations each of
//! which fits, since what one shares with the next is still there. Those lines are counted exactly.
//! Where an iteration does not fit, the next finds only what its end shares with that one's start,
//! and a few such iterations stand for all, weighted by their instances.

use std::collections::BTreeMap;

use scoplab_polyhedral::model::{AccessId, StatementId};
use scoplab_polyhedral::tree::{Branch, Member, ScheduleTree};
use scoplab_presburger::Result;

use crate::layout::{Layout, Lines};
use crate::region::{Node, Place, Region};

/// The iterations that are looked at in the outermost loop whose iterations differ. Each such loop
/// inside it gets a third as many.
const SAMPLES: i64 = 9;
/// Iterations that differ by less than this share are alike.
const TOLERANCE: f64 = 0.02;
/// Code with up to so many caches' worth of lines may still find some of them again.
const NEAR: f64 = 1.5;
const BISECTIONS: usize = 6;

/// The outermost parts of a schedule.
pub struct Nest {
    pub statements: Vec<StatementId>,
    /// For each cache, by array.
    pub misses: Vec<Vec<f64>>,
}

/// The branches and iterations from the root to a region.
type Path = Vec<i64>;
/// In a path, sets a region that is put together apart from those of the tree.
const MARK: i64 = i64::MIN;

/// A first and a last iteration, and whether each of those from the one to the other fits.
type Run = (i64, i64, bool);

struct Estimator<'a> {
    layout: &'a Layout<'a>,
    /// Of the cache at hand, in lines.
    capacity: f64,
    packed: Vec<AccessId>,
    /// What other caches have asked for already.
    lines: BTreeMap<Path, Lines>,
    instances: BTreeMap<Path, f64>,
}

fn total(lines: &Lines) -> f64 {
    lines.iter().sum()
}

fn add(sum: &mut Lines, factor: f64, other: &Lines) {
    sum.iter_mut().zip(other).for_each(|(sum, own)| *sum = (*sum + factor * own).max(0.0));
}

fn step(path: &Path, first: i64, last: i64) -> Path {
    [&path[..], &[first, last]].concat()
}

/// The statements of each outermost part, in order.
pub fn nests(tree: &ScheduleTree, all: impl Iterator<Item = StatementId>) -> Vec<Vec<StatementId>> {
    match tree {
        ScheduleTree::Sequence(branches) => {
            branches.iter().map(|it| it.filter.keys().copied().collect()).collect()
        }
        _ => vec![all.collect()],
    }
}

/// `cache_bytes` has the size of each cache. All start empty.
pub fn estimate(layout: &Layout, tree: &ScheduleTree, cache_bytes: &[u32]) -> Result<Vec<Nest>> {
    let whole = Region::whole(layout.model, layout.sizes)?;
    let (lines, instances) = Default::default();
    let mut estimator = Estimator { layout, capacity: 0.0, packed: Vec::new(), lines, instances };
    let nest = |statements| Nest { statements, misses: Vec::new() };
    let mut nests = Vec::from_iter(nests(tree, layout.model.statement_ids()).into_iter().map(nest));
    for &bytes in cache_bytes {
        estimator.capacity = f64::from(bytes) / layout.line_bytes;
        let all = match tree {
            ScheduleTree::Sequence(branches) => {
                estimator.of_branches(branches, &whole, &Path::new(), SAMPLES)?
            }
            _ => vec![estimator.misses(Place(tree, 0), &whole, &Path::new(), SAMPLES)?],
        };
        for (nest, mut misses) in nests.iter_mut().zip(all.iter().map(|it| layout.by_array(it))) {
            // A small temporary is used all the time.
            for (array, own) in
                misses.iter_mut().enumerate().filter(|it| layout.model.arrays[it.0].temporary)
            {
                if layout.most_lines(array) <= estimator.capacity / 2.0 {
                    *own = own.min(layout.most_lines(array));
                }
            }
            nest.misses.push(misses);
        }
    }
    Ok(nests)
}

impl Estimator<'_> {
    fn lines(&mut self, region: &Region, path: &Path) -> Result<Lines> {
        if let Some(known) = self.lines.get(path) {
            return Ok(known.clone());
        }
        let lines = self.layout.lines(region, &self.packed)?;
        self.lines.insert(path.clone(), lines.clone());
        Ok(lines)
    }

    fn instances(&mut self, region: &Region, path: &Path) -> Result<f64> {
        if let Some(&known) = self.instances.get(path) {
            return Ok(known);
        }
        let instances = region.instances()?;
        self.instances.insert(path.clone(), instances);
        Ok(instances)
    }

    /// With none of the region's lines in the cache.
    fn misses(
        &mut self,
        place: Place,
        region: &Region,
        path: &Path,
        samples: i64,
    ) -> Result<Lines> {
        let lines = self.lines(region, path)?;
        if total(&lines) <= self.capacity {
            return Ok(lines);
        }
        let mut sum = vec![0.0; lines.len()];
        match place.node() {
            Node::Leaf => return Ok(lines),
            Node::Loop(member, body) => {
                let Some((first, last)) = region.range(member)? else { return Ok(lines) };
                let own = Loop { member, body, region, path, last };
                let (runs, is_uniform) = self.runs(&own, first, samples)?;
                for &(start, end, fits) in &runs {
                    let (run, path) = match runs.len() {
                        1 => (region.clone(), path.clone()),
                        _ => (region.during(member, start, end)?, step(path, start, end)),
                    };
                    let misses = match (fits, is_uniform) {
                        (true, _) => self.lines(&run, &path)?,
                        (_, true) => {
                            self.sampled(&own, (start, end), (&run, &path), (1, samples))?
                        }
                        _ => self.sampled(
                            &own,
                            (start, end),
                            (&run, &path),
                            (samples, (samples / 3).max(1)),
                        )?,
                    };
                    add(&mut sum, 1.0, &misses);
                }
            }
            Node::Sequence(branches) => {
                self.of_branches(branches, region, path, samples)?
                    .iter()
                    .for_each(|it| add(&mut sum, 1.0, it));
            }
            Node::Pack(reads, body) => {
                let (outer, inside) = (self.packed.len(), step(path, 0, 0));
                self.packed.extend(reads);
                sum = self.misses(body, region, &inside, samples)?;
                let own = self.lines(region, &inside)?;
                self.packed.truncate(outer);
                // The copy reads the array and writes the buffer, which may then still be cached.
                for (array, copy) in self.layout.copies_for(reads) {
                    let alone = lines[array] - own[array];
                    let source = alone.max(own[copy]);
                    // What the body also uses in place is, on average, half of each phase away.
                    let is_shared = source + (total(&own) - own[copy]) / 2.0 <= self.capacity;
                    sum[array] += if is_shared { alone } else { source };
                    sum[copy] += if source + own[copy] > self.capacity { own[copy] } else { 0.0 };
                }
            }
        }
        Ok(sum)
    }

    /// Of each branch, less what it finds left by those before it.
    fn of_branches(
        &mut self,
        branches: &[Branch],
        region: &Region,
        path: &Path,
        samples: i64,
    ) -> Result<Vec<Lines>> {
        let mut all = Vec::new();
        // The branches that ran last from some position on, and the greatest of them.
        let mut recent: Option<(i64, Part)> = None;
        for (position, branch) in (0..).zip(branches) {
            let own = self.part(
                Place(&branch.child, 0),
                region.taking(branch)?,
                step(path, position, position),
            )?;
            let mut misses = self.misses(own.place, &own.region, &own.path, samples)?;
            recent = Some(match recent {
                None => (position, own),
                Some((start, before)) => {
                    let place = if total(&own.lines) > total(&before.lines) {
                        own.place
                    } else {
                        before.place
                    };
                    let both = self.part(
                        place,
                        before.region.joined(&own.region),
                        step(path, start, position),
                    )?;
                    add(&mut misses, -1.0, &self.hits(&before, &own, &both.lines)?);
                    let is_kept = total(&both.lines) <= self.capacity
                        || total(&own.lines) <= self.capacity / 16.0;
                    if is_kept { (start, both) } else { (position, own) }
                }
            });
            all.push(misses);
        }
        Ok(all)
    }

    fn part<'b>(&mut self, place: Place<'b>, region: Region<'b>, path: Path) -> Result<Part<'b>> {
        Ok(Part { lines: self.lines(&region, &path)?, place, region, path })
    }

    /// The lines of the first part that are still cached when the second comes to them. `joint` are
    /// those of both.
    fn hits(&mut self, first: &Part, second: &Part, joint: &Lines) -> Result<Lines> {
        let mut common = shared(&first.lines, &second.lines, joint);
        if total(joint) <= self.capacity || total(&common) <= TOLERANCE * total(&second.lines) {
            let share = f64::from(u8::from(total(joint) <= self.capacity));
            return Ok(common.into_iter().map(|it| it * share).collect());
        }
        // If both go through what they share in one order, a line that lies so far through the one
        // is used again as far through the other.
        let mut passed = 0;
        let is_near = total(&first.lines).min(total(&second.lines)) <= NEAR * self.capacity;
        for third in (0..3).filter(|_| is_near) {
            let between = cut(first, third, true)?.joined(&cut(second, third, false)?);
            passed += u8::from(
                total(&self.lines(
                    &between,
                    &[&first.path[..], &[MARK, third, MARK], &second.path].concat(),
                )?) <= self.capacity,
            );
        }
        common.iter_mut().for_each(|it| *it *= f64::from(passed) / 3.0);
        if passed < 3 {
            let seam = self.across_the_seam(first, second)?;
            common.iter_mut().zip(seam).for_each(|(all, own)| *all = all.max(own));
        }
        Ok(common)
    }

    /// What the end of one part shares with the start of the next: data that both use all the time.
    fn across_the_seam(&mut self, first: &Part, second: &Part) -> Result<Lines> {
        let (end, start) = (self.edge(first, true)?, self.edge(second, false)?);
        let joint = self.lines(
            &end.region.joined(&start.region),
            &[&end.path[..], &[MARK], &start.path].concat(),
        )?;
        let share =
            f64::from(u8::from(total(&end.lines).midpoint(total(&start.lines)) <= self.capacity));
        Ok(shared(&end.lines, &start.lines, &joint).into_iter().map(|it| it * share).collect())
    }

    /// The last or the first branch or iteration of a part, as far down as it takes to fit.
    fn edge<'b>(&mut self, whole: &Part<'b>, is_end: bool) -> Result<Part<'b>> {
        let mut part = whole.clone();
        while total(&part.lines) > self.capacity {
            let Part { place, region, path, .. } = &part;
            let (place, region, time) = match place.node() {
                Node::Leaf => break,
                Node::Pack(_, body) => (body, region.clone(), MARK),
                Node::Loop(member, body) => {
                    let Some((first, last)) = region.range(member)? else { break };
                    let time = if is_end { last } else { first };
                    (body, region.during(member, time, time)?, time)
                }
                Node::Sequence(branches) => {
                    let mut taken = Vec::new();
                    for (position, branch) in (0..).zip(branches) {
                        let own = region.taking(branch)?;
                        taken.extend((!own.is_empty()).then_some((
                            Place(&branch.child, 0),
                            own,
                            position,
                        )));
                    }
                    // A lone statement beside a loop takes little out of the cache.
                    let is_loop = |it: &(Place, _, _)| !matches!(it.0.node(), Node::Leaf);
                    let mut loops = taken.into_iter().filter(is_loop);
                    let Some(own) = (if is_end { loops.next_back() } else { loops.next() }) else {
                        break;
                    };
                    own
                }
            };
            part = self.part(place, region, step(path, time, time))?;
        }
        Ok(part)
    }

    /// The time of the first iteration from one on, and its lines.
    fn probe(&mut self, own: &Loop, time: i64) -> Result<(i64, f64)> {
        let (time, iteration) = own.region.iteration(own.member, time, own.last)?;
        Ok((time, total(&self.lines(&iteration, &step(own.path, time, time))?)))
    }

    /// The ranges of iterations that all fit or all do not, and whether the iterations are alike.
    fn runs(&mut self, own: &Loop, first: i64, samples: i64) -> Result<(Vec<Run>, bool)> {
        let capacity = self.capacity;
        let mut probes = Vec::new();
        for time in spread(first, own.last, samples.min(3)) {
            probes.push(self.probe(own, time)?);
        }
        let is_uniform = probes.iter().all(|it| (it.1 - probes[0].1).abs() <= TOLERANCE * it.1)
            && probes.len() > 2;
        if !is_uniform && samples > 1 {
            // The very ends are often idle, or have only parts of tiles.
            let margin = (own.last - first) / 50;
            probes.insert(0, self.probe(own, first + margin)?);
            probes.push(self.probe(own, own.last - margin)?);
        }
        let mut runs = vec![(first, own.last, probes[0].1 <= capacity)];
        for pair in probes.windows(2).filter(|it| (it[0].1 <= capacity) != (it[1].1 <= capacity)) {
            let (mut before, mut after, fits) = (pair[0].0, pair[1].0, pair[1].1 <= capacity);
            for _ in 0..if samples == SAMPLES { BISECTIONS } else { BISECTIONS / 2 } {
                let (middle, lines) = self.probe(own, before.midpoint(after))?;
                match (lines <= capacity) == fits {
                    true => after = middle,
                    false => before = middle,
                }
            }
            let start = (before + 1).midpoint(after).max(before + 1);
            runs.last_mut().expect("there is a first run").1 = start - 1;
            runs.push((start, own.last, fits));
        }
        Ok((runs, is_uniform))
    }

    /// Of a run of iterations that do not fit, from some of them with some samples inside each.
    fn sampled(
        &mut self,
        own: &Loop,
        (first, last): (i64, i64),
        (run, path): (&Region, &Path),
        (count, inside): (i64, i64),
    ) -> Result<Lines> {
        let (mut sum, mut instances) = (self.layout.no_lines(), 0.0);
        for time in spread(first, last, count) {
            let (time, iteration) = own.region.iteration(own.member, time, own.last)?;
            let path = step(own.path, time, time);
            add(&mut sum, 1.0, &self.misses(own.body, &iteration, &path, inside)?);
            instances += self.instances(&iteration, &path)?;
            if time < own.last {
                let (later, next) = own.region.iteration(own.member, time + 1, own.last)?;
                let (this, next) = (
                    self.part(own.body, iteration, path)?,
                    self.part(own.body, next, step(own.path, later, later))?,
                );
                // The first iteration finds nothing.
                let iterations = last - first + 1;
                let share = if iterations <= count { 1.0 } else { 1.0 - 1.0 / iterations as f64 };
                let hits = if total(&this.lines) <= NEAR * self.capacity {
                    let both = own.region.during(own.member, time, later)?;
                    let joint = self.lines(&both, &step(own.path, time, later))?;
                    self.hits(&this, &next, &joint)?
                } else {
                    self.across_the_seam(&this, &next)?
                };
                add(&mut sum, -share, &hits);
            }
        }
        let weight = self.instances(run, path)? / instances.max(1.0);
        Ok(sum.into_iter().map(|it| it * weight).collect())
    }
}

#[derive(Clone)]
struct Part<'a> {
    place: Place<'a>,
    region: Region<'a>,
    path: Path,
    lines: Lines,
}

fn shared(first: &Lines, second: &Lines, joint: &Lines) -> Lines {
    (0..joint.len()).map(|k| (first[k] + second[k] - joint[k]).max(0.0)).collect()
}

/// What runs after or before the middle of a third of a part's outermost loop that repeats.
fn cut<'a>(part: &Part<'a>, third: i64, is_after: bool) -> Result<Region<'a>> {
    let mut place = part.place;
    let (member, first, last) = loop {
        place = match place.node() {
            Node::Pack(_, body) => body,
            Node::Loop(member, body) => match part.region.range(member)? {
                Some((first, last)) if first < last => break (member, first, last),
                _ => body,
            },
            Node::Leaf | Node::Sequence(_) => return Ok(part.region.clone()),
        };
    };
    let time = spread(first, last, 3).nth(third as usize).unwrap_or(last);
    if is_after {
        part.region.during(member, time, last)
    } else {
        part.region.during(member, first, time)
    }
}

struct Loop<'a> {
    member: &'a Member,
    body: Place<'a>,
    region: &'a Region<'a>,
    path: &'a Path,
    last: i64,
}

/// The middles of at most so many equal parts of a range.
fn spread(first: i64, last: i64, count: i64) -> impl Iterator<Item = i64> {
    let length = i128::from(last) - i128::from(first) + 1;
    let count = length.min(count.into());
    (0..count).map(move |part| first + (length * (2 * part + 1) / (2 * count)) as i64)
}
