//! The product as a user of the command line meets it.

mod analyze;
mod check;
mod commands;
mod cost;
mod driver;
mod equiv;
mod errors;
mod fast_c;
mod headers;
mod launcher;
mod linked;
mod links;
mod manual;
mod nested_records;
mod objects;
mod programs;
mod real_files;
mod rewrite;
mod support;
