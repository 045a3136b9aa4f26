//! The low IR as text, after the back end's passes.

use std::collections::BTreeMap;

use crate::Session;
use crate::report::{Diagnostic, has_errors};

impl Session {
    /// Each function after the pass of this name, or with `None` after each pass that changed it.
    pub fn emit_low(&self, after: Option<&str>) -> (Vec<Diagnostic>, Option<String>) {
        let diagnostics = self.diagnostics();
        if has_errors(&diagnostics) {
            return (diagnostics, None);
        }
        let (options, program) = (self.options(), &self.optimized().program);
        let mut texts: BTreeMap<_, Vec<(&str, String)>> = BTreeMap::new();
        let target = options.target(options.machine());
        scoplab_codegen::observe(
            program,
            &target,
            crate::stages::effort(self, options.machine()),
            &mut |pass, module, id| {
                if after.is_none_or(|wanted| wanted == pass) {
                    let text = module.text(program, id).map(|text| (pass, text.to_string()));
                    texts.entry(id).or_default().extend(text);
                }
            },
        );
        let mut sections = Vec::new();
        for mut stages in texts.into_values() {
            stages.dedup_by(|later, earlier| later.1 == earlier.1);
            sections.extend(stages.iter().map(|(pass, text)| format!("# after {pass}\n{text}")));
        }
        (diagnostics, Some(sections.join("\n")))
    }
}
