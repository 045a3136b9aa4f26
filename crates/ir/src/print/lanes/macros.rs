//! The macros that loops in lanes use, of which a file gets those that it needs.

use super::super::Listing;

/// Defined where the compiler has vector types. A narrower machine runs the same code in fewer
/// lanes, since gcc keeps a vector that is wider than a register in memory.
pub(super) const BYTES: &str = "SCOPLAB_VECTOR_BYTES";
pub(super) const VECTOR: &str = "SCOPLAB_VECTOR";
pub(super) const LANES: &str = "SCOPLAB_LANES";
pub(super) const SELECT: &str = "SCOPLAB_SELECT";
pub(super) const EXTREME: &str = "SCOPLAB_EXTREME";
pub(super) const REVERSED: &str = "SCOPLAB_REVERSED";
pub(in crate::print) const INDEPENDENT: &str = "SCOPLAB_INDEPENDENT";

const DEFINITIONS: [(&str, &str); 6] = [
    (
        VECTOR,
        "#define SCOPLAB_VECTOR(type, lanes) \\
  type __attribute__((__vector_size__(sizeof(type) * lanes), __aligned__(1), __may_alias__))",
    ),
    (
        LANES,
        r#"/* The vector that has `value` in each `lane`. */
#define SCOPLAB_LANES(type, lane, value) __extension__({ \
  type scoplab_v = {0}; \
  _Pragma("GCC unroll 64") \
  for (long lane = 0; lane < (long)(sizeof scoplab_v / sizeof scoplab_v[0]); lane++) \
    scoplab_v[lane] = value; \
  scoplab_v; })"#,
    ),
    (
        REVERSED,
        "#ifdef __clang__
#define SCOPLAB_REVERSED(type, a) __extension__({ \\
  type scoplab_a = a; \\
  SCOPLAB_LANES(type, scoplab_i, scoplab_a[(long)(sizeof scoplab_a / sizeof scoplab_a[0]) - 1 - scoplab_i]); })
#else
#define SCOPLAB_REVERSED(type, a) __extension__({ \\
  type scoplab_a = a; \\
  typedef __typeof__((scoplab_a < scoplab_a)[0]) scoplab_t __attribute__((__vector_size__(sizeof scoplab_a))); \\
  __builtin_shuffle(scoplab_a, SCOPLAB_LANES(scoplab_t, scoplab_i, ~scoplab_i)); })
#endif",
    ),
    (
        EXTREME,
        "/* The minimum in each lane where `order` is <, the maximum where it is >. */
#define SCOPLAB_EXTREME(type, a, order, b) __extension__({ \\
  type scoplab_a = a, scoplab_b = b; \\
  SCOPLAB_SELECT(type, scoplab_a order scoplab_b, scoplab_a, scoplab_b); })",
    ),
    (
        SELECT,
        "/* `test ? a : b` in each lane. */
#define SCOPLAB_SELECT(type, test, a, b) __extension__({ \\
  __typeof__(test) scoplab_m = test; \\
  (type)((scoplab_m & (__typeof__(scoplab_m))(a)) | (~scoplab_m & (__typeof__(scoplab_m))(b))); })",
    ),
    (
        INDEPENDENT,
        r#"/* The next loop may run in vector lanes. clang would warn wherever it then does not. */
#if !defined __GNUC__ || defined __clang__ || defined __SCOPLAB__
#define SCOPLAB_INDEPENDENT
#elif defined _OPENMP
#define SCOPLAB_INDEPENDENT _Pragma("omp simd")
#else
#define SCOPLAB_INDEPENDENT _Pragma("GCC ivdep")
#endif"#,
    ),
];

/// For `code` whose registers have at most `vector_bytes`.
pub(in crate::print) fn macros(code: &str, vector_bytes: u32) -> Listing {
    let mut listing = Listing::default();
    if code.contains(BYTES) {
        listing.push(None, "#if (__GNUC__ + 0 >= 9 || defined __clang__) && !defined __SCOPLAB__");
        let mut keyword = "if";
        for (bytes, feature) in [(64, "__AVX512F__"), (32, "__AVX2__")] {
            if bytes <= vector_bytes {
                listing
                    .push(None, &format!("#{keyword} defined {feature}\n#define {BYTES} {bytes}"));
                keyword = "elif";
            }
        }
        match keyword {
            "if" => listing.push(None, &format!("#define {BYTES} 16\n#endif")),
            _ => listing.push(None, &format!("#else\n#define {BYTES} 16\n#endif\n#endif")),
        }
    }
    for (name, definition) in DEFINITIONS {
        let is_used_by = |(user, text): &(&str, &str)| code.contains(user) && text.contains(name);
        if DEFINITIONS.iter().any(is_used_by) {
            listing.push(None, definition);
        }
    }
    listing
}
