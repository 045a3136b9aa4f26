//! Finds the first difference between two finished runs.

use scoplab_ir::{FloatType, FunctionId, Program, Type};

use super::snapshot::{Snapshot, View};
use crate::inputs::{Ending, Inputs, path};
use crate::memory::Origin;
use crate::scalar::{Scalar, real};
use crate::watch::Conflict;

/// The original's run and the optimized program's.
pub struct Sides<'a> {
    pub program: &'a Program,
    pub function: FunctionId,
    pub inputs: Option<&'a Inputs>,
    pub snapshots: [&'a Snapshot; 2],
    /// Floating-point results may differ by rounding.
    pub rounded: bool,
    /// Even a `double` may then differ as much as a `float`, from which it may be computed.
    pub coarse: bool,
}

fn word_at(bytes: &[u8], offset: usize, length: usize) -> u64 {
    bytes.iter().skip(offset).take(length).rev().fold(0, |word, &byte| word << 8 | u64::from(byte))
}

impl Sides<'_> {
    /// What was found the same, or the first difference.
    pub fn compare(&self) -> Result<String, String> {
        self.compare_endings()?;
        let [before, after] = self.snapshots.map(Snapshot::objects);
        let (is_compiled, mut bytes) = (self.snapshots[1].is_compiled(), 0);
        for (identity, &object) in &before {
            match after.get(identity) {
                None if is_compiled => continue,
                Some(&other) if is_compiled || other.bytes.len() == object.bytes.len() => {
                    self.compare_objects(identity.0, object, other)?;
                }
                _ => {
                    let (name, _) = identity.0.describe(self.program);
                    return Err(format!("{name} is missing or has another size when optimized"));
                }
            }
            bytes += object.bytes.len();
        }
        let [first, second] = self.snapshots.map(|snapshot| &snapshot.output);
        self.compare_text("the output", &first.stdout, &second.stdout)?;
        self.compare_text("the error output", &first.stderr, &second.stderr)?;
        let printed = first.stdout.len() + first.stderr.len();
        let output = if printed > 0 { format!(" and {printed} of output") } else { String::new() };
        let verdict = if self.rounded { "agree up to rounding" } else { "are identical" };
        Ok(format!("{bytes} bytes of memory{output} {verdict}"))
    }

    pub(super) fn describe(&self, conflict: &Conflict) -> String {
        let Conflict { site, origin, offset, through, accesses: [first, second], .. } = conflict;
        let element = match origin {
            Origin::Input(_) | Origin::Global(_) => self.location_at(*origin, (*offset).into()).0,
            Origin::Local(..) if *offset == 0 => format!("`{through}`"),
            _ => format!("byte {offset} of `{through}`"),
        };
        let [does, then] = [first, second].map(|it| if it.write { "writes" } else { "reads" });
        let (name, earlier, later) = (&site.name, first.iteration, second.iteration);
        let but = match site.lanes.filter(|_| !site.threads) {
            Some(lanes) => format!("in a vector of {lanes} lanes the later one gets there first"),
            None => "on threads they race".into(),
        };
        format!(
            "iteration {earlier} of loop {name} {does} {element} and iteration {later} {then} it, \
             but {but}"
        )
    }

    fn compare_endings(&self) -> Result<(), String> {
        let result = &self.program.functions[self.function].signature.result;
        match self.snapshots.map(|snapshot| snapshot.ending) {
            [Ending::Returned(Some(a)), Ending::Returned(Some(b))] => self.compare_words(
                "the result",
                result,
                [a, b].map(|it| Scalar::of(result).extend(it)),
            ),
            // A function without a result has none to compare.
            [Ending::Returned(_), Ending::Returned(_)] => Ok(()),
            [Ending::Exited(a), Ending::Exited(b)] => {
                self.compare_words("the exit status", &Type::INT, [a as u64, b as u64])
            }
            _ => Err("only one of the two programs called `exit`".into()),
        }
    }

    fn compare_objects(&self, origin: Origin, before: View, after: View) -> Result<(), String> {
        if before.bytes == after.bytes {
            return Ok(());
        }
        let mut offset = 0;
        let differs = |&at: &usize| before.bytes[at] != after.bytes[at] && before.has_value(at);
        while let Some(found) = (offset..before.bytes.len().min(after.bytes.len())).find(differs) {
            let (name, location) = self.location_at(origin, found as u64);
            let (start, ty) = location.unwrap_or((found as u64 & !7, Type::Void));
            let (start, length) = (start as usize, Scalar::of(&ty).bytes() as usize);
            let words = [before, after].map(|object| word_at(object.bytes, start, length));
            self.compare_words(&name, &ty, words)?;
            offset = start + length;
        }
        Ok(())
    }

    /// The name of the location that holds a byte, and its offset and type if they are known.
    fn location_at(&self, origin: Origin, offset: u64) -> (String, Option<(u64, Type)>) {
        let records = &self.program.records;
        match (origin, self.inputs) {
            (Origin::Input(index), Some(inputs)) => {
                let block = &inputs.blocks[index];
                let lead = (block.lead * block.element_bytes(records)) as i64;
                let (name, location) = block.location_at(offset as i64 - lead, records);
                (format!("`{name}`"), location.map(|(start, ty)| ((start + lead) as u64, ty)))
            }
            (Origin::Global(id), _) => {
                let global = &self.program.globals[id];
                let (suffix, location) = path(&global.ty, offset, records);
                (format!("`{}{suffix}`", global.name), location)
            }
            _ => (format!("the word at byte {} of an allocated block", offset & !7), None),
        }
    }

    /// A word of type `void` may be anything.
    fn compare_words(&self, name: &str, ty: &Type, words: [u64; 2]) -> Result<(), String> {
        let halves = |shift: u32| words.map(|word| word >> shift);
        let agree = match ty {
            _ if words[0] == words[1] => true,
            Type::Int(_) => false,
            Type::Float(float) => self.are_close(*float, words),
            // Of compiled code, not every object is known.
            Type::Pointer(_) if self.snapshots[0].is_compiled() && !words.contains(&0) => {
                self.snapshots[0].target(words[0]).is_none() || self.point_alike(words)
            }
            Type::Pointer(_) => self.point_alike(words),
            _ => {
                let floats = [0, 32].map(|shift| self.are_close(FloatType::F32, halves(shift)));
                let numbers = self.are_close(FloatType::F64, words) || floats == [true; 2];
                self.point_alike(words) || (self.rounded && numbers)
            }
        };
        let [before, after] = words.map(|word| match ty {
            Type::Int(_) | Type::Float(_) => Scalar::of(ty).to_text(Scalar::of(ty).extend(word)),
            _ => format!("{word:#x}"),
        });
        if agree { Ok(()) } else { Err(format!("{name} is {before} in the original, but {after}")) }
    }

    fn are_close(&self, ty: FloatType, words: [u64; 2]) -> bool {
        let [a, b] = words.map(|word| real(ty, word));
        (a.is_nan() && b.is_nan()) || self.is_rounding(a, b, ty)
    }

    fn is_rounding(&self, a: f64, b: f64, ty: FloatType) -> bool {
        let tolerance = if ty == FloatType::F32 || self.coarse { 1e-3 } else { 1e-9 };
        self.rounded && (a == b || (a - b).abs() <= tolerance * a.abs().min(b.abs()).max(1.0))
    }

    /// The two runs place their objects differently.
    fn point_alike(&self, words: [u64; 2]) -> bool {
        let [before, after] = self.snapshots;
        before.target(words[0]).is_some_and(|target| after.leads_to(words[1], target))
    }

    fn compare_text(&self, name: &str, before: &[u8], after: &[u8]) -> Result<(), String> {
        let [before, after] = [before, after].map(String::from_utf8_lossy);
        let (mut before, mut after) = (before.split('\n'), after.split('\n'));
        for line in 1.. {
            match (before.next(), after.next()) {
                (None, None) => break,
                (Some(a), Some(b)) if a == b || self.is_same_but_for_rounding(a, b) => {}
                (a, b) => {
                    let [a, b] = [a, b].map(|text| text.unwrap_or_default());
                    return Err(format!(
                        "line {line} of {name} is `{a:.80}` in the original, but `{b:.80}`"
                    ));
                }
            }
        }
        Ok(())
    }

    fn is_same_but_for_rounding(&self, before: &str, after: &str) -> bool {
        self.rounded
            && differ_by_rounding(before, after, &|x, y| self.is_rounding(x, y, FloatType::F32))
    }
}

/// Whether two lines are the same but for fractions that are close.
pub fn differ_by_rounding(before: &str, after: &str, are_close: &dyn Fn(f64, f64) -> bool) -> bool {
    let words = |text| -> Vec<&str> { str::split(text, [' ', '\t', '=', ',', ':']).collect() };
    let (before, after) = (words(before), words(after));
    let agree = |(a, b): (&&str, &&str)| match (a.parse(), b.parse()) {
        (Ok(x), Ok(y)) if a != b && a.contains('.') => are_close(x, y),
        _ => a == b,
    };
    before.len() == after.len() && before.iter().zip(&after).all(agree)
}
