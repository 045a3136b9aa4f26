//! Statements, branches and jumps, and the states in which control flow meets again.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use scoplab_ir::{CompareOp, Statement, StatementKind, Switch, VarId};
use scoplab_lean::LeanCollect;
use scoplab_presburger::Set;

use super::conditions::Condition;
use super::{Binding, Extractor, Jump, Outcome, State, Target, Value, constant};
use crate::Proviso;
use crate::model::{ArrayId, Scalar};
use crate::sets::{empty, gist, join, meet, tidy, universe};

fn declared(statements: &[Statement]) -> Vec<VarId> {
    let declared =
        |it: &Statement| if let StatementKind::Declare(id) = it.kind { Some(id) } else { None };
    statements.iter().filter_map(declared).collect()
}

impl Extractor<'_> {
    pub(super) fn block_of(&mut self, statements: &[Statement]) -> Outcome {
        self.statements(statements)?;
        let variables = &mut self.frames.last_mut().expect("inside a call").variables;
        let ended: Vec<ArrayId> =
            declared(statements).iter().filter_map(|it| variables.remove(it)).collect();
        self.end_variables(ended);
        Ok(())
    }

    pub(super) fn end_variables(&mut self, arrays: impl IntoIterator<Item = ArrayId>) {
        for array in arrays {
            self.state.values.remove(&array);
            self.jumps.iter_mut().for_each(|jump| drop(jump.state.values.remove(&array)));
            self.objects.ended.insert(array);
        }
    }

    pub(super) fn statements(&mut self, statements: &[Statement]) -> Outcome {
        for (position, statement) in statements.iter().enumerate() {
            if self.state.is_dead {
                break;
            }
            self.span = statement.span;
            match &statement.kind {
                StatementKind::Loop(source) if position + 1 == statements.len() => {
                    self.run_loop(source, &declared(statements))?;
                }
                _ => self.statement(statement)?,
            }
        }
        Ok(())
    }

    pub(super) fn note_pragma(&mut self, text: &str) {
        let mut words = text.split_whitespace();
        if words.next() == Some("omp") && words.next().is_some_and(|it| it.starts_with("parallel"))
        {
            self.provisos.insert(Proviso::OneThread);
        }
    }

    fn statement(&mut self, statement: &Statement) -> Outcome {
        match &statement.kind {
            StatementKind::Declare(variable) => drop(self.declare(*variable)?),
            StatementKind::Assign(place, value) => {
                let value = self.value(value)?;
                self.store(place, value)?;
            }
            StatementKind::Zero(place) => {
                let target = self.address(place)?;
                self.copy_object(&target, None, &place.ty)?;
            }
            StatementKind::Call(call) => self.call(call)?,
            StatementKind::If(test, then, otherwise) => {
                let condition = self.test(test)?;
                if matches!(condition, Condition::Layout(_))
                    && self.run_layout_test([then, otherwise])?
                {
                    return Ok(());
                }
                let condition = self.decidable(condition)?;
                let (entry, mark) = (self.state.clone(), self.jumps.len());
                let mut ends = Vec::new();
                for (holds, branch) in [(true, then), (false, otherwise)] {
                    self.state = self.narrowed(&condition, holds)?;
                    self.block_of(branch)?;
                    ends.push(std::mem::replace(&mut self.state, entry.clone()));
                }
                self.join(ends, &entry, self.jumps.len() == mark)?;
            }
            StatementKind::Loop(source) => self.run_loop(source, &[])?,
            StatementKind::Switch(switch) => self.switch(switch)?,
            StatementKind::Block(label, statements) => {
                let (entry, mark) = (self.state.clone(), self.jumps.len());
                self.block_of(statements)?;
                if let Some(label) = label {
                    self.land(Target::Break(*label), &entry, mark)?;
                }
            }
            StatementKind::Break(label) => self.jump(Target::Break(*label)),
            StatementKind::Continue(label) => self.jump(Target::Continue(*label)),
            StatementKind::Return(value) => self.run_return(value.as_ref())?,
            StatementKind::Pragma(text) => self.note_pragma(text),
            StatementKind::Counted(_) | StatementKind::Versioned(_) => {
                return self.unsupported("generated loops are compared as printed C");
            }
        }
        Ok(())
    }

    fn switch(&mut self, switch: &Switch) -> Outcome {
        let (value, ty) = (self.value(&switch.value)?, Scalar::of(&switch.value.ty));
        let (entry, mark) = (self.state.clone(), self.jumps.len());
        let none_of = |this: &mut Self, values: &mut dyn Iterator<Item = &i128>| {
            let mut all = Condition::Set(universe(0));
            for &label in values {
                let differs =
                    this.compare(CompareOp::NotEqual, ty, &value, &Value::exact(constant(label)))?;
                all = this.conjoin(all, differs)?;
            }
            Outcome::Ok(all)
        };
        let others = none_of(self, &mut switch.arms.iter().flat_map(|arm| &arm.values))?;
        let unmatched = self.narrowed(&others, true)?;
        let mut falling = State { is_dead: true, ..entry.clone() };
        for arm in &switch.arms {
            self.state = entry.clone();
            let missed = none_of(self, &mut arm.values.iter())?;
            let mut starts = vec![falling, self.narrowed(&missed, false)?];
            starts.extend(arm.is_default.then(|| unmatched.clone()));
            self.join(starts, &entry, false)?;
            self.statements(&arm.body)?;
            falling = self.state.clone();
        }
        if !switch.arms.iter().any(|arm| arm.is_default) {
            self.jumps.push(Jump { target: Target::Break(switch.label), state: unmatched });
        }
        self.state = falling;
        self.land(Target::Break(switch.label), &entry, mark)
    }

    pub(super) fn jump(&mut self, target: Target) {
        self.jumps.push(Jump { target, state: self.state.clone() });
        self.state.is_dead = true;
    }

    /// Joins the current state with the jumps to a target, of those that came after the mark.
    pub(super) fn land(&mut self, target: Target, entry: &State, mark: usize) -> Outcome {
        let arriving = self.jumps.extract_if(mark.., |jump| jump.target == target);
        let mut states: Vec<State> = arriving.map(|jump| jump.state).collect();
        states.push(self.state.clone());
        self.join(states, entry, self.jumps.len() == mark)
    }

    /// Goes on in any of the states, which came from the entry, and may be all that did.
    pub(super) fn join(&mut self, mut states: Vec<State>, entry: &State, is_all: bool) -> Outcome {
        states.retain(|state| !state.is_dead);
        self.state = State { is_dead: states.is_empty(), ..entry.clone() };
        if let [only] = &states[..] {
            self.state.values = only.values.clone();
            if !is_all {
                self.state = only.clone();
            }
        }
        if states.len() < 2 {
            return Ok(());
        }
        let domains: Vec<Set> =
            states.iter().map(|it| self.model.regions[it.region].domain.clone()).collect();
        let shared = |k: &usize| states.iter().all(|it| it.path.get(*k) == states[0].path.get(*k));
        let common = (0..states[0].path.len()).take_while(shared).count();
        let depends_on_data = states.iter().any(|state| state.path.len() > common);
        if !is_all {
            let all = domains.iter().try_fold(empty(0), |all, set| join(&all, set))?;
            self.state.region = self.subregion(tidy(&all)?);
            self.state.path = states[0].path[..common].to_vec();
            if depends_on_data {
                let [yes, mut any] = [true, false].map(|value| self.truth_value(value));
                for (state, domain) in states.iter().zip(&domains).rev() {
                    let (guard, set) =
                        (self.conjunction(&state.path[common..])?, gist(domain, self.domain())?);
                    let taken = self.conjoin(Condition::Set(set), Condition::Data(guard))?;
                    let Condition::Data(taken) = taken else { unreachable!("it depends on data") };
                    any = self.select(taken, yes, any, Scalar::INT)?;
                }
                self.state.path.push(any);
            }
        }
        self.state.values = self.joined_values(&states, &domains, depends_on_data)?;
        Ok(())
    }

    fn joined_values(
        &mut self,
        states: &[State],
        domains: &[Set],
        depends_on_data: bool,
    ) -> Outcome<BTreeMap<ArrayId, Binding>> {
        let variables: BTreeSet<ArrayId> =
            states.iter().flat_map(|it| it.values.keys().copied()).lean_collect();
        let (mut values, mut selectors) = (BTreeMap::new(), Vec::new());
        for variable in variables {
            let bindings: Vec<Option<&Binding>> =
                states.iter().map(|it| it.values.get(&variable)).collect();
            let first = bindings.iter().flatten().next().expect("some state has it");
            let is_one_value =
                bindings.iter().flatten().all(|it| Rc::ptr_eq(&it.value, &first.value));
            let is_total = bindings.iter().all(|it| it.is_some_and(|it| it.only_on.is_none()));
            let is_untouched = bindings.iter().all(|it| {
                it.is_some_and(|it| match (&it.only_on, &first.only_on) {
                    (Some(a), Some(b)) => Rc::ptr_eq(a, b),
                    (a, b) => a.is_none() && b.is_none(),
                })
            });
            if is_one_value && is_untouched {
                values.insert(variable, Binding::clone(first));
                continue;
            } else if depends_on_data {
                continue;
            }
            for domain in &domains[selectors.len()..] {
                selectors.push(gist(domain, self.domain())?);
            }
            let (mut cases, mut valid) = (Vec::new(), empty(0));
            for ((binding, selector), domain) in bindings.iter().zip(&selectors).zip(domains) {
                let Some(Binding { value, only_on }) = binding else { continue };
                let narrow =
                    |set: &Set| only_on.as_ref().map_or(Ok(set.clone()), |it| meet(set, it));
                valid = join(&valid, &narrow(domain)?)?;
                cases.push((narrow(selector)?, &**value));
            }
            let value = if is_one_value {
                Some(first.value.clone())
            } else {
                self.merged(&cases)?.map(Rc::new)
            };
            let only_on = (!is_total).then(|| Rc::new(valid));
            values.extend(value.map(|value| (variable, Binding { value, only_on })));
        }
        Ok(values)
    }
}
