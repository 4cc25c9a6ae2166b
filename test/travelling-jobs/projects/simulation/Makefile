CFLAGS = -O2 -fopenmp

build/walk: build/main.o build/walk.o
	$(CC) $(CFLAGS) -o $@ $^ -lm

build/%.o: src/%.c src/walk.h | build
	$(CC) $(CFLAGS) -c -o $@ $<

build:
	mkdir $@
