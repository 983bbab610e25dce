/* Which of the cookies in a home folder is a node's. */
#include "daemon/chain/cookie_path.h"
#include "test/harness/unit.h"

#include <string.h>

#define MAIN "/h/.bitcoin/.cookie"
#define REGTEST "/h/.bitcoin/regtest/.cookie"
#define DIGIBYTE "/h/.digibyte/.cookie"
#define DIGIBYTE_REGTEST "/h/.digibyte/regtest/.cookie"

static const char *const *files; /* and then NULL */
static const char *settings;     /* in bitcoin.conf, or NULL */

static bool exists(const char *path)
{
    for (int i = 0; files[i]; i++)
        if (strcmp(path, files[i]) == 0)
            return true;
    return false;
}

static char *read_file(const char *path)
{
    return settings && strcmp(path, "/h/.bitcoin/bitcoin.conf") == 0 ? strdup(settings) : NULL;
}

static void test_a_cookie_goes_only_to_a_port_that_its_own_node_uses(void **state)
{
    (void)state;
    static const struct {
        const char *files[4];
        unsigned port;
        const char *chain, *settings, *path, *problem;
    } cases[] = {
        {{MAIN, REGTEST, DIGIBYTE}, 8332, "auto", NULL, MAIN, NULL},
        {{MAIN, REGTEST, DIGIBYTE}, 18443, "auto", NULL, REGTEST, NULL},
        {{DIGIBYTE, MAIN}, 14022, "auto", NULL, DIGIBYTE, NULL},
        {{REGTEST, DIGIBYTE_REGTEST},
         18443,
         "auto",
         NULL,
         NULL,
         "could be " REGTEST " or " DIGIBYTE_REGTEST},
        {{REGTEST, DIGIBYTE_REGTEST}, 18443, "bitcoin", NULL, REGTEST, NULL},
        {{MAIN}, 18443, "auto", NULL, NULL, "no cookie in a usual place, such as " REGTEST},
        {{MAIN}, 5000, "auto", NULL, NULL, "for a node on port 5000"},
        {{MAIN}, 5000, "bitcoin", NULL, NULL, "for a node on port 5000"},
        {{MAIN, REGTEST},
         5000,
         "auto",
         "server=1\r\n rpcport = 5000 # ours\r\nrpcport=6000",
         MAIN,
         NULL},
        {{MAIN, REGTEST}, 5000, "auto", "rpcport=6000\n[main]\nrpcport=5000", MAIN, NULL},
        {{MAIN, REGTEST}, 5000, "auto", "[regtest]\nrpcport=5000\n", REGTEST, NULL},
        {{MAIN, REGTEST}, 5000, "auto", "regtest.rpcport=5000\n", REGTEST, NULL},
        {{MAIN, REGTEST}, 18443, "auto", "rpcport=5000\n", REGTEST, NULL},
        {{MAIN}, 5000, "auto", "#rpcport=5000\n", NULL, "for a node on port 5000"},
        {{MAIN}, 8332, "auto", "rpcport=5000\n", NULL, "for a node on port 8332"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char path[CONFIG_PATH_SIZE];
        struct error error;
        files = cases[i].files;
        settings = cases[i].settings;
        bool is_found = cookie_path_find(path, "/h", cases[i].port, cases[i].chain,
                                         &(struct cookie_files){exists, read_file}, &error);
        assert_int_equal(is_found, cases[i].path != NULL);
        if (is_found)
            assert_string_equal(path, cases[i].path);
        else
            assert_non_null(strstr(error.message, cases[i].problem));
    }
}

static void test_without_a_home_nothing_is_searched(void **state)
{
    (void)state;
    char path[CONFIG_PATH_SIZE];
    struct error error;
    assert_false(cookie_path_find(path, NULL, 8332, "auto", NULL, &error));
    assert_false(cookie_path_find(path, "", 8332, "auto", NULL, &error));
    assert_non_null(strstr(error.message, "HOME is not set"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_cookie_goes_only_to_a_port_that_its_own_node_uses),
        cmocka_unit_test(test_without_a_home_nothing_is_searched),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
