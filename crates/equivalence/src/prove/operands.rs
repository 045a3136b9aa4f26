//! Guesses which operand of a commutative operator goes with which. A wrong guess only loses a proof.

use scoplab_presburger::{Aff, Point, Result, Set};

use super::Prover;
use crate::dataflow::Instance;
use crate::model::{ArrayId, Kind, NodeId};
use crate::sets::{lift, pull_all, value_at, with_parameters};

/// How many stores a guess looks through.
const DEPTH: u32 = 3;
const FUEL: u32 = 400;
const LONGEST_COPY: usize = 32;

/// Evidence that two values are equal; `None` if they cannot be.
type Score = Option<u32>;

/// The array element that a value was last kept in.
pub type Home = Option<(ArrayId, Vec<Aff>)>;

struct Guess<'a> {
    set: &'a Set,
    point: Option<Point>,
    fuel: u32,
}

impl Guess<'_> {
    fn point(&mut self) -> Result<&Point> {
        if self.point.is_none() {
            self.point = self.set.sample()?;
        }
        Ok(self.point.get_or_insert_default())
    }

    /// The same expressions count for more than ones that happen to have the same values.
    fn subscripts(&mut self, own: &[Aff], other: &[Aff]) -> Result<Score> {
        let mut score = 4;
        for (x, y) in own.iter().zip(other).filter(|(x, y)| x != y) {
            if !value_at(&(x - y), self.point()?)?.is_zero() {
                return Ok(None);
            } else if !crate::sets::is_zero_on(self.set, &(x - y))? {
                score = 1;
            }
        }
        Ok(Some(score))
    }
}

impl Prover<'_> {
    pub(super) fn are_commuted(
        &mut self,
        set: &Set,
        ours: &[Instance],
        theirs: &[Instance],
    ) -> Result<bool> {
        let plainly_differ = |a: &Instance, b: &Instance| self.plainly_differ(a.node, b.node);
        if plainly_differ(&ours[0], &theirs[1]) || plainly_differ(&ours[1], &theirs[0]) {
            return Ok(false);
        } else if plainly_differ(&ours[0], &theirs[0]) || plainly_differ(&ours[1], &theirs[1]) {
            return Ok(true);
        }
        let mut guess = Guess { set, point: None, fuel: FUEL };
        let straight = self.score_all(&mut guess, ours, theirs, DEPTH)?;
        guess.fuel = FUEL;
        let turned = [theirs[1].clone(), theirs[0].clone()];
        let swapped = self.score_all(&mut guess, ours, &turned, DEPTH)?;
        let is_close = straight.zip(swapped).is_some_and(|(a, b)| a.abs_diff(b) < 8);
        if is_close && !self.is_trying {
            let [better, worse] =
                if swapped > straight { [&turned, &theirs[..2]] } else { [&theirs[..2], &turned] };
            if self.plainly_fails(set, ours, better)? && !self.plainly_fails(set, ours, worse)? {
                return Ok(swapped <= straight);
            }
        }
        Ok(swapped > straight)
    }

    /// Whether some pair differs before the next stored values, at any point of the set.
    fn plainly_fails(&mut self, set: &Set, ours: &[Instance], theirs: &[Instance]) -> Result<bool> {
        let saved = (std::mem::take(&mut self.failures), self.strategy, self.is_looking_ahead);
        (self.strategy.persists, self.is_looking_ahead, self.is_trying) = (false, true, true);
        let result = ours.iter().zip(theirs).try_for_each(|(a, b)| self.compare(set, a, b));
        let fails = !self.failures.is_empty();
        (self.failures, self.strategy, self.is_looking_ahead) = saved;
        self.is_trying = false;
        result.map(|()| fails)
    }

    fn plainly_differ(&self, a: NodeId, b: NodeId) -> bool {
        let nodes = [a, b].map(|node| &self.flow.model.nodes[node]);
        match nodes.map(|node| &node.kind) {
            _ if self.strategy.reorders => false,
            [Kind::Op(..), Kind::Op(..)] => !self.have_one_operator(a, b),
            [Kind::Real(x), Kind::Real(y)] => x != y,
            _ => false,
        }
    }

    fn score_all(
        &mut self,
        guess: &mut Guess,
        ours: &[Instance],
        theirs: &[Instance],
        depth: u32,
    ) -> Result<Score> {
        let mut total = 0;
        for (a, b) in ours.iter().zip(theirs) {
            match self.score(guess, a, b, depth)? {
                Some(score) => total += score,
                None => return Ok(None),
            }
        }
        Ok(Some(total))
    }

    /// The element that a load reads, if it is one of an array with subscripts.
    pub(super) fn home(&self, instance: &Instance) -> Home {
        let Kind::Load(access) = self.flow.model.nodes[instance.node].kind else { return None };
        let access = &self.flow.model.accesses[access];
        let [(_, subscripts)] = &access.subscripts[..] else { return None };
        (!subscripts.is_empty()).then(|| (access.address.array, pull_all(subscripts, &instance.at)))
    }

    /// Follows the copies that the sample point takes.
    fn origin(&mut self, guess: &mut Guess, instance: &Instance) -> Result<(Instance, Home)> {
        let (mut own, mut home) = (instance.clone(), None);
        'copies: for _ in 0..LONGEST_COPY {
            let Some(sources) = self.flow.sources(own.node)? else { break };
            home = self.home(&own).or(home);
            for source in sources.iter() {
                let mut coordinates = own.at.clone();
                if !source.set.is_plainly_universe() {
                    let point = with_parameters(guess.point()?, source.set.parameters());
                    let values =
                        own.at.iter().map(|aff| value_at(aff, &point)).collect::<Result<_>>()?;
                    let set = lift(&source.set, own.at.len() + source.extra);
                    let here =
                        set.intersect(&set.singleton(&Point { coordinates: values, ..point }))?;
                    let Some(found) = here.sample()? else { continue };
                    coordinates.extend(found.coordinates[own.at.len()..].iter().map(Aff::constant));
                }
                own = Instance { node: source.node, at: pull_all(&source.at, &coordinates) };
                continue 'copies;
            }
            break;
        }
        Ok((own, home))
    }

    fn score(
        &mut self,
        guess: &mut Guess,
        a: &Instance,
        b: &Instance,
        mut depth: u32,
    ) -> Result<Score> {
        let Some(fuel) = guess.fuel.checked_sub(1) else { return Ok(Some(0)) };
        guess.fuel = fuel;
        let ((own, here), (other, there)) = (self.origin(guess, a)?, self.origin(guess, b)?);
        let model = &self.flow.model;
        let mut bonus = 0;
        match [&own, &other].map(|it| model.nodes[it.node].kind.clone()) {
            [Kind::Initial(x), Kind::Initial(y)] if x == y => guess.subscripts(&own.at, &other.at),
            [Kind::Integer(x), Kind::Integer(y)] => {
                guess.subscripts(&[x.pullback(&own.at)], &[y.pullback(&other.at)])
            }
            [Kind::Real(x), Kind::Real(y)] => Ok((x == y).then_some(4)),
            [Kind::Op(op, ours), Kind::Op(_, theirs)]
                if self.have_one_operator(own.node, other.node) =>
            {
                if let (Some((x, here)), Some((y, there))) = (&here, &there)
                    && here.len() == there.len()
                {
                    bonus = guess.subscripts(here, there)?.unwrap_or(0);
                    if x == y && bonus == 4 {
                        return Ok(Some(16));
                    }
                }
                if (own.node, other.node) != (a.node, b.node) {
                    let Some(less) = depth.checked_sub(1) else { return Ok(Some(bonus)) };
                    depth = less;
                }
                let operands = |it: &Instance, nodes: Vec<NodeId>| {
                    Vec::from_iter(nodes.into_iter().map(|node| it.operand(model, node)))
                };
                let (ours, mut theirs) = (operands(&own, ours), operands(&other, theirs));
                let commutes = op.commutes(model.nodes[own.node].ty);
                let mut best = self.score_all(guess, &ours, &theirs, depth)?;
                if commutes && best.is_none_or(|score| score < 8) {
                    theirs.swap(0, 1);
                    best = best.max(self.score_all(guess, &ours, &theirs, depth)?);
                }
                Ok(best.or(self.strategy.reorders.then_some(0)).map(|score| score + bonus))
            }
            kinds => {
                let is_open = |kind: &Kind| match kind {
                    Kind::Load(_) | Kind::Cases(_) | Kind::Op(crate::model::Op::Cast, _) => true,
                    Kind::Initial(array) => {
                        model.arrays[*array].storage != crate::model::Storage::Shared
                    }
                    Kind::Op(..) => self.strategy.reorders,
                    _ => false,
                };
                Ok(kinds.iter().any(is_open).then_some(0))
            }
        }
    }
}
