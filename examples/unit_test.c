/* A unit test of dependence semantics: `a[i] = a[i + 3]` reuses storage, but carries no value. */
#include <sd3/sd3.h>

#undef NDEBUG
#include <assert.h>
#include <stdio.h>

enum {
    LOOP,
    LOAD = 0,
    STORE
};

int main(void)
{
    sd3_session *session;
    sd3_profile *profile;
    const sd3_stream body[] = {{SD3_READ, LOAD, .address = 12, .size = 4, .step = 4},
                               {SD3_WRITE, STORE, .address = 0, .size = 4, .step = 4}};
    sd3_session_create(NULL, &session);
    sd3_submit_strided_loop(session, &(sd3_strided_loop){LOOP, 2, body, .iterations = 1000});
    sd3_take_profile(session, &profile);

    const sd3_dependence *war = sd3_find_carried(profile, LOOP, SD3_WAR, LOAD, STORE);
    assert(war && war->count == 997 && war->min_distance == 3 && war->max_distance == 3);
    assert(sd3_find_loop(profile, LOOP)->verdict == SD3_RENAMABLE);

    sd3_profile_destroy(profile);
    sd3_session_destroy(session);
    puts("passed");
    return 0;
}
