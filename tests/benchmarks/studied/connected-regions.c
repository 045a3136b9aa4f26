// Labels the connected regions of a thresholded picture in two passes, and measures their areas.
// sizes: width=512 height=384
// arguments: bytes(width * height, 256), width, height, 48, zeros(width * height), zeros(width * height / 2 + 2), zeros(width * height / 2 + 2)
#include <stdint.h>

static int find_root(const int *parent, int label) {
  while (parent[label] != label) label = parent[label];
  return label;
}

static int unite(int *parent, int a, int b) {
  int first = find_root(parent, a), second = find_root(parent, b);
  int root = first < second ? first : second;
  parent[first] = root;
  parent[second] = root;
  parent[a] = root;
  parent[b] = root;
  return root;
}

void kernel(const uint8_t *picture, int width, int height, int threshold, int *labels, int *parent, int *area) {
  int next = 1, regions = 0;
  parent[0] = 0;
  for (int y = 0; y < height; y++) {
    int *row = labels + y * width;
    for (int x = 0; x < width; x++) {
      int above = y ? row[x - width] : 0, left = x ? row[x - 1] : 0;
      if (picture[y * width + x] < threshold) row[x] = 0;
      else if (above && left && above != left) row[x] = unite(parent, above, left);
      else if (above || left) row[x] = above ? above : left;
      else {
        parent[next] = next;
        row[x] = next++;
      }
    }
  }
  for (int i = 1; i < next; i++) parent[i] = parent[i] == i ? ++regions : parent[parent[i]];
  for (int i = 0; i < width * height; i++) {
    labels[i] = parent[labels[i]];
    area[labels[i]]++;
  }
}
