//! Picks sizes for which some sets are small enough to draw, and lists their points.

use scoplab_polyhedral::model::{Model, Statement};
use scoplab_presburger::{Aff, Constraint, Int, Name, Optimum, Point, Result, Set};

use crate::report::{NamedValue, SpaceRequest};

const DEFAULT_MOST_POINTS: u32 = 5_000;
const MOST_POINTS: u32 = 100_000;

pub(super) struct Sample {
    pub parameters: Vec<(Name, Int)>,
    /// The sets under those values, cut short where they are too large.
    pub sets: Vec<Set>,
    /// Each with the position of its set.
    pub points: Vec<(usize, Point)>,
    pub notes: Vec<String>,
    depth: usize,
    side: i64,
}

/// How long the axes of a picture are, unless the user says.
pub(super) struct Scale {
    depth: usize,
    side: i64,
    /// The parameters that only count the steps of a time loop.
    steps: Vec<Name>,
}

impl Scale {
    /// The more axes the picture has, the shorter they are.
    pub fn of_depth(depth: usize) -> Scale {
        Scale {
            depth,
            side: [16, 16, 12, 6, 4].get(depth).copied().unwrap_or(3),
            steps: Vec::new(),
        }
    }

    /// They are shorter too where many statements share a point. A time loop has few steps,
    /// since skewing by it would draw the picture out to a sliver.
    pub fn of(model: &Model) -> Result<Scale> {
        let statements = &model.statements;
        let mut scale = Scale::of_depth(statements.iter().map(Statement::depth).max().unwrap_or(0));
        let bodies = statements.chunk_by(|a, b| a.loops == b.loops);
        if scale.depth > 1 && bodies.map(<[_]>::len).max() > Some(2) {
            scale.side = scale.side * 2 / 3;
        }
        let mut subscripts = model.accesses().flat_map(|(_, it)| it.subscripts.iter().flatten());
        if matches!(scale.depth, 2 | 3)
            && !subscripts.any(|subscript| subscript.involves_dimension(0))
        {
            scale.steps = model.parameters.clone();
            for statement in statements {
                for bound in statement.domain.disjuncts()?.iter().flat_map(|it| it.constraints()) {
                    if bound.expression.last_dimension() > Some(0) {
                        scale.steps.retain(|name| !bound.expression.parameters().contains(name));
                    }
                }
            }
            scale.side += if scale.depth == 3 && !scale.steps.is_empty() { 2 } else { 0 };
        }
        Ok(scale)
    }

    pub fn at_least(self, side: i64) -> Scale {
        Scale { side: self.side.max(side), ..self }
    }

    fn usual_value(&self, parameter: &Name) -> i64 {
        match self.depth {
            _ if !self.steps.contains(parameter) => self.side,
            2 => 8,
            _ => 3,
        }
    }
}

impl Sample {
    pub fn new(
        names: &[Name],
        context: &Set,
        sets: &[Set],
        scale: &Scale,
        request: &SpaceRequest,
    ) -> Result<Sample> {
        let (depth, usual_side) = (scale.depth, scale.side);
        let parameters = choose_values(names, context, sets, request, scale)?;
        let whole: Vec<Set> = sets.iter().map(|set| fixed(set, &parameters)).collect();
        let boxes = whole.iter().map(ranges).collect::<Result<Vec<_>>>()?;

        // Loops with constant bounds are cut to the usual side; others may be as long as asked.
        let largest = parameters.iter().map(|(_, value)| i64::from(small(value)).abs()).max();
        let mut side =
            largest.map_or(usual_side, |it| (2 * it + 1).max(usual_side)).min(MOST_POINTS.into());
        let most = request.max_points.unwrap_or(DEFAULT_MOST_POINTS).min(MOST_POINTS) as usize;
        let volume = |side: i64| -> f64 {
            let of_box = |ranges: &Vec<(Int, i64)>| {
                ranges.iter().map(|it| it.1.min(side) as f64).product::<f64>()
            };
            boxes.iter().map(of_box).sum()
        };
        let (sets, points) = loop {
            // A triangular nest fills a sixth of its box, so such a box is worth a count.
            if side == 1 || volume(side) <= 6.0 * most as f64 {
                let sets: Vec<Set> =
                    whole.iter().zip(&boxes).map(|(set, it)| cut(set, it, side)).collect();
                let points = enumerate(&sets, &parameters)?;
                if side == 1 || points.len() <= most {
                    break (sets, points);
                }
            }
            side = (side - 1).min(side * 7 / 8).max(1);
        };
        let is_cut = boxes.iter().flatten().any(|&(_, length)| length > side);
        let notes =
            is_cut.then(|| format!("Only the first {side} values along each axis are shown."));
        Ok(Sample { parameters, sets, points, notes: notes.into_iter().collect(), depth, side })
    }

    /// Another set under the same values: its part in `within`, or else its own first points.
    pub fn window(&self, set: &Set, within: Option<&Set>) -> Result<Set> {
        let set = fixed(set, &self.parameters);
        if let Some(within) = within {
            let common = set.intersect(&within.with_tuple(set.tuple().clone()))?;
            if !common.is_empty()? {
                return Ok(common);
            }
        }
        Ok(cut(&set, &ranges(&set)?, self.side))
    }

    /// The side of a tile in the picture.
    pub fn tile_size(&self) -> i64 {
        [4, 4, 4, 3].get(self.depth).copied().unwrap_or(2)
    }

    pub fn named_values(&self) -> Vec<NamedValue> {
        let named = |(name, value): &(Name, Int)| NamedValue {
            name: name.to_string(),
            value: small(value),
        };
        self.parameters.iter().map(named).collect()
    }
}

/// The value as reports hold it; one that is too large becomes the nearest that fits.
pub(super) fn small(value: &Int) -> i32 {
    let nearest = if value.is_negative() { i32::MIN } else { i32::MAX };
    value.to_i64().and_then(|value| value.try_into().ok()).unwrap_or(nearest)
}

/// The values asked for; for the others, those nearest to the usual ones that leave no set empty.
fn choose_values(
    names: &[Name],
    context: &Set,
    sets: &[Set],
    request: &SpaceRequest,
    scale: &Scale,
) -> Result<Vec<(Name, Int)>> {
    let mut allowed = context.clone();
    let narrow = |allowed: &mut Set, narrower: Set| -> Result<bool> {
        let is_possible = !narrower.is_empty()?;
        if is_possible {
            *allowed = narrower;
        }
        Ok(is_possible)
    };
    for name in names {
        if let Some(&value) = request.parameters.as_ref().and_then(|asked| asked.get(&**name)) {
            let fixed = allowed.fix_parameter(name, value);
            narrow(&mut allowed, fixed)?;
        }
    }
    for set in sets {
        let inhabited = allowed.intersect(&set.params())?.coalesce()?;
        narrow(&mut allowed, inhabited)?;
    }
    let mut values = Vec::new();
    for name in names {
        let usual = scale.usual_value(name);
        let (parameter, wanted) = (Aff::parameter(name), Aff::constant(usual));
        let from_usual = allowed.constrain(&Constraint::less_equal(&wanted, &parameter));
        let value = match (from_usual.minimum(&parameter)?, allowed.maximum(&parameter)?) {
            (Optimum::Value(value), _) | (_, Optimum::Value(value)) => value,
            _ => Int::from(usual),
        };
        allowed = allowed.fix_parameter(name, &value);
        values.push((name.clone(), value));
    }
    Ok(values)
}

/// The first value of each dimension, and how many there are.
fn ranges(set: &Set) -> Result<Vec<(Int, i64)>> {
    let range = |dimension| {
        let value = Aff::dimension(dimension);
        Ok(match (set.minimum(&value)?, set.maximum(&value)?) {
            (Optimum::Value(least), Optimum::Value(greatest)) => {
                let length = i64::from(small(&(greatest - &least))) + 1;
                (least, length)
            }
            (Optimum::Empty, _) => (Int::from(0), 0),
            (Optimum::Value(least), _) => (least, i64::MAX),
            (_, Optimum::Value(greatest)) => (greatest - 7, i64::MAX),
            _ => (Int::from(0), i64::MAX),
        })
    };
    (0..set.dimension_count()).map(range).collect()
}

fn cut(set: &Set, ranges: &[(Int, i64)], side: i64) -> Set {
    let long = ranges.iter().enumerate().filter(|(_, (_, length))| *length > side);
    long.fold(set.clone(), |set, (dimension, (first, _))| {
        let offset = Aff::dimension(dimension) - first;
        let within = Constraint::less(&offset, &Aff::constant(side));
        set.constrain(&within).constrain(&Constraint::non_negative(offset))
    })
}

fn fixed(set: &Set, parameters: &[(Name, Int)]) -> Set {
    parameters.iter().fold(set.clone(), |set, (name, value)| set.fix_parameter(name, value))
}

pub(super) fn enumerate(sets: &[Set], parameters: &[(Name, Int)]) -> Result<Vec<(usize, Point)>> {
    let mut points = Vec::new();
    for (index, set) in sets.iter().enumerate() {
        let complete = |point| (index, Point { parameters: parameters.to_vec(), ..point });
        points.extend(set.points()?.into_iter().map(complete));
    }
    Ok(points)
}
