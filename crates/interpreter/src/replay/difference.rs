//! The first thing in which the runs of two versions differ, and the input as text.

use scoplab_ir::{FloatType, Program, Type};

use super::Replay;
use crate::Fault;
use crate::inputs::{Ending, Inputs, Trial, leaves};
use crate::memory::Origin;
use crate::scalar::{Scalar, real};

pub enum Finding {
    Values {
        /// `C[1][2]`, "the result" or "line 3 of the output".
        what: String,
        is_element: bool,
        values: [String; 2],
        /// The element's block, and its offset there.
        byte: Option<(usize, u64)>,
    },
    /// Of the second version.
    Fault(Fault),
}

pub struct Difference {
    pub inputs: Inputs,
    pub finding: Finding,
    /// Enough for either version.
    pub(super) steps: u64,
}

fn word(bytes: &[u8], offset: u64, ty: &Type) -> u64 {
    let own = bytes.iter().skip(offset as usize).take(Scalar::of(ty).bytes() as usize);
    Scalar::of(ty).extend(own.rev().fold(0, |word, &byte| word << 8 | u64::from(byte)))
}

impl Difference {
    /// The name of each array that is touched, its length, and at most so many of its first numbers.
    pub fn arrays(&self, program: &Program, most: usize) -> Vec<(String, u64, Vec<String>)> {
        let (inputs, records) = (&self.inputs, &program.records);
        let starts = vec![0; inputs.blocks.len()];
        let mut arrays = Vec::new();
        for (index, block) in inputs.blocks.iter().enumerate().filter(|it| it.1.setting.is_none()) {
            let (size, mut numbers) =
                (block.element_bytes(records), leaves(&block.element, records));
            numbers.retain(|(_, ty)| !ty.is_pointer());
            let mut bytes = vec![0; (size * block.length.min(most as u64)) as usize];
            inputs.fill(records, &starts, index, 0, &mut bytes);
            let text = |element, (offset, ty): &(u64, Type)| {
                Scalar::of(ty).to_text(word(element, *offset, ty))
            };
            let elements = bytes.chunks(size as usize);
            let values: Vec<String> = elements
                .flat_map(|it| numbers.iter().map(move |leaf| text(it, leaf)))
                .take(most)
                .collect();
            if !values.is_empty() {
                arrays.push((block.name.clone(), block.length * numbers.len() as u64, values));
            }
        }
        arrays
    }
}

impl Replay<'_> {
    /// All NaNs are alike: C does not say which one an operator gives.
    fn agree(&self, ty: &Type, words: [u64; 2]) -> bool {
        let Type::Float(float) = *ty else { return words[0] == words[1] };
        let [a, b] = words.map(|word| real(float, word));
        words[0] == words[1] || a.is_nan() && b.is_nan() || self.is_rounding(a, b, float)
    }

    fn is_rounding(&self, a: f64, b: f64, ty: FloatType) -> bool {
        let tolerance = if ty == FloatType::F32 { 1e-3 } else { 1e-6 };
        self.is_rounded && (a == b || (a - b).abs() <= tolerance * a.abs().min(b.abs()).max(1.0))
    }

    pub(super) fn first_difference(&self, inputs: &Inputs, trials: [&Trial; 2]) -> Option<Finding> {
        let found = |what: String, values| {
            Some(Finding::Values { what, is_element: false, values, byte: None })
        };
        let result =
            &self.pairing.programs[0].functions[self.pairing.functions[0]].signature.result;
        match trials.map(|trial| trial.ending) {
            [Ending::Returned(Some(a)), Ending::Returned(Some(b))] if result.is_scalar() => {
                let words = [a, b].map(|it| Scalar::of(result).extend(it));
                if let Some(values) = self.differing(inputs, trials, result, words) {
                    return found("the result".into(), values);
                }
            }
            [Ending::Returned(_), Ending::Returned(_)] => {}
            [a, b] if a == b => {}
            endings => {
                let text = |ending| {
                    if let Ending::Exited(status) = ending {
                        format!("{status}")
                    } else {
                        "none".into()
                    }
                };
                return found("the exit status".into(), endings.map(text));
            }
        }
        if let Some(element) =
            (0..inputs.blocks.len()).find_map(|block| self.differing_element(inputs, trials, block))
        {
            return Some(element);
        }
        let streams = [trials.map(|it| &it.output.stdout), trials.map(|it| &it.output.stderr)];
        for (name, texts) in ["the output", "the error output"].into_iter().zip(streams) {
            let texts = texts.map(|bytes| String::from_utf8_lossy(bytes));
            let mut lines = [&texts[0], &texts[1]].map(|text| text.split('\n'));
            for number in 1.. {
                match [0, 1].map(|side| lines[side].next()) {
                    [None, None] => break,
                    [Some(a), Some(b)] if self.is_same_line(a, b) => {}
                    pair => {
                        let text = |line: Option<&str>| {
                            line.map_or("missing".into(), |it| format!("{:?}", format!("{it:.80}")))
                        };
                        return found(format!("line {number} of {name}"), pair.map(text));
                    }
                }
            }
        }
        None
    }

    fn is_same_line(&self, a: &str, b: &str) -> bool {
        a == b
            || crate::check::differ_by_rounding(a, b, &|x, y| {
                self.is_rounding(x, y, FloatType::F32)
            })
    }

    /// Both values as text, unless they agree.
    fn differing(
        &self,
        inputs: &Inputs,
        trials: [&Trial; 2],
        ty: &Type,
        words: [u64; 2],
    ) -> Option<[String; 2]> {
        if !ty.is_pointer() {
            return (!self.agree(ty, words))
                .then(|| words.map(|word| Scalar::of(ty).to_text(word)));
        }
        let target = |side: usize| {
            let (object, offset) = trials[side].memory.nearest(words[side])?;
            let block = (0..inputs.blocks.len())
                .find(|&block| self.origin(inputs, block, side) == object.origin);
            let name = block.map(|block| inputs.blocks[block].name.as_str());
            let name = name.or((object.origin == Origin::Null).then_some("null"))?;
            Some(format!("{name} + {offset} bytes"))
        };
        let targets = [target(0)?, target(1)?];
        (targets[0] != targets[1]).then_some(targets)
    }

    fn differing_element(
        &self,
        inputs: &Inputs,
        trials: [&Trial; 2],
        index: usize,
    ) -> Option<Finding> {
        let (block, records) = (&inputs.blocks[index], &self.pairing.programs[0].records);
        let is_copy = block.global.is_none() && block.row.is_none() && block.name != "the result";
        let bytes = |side: usize| {
            let origin = self.origin(inputs, index, side);
            trials[side]
                .memory
                .live_objects()
                .find(|it| it.origin == origin)
                .map(|it| it.bytes.as_slice())
        };
        let (first, second) = (bytes(0)?, bytes(1)?);
        if first == second || is_copy || self.pairing.temporaries.contains(&block.name) {
            return None;
        }
        let (size, leaves) = (block.element_bytes(records), leaves(&block.element, records));
        for start in (0..first.len().min(second.len()) as u64).step_by(size as usize) {
            for (offset, ty) in leaves.iter().map(|(offset, ty)| (start + offset, ty)) {
                let words = [first, second].map(|bytes| word(bytes, offset, ty));
                if let Some(values) = self.differing(inputs, trials, ty, words) {
                    let (what, _) =
                        block.location_at(offset as i64 - (block.lead * size) as i64, records);
                    return Some(Finding::Values {
                        what,
                        is_element: true,
                        values,
                        byte: Some((index, offset)),
                    });
                }
            }
        }
        None
    }
}
