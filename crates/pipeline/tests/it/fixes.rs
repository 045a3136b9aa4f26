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
fn a_signed_index_is_offered_where_an_induction_variable_may_wrap() {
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

/// The source after the fix whose title starts with a word, and that title.
fn offered(source: &str, word: &str) -> Option<(String, String)> {
    let fixes = session(source).fixes().into_iter().filter(|fix| !fix.edits.is_empty());
    let mut all = fixes.map(|fix| fix.title).zip(fixed(source));
    all.find(|(title, _)| title.starts_with(word)).map(|(title, (text, _))| (text, title))
}

#[test]
fn a_signed_type_goes_only_to_the_variables_that_are_named() {
    let kernel = |declarations: &str| {
        format!(
            "unsigned f(int n, int *a) {{ {declarations}
               for (i = 0; i <= n; i++) a[i] = 0;
               for (int k = 0; k < 9; k++) h = h * 33 + a[k];
               return h; }}"
        )
    };
    let cases = [
        ("unsigned i, h = 5381;", "long i; unsigned h = 5381;"),
        ("unsigned h = 5381,i;", "unsigned h = 5381; long i;"),
        ("unsigned h = (1, 2), i, *p;", "unsigned h = (1, 2); long i; unsigned *p;"),
        (
            "register unsigned int *p, i, h = 1;",
            "register unsigned int *p; register long i; register unsigned int h = 1;",
        ),
    ];
    for (before, after) in cases {
        let expected = (kernel(after), "Give `i` a signed type".to_string());
        assert_eq!(offered(&kernel(before), "Give"), Some(expected));
    }
    assert_eq!(offered(&kernel("unsigned i, /* seed */ h = 5381;"), "Give"), None);
}

#[test]
fn parameters_stay_unsigned_where_a_prototype_says_so() {
    let source =
        "void f(unsigned short n, int *a) { for (unsigned char i = 0; i < n; i++) a[i] = 0; }";
    assert_eq!(
        offered(source, "Give").unwrap().0,
        source.replace("unsigned short", "int").replace("unsigned char", "int")
    );
    let declared = format!("void f(unsigned short, int *); {source}");
    assert_eq!(offered(&declared, "Give").unwrap().0, declared.replace("unsigned char", "int"));
}

#[test]
fn no_signed_type_is_offered_where_wrapping_may_be_meant() {
    let title = |rest: &str| {
        let source = format!(
            "int printf(const char *, ...); void g(unsigned *); double x;
             void f(int n, int k, unsigned h, unsigned *a) {{
               unsigned i; for (i = 0; i <= n; i++) a[i] = 0; {rest} }}"
        );
        offered(&source, "Give").map(|it| it.1)
    };
    for harmless in
        ["", "a[2 * i - 1] = h * 33 + i;", "a[0] = i / 2;", "for (i = 9; i > 0; i--) g(a);"]
    {
        assert_eq!(title(harmless).as_deref(), Some("Give `i` a signed type"), "{harmless}");
    }
    let wrapping = [
        "a[0] = i * 2654435761u >> 16;",
        "a[(i - 1) % 10] = 0;",
        "x = i * i;",
        "x = -i;",
        "x = h + i;",
        "if (i < k) x = 0;",
        "i = -1; x = i;",
        "i *= 33; x = i;",
        "for (i = 9; i < 10; i--) g(a);",
        "g(&i);",
        "printf(\"%u\", i);",
    ];
    for rest in wrapping {
        assert_eq!(title(rest), None, "{rest}");
    }
}

#[test]
fn restrict_is_offered_only_where_the_overlap_goes() {
    let source = |body: &str| {
        format!(
            "struct image {{ float *px, *last; }};
             void f(int n, float *out, struct image *im, int *idx, void (*done)(void)) {{
               for (int i = 0; i < n; i++) out[i] = im->px[idx[i]]; {body} }}"
        )
    };
    let is_blocked = |source: &str| {
        let report = serde_json::to_string(&session(source).analyze()).unwrap();
        report.contains("may overlap")
    };
    let (better, title) = offered(&source(""), "Declare").unwrap();
    assert_eq!(title, "Declare `out`, `im`, `idx` restrict, promising no overlap");
    assert!(is_blocked(&source("")) && !is_blocked(&better));
    // Once it is stored, a pointer that is loaded may be based on it.
    assert_eq!(offered(&source("im->last = out;"), "Declare"), None);
}

#[test]
fn restrict_is_not_offered_against_what_the_program_shows() {
    let kernel = "void f(int n, int *a, int *b) { for (int i = 0; i < n; i++) a[i] = b[i]; }";
    let with = |call| format!("{kernel} int A[9], B[9]; void g(int *p) {{ {call}; }}");
    assert!(offered(&with("f(8, A, B)"), "Declare").is_some());
    assert_eq!(offered(&with("f(8, A + 1, A)"), "Declare"), None);
    assert_eq!(offered(&with("f(8, &p[1], p)"), "Declare"), None);
}

#[test]
fn an_edit_declares_nothing_that_it_does_not_name() {
    let source = "double t, u;
        void f(int n, double *a) { for (int i = 0; i < n; i++) { t = a[i], u = t; a[i] = t * u; } }
        double g(void) { return u; }";
    assert_eq!(offered(source, "Declare `t`"), None);
}
