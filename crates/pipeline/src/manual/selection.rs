//! How a script's `scop` line names a SCoP: `gemm`, `gemm.2` for the second in that function, or
//! the number of a line.

use std::cmp::Reverse;

use scoplab_lean::LeanSort;
use scoplab_scop::Scop;

use crate::Session;

impl Session {
    pub(crate) fn function_name(&self, scop: &Scop) -> &str {
        &self.program().functions[scop.function].name
    }

    /// The SCoP that a script means unless it says otherwise.
    pub(crate) fn usual_scop(&self) -> usize {
        self.scops_for(None).first().copied().unwrap_or(0)
    }

    /// Kernels before `main`, and deep ones first.
    pub(super) fn scops_for(&self, choice: Option<&str>) -> Vec<usize> {
        let scops = &self.detection().scops;
        let holds = |scop: &Scop, line| {
            (self.sources().start(scop.span).line..=self.sources().end(scop.span).line)
                .contains(&line)
        };
        let mut chosen: Vec<usize> = match choice.map(|choice| (choice.parse::<u32>(), choice)) {
            None => (0..scops.len()).collect(),
            Some((Ok(line), _)) => (0..scops.len()).filter(|&at| holds(&scops[at], line)).collect(),
            Some((_, name)) => match name.split_once('.') {
                None => self.scops_in(name).collect(),
                Some((function, number)) => {
                    let position = number.parse::<usize>().ok().and_then(|it| it.checked_sub(1));
                    Vec::from_iter(position.and_then(|it| self.scops_in(function).nth(it)))
                }
            },
        };
        chosen.lean_sort_by_key(|&index| {
            let scop = &scops[index];
            (scop.obstacle.is_some(), self.function_name(scop) == "main", Reverse(scop.max_depth))
        });
        chosen
    }

    fn scops_in(&self, function: &str) -> impl Iterator<Item = usize> {
        let scops = self.detection().scops.iter().enumerate();
        scops.filter(move |(_, scop)| self.function_name(scop) == function).map(|(index, _)| index)
    }

    /// The line that picks this SCoP and no other, where there are others. It names no line of the
    /// source, so that it outlasts edits.
    pub(crate) fn scop_heading(&self, index: usize) -> Option<String> {
        let scops = &self.detection().scops;
        let function = self.function_name(scops.get(index).filter(|_| scops.len() > 1)?);
        let number = self.scops_in(function).position(|it| it == index)? + 1;
        Some(match self.scops_in(function).count() {
            1 => format!("scop {function}"),
            _ => format!("scop {function}.{number}"),
        })
    }

    pub(super) fn why_no_scop(&self, choice: Option<&str>) -> String {
        let Some(choice) = choice else { return "the program has no SCoP to transform".into() };
        let function = choice.split('.').next().unwrap_or_default();
        match self.scops_in(function).count() {
            _ if choice.is_empty() => "expected a function or a line after `scop`".into(),
            _ if choice.parse::<u32>().is_ok() => format!("line {choice} lies in no SCoP"),
            0 => format!("there is no function {function} with a SCoP"),
            1 => format!("{function} has only one SCoP"),
            count => format!("the SCoPs of {function} are {function}.1 to {function}.{count}"),
        }
    }
}
