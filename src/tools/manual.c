/* manual.c - writes a command's manual page, for the build. */
#include "tools/commands.h"
#include "tools/complain.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static void print_text(const char *text)
{
    for (; *text; text++) {
        if (*text == '-')
            putchar('\\');
        putchar(*text);
    }
}

static void print_section(const char *heading, const char *text)
{
    printf(".SH %s\n", heading);
    print_text(text);
    putchar('\n');
}

static void print_option(const struct option_entry *option)
{
    printf(".TP\n");
    if (has_short_form(option))
        printf("\\fB\\-%c\\fR, ", option->code);
    printf("\\fB\\-\\-");
    print_text(option->name);
    printf("\\fR");
    if (option->argument)
        printf(" \\fI%s\\fR", option->argument);
    putchar('\n');
    print_text(option->help);
    putchar('\n');
}

static void print_options(enum command command)
{
    enum option_group group = GROUP_COUNT;
    for (const struct option_entry *option = option_entries; option->name; option++) {
        if (!takes_option(command, option))
            continue;
        if (group == GROUP_COUNT)
            printf(".SH OPTIONS\n");
        if (option->group != group)
            printf(".SS %s\n", group_headings[option->group]);
        group = option->group;
        print_option(option);
    }
}

/* Reproducible builds say which time to use. */
static void print_date(void)
{
    const char *given = getenv("SOURCE_DATE_EPOCH");
    time_t when = given ? strtol(given, NULL, 10) : time(NULL);
    char date[32];
    strftime(date, sizeof date, "%F", gmtime(&when));
    printf(" 1 %s", date);
}

static void print_page(enum command command)
{
    const struct command_entry *entry = &command_entries[command];
    printf(".TH ");
    for (const char *letter = entry->name; *letter; letter++)
        putchar(toupper((unsigned char)*letter));
    print_date();
    printf(" \"libsd3 " SD3_VERSION "\"\n.SH NAME\n%s \\- ", entry->name);
    print_text(entry->purpose);
    printf("\n.SH SYNOPSIS\n.B %s\n", entry->name);
    print_text(entry->synopsis);
    putchar('\n');
    print_section("DESCRIPTION", entry->description);
    print_options(command);
    print_section("EXIT STATUS", entry->exit_status);
    printf(".SH EXAMPLES\n.EX\n");
    print_text(entry->examples);
    printf(".EE\n.SH SEE ALSO\n");
    for (enum command other = 0; other < COMMAND_COUNT; other++)
        if (other != command)
            printf(".BR %s (1),\n", command_entries[other].name);
    printf("and the manual in\n.IR share/doc/libsd3 .\n");
}

int main(int argc, char **argv)
{
    for (enum command command = 0; command < COMMAND_COUNT && argc == 2; command++) {
        if (strcmp(argv[1], command_entries[command].name) == 0) {
            print_page(command);
            return fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
        }
    }
    complain("name one command");
    return EXIT_FAILURE;
}
