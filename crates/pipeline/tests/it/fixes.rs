use scoplab_pipeline::FloatingPoint;

use crate::session;

/// The source after each fix that edits it, and the fix's effect.
fn fixed(source: &str) -> Vec<(String, String)> {
    let fixes = session(source).fixes().into_iter().filter(|fix| !fix.edits.is_empty());
    let apply = |fix: scoplab_pipeline::report::Fix| {
        let mut text = source.to_string();
        for edit in fix.edits.iter().rev() {
            text.replace_range(edit.range.from as usize..edit.range.to as usize, &edit.text);
        }
        (text, fix.effect)
    };
    fixes.map(apply).collect()
}

#[test]
fn restrict_is_offered_where_it_removes_a_check() {
    let body = "{ for (int i = 0; i < n; i++) a[i] = b[i]; }";
    let better = format!("void f(int n, double *restrict a, double b[restrict n]) {body}");
    let fixes = fixed(&format!("void f(int n, double *a, double b[n]) {body}"));
    assert_eq!(fixes, [(better.clone(), "the loop on line 1 needs no run-time check".into())]);
    assert_eq!(fixed(&better), []);
    assert_eq!(fixed("void f(int n, double *a) { for (int i = 0; i < n; i++) a[i] = 0; }"), []);
}

#[test]
fn a_signed_index_is_offered_where_a_counter_may_wrap() {
    let source = "void f(int n, double *a) { for (unsigned char i = 0; i < n; i++) a[i] = 0; }";
    let fixes = fixed(source);
    assert_eq!(fixes.len(), 1);
    assert_eq!(fixes[0].0, source.replace("unsigned char", "int"));
}

#[test]
fn a_global_temporary_moves_into_its_loop_unless_it_is_read_later() {
    let source = "double t;
        void f(int n, double *a) { for (int i = 0; i < n; i++) { t = a[i]; a[i] = t * t; } }";
    assert!(fixed(source).iter().any(|(text, _)| *text == source.replace("t = a", "double t = a")));
    let read_later = fixed(&format!("{source} double g(void) {{ return t; }}"));
    assert!(read_later.iter().all(|(text, _)| !text.contains("double t = a")));
}

#[test]
fn fast_floating_point_is_offered_where_it_vectorizes_a_sum() {
    let offers =
        |source| session(source).fixes().iter().any(|fix| fix.fp == Some(FloatingPoint::Fast));
    assert!(offers("for (i = 0; i < N; i++) s += A[i] * B[i];"));
    assert!(!offers("for (i = 0; i < N; i++) for (j = 0; j < N; j++) y[j] += A[i][j];"));
}
