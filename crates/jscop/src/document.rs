//! The JSON of a JSCoP file, in which each string remembers where it stood.

use std::ops::Range;
use std::str::FromStr;

use scoplab_presburger::{Error, Map, Set, Tuple};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::RawValue;

/// One SCoP. The keys are in Polly's order.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Document {
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) arrays: Vec<Array>,
    pub(crate) context: Text,
    #[serde(default)]
    pub location: Text,
    #[serde(default)]
    pub name: Text,
    /// Ours alone: a hash of the C that the file was exported from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) source: Option<Text>,
    pub(crate) statements: Vec<Statement>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Array {
    pub name: Text,
    /// `*` where an extent is not known.
    pub sizes: Vec<Text>,
    #[serde(rename = "type")]
    pub element_type: Text,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Statement {
    pub accesses: Vec<Access>,
    pub domain: Text,
    pub name: Text,
    pub schedule: Text,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Access {
    /// `read` or `write`.
    pub kind: Text,
    pub relation: Text,
}

/// A string of the file.
#[derive(Clone, Debug, Default)]
pub struct Text {
    pub value: String,
    /// In bytes of the file, with the quotation marks; empty if it was not read from one.
    pub range: Range<usize>,
}

/// What is wrong with a file, or what it asks for that cannot be done.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    pub message: String,
    /// In bytes of the file.
    pub range: Range<usize>,
}

pub(crate) type Attempt<T> = Result<T, Fault>;

/// A file holds one SCoP, or an array of them.
pub fn parse(text: &str) -> Result<Vec<Document>, Fault> {
    let json = text.trim_start_matches('\u{feff}');
    let parsed = match json.trim_start().starts_with('[') {
        true => serde_json::from_str(json),
        false => serde_json::from_str(json).map(|only| vec![only]),
    };
    let mut documents: Vec<Document> = parsed.map_err(|error| syntax_fault(text, &error))?;
    // The deserializer saw addresses in the text, from which the offsets follow.
    let base = text.as_ptr().addr();
    for Text { range, .. } in documents.iter_mut().flat_map(Document::texts_mut) {
        *range = range.start.saturating_sub(base)..range.end.saturating_sub(base);
    }
    Ok(documents)
}

pub fn to_json(documents: &[Document]) -> String {
    let json = match documents {
        [only] => serde_json::to_string_pretty(only),
        _ => serde_json::to_string_pretty(documents),
    };
    json.expect("strings and lists of them always serialize") + "\n"
}

fn syntax_fault(text: &str, error: &serde_json::Error) -> Fault {
    let lines_before = text.split_inclusive('\n').take(error.line().saturating_sub(1));
    let offset = lines_before.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
    let start = text.floor_char_boundary(offset);
    let message = error.to_string();
    let message = message.rsplit_once(" at line ").map_or(&*message, |(what, _)| what);
    Fault {
        message: format!("not a JSCoP file: {message}"),
        range: start..text.ceil_char_boundary(start + 1),
    }
}

impl Document {
    fn texts_mut(&mut self) -> Vec<&mut Text> {
        let mut texts = vec![&mut self.context, &mut self.location, &mut self.name];
        texts.extend(&mut self.source);
        for Array { name, sizes, element_type } in &mut self.arrays {
            texts.extend([name, element_type].into_iter().chain(sizes));
        }
        for Statement { accesses, domain, name, schedule } in &mut self.statements {
            texts.extend([domain, name, schedule]);
            texts
                .extend(accesses.iter_mut().flat_map(|Access { kind, relation }| [kind, relation]));
        }
        texts
    }

    pub(crate) fn parameter_set(&self) -> Attempt<Set> {
        let context: Set = self.context.notation()?;
        let message = "the context must be a set of parameters, as in `[n] -> { : }`";
        if context.tuple().is_none() { Ok(context) } else { self.context.fault(message) }
    }

    pub(crate) fn changed_context<T>(&self) -> Attempt<T> {
        self.context.fault("a changed context cannot be imported: the code must work for all sizes")
    }

    /// Where the file says which C it belongs to.
    pub fn source_range(&self) -> Range<usize> {
        self.source.as_ref().unwrap_or(&self.context).range.clone()
    }

    /// Where the schedule of the statement at a position stands.
    pub fn schedule_range(&self, statement: usize) -> Range<usize> {
        self.statements.get(statement).map_or(&self.context, |found| &found.schedule).range.clone()
    }
}

impl Text {
    pub(crate) fn located(&self, message: impl Into<String>) -> Fault {
        Fault { message: message.into(), range: self.range.clone() }
    }

    pub(crate) fn fault<T>(&self, message: impl Into<String>) -> Attempt<T> {
        Err(self.located(message))
    }

    pub(crate) fn expect_map_from(&self, tuple: &Tuple, map: &Map) -> Attempt<()> {
        match map.domain_tuple() {
            found if found == tuple => Ok(()),
            found => self.fault(format!("expected a map from {tuple}, not from {found}")),
        }
    }

    /// Blames this string for the failure of an operation on sets.
    pub(crate) fn blame<T>(&self, result: Result<T, Error>) -> Attempt<T> {
        result.or_else(|error| match error {
            Error::Syntax { offset, message } => {
                let has_escapes = self.value.len() + 2 != self.range.len();
                if has_escapes {
                    return self.fault(message);
                }
                let at = |offset| self.range.start + 1 + offset;
                let start = self.value.floor_char_boundary(offset);
                let end = self.value.ceil_char_boundary(start + 1).max(start + 1);
                Err(Fault { message, range: at(start)..at(end) })
            }
            Error::Exhausted => self.fault("the analysis of this ran out of steps"),
            other => self.fault(other.to_string()),
        })
    }

    pub(crate) fn notation<T: FromStr<Err = Error>>(&self) -> Attempt<T> {
        self.blame(self.value.parse())
    }
}

impl<T: Into<String>> From<T> for Text {
    fn from(value: T) -> Text {
        Text { value: value.into(), range: 0..0 }
    }
}

impl PartialEq for Text {
    fn eq(&self, other: &Text) -> bool {
        self.value == other.value
    }
}

impl Serialize for Text {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.value)
    }
}

/// Polly's own tests also write sizes as numbers, so a number counts as its digits.
impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Text, D::Error> {
        let raw = <&RawValue>::deserialize(deserializer)?.get();
        let value = match raw.parse::<u64>() {
            Ok(_) => raw.to_owned(),
            Err(_) => {
                serde_json::from_str(raw).map_err(|_| D::Error::custom("expected a string"))?
            }
        };
        let start = raw.as_ptr().addr();
        Ok(Text { value, range: start..start + raw.len() })
    }
}
