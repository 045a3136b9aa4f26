//! What `driver.c` prints: a time, and weighted sums over a thousand stretches of each array.

use anyhow::{Context, Result};
use serde::Deserialize;

#[derive(Deserialize)]
pub struct Results {
    pub seconds: f64,
    arrays: Vec<Array>,
}

#[derive(Deserialize)]
struct Array {
    /// The relative error that fused multiply-adds may cause; zero for integers.
    tolerance: f64,
    /// For each stretch, its sum and the sum of its magnitudes; `None` where not finite.
    sums: Vec<Option<(f64, f64)>>,
}

impl Results {
    pub fn parse(text: &str) -> Result<Results> {
        serde_json::from_str(text).context("the driver's output is malformed")
    }

    pub fn agree_with(&self, reference: &Results) -> bool {
        self.arrays.len() == reference.arrays.len()
            && self.arrays.iter().zip(&reference.arrays).all(|(a, b)| a.agrees_with(b))
    }
}

impl Array {
    fn agrees_with(&self, reference: &Array) -> bool {
        let is_close = |pair| match pair {
            (&Some((sum, _)), &Some((right, magnitude))) => {
                f64::abs(sum - right) <= reference.tolerance * magnitude
            }
            _ => false,
        };
        self.sums.len() == reference.sums.len()
            && self.sums.iter().zip(&reference.sums).all(is_close)
    }
}

#[test]
fn only_rounding_errors_are_tolerated() {
    let results = |sums: &str| {
        let arrays = format!(r#"[{{"tolerance": 1e-9, "sums": [{sums}]}}]"#);
        Results::parse(&format!(r#"{{"seconds": 1, "arrays": {arrays}}}"#)).unwrap()
    };
    assert!(results("[1.00000000001, 2]").agree_with(&results("[1, 2]")));
    assert!(!results("[1.0000001, 2]").agree_with(&results("[1, 2]")));
    assert!(!results("null").agree_with(&results("null")));
}
