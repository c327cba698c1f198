// Checks and shorthands for the tests.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "rowshunt.h"

#define CHECK(condition) \
    ((condition) ? (void)0 : (printf("%s:%d: %s\n", __FILE__, __LINE__, #condition), exit(1)))

// The message of the last call that was given `&error`.
static _Thread_local char *error;

#define OK(call) CHECK(ended(call, ROWSHUNT_STATUS_OK, NULL))
#define REFUSED(call, status, message) CHECK(ended(call, ROWSHUNT_STATUS_##status, message))

static inline bool ended(RowshuntStatus status, RowshuntStatus expected, const char *message) {
    bool as_expected = status == expected && (!message || strstr(error, message));
    if (!as_expected && error)
        puts(error);
    rowshunt_error_free(error);
    error = NULL;
    return as_expected;
}

static inline RowshuntValue bytes(uint32_t kind, const char *data) {
    return (RowshuntValue){.kind = kind, .data.bytes = {data, strlen(data)}};
}

static inline RowshuntValue text(const char *data) { return bytes(ROWSHUNT_TEXT, data); }

static inline RowshuntValue whole(uint32_t kind, int64_t number) {
    return (RowshuntValue){.kind = kind, .data.integer = number};
}

static inline RowshuntValue integer(int64_t number) { return whole(ROWSHUNT_INTEGER, number); }

static inline RowshuntValue items(uint32_t kind, const RowshuntValue *values, size_t count) {
    return (RowshuntValue){.kind = kind, .data.items = {values, count}};
}

static inline RowshuntBuilder *builder_of(const char *schema, const char *condition) {
    RowshuntBuilder *builder = rowshunt_builder_new();
    if (schema)
        OK(rowshunt_builder_schema(builder, schema, &error));
    OK(rowshunt_builder_stream(builder, "first", condition, &error));
    return builder;
}

// Frees the builder and the router, which the VM must not need.
static inline RowshuntVm *into_vm(RowshuntBuilder *builder) {
    RowshuntRouter *router;
    RowshuntVm *vm;
    OK(rowshunt_router_new(builder, &router, &error));
    OK(rowshunt_vm_new(router, &vm, &error));
    rowshunt_builder_free(builder);
    rowshunt_router_free(router);
    return vm;
}

static inline RowshuntOutcome route(RowshuntVm *vm, RowshuntValue value) {
    RowshuntOutcome outcome;
    OK(rowshunt_route(vm, &value, 1, &outcome, &error));
    return outcome;
}
