#include "workloads.h"

#include "support/random.h"

/* These macros record in `out`. Each use is its own site or loop, as in a compiled program.
   Their operands must have no side effects. */
#define LOAD(place) \
    (record_access(out, SD3_READ, __COUNTER__, &(place), sizeof(__typeof__(place))), (place))
#define STORE(place, value) \
    ((place) = (value),     \
     record_access(out, SD3_WRITE, __COUNTER__, &(place), sizeof(__typeof__(place))))
#define BEGIN() add_event(&out->events, SD3_BEGIN, __COUNTER__, 0, 0)
#define ITER() add_event(&out->events, SD3_ITER, 0, 0, 0)
#define END() add_event(&out->events, SD3_END_LOOP, 0, 0, 0)

static void record_access(struct recording *out, sd3_event_kind kind, uint32_t site,
                          const void *place, size_t size)
{
    add_event(&out->events, kind, site, (uintptr_t)place, size);
    out->accesses++;
}

static void *new_array(struct recording *out, size_t count, size_t size)
{
    out->footprint += count * size;
    return allocate_zeroed(count, size);
}

/* Counts random keys in an open-addressing table that ends up half full. */
static void count_keys(struct recording *out, size_t items, uint64_t accesses)
{
    struct slot {
        uint64_t key, count;
    } *slots = new_array(out, 2 * items, sizeof *slots);
    struct random random = {1};
    BEGIN();
    while (out->accesses < accesses) {
        ITER();
        uint64_t key = 1 + random_below(&random, items), found;
        size_t at = random_below(&(struct random){key}, 2 * items);
        BEGIN();
        for (;; at = at + 1 < 2 * items ? at + 1 : 0) {
            ITER();
            found = LOAD(slots[at].key);
            if (!found || found == key)
                break;
        }
        END();
        if (!found)
            STORE(slots[at].key, key);
        uint64_t count = LOAD(slots[at].count);
        STORE(slots[at].count, count + 1);
    }
    END();
    free(slots);
}

struct node {
    struct node *child[2];
    uint32_t key;
    uint16_t uses;
};

/* The link that holds `key`, or the empty one where it belongs. */
static struct node **find_link(struct recording *out, struct node **link, uint32_t key)
{
    BEGIN();
    for (struct node *node; (node = LOAD(*link));) {
        ITER();
        uint32_t here = LOAD(node->key);
        if (here == key)
            break;
        link = &node->child[key > here];
    }
    END();
    return link;
}

static void insert_node(struct recording *out, struct node **link, uint32_t key)
{
    struct node *node = allocate_zeroed(1, sizeof *node);
    add_event(&out->events, SD3_ALLOC, 0, (uintptr_t)node, sizeof *node);
    STORE(node->child[0], NULL);
    STORE(node->child[1], NULL);
    STORE(node->key, key);
    STORE(node->uses, 0);
    STORE(*link, node);
}

static void remove_node(struct recording *out, struct node **link)
{
    struct node *node = *link;
    if (LOAD(node->child[0]) && LOAD(node->child[1])) {
        link = &node->child[1];
        BEGIN();
        while (LOAD((*link)->child[0])) {
            ITER();
            link = &(*link)->child[0];
        }
        END();
        STORE(node->key, LOAD((*link)->key));
        node = *link;
    }
    STORE(*link, LOAD(node->child[!node->child[0]]));
    add_event(&out->events, SD3_FREE, 0, (uintptr_t)node, sizeof *node);
    free(node);
}

/* Returns the number of nodes. */
static size_t free_tree(struct node *node)
{
    if (!node)
        return 0;
    size_t count = 1 + free_tree(node->child[0]) + free_tree(node->child[1]);
    free(node);
    return count;
}

/* Inserts, finds and removes random keys in a binary search tree. */
static void churn_tree(struct recording *out, size_t items, uint64_t accesses)
{
    struct node *root = NULL;
    struct random random = {2};
    BEGIN();
    while (out->accesses < accesses) {
        ITER();
        uint32_t key = (uint32_t)random_below(&random, items);
        struct node **link = find_link(out, &root, key);
        if (!*link) {
            insert_node(out, link, key);
        } else if (random_one_in(&random, 2)) {
            remove_node(out, link);
        } else {
            uint16_t uses = LOAD((*link)->uses);
            STORE((*link)->uses, uses + 1);
        }
    }
    END();
    out->footprint += free_tree(root) * sizeof *root;
}

/* Compressed rows: a directed graph, or the pattern of a sparse matrix. */
struct rows {
    uint32_t *start;
    uint32_t *column;
};

enum {
    LONGEST_ROW = 12
};

static struct rows random_rows(struct recording *out, size_t count)
{
    struct random random = {3};
    struct rows rows = {.start = new_array(out, count + 1, sizeof *rows.start)};
    for (size_t i = 0; i < count; i++)
        rows.start[i + 1] = rows.start[i] + (uint32_t)random_between(&random, 1, LONGEST_ROW);
    rows.column = new_array(out, rows.start[count], sizeof *rows.column);
    for (size_t i = 0; i < rows.start[count]; i++)
        rows.column[i] = (uint32_t)random_below(&random, count);
    return rows;
}

static void free_rows(struct rows rows)
{
    free(rows.start);
    free(rows.column);
}

/* Breadth first, from one vertex after another. */
static void search_graph(struct recording *out, size_t items, uint64_t accesses)
{
    struct rows graph = random_rows(out, items);
    uint32_t *seen_in = new_array(out, items, sizeof *seen_in);
    uint32_t *queue = new_array(out, items + 1, sizeof *queue);
    BEGIN();
    for (uint32_t search = 1; out->accesses < accesses; search++) {
        ITER();
        STORE(queue[0], search % items);
        BEGIN();
        for (size_t head = 0, tail = 1; head < tail; head++) {
            ITER();
            uint32_t vertex = LOAD(queue[head]);
            uint32_t end = LOAD(graph.start[vertex + 1]);
            uint32_t edge = LOAD(graph.start[vertex]);
            BEGIN();
            for (; edge < end; edge++) {
                ITER();
                uint32_t next = LOAD(graph.column[edge]);
                if (LOAD(seen_in[next]) != search) {
                    STORE(seen_in[next], search);
                    STORE(queue[tail], next);
                    tail++;
                }
            }
            END();
        }
        END();
    }
    END();
    free_rows(graph);
    free(seen_in);
    free(queue);
}

/* Multiplies a vector by a sparse matrix, again and again. */
static void multiply_sparse(struct recording *out, size_t items, uint64_t accesses)
{
    struct rows matrix = random_rows(out, items);
    double *values = new_array(out, matrix.start[items], sizeof *values);
    double *vectors = new_array(out, 2 * items, sizeof *vectors);
    BEGIN();
    for (size_t step = 0; out->accesses < accesses; step++) {
        ITER();
        double *x = vectors + step % 2 * items, *y = vectors + (step + 1) % 2 * items;
        BEGIN();
        for (size_t row = 0; row < items; row++) {
            ITER();
            double sum = 0;
            uint32_t end = LOAD(matrix.start[row + 1]);
            uint32_t at = LOAD(matrix.start[row]);
            BEGIN();
            for (; at < end; at++) {
                ITER();
                uint32_t column = LOAD(matrix.column[at]);
                double value = LOAD(values[at]);
                sum += value * LOAD(x[column]);
            }
            END();
            STORE(y[row], sum);
        }
        END();
    }
    END();
    free_rows(matrix);
    free(values);
    free(vectors);
}

static void sift_down(struct recording *out, uint64_t *heap, size_t count, size_t at)
{
    uint64_t moving = LOAD(heap[at]);
    BEGIN();
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        ITER();
        uint64_t larger = LOAD(heap[child]);
        if (child + 1 < count && LOAD(heap[child + 1]) > larger)
            larger = heap[++child];
        if (larger <= moving)
            break;
        STORE(heap[at], larger);
    }
    END();
    STORE(heap[at], moving);
}

/* Heapsorts random numbers; the last sort stops part of the way. */
static void sort_numbers(struct recording *out, size_t items, uint64_t accesses)
{
    uint64_t *numbers = new_array(out, items, sizeof *numbers);
    struct random random = {4};
    while (out->accesses < accesses) {
        for (size_t i = 0; i < items; i++)
            numbers[i] = random_next(&random);
        BEGIN();
        for (size_t at = items / 2; at--;) {
            ITER();
            sift_down(out, numbers, items, at);
        }
        END();
        BEGIN();
        for (size_t count = items; --count && out->accesses < accesses;) {
            ITER();
            uint64_t largest = LOAD(numbers[0]);
            STORE(numbers[0], LOAD(numbers[count]));
            STORE(numbers[count], largest);
            sift_down(out, numbers, count, 0);
        }
        END();
    }
    free(numbers);
}

const struct workload small_workloads[ALGORITHMS] = {{"hash-small", count_keys, 8000},
                                                     {"tree-small", churn_tree, 10000},
                                                     {"graph-small", search_graph, 8000},
                                                     {"sparse-small", multiply_sparse, 3000},
                                                     {"sort-small", sort_numbers, 30000}};
const struct workload large_workloads[ALGORITHMS] = {{"hash-large", count_keys, 1000000},
                                                     {"tree-large", churn_tree, 1000000},
                                                     {"graph-large", search_graph, 600000},
                                                     {"sparse-large", multiply_sparse, 300000},
                                                     {"sort-large", sort_numbers, 1500000}};
