#include "daemon/report/monitoring/cgminer.h"

#include "common/memory.h"
#include "common/release.h"
#include "daemon/report/monitoring/sections.h"

#include <jansson.h>
#include <math.h>
#include <string.h>

/* These are cgminer's own numbers, which clients test for. */
enum {
    CODE_POOLS = 7,
    CODE_DEVICES = 9,
    CODE_UNKNOWN_COMMAND = 14,
    CODE_BAD_JSON = 23,
    CODE_NO_COMMAND = 24,
    CODE_DENIED = 45,
};

enum {
    MAX_JOINED = 16, /* over twice the commands that are answered */
    NAME_SIZE = 32,  /* over twice the longest name in cgminer */
};

static const struct query {
    const char *name, *section;
    unsigned code;
    const char *message;
    void (*write)(struct record_writer *writer, const struct snapshot *snapshot);
} queries[] = {
    {"version", "VERSION", 22, "CGMiner versions", sections_version},
    {"config", "CONFIG", 33, "CGMiner config", sections_config},
    {"summary", "SUMMARY", 11, "Summary", sections_summary},
    {"pools", "POOLS", CODE_POOLS, "Pool(s)", sections_pools},
    {"devs", "DEVS", CODE_DEVICES, "GPU(s)", sections_devs},
    {"devdetails", "DEVDETAILS", 69, "Device Details", sections_devdetails},
    {"stats", "STATS", 70, "CGMiner stats", sections_stats},
};

/* The commands for which cgminer asks for write access. */
static const char *const denied[] = {
    "addpool",      "ascdisable",   "ascenable",  "ascidentify",   "ascset",    "debug",
    "disablepool",  "enablepool",   "gpudisable", "failover-only", "gpuenable", "gpuengine",
    "gpufan",       "gpuintensity", "gpumem",     "gpurestart",    "gpuvddc",   "hotplug",
    "lockstats",    "pgadisable",   "pgaenable",  "pgaidentify",   "pgaset",    "poolquota",
    "poolpriority", "privileged",   "quit",       "removepool",    "restart",   "save",
    "setconfig",    "switchpool",   "zero",
};

struct reply {
    struct record_writer writer;
    const struct snapshot *snapshot;
};

static void write_json(struct reply *reply, const char *punctuation)
{
    if (reply->writer.json)
        fputs(punctuation, reply->writer.out);
}

/* A whole reply: a status, and the query's section. Without a query, the status is an error. */
static void write_reply(struct reply *reply, const struct query *query, unsigned code,
                        const char *message)
{
    struct record_writer *writer = &reply->writer;
    write_json(reply, "{");
    record_open_section(writer, "STATUS");
    record_open(writer, NULL);
    record_text(writer, "STATUS", query ? "S" : "E");
    record_number(writer, "When", 0, floor(reply->snapshot->time));
    record_count(writer, "Code", code);
    record_text(writer, "Msg", message);
    record_text(writer, "Description", "hashwarp " HASHWARP_VERSION);
    record_close(writer);
    record_close_section(writer);
    if (query) {
        record_open_section(writer, query->section);
        query->write(writer, reply->snapshot);
        record_close_section(writer);
    }
    write_json(reply, "\"id\":1}");
}

static void answer_query(struct reply *reply, const struct query *query)
{
    const struct snapshot *snapshot = reply->snapshot;
    char counted[64];
    snprintf(counted, sizeof counted, "%zu %s",
             query->code == CODE_POOLS ? snapshot->pool_count : snapshot->device_count,
             query->message);
    bool is_counted = query->code == CODE_POOLS || query->code == CODE_DEVICES;
    write_reply(reply, query, query->code, is_counted ? counted : query->message);
}

static void answer_name(struct reply *reply, const char *name)
{
    for (size_t i = 0; i < COUNT_OF(queries); i++) {
        if (strcmp(name, queries[i].name) == 0) {
            answer_query(reply, &queries[i]);
            return;
        }
    }
    for (size_t i = 0; i < COUNT_OF(denied); i++) {
        if (strcmp(name, denied[i]) == 0) {
            char message[64];
            snprintf(message, sizeof message, "Access denied to '%s' command", denied[i]);
            write_reply(reply, NULL, CODE_DENIED, message);
            return;
        }
    }
    write_reply(reply, NULL, CODE_UNKNOWN_COMMAND, "Invalid command");
}

/* Splits "a+b+a" into its distinct names. Returns 0 if there are too many, or if one could be no
 * command's name, so what it returns can be written without escapes. */
static size_t split_names(char names[MAX_JOINED][NAME_SIZE], const char *text, size_t size)
{
    static const char letters[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-";
    size_t count = 0;
    for (size_t start = 0, end = 0; start < size; start = ++end) {
        while (end < size && text[end] != '+')
            end++;
        char name[NAME_SIZE] = "";
        if (end - start >= sizeof name)
            return 0;
        memcpy(name, text + start, end - start);
        if (strspn(name, letters) != end - start)
            return 0;
        bool is_new = *name && strcmp(name, "id") != 0;
        for (size_t i = 0; i < count; i++)
            is_new &= strcmp(names[i], name) != 0;
        if (is_new && count == MAX_JOINED)
            return 0;
        if (is_new)
            memcpy(names[count++], name, sizeof name);
    }
    return count;
}

static void answer_command(struct reply *reply, const char *command, size_t size)
{
    char names[MAX_JOINED][NAME_SIZE];
    size_t count = split_names(names, command, size);
    if (count == 0 || !memchr(command, '+', size)) {
        answer_name(reply, count ? names[0] : "");
        return;
    }
    write_json(reply, "{");
    for (size_t i = 0; i < count; i++) {
        fprintf(reply->writer.out, reply->writer.json ? "\"%s\":[" : "CMD=%s|", names[i]);
        answer_name(reply, names[i]);
        write_json(reply, "],");
    }
    write_json(reply, "\"id\":1}");
}

void cgminer_answer(FILE *out, const char *request, size_t size, const struct snapshot *snapshot)
{
    /* Unlike cgminer, take `echo summary | nc` as it is meant. strchr also matches a NUL. */
    while (size > 0 && strchr("\r\n", request[size - 1]))
        size--;
    struct reply reply = {{.out = out, .json = size > 0 && request[0] == '{'}, snapshot};
    if (!reply.writer.json) {
        const char *parameter = memchr(request, '|', size);
        answer_command(&reply, request, parameter ? (size_t)(parameter - request) : size);
        return;
    }
    json_t *root = json_loadb(request, size, 0, NULL);
    const json_t *command = json_object_get(root, "command");
    if (!root)
        write_reply(&reply, NULL, CODE_BAD_JSON, "Invalid JSON");
    else if (!json_is_string(command))
        write_reply(&reply, NULL, CODE_NO_COMMAND, "Missing JSON 'command'");
    else
        answer_command(&reply, json_string_value(command), json_string_length(command));
    json_decref(root);
}
