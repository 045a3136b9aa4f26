//! What a proof must show: no new hazards, and equal contents of all that the caller can see.

use std::collections::{BTreeMap, VecDeque};

use scoplab_presburger::{Result, Set};

use super::{Failure, Prover, Strategy};
use crate::dataflow::{Dataflow, Instance};
use crate::extract::Extraction;
use crate::interface::Interface;
use crate::model::{Access, Address, ArrayId, Kind, Model, NodeId, Scalar, Severity, Storage};
use crate::sets::{
    dimensions, empty, everywhere, is_within, join, meet, minus, project, tidy, universe,
};
use crate::{Arithmetic, Obstacle, Place, Side};

/// The two versions, ready for attempts at a proof.
pub struct Proof {
    pub flow: Dataflow,
    arithmetic: Arithmetic,
    /// For each output: its final value in each version.
    outputs: Vec<[NodeId; 2]>,
    /// The parameters at which the first version is surely undefined.
    pub undefined: Set,
    /// Those that matter: in range, and not undefined.
    relevant: Set,
    /// What goes wrong in the second version alone, or in the model.
    hazards: Vec<(Set, Obstacle)>,
}

pub struct Attempt {
    pub failures: Vec<Failure>,
    /// If the strategy persists: the parameters for which the proof holds.
    pub proved: Set,
    /// Whether floating-point terms were matched in another order, and integer ones.
    pub has_reordered: [bool; 2],
}

/// A load after the last statement, of any element.
fn final_value(model: &mut Model, array: ArrayId, ty: Scalar, rank: usize, place: Place) -> NodeId {
    let region = model.add_free_region(universe(rank), place.side);
    let access = model.accesses.push(Access {
        address: Address::start(array),
        ty,
        region,
        position: usize::MAX,
        value: None,
        is_certain: true,
        place,
        subscripts: everywhere(dimensions(0..rank)),
    });
    model.add_node(Kind::Load(access), ty, region, place)
}

impl Proof {
    pub fn new(
        interface: &Interface,
        extraction: &mut Extraction,
        arithmetic: Arithmetic,
    ) -> Result<Proof> {
        let mut model =
            std::mem::replace(&mut extraction.model, Model::new(Default::default(), universe(0)));
        let mut written = Vec::new();
        for access in model.live.iter().map(|&id| &model.accesses[id]) {
            let array = access.address.array;
            let is_seen = model.arrays[array].storage == Storage::Shared
                || extraction.results.contains(&array);
            for (_, subscripts) in
                access.subscripts.iter().filter(|_| is_seen && access.value.is_some())
            {
                let arrays = if extraction.results.contains(&array) {
                    extraction.results
                } else {
                    [array; 2]
                };
                if !written.contains(&(arrays, access.ty, subscripts.len())) {
                    written.push((arrays, access.ty, subscripts.len()));
                }
            }
        }
        let mut outputs = Vec::new();
        for (arrays, ty, rank) in written {
            outputs.push(Side::BOTH.map(|side| {
                let place = Place { side, span: interface.function(side).span };
                final_value(&mut model, arrays[side.index()], ty, rank, place)
            }));
        }

        let of_first = |severity| -> Result<Set> {
            let own = model
                .hazards
                .iter()
                .filter(|it| it.place.side == Side::First && it.severity == severity);
            own.into_iter().try_fold(empty(0), |all, it| match is_within(&it.set, &all)? {
                true => Ok(all),
                false => join(&all, &project(&it.set, 0))?.coalesce(),
            })
        };
        let undefined = of_first(Severity::Certain)?;
        let overrunning = join(&undefined, &of_first(Severity::Overrun)?)?;
        let mut hazards = Vec::new();
        for hazard in &model.hazards {
            let excused =
                if hazard.severity == Severity::Overrun { &overrunning } else { &undefined };
            let counts =
                hazard.place.side == Side::Second || hazard.severity == Severity::Unmodelled;
            if counts && !is_within(&hazard.set, excused)? {
                let obstacle =
                    Obstacle { message: hazard.message.clone(), places: vec![hazard.place] };
                hazards.push((minus(&hazard.set, excused)?, obstacle));
            }
        }
        let relevant = minus(&extraction.limits, &undefined)?;
        Ok(Proof { flow: Dataflow::new(model), arithmetic, outputs, undefined, relevant, hazards })
    }

    /// Whether some operator may be reordered.
    pub fn has_sums(&self) -> bool {
        let model = &self.flow.model;
        model.nodes.ids().any(|node| super::sums::Sum::of(model, node, self.arithmetic).is_some())
    }

    /// For the parameters of a set. The failures so far are kept if the budget runs out.
    pub fn attempt(&mut self, strategy: Strategy, within: &Set) -> (Attempt, Result<()>) {
        let context = self.flow.model.context.clone();
        let mut prover = Prover {
            flow: &mut self.flow,
            arithmetic: self.arithmetic,
            strategy,
            alive: context,
            relevant: &self.relevant,
            obligations: Vec::new(),
            by_nodes: BTreeMap::new(),
            queue: VecDeque::new(),
            current: None,
            is_looking_ahead: false,
            is_trying: false,
            failures: Vec::new(),
            has_reordered: [false; 2],
        };
        let mut run = || {
            prover.alive = tidy(&meet(&prover.alive, within)?)?;
            for (set, obstacle) in &self.hazards {
                prover.fail(set, obstacle.clone())?;
            }
            for nodes in &self.outputs {
                let rank = prover.flow.model.depth(nodes[0]);
                let [a, b] = nodes.map(|node| Instance { node, at: dimensions(0..rank) });
                prover.compare(&meet(&universe(rank), &prover.alive)?, &a, &b)?;
            }
            prover.discharge()
        };
        let result = run();
        let Prover { failures, alive, has_reordered, .. } = prover;
        (Attempt { failures, proved: alive, has_reordered }, result)
    }
}
