#include "browser.h"

#include "support/harness.h"

#include <fcntl.h>
#include <json.h>
#include <spawn.h>
#include <stdarg.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    COMMAND_PIPE = 3, /* Where Chromium expects them. */
    REPLY_PIPE = 4,
    ABOVE_PIPES = 10
};

static struct {
    pid_t process;
    FILE *commands;
    FILE *replies;
    int last_id;
    char session[128];
    json_object *message; /* The latest. */
    bool has_loaded;
    char complaints[4096];
} browser;

static const char *text_at(const char *pointer)
{
    json_object *found;
    return json_pointer_get(browser.message, pointer, &found) == 0 && found
               ? json_object_get_string(found)
               : "";
}

static void receive(void)
{
    char *text = NULL;
    size_t capacity = 0;
    REQUIRE(getdelim(&text, &capacity, '\0', browser.replies) > 0);
    json_object_put(browser.message);
    browser.message = json_tokener_parse(text);
    REQUIRE(browser.message != NULL);

    const char *event = text_at("/method");
    browser.has_loaded |= strcmp(event, "Page.loadEventFired") == 0;
    bool is_request = strcmp(event, "Network.requestWillBeSent") == 0 &&
                      strcmp(text_at("/params/type"), "Document") != 0;
    if (is_request || strcmp(event, "Runtime.exceptionThrown") == 0 ||
        strcmp(event, "Runtime.consoleAPICalled") == 0 || strcmp(event, "Log.entryAdded") == 0) {
        size_t used = strlen(browser.complaints);
        snprintf(browser.complaints + used, sizeof browser.complaints - used, "%s\n", text);
    }
    free(text);
}

/* Leaves the reply in browser.message. The parameters are the inside of a JSON object. */
__attribute__((format(printf, 2, 3))) static void call(const char *method, const char *format, ...)
{
    fprintf(browser.commands, "{\"id\":%d,\"method\":\"%s\",%s\"params\":{", ++browser.last_id,
            method, browser.session);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(browser.commands, format, arguments);
    va_end(arguments);
    REQUIRE(fwrite("}}", sizeof "}}", 1, browser.commands) == 1 && fflush(browser.commands) == 0);
    do
        receive();
    while (strtol(text_at("/id"), NULL, 10) != browser.last_id);
    require(!*text_at("/error"), text_at("/error"), method, 0);
}

/* The text as a JSON string, which lasts until the next call. */
static const char *quoted(const char *text)
{
    static json_object *string;
    json_object_put(string);
    string = json_object_new_string(text);
    return json_object_to_json_string(string);
}

/* Returns this process's end of a pipe whose other end Chromium is to have as `number`. */
static FILE *add_pipe(posix_spawn_file_actions_t *actions, int number, int *far_end)
{
    int ends[2];
    REQUIRE(pipe2(ends, O_CLOEXEC) == 0);
    bool writes = number == COMMAND_PIPE;
    *far_end = fcntl(ends[!writes], F_DUPFD_CLOEXEC, ABOVE_PIPES);
    REQUIRE(*far_end >= 0 && close(ends[!writes]) == 0);
    REQUIRE(posix_spawn_file_actions_adddup2(actions, *far_end, number) == 0);
    FILE *near_end = fdopen(ends[writes], writes ? "w" : "r");
    REQUIRE(near_end != NULL);
    return near_end;
}

void start_browser(const char *directory)
{
    char data[4096];
    snprintf(data, sizeof data, "--user-data-dir=%s", directory);
    const char *arguments[] = {"chromium",
                               "--headless",
                               "--disable-gpu",
                               "--disable-quic",
                               "--disable-dev-shm-usage",
                               "--no-first-run",
                               "--disable-background-networking",
                               "--disable-component-update",
                               "--disable-sync",
                               "--remote-debugging-pipe",
                               "--no-startup-window",
                               "--log-level=3",
                               data,
                               geteuid() == 0 ? "--no-sandbox" : NULL,
                               NULL};
    posix_spawn_file_actions_t actions;
    int far_ends[2];
    REQUIRE(posix_spawn_file_actions_init(&actions) == 0);
    browser.commands = add_pipe(&actions, COMMAND_PIPE, &far_ends[0]);
    browser.replies = add_pipe(&actions, REPLY_PIPE, &far_ends[1]);
    REQUIRE(posix_spawnp(&browser.process, *arguments, &actions, NULL, (char **)arguments,
                         environ) == 0);
    posix_spawn_file_actions_destroy(&actions);
    close(far_ends[0]);
    close(far_ends[1]);

    call("Target.createTarget", "\"url\":\"about:blank\"");
    call("Target.attachToTarget", "\"flatten\":true,\"targetId\":%s",
         quoted(text_at("/result/targetId")));
    snprintf(browser.session, sizeof browser.session, "\"sessionId\":%s,",
             quoted(text_at("/result/sessionId")));
    call("Page.enable", " ");
    call("Runtime.enable", " ");
    call("Log.enable", " ");
    call("Network.enable", " ");
    call("Emulation.setFocusEmulationEnabled", "\"enabled\":true");
    set_window(1440, 900);
}

/* Chromium ends when its pipe closes. */
void stop_browser(void)
{
    fclose(browser.commands);
    fclose(browser.replies);
    REQUIRE(waitpid(browser.process, NULL, 0) == browser.process);
}

void open_page(const char *path)
{
    /* A new query makes it a new page, even if only the fragment differs from the last. */
    char url[4096];
    int length = (int)strcspn(path, "#");
    snprintf(url, sizeof url, "file://%.*s?%d%s", length, path, browser.last_id, path + length);
    browser.has_loaded = false;
    call("Page.navigate", "\"url\":%s", quoted(url));
    require(!*text_at("/result/errorText"), text_at("/result/errorText"), path, 0);
    while (!browser.has_loaded)
        receive();
}

void set_window(int width, int height)
{
    call("Emulation.setDeviceMetricsOverride",
         "\"width\":%d,\"height\":%d,\"deviceScaleFactor\":1,\"mobile\":false", width, height);
}

void prefer_scheme(const char *scheme)
{
    call("Emulation.setEmulatedMedia",
         "\"features\":[{\"name\":\"prefers-color-scheme\",\"value\":%s}]", quoted(scheme));
}

const char *evaluate(const char *expression)
{
    call("Runtime.evaluate", "\"awaitPromise\":true,\"expression\":%s", quoted(expression));
    require(!*text_at("/result/exceptionDetails"), text_at("/result/result/description"),
            expression, 0);
    return text_at("/result/result/value");
}

void click(const char *selector)
{
    char script[1024], position[64];
    snprintf(script, sizeof script,
             "{ const element = document.querySelector(%s);"
             "  element.scrollIntoView({block: 'nearest'});"
             "  const {x, y, width, height} = element.getBoundingClientRect();"
             "  `\"x\":${x + width / 2},\"y\":${y + height / 2}` }",
             quoted(selector));
    snprintf(position, sizeof position, "%s", evaluate(script));
    for (int up = 0; up < 2; up++)
        call("Input.dispatchMouseEvent", "\"type\":\"%s\",\"button\":\"left\",\"clickCount\":1,%s",
             up ? "mouseReleased" : "mousePressed", position);
}

void press(const char *key)
{
    /* The browser's own actions, such as moving the focus, go by a key's code or its text. */
    bool is_enter = strcmp(key, "Enter") == 0;
    int code = is_enter ? '\r' : strcmp(key, "Tab") == 0 ? '\t' : 0;
    const char *text = is_enter ? "\\r" : key[1] ? "" : key;
    for (int up = 0; up < 2; up++)
        call("Input.dispatchKeyEvent",
             "\"type\":\"%s\",\"key\":%s,\"windowsVirtualKeyCode\":%d,\"text\":\"%s\"",
             up ? "keyUp" : "keyDown", quoted(key), code, up ? "" : text);
}

void type(const char *text)
{
    for (; *text; text++)
        press((char[]){*text, '\0'});
}

const char *complaints(void)
{
    return browser.complaints;
}
