// Routing Arrow batches.

#include "support.h"

// The layouts that the Arrow C Data Interface fixes.
struct ArrowSchema {
    const char *format, *name, *metadata;
    int64_t flags, n_children;
    struct ArrowSchema **children, *dictionary;
    void (*release)(struct ArrowSchema *);
    void *private_data;
};

struct ArrowArray {
    int64_t length, null_count, offset, n_buffers, n_children;
    const void **buffers;
    struct ArrowArray **children, *dictionary;
    void (*release)(struct ArrowArray *);
    void *private_data;
};

// The caller keeps what it lends, so these are never called.
static void keep_schema(struct ArrowSchema *schema) { CHECK(!schema); }
static void keep_array(struct ArrowArray *array) { CHECK(!array); }

#define COLUMN(type, title) &(struct ArrowSchema){.format = type, .name = title, .release = keep_schema}
#define VALUES(nulls, count, ...) \
    &(struct ArrowArray){5, nulls, 0, count, 0, (const void *[]){__VA_ARGS__}, .release = keep_array}

int main(void) {
    // The batch leaves out the first row, the fourth number is null, and the numbers are misaligned.
    _Alignas(8) char numbers[1 + 5 * 8];
    memcpy(numbers + 1, (int64_t[]){1, 2, 0, 1, 50}, 5 * 8);
    uint8_t present = 0x17;
    int32_t offsets[] = {0, 2, 4, 6, 8, 10};
    char states[] = "CANYCANYNY";

    struct ArrowSchema *fields[] = {COLUMN("u", "unread"), COLUMN("l", "n"), COLUMN("u", "state")};
    struct ArrowArray *columns[] = {
        VALUES(0, 3, NULL, NULL, NULL),
        VALUES(1, 2, &present, numbers + 1),
        VALUES(0, 3, NULL, offsets, states),
    };
    struct ArrowSchema schema = {"+s", "", NULL, 0, 3, fields, .release = keep_schema};
    struct ArrowArray batch = {4, 0, 1, 1, 3, (const void *[]){NULL}, columns, .release = keep_array};

    RowshuntBuilder *builder = builder_of(NULL, "reverse(State) = 'AC'");
    OK(rowshunt_builder_stream(builder, "small", "10 / n > 1", &error));
    OK(rowshunt_builder_arrow_schema(builder, &schema, &error));
    REFUSED(rowshunt_builder_arrow_schema(builder, fields[1], &error), INVALID_ARGUMENT, "struct");
    RowshuntVm *vm = into_vm(builder);

    RowshuntBatchOutcome outcome;
    OK(rowshunt_route_batch(vm, &batch, &schema, &outcome, &error));
    uint8_t expected[] = {0x2, 0x1, 0xc, 0x2};
    for (int at = 0; at < 4; at++)
        CHECK(outcome.bitmaps[at][0] == expected[at]);
    CHECK(outcome.failure_count == 1 && outcome.failures->row == 1 && outcome.failures->stream == 1);
    CHECK(!strcmp(outcome.failures->code, "DIVIDE_BY_ZERO"));

    REFUSED(rowshunt_route_batch(vm, NULL, &schema, &outcome, &error), NULL_POINTER, "`batch`");
    REFUSED(rowshunt_route_batch(vm, &batch, NULL, &outcome, &error), NULL_POINTER, "`schema`");
#define REFUSED_BATCH(...) REFUSED(rowshunt_route_batch(vm, &batch, &schema, &outcome, &error), __VA_ARGS__)
    states[2] = '\xff';
    OK(rowshunt_route_batch(vm, &batch, &schema, &outcome, &error));
    CHECK(outcome.bitmaps[0][0] == 0x2 && outcome.bitmaps[3][0] == 0x3);
    CHECK(outcome.failures->row == 0 && !strcmp(outcome.failures->code, "INVALID_UTF8_STRING"));
    offsets[2] = 7;
    REFUSED_BATCH(INVALID_ARGUMENT, "column `state`");
    fields[2]->name = "other";
    REFUSED_BATCH(INVALID_ARGUMENT, "no column `state`");
    batch.length = 5;
    REFUSED_BATCH(INVALID_ARGUMENT, "shorter");
    batch.n_children = 2;
    REFUSED_BATCH(INVALID_ARGUMENT, "number of columns");
    batch.release = NULL;
    REFUSED_BATCH(INVALID_ARGUMENT, "released");
    rowshunt_vm_free(vm);
}
