/* How a peer is reached: its address, the proxy and whom TLS trusts; and why that failed. */
#pragma once

#include "common/error.h"
#include "config/config.h"

#include <curl/curl.h>

enum {
    /* For the look-up, and again for TCP, the proxy and the TLS handshake together. It covers three
     * lost SYNs (1 + 2 + 4 s) or one dead name server (5 s), and a dead pool is still tried every
     * ten seconds. */
    ROUTE_CONNECT_SECONDS = 9
};

struct route {
    const struct pool_config *pool;
    char peer[URL_HOST_SIZE + 8];      /* "host:port" */
    char first_hop[URL_HOST_SIZE + 8]; /* the same of the proxy, or of the peer without one */
    char name[URL_HOST_SIZE];          /* the first hop's host if it has to be looked up, or "" */
    char detail[CURL_ERROR_SIZE];      /* libcurl's own words */
    bool lacks_descriptor;             /* the last socket could not be made for that */

    /* What the handshake showed. */
    bool has_certificate;
    uint8_t fingerprint[32];
    int chain_error; /* X509_V_OK or OpenSSL's reason */
};

/* Aims `easy` at `path` (with no slash in front) on `host` and `port`, with the pool's TLS and
 * proxy settings. The addresses of `name` and the contents of ca_file are left to the caller.
 * `route` stays where it is for as long as `easy` lives. */
bool route_apply(struct route *route, CURL *easy, const struct pool_config *pool, const char *host,
                 uint16_t port, const char *path, struct error *error);

/* Why a peer was not reached, or was lost. */
struct route_failure {
    struct error reason;
    struct error advice; /* "" where no fix is known */
};

/* Puts `result` in plain words. */
void route_explain(const struct route *route, CURL *easy, CURLcode result,
                   struct route_failure *out);
