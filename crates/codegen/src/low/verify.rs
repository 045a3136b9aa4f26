//! Checks that a body is well formed: definitions, visibility, labels and types.

use scoplab_ir::IdVec;

use super::*;

type Verdict = Result<(), String>;

impl Body {
    /// Describes the first fault, with the names of the text form.
    pub fn verify(&self, results: &[Type]) -> Verdict {
        let mut verifier = Verifier {
            body: self,
            returned: results,
            states: self.values.ids().map(|_| State::Undefined).collect(),
            visible: Vec::new(),
            blocks: Vec::new(),
            labels: Vec::new(),
        };
        if self.region.exit.is_yield() {
            return Err("the function's own region yields".into());
        }
        verifier.region(&self.region, &self.parameters, &[], None)
    }
}

/// Whether an operation takes operands of these types, of which there is at least one, to `ty`.
fn is_well_typed(opcode: Opcode, operands: &[Type], ty: Type) -> bool {
    use Opcode::*;
    let first = operands[0];
    let takes = |count: usize, ty: Type| operands == vec![ty; count];
    match opcode {
        _ if opcode.is_shift() || opcode == RotateLeft => {
            !ty.is_float() && (takes(2, ty) || operands == [ty, ty.element()])
        }
        And | Or | Xor => !ty.is_float() && takes(2, ty),
        Add | Subtract | Multiply | Divide | Min | Max => takes(2, ty),
        IsGeneral => takes(1, Type::I32),
        Negate | Fence => ty.is_float() && takes(1, ty),
        Math(function) => ty.is_float() && takes(function.arity(), ty),
        Compare(_) | CompareUnsigned(_) => takes(2, first) && ty == first.condition(),
        Select => operands == [ty.condition(), ty, ty],
        Convert => takes(1, first.with_lanes(ty.lanes)),
        ZeroExtend => takes(1, first.with_lanes(ty.lanes)) && first.bytes() < ty.bytes(),
        Bitcast => takes(1, first) && first.bytes() == ty.bytes(),
        Splat => ty.is_vector() && takes(1, ty.element()),
        Build => ty.is_vector() && takes(ty.lanes.into(), ty.element()),
        Extract(lane) => takes(1, first) && lane < first.lanes && ty == first.element(),
        Half(_) => takes(1, ty.with_lanes(ty.lanes * 2)),
        Concat => takes(2, ty.with_lanes(ty.lanes / 2)),
        Permute | PermuteTwo => {
            let order = ty.viewed_as(operands[operands.len() - 1].scalar.integer());
            operands == [vec![ty; 1 + usize::from(opcode == PermuteTwo)], vec![order]].concat()
        }
        Compress | Expand => operands == [ty, ty.condition()],
        Pack { .. } => {
            let count = if first.bytes() > 16 || operands.len() == 2 { 2 } else { 1 };
            takes(count, first)
                && (2 * ty.scalar.bits(), ty.lanes)
                    == (first.scalar.bits(), first.lanes * count as u8)
        }
        MultiplyAddPairs => takes(2, ty.viewed_as(Scalar::I16)) && ty.scalar == Scalar::I32,
        SumOfDistances | MultiplyAddBytes => {
            takes(2, ty.viewed_as(Scalar::I8)) && ty.scalar == Scalar::I32
        }
        MaskBits => first.is_vector() && takes(1, first.condition()) && ty == Type::I64,
        Total => first.is_vector() && takes(1, first) && ty == first.element(),
        Any => first.is_vector() && takes(1, first.condition()) && ty == Type::I32,
        _ => takes(operands.len(), ty),
    }
}

/// The types that the operands of an access must have.
fn operand_types(access: &Access) -> Vec<(Value, Type)> {
    let mut types = vec![(access.base, Type::I64)];
    types.extend(access.mask.map(|mask| (mask, access.ty.condition())));
    types.extend(access.indices.map(|indices| (indices.0, Type::I32.with_lanes(access.ty.lanes))));
    types
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Undefined,
    Visible,
    /// The region that defines it has ended.
    Gone,
}

struct Verifier<'a> {
    body: &'a Body,
    returned: &'a [Type],
    states: IdVec<Value, State>,
    /// In the order of their definitions.
    visible: Vec<Value>,
    /// The enclosing blocks.
    blocks: Vec<&'a Block>,
    /// Of all blocks so far.
    labels: Vec<Label>,
}

impl<'a> Verifier<'a> {
    /// `own` values are defined on entry, and a loop's `test` is read at the end.
    fn region(
        &mut self,
        region: &'a Region,
        own: &[Value],
        yielded: &[Type],
        test: Option<Value>,
    ) -> Verdict {
        let (body, outer) = (self.body, self.visible.len());
        own.iter().try_for_each(|&value| self.define(value, false))?;
        for node in &region.nodes {
            self.node(node)?;
        }
        let expected = match &region.exit {
            Exit::Yield(_) => yielded.to_vec(),
            Exit::Jump(label, _) => match self.blocks.iter().find(|block| block.label == *label) {
                Some(block) => body.types(&block.results),
                None => return Err(format!("no block{} lies around a jump to it", label.0)),
            },
            Exit::Return(_) => self.returned.to_vec(),
            Exit::Unreachable => Vec::new(),
        };
        self.read_all(region.exit.values(), &expected)
            .map_err(|fault| format!("{fault}, in `{}`", body.text().exit(&region.exit)))?;
        if let Some(test) = test {
            self.read(test, Type::I32).map_err(|fault| format!("{fault}, in a loop's test"))?;
        }
        self.visible.drain(outer..).for_each(|value| self.states[value] = State::Gone);
        Ok(())
    }

    fn node(&mut self, node: &'a Node) -> Verdict {
        let body = self.body;
        let located = |fault| format!("{fault}, in `{}`", body.text().heading(node));
        self.heading(node).map_err(located)?;
        let results = body.types(node.results());
        match &node.kind {
            NodeKind::Block(block) => {
                self.blocks.push(block);
                self.region(&block.body, &[], &results, None)?;
                self.blocks.pop();
            }
            NodeKind::Loop(repeated) => {
                let own: Vec<Value> = repeated.own_values().collect();
                let test = if let Control::While(it) = repeated.control { Some(it) } else { None };
                self.region(&repeated.body, &own, &results, test)?;
            }
            _ => node.regions().try_for_each(|side| self.region(side, &[], &results, None))?,
        }
        let is_let = matches!(node.kind, NodeKind::Let(_));
        node.results().iter().try_for_each(|&value| self.define(value, is_let)).map_err(located)
    }

    /// Checks all of a node but its regions.
    fn heading(&mut self, node: &Node) -> Verdict {
        let body = self.body;
        if let Some(access) = node.access() {
            access.operands().try_for_each(|value| self.sees(value))?;
            operand_types(access).into_iter().try_for_each(|(value, ty)| self.has(value, ty))?;
        }
        match &node.kind {
            NodeKind::Let(value) => {
                let op = body.op(*value).ok_or("there is no operation")?;
                op.operands.iter().try_for_each(|&operand| self.sees(operand))?;
                let types = body.types(&op.operands);
                if types.is_empty() || !is_well_typed(op.opcode, &types, body.ty(*value)) {
                    return Err(format!("the operands cannot be ({})", print::list(&types)));
                }
                Ok(())
            }
            NodeKind::Load(value, access) => self.has(*value, access.ty),
            NodeKind::Store(access, value) => self.read(*value, access.ty),
            NodeKind::Call(call) => {
                if let Callee::Indirect(pointer) = call.callee {
                    self.read(pointer, Type::I64)?;
                }
                let passed: Vec<Type> = call.passing.iter().map(|it| it.ty()).collect();
                self.read_all(&call.arguments, &passed)?;
                self.have(&call.results, &call.signature.results)
            }
            NodeKind::Intrinsic { intrinsic, operands, result } => {
                let (angle, operands) =
                    operands.split_at(usize::from(*intrinsic == Intrinsic::SineAndCosine));
                angle.iter().try_for_each(|&angle| self.read(angle, body.ty(angle)))?;
                operands.iter().try_for_each(|&operand| self.read(operand, Type::I64))?;
                result.iter().try_for_each(|&result| self.has(result, Type::I64))
            }
            NodeKind::If(branch) => self.read(branch.condition, Type::I32),
            NodeKind::Block(block) => {
                if self.labels.contains(&block.label) {
                    return Err("another block has this label".into());
                }
                self.labels.push(block.label);
                Ok(())
            }
            NodeKind::Loop(repeated) => {
                let carried = body.types(&repeated.parameters);
                self.read_all(&repeated.initial, &carried)?;
                self.have(&repeated.results, &carried)?;
                let Some(induction) = repeated.induction() else { return Ok(()) };
                if induction.step <= 0 {
                    return Err("the step is not positive".into());
                }
                self.has(induction.value, Type::I64)?;
                self.read_all(&[induction.start, induction.end], &[Type::I64; 2])
            }
        }
    }

    fn define(&mut self, value: Value, is_let: bool) -> Verdict {
        if std::mem::replace(&mut self.states[value], State::Visible) != State::Undefined {
            return Err(format!("v{} is defined twice", value.0));
        }
        if !is_let && self.body.values[value].definition != Definition::Bound {
            return Err(format!("v{} is bound, but is a constant or an operation", value.0));
        }
        self.visible.push(value);
        Ok(())
    }

    fn sees(&self, value: Value) -> Verdict {
        let fault = match (self.body.constant(value), self.states[value]) {
            (Some(_), _) if self.body.ty(value).is_vector() => "is a constant, but no scalar",
            (Some(_), _) | (_, State::Visible) => return Ok(()),
            (_, State::Undefined) => "is used before it is defined",
            (_, State::Gone) => "is used outside the region that defines it",
        };
        Err(format!("v{} {fault}", value.0))
    }

    fn has(&self, value: Value, ty: Type) -> Verdict {
        match self.body.ty(value) {
            own if own == ty => Ok(()),
            own => Err(format!("{} is {own} instead of {ty}", self.body.text().name(value))),
        }
    }

    fn have(&self, values: &[Value], types: &[Type]) -> Verdict {
        if values.len() != types.len() {
            return Err(format!("the values must be ({})", print::list(types)));
        }
        values.iter().zip(types).try_for_each(|(&value, &ty)| self.has(value, ty))
    }

    fn read(&self, value: Value, ty: Type) -> Verdict {
        self.read_all(&[value], &[ty])
    }

    fn read_all(&self, values: &[Value], types: &[Type]) -> Verdict {
        values.iter().try_for_each(|&value| self.sees(value))?;
        self.have(values, types)
    }
}

#[cfg(test)]
mod tests {
    use scoplab_ir::{FileId, Span};

    use super::*;

    const ADDRESS: Value = Value(0);
    const TEST: Value = Value(1);
    const NUMBER: Value = Value(2);

    fn compute(body: &mut Body, opcode: Opcode, ty: Type, operands: &[Value]) -> NodeKind {
        let definition = Definition::Op(Op { opcode, operands: operands.into(), exact: false });
        NodeKind::Let(body.values.push(ValueData { ty, definition }))
    }

    fn region(kinds: Vec<NodeKind>, exit: Exit) -> Region {
        let node = |kind| Node { kind, span: Span { file: FileId(0), start: 0, end: 0 } };
        Region { nodes: kinds.into_iter().map(node).collect(), exit }
    }

    fn branch(condition: Value, then: Region, results: Vec<Value>) -> NodeKind {
        let otherwise = Region::default();
        NodeKind::If(Box::new(If { condition, then, otherwise, results }))
    }

    fn block(label: u32, exit: Exit) -> NodeKind {
        let body = region(vec![], exit);
        NodeKind::Block(Box::new(Block { label: Label(label), body, results: vec![] }))
    }

    /// The fault of a function of the three values above that runs these nodes.
    fn fault(nodes: impl FnOnce(&mut Body) -> Vec<NodeKind>) -> String {
        let mut body = Body::default();
        body.parameters = [Type::I64, Type::I32, Type::F64].map(|ty| body.bind(ty)).into();
        body.region = region(nodes(&mut body), Exit::Return(vec![]));
        body.verify(&[]).err().unwrap_or_default()
    }

    #[test]
    fn a_value_is_defined_once_and_before_its_uses() {
        let negation = |body: &mut Body, value| compute(body, Opcode::Negate, Type::F64, &[value]);
        assert_eq!(fault(|body| vec![negation(body, NUMBER)]), "");
        assert_eq!(
            fault(|body| vec![negation(body, NUMBER); 2]),
            "v3 is defined twice, in `v3: f64 = negate v2`"
        );
        assert_eq!(
            fault(|body| vec![negation(body, Value(3))]),
            "v3 is used before it is defined, in `v3: f64 = negate v3`"
        );
        let escaping = fault(|body| {
            let then = region(vec![negation(body, NUMBER)], Exit::Yield(vec![]));
            vec![branch(TEST, then, vec![]), negation(body, Value(3))]
        });
        assert_eq!(
            escaping,
            "v3 is used outside the region that defines it, in `v4: f64 = negate v3`"
        );
    }

    #[test]
    fn operations_take_their_own_types() {
        let pair = Type::F64.with_lanes(2);
        assert_eq!(
            fault(|body| vec![compute(body, Opcode::Add, Type::I64, &[ADDRESS, TEST])]),
            "the operands cannot be (i64, i32), in `v3: i64 = add v0, v1`"
        );
        for (opcode, ty, operands) in [
            (Opcode::Add, Type::I32, &[TEST][..]),
            (Opcode::Xor, Type::F64, &[NUMBER, NUMBER]),
            (Opcode::Remainder, Type::I32, &[TEST, ADDRESS]),
            (Opcode::ShiftLeft, Type::I64, &[ADDRESS, TEST]),
            (Opcode::Select, Type::F64, &[ADDRESS, NUMBER, NUMBER]),
            (Opcode::Bitcast, Type::I32, &[NUMBER]),
            (Opcode::Convert, pair, &[NUMBER]),
            (Opcode::Splat, pair, &[TEST]),
            (Opcode::Build, pair, &[NUMBER]),
            (Opcode::Any, Type::I32, &[]),
        ] {
            let fault = fault(|body| vec![compute(body, opcode, ty, operands)]);
            assert!(fault.starts_with("the operands cannot be"), "{opcode:?}: {fault}");
        }
    }

    #[test]
    fn accesses_take_their_own_types() {
        let location = |base| Access::new(base, 8, Type::F64, Origin::default());
        assert_eq!(
            fault(|_| vec![NodeKind::Store(location(ADDRESS), TEST)]),
            "v1 is i32 instead of f64, in `store [v0 + 8], v1`"
        );
        assert_eq!(
            fault(|body| vec![NodeKind::Load(body.bind(Type::F64), location(TEST))]),
            "v1 is i32 instead of i64, in `v3: f64 = load [v1 + 8]`"
        );
    }

    #[test]
    fn exits_fit_what_they_end() {
        let yielding = |values| region(vec![], Exit::Yield(values));
        assert_eq!(
            fault(|_| vec![branch(ADDRESS, yielding(vec![]), vec![])]),
            "v0 is i64 instead of i32, in `if v0`"
        );
        assert_eq!(
            fault(|body| vec![branch(TEST, yielding(vec![]), vec![body.bind(Type::F64)])]),
            "the values must be (f64), in `yield`"
        );
        assert_eq!(
            fault(|_| vec![block(0, Exit::Return(vec![TEST]))]),
            "the values must be (), in `return v1`"
        );
        let looping = fault(|body| {
            let [parameters, results] = [Type::I32; 2].map(|ty| vec![body.bind(ty)]);
            let (initial, body) = (vec![TEST], yielding(vec![NUMBER]));
            let (control, notes) = (Control::While(TEST), LoopNotes::default());
            vec![NodeKind::Loop(Box::new(Loop {
                parameters,
                initial,
                body,
                control,
                results,
                notes,
            }))]
        });
        assert_eq!(looping, "v2 is f64 instead of i32, in `yield v2`");
    }

    #[test]
    fn labels_are_unique_and_enclose_their_jumps() {
        let jump = || Exit::Jump(Label(0), vec![]);
        assert_eq!(
            fault(|_| vec![block(0, jump()); 2]),
            "another block has this label, in `block0`"
        );
        assert_eq!(
            fault(|_| vec![block(0, jump()), block(1, jump())]),
            "no block0 lies around a jump to it"
        );
    }
}
