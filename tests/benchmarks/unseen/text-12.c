// Quality control of sequencing reads: trims bad tails and adapters, and gathers statistics for each cycle.
// sizes: reads=1500 cycles=150
// arguments: reads, cycles, bytes(reads * cycles, 4), bytes_in(reads * cycles, 40, 75), bytes(20, 4), 20, 20, zeros(4 * cycles), zeros(cycles), shorts(reads, 0, 0), bytes(reads, 1)
#include <stdint.h>
#include <string.h>

#define PHRED_OFFSET 33
#define MIN_OVERLAP 5
enum { BASE_A, BASE_C, BASE_G, BASE_T };

static int trim_quality(const uint8_t *quality, int length, int threshold) {
  int sum = 0, best = 0, keep = length;
  for (int i = length - 1; i >= 0; i--) {
    sum += threshold - (quality[i] - PHRED_OFFSET);
    if (sum < 0) break;
    if (sum > best) best = sum, keep = i;
  }
  return keep;
}

static int find_adapter(const uint8_t *bases, int length, const uint8_t *adapter, int adapter_length) {
  for (int start = 0; start + MIN_OVERLAP <= length; start++) {
    int overlap = length - start < adapter_length ? length - start : adapter_length, mismatches = 0;
    for (int i = 0; i < overlap; i++) mismatches += bases[start + i] != adapter[i];
    if (mismatches <= overlap / 8) return start;
  }
  return length;
}

void kernel(int reads, int cycles, const uint8_t *bases, const uint8_t *quality, const uint8_t *adapter,
            int adapter_length, int threshold, uint32_t *base_counts, uint32_t *quality_sums, uint16_t *kept,
            uint8_t *gc_percent) {
  memset(base_counts, 0, 4 * cycles * sizeof *base_counts);
  memset(quality_sums, 0, cycles * sizeof *quality_sums);
  for (int r = 0; r < reads; r++, bases += cycles, quality += cycles) {
    int length = find_adapter(bases, trim_quality(quality, cycles, threshold), adapter, adapter_length), gc = 0;
    for (int i = 0; i < length; i++) {
      base_counts[4 * i + bases[i]]++;
      quality_sums[i] += quality[i] - PHRED_OFFSET;
      gc += bases[i] == BASE_C || bases[i] == BASE_G;
    }
    kept[r] = (uint16_t)length;
    gc_percent[r] = length ? 100 * gc / length : 0;
  }
}
