//! Arrays and their subscripts. Each subscript records how far it reaches, so that an array is
//! exactly as long as a call needs, and can end at a page that is not accessible.

use super::arithmetic::Value;
use super::calls::Sizes;
use super::generator::{Feature, Generator};
use super::header::Form;
use crate::kernel::Scalar;
use crate::tree::Node;

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    Pointer,
    Global,
    /// Of a field for each channel.
    Structs,
    /// Read or written through a pointer that the loop advances.
    Walking,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Input,
    Output,
    /// Of one value for each row.
    Results,
    /// What a [`Form::Terminated`] loop scans.
    Terminated,
}

/// The greatest subscript, from the sizes and the greatest `i`.
type Reach = Box<dyn Fn(&Sizes, u32) -> u32>;

pub struct Array {
    pub name: String,
    pub element: Scalar,
    pub style: Style,
    pub role: Role,
    /// The elements from one iteration to the next, in most accesses.
    pub spacing: u32,
    pub has_rows: bool,
    /// Its integers fit a `short`, so that signed arithmetic on them does not overflow.
    pub is_bounded: bool,
    pub is_written: bool,
    reaches: Vec<Reach>,
}

impl Array {
    pub fn pointer(&self) -> String {
        self.name.to_lowercase()
    }

    /// `last` is the greatest `i`, if there is any.
    pub fn length(&self, sizes: &Sizes, last: Option<u32>) -> u32 {
        let greatest = self.reaches.iter().filter_map(|reach| Some(reach(sizes, last?))).max();
        let rows = if self.has_rows { sizes.m.saturating_sub(1) * sizes.w } else { 0 };
        match self.role {
            Role::Results => sizes.m,
            Role::Terminated => sizes.n + 1,
            _ => greatest.map_or(0, |greatest| rows + greatest + 1),
        }
    }

    fn value(&self, node: Node) -> Value {
        let value = Value::new(node, self.element);
        if self.is_bounded { value.within(i16::MIN.into(), i16::MAX.into()) } else { value }
    }
}

/// `factor * i + offset`, as a person writes it.
fn linear(factor: u32, offset: i64) -> String {
    let scaled = if factor == 1 { "i".into() } else { format!("{factor} * i") };
    match offset {
        0 => scaled,
        1.. => format!("{scaled} + {offset}"),
        _ => format!("{scaled} - {}", -offset),
    }
}

impl Generator {
    pub fn declare_arrays(&mut self) {
        let usual = self.pick(&[Style::Pointer, Style::Pointer, Style::Global, Style::Walking]);
        for (role, most) in [(Role::Input, 3), (Role::Output, 2)] {
            for _ in 0..self.random.u32(1..=most) {
                let is_unrolled = matches!(self.header.form, Form::Unrolled(_));
                let is_spaced =
                    self.uses(Feature::Channels, 0.6) || self.uses(Feature::Groups, 0.9);
                let spacing = if is_spaced && !is_unrolled { self.channels } else { 1 };
                let style = match self.random.u8(..10) {
                    ..3 if spacing > 1 => Style::Structs,
                    ..7 if !is_unrolled || usual != Style::Walking => usual,
                    _ => Style::Pointer,
                };
                let element = self.some_type();
                self.add_array(element, style, role, spacing);
            }
        }
        if self.header.form == Form::Terminated {
            let element = self.pick(&[Scalar::I8, Scalar::U8, Scalar::U16, Scalar::I32]);
            self.add_array(element, Style::Pointer, Role::Terminated, 1);
        }
    }

    pub fn add_array(&mut self, element: Scalar, style: Style, role: Role, spacing: u32) {
        let letter = char::from(b'A' + self.arrays.len() as u8);
        let array = Array {
            name: match (role, style) {
                (Role::Terminated, _) => "Z".into(),
                (_, Style::Global) => format!("{letter}_#"),
                _ => letter.into(),
            },
            element,
            style,
            role,
            spacing,
            has_rows: style != Style::Structs && self.uses(Feature::Rows, 0.7),
            is_bounded: element.overflows() && role != Role::Results && self.chance(0.6),
            is_written: role == Role::Results,
            reaches: Vec::new(),
        };
        self.arrays.push(array);
    }

    fn some_array(&mut self, role: Role) -> usize {
        let positions = (0..self.arrays.len()).filter(|&it| self.arrays[it].role == role);
        self.pick(&positions.collect::<Vec<_>>())
    }

    /// An array that takes any subscript, if the one that is drawn does.
    fn some_table(&mut self, role: Role) -> Option<usize> {
        let position = self.some_array(role);
        (self.arrays[position].style != Style::Structs).then_some(position)
    }

    fn element(
        &mut self,
        position: usize,
        subscript: Node,
        reach: impl Fn(&Sizes, u32) -> u32 + 'static,
    ) -> Value {
        let array = &mut self.arrays[position];
        array.reaches.push(Box::new(reach));
        // Shrinking must not touch a subscript, or it could leave the array.
        let row = if array.has_rows { "r * w + " } else { "" };
        array.value(Node::text(format!("{}[{row}{subscript}]", array.name)))
    }

    pub fn load(&mut self) -> Value {
        if self.header.form == Form::Terminated && self.chance(0.3) {
            let position = self.some_array(Role::Terminated);
            return self.arrays[position].value(Node::text("Z[i]"));
        }
        let role = if self.uses(Feature::Dependences, 0.5) { Role::Output } else { Role::Input };
        let special = if self.uses(Feature::Gathers, 0.3) {
            self.gather(role)
        } else if self.uses(Feature::Branches, 0.1) {
            self.guarded_neighbor(role)
        } else {
            None
        };
        special.unwrap_or_else(|| {
            let position = self.some_array(role);
            self.access(position, false)
        })
    }

    /// An element to store to.
    pub fn target(&mut self) -> Value {
        let position = self.some_array(Role::Output);
        self.arrays[position].is_written = true;
        if self.arrays[position].style != Style::Structs && self.uses(Feature::Scatters, 0.6) {
            return self.computed_element(position);
        }
        self.access(position, true)
    }

    /// The element at a cursor, which the access advances. That happens once in an iteration at most.
    pub fn at_cursor(&mut self, role: Role) -> Option<Value> {
        let position = self.some_table(role).filter(|_| self.inner_trips.is_none())?;
        self.arrays[position].is_written |= role == Role::Output;
        let (name, ty) = (self.fresh_name("at"), self.header.induction_type.c_name());
        self.row.before.push(Node::statement(format!("{ty} {name} = 0;"), []));
        if !self.has(Feature::Rows) {
            self.row.after.push(Node::statement(format!("keep({name});"), []));
        }
        Some(self.element(position, Node::text(format!("{name}++")), |_, last| last))
    }

    /// In a group, mostly the statement's own channel, and else a partner's.
    fn channel(&mut self, is_store: bool) -> u32 {
        let (any, count) = (self.random.u32(..self.channels), self.channels);
        let lane = self.lane;
        match lane {
            Some(lane) if is_store || self.chance(0.65) => lane,
            Some(lane) => {
                self.pick(&[lane ^ 1, lane ^ 1, lane + any, count - 1 - lane, any]) % count
            }
            None => any,
        }
    }

    fn access(&mut self, position: usize, is_store: bool) -> Value {
        let Array { style, spacing, .. } = self.arrays[position];
        let is_unrolled = matches!(self.header.form, Form::Unrolled(_));
        let channel = if spacing > 1 || is_unrolled { self.channel(is_store) } else { 0 };
        let is_shifted = self.uses(Feature::Dependences, 0.5) || !is_store && self.chance(0.15);
        let shift = if is_shifted { self.pick(&[1, 1, 1, 2, 3, 4, 7, 8, 16, 33]) } else { 0 };
        let array = &mut self.arrays[position];
        if style == Style::Structs {
            let shift = shift.min(2);
            array.reaches.push(Box::new(move |_, last| spacing * (last + shift + 1) - 1));
            let subscript = linear(1, shift.into());
            return array.value(Node::text(format!("{}[{subscript}].c{channel}", array.name)));
        }
        if let Some(value) = self.irregular(position, is_store) {
            return value;
        }
        let offset = channel + shift;
        if style == Style::Walking {
            let array = &mut self.arrays[position];
            array.reaches.push(Box::new(move |_, last| spacing * last + offset));
            return array.value(Node::text(format!("{}[{offset}]", array.pointer())));
        }
        let back = if is_shifted && self.random.bool() { spacing * self.header.first } else { 0 };
        let subscript = Node::text(linear(spacing, i64::from(offset) - i64::from(back)));
        self.element(position, subscript, move |_, last| spacing * last + offset - back)
    }

    /// A loop over the `t` channels of element `i`, which are interleaved or lie in planes.
    pub fn over_channels(&mut self) -> Option<Node> {
        let [from, to] = [self.some_table(Role::Input)?, self.some_table(Role::Output)?];
        let [value, target] = [from, to].map(|position| match self.random.u8(..4) {
            0 => self.element(position, Node::text("c * n + i"), |sizes, last| {
                sizes.t.saturating_sub(1) * sizes.n + last
            }),
            _ => self.element(position, Node::text("i * t + c"), |sizes, last| {
                ((last + 1) * sizes.t).saturating_sub(1)
            }),
        });
        self.arrays[to].is_written = true;
        let store =
            Node::statement(format!("{} = $;", target.node), [self.fitted(value, &target).node]);
        Some(Node::statement("for (int c = 0; c < t; c++) $", [store]))
    }

    /// A subscript that is not a constant multiple of `i` plus a constant.
    fn irregular(&mut self, position: usize, is_store: bool) -> Option<Value> {
        let often = if is_store { 0.25 } else { 0.45 };
        let period = self.pick(&[2, 3, 4, 4, 5, 8, 8, 16, 32]);
        let (text, reach): (String, Reach) = if self.uses(Feature::RunTimeStrides, 0.5) {
            match self.random.u8(..5) {
                0 | 1 => ("i + k".into(), Box::new(|sizes, last| last + sizes.k)),
                2 => ("(n - 1 - i) * t".into(), Box::new(|sizes, _| (sizes.n - 1) * sizes.t)),
                _ => ("i * t".into(), Box::new(|sizes, last| last * sizes.t)),
            }
        } else if self.uses(Feature::Patterns, often) || self.uses(Feature::Dependences, 0.15) {
            let cycle: Reach = Box::new(move |_, _| period - 1);
            match self.random.u8(..9) {
                0 => (format!("i % {period}"), Box::new(move |_, last| last.min(period - 1))),
                1 => (format!("(i & {})", period - 1), cycle),
                2 => (format!("(i + k) % {period}"), cycle),
                3 => (format!("i / {period}"), Box::new(move |_, last| last / period)),
                4 => ("(i >> 1)".into(), Box::new(|_, last| last / 2)),
                5 => ("n / 2".into(), Box::new(|sizes, _| sizes.n / 2)),
                6 => ("0".into(), Box::new(|_, _| 0)),
                _ => ("n - 1 - i".into(), Box::new(|sizes, _| sizes.n - 1)),
            }
        } else if !self.inductions.is_empty() && self.chance(often) {
            let (name, factor, constant) = self.pick(&self.inductions.clone());
            (name, Box::new(move |sizes, _| factor * sizes.n + constant))
        } else if let Some(trips) = self.inner_trips.filter(|_| self.random.bool()) {
            match self.random.u8(..3) {
                0 => ("j".into(), Box::new(move |_, _| trips - 1)),
                1 => ("4 * i + j".into(), Box::new(move |_, last| 4 * last + trips - 1)),
                _ => ("i + j".into(), Box::new(move |_, last| last + trips - 1)),
            }
        } else if self.uses(Feature::Rows, 0.1) {
            ("i * m + r".into(), Box::new(|sizes, last| (last + 1) * sizes.m.max(1) - 1))
        } else {
            return None;
        };
        Some(self.element(position, Node::text(text), reach))
    }

    fn index(&mut self) -> Value {
        let position = self.some_array(Role::Input);
        let loaded = self.access(position, false);
        let index = if self.chance(0.25) { loaded.apply("-", self.constant()) } else { loaded };
        index.integer()
    }

    /// A subscript that comes from data, and is brought into range.
    fn computed_subscript(&mut self) -> Value {
        let (index, high) = (self.index(), self.pick(&[3, 7, 15, 31, 63, 255]));
        match self.random.u8(..4) {
            _ if index.fits(0, 255) => index,
            0 => self.clamp(index, 0, high),
            1 => index.cast(Scalar::U32).divide("%", high),
            _ => index.apply("&", Value::literal(high)),
        }
    }

    fn element_at(&mut self, position: usize, index: Value) -> Value {
        let high = index.high as u32;
        self.element(position, index.node, move |_, _| high)
    }

    fn computed_element(&mut self, position: usize) -> Value {
        let index = self.computed_subscript();
        self.element_at(position, index)
    }

    /// Some elements near one computed subscript, as in interpolation.
    fn computed_neighbors(&mut self, position: usize) -> Value {
        let index = self.computed_subscript().cast(Scalar::I64);
        let mut all = self.element_at(position, index.clone());
        for distance in 1..self.random.i128(2..6) {
            if distance == 1 || self.random.bool() {
                let near = index.clone().apply("+", Value::literal(distance));
                all = self.element_at(position, near).apply("-", all);
            }
        }
        all
    }

    fn gather(&mut self, role: Role) -> Option<Value> {
        let position = self.some_table(role)?;
        match self.random.u8(..5) {
            0 => return Some(self.computed_element(position)),
            1 | 2 => return Some(self.computed_neighbors(position)),
            _ => {}
        }
        let (index, length) = (self.index().node, self.pick(&[4, 40, 100]));
        let test = match self.random.bool() {
            true => format!("(uint64_t){index} < {length}"),
            false => format!("{index} >= 0 && {index} < {length}"),
        };
        let element = self.element(position, index, move |_, _| length - 1);
        Some(self.only_if(&test, element))
    }

    /// An element that is outside the array in the first or the last iterations.
    fn guarded_neighbor(&mut self, role: Role) -> Option<Value> {
        let (position, distance) = (self.some_table(role)?, self.random.u32(1..4));
        let (test, subscript) = match self.random.bool() {
            true => (format!("i >= {distance}"), format!("i - {distance}")),
            false => (format!("i + {distance} < n"), format!("i + {distance}")),
        };
        let element = self.element(position, Node::text(subscript), |sizes, _| sizes.n - 1);
        Some(self.only_if(&test, element))
    }

    /// As one piece of text, so that shrinking cannot part a load from its guard.
    fn only_if(&mut self, test: &str, element: Value) -> Value {
        let guarded = Value::select(Node::text(test), element, self.constant());
        Value { node: Node::text(guarded.node.to_string()), ..guarded }
    }
}
