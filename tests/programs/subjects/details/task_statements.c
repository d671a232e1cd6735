/* Each function but the helpers has one pair of calls. Its name starts with its verdict. */
#include <stdlib.h>

enum { N = 200 };
static int a[N], b[N], seed, total;
static struct node { struct node *left, *right; int value; } tree[N];

static int fill(int *v, int first)
{
    for (int i = 0; i < N; i++)
        v[i] = first + i;
    return first;
}

static int reseed(void) { return seed = 5; }
static int peek(void) { return total; }
static int twice(int x) { return 2 * x; }

static void independent_children(struct node *node)
{
    if (!node)
        return;
    node->value++;
    independent_children(node->left);
    independent_children(node->right);
}

static int independent_expression(int n)
{
    return n < 2 ? n : independent_expression(n - 1) + independent_expression(n - 2);
}

static int independent_results(int n)
{
    int x, y;
    x = n + fill(a, n);
    y = fill(b, n);
    return x + y;
}

static void independent_iteration(void)
{
    int i = 0;
    do {
        fill(a, i + seed);
        fill(b, i);
    } while (++i < 3);
}

static void conflicting_argument(void)
{
    fill(a, seed);
    reseed();
}

static void conflicting_inlined_argument(void)
{
    twice(seed);
    reseed();
}

static void conflicting_library_argument(void)
{
    fill(a, rand());
    fill(b, rand());
}

static void result_needed_changed_argument(int n)
{
    fill(a, n);
    n++;
    fill(b, n);
}

static void result_needed_side_effect(int n)
{
    fill(a, n++);
    fill(b, n);
}

static void result_needed_discarded_side_effect(int n)
{
    fill(a, (n++, 1));
    fill(b, n);
}

static void result_needed_branching_argument(int n)
{
    fill(a, n ? seed : 1);
    reseed();
}

static void result_needed_scope(int n)
{
    if (n) {
        int local = n + 1;
        fill(a, local);
    }
    fill(b, n);
}

static int result_needed_assigned_again(void)
{
    int x;
    x = fill(a, 1);
    x = fill(b, 2);
    return x;
}

static int result_needed_added_later(void)
{
    int x, y;
    x = fill(a, 1);
    y = fill(b, 2) + x;
    return y;
}

static int result_needed_argument_assigned(int n)
{
    fill(a, n);
    n = fill(b, 2);
    return n;
}

static int result_needed_read_beside(void)
{
    int x;
    x = seed + fill(a, 1);
    reseed();
    return x;
}

static void result_needed_stored_later(void)
{
    peek();
    total = fill(b, 2);
}

static int result_needed_returned(int n)
{
    if (!n)
        return 0;
    fill(a, 1);
    return fill(b, 2);
}

static void result_needed_tested(void)
{
    fill(a, 1);
    if (fill(b, 0))
        total++;
}

int main(int argc, char **argv)
{
    (void)argv;
    for (int i = 1; 2 * i + 1 < N; i++)
        tree[i] = (struct node){&tree[2 * i], &tree[2 * i + 1], i};
    independent_children(&tree[1]);
    independent_expression(5);
    independent_results(argc);
    independent_iteration();
    conflicting_argument();
    conflicting_inlined_argument();
    conflicting_library_argument();
    result_needed_changed_argument(argc);
    result_needed_side_effect(argc);
    result_needed_discarded_side_effect(argc);
    result_needed_branching_argument(argc);
    result_needed_scope(argc);
    result_needed_assigned_again();
    result_needed_added_later();
    result_needed_argument_assigned(argc);
    result_needed_read_beside();
    result_needed_stored_later();
    result_needed_returned(argc);
    result_needed_tested();
    return 0;
}
