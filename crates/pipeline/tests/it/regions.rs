use scoplab_pipeline::report::Region;

use crate::session;

fn outline(region: &Region, depth: usize) -> String {
    let mark = if region.reasons.is_empty() { "" } else { " !" };
    let children: String = region.children.iter().map(|it| outline(it, depth + 2)).collect();
    format!("{:depth$}{}{mark}\n{children}", "", region.label.trim_end_matches(';'))
}

#[test]
fn a_scop_lies_inside_the_loop_that_a_call_keeps_out() {
    let source = "void show(void);
        void f(int n, int *a) {
          for (int t = 0; t < n; t++) {
            for (int i = 0; i < n; i++)
              if (i < t) a[i] = 0; else a[i]++;
            show();
          }
        }";
    let expected = "\
f
  for (int t = 0; t < n; t++)
    SCoP 1
      for (int i = 0; i < n; i++)
        if (i < t)
          then
            a[i] = 0
          else
            a[i]++
    show() !
";
    assert_eq!(outline(&session(source).regions()[0], 0), expected);
}

#[test]
fn the_passes_show_a_dead_store_going() {
    let history = session("for (i = 0; i < N; i++) { A[i] = 1; A[i] = B[i]; }").passes().remove(0);
    let writes = |model: &str| model.matches("MustWriteAccess").count();
    assert_eq!((writes(&history.initial), writes(&history.passes.last().unwrap().model)), (2, 1));
    assert!(history.passes.iter().flat_map(|pass| &pass.counts).any(|it| it.count > 0));
}
