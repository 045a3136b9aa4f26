//! Generated code that tests whether any written range of addresses meets another range, in time
//! linear in their number: a radix sort by their starts, and one sweep in that order.
//!
//! A range is two `long`s: its start, and its end, which is negated where it is only read.

use scoplab_ir::{
    BinaryOp, Block, Call, Callee, CompareOp, Expr, IntType, Place, Statement, StatementKind, Type,
    VarId,
};

use super::check::only_if;
use super::emitter::Emitter;

const DIGIT_BITS: i64 = 8;
const DIGITS: i64 = 1 << DIGIT_BITS;

/// The variables of a list of ranges: a pointer to it, and the `long`s that it holds.
#[derive(Clone, Copy)]
pub(super) struct Ranges {
    first: VarId,
    length: VarId,
}

fn plus(left: Expr, right: Expr) -> Expr {
    Expr::binary(BinaryOp::Add, left, right)
}

impl Emitter<'_> {
    /// Sets `passed` if the ranges that `gather` adds lie apart, and there is memory to sort them.
    pub(super) fn sweep(
        &mut self,
        capacity: Expr,
        passed: VarId,
        gather: &mut dyn FnMut(&mut Self, Ranges) -> Block,
    ) -> Block {
        let (mut block, span) = (Vec::new(), self.scop.span);
        let (anything, longs) = (Type::Void.pointer_to(), Type::LONG.pointer_to());
        let half = Expr::binary(BinaryOp::Multiply, self.long(2), capacity);
        let half = self.declare(&mut block, "capacity", Type::LONG, Some(half));
        let memory = self.declare(&mut block, "scratch", anything.clone(), None);
        let size = plus(
            Expr::binary(BinaryOp::Multiply, self.long(16), self.value(half)),
            self.long(8 * DIGITS),
        );
        let callee = Callee::Direct(self.library("malloc", &[Type::UNSIGNED_LONG], anything));
        let call = Call {
            result: Some(self.body.place(memory, span)),
            callee,
            arguments: vec![size.cast(Type::UNSIGNED_LONG)],
        };
        block.push(Statement::new(StatementKind::Call(call), span));

        let mut inside = Vec::new();
        let places = self.declare(
            &mut inside,
            "places",
            longs.clone(),
            Some(self.value(memory).cast(longs.clone())),
        );
        let first = self.declare(
            &mut inside,
            "ranges",
            longs.clone(),
            Some(Expr::address(self.at(places, self.long(DIGITS)))),
        );
        let spare = self.declare(
            &mut inside,
            "sorted",
            longs,
            Some(Expr::address(self.at(first, self.value(half)))),
        );
        let ranges = Ranges {
            first,
            length: self.declare(&mut inside, "length", Type::LONG, Some(self.long(0))),
        };
        inside.extend(gather(self, ranges));
        self.sort(&mut inside, ranges, spare, places);
        self.compare_in_order(&mut inside, ranges, passed);
        inside.push(self.free(memory));
        block.extend(only_if(self.compared_with_null(CompareOp::NotEqual, memory), inside));
        block
    }

    pub(super) fn add_range(
        &mut self,
        ranges: Ranges,
        [start, end]: [Expr; 2],
        is_written: bool,
    ) -> Block {
        let mut block = Vec::new();
        let [start, end] = [("start", start), ("end", end)].map(|(name, edge)| {
            let variable = self.declare(&mut block, name, Type::LONG, Some(edge));
            self.value(variable)
        });
        let is_used = Expr::compare(CompareOp::Less, start.clone(), end.clone());
        let end =
            if is_written { end } else { Expr::binary(BinaryOp::Subtract, self.long(0), end) };
        let mut add = self.put_range(ranges.first, self.value(ranges.length), [start, end]);
        add.push(self.increase(ranges.length, 2));
        block.extend(only_if(is_used, add));
        vec![Statement::new(StatementKind::Block(None, block), self.scop.span)]
    }

    /// From the least significant digit, without those in which all starts agree.
    fn sort(&mut self, block: &mut Block, ranges: Ranges, spare: VarId, places: VarId) {
        let unsigned = |value: i64| self.long(value).cast(Type::UNSIGNED_LONG);
        let (zero, mask) = (unsigned(0), unsigned(DIGITS - 1));
        let varying = self.declare(block, "varying", Type::UNSIGNED_LONG, Some(zero.clone()));
        block.push(self.for_each_range(ranges, &mut |this, [start, _]| {
            let differs = Expr::binary(
                BinaryOp::BitXor,
                start,
                Expr::load(this.at(ranges.first, this.long(0))),
            );
            vec![this.set(
                varying,
                Expr::binary(
                    BinaryOp::BitOr,
                    this.value(varying),
                    differs.cast(Type::UNSIGNED_LONG),
                ),
            )]
        }));
        let shift = self.declare(block, "shift", Type::LONG, Some(self.long(0)));
        let place_of = |this: &Self, start: Expr| {
            let shifted = Expr::binary(BinaryOp::ShiftRight, start, this.value(shift));
            this.at(places, Expr::binary(BinaryOp::BitAnd, shifted, this.long(DIGITS - 1)))
        };
        let digits = [self.long(0), self.long(DIGITS)];
        let mut pass = vec![
            self.repeat("digit", digits.clone(), 1, &mut |this, digit| {
                vec![Statement::assign(this.at(places, digit), this.long(0))]
            }),
            self.for_each_range(ranges, &mut |this, [start, _]| {
                let count = place_of(this, start);
                vec![Statement::assign(count.clone(), plus(Expr::load(count), this.long(2)))]
            }),
        ];
        let total = self.declare(&mut pass, "total", Type::LONG, Some(self.long(0)));
        pass.push(self.repeat("digit", digits, 1, &mut |this, digit| {
            let (mut block, place) = (Vec::new(), this.at(places, digit));
            let count =
                this.declare(&mut block, "count", Type::LONG, Some(Expr::load(place.clone())));
            block.extend([
                Statement::assign(place, this.value(total)),
                this.set(total, plus(this.value(total), this.value(count))),
            ]);
            block
        }));
        pass.push(self.for_each_range(ranges, &mut |this, range| {
            let (mut block, place) = (Vec::new(), place_of(this, range[0].clone()));
            let next =
                this.declare(&mut block, "place", Type::LONG, Some(Expr::load(place.clone())));
            block.push(Statement::assign(place, plus(this.value(next), this.long(2))));
            block.extend(this.put_range(spare, this.value(next), range));
            block
        }));
        let old = self.declare(
            &mut pass,
            "unsorted",
            Type::LONG.pointer_to(),
            Some(self.value(ranges.first)),
        );
        pass.extend([self.set(ranges.first, self.value(spare)), self.set(spare, self.value(old))]);
        let is_set = |bits| Expr::compare(CompareOp::NotEqual, bits, zero.clone());
        let body = only_if(is_set(Expr::binary(BinaryOp::BitAnd, self.value(varying), mask)), pass);
        let rest = Expr::binary(BinaryOp::ShiftRight, self.value(varying), self.long(DIGIT_BITS));
        let step = vec![self.set(varying, rest), self.increase(shift, DIGIT_BITS)];
        block.push(self.plain_loop(is_set(self.value(varying)), body, step));
    }

    /// A written range must start after all earlier ones, and any other after the written ones.
    fn compare_in_order(&mut self, block: &mut Block, ranges: Ranges, passed: VarId) {
        let [touched, written] = ["touched_to", "written_to"]
            .map(|name| self.declare(block, name, Type::LONG, Some(self.long(0))));
        block.push(self.set(passed, Expr::int(1, IntType::I32, self.scop.span)));
        block.push(self.for_each_range(ranges, &mut |this, [start, end]| {
            let greater = |a, b| Expr::binary(BinaryOp::Max, a, b);
            let is_written = Expr::compare(CompareOp::Greater, end.clone(), this.long(0));
            let limit = Expr::select(is_written, this.value(touched), this.value(written));
            let is_clear = Expr::compare(CompareOp::GreaterEqual, start, limit);
            let size =
                greater(end.clone(), Expr::binary(BinaryOp::Subtract, this.long(0), end.clone()));
            vec![
                this.set(passed, Expr::binary(BinaryOp::BitAnd, this.value(passed), is_clear)),
                this.set(touched, greater(this.value(touched), size)),
                this.set(written, greater(this.value(written), end)),
            ]
        }));
    }

    fn for_each_range(
        &mut self,
        ranges: Ranges,
        body: &mut dyn FnMut(&mut Self, [Expr; 2]) -> Block,
    ) -> Statement {
        self.repeat("i", [self.long(0), self.value(ranges.length)], 2, &mut |this, position| {
            let range = this.range_at(ranges.first, position).map(Expr::load);
            body(this, range)
        })
    }

    fn put_range(&self, list: VarId, position: Expr, range: [Expr; 2]) -> Block {
        self.range_at(list, position)
            .into_iter()
            .zip(range)
            .map(|(place, edge)| Statement::assign(place, edge))
            .collect()
    }

    fn range_at(&self, list: VarId, position: Expr) -> [Place; 2] {
        [self.at(list, position.clone()), self.at(list, plus(position, self.long(1)))]
    }

    fn at(&self, pointer: VarId, index: Expr) -> Place {
        Place::pointee(self.value(pointer), index).expect("a list is behind a pointer")
    }

    fn value(&self, variable: VarId) -> Expr {
        self.body.read(variable, self.scop.span)
    }
}
