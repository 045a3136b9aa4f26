//! The table of times and ratios.

use super::Times;
use crate::bench::contestant::Contestant::{self, *};
use crate::bench::kernel::{GIVEN, GROUPS, Kernel};
use crate::bench::table::{Table, geometric_mean, milliseconds, ratio};

/// How many times as fast as the fastest of `others` one contestant is.
struct Ratio {
    heading: &'static str,
    of: Contestant,
    others: &'static [Contestant],
}

static RATIOS: [Ratio; 6] = [
    Ratio { heading: "vs best", of: Ours, others: &Contestant::COMPILERS },
    Ratio { heading: "vs gcc", of: Ours, others: &[Gcc] },
    Ratio { heading: "vs clang", of: Ours, others: &[Clang] },
    Ratio { heading: "vs BLAS", of: Ours, others: &[Openblas] },
    Ratio { heading: "threads", of: OursThreads, others: &[Ours] },
    Ratio { heading: "vs our C", of: Ours, others: &[OursC] },
];

impl Ratio {
    fn value(&self, times: &Times) -> Option<f64> {
        let time = |contestant: &Contestant| times.get(contestant)?.ok();
        Some(self.others.iter().filter_map(time).reduce(f64::min)? / time(&self.of)?)
    }
}

pub struct Report<'a> {
    table: Table,
    contestants: &'a [Contestant],
    ratios: Vec<&'static Ratio>,
    rows: Vec<(&'a Kernel, Times)>,
}

impl<'a> Report<'a> {
    pub fn start(contestants: &'a [Contestant]) -> Self {
        let runs = |contestant: &Contestant| contestants.contains(contestant);
        let ratios = RATIOS.iter().filter(|ratio| runs(&ratio.of) && ratio.others.iter().any(runs));
        let ratios: Vec<_> = ratios.collect();
        let mut headings = vec!["kernel".to_string()];
        headings.extend(contestants.iter().map(|contestant| contestant.name()));
        headings.extend(ratios.iter().map(|ratio| ratio.heading.to_string()));
        let table = Table::start("Generated code: milliseconds, and our speed-up", &headings);
        Report { table, contestants, ratios, rows: Vec::new() }
    }

    pub fn add(&mut self, kernel: &'a Kernel, times: Times) {
        let mut cells = vec![kernel.name.clone()];
        cells.extend(self.contestants.iter().map(|contestant| match times.get(contestant) {
            Some(Ok(seconds)) => milliseconds(*seconds),
            Some(Err(failure)) => failure.to_string(),
            None => String::new(),
        }));
        cells.extend(self.ratios.iter().map(|column| ratio(column.value(&times))));
        self.table.row(&cells);
        self.rows.push((kernel, times));
    }

    pub fn finish(self, reused: bool) {
        for group in GROUPS.into_iter().chain([GIVEN]) {
            let rows: Vec<_> =
                self.rows.iter().filter(|(kernel, _)| kernel.group == group).collect();
            if rows.is_empty() {
                continue;
            }
            let mut cells = vec![format!("geomean, {} {group}", rows.len())];
            cells.resize(1 + self.contestants.len(), String::new());
            cells.extend(self.ratios.iter().map(|column| {
                ratio(geometric_mean(rows.iter().filter_map(|(_, times)| column.value(times))))
            }));
            self.table.row(&cells);
        }
        println!("\n`vs best` is against the fastest of gcc, clang and Polly on that kernel.");
        if self.rows.iter().any(|(kernel, _)| kernel.is_warm()) {
            println!("The times of warm kernels are for a thousand calls.");
        }
        self.print_losses();
        if reused {
            println!("The peers' times may come from an earlier run.");
        }
        println!();
    }

    fn print_losses(&self) {
        let against_best = |(kernel, times): &(&'a Kernel, Times)| {
            Some((RATIOS[0].value(times)?, kernel.name.as_str()))
        };
        let mut ratios: Vec<_> = self.rows.iter().filter_map(against_best).collect();
        ratios.sort_by(|a, b| a.0.total_cmp(&b.0));
        let [far_behind, behind] = [0.8, 0.9].map(|it| ratios.partition_point(|row| row.0 < it));
        if behind > 0 {
            let names: Vec<_> = ratios[..behind].iter().map(|(_, name)| *name).collect();
            println!(
                "Of {}, {far_behind} are below 0.8× and {behind} below 0.9×. From the worst: {}",
                ratios.len(),
                names.join(",")
            );
        }
    }
}
