//! Tests of the polyhedral core. Most compare with the enumeration of instances on random nests;
//! `SCOPLAB_SEEDS=FIRST..END` runs other or more nests than the usual ones.

mod cost;
mod dependences;
mod loops;
mod scheduler;
