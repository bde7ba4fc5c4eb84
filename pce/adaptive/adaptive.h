/* The adaptive method for the rest of the library: it places points and fits runs, and keeps none.
 */
#ifndef PCE_ADAPTIVE_ADAPTIVE_H
#define PCE_ADAPTIVE_ADAPTIVE_H

#include "pce/adaptive/aim.h"
#include "pce/adaptive/batches.h"
#include "pce/adaptive/learner.h"

#include <pcebench/pce/adaptive.h>
#include <pcebench/pce/fit.h>

/* What has been learned of one output. The runs of each call must begin with those of earlier
 * calls. In them, NaN is a failed run. */
typedef struct {
    pce_adaptive_settings settings;
    pce_event aim;
    pce_learner *learner;
    size_t learned; /* runs handed to the learner */
} pce_method;

/* The inputs must outlive it. It is to be cleared even after a failure. */
pce_status pce_method_start(const pce_inputs *inputs, const pce_adaptive_settings *settings,
                            pce_method *method, pce_error *error);
void pce_method_clear(pce_method *method);

typedef struct {
    pce_rng *rng;
    size_t wanted;    /* points, or 0 for the next batch. Fewer come only where the budget ends. */
    size_t out_count; /* points that have no value yet, which follow those of the runs */
    bool open_ended;  /* the work may stop before the budget is spent */
} pce_batch_request;

typedef struct {
    pce_arena arena;
    size_t count;
    const double *points; /* [count][input count] */
} pce_batch;

/* Replaces what `batch` held by points that complement the runs and those still out. */
pce_status pce_method_ask(pce_method *method, const pce_runs *runs,
                          const pce_batch_request *request, pce_batch *batch, pce_error *error);

/* As pce_adaptive_result. */
pce_status pce_method_result(pce_method *method, const pce_runs *runs, const pce_monitor *monitor,
                             pce_expansion **expansion, pce_error *error);

extern const pce_solver pce_solver_adaptive;

/* Reads the settings' degree, which it takes literally, their scale, monitor and drop_outliers. The
 * runs may repeat points, and outliers are listed by their position among them. */
pce_status pce_adaptive_fit(const pce_runs *runs, const pce_fit_settings *settings,
                            pce_expansion **expansion, pce_error *error);

#endif
