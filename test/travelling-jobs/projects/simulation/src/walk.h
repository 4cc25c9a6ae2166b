double walk(unsigned seed, int steps);
