//! Loop generation and tuning, checked by running the loops against an enumeration of instances.

mod kernels;
mod random;
mod scanning;
mod tuning;
