//! The change of a program from `double` to `float`: its types, its constants, and the functions of
//! `math.h` that it calls.

use scoplab_ir::{FileId, FloatType, MathFunction, Span, is_in_word};

use crate::Session;
use crate::report::{Edit, Fix, Range};

impl Session {
    pub(super) fn to_float(&self, cause: &Range) -> Option<Fix> {
        let is_given = |name: &str| self.input().files.iter().any(|file| file.name == name);
        let mut edits = Vec::new();
        for (file, source) in
            self.sources().files.iter().filter(|(_, it)| !it.built_in && is_given(&it.name))
        {
            let edit = |(span, text)| Edit { range: self.range(span), text };
            edits.extend(changes(file, source.text()).into_iter().map(edit));
        }
        let title = "Change `double` to `float`".into();
        let effect = "the kernels can run on WebGPU, with 7 digits in the place of 16".into();
        (!edits.is_empty()).then(|| Fix { title, effect, range: cause.clone(), edits, fp: None })
    }
}

/// The length of the comment, literal, number, word or other character that a text starts with.
fn token_length(text: &str) -> usize {
    let until = |end: &str| text[2..].find(end).map_or(text.len(), |at| at + 2 + end.len());
    let mut characters = text.char_indices();
    let Some((_, first)) = characters.next() else { return 0 };
    let is_number = text.trim_start_matches('.').starts_with(|c: char| c.is_ascii_digit());
    let mut previous = first;
    let mut ends = |(_, next): &(usize, char)| {
        let last = std::mem::replace(&mut previous, *next);
        let in_exponent = matches!((last, next), ('e' | 'E' | 'p' | 'P', '+' | '-'));
        !(is_in_word(*next) || is_number && (*next == '.' || in_exponent))
    };
    match first {
        _ if text.starts_with("//") => until("\n"),
        _ if text.starts_with("/*") => until("*/"),
        '"' | '\'' => {
            while let Some((at, next)) = characters.next() {
                match next {
                    '\\' => drop(characters.next()),
                    _ if next == first || next == '\n' => return at + 1,
                    _ => {}
                }
            }
            text.len()
        }
        _ if is_number || is_in_word(first) => {
            characters.find(&mut ends).map_or(text.len(), |it| it.0)
        }
        _ => first.len_utf8(),
    }
}

fn changes(file: FileId, text: &str) -> Vec<(Span, String)> {
    let (mut start, mut changes) = (0, Vec::new());
    while start < text.len() {
        let (token, rest) = text[start..].split_at(token_length(&text[start..]));
        let is_double_function =
            matches!(MathFunction::from_c_name(token), Some((_, FloatType::F64)));
        let new = match token {
            "double" => Some("float".into()),
            "DBL_MAX" | "DBL_MIN" | "DBL_EPSILON" => Some(token.replace("DBL", "FLT")),
            "M_PI" | "M_PI_2" | "M_PI_4" | "M_E" | "M_SQRT2" | "M_LN2"
                if !text.contains(&format!("define {token}")) =>
            {
                Some(format!("(float){token}"))
            }
            _ if is_double_function && rest.trim_start().starts_with('(') => {
                Some(format!("{token}f"))
            }
            _ if token.contains(['.', 'e', 'E'])
                && token.starts_with(|c: char| c == '.' || c.is_ascii_digit()) =>
            {
                token.parse::<f64>().ok().map(|_| format!("{token}f"))
            }
            _ => None,
        };
        let span = Span { file, start: start as u32, end: (start + token.len()) as u32 };
        changes.extend(new.map(|new| (span, new)));
        start += token.len();
    }
    changes
}

#[test]
fn only_code_changes() {
    let text = "double d = sqrt (.5e-3) + 1.f + 0xe+1 + 2. * x1e5.exp; // double 1.0\nchar *s = \"\\\" 1.0\", c = '\"'; M_PI";
    let mut changed = text.to_string();
    for (span, new) in changes(FileId(0), text).into_iter().rev() {
        changed.replace_range(span.start as usize..span.end as usize, &new);
    }
    let expected = "float d = sqrtf (.5e-3f) + 1.f + 0xe+1 + 2.f * x1e5.exp; // double 1.0\nchar *s = \"\\\" 1.0\", c = '\"'; (float)M_PI";
    assert_eq!(changed, expected);
}
