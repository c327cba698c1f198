// Routing JSON messages.

#include "support.h"

int main(void) {
    RowshuntVm *vm = into_vm(builder_of(NULL, "user.region = 'EU'"));
    const char *message = "{\"user\": {\"region\": \"EU\"}}, and bytes that are not part of it";
    size_t length = strstr(message, "}}") + 2 - message;

    RowshuntOutcome outcome;
    for (size_t cut = 0; cut < length; cut++) {
        OK(rowshunt_route_json(vm, message, cut, &outcome, &error));
        CHECK(outcome.mask[0] == 0 && !outcome.is_default && outcome.failure_count == 1);
        CHECK(!strcmp(outcome.failures->code, "MALFORMED_JSON_RECORD"));
    }
    OK(rowshunt_route_json(vm, message, length, &outcome, &error));
    CHECK(outcome.mask[0] == 1 && outcome.failure_count == 0);
    OK(rowshunt_route_json(vm, "{}", 2, &outcome, &error));
    CHECK(outcome.is_default);

    REFUSED(rowshunt_route_json(vm, NULL, 2, &outcome, &error), NULL_POINTER, "`message`");
    rowshunt_vm_free(vm);
}
