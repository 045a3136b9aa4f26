//! Tests of scripts. `SCOPLAB_SEEDS=FIRST..END` runs other or more random nests than the usual ones.

mod random_steps;
mod script;
