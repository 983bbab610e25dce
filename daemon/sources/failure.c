#include "daemon/sources/failure.h"

#include "common/text/text.h"

const struct failure_type failure_types[FAILURE_CAUSES] = {
    [FAILURE_NONE] = {"none", RETRY_SOON, ""},
    [FAILURE_UNREACHABLE] = {"unreachable", RETRY_SOON,
                             "check the host and the port in its URL, and that it is running"},
    [FAILURE_CLOSED] = {"closed", RETRY_SOON,
                        "check that the URL's scheme and port are those that it publishes, and "
                        "that it has not banned this address"},
    [FAILURE_WRONG_SERVICE] = {"wrong_service", RETRY_SOON,
                               "check the scheme and the port in its URL"},
    [FAILURE_PROTOCOL] = {"protocol", RETRY_SOON,
                          "run with --trace to see its messages, and tell its operator"},
    [FAILURE_NO_WORK] = {"no_work", RETRY_SOON,
                         "if this lasts, look at its status page or its log"},
    [FAILURE_CATCHING_UP] = {"catching_up", RETRY_SOON,
                             "wait; mining begins by itself once the node has caught up"},
    [FAILURE_UNTRUSTED] = {"untrusted", RETRY_SLOWLY,
                           "check this machine's clock, and that the key or the certificate is "
                           "the one that its operator publishes"},
    [FAILURE_LOGIN] = {"login", RETRY_SLOWLY, "check the user and the password"},
    [FAILURE_SETTING] = {"setting", RETRY_IF_FIXED, "correct the setting, and reload"},
    [FAILURE_BLOCKS_REFUSED] = {"blocks_refused", RETRY_IF_FIXED,
                                "its chain has rules that hashwarp does not know; mine it through "
                                "a pool"},
    [FAILURE_BLOCKS_LOST] = {"blocks_lost", RETRY_SLOWLY,
                             "check the node's clock, and look for the blocks in its log"},
    [FAILURE_NO_PEERS] = {"no_peers", RETRY_SOON,
                          "check the node's network, or give it a peer with addnode"},
    [FAILURE_COOKIE] = {"cookie", RETRY_SOON, "check cookie_file, and that the node is running"},
    [FAILURE_FORBIDDEN] = {"forbidden", RETRY_IF_FIXED,
                           "add that method to this user's rpcwhitelist, and restart the node"},
    [FAILURE_WALLET] =
        {"wallet", RETRY_SOON,
         "load and unlock the wallet on the node, and check that it has the signet's key"},
    [FAILURE_SHARES_REFUSED] = {"shares_refused", RETRY_SLOWLY,
                                "check that this is the pool's port for SHA-256d"},
    [FAILURE_SHARES_IGNORED] = {"shares_ignored", RETRY_SLOWLY,
                                "look at the pool's status page, and use another pool meanwhile"},
};

struct failure failure_make(enum failure_cause cause, const char *advice, const char *format, ...)
{
    char reason[2 * ERROR_SIZE];
    FORMAT_ARGUMENTS(reason, format);
    struct failure failure = {.cause = cause};
    text_copy(failure.reason, sizeof failure.reason, reason);
    text_copy(failure.advice, sizeof failure.advice, advice ? advice : "");
    return failure;
}

const char *failure_advice(const struct failure *failure)
{
    return *failure->advice ? failure->advice : failure_types[failure->cause].advice;
}

struct error failure_text(const struct failure *failure)
{
    struct error text;
    error_format(&text, "%s%s%s", failure->reason, *failure->advice ? "; " : "", failure->advice);
    return text;
}
