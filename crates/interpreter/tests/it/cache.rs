//! The cache simulator on cases whose counts follow from arithmetic. A line holds 8 doubles.

use scoplab_frontend::program_of;
use scoplab_interpreter::cache::{BANDS, Caches, Level, Traffic, simulate};

/// Each level is its lines and its ways.
fn traffic_within(most_accesses: u64, levels: &[(u32, u32)], loops: &str) -> Traffic {
    let program = program_of(&format!(
        "#include <stdlib.h>
        double A[64][64], B[64][64];
        int main(void) {{ int i, j, t; double s = 0; {loops} }}"
    ));
    let levels = levels.iter().map(|&(lines, ways)| Level { bytes: 64 * lines, ways }).collect();
    let caches = Caches { line_bytes: 64, levels };
    caches.validate().unwrap();
    simulate(&program, None, &caches, most_accesses).unwrap()
}

fn traffic(levels: &[(u32, u32)], loops: &str) -> Traffic {
    traffic_within(1 << 20, levels, loops)
}

fn misses(levels: &[(u32, u32)], loops: &str) -> Vec<(String, Vec<u64>)> {
    traffic(levels, loops).arrays.into_iter().map(|array| (array.name, array.misses)).collect()
}

const BY_ROWS: &str = "for (i = 0; i < 64; i++) for (j = 0; j < 64; j++) A[i][j] += 1;";
const BY_COLUMNS: &str = "for (j = 0; j < 64; j++) for (i = 0; i < 64; i++) s += A[i][j];";

#[test]
fn a_row_walk_misses_once_a_line() {
    let found = traffic(&[(4, 4)], BY_ROWS);
    let array = &found.arrays[0];
    assert_eq!((array.reads, array.writes, &array.misses[..]), (4096, 4096, &[512][..]));
    assert_eq!((found.first_uses, &found.reuses[..], found.complete), (512, &[7680][..], true));
}

#[test]
fn a_column_walk_needs_a_line_for_every_row() {
    assert_eq!(misses(&[(64, 64)], BY_COLUMNS), [("A".into(), vec![512])]);
    assert_eq!(misses(&[(63, 63), (64, 64)], BY_COLUMNS), [("A".into(), vec![4096, 512])]);
    // The other 63 rows come between two uses of a line.
    assert_eq!(traffic(&[(4, 4)], BY_COLUMNS).reuses, [0, 0, 0, 0, 0, 0, 4096 - 512]);
}

#[test]
fn rows_of_a_power_of_two_conflict() {
    // Rows are 8 lines apart, so a column's 64 lines share 4 of the 32 sets, which hold 32.
    assert_eq!(misses(&[(256, 8)], BY_COLUMNS), [("A".into(), vec![4096])]);
    // B lies 512 lines after A, so with one way the two evict each other at every access.
    let copy = "for (j = 0; j < 64; j++) B[0][j] = A[0][j];";
    assert_eq!(misses(&[(16, 1)], copy), [("A".into(), vec![64]), ("B".into(), vec![64])]);
    assert_eq!(misses(&[(16, 2)], copy), [("A".into(), vec![8]), ("B".into(), vec![8])]);
}

#[test]
fn tiles_bring_a_transposition_down_to_first_uses() {
    let plain = "for (i = 0; i < 64; i++) for (j = 0; j < 64; j++) B[i][j] = A[j][i];";
    let tiled = "for (t = 0; t < 64; t += 8) for (i = 0; i < 64; i++)
        for (j = t; j < t + 8; j++) B[i][j] = A[j][i];";
    assert_eq!(misses(&[(16, 16)], plain), [("A".into(), vec![4096]), ("B".into(), vec![512])]);
    assert_eq!(misses(&[(16, 16)], tiled), [("A".into(), vec![512]), ("B".into(), vec![512])]);
}

#[test]
fn locals_keep_their_address_and_allocations_take_their_pointers_name() {
    let loops = "double *heap = malloc(640);
        for (i = 0; i < 80; i++) { double row[8]; row[0] = 1; heap[i] = 2; }";
    assert_eq!(misses(&[(4, 4)], loops), [("row".into(), vec![1]), ("heap".into(), vec![10])]);
}

#[test]
fn the_order_of_a_row_walk_is_a_diagonal() {
    let columns = traffic(&[(4, 4)], BY_ROWS).arrays.remove(0).order.columns;
    assert_eq!((columns.len(), columns[0][0], columns[255][BANDS - 1]), (256, 32, 32));
    assert_eq!(columns[128][BANDS / 2], 32);
}

#[test]
fn a_long_run_is_cut_short_and_bad_caches_are_refused() {
    let found = traffic_within(100, &[(4, 4)], "for (;;) s += A[0][0];");
    assert_eq!((found.arrays[0].reads, found.complete), (100, false));
    let caches = Caches { line_bytes: 64, levels: vec![Level { bytes: 1024, ways: 3 }] };
    assert_eq!(caches.validate().unwrap_err(), "L1 must hold a whole number of sets of 192 bytes");
}
