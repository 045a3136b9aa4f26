//! The product as a user of the command line meets it.

mod analyze;
mod commands;
mod errors;
mod linked;
mod links;
mod manual;
mod objects;
mod programs;
mod support;
