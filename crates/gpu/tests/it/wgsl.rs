//! The modules are valid, by `naga`. `tests/browser/gpu.test.ts` runs them.

use naga::valid::{Capabilities, ValidationFlags, Validator};
use scoplab_gpu::{Gpu, Mapped, wgsl};
use scoplab_pipeline::report::GpuLanguage;

use crate::support::*;

fn assert_valid(name: &str, mapped: &Mapped) {
    let shader = wgsl(mapped, &Gpu::PORTABLE);
    assert_eq!(shader.errors, [], "{name}");
    let text = &shader.listing.text;
    let module = naga::front::wgsl::parse_str(text)
        .unwrap_or_else(|it| panic!("{name}: {}", it.emit_to_string(text)));
    let found = Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(&module);
    found.unwrap_or_else(|it| panic!("{name}: {}", it.emit_to_string(text)));
    assert_eq!(module.entry_points.len(), mapped.kernels().count());
    for kernel in mapped.kernels() {
        assert!(kernel.buffers.len() <= 8 && kernel.shared_bytes() <= 16 << 10, "{name}");
        assert!(kernel.workgroup_size().iter().product::<i64>() <= 256, "{name}");
    }
}

#[test]
fn the_programs_are_valid() {
    sources("gpu").iter().for_each(|(name, text)| assert_valid(name, &map(&program(text))));
}

#[test]
fn a_double_is_refused_and_the_fix_makes_it_float() {
    let text = "#include <math.h>\nvoid f(int n, float *a, double x) {\n  for (int i = 0; i < n; i++)\n    a[i] = 0.5 * fabs(a[i]) + x;\n}";
    let wide = session(text, forced());
    let listing = wide.emit_gpu(GpuLanguage::Wgsl, false);
    let error = &listing.diagnostics[0];
    assert_eq!(
        (error.range.line, &*error.message),
        (4, "this is a `double`, which WGSL does not have")
    );
    assert!(listing.lines.is_empty());
    let mut changed = text.to_string();
    for edit in wide
        .gpu_mapping(false)
        .to_float
        .unwrap()
        .edits
        .iter()
        .rev()
        .filter(|it| it.range.file == "input.c")
    {
        changed.replace_range(edit.range.from as usize..edit.range.to as usize, &edit.text);
    }
    assert!(changed.contains("float x") && changed.contains("0.5f * fabsf(a[i])"), "{changed}");
    assert_valid("changed", &map(&session(&changed, forced())));
}

#[test]
fn nothing_else_is_narrowed_in_silence() {
    let error = |statement: &str| {
        let text = format!(
            "#include <math.h>\nvoid f(int n, int *a, float *x) {{ for (int i = 0; i < n; i++)\n{statement}; }}"
        );
        let mapping = session(&text, forced()).gpu_mapping(false);
        assert!(mapping.to_float.is_none());
        mapping.obstacles.first().map(|it| format!("{}: {}", it.range.line, it.message))
    };
    let wide = Some("3: this is a 64-bit integer, which WGSL does not have".into());
    assert_eq!(error("a[i] = (long)a[i] * a[i] >> 32"), wide);
    assert_eq!(error("x[i] = i * 3000000000L"), wide);
    assert_eq!(error("x[i] = erff(x[i])"), Some("3: WGSL has no `erff`".into()));
    assert_eq!(error("a[i] = (long)a[i] * a[i] + 3000000000L"), None);
}
