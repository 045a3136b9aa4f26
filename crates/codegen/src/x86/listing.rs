//! Assembly text, with what a reader wants to know about each line.

use std::fmt::{self, Display, Formatter};

use scoplab_ir::Span;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Syntax {
    #[default]
    Att,
    Intel,
}

/// A file for the GNU assembler; `Display` gives its text.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Listing {
    pub lines: Vec<Line>,
    pub loops: Vec<LoopHeading>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct LoopHeading {
    /// A position in [`Listing::lines`]. The body starts on the next line.
    pub line: usize,
    pub lanes: Option<u32>,
    /// It runs only the iterations that a wider loop left over.
    pub remainder: bool,
    /// It runs only when a run-time check fails.
    pub cold: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Line {
    pub text: String,
    /// The source that it comes from.
    pub span: Option<Span>,
    /// The number of loops around it. A loop's heading comment lies outside the loop.
    pub loop_depth: u32,
    /// What an instruction does, in one line.
    pub explanation: Option<String>,
}

impl Display for Listing {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        self.lines.iter().try_for_each(|line| writeln!(out, "{}", line.text))
    }
}
