//! The library from outside: its notation, its simplicity of results, and its agreement with isl.

mod counting;
mod isl;
mod notation;
mod precedence;
mod simplicity;
mod steps;
#[path = "../support/mod.rs"]
mod support;

/// `SCOPLAB_ROUNDS` multiplies the number of random cases.
fn rounds() -> u64 {
    std::env::var("SCOPLAB_ROUNDS").map_or(1, |text| text.parse().unwrap())
}
