#include "daemon/base/net/route.h"

#include "common/text/hex.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fnmatch.h>
#include <openssl/ssl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    /* Home routers forget an idle connection after as little as a minute. With Linux's nine probes,
     * a peer that has vanished is noticed after two minutes. */
    KEEP_ALIVE_IDLE_SECONDS = 30,
    KEEP_ALIVE_INTERVAL_SECONDS = 10,
    /* Tor may first have to build circuits, and tries another after 10 s without an answer. */
    PROXY_CONNECT_SECONDS = 25,
};

/* From the folder, OpenSSL reads only the authority that it needs. The Red Hat family keeps a
 * bundle instead, which is parsed whole for each connection. */
static const char system_authorities[] = "/etc/ssl/certs";
static const char red_hat_bundle[] = "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem";

/* libcurl does not tell why it could not make a socket. */
static curl_socket_t open_socket(void *context, curlsocktype purpose, struct curl_sockaddr *peer)
{
    (void)purpose;
    struct route *route = context;
    int descriptor = socket(peer->family, peer->socktype | SOCK_CLOEXEC, peer->protocol);
    route->lacks_descriptor = descriptor < 0 && (errno == EMFILE || errno == ENFILE);
    return descriptor;
}

static void format_peer(char *out, size_t capacity, const char *host, uint16_t port)
{
    snprintf(out, capacity, strchr(host, ':') ? "[%s]:%u" : "%s:%u", host, port);
}

/* A pin alone stands in for the chain and the name. Beside `ca_file`, all three must hold. */
static bool checks_chain(const struct pool_config *pool)
{
    return !pool->fingerprint.is_set || pool->ca_file[0];
}

static bool misses_pin(const struct route *route)
{
    return route->pool->fingerprint.is_set &&
           memcmp(route->fingerprint, route->pool->fingerprint.sha256, sizeof route->fingerprint) !=
               0;
}

/* Runs inside the handshake, so nothing is ever sent to a peer that fails it. */
static int check_certificate(X509_STORE_CTX *store, void *context)
{
    struct route *route = context;
    route->has_certificate =
        X509_digest(X509_STORE_CTX_get0_cert(store), EVP_sha256(), route->fingerprint, NULL);
    if (!route->has_certificate || misses_pin(route)) {
        X509_STORE_CTX_set_error(store, X509_V_ERR_CERT_REJECTED);
        return 0;
    }
    bool trusted = !checks_chain(route->pool) || X509_verify_cert(store) > 0;
    route->chain_error = X509_STORE_CTX_get_error(store);
    return trusted;
}

static CURLcode prepare_handshake(CURL *easy, void *ssl_context, void *context)
{
    (void)easy;
    struct route *route = context;
    SSL_CTX_set_verify(ssl_context, SSL_VERIFY_PEER, NULL);
    SSL_CTX_set_cert_verify_callback(ssl_context, check_certificate, route);
    if (!route->pool->ca_file[0]) {
        SSL_CTX_load_verify_dir(ssl_context, system_authorities);
        if (access(red_hat_bundle, F_OK) == 0)
            SSL_CTX_load_verify_file(ssl_context, red_hat_bundle);
    }
    return CURLE_OK;
}

static bool apply_tls(struct route *route, CURL *easy, struct error *error)
{
    const struct pool_config *pool = route->pool;
    const char *library = curl_version_info(CURLVERSION_NOW)->ssl_version;
    if (!library || strncmp(library, "OpenSSL/", 8) != 0 ||
        curl_easy_setopt(easy, CURLOPT_SSL_CTX_FUNCTION, prepare_handshake) != CURLE_OK)
        return error_set(error, "TLS needs a libcurl that is built with OpenSSL");
    curl_easy_setopt(easy, CURLOPT_SSL_CTX_DATA, route);
    curl_easy_setopt(easy, CURLOPT_SSLVERSION, (long)CURL_SSLVERSION_TLSv1_2);
    curl_easy_setopt(easy, CURLOPT_SSL_ENABLE_ALPN, 0L);
    curl_easy_setopt(easy, CURLOPT_SSL_VERIFYHOST, checks_chain(pool) ? 2L : 0L);
    /* prepare_handshake always has the peer verified. This option only makes libcurl load
     * authorities, and it is to load none but ca_file's. Its defaults are paths of the system that
     * built it, and libcurl 8.21 takes NULL for the default, so the folder is one without files. */
    curl_easy_setopt(easy, CURLOPT_SSL_VERIFYPEER, pool->ca_file[0] ? 1L : 0L);
    curl_easy_setopt(easy, CURLOPT_CAINFO, NULL);
    curl_easy_setopt(easy, CURLOPT_CAPATH, "/dev/null");
    return true;
}

static void apply_proxy(CURL *easy, const struct url *proxy, const char *address)
{
    /* Setting both, even to "", keeps the environment's proxy variables out. */
    curl_easy_setopt(easy, CURLOPT_PROXY, proxy->host[0] ? address : "");
    curl_easy_setopt(easy, CURLOPT_NOPROXY, "");
    curl_easy_setopt(easy, CURLOPT_PROXYTYPE, (long)CURLPROXY_SOCKS5_HOSTNAME);
    curl_easy_setopt(easy, CURLOPT_SOCKS5_AUTH, CURLAUTH_BASIC);
    if (!proxy->user[0])
        return;
    /* This option is decoded. Whether the two separate ones are depends on libcurl's release. */
    char *user = curl_easy_escape(easy, proxy->user, 0);
    char *password = curl_easy_escape(easy, proxy->password, 0);
    char both[2 * 3 * URL_CREDENTIAL_SIZE];
    snprintf(both, sizeof both, "%s:%s", user ? user : "", password ? password : "");
    curl_easy_setopt(easy, CURLOPT_PROXYUSERPWD, both);
    curl_free(user);
    curl_free(password);
}

/* libcurl answers for an address and for localhost by itself, and keeps .onion from the resolver.
 */
static bool needs_lookup(const char *host)
{
    return !strchr(host, ':') && inet_pton(AF_INET, host, &(struct in_addr){0}) != 1 &&
           fnmatch("@(localhost|*.localhost|*.onion)", host, FNM_EXTMATCH | FNM_CASEFOLD) != 0;
}

bool route_apply(struct route *route, CURL *easy, const struct pool_config *pool, const char *host,
                 uint16_t port, const char *path, struct error *error)
{
    *route = (struct route){.pool = pool};
    if (!url_is_host(host))
        return error_set(error, "\"%s\" is not a host name or an address", host);
    format_peer(route->peer, sizeof route->peer, host, port);
    const char *hop = pool->proxy.host[0] ? pool->proxy.host : host;
    format_peer(route->first_hop, sizeof route->first_hop, hop,
                pool->proxy.host[0] ? pool->proxy.port : port);
    snprintf(route->name, sizeof route->name, "%s", needs_lookup(hop) ? hop : "");
    char url[2048];
    if (snprintf(url, sizeof url, "%s://%s/%s", pool->url.tls ? "https" : "http", route->peer,
                 path) >= (int)sizeof url)
        return error_set(error, "the URL is longer than the limit of %zu bytes", sizeof url - 1);

    curl_easy_setopt(easy, CURLOPT_URL, url);
    curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, route->detail);
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(easy, CURLOPT_OPENSOCKETFUNCTION, open_socket);
    curl_easy_setopt(easy, CURLOPT_OPENSOCKETDATA, route);
    curl_easy_setopt(easy, CURLOPT_CONNECTTIMEOUT,
                     (long)(pool->proxy.host[0] ? PROXY_CONNECT_SECONDS : ROUTE_CONNECT_SECONDS));
    curl_easy_setopt(easy, CURLOPT_TCP_NODELAY, 1L);
    curl_easy_setopt(easy, CURLOPT_TCP_KEEPALIVE, 1L);
    curl_easy_setopt(easy, CURLOPT_TCP_KEEPIDLE, (long)KEEP_ALIVE_IDLE_SECONDS);
    curl_easy_setopt(easy, CURLOPT_TCP_KEEPINTVL, (long)KEEP_ALIVE_INTERVAL_SECONDS);
    /* Without this, closing waits for a name look-up. With it, that thread tidies up by itself. */
    curl_easy_setopt(easy, CURLOPT_QUICK_EXIT, 1L);
    apply_proxy(easy, &pool->proxy, route->first_hop);
    return !pool->url.tls || apply_tls(route, easy, error);
}

static void explain_certificate(const struct route *route, struct route_failure *out)
{
    char fingerprint[HEX_SIZE(sizeof route->fingerprint)];
    hex_encode(fingerprint, route->fingerprint, sizeof route->fingerprint);
    struct error *reason = &out->reason, *advice = &out->advice;
    if (misses_pin(route)) {
        error_format(reason, "is not the pinned one");
        error_format(advice, "if its operator confirms a new certificate, set fingerprint = \"%s\"",
                     fingerprint);
    } else if (route->chain_error == X509_V_ERR_CERT_HAS_EXPIRED) {
        error_format(reason, "has expired");
        error_format(advice, "check this machine's clock, or tell its operator");
    } else if (route->chain_error == X509_V_ERR_CERT_NOT_YET_VALID) {
        error_format(reason, "is not valid yet");
        error_format(advice, "check this machine's clock");
    } else if (route->chain_error != X509_V_OK) {
        error_format(reason, "is not trusted (%s)",
                     X509_verify_cert_error_string(route->chain_error));
        error_format(advice,
                     "for a private pool set ca_file, or, once its operator confirms it, "
                     "fingerprint = \"%s\"",
                     fingerprint);
    } else {
        error_format(reason, "is for another name");
        error_format(advice, "put the name that it was issued for in the URL");
    }
    error_format(reason, "the TLS certificate of %s %s", route->peer, reason->message);
}

static void explain(struct route_failure *out, const char *advice, const char *format, ...)
    PRINTF_LIKE(3);

static void explain(struct route_failure *out, const char *advice, const char *format, ...)
{
    char reason[2 * ERROR_SIZE];
    FORMAT_ARGUMENTS(reason, format);
    error_format(&out->reason, "%s", reason);
    error_format(&out->advice, "%s", advice);
}

static void explain_proxy(const struct route *route, CURL *easy, struct route_failure *out)
{
    long cause = CURLPX_OK;
    curl_easy_getinfo(easy, CURLINFO_PROXY_ERROR, &cause);
    switch (cause) {
    case CURLPX_NO_AUTH:
    case CURLPX_USER_REJECTED:
        explain(out, "check the user and password in the proxy's URL", "it refused the log-in");
        break;
    case CURLPX_REPLY_CONNECTION_REFUSED:
        explain(out, "check the port", "connection refused");
        break;
    case CURLPX_REPLY_HOST_UNREACHABLE:
    case CURLPX_REPLY_NETWORK_UNREACHABLE:
    case CURLPX_REPLY_GENERAL_SERVER_FAILURE:
    case CURLPX_REPLY_TTL_EXPIRED:
        explain(out, "check the name", "it cannot find or reach that host");
        break;
    case CURLPX_REPLY_NOT_ALLOWED:
        explain(out, "change those rules, or use another proxy", "its rules forbid that");
        break;
    default:
        explain(out, "check its port", "it does not answer as a SOCKS5 proxy does");
    }
    error_format(&out->reason, "the proxy %s did not connect to %s: %s", route->first_hop,
                 route->peer, out->reason.message);
}

void route_explain(const struct route *route, CURL *easy, CURLcode result,
                   struct route_failure *out)
{
    const struct url *proxy = &route->pool->proxy;
    const char *via = route->first_hop;
    const char *detail = route->detail[0] ? route->detail : curl_easy_strerror(result);
    long cause = 0;
    curl_easy_getinfo(easy, CURLINFO_OS_ERRNO, &cause);

    if (result == CURLE_PEER_FAILED_VERIFICATION && route->has_certificate)
        explain_certificate(route, out);
    else if (result == CURLE_COULDNT_RESOLVE_HOST || result == CURLE_COULDNT_RESOLVE_PROXY)
        explain(out, "check the name and the network", "cannot find the address of %s%s",
                proxy->host[0] ? "the proxy " : "", via);
    else if (result == CURLE_COULDNT_CONNECT && route->lacks_descriptor)
        explain(out, "raise the limit on open files", "cannot connect to %s: no descriptor is left",
                via);
    else if (result == CURLE_COULDNT_CONNECT)
        explain(out, "check the address and that it is running", "cannot connect to %s%s: %s",
                proxy->host[0] ? "the proxy " : "", via, cause ? strerror((int)cause) : detail);
    else if (result == CURLE_PROXY)
        explain_proxy(route, easy, out);
    else if (result == CURLE_OPERATION_TIMEDOUT)
        explain(out, "check the address and any firewall", "no answer from %s%s%s in time",
                route->peer, proxy->host[0] ? " through the proxy " : "",
                proxy->host[0] ? via : "");
    else if (result == CURLE_SSL_CONNECT_ERROR)
        explain(out, "check that this is a TLS port", "the TLS handshake with %s failed (%s)",
                route->peer, detail);
    else if (result == CURLE_SSL_CACERT_BADFILE && route->pool->ca_file[0])
        explain(out, "it must be a PEM file", "cannot read certificates from ca_file %s",
                route->pool->ca_file);
    else
        explain(out, "", "the connection to %s failed: %s", route->peer, detail);
}
