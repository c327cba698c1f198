// Large conditions work, and what is past a limit is refused or fails its row by name.

#include "support.h"

// `opening` so many times, then `inner`, then `closing` so many times.
static char *nested(const char *opening, const char *inner, const char *closing, size_t levels) {
    char *whole = malloc(levels * (strlen(opening) + strlen(closing)) + strlen(inner) + 1);
    char *end = whole;
    for (size_t at = 0; at <= 2 * levels; at++) {
        const char *part = at < levels ? opening : at == levels ? inner : closing;
        end += strlen(strcpy(end, part));
    }
    return whole;
}

static bool matches(const char *condition, RowshuntValue value) {
    RowshuntVm *vm = into_vm(builder_of(NULL, condition));
    RowshuntOutcome outcome = route(vm, value);
    CHECK(outcome.failure_count == 0);
    bool matched = outcome.mask[0];
    rowshunt_vm_free(vm);
    return matched;
}

static void large_conditions_and_values_work(void) {
    char *wide = nested("x = 1 OR ", "x = 7", "", 1000), *deep = nested("(", "x = 7", ")", 200);
    char *wildcards = nested("", "x LIKE '", "%a", 60), *many = nested("a", "", "", 100000);
    CHECK(matches(wide, integer(7)) && matches(deep, integer(7)));
    char like[256];
    snprintf(like, sizeof like, "%sb%%'", wildcards);
    CHECK(!matches(like, text(many)) && !matches("x RLIKE '^(a+)+b$'", text(many)));
    CHECK(matches("x > 5", text("1e999999999")));
    free(wide), free(deep), free(wildcards), free(many);
}

static void is_refused(char *condition, const char *cause) {
    RowshuntBuilder *builder = builder_of(NULL, condition);
    RowshuntRouter *router;
    REFUSED(rowshunt_router_new(builder, &router, &error), COMPILE_ERROR, cause);
    rowshunt_builder_free(builder);
    free(condition);
}

static void deeper_conditions_are_refused(void) {
    is_refused(nested("abs(", "x", ")", 2000), "the limit nesting");
    is_refused(nested("NOT ", "x", "", 2000), "the limit nesting");
    is_refused(nested("", "x", " + 1", 2000), "the limit nesting");
    is_refused(nested("<condition><conditions>", "", "</conditions></condition>", 2000),
               "the limit nesting");
    is_refused(nested("", "<!DOCTYPE condition [<!ENTITY a 'aa'>]><condition/>", "", 0), "entity expansion");
}

static void fails(const char *limit, const char *condition) {
    RowshuntBuilder *builder = builder_of(NULL, condition);
    OK(rowshunt_builder_set(builder, limit, "10000", &error));
    RowshuntVm *vm = into_vm(builder);
    RowshuntOutcome outcome = route(vm, text("aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa"));
    CHECK(outcome.failure_count == 1 && !strcmp(outcome.failures[0].code, "LIMIT_EXCEEDED"));
    CHECK(strstr(outcome.failures[0].message, limit));
    rowshunt_vm_free(vm);
}

static void a_row_that_blows_up_fails(void) {
    fails("value_bytes", "repeat(x, 2000000000) = 'a'");
    fails("value_bytes", "lpad('constant', 2000000000, 'x') = x");
    fails("value_bytes", "size(sequence(1, 2000000000)) = length(x)");
    fails("lambda_calls", "exists(array(sequence(1, 200)), all -> "
                          "exists(all, a -> exists(all, b -> x IS NULL)))");
    fails("regex_steps", "x RLIKE r'^(a|aa)+(a*)\\2[^a]'");
    fails("work", "exists(sequence(1, 300), n -> instr(x, string(n)) > 0)");
}

static void a_value_nests_as_deep_as_the_limit(void) {
    RowshuntBuilder *builder = builder_of(NULL, "x IS NOT NULL");
    OK(rowshunt_builder_set(builder, "nesting", "4", &error));
    RowshuntVm *vm = into_vm(builder);
    RowshuntValue levels[6] = {integer(1)};
    for (int at = 1; at < 6; at++)
        levels[at] = items(ROWSHUNT_ARRAY, levels + at - 1, 1);
    CHECK(route(vm, levels[4]).mask[0]);
    RowshuntOutcome outcome;
    REFUSED(rowshunt_route(vm, levels + 5, 1, &outcome, &error), INVALID_ARGUMENT,
            "the limit nesting (4)");
    rowshunt_vm_free(vm);
}

int main(void) {
    large_conditions_and_values_work();
    deeper_conditions_are_refused();
    a_row_that_blows_up_fails();
    a_value_nests_as_deep_as_the_limit();
}
