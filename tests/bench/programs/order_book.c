/* Keeps an order book in a splay tree: orders add to a price level, and cancellations remove one.
 */
#include "common.h"

#include <stdio.h>
#include <stdlib.h>

struct level {
    struct level *left, *right;
    uint32_t price, quantity;
};

/* Brings the level with this price, or one next to it, to the root. */
static struct level *splay(struct level *root, uint32_t price)
{
    if (!root)
        return NULL;
    struct level *lower = NULL, *higher = NULL;
    struct level **lower_end = &lower, **higher_end = &higher;
    for (;;) {
        if (price < root->price && root->left) {
            struct level *child = root->left;
            if (price < child->price && child->left) {
                root->left = child->right;
                child->right = root;
                root = child;
            }
            *higher_end = root;
            higher_end = &root->left;
            root = root->left;
        } else if (price > root->price && root->right) {
            struct level *child = root->right;
            if (price > child->price && child->right) {
                root->right = child->left;
                child->left = root;
                root = child;
            }
            *lower_end = root;
            lower_end = &root->right;
            root = root->right;
        } else {
            break;
        }
    }
    *lower_end = root->left;
    *higher_end = root->right;
    root->left = lower;
    root->right = higher;
    return root;
}

static struct level *add(struct level *root, uint32_t price, uint32_t quantity)
{
    root = splay(root, price);
    if (root && root->price == price) {
        root->quantity += quantity;
        return root;
    }
    struct level *level = malloc(sizeof *level);
    if (!level)
        abort();
    *level = (struct level){.price = price, .quantity = quantity};
    if (root && price < root->price) {
        level->left = root->left;
        level->right = root;
        root->left = NULL;
    } else if (root) {
        level->right = root->right;
        level->left = root;
        root->right = NULL;
    }
    return level;
}

static struct level *remove_root(struct level *root)
{
    struct level *rest = splay(root->left, root->price);
    if (rest)
        rest->right = root->right;
    else
        rest = root->right;
    free(root);
    return rest;
}

static struct level *cancel(struct level *root, uint32_t price)
{
    root = splay(root, price);
    return root && root->price == price ? remove_root(root) : root;
}

int main(int argc, char **argv)
{
    uint32_t orders = (uint32_t)size_argument(argc, argv, 600000);
    uint64_t seed = 29;
    struct level *book = NULL;
    for (uint32_t i = 0; i < orders; i++) {
        uint32_t price = next_random(&seed) % (orders / 2 + 1);
        if (next_random(&seed) % 3 == 0)
            book = cancel(book, price);
        else
            book = add(book, price, 1 + next_random(&seed) % 100);
    }

    unsigned long long checksum = 0;
    while (book) {
        book = splay(book, 0);
        checksum = checksum * 31 + (uint64_t)book->price * book->quantity;
        book = remove_root(book);
    }
    printf("checksum %llu\n", checksum);
    return 0;
}
