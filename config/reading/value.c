#include "config/reading/value.h"

#include "common/file.h"
#include "common/memory.h"
#include "common/text/hex.h"
#include "common/text/text.h"
#include "config/paths.h"
#include "config/reading/keys.h"
#include "config/user_input.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/un.h>

enum {
    MAX_SOCKS5_CREDENTIAL = 255, /* bytes (RFC 1929) */
    WORD_SIZE = 160, /* the longest is a fingerprint as openssl prints it, of 114 bytes */
    MAX_SECRET_FILE = 2 * URL_CREDENTIAL_SIZE, /* bytes: the longest secret, and room to spare */
    MAX_GPU_INDEX = 9999, /* above any machine's, so that the driver's list decides what exists */
    GPU_LIST_SIZE = CONFIG_MAX_GPUS * (DEVICE_UUID_SIZE + 2), /* each with ", " after it */
};

static bool need_text(const struct value *value, struct error *error)
{
    return value->element->kind == ELEMENT_TEXT ||
           error_set(error, "must be text in double quotes, with no \\u0000");
}

static bool get_word(char out[WORD_SIZE], const struct element *element)
{
    struct error ignored;
    return element->kind == ELEMENT_TEXT &&
           user_input_trim(out, WORD_SIZE, element->text, &ignored);
}

static bool is_word(const struct element *element, const char *expected)
{
    char word[WORD_SIZE];
    return get_word(word, element) && strcasecmp(word, expected) == 0;
}

/* A number may be quoted. Anything else is NaN, which no range holds. */
static double get_number(const struct element *element)
{
    if (element->kind == ELEMENT_NUMBER)
        return element->number;
    char word[WORD_SIZE], *end;
    if (!get_word(word, element) || !*word || word[strspn(word, "0123456789.eE+-")])
        return NAN;
    double number = strtod(word, &end);
    return *end ? NAN : number;
}

static bool in_range(double number, const struct key *key)
{
    return number >= key->least && number <= key->most;
}

bool value_text(void *field, const struct value *value, struct error *error)
{
    return need_text(value, error) &&
           user_input_trim(field, value->key->size, value->element->text, error);
}

bool value_name(void *field, const struct value *value, struct error *error)
{
    if (!value_text(field, value, error))
        return false;
    for (char *at = field; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    return true;
}

bool value_password(void *field, const struct value *value, struct error *error)
{
    return need_text(value, error) &&
           user_input_copy(field, value->key->size, value->element->text, error);
}

bool value_path(void *field, const struct value *value, struct error *error)
{
    return value_text(field, value, error) && paths_resolve(field, value->file, error);
}

bool value_fits_socket(const char *path, struct error *error)
{
    size_t limit = sizeof((struct sockaddr_un){0}).sun_path - 1;
    return strlen(path) <= limit ||
           error_set(error,
                     "is too long: a Unix socket's path has at most %zu bytes, and this has "
                     "%zu: %s",
                     limit, strlen(path), path);
}

bool value_socket(void *field, const struct value *value, struct error *error)
{
    return value_path(field, value, error) && value_fits_socket(field, error);
}

/* Editors add a line end, and some a byte-order mark. Neither is part of the secret. */
static bool set_secret(char *out, size_t capacity, char *text, size_t size, struct error *error)
{
    if (strlen(text) != size)
        return error_set(error, "names a file that is not UTF-8 text");
    while (size && strchr("\r\n", text[size - 1]))
        text[--size] = '\0';
    if (strncmp(text, "\ufeff", strlen("\ufeff")) == 0)
        text += strlen("\ufeff");
    if (!*text || strpbrk(text, "\r\n"))
        return error_set(error, "must name a file with one line, and nothing else in it");
    return user_input_copy(out, capacity, text, error) ||
           error_set(error, "names a file whose line %s", error->message);
}

bool value_secret_file(void *field, const struct value *value, struct error *error)
{
    char path[CONFIG_PATH_SIZE];
    if (!need_text(value, error) ||
        !user_input_trim(path, sizeof path, value->element->text, error))
        return false;
    if (!*path)
        return true;
    if (!paths_find_credential(path) && !paths_resolve(path, value->file, error))
        return false;
    size_t size;
    char *text = file_read(path, MAX_SECRET_FILE, &size, error);
    /* The path is not quoted, because people type the secret itself in its place. */
    if (!text)
        return error_set(error,
                         "names a file that cannot be read (%s); it takes the path of a file, or "
                         "the name of a systemd credential, that holds the secret",
                         errno == ENXIO ? "it is a FIFO that nothing writes to" : strerror(errno));
    bool set = set_secret(field, value->key->size, text, size, error);
    sodium_memzero(text, size);
    free(text);
    return set;
}

bool value_whole(void *field, const struct value *value, struct error *error)
{
    double number = get_number(value->element);
    if (!in_range(number, value->key) || number != floor(number))
        return error_set(error, "must be a whole number from %.0f to %.0f", value->key->least,
                         value->key->most);
    *(unsigned *)field = (unsigned)number;
    return true;
}

static bool read_number(double *out, const struct value *value, const char *what,
                        struct error *error)
{
    double number = get_number(value->element);
    if (!in_range(number, value->key))
        return error_set(error, "must be %s from %g to %g, with no unit", what, value->key->least,
                         value->key->most);
    *out = number;
    return true;
}

bool value_real(void *field, const struct value *value, struct error *error)
{
    return read_number(field, value, "a number of seconds", error);
}

bool value_number(void *field, const struct value *value, struct error *error)
{
    return read_number(field, value, "a number", error);
}

static bool get_boolean(bool *out, const struct element *element)
{
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on"};
    *out = element->boolean;
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (is_word(element, words[i])) {
            *out = i % 2;
            return true;
        }
    }
    return element->kind == ELEMENT_BOOLEAN;
}

bool value_boolean(void *field, const struct value *value, struct error *error)
{
    return get_boolean(field, value->element) || error_set(error, "must be true or false");
}

bool value_choice(void *field, const struct value *value, struct error *error)
{
    bool on;
    if (get_boolean(&on, value->element))
        *(enum choice *)field = on ? CHOICE_ON : CHOICE_OFF;
    else if (is_word(value->element, "auto"))
        *(enum choice *)field = CHOICE_AUTO;
    else
        return error_set(error, "must be true, false or \"auto\"");
    return true;
}

bool value_word(void *field, const struct value *value, struct error *error)
{
    const char *const *words = value->key->words;
    error_format(error, "must be");
    for (unsigned i = 0; words[i]; i++) {
        if (is_word(value->element, words[i])) {
            memcpy(field, &i, sizeof i); /* these enums are unsigned ints */
            return true;
        }
        const char *joint = words[i + 1] ? "," : " or";
        error_format(error, "%s%s \"%s\"", error->message, i ? joint : "", words[i]);
    }
    return false;
}

/* One item may stand without the brackets of a list. */
static struct element as_list(const struct element *element)
{
    return element->kind == ELEMENT_LIST ? *element
                                         : (struct element){.count = 1, .children = element};
}

bool value_word_set(void *field, const struct value *value, struct error *error)
{
    struct element list = as_list(value->element);
    unsigned set = 0, index;
    for (size_t i = 0; i < list.count; i++) {
        if (!value_word(&index, &(struct value){&list.children[i], value->key, value->file}, error))
            return error_set(error, "is a list, of which each item %s", error->message);
        set |= 1U << index;
    }
    *(unsigned *)field = set;
    return true;
}

bool value_host_names(void *field, const struct value *value, struct error *error)
{
    struct host_names *hosts = field;
    struct element list = as_list(value->element);
    if (list.count > CONFIG_MAX_WEB_HOSTS)
        return error_set(error, "has more than %d names", CONFIG_MAX_WEB_HOSTS);
    const struct key name = {.size = sizeof hosts->names[0]};
    for (hosts->count = 0; hosts->count < list.count; hosts->count++) {
        char *host = hosts->names[hosts->count];
        struct value item = {&list.children[hosts->count], &name, value->file};
        if (!value_name(host, &item, error) || !url_is_host(host) || strchr(host, ':'))
            return error_set(error, "must be a list of host names with no scheme or port, as in "
                                    "[\"rig.example\"]");
    }
    return true;
}

bool value_hours(void *field, const struct value *value, struct error *error)
{
    struct hours *hours = field;
    struct element list = as_list(value->element);
    bool is_limited = !is_word(value->element, "");
    for (size_t minute = 0; minute < HOURS_MINUTES; minute++)
        hours->is_off[minute] = is_limited;
    if (!list.count)
        return error_set(error, "is empty; to mine at all hours, leave it out");
    for (size_t i = 0; is_limited && i < list.count; i++) {
        char ranges[WORD_SIZE];
        if (!get_word(ranges, &list.children[i]) || !hours_add(hours, ranges))
            return error_set(error, "must give a start and a different end on the 24-hour clock, "
                                    "as in \"22:00-06:00\"");
    }
    return true;
}

bool value_pool_url(void *field, const struct value *value, struct error *error)
{
    struct url *url = field;
    if (!need_text(value, error))
        return false;
    if (!url_parse(url, value->element->text, URL_STRATUM1, error))
        return error_set(error, "is wrong: %s", error->message);
    return url->protocol != URL_SOCKS5 ||
           error_set(error, "names a proxy; give that as proxy, and the pool as url");
}

bool value_proxy(void *field, const struct value *value, struct error *error)
{
    struct url *url = field;
    bool is_on;
    memset(url, 0, sizeof *url);
    if (is_word(value->element, "") || (get_boolean(&is_on, value->element) && !is_on))
        return true;
    return need_text(value, error) && value_read_proxy(url, value->element->text, error);
}

bool value_read_proxy(struct url *url, const char *text, struct error *error)
{
    if (!url_parse(url, text, URL_SOCKS5, error))
        return error_set(error, "is wrong: %s", error->message);
    if (url->protocol != URL_SOCKS5)
        return error_set(error, "must be a SOCKS5 proxy, as in \"socks5://127.0.0.1:9050\"");
    if (strlen(url->user) > MAX_SOCKS5_CREDENTIAL || strlen(url->password) > MAX_SOCKS5_CREDENTIAL)
        return error_set(error,
                         "has a user or a password of over %d bytes, which is SOCKS5's limit",
                         MAX_SOCKS5_CREDENTIAL);
    return true;
}

bool value_listen_address(void *field, const struct value *value, struct error *error)
{
    if (is_word(value->element, ""))
        return true;
    char word[WORD_SIZE] = "";
    double port = get_number(value->element);
    if (!isnan(port))
        snprintf(word, sizeof word, "localhost:%.17g", port);
    else
        get_word(word, value->element);
    struct url url;
    struct in6_addr bytes;
    bool parsed = !strpbrk(word, "/@") && url_parse(&url, word, URL_STRATUM1, error);
    if (parsed && strcmp(url.host, "localhost") == 0)
        snprintf(url.host, sizeof url.host, "127.0.0.1");
    if (!parsed || inet_pton(strchr(url.host, ':') ? AF_INET6 : AF_INET, url.host, &bytes) != 1)
        return error_set(error, "must be a numeric address and a port from 1 to 65535, as in "
                                "\"127.0.0.1:9420\", or \"0.0.0.0:9420\" for every interface");
    struct listen_address *address = field;
    address->port = url.port;
    return user_input_copy(address->host, sizeof address->host, url.host, error);
}

/* Takes plain hex, and what `openssl x509 -fingerprint -sha256` prints. */
bool value_fingerprint(void *field, const struct value *value, struct error *error)
{
    if (is_word(value->element, ""))
        return true;
    char word[WORD_SIZE] = "", digits[WORD_SIZE] = "";
    get_word(word, value->element);
    const char *at = strchr(word, '=') ? strchr(word, '=') + 1 : word;
    if (strncasecmp(at, "sha256:", strlen("sha256:")) == 0)
        at += strlen("sha256:");
    for (size_t count = 0; *at; at++)
        if (*at != ':' && *at != ' ')
            digits[count++] = *at;
    struct fingerprint *fingerprint = field;
    fingerprint->is_set = hex_decode_exact(fingerprint->sha256, sizeof fingerprint->sha256, digits);
    return fingerprint->is_set ||
           error_set(error, "must be the certificate's SHA-256 as 64 hex digits; \"openssl x509 "
                            "-noout -fingerprint -sha256\" prints it");
}

bool value_suggestion(void *field, const struct value *value, struct error *error)
{
    struct suggestion *suggestion = field;
    double number = get_number(value->element);
    if (in_range(number, value->key)) {
        suggestion->choice = CHOICE_ON;
        suggestion->difficulty = number;
        return true;
    }
    return (value_choice(&suggestion->choice, value, error) && suggestion->choice != CHOICE_ON) ||
           error_set(error, "must be a difficulty from %g to %g, false or \"auto\"",
                     value->key->least, value->key->most);
}

bool value_same_gpu(const struct gpu_name *a, const struct gpu_name *b)
{
    return a->index == b->index && strcmp(a->uuid, b->uuid) == 0;
}

static bool matches_uuid(const char *text)
{
    static const char pattern[] = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";
    for (size_t i = 0; i < sizeof pattern; i++)
        if (pattern[i] == 'x' ? !isxdigit((unsigned char)text[i]) : text[i] != pattern[i])
            return false;
    return true;
}

static bool read_gpu_text(struct gpu_name *out, const char *text, struct error *error)
{
    char word[DEVICE_UUID_SIZE];
    unsigned long index;
    *out = (struct gpu_name){0};
    if (user_input_trim(word, sizeof word, text, error)) {
        if (text_to_unsigned(&index, word, MAX_GPU_INDEX)) {
            out->index = (unsigned)index;
            return true;
        }
        bool prefixed = strncasecmp(word, "GPU-", 4) == 0 || strncasecmp(word, "MIG-", 4) == 0;
        if (prefixed && matches_uuid(word + 4)) {
            for (size_t i = 0; word[i]; i++)
                out->uuid[i] = (char)(i < 4 ? toupper : tolower)((unsigned char)word[i]);
            return true;
        }
    }
    return error_set(error,
                     "has \"%.64s\", which is neither an index nor a whole UUID "
                     "(\"GPU-...\"); \"hashwarp devices\" lists both",
                     text);
}

static bool read_gpu(struct gpu_name *out, const struct element *element, struct error *error)
{
    if (element->kind == ELEMENT_TEXT)
        return read_gpu_text(out, element->text, error);
    if (element->kind != ELEMENT_NUMBER)
        return error_set(error, "must name a GPU by its index or its UUID");
    char number[32];
    snprintf(number, sizeof number, "%.17g", element->number);
    return read_gpu_text(out, number, error);
}

bool value_gpu(void *field, const struct value *value, struct error *error)
{
    return read_gpu(field, value->element, error);
}

static bool select_gpu(struct gpu_selection *selection, const struct element *element,
                       struct error *error)
{
    if (selection->count == CONFIG_MAX_GPUS)
        return error_set(error, "names more than %d GPUs", CONFIG_MAX_GPUS);
    struct gpu_name *name = &selection->gpus[selection->count];
    if (!read_gpu(name, element, error))
        return false;
    for (size_t i = 0; i < selection->count; i++)
        if (value_same_gpu(name, &selection->gpus[i]))
            return *name->uuid ? error_set(error, "names %s twice", name->uuid)
                               : error_set(error, "names GPU %u twice", name->index);
    selection->count++;
    return true;
}

/* cgminer takes a range of indices, such as 0-3, in the place of one. */
static bool select_gpu_word(struct gpu_selection *selection, char *word, struct error *error)
{
    unsigned long first, last;
    char *dash = strchr(word, '-');
    if (!dash || !isdigit((unsigned char)*word) ||
        !text_to_unsigned(&last, dash + 1, MAX_GPU_INDEX))
        return select_gpu(selection, &(struct element){.kind = ELEMENT_TEXT, .text = word}, error);
    *dash = '\0';
    if (!text_to_unsigned(&first, word, last))
        return error_set(error, "has a range that is not a lower and a higher index, as in 0-3");
    for (unsigned long i = first; i <= last; i++)
        if (!select_gpu(selection, &(struct element){.kind = ELEMENT_NUMBER, .number = (double)i},
                        error))
            return false;
    return true;
}

static bool select_gpu_list(struct gpu_selection *selection, const char *text, struct error *error)
{
    char list[GPU_LIST_SIZE];
    if (!user_input_trim(list, sizeof list, text, error))
        return false;
    selection->all = strcasecmp(list, "all") == 0;
    if (selection->all || strcasecmp(list, "none") == 0)
        return true;
    char *rest;
    for (char *word = strtok_r(list, ", ", &rest); word; word = strtok_r(NULL, ", ", &rest))
        if (!select_gpu_word(selection, word, error))
            return false;
    return selection->count || error_set(error, "is empty; for no GPU, write \"none\"");
}

bool value_gpus(void *field, const struct value *value, struct error *error)
{
    struct gpu_selection *selection = field;
    const struct element *element = value->element;
    memset(selection, 0, sizeof *selection);
    if (element->kind == ELEMENT_TEXT)
        return select_gpu_list(selection, element->text, error);
    /* A bare number could be an index or a count. */
    if (element->kind != ELEMENT_LIST)
        return error_set(error, "must be \"all\", \"none\" or a list in brackets, as in [0, 2]");
    for (size_t i = 0; i < element->count; i++)
        if (!select_gpu(selection, &element->children[i], error))
            return false;
    return true;
}
