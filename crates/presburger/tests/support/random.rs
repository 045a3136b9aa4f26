//! Random sets and maps as text.

use fastrand::Rng;

/// The parameter comes first.
const NAMES: [&str; 8] = ["n", "a", "b", "c", "d", "e", "f", "g"];
/// Quantified variables, and all variables of a bounded formula, lie within this distance of zero.
pub const RADIUS: i64 = 3;

pub enum Term {
    Variable(usize),
    Floor(Sum, i64),
    Modulo(Sum, i64),
}

pub struct Sum {
    pub terms: Vec<(i64, Term)>,
    pub constant: i64,
}

impl Sum {
    fn random(rng: &mut Rng, variables: usize, division_percent: u32) -> Sum {
        let term = |rng: &mut Rng| {
            let factor = [1, -1, 1, -1, 1, -1, 2, -2, 3, -3, 5][rng.usize(..11)];
            if rng.u32(..100) >= division_percent {
                return (factor, Term::Variable(rng.usize(..variables)));
            }
            let (inner, divisor) =
                (Sum::random(rng, variables, division_percent / 3), rng.i64(2..6));
            (
                factor,
                if rng.bool() { Term::Floor(inner, divisor) } else { Term::Modulo(inner, divisor) },
            )
        };
        Sum { terms: (0..rng.usize(1..4)).map(|_| term(rng)).collect(), constant: rng.i64(-2..5) }
    }

    fn text(&self) -> String {
        self.terms.iter().fold(self.constant.to_string(), |text, (factor, term)| {
            let term = match term {
                Term::Variable(index) => NAMES[*index].to_owned(),
                Term::Floor(inner, divisor) => format!("floor(({})/{divisor})", inner.text()),
                Term::Modulo(inner, divisor) => format!("(({}) mod {divisor})", inner.text()),
            };
            format!("{text} {} {}*{term}", if *factor < 0 { '-' } else { '+' }, factor.abs())
        })
    }
}

pub struct Disjunct {
    pub quantified: usize,
    /// Each is zero (true) or non-negative.
    pub constraints: Vec<(Sum, bool)>,
}

/// A condition on one parameter and some dimensions.
pub struct Formula {
    variables: usize,
    is_bounded: bool,
    pub disjuncts: Vec<Disjunct>,
}

impl Formula {
    pub fn random(rng: &mut Rng, dimensions: usize, is_bounded: bool) -> Formula {
        let variables = dimensions + 1;
        let division_percent = [0, 0, 8, 16][rng.usize(..4)];
        let disjunct = |rng: &mut Rng| {
            let quantified = [0, 0, 0, 0, 0, 0, 1, 2][rng.usize(..8)];
            let constraint = |rng: &mut Rng| {
                (Sum::random(rng, variables + quantified, division_percent), rng.u32(..7) == 0)
            };
            let constraints = (0..rng.usize(1..5)).map(|_| constraint(rng)).collect();
            Disjunct { quantified, constraints }
        };
        let disjuncts = (0..[1, 1, 2, 2, 3][rng.usize(..5)]).map(|_| disjunct(rng)).collect();
        Formula { variables, is_bounded, disjuncts }
    }

    fn condition(&self) -> String {
        let within = |names: &[&str]| format!("-{RADIUS} <= {} <= {RADIUS}", names.join(", "));
        let disjunct = |Disjunct { quantified, constraints }: &Disjunct| {
            let constraint = |(sum, is_equality): &(Sum, bool)| {
                format!("{} {} 0", sum.text(), if *is_equality { "=" } else { ">=" })
            };
            let all = constraints.iter().map(constraint).collect::<Vec<_>>().join(" and ");
            match &NAMES[self.variables..self.variables + quantified] {
                [] => format!("({all})"),
                names => format!("(exists {} : {} and {all})", names.join(", "), within(names)),
            }
        };
        let any = self.disjuncts.iter().map(disjunct).collect::<Vec<_>>().join(" or ");
        if self.is_bounded {
            format!("{} and ({any})", within(&NAMES[..self.variables]))
        } else {
            any
        }
    }

    pub fn set_text(&self) -> String {
        format!("[n] -> {{ [{}] : {} }}", NAMES[1..self.variables].join(", "), self.condition())
    }

    pub fn map_text(&self, inputs: usize) -> String {
        let (domain, range) = NAMES[1..self.variables].split_at(inputs);
        let (domain, range) = (domain.join(", "), range.join(", "));
        format!("[n] -> {{ [{domain}] -> [{range}] : {} }}", self.condition())
    }
}
