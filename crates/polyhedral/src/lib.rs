//! The polyhedral core: from a [`Model`](model::Model) of a loop nest, through its dependences
//! and a [`ScheduleTree`](tree::ScheduleTree), to new [loops](ast::Loops). It knows no C.

pub mod ast;
pub mod cost;
pub mod dependences;
pub mod generate;
pub mod inverse;
pub mod legality;
pub mod model;
pub mod scheduler;
mod source_order;
pub mod tree;
pub mod tuning;

pub mod notation;
