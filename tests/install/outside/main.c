/* A program of another project, with a name that libsd3 also uses inside. */
#include <sd3/report.h>
#include <sd3/sd3.h>

int sd3i_array_grow;

int main(void)
{
    sd3_session *session;
    sd3_profile *profile;
    sd3_session_create(NULL, &session);
    sd3_begin_loop(session, 0);
    for (uint64_t i = 1; i < 100; i++) {
        sd3_iter(session);
        sd3_access(session, 0, SD3_READ, i - 1, 1);
        sd3_access(session, 1, SD3_WRITE, i, 1);
    }
    sd3_end_loop(session);
    bool has_failed = sd3_take_profile(session, &profile) || sd3_save_profile(profile, stdout);
    sd3_profile_destroy(profile);
    sd3_session_destroy(session);
    return has_failed;
}
