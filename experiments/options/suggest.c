#include "experiments/options/suggest.h"

pce_status fail_unknown_name(pce_error *error, const char *kind, const char *name,
                             const GPtrArray *known) {
    pce_fail_unknown(error, kind, name, known->len, (const char *const *)known->pdata);
    return PCE_INVALID;
}

pce_status find_solver_named(const char *name, const pce_solver **solver, pce_error *error) {
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    for (size_t k = 0; pce_solver_at(k); k++) {
        g_ptr_array_add(known, (char *)pce_solver_at(k)->name);
    }
    *solver = pce_solver_find(name);
    return *solver ? PCE_OK : fail_unknown_name(error, "solver", name, known);
}
