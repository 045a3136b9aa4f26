//! Compiles C without the loop optimizer, and runs it.
//!
//! In place of the optimizer, pragmas mark `for (i = a; i < b; i += c)` loops:
//! `#pragma omp lanes(8) threads unroll(2) sum(s) product(p) min(m) max(m) xor(x)`.

use std::process::Command;

use scoplab_codegen::x86::{self, Listing, Syntax};
use scoplab_codegen::{Cpu, Effort, FloatMode, Machine, Target};
use scoplab_ir::visit::{VisitorMut, walk_statement_mut};
use scoplab_ir::*;

pub const CPUS: [Cpu; 4] = [Cpu::Sse2, Cpu::Avx2, Cpu::Avx512, Cpu::Avx512Icl];

/// Those of `CPUS` whose code this machine runs.
pub fn runnable_cpus() -> Vec<Cpu> {
    let runs = |cpu: &Cpu| match cpu {
        Cpu::Sse2 => true,
        Cpu::Avx2 => is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma"),
        Cpu::Avx512 => is_x86_feature_detected!("avx512vl") && is_x86_feature_detected!("avx512dq"),
        Cpu::Avx512Icl | Cpu::Zen4 => is_x86_feature_detected!("avx512bitalg"),
    };
    CPUS.into_iter().filter(runs).collect()
}

pub fn listing(source: &str, cpu: Cpu, float_mode: FloatMode, syntax: Syntax) -> Listing {
    listing_with(source, cpu, float_mode, syntax, Effort::FULL)
}

pub fn listing_with(
    source: &str,
    cpu: Cpu,
    float_mode: FloatMode,
    syntax: Syntax,
    effort: Effort,
) -> Listing {
    let compilation = scoplab_frontend::compile_text(source);
    assert!(!compilation.has_errors(), "{:?}", compilation.diagnostics);
    let mut program = compilation.program;
    for body in program.functions.values_mut().filter_map(|function| function.body.as_mut()) {
        Marker { variables: &mut body.variables }.block(&mut body.statements);
    }
    let target = Target { machine: Machine::X86(cpu), float_mode };
    let module = scoplab_codegen::compile_with(&program, &target, effort);
    let listing = x86::emit(&program, &compilation.sources, &module, cpu, syntax);
    for line in &listing.lines {
        let is_instruction =
            line.text.starts_with(' ') && line.text.trim_start().starts_with(char::is_alphabetic);
        assert!(!is_instruction || line.explanation.is_some(), "nothing explains {}", line.text);
    }
    listing
}

pub fn assembly(source: &str, cpu: Cpu, syntax: Syntax) -> String {
    listing(source, cpu, FloatMode::Strict, syntax).to_string()
}

/// Builds named files with gcc, and gives the folder that holds `a.out`.
pub fn build(files: &[(&str, &str)], flags: &[&str]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
    let mut gcc = Command::new("gcc");
    gcc.current_dir(&folder).args(["-w", "-ffp-contract=off", "-Wa,--fatal-warnings"]);
    let built = gcc.args(files.iter().map(|file| file.0)).args(flags).arg("-lm").output().unwrap();
    assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
    folder
}

/// What the program prints that is built from named files.
pub fn run(files: &[(&str, &str)], flags: &[&str]) -> String {
    let folder = build(files, flags);
    let ran = Command::new("timeout")
        .arg("60")
        .arg(folder.path().join("a.out"))
        .env("OMP_NUM_THREADS", "3")
        .output()
        .unwrap();
    assert!(ran.status.success(), "{}, after {}", ran.status, String::from_utf8_lossy(&ran.stdout));
    String::from_utf8(ran.stdout).unwrap()
}

/// Checks that a program prints what gcc's build of it does, on each CPU.
pub fn assert_agrees_with_gcc(source: &str, syntax: Syntax, flags: &[&str]) {
    let expected = run(&[("input.c", source)], &[]);
    assert!(!expected.is_empty());
    for cpu in runnable_cpus() {
        let printed = run(&[("output.s", &assembly(source, cpu, syntax))], flags);
        let difference =
            printed.lines().zip(expected.lines()).find(|(ours, theirs)| ours != theirs);
        assert_eq!((difference, printed.len()), (None, expected.len()), "{cpu:?}");
    }
}

struct Marker<'a> {
    variables: &'a mut IdVec<VarId, Variable>,
}

impl VisitorMut for Marker<'_> {
    fn statement(&mut self, statement: &mut Statement) {
        walk_statement_mut(self, statement);
        if let StatementKind::Loop(source) = &statement.kind
            && let Some((pragma, _)) = source.pragmas.first()
            && ["omp lanes", "omp threads", "omp unroll("]
                .iter()
                .any(|start| pragma.starts_with(start))
        {
            statement.kind = StatementKind::Counted(Box::new(self.counted(source, pragma)));
        }
    }
}

impl Marker<'_> {
    fn counted(&mut self, source: &Loop, pragma: &str) -> CountedLoop {
        let ExprKind::Compare(CompareOp::Less, iterator, end) = &source.condition.kind else {
            panic!("no `<`")
        };
        let StatementKind::Assign(place, next) = &source.step[0].kind else { panic!("no step") };
        let ExprKind::Binary(BinaryOp::Add, _, step) = &next.kind else { panic!("no `+=`") };
        assert_eq!(place.ty, Type::LONG);
        let induction = self.variables.push(Variable::temporary("i", Type::LONG, place.span));
        let value = Expr::load(Place::new(PlaceKind::Variable(induction), Type::LONG, place.span));
        let label = source.label;
        let mut body = vec![Statement::assign(place.clone(), value)];
        let mut rest = source.body.clone();
        ContinueAsBreak(label).block(&mut rest);
        body.push(Statement::new(StatementKind::Block(Some(label), rest), place.span));
        let (start, end, step) =
            (Expr::clone(iterator), Expr::clone(end), step.as_int().unwrap() as i64);
        CountedLoop { induction, start, end, step, body, marks: self.marks(pragma) }
    }

    fn marks(&self, pragma: &str) -> LoopMarks {
        let mut marks = LoopMarks { description: "marked".into(), ..LoopMarks::default() };
        let mut words = pragma.split(['(', ')', ' ']).filter(|word| !word.is_empty()).skip(1);
        while let Some(word) = words.next() {
            let op = match word {
                "threads" => {
                    marks.threads = true;
                    continue;
                }
                "lanes" | "unroll" => {
                    let count = words.next().and_then(|count| count.parse().ok());
                    *(if word == "lanes" { &mut marks.lanes } else { &mut marks.unroll }) = count;
                    continue;
                }
                "sum" => ReductionOp::Add,
                "product" => ReductionOp::Multiply,
                "min" => ReductionOp::Min,
                "max" => ReductionOp::Max,
                "xor" => ReductionOp::BitXor,
                _ => panic!("unknown mark {word}"),
            };
            let name = words.next().unwrap();
            let variable = self.variables.iter().find(|(_, variable)| variable.name == name);
            marks.reductions.extend(variable.map(|(id, _)| (id, op)));
        }
        marks
    }
}

struct ContinueAsBreak(Label);

impl VisitorMut for ContinueAsBreak {
    fn statement(&mut self, statement: &mut Statement) {
        walk_statement_mut(self, statement);
        if statement.kind == StatementKind::Continue(self.0) {
            statement.kind = StatementKind::Break(self.0);
        }
    }
}
