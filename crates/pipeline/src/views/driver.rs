//! A C program that calls the emitted assembly on generated inputs, and times it.

use std::fmt::Write;

use scoplab_interpreter::inputs::{Argument, Block, Inputs, SPARSE_ROW, leaves};
use scoplab_ir::{Body, FunctionId, Linkage, Program, Type, print};

use super::workload::{Call, TIMED};
use crate::Session;
use crate::report::{self, WorkloadRequest};

const START: &str = include_str!("driver/start.c");
const STATICS: &str = include_str!("driver/statics.c");
const END: &str = include_str!("driver/end.c");

impl Session {
    /// Without a request, the function and the sizes are those of [`Session::timed_workload`].
    pub fn driver(&self, request: &WorkloadRequest) -> report::Driver {
        self.driver_by(request, |_| Some(0))
    }

    /// The same, but never for `main`.
    pub fn kernel_driver(&self, request: &WorkloadRequest) -> report::Driver {
        self.driver_by(request, |id| (self.program().functions[id].name != "main").then_some(0))
    }

    fn driver_by(
        &self,
        request: &WorkloadRequest,
        rank: impl Fn(FunctionId) -> Option<u8>,
    ) -> report::Driver {
        let (workload, call) = self.workload(request, self.options().machine(), TIMED, rank);
        let text = match &call {
            Some(Call::Function(inputs)) => Some(Driver { program: self.program(), inputs }.text()),
            _ => None,
        };
        report::Driver { workload, text }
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
            let (name, bytes) = (&global.name, block.bytes(&self.program.records));
            roots.push(index);
            if global.linkage == Linkage::Internal {
                _ = writeln!(
                    statements,
                    "  char *block{index} = find_static(\"{name}\", {bytes});"
                );
                continue;
            }
            let (class, length) = match global.initializer {
                Some(_) => ("extern", String::new()),
                None => ("_Alignas(64)", bytes.to_string()),
            };
            // The label keeps the user's names apart from those of the headers.
            let own = if global.attributes.thread_local { " _Thread_local" } else { "" };
            _ = writeln!(
                declarations,
                "{class}{own} char block{index}[{length}] __asm__(\"{name}\");"
            );
        }
        let result = self.passed(&function.signature.result, "result", &mut declarations);
        let (mut types, mut arguments) = (Vec::new(), Vec::new());
        // The block for a record that is returned comes first, and C has no need of it.
        let given =
            self.inputs.arguments.iter().rev().zip(function.signature.parameters.iter().rev());
        for (position, (argument, ty)) in given.rev().enumerate() {
            let passed = self.passed(ty, &format!("parameter{position}"), &mut declarations);
            arguments.push(match *argument {
                Argument::Block(index) => {
                    _ = writeln!(declarations, "static char *block{index};");
                    roots.push(index);
                    if ty.is_pointer() {
                        format!("block{index}")
                    } else {
                        format!("AT({passed}, block{index})")
                    }
                }
                Argument::Value(_) if ty.is_pointer() => "0".into(),
                Argument::Value(value) => value.to_string(),
            });
            types.push(passed);
        }
        for index in roots {
            let block = &self.inputs.blocks[index];
            _ = writeln!(statements, "  // {}", block.name);
            self.prepare(block, &format!("block{index}"), 1, &mut statements);
        }
        let types = if types.is_empty() { "void".into() } else { types.join(", ") };
        let name = &function.name;
        if function.linkage == Linkage::Internal {
            _ = writeln!(declarations, "static {result} (*measured)({types});");
            _ = writeln!(statements, "  measured = find_static(\"{name}\", ANY_SIZE);");
        } else {
            _ = writeln!(declarations, "{result} measured({types}) __asm__(\"{name}\");");
        }
        let statics = if statements.contains("find_static(") { STATICS } else { "" };
        let has_main =
            self.program.functions.values().any(|it| it.name == "main" && it.body.is_some());
        let entry = match has_main {
            true => {
                "// It ends the program before the assembly's own `main` starts.\n\
                     __attribute__((constructor)) static void measure_first(void) { exit(measure()); }"
            }
            false => "int main(void) { return measure(); }",
        };
        let settings =
            self.inputs.settings.iter().map(|it| format!("{} = {}", it.name, it.to_text()));
        format!(
            "{START}{statics}\n{declarations}static const char title[] = \"{name}({})\";\n\n\
             static void prepare(void) {{\n{statements}}}\n\n\
             static void call(void) {{ measured({}); }}\n\n{END}\n{entry}\n",
            settings.collect::<Vec<_>>().join(", "),
            arguments.join(", "),
        )
    }

    /// The type of a parameter or a result. A record gets a definition that System V passes alike.
    fn passed(&self, ty: &Type, tag: &str, declarations: &mut String) -> String {
        let (Type::Record(id), records) = (ty, &self.program.records) else { return self.name(ty) };
        let (mut fields, size, alignment) =
            (String::new(), ty.size(records).0, ty.alignment(records));
        for (position, field) in records[*id].fields.iter().enumerate() {
            let mut element = &field.ty;
            while let Type::Array(inner, _) = element {
                element = inner;
            }
            let count = field.ty.size(records).0 / element.size(records).0.max(1);
            let held = self.passed(element, &format!("{tag}_{position}"), declarations);
            let aligned = 1 << (field.offset | 16).trailing_zeros().min(alignment.ilog2());
            _ = write!(
                fields,
                "{held} f{position}[{count}] __attribute__((packed, aligned({aligned}))); "
            );
        }
        if size > 16 {
            fields = format!("char bytes[{size}]; ");
        }
        let keyword = if records[*id].is_union { "union" } else { "struct" };
        _ = writeln!(
            declarations,
            "{keyword} __attribute__((aligned({alignment}))) {tag} {{ {fields}}};"
        );
        format!("{keyword} {tag}")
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
        let (induction, first) = (format!("i{depth}"), -(lead as i64));
        _ = writeln!(
            text,
            "{indent}for (long {induction} = {first}; {induction} < {length}; {induction}++) {{"
        );
        for (offset, ty) in leaves(&block.element, records) {
            let field = if offset > 0 { format!(" + {offset}") } else { String::new() };
            let held = if ty.is_pointer() { "char *".into() } else { self.name(&ty) };
            let element = format!("AT({held}, {pointer} + {induction} * {size}{field})");
            let setting = self.inputs.settings.iter().find(|it| it.name == block.name);
            let value = match (&ty, block.row.as_deref(), block.setting.and(setting)) {
                (_, _, Some(setting)) => setting.to_text(),
                (Type::Float(_), Some([row]), _) => format!("in_matrix({induction}, {row})"),
                (Type::Float(_), ..) => "real()".into(),
                _ if let Some(size) = self.inputs.size_in(records, block, offset) => {
                    (size as i64).to_string()
                }
                (Type::Int(_), ..) if block.ascends => format!("{induction} * {SPARSE_ROW}"),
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
                        self.prepare(target, &element, depth + 1, text);
                    }
                    continue;
                }
            };
            _ = writeln!(text, "{indent}  {element} = {value};");
        }
        _ = writeln!(text, "{indent}}}");
    }
}
