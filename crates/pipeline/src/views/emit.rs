//! The program as text for each target.

use scoplab_codegen::x86;
use scoplab_ir::print;

use super::inner_loops::hottest_first;
use crate::report::{Listing, ListingLine, has_errors};
use crate::{Session, TextTarget, stages};

impl Session {
    pub fn emit(&self, target: TextTarget) -> Listing {
        let mut diagnostics = match target {
            TextTarget::Dot | TextTarget::Polly => self.source_diagnostics(),
            TextTarget::Jscop | TextTarget::PollyJscop | TextTarget::Script => {
                self.manual_diagnostics()
            }
            _ => self.diagnostics(),
        };
        let mut inner_loops = Vec::new();
        let lines = match target {
            _ if has_errors(&diagnostics) => Vec::new(),
            TextTarget::X86 => {
                let assembly = stages::assemble(self);
                inner_loops = hottest_first(self.program(), &assembly);
                self.assembly_lines(assembly)
            }
            TextTarget::C => located_lines(self, print::program(self.for_c().optimized_program())),
            TextTarget::Jscop | TextTarget::PollyJscop => {
                let exported = match target {
                    TextTarget::Jscop => self.jscop(),
                    _ => self.jscop_for_polly(&mut diagnostics),
                };
                match exported {
                    Ok(text) => plain_lines(&text),
                    Err(diagnostic) => {
                        diagnostics.push(*diagnostic);
                        Vec::new()
                    }
                }
            }
            TextTarget::Script => plain_lines(&self.optimizer_script(self.usual_scop())),
            TextTarget::Dot => plain_lines(&self.dot()),
            TextTarget::Polly => {
                let models = self.detection().scops.iter().map(|scop| self.model_text(scop));
                plain_lines(&models.collect::<Vec<_>>().join("\n"))
            }
        };
        Listing { diagnostics, lines, inner_loops }
    }

    fn assembly_lines(&self, assembly: x86::Listing) -> Vec<ListingLine> {
        let lines = assembly.lines.into_iter().map(|line| ListingLine {
            text: line.text,
            range: line.span.map(|span| self.range(span)),
            loop_depth: line.loop_depth,
            explanation: line.explanation,
        });
        lines.collect()
    }
}

pub(crate) fn located_lines(session: &Session, listing: print::Listing) -> Vec<ListingLine> {
    let mut lines = plain_lines(&listing.text);
    for (line, span) in lines.iter_mut().zip(listing.spans) {
        line.range = span.map(|span| session.range(span));
    }
    lines
}

fn plain_lines(text: &str) -> Vec<ListingLine> {
    let line = |text: &str| ListingLine {
        text: text.into(),
        range: None,
        loop_depth: 0,
        explanation: None,
    };
    text.lines().map(line).collect()
}
