/* The constants of the kernel prior, and of the layer that blends the two priors. */
#ifndef PCE_ADAPTIVE_BLEND_TUNING_H
#define PCE_ADAPTIVE_BLEND_TUNING_H

/* ---- The kernel. Lengths are in standard deviations of the runs, and a rate is 1/length². ---- */

enum { KERNEL_LAYERS = 8, KERNEL_MOST_AXES = 64 };
static const double KERNEL_LEAST_NUGGET = 1e-13, KERNEL_MOST_NUGGET = 30;
static const double KERNEL_ROUGHEST = 0.5, KERNEL_SMOOTHEST = 25;
static const double KERNEL_LEAST_RATE = 1e-10, KERNEL_MOST_RATE = 1e5;

/* The prior on the gap between two log rates: its width, and its weight. */
static const double KERNEL_RATES_SPREAD = 2;
static const double KERNEL_RATES_PULL = 1;

/* The search for its shape starts once from each of these, on a ladder of rates. */
static const struct { double smoothness, nugget; } KERNEL_STARTS[] = {{2, 1e-4}, {20, 1e-3}};
static const double KERNEL_FIRST_RATE = 0.01, KERNEL_LADDER = 5;

/* Its steps: how many, how often one is shortened, and the fall in deviance that ends them. */
enum { KERNEL_STEPS = 30, KERNEL_TRIES = 4 };
static const double KERNEL_SETTLED = 0.3;
static const double KERNEL_LONGEST_STEP = 1.5;
static const double KERNEL_FIRST_DAMPING = 0.3;

/* The runs on which the shape is sought and refined, and those that the posterior uses. */
enum { KRIGING_SEARCHED_RUNS = 400, KRIGING_REFINED_RUNS = 600, KRIGING_MOST_RUNS = 2500 };
enum { KRIGING_FIRST_RUNS = 160, KRIGING_REFINING_STEPS = 6 };
static const double KRIGING_UNEXPLAINED = 0.4;  /* of the spread, by a run's predecessors */
enum { KRIGING_LEAST_EXTRA = 200 };             /* sites at which a draw is pinned */
static const double KRIGING_DRAW_NUGGET = 0.01; /* of the runs' nugget, at those sites */
static const double KRIGING_ROUNDINGS = 4;      /* no expansion comes closer to the mean */

/* ---- From the kernel to terms ---- */

enum {
    PROJECTION_MOST_TERMS = 10000,
    PROJECTION_MOST_TRIED = 100000,
    PROJECTION_DRAWN_TERMS = 1000,
    PROJECTION_UNBOUNDED_NODES = 128,
};
static const double PROJECTION_LEAST_NODES = 10, PROJECTION_NODES_PER_LENGTH = 6;

/* Thresholds on a squared coefficient, as multiples of the squared tolerance. */
static const double PROJECTION_FIRST_THRESHOLD = 3, PROJECTION_FIRST_CHECK = 0.1;
static const double PROJECTION_LAST_THRESHOLD = 1e-6, PROJECTION_DESCENT = 2.5;

/* ---- The output's scale ---- */

enum { SCALE_SCOUTED_RUNS = 160, SCALE_REFINEMENTS = 4, SCALE_MOST_TRIALS = 12 };
static const double SCALE_POWERS[] = {0.5, 0, -0.5, -1, -2}, SCALE_HIGHEST_POWER = 2;
static const double SCALE_CLEAR_GAIN = 10;   /* in deviance */
static const double SCALE_ERROR_SLACK = 1.3; /* over the least left-out error of any power */

/* The factor on the kernel's error for which a scale is tried, and that which leaves no doubt. */
static const double SCALE_LEAST_GAIN = 1.05, SCALE_DECISIVE_GAIN = 1.3;

static const double SCALE_LEAST_RESOLVED = 1e-10; /* of (value / unit)^power */

/* Between these, the whole power below the kernel's is tried too. */
static const double SCALE_LOWER_FROM = 0.2, SCALE_LOWER_TO = -0.9;

/* For each digit that the fit has, the curve goes on past the runs by a share of their range, and
 * leaves a share of the way to a pole. */
static const double SCALE_MARGIN_A_DIGIT = 0.5, SCALE_GAP_A_DIGIT = 0.4;
static const double SCALE_LEAST_DIGITS = 0.3, SCALE_MOST_DIGITS = 6;
static const double SCALE_MOST_GROWTH = 20; /* of log y, past the runs */

/* ---- The error estimate ---- */

enum { PROBES_SAMPLE = 8192, PROBES_PLAIN = 768, PROBES_REMOTE = 256 };

static const double ACCOUNT_LARGEST_SHARE = 6; /* of the usual deviation, that one run counts for */
static const double ACCOUNT_LEAST_WIDENING = 0.5;

/* Each prior's record, fitted on the open part of the suite. The polynomial prior has far more
 * parameters, so both its doubts and its left-out runs flatter it more. */
static const double POLYNOMIAL_CAUTION = 2.3, POLYNOMIAL_ALIKE = 0.3, POLYNOMIAL_BY_SIZE = 0.8;
static const double KERNEL_CAUTION = 1.1, KERNEL_BY_SIZE = 1.1;
static const double EXACT_CAUTION = 1.6;
static const double POLYNOMIAL_DESIGNED_CAUTION = 1.5; /* its own design has probed its doubts */

/* The polynomial prior's caution grows where the kernel's error is within BLEND_CLOSE times its
 * own, and where fewer than POLYNOMIAL_PEAKED values make up the variance. */
static const double POLYNOMIAL_CLOSE_CAUTION = 1.4, BLEND_CLOSE = 4, POLYNOMIAL_PEAKED = 14;

/* Its doubt in far tails counts between these multiples of that at the probes. */
static const double POLYNOMIAL_TAIL_FROM = 50, POLYNOMIAL_TAIL_TO = 250;

/* ---- The mixture ---- */

enum { BLEND_LEAST_RUNS = 8 };
static const double BLEND_MOST_AT_RUNS = 2;    /* times the estimate */
static const double BLEND_KERNEL_REACH = 1e-7; /* of the values' spread: no kernel does better */
static const double BLEND_RANK_AT_RUNS = 0.3;  /* the left-out error's share in comparing fits */
static const double BLEND_SHARPNESS = 4;       /* a weight falls as this power of the error */
static const double BLEND_LEAST_WEIGHT = 0.03;
static const double BLEND_LEAST_REMAINDER = 0.35, BLEND_EXACT_REMAINDER = 0.8; /* of the error */
static const double BLEND_PROJECTION_SHARE = 0.15; /* of the error, left in the kernel's terms */
static const double BLEND_DISAGREEMENT = 1.0;      /* of the members' own, in the draws */
static const double BLEND_CURVED_ADVANTAGE = 0.95; /* needed over the linear scale */
static const double BLEND_REPLAYED[] = {0.3, 0.45, 0.6}; /* shares of a design, learned in turn */

/* A design's fitted noise may be the simulator's, which the surrogate averages out, or a remainder
 * that no term follows, which stays in its error. This share of its variance is counted. */
static const double BLEND_DESIGN_NOISE_SHARE = 0.25;

/* Shares of the time, for the progress. */
static const double BLEND_FIRST_SCALE_TIME = 0.7, BLEND_LAST_FIT_TIME = 0.8;

/* ---- Outliers. A surprise is a left-out residual over its expected deviation. ---- */

enum { OUTLIER_LEAST_RUNS = 20, OUTLIER_ROUNDS = 4 };
static const double OUTLIER_MOST_SHARE = 0.07; /* of the runs, that may be suspects */

/* The trimmed fit that screens the runs: its size, and its first kernel. A suspect surprises it,
 * and is missed by so many spreads of the values. */
enum { SCREEN_RUNS = 160 };
static const double SCREEN_STIFF_NUGGET = 0.1, SCREEN_STIFF_RATE = 0.3;
static const double SCREEN_SURPRISE = 5, SCREEN_GROSS = 1;

/* The shares of the surprises that exceed the usual one, and the largest that counts. */
static const double OUTLIER_USUAL_SHARE = 0.32, OUTLIER_LARGEST_SHARE = 0.02;

/* The suspects of a fit of all runs. */
static const double OUTLIER_SUSPICION = 3.5;     /* times the usual surprise */
static const double OUTLIER_LEAST_HARM = 0.3;    /* their share of the squared surprises */
static const double OUTLIER_LEAST_ERROR = 0.005; /* of the spread: a closer fit has none */

/* The bar for the surprise of a fit without them, at a miss of OUTLIER_GROSS spreads. It falls as
 * the root of the miss, but only by the factor OUTLIER_GROSSEST. */
static const double OUTLIER_LEAST_SURPRISE = 7, OUTLIER_GAP = 3.5; /* times the largest other */
static const double OUTLIER_GROSS = 1.5, OUTLIER_GROSSEST = 0.6;
static const double OUTLIER_ROUNDING = 1e-6; /* of a value: the least deviation */

/* It rises for a run that goes on outwards from a prediction that this share of the values pass. */
static const double OUTLIER_OUTWARD = 2.5, OUTLIER_FAR_OUT = 0.1;

/* An outlier has so many times the surprise, or else the miss, of every suspect that is cleared. */
static const double OUTLIER_OVER_CLEARED = 2.5, OUTLIER_OVER_MISS = 3;

/* Witnesses: among how many neighbours, and for how many suspects, they are sought. */
enum { OUTLIER_NEIGHBOURS = 2, OUTLIER_MOST_EXAMINED = 300 };
static const double OUTLIER_NEAR = 0.35;             /* of the mean squared gap between two runs */
static const double OUTLIER_FAINTEST_WITNESS = 0.02; /* of the suspect's surprise */
static const double OUTLIER_CLUSTERED_SHARE = 0.5;   /* of the suspects must have one */

#endif
