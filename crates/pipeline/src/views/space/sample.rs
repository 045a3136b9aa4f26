//! Picks sizes for which some sets are small enough to draw, and lists their points.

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
}

impl Sample {
    /// The more axes the picture has, the shorter they are.
    pub fn new(
        names: &[Name],
        context: &Set,
        sets: &[Set],
        depth: usize,
        request: &SpaceRequest,
    ) -> Result<Sample> {
        let usual_side = [16, 16, 12, 6, 4].get(depth).copied().unwrap_or(3);
        let parameters = choose_values(names, context, sets, request, usual_side)?;
        let fix = |set: &Set| {
            parameters.iter().fold(set.clone(), |set, (name, value)| set.fix_parameter(name, value))
        };
        let whole: Vec<Set> = sets.iter().map(fix).collect();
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
        Ok(Sample { parameters, sets, points, notes: notes.into_iter().collect(), depth })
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

/// The values asked for; for the others, those nearest to `usual` that leave no set empty.
fn choose_values(
    names: &[Name],
    context: &Set,
    sets: &[Set],
    request: &SpaceRequest,
    usual: i64,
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

fn enumerate(sets: &[Set], parameters: &[(Name, Int)]) -> Result<Vec<(usize, Point)>> {
    let mut points = Vec::new();
    for (index, set) in sets.iter().enumerate() {
        let complete = |point| (index, Point { parameters: parameters.to_vec(), ..point });
        points.extend(set.points()?.into_iter().map(complete));
    }
    Ok(points)
}
