//! A C program that calls the emitted assembly on generated inputs, and times it.

use std::fmt::Write;

use scoplab_interpreter::inputs::{Argument, Block, Inputs, leaves};
use scoplab_ir::{Body, Linkage, Program, Type, print};

use super::workload::{Call, TIMED};
use crate::Session;
use crate::report::{Severity, WorkloadRequest};

const START: &str = include_str!("driver/start.c");
const END: &str = include_str!("driver/end.c");

impl Session {
    /// Where no function can be called from C, the text is an `#error` that says why.
    pub fn driver(&self, request: &WorkloadRequest) -> String {
        let program = self.program();
        let is_callable = |id| {
            let function: &scoplab_ir::Function = &program.functions[id];
            let signature = &function.signature;
            let mut types = signature.parameters.iter().chain([&signature.result]);
            function.linkage == Linkage::External
                && function.name != "main"
                && !types.any(|ty| matches!(ty, Type::Record(_)))
        };
        let machine = self.options().machine();
        match self.workload(request, machine, TIMED, |id| is_callable(id).then_some(0)) {
            (_, Some(Call::Function(inputs))) => Driver { program, inputs: &inputs }.text(),
            (workload, _) => {
                let error = workload.diagnostics.iter().find(|it| it.severity == Severity::Error);
                let reason = error.map_or("", |error| &error.message);
                format!(
                    "// A driver calls a function that is not static, and passes no struct by value.\n\
                     #error {reason:?}\n"
                )
            }
        }
    }
}

struct Driver<'a> {
    program: &'a Program,
    inputs: &'a Inputs,
}

impl Driver<'_> {
    fn text(&self) -> String {
        let function = &self.program.functions[self.inputs.function];
        let (mut declarations, mut statements) = (String::new(), String::new());
        let mut roots: Vec<usize> = Vec::new();
        for (index, block) in self.inputs.blocks.iter().enumerate() {
            let Some(global) = block.global.map(|id| &self.program.globals[id]) else { continue };
            if global.linkage != Linkage::External {
                _ = writeln!(declarations, "// `{}` is static, so it stays zero.", global.name);
                continue;
            }
            let (class, length) = match global.initializer {
                Some(_) => ("extern", String::new()),
                None => ("_Alignas(64)", block.bytes(&self.program.records).to_string()),
            };
            // The label keeps the user's names apart from those of the headers.
            let name = &global.name;
            let own = if global.attributes.thread_local { " _Thread_local" } else { "" };
            _ = writeln!(
                declarations,
                "{class}{own} char block{index}[{length}] __asm__(\"{name}\");"
            );
            roots.push(index);
        }
        let mut arguments = Vec::new();
        for (argument, ty) in self.inputs.arguments.iter().zip(&function.signature.parameters) {
            arguments.push(match *argument {
                Argument::Block(index) => {
                    _ = writeln!(declarations, "static char *block{index};");
                    roots.push(index);
                    format!("block{index}")
                }
                Argument::Value(_) if ty.is_pointer() => "0".into(),
                Argument::Value(value) => value.to_string(),
            });
        }
        for index in roots {
            let block = &self.inputs.blocks[index];
            _ = writeln!(statements, "  // {}", block.name);
            self.prepare(block, &format!("block{index}"), 1, &mut statements);
        }
        let types: Vec<String> =
            function.signature.parameters.iter().map(|ty| self.name(ty)).collect();
        let types = if types.is_empty() { "void".into() } else { types.join(", ") };
        let settings =
            self.inputs.settings.iter().map(|it| format!("{} = {}", it.name, it.to_text()));
        let (name, result) = (&function.name, self.name(&function.signature.result));
        format!(
            "{START}\n{result} measured({types}) __asm__(\"{name}\");\n{declarations}\
             static const char title[] = \"{name}({})\";\n\n\
             static void prepare(void) {{\n{statements}}}\n\n\
             static void call(void) {{ measured({}); }}\n\n{END}",
            settings.collect::<Vec<_>>().join(", "),
            arguments.join(", "),
        )
    }

    fn name(&self, ty: &Type) -> String {
        let ty = if ty.is_pointer() { &Type::Void.pointer_to() } else { ty };
        print::declaration(self.program, &Body::default(), ty, "")
    }

    /// Statements that allocate a block at `pointer`, unless it is a global, and fill it.
    fn prepare(&self, block: &Block, pointer: &str, depth: usize, text: &mut String) {
        let (records, indent) = (&self.program.records, "  ".repeat(depth));
        let (size, lead, length) = (block.element_bytes(records), block.lead, block.length);
        if block.global.is_none() {
            let before = if lead > 0 { format!(" + {lead} * {size}") } else { String::new() };
            _ = writeln!(text, "{indent}{pointer} = allocate({}, {size}){before};", lead + length);
        }
        let (counter, first) = (format!("i{depth}"), -(lead as i64));
        _ = writeln!(
            text,
            "{indent}for (long {counter} = {first}; {counter} < {length}; {counter}++) {{"
        );
        for (offset, ty) in leaves(&block.element, records) {
            let field = if offset > 0 { format!(" + {offset}") } else { String::new() };
            let held = if ty.is_pointer() { "char *".into() } else { self.name(&ty) };
            let cell = format!("AT({held}, {pointer} + {counter} * {size}{field})");
            let setting = self.inputs.settings.iter().find(|it| it.name == block.name);
            let value = match (&ty, block.row.as_deref(), block.setting.and(setting)) {
                (_, _, Some(setting)) => setting.to_text(),
                (Type::Float(_), Some([row]), _) => format!("in_matrix({counter}, {row})"),
                (Type::Float(_), ..) => "real()".into(),
                (Type::Int(_), ..) => format!("below({})", self.inputs.integer_bound()),
                _ => {
                    // The longest block that this pointer leads to in any element stands for all.
                    let links = block
                        .links
                        .iter()
                        .filter(|(at, _)| at.rem_euclid(size as i64) as u64 == offset);
                    let targets = links.map(|(_, &target)| &self.inputs.blocks[target]);
                    if let Some(target) = targets
                        .max_by_key(|target| target.length)
                        .filter(|it| it.length > 0 && depth < 8)
                    {
                        self.prepare(target, &cell, depth + 1, text);
                    }
                    continue;
                }
            };
            _ = writeln!(text, "{indent}  {cell} = {value};");
        }
        _ = writeln!(text, "{indent}}}");
    }
}
