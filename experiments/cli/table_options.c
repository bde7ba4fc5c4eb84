/* The options of every command that reads a user's table. */
#include "experiments/cli/command.h"
#include "experiments/tables/format.h"

const option table_options[] = {
    {"separator", "S", "what divides the cells: comma, semicolon, tab, bar or blank",
     OPTION_TEXT(table_format, separator)},
    {"decimal", "MARK", "the decimal mark: point or comma", OPTION_TEXT(table_format, decimal)},
    {"header", "LINE", "the header's line number, none, or the columns' names, as in a,b,y",
     OPTION_TEXT(table_format, header)},
    {"ignore", "COLUMNS", "columns to pass over, by name or number, separated by commas",
     OPTION_TEXT(table_format, ignore)},
    {0}};
