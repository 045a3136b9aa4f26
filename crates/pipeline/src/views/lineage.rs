//! Which statement of the source each statement stands for, once passes and steps have removed,
//! split, joined and added some.

use std::collections::BTreeSet;

use scoplab_lean::LeanCollect;
use scoplab_polyhedral::model::{Model, Statement, StatementId};
use scoplab_scop::Scop;

use crate::Session;
use crate::report::ScheduledStatement;

/// For each statement, the one as written in whose loops it runs: its namesake, or the one that it
/// was split off, which it follows.
pub(super) fn ancestors(written: &Model, model: &Model) -> Vec<Option<StatementId>> {
    let mut previous = None;
    let ancestor = |id: StatementId| {
        let namesake = written.statement_ids().find(|&it| written[it].name() == model[id].name());
        let mut candidates = namesake.into_iter().chain(previous);
        previous = candidates.find(|&it| written[it].loops == model[id].loops);
        previous
    };
    model.statement_ids().map(ancestor).collect()
}

impl Session {
    pub(crate) fn scheduled_statements(&self, new: &Scop) -> Vec<ScheduledStatement> {
        let is_same = |it: &&Scop| (it.function, it.span) == (new.function, new.span);
        let written = self.detection().scops.iter().find(is_same).unwrap_or(new);
        let name_of = |id: StatementId| written.model[id].name();
        let describe = |(id, ancestor): (StatementId, Option<StatementId>)| {
            let (statement, span) = (&new.model[id], new.statement_span(id));
            let namesake = ancestor.filter(|&it| name_of(it) == statement.name());
            let spans: Vec<_> =
                new.model.accesses_of(id).map(|(it, _)| new.access_span(it)).collect();
            let is_copy = namesake.is_none() && spans == [span; 2];
            let arrays = |it: &Statement| {
                it.accesses.iter().map(|it| it.array).lean_collect::<BTreeSet<_>>()
            };
            let is_rewritten =
                namesake.is_some_and(|it| arrays(&written.model[it]) != arrays(statement));
            let rewritten = is_rewritten.then(|| new.spell_out(self.sources(), id)).flatten();
            let text = || rewritten.unwrap_or_else(|| new.quote_statement(self.sources(), id));
            let remark = match (namesake, ancestor) {
                _ if is_rewritten => Some("rewritten".into()),
                _ if is_copy => Some("an added copy".into()),
                (Some(it), _) => (statement.domain.is_equal(&written.model[it].domain)
                    == Ok(false))
                .then(|| "some of its instances".into()),
                (None, Some(it)) => Some(format!("a part of {}", name_of(it))),
                (None, None) => {
                    let all = written.model.statement_ids();
                    let inside = all.filter(|&it| span.contains(written.statement_span(it)));
                    Some(format!("joins {}", inside.map(name_of).collect::<Vec<_>>().join(", ")))
                }
            };
            ScheduledStatement {
                name: statement.name().into(),
                range: self.range(span),
                text: if is_copy { String::new() } else { text() },
                written: namesake.map(|it| it.0 as u32),
                remark,
            }
        };
        new.model.statement_ids().zip(ancestors(&written.model, &new.model)).map(describe).collect()
    }
}
