#include "config/url.h"

#include "common/memory.h"
#include "common/text/hex.h"
#include "common/text/text.h"
#include "config/user_input.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <fnmatch.h>
#include <net/if.h>
#include <sodium.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#define LETTERS_AND_DIGITS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

struct scheme {
    const char *name;
    enum url_protocol protocol;
    bool tls;
    uint16_t default_port; /* 0 where there is no usual one */
};

/* The first of each kind is its clean spelling. */
static const struct scheme schemes[] = {
    {"stratum+tcp", URL_STRATUM1, false, 0}, {"stratum", URL_STRATUM1, false, 0},
    {"stratum+ssl", URL_STRATUM1, true, 0},  {"stratum+tls", URL_STRATUM1, true, 0},
    {"stratum+tcps", URL_STRATUM1, true, 0}, {"stratum2+tcp", URL_STRATUM2, false, 0},
    {"http", URL_NODE, false, 80},           {"https", URL_NODE, true, 443},
    {"socks5", URL_SOCKS5, false, 1080},     {"socks5h", URL_SOCKS5, false, 1080},
};

static const struct scheme *clean_scheme(enum url_protocol protocol, bool tls)
{
    const struct scheme *scheme = schemes;
    while (scheme->protocol != protocol || scheme->tls != tls)
        scheme++;
    return scheme;
}

/* Steps `*text` over the scheme, if it has one. */
static const struct scheme *take_scheme(char **text, enum url_protocol assumed, struct error *error)
{
    char *name = *text;
    char *end = name + strspn(name, LETTERS_AND_DIGITS "+-_");
    if (strncmp(end, "://", 3) != 0) {
        if (!strstr(name, "//") && !strstr(name, ":/") && !strstr(name, ":\\"))
            return clean_scheme(assumed, false);
        error_format(error, "the URL must start like %s://", clean_scheme(assumed, false)->name);
        return NULL;
    }
    *end = '\0';
    *text = end + 3;
    struct text_guess guess = {.word = name};
    for (size_t i = 0; i < COUNT_OF(schemes); i++) {
        if (strcasecmp(name, schemes[i].name) == 0)
            return clean_scheme(schemes[i].protocol, schemes[i].tls);
        text_guess_offer(&guess, schemes[i].name);
    }
    if (guess.best)
        error_format(error, "unknown scheme \"%.32s\"; did you mean \"%s\"?", name, guess.best);
    else
        error_format(error, "unknown scheme \"%.32s\"; use %s", name,
                     assumed == URL_SOCKS5
                         ? "socks5"
                         : "stratum+tcp, stratum+ssl, stratum2+tcp, http or https");
    return NULL;
}

/* Undoes %XX. Any other percent sign stands for itself. */
static bool set_credential(char out[URL_CREDENTIAL_SIZE], char *text, struct error *error)
{
    char *decoded = text;
    for (const char *at = text; *at; at++) {
        uint8_t byte = (uint8_t)*at;
        if (*at == '%' && isxdigit((unsigned char)at[1]) && isxdigit((unsigned char)at[2])) {
            hex_decode_exact(&byte, 1, (char[]){at[1], at[2], '\0'});
            at += 2;
        }
        if (byte < ' ' || byte == 0x7f)
            return error_set(error, "the URL's user or password holds a control character");
        *decoded++ = (char)byte;
    }
    *decoded = '\0';
    return user_input_copy(out, URL_CREDENTIAL_SIZE, text, error) ||
           error_set(error, "the URL's user or password %s", error->message);
}

/* The last @ ends them, since a user name may be a mail address. */
static bool take_credentials(struct url *out, char **text, struct error *error)
{
    char *user = *text;
    char *end = strrchr(user, '@');
    if (!end)
        return true;
    *end = '\0';
    *text = end + 1;
    /* Guessing which side of it is the host could send the password to the wrong one. */
    if (strchr(user, '/'))
        return error_set(error, "the URL has a / before its last @; write a / in a password as "
                                "%%2F, and an @ in a path as %%40");
    char *password = strchr(user, ':');
    if (password)
        *password++ = '\0';
    return set_credential(out->user, user, error) &&
           (!password || set_credential(out->password, password, error));
}

static bool take_path(struct url *out, char *text, struct error *error)
{
    char *path = text + strcspn(text, "/");
    if (*path)
        *path++ = '\0';
    path += strspn(path, "/");
    size_t length = strlen(path);
    while (length && path[length - 1] == '/')
        path[--length] = '\0';
    if (length && (out->protocol == URL_STRATUM1 || out->protocol == URL_SOCKS5))
        return error_set(error, "nothing may follow the port in this kind of URL%s",
                         out->protocol == URL_STRATUM1
                             ? "; a Stratum V2 pool with a key is written stratum2+tcp://"
                             : "");
    if (path[strspn(path, LETTERS_AND_DIGITS "-._~%/+=,:")])
        return error_set(error, "the URL's path holds a character that must be written as %%XX");
    return user_input_copy(out->path, sizeof out->path, path, error) ||
           error_set(error, "the URL's path %s", error->message);
}

/* A link-local address is followed by its zone, which names the interface: "fe80::1%eth0". */
static bool is_ipv6(const char *host)
{
    char address[INET6_ADDRSTRLEN];
    size_t length = strcspn(host, "%");
    snprintf(address, sizeof address, "%.*s", (int)length, host);
    if (length >= sizeof address || inet_pton(AF_INET6, address, &(struct in6_addr){0}) != 1)
        return false;
    if (!host[length])
        return true;
    const char *zone = host + length + 1;
    size_t zone_length = strspn(zone, LETTERS_AND_DIGITS "-._");
    return zone_length > 0 && zone_length < IF_NAMESIZE && !zone[zone_length];
}

/* An interface's name keeps its case. RFC 6874 writes the sign before it as "%25". */
static void copy_host(char *out, const char *host, size_t length)
{
    size_t at = 0;
    for (; at < length && host[at] != '%'; at++)
        *out++ = (char)tolower((unsigned char)host[at]);
    if (length - at > strlen("%25") && strncmp(host + at, "%25", strlen("%25")) == 0) {
        *out++ = '%';
        at += strlen("%25");
    }
    memcpy(out, host + at, length - at);
}

/* Leaves `*text` at the colon before the port, or at the end. */
static bool take_host(struct url *out, char **text, struct error *error)
{
    bool bracketed = **text == '[';
    char *host = *text + bracketed;
    size_t length = strcspn(host, bracketed ? "]" : ":");
    if (!bracketed && strchr(host, ':') != strrchr(host, ':'))
        return error_set(error, "the URL has too many colons; an IPv6 address goes in brackets, "
                                "as in [::1]:3333");
    if (length == 0 || length >= sizeof out->host)
        return error_set(error, length ? "the URL's host is too long" : "the URL has no host");
    copy_host(out->host, host, length);
    if (bracketed && (!host[length] || !is_ipv6(out->host)))
        return error_set(error, "the URL's brackets must hold an IPv6 address, as in [::1]:3333");
    if (!bracketed && (out->host[strspn(out->host, LETTERS_AND_DIGITS "-._")] || host[0] == '.' ||
                       strstr(out->host, "..")))
        return error_set(error, "the URL's host must be ASCII letters, digits and hyphens, with "
                                "single dots between; write other names in their xn-- form");
    *text = host + length + bracketed;
    return true;
}

static bool set_port(struct url *out, const char *text, const struct scheme *scheme,
                     struct error *error)
{
    unsigned long port = scheme->default_port;
    if (!*text && !port)
        return error_set(error, "the URL has no port; add the pool's, as in pool.example:3333");
    if (*text && (*text != ':' || !text_to_unsigned(&port, text + 1, UINT16_MAX) || !port))
        return error_set(error, "the URL's port must be a number from 1 to 65535");
    out->port = (uint16_t)port;
    return true;
}

/* Takes off quotes that a shell or a service file passed on, and the brackets of mail and chat. */
static char *unwrap(char *text)
{
    size_t length = strlen(text);
    if (length < 2 || !strchr("\"'<", text[0]) ||
        text[length - 1] != (text[0] == '<' ? '>' : text[0]))
        return text;
    text[length - 1] = '\0';
    return text + 1;
}

/* cgminer takes a proxy and a bar before the URL, as in "socks5:127.0.0.1:9050|stratum+tcp://...".
 */
static bool take_proxy(struct url *out, char **text, struct error *error)
{
    char *bar = strchr(*text, '|');
    if (!bar || fnmatch("@(socks[45]?([ah]):|http?(0):[!/])*", *text, FNM_EXTMATCH) != 0)
        return true;
    if (strncmp(*text, "socks5", strlen("socks5")) != 0)
        return error_set(error,
                         "the proxy before the | must be SOCKS5, as in socks5:HOST:PORT|URL");
    *bar = '\0';
    char *proxy = strchr(*text, ':') + 1;
    *text = bar + 1;
    return (user_input_copy(out->proxy, sizeof out->proxy, proxy + strspn(proxy, "/"), error) &&
            *out->proxy) ||
           error_set(error, "the proxy before the | must be a host and a port");
}

/* These are bfgminer's, and pools print them for every miner. Those without advice are accepted,
 * since they ask for what hashwarp does anyway. */
static const struct {
    const char *pattern, *advice;
} fragments[] = {
    {"@(?(no)xnsub|skipcbcheck|cksuggest|notls|noredirect)", NULL},
    {"@(tls|tlsca)?(=*)", "write stratum+ssl:// instead"},
    {"redirect?(=*)", "set allow_redirect in the file instead"},
    {"cksuggest=*", "use --suggest-diff or suggest_difficulty instead"},
    {"getcbaddr?(=*)", "use --payout-address or payout_address instead"},
    {"*", "remove it; only #xnsub has an effect"},
};

static bool take_fragments(struct url *out, char *text, struct error *error)
{
    char *rest = strchr(text, '#');
    if (!rest)
        return true;
    *rest++ = '\0';
    for (const char *word; (word = strtok_r(rest, "#,&", &rest));) {
        size_t i = 0;
        while (fnmatch(fragments[i].pattern, word, FNM_EXTMATCH | FNM_CASEFOLD) != 0)
            i++;
        if (fragments[i].advice)
            return error_set(error, "the URL has a word after # that hashwarp does not take; %s",
                             fragments[i].advice);
        out->has_xnsub |= out->protocol == URL_STRATUM1 && strcasecmp(word, "xnsub") == 0;
    }
    return true;
}

/* Services that host nodes put the key to an account in the path. Such a key is long, while the
 * other words in a node's path, except for a wallet's name, are short. */
static bool has_key_in_path(const struct url *url)
{
    enum {
        SHORTEST_KEY = 16
    };
    return url->protocol == URL_NODE && strlen(url->path) >= SHORTEST_KEY &&
           strncmp(url->path, "wallet/", strlen("wallet/")) != 0;
}

static bool parse(struct url *out, char *text, enum url_protocol assumed, struct error *error)
{
    if (strchr(text, ' '))
        return error_set(error, "the URL holds a space; give the URL alone, without flags");
    const struct scheme *scheme =
        take_proxy(out, &text, error) ? take_scheme(&text, assumed, error) : NULL;
    if (!scheme)
        return false;
    out->protocol = scheme->protocol;
    out->tls = scheme->tls;
    if (strstr(text, "://"))
        return error_set(error, "the URL has two schemes; keep one");
    if (!take_credentials(out, &text, error) || !take_fragments(out, text, error) ||
        !take_path(out, text, error) || !take_host(out, &text, error) ||
        !set_port(out, text, scheme, error))
        return false;
    bool ipv6 = strchr(out->host, ':');
    snprintf(out->text, sizeof out->text, "%s://%s%s%s:%u%s%s", scheme->name, ipv6 ? "[" : "",
             out->host, ipv6 ? "]" : "", out->port, *out->path ? "/" : "",
             has_key_in_path(out) ? "***" : out->path);
    return true;
}

bool url_parse(struct url *out, const char *text, enum url_protocol assumed, struct error *error)
{
    memset(out, 0, sizeof *out);
    char copy[URL_TEXT_SIZE + 6 * URL_CREDENTIAL_SIZE]; /* room for both, all as %XX */
    if (!user_input_trim(copy, sizeof copy, text, error))
        return error_set(error, "the URL %s", error->message);
    bool parsed = parse(out, unwrap(copy), assumed, error);
    sodium_memzero(copy, sizeof copy);
    return parsed;
}

bool url_has_secret(const char *text)
{
    struct url url;
    struct error unused;
    return strchr(text, '@') || (url_parse(&url, text, URL_NODE, &unused) && has_key_in_path(&url));
}

bool url_is_host(const char *text)
{
    size_t length = strspn(text, LETTERS_AND_DIGITS ".-_");
    return is_ipv6(text) || (length > 0 && length < URL_HOST_SIZE && !text[length]);
}

bool url_is_loopback(const char *host)
{
    struct in_addr v4;
    struct in6_addr v6;
    if (inet_pton(AF_INET, host, &v4) == 1)
        return ntohl(v4.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
    if (inet_pton(AF_INET6, host, &v6) == 1)
        return IN6_IS_ADDR_LOOPBACK(&v6);
    return strcmp(host, "localhost") == 0;
}
