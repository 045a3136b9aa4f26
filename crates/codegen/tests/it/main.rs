//! Tests that assemble and run generated code, beside gcc.

#![cfg(all(target_arch = "x86_64", target_os = "linux"))]

mod convention;
mod corpus;
mod elementary;
mod instructions;
mod programs;
mod scalar;
mod support;
mod unwind;
mod vectorizer;
