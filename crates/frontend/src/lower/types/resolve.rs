//! The types that specifiers and declarators spell.

use std::rc::Rc;

use scoplab_ir::{self as ir, Diagnostic, Extent, Span, VarId};

use super::{CType, FunctionType, Kind};
use crate::ast::{
    BaseType, Declarator, Derivation, Expr, ExprKind, Parameters, Specifiers, TokenIndex, TypeName,
    TypeOrExpr,
};
use crate::limits::{MAX_OBJECT_BYTES, MAX_TYPE_PARTS};
use crate::lower::Lowerer;
use crate::lower::scope::{Meaning, Symbol};
use crate::report::{Reported, Result};

/// Stands for a parameter of a prototype, in expressions that are thrown away.
const NO_VARIABLE: VarId = VarId(u32::MAX);

impl Lowerer<'_> {
    pub(in crate::lower) fn base_type(
        &mut self,
        specifiers: &Specifiers,
        stands_alone: bool,
    ) -> Result<CType> {
        let ty = match &specifiers.base {
            BaseType::Void => CType::VOID,
            BaseType::Int(integer) => Kind::Int(*integer).into(),
            BaseType::Float(float) => CType::float(*float),
            BaseType::Named(name) => self.lookup(&name.text, name.span)?.ty,
            BaseType::Record(record) => self.record(record, stands_alone)?,
            BaseType::Enum(tag, enumerators) => {
                self.enumeration(tag.as_ref(), enumerators.as_deref(), specifiers.span)?
            }
            BaseType::TypeOf(operand) => self.type_of(operand, CType::is_variably_modified)?,
            BaseType::Invalid => return Err(Reported),
        };
        if specifiers.attributes.may_alias {
            self.loosen(&ty);
        }
        Ok(ty.qualified(specifiers.qualifiers))
    }

    /// An expression is evaluated only if its type is one that asks for it.
    pub(in crate::lower) fn type_of(
        &mut self,
        operand: &TypeOrExpr,
        is_evaluated: fn(&CType) -> bool,
    ) -> Result<CType> {
        let expr = match operand {
            TypeOrExpr::Type(name) => return self.type_name(name),
            TypeOrExpr::Expr(expr) => expr,
        };
        let postponed = self.function.postponed.take();
        let (mut effects, operand) = self.capture(|lowerer| lowerer.operand(expr));
        self.function.postponed = postponed;
        let ty = operand?.ty().clone();
        if is_evaluated(&ty) {
            self.block.append(&mut effects);
        }
        Ok(ty)
    }

    pub(in crate::lower) fn type_name(&mut self, name: &TypeName) -> Result<CType> {
        let base = self.base_type(&name.specifiers, false)?;
        let ty = self.derived_type(base, &name.declarator)?;
        self.refuse_thread_local(&name.specifiers)?;
        self.with_attributes(ty, &name.specifiers.attributes_of(&name.declarator))
    }

    pub(in crate::lower) fn derived_type(&mut self, base: CType, of: &Declarator) -> Result<CType> {
        self.derive(base, &of.derivations, of.span)
    }

    pub(in crate::lower) fn derive(
        &mut self,
        mut ty: CType,
        derivations: &[Derivation],
        span: Span,
    ) -> Result<CType> {
        for derivation in derivations {
            ty = match derivation {
                Derivation::Pointer(qualifiers, attributes) => {
                    self.with_attributes(ty.pointer_to().qualified(*qualifiers), attributes)?
                }
                Derivation::Array { length, position, .. } => {
                    self.require_complete(&ty, span)?;
                    let extent = length.as_ref().map(|length| self.extent(length, *position));
                    let extent = extent.transpose()?.unwrap_or(Extent::Unknown);
                    let has_folded_length = length.as_ref().is_some_and(|it| self.reads_object(it));
                    CType { has_folded_length, ..self.array_type(ty, extent, span)? }
                }
                Derivation::Function(parameters) => self.function_type(ty, parameters, span)?,
            };
            if ty.parts() > MAX_TYPE_PARTS {
                let parts = "pointers, dimensions and parameters";
                let message = format!("this type has more than {MAX_TYPE_PARTS} {parts}");
                return Err(self.report.error(span, message));
            }
        }
        Ok(ty)
    }

    /// Whether evaluating an expression takes the value of a variable, if only of a `const` one.
    fn reads_object(&self, expr: &Expr) -> bool {
        match &expr.kind {
            ExprKind::Name(name) => self.scopes.find(name).is_some_and(|symbol| {
                matches!(symbol.meaning, Meaning::Variable(_) | Meaning::Global(_))
            }),
            ExprKind::SizeOf(_) | ExprKind::AlignOf(_) => false,
            kind => kind.operands().into_iter().any(|operand| self.reads_object(operand)),
        }
    }

    pub(in crate::lower) fn array_type(
        &mut self,
        element: CType,
        extent: Extent,
        span: Span,
    ) -> Result<CType> {
        let stride = element.to_ir().size(&self.linker.program.records).0;
        if element.alignment.is_some_and(|alignment| !stride.is_multiple_of(alignment)) {
            let message = "the size of these elements is not a multiple of their alignment";
            let error = Diagnostic::error(span, message);
            return Err(self.report.add(error.with_help("align the array, not its elements")));
        }
        let ty = element.array_of(extent);
        let (bytes, _) = ty.to_ir().size(&self.linker.program.records);
        if bytes > MAX_OBJECT_BYTES { Err(self.too_large(span)) } else { Ok(ty) }
    }

    pub(in crate::lower) fn too_large(&mut self, span: Span) -> Reported {
        self.report.error(span, format!("this type is larger than {} TiB", MAX_OBJECT_BYTES >> 40))
    }

    /// The length of an array as an integer expression.
    pub(in crate::lower) fn length(&mut self, length: &Expr) -> Result<ir::Expr> {
        let value = self.integer(length)?;
        match value.as_int() {
            Some(..0) => Err(self.report.error(length.span, "this length is negative")),
            _ => Ok(value),
        }
    }

    fn extent(&mut self, length: &Expr, position: TokenIndex) -> Result<Extent> {
        let value = self.length(length)?;
        if let Some(count) = value.as_int() {
            return Ok(Extent::Fixed(count as u64));
        }
        if self.in_prototype {
            return Ok(Extent::Unknown);
        }
        if self.function.header.is_none() {
            let error =
                Diagnostic::error(length.span, "outside a function, a length must be constant");
            return Err(self.report.add(error.with_help("use `#define`, `enum` or `const`")));
        }
        if let (Some(variable), Some(name)) = (value.as_variable(), length.as_name())
            && !self.function.writes.may_change_after(name, position)
        {
            return Ok(Extent::Variable(variable));
        }
        let name = length.as_name().map_or("length".into(), |name| format!("{name}_declared"));
        let copy = self.temporary(&name, value.ty.clone(), length.span);
        let extent = copy.as_variable().map_or(Extent::Unknown, Extent::Variable);
        self.block.push(ir::Statement::assign(copy, value));
        Ok(extent)
    }

    fn function_type(&mut self, result: CType, list: &Parameters, span: Span) -> Result<CType> {
        let outer = std::mem::replace(&mut self.in_prototype, true);
        let (_, parameters) = self.capture(|lowerer| {
            lowerer.scoped(|lowerer| {
                list.list
                    .iter()
                    .map(|each| lowerer.prototype_parameter(each))
                    .collect::<Result<_>>()
            })
        });
        self.in_prototype = outer;
        self.function_of(result, (!list.unspecified).then_some(parameters?), list.variadic, span)
    }

    pub(in crate::lower) fn function_of(
        &mut self,
        result: CType,
        parameters: Option<Vec<CType>>,
        variadic: bool,
        span: Span,
    ) -> Result<CType> {
        if matches!(result.kind, Kind::Array(..) | Kind::Function(_)) {
            return Err(self.report.error(span, "a function cannot return an array or a function"));
        }
        let result = result.unqualified().hide_variables();
        Ok(Kind::Function(Rc::new(FunctionType { result, parameters, variadic })).into())
    }

    fn prototype_parameter(&mut self, parameter: &TypeName) -> Result<CType> {
        let (ty, _) = self.parameter_type(parameter)?;
        if let Some(name) = &parameter.declarator.name {
            self.declare(name, Symbol::new(Meaning::Variable(NO_VARIABLE), ty.clone(), name.span))?;
        }
        Ok(ty.unqualified().hide_variables())
    }

    /// Arrays and functions become pointers. Also gives the length that an array was written with.
    pub(in crate::lower) fn parameter_type(
        &mut self,
        TypeName { specifiers, declarator }: &TypeName,
    ) -> Result<(CType, Option<ir::Expr>)> {
        let (base, span) = (self.base_type(specifiers, false)?, declarator.span);
        self.refuse_thread_local(specifiers)?;
        if let [inner @ .., Derivation::Array { length, qualifiers, .. }] =
            &declarator.derivations[..]
        {
            let element = self.derive(base, inner, span)?;
            self.require_complete(&element, span)?;
            let length = length.as_ref().map(|length| self.length(length)).transpose()?;
            return Ok((element.pointer_to().qualified(*qualifiers), length));
        }
        let ty = self.derived_type(base, declarator)?;
        Ok(match &ty.kind {
            Kind::Void => return Err(self.report.error(span, "a parameter cannot be `void`")),
            Kind::Function(_) => (ty.pointer_to(), None),
            Kind::Array(element, extent) => {
                let length = match *extent {
                    Extent::Fixed(count) => {
                        Some(ir::Expr::int(count.into(), ir::IntType::I64, span))
                    }
                    _ => None,
                };
                (CType::clone(element).pointer_to(), length)
            }
            _ => (ty, None),
        })
    }
}
