#include "common/text/text.h"
#include "daemon/chain/chain.h"
#include "test/harness/unit.h"

#include <string.h>

static struct chain_amount amount(const char *chain, const char *network, uint64_t units)
{
    struct chain_identity identity = {.chain = chain_named(chain)};
    snprintf(identity.network, sizeof identity.network, "%s", network);
    return chain_amount(&identity, units);
}

static void test_an_amount_is_exact_in_its_chain_s_own_scale_and_names_a_test_network(void **state)
{
    (void)state;
    assert_string_equal(amount("bitcoin", "main", 312500000).text, "3.125 BTC");
    assert_string_equal(amount("bitcoin", "mainnet", 1).text, "0.00000001 BTC");
    assert_string_equal(amount("bitcoin", "testnet4", 1).text, "0.00000001 testnet4 BTC");
    assert_string_equal(amount("peercoin", "main", 50000000).text, "50 PPC");
    assert_string_equal(amount("ecash", "main", 0).text, "0 XEC");
    assert_string_equal(amount("digibyte", "a-name-of-greatest-size", INT64_MAX).text,
                        "92233720368.54775807 a-name-of-greatest-size DGB");
    assert_string_equal(amount("unknown", "", 1500).text, "1500 units");
    assert_string_equal(amount("unknown", "regtest", 1500).text, "1500 regtest units");
}

static struct chain_evidence evidence_of(const struct chain_network *network, const char *agent)
{
    struct chain_evidence evidence = {0};
    text_copy(evidence.agent, sizeof evidence.agent, agent);
    text_copy(evidence.genesis, sizeof evidence.genesis, network->genesis);
    text_copy(evidence.landmarks[0], sizeof evidence.genesis,
              network->landmark ? network->landmark : "");
    return evidence;
}

static struct chain_identity identify(const struct chain_evidence *evidence)
{
    struct chain_identity identity;
    struct error error;
    assert_true(chain_identify(&identity, evidence, "auto", &error));
    return identity;
}

static void test_each_genesis_block_in_the_table_tells_its_own_row_and_network(void **state)
{
    (void)state;
    for (const struct chain *chain = chains; chain->name; chain++) {
        for (size_t i = 0; i < CHAIN_MAX_NETWORKS; i++) {
            const struct chain_network *network = &chain->networks[i];
            if (!network->genesis)
                continue;
            assert_int_equal(strlen(network->genesis), 2 * HASH_SIZE);
            struct chain_evidence evidence =
                evidence_of(network, chain->agents[0] ? chain->agents[0] : "/Satoshi:1/");
            struct chain_identity identity = identify(&evidence);
            assert_ptr_equal(identity.chain, chain);
            assert_string_equal(identity.network, network->name);
        }
    }
}

static void test_a_chain_that_may_be_a_fork_of_a_known_one_is_not_named(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        /* The row whose genesis block it has, and its user agent. */
        {"bitcoin", "/Satoshi:29.0.0/"},
        {"bitcoin", ""},
        {"bitcoin2", ""},
        {"digibyte", "/Clone:1.0/"},
        {"namecoin", "/DigiByte:9.26.2/"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct chain_evidence evidence =
            evidence_of(chain_named(cases[i][0])->networks, cases[i][1]);
        text_copy(evidence.network, sizeof evidence.network, "main");
        *evidence.landmarks[0] = '\0';
        assert_ptr_equal(identify(&evidence).chain, &chain_unknown);
    }
}

static void test_an_unknown_chain_s_block_is_confirmed_later_than_any_known_one(void **state)
{
    (void)state;
    for (const struct chain *chain = chains; chain->name; chain++)
        assert_true(chain->maturity < chain_unknown.maturity);
}

static void test_only_the_releases_that_left_their_chain_are_refused(void **state)
{
    (void)state;
    static const struct {
        const char *chain, *agent;
        size_t network;
        bool is_refused;
    } cases[] = {
        {"bitcoin", "/Satoshi:29.3.0/Knots:20260508/", 0, true},
        {"bitcoin", "/Satoshi:29.3.0/Knots:20260508/", 4, false},
        {"bitcoin", "/Satoshi:29.2.0/Knots:20251110/", 0, false},
        {"digibyte", "/DigiByte:7.17.3/", 0, true},
        {"digibyte", "/DigiByte:9.26.2/", 0, false},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct chain_evidence evidence =
            evidence_of(&chain_named(cases[i].chain)->networks[cases[i].network], cases[i].agent);
        assert_int_equal(chain_refusal_for(&evidence) != NULL, cases[i].is_refused);
    }
}

static void test_a_name_that_is_not_in_the_table_is_refused_with_the_choices(void **state)
{
    (void)state;
    struct error error;
    assert_true(chain_check_name("auto", &error) && chain_check_name("testnet4", &error));
    assert_false(chain_check_name("litecoin", &error));
    for (const struct chain *chain = chains; chain->name; chain++)
        assert_contains(error.message, chain->name);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_an_amount_is_exact_in_its_chain_s_own_scale_and_names_a_test_network),
        cmocka_unit_test(test_each_genesis_block_in_the_table_tells_its_own_row_and_network),
        cmocka_unit_test(test_a_chain_that_may_be_a_fork_of_a_known_one_is_not_named),
        cmocka_unit_test(test_an_unknown_chain_s_block_is_confirmed_later_than_any_known_one),
        cmocka_unit_test(test_only_the_releases_that_left_their_chain_are_refused),
        cmocka_unit_test(test_a_name_that_is_not_in_the_table_is_refused_with_the_choices),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
