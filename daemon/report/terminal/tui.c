#include "daemon/report/terminal/tui.h"

#include "common/text/units.h"
#include "daemon/base/log.h"
#include "daemon/report/terminal/status_text.h"

#include <curses.h>
#include <langinfo.h>
#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <wchar.h>

enum {
    AXIS_WIDTH = 12,     /* "999.99 GH/s" and a space */
    MAX_GRAPH_ROWS = 10, /* in eighths of a row, that shows a change of about one percent */
    MAX_LIST_ROWS = 16,  /* a status has no more shares than that */
};

/* The graph takes this part of the rows that the tables leave, and the two lists halve the rest. */
static const double graph_part = 0.4;

/* Lines are drawn from `row` down to just above `end`. Those that do not fit are only counted. */
struct region {
    int row, end;
};

static bool has_utf8(void)
{
    return strcmp(nl_langinfo(CODESET), "UTF-8") == 0;
}

bool tui_open(struct error *error)
{
    setlocale(LC_CTYPE, "");
    if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO))
        return error_set(error, "top needs a terminal; \"hashwarp status\" does not");
    /* ncurses would keep to these through a resize. */
    unsetenv("LINES");
    unsetenv("COLUMNS");
    /* The ncurses in our archive does not know where this system keeps its terminal types. */
    setenv("TERMINFO_DIRS", "/etc/terminfo:/lib/terminfo:/usr/share/terminfo", false);
    if (!newterm(NULL, stdout, stdin))
        return error_set(error, "the terminal's type is unknown; set TERM, to xterm for example");
    cbreak();
    noecho();
    keypad(stdscr, TRUE);
    curs_set(0);
    if (has_colors() && log_wants_colour(STDOUT_FILENO)) {
        start_color();
        use_default_colors();
        init_pair(TONE_GOOD, COLOR_GREEN, -1);
        init_pair(TONE_WARNING, COLOR_YELLOW, -1);
        init_pair(TONE_BAD, COLOR_RED, -1);
    }
    return true;
}

static void set_tone(enum tone tone)
{
    attr_set(tone == TONE_HEADING ? A_BOLD : A_NORMAL,
             (short)(COLORS > 0 && tone >= TONE_GOOD ? tone : 0), NULL);
}

static void draw_row(struct region *region, enum tone tone, const char *text)
{
    if (region->row++ >= region->end)
        return;
    move(region->row - 1, 0);
    set_tone(tone);
    mbstate_t state = {0};
    for (int column = 0; *text;) {
        wchar_t character;
        size_t size = mbrtowc(&character, text, strlen(text), &state);
        int width = size <= MB_CUR_MAX ? wcwidth(character) : -1;
        column += width < 0 ? 1 : width;
        if (column > COLS)
            break;
        addnstr(width < 0 ? "?" : text, width < 0 ? 1 : (int)size);
        for (text++; (*text & 0xc0) == 0x80;)
            text++;
    }
}

/* A table's row is cut at the window's edge. An indented line explains the one above it, as a
 * problem's cause and advice do, so it is wrapped between words instead. */
static void draw_line(void *context, enum tone tone, const char *text)
{
    struct error rest;
    while (*text == ' ' && strlen(text) > (size_t)COLS) {
        const char *gap = memrchr(text, ' ', (size_t)COLS + 1);
        if (gap <= text + strspn(text, " "))
            break;
        struct error row;
        error_format(&row, "%.*s", (int)(gap - text), text);
        draw_row(context, tone, row.message);
        error_format(&rest, " %s", gap);
        text = rest.message;
    }
    draw_row(context, tone, text);
}

/* Draws a column a second, with the latest at the right. */
static void draw_graph(struct region *region, const json_t *history, int rows)
{
    static const char *const blocks[] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    static const char *const letters[] = {" ", "_", "_", "_", "=", "=", "=", "#", "#"};
    const char *const *eighths = has_utf8() ? blocks : letters;
    int count = (int)json_array_size(history), shown = (int)fmin(count, COLS - AXIS_WIDTH);
    double top = 0;
    for (int i = count - shown; i < count; i++)
        top = fmax(top, json_number_value(json_array_get(history, (size_t)i)));

    set_tone(TONE_PLAIN);
    mvprintw(region->row, 0, "%*s", AXIS_WIDTH - 1, units_rate(top).text);
    if (rows > 1)
        mvprintw(region->row + rows - 1, 0, "%*s", AXIS_WIDTH - 1, "0");
    set_tone(TONE_GOOD);
    for (int i = count - shown; i < count && top > 0; i++) {
        double height = json_number_value(json_array_get(history, (size_t)i)) / top * rows * 8;
        for (int row = 0; row < rows; row++)
            mvaddstr(region->row + rows - 1 - row, COLS - count + i,
                     eighths[(int)fmin(fmax(round(height) - row * 8, 0), 8)]);
    }
    region->row += rows;
}

static void draw_tables(struct region *region, const json_t *status)
{
    struct text_sink sink = {region, draw_line};
    status_text_pools(&sink, status);
    status_text_devices(&sink, status);
    status_text_blocks(&sink, json_object_get(status, "found_blocks"), STATUS_TEXT_BLOCKS);
    status_text_earnings(&sink, json_object_get(status, "totals"));
}

static void draw_status(struct region *region, const json_t *status)
{
    struct text_sink sink = {region, draw_line};
    status_text_overview(&sink, status);

    /* The tables come first; the graph and the two lists share what they leave. */
    struct region trial = {region->row, 0};
    draw_tables(&trial, status);
    int spare = region->end - trial.row;
    if (spare >= 2)
        draw_graph(region, json_object_get(status, "history"),
                   (int)fmin(fmax(spare * graph_part, 2), MAX_GRAPH_ROWS));
    draw_tables(region, status);
    spare = region->end - region->row - 2;
    if (spare >= 2) {
        status_text_line(&sink, TONE_HEADING, "RECENT SHARES");
        status_text_shares(&sink, status, (size_t)fmin(spare * 0.5, MAX_LIST_ROWS));
        status_text_line(&sink, TONE_HEADING, "EVENTS");
        status_text_events(&sink, status, (size_t)(region->end - region->row));
    } else if (region->row > region->end && region->end > 0) {
        struct region last = {region->end - 1, region->end};
        move(last.row, 0);
        clrtoeol();
        status_text_line(&(struct text_sink){&last, draw_line}, TONE_WARNING,
                         "(%d more lines need a taller window)", region->row - region->end + 1);
    }
}

void tui_draw(const json_t *status, const char *message)
{
    erase();
    struct region region = {0, LINES - 1};
    if (status)
        draw_status(&region, status);
    else
        draw_line(&region, TONE_WARNING, "waiting for the daemon");
    region = (struct region){LINES - 1, LINES};
    draw_line(&region, *message ? TONE_WARNING : TONE_HEADING,
              *message ? message
                       : "p pause   r resume   1-9 switch to pool   a automatic   q quit");
    refresh();
}

int tui_wait(double seconds)
{
    timeout((int)(seconds * 1000));
    int key = getch();
    return key == ERR || key == KEY_RESIZE ? -1 : key;
}

void tui_close(void)
{
    endwin();
}
