//! Which kernels were really rewritten and vectorized, so that agreement means something.

use std::collections::BTreeSet;

use scoplab_codegen::low::{Deed, Module, NodeKind, Opcode};
use scoplab_ir::visit::{VisitorMut, walk_statement_mut};
use scoplab_ir::{
    Call, Callee, Expr, Extent, Global, Initializer, IntType, Linkage, MathFunction, Place,
    PlaceKind, Program, Statement, StatementKind, Type,
};

/// Printed each time that a run-time check passes and the new loops start.
const MARK: char = '+';

/// Kernels, by their seeds.
#[derive(Default)]
pub struct Coverage {
    /// How many functions the prover found equivalent.
    pub proved: usize,
    /// New loops ran in place of the kernel's own.
    pub rewritten: BTreeSet<u64>,
    /// Its machine code has vector operations.
    pub vectorized: BTreeSet<u64>,
    /// Its machine code has a fused multiply-add.
    pub contracted: BTreeSet<u64>,
    /// Its machine code has versions for small sizes.
    pub specialized: BTreeSet<u64>,
    /// The simulated GPU ran some of its loops.
    pub on_gpu: BTreeSet<u64>,
}

struct Marker(Statement);

impl VisitorMut for Marker {
    fn statement(&mut self, statement: &mut Statement) {
        walk_statement_mut(self, statement);
        if let StatementKind::Versioned(versioned) = &mut statement.kind {
            versioned.optimized.insert(0, self.0.clone());
        }
    }
}

/// The program with a [`MARK`] printed at the start of all new loops.
pub fn with_marks(program: &Program) -> Program {
    let mut program = program.clone();
    let Some(printf) = program.function_named("printf") else { return program };
    let span = program.functions[printf].span;
    let ty = Type::Int(IntType::I8).array_of(Extent::Fixed(2));
    let text = program.globals.push(Global {
        name: "mark".into(),
        ty: ty.clone(),
        linkage: Linkage::Internal,
        attributes: Default::default(),
        initializer: Some(Initializer::Bytes(vec![MARK as u8])),
        read_only: true,
        is_string_literal: true,
        span,
    });
    let first =
        Place::new(PlaceKind::Global(text), ty, span).element(Expr::int(0, IntType::I32, span));
    let arguments = first.into_iter().map(Expr::address).collect();
    let call = Call { result: None, callee: Callee::Direct(printf), arguments };
    let mut marker = Marker(Statement::new(StatementKind::Call(call), span));
    for body in program.functions.values_mut().filter_map(|function| function.body.as_mut()) {
        marker.block(&mut body.statements);
    }
    program
}

/// The first number in a line of output or in a function's name.
pub fn seed_in(text: &str) -> Option<u64> {
    text.split(|character: char| !character.is_ascii_digit()).find_map(|digits| digits.parse().ok())
}

impl Coverage {
    /// Gives the output without its marks.
    pub fn note_marks(&mut self, output: &str) -> String {
        self.rewritten
            .extend(output.lines().filter(|line| line.starts_with(MARK)).filter_map(seed_in));
        output.replace(MARK, "")
    }

    pub fn note_operations(&mut self, module: &Module) {
        for function in module.functions.values() {
            let (Some(body), Some(seed)) = (&function.body, seed_in(&function.name)) else {
                continue;
            };
            let has_versions = body.remarks.iter().any(|it| matches!(it.deed, Deed::BySize(_)));
            self.specialized.extend(has_versions.then_some(seed));
            body.region.for_each_node(&mut |node| {
                let NodeKind::Let(value) = node.kind else { return };
                self.vectorized.extend(body.ty(value).is_vector().then_some(seed));
                let fused = body.operands_of::<3>(value, Opcode::Math(MathFunction::Fma));
                self.contracted.extend(fused.map(|_| seed));
            });
        }
    }
}
