#include "walk.h"

double walk(unsigned seed, int steps) {
  double position = 0;
  for (int step = 0; step < steps; step++) {
    seed = seed * 1103515245 + 12345;
    position += (seed >> 16 & 1) ? 1 : -1;
  }
  return position;
}
