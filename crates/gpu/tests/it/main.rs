mod checker;
mod cuda;
mod mapping;
mod support;
mod wgsl;
