mod detection;
mod model;
mod passes;
mod programs;
mod support;
