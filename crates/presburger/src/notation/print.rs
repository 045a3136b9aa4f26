//! Writes relations the way people do.
//!
//! A dimension that the earlier ones determine is written as its value in the tuple. Each inequality is
//! solved for its last variable, and a lower and an upper bound on the same sum make one chain:
//! `0 <= i < n`. Disjuncts with the same tuples are joined by `or`, others by `;`.

use std::borrow::Cow;

use scoplab_lean::LeanSort;

use super::names::{Names, split_remainders};
use crate::conjunction::Conjunction;
use crate::row::Row;
use crate::space::Space;
use crate::{Aff, Int, Name};

/// Beyond this, floors inside floors are written with `exists`, which names each only once.
const MOST_EXPANDED_TERMS: u64 = 200;

/// The tuples of some disjuncts, and the condition of each.
pub(super) struct Group {
    pub head: String,
    pub conditions: Vec<String>,
}

/// `[n] -> { a; b }`
pub(super) fn braces(parameters: &[Name], groups: &[Group]) -> String {
    let mut out = String::new();
    if !parameters.is_empty() {
        out = format!("[{}] -> ", parameters.join(", "));
    }
    out.push('{');
    for (index, Group { head, conditions }) in groups.iter().enumerate() {
        out.push_str(if index > 0 { "; " } else { " " });
        out.push_str(head);
        if conditions.iter().any(String::is_empty) {
            out.push_str(if head.is_empty() { ":" } else { "" });
            continue;
        }
        out.push_str(if head.is_empty() { ": " } else { " : " });
        out.push_str(if conditions.is_empty() { "false" } else { "" });
        for (index, condition) in conditions.iter().enumerate() {
            let is_enclosed = conditions.len() > 1 && condition.contains(" and ");
            out.push_str(if index > 0 { " or " } else { "" });
            out.extend(if is_enclosed { ["(", condition, ")"] } else { ["", condition, ""] });
        }
    }
    out + " }"
}

/// `all_parameters` are those of the whole text, which the names must avoid.
pub(super) fn groups(space: &Space, parts: &[Conjunction], all_parameters: &[Name]) -> Vec<Group> {
    let names = Names::new(all_parameters, &space.domain, &space.range);
    if parts.is_empty() {
        return vec![Group { head: head(space, &names, &[]), conditions: Vec::new() }];
    }
    let mut groups: Vec<Group> = Vec::new();
    for part in parts {
        let mut values = vec![None::<Aff>; space.dimension_count()];
        let mut part = Cow::Borrowed(part);
        for (position, column) in (space.column(0)..space.width()).enumerate() {
            if let Some((frame, value)) = part.rounded_value(column)
                && frame.expanded_size() <= MOST_EXPANDED_TERMS
            {
                values[position] = Some(frame.aff_of(&value, &space.parameters));
                part = Cow::Owned(frame.substituted(column, value));
            }
        }
        let (part, mut shown) = (&*part, Vec::new());
        for (index, equality) in part.system.equalities.iter().enumerate() {
            if let Some(column) = defined_column(space, part, equality) {
                let mut value = equality.negated();
                value.set(column, Int::ZERO);
                let (position, value) =
                    (column - space.column(0), part.aff_of(&value, &space.parameters));
                for other in
                    values.iter_mut().flatten().filter(|other| other.involves_dimension(position))
                {
                    *other = other.substitute_dimension(position, &value);
                }
                values[position] = Some(value);
                shown.push(index);
            }
        }
        let head = head(space, &names, &values);
        let condition = condition(space, part, &names, &shown, all_parameters);
        crate::budget::charge(groups.len());
        match groups.iter_mut().find(|group| group.head == head) {
            Some(group) => group.conditions.push(condition),
            None => groups.push(Group { head, conditions: vec![condition] }),
        }
    }
    groups
}

/// The dimension that an equality gives the value of, if it occurs nowhere else.
fn defined_column(space: &Space, part: &Conjunction, equality: &Row) -> Option<usize> {
    let column = equality.last_column();
    let numerators = part.divisions().map(|(_, division)| &division.numerator);
    let uses = part.system.rows().chain(numerators).filter(|row| row.involves(column));
    let is_dimension = (space.column(0)..space.width()).contains(&column);
    (is_dimension && equality.get(column).is_one() && uses.count() == 1).then_some(column)
}

/// The tuples, with values in place of some dimensions.
pub(super) fn head(space: &Space, names: &Names, values: &[Option<Aff>]) -> String {
    let entry = |out: &mut String, position: usize| match values.get(position) {
        Some(Some(value)) => names.write(out, value),
        _ => names.write_dimension(out, position),
    };
    let mut out = String::new();
    Names::write_tuple(&mut out, &space.domain, 0, &entry);
    out.push_str(if space.domain.is_none() { "" } else { " -> " });
    Names::write_tuple(&mut out, &space.range, space.domain.len(), &entry);
    out
}

/// The constraints, without the equalities at the indices `shown`.
pub(super) fn condition(
    space: &Space,
    part: &Conjunction,
    names: &Names,
    shown: &[usize],
    all_parameters: &[Name],
) -> String {
    if part.divisions().next().is_some() && part.expanded_size() > MOST_EXPANDED_TERMS {
        return condition(space, &part.with_divisions_forgotten(), names, shown, all_parameters);
    } else if !part.has_existentials() {
        return Writer { space, part, names }.constraints(shown);
    }
    let mut names = names.clone();
    let mut out = String::from("exists (");
    let existentials = (part.visible..part.width()).filter(|&column| part.is_existential(column));
    let first = existentials.clone().next().unwrap_or_default();
    // An existential counts as the dimension of its column, so the divisions take up places too.
    (part.visible..first).for_each(|column| names.push(format!("_{column}"), all_parameters));
    for (index, column) in existentials.enumerate() {
        names.push(format!("e{index}"), all_parameters);
        out.push_str(if index > 0 { ", " } else { "" });
        names.write_dimension(&mut out, column - space.column(0));
    }
    out + " : " + &Writer { space, part, names: &names }.constraints(shown) + ")"
}

struct Writer<'a> {
    space: &'a Space,
    part: &'a Conjunction,
    names: &'a Names,
}

/// `subject = limit`, `subject >= limit` or `subject <= limit`.
struct Bound {
    column: usize,
    subject: Aff,
    limit: Aff,
    is_lower: bool,
}

impl Writer<'_> {
    fn constraints(&self, shown: &[usize]) -> String {
        let mut out = String::new();
        let separate = |out: &mut String| out.push_str(if out.is_empty() { "" } else { " and " });
        let equalities = self.part.system.equalities.iter().enumerate().rev();
        for (_, equality) in equalities.filter(|(index, _)| !shown.contains(index)) {
            let Bound { subject, limit, .. } = self.bound(equality);
            separate(&mut out);
            self.names.write(&mut out, &subject);
            out.push_str(" = ");
            self.names.write(&mut out, &limit);
        }
        let mut bounds: Vec<Bound> =
            self.part.system.inequalities.iter().map(|row| self.bound(row)).collect();
        bounds.lean_sort_by(|a, b| (a.column, &a.subject).cmp(&(b.column, &b.subject)));
        for same in bounds.chunk_by_mut(|a, b| a.subject == b.subject) {
            same.lean_sort_by_key(|bound| (!bound.is_lower, bound.limit.terms().len()));
            let (lower, upper) = same.split_at(same.partition_point(|bound| bound.is_lower));
            for index in 0..lower.len().max(upper.len()) {
                separate(&mut out);
                self.write_chain(&mut out, lower.get(index), &same[0].subject, upper.get(index));
            }
        }
        out
    }

    fn bound(&self, row: &Row) -> Bound {
        let aff = |row: &Row| self.part.aff_of(row, &self.space.parameters);
        let column = row.last_column();
        let mut whole = aff(row);
        let mut subject = aff(&Row::term(column, row.get(column)));
        let mut is_lower = row.sign(column) > 0;
        if let (Some(rest), remainders) = split_remainders(&whole)
            && let [(_, multiple)] = &remainders[..]
        {
            (subject, is_lower) = (&whole - rest, multiple.is_positive());
        }
        if !is_lower {
            (subject, whole) = (-subject, -whole);
        }
        Bound { column, limit: &subject - whole, subject, is_lower }
    }

    fn write_chain(
        &self,
        out: &mut String,
        lower: Option<&Bound>,
        subject: &Aff,
        upper: Option<&Bound>,
    ) {
        // A strict comparison is used where it saves the constant.
        let write_limit = |out: &mut String, limit: &Aff, is_strict: bool| match is_strict {
            true => self.names.write(out, &(limit - limit.constant_term())),
            false => self.names.write(out, limit),
        };
        if let Some(Bound { limit, .. }) = lower {
            let is_strict = limit.constant_term().is_one();
            if upper.is_none() {
                self.names.write(out, subject);
                out.push_str(if is_strict { " > " } else { " >= " });
                return write_limit(out, limit, is_strict);
            }
            write_limit(out, limit, is_strict);
            out.push_str(if is_strict { " < " } else { " <= " });
        }
        self.names.write(out, subject);
        if let Some(Bound { limit, .. }) = upper {
            let is_strict = *limit.constant_term() == -1;
            out.push_str(if is_strict { " < " } else { " <= " });
            write_limit(out, limit, is_strict);
        }
    }
}
