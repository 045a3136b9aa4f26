//! Hands out wasm locals. Engines allow only 50,000, so a dead value's local is used again.

use wasm_encoder::ValType;

pub struct Locals {
    /// The parameters come first.
    types: Vec<ValType>,
    parameters: usize,
    free: Vec<u32>,
}

impl Locals {
    pub fn new(parameters: Vec<ValType>) -> Locals {
        Locals { parameters: parameters.len(), types: parameters, free: Vec::new() }
    }

    pub fn take(&mut self, ty: ValType) -> u32 {
        match self.free.iter().rposition(|&local| self.types[local as usize] == ty) {
            Some(position) => self.free.remove(position),
            None => {
                self.types.push(ty);
                self.types.len() as u32 - 1
            }
        }
    }

    pub fn release(&mut self, local: u32) {
        self.free.push(local);
    }

    pub fn declared(&self) -> impl Iterator<Item = ValType> {
        self.types[self.parameters..].iter().copied()
    }
}
