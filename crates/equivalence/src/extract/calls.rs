//! Calls: of defined functions, which are inlined, of the C library, and of functions not known.

use std::collections::{BTreeMap, BTreeSet};

use scoplab_ir::visit::{Visitor, walk_expr, walk_statement};
use scoplab_ir::{
    Call, Callee, CompareOp, Expr, ExprKind, FunctionId, IntType, Linkage, Place, PlaceKind,
    Program, Statement, StatementKind, Type, VarId,
};

use super::expressions::without_casts;
use super::integers::map;
use super::objects::WORLD;
use super::ranges::Source;
use super::{Extractor, Frame, Outcome, Target, Value, as_constant, constant};
use crate::interface::innermost;
use crate::model::{Address, ArrayId, Index, Op, Scalar, Severity, Storage};
use crate::sets::{everywhere, meet};
use crate::{Proviso, Side};

/// The library's functions that touch only their arguments' values and the world.
const WITHOUT_MEMORY: [&str; 14] = [
    "printf", "fprintf", "puts", "fputs", "putchar", "putc", "fputc", "fflush", "getchar", "rand",
    "srand", "random", "drand48", "srand48",
];

/// The variable whose address the expression is.
fn addressed(expr: &Expr) -> Option<&Place> {
    let ExprKind::Address(place) = &without_casts(expr).kind else { return None };
    place.as_variable().map(|_| &**place)
}

struct Addressed<'a>(&'a Program, BTreeSet<VarId>);

impl Visitor for Addressed<'_> {
    fn statement(&mut self, statement: &Statement) {
        if let StatementKind::Call(Call { callee: Callee::Direct(callee), arguments, .. }) =
            &statement.kind
            && self.0.functions[*callee].name == "posix_memalign"
            && arguments.first().and_then(addressed).is_some()
        {
            return arguments[1..].iter().for_each(|argument| self.expr(argument));
        }
        walk_statement(self, statement);
    }

    fn expr(&mut self, expr: &Expr) {
        if let ExprKind::Address(place) = &expr.kind {
            self.1.extend(place.as_variable());
        }
        walk_expr(self, expr);
    }
}

impl Extractor<'_> {
    /// Runs a function's body, and gives the variable that holds its result.
    pub(super) fn inline(
        &mut self,
        function: FunctionId,
        arguments: Vec<Value>,
    ) -> Outcome<ArrayId> {
        let definition = &self.program().functions[function];
        let body = definition.body.as_ref().expect("only defined functions are inlined");
        if self.frames.iter().any(|frame| frame.function == function) {
            return self.unsupported(format!("`{}` is recursive", definition.name));
        } else if arguments.len() != body.parameters.len() {
            return self.unsupported(format!(
                "`{}` takes a variable number of arguments",
                definition.name
            ));
        }
        let mut survey = Addressed(self.program(), BTreeSet::new());
        survey.block(&body.statements);
        let result = self.private_array("the result", None, false);
        let (variables, addressed) = (BTreeMap::new(), survey.1);
        self.frames.push(Frame { function, body, variables, addressed, result });
        let (outer_jumps, span) = (std::mem::take(&mut self.jumps), self.span);
        for (&parameter, argument) in body.parameters.iter().zip(&arguments) {
            self.declare(parameter)?;
            self.store(&body.place(parameter, self.span), argument.clone())?;
        }
        let entry = self.state.clone();
        if self.frames.len() == 1 {
            self.run_outermost(&arguments)?;
        } else {
            self.block_of(&body.statements)?;
        }
        self.land(Target::Return, &entry, 0)?;
        let frame = self.frames.pop().expect("it was pushed");
        self.end_variables(frame.variables.into_values());
        (self.jumps, self.span) = (outer_jumps, span);
        Ok(result)
    }

    /// Also notes the lengths that the parameters are declared with.
    fn run_outermost(&mut self, arguments: &[Value]) -> Outcome {
        let body = self.frame().body;
        // The lengths of rows are worked out before anything else.
        let is_preamble = |it: &&Statement| match &it.kind {
            StatementKind::Declare(variable) => body.variables[*variable].temporary,
            StatementKind::Assign(place, _) => {
                place.as_variable().is_some_and(|it| body.variables[it].temporary)
            }
            _ => false,
        };
        let preamble = body.statements.iter().take_while(is_preamble).count();
        self.statements(&body.statements[..preamble])?;
        for (&parameter, argument) in body.parameters.iter().zip(arguments) {
            let declared = &body.variables[parameter];
            if let (Some(length), Some(row), Value::Pointer(pointer)) =
                (&declared.declared_length, declared.ty.element(), argument)
                && let Value::Integer(length) = self.value(length)?
                && let Some(row) = self.size_of(row)?
                && let Some(Address { array, .. }) = pointer[0].1
                && self.model.arrays[array].storage == Storage::Shared
            {
                self.model.arrays[array].sizes[self.side.index()] =
                    self.multiply(&length.index, &row)?;
            }
        }
        self.statements(&body.statements[preamble..])
    }

    pub(super) fn call(&mut self, call: &Call) -> Outcome {
        let Callee::Direct(id) = call.callee else {
            return self.unsupported("a function is called through a pointer");
        };
        let callee = &self.program().functions[id];
        let value = if callee.body.is_some() {
            let arguments =
                call.arguments.iter().map(|it| self.value(it)).collect::<Outcome<_>>()?;
            let (result, ty) = (self.inline(id, arguments)?, &callee.signature.result);
            let value = match &call.result {
                Some(_) if self.state.is_dead => None,
                Some(_) if ty.is_scalar() => Some(self.read_register(result, ty)?),
                Some(_) => Some(Value::at(Address::start(result))),
                None => None,
            };
            self.state.values.remove(&result);
            value
        } else {
            self.call_undefined(id, call)?
        };
        match (&call.result, value) {
            (Some(place), Some(value)) => self.store(place, value),
            (Some(_), None) if !self.state.is_dead => {
                self.unsupported(format!("the result of `{}` is not followed", callee.name))
            }
            _ => Ok(()),
        }
    }

    fn call_undefined(&mut self, id: FunctionId, call: &Call) -> Outcome<Option<Value>> {
        let callee = &self.program().functions[id];
        let name = callee.name.strip_prefix("__builtin_").unwrap_or(&callee.name);
        let label = call
            .result
            .as_ref()
            .and_then(Place::as_variable)
            .map(|it| &self.frame().body.variables[it]);
        let label = label.filter(|it| !it.temporary).map_or(name, |it| &it.name);
        let is_library =
            scoplab_interpreter::is_library_function(name) || callee.linkage == Linkage::Library;
        Ok(Some(match (name, &call.arguments[..]) {
            ("malloc" | "alloca", [bytes]) | ("aligned_alloc" | "memalign", [_, bytes]) => {
                let bytes = self.length(bytes)?;
                self.allocate(label, Some(bytes), false)
            }
            ("calloc", [count, size]) => {
                let (count, size) = (self.length(count)?, self.length(size)?);
                match self.multiply(&count, &size)? {
                    Some(bytes) => self.allocate(label, Some(bytes), true),
                    None => return self.unsupported("the length of this block is not affine"),
                }
            }
            ("posix_memalign", [target, _, bytes]) if addressed(target).is_some() => {
                let (target, bytes) =
                    (addressed(target).expect("just tested"), self.length(bytes)?);
                let variable = target.as_variable().expect("it is a variable");
                let block =
                    self.allocate(&self.frame().body.variables[variable].name, Some(bytes), false);
                self.store(target, block)?;
                Value::exact(constant(0))
            }
            ("free", [pointer]) => return self.free(pointer).map(|()| None),
            ("memset" | "memcpy" | "memmove", [target, source, bytes]) => {
                self.bulk(name == "memset", target, source, bytes)?
            }
            ("abs" | "labs" | "llabs", [operand]) => {
                let (value, ty) = (self.value(operand)?, Scalar::of(&operand.ty));
                let negative =
                    self.compare(CompareOp::Less, ty, &value, &Value::exact(constant(0)))?;
                let negated = self.negate(&value, ty)?;
                self.either(negative, negated, value, ty)?
            }
            ("abort" | "__assert_fail" | "exit" | "_Exit", _) => {
                // What the first version prints on its way out is part of what it does.
                let is_fault =
                    matches!(name, "abort" | "__assert_fail") || self.side == Side::Second;
                let severity = if is_fault { Severity::Certain } else { Severity::Unmodelled };
                let what = if name == "__assert_fail" {
                    "an assertion fails".into()
                } else {
                    format!("`{name}` is called")
                };
                self.hazard(self.domain().clone(), severity, what);
                return Ok(None);
            }
            _ if is_library && !WITHOUT_MEMORY.contains(&name) => {
                return self.unsupported(format!("the prover does not know what `{name}` does"));
            }
            _ => return self.call_world(name, label, call, is_library),
        }))
    }

    /// Both versions must make such calls in the same order, with the same arguments.
    fn call_world(
        &mut self,
        name: &str,
        label: &str,
        call: &Call,
        is_library: bool,
    ) -> Outcome<Option<Value>> {
        let world = Address::start(self.shared_array(WORLD.into()));
        let before = self.load_element(&world, Scalar::State)?;
        let (mut operands, mut signature) = (vec![self.on_path(before)], name.to_owned());
        for argument in &call.arguments {
            let ty = Scalar::of(&argument.ty);
            signature += &format!(" {ty:?}");
            if let ExprKind::Load(place) = &argument.kind
                && let PlaceKind::Global(stream) = place.kind
                && let stream @ ("stdout" | "stderr") = self.program().globals[stream].name.as_str()
            {
                signature += stream;
                continue;
            }
            operands.push(match self.value(argument)? {
                Value::Pointer(pointer) => match self.text_node(&pointer) {
                    Some(text) => text,
                    None => return self.unsupported(format!("`{name}` is given a pointer")),
                },
                value => self.node_of(&value, ty)?,
            });
        }
        if !is_library {
            self.objects.foreign_call = Some(self.place());
            self.provisos.insert(Proviso::Foreign(name.into()));
        }
        let after = self.op(Op::named(&signature), Scalar::State, operands);
        self.store_element(&world, Scalar::State, after)?;
        Ok(match call.result.as_ref().map(|place| &place.ty) {
            Some(Type::Pointer(_)) => {
                let array = self.private_array(label, None, false);
                self.objects.allocated.insert(array);
                self.objects.foreign.insert(array);
                self.provisos.insert(Proviso::Allocator(name.into()));
                Some(Value::at(Address::start(array)))
            }
            Some(ty) if ty.is_scalar() => {
                Some(Value::Data(self.op(Op::named("result"), Scalar::of(ty), vec![after])))
            }
            _ => None,
        })
    }

    fn length(&mut self, expr: &Expr) -> Outcome<Index> {
        let Value::Integer(length) = self.value(expr)? else {
            return self.unsupported("the length of this block depends on data");
        };
        // A negative `int` has become a huge length.
        self.require_extent(&length.index[..1].to_vec())?;
        if length.may_wrap {
            self.provisos.insert(Proviso::NoWrappedSubscripts);
        }
        Ok(length.index)
    }

    fn allocate(&mut self, name: &str, bytes: Option<Index>, is_zeroed: bool) -> Value {
        let array = self.private_array(name, bytes, is_zeroed);
        self.objects.allocated.insert(array);
        self.provisos.insert(Proviso::Allocation);
        Value::at(Address::start(array))
    }

    fn free(&mut self, pointer: &Expr) -> Outcome {
        let pointer = self.pointer(pointer)?;
        for (set, address) in self.pruned(pointer)? {
            let Some(address) = address else { continue };
            let array = address.array;
            let is_own = matches!(self.model.arrays[array].storage, Storage::Private { block, .. } if block == self.block());
            if !is_own
                || !self.objects.allocated.contains(&array)
                || address != Address::start(array)
            {
                return self.unsupported("this frees a block that was allocated elsewhere");
            }
            let entry = self.state.region;
            self.state.region = self.subregion(meet(self.domain(), &set)?);
            self.check_not_freed(array)?;
            self.objects.freed.push((array, self.state.region));
            self.state.region = entry;
        }
        Ok(())
    }

    fn bulk(&mut self, is_set: bool, target: &Expr, source: &Expr, bytes: &Expr) -> Outcome<Value> {
        let element =
            |pointer: &Expr| without_casts(pointer).ty.element().map(|it| innermost(it).clone());
        let typed = [target, source].into_iter().filter_map(element).find(|ty| *ty != Type::Void);
        let ty = typed.unwrap_or(Type::Int(IntType::U8));
        let size = ty.size(&self.program().records).0.max(1).into();
        let (to, bytes) = (self.pointer(target)?, self.length(bytes)?);
        let bytes = map(&bytes, |bytes| self.model.symbols.with_constants(bytes));
        if !bytes.iter().all(|(_, bytes)| bytes.content().modulo(&size).is_zero()) {
            return self.unsupported("this length is not a whole number of elements");
        }
        let count = map(&bytes, |bytes| bytes.over(&size));
        if is_set {
            let byte = self.value(source)?;
            let pattern =
                if let Value::Integer(it) = &byte { as_constant(&it.index) } else { None };
            let source = match (pattern, &ty) {
                (Some(0), _) => Source::Zero,
                (Some(byte), Type::Int(int)) if *int != IntType::Bool => {
                    let value = int.convert((byte & 0xff) * 0x0101_0101_0101_0101);
                    Source::Value(self.index_node(&constant(value))?)
                }
                (_, Type::Int(IntType::I8 | IntType::U8)) => {
                    let byte = self.cast(byte, &source.ty, &ty)?;
                    Source::Value(self.node_of(&byte, Scalar::of(&ty))?)
                }
                _ => return self.unsupported("`memset` fills these elements with a pattern"),
            };
            self.fill(&to, &source, &ty, &count)?;
        } else {
            let from = self.pointer(source)?;
            let arrays = |it: &super::expressions::Pointer| -> Vec<ArrayId> {
                it.iter().filter_map(|case| Some(case.1.as_ref()?.array)).collect()
            };
            match arrays(&from).iter().any(|array| arrays(&to).contains(array)) {
                true => self.move_run(&to, &from, &ty, &count)?,
                false => self.fill(&to, &Source::Copy(&from), &ty, &count)?,
            }
        }
        Ok(Value::Pointer(to))
    }

    pub(super) fn run_return(&mut self, value: Option<&Expr>) -> Outcome {
        if let Some(expr) = value {
            let (result, value) = (self.frame().result, self.value(expr)?);
            if expr.ty.is_pointer() && self.frames.len() == 1 {
                return self.unsupported("a pointer is returned");
            } else if expr.ty.is_scalar() {
                self.write_register(result, &expr.ty, value)?;
            } else {
                self.store_value(&everywhere(Some(Address::start(result))), &expr.ty, value)?;
            }
        }
        self.jump(Target::Return);
        Ok(())
    }
}
