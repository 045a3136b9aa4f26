//! The cycles of loops whose bounds are plain to see. The tests of counts and traffic start from C,
//! and so are among those of the command line.

use scoplab_cost::cycles::{Bound, Cycles, estimate};
use scoplab_target::Core;

fn on(core: Core, body: &str) -> Cycles {
    let text = format!("{body}; addq $1, %rcx; cmpq %rdx, %rcx; jl .L1");
    let cycles = estimate(&Vec::from_iter(text.split("; ")), core);
    assert_eq!(cycles.unknown, [""; 0]);
    cycles
}

/// To the nearest half, which hides the little that the other bounds add.
fn bound(body: &str) -> (f32, Bound) {
    let cycles = on(Core::Zen3, body);
    ((2.0 * cycles.per_iteration).round() / 2.0, cycles.bound)
}

#[test]
fn a_sum_waits_for_itself_and_not_for_its_terms() {
    let body = "vmovsd (%rdi,%rcx,8), %xmm1; vmulsd %xmm1, %xmm1, %xmm1; vaddsd %xmm1, %xmm0, %xmm0; vmovsd %xmm0, (%rsi)";
    assert_eq!(bound(body), (3.0, Bound::Chain));
    assert_eq!(on(Core::Zen3, body).chain_lines, [2]);
    assert_eq!(on(Core::Skylake, body).per_iteration, 4.0);
    assert_eq!(bound("mulsd %xmm1, %xmm0; addsd %xmm1, %xmm0"), (6.0, Bound::Chain));
}

#[test]
fn a_chain_may_span_iterations_and_pass_through_memory() {
    let swapped = "vmulsd %xmm3, %xmm0, %xmm2; vmovaps %xmm1, %xmm0; vmovaps %xmm2, %xmm1";
    assert_eq!(bound(swapped), (1.5, Bound::Chain));
    let at = |distance| {
        format!("vaddsd {distance}(%rdi,%rcx,8), %xmm1, %xmm0; vmovsd %xmm0, (%rdi,%rcx,8)")
    };
    assert_eq!(bound(&at(-8)), (12.0, Bound::Chain));
    assert!(on(Core::Zen3, &at(-8)).chain_passes_through_memory);
    assert_eq!(bound(&at(-24)), (4.0, Bound::Chain));
    assert_eq!(bound(&at(8)).0, 1.0);
}

#[test]
fn zeroing_a_register_breaks_its_chain() {
    assert_eq!(bound("vxorps %xmm0, %xmm0, %xmm0; vmulps %xmm1, %xmm0, %xmm0").0, 1.0);
    assert_eq!(bound("vxorps %xmm2, %xmm0, %xmm0; vmulps %xmm1, %xmm0, %xmm0").0, 4.0);
}

#[test]
fn the_busiest_ports_are_named() {
    let busiest = |body: &str| on(Core::Zen3, body).ports[0];
    assert_eq!(busiest("vdivpd %ymm1, %ymm2, %ymm0"), ("the divider", 4.5));
    let stores = "vmovups %ymm0, (%rdi); vmovups %ymm0, 32(%rdi); vmovups %ymm0, 64(%rdi)";
    assert_eq!(busiest(stores), ("the vector store port", 3.0));
    assert_eq!(bound(stores), (3.0, Bound::Port));
    let products = ["vmulps %zmm1, %zmm2, %zmm0"; 6].join("; ");
    assert_eq!(on(Core::Skylake, &products).ports[0], ("ports 0 and 5", 3.0));
}

#[test]
fn the_front_end_bounds_a_loop_of_moves() {
    assert_eq!(bound(&["movq %rax, %rbx"; 18].join("; ")), (4.0, Bound::FrontEnd));
}

#[test]
fn bounds_that_are_close_take_longer_than_either() {
    let products = "vmulps %ymm1, %ymm2, %ymm0; vmulps %ymm1, %ymm2, %ymm0";
    let loads = "vmovss (%rdi), %xmm3; vmovss (%rdi), %xmm3";
    let cycles = |body: &str| on(Core::Zen3, &[body; 4].join("; ")).per_iteration;
    assert!(cycles(&format!("{products}; {loads}")) > 1.05 * cycles(products).max(cycles(loads)));
}

#[test]
fn what_is_guessed_is_said() {
    let cycles =
        on(Core::Zen3, "testl %eax, %eax; je .L2; call f; jmp .L3; .L2:; imulq %rbx, %rbx; .L3:");
    assert!(cycles.has_branches && cycles.has_calls && !cycles.path.contains(&5));
    assert_eq!(estimate(&["frobnicate %rax", "jmp .L1"], Core::Zen3).unknown, ["frobnicate"]);
    assert_eq!(estimate(&[], Core::Zen3).per_iteration, 0.0);
}
