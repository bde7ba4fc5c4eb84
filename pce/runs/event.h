/* An event of an output, by its thresholds. */
#ifndef PCE_RUNS_EVENT_H
#define PCE_RUNS_EVENT_H

#include <math.h>
#include <stdbool.h>

/* Values over `above` or under `below`; or between the two, if above < below. One may be NaN. */
typedef struct {
    double above, below;
} pce_event;

static inline bool pce_event_holds(pce_event event, double value) {
    const bool over = value > event.above, under = value < event.below;
    return event.above < event.below ? over && under : over || under;
}

/* Positive inside the event, and growing towards it. */
static inline double pce_event_margin(pce_event event, double value) {
    const double over = value - event.above, under = event.below - value;
    return event.above < event.below ? fmin(over, under) : fmax(over, under);
}

#endif
