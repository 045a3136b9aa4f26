//! Runs two versions of a function, from different programs, on the same generated input.

mod difference;

pub use difference::{Difference, Finding};
use scoplab_ir::{FunctionId, GlobalId, Program};

use crate::code::Code;
use crate::compile::{Mode, Rows, compile};
use crate::inputs::{Choice, Inputs, Setting, Setup, Signs, Trial};
use crate::machine::main_of;
use crate::memory::Origin;
use crate::watch::Spy;
use crate::{Fault, FaultKind, Limits, Values};

/// No input takes more, so that a version that runs away is stopped soon.
const MEMORY_BYTES: u64 = 256 << 20;

/// What corresponds to what in the two programs.
pub struct Pairing<'a> {
    pub programs: [&'a Program; 2],
    pub functions: [FunctionId; 2],
    /// For each parameter of the first version, its position in the second.
    pub parameters: Vec<usize>,
    /// These are inputs and outputs. Other globals start as they are defined, and are not compared.
    pub globals: Vec<[GlobalId; 2]>,
    /// Parameters whose contents are not compared.
    pub temporaries: Vec<String>,
}

/// One input.
#[derive(Clone, Debug, PartialEq)]
pub struct Sample {
    /// For each of [`Replay::settings`] that is to have a value of its own.
    pub values: Values,
    pub signs: Signs,
    pub seed: u32,
}

pub enum Verdict {
    Same,
    /// The first version is undefined on the input, or a limit was reached.
    Skipped,
    Different(Box<Difference>),
}

pub struct Replay<'a> {
    pairing: &'a Pairing<'a>,
    /// The second version may copy what has no value, as padding; it then shows as junk.
    code: [Code; 2],
    /// Floating-point results may differ by rounding.
    is_rounded: bool,
    /// Of all runs so far, with filling their arrays.
    pub steps: u64,
}

impl<'a> Replay<'a> {
    pub fn new(pairing: &'a Pairing<'a>, is_rounded: bool) -> Result<Self, Fault> {
        let [first, second] = pairing.programs;
        let code = [compile(first, Mode::Checked)?, compile(second, Mode::Lenient)?];
        Ok(Replay { pairing, code, is_rounded, steps: 0 })
    }

    fn is_main(&self) -> bool {
        main_of(self.pairing.programs[0]) == Some(self.pairing.functions[0])
    }

    /// The numbers that the function takes. `main` runs as it is.
    pub fn settings(&self) -> Vec<Setting> {
        self.inputs(&[]).filter(|_| !self.is_main()).map(|it| it.settings).unwrap_or_default()
    }

    fn inputs(&self, given: &[(String, f64)]) -> Option<Inputs> {
        let Pairing { programs: [program, _], functions: [function, _], globals, .. } =
            self.pairing;
        let choice = Choice { given, size: 1, distinct: false };
        let mut inputs = Inputs::new(program, *function, choice).ok()?;
        let arguments = inputs.blocks.iter().filter(|block| block.global.is_none()).count();
        // The shared globals take the place of those that the first version uses.
        for block in inputs.blocks.split_off(arguments).iter().filter(|it| it.setting.is_some()) {
            if let Some(own) = inputs.settings.iter().rposition(|it| it.name == block.name) {
                inputs.settings.remove(own);
            }
        }
        for [global, _] in globals {
            inputs.add_global(program, *global, choice).ok()?;
        }
        Some(inputs)
    }

    /// Runs one version. Blocks grow to fit it, if they may.
    fn run(&mut self, side: usize, inputs: &mut Inputs, setup: Setup) -> Result<Trial, Fault> {
        let Pairing { programs, functions, parameters, globals, .. } = self.pairing;
        let mut own = inputs.clone();
        if side == 1 {
            let hidden = own.arguments.len() - parameters.len();
            for (first, &second) in parameters.iter().enumerate() {
                own.arguments[hidden + second] = inputs.arguments[hidden + first];
            }
            for global in own.blocks.iter_mut().filter_map(|block| block.global.as_mut()) {
                *global = globals.iter().find(|pair| pair[0] == *global).expect("it is shared")[1];
            }
        }
        own.function = functions[side];
        let trial = match self.is_main() {
            true => Trial::of_main(programs[side], setup.code, setup.limits, None),
            false => own.run_with(setup),
        };
        for (block, original) in own.blocks.iter_mut().zip(&inputs.blocks) {
            block.global = original.global;
        }
        inputs.blocks = own.blocks;
        let steps = match &trial {
            Ok(trial) => trial.steps,
            Err(fault) if fault.kind == FaultKind::Limit => setup.limits.steps,
            Err(_) => 0,
        };
        self.steps += 20_000 + steps + 2 * inputs.bytes(setup.records).min(MEMORY_BYTES);
        trial
    }

    fn run_plain(
        &mut self,
        side: usize,
        inputs: &mut Inputs,
        steps: u64,
        grows: bool,
    ) -> Result<Trial, Fault> {
        let code = std::mem::take(&mut self.code[side]);
        let trial = self.run(side, inputs, self.setup(side, &code, steps, grows));
        self.code[side] = code;
        trial
    }

    fn setup<'b>(&self, side: usize, code: &'b Code, steps: u64, grows: bool) -> Setup<'b>
    where
        'a: 'b,
    {
        let limits = Limits { steps, memory_bytes: MEMORY_BYTES, ..Limits::default() };
        let records = &self.pairing.programs[0].records;
        Setup { records, ..Setup::new(self.pairing.programs[side], code, limits, grows) }
    }

    /// Arrays are as long as the first version needs, or with `grows` as either does.
    pub fn compare(&mut self, sample: &Sample, steps: u64, grows: bool) -> Verdict {
        let Some(inputs) = self.inputs(&sample.values) else { return Verdict::Skipped };
        let mut inputs = Inputs { signs: sample.signs, seed: sample.seed, ..inputs };
        if self.is_main() {
            (inputs.blocks, inputs.settings) = (Vec::new(), Vec::new());
        }
        let declared: Vec<Option<u64>> = inputs.blocks.iter().map(|block| block.declared).collect();
        for block in inputs.blocks.iter_mut().filter(|it| it.global.is_none() && it.row.is_some()) {
            (block.declared, block.length) = (None, 0);
        }
        let Ok(mut first) = self.run_plain(0, &mut inputs, steps, true) else {
            return Verdict::Skipped;
        };
        let (mut needed, longer) = (inputs.clone(), first.steps.saturating_mul(40) + 2_000_000);
        let mut second = self.run_plain(1, &mut inputs, longer, grows);
        let has_grown = inputs.blocks != needed.blocks;
        if has_grown && second.is_err() {
            // It has run away through memory, which is a fault at the first element too many.
            inputs = needed.clone();
            second = self.run_plain(1, &mut inputs, longer, false);
        } else if has_grown {
            let Ok(again) = self.run_plain(0, &mut inputs, steps, false) else {
                return Verdict::Skipped;
            };
            first = again;
        }
        let finding = match second {
            Ok(second) => self.first_difference(&inputs, [&first, &second]).or_else(|| {
                let mut has_overrun = false;
                for ((own, block), length) in
                    needed.blocks.iter_mut().zip(&inputs.blocks).zip(declared)
                {
                    let fits =
                        |it: &crate::inputs::Block| it.lead == 0 && Some(it.length) <= length;
                    match fits(own) && !fits(block) {
                        true => (own.length, has_overrun) = (length.unwrap_or(0), true),
                        false => (own.lead, own.length) = (block.lead, block.length),
                    }
                }
                let fault =
                    has_overrun.then(|| self.run_plain(1, &mut needed, longer, false).err())??;
                Some(Finding::Fault(fault))
            }),
            Err(fault) if matches!(fault.kind, FaultKind::Undefined | FaultKind::Abort) => {
                Some(Finding::Fault(fault))
            }
            Err(_) => return Verdict::Skipped,
        };
        match finding {
            Some(_) if self.leaves_row(&inputs, steps) => Verdict::Skipped,
            Some(finding) => {
                Verdict::Different(Box::new(Difference { inputs, finding, steps: longer }))
            }
            None => Verdict::Same,
        }
    }

    /// Whether the first version does, as when an index array has values that no caller passes.
    fn leaves_row(&mut self, inputs: &Inputs, steps: u64) -> bool {
        compile(self.pairing.programs[0], Mode::Rows(Rows::All)).is_ok_and(|code| {
            self.run(0, &mut inputs.clone(), self.setup(0, &code, 4 * steps, false)).is_err()
        })
    }

    /// Runs both again to see what last wrote the element that differs, or returned the result.
    pub fn writers(
        &mut self,
        difference: &Difference,
    ) -> [Result<Option<scoplab_ir::Span>, Fault>; 2] {
        [0, 1].map(|side| {
            let Finding::Values { byte, .. } = difference.finding else { return Ok(None) };
            let code = compile(self.pairing.programs[side], Mode::Traced)?;
            let spy = byte.map(|(block, offset)| Spy {
                origin: self.origin(&difference.inputs, block, side),
                offset,
                last_write: None,
            });
            let setup = Setup { spy, ..self.setup(side, &code, 4 * difference.steps, false) };
            let trial = self.run(side, &mut difference.inputs.clone(), setup)?;
            Ok(trial
                .watch
                .spy
                .map_or(code.spans.get(trial.watch.last_return).copied(), |spy| spy.last_write))
        })
    }

    fn origin(&self, inputs: &Inputs, block: usize, side: usize) -> Origin {
        let pair =
            self.pairing.globals.iter().find(|pair| Some(pair[0]) == inputs.blocks[block].global);
        pair.map_or(Origin::Input(block), |pair| Origin::Global(pair[side]))
    }
}
