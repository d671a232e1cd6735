// Each line that says `names:` has sites with just these variables.
#include <stdio.h>
#include <stdlib.h>

struct image {
    int width;
    int rows[4];
    unsigned char *data;
    struct image *next;
    struct {
        int x, y;
    } corner;
};
static int grid[4][4], total;
static struct image images[2];

static void touch(struct image *s, int *p, int **table, int i)
{
    total = 1;               // names: total
    grid[i][1] = 1;          // names: grid
    grid[2][3] = 1;          // names: grid
    *p = 1;                  // names: *p
    p[i] = 1;                // names: p[]
    table[0][i] = 1;         // names: table[] table[][]
    s->width = 1;            // names: s->width
    s->rows[i] = 1;          // names: s->rows[]
    s->data[i] = 1;          // names: s->data s->data[]
    s->next->corner.y = 1;   // names: s->next s->next->corner.y
    s[i].corner.x = 1;       // names: s[].corner.x
    images[i].width = 1;     // names: images[].width
    images[1].corner.y = 1;  // names: images[].corner.y
    images[0] = *s;          // names: *s images
}

static void read_lines(void)
{
    static char text[] = "one", line[8];
    FILE *input = fmemopen(text, 3, "r");
    fgets(line, 8, input);   // names: line
    fgets(line, 8, input);   // names:
    fclose(input);
}

int main(void)
{
    static unsigned char bytes[2];
    int *row = grid[0];
    images[0] = (struct image){.data = bytes, .next = images};
    touch(images, row, &row, 1);
    read_lines();
    return EXIT_SUCCESS;
}
