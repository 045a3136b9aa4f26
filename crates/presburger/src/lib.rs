//! Exact sets and maps of integer tuples.
