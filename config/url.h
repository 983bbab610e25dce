/* The address of a pool, a node or a proxy. */
#pragma once

#include "common/error.h"

#include <stdint.h>

enum {
    URL_HOST_SIZE = 256, /* DNS allows 253 bytes */
    URL_PATH_SIZE = 256,
    URL_TEXT_SIZE = 560, /* those two, a scheme and a port */
    /* Pools take lists of options as the password, and of addresses as the user. */
    URL_CREDENTIAL_SIZE = 4096 + 1
};

enum url_protocol {
    URL_STRATUM1,
    URL_STRATUM2,
    URL_NODE,
    URL_SOCKS5,
};

struct url {
    enum url_protocol protocol;
    bool tls;
    bool has_xnsub;           /* it ends in "#xnsub", by which pools ask for extranonce_subscribe */
    char host[URL_HOST_SIZE]; /* lower case; IPv6 has no brackets, and may have a "%zone" */
    uint16_t port;
    char path[URL_PATH_SIZE]; /* without the slashes around it: a V2 authority key, a node's path */
    char user[URL_CREDENTIAL_SIZE];
    char password[URL_CREDENTIAL_SIZE];
    char text[URL_TEXT_SIZE];  /* the clean spelling, without credentials or a key: safe to show */
    char proxy[URL_TEXT_SIZE]; /* HOST:PORT, if it has cgminer's form "socks5:HOST:PORT|URL" */
};

/* Reads a URL as people paste it. Without a scheme it is `assumed`. The error holds no secret. */
bool url_parse(struct url *out, const char *text, enum url_protocol assumed, struct error *error);

/* Tells whether a URL, as it was typed, holds anything that other users must not see. */
bool url_has_secret(const char *text);

/* Tells whether a name or an address from a peer may stand in a URL, and brings no other part with
 * it. */
bool url_is_host(const char *text);

/* Tells whether `host` is "localhost", or a numeric address on loopback. */
bool url_is_loopback(const char *host);
