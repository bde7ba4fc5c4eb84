/* Each fit is a task of its own. None reads another's result, except to skip work that would be
 * thrown away, so the winner does not depend on the number of threads. */
#include "pce/adaptive/blend/contest.h"

#include "pce/adaptive/blend/scales.h"
#include "pce/adaptive/blend/screen.h"
#include "pce/core/monitor.h"
#include "pce/expansion/scale.h"

#include <math.h>
#include <omp.h>
#include <pcebench/pce/threads.h>

/* The linear scale or the one asked for, the kernel's choice, and the whole power below that. The
 * last is for the polynomial prior alone, which tends to prefer a lower power than the kernel. */
enum { FIRST, SCOUTED, LOWER, ENTRIES };

typedef struct {
    struct race *race;
    pce_mixture mixture;
    double done;
    bool closed; /* no kernel can beat its polynomial fit */
} entry;

typedef struct race {
    const pce_contest_settings *settings;
    pce_blend_problem problem;
    const pce_monitor *monitor;
    bool parallel;
    omp_lock_t lock; /* over the monitor, the status, and the entries' `done` and `closed` */
    pce_status status;
    pce_error *error;
    entry entries[ENTRIES];
} race;

void pce_contest_clear(pce_contest *contest) {
    pce_expansion_free(contest->winner.expansion);
    pce_arena_free(&contest->arena);
    *contest = (pce_contest){0};
}

/* Keeps the first failure. */
static void report(race *all, pce_status status, const pce_error *error) {
    omp_set_lock(&all->lock);
    if (status != PCE_OK && all->status == PCE_OK) {
        all->status = pce_fail(all->error, status, "%s", error->message);
    }
    omp_unset_lock(&all->lock);
}

static bool entry_proceed(void *context, double done) {
    entry *own = context;
    race *all = own->race;
    omp_set_lock(&all->lock);
    own->done = done;
    const double others = (all->entries[SCOUTED].done + all->entries[LOWER].done) / 2;
    if (all->status == PCE_OK) {
        const double share = BLEND_FIRST_SCALE_TIME;
        all->status = pce_progress(
            all->monitor, share * all->entries[FIRST].done + (1 - share) * others, all->error);
    }
    const bool proceed = all->status == PCE_OK;
    omp_unset_lock(&all->lock);
    return proceed;
}

static bool is_wanted(entry *own) {
    omp_set_lock(&own->race->lock);
    const bool wanted = own->race->status == PCE_OK && !own->closed;
    omp_unset_lock(&own->race->lock);
    return wanted;
}

/* Whether the polynomial prior has fitted the runs exactly. No other scale is then needed. */
static bool is_final(entry *own) {
    omp_set_lock(&own->race->lock);
    const bool final = own->closed && own->mixture.members[PCE_POLYNOMIAL].exact;
    omp_unset_lock(&own->race->lock);
    return final;
}

/* A scale on which the fit fails, as by overflow, only loses. */
static void fit_polynomial(entry *own) {
    race *all = own->race;
    pce_mixture *mixture = &own->mixture;
    pce_error error;
    const pce_status status =
        pce_fit_polynomial(&all->problem, &mixture->scaled, &(pce_monitor){entry_proceed, own},
                           &mixture->members[PCE_POLYNOMIAL], &error);
    report(all, status == PCE_FAILED && own != all->entries ? PCE_OK : status, &error);
    const bool closed = status != PCE_OK || !pce_mixture_is_open(mixture);
    omp_set_lock(&all->lock);
    own->closed = closed;
    omp_unset_lock(&all->lock);
}

static void fit_kernel(entry *own) {
    pce_error error;
    pce_mixture *mixture = &own->mixture;
    if (is_wanted(own)) {
        report(own->race,
               pce_fit_kernel(mixture->problem, &mixture->scaled, &mixture->members[PCE_KERNEL],
                              &error),
               &error);
    }
}

static void enter(race *all, size_t place, const pce_output_scale *scale) {
    entry *own = &all->entries[place];
    own->race = all;
    own->mixture = pce_mixture_create(&all->problem, scale);
    pce_error error;
    report(all, own->mixture.arena.failed ? pce_out_of_memory(&error) : PCE_OK, &error);
    if (is_wanted(own)) {
#pragma omp task if (all->parallel)
        fit_polynomial(own);
    }
}

/* Enters the other scales, and the kernel on those where it has a chance. */
static void scout(race *all) {
    const pce_runs *runs = all->problem.runs;
    double power = 1, gain = 1;
    if (all->settings->scale == PCE_SCALE_AUTO && pce_is_scalable(runs) &&
        !is_final(all->entries)) {
        pce_error error;
        const int threads = pce_blas_hold();
        report(all, pce_scout_power(all->problem.axes, runs, &power, &gain, &error), &error);
        pce_blas_release(threads);
    }
    if (power != 1) {
        pce_output_scale scale = pce_scale_of_power(runs, power);
        enter(all, SCOUTED, &scale);
        scale.power = ceil(power) - 1;
        if (power < SCALE_LOWER_FROM && power > SCALE_LOWER_TO && gain > SCALE_DECISIVE_GAIN &&
            pce_scale_resolves(&scale, runs)) {
            enter(all, LOWER, &scale);
        }
#pragma omp task if (all->parallel)
        fit_kernel(&all->entries[SCOUTED]);
    }
    if (gain < SCALE_DECISIVE_GAIN) {
#pragma omp task if (all->parallel)
        fit_kernel(&all->entries[FIRST]);
    }
}

static void screen(race *all) {
    pce_error error;
    if (all->settings->suspect && !is_final(all->entries)) {
        report(
            all,
            pce_screen_runs(all->problem.axes, all->problem.runs, all->settings->suspect, &error),
            &error);
    }
}

/* With many runs the polynomial prior takes nearly all the time, and has threads of its own. */
static void run_race(race *all, const pce_output_scale *first) {
    all->parallel = all->problem.axes && all->problem.runs->count <= PCE_FEW_RUNS &&
                    !all->problem.runs->gradients && omp_get_max_threads() > 1;
#pragma omp parallel if (all->parallel)
#pragma omp single
    {
        enter(all, FIRST, first);
        if (all->problem.axes) {
            scout(all);
            screen(all);
        }
    }
}

/* The first scale wins ties, and always where its fit is exact: its coefficients are the
 * ones that the caller expects. */
static pce_mixture *leader(race *all) {
    pce_mixture *best = &all->entries[FIRST].mixture;
    double least = is_final(all->entries) ? 0 : BLEND_CURVED_ADVANTAGE * best->rank;
    for (size_t k = SCOUTED; k < ENTRIES; k++) {
        pce_mixture *other = &all->entries[k].mixture;
        if (other->problem && other->rank < least) {
            least = other->rank;
            best = other;
        }
    }
    return best;
}

/* A kernel may lose accuracy as it becomes terms, and with it the lead. */
static pce_status crown(race *all, pce_contest *contest, pce_error *error) {
    for (size_t k = 0; k < ENTRIES; k++) {
        if (all->entries[k].mixture.members[PCE_POLYNOMIAL].expansion) {
            pce_mixture_weigh(&all->entries[k].mixture);
        }
    }
    pce_status status = PCE_OK;
    pce_mixture *best = NULL;
    while (status == PCE_OK && best != leader(all)) {
        best = leader(all);
        status = pce_mixture_project(best, error);
    }
    return status == PCE_OK ? pce_mixture_add(best, &contest->arena, &contest->winner, error)
                            : status;
}

pce_status pce_contest_hold(const pce_runs *runs, const pce_contest_settings *settings,
                            const pce_monitor *monitor, pce_contest *contest, pce_error *error) {
    race all = {settings, settings->problem, monitor, .error = error};
    const pce_runs *distinct = all.problem.runs = &contest->merged.runs;
    all.status = pce_merge_runs(runs, &contest->arena, &contest->merged, error);
    if (all.status == PCE_OK && distinct->count == 0) {
        return pce_fail(error, PCE_INVALID, "there is no run with a value to fit");
    }
    if (all.status == PCE_OK && distinct->count >= BLEND_LEAST_RUNS) {
        all.status = pce_axes_choose(distinct, &contest->axes, error);
        all.problem.axes = &contest->axes;
    }
    pce_output_scale first = {0};
    if (all.status == PCE_OK && settings->scale == PCE_SCALE_LOG) {
        all.status = pce_log_scale(distinct, &first, error);
    }
    omp_init_lock(&all.lock);
    if (all.status == PCE_OK) {
        run_race(&all, &first);
    }
    const pce_status status = all.status == PCE_OK ? crown(&all, contest, error) : all.status;
    omp_destroy_lock(&all.lock);
    for (size_t k = 0; k < ENTRIES; k++) {
        pce_mixture_clear(&all.entries[k].mixture);
    }
    return status;
}
