#include "daemon/sources/node/rpc.h"

#include "common/memory.h"

#include <stdlib.h>
#include <string.h>

enum {
    HTTP_UNAUTHORIZED = 401,
    HTTP_FORBIDDEN = 403, /* by Core's rpcallowip, or for one method by its rpcwhitelist */
    HTTP_NOT_FOUND = 404,
    HTTP_UNAVAILABLE = 503,
    /* Bytes. A template of a full 32 MB block is about 80 MB of JSON. */
    MAX_TEMPLATE = 128 * 1024 * 1024,
};

char *rpc_params(json_t *list)
{
    char *text = json_dumps(list, JSON_COMPACT);
    json_decref(list);
    return text;
}

char *rpc_wrap(const char *front, char *text, const char *back)
{
    size_t before = strlen(front), size = strlen(text), after = strlen(back) + 1;
    text = memory_resize(text, before + size + after);
    memcpy(text + before + size, back, after);
    memmove(text + before, text, size);
    /* NOLINTNEXTLINE(bugprone-not-null-terminated-result): `back` has brought the null. */
    return memcpy(text, front, before);
}

/* JSON-RPC 1.0 has no member "jsonrpc", but btcd answers no request that lacks it. */
char *rpc_encode(const struct rpc_request *request)
{
    char *front = memory_format("{\"jsonrpc\":\"1.0\",\"id\":1,\"method\":\"%s\",\"params\":",
                                request->method);
    char *body = rpc_wrap(front, request->params ? request->params : memory_format("[]"), "}");
    free(front);
    return body;
}

size_t rpc_reply_limit(const struct rpc_request *request)
{
    return request->digest ? MAX_TEMPLATE : TEMPLATE_JSON_MAX_PART;
}

static void read_error(struct rpc_reply *reply, const json_t *problem)
{
    const char *words =
        json_string_value(json_is_string(problem) ? problem : json_object_get(problem, "message"));
    reply->code = (long)json_integer_value(json_object_get(problem, "code"));
    /* An expired Bitcoin Cash Node says this to any call, with Peercoin's code for a bad block. */
    bool is_disabled = words && strstr(words, "RPC is disabled");
    reply->outcome = reply->code == RPC_CODE_UNKNOWN_METHOD              ? RPC_UNKNOWN_METHOD
                     : reply->code == RPC_CODE_WARMING_UP || is_disabled ? RPC_BUSY
                                                                         : RPC_REFUSED;
    error_format(&reply->error, "%s (error %ld)", words ? words : "no reason given", reply->code);
}

void rpc_read_reply(struct rpc_reply *out, const struct rpc_request *request, long status,
                    const char *body, size_t size)
{
    out->method = request->method;
    out->is_forbidden = status == HTTP_FORBIDDEN;
    if (status == HTTP_UNAUTHORIZED || out->is_forbidden) {
        out->outcome = out->is_forbidden && request->is_optional ? RPC_UNKNOWN_METHOD : RPC_DENIED;
        error_format(&out->error, "HTTP status %ld", status);
        return;
    }
    struct template_json json = {.text = body, .size = size};
    json_t *message =
        request->digest ? template_json_parse(&json) : json_loadb(body, size, 0, NULL);
    json_t *result = json_object_get(message, "result");
    const json_t *problem = json_object_get(message, "error");
    if (problem && !json_is_null(problem)) {
        read_error(out, problem);
    } else if (!result && status == HTTP_UNAVAILABLE) {
        out->outcome = RPC_BUSY;
        error_format(&out->error, "it is too busy for %s (HTTP status %ld)", request->method,
                     status);
    } else if (!result) {
        out->outcome = status == HTTP_NOT_FOUND ? RPC_UNKNOWN_METHOD : RPC_MALFORMED;
        error_format(&out->error, "its reply to %s, with HTTP status %ld, is not JSON-RPC%s",
                     request->method, status,
                     size > TEMPLATE_JSON_MAX_PART ? ", or has too much beside its transactions"
                                                   : "");
    } else if (request->digest) {
        out->digest = request->digest(result, json, request->argument, &out->error);
        out->outcome = out->digest ? RPC_ANSWERED : RPC_UNUSABLE;
    } else {
        out->result = json_incref(result);
    }
    json_decref(message);
}

void rpc_reply_clear(struct rpc_reply *reply)
{
    json_decref(reply->result);
    free(reply->digest);
    reply->result = reply->digest = NULL;
}
