#include "shell.h"

#include "support/harness.h"

#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static char scratch[] = "/tmp/sd3-test-XXXXXX";
static char *last_out;
static char *last_err;

static int run(const char *script, const char *argument)
{
    const char *arguments[] = {"sh", "-c", script, "sh", argument, TOOLS_DIRECTORY, NULL};
    pid_t child;
    int status;
    REQUIRE(posix_spawnp(&child, "sh", NULL, NULL, (char **)arguments, environ) == 0);
    REQUIRE(waitpid(child, &status, 0) == child && WIFEXITED(status));
    return WEXITSTATUS(status);
}

void enter_scratch_directory(void)
{
    REQUIRE(mkdtemp(scratch) && chdir(scratch) == 0);
    REQUIRE(run("mkdir work", "") == 0 && chdir("work") == 0);
    REQUIRE(setenv("TESTS", TESTS_DIRECTORY, 1) == 0);
}

void leave_scratch_directory(void)
{
    free(last_out);
    free(last_err);
    REQUIRE(run("rm -rf \"$1\"", scratch) == 0);
}

struct result shell(const char *command)
{
    int status = run("PATH=$2:$PATH; eval \"$1\" </dev/null >../out 2>../err", command);
    free(last_out);
    free(last_err);
    last_out = read_file("../out");
    last_err = read_file("../err");
    return (struct result){status, last_out, last_err};
}

void expect_failure(const char *command, int status, const char *error)
{
    struct result result = shell(command);
    cr_expect(result.status == status, "%s: status %d: %s", command, result.status, result.err);
    expect_part(result.err, error);
}

const char *expect_success(const char *command)
{
    struct result result = shell(command);
    cr_assert(result.status == 0 && !*result.err, "%s: status %d: %s", command, result.status,
              result.err);
    return result.out;
}

void expect_part(const char *text, const char *part)
{
    cr_expect(strstr(text, part) != NULL, "no\n%s\nin\n%s", part, text);
}

void write_file(const char *path, const char *text)
{
    FILE *file = fopen(path, "w");
    REQUIRE(file != NULL);
    fputs(text, file);
    REQUIRE(fclose(file) == 0);
}

char *read_file(const char *path)
{
    FILE *file = fopen(path, "r");
    REQUIRE(file != NULL);
    char *text = NULL;
    size_t capacity = 0;
    if (getdelim(&text, &capacity, '\0', file) < 0) {
        free(text);
        text = allocate_zeroed(1, 1);
    }
    fclose(file);
    return text;
}
