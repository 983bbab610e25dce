/* To add a chain, add a row here, and a model of its node to the tests. docs/nodes.md says against
 * which release each row was checked. */
#include "daemon/chain/chain.h"

/* Forks share a genesis block, so it does not identify a chain. */
#define BITCOIN_GENESIS "000000000019d6689c085ae165831e934ff763ae46a2a6c172b3f1b60a8ce26f"
#define BITCOIN_2_GENESIS "0000000028f062b221c1a8a5cf0244b1627315f7aa5b775b931cfec46dc17ceb"
#define DIGIBYTE_GENESIS "7497ea1b465eb39f1c8f507bc877078fe016d6fcb6dfad3a64c98dcc6e1e8496"

/* clang-format off */
const struct chain chains[] = {
    {.name = "bitcoin",
     .title = "Bitcoin",
     .coin = "BTC",
     .decimals = 8,
     .maturity = 100,
     .data_folder = ".bitcoin",
     .networks = {
         {"main", 8332, 8333, "", BITCOIN_GENESIS,
          "0000000000000000000320283a032748cef8227873ff4872689bf23f1cda83a5"},
         {"testnet3", 18332, 18333, "testnet3",
          "000000000933ea01ad0ee984209779baaec3ced90fa3f408719526f8d77f4943", NULL},
         {"testnet4", 48332, 48333, "testnet4",
          "00000000da84f2bafbbc53dee25a72ae507ff4914b867c565be350b0da8bf043", NULL},
         {"signet", 38332, 38333, "signet",
          "00000008819873e925422c1ff0f99f7cc9bbb232af63a077a480a3633bee1ef6", NULL},
         {"regtest", 18443, 18444, "regtest",
          "0f9188f13cb7b2c71f2a335e3a4fc328bf5beb436012afca590b1a11466e2206", NULL},
     },
     .has_bitcoin_retarget = true},

    {.name = "bitcoin-cash",
     .title = "Bitcoin Cash",
     .coin = "BCH",
     .decimals = 8,
     .maturity = 100,
     .agents = {"/Bitcoin Cash Node:", "/BCH Unlimited:", "/bchd:"},
     .data_folder = ".bitcoin",
     .networks = {
         {"main", 8332, 8333, "", BITCOIN_GENESIS, NULL},
         {"test", 18332, 18333, "testnet3", NULL, NULL},
         {"test4", 28332, 28333, "testnet4", NULL, NULL},
         {"scale", 38332, 38333, "scalenet", NULL, NULL},
         {"chip", 48332, 48333, "chipnet", NULL, NULL},
         {"regtest", 18443, 18444, "regtest", NULL, NULL},
     }},

    /* Its payees are named in each template: see payees.h. */
    {.name = "ecash",
     .title = "eCash",
     .coin = "XEC",
     .decimals = 2,
     .maturity = 100,
     .agents = {"/Bitcoin ABC:"},
     .data_folder = ".bitcoin",
     .networks = {
         {"main", 8332, 8333, "", BITCOIN_GENESIS, NULL},
         {"test", 18332, 18333, "testnet3", NULL, NULL},
         {"regtest", 18443, 18444, "regtest", NULL, NULL},
     },
     .has_real_time_target = true},

    /* Unless it is told otherwise, its node gives templates for scrypt. It leaves
     * DigiDollar's transactions out of a template, since we do not ask for the rule
     * "digidollar-oracle". Its test network begins anew with most releases. */
    {.name = "digibyte",
     .title = "DigiByte",
     .coin = "DGB",
     .decimals = 8,
     .maturity = 100,
     .agents = {"/DigiByte:"},
     .data_folder = ".digibyte",
     .networks = {
         {"main", 14022, 12024, "", DIGIBYTE_GENESIS, NULL},
         {"test", 14026, 12033, "testnet26", NULL, NULL},
         {"regtest", 18443, 18444, "regtest",
          "4598a0f2b823aaf9e77ee6d5e46f1edb824191dcd48b08437b7cec17e6ae6e26", NULL},
     },
     .algorithm = "sha256d",
     .algorithm_mask = 0xf00,
     .algorithm_bits = 0x200},

    /* Its algorithms are DigiByte's. Its node's user agent is the name of the release. */
    {.name = "auroracoin",
     .title = "Auroracoin",
     .coin = "AUR",
     .decimals = 8,
     .maturity = 80,
     .has_any_agent = true,
     .data_folder = ".auroracoin",
     .networks = {
         {"main", 12341, 12340, "",
          "2a8e100939494904af825b488596ddd536b3a96226ad02e0f7ab7ae472b27a8e", NULL},
     },
     .rolling = CHAIN_DOES_NOT_ROLL,
     .algorithm = "sha256d",
     .algorithm_mask = 0xf00,
     .algorithm_bits = 0x200},

    /* Its version is a plain number, which upgrades count. A transaction of a version below
     * 3 would need a time. Its test networks share one genesis block. */
    {.name = "peercoin",
     .title = "Peercoin",
     .coin = "PPC",
     .decimals = 6,
     .maturity = 500,
     .test_maturity = 60,
     .agents = {"Peercoin:"},
     .data_folder = ".peercoin",
     .networks = {
         {"main", 9902, 9901, "",
          "0000000032fe677166d54963b62a4677d8957e87c508eaa4fd7eb1c880cd27e3", NULL},
         {"test", 9904, 9903, "testnet3",
          "00000001f757bb737f6596503e17cd17b0658ce630cc727c0cca81aec47c9f06", NULL},
         {"regtest", 18443, 9903, "regtest", NULL, NULL},
     },
     .rolling = CHAIN_DOES_NOT_ROLL,
     .coinbase_version = 3,
     .has_block_signature = true},

    /* Its version holds the chain's id for merged mining. */
    {.name = "namecoin",
     .title = "Namecoin",
     .coin = "NMC",
     .decimals = 8,
     .maturity = 100,
     .own_method = "name_show",
     .data_folder = ".namecoin",
     .networks = {
         {"main", 8336, 8334, "",
          "000000000062b72c5e2ceb45fbc8587e807c155b0da735e6483dfba2f0a9c770", NULL},
         {"test", 18336, 18334, "testnet3",
          "00000007199508e34a9ff81e6ec0c477a4cccff2a4767a8eee39c11db367b008", NULL},
         {"testnet4", 48336, 48333, "testnet4", NULL, NULL},
         {"signet", 38336, 38334, "signet", NULL, NULL},
         {"regtest", 18443, 18444, "regtest", NULL, NULL},
     },
     .rolling = CHAIN_DOES_NOT_ROLL},

    /* Namecoin knows createauxblock too, so it must come first. */
    {.name = "fractal",
     .title = "Fractal",
     .coin = "FB",
     .decimals = 8,
     .maturity = 100,
     .own_method = "createauxblock",
     .data_folder = ".bitcoin",
     .networks = {
         {"main", 8332, 8333, "", BITCOIN_GENESIS,
          "00000000000000005a5c13fe33f6717c7ad81fc8837ae75e4693c16acbdd0f66"},
         {"test", 18332, 18333, "testnet3", BITCOIN_GENESIS,
          "000000000021b22bb6a9718e5db62fca1eb2ac6e34535e70c67b374dcb29c570"},
         {"regtest", 18443, 18444, "regtest", NULL, NULL},
     }},

    {.name = "bitcoin2",
     .title = "Bitcoin II",
     .coin = "BC2",
     .decimals = 8,
     .maturity = 100,
     .data_folder = ".bitcoinII",
     .networks = {
         {"main", 8337, 8338, "", BITCOIN_2_GENESIS, NULL},
         {"test", 18337, 18338, "testnet3",
          "000000004d52d701341aa65ad81dfd0b9c29132d261fc8b8a7f4ebcd75633c37", NULL},
         {"testnet4", 48337, 48338, "testnet4",
          "000000005541e67eb6f1851976a2269faf7aeb5195df05e4cd0f9a7649852e7d", NULL},
         {"signet", 38337, 38338, "signet",
          "00000000b365b3110f1c1f6ab3c6bce212c8cbdfacd07cf68767425e916f330c", NULL},
         {"regtest", 18447, 18448, "regtest",
          "5ac3b379cfa0600d059b007cb2b6b1b293832f6e398af62ec4e009b369e532b6", NULL},
     }},

    /* It left Bitcoin II at height 53,200, and has had no segwit since. */
    {.name = "bitcoin-cash2",
     .title = "Bitcoin Cash II",
     .coin = "BCH2",
     .decimals = 8,
     .maturity = 100,
     .agents = {"/Bitcoin Cash II:"},
     .data_folder = ".bitcoincashII",
     .networks = {
         {"main", 8342, 8339, "", BITCOIN_2_GENESIS, NULL},
         {"test", 18337, 18338, "testnet3", NULL, NULL},
         {"signet", 38337, 38338, "signet", NULL, NULL},
         {"regtest", 18447, 18448, "regtest", NULL, NULL},
     },
     .rolling = CHAIN_ROLLS_IF_PROPOSED},

    {.name = "bitcoin-silver",
     .title = "Bitcoin Silver",
     .coin = "BTCS",
     .decimals = 8,
     .maturity = 200,
     .agents = {"/BitcoinSilver:"},
     .data_folder = ".bitcoinsilver",
     .networks = {
         {"main", 10567, 10566, "",
          "00000ea8e97e04892a03df35947ff0c4df705723f5b18be7cc6456ed16e9788e", NULL},
         {"test", 18332, 18333, "testnet3", NULL, NULL},
         {"signet", 38332, 38333, "signet", NULL, NULL},
         {"regtest", 18443, 18444, "regtest", NULL, NULL},
     },
     .rolling = CHAIN_ROLLS_IF_PROPOSED},

    {.name = NULL},
};
/* clang-format on */

/* Nobody can tell us its maturity. A block is followed for four times as long as any row needs. */
const struct chain chain_unknown = {
    .name = "unknown",
    .title = "an unknown chain",
    .coin = "",
    .maturity = 2000,
    .rolling = CHAIN_ROLLS_IF_PROPOSED,
    .has_bitcoin_retarget = true,
};

const struct chain_refusal chain_refusals[] = {
    {BITCOIN_GENESIS, "/Knots:20260508",
     "this build of Bitcoin Knots left Bitcoin at block 961,632, for a branch that has since given "
     "up SHA-256d",
     "use a node that follows Bitcoin, such as Bitcoin Core"},
    {DIGIBYTE_GENESIS, "/DigiByte:7.",
     "DigiByte 7 has not followed the main chain since block 23,751,096",
     "upgrade the node to 9.26.2 or later, and start it once with -reindex"},
    {"000000bc0ddf15573115c44b81d8b10e9ebd868b5c967f408bda273656f30e28", "",
     "the node is on Deutsche eMark, whose transactions and blocks have fields that hashwarp does "
     "not build",
     "mine it through a pool"},
    {NULL, NULL, NULL, NULL},
};
