//! Joins the units of each run of straight-line code into statements, and keeps the scalars that
//! live within one statement out of the model.

use std::collections::BTreeMap;
use std::rc::Rc;

use scoplab_ir::VarId;

use super::labels::Labels;
use crate::Granularity;
use crate::build::Unit;
use crate::code::{Code, Operand, Reference, Use};
use crate::function::Analyzed;
use crate::symbolic::Object;

/// What a unit touches.
struct Touch {
    object: Object,
    is_write: bool,
    /// A scalar variable that no pointer reaches.
    scalar: Option<VarId>,
    kills: bool,
}

/// What a label stands before is one statement, whatever the granularity.
pub fn statements<'a>(function: &Analyzed, labels: &Labels, units: Vec<Unit<'a>>) -> Vec<Unit<'a>> {
    let mut statements = Vec::new();
    let is_one_run = |a: &Unit, b: &Unit| {
        Rc::ptr_eq(&a.domain, &b.domain) && labels.of(a.span) == labels.of(b.span)
    };
    for run in units.chunk_by(is_one_run) {
        let touches: Vec<Vec<Touch>> =
            run.iter().map(|unit| touches(function, &unit.code)).collect();
        let leaders = match function.options.granularity {
            _ if labels.of(run[0].span).is_some() => vec![0; run.len()],
            Granularity::Block => vec![0; run.len()],
            Granularity::Store => up_to_each_store(&touches),
            Granularity::ScalarIndependent => sharing_scalars(&touches),
        };
        let mut groups: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        leaders
            .iter()
            .enumerate()
            .for_each(|(unit, leader)| groups.entry(*leader).or_default().push(unit));
        for group in groups.values() {
            let units: Vec<_> =
                group.iter().map(|&unit| (&run[unit], &touches[unit][..])).collect();
            statements.push(joined(function, &units));
        }
    }
    statements
}

fn private_scalar(function: &Analyzed, reference: &Reference) -> Option<VarId> {
    let Object::Variable(variable) = reference.address.object else { return None };
    let facts = &function.facts[variable];
    (reference.address.path.is_empty() && !facts.is_exposed && !facts.is_extent).then_some(variable)
}

fn touches(function: &Analyzed, code: &Code) -> Vec<Touch> {
    let touch = |(used, reference): (Use, &Reference)| Touch {
        object: reference.address.object.clone(),
        is_write: used.is_write,
        scalar: private_scalar(function, reference),
        kills: used.is_write && (!reference.conditional || reference.kills),
    };
    code.references().into_iter().map(touch).collect()
}

/// For each unit, the first of its group.
fn up_to_each_store(touches: &[Vec<Touch>]) -> Vec<usize> {
    let mut leader = 0;
    let lead = |(unit, touches): (usize, &Vec<Touch>)| {
        let own = leader;
        if touches.iter().any(|touch| touch.is_write && touch.scalar.is_none()) {
            leader = unit + 1;
        }
        own
    };
    touches.iter().enumerate().map(lead).collect()
}

/// A unit joins those whose scalars it reads. A group runs where its first unit did, so it also
/// takes in any other group that one of its units could not move ahead of.
fn sharing_scalars(touches: &[Vec<Touch>]) -> Vec<usize> {
    let mut leaders: Vec<usize> = (0..touches.len()).collect();
    let unite = |leaders: &mut Vec<usize>, a: usize, b: usize| {
        let (kept, dropped) = (leaders[a].min(leaders[b]), leaders[a].max(leaders[b]));
        if kept != dropped {
            leaders[dropped..]
                .iter_mut()
                .filter(|leader| **leader == dropped)
                .for_each(|leader| *leader = kept);
        }
    };
    let mut writers: BTreeMap<VarId, usize> = BTreeMap::new();
    for (unit, own) in touches.iter().enumerate() {
        for (touch, scalar) in own.iter().filter_map(|touch| Some((touch, touch.scalar?))) {
            if let Some(&writer) = writers.get(&scalar).filter(|_| !touch.kills) {
                unite(&mut leaders, writer, unit);
            }
            if touch.is_write {
                writers.insert(scalar, unit);
            }
        }
    }
    let conflict = |a: usize, b: usize| {
        touches[a]
            .iter()
            .any(|a| touches[b].iter().any(|b| a.object == b.object && (a.is_write || b.is_write)))
    };
    loop {
        let overtaken = |unit: usize| {
            (leaders[unit]..unit)
                .find(|&other| leaders[other] > leaders[unit] && conflict(other, unit))
        };
        match (0..touches.len()).find_map(|unit| Some((unit, overtaken(unit)?))) {
            Some((unit, other)) => unite(&mut leaders, unit, other),
            None => return leaders,
        }
    }
}

fn joined<'a>(function: &Analyzed, units: &[(&Unit<'a>, &[Touch])]) -> Unit<'a> {
    let mut statement = units[0].0.clone();
    for (unit, _) in &units[1..] {
        statement.code.append(unit.code.clone());
        statement.span = statement.span.to(unit.span);
    }
    // Whether each scalar starts with a write, and whether it is dead after its last use here.
    let mut scalars: BTreeMap<VarId, (bool, bool)> = BTreeMap::new();
    for (unit, touches) in units {
        for (touch, scalar) in touches.iter().filter_map(|touch| Some((touch, touch.scalar?))) {
            let is_dead = unit.live_after.is_some_and(|live| !live.contains(scalar));
            scalars.entry(scalar).or_insert((touch.kills, is_dead)).1 = is_dead;
        }
    }
    let code = &mut statement.code;
    let mut operands: BTreeMap<VarId, Vec<VarId>> = BTreeMap::new();
    for (used, reference) in code.references() {
        let local =
            private_scalar(function, reference).filter(|scalar| scalars[scalar] == (true, true));
        local.into_iter().for_each(|scalar| operands.entry(scalar).or_default().push(used.operand));
    }
    for (scalar, operands) in operands {
        let local =
            code.operands.push(Operand::Local(Box::new(function.body.variables[scalar].clone())));
        code.merge_operands(&operands, local);
    }
    statement
}
