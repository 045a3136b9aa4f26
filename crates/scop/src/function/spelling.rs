//! Expressions for messages, without the variables and the conversions that the user never wrote.

use scoplab_ir::visit::{VisitorMut, walk_expr_mut};
use scoplab_ir::{Body, Expr, ExprKind, VarId, print};

use super::Analyzed;
use super::syntax::{NO_SPAN, variables_in};

/// The temporaries that one expression may have replaced by their values.
const MOST_REPLACEMENTS: u32 = 16;

impl Analyzed<'_> {
    pub fn spell(&self, expr: &Expr) -> String {
        let mut expr = expr.clone();
        Spelling { function: self, replacements: 0 }.expr(&mut expr);
        let mut unnamed = variables_in(&expr);
        unnamed.retain(|&variable| !self.is_named_by_user(variable));
        if unnamed.is_empty() {
            return print::expr(self.program, self.body, &expr);
        }
        let mut body = Body { variables: self.body.variables.clone(), ..Body::default() };
        for variable in unnamed {
            let name = &self.body.variables[variable].name;
            let callee = name.strip_suffix("_result").unwrap_or(name);
            let is_call = self.program.functions.values().any(|function| function.name == callee);
            body.variables[variable].name =
                if is_call { format!("{callee}(…)") } else { "…".into() };
        }
        print::expr(self.program, &body, &expr)
    }

    pub fn spell_variable(&self, variable: VarId) -> String {
        match self.body.variables[variable].is_literal {
            true => "(…){…}".into(),
            false => self.spell(&self.body.read(variable, NO_SPAN)),
        }
    }

    /// The variables of an inlined callee are temporaries too, but have the user's names.
    fn is_named_by_user(&self, id: VarId) -> bool {
        let (variable, functions) = (&self.body.variables[id], &self.program.functions);
        let is_own = functions[self.id].body.iter().any(|body| body.variables.get(id).is_some());
        let mut all =
            functions.values().flat_map(|it| &it.body).flat_map(|it| it.variables.values());
        !variable.temporary
            || !is_own && all.any(|other| !other.temporary && other.name == variable.name)
    }
}

struct Spelling<'a> {
    function: &'a Analyzed<'a>,
    replacements: u32,
}

impl VisitorMut for Spelling<'_> {
    fn expr(&mut self, expr: &mut Expr) {
        let temporary = expr.as_variable().filter(|&id| !self.function.is_named_by_user(id));
        let value = match &expr.kind {
            // A cast that is written is longer than its operand.
            ExprKind::Cast(operand)
                if operand.span == expr.span && !changes_meaning(expr, operand) =>
            {
                Some(&**operand)
            }
            _ if self.replacements < MOST_REPLACEMENTS => {
                self.replacements += u32::from(temporary.is_some());
                temporary.and_then(|id| self.function.facts[id].definition)
            }
            _ => None,
        };
        match value.cloned() {
            Some(value) => {
                *expr = value;
                self.expr(expr);
            }
            None => walk_expr_mut(self, expr),
        }
    }
}

/// Whether a reader who takes all numbers for exact needs to see a conversion.
fn changes_meaning(cast: &Expr, operand: &Expr) -> bool {
    cast.ty.is_pointer() || operand.ty.as_float().is_some() && cast.ty.as_int().is_some()
}
