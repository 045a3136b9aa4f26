//! The constructs that no SCoP can hold, found by their form alone.

use scoplab_ir::visit::{Visitor, walk_expr, walk_place, walk_statement};
use scoplab_ir::{
    Call, Callee, Expr, ExprKind, LoopForm, MathFunction, Place, Program, Span, Statement,
    StatementKind,
};

use crate::function::syntax::{any_statement, is_error_path, library_callee};
use crate::{Options, Rejection, RejectionKind};

pub fn obstructions(program: &Program, options: &Options, statement: &Statement) -> Vec<Rejection> {
    let mut screen = Screen { program, options, found: Vec::new() };
    screen.statement(statement);
    screen.found
}

pub fn rejected_call(program: &Program, call: &Call, span: Span) -> Rejection {
    if let Callee::Variadic(op) = call.callee {
        let message = format!("`{}` changes a `va_list`, which must be read in order", op.name());
        return Rejection::new(RejectionKind::Call, span, message);
    }
    let Callee::Direct(id) = call.callee else {
        let message = "a call through a pointer may have any effect";
        return Rejection::new(RejectionKind::IndirectCall, span, message);
    };
    let name = &program.functions[id].name;
    let calls_itself = |statement: &Statement| matches!(&statement.kind, StatementKind::Call(inner) if inner.callee == call.callee);
    let mut statements = program.functions[id].body.iter().flat_map(|body| &body.statements);
    let (kind, reason) = match library_callee(program, call) {
        Some("malloc" | "calloc" | "realloc" | "aligned_alloc" | "alloca" | "free") => {
            (RejectionKind::Allocation, "allocates or frees memory")
        }
        Some(name) if MathFunction::from_c_name(name).is_some() => {
            (RejectionKind::Call, "may set `errno`, which the program may read later")
        }
        Some(name) => (RejectionKind::Call, library_effect(name)),
        None if statements.any(|statement| any_statement(statement, &calls_itself)) => {
            (RejectionKind::Call, "is recursive, so it cannot be inlined")
        }
        None => (RejectionKind::Call, "is not inlined, and a SCoP holds no calls"),
    };
    Rejection::new(kind, span, format!("`{name}` {reason}"))
}

/// Why a function without a body is kept out.
fn library_effect(name: &str) -> &'static str {
    match name.trim_start_matches("__builtin_") {
        "strlen" | "strnlen" | "strcmp" | "strncmp" | "strcasecmp" | "strncasecmp" | "strcoll"
        | "strchr" | "strrchr" | "strstr" | "strspn" | "strcspn" | "strpbrk" | "memcmp"
        | "memchr" | "atoi" | "atol" | "atoll" | "atof" => {
            "reads as much memory as its data decides, which the model cannot describe"
        }
        "memcpy" | "memmove" | "memset" | "bzero" => {
            "writes through a pointer, and is modelled only for whole elements of one type, in loops without other calls"
        }
        "strcpy" | "strncpy" | "strcat" | "strncat" | "sprintf" | "snprintf" | "sscanf"
        | "qsort" | "frexp" | "frexpf" | "modf" | "modff" => {
            "writes through a pointer, and the model does not see its accesses"
        }
        "isalnum" | "isalpha" | "isblank" | "iscntrl" | "isdigit" | "isgraph" | "islower"
        | "isprint" | "ispunct" | "isspace" | "isupper" | "isxdigit" | "tolower" | "toupper"
        | "div" | "ldiv" | "lldiv" | "ldexp" | "ldexpf" | "scalbn" | "ilogb" => {
            "only computes a value, but is not among the functions that the model knows"
        }
        "rand" | "srand" | "random" | "srandom" | "drand48" | "lrand48" => {
            "changes the state of its generator, so the calls must keep their order"
        }
        "printf" | "fprintf" | "puts" | "fputs" | "putchar" | "fputc" | "putc" | "fwrite"
        | "scanf" | "fscanf" | "getchar" | "fgetc" | "getc" | "fgets" | "fread" | "fflush" => {
            "does input or output, whose order must be kept"
        }
        _ => "is defined elsewhere, so its effects are unknown",
    }
}

struct Screen<'a> {
    program: &'a Program,
    options: &'a Options,
    found: Vec<Rejection>,
}

impl Screen<'_> {
    fn reject(&mut self, kind: RejectionKind, span: Span, message: &str) {
        self.found.push(Rejection::new(kind, span, message));
    }
}

impl Visitor for Screen<'_> {
    fn statement(&mut self, statement: &Statement) {
        match &statement.kind {
            StatementKind::Call(call) => {
                return self.found.push(rejected_call(self.program, call, statement.span));
            }
            StatementKind::If(condition, then, otherwise) if self.options.error_paths => {
                self.expr(condition);
                let arms = [then, otherwise].into_iter();
                let program = self.program;
                return arms
                    .filter(|arm| !is_error_path(program, arm))
                    .for_each(|arm| self.block(arm));
            }
            StatementKind::Loop(source) if source.form == LoopForm::Dispatch => {
                let message = "this `goto` does not simply leave the constructs around it";
                self.reject(RejectionKind::Unstructured, source.header, message);
            }
            StatementKind::Zero(place) | StatementKind::Assign(place, _)
                if !place.ty.is_scalar() =>
            {
                let message = "this writes a whole array or struct at once";
                self.reject(RejectionKind::MixedElements, statement.span, message);
            }
            StatementKind::Return(Some(value)) if !value.ty.is_scalar() => return,
            _ => {}
        }
        walk_statement(self, statement);
    }

    fn expr(&mut self, expr: &Expr) {
        match &expr.kind {
            ExprKind::Cast(operand)
                if expr.ty.is_pointer()
                    && !operand.ty.is_pointer()
                    && operand.as_int().is_none() =>
            {
                let message = "a pointer that is made from an integer may point anywhere";
                self.reject(RejectionKind::IntegerToPointer, expr.span, message);
            }
            ExprKind::FunctionAddress(_) => {
                self.reject(
                    RejectionKind::IndirectCall,
                    expr.span,
                    "this takes a function's address",
                );
            }
            _ => walk_expr(self, expr),
        }
    }

    fn place(&mut self, place: &Place) {
        if place.volatile {
            let message = "a `volatile` access may not be moved, repeated or left out";
            return self.reject(RejectionKind::Volatile, place.span, message);
        }
        walk_place(self, place);
    }
}
