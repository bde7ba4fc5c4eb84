/* What a user says about a table's layout, where the reader cannot tell or should not try. */
#ifndef EXPERIMENTS_TABLES_FORMAT_H
#define EXPERIMENTS_TABLES_FORMAT_H

#include <glib.h>
#include <pcebench/pce/status.h>

/* The options' texts, each NULL unless it was given. */
typedef struct {
    const char *separator, *decimal, *header, *ignore;
} table_format;

typedef enum { HEADER_SOUGHT, HEADER_NONE, HEADER_ON_LINE, HEADER_GIVEN } header_wish;

/* The same, parsed. Declare it as g_auto(table_wishes) wishes = {0}. */
typedef struct {
    char separator, decimal_mark; /* 0 where the reader decides */
    header_wish header;
    size_t header_line;
    char **names, **ignored; /* may be NULL */
} table_wishes;

pce_status table_format_parse(const table_format *format, table_wishes *wishes, pce_error *error);
void table_wishes_clear(table_wishes *wishes);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(table_wishes, table_wishes_clear)

#endif
