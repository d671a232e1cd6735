/* browser.h - headless Chromium, driven through its debugging pipe.
   A failure to drive it aborts. */
#ifndef SD3_TESTS_BROWSER_H
#define SD3_TESTS_BROWSER_H

/* It keeps its own files in a new directory of this name, and ends when this process does. */
void start_browser(const char *directory);
void stop_browser(void);

/* Returns once the page has loaded. The path is absolute, and may end with a fragment. */
void open_page(const char *path);

void set_window(int width, int height);

/* "light" or "dark". */
void prefer_scheme(const char *scheme);

/* The expression's value as a string, awaited. It lasts until the next call of any of these. */
const char *evaluate(const char *expression);

/* With the mouse, in the middle of the first element that the CSS selector matches. */
void click(const char *selector);

/* A key as KeyboardEvent.key names it. */
void press(const char *key);
void type(const char *text);

/* All errors, console messages and requests but for the pages themselves, a line for each. */
const char *complaints(void);

#endif
