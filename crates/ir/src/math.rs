//! The functions of `math.h` that are operations on numbers. As expressions they set no `errno`;
//! where the program could see that, it calls the library's function instead.

use crate::FloatType;

macro_rules! math_functions {
    ($($variant:ident $name:literal $arity:literal,)*) => {
        /// Its arguments and its result all have one floating-point type.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum MathFunction { $($variant,)* }

        impl MathFunction {
            pub const ALL: &[MathFunction] = &[$(Self::$variant,)*];

            /// The name of the `double` form.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            pub fn arity(self) -> usize {
                match self { $(Self::$variant => $arity,)* }
            }
        }
    };
}

math_functions! {
    Sqrt "sqrt" 1, Fabs "fabs" 1, Floor "floor" 1, Ceil "ceil" 1, Trunc "trunc" 1,
    Round "round" 1, Rint "rint" 1, NearbyInt "nearbyint" 1,
    Fmin "fmin" 2, Fmax "fmax" 2, Fdim "fdim" 2, Fmod "fmod" 2, Remainder "remainder" 2,
    CopySign "copysign" 2, NextAfter "nextafter" 2, Fma "fma" 3,
    Exp "exp" 1, Exp2 "exp2" 1, Expm1 "expm1" 1,
    Log "log" 1, Log2 "log2" 1, Log10 "log10" 1, Log1p "log1p" 1,
    Pow "pow" 2, Cbrt "cbrt" 1, Hypot "hypot" 2,
    Sin "sin" 1, Cos "cos" 1, Tan "tan" 1,
    Asin "asin" 1, Acos "acos" 1, Atan "atan" 1, Atan2 "atan2" 2,
    Sinh "sinh" 1, Cosh "cosh" 1, Tanh "tanh" 1, Asinh "asinh" 1, Acosh "acosh" 1, Atanh "atanh" 1,
    Erf "erf" 1, Erfc "erfc" 1, Tgamma "tgamma" 1, Lgamma "lgamma" 1,
}

impl MathFunction {
    /// The C name for a type: `sqrt` or `sqrtf`.
    pub fn c_name(self, ty: FloatType) -> String {
        format!("{}{}", self.name(), if ty == FloatType::F32 { "f" } else { "" })
    }

    /// Whether glibc's function sets `errno` for some arguments.
    pub fn may_set_errno(self) -> bool {
        use MathFunction::*;
        let is_exact = matches!(
            self,
            Fabs | Floor | Ceil | Trunc | Round | Rint | NearbyInt | Fmin | Fmax | CopySign
        );
        !is_exact && !matches!(self, Fma | Cbrt | Atan | Tanh | Asinh | Erf)
    }

    /// Whether IEEE 754 fixes its result, so that all libraries agree to the last bit.
    pub fn is_exact(self) -> bool {
        use MathFunction::*;
        matches!(self, Sqrt | Fabs | Floor | Ceil | Trunc | Round | Rint | NearbyInt | Fma)
            || matches!(self, Fmin | Fmax | Fdim | Fmod | Remainder | CopySign | NextAfter)
    }

    /// Whether it has a vector form that may differ from the library's in the last places.
    pub fn is_elementary(self) -> bool {
        use MathFunction::*;
        matches!(self, Exp | Exp2 | Log | Log2 | Log10 | Pow | Sin | Cos | Tanh)
    }

    pub fn from_c_name(name: &str) -> Option<(MathFunction, FloatType)> {
        let find = |name: &str| Self::ALL.iter().copied().find(|function| function.name() == name);
        match find(name) {
            Some(function) => Some((function, FloatType::F64)),
            None => Some((find(name.strip_suffix('f')?)?, FloatType::F32)),
        }
    }
}
