//! The cache lines that instances touch.
//!
//! An array starts a line. A row that is no whole number of lines may start anywhere in one, so its
//! lines are counted as the mean over those places: in units of the greatest size that divides both
//! a row and a line, each element touches the units of one whole line from its own on.

use scoplab_polyhedral::model::{Access, AccessId, ArrayId, Model, StatementId};
use scoplab_presburger::{Aff, Constraint, Int, Map, Optimum, Point, Result, Set, Tuple};

use crate::region::{Region, size_of, with_sizes};
use crate::sizes;

/// In a row of more lines than this, the line that it shares with the next is not worth a look.
const LONG_ROW: i64 = 64;

/// Whether each instance touches one known element.
pub(crate) fn is_regular(access: &Access) -> Result<bool> {
    Ok(access.subscripts.is_some() || access.relation.is_single_valued()?)
}

struct Shape {
    /// From an element to its row and its units.
    units: Map,
    /// The share of a line that a unit is.
    share: f64,
    /// Of a short row, if a line has several: its units, and those of a line.
    row: Option<(i64, i64)>,
    /// The most lines that the array has.
    lines: f64,
}

/// Storage that loop generation adds: a temporary array, or a packed copy for some reads.
pub struct Buffer {
    pub array: ArrayId,
    pub reads: Vec<AccessId>,
    pub elements: f64,
}

/// All that one statement does to one array, but that the reads of each packed copy stand alone.
struct Reference {
    array: ArrayId,
    copy: Option<usize>,
    elements: Option<Map>,
    units: Option<Map>,
    /// How many of the accesses go where data say. Each is taken to touch another line.
    irregular: f64,
}

pub struct Layout<'a> {
    pub(crate) model: &'a Model,
    pub(crate) sizes: &'a Point,
    pub(crate) line_bytes: f64,
    shapes: Vec<Shape>,
    copies: Vec<Buffer>,
    /// By statement. Scalars lie in registers, and have none.
    references: Vec<Vec<Reference>>,
}

/// For each array of the model, and then for each packed copy.
pub(crate) type Lines = Vec<f64>;

impl<'a> Layout<'a> {
    pub fn new(
        model: &'a Model,
        sizes: &'a Point,
        line_bytes: u32,
        buffers: Vec<Buffer>,
    ) -> Result<Layout<'a>> {
        let (temporaries, copies): (Vec<_>, Vec<_>) =
            buffers.into_iter().partition(|it| it.reads.is_empty());
        let kept = |id| {
            temporaries.iter().filter(|it| it.array == id).map(|it| it.elements).reduce(f64::max)
        };
        let shapes =
            model.array_ids().map(|id| shape(model, id, sizes, line_bytes.into(), kept(id)));
        let shapes: Vec<Shape> = shapes.collect();
        let references =
            model.statement_ids().map(|id| references(model, id, sizes, &shapes, &copies));
        let references = references.collect::<Result<_>>()?;
        Ok(Layout { model, sizes, line_bytes: line_bytes.into(), shapes, copies, references })
    }

    pub(crate) fn most_lines(&self, array: usize) -> f64 {
        self.shapes[array].lines
    }

    pub(crate) fn no_lines(&self) -> Lines {
        vec![0.0; self.shapes.len() + self.copies.len()]
    }

    /// With the copies counted as their arrays.
    pub(crate) fn by_array(&self, lines: &Lines) -> Vec<f64> {
        let (own, copies) = lines.split_at(self.shapes.len());
        let mut all = own.to_vec();
        self.copies.iter().zip(copies).for_each(|(copy, lines)| all[copy.array.0] += lines);
        all
    }

    /// The places in [`Lines`] of the array and of the buffer, for each copy that these reads get.
    pub(crate) fn copies_for(&self, reads: &[AccessId]) -> Vec<(usize, usize)> {
        let own = self.copies.iter().zip(self.shapes.len()..);
        let own = own.filter(|(copy, _)| reads.contains(&copy.reads[0]));
        own.map(|(copy, place)| (copy.array.0, place)).collect()
    }

    /// The `copied` reads have been packed before the region, and any others are packed in it.
    pub(crate) fn lines(&self, region: &Region, copied: &[AccessId]) -> Result<Lines> {
        let arrays = self.shapes.len();
        let mut lines = self.no_lines();
        // The units of each array, and the elements of each copy.
        let mut touched: Vec<Option<Set>> = vec![None; lines.len()];
        for (statement, instances) in &region.parts {
            for Reference { array, copy, elements, units, irregular } in
                &self.references[statement.0]
            {
                if *irregular > 0.0 {
                    lines[array.0] += irregular * size_of(instances)?;
                }
                let is_copied = copy.is_some_and(|it| copied.contains(&self.copies[it].reads[0]));
                let places = [(!is_copied).then_some(array.0), copy.map(|it| arrays + it)];
                for (place, map) in places.into_iter().zip([units, elements]) {
                    let (Some(place), Some(map)) = (place, map) else { continue };
                    let (own, all) = (instances.apply(map)?, &mut touched[place]);
                    *all = Some(all.take().map_or(Ok(own.clone()), |all| all.union(&own))?);
                }
            }
        }
        for (index, elements) in touched.split_off(arrays).into_iter().enumerate() {
            let Buffer { array, elements: most, .. } = self.copies[index];
            let elements = elements.map_or(Ok(0.0), |it| size_of(&it))?.min(most);
            lines[arrays + index] =
                elements * f64::from(self.model[array].element.bytes) / self.line_bytes;
        }
        for (index, units) in touched.into_iter().enumerate() {
            let shape = &self.shapes[index];
            if let Some(mut units) = units {
                let unit = Aff::dimension(units.dimension_count() - 1);
                // What sticks out of a row lies on the start of the next, which is counted too.
                if let Some((row, line)) = shape.row
                    && matches!(units.minimum(&unit)?, Optimum::Value(first) if first < line)
                {
                    units = units.constrain(&Constraint::less(&unit, &Aff::constant(row)));
                }
                lines[index] += size_of(&units)? * shape.share;
            }
            lines[index] = lines[index].min(shape.lines);
        }
        Ok(lines)
    }
}

fn shape(model: &Model, id: ArrayId, sizes: &Point, line: i64, kept: Option<f64>) -> Shape {
    let array = &model[id];
    let number = |extent: &Option<Aff>| with_sizes(extent.as_ref()?, sizes).as_constant()?.to_i64();
    let extents = Vec::from_iter(array.extents.iter().map(|it| number(it).filter(|&it| it > 0)));
    // Rows that are no longer than a line count as the elements of the dimension before.
    let (mut depth, mut stride) = (extents.len().max(1), i64::from(array.element.bytes));
    let mut offset = Aff::dimension(depth - 1) * stride;
    while depth > 1
        && let Some(bytes) =
            extents[depth - 1].and_then(|it| it.checked_mul(stride)).filter(|&it| it <= line)
    {
        (depth, stride) = (depth - 1, bytes);
        offset = offset + Aff::dimension(depth - 1) * stride;
    }
    let row =
        if depth > 1 { extents[depth - 1].and_then(|it| it.checked_mul(stride)) } else { Some(0) };
    let unit = Int::from(row.unwrap_or(stride)).gcd(&line.into()).to_i64().unwrap_or(1);
    let inputs = extents.len().max(1);
    let start = Aff::dimension(inputs + depth - 1) * unit;
    let same = |k| Constraint::equal(&Aff::dimension(k), &Aff::dimension(inputs + k));
    let constraints = (0..depth - 1).map(same).chain([
        Constraint::less(&(&offset - unit), &start),
        Constraint::less(&start, &(offset + i64::from(array.element.bytes) + (line - unit))),
    ]);
    let all = extents.iter().map(|it| it.map_or(f64::INFINITY, |it| it as f64)).product();
    let lines = |elements: f64| (elements * f64::from(array.element.bytes) / line as f64).ceil();
    Shape {
        units: Map::from_constraints(
            Tuple::anonymous(inputs),
            Tuple::anonymous(depth),
            constraints,
        ),
        share: unit as f64 / line as f64,
        row: row
            .filter(|&row| unit < line && row < LONG_ROW * line)
            .map(|it| (it / unit, line / unit)),
        lines: lines(kept.filter(|_| array.temporary).unwrap_or(all)),
    }
}

fn references(
    model: &Model,
    statement: StatementId,
    sizes: &Point,
    shapes: &[Shape],
    copies: &[Buffer],
) -> Result<Vec<Reference>> {
    let mut all: Vec<Reference> = Vec::new();
    for (id, access) in
        model.accesses_of(statement).filter(|it| !model[it.1.array].extents.is_empty())
    {
        let (array, copy) = (access.array, copies.iter().position(|it| it.reads.contains(&id)));
        let place =
            all.iter().position(|it| (it.array, it.copy) == (array, copy)).unwrap_or_else(|| {
                all.push(Reference { array, copy, elements: None, units: None, irregular: 0.0 });
                all.len() - 1
            });
        let own = &mut all[place];
        if is_regular(access)? {
            let flat = Tuple::anonymous(model[array].extents.len());
            let map = sizes::at(&access.relation, sizes).with_range_tuple(flat);
            own.elements = Some(own.elements.take().map_or(Ok(map.clone()), |it| it.union(&map))?);
        } else if !access.is_write() || own.irregular == 0.0 {
            own.irregular += 1.0;
        }
    }
    for own in &mut all {
        let units =
            own.elements.as_ref().map(|it| it.apply_range(&shapes[own.array.0].units)?.coalesce());
        own.units = units.transpose()?;
    }
    Ok(all)
}
