// Building routers, and routing rows.

#include <pthread.h>

#include "support.h"

static bool echo(void *calls, const RowshuntValue *arguments, RowshuntValue *result) {
    ++*(int *)calls;
    *result = arguments[0];
    return true;
}

// Each kind is read from a row, given to a callback, and read back from it.
static void every_kind(void) {
    RowshuntValue pair[] = {text("k"), integer(2)};
    struct { const char *type, *literal; RowshuntValue value; } cases[] = {
        {"int", "NULL", {0}},
        {"boolean", "true", whole(ROWSHUNT_BOOLEAN, 2)},
        {"bigint", "-5", integer(-5)},
        {"double", "0.5", {.kind = ROWSHUNT_REAL, .data.real = 0.5}},
        {"decimal(30,2)", "-184467440737095516.15", {ROWSHUNT_DECIMAL, 2, {.decimal = {1, -1}}}},
        {"string", "'Zürich'", text("Zürich")},
        {"string", "''", {.kind = ROWSHUNT_TEXT}},
        {"binary", "X'ff'", bytes(ROWSHUNT_BINARY, "\xff")},
        {"date", "DATE '1969-12-31'", whole(ROWSHUNT_DATE, -1)},
        {"timestamp", "TIMESTAMP '1970-01-01 00:00:01'", whole(ROWSHUNT_TIMESTAMP, 1000000)},
        {"any", "TIMESTAMP_NTZ '1970-01-01'", whole(ROWSHUNT_LOCAL_TIMESTAMP, 0)},
        {"any", "INTERVAL 2 DAYS", {.kind = ROWSHUNT_INTERVAL, .data.interval = {0, 2, 0}}},
        {"array<int>", "array(2)", items(ROWSHUNT_ARRAY, pair + 1, 1)},
        {"struct<a:string,b:int>", "('k' AS a, 2 AS b)", items(ROWSHUNT_STRUCT, pair, 2)},
        {"map<string,int>", "2", items(ROWSHUNT_MAP, pair, 2)},
    };
    for (size_t at = 0; at < sizeof cases / sizeof *cases; at++) {
        char schema[64], condition[128];
        const char *key = cases[at].value.kind == ROWSHUNT_MAP ? ".k" : "";
        sprintf(schema, "x %s", cases[at].type);
        sprintf(condition, "echo(x)%s <=> %s", key, cases[at].literal);
        RowshuntBuilder *builder = builder_of(schema, condition);
        int calls = 0;
        RowshuntFunction function = {"echo", &cases[at].type, 1, cases[at].type, false, echo, &calls, NULL};
        OK(rowshunt_builder_function(builder, &function, &error));
        RowshuntVm *vm = into_vm(builder);
        CHECK(route(vm, cases[at].value).mask[0] == 1 && calls == 1);
        rowshunt_vm_free(vm);
    }
}

static bool misbehave(void *buffer, const RowshuntValue *arguments, RowshuntValue *result) {
    int64_t how = arguments[0].data.integer;
    strcpy(buffer, how == 1 ? "no luck" : how == 2 ? "\xff" : "fine");
    *result = how == 3 ? integer(1) : text(buffer);
    return how != 1;
}

// The context is allocated, so valgrind sees that it is freed, once and late enough.
static void a_callback_can_fail_its_row(void) {
    RowshuntBuilder *builder = builder_of("x int", "f(x) = 'fine'");
    const char *parameter = "int";
    RowshuntFunction function = {"f", &parameter, 1, "string", true, misbehave, malloc(8), free};
    OK(rowshunt_builder_function(builder, &function, &error));
    RowshuntVm *vm = into_vm(builder);
    const char *reasons[] = {"no luck", "not UTF-8", "does not fit string"};
    for (int how = 1; how <= 3; how++) {
        RowshuntOutcome outcome = route(vm, integer(how));
        CHECK(outcome.failure_count == 1 && !outcome.is_default && outcome.mask[0] == 0);
        CHECK(strstr(outcome.failures[0].message, reasons[how - 1]));
    }
    RowshuntOutcome outcome = route(vm, integer(0));
    CHECK(outcome.failure_count == 0 && outcome.mask[0] == 1);
    rowshunt_vm_free(vm);
}

static void settings_and_rules(void) {
    RowshuntBuilder *builder = builder_of(NULL, "1 / x IS NULL");
    const char *rules = "late: hour(now()) = ${HOUR} AND hour(now()) IN (${HOURS})\nlast: true";
    OK(rowshunt_builder_rules(builder, rules, NULL, &error));
    OK(rowshunt_builder_parameter(builder, "HOUR", "9", &error));
    OK(rowshunt_builder_list(builder, "HOURS", (const char *[]){"8", "9"}, 2, &error));
    OK(rowshunt_builder_set(builder, "legacy", "true", &error));
    OK(rowshunt_builder_set(builder, "first_match", "true", &error));
    OK(rowshunt_builder_set(builder, "zone", "Asia/Tokyo", &error));
    REFUSED(rowshunt_builder_set(builder, "legacy", "1", &error), INVALID_ARGUMENT, "`true`");
    REFUSED(rowshunt_builder_set(builder, "colour", "1", &error), INVALID_ARGUMENT, "no setting");

    RowshuntRouter *router;
    OK(rowshunt_builder_set(builder, "streams", "2", &error));
    REFUSED(rowshunt_router_new(builder, &router, &error), COMPILE_ERROR, "streams (2)");
    CHECK(router == NULL);
    OK(rowshunt_builder_set(builder, "streams", "3", &error));

    RowshuntVm *vm = into_vm(builder);
    OK(rowshunt_vm_set_now(vm, &(int64_t){0}, &error));
    CHECK(route(vm, text("0")).mask[0] == 1);
    CHECK(route(vm, text("1")).mask[0] == 2);
    rowshunt_vm_free(vm);
}

static void a_router_describes_itself(void) {
    RowshuntBuilder *builder = builder_of("a int, b string", "b RLIKE '('");
    RowshuntRouter *router;
    OK(rowshunt_router_new(builder, &router, &error));
    size_t position;
    CHECK(rowshunt_router_stream_count(router) == 1 && !rowshunt_router_stream(router, 1));
    CHECK(!strcmp(rowshunt_router_field(router, 0, &position), "b") && position == 1);
    CHECK(!rowshunt_router_field(router, 1, NULL) && !rowshunt_router_warning(router, 1));
    CHECK(strstr(rowshunt_router_warning(router, 0), "fails every row"));
    rowshunt_router_free(router);

    OK(rowshunt_builder_stream(builder, "second", "a > c", &error));
    REFUSED(rowshunt_router_new(builder, &router, &error), COMPILE_ERROR, "second:1:5");
    rowshunt_builder_free(builder);
}

static void bad_arguments(void) {
    RowshuntBuilder *builder = builder_of("x any", "x IS NULL");
    RowshuntRouter *router;
    RowshuntOutcome outcome;
    RowshuntVm *vm;
    REFUSED(rowshunt_builder_stream(NULL, "a", "b", &error), NULL_POINTER, "`builder`");
    REFUSED(rowshunt_builder_stream(builder, "a", NULL, &error), NULL_POINTER, "`condition`");
    REFUSED(rowshunt_builder_stream(builder, "\xff", "b", &error), INVALID_UTF8, "`name`");
    REFUSED(rowshunt_builder_schema(builder, "x itn", &error), COMPILE_ERROR, "itn");
    REFUSED(rowshunt_builder_function(builder, NULL, &error), NULL_POINTER, "`function`");
    RowshuntFunction function = {.name = "f", .result = "int", .free_context = free, .context = &vm};
    REFUSED(rowshunt_builder_function(builder, &function, &error), NULL_POINTER, "`call`");
    REFUSED(rowshunt_router_new(NULL, &router, &error), NULL_POINTER, "`builder`");
    REFUSED(rowshunt_router_new(builder, NULL, &error), NULL_POINTER, "`router`");
    REFUSED(rowshunt_vm_new(NULL, &vm, &error), NULL_POINTER, "`router`");
    REFUSED(rowshunt_route(NULL, NULL, 0, &outcome, NULL), NULL_POINTER, NULL);
    CHECK(rowshunt_router_stream_count(NULL) == 0 && !rowshunt_router_stream(NULL, 0));
    rowshunt_builder_free(NULL), rowshunt_router_free(NULL), rowshunt_vm_free(NULL);

    vm = into_vm(builder);
    RowshuntValue value = text("\xc3"), endless = items(ROWSHUNT_ARRAY, &endless, 1);
    REFUSED(rowshunt_route(vm, &value, 1, &outcome, &error), INVALID_UTF8, "field `x`");
    REFUSED(rowshunt_route(vm, &value, 1, NULL, &error), NULL_POINTER, "`outcome`");
    REFUSED(rowshunt_route(vm, NULL, 1, &outcome, &error), NULL_POINTER, "`values`");
    REFUSED(rowshunt_route(vm, &value, 0, &outcome, &error), INVALID_ARGUMENT, "needs 1");
    value.data.bytes.data = NULL;
    REFUSED(rowshunt_route(vm, &value, 1, &outcome, &error), NULL_POINTER, "`bytes.data`");
    RowshuntValue one = integer(1), malformed[] = {
        endless,
        whole(99, 0),
        whole(ROWSHUNT_DATE, INT64_MAX),
        items(ROWSHUNT_MAP, &one, 1),
        {.kind = ROWSHUNT_DECIMAL, .scale = 39},
    };
    for (size_t at = 0; at < sizeof malformed / sizeof *malformed; at++)
        REFUSED(rowshunt_route(vm, malformed + at, 1, &outcome, &error), INVALID_ARGUMENT, "`x`");
    CHECK(route(vm, one).is_default);
    rowshunt_vm_free(vm);
}

enum { STREAMS = 130 };

static void *route_each_number(void *router) {
    RowshuntVm *vm;
    OK(rowshunt_vm_new(router, &vm, &error));
    for (int number = 0; number < STREAMS; number++)
        CHECK(route(vm, integer(number)).mask[number / 64] == UINT64_C(1) << number % 64);
    rowshunt_vm_free(vm);
    return NULL;
}

static void threads_share_a_router_of_many_streams(void) {
    RowshuntBuilder *builder = builder_of("x int", "x = 0");
    for (int number = 1; number < STREAMS; number++) {
        char condition[32];
        sprintf(condition, "x = %d", number);
        OK(rowshunt_builder_stream(builder, condition, condition, &error));
    }
    RowshuntRouter *router;
    OK(rowshunt_router_new(builder, &router, &error));
    pthread_t threads[2];
    for (int at = 0; at < 2; at++)
        CHECK(!pthread_create(threads + at, NULL, route_each_number, router));
    for (int at = 0; at < 2; at++)
        CHECK(!pthread_join(threads[at], NULL));
    rowshunt_router_free(router);
    rowshunt_builder_free(builder);
}

int main(void) {
    every_kind();
    a_callback_can_fail_its_row();
    settings_and_rules();
    a_router_describes_itself();
    bad_arguments();
    threads_share_a_router_of_many_streams();
}
