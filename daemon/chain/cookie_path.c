#include "daemon/chain/cookie_path.h"

#include "common/memory.h"
#include "daemon/chain/chain.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct search {
    const char *home;
    unsigned port;
    const struct cookie_files *files;

    /* A path is "" until there is such a one. */
    char first_tried[CONFIG_PATH_SIZE], found[CONFIG_PATH_SIZE], rival[CONFIG_PATH_SIZE];
};

/* Reads a network's `rpcport` as Bitcoin Core does: the first in its section or with its prefix, or
 * else, for the main network, the first before any section. Returns 0 if there is none. */
static unsigned long configured_port(char *settings, const char *network)
{
    char section[CHAIN_NAME_SIZE] = "", key[2 * CHAIN_NAME_SIZE], value[8];
    unsigned long general = 0;
    char *wanted = memory_format("%s.rpcport", strcmp(network, "testnet3") == 0 ? "test" : network);
    unsigned long own = 0;
    for (const char *line; !own && (line = strsep(&settings, "\n"));) {
        if (sscanf(line, " [%23[^]]", section) == 1 ||
            sscanf(line, " %47[^= \t] = %7[0-9]", key, value) != 2)
            continue;
        char *name = memory_format("%s%s%s", section, *section ? "." : "", key);
        if (strcmp(name, wanted) == 0)
            own = strtoul(value, NULL, 10);
        else if (!general && strcmp(name, "rpcport") == 0 && strcmp(network, "main") == 0)
            general = strtoul(value, NULL, 10);
        free(name);
    }
    free(wanted);
    return own ? own : general;
}

/* The folder ".bitcoin" has the file "bitcoin.conf", and every other chain follows that. */
static unsigned long port_of(const struct search *search, const struct chain *chain,
                             const struct chain_network *network)
{
    char *path =
        memory_format("%s/%s/%s.conf", search->home, chain->data_folder, chain->data_folder + 1);
    char *settings = search->files->read(path);
    unsigned long port = configured_port(settings, network->name);
    free(settings);
    free(path);
    return port ? port : network->rpc_port;
}

static void try_network(struct search *search, const struct chain *chain,
                        const struct chain_network *network)
{
    char path[CONFIG_PATH_SIZE] = "";
    if (port_of(search, chain, network) != search->port ||
        snprintf(path, sizeof path, "%s/%s/%s%s.cookie", search->home, chain->data_folder,
                 network->folder, *network->folder ? "/" : "") >= CONFIG_PATH_SIZE)
        return;
    if (!*search->first_tried)
        memcpy(search->first_tried, path, sizeof path);
    /* Several chains keep Bitcoin's folder. */
    if (strcmp(path, search->found) != 0 && search->files->exists(path))
        memcpy(*search->found ? search->rival : search->found, path, sizeof path);
}

bool cookie_path_find(char out[CONFIG_PATH_SIZE], const char *home, unsigned port,
                      const char *chain_name, const struct cookie_files *files, struct error *error)
{
    if (!home || *home != '/')
        return error_set(error, "HOME is not set, so the node's cookie cannot be found");
    struct search search = {.home = home, .port = port, .files = files};
    for (const struct chain *chain = chains; chain->name; chain++)
        for (size_t i = 0; i < CHAIN_MAX_NETWORKS && chain->networks[i].name; i++)
            if (strcmp(chain_name, "auto") == 0 || strcmp(chain_name, chain->name) == 0 ||
                strcmp(chain_name, chain->networks[i].name) == 0)
                try_network(&search, chain, &chain->networks[i]);
    if (!*search.first_tried)
        return error_set(error, "there is no cookie in a usual place for a node on port %u", port);
    if (!*search.found)
        return error_set(error, "there is no cookie in a usual place, such as %s",
                         search.first_tried);
    if (*search.rival)
        return error_set(error, "the cookie for port %u could be %s or %s", port, search.found,
                         search.rival);
    memcpy(out, search.found, CONFIG_PATH_SIZE);
    return true;
}
