/* An AVL tree of nodes from the heap, under a random mix of insertions, removals and searches. */
#include "common.h"

#include <stdbool.h>
#include <stdio.h>

struct node {
    uint32_t key;
    int height;
    struct node *left;
    struct node *right;
};

static int height(const struct node *node)
{
    return node ? node->height : 0;
}

static struct node *measured(struct node *node)
{
    int left = height(node->left);
    int right = height(node->right);
    node->height = 1 + (left > right ? left : right);
    return node;
}

static struct node *rotate_left(struct node *node)
{
    struct node *top = node->right;
    node->right = top->left;
    top->left = measured(node);
    return measured(top);
}

static struct node *rotate_right(struct node *node)
{
    struct node *top = node->left;
    node->left = top->right;
    top->right = measured(node);
    return measured(top);
}

static struct node *balanced(struct node *node)
{
    int lean = height(node->left) - height(node->right);
    if (lean > 1) {
        if (height(node->left->left) < height(node->left->right))
            node->left = rotate_left(node->left);
        return rotate_right(node);
    }
    if (lean < -1) {
        if (height(node->right->right) < height(node->right->left))
            node->right = rotate_right(node->right);
        return rotate_left(node);
    }
    return measured(node);
}

static struct node *insert(struct node *node, uint32_t key)
{
    if (!node) {
        node = malloc(sizeof *node);
        if (!node)
            abort();
        *node = (struct node){.key = key, .height = 1};
        return node;
    }
    if (key < node->key)
        node->left = insert(node->left, key);
    else if (key > node->key)
        node->right = insert(node->right, key);
    return balanced(node);
}

static struct node *erase(struct node *node, uint32_t key)
{
    if (!node)
        return NULL;
    if (key < node->key) {
        node->left = erase(node->left, key);
    } else if (key > node->key) {
        node->right = erase(node->right, key);
    } else if (node->left && node->right) {
        const struct node *next = node->right;
        while (next->left)
            next = next->left;
        node->key = next->key;
        node->right = erase(node->right, node->key);
    } else {
        struct node *child = node->left ? node->left : node->right;
        free(node);
        return child;
    }
    return balanced(node);
}

static bool contains(const struct node *node, uint32_t key)
{
    while (node && node->key != key)
        node = key < node->key ? node->left : node->right;
    return node != NULL;
}

static void destroy(struct node *node)
{
    if (!node)
        return;
    destroy(node->left);
    destroy(node->right);
    free(node);
}

int main(int argc, char **argv)
{
    uint32_t rounds = (uint32_t)size_argument(argc, argv, 300000);
    uint32_t keys = 2 * rounds;
    struct node *root = NULL;
    uint64_t seed = 4;
    long found = 0;
    for (uint32_t i = 0; i < rounds; i++) {
        root = insert(root, next_random(&seed) % keys);
        found += contains(root, next_random(&seed) % keys);
        if (i % 2)
            root = erase(root, next_random(&seed) % keys);
    }
    printf("height %d, %ld found\n", height(root), found);
    destroy(root);
    return 0;
}
