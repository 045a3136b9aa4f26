//! A kernel, and the function that launches it, in CUDA.

use scoplab_ir::{
    BinaryOp, BitFunction, Block, Expr, ExprKind, Extent, FloatType, IntType, Label, LogicalOp,
    Loop, LoopForm, Place, PlaceKind, Span, Statement, StatementKind, Type, UnaryOp, VarId,
};

use crate::ir::any_statement;
use crate::text::{Code, Precedence, Writer, comparison, floored, operator};
use crate::{Kernel, is_barrier};

pub struct Printer<'a> {
    pub out: &'a mut Writer,
    pub kernel: &'a Kernel,
    /// `a * b + c` may be rounded once.
    pub contracts: bool,
    /// The names of the labels after each enclosing construct, and before its next iteration.
    pub targets: Vec<(Label, [String; 2])>,
}

fn scalar(ty: &Type) -> &'static str {
    match ty {
        Type::Int(IntType::Bool) => "bool",
        Type::Int(IntType::I8) => "signed char",
        Type::Int(int) => int.name(),
        Type::Float(FloatType::F32) => "float",
        Type::Float(FloatType::F64) => "double",
        _ => ty.element().map_or("void", scalar),
    }
}

fn cast(ty: &Type, operand: Code) -> Code {
    Code::prefix(&format!("({})", scalar(ty)), operand)
}

impl Printer<'_> {
    pub fn kernel(&mut self) {
        let (Kernel { name, body, axes, .. }, span) = (self.kernel, self.kernel.span);
        let (file, size) = (self.out.scope(), self.kernel.workgroup_size());
        let (mut parameters, mut given, mut addresses) = (Vec::new(), Vec::new(), Vec::new());
        for &parameter in &body.parameters {
            let (name, ty) = (self.bind(parameter), scalar(&body.variables[parameter].ty));
            let (own, host) = match self.kernel.buffers.get(&parameter) {
                Some(&writes) => {
                    let constant = if writes { "" } else { "const " };
                    (format!("{constant}{ty} *__restrict__ {name}"), format!("void *{name}"))
                }
                None => (format!("{ty} {name}"), format!("{ty} {name}")),
            };
            parameters.push(own);
            given.push(host);
            addresses.push(format!("&{name}"));
        }
        let threads: i64 = size.iter().product();
        // With all the registers that it could use, one block would wait for its copies alone.
        let blocks = if axes.iter().any(|axis| axis.points > 1) { ", 2" } else { "" };
        self.out.line(span, format!("static __global__ void __launch_bounds__({threads}{blocks})"));
        let scope = self.out.open(span, format!("{name}({}) {{", parameters.join(", ")));
        for &array in &self.kernel.shared {
            let declaration = self.declaration(array);
            self.out.line(span, format!("__shared__ __align__(16) {declaration};"));
        }
        for (axis, letter) in axes.iter().zip(["x", "y", "z"]) {
            self.out.names.insert(axis.thread, format!("(int)threadIdx.{letter}"));
            self.out.names.insert(axis.workgroup, format!("(int)blockIdx.{letter}"));
        }
        self.block(&body.statements);
        self.out.close(span, scope, "}\n");

        let counts: Vec<String> =
            axes.iter().map(|axis| self.out.fresh(&format!("{}_blocks", axis.name))).collect();
        let header: Vec<String> =
            counts.iter().map(|it| format!("long {it}")).chain(given).collect();
        let list = self.out.fresh("arguments");
        let scope =
            self.out.open(span, format!("static void {name}_launch({}) {{", header.join(", ")));
        addresses.extend(addresses.is_empty().then(|| "0".into()));
        self.out.line(span, format!("void *{list}[] = {{{}}};", addresses.join(", ")));
        let grid = if counts.is_empty() { "1".into() } else { counts.join(", ") };
        let [x, y, z] = size;
        let launch = format!("cudaLaunchKernel({name}, dim3({grid}), dim3({x}, {y}, {z}), {list})");
        self.out.line(span, format!("scoplab_gpu_require({launch}, \"{name}\");"));
        self.out.close(span, scope, "}\n");
        self.out.forget(file);
    }

    fn bind(&mut self, variable: VarId) -> String {
        self.out.bind(variable, &self.kernel.body.variables[variable].name)
    }

    fn declaration(&mut self, variable: VarId) -> String {
        let mut ty = &self.kernel.body.variables[variable].ty;
        let mut text = format!("{} {}", scalar(ty), self.bind(variable));
        while let Type::Array(element, Extent::Fixed(length)) = ty {
            text += &format!("[{length}]");
            ty = element;
        }
        text
    }

    fn braced(&mut self, span: Span, opening: impl AsRef<str>, block: &[Statement]) {
        let scope = self.out.open(span, opening);
        self.block(crate::ir::unwrapped(block));
        self.out.close(span, scope, "}");
    }

    fn block(&mut self, mut rest: &[Statement]) {
        while let Some((first, others)) = rest.split_first() {
            rest = others;
            if let Some((variable, value)) = crate::ir::definition(first, others) {
                let value = self.expr(value).text;
                let declaration = self.declaration(variable);
                self.out.line(others[0].span, format!("{declaration} = {value};"));
                rest = &others[1..];
            } else {
                self.statement(first);
            }
        }
    }

    fn statement(&mut self, statement: &Statement) {
        let span = statement.span;
        match &statement.kind {
            _ if is_barrier(statement) => self.out.line(span, "__syncthreads();"),
            StatementKind::Declare(variable) => {
                let declaration = self.declaration(*variable);
                self.out.line(span, declaration + ";");
            }
            StatementKind::Assign(place, value) => {
                let text = format!("{} = {};", self.place(place), self.expr(value).text);
                self.out.line(span, text);
            }
            StatementKind::If(condition, then, otherwise) => {
                let scope = self.out.open(span, format!("if ({}) {{", self.expr(condition).text));
                self.block(crate::ir::unwrapped(then));
                if !otherwise.is_empty() {
                    self.out.otherwise(span, scope);
                    self.block(crate::ir::unwrapped(otherwise));
                }
                self.out.close(span, scope, "}");
            }
            StatementKind::Counted(counted) => {
                let scope = self.out.scope();
                let (start, end) =
                    (self.expr(&counted.start).text, self.expr(&counted.end).at(Precedence::Sum));
                let name = self.bind(counted.induction);
                let step =
                    if counted.step == 1 { "++".into() } else { format!(" += {}", counted.step) };
                counted.marks.unroll.iter().for_each(|_| self.out.line(span, "#pragma unroll"));
                self.braced(
                    span,
                    format!("for (int {name} = {start}; {name} < {end}; {name}{step}) {{"),
                    &counted.body,
                );
                self.out.forget(scope);
            }
            StatementKind::Block(None, block) => self.braced(span, "{", block),
            StatementKind::Block(Some(label), block) => {
                self.target(*label, statement, &mut |it| it.braced(span, "{", block))
            }
            StatementKind::Loop(source) => {
                self.target(source.label, statement, &mut |it| it.source_loop(source, statement))
            }
            StatementKind::Switch(switch) => self.target(switch.label, statement, &mut |it| {
                let scope =
                    it.out.open(span, format!("switch ({}) {{", it.expr(&switch.value).text));
                for arm in &switch.arms {
                    let case = |&value| format!("case {}: ", integer(value, &switch.value.ty).text);
                    let cases: String = arm.values.iter().map(case).collect();
                    it.braced(
                        span,
                        format!("{cases}{}{{", if arm.is_default { "default: " } else { "" }),
                        &arm.body,
                    );
                }
                it.out.close(span, scope, "}");
            }),
            StatementKind::Break(label) | StatementKind::Continue(label) => {
                let continues = matches!(statement.kind, StatementKind::Continue(_));
                let target = self.targets.iter().rfind(|it| it.0 == *label);
                let name = target.map_or("", |it| &it.1[usize::from(continues)]);
                self.out.line(span, format!("goto {name};"));
            }
            _ => {}
        }
    }

    /// Prints a construct that jumps may leave.
    fn target(&mut self, label: Label, statement: &Statement, print: &mut dyn FnMut(&mut Self)) {
        let line = self.out.listing.spans.len();
        self.targets.push((label, ["done", "next"].map(|name| format!("{name}{line}"))));
        print(self);
        self.label(StatementKind::Break(label), statement);
        self.targets.pop();
    }

    fn label(&mut self, jump: StatementKind, construct: &Statement) {
        if let Some((_, names)) =
            self.targets.last().filter(|_| any_statement(construct, &|it| it.kind == jump))
        {
            let name = &names[usize::from(matches!(jump, StatementKind::Continue(_)))];
            self.out.line(construct.span, format!("{name}:;"));
        }
    }

    fn source_loop(&mut self, source: &Loop, statement: &Statement) {
        let test = |this: &mut Self, prelude: &Block| {
            this.block(prelude);
            let fails = Code::prefix("!", this.expr(&source.condition)).text;
            this.out.line(source.condition.span, format!("if ({fails}) break;"));
        };
        let scope = self.out.open(source.header, "for (;;) {");
        if source.form != LoopForm::Do {
            test(self, &source.prelude);
        }
        self.braced(statement.span, "{", &source.body);
        self.label(StatementKind::Continue(source.label), statement);
        self.block(&source.step);
        if source.form == LoopForm::Do {
            test(self, &source.prelude);
        }
        self.out.close(statement.span, scope, "}");
    }

    fn place(&self, place: &Place) -> String {
        match &place.kind {
            PlaceKind::Variable(variable) => self.out.names[variable].clone(),
            PlaceKind::Element(array, index) => {
                format!("{}[{}]", self.place(array), self.expr(index).text)
            }
            PlaceKind::Pointee(pointer, index) => {
                format!("{}[{}]", self.expr(pointer).text, self.expr(index).text)
            }
            PlaceKind::Global(_) | PlaceKind::Field(..) => unreachable!("no kernel has one"),
        }
    }

    fn expr(&self, expr: &Expr) -> Code {
        let (ty, is_float) = (&expr.ty, expr.ty == Type::FLOAT);
        match &expr.kind {
            ExprKind::Int(value) => integer(*value, ty),
            ExprKind::Float(value) if value.is_nan() => cast(ty, Code::atom("NAN")),
            ExprKind::Float(value) if value.is_infinite() => {
                cast(ty, Code::atom(if *value < 0.0 { "-INFINITY" } else { "INFINITY" }))
            }
            ExprKind::Float(value) if is_float => Code::atom(format!("{:?}f", *value as f32)),
            ExprKind::Float(value) => Code::atom(format!("{value:?}")),
            ExprKind::Load(place) => Code::atom(self.place(place)),
            ExprKind::Cast(operand) => cast(ty, self.expr(operand)),
            ExprKind::Unary(op, operand) => unary(*op, ty, self.expr(operand)),
            ExprKind::Binary(op, left, right) => {
                let operands = [self.expr(left), self.expr(right)];
                // nvcc never fuses these.
                let iterations = ty.as_float().is_some() && (expr.strict || !self.contracts);
                let letter = if is_float { 'f' } else { 'd' };
                match (op, operator(*op), operands) {
                    (BinaryOp::Multiply, _, operands) if iterations => {
                        Code::call(&format!("__{letter}mul_rn"), operands)
                    }
                    (BinaryOp::Divide, _, operands) if iterations => {
                        Code::call(&format!("__{letter}div_rn"), operands)
                    }
                    (_, Some(operator), [left, right]) => Code::infix(left, operator, right),
                    (BinaryOp::Min, _, operands) => Code::call("min", operands),
                    (BinaryOp::Max, _, operands) => Code::call("max", operands),
                    (_, None, [dividend, divisor]) => {
                        floored(*op, dividend, divisor, right.as_int(), "")
                    }
                }
            }
            ExprKind::Compare(op, left, right) => {
                Code::infix(self.expr(left), comparison(*op), self.expr(right))
            }
            ExprKind::Logical(op, left, right) => Code::infix(
                self.expr(left),
                if *op == LogicalOp::And { "&&" } else { "||" },
                self.expr(right),
            ),
            ExprKind::Select(condition, then, otherwise) => {
                let [condition, then, otherwise] =
                    [condition, then, otherwise].map(|it| self.expr(it).at(Precedence::Or));
                Code::loose(format!("{condition} ? {then} : {otherwise}"))
            }
            ExprKind::Math(function, arguments) => {
                let name = function.c_name(ty.as_float().unwrap_or(FloatType::F64));
                Code::call(&name, arguments.iter().map(|it| self.expr(it)))
            }
            _ => unreachable!("no kernel computes with pointers"),
        }
    }
}

fn integer(value: i128, ty: &Type) -> Code {
    let int = ty.as_int().unwrap_or(IntType::I32);
    let suffix = match int {
        IntType::U32 => "u",
        IntType::I64 => "L",
        IntType::U64 => "UL",
        _ => "",
    };
    match int >= IntType::I32 && value < 0 && value == int.min_value() {
        true => Code::atom(format!("({}{suffix} - 1)", value + 1)),
        false => Code::atom(format!("{value}{suffix}")),
    }
}

fn unary(op: UnaryOp, ty: &Type, operand: Code) -> Code {
    let is_wide = ty.as_int() >= Some(IntType::I64);
    let intrinsic = |name: &str, operand| {
        Code::call(&format!("__{name}{}", if is_wide { "ll" } else { "" }), [operand])
    };
    let value = match op {
        UnaryOp::Negate => return Code::prefix("-", operand),
        UnaryOp::BitNot => return Code::prefix("~", operand),
        UnaryOp::Not => return Code::prefix("!", operand),
        UnaryOp::Bits => {
            Code::call(if is_wide { "__double_as_longlong" } else { "__float_as_int" }, [operand])
        }
        UnaryOp::Function(BitFunction::CountOnes) => intrinsic("popc", operand),
        UnaryOp::Function(BitFunction::LeadingZeros) => intrinsic("clz", operand),
        UnaryOp::Function(BitFunction::TrailingZeros) => {
            Code::infix(intrinsic("ffs", operand), "-", Code::atom("1"))
        }
        UnaryOp::Function(BitFunction::ByteSwap) => {
            Code::call("scoplab_byte_swap", [cast(ty, operand)])
        }
    };
    cast(ty, value)
}
