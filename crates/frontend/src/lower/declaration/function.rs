//! Function definitions.

use scoplab_ir::{self as ir, Block, FunctionId, IntType, StatementKind};

use crate::ast::{Derivation, FunctionDefinition, Identifier, Parameters, TypeName};
use crate::lower::scope::Meaning;
use crate::lower::types::{CType, Kind};
use crate::lower::{FunctionState, Lowerer};
use crate::report::{Reported, Result};

impl Lowerer<'_> {
    pub(in crate::lower) fn function_definition(
        &mut self,
        definition: &FunctionDefinition,
    ) -> Result<()> {
        let FunctionDefinition { name, specifiers, declarator, .. } = definition;
        let [inner @ .., Derivation::Function(parameters)] = &declarator.derivations[..] else {
            unreachable!("the parser makes definitions only of functions");
        };
        let result = self.base_type(specifiers, false);
        let result = result.and_then(|base| self.derive(base, inner, declarator.span));
        let result = result.inspect_err(|_| self.declare_invalid(name))?.unqualified();
        let header = Some((name.text.clone(), result.clone()));
        self.function =
            FunctionState { header, writes: definition.writes.clone(), ..Default::default() };
        self.function.is_variadic = parameters.variadic;
        self.function.may_return_nothing =
            self.is_old_style && result.as_int() == Some(IntType::I32);
        self.scopes.enter();
        let (prologue, ty) =
            self.capture(|lowerer| lowerer.parameters(definition, parameters, result));
        let scope = self.scopes.leave();
        let id = match ty {
            Ok(ty) => self.defined_function(definition, ty),
            Err(reported) => {
                self.declare_invalid(name);
                Err(reported)
            }
        };
        self.scopes.resume(scope);
        let statements = self.function_body(definition, prologue);
        self.scopes.leave();
        let FunctionState { body, failed, .. } = std::mem::take(&mut self.function);
        if failed || self.is_refused() || self.report.may_have_error_in(definition.span) {
            return Err(Reported);
        }
        if let Some(id) = id? {
            self.linker.program.functions[id].body =
                Some(ir::Body { statements: statements?, ..body });
        }
        Ok(())
    }

    /// Declares the parameters, and gives the type of the function.
    fn parameters(
        &mut self,
        definition: &FunctionDefinition,
        parameters: &Parameters,
        result: CType,
    ) -> Result<CType> {
        let types: Vec<_> = parameters.list.iter().map(|each| self.parameter(each)).collect();
        let mut types: Vec<CType> = types.into_iter().collect::<Result<_>>()?;
        if parameters.old_style {
            self.receive_promoted(&definition.name, &mut types);
        }
        let span = definition.declarator.span;
        if !result.is_void() && !matches!(result.kind, Kind::Function(_)) {
            self.require_complete(&result, span)?;
        }
        self.function_of(result, Some(types), parameters.variadic, span)
    }

    /// Without a prototype, a `float` or a narrow integer arrives promoted and is converted back.
    /// As in GNU C, an earlier prototype may say that it arrives as it is.
    fn receive_promoted(&mut self, function: &Identifier, types: &mut [CType]) {
        let prototype = match self.linked.get(&function.text).map(|symbol| &symbol.ty.kind) {
            Some(Kind::Function(earlier)) => earlier.parameters.clone().unwrap_or_default(),
            _ => Vec::new(),
        };
        let mut conversions = Block::new();
        for (position, ty) in types.iter_mut().enumerate() {
            let promoted = ty.promoted_argument();
            if prototype.get(position).unwrap_or(&promoted).is_compatible(ty) {
                continue;
            }
            let body = &mut self.function.body;
            let own = body.parameters[position];
            let (name, span) =
                (format!("{}_promoted", body.variables[own].name), body.variables[own].span);
            let passed = body.variables.push(ir::Variable::new(name, promoted.to_ir(), span));
            body.parameters[position] = passed;
            let value = body.read(passed, span).cast(ty.to_ir());
            conversions.push(ir::Statement::new(StatementKind::Declare(own), span));
            conversions.push(ir::Statement::assign(body.place(own, span), value));
            *ty = promoted;
        }
        self.block.splice(..0, conversions);
    }

    fn parameter(&mut self, parameter: &TypeName) -> Result<CType> {
        let position = self.function.body.parameters.len();
        let name = parameter.declarator.name.clone().unwrap_or_else(|| Identifier {
            text: format!("unnamed{position}").into(),
            span: parameter.specifiers.span,
        });
        let before = self.block.len();
        let typed = self.parameter_type(parameter);
        let (ty, length) = typed.inspect_err(|_| self.declare_invalid(&name))?;
        self.require_object(&name, &ty, None)?;
        let attributes = parameter.specifiers.attributes_of(&parameter.declarator);
        let alignment = self.extra_alignment(&ty, &attributes)?;
        let id = self.new_variable(&name, &ty, alignment)?;
        let has_calls =
            self.block[before..].iter().any(|it| matches!(it.kind, StatementKind::Call(_)));
        self.function.body.variables[id].declared_length = length.filter(|_| !has_calls);
        self.function.body.parameters.push(id);
        Ok(ty.unqualified().hide_variables())
    }

    /// `None` for an inline definition that an external one, or the library's, makes needless.
    fn defined_function(
        &mut self,
        definition: &FunctionDefinition,
        ty: CType,
    ) -> Result<Option<FunctionId>> {
        let FunctionDefinition { name, specifiers, declarator, span, .. } = definition;
        self.refuse_thread_local(specifiers)?;
        let attributes = self.symbol_attributes(specifiers, declarator, &ty)?;
        let Meaning::Function(id) =
            self.declare_function(name, ty.clone(), specifiers.storage, attributes)?
        else {
            return Ok(None);
        };
        let is_inline = specifiers.inline && self.inline_definitions.contains(&name.text);
        if is_inline && !self.is_inline_only(&name.text) {
            return Ok(None);
        }
        let function = &mut self.linker.program.functions[id];
        let earlier = function.span;
        if !self.linker.definitions.insert(id) {
            return Err(self.conflict(name, "is defined twice", earlier));
        }
        if let Kind::Function(ty) = &ty.kind {
            (function.signature, function.span) = (ty.to_ir(), *span);
        }
        Ok(Some(id))
    }

    fn function_body(&mut self, definition: &FunctionDefinition, prologue: Block) -> Result<Block> {
        let mut statements = std::mem::take(&mut self.function.unnamed_objects);
        statements.extend(prologue);
        statements.append(&mut self.capture(|lowerer| lowerer.statements(&definition.body)).0);
        let returns_int =
            matches!(&self.function.header, Some((_, ty)) if ty.as_int() == Some(IntType::I32));
        let returns =
            statements.last().is_some_and(|last| matches!(last.kind, StatementKind::Return(_)));
        if &*definition.name.text == "main" && returns_int && !returns {
            let end = ir::Span { start: definition.span.end.saturating_sub(1), ..definition.span };
            let success = StatementKind::Return(Some(ir::Expr::int(0, IntType::I32, end)));
            statements.push(ir::Statement::new(success, end));
        }
        self.structure_gotos(statements, definition.name.span)
    }
}
