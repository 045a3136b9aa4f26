//! Interpreting the optimized program.

use scoplab_frontend::Purpose;
use scoplab_interpreter::{self as interpreter, Capture, FaultKind, System};

use crate::report::*;
use crate::{RunOptions, Session};

/// The status by which a shell tells that a program was ended by `SIGABRT`.
const ABORTED: i32 = 134;

impl Session {
    /// Interprets `main`, and keeps what it prints.
    pub fn run(&self, options: &RunOptions) -> Execution {
        let mut capture = Capture::default();
        let execution = self.run_on(options, &mut capture);
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Execution { stdout: text(&capture.stdout), stderr: text(&capture.stderr), ..execution }
    }

    /// Interprets `main`. What it prints goes to the system, and is not in the report.
    pub fn run_on(&self, options: &RunOptions, system: &mut dyn System) -> Execution {
        let diagnostics = self.with_optimizers(self.diagnostics_for(Purpose::Run));
        let mut execution = Execution { diagnostics, ..Execution::default() };
        if has_errors(&execution.diagnostics) {
            return execution;
        }
        match interpreter::run(&self.optimized().program, options, system) {
            Ok(status) => execution.exit_status = Some(status),
            Err(fault) => {
                execution.exit_status = (fault.kind == FaultKind::Abort).then_some(ABORTED);
                execution.diagnostics.push(self.diagnostic(&fault.diagnostic));
            }
        }
        execution
    }
}
