/* shell.h - running commands as a user does, each test in an empty directory of its own. */
#ifndef SD3_TESTS_SHELL_H
#define SD3_TESTS_SHELL_H

#include <criterion/criterion.h>

struct result {
    int status;
    const char *out; /* Both last until the next command. */
    const char *err;
};

/* Fixtures. Commands find sd3-replay on the path, and the tests directory in $TESTS. */
void enter_scratch_directory(void);
void leave_scratch_directory(void);

struct result shell(const char *command);

/* The command must end with this status, and print this text among its errors. */
void expect_failure(const char *command, int status, const char *error);

/* The command must succeed and print no error. Returns its output. */
const char *expect_success(const char *command);

void expect_part(const char *text, const char *part);
void write_file(const char *path, const char *text);

/* The caller frees it. */
char *read_file(const char *path);

#endif
