/* Writes the benchmark's large profile, to try reports on. */
#include "large_profile.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv)
{
    if (argc < 2 || argc > 3 || *argv[1] == '-' || (argc == 3 && strcmp(argv[2], "--nests") != 0))
        errx(2, "usage: large_profile PROFILE.json [--nests]; its sources go to this directory");
    write_large_profile(argv[1], LARGE_LOOP_COUNT, argc == 3);
    return EXIT_SUCCESS;
}
