/* Numbers and names as a report prints them. */
#ifndef PCE_ANALYSIS_WORDS_H
#define PCE_ANALYSIS_WORDS_H

#include <pcebench/pce/analysis.h>

#include <stdio.h>

typedef struct {
    char value[32];
    char low[32], high[32]; /* rounded outwards; empty without an interval */
} pce_digits;

/* Down to the digit of `finest`, or to the first that the interval leaves uncertain. */
pce_digits pce_supported_digits(pce_estimate estimate, double finest);

/* A share from 0 to 1, with up to four decimals. */
pce_digits pce_share_digits(pce_estimate estimate);

/* Users' text without control characters, and then blanks up to `width` characters. */
void pce_write_name(FILE *stream, const char *name, size_t width);
size_t pce_name_width(const char *name);

/* "  LABEL: text", wrapped and indented. */
void pce_write_paragraph(FILE *stream, const char *label, const char *text);

#endif
