//! The model of each SCoP after each pass.

use scoplab_scop::{Pass, Scop};

use crate::Session;
use crate::report::{Count, PassHistory, PassRun};

impl Session {
    pub fn passes(&self) -> Vec<PassHistory> {
        let history = |(index, written): (usize, &Scop)| {
            let mut scop = written.clone();
            let passes = self.options().passes().map(|pass| self.pass_run(pass, &mut scop));
            PassHistory {
                scop: index as u32,
                initial: self.model_text(written),
                passes: passes.collect(),
            }
        };
        self.detection().scops.iter().enumerate().map(history).collect()
    }

    fn pass_run(&self, pass: Pass, scop: &mut Scop) -> PassRun {
        let start = (self.host.clock)();
        let counts =
            pass.run(scop).into_iter().map(|(name, count)| Count { name: name.into(), count });
        let time_ms = (self.host.clock)() - start;
        PassRun {
            name: pass.name().into(),
            model: self.model_text(scop),
            counts: counts.collect(),
            time_ms,
        }
    }
}
