//! Over all the programs at hand: reports speak the user's words, and agree with each other.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use scoplab_ir::words;
use scoplab_pipeline::Options;
use scoplab_pipeline::report::{Analysis, DependenceKind, Scop, Verdict};

use crate::session;

const FOLDERS: [&str; 3] = ["tests/corpus", "crates/scop/tests/kernels", "web/src/learn/examples"];
/// What formulas are written with.
const NOTATION: [&str; 9] =
    ["and", "or", "mod", "floor", "exists", "min", "max", "fabs", "floor_div"];

fn is_numbered(word: &str, letter: char) -> bool {
    word.strip_prefix(letter).is_some_and(|number| number.parse::<u32>().is_ok())
}

struct Reader<'a> {
    source: &'a str,
    faults: Vec<String>,
}

impl Reader<'_> {
    fn code(&mut self, code: &str, is_known: impl Fn(&str) -> bool) {
        let is_written = |word: &str| words(self.source).any(|other| other == word);
        let types = ["char", "short", "int", "long", "unsigned", "float", "double"];
        let casts = types
            .iter()
            .flat_map(|name| code.match_indices(&format!("({name}")).collect::<Vec<_>>());
        let casts = casts.filter_map(|(start, _)| code[start..].split_inclusive(')').next());
        let strange = words(code).filter(|word| !is_written(word) && !is_known(word));
        if let Some(word) = strange.chain(casts.filter(|cast| !self.source.contains(cast))).next() {
            self.faults.push(format!("`{word}` in: {code}"));
        }
    }

    /// Its code stands between backticks, or has a `_`.
    fn prose(&mut self, text: &str, is_known: impl Fn(&str) -> bool) {
        let quoted = text.split('`').skip(1).step_by(2);
        for code in quoted.chain(words(text).filter(|word| word.contains('_'))) {
            self.code(code, &is_known);
        }
    }

    fn scop(&mut self, scop: &Scop) {
        let is_defined = |word: &str| scop.glossary.iter().any(|it| it.name == word);
        let is_notation = |word: &str| NOTATION.contains(&word);
        let in_formula = |word: &str| {
            is_defined(word) || is_notation(word) || "Seio".chars().any(|it| is_numbered(word, it))
        };
        for statement in &scop.statements {
            self.code(&statement.text, |_| false);
            let relations = statement.accesses.iter().map(|access| &access.relation);
            relations.chain([&statement.domain]).for_each(|formula| self.code(formula, in_formula));
        }
        for it in &scop.dependences {
            for code in [&it.variable, &it.source_text, &it.target_text] {
                self.code(code, |_| false);
            }
        }
        scop.glossary.iter().for_each(|it| self.prose(&it.meaning, |_| false));
        scop.assumptions.iter().for_each(|it| self.prose(&it.claim, is_notation));
        let scheduling = scop.scheduling.as_ref().unwrap();
        let mut nodes = vec![&scheduling.after];
        let mut loops = BTreeSet::new();
        while let Some(node) = nodes.pop() {
            self.prose(&node.label, |_| false);
            loops.extend(node.loops.iter().map(|it| it.name.as_str()));
            nodes.extend(&node.children);
        }
        let is_loop = |word: &str| loops.iter().any(|name| name.starts_with(word));
        self.prose(&scheduling.summary, is_loop);
        for decision in &scheduling.decisions {
            self.prose(&format!("{}: {}", decision.action, decision.reason), is_loop);
        }
        scheduling.statements.iter().for_each(|statement| self.code(&statement.text, |_| false));
    }

    /// A loop's verdict follows from the dependences that are listed as carried by it.
    fn agreement(&mut self, analysis: &Analysis) {
        for (index, scop) in analysis.scops.iter().enumerate() {
            let carried = scop.dependences.iter().filter(|it| it.level.is_some() && !it.private);
            let kinds: Vec<_> = carried.map(|it| it.kind == DependenceKind::Reduction).collect();
            let loops = analysis.loops.iter().filter(|it| it.scop == Some(index as u32));
            let verdicts: Vec<Verdict> = loops.map(|it| it.verdict).collect();
            let lists_all = verdicts.len() >= scop.max_depth as usize && verdicts.len() == 1;
            let agrees = |verdict, is_reduction| {
                let (is_given, is_listed) =
                    (verdicts.contains(&verdict), kinds.contains(&is_reduction));
                !is_given || is_listed
            };
            let is_free = verdicts == [Verdict::Parallel] && lists_all;
            if !agrees(Verdict::Sequential, false)
                || !agrees(Verdict::Reduction, true)
                || is_free && !kinds.is_empty()
            {
                self.faults
                    .push(format!("line {}: {verdicts:?} against {kinds:?}", scop.first_line));
            }
        }
    }
}

#[test]
fn no_report_shows_a_name_or_a_cast_that_the_user_never_wrote() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let entries = FOLDERS.iter().flat_map(|folder| fs::read_dir(root.join(folder)).unwrap());
    let paths = entries.map(|entry| entry.unwrap().path());
    let (mut faults, mut loops) = (Vec::new(), 0);
    for path in paths.filter(|path| path.extension().is_some_and(|it| it == "c")) {
        let source = fs::read_to_string(&path).unwrap();
        let (analysis, mut reader) =
            (session(&source).analyze(), Reader { source: &source, faults: Vec::new() });
        for verdict in &analysis.loops {
            let texts = verdict.causes.iter().map(|it| &it.message).chain([&verdict.message]);
            texts.for_each(|text| reader.prose(text, |word| NOTATION.contains(&word)));
        }
        analysis.rejections.iter().for_each(|it| reader.prose(&it.message, |word| word == "goto"));
        analysis.scops.iter().for_each(|scop| reader.scop(scop));
        reader.agreement(&analysis);
        loops += analysis.loops.len();
        faults.extend(reader.faults.iter().map(|fault| format!("{}: {fault}", path.display())));
    }
    faults.dedup();
    assert!(faults.is_empty() && loops > 500, "{loops} loops:\n{}", faults.join("\n"));
}

#[test]
fn a_refusal_speaks_the_users_words() {
    let source = "struct point { int x, y; };
        struct grid { int rows; };
        void f(const struct grid *restrict g, struct point p[restrict][9]) {
          for (int i = 1; i < g->rows; i++) for (int j = 0; j < 8; j++) p[i][j].x = p[i - 1][j + 1].x;
        }";
    let options = Options { script: Some("interchange i j".into()), ..Options::default() };
    let message = crate::session_with(source, options).diagnostics().remove(0).message;
    assert!(message.contains("with g->rows = 3, S0[i=1, j=1] writes p[1][1].x and"), "{message}");
}
