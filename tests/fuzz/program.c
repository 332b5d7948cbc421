/* Program text: whatever parses must print and read back, as must what it compiles to.
 * That is then run, on the bundled ops and those of one fixture. */
#include "fuzz.h"

static tn_runtime *shared_runtime(void)
{
    static tn_runtime *runtime;
    if (!runtime) {
        runtime = empty_runtime();
        load_built(runtime, "plugins/libbase.so");
        load_built(runtime, "plugins/libcholesky.so");
        load_built(runtime, "plugins/libflow.so");
        load_built(runtime, "tests/c/libtext_ops.so");
    }
    return runtime;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    tn_runtime *runtime = shared_runtime();
    tn_program *program;
    if (!succeeds(tn_program_parse(runtime, (const char *)bytes, length, "f", &program, &error)))
        return 0;
    require_round_trip(runtime, program);

    char *drawing;
    if (succeeds(tn_program_draw(program, &drawing, &error)))
        tn_free(drawing);
    tn_plan *plan;
    if (succeeds(tn_plan_create(program, NULL, &plan, &error))) {
        require_round_trip(runtime, tn_plan_program(plan));
        exercise_plan(runtime, plan);
        tn_plan_release(plan);
    }
    tn_program_release(program);
    return 0;
}
