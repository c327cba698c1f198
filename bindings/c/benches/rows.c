// Times rows from C, for benches/parts/languages.py. The arguments are a schema, a row's width and
// the conditions, and standard input has the cells. Prints nanoseconds a row and the sum of the masks.

#include <time.h>

#include "../tests/support.h"

enum { ROUNDS = 200, MOST_ROWS = 10000000 };

static RowshuntValue parse(const char *cell) {
    switch (*cell++) {
    case 't': return text(cell);
    case 'i': return integer(atoll(cell));
    case 'd': return whole(ROWSHUNT_DATE, atoll(cell));
    case 'r': return (RowshuntValue){.kind = ROWSHUNT_REAL, .data.real = atof(cell)};
    default: return (RowshuntValue){0};
    }
}

int main(int argc, char **argv) {
    RowshuntBuilder *builder = builder_of(argv[1], argv[3]);
    for (int at = 4; at < argc; at++)
        OK(rowshunt_builder_stream(builder, argv[at], argv[at], &error));
    RowshuntVm *vm = into_vm(builder);

    char *input = NULL;
    size_t capacity, count = 0, width = atoi(argv[2]);
    ssize_t length = getdelim(&input, &capacity, 0xff, stdin); // UTF-8 has no such byte.
    RowshuntValue *values = malloc(length * sizeof *values);
    for (char *cell = input; cell < input + length; cell += strlen(cell) + 1)
        values[count++] = parse(cell);

    double least = 1e18;
    uint64_t sum = 0;
    for (size_t round = 0; round < ROUNDS && round * (count / width) < MOST_ROWS; round++) {
        sum = 0;
        struct timespec start, end;
        clock_gettime(CLOCK_MONOTONIC, &start);
        for (size_t at = 0; at < count; at += width) {
            RowshuntOutcome outcome;
            CHECK(rowshunt_route(vm, values + at, width, &outcome, NULL) == ROWSHUNT_STATUS_OK);
            sum += outcome.mask[0] + outcome.failure_count;
        }
        clock_gettime(CLOCK_MONOTONIC, &end);
        double nanos = (end.tv_sec - start.tv_sec) * 1e9 + (end.tv_nsec - start.tv_nsec);
        least = nanos < least ? nanos : least;
    }
    printf("%f %llu\n", least / (count / width), (unsigned long long)sum);
}
