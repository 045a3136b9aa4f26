//! Markdown tables, printed a row at a time.

pub struct Table {
    widths: Vec<usize>,
}

impl Table {
    pub fn start(title: &str, headings: &[impl AsRef<str>]) -> Table {
        let mut widths: Vec<usize> = headings.iter().map(|it| it.as_ref().len().max(8)).collect();
        widths[0] = widths[0].max(22);
        let table = Table { widths };
        println!("## {title}\n");
        table.row(headings);
        let rule = |(column, width): (usize, &usize)| {
            "-".repeat(width - 1) + if column == 0 { "-" } else { ":" }
        };
        table.row(&table.widths.iter().enumerate().map(rule).collect::<Vec<_>>());
        table
    }

    pub fn row(&self, cells: &[impl AsRef<str>]) {
        let mut line = String::from("|");
        for (column, &width) in self.widths.iter().enumerate() {
            let cell = cells.get(column).map_or("", AsRef::as_ref);
            line += &if column == 0 {
                format!(" {cell:width$} |")
            } else {
                format!(" {cell:>width$} |")
            };
        }
        println!("{line}");
    }
}

/// Three significant digits or more.
pub fn number(value: f64) -> String {
    let decimals = if value >= 100.0 {
        0
    } else if value >= 10.0 {
        1
    } else {
        2
    };
    format!("{value:.decimals$}")
}

pub fn milliseconds(seconds: f64) -> String {
    number(seconds * 1e3)
}

pub fn ratio(value: Option<f64>) -> String {
    value.map(|value| format!("{}×", number(value))).unwrap_or_default()
}

pub fn geometric_mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let logarithms: Vec<f64> = values.into_iter().map(f64::ln).collect();
    let count = logarithms.len() as f64;
    (count > 0.0).then(|| (logarithms.iter().sum::<f64>() / count).exp())
}
