// The examples in docs/c.md, which .ci/c writes to files of their own.

#include "support.h"

#include "example-2.c"

int main(void) {
    RowshuntBuilder *builder =
        builder_of("state string, total decimal(4,2), id bigint", "is_vip(total) AND NOT state = 'NY'");
#include "example-3.c"
    RowshuntVm *vm = into_vm(builder);
    size_t stream = 0;
#include "example-1.c"
    CHECK(matched && !error);
    rowshunt_vm_free(vm);
}
