/* What is fixed for a regression from its start. */
#ifndef PCE_ADAPTIVE_SCOPE_H
#define PCE_ADAPTIVE_SCOPE_H

#include <pcebench/pce/basis.h>

/* The parts that it can do without. Tests switch them off, to show their worth. */
typedef enum {
    PCE_MIRROR = 1 << 0,
    PCE_RIDGE_TRENDS = 1 << 1,
    PCE_PRODUCT_TRENDS = 1 << 2,
    PCE_SCREENING = 1 << 3,
    PCE_EXACT_FIT = 1 << 4,
    PCE_ALIASING = 1 << 5,
    PCE_SECOND_START = 1 << 6,
    PCE_WEIGHT_CAP = 1 << 7,
} pce_addon;

typedef struct {
    const pce_inputs *inputs;
    unsigned max_order; /* the cap on a term's total degree */
    unsigned without;   /* a sum of pce_addon */
    pce_basis *wide;    /* the terms to screen */
} pce_scope;

static inline bool pce_scope_has(const pce_scope *scope, pce_addon addon) {
    return !(scope->without & addon);
}

#endif
