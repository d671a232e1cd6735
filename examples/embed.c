/* The four calls: a loop tells libsd3 what it does, then asks what it carries. */
#include <sd3/sd3.h>

#include <inttypes.h>
#include <stdio.h>

/* You number your own loops and sites. */
enum {
    LOOP
};
enum {
    LOAD,
    STORE
};

int main(void)
{
    sd3_session *session;
    sd3_status status = sd3_session_create(NULL, &session);
    if (status != SD3_OK) {
        fprintf(stderr, "%s\n", sd3_status_text(status));
        return 1;
    }

    double a[100] = {0};
    sd3_begin_loop(session, LOOP);
    for (int i = 2; i < 100; i++) {
        sd3_iter(session);
        sd3_access(session, LOAD, SD3_READ, (uintptr_t)&a[i - 2], sizeof a[0]);
        sd3_access(session, STORE, SD3_WRITE, (uintptr_t)&a[i], sizeof a[0]);
        a[i] = a[i - 2] + 1;
    }
    sd3_end_loop(session);

    /* Errors stick, so this one check covers every call above. */
    sd3_profile *profile;
    status = sd3_take_profile(session, &profile);
    if (status == SD3_OK) {
        const sd3_loop *loop = sd3_find_loop(profile, LOOP);
        printf("the loop is %s\n", sd3_verdict_name(loop->verdict));
        for (size_t i = 0; i < loop->dependence_count; i++) {
            const sd3_dependence *found = &loop->dependences[i];
            printf("%s from site %" PRIu32 " to site %" PRIu32 ", %" PRIu64
                   " times, at distance %" PRIu64 "\n",
                   sd3_dependence_type_name(found->type), found->source, found->sink, found->count,
                   found->min_distance);
        }
    } else {
        fprintf(stderr, "%s\n", sd3_session_error(session));
    }
    sd3_profile_destroy(profile);
    sd3_session_destroy(session);
    return status != SD3_OK;
}
