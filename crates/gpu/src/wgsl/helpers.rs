//! Functions for what C has and WGSL lacks. A module gets those that it calls.

use std::collections::BTreeSet;

const TEXT: &str = include_str!("helpers.wgsl");

/// Each with its name.
fn all() -> impl Iterator<Item = (&'static str, &'static str)> {
    TEXT.split("\n\n").filter_map(|text| {
        let (name, _) = text.split_once("fn ")?.1.split_once('(')?;
        Some((name, text.trim_end()))
    })
}

pub fn named(name: &str) -> Option<&'static str> {
    all().map(|it| it.0).find(|own| *own == name)
}

pub fn is_one(name: &str) -> bool {
    name.starts_with("scoplab_") && named(name).is_some()
}

pub fn definitions(called: &BTreeSet<&str>) -> impl Iterator<Item = &'static str> {
    all().filter(|it| called.contains(it.0)).map(|it| it.1)
}
