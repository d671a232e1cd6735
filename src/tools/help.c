#include "tools/help.h"

#include "tools/complain.h"

#include <sd3/status.h>

#include <errno.h>
#include <stdio.h>
#include <string.h>

enum {
    WIDTH = 80,
    HELP_COLUMN = 26
};

/* Goes on from `column`, and starts further lines at `indent`. */
static void print_wrapped(const char *text, int column, int indent)
{
    for (const char *word = text; *word; word += strspn(word, " ")) {
        int length = (int)strcspn(word, " ");
        if (word != text && column + 1 + length > WIDTH)
            column = printf("\n%*s", indent, "") - 1;
        else if (word != text)
            column += printf(" ");
        column += printf("%.*s", length, word);
        word += length;
    }
    putchar('\n');
}

static void print_option(const struct option_entry *option)
{
    int column = has_short_form(option) ? printf("  -%c, ", option->code) : printf("      ");
    column += printf("--%s", option->name);
    if (option->argument)
        column += printf(" %s", option->argument);
    if (column + 2 > HELP_COLUMN)
        column = printf("\n") - 1;
    printf("%*s", HELP_COLUMN - column, "");
    print_wrapped(option->help, HELP_COLUMN, HELP_COLUMN);
}

static bool is_written(void)
{
    return (fflush(stdout) == 0 && !ferror(stdout)) ||
           complain("cannot write standard output: %s", strerror(errno));
}

bool print_help(enum command command)
{
    const struct command_entry *entry = &command_entries[command];
    printf("Usage: %s %s\n", entry->name, entry->synopsis);
    print_wrapped(entry->description, 0, 0);
    enum option_group group = GROUP_COUNT;
    for (const struct option_entry *option = option_entries; option->name; option++) {
        if (!takes_option(command, option))
            continue;
        if (option->group != group)
            printf("\n%s:\n", group_headings[option->group]);
        group = option->group;
        print_option(option);
    }
    printf("\nExamples:\n");
    for (const char *line = entry->examples; *line; line = strchr(line, '\n') + 1)
        printf("  %.*s\n", (int)strcspn(line, "\n"), line);
    printf("\nExit status:\n  ");
    print_wrapped(entry->exit_status, 2, 2);
    return is_written();
}

bool print_version(enum command command)
{
    printf("%s %s\n", command_entries[command].name, sd3_version());
    return is_written();
}
