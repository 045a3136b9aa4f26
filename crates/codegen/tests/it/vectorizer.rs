//! Which instructions the vector loops of plain C get, with no pragma and no loop optimizer.

use scoplab_codegen::Cpu::{Avx2, Avx512, Avx512Icl, Sse2, Zen4};
use scoplab_codegen::low::{Deed, Summary, Trait};
use scoplab_codegen::x86::{Listing, Syntax};
use scoplab_codegen::{Cpu, Effort, FloatMode, Machine, Target, compile, remarks, wasm};

use crate::support::listing;

macro_rules! short {
    ($name:literal) => {
        include_str!(concat!("../../../../tests/benchmarks/short/", $name, ".c"))
    };
}

fn each(parameters: &str, body: &str) -> String {
    format!(
        "#include <stdint.h>\nvoid f(int n, {parameters}) {{ for (int i = 0; i < n; i++) {body} }}"
    )
}

fn plans(source: &str) -> Vec<Summary> {
    let program = scoplab_frontend::compile_text(source).program;
    let target = Target { machine: Machine::X86(Avx2), float_mode: FloatMode::Strict };
    let plan = |deed| if let Deed::Vectorized(summary) = deed { Some(summary) } else { None };
    remarks(&program, &target, Effort::FULL).iter().filter_map(|it| plan(it.deed)).collect()
}

/// The mnemonics in the loops that have lanes and are no remainders.
fn hot_mnemonics(source: &str, cpu: Cpu) -> Vec<String> {
    let Listing { lines, loops, .. } = listing(source, cpu, FloatMode::Strict, Syntax::Att);
    let hot = loops.iter().filter(|it| it.lanes.is_some() && !it.remainder && !it.cold);
    let bodies = hot.flat_map(|heading| {
        let depth = lines[heading.line].loop_depth;
        lines[heading.line + 1..].iter().take_while(move |line| line.loop_depth > depth)
    });
    let instructions = bodies.filter(|line| line.explanation.is_some());
    instructions.filter_map(|line| line.text.split_whitespace().next()).map(String::from).collect()
}

/// A name after `!` must be missing.
#[track_caller]
fn assert_uses(source: &str, cpu: Cpu, expected: &str) {
    let mnemonics = hot_mnemonics(source, cpu);
    let holds = |word: &str| match word.strip_prefix('!') {
        Some(name) => !mnemonics.iter().any(|it| it == name),
        None => mnemonics.iter().any(|it| it == word),
    };
    let is_right = !mnemonics.is_empty() && expected.split(' ').all(holds);
    assert!(is_right, "{cpu:?}: {expected} in {}\n{source}", mnemonics.join(" "));
}

#[track_caller]
fn assert_planned(source: &str, feature: Trait, expected: &str) {
    let plans = plans(source);
    assert!(plans.iter().any(|it| it.has(feature)), "{feature:?} in {plans:?}\n{source}");
    assert_uses(source, Avx2, expected);
}

const BYTES: &str = "uint8_t *restrict a, uint8_t *restrict b, uint8_t *restrict c";
const INTS: &str = "int *restrict a, int *restrict b, int *restrict c";

#[test]
fn narrow_integers_get_narrow_lanes() {
    assert_uses(&each(BYTES, "c[i] = a[i] + b[i];"), Avx2, "vpaddb !vpaddd");
    assert_uses(&each(BYTES, "c[i] = (3 * a[i] + 5 * b[i]) >> 3;"), Avx2, "vpmullw !vpmulld");
}

#[test]
fn idioms_on_narrow_lanes_are_one_instruction() {
    let high = each("int16_t *a, int16_t *b", "a[i] = a[i] * b[i] >> 16;");
    for (source, mnemonic) in [
        (short!("narrow-add-saturated"), "paddusb"),
        (short!("narrow-average"), "pavgb"),
        (short!("narrow-distance-sum"), "psadbw"),
        (short!("narrow-dot-shorts"), "pmaddwd"),
        (short!("narrow-pack"), "packuswb"),
        (&high, "pmulhw"),
    ] {
        assert_uses(source, Sse2, mnemonic);
        assert_uses(source, Avx2, &format!("v{mnemonic}"));
        assert_uses(source, Avx512, &format!("v{mnemonic}"));
    }
    assert_uses(short!("narrow-multiply-high"), Avx2, "vpmulhrsw");
}

#[test]
fn wasm_has_the_idioms_too() {
    for (source, name, opcode) in [
        (short!("narrow-add-saturated"), "i8x16.add_sat_u", &[0xFD, 0x70][..]),
        (short!("narrow-average"), "i8x16.avgr_u", &[0xFD, 0x7B]),
        (short!("narrow-pack"), "i8x16.narrow_i16x8_u", &[0xFD, 0x66]),
        (short!("narrow-dot-shorts"), "i32x4.dot_i16x8_s", &[0xFD, 0xBA, 0x01]),
    ] {
        let program = scoplab_frontend::compile_text(source).program;
        let target = Target { machine: Machine::Wasm, float_mode: FloatMode::Strict };
        let bytes = wasm::emit(&program, &compile(&program, &target)).unwrap().bytes;
        assert!(bytes.windows(opcode.len()).any(|code| code == opcode), "{name}");
    }
}

#[test]
fn channels_of_bytes_are_shuffled() {
    assert_uses(short!("channels-merge-three"), Avx2, "vpshufb !vpextrb");
    assert_uses(short!("channels-brightest"), Avx2, "vpshufb vpmaxub !vpinsrb");
}

#[test]
fn a_sum_under_a_condition_adds_zero_in_idle_lanes() {
    assert_planned(short!("reduce-sum-if"), Trait::Reduction, "vpcmpgtd vpaddd");
    assert_uses(short!("reduce-sum-if"), Sse2, "pcmpgtd paddd");
}

#[test]
fn each_lane_keeps_its_best_or_last_match() {
    assert_planned(short!("reduce-place-of-min"), Trait::Selection, "vpcmpgtd vpminsd");
    let marking = carrying("int s = -1", "float *a", "{ if (a[i] < 0) s = i; a[i] += 1; }");
    assert_planned(&marking, Trait::Selection, "vcmpltps");
    assert_planned(short!("reduce-float-min"), Trait::Selection, "vminps");
}

#[test]
fn a_loop_that_only_keeps_its_last_match_searches_from_the_end() {
    assert_planned(short!("reduce-last-index"), Trait::Reversed, "vcmpltps !vblendvps");
    let first_rise = carrying("int s = -1", "int *a", "if (a[i] > s) s = i;");
    assert!(plans(&first_rise).iter().all(|plan| !plan.has(Trait::Reversed)));
}

#[test]
fn a_floating_point_sum_keeps_its_order() {
    assert_eq!(plans(short!("serial-float-sum")), []);
}

#[test]
fn jumps_become_masks_and_selections() {
    assert_planned(short!("branch-goto"), Trait::Masks, "vmulpd vmaskmovpd");
    assert_uses(short!("branch-goto"), Avx512, "vmulpd !vmaskmovpd");
    assert_uses(short!("branch-switch"), Avx2, "vpcmpeqd vaddps vsubps vmulps");
}

#[test]
fn fixed_conditions_leave_the_loop() {
    assert_planned(short!("branch-invariant"), Trait::Versions, "vaddps !vmaskmovps !vblendvps");
}

#[test]
fn a_search_compares_whole_vectors() {
    assert_planned(short!("exit-find"), Trait::Search, "vpcmpeqd");
    assert_planned(short!("exit-delimiter"), Trait::Search, "vpcmpeqb");
    assert_uses(short!("exit-delimiter"), Sse2, "pcmpeqb pmovmskb");
}

#[test]
fn an_inner_loop_repeats_until_the_last_lane_is_done() {
    assert_planned(short!("lanes-escape"), Trait::InnerLoops, "vmulps !vmulss");
}

#[test]
fn only_a_load_under_a_condition_is_one_gather() {
    let parameters = "int *restrict at, float *restrict x, float *restrict y";
    let guarded = each(parameters, "y[i] = at[i] >= 0 ? x[at[i]] : 0;");
    assert_planned(&guarded, Trait::Gathers, "vgatherdps");
    assert_planned(short!("index-gather"), Trait::Gathers, "vmulps !vgatherdps");
}

#[test]
fn a_periodic_subscript_is_no_gather() {
    assert_uses(short!("index-period-mask"), Avx2, "vpxor !vpinsrb");
    assert_planned(short!("index-ring"), Trait::Restarts, "vaddps !vinsertps");
}

#[test]
fn a_stride_that_is_known_at_run_time_has_a_version_for_one() {
    assert_planned(short!("stride-unit"), Trait::Versions, "vmulpd vmovupd");
}

#[test]
fn a_distance_is_checked_at_run_time() {
    assert_planned(short!("stride-overlap-far"), Trait::OverlapCheck, "vpaddb");
    assert_planned(short!("stride-echo"), Trait::OverlapCheck, "vmulps vaddps");
    assert!(!plans(&each(BYTES, "c[i] = a[i] + 1;"))[0].has(Trait::OverlapCheck));
}

#[test]
fn the_value_of_the_iteration_before_comes_from_the_next_lane() {
    assert_planned(short!("carried-previous"), Trait::Recurrence, "vpsubw vpalignr");
    assert_eq!(plans(&each(INTS, "a[i + 1] = a[i] * b[i];")), []);
}

#[test]
fn variables_that_wrap_around_are_peeled_or_restarted() {
    assert_planned(short!("carried-wrapped-index"), Trait::Peeled, "vmulps !vinsertps");
    assert_planned(short!("carried-wrapped-counter"), Trait::Restarts, "vmulps !vinsertps");
}

#[test]
fn a_cycle_is_broken_by_order_or_by_peeling() {
    assert_uses(short!("cycle-reorder"), Avx2, "vmulps vaddps !vmulss");
    assert_uses(short!("cycle-peel-first"), Avx2, "vaddps !vaddss");
}

#[test]
fn like_statements_share_their_vectors() {
    assert_planned(short!("group-unrolled"), Trait::Packs, "vmulps !vshufps !vpermps");
    assert_planned(short!("group-complex-product"), Trait::Packs, "vmulps !vpermps");
}

#[test]
fn no_vector_loop_divides_lane_by_lane() {
    assert_uses(&each(INTS, "c[i] = a[i] / b[i];"), Avx2, "vdivpd !idivl");
    assert_uses(short!("plain-divide"), Avx2, "vpmuldq !idivl");
    assert_eq!(plans(&each("long *restrict a, long *restrict b", "a[i] /= b[i];")), []);
}

#[test]
fn a_pointer_variable_keeps_what_is_known_of_its_one_array() {
    let has_check = |before: &str| {
        let source = format!(
            "void move(int **); void f(int n, int k, int *restrict a, int *restrict b, int *c) {{
               int *to = a + k, *from = b; {before}
               for (int i = 0; i < n; i++) *to++ = from[i] + 1; }}"
        );
        plans(&source)[0].has(Trait::OverlapCheck)
    };
    assert!(!has_check(""));
    assert!(!has_check("if (k) from += n; to = k > 3 ? to : a;"));
    assert!(has_check("if (k) from = a;"));
    assert!(has_check("int *other = to; if (k) to = from, from = other;"));
    assert!(has_check("move(&from);"));
}

#[test]
fn neighboring_locations_are_gathered_in_one_load() {
    let parameters = "int *restrict k, float *restrict t, float *restrict y";
    assert_uses(&each(parameters, "y[i] = t[k[i] + 1] - t[k[i]];"), Avx2, "vmovhps !vinsertps");
}

#[test]
fn half_of_an_even_induction_is_consecutive() {
    let source = "void f(int n, float *restrict a, float *restrict b) {
        for (int i = 0; i < n; i += 2) a[i / 2] = b[i / 2] + 1; }";
    assert_uses(source, Avx2, "vaddps !vinsertps !vextractps !vmovss");
}

#[test]
fn a_step_on_both_sides_of_a_branch_is_an_induction() {
    let body = "if (b[i] > 0) { j++; a[j] = b[i]; } else { j++; a[j] = c[i]; }";
    let parameters = "int j, float *restrict a, float *restrict b, float *restrict c";
    assert_uses(&each(parameters, body), Avx2, "vblendvps !vextractps");
}

#[test]
fn what_both_sides_load_needs_no_mask() {
    let body = "if (a[i] > 0) a[i] = a[i] * b[i] + 1; else a[i] = b[i] / 3;";
    assert_uses(&each("float *restrict a, float *restrict b", body), Avx2, "vdivps !vmaskmovps");
}

#[test]
fn a_small_invariant_gets_a_version_in_narrow_lanes() {
    let source = "int f(int n, int zero, signed char *x, signed char *w) {
        int s = 0; for (int i = 0; i < n; i++) s += (x[i] + zero) * w[i]; return s; }";
    assert_planned(source, Trait::SmallValues, "vpmaddwd vpmulld");
}

#[test]
fn a_clip_by_bit_tricks_is_a_saturating_pack() {
    for clip in ["v & ~255 ? -v >> 31 : v", "v & ~255 ? ~v >> 31 & 255 : v"] {
        let body = format!("{{ int v = 3 * b[i] - c[i]; a[i] = {clip}; }}");
        assert_uses(&each(BYTES, &body), Avx2, "vpackuswb !vpblendvb !vblendvps");
    }
}

#[test]
fn a_weak_comparison_costs_no_inversion() {
    assert_uses(short!("reduce-sum-if"), Avx2, "vpandn !vpxor");
    assert_uses(&each("int *a, int *b", "if (a[i] >= 0) b[i] = 1;"), Avx2, "vpcmpgtd !vpxor");
}

#[test]
fn a_sum_of_negative_parts_subtracts_minima() {
    assert_uses(short!("reduce-two-sums"), Avx2, "vpminsd vpsubd !vpcmpgtd");
}

#[test]
fn a_multiple_of_the_induction_variable_is_carried() {
    let source = each("int *a, int step", "a[i] = i * step >> 3;");
    assert_uses(&source, Avx2, "vpsrad !vpmulld");
}

#[test]
fn channels_are_loaded_once_though_a_store_lies_between_them() {
    let mnemonics = hot_mnemonics(short!("channels-split-pairs"), Avx2);
    let count = |name: &str| mnemonics.iter().filter(|it| *it == name).count();
    assert_eq!(count("vpshufb"), count("vunpcklpd") + count("vunpckhpd"), "{mnemonics:?}");
}

#[test]
fn a_blend_of_bytes_fits_sixteen_bits() {
    let body = "d[i] = (s[i] * a[i] + d[i] * (255 - a[i])) / 255;";
    assert_uses(
        &each("uint8_t *s, uint8_t *a, uint8_t *restrict d", body),
        Avx2,
        "vpmulhuw !vpmuludq",
    );
}

#[test]
fn conditions_stay_in_mask_registers() {
    let both = each(INTS, "if (a[i] > 0 || b[i] < 7) c[i] = a[i] * b[i] * a[i] * b[i];");
    let mnemonics = hot_mnemonics(&both, Avx512);
    assert!(mnemonics.iter().any(|it| it.starts_with("kor")), "{mnemonics:?}");
    assert_uses(&both, Avx512, "vpmulld !vpmovm2d !vpmovd2m");
}

#[test]
fn a_subscript_that_steps_under_a_condition_compresses_or_expands() {
    assert_uses(short!("carried-compress"), Avx512, "vcompressps popcntq !vpextrd");
    assert_uses(short!("carried-expand"), Avx512, "vexpandps");
    assert_uses(short!("carried-compress"), Avx2, "vpermps !vpextrd");
}

#[test]
fn a_running_sum_of_integers_is_a_scan() {
    assert_uses(short!("serial-prefix"), Avx2, "vpaddd !vpextrd !vpinsrd");
}

#[test]
fn channels_come_from_two_vectors_at_once() {
    assert_uses(short!("group-xyz-cross"), Avx512, "vpermt2ps");
}

#[test]
fn a_loop_that_only_streams_keeps_to_half_vectors() {
    let uses_zmm = |source: &str| {
        let Listing { lines, .. } = listing(source, Avx512, FloatMode::Strict, Syntax::Att);
        lines.iter().any(|line| line.text.contains("%zmm"))
    };
    assert!(!uses_zmm(&each(INTS, "c[i] = a[i] + 1;")));
    assert!(uses_zmm(short!("plain-polynomial")));
}

#[test]
fn a_call_under_a_condition_ends_the_lanes() {
    let body = "{ if (a[i] < 0) report(i); c[i] = a[i] * b[i]; }";
    let source = format!("void report(int);\n{}", each(INTS, body));
    assert_planned(&source, Trait::Calls, "vpmulld");
}

#[test]
fn a_constant_callback_is_inlined_into_the_lanes() {
    let source = "static int square(int x) { return x * x; }
        static void map(int n, int *a, int (*g)(int)) { for (int i = 0; i < n; i++) a[i] = g(a[i]); }
        void f(int n, int *a) { map(n, a, square); }";
    assert_uses(source, Avx2, "vpmulld !call");
}

#[test]
fn shorts_are_divided_and_averaged_in_their_own_lanes() {
    let shorts = "int16_t *restrict a, int16_t *restrict b";
    assert_uses(&each(shorts, "a[i] = b[i] / 10;"), Avx2, "vpmulhw !vpmuldq !vpmovsxwd");
    assert_uses(&each(shorts, "a[i] = (a[i] + b[i]) >> 1;"), Avx2, "vpsraw !vpaddd");
}

#[test]
fn lanes_rotate_and_count_their_zeros() {
    let words = "uint32_t *restrict a";
    assert_uses(&each(words, "a[i] = a[i] << 7 | a[i] >> 25;"), Avx512, "vprold");
    assert_uses(&each(words, "a[i] = __builtin_clz(a[i]);"), Avx2, "vcvtdq2ps !lzcntl");
}

#[test]
fn the_halves_of_a_butterfly_need_no_check() {
    let source = each("float *a", "{ float t = a[i + n]; a[i + n] = a[i] - t; a[i] += t; }");
    assert!(!plans(&source)[0].has(Trait::OverlapCheck));
}

#[test]
fn small_tables_stay_in_registers() {
    let lookup = |ty: &str, entries: u32| {
        let parameters = format!("const uint8_t *restrict in, {ty} *restrict out");
        let source = each(&parameters, &format!("out[i] = table[in[i] % {entries}];"));
        format!("{ty} table[{entries}] = {{1}};\n{source}")
    };
    assert_uses(&lookup("char", 64), Avx2, "vpshufb !vpinsrb");
    assert_uses(&lookup("float", 16), Avx2, "vpermps !vinsertps");
    assert_uses(&lookup("short", 64), Avx512, "vpermt2w !vpinsrw");
    assert_uses(&lookup("char", 256), Avx512Icl, "vpermt2b !vpinsrb");
}

#[test]
fn ice_lake_counts_bits_multiplies_bytes_and_compresses_them() {
    let total = |parameters: &str, term: &str| {
        each(&format!("int *restrict sum, {parameters}"), &format!("*sum += {term};"))
    };
    assert_uses(&total("uint64_t *a", "__builtin_popcountll(a[i])"), Avx512Icl, "vpopcntq");
    assert_uses(&total("uint8_t *a, int8_t *b", "a[i] * b[i]"), Avx512Icl, "vpdpbusd !vpmaddwd");
    assert_uses(&each(BYTES, "if (b[i] > 32) *a++ = b[i];"), Avx512Icl, "vpcompressb");
}

#[test]
fn much_work_under_a_condition_is_skipped_where_no_lane_needs_it() {
    let floats = "float *restrict a, float *restrict b";
    assert_uses(&each(floats, "if (b[i] > 1) a[i] /= b[i];"), Avx512, "je vdivps");
    assert_uses(&each(floats, "if (b[i] > 1) a[i] = b[i];"), Avx512, "vcmpgtps !je");
}

#[test]
fn like_statements_are_matched_by_the_offsets_of_their_operands() {
    let statements =
        (0..4).map(|it| format!("a[4 * i + {it}] = a[4 * i + {it} + 1] * a[4 * i + {it}];"));
    let source = each("float *a", &format!("{{ {} }}", String::from_iter(statements)));
    assert_uses(&source, Avx2, "vmulps !vunpcklps !vshufps");
}

#[test]
fn a_stencil_is_loaded_in_whole_lines() {
    let rows = "int w, const double *restrict u, double *restrict v";
    let source = each(rows, "v[i] = (u[i - w] + u[i - 1] + u[i + 1] + u[i + w]) * 0.25;");
    assert_uses(&source, Avx512, "vpermt2ps valignd");
}

#[test]
fn a_stencil_in_place_loads_whole_lines() {
    let source = each("double *v", "v[i] = 0.25 * v[i] + 0.75 * v[i + 1];");
    assert_uses(&source, Avx512Icl, "vpermt2ps");
}

#[test]
fn the_stride_between_the_rows_of_a_block_is_not_taken_for_one() {
    let source = "int f(int w, unsigned char *a, unsigned char *b) { int sum = 0;
        for (int y = 0; y < 16; y++) for (int x = 0; x < 16; x++) sum += __builtin_abs(a[y * w + x] - b[y * w + x]);
        return sum; }";
    let lines = listing(source, Avx2, FloatMode::Strict, Syntax::Att).lines;
    let count = |word| lines.iter().filter(|line| line.text.contains(word)).count();
    assert_eq!((count("vpsadbw"), count("# loop")), (16, 0));
}

#[test]
fn a_count_behind_a_pointer_gets_lanes() {
    let source = each("const float *a, int *count", "if (a[i] > 0) ++*count;");
    assert_uses(&source, Avx2, "vpsubd");
}

#[test]
fn a_loop_that_may_run_twice_ends_with_an_overlapping_vector() {
    let source =
        "void f(char *restrict a, char *b) { for (int i = 0; i < 61; i++) a[i] = b[i] ^ 7; }";
    let lines = listing(source, Avx2, FloatMode::Strict, Syntax::Att).lines;
    let count = |word| lines.iter().filter(|line| line.text.contains(word)).count();
    assert_eq!((count("29(%rdi)"), count("movb"), count("# loop")), (1, 0, 0));
}

#[test]
fn avx_512_compares_without_a_sign_and_joins_bitwise_operations() {
    let words = "unsigned *restrict a, unsigned *b, unsigned *c";
    let below = each(words, "a[i] = b[i] < c[i] ? 7 : b[i];");
    assert_uses(&below, Avx512, "vpcmpltud !vpxord");
    let choice = each(words, "a[i] = (a[i] & b[i]) | (~a[i] & c[i]);");
    assert_uses(&choice, Avx512, "vpternlogd !vpandd !vpord");
}

#[test]
fn channels_of_bytes_are_permuted_whole_where_a_machine_can() {
    assert_uses(short!("channels-brightest"), Zen4, "vpermt2b !vpshufb");
    assert_uses(short!("channels-merge-three"), Avx512Icl, "vpermt2b !vpshufb");
    assert_uses(short!("channels-brightest"), Avx512, "vpshufb !vpermt2b");
}

#[test]
fn zen_4_streams_in_whole_vectors() {
    let has_whole = |cpu| {
        let source = each("float *restrict a, float *b", "a[i] = b[i] + 1;");
        listing(&source, cpu, FloatMode::Strict, Syntax::Att).to_string().contains("zmm")
    };
    assert_eq!([Avx512Icl, Zen4].map(has_whole), [false, true]);
}

#[test]
fn pixels_that_lie_apart_are_loaded_whole() {
    let channels = "for (int c = 0; c < 4; c++) a[4 * i + c] = b[4 * at[i] + c] + 1;";
    let source = each("uint8_t *restrict a, uint8_t *b, int *at", channels);
    assert_uses(&source, Avx2, "vpinsrd vpaddb !vpinsrb");
}

#[test]
fn a_loop_that_halves_a_mask_is_unrolled_inside_the_lanes() {
    let source =
        each(BYTES, "for (int mask = 128; mask; mask >>= 1) *a++ = b[i] & mask ? 49 : 48;");
    assert_uses(&source, Avx2, "vpcmpeqb !vpextrb");
}

#[test]
fn lanes_only_for_an_empty_inner_loop_are_not_reported() {
    let inner = "for (int j = 0; j < m; j++) c = c * 3 + v[c];";
    let source =
        each("char *a, int *v, int m", &format!("{{ unsigned c = i; {inner} a[i] = c; }}"));
    assert!(plans(&source).is_empty());
}

#[test]
fn a_flat_loop_divides_once_for_each_row() {
    let source = each("float *restrict a, float *b, int w", "a[i] = b[i / w] * b[i % w];");
    assert_uses(&source, Avx2, "vmulps !vdivpd !idivl !vinsertps");
}

#[test]
fn a_stride_in_bytes_gets_a_version_for_adjacent_elements() {
    let source = each("char *restrict a, long step", "*(float *)(a + i * step) += 1;");
    assert_uses(&source, Avx2, "vaddps !vinsertps");
}

#[test]
fn a_field_under_a_condition_is_masked_in_whole_vectors() {
    let source = each("float (*restrict a)[3], int *b", "if (b[i]) a[i][1] *= 3;");
    assert_uses(&source, Avx512, "vpermt2ps !vmovss !vgatherdps");
}

/// A function that returns what its loop leaves in `s`.
fn carrying(declaration: &str, parameters: &str, body: &str) -> String {
    let ty = declaration.split(" s =").next().unwrap();
    format!(
        "{ty} f(int n, {parameters}) {{ {declaration}; for (int i = 0; i < n; i++) {body} return s; }}"
    )
}

#[test]
fn linear_recurrences_and_running_minima_are_scans() {
    let hash = carrying("unsigned s = 5381", "char *text", "s = (s << 5) + s + text[i];");
    assert_uses(&hash, Avx2, "vpmulld !vpextrd");
    let random = carrying("unsigned s = 1", "unsigned *a", "a[i] = s = s * 1664525 + 1013904223;");
    assert_uses(&random, Avx2, "vpmulld !vpinsrd");
    let least = carrying("int s = 99", "int *a", "{ if (a[i] < s) s = a[i]; a[i] -= s; }");
    assert_uses(&least, Avx2, "vpminsd !vpinsrd");
}

#[test]
fn a_sum_is_reordered_only_if_its_terms_are_small_whole_numbers() {
    let is_reordered = |ty: &str, element: &str, term: &str| {
        let source =
            carrying(&format!("{ty} s = 0"), &format!("{element} *a"), &format!("s += {term};"));
        plans(&source).iter().any(|plan| plan.has(Trait::WholeSum))
    };
    assert!(is_reordered("double", "short", "(double)a[i] * a[i]"));
    assert!(is_reordered("float", "unsigned char", "a[i]"));
    assert!(!is_reordered("float", "int", "a[i]"));
    assert!(!is_reordered("double", "short", "a[i] * 0.1"));
    assert!(!is_reordered("double", "double", "a[i]"));
}

#[test]
fn a_sign_that_alternates_is_no_recurrence() {
    let source = carrying("float s = 1", "float *a", "{ a[i] *= s; s = -s; }");
    assert!(matches!(plans(&source)[..], [plan] if !plan.has(Trait::Serial)));
}

#[test]
fn a_flag_that_ends_a_loop_makes_it_a_search() {
    let tests = ["!found && i < n", "i < n && !found"];
    for test in tests {
        let source = format!(
            "int f(int n, int *a, int key) {{ int i = 0, found = 0;
               while ({test}) if (a[i] == key) found = 1; else i++;
               return i; }}"
        );
        assert!(matches!(plans(&source)[..], [plan] if plan.has(Trait::Search)), "{test}");
    }
}

#[test]
fn runs_and_rows_of_dynamic_programs_are_scans() {
    let run = carrying("int s = 0", "int *a", "a[i] = s = a[i] ? s + 1 : 0;");
    assert_uses(&run, Avx512, "vpaddd !vpextrd !vpinsrd");
    let row = carrying("int s = 0", "int *a", "a[i] = s = s + 1 < a[i] ? s + 1 : a[i];");
    assert_uses(&row, Avx512, "vpminsd !vpextrd !vpinsrd");
}

#[test]
fn the_median_of_three_needs_no_selection() {
    let median = "{ int x = a[i], y = b[i], z = c[i];
        c[i] = x > y ? (y > z ? y : x > z ? z : x) : (x > z ? x : y > z ? z : y); }";
    assert_uses(&each(INTS, median), Avx2, "vpminsd vpmaxsd !vpcmpgtd");
}

#[test]
fn a_step_that_a_fixed_condition_decides_is_constant_in_each_copy() {
    let source = each(&format!("{BYTES}, int alpha"), "{ *a++ = b[i]; if (alpha) *a++ = c[i]; }");
    assert_uses(&source, Avx2, "vpunpcklbw !vpextrb");
}

#[test]
fn a_gather_without_bounds_is_checked_as_it_runs() {
    let source = each("float *a, float *b, int *at", "a[i] = 1 / (b[at[i]] * b[at[i] + 1] + 2);");
    assert_planned(&source, Trait::Fences, "vdivps");
}

#[test]
fn masks_stay_in_their_registers() {
    let source = each(INTS, "if (a[i] & 8) c[i] = b[i];");
    assert_uses(&source, Avx512, "vptestmd !vpandd !vpcmpeqd");
}
