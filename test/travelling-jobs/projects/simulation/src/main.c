#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include "walk.h"

int main(int argc, char **argv) {
  int steps = argc > 1 ? atoi(argv[1]) : 1000;
  double squares = 0;
#pragma omp parallel for reduction(+ : squares)
  for (int seed = 0; seed < 1000; seed++) squares += pow(walk(seed, steps), 2);
  printf("%d steps: %.3f\n", steps, sqrt(squares / 1000));
}
