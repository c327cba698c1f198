// Routes three orders. docs/c.md says how to build it.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "rowshunt.h"

static char *error;

static void check(RowshuntStatus status) {
    if (status != ROWSHUNT_STATUS_OK) {
        fprintf(stderr, "%s\n", error);
        rowshunt_error_free(error);
        exit(1);
    }
}

static RowshuntValue text(const char *text) {
    return (RowshuntValue){.kind = ROWSHUNT_TEXT, .data.bytes = {text, strlen(text)}};
}

static RowshuntValue integer(int64_t integer) {
    return (RowshuntValue){.kind = ROWSHUNT_INTEGER, .data.integer = integer};
}

int main(void) {
    RowshuntBuilder *builder = rowshunt_builder_new();
    check(rowshunt_builder_schema(builder, "state string, total bigint, items int", &error));
    check(rowshunt_builder_stream(builder, "california", "state like 'CA'", &error));
    check(rowshunt_builder_stream(builder, "costly", "total / items > 20", &error));

    RowshuntRouter *router;
    RowshuntVm *vm;
    check(rowshunt_router_new(builder, &router, &error));
    check(rowshunt_vm_new(router, &vm, &error));

    RowshuntValue rows[3][3] = {
        {text("CA"), integer(50), integer(2)},
        {text("NY"), {.kind = ROWSHUNT_NULL}, integer(1)},
        {text("CA"), integer(10), integer(0)},
    };
    for (int row = 0; row < 3; row++) {
        RowshuntOutcome outcome;
        check(rowshunt_route(vm, rows[row], 3, &outcome, &error));
        for (size_t stream = 0; stream < rowshunt_router_stream_count(router); stream++)
            if (outcome.mask[stream / 64] >> (stream % 64) & 1)
                printf("%d: %s\n", row, rowshunt_router_stream(router, stream));
        if (outcome.is_default)
            printf("%d: default\n", row);
        for (size_t at = 0; at < outcome.failure_count; at++)
            printf("%d: failed, %s\n", row, outcome.failures[at].code);
    }

    rowshunt_vm_free(vm);
    rowshunt_router_free(router);
    rowshunt_builder_free(builder);
}
